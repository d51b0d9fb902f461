//! What the VM asks of a compiler, and what it gets back for a whole script.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::{FunctionHeader, FunctionId, FunctionTemplate, ImportPhase, SourceText, Text};

/// How source text is to be read, and so what its top-level function does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Goal {
    /// Called with the global object as `this`; returns the completion value.
    Script,
    /// Its captures are [`ModuleInterface::bindings`]. Called with `true`, it only initialises
    /// the hoisted functions and variables; called with `false`, it evaluates the module.
    Module,
    /// Its parameters are `exports`, `require`, `module`, `__filename` and `__dirname`.
    CommonJs,
    /// As `Script`, but its lexical declarations are local and its globals can be deleted.
    IndirectEval,
    /// With the [`EvalSite::scope`](crate::EvalSite::scope) of its caller.
    DirectEval(Vec<u8>),
    /// The whole text that the `Function` constructor or its kin assembled, such as
    /// `function anonymous(a\n) {\n…\n}`; returns that function. The body's opening brace must be
    /// at this byte, so that neither part reaches into the other.
    DynamicFunction { body_start: u32 },
}

#[derive(Clone, Debug)]
pub struct SourceInput {
    pub text: SourceText,
    pub goal: Goal,
    pub typescript: bool,
    /// Evaluated strings can hold lone surrogates. Each stands in `text` as U+FFFD, and here with
    /// its byte offset.
    pub lone_surrogates: Vec<(u32, u16)>,
}

impl SourceInput {
    pub fn javascript(text: impl Into<SourceText>, goal: Goal) -> Self {
        Self {
            text: text.into(),
            goal,
            typescript: false,
            lone_surrogates: Vec::new(),
        }
    }
}

/// The globals that a script or eval declares. The VM checks and creates them before it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GlobalDeclarations {
    pub variables: Vec<Text>,
    /// Only checked; the bytecode creates them with `InitializeGlobalFunction`.
    pub functions: Vec<Text>,
    /// Variables for block functions, left out silently where they would conflict.
    pub annex_b: Vec<Text>,
    pub lets: Vec<Text>,
    pub consts: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModuleRequest {
    pub specifier: Text,
    pub attributes: Vec<(Text, Text)>,
    pub phase: ImportPhase,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ImportName {
    Named(Text),
    /// The module as a whole, in the form that the phase of the request gives.
    Namespace,
}

/// One of the cells that the linker gives a module's function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ModuleBinding {
    /// A new, uninitialised cell; `constant` as for `NewConstCell`.
    Local { constant: bool },
    /// The exporter's cell. `request` indexes [`ModuleInterface::requests`].
    Import { request: u32, name: ImportName },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Export {
    /// `binding` indexes [`ModuleInterface::bindings`].
    Local {
        name: Text,
        binding: u32,
    },
    Indirect {
        name: Text,
        request: u32,
        import: ImportName,
    },
    Star {
        request: u32,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleInterface {
    pub requests: Vec<ModuleRequest>,
    pub bindings: Vec<ModuleBinding>,
    pub exports: Vec<Export>,
    pub has_top_level_await: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScriptHeader {
    pub top_level: FunctionHeader,
    /// Ids run from zero up to this.
    pub function_count: u32,
    pub globals: GlobalDeclarations,
    pub module: Option<ModuleInterface>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    /// A SyntaxError at a byte of the source.
    #[error("{message}")]
    Syntax { message: String, position: u32 },
    /// The source is past a limit of nesting or size, which is a RangeError.
    #[error("{message}")]
    Limit { message: String, position: u32 },
}

/// A script without early errors, whose functions get bytecode on demand.
pub trait CompiledScript {
    fn header(&self) -> &ScriptHeader;

    /// Functions may be asked for in any order. It uses at most 1 MiB of native stack.
    fn function(&self, id: FunctionId) -> Result<FunctionTemplate, CompileError>;

    /// The variable that a function's capture stands for, if the script has been parsed.
    fn capture_name(&self, _id: FunctionId, _capture: usize) -> Option<String> {
        None
    }

    /// The function's serialised template, if it comes from a code cache or a snapshot.
    fn saved(&self, _id: FunctionId) -> Option<&[u8]> {
        None
    }
}

/// The VM's only view of the parser and the bytecode generator.
pub trait Compiler {
    fn compile(&self, source: &SourceInput) -> Result<Rc<dyn CompiledScript>, CompileError>;
}
