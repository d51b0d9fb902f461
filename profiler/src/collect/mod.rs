//! Follows the logs of a launched command's isolates, while they are being written.

mod floods;
mod heap;
mod identity;
mod isolate;
mod logging;
mod message;
mod modules;
mod tail;
mod ticks;
mod waiting;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use tickscope_events::{Event, ThreadId, Time};

use crate::recorder::{Clock, RecordQueue};
use crate::symbols::Binaries;
use crate::{Feed, process};
use floods::Floods;
use identity::LogName;
pub(crate) use identity::{LOG_FILE_PATTERN, TRACES_FILE};
pub(crate) use isolate::Batch;
use isolate::Isolate;
pub(crate) use ticks::V8Ticks;
pub(crate) use waiting::WaitDetector;

/// Where events go, and what it takes to complete them.
pub(crate) struct Output {
    pub(crate) feed: Feed,
    pub(crate) queue: RecordQueue,
    pub(crate) binaries: Binaries,
}

impl Output {
    pub(crate) fn new(feed: Feed) -> Self {
        Self {
            queue: feed.records(),
            feed,
            binaries: Binaries::default(),
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        let now = self.feed.clock().now();
        self.queue.push(ThreadId::RECORDER, now, Event::Note(note));
    }
}

/// Joins the isolates' events with samples, and records both.
pub(crate) trait Sampling {
    /// Comes before the logs are read, so they hold all the code that samples up to now can hit.
    fn begin_round(&mut self, _now: Time) {}

    fn take(&mut self, batch: Batch, output: &mut Output);

    fn end_round(&mut self, _last: bool, _output: &mut Output) {}
}

pub(crate) struct Collector {
    folder: PathBuf,
    clock: Clock,
    output: Output,
    sampling: Box<dyn Sampling>,
    floods: Floods,
    isolates: Vec<Isolate>,
    /// The files of `isolates`.
    known: FxHashSet<OsString>,
    isolate_count: usize,
    has_noted_full_disk: bool,
}

impl Collector {
    pub(crate) fn new(folder: PathBuf, feed: Feed, sampling: Box<dyn Sampling>) -> Self {
        Self {
            floods: Floods::new(&folder),
            folder,
            clock: feed.clock(),
            output: Output::new(feed),
            sampling,
            isolates: Vec::new(),
            known: FxHashSet::default(),
            isolate_count: 0,
            has_noted_full_disk: false,
        }
    }

    /// Records what has been logged since the last round.
    pub(crate) fn round(&mut self, last: bool) {
        self.sampling.begin_round(self.clock.now());
        self.note_full_disk();
        self.discover();
        let mut notes = Vec::new();
        for index in 0..self.isolates.len() {
            let (earlier, later) = self.isolates.split_at_mut(index);
            let isolate = &mut later[0];
            if let Some(main) = earlier.iter().rfind(|main| isolate.is_worker_of(main)) {
                isolate.inherit_from(main);
            }
            isolate.read(last, &mut |batch| {
                self.floods.observe(&batch);
                // A flood grows for as long as its backlog takes to read, unless it is met now.
                notes.extend(self.floods.settle(self.clock.now(), |_| true));
                self.sampling.take(batch, &mut self.output);
            });
        }
        for isolate in self.isolates.extract_if(.., |isolate| isolate.has_ended()) {
            // The file of a process that is still running is left to the janitor.
            if !last && let Some(name) = isolate.remove_files() {
                self.known.remove(&name);
            }
        }
        let is_running = |pid| self.isolates.iter().any(|isolate| isolate.pid() == pid);
        notes.extend(self.floods.settle(self.clock.now(), is_running));
        notes.into_iter().for_each(|note| self.note(note));
        self.sampling.end_round(last, &mut self.output);
        self.output.queue.hand_over();
        // V8 appends a line for each deoptimisation, which the log has too.
        let traces = self.folder.join(TRACES_FILE);
        if fs::metadata(&traces).is_ok_and(|metadata| metadata.len() > 1 << 16) {
            let _ = File::create(traces);
        }
    }

    pub(crate) fn note(&mut self, note: String) {
        self.output.note(note);
    }

    /// V8 does not say when it cannot write to its log.
    fn note_full_disk(&mut self) {
        let is_full = |disk: rustix::fs::StatVfs| disk.f_blocks > 0 && disk.f_bavail == 0;
        if !self.has_noted_full_disk && rustix::fs::statvfs(&self.folder).is_ok_and(is_full) {
            self.has_noted_full_disk = true;
            let note = "The disk of the temporary folder was full, so events may be missing and \
                        functions misnamed. Set TMPDIR to a folder with more room, and record again.";
            self.note(note.to_owned());
        }
    }

    fn discover(&mut self) {
        let mut found = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let text = name.to_string_lossy();
            if let Some(pid) = text.strip_prefix("missed-") {
                let command = pid.parse().ok().and_then(process::command_line);
                let label = command.map_or("node".to_owned(), |command| process::label(&command));
                self.note(format!(
                    "Process {pid} ({label}) was not recorded: it was started without the \
                     profiling flags, and could not be restarted with them."
                ));
                let _ = fs::remove_file(entry.path());
            } else if let Some(log) = LogName::parse(&text)
                && self.known.insert(name)
            {
                found.push((log, entry.path()));
            }
        }
        // A process's first log is its main thread's.
        found.sort_by_key(|(log, _)| log.opened_at);
        for (log, path) in found {
            let siblings = self.isolates.iter().filter(|other| other.pid() == log.pid);
            let worker = siblings
                .map(Isolate::worker_number)
                .max()
                .map(|last| last + 1);
            match Isolate::open(self.isolate_count, &path, &log, worker, self.clock) {
                Ok(isolate) => self.isolates.push(isolate),
                Err(error) => self.note(format!(
                    "A thread of process {} was not recorded: {error}.",
                    log.pid
                )),
            }
            self.isolate_count += 1;
        }
    }
}
