//! How much time a tick stands for.
//!
//! Fewer ticks arrive than were asked for, and far fewer on a busy machine, so the interval is
//! measured: by the thread's CPU clock where that was read, or else by the gaps between ticks.

use tickscope_events::SampleClock;

use crate::profile::Nanos;

/// Gaps are counted by their length in half intervals. After a longer one, the thread had slept.
const GAP_CLASSES: usize = 40;
/// A thread that used no more CPU time than this before its first tick was sampled from its start.
const LONGEST_UNSAMPLED_START: Nanos = 50_000_000;
const USUAL_INTERVAL: Nanos = 1_000_000;
/// Readings of the CPU clock are too coarse to divide among fewer ticks.
const FEWEST_TICKS_FOR_CPU_CLOCK: u64 = 20;

#[derive(Default)]
pub(super) struct Clock {
    requested: Nanos,
    counts_cpu: bool,
    ticks: u64,
    previous_tick: Option<Nanos>,
    first_tick: Option<Nanos>,
    /// For each length of gap, their number and their sum.
    gaps: Vec<(u64, f64)>,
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
        self.first_tick.get_or_insert(time);
        self.gaps.resize(GAP_CLASSES, (0, 0.0));
        let step = self.requested.max(USUAL_INTERVAL) / 2;
        if let Some(gap) = previous.and_then(|previous| time.checked_sub(previous))
            && let Some(class) = self.gaps.get_mut((gap / step) as usize)
        {
            *class = (class.0 + 1, class.1 + gap as f64);
        }
    }

    pub(super) fn read_cpu(&mut self, time: Nanos, cpu: Nanos) {
        let reading = Reading {
            cpu,
            ticks: self.ticks,
        };
        // A short run may end before the second reading.
        let sampled_for = self
            .first_tick
            .map_or(0, |first| time.saturating_sub(first));
        let from_start = cpu.saturating_sub(sampled_for) <= LONGEST_UNSAMPLED_START;
        let origin = Reading { cpu: 0, ticks: 0 };
        self.first_reading
            .get_or_insert(if from_start { origin } else { reading });
        self.last_reading = Some(reading);
    }

    /// The mean gap, without those far above the median: in them, another program had the CPU.
    fn usual_gap(&self) -> Option<f64> {
        let mut remaining = self.gaps.iter().map(|class| class.0).sum::<u64>() / 2;
        let median = self.gaps.iter().position(|class| {
            let holds_median = class.0 > remaining;
            remaining = remaining.saturating_sub(class.0);
            holds_median
        })?;
        let usual = self.gaps.iter().take(2 * (median + 1));
        let (count, sum) = usual.fold((0, 0.0), |all, class| (all.0 + class.0, all.1 + class.1));
        (sum > 0.0).then(|| sum / count as f64)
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
        by_cpu.or(self.usual_gap()).or(requested)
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
