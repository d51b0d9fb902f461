//! The one profile model. Every importer makes it and every view reads it.
//!
//! A list that is `None` was not recorded; an empty one was recorded and nothing happened.

mod builder;
mod code;
mod engine;
mod finding;
mod runtime;
mod table;

pub use builder::ProfileBuilder;
pub use code::*;
pub use engine::*;
pub use finding::*;
pub use runtime::*;
pub use table::{Id, Table};
pub(crate) use table::{Interner, define_id};

define_id!(pub ThreadId);

/// A duration, or a moment counted from the start of the profile.
pub type Nanos = u64;

/// An amount of the profile's [`Unit`]. Whole numbers add up exactly; a few formats hold fractions.
pub type Weight = f64;

/// What a sample's weight measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Samples,
    Nanoseconds,
    Bytes,
}

impl Unit {
    pub fn label(self) -> &'static str {
        match self {
            Self::Samples => "samples",
            Self::Nanoseconds => "nanoseconds",
            Self::Bytes => "bytes",
        }
    }
}

/// One look at one thread's stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Zero throughout unless [`Meta::timed`].
    pub time: Nanos,
    pub weight: Weight,
    pub stack: StackId,
    pub thread: ThreadId,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thread {
    /// Such as `main` or `worker 2`.
    pub name: String,
    /// The process's command line, or another label for it.
    pub process: String,
    pub pid: Option<u32>,
    pub tid: Option<u32>,
}

impl Thread {
    /// Process, pid and name on one line.
    pub fn label(&self) -> String {
        let pid = self.pid.map(|pid| format!("[{pid}]")).unwrap_or_default();
        let parts = [self.process.as_str(), &pid, &self.name];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Facts about the run as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    /// Such as `node 26.10.0`.
    pub engine: Option<String>,
    pub command: Option<String>,
    pub unit: Unit,
    /// The time that a weight of one stands for when the unit is [`Unit::Samples`], in nanoseconds.
    pub interval: Option<f64>,
    /// Samples carry real times.
    pub timed: bool,
    /// When time zero was, in nanoseconds since the Unix epoch.
    pub started: Option<u64>,
    /// From time zero to the last thing recorded.
    pub duration: Option<Nanos>,
    /// Events that were dropped before they were recorded.
    pub lost: u64,
    /// Samples of the profiler's own work. An unprofiled run does not have it, so no total does.
    pub overhead: Weight,
}

impl Meta {
    /// V8 gives a double an object of its own. The built-in engine keeps it in the value.
    pub(crate) fn boxes_numbers(&self) -> bool {
        let engine = self.engine.as_deref();
        !engine.is_some_and(|engine| engine.starts_with("tickscope "))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    pub meta: Meta,
    pub threads: Table<ThreadId, Thread>,
    pub scripts: Table<ScriptId, Script>,
    /// The maps that [`crate::analyze`] has yet to apply.
    pub source_maps: std::collections::BTreeMap<ScriptId, SourceMapText>,
    pub functions: Table<FunctionId, Function>,
    pub frames: Table<FrameId, Frame>,
    pub stacks: Table<StackId, Stack>,
    /// Samples of threads at work, in order of time.
    pub samples: Vec<Sample>,
    /// Samples of idle or blocked threads, in order of time. No total includes them.
    pub waiting: Vec<Sample>,
    pub ics: Option<Vec<IcSite>>,
    pub shapes: Table<ShapeId, Shape>,
    pub elements_changes: Vec<ElementsChange>,
    pub deopts: Option<Vec<Deopt>>,
    pub compilations: Option<Vec<Compilation>>,
    pub bailouts: Vec<Bailout>,
    pub gc: Option<Vec<GcPause>>,
    pub heap_sizes: Option<Vec<HeapSize>>,
    pub allocations: Option<Vec<Allocation>>,
    pub marks: Option<Vec<Mark>>,
    pub startup: Option<Vec<ModuleLoad>>,
    /// Listings of bytecode, where the engine gave them.
    pub bytecode: Vec<BytecodeListing>,
    /// In order of rank. `None` where the source holds no evidence to draw findings from.
    pub findings: Option<Vec<Finding>>,
    /// What the reader should know about the data, such as a cut-off file. A sentence each.
    pub notes: Vec<String>,
}

/// A function's instructions as text, each with its source line.
#[derive(Clone, Debug, PartialEq)]
pub struct BytecodeListing {
    pub function: FunctionId,
    pub instructions: Vec<(Option<u32>, String)>,
}

impl Profile {
    /// The frames of a stack, innermost first.
    pub fn walk(&self, stack: StackId) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(stack), |&id| self.stacks[id].parent).map(|id| self.leaf(id))
    }

