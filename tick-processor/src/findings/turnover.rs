//! What the heap's size went through.

use rustc_hash::FxHashMap;

use super::context::Context;
use crate::profile::*;

const LEAST_CHURNED_BYTES: f64 = 100e6;

#[derive(Clone, Copy)]
pub(super) struct Turnover {
    pub(super) allocated: f64,
    /// The sum of each thread's largest heap after a collection.
    pub(super) kept: f64,
}

impl Turnover {
    /// In bytes for each nanosecond of CPU time.
    pub(super) fn rate(&self, context: &Context) -> f64 {
        let time = context.profile.nanos(context.costs.program);
        time.map_or(0.0, |time| self.allocated / time)
    }

    pub(super) fn of(profile: &Profile) -> Option<Self> {
        let mut threads: FxHashMap<ThreadId, (u64, u64)> = FxHashMap::default();
        let mut allocated = 0.0;
        for size in profile.heap_sizes.as_ref()? {
            let (previous, kept) = threads.entry(size.thread).or_insert((size.used, 0));
            allocated += size.used.saturating_sub(*previous) as f64;
            if size.used < *previous {
                *kept = size.used.max(*kept);
            }
            *previous = size.used;
        }
        Some(Self {
            allocated,
            kept: threads.values().map(|thread| thread.1 as f64).sum(),
        })
    }

    /// How many bytes it takes to call this heap churned. Where the collector's work was mostly
    /// early, it went into building the heap, and it takes more.
    pub(super) fn least_churn(&self, profile: &Profile) -> f64 {
        let pauses = profile.gc.as_deref().unwrap_or_default();
        let time = |pauses: &[GcPause]| {
            pauses
                .iter()
                .map(|pause| pause.duration as f64)
                .sum::<f64>()
        };
        let was_early = time(&pauses[pauses.len() / 2..]) < time(pauses) / 4.0;
        LEAST_CHURNED_BYTES.max(self.kept * if was_early { 10.0 } else { 3.0 })
    }
}
