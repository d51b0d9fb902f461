//! The recording's clock, and how other clocks map onto it.

use std::time::{Duration, SystemTime};

use rustix::time::{ClockId, clock_gettime};
use tickscope_events::Time;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// `CLOCK_MONOTONIC` at time zero.
    origin: u64,
    started_at: Duration,
}

impl Clock {
    pub(super) fn start() -> Self {
        Self {
            origin: monotonic_nanoseconds(),
            started_at: wall_clock(),
        }
    }

    /// Safe in a signal handler: `start` has already looked the system's clock up.
    pub(crate) fn now(self) -> Time {
        self.at_monotonic(monotonic_nanoseconds())
    }

    pub(super) fn started_at(self) -> Duration {
        self.started_at
    }

    /// Perf events and Node's `process.hrtime` use `CLOCK_MONOTONIC`.
    pub(crate) fn at_monotonic(self, nanoseconds: u64) -> Time {
        Time(nanoseconds.saturating_sub(self.origin))
    }

    /// For a recent moment. It counts back from now, because the wall clock can be set.
    pub(crate) fn at_wall_clock(self, since_epoch: Duration) -> Time {
        let ago = wall_clock().saturating_sub(since_epoch);
        Time(self.now().0.saturating_sub(ago.as_nanos() as u64))
    }
}

fn monotonic_nanoseconds() -> u64 {
    let now = clock_gettime(ClockId::Monotonic);
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
