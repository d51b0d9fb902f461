//! Scripts, functions, and the code maps that give addresses their meaning.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Address, FunctionId, InliningId, LineColumn, ScriptId};

/// A unit of source text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Script {
    pub id: ScriptId,
    /// A path or URL as the engine gives it (`/app/a.js`, `file:///app/a.mjs`, `node:fs`).
    /// Empty for evaluated code.
    pub url: String,
    pub source: Option<String>,
    pub offsets: OffsetUnit,
}

/// What offsets into a script's source count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OffsetUnit {
    #[default]
    Utf16,
    Utf8,
}

/// A script's source map, whether it was inline or in a file. It directly follows its script.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceMap {
    pub script: ScriptId,
    /// The path that the map's `sources` are relative to: its own, or if inline the script's.
    pub path: String,
    /// The map, unchecked. Original files found on disk are filled into its `sourcesContent`.
    pub json: String,
}

/// A function in the source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub id: FunctionId,
    /// The bare name. Empty if it has none.
    pub name: String,
    pub script: Option<ScriptId>,
    pub at: Option<LineColumn>,
    /// The offsets that it spans in its script.
    pub span: Option<Range<u32>>,
    /// It is the body of a script or module.
    pub top_level: bool,
}

/// New code. It replaces any code that it overlaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeCreated {
    pub start: Address,
    pub size: u32,
    pub kind: CodeKind,
    /// Sorted by code offset. An address belongs to the last entry at or before it.
    pub positions: Vec<SourcePosition>,
    pub inlinings: Vec<Inlining>,
}

/// What a piece of code is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CodeKind {
    JavaScript {
        function: FunctionId,
        tier: Tier,
    },
    /// A part of the engine, such as `LoadIC_Megamorphic` or `Array.prototype.sort`.
    Builtin(String),
    /// The interpreter's code for one opcode. Its time belongs to the interpreted function.
    BytecodeHandler(String),
    /// A compiled regular expression, with its source.
    RegExp(String),
    Wasm {
        name: String,
        tier: Tier,
    },
    /// The entry of a native function that the embedder exposes, with its JavaScript name.
    Callback(String),
    /// A made-up address, from a source that names functions and lines but knows no tiers.
    Line {
        function: FunctionId,
        line: Option<u32>,
    },
}

/// How far a function's code has been compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Tier {
    /// Bytecode.
    Interpreted,
    /// Machine code that does not speculate: Sparkplug, Liftoff.
    Baseline,
    /// Quickly optimised: Maglev.
    MidTier,
    Optimized,
}

/// Where the code from one offset onwards came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourcePosition {
    pub code_offset: u32,
    /// In the script of the inlined function, or else of the code's own.
    pub script_offset: u32,
    pub inlining: Option<InliningId>,
}

/// A call that was inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inlining {
    /// The callee. `None` if the engine never declared it.
    pub function: Option<FunctionId>,
    /// The position of the call, in the caller's script.
    pub call_offset: u32,
    /// The caller, or `None` for the code's own function.
    pub parent: Option<InliningId>,
}

/// The collector moved the code that started at `from`. It replaces any code that it overlaps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeMoved {
    pub from: Address,
    pub to: Address,
}

/// The code that began at `start` is gone. V8 does not report this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CodeFreed {
    pub start: Address,
}

/// A function's bytecode, disassembled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BytecodeListing {
    pub function: FunctionId,
    pub instructions: Vec<Instruction>,
}

/// One line of a [`BytecodeListing`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instruction {
    /// From the start of the function's interpreted code.
    pub code_offset: u32,
    pub text: String,
}

/// Executable pages of a native binary. Created code and symbols within them take precedence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Library {
    pub path: String,
    pub start: Address,
    pub end: Address,
}

/// Names a range of native code, before the first tick that needs it. Ranges do not overlap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NativeSymbol {
    pub start: Address,
    pub size: u32,
    /// The path of its binary.
    pub library: String,
    /// Innermost first; all but the last were inlined. Never empty.
    pub frames: Vec<NativeFrame>,
}

/// A native function, with the line where debug information gives one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NativeFrame {
    /// Demangled.
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}