    /// The innermost frame of a stack.
    pub fn leaf(&self, stack: StackId) -> &Frame {
        &self.frames[self.stacks[stack].frame]
    }

    /// The frame that a builtin or native function at the end of a stack works for.
    pub fn innermost_javascript(&self, stack: StackId) -> Option<&Frame> {
        self.walk(stack)
            .find(|frame| self.functions[frame.function].kind == FunctionKind::JavaScript)
    }

    /// Why a profile has no samples, and what to do about it.
    pub fn why_empty(&self) -> &'static str {
        const LONG_ENOUGH: Nanos = 200_000_000;
        if !self.waiting.is_empty() {
            "There are no samples of work: the program was waiting whenever it was sampled."
        } else if self.meta.lost > 0 {
            "There are no samples: they were dropped before they could be recorded."
        } else if self
            .meta
            .duration
            .is_some_and(|duration| duration < LONG_ENOUGH)
        {
            "There are no samples: the program ended before the first one. Give it more work, or raise --rate."
        } else {
            "There are no samples: no JavaScript ran while it was being sampled, or none passes the filter."
        }
    }

    pub fn script_of(&self, function: FunctionId) -> Option<&Script> {
        self.functions[function]
            .script
            .map(|script| &self.scripts[script])
    }

    /// Whether the function is the user's own rather than a package's or the runtime's.
    pub fn is_own(&self, function: FunctionId) -> bool {
        let kind = self.functions[function].kind;
        matches!(kind, FunctionKind::JavaScript | FunctionKind::Wasm)
            && self
                .script_of(function)
                .is_some_and(|script| script.origin == Origin::Own)
    }

    /// Where a function starts.
    pub fn site_of(&self, function: FunctionId) -> Site {
        let Function { line, column, .. } = self.functions[function];
        Site {
            function,
            line,
            column,
        }
    }

    /// A short location such as `cart.js:31` or `lodash/fp.js:2`.
    pub fn location(&self, site: Site) -> Option<String> {
        let file = self.script_of(site.function)?.short_path();
        Some(match site.line {
            Some(line) => format!("{file}:{line}"),
            None => file,
        })
    }

    /// The time that a weight stands for, in nanoseconds, where that is known.
    pub fn nanos(&self, weight: Weight) -> Option<f64> {
        match self.meta.unit {
            Unit::Samples => self.meta.interval.map(|interval| weight * interval),
            Unit::Nanoseconds => Some(weight),
            Unit::Bytes => None,
        }
    }

    /// The steps that made a shape, from its root to the shape itself.
    pub fn lineage(&self, shape: ShapeId) -> Vec<ShapeId> {
        let mut steps: Vec<_> =
            std::iter::successors(Some(shape), |&id| self.shapes[id].parent).collect();
        steps.reverse();
        steps
    }

    /// A profile whose samples are the allocations, weighed in bytes, for the same views.
    pub fn heap_profile(&self, measure: HeapMeasure) -> Option<Profile> {
        let samples = self.allocations.as_ref()?.iter().filter_map(|allocation| {
            let bytes = match measure {
                HeapMeasure::Allocated => allocation.allocated,
                HeapMeasure::Live => allocation.live,
            };
            (bytes > 0).then_some(Sample {
                time: 0,
                weight: bytes as Weight,
                stack: allocation.stack,
                thread: allocation.thread,
            })
        });
        Some(Profile {
            meta: Meta {
                unit: Unit::Bytes,
                interval: None,
                timed: false,
                ..self.meta.clone()
            },
            threads: self.threads.clone(),
            scripts: self.scripts.clone(),
            functions: self.functions.clone(),
            frames: self.frames.clone(),
            stacks: self.stacks.clone(),
            samples: samples.collect(),
            ..Profile::default()
        })
    }
}
