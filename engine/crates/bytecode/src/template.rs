//! The compiled form of one function.

use serde::{Deserialize, Serialize};

use crate::{CaptureIndex, ConstantIndex, Register, Text};

/// A function of a script. The top-level code is one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum FunctionKind {
    /// A `function`, which is a constructor too.
    Normal,
    /// An arrow, method, accessor, field initialiser, or top-level code.
    Method,
    BaseConstructor,
    DerivedConstructor,
    Generator,
    /// An async function, arrow or method.
    Async,
    AsyncGenerator,
}

/// What is known of a function before it has bytecode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionHeader {
    pub id: FunctionId,
    pub kind: FunctionKind,
    pub strict: bool,
    /// The `name` property.
    pub name: Text,
    /// For profiles and stack traces, where `name` is empty: `b` in `a.b = function () {}`.
    pub inferred_name: Option<Text>,
    /// The `length` property.
    pub length: u32,
    /// The byte range of the source that `toString` gives.
    pub start: u32,
    pub end: u32,
}

/// Where a new closure takes a capture from. The word there, a cell or a value, is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CaptureSource {
    Register(Register),
    Capture(CaptureIndex),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClosureTemplate {
    pub header: FunctionHeader,
    pub captures: Vec<CaptureSource>,
}

/// The place of a direct `eval`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvalSite {
    /// The compiler's own description of the scope, handed back as `Goal::DirectEval`.
    pub scope: Vec<u8>,
    /// These become the captures of the evaluated code, in order.
    pub captures: Vec<CaptureSource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    Number(f64),
    String(Text),
    /// Decimal digits.
    BigInt(String),
    Closure(Box<ClosureTemplate>),
    EvalSite(Box<EvalSite>),
    /// Distinct property names, none of them an array index.
    Keys(Vec<Text>),
    /// `Number` and `String` constants.
    Array(Vec<Constant>),
    /// The pattern and the flags.
    RegExp(Box<(Text, Text)>),
    /// The cooked and raw strings of a tagged template.
    TemplateObject(Vec<(Option<Text>, Text)>),
}

/// What the accumulator holds when a function starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum ArgumentsMode {
    Unused,
    /// An array of the arguments past `parameter_count`.
    Rest,
    /// An `arguments` object whose `callee` throws.
    Strict,
    /// An `arguments` object with a `callee`. It aliases no parameter until `MapArguments`, which
    /// is slow, so the compiler leaves that out where aliasing cannot be observed.
    Sloppy,
}

/// An exception thrown by an instruction in `start..end` goes to `target`, in the accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
}

/// The offset that `Switch` goes to for each of `first`, `first + 1`…; zero for no entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JumpTable {
    pub first: i32,
    pub targets: Vec<u32>,
}

/// The bytecode from `offset` up to the next entry comes from byte `source` of the script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub offset: u32,
    pub source: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionTemplate {
    pub bytecode: Vec<u8>,
    pub constants: Vec<Constant>,
    /// For each inline cache, the `String` constant that names its property, if it has one.
    pub slots: Vec<Option<ConstantIndex>>,
    /// Inner handlers come before the ones around them.
    pub handlers: Vec<Handler>,
    pub jump_tables: Vec<JumpTable>,
    /// Ascending by offset.
    pub positions: Vec<Position>,
    /// Without `this` and any rest parameter.
    pub parameter_count: u32,
    /// With `this` and the parameters.
    pub register_count: u32,
    pub arguments: ArgumentsMode,
}

impl FunctionTemplate {
    /// The source position of the instruction at `offset`.
    pub fn source_position(&self, offset: u32) -> Option<u32> {
        let after = self.positions.partition_point(|at| at.offset <= offset);
        Some(self.positions[after.checked_sub(1)?].source)
    }

    /// Where an exception thrown at `offset` goes.
    pub fn handler_at(&self, offset: u32) -> Option<&Handler> {
        self.handlers
            .iter()
            .find(|handler| (handler.start..handler.end).contains(&offset))
    }
}
