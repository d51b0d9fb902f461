//! Brings threads that were measured separately onto one scale and one clock.

use rustc_hash::FxHashMap;

use super::ImportError;
use crate::profile::*;

/// Measured intervals wander, so only a larger ratio than this means another sampling rate.
const SAME_RATE: f64 = 1.5;

/// The moment from which a thread's times count.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Start {
    /// Its samples have no times.
    #[default]
    Untimed,
    /// A reading of the machine's clock, in nanoseconds, which lines it up with other such threads.
    At(f64),
    /// The start of the whole profile, as in a recording.
    WithProfile,
}

impl Start {
    pub(super) fn reading(self) -> Option<f64> {
        match self {
            Self::At(nanos) => Some(nanos),
            _ => None,
        }
    }
}

/// How one thread's samples were taken.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Measure {
    pub(super) unit: Unit,
    /// The nanoseconds between samples.
    pub(super) interval: Option<f64>,
    pub(super) start: Start,
    /// When the thread's profile ended, counted from its start.
    pub(super) duration: Option<Nanos>,
}

impl Measure {
    pub(super) fn of(unit: Unit) -> Self {
        Self {
            unit,
            ..Self::default()
        }
    }

    /// The nanoseconds that a weight of one stands for.
    fn nanos(&self) -> Option<f64> {
        match self.unit {
            Unit::Samples => self.interval,
            Unit::Nanoseconds => Some(1.0),
            Unit::Bytes => None,
        }
    }
}

/// The measure of each imported thread.
#[derive(Default)]
pub(super) struct Measures(FxHashMap<ThreadId, Measure>);

impl Measures {
    pub(super) fn set(&mut self, thread: ThreadId, measure: Measure) {
        self.0.insert(thread, measure);
    }

    fn any(&self, test: impl Fn(&Measure) -> bool) -> bool {
        self.0.values().any(test)
    }

    /// Bytes can stand beside anything, as allocations. Bare counts cannot be added to time.
    pub(super) fn check(&self) -> Result<(), ImportError> {
        let has_counts = self.any(|m| m.unit == Unit::Samples && m.interval.is_none());
        if has_counts && self.any(|m| m.unit == Unit::Nanoseconds) {
            return Err(ImportError::MixedUnits);
        }
        Ok(())
    }

    /// Sets the profile's unit, interval and times.
    pub(super) fn apply(mut self, profile: &mut Profile) {
        if self.0.is_empty() {
            return;
        }
        if self.any(|measure| measure.unit == Unit::Bytes) {
            self.record_allocations(profile);
            if !self.any(|measure| measure.unit != Unit::Bytes) {
                profile.meta.unit = Unit::Bytes;
                return;
            }
            let is_bytes = |thread| self.0[&thread].unit == Unit::Bytes;
            profile.samples.retain(|sample| !is_bytes(sample.thread));
            self.0.retain(|_, measure| measure.unit != Unit::Bytes);
        }
        let measures: Table<ThreadId, Measure> = (profile.threads.ids())
            .map(|thread| self.0.get(&thread).copied().unwrap_or_default())
            .collect();
        self.settle_unit(profile, &measures);
        self.settle_times(profile, &measures);
    }

    fn record_allocations(&self, profile: &mut Profile) {
        let is_bytes = |sample: &&Sample| self.0[&sample.thread].unit == Unit::Bytes;
        let allocations = profile.samples.iter().filter(is_bytes);
        let allocations = allocations.map(|sample| Allocation {
            thread: sample.thread,
            stack: sample.stack,
            allocated: sample.weight as u64,
            live: sample.weight as u64,
            survivors: Default::default(),
            holder: None,
        });
        profile
            .allocations
            .get_or_insert_default()
            .extend(allocations);
    }

    /// Counts stay counts while they are comparable. Otherwise everything becomes time.
    fn settle_unit(&self, profile: &mut Profile, measures: &Table<ThreadId, Measure>) {
        if self.any(|measure| measure.nanos().is_none()) {
            profile.meta.interval = None;
            return;
        }
        let scales = || self.0.values().filter_map(Measure::nanos);
        let is_one_rate =
            scales().fold(0.0, f64::max) <= SAME_RATE * scales().fold(f64::MAX, f64::min);
        let nanos =
            |sample: &Sample| sample.weight * measures[sample.thread].nanos().unwrap_or(0.0);
        if is_one_rate && !self.any(|measure| measure.unit == Unit::Nanoseconds) {
            if self.0.len() == 1 {
                profile.meta.interval = scales().next();
                return;
            }
            let count: Weight = profile.samples.iter().map(|sample| sample.weight).sum();
            let time: f64 = profile.samples.iter().map(nanos).sum();
            profile.meta.interval = (count > 0.0).then(|| time / count).or(scales().next());
            return;
        }
        if self.any(|measure| measure.unit == Unit::Samples) {
            let note = "The threads were sampled at different rates, so weights are times.";
            profile.notes.push(note.to_owned());
        }
        profile.meta.unit = Unit::Nanoseconds;
        profile.meta.interval = None;
        for sample in profile.samples.iter_mut().chain(&mut profile.waiting) {
            sample.weight = nanos(sample).round();
        }
    }

    fn settle_times(&self, profile: &mut Profile, measures: &Table<ThreadId, Measure>) {
        let timed = !self.any(|measure| measure.start == Start::Untimed);
        let readings = self.0.values().filter_map(|m| m.start.reading());
        let earliest = readings.fold(f64::MAX, f64::min);
        let shifted = |thread: ThreadId, time: Nanos| match measures[thread].start {
            Start::At(reading) if timed => time.saturating_add((reading - earliest) as Nanos),
            _ => time,
        };
        if !timed || self.0.len() > 1 {
            for sample in profile.samples.iter_mut().chain(&mut profile.waiting) {
                sample.time = if timed {
                    shifted(sample.thread, sample.time)
                } else {
                    0
                };
            }
        }
        for pause in profile.gc.iter_mut().flatten() {
            pause.start = shifted(pause.thread, pause.start);
        }
        let ends = measures
            .iter()
            .filter_map(|(thread, measure)| Some(shifted(thread, measure.duration?)));
        profile.meta.timed = timed;
        profile.meta.duration = ends.max();
    }
}

/// The usual gap between moments that are in order, in their own unit.
pub(super) fn median_gap(gaps: impl ExactSizeIterator<Item = f64>) -> Option<f64> {
    const ENOUGH: usize = 10_000;
    let step = gaps.len() / ENOUGH + 1;
    let mut gaps: Vec<f64> = gaps.step_by(step).filter(|&gap| gap > 0.0).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    gaps.get(gaps.len().saturating_sub(1) / 2).copied()
}
