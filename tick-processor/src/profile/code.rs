//! Scripts, functions, and the frames and stacks that samples point at.

use std::borrow::Cow;
use std::sync::Arc;

use super::Weight;
use super::table::{Table, define_id};

define_id!(pub ScriptId);
define_id!(pub FunctionId);
define_id!(pub FrameId);
define_id!(pub StackId);

/// Whose code a script is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    Own,
    /// A package under `node_modules`, or one fetched from a registry.
    Dependency,
    /// The runtime's own modules, and native libraries.
    Runtime,
}

/// A source file, or the library that holds native functions.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// A file path where there is one (never a `file://` URL), otherwise the script's URL or name.
    pub path: Arc<str>,
    pub source: Option<Arc<str>>,
    pub origin: Origin,
}

impl Script {
    /// The path of code from `eval` or `new Function`.
    pub const GENERATED: &str = "(eval)";

    pub fn is_generated(&self) -> bool {
        self.path.starts_with(Self::GENERATED)
    }

    /// Whether it is one that tickscope loads into the program.
    pub fn is_profilers(&self) -> bool {
        self.path.starts_with("tickscope:")
    }

    /// A script without source, whose origin follows from its path.
    pub fn new(path: &str) -> Self {
        let is_runtime = [
            "node:",
            "ext:",
            "deno:",
            "bun:",
            "tickscope:",
            "internal/",
            "native ",
        ]
        .iter()
        .any(|prefix| path.starts_with(prefix));
        let origin = if is_runtime {
            Origin::Runtime
        } else if package_of(path).is_some() {
            Origin::Dependency
        } else {
            Origin::Own
        };
        Self {
            path: path.into(),
            source: None,
            origin,
        }
    }

    /// The last part of the path.
    pub fn file_name(&self) -> &str {
        match self.origin {
            Origin::Runtime if !self.path.starts_with('/') => &self.path,
            _ => self.path.rsplit(['/', '\\']).next().unwrap_or(&self.path),
        }
    }

    /// The file's name, after its package if it has one: `lodash/fp.js`.
    pub fn short_path(&self) -> String {
        match self.package() {
            Some(package) => format!("{package}/{}", self.file_name()),
            None => self.file_name().to_owned(),
        }
    }

    /// The package that the script belongs to, such as `lodash` or `@babel/core`.
    pub fn package(&self) -> Option<&str> {
        package_of(&self.path)
    }

    /// The text of a line, counted from 1.
    pub fn line(&self, line: u32) -> Option<&str> {
        self.source
            .as_deref()?
            .lines()
            .nth(line.checked_sub(1)? as usize)
    }
}

/// A script's source map, not yet parsed.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceMapText {
    /// The path that the map's sources are relative to.
    pub path: Arc<str>,
    pub json: Arc<str>,
}

/// The path of a `file://` URL. Anything else is left as it is.
pub fn path_of_url(url: &str) -> Cow<'_, str> {
    match url.strip_prefix("file://") {
        Some(path) if !path.contains('%') => path.into(),
        Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy(),
        None => url.into(),
    }
}

fn package_of(path: &str) -> Option<&str> {
    const STORES: [&str; 5] = [
        "node_modules/",
        "node_modules\\",
        "https://jsr.io/",
        "https://deno.land/x/",
        "/npm/registry.npmjs.org/",
    ];
    let (_, rest) = STORES.iter().find_map(|store| path.rsplit_once(store))?;
    let parts = if rest.starts_with('@') { 2 } else { 1 };
    let end = rest.match_indices(['/', '\\']).nth(parts - 1);
    Some(end.map_or(rest, |(end, _)| &rest[..end]))
}

/// What a row of the function table stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FunctionKind {
    JavaScript,
    Wasm,
    RegExp,
    /// Part of the engine, such as `Array.prototype.sort` or an inline cache's handler.
    Builtin,
    /// Machine code from a library or the runtime's binary.
    Native,
    GarbageCollector,
    /// Parsing and compiling.
    Compile,
    /// The runtime at work with no JavaScript on the stack, and markers such as a cut stack's root.
    Other,
    /// An address that no code map explains.
    Unresolved,
}

