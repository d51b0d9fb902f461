//! The recorder's thread: empties the rings into the file and the tap.

use std::fs::File;
use std::io;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use tickscope_events::{Event, Record, RunEnded, RunStarted, ThreadId, Time};

use super::queue::Lane;
use super::{Clock, Destination, Tap, source_map};
use crate::recording::Writer;

const DRAIN_EVERY: Duration = Duration::from_millis(50);

/// With the delays of the sources and the rings, a kill costs well under a second.
const FLUSH_EVERY: Duration = Duration::from_millis(200);

pub(super) enum Order {
    Drain(Lane),
    Finish(RunEnded),
}

enum Output {
    /// No thread has reported yet, so the file is untouched and these records wait.
    NotBegun(Vec<Record>),
    Open(Box<Writer<File>>),
    /// After an error the rings are still drained, so that the program runs on.
    Closed(io::Result<()>),
}

pub(super) struct Pump {
    clock: Clock,
    destination: Destination,
    output: Output,
    tap: Option<Tap>,
}

impl Pump {
    pub(super) fn new(clock: Clock, destination: Destination, tap: Option<Tap>) -> Self {
        Self {
            clock,
            destination,
            output: Output::NotBegun(Vec::new()),
            tap,
        }
    }

    /// Returns whether anything was recorded.
    pub(super) fn run(mut self, run: RunStarted, orders: &Receiver<Order>) -> io::Result<bool> {
        crate::defer_to_program();
        self.remark(Time::default(), Event::RunStarted(run));
        let mut lanes = Vec::new();
        let mut flushed = Time::default();
        loop {
            let ended = loop {
                match orders.try_recv() {
                    Ok(Order::Drain(lane)) => lanes.push(lane),
                    Ok(Order::Finish(ended)) => break Some(ended),
                    Err(TryRecvError::Disconnected) => break Some(RunEnded { status: None }),
                    Err(TryRecvError::Empty) => break None,
                }
            };
            let now = self.clock.now();
            for lane in &mut lanes {
                lane.drain(now, &mut |record| self.record(record));
            }
            lanes.retain(|lane| !lane.is_spent());
            if let Some(ended) = ended {
                self.remark(now, Event::RunEnded(ended));
                self.close();
                return match self.output {
                    Output::Closed(result) => result.map(|()| true),
                    _ => Ok(false),
                };
            }
            if now.since(flushed) >= FLUSH_EVERY {
                flushed = now;
                self.write_with(Writer::flush);
                self.enforce_limit(now);
            }
            thread::park_timeout(DRAIN_EVERY);
        }
    }

    fn remark(&mut self, time: Time, event: Event) {
        self.record(remark(time, event));
    }

    fn record(&mut self, record: Record) {
        let source_map = match &record.event {
            Event::Script(script) => source_map::capture(script).map(|map| Record {
                event: Event::SourceMap(map),
                ..record
            }),
            _ => None,
        };
        for record in [record].into_iter().chain(source_map) {
            self.write(&record);
            if let Some(tap) = &mut self.tap {
                tap(record);
            }
        }
    }

    fn write(&mut self, record: &Record) {
        if let Output::NotBegun(waiting) = &mut self.output {
            if record.thread == ThreadId::RECORDER {
                waiting.push(record.clone());
                return;
            }
            let waiting = std::mem::take(waiting);
            self.output = match self.destination.begin().and_then(Writer::new) {
                Ok(writer) => Output::Open(Box::new(writer)),
                Err(error) => Output::Closed(Err(error)),
            };
            waiting.iter().for_each(|record| self.write(record));
        }
        self.write_with(|writer| writer.write(record));
    }

    fn write_with(&mut self, write: impl FnOnce(&mut Writer<File>) -> io::Result<()>) {
        if let Output::Open(writer) = &mut self.output
            && let Err(error) = write(writer)
        {
            self.output = Output::Closed(Err(error));
        }
    }

    fn enforce_limit(&mut self, now: Time) {
        let elapsed = now.since(Time::default());
        if matches!(self.output, Output::Open(_))
            && self.destination.limit.is_some_and(|limit| elapsed >= limit)
        {
            let note = format!(
                "The recording holds the first {} s of the run. Name a file with -o to keep it all.",
                elapsed.as_secs()
            );
            self.write(&remark(now, Event::Note(note)));
            self.write(&remark(now, Event::RunEnded(RunEnded { status: None })));
            self.close();
        }
    }

    fn close(&mut self) {
        self.output = match std::mem::replace(&mut self.output, Output::Closed(Ok(()))) {
            Output::Open(writer) => Output::Closed(writer.finish().map(drop)),
            other => other,
        };
    }
}

fn remark(time: Time, event: Event) -> Record {
    Record {
        thread: ThreadId::RECORDER,
        time,
        event,
    }
}
