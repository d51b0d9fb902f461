//! Tells the ticks of a blocked thread from those of a working one.
//!
//! V8 samples by the wall clock. A tick outside a system call is work. One within a system call
//! may be either, so the thread's CPU clock decides how many of those it can have paid for.

use std::cmp::Reverse;
use std::time::Duration;

use tickscope_events::{Address, Event, Tick, Time, VmState};

/// Without a CPU clock, this many ticks in a row in one system call are a wait.
const BLOCKED_RUN: usize = 3;

/// The CPU clock lags by up to a scheduler's tick, so this much is carried between batches.
const SLACK: Duration = Duration::from_millis(4);

/// Handling a tick's signal costs a blocked thread no more than this share of an interval.
const SIGNAL_COST: f64 = 0.1;

#[derive(Default)]
pub(crate) struct WaitDetector {
    cpu_time: Option<Duration>,
    /// Ticks since the reading `cpu_time`, other than those judged to be waits.
    unpaid: f64,
    /// Seconds and ticks over the recent batches that had no wait in them.
    busy: (f64, f64),
    /// The system call in which the previous batch left the thread waiting.
    blocked_at: Option<Address>,
}

impl WaitDetector {
    /// Changes the state of the ticks that were waits. A reading of the clock comes last in `events`.
    pub(crate) fn mark(
        &mut self,
        events: &mut [(Time, Event)],
        interval: Duration,
        mut is_system_call: impl FnMut(Address) -> bool,
    ) {
        let reading = match events.last() {
            Some((_, Event::CpuTime(reading))) => Some(reading.total),
            _ => None,
        };
        let mut ticks: Vec<&mut Tick> = events
            .iter_mut()
            .filter_map(|(_, event)| match event {
                Event::Tick(tick) if tick.state.is_on_cpu() => Some(tick),
                _ => None,
            })
            .collect();
        self.unpaid += ticks.len() as f64;
        let last_pc = ticks.last().map(|tick| tick.frames[0]);
        // A collection that waits for its helper threads is still the collector's cost.
        let mut runs: Vec<_> = ticks
            .chunk_by_mut(|a, b| a.frames[0] == b.frames[0] && a.state == b.state)
            .filter(|run| run[0].state != VmState::Gc && is_system_call(run[0].frames[0]))
            .collect();
        let blocked_at = self.blocked_at.take();
        let length = |run: &[&mut Tick]| {
            run.len() + BLOCKED_RUN * usize::from(Some(run[0].frames[0]) == blocked_at)
        };
        runs.sort_by_key(|run| Reverse(length(run)));

        let spent = reading
            .zip(self.cpu_time)
            .map(|(now, then)| now.saturating_sub(then));
        let per_tick = self.seconds_per_tick(interval);
        let paid = spent.map(|spent| spent.as_secs_f64() / per_tick);
        let mut waits = 0.0;
        for run in runs {
            let is_wait = match paid {
                Some(paid) => self.unpaid - paid + waits * SIGNAL_COST > run.len() as f64 / 2.0,
                None => length(run) >= BLOCKED_RUN,
            };
            if !is_wait {
                continue;
            }
            waits += run.len() as f64;
            self.unpaid -= run.len() as f64;
            self.blocked_at = self
                .blocked_at
                .or(last_pc.filter(|&pc| pc == run[0].frames[0]));
            for tick in run {
                // With no script on the stack, it is the event loop that waits.
                let in_script = tick.frames.len() > 1 || tick.callback.is_some();
                tick.state = if in_script {
                    VmState::Waiting
                } else {
                    VmState::Idle
                };
            }
        }

        if reading.is_some() {
            if let Some(spent) = spent.filter(|_| waits == 0.0) {
                const DECAY: f64 = 0.9;
                let ticks = self.unpaid.max(0.0);
                self.busy = (
                    self.busy.0 * DECAY + spent.as_secs_f64(),
                    self.busy.1 * DECAY + ticks,
                );
            }
            let slack = SLACK.as_secs_f64() / per_tick;
            self.unpaid = paid.map_or(0.0, |paid| (self.unpaid - paid).clamp(-slack, slack));
            self.cpu_time = reading;
        }
    }

    /// On a busy machine, far fewer ticks arrive than were asked for.
    fn seconds_per_tick(&self, interval: Duration) -> f64 {
        const FEWEST_TICKS: f64 = 20.0;
        let (seconds, ticks) = self.busy;
        let measured = if ticks >= FEWEST_TICKS {
            seconds / ticks
        } else {
            0.0
        };
        measured.max(interval.as_secs_f64()).max(1e-6)
    }
}

#[cfg(test)]
mod tests {
    use tickscope_events::CpuTime;

    use super::*;

    /// Each character is a tick: `j` in JavaScript, any other in a system call of its own.
    /// Waits come back as dots.
    fn marked(ticks: &str, cpu_milliseconds: Option<u64>) -> String {
        let reading = |milliseconds| {
            let total = Duration::from_millis(milliseconds);
            (Time(0), Event::CpuTime(CpuTime { total }))
        };
        let tick = |byte: u8| Tick {
            frames: vec![Address(byte.into()), Address(1)],
            ..Tick::default()
        };
        let mut events: Vec<_> = ticks
            .bytes()
            .map(|byte| (Time(0), Event::Tick(tick(byte))))
            .collect();
        events.extend(cpu_milliseconds.map(reading));
        let mut detector = WaitDetector::default();
        for batch in [&mut [reading(0)][..], &mut events] {
            detector.mark(batch, Duration::from_millis(1), |pc| {
                pc.0 != u64::from(b'j')
            });
        }
        let shown = ticks
            .chars()
            .zip(&events)
            .map(|(shown, (_, event))| match event {
                Event::Tick(tick) if tick.state == VmState::Waiting => '.',
                _ => shown,
            });
        shown.collect()
    }

    #[test]
    fn the_cpu_clock_decides_how_many_system_calls_were_work() {
        // Seven ticks of work, and the signals of six waits.
        assert_eq!(marked("jjrjjwwwwwwjj", Some(8)), "jjrjj......jj");
        assert_eq!(marked("jjrjjwwwwwwjj", Some(13)), "jjrjjwwwwwwjj");
        assert_eq!(marked("jjrjjwwwwwwjj", Some(0)), "jj.jj......jj");
    }

    #[test]
    fn without_a_clock_long_stays_are_waits() {
        assert_eq!(marked("jrjwwwj", None), "jrj...j");
    }
}
