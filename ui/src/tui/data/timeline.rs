//! What each thread did over time, in a fixed number of buckets so that drawing never depends on
//! the length of the run.

use std::ops::Range;

use tickscope_tick_processor::profile::{FunctionKind, MarkKind, Nanos, Table, ThreadId, Weight};
use tickscope_tick_processor::{Filter, Profile};

const BUCKETS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    /// The weight of samples.
    Cpu,
    /// The weight of samples in the collector.
    GcSamples,
    /// Nanoseconds of collector pauses.
    GcPauses,
    Deopts,
    Stalls,
    Marks,
    /// Bytes in use.
    Heap,
}

/// A lane has no buckets until something happens in it.
#[derive(Clone, Default)]
struct Lanes([Vec<f32>; Lane::Heap as usize + 1]);

pub(crate) struct Timeline {
    /// The time that the buckets cover: from zero to just past the last event.
    pub(crate) duration: Nanos,
    /// Each thread's weight over the whole run.
    pub(crate) totals: Table<ThreadId, Weight>,
    lanes: Table<ThreadId, Lanes>,
}

impl Timeline {
    pub(super) fn new(profile: &Profile) -> Self {
        let mut timeline = Self {
            duration: profile.meta.duration.unwrap_or(0).saturating_add(1),
            totals: Table::filled(profile.threads.len(), 0.0),
            lanes: Table::filled(profile.threads.len(), Lanes::default()),
        };
        for sample in &profile.samples {
            timeline.totals[sample.thread] += sample.weight;
        }
        if profile.meta.timed {
            timeline.add_samples(profile);
            timeline.add_events(profile);
            timeline.add_heap_sizes(profile);
        }
        timeline
    }

    /// The time at which a column begins, of `columns` that span the run.
    pub(crate) fn time_at(&self, column: u16, columns: u16) -> Nanos {
        let scaled = u128::from(self.duration) * u128::from(column.min(columns));
        scaled.div_ceil(u128::from(columns.max(1))) as Nanos
    }

    pub(crate) fn column_at(&self, time: Nanos, columns: u16) -> u16 {
        self.part_at(time, usize::from(columns.max(1))) as u16
    }

    /// The threads that pass the filter and did anything, busiest first.
    pub(crate) fn threads(&self, filter: &Filter) -> Vec<ThreadId> {
        let shown = self
            .totals
            .iter()
            .filter(|&(id, &total)| total > 0.0 && filter.has_thread(id));
        let mut threads: Vec<_> = shown.map(|(id, _)| id).collect();
        threads.sort_by(|&a, &b| self.totals[b].total_cmp(&self.totals[a]));
        threads
    }

    pub(crate) fn has(&self, thread: ThreadId, lane: Lane) -> bool {
        !self.lanes[thread].0[lane as usize].is_empty()
    }

    /// For each column, the mean of a lane's buckets, summed over `threads`.
    pub(crate) fn columns(&self, lane: Lane, threads: &[ThreadId], columns: u16) -> Vec<f32> {
        let count = usize::from(columns);
        let mut values = vec![0.0; count];
        for &thread in threads.iter().filter(|&&thread| self.has(thread, lane)) {
            let buckets = &self.lanes[thread].0[lane as usize];
            for (column, value) in values.iter_mut().enumerate() {
                let start = column * BUCKETS / count;
                let part = &buckets[start..((column + 1) * BUCKETS / count).max(start + 1)];
                *value += part.iter().sum::<f32>() / part.len() as f32;
            }
        }
        values
    }

    /// The value that fills a bucket of [`Lane::GcPauses`].
    pub(crate) fn bucket_nanos(&self) -> f32 {
        self.duration as f32 / BUCKETS as f32
    }

    /// The value of [`Lane::Cpu`] that should fill a chart which peaks at `peak`: a whole number
    /// of busy cores, at most one a thread, so that sampling jitter does not look like idle time.
    pub(crate) fn full_scale(&self, profile: &Profile, peak: f32, threads: usize) -> f32 {
        let Some(nanos) = profile.nanos(1.0) else {
            return peak;
        };
        let core = self.bucket_nanos() / nanos as f32;
        core * (peak / core).round().min(threads as f32).max(1.0)
    }

    fn add_samples(&mut self, profile: &Profile) {
        for sample in &profile.samples {
            // A sample stands for the time before it. Without that, a short run would be a comb.
            let length = profile.nanos(sample.weight).unwrap_or(0.0) as Nanos;
            let span = sample.time.saturating_sub(length)..sample.time;
            self.spread(sample.thread, Lane::Cpu, span.clone(), sample.weight as f32);
            let function = &profile.functions[profile.leaf(sample.stack).function];
            if function.kind == FunctionKind::GarbageCollector {
                self.spread(sample.thread, Lane::GcSamples, span, sample.weight as f32);
            }
        }
    }

    fn add_events(&mut self, profile: &Profile) {
        for pause in profile.gc.iter().flatten() {
            let span = pause.start..pause.start.saturating_add(pause.duration);
            self.spread(pause.thread, Lane::GcPauses, span, pause.duration as f32);
        }
        for deopt in profile.deopts.iter().flatten() {
            self.spread(deopt.thread, Lane::Deopts, deopt.time..deopt.time, 1.0);
        }
        for mark in profile.marks.iter().flatten() {
            let lane = match mark.kind {
                MarkKind::User => Lane::Marks,
                MarkKind::Stall => Lane::Stalls,
            };
            let span = mark.start..mark.start.saturating_add(mark.duration.unwrap_or(0));
            self.spread(mark.thread, lane, span, 1.0);
        }
    }

    fn add_heap_sizes(&mut self, profile: &Profile) {
        for size in profile.heap_sizes.iter().flatten() {
            let bucket = self.part_at(size.time, BUCKETS);
            let value = &mut self.lane(size.thread, Lane::Heap)[bucket];
            *value = value.max(size.used as f32);
        }
        // A reading holds until the next one, or until its thread's last sample.
        for Lanes(lanes) in self.lanes.values_mut() {
            let last = |lane: Lane| lanes[lane as usize].iter().rposition(|&value| value > 0.0);
            let end = last(Lane::Cpu)
                .max(last(Lane::Heap))
                .map_or(0, |last| last + 1);
            let mut held = 0.0;
            for value in lanes[Lane::Heap as usize].iter_mut().take(end) {
                held = if *value > 0.0 { *value } else { held };
                *value = held;
            }
        }
    }

    fn spread(&mut self, thread: ThreadId, lane: Lane, span: Range<Nanos>, amount: f32) {
        let (first, last) = (
            self.part_at(span.start, BUCKETS),
            self.part_at(span.end, BUCKETS),
        );
        let buckets = &mut self.lane(thread, lane)[first..last.max(first + 1)];
        let share = amount / buckets.len() as f32;
        buckets.iter_mut().for_each(|value| *value += share);
    }

    fn lane(&mut self, thread: ThreadId, lane: Lane) -> &mut [f32] {
        let buckets = &mut self.lanes[thread].0[lane as usize];
        buckets.resize(BUCKETS, 0.0);
        buckets
    }

    /// Which of `parts` equal parts of the run holds `time`.
    fn part_at(&self, time: Nanos, parts: usize) -> usize {
        let part = u128::from(time) * parts as u128 / u128::from(self.duration);
        part.min(parts as u128 - 1) as usize
    }
}
