//! The rings between a source and the recorder's thread.
//!
//! Each has one producer and one consumer, and is wait-free. A source that finds its ring full
//! waits, since a missing code event would turn later ticks into wrong blame. Only a signal
//! handler cannot wait; it drops its tick and counts it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use rtrb::{Consumer, Producer, PushError, RingBuffer};
use tickscope_events::{
    Address, Event, EventSink, Lost, Record, ThreadId, Tick, TickSink, Time, VmState,
};

use super::Clock;

const RECORD_SLOTS: usize = 1 << 13;

/// A second of ticks at the default rate, each 250 frames deep.
const TICK_WORDS: usize = 1 << 18;

/// A tick in the ring is its time, a word of flags and its depth, and then its frames.
const TICK_HEADER_WORDS: usize = 2;
const TRUNCATED_BIT: u64 = 1 << 8;
const DEPTH_SHIFT: u32 = 32;

/// Takes records that already have their thread and time.
pub(crate) struct RecordQueue {
    ring: Producer<Record>,
    pump: thread::Thread,
    pushed: usize,
}

impl RecordQueue {
    pub(crate) fn push(&mut self, thread: ThreadId, time: Time, event: Event) {
        let mut record = Record {
            thread,
            time,
            event,
        };
        while let Err(PushError::Full(returned)) = self.ring.push(record) {
            if self.ring.is_abandoned() {
                return;
            }
            record = returned;
            self.pump.unpark();
            thread::sleep(Duration::from_micros(200));
        }
        self.pushed += 1;
        if self.pushed.is_multiple_of(RECORD_SLOTS / 4) {
            self.pump.unpark();
        }
    }

    /// Has the recorder take what is in the ring now.
    pub(crate) fn hand_over(&self) {
        self.pump.unpark();
    }
}

/// Takes the events of an engine's thread.
pub struct EventQueue {
    records: RecordQueue,
    thread: ThreadId,
    clock: Clock,
}

impl EventSink for EventQueue {
    fn emit(&mut self, event: Event) {
        self.records.push(self.thread, self.clock.now(), event);
    }

    fn emit_past(&mut self, age: Duration, event: Event) {
        let time = self.clock.now().0.saturating_sub(age.as_nanos() as u64);
        self.records.push(self.thread, Time(time), event);
    }
}

/// Takes the ticks of an engine's thread, from a signal handler if need be.
pub struct TickQueue {
    ring: Producer<u64>,
    lost: Arc<AtomicU64>,
    clock: Clock,
}

impl TickSink for TickQueue {
    fn tick(&mut self, state: VmState, frames: &[Address], truncated: bool) {
        let Ok(chunk) = self
            .ring
            .write_chunk_uninit(TICK_HEADER_WORDS + frames.len())
        else {
            self.lost.fetch_add(1, Ordering::Relaxed);
            return;
        };
        let truncated = if truncated { TRUNCATED_BIT } else { 0 };
        let flags = (frames.len() as u64) << DEPTH_SHIFT | truncated | state as u64;
        let header = [self.clock.now().0, flags];
        chunk.fill_from_iter(header.into_iter().chain(frames.iter().map(|frame| frame.0)));
    }
}

/// The recorder's end of one source's rings.
pub(super) struct Lane {
    records: Consumer<Record>,
    ticks: Option<TickLane>,
}

struct TickLane {
    thread: ThreadId,
    ring: Consumer<u64>,
    lost: Arc<AtomicU64>,
}

pub(super) fn for_records(pump: thread::Thread) -> (RecordQueue, Lane) {
    let (ring, records) = RingBuffer::new(RECORD_SLOTS);
    let queue = RecordQueue {
        ring,
        pump,
        pushed: 0,
    };
    let lane = Lane {
        records,
        ticks: None,
    };
    (queue, lane)
}

pub(super) fn for_engine(
    thread: ThreadId,
    clock: Clock,
    pump: thread::Thread,
) -> (EventQueue, TickQueue, Lane) {
    let (records, mut lane) = for_records(pump);
    let (producer, consumer) = RingBuffer::new(TICK_WORDS);
    let lost = Arc::<AtomicU64>::default();
    lane.ticks = Some(TickLane {
        thread,
        ring: consumer,
        lost: lost.clone(),
    });
    let events = EventQueue {
        records,
        thread,
        clock,
    };
    let ticks = TickQueue {
        ring: producer,
        lost,
        clock,
    };
    (events, ticks, lane)
}

impl Lane {
    /// Passes on what has arrived, with an engine's two rings merged by time. From those it takes
    /// nothing after `horizon`, a moment already past: the other ring may yet get something older.
    pub(super) fn drain(&mut self, horizon: Time, each: &mut impl FnMut(Record)) {
        let Some(ticks) = &mut self.ticks else {
            for _ in 0..self.records.slots() {
                self.records.pop().into_iter().for_each(&mut *each);
            }
            return;
        };
        loop {
            let due = |time: &Time| *time <= horizon;
            let tick = ticks.ring.peek().ok().map(|&time| Time(time)).filter(due);
            let event = self.records.peek().ok().map(|next| next.time).filter(due);
            let record = match (tick, event) {
                (Some(tick), Some(event)) if tick < event => ticks.pop(),
                (Some(_), None) => ticks.pop(),
                (_, Some(_)) => self.records.pop().ok(),
                (None, None) => break,
            };
            record.into_iter().for_each(&mut *each);
        }
        let lost = ticks.lost.swap(0, Ordering::Relaxed);
        if lost > 0 {
            each(Record {
                thread: ticks.thread,
                time: horizon,
                event: Event::Lost(Lost {
                    ticks: lost,
                    ..Lost::default()
                }),
            });
        }
    }

    /// Whether the source has gone, and left nothing behind.
    pub(super) fn is_spent(&self) -> bool {
        let ticks_spent = |ticks: &TickLane| {
            ticks.ring.is_abandoned()
                && ticks.ring.is_empty()
                && ticks.lost.load(Ordering::Relaxed) == 0
        };
        self.records.is_abandoned()
            && self.records.is_empty()
            && self.ticks.as_ref().is_none_or(ticks_spent)
    }
}

impl TickLane {
    /// A tick's words are committed together, so its frames are there once its time is.
    fn pop(&mut self) -> Option<Record> {
        let time = Time(self.ring.pop().ok()?);
        let flags = self.ring.pop().ok()?;
        let frames = self.ring.read_chunk((flags >> DEPTH_SHIFT) as usize).ok()?;
        let tick = Tick {
            state: VmState::ALL[usize::from(flags as u8)],
            frames: frames.into_iter().map(Address).collect(),
            truncated: flags & TRUNCATED_BIT != 0,
            ..Tick::default()
        };
        Some(Record {
            thread: self.thread,
            time,
            event: Event::Tick(tick),
        })
    }
}
