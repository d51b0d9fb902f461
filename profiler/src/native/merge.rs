//! Puts the kernel's reports and the isolates' events into one order, so that each sample meets
//! the code map of its own moment.

use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use rustc_hash::FxHashMap;
use tickscope_events::{Event, Thread, Time};

use super::threads::Threads;
use super::{Report, Sampler};
use crate::collect::{Batch, Output, Sampling};
use crate::recorder::Clock;

/// How long everything waits for a new worker's preload to say which thread it runs on.
const WORKER_START: Duration = Duration::from_secs(2);

const EMPTY_RINGS_EVERY: Duration = Duration::from_millis(20);

/// Past this many, reports stay in the rings, and the kernel counts what it has to drop.
const MOST_REPORTS: usize = 1 << 14;

/// A thread of their own empties the rings, which would overflow while a large log is being read.
struct Rings {
    sampler: Sampler,
    reports: Vec<(u64, Report)>,
}

impl Rings {
    fn empty(&mut self) {
        self.sampler
            .drain(|time, report| self.reports.push((time, report)));
    }

    fn keep_empty(rings: &Weak<Mutex<Self>>) {
        while let Some(rings) = rings.upgrade() {
            if let Ok(mut rings) = rings.lock()
                && rings.reports.len() < MOST_REPORTS
            {
                rings.empty();
            }
            thread::sleep(EMPTY_RINGS_EVERY);
        }
    }
}

pub(crate) struct Merger {
    rings: Arc<Mutex<Rings>>,
    clock: Clock,
    /// Up to here, both the rings and the logs have been read.
    horizon: Time,
    /// What is not yet recorded, with the time to order it by.
    waiting: Vec<(Time, Item)>,
    isolates: FxHashMap<usize, Isolate>,
    threads: Threads,
}

enum Item {
    Kernel(Report),
    Logged {
        isolate: usize,
        time: Time,
        event: Event,
    },
    LogEnded(usize),
}

struct Isolate {
    thread: Thread,
    origin: Time,
    /// The time by which its last event was ordered. Its own order must hold.
    latest: Time,
    /// `threads` has not seen this version of `thread`.
    changed: bool,
}

impl Merger {
    pub(crate) fn new(sampler: Sampler, clock: Clock) -> Self {
        let (counter, interval) = sampler.settings();
        let reports = Vec::new();
        let rings = Arc::new(Mutex::new(Rings { sampler, reports }));
        let watched = Arc::downgrade(&rings);
        thread::spawn(move || Rings::keep_empty(&watched));
        Self {
            rings,
            clock,
            horizon: Time::default(),
            waiting: Vec::new(),
            isolates: FxHashMap::default(),
            threads: Threads::new(counter, interval),
        }
    }

    fn record(&mut self, ordered_at: Time, item: Item, output: &mut Output) {
        match item {
            Item::Kernel(report) => self.threads.reported(ordered_at, report, output),
            Item::Logged {
                isolate,
                time,
                event,
            } => {
                let Some(known) = self.isolates.get_mut(&isolate) else {
                    return;
                };
                if std::mem::take(&mut known.changed) {
                    self.threads
                        .describe_isolate(isolate, &known.thread, time, output);
                }
                self.threads.logged(isolate, time, event, output);
            }
            Item::LogEnded(isolate) => {
                self.isolates.remove(&isolate);
                self.threads.log_ended(isolate, ordered_at, output);
            }
        }
    }
}

impl Sampling for Merger {
    fn begin_round(&mut self, now: Time) {
        self.horizon = now;
        let mut rings = self.rings.lock().unwrap_or_else(PoisonError::into_inner);
        rings.empty();
        for (time, report) in rings.reports.drain(..) {
            self.waiting
                .push((self.clock.at_monotonic(time), Item::Kernel(report)));
        }
    }

    fn take(&mut self, batch: Batch, _: &mut Output) {
        let isolate = self.isolates.entry(batch.key).or_insert_with(|| Isolate {
            thread: Thread::default(),
            origin: batch.origin,
            latest: batch.origin,
            changed: true,
        });
        if isolate.thread != *batch.thread {
            isolate.thread.clone_from(batch.thread);
            isolate.changed = true;
        }
        for (time, event) in batch.events {
            // Other events may be timed by the recorder, and would hold later code back.
            if matches!(event, Event::CodeCreated(_)) {
                isolate.latest = isolate.latest.max(time);
            }
            let item = Item::Logged {
                isolate: batch.key,
                time,
                event,
            };
            self.waiting.push((isolate.latest, item));
        }
        if batch.last {
            // By now its thread has ended, and so all its samples come before.
            let ended = self.clock.now().max(isolate.latest);
            self.waiting.push((ended, Item::LogEnded(batch.key)));
        }
    }

    fn end_round(&mut self, last: bool, output: &mut Output) {
        let unplaced = self.isolates.values().filter(|isolate| {
            isolate.thread.tid.is_none() && self.horizon.since(isolate.origin) < WORKER_START
        });
        let horizon = unplaced
            .map(|isolate| isolate.origin)
            .fold(self.horizon, Time::min);
        self.waiting.sort_by_key(|&(time, _)| time);
        let due = self
            .waiting
            .partition_point(|&(time, _)| last || time < horizon);
        let later = self.waiting.split_off(due);
        for (time, item) in std::mem::replace(&mut self.waiting, later) {
            self.record(time, item, output);
        }
        if last {
            self.threads.note_stripped_binaries(output);
        }
    }
}
