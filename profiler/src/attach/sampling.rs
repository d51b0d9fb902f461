//! Drives V8's CPU profiler on the main thread and on each worker.
//!
//! V8 hands a profile over only when it ends, and walks the whole heap whenever the first one
//! starts. So profiles are short, and each starts before the last has ended. Only
//! `console.profile` can overlap them.

use std::io;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value, json};
use tickscope_events::{Thread, ThreadKind};

use super::inspector::{Incoming, Inspector, Session};
use super::stream::{CpuProfile, Stream};
use super::target::Target;
use crate::collect::Output;
use crate::process;

const PROFILE_LENGTH: Duration = Duration::from_millis(500);

/// How long the last profiles are waited for.
const PATIENCE: Duration = Duration::from_secs(5);

const FIRST_TO_SHOW_INLINING: u32 = 24;

/// Gives a [`Description`].
const DESCRIBE: &str = "({
  version: require('process').versions.node,
  uptime: require('process').uptime(),
  coverage: !!require('process').env.NODE_V8_COVERAGE,
  worker: require('worker_threads').threadId,
  tid: (() => { try { return +require('fs').readlinkSync('/proc/thread-self').split('/')[2]; } catch {} })(),
})";

#[derive(Deserialize)]
struct Description {
    version: String,
    uptime: f64,
    coverage: bool,
    worker: u32,
    tid: Option<u32>,
}

struct Sampled {
    /// The id of the answer that describes the thread, upon which its stream opens.
    description: u64,
    stream: Option<Stream>,
    /// The number of the newest profile.
    profile: u64,
    /// When to end it. `None` while an answer is awaited.
    due: Option<Instant>,
    is_ending: bool,
}

pub(super) struct Sampling<'a> {
    inspector: &'a mut Inspector,
    target: &'a Target,
    output: &'a mut Output,
    interval: Duration,
    threads: FxHashMap<Session, Sampled>,
    /// When the main thread's profiler was known to be running.
    began: Option<Instant>,
    /// When the last profiles were asked for.
    ending: Option<Instant>,
}

impl<'a> Sampling<'a> {
    pub(super) fn new(
        inspector: &'a mut Inspector,
        target: &'a Target,
        output: &'a mut Output,
        interval: Duration,
    ) -> Self {
        Self {
            inspector,
            target,
            output,
            interval,
            threads: FxHashMap::default(),
            began: None,
            ending: None,
        }
    }

    /// Samples until `is_over`, given the time sampled so far, or until the target exits.
    pub(super) fn run(&mut self, is_over: impl Fn(Duration) -> bool) -> io::Result<()> {
        let exits = "NodeRuntime.notifyWhenWaitingForDisconnect";
        self.inspector
            .call(&None, exits, json!({ "enabled": true }))?;
        self.begin(None)?;
        let workers = json!({ "waitForDebuggerOnStart": false });
        self.inspector.call(&None, "NodeWorker.enable", workers)?;
        while !self.threads.is_empty() {
            if is_over(self.began.map_or(Duration::ZERO, |began| began.elapsed())) {
                self.ending.get_or_insert_with(Instant::now);
            }
            if self
                .ending
                .is_some_and(|ending| ending.elapsed() > PATIENCE)
            {
                let note = "A thread was blocked at the end, so its last samples are missing.";
                self.output.note(note.to_owned());
                break;
            }
            self.end_due_profiles()?;
            if let Some((session, incoming)) = self.inspector.receive()? {
                self.handle(session, &incoming)?;
            }
        }
        Ok(())
    }

    pub(super) fn has_begun(&self) -> bool {
        self.began.is_some()
    }

    fn begin(&mut self, session: Session) -> io::Result<()> {
        let interval = json!({ "interval": self.interval.as_micros() as u64 });
        self.inspector
            .call(&session, "Profiler.enable", json!({}))?;
        self.inspector
            .call(&session, "Profiler.setSamplingInterval", interval)?;
        let code = format!("[{DESCRIBE}, {}][0]", console("profile", 0));
        let sampled = Sampled {
            description: self.inspector.evaluate(&session, &code)?,
            stream: None,
            profile: 0,
            due: None,
            is_ending: false,
        };
        self.threads.insert(session, sampled);
        Ok(())
    }

    fn end_due_profiles(&mut self) -> io::Result<()> {
        let is_ending = self.ending.is_some();
        for (session, thread) in &mut self.threads {
            if thread
                .due
                .take_if(|due| is_ending || *due <= Instant::now())
                .is_none()
            {
                continue;
            }
            let mut code = console("profileEnd", thread.profile);
            thread.is_ending = is_ending;
            if !is_ending {
                thread.profile += 1;
                code = format!("{}, {code}", console("profile", thread.profile));
            }
            self.inspector.evaluate(session, &code)?;
        }
        Ok(())
    }

