//! Samples every thread through Linux perf events, with native and JavaScript frames in one stack.

mod in_process;
mod merge;
#[cfg(target_os = "linux")]
mod perf;
#[cfg(not(target_os = "linux"))]
#[path = "unsupported.rs"]
mod perf;
mod threads;
mod unwind;

use std::{fmt, io};

pub use in_process::InProcess;
pub(crate) use merge::Merger;
pub(crate) use perf::Sampler;

/// What triggers a sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    CpuClock,
    Cycles,
    Instructions,
    CacheMisses,
    BranchMisses,
}

impl Counter {
    pub const ALL: [Self; 5] = [
        Self::CpuClock,
        Self::Cycles,
        Self::Instructions,
        Self::CacheMisses,
        Self::BranchMisses,
    ];

    /// As `perf list` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::CpuClock => "cpu-clock",
            Self::Cycles => "cycles",
            Self::Instructions => "instructions",
            Self::CacheMisses => "cache-misses",
            Self::BranchMisses => "branch-misses",
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, output: &mut fmt::Formatter) -> fmt::Result {
        output.write_str(self.name())
    }
}

/// Why perf events cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--native needs Linux's perf events; plain --prof does not")]
    NotLinux,
    #[error(
        "perf events are forbidden here, because kernel.perf_event_paranoid is {0}. Allow them \
         with `sudo sysctl kernel.perf_event_paranoid=2`. Plain --prof needs neither"
    )]
    Paranoid(i32),
    #[error(
        "perf events are forbidden here by a sandbox, such as a container's seccomp filter. Start \
         the container with `--cap-add PERFMON`, on a host where `sudo sysctl \
         kernel.perf_event_paranoid=2` has been run. Plain --prof needs neither"
    )]
    Sandboxed,
    #[error(
        "there is too little locked memory for the sample buffers. Allow more with `sudo sysctl \
         kernel.perf_event_mlock_kb=2048`. Plain --prof needs none"
    )]
    LockedMemory,
    #[error(
        "this machine cannot count {0}, as is usual in a virtual one; leave --event out to use the CPU clock"
    )]
    NoSuchCounter(Counter),
    #[error("cannot open perf events: {0}. Plain --prof does not need them")]
    Other(io::Error),
}

/// What the kernel reports.
#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub(crate) enum Report {
    Sample {
        task: Task,
        tick: tickscope_events::Tick,
        stack: Option<unwind::StackCopy>,
    },
    Mapped {
        pid: u32,
        path: String,
        start: u64,
        length: u64,
        offset: u64,
    },
    Named {
        task: Task,
        name: String,
        by_exec: bool,
    },
    Started {
        task: Task,
        parent: Task,
    },
    Exited(Task),
    Lost(u64),
}

#[derive(Clone, Copy)]
pub(crate) struct Task {
    pid: u32,
    tid: u32,
}
