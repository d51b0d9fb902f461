//! Native samples of an engine that runs in this process.
//!
//! The engine keeps its JavaScript frames on a stack of its own, which the kernel cannot walk. So
//! each sample of its thread raises a signal, the engine's handler records a tick, and the sampled
//! instruction is put on top of that tick's frames.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tickscope_events::{Address, Event, Record, Time};

use super::threads::Threads;
use super::{Counter, Error, Report, Sampler};
use crate::collect::Output;
use crate::recorder::Detour;
use crate::symbols::{AddressSpace, Announced};
use crate::{Feed, process};

const READ_EVERY: Duration = Duration::from_millis(20);

/// Samples the thread that started it, and the threads which that one starts.
pub struct InProcess {
    feed: Feed,
    /// Dropped to end the reader.
    samplers: Sender<Samplers>,
    reader: JoinHandle<()>,
}

struct Samplers {
    engine: Sampler,
    engine_tid: Option<u32>,
    others: Sampler,
}

impl InProcess {
    /// Call it on the engine's thread. From then until [`finish`](Self::finish), `signal` is raised
    /// there at each sample, and its handler must record a tick.
    pub fn start(
        counter: Counter,
        interval: Duration,
        feed: &Feed,
        signal: i32,
    ) -> Result<Self, Error> {
        let (detoured, mut detour) = feed.detour();
        let (samplers, opened) = mpsc::channel();
        let feed = feed.clone();
        let read = move || {
            let Ok(samplers) = opened.recv() else { return };
            let mut reader = Reader::new(samplers, feed);
            while let Err(RecvTimeoutError::Timeout) = opened.recv_timeout(READ_EVERY) {
                reader.round(&mut detour);
            }
            reader.round(&mut detour);
        };
        // It starts before the events are opened, so that it does not inherit them.
        let reader = thread::Builder::new().name("tickscope-perf".to_owned());
        let reader = reader.spawn(read).map_err(Error::Other)?;
        let _ = samplers.send(Samplers {
            engine: Sampler::for_this_thread(counter, interval, signal)?,
            others: Sampler::for_new_threads(counter, interval)?,
            engine_tid: process::this_thread(),
        });
        Ok(Self {
            feed: detoured,
            samplers,
            reader,
        })
    }

    /// Where the engine's thread is to open its stream.
    pub fn feed(&self) -> &Feed {
        &self.feed
    }

    /// Stops the samples and the signals, and hands what is left to the recorder.
    pub fn finish(self) {
        drop(self.samplers);
        if let Err(panic) = self.reader.join() {
            std::panic::resume_unwind(panic);
        }
    }
}

struct Reader {
    samplers: Samplers,
    output: Output,
    threads: Threads,
    space: AddressSpace,
    announced: Announced,
    /// The engine's sampled instructions that have yet to meet their ticks.
    instructions: VecDeque<(Time, Address)>,
}

impl Reader {
    fn new(samplers: Samplers, feed: Feed) -> Self {
        let (counter, interval) = samplers.engine.settings();
        let mut threads = Threads::new(counter, interval);
        let space = AddressSpace::of_this_process();
        let pid = std::process::id();
        let label = process::label(&process::command_line(pid).unwrap_or_default());
        threads.adopt(pid, label, space.clone());
        Self {
            samplers,
            output: Output::new(feed),
            threads,
            space,
            announced: Announced::default(),
            instructions: VecDeque::new(),
        }
    }

    fn round(&mut self, detour: &mut Detour) {
        let clock = self.output.feed.clock();
        let now = clock.now();
        let mut reports = Vec::new();
        self.samplers.engine.drain(|time, report| match report {
            Report::Sample { tick, .. } => {
                let pc = tick
                    .frames
                    .first()
                    .map(|&pc| (clock.at_monotonic(time), pc));
                self.instructions.extend(pc);
            }
            report => reports.push((time, report)),
        });
        let engine_tid = self.samplers.engine_tid;
        self.samplers.others.drain(|time, report| {
            if !matches!(&report, Report::Sample { task, .. } if Some(task.tid) == engine_tid) {
                reports.push((time, report));
            }
        });
        reports.sort_by_key(|&(time, _)| time);
        for (time, report) in reports {
            self.threads
                .reported(clock.at_monotonic(time), report, &mut self.output);
        }
        detour.drain(now, |record| self.complete(record));
    }

    fn complete(&mut self, record: Record) {
        let Record {
            thread,
            time,
            mut event,
        } = record;
        let Output {
            queue, binaries, ..
        } = &mut self.output;
        let mut emit = |event| queue.push(thread, time, event);
        match &mut event {
            Event::Thread(described) => {
                **described = self.threads.sampled_natively(std::mem::take(described));
            }
            Event::Tick(tick) => {
                let due = self.instructions.partition_point(|&(at, _)| at <= time);
                let Some((_, pc)) = self.instructions.drain(..due).next_back() else {
                    return;
                };
                // In generated code, the engine's own first frame says it all.
                if self.space.contains(pc) {
                    tick.frames.insert(0, pc);
                }
                self.announced
                    .prepare(tick, &self.space, binaries, &mut emit);
            }
            _ => {}
        }
        emit(event);
    }
}
