//! Who a log belongs to.

use std::time::Duration;

use tickscope_events::{Recorded, Thread, ThreadKind};

use super::message::Hello;
use crate::process;

/// V8 puts `isolate-ADDRESS-PID-` before the name, and the time in milliseconds for `%t`. Without
/// the time, a worker that reuses an earlier one's address would truncate its log.
pub(crate) const LOG_FILE_PATTERN: &str = "%t.log";

/// Where V8 prints what it would otherwise put on the program's standard output.
pub(crate) const TRACES_FILE: &str = "traces.txt";

/// What the name of a log tells.
pub(super) struct LogName {
    pub(super) pid: u32,
    /// Since the Unix epoch. The log's own clock starts just after.
    pub(super) opened_at: Duration,
}

impl LogName {
    pub(super) fn parse(name: &str) -> Option<Self> {
        let mut parts = name
            .strip_prefix("isolate-")?
            .strip_suffix(".log")?
            .rsplit('-');
        Some(Self {
            opened_at: Duration::from_millis(parts.next()?.parse().ok()?),
            pid: parts.next()?.parse().ok()?,
        })
    }
}

/// A thread's description, which improves as its log is read.
pub(super) struct Identity {
    pub(super) thread: Thread,
    /// Zero for a main thread.
    pub(super) worker_number: u32,
    /// The first of the user's scripts, after which a worker is named.
    script: Option<String>,
    /// The preload has given the runtime's version, which is better than V8's.
    knows_runtime: bool,
}

impl Identity {
    pub(super) fn new(pid: u32, worker_number: Option<u32>) -> Self {
        let mut command = process::command_line(pid).unwrap_or_default();
        command.retain(|word| !word.starts_with("--"));
        let mut identity = Self {
            thread: Thread {
                pid,
                parent_pid: process::parent(pid),
                tid: worker_number.is_none().then_some(pid),
                process: process::label(&command),
                recorded: Recorded {
                    ics: true,
                    shapes: true,
                    deopts: true,
                    ..Recorded::default()
                },
                ..Thread::default()
            },
            worker_number: worker_number.unwrap_or(0),
            script: None,
            knows_runtime: false,
        };
        identity.rename();
        identity
    }

    /// Takes what the head of the log says.
    pub(super) fn learn_from_log(&mut self, logged: &Thread) {
        self.thread.interval = logged.interval;
        if !self.knows_runtime {
            self.thread.engine.clone_from(&logged.engine);
        }
        if self.thread.process.is_empty()
            && let Some((runtime, _)) = logged.engine.split_once(" (")
        {
            self.thread.process = runtime.to_owned();
        }
    }

    pub(super) fn learn_from_preload(&mut self, hello: &Hello) {
        let thread = &mut self.thread;
        thread.engine.clone_from(&hello.engine);
        thread.parent_pid = hello.parent.or(thread.parent_pid);
        thread.tid = hello.tid.or(thread.tid);
        thread.recorded.collections = hello.collections;
        thread.recorded.allocations = hello.heap;
        if let (Some(command), None) = (&hello.command, hello.worker) {
            thread.process = process::label(command);
        }
        self.knows_runtime = true;
        self.worker_number = hello.worker.unwrap_or(0);
        self.rename();
    }

    pub(super) fn learn_from_main(&mut self, main: &Self) {
        self.thread.process.clone_from(&main.thread.process);
        if main.knows_runtime {
            self.thread.engine.clone_from(&main.thread.engine);
            self.knows_runtime = true;
        }
    }

    pub(super) fn learn_from_script(&mut self, url: &str) {
        if self.script.is_none() && (url.starts_with('/') || url.starts_with("file:")) {
            self.script = url.rsplit('/').next().map(str::to_owned);
            self.rename();
        }
    }

    fn rename(&mut self) {
        (self.thread.kind, self.thread.name) = match (self.worker_number, &self.script) {
            (0, _) => (ThreadKind::Main, "main".to_owned()),
            (number, None) => (ThreadKind::Worker, format!("worker {number}")),
            (number, Some(script)) => (ThreadKind::Worker, format!("worker {number} ({script})")),
        };
    }
}
