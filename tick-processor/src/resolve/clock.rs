//! How much time a tick stands for.
//!
//! Fewer ticks arrive than were asked for, and far fewer on a busy machine, so the interval is
//! measured: by the thread's CPU clock where that was read, or else by the gaps between ticks.

use tickscope_events::SampleClock;

use crate::profile::Nanos;

/// A longer gap than this many intervals means that the thread slept.
const LONGEST_BUSY_GAP: Nanos = 20;
const USUAL_INTERVAL: Nanos = 1_000_000;
/// Readings of the CPU clock are too coarse to divide among fewer ticks.
const FEWEST_TICKS_FOR_CPU_CLOCK: u64 = 20;

#[derive(Default)]
pub(super) struct Clock {
    requested: Nanos,
    counts_cpu: bool,
    ticks: u64,
    previous_tick: Option<Nanos>,
    gaps: u64,
    gap_time: f64,
    first_reading: Option<Reading>,
    last_reading: Option<Reading>,
}

#[derive(Clone, Copy)]
struct Reading {
    cpu: Nanos,
    ticks: u64,
}

impl Clock {
    pub(super) fn configure(&mut self, clock: &SampleClock, interval: Nanos) {
        self.requested = interval;
        self.counts_cpu = *clock == SampleClock::Cpu;
    }

    pub(super) fn tick(&mut self, time: Nanos, on_cpu: bool) {
        let previous = self.previous_tick.replace(time);
        if !on_cpu {
            return;
        }
        self.ticks += 1;
        let longest = self
            .requested
            .max(USUAL_INTERVAL)
            .saturating_mul(LONGEST_BUSY_GAP);
        if let Some(gap) = previous
            .and_then(|previous| time.checked_sub(previous))
            .filter(|&gap| gap <= longest)
        {
            self.gaps += 1;
            self.gap_time += gap as f64;
        }
    }

    pub(super) fn read_cpu(&mut self, cpu: Nanos) {
        let reading = Reading {
            cpu,
            ticks: self.ticks,
        };
        self.first_reading.get_or_insert(reading);
        self.last_reading = Some(reading);
    }

    fn interval(&self) -> Option<f64> {
        let requested = (self.requested > 0).then_some(self.requested as f64);
        if self.counts_cpu && requested.is_some() {
            return requested;
        }
        let by_cpu = self
            .first_reading
            .zip(self.last_reading)
            .and_then(|(first, last)| {
                let ticks = last.ticks - first.ticks;
                let cpu = last.cpu.checked_sub(first.cpu).filter(|&cpu| cpu > 0)?;
                (ticks >= FEWEST_TICKS_FOR_CPU_CLOCK).then(|| cpu as f64 / ticks as f64)
            });
        let by_gaps = (self.gap_time > 0.0).then(|| self.gap_time / self.gaps as f64);
        by_cpu.or(by_gaps).or(requested)
    }
}

/// The time that the average tick of all these threads stands for.
pub(super) fn mean_interval<'a>(clocks: impl Iterator<Item = &'a Clock>) -> Option<f64> {
    let (mut time, mut ticks) = (0.0, 0.0);
    for clock in clocks {
        if let Some(interval) = clock.interval() {
            time += interval * clock.ticks as f64;
            ticks += clock.ticks as f64;
        }
    }
    (ticks > 0.0).then(|| time / ticks)
}
