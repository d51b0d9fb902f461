//! The run, its threads, and their timelines.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What was profiled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunStarted {
    /// The command as typed, a word an entry.
    pub command: Vec<String>,
    pub working_directory: String,
    /// The wall clock at time zero, since the Unix epoch.
    pub started_at: Duration,
}

/// How the run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEnded {
    /// The exit code, or 128 plus the signal. `None` if the program was left running.
    pub status: Option<i32>,
}

/// Who a stream of events belongs to, and what it holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    /// Threads with the same `pid` form a process. Zero when unknown.
    pub pid: u32,
    pub parent_pid: Option<u32>,
    /// The system's thread id.
    pub tid: Option<u32>,
    /// A short label for the process, such as `node app.js`.
    pub process: String,
    /// A short label for the thread, such as `main` or `worker 2 (resize.js)`.
    pub name: String,
    pub kind: ThreadKind,
    /// Name and version, such as `node 26.10.0`.
    pub engine: String,
    /// The time between ticks that was asked for. Fewer may arrive.
    pub interval: Duration,
    pub clock: SampleClock,
    pub recorded: Recorded,
}

/// What a thread runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ThreadKind {
    #[default]
    Main,
    Worker,
    /// No JavaScript: the thread pool, the collector's helpers, the compiler.
    Native,
}

/// What drives a thread's ticks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SampleClock {
    /// Ticks also come while the thread waits, and then have the state `Waiting` or `Idle`.
    #[default]
    Wall,
    /// Each tick stands for one interval of CPU time.
    Cpu,
    /// A hardware counter, by name.
    Counter(String),
}

/// Which events were asked for, so that "none happened" differs from "not recorded".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recorded {
    pub ics: bool,
    pub shapes: bool,
    pub deopts: bool,
    pub collections: bool,
    pub allocations: bool,
    pub modules: bool,
    /// Ticks hold native callers as well as JavaScript ones.
    pub native_stacks: bool,
    /// A tick in a builtin always holds the function that called it. V8's ticks do not.
    pub exact_callers: bool,
}

/// A reading of the thread's CPU clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CpuTime {
    /// User and system time since the thread began.
    pub total: Duration,
}

/// Events missing from the recording. Counts add up over a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lost {
    /// Ticks dropped because a buffer was full.
    pub ticks: u64,
    /// Other events dropped because a buffer was full.
    pub events: u64,
    /// Log lines or records that were not understood, and skipped.
    pub unknown: u64,
}

/// A `performance.mark`, or with a duration a `performance.measure`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub name: String,
    pub duration: Option<Duration>,
}

/// A stretch in which the event loop could not turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stall {
    pub duration: Duration,
}