impl FunctionKind {
    pub const ALL: [Self; 9] = [
        Self::JavaScript,
        Self::Wasm,
        Self::RegExp,
        Self::Builtin,
        Self::Native,
        Self::GarbageCollector,
        Self::Compile,
        Self::Other,
        Self::Unresolved,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::Wasm => "webassembly",
            Self::RegExp => "regexp",
            Self::Builtin => "builtin",
            Self::Native => "native",
            Self::GarbageCollector => "garbage collector",
            Self::Compile => "compile",
            Self::Other => "other",
            Self::Unresolved => "unresolved",
        }
    }
}

/// One function, whatever tiers it ran in. Equal values are the same function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// The bare name, without tier marks or location. It may hold any character.
    pub name: Arc<str>,
    pub kind: FunctionKind,
    pub script: Option<ScriptId>,
    /// Where the function starts, counted from 1.
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Function {
    pub const ANONYMOUS: &str = "(anonymous)";
    pub const TOP_LEVEL: &str = "(top level)";
    pub const GARBAGE_COLLECTOR: &str = "(garbage collector)";
    pub const COMPILE: &str = "(compile)";
    pub const PROGRAM: &str = "(program)";
    pub const UNRESOLVED: &str = "(unresolved)";
    /// The root of a stack whose outer frames were not recorded.
    pub const CUT_STACK: &str = "(cut stack)";

    /// A function with no location. An empty name becomes [`Self::ANONYMOUS`].
    pub fn named(name: &str, kind: FunctionKind) -> Self {
        let name = if name.is_empty() {
            Self::ANONYMOUS
        } else {
            name
        };
        Self {
            name: name.into(),
            kind,
            script: None,
            line: None,
            column: None,
        }
    }
}

/// How far the engine had compiled the code that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Interpreted,
    Baseline,
    /// A quick optimiser below the best one, such as V8's Maglev.
    MidTier,
    Optimized,
}

impl Tier {
    pub const ALL: [Self; 4] = [
        Self::Interpreted,
        Self::Baseline,
        Self::MidTier,
        Self::Optimized,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Interpreted => "interpreted",
            Self::Baseline => "baseline",
            Self::MidTier => "mid-tier",
            Self::Optimized => "optimized",
        }
    }

    pub fn is_optimized(self) -> bool {
        self >= Self::MidTier
    }
}

/// A function at one point of its run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: FunctionId,
    /// The line being run, in the function's script.
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub tier: Option<Tier>,
    /// The function was compiled into its caller's code.
    pub inlined: bool,
    /// The sample did not hold this frame; it is inferred from other samples.
    pub estimated: bool,
    /// The engine helper that was doing the function's work, such as a property lookup. The
    /// program never called it by name, so its time is the function's own.
    pub helper: Option<FunctionId>,
}

impl Frame {
    /// A frame of which only the function is known.
    pub fn of(function: FunctionId) -> Self {
        Self {
            function,
            line: None,
            column: None,
            tier: None,
            inlined: false,
            estimated: false,
            helper: None,
        }
    }

    pub fn site(&self) -> Site {
        Site {
            function: self.function,
            line: self.line,
            column: self.column,
        }
    }
}

/// A frame and the stack that called it. A parent's id is always lower than its children's, so one
/// pass in either direction over the table replaces a recursive walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stack {
    pub parent: Option<StackId>,
    pub frame: FrameId,
}

impl Table<StackId, Stack> {
    /// Adds to each stack's own weight that of its callees.
    pub(crate) fn with_callees(
        &self,
        mut weights: Table<StackId, Weight>,
    ) -> Table<StackId, Weight> {
        for (id, stack) in self.iter().rev() {
            if let Some(parent) = stack.parent {
                weights[parent] += weights[id];
            }
        }
        weights
    }
}

/// A place in a function's source, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub function: FunctionId,
    pub line: Option<u32>,
    pub column: Option<u32>,
}