    fn handle(&mut self, session: Session, incoming: &Incoming) -> io::Result<()> {
        let worker = || -> io::Result<Session> {
            Ok(incoming.content::<Value>()?["sessionId"]
                .as_str()
                .map(str::to_owned))
        };
        match &*incoming.method {
            "Profiler.consoleProfileFinished" => self.finished(session, incoming)?,
            "NodeWorker.attachedToWorker" if self.ending.is_none() => self.begin(worker()?)?,
            "NodeWorker.detachedFromWorker" => self.forget(&worker()?),
            "NodeRuntime.waitingForDisconnect" if session.is_none() => {
                self.ending.get_or_insert_with(Instant::now);
                self.threads.retain(|session, _| session.is_none());
            }
            _ => {
                let asked = self.threads.get(&session).map(|thread| thread.description);
                if asked.is_some() && asked == incoming.id {
                    self.described(session, incoming.content()?)?;
                }
            }
        }
        Ok(())
    }

    fn described(&mut self, session: Session, mut answer: Value) -> io::Result<()> {
        let Ok(described) = Description::deserialize(answer["result"]["value"].take()) else {
            if session.is_none() {
                return Err(io::Error::other("it would not start its profiler"));
            }
            // A worker that is starting or ending has no `require`.
            self.forget(&session);
            return Ok(());
        };
        if !described.coverage {
            self.discard_optimized_code(&session)?;
        }
        let major = described
            .version
            .split('.')
            .next()
            .and_then(|major| major.parse().ok());
        if session.is_none() && major < Some(FIRST_TO_SHOW_INLINING) {
            let note = "This version of Node counts most inlined functions as their callers.";
            self.output.note(note.to_owned());
        }
        let pid = self.target.pid;
        let (kind, name, tid) = match described.worker {
            0 => (ThreadKind::Main, "main".to_owned(), Some(pid)),
            number => {
                let tid = described.tid.filter(|_| self.target.shares_our_ids());
                (ThreadKind::Worker, format!("worker {number}"), tid)
            }
        };
        let thread = Thread {
            pid,
            parent_pid: process::parent(pid),
            tid,
            process: process::label(&self.target.command()),
            name,
            kind,
            engine: format!("node {}", described.version),
            interval: self.interval,
            ..Thread::default()
        };
        if let Some(sampled) = self.threads.get_mut(&session) {
            let uptime = Duration::try_from_secs_f64(described.uptime).unwrap_or_default();
            sampled.stream = Some(Stream::open(thread, uptime, self.output));
            sampled.due = Some(Instant::now() + PROFILE_LENGTH);
            self.began.get_or_insert_with(Instant::now);
        }
        Ok(())
    }

    /// The profiler cannot name code that was optimised in the middle of a loop before it started,
    /// and would blame the caller. Switching coverage on and off has V8 compile such code anew.
    fn discard_optimized_code(&mut self, session: &Session) -> io::Result<()> {
        for method in [
            "Profiler.startPreciseCoverage",
            "Profiler.stopPreciseCoverage",
        ] {
            self.inspector.call(session, method, json!({}))?;
        }
        Ok(())
    }

    fn finished(&mut self, session: Session, incoming: &Incoming) -> io::Result<()> {
        #[derive(Deserialize)]
        struct Finished {
            #[serde(default)]
            title: String,
            profile: CpuProfile,
        }
        let Finished { title, profile } = incoming.content()?;
        // The program, or another tickscope, may make profiles too.
        if title.starts_with(&title_prefix())
            && let Some(thread) = self.threads.get_mut(&session)
            && let Some(stream) = &mut thread.stream
        {
            stream.take(profile, self.target, self.output);
            thread.due = Some(Instant::now() + PROFILE_LENGTH);
            if thread.is_ending {
                self.forget(&session);
            }
        }
        Ok(())
    }

    fn forget(&mut self, session: &Session) {
        if let Some(stream) = self
            .threads
            .remove(session)
            .and_then(|thread| thread.stream)
        {
            stream.end(self.output);
        }
    }
}

fn title_prefix() -> String {
    format!("tickscope {} ", std::process::id())
}

/// A call on the inspector's own console, since programs replace the global one.
fn console(method: &str, profile: u64) -> String {
    format!(
        "require('inspector').console.{method}('{}{profile}')",
        title_prefix()
    )
}
