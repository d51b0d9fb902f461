//! How a heap grew, by its size after each collection.

use super::context::Context;
use crate::profile::*;

/// Less than this could be the collector's slack.
const SMALLEST_GROWTH: f64 = 30e6;
/// This much will do if the collections stop, and at its rate it would have come to the other.
const SMALLEST_START: f64 = 10e6;
/// Fewer of the collector's samples do not show when it stopped.
const FEWEST_SAMPLES: usize = 10;
/// Growth that stops before this part of the run was something being built.
pub(super) const STILL_GROWING_AT: f64 = 0.8;

/// The growth of a heap that never came back down.
pub(super) struct Growth {
    pub(super) bytes: f64,
    /// It is large only if it went on after the last collection. An engine that has learnt that
    /// a line's objects last puts them straight in the old space, and then seldom collects.
    pub(super) is_projected: bool,
    /// A full collection found most of it alive.
    pub(super) is_confirmed: bool,
    /// So much of what was allocated stayed that it cannot be a few stragglers.
    pub(super) is_most_of_what_is_made: bool,
    /// The last full collection, however early, freed little.
    pub(super) survived: bool,
    /// Collections in the second half of the run, and up to its end, saw it grow.
    pub(super) lasts: bool,
}

/// The heap's size after a collection.
#[derive(Clone, Copy)]
pub(super) struct Trough {
    /// From 0 at the program's start to 1 at its end.
    position: f64,
    size: f64,
    kind: GcKind,
}

impl Growth {
    /// Each byte on the heap is taken to stand for `scale` bytes of memory.
    pub(super) fn of(context: &Context, troughs: &[Trough], scale: f64) -> Option<Self> {
        let profile = context.profile;
        let first = troughs.first()?.size;
        let grown = |trough: &Trough| trough.size - first;
        let bytes = grown(troughs.last()?);
        let never_falls = troughs
            .windows(2)
            .all(|pair| pair[1].size >= 0.7 * pair[0].size || grown(&pair[0]) <= bytes / 5.0);
        if bytes * scale < SMALLEST_START || !never_falls {
            return None;
        }
        let is_full = |trough: &Trough| trough.kind == GcKind::Major;
        let last_full = troughs.windows(2).rfind(|pair| is_full(&pair[1]));
        let halfway = troughs.iter().find(|trough| trough.position >= 0.5);
        let lasts = halfway.is_some_and(|halfway| {
            troughs.iter().any(|late| {
                (STILL_GROWING_AT..=1.0).contains(&late.position)
                    && late.size - halfway.size >= bytes / 8.0
            })
        });
        // Some engines tell only the order of their collections, but samples have true times.
        let collecting = profile.samples.iter().filter(|sample| {
            let leaf = &profile.functions[profile.leaf(sample.stack).function];
            leaf.kind == FunctionKind::GarbageCollector && sample.time < context.costs.end()
        });
        let collecting: Vec<_> = collecting
            .map(|sample| context.costs.position(sample.time))
            .collect();
        let late = collecting.iter().filter(|&&at| at >= STILL_GROWING_AT);
        let collects_late = late.count() > collecting.len() / 20;
        // A late sample may be marking that never finished, so this goes by the middle one.
        let watched = match collecting.len() {
            ..FEWEST_SAMPLES => 1.0,
            samples => (2.0 * collecting[samples / 2]).min(1.0),
        };
        if bytes * scale < SMALLEST_GROWTH * watched {
            return None;
        }
        Some(Self {
            bytes,
            is_projected: bytes * scale < SMALLEST_GROWTH,
            is_confirmed: troughs
                .iter()
                .any(|trough| is_full(trough) && grown(trough) >= 0.6 * bytes),
            is_most_of_what_is_made: context
                .turnover
                .is_some_and(|turnover| 3.0 * bytes >= turnover.allocated),
            survived: last_full.is_some_and(|pair| grown(&pair[1]) >= 0.85 * grown(&pair[0])),
            lasts: lasts && collects_late,
        })
    }
}

pub(super) fn troughs(context: &Context, thread: ThreadId) -> Option<Vec<Trough>> {
    let profile = context.profile;
    let sizes = profile.heap_sizes.as_ref()?.iter();
    let mut sizes: Vec<_> = sizes.filter(|size| size.thread == thread).collect();
    sizes.sort_by_key(|size| size.time);
    let size_at = |time: Nanos| {
        let size = sizes[..sizes.partition_point(|size| size.time <= time)].last()?;
        (size.time == time).then_some(size.used as f64)
    };
    let after = |pause: &GcPause| size_at(pause.start.saturating_add(pause.duration));
    let pauses = profile.gc.as_ref()?.iter();
    let (running, at_exit): (Vec<&GcPause>, Vec<_>) = pauses
        .filter(|pause| pause.thread == thread && pause.kind != GcKind::Incremental)
        .partition(|pause| pause.start < context.costs.end());
    let mut troughs: Vec<_> = running
        .iter()
        .filter_map(|pause| {
            Some(Trough {
                position: context.costs.position(pause.start),
                size: after(pause)?,
                kind: pause.kind,
            })
        })
        .collect();
    // What is collected at exit was alive to the end, except for the young garbage, of which there
    // may be twice as much as any collection has freed.
    let freed = running
        .iter()
        .filter_map(|pause| Some(size_at(pause.start)? - after(pause)?));
    let young_garbage = 2.0 * freed.fold(0.0, f64::max);
    let readings = sizes.iter().filter(|size| size.time >= context.costs.end());
    let last = readings.max_by_key(|size| size.used).map(|reading| {
        let collected = at_exit.first().and_then(|pause| after(pause));
        Trough {
            position: context.costs.position(reading.time),
            size: (reading.used as f64 - young_garbage).max(collected.unwrap_or(0.0)),
            kind: GcKind::Minor,
        }
    });
    let reached = troughs.last()?.size;
    troughs.extend(last.filter(|last| last.size > reached));
    Some(troughs)
}
