//! Memory, marks and start-up.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Nanos, ScriptId, StackId, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GcKind {
    Minor,
    Major,
    /// One step of a major collection; a pause, but not a collection of its own.
    Incremental,
}

impl GcKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Minor => "minor",
            Self::Major => "major",
            Self::Incremental => "incremental",
        }
    }
}

/// A time for which the collector stopped a thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GcPause {
    pub thread: ThreadId,
    pub start: Nanos,
    pub duration: Nanos,
    pub kind: GcKind,
}

/// The bytes in use on a thread's heap at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeapSize {
    pub thread: ThreadId,
    pub time: Nanos,
    pub used: u64,
}

/// The bytes that one stack allocated, estimated by sampling.
#[derive(Clone, Debug, PartialEq)]
pub struct Allocation {
    pub thread: ThreadId,
    pub stack: StackId,
    pub allocated: u64,
    /// Those still reachable at the end.
    pub live: u64,
    /// For each moment at which it allocated, how many of those bytes are among the live ones.
    pub survivors: BTreeMap<Nanos, u64>,
    /// What keeps them reachable, in words.
    pub holder: Option<Arc<str>>,
}

/// Which bytes of an [`Allocation`] to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapMeasure {
    Allocated,
    Live,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// `performance.mark` or `performance.measure`.
    User,
    /// The event loop was kept from turning.
    Stall,
}

/// A named moment or span on the timeline.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub thread: ThreadId,
    pub kind: MarkKind,
    pub name: Arc<str>,
    pub start: Nanos,
    pub duration: Option<Nanos>,
}

/// What became of a module's code cache.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CacheOutcome {
    Produced,
    Consumed,
    Rejected(Arc<str>),
}

impl std::fmt::Display for CacheOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Produced => write!(f, "produced"),
            Self::Consumed => write!(f, "consumed"),
            Self::Rejected(reason) => write!(f, "rejected: {reason}"),
        }
    }
}

/// How many of a module's functions were compiled, and when.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FunctionCounts {
    pub eager: u32,
    pub lazy: u32,
    pub never_called: Option<u32>,
}

/// What loading one module cost. A phase that the engine did not time is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleLoad {
    pub thread: ThreadId,
    pub script: ScriptId,
    pub start: Nanos,
    pub read: Option<Nanos>,
    pub parse: Option<Nanos>,
    pub compile: Option<Nanos>,
    pub deserialize: Option<Nanos>,
    /// Running the top level, without the modules that it loads.
    pub run: Option<Nanos>,
    pub cache: Option<CacheOutcome>,
    pub functions: Option<FunctionCounts>,
    pub source_bytes: Option<u64>,
    pub bytecode_bytes: Option<u64>,
}

impl ModuleLoad {
    /// The time before any of the module ran.
    pub fn preparation(&self) -> Nanos {
        [self.read, self.parse, self.compile, self.deserialize]
            .into_iter()
            .flatten()
            .sum()
    }

    pub fn total(&self) -> Nanos {
        self.preparation() + self.run.unwrap_or(0)
    }
}
