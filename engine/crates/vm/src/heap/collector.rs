//! When to collect, and the phases of a collection.
//!
//! Minor and major collections are both incremental. A pause marks until its time is up; the
//! collection ends in the first pause that empties the work list after scanning the roots.

use std::time::{Duration, Instant};

use super::marker::Marker;
use super::{Heap, HeapType};

const SMALLEST_NURSERY: usize = 4 << 20;
const LARGEST_NURSERY: usize = 32 << 20;
const FIRST_MAJOR_AT: usize = 48 << 20;
/// How much the program may allocate between two pauses of one collection.
const BYTES_BETWEEN_STEPS: usize = 1 << 20;
const PAUSE_BUDGET: Duration = Duration::from_millis(10);
/// How many words are scanned between looks at the clock.
const WORDS_PER_CHECK: usize = 32 << 10;

/// Ways to collect far more often than needed, to flush out missing roots and barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GcStress {
    #[default]
    Off,
    /// Collect at every poll, often incrementally, and verify the heap regularly.
    EveryPoll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cycle {
    Minor,
    Major,
}

/// How a pause ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Paused,
    /// Marking is complete. Weak tables must be cleared, then [`Heap::finish_cycle`] called.
    Marked(Cycle),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct HeapStatistics {
    pub used_bytes: usize,
    pub committed_bytes: usize,
    pub limit_bytes: usize,
    pub collections: u64,
}

pub(super) struct Pacing {
    limit: usize,
    stress: GcStress,
    cycle: Option<Cycle>,
    /// Bytes allocated since the last collection.
    young_bytes: usize,
    next_pause_at: usize,
    next_major_at: usize,
    old_after_major: usize,
    nursery: usize,
    collections: u64,
}

impl Pacing {
    pub(super) fn new(limit: usize, stress: GcStress) -> Self {
        Self {
            limit,
            stress,
            cycle: None,
            young_bytes: 0,
            next_pause_at: SMALLEST_NURSERY,
            next_major_at: FIRST_MAJOR_AT.min(limit),
            old_after_major: 0,
            nursery: SMALLEST_NURSERY,
            collections: 0,
        }
    }
}

impl Heap {
    /// Counts bytes towards the next pause. `cell` is the allocation that caused them, if any.
    pub(super) fn count_allocation(&mut self, bytes: usize, cell: Option<usize>) {
        self.pacing.young_bytes += bytes;
        cell.into_iter().for_each(|cell| self.sample(bytes, cell));
        if self.wants_pause() {
            self.shared.request_poll();
        }
    }

    pub(crate) fn wants_pause(&self) -> bool {
        self.pacing.young_bytes >= self.pacing.next_pause_at || self.is_stressed()
    }

    pub(crate) fn is_stressed(&self) -> bool {
        self.pacing.stress != GcStress::Off
    }

    pub(crate) fn used_bytes(&self) -> usize {
        self.old_bytes() + self.pacing.young_bytes
    }

    fn old_bytes(&self) -> usize {
        self.allocator.live_bytes + self.externals.old_bytes()
    }

    /// Whether the heap is past its limit. After a major collection that is fatal.
    pub(crate) fn is_over_limit(&self) -> bool {
        self.used_bytes() > self.pacing.limit
    }

    /// Whether one allocation of this size could fit under the limit.
    pub fn could_hold(&self, bytes: usize) -> bool {
        bytes <= self.pacing.limit
    }

    pub fn statistics(&self) -> HeapStatistics {
        HeapStatistics {
            used_bytes: self.used_bytes(),
            committed_bytes: self.committed_bytes(),
            limit_bytes: self.pacing.limit,
            collections: self.pacing.collections,
        }
    }

    /// Keeps a young cell alive until the next major collection, so that a weak table which
    /// holds it need not be cleared at minor ones.
    pub fn tenure(&mut self, cell: impl HeapType) {
        Marker::with(self.base(), |marker| {
            marker.visit(cell.ptr().address() as u64);
        });
    }

    /// Once marking is complete, whether the cell at this compressed address survives.
    #[inline]
    pub fn survives(&self, compressed: u32) -> bool {
        let address = compressed as usize * super::region::GRANULE;
        Marker::with(self.base(), |marker| marker.marks.get(address))
    }

    pub(crate) fn is_collecting(&self) -> bool {
        self.pacing.cycle.is_some()
    }

    /// Starts a collection, unless one is under way.
    pub(crate) fn start_cycle(&mut self, force_major: bool) {
        if self.is_collecting() {
            return;
        }
        let stressed = self.is_stressed() && self.pacing.collections % 512 == 511;
        // While allocations are sampled, what has died old must not pass for a leak for long.
        let has_grown = self.samples.is_some()
            && self.old_bytes() > self.pacing.old_after_major * 3 / 2 + (2 << 20);
        let due =
            self.old_bytes() >= self.pacing.next_major_at || has_grown || self.is_over_limit();
        if !(force_major || due || stressed) {
            self.pacing.cycle = Some(Cycle::Minor);
            return;
        }
        self.pacing.cycle = Some(Cycle::Major);
        Marker::with(self.base(), |marker| {
            marker.work.clear();
            marker.marks = self.region.spare;
        });
    }

    /// Marks for one pause, or to the end. `roots` are words that may point anywhere.
    pub(crate) fn mark(&mut self, roots: &[&[u64]], to_the_end: bool) -> Progress {
        let deadline = Instant::now() + PAUSE_BUDGET;
        let stressed = self.is_stressed();
        let words = if stressed { 256 } else { WORDS_PER_CHECK };
        let out_of_time = || !to_the_end && (stressed || Instant::now() >= deadline);
        self.mark_roots(roots);
        let marked = Marker::with(self.base(), |marker| {
            loop {
                while !marker.drain(&self.allocator, words) {
                    if out_of_time() {
                        return false;
                    }
                }
                marker.wake_weak_entries();
                if marker.work.is_empty() {
                    return true;
                }
                if out_of_time() {
                    return false;
                }
            }
        });
        match self.pacing.cycle {
            Some(cycle) if marked => Progress::Marked(cycle),
            _ => {
                self.pacing.next_pause_at = self.pacing.young_bytes + BYTES_BETWEEN_STEPS;
                Progress::Paused
            }
        }
    }

    /// Frees whatever was not marked.
    pub(crate) fn finish_cycle(&mut self, cycle: Cycle) {
        let is_major = cycle == Cycle::Major;
        let old_before = self.old_bytes();
        if is_major {
            std::mem::swap(&mut self.region.live, &mut self.region.spare);
            self.region.spare.clear_blocks(self.allocator.blocks.len());
        }
        Marker::with(self.base(), Marker::remove_dead_weak_entries);
        self.externals.sweep(self.region.live, is_major);
        self.reclaim_blocks(is_major);
        if self.is_stressed() && (is_major || self.pacing.collections.is_multiple_of(16)) {
            self.verify();
        }

        let old = self.old_bytes();
        let pacing = &mut self.pacing;
        if is_major {
            pacing.old_after_major = old;
            pacing.next_major_at = (old * 2).max(FIRST_MAJOR_AT).min(pacing.limit);
        } else if old.saturating_sub(old_before) > pacing.young_bytes / 8 {
            // Much survived, so give the next cells longer to die, at a small share of the heap.
            let affordable = (old / 6).clamp(LARGEST_NURSERY / 2, LARGEST_NURSERY);
            pacing.nursery = (pacing.nursery * 2).min(affordable);
        } else if old.saturating_sub(old_before) < pacing.young_bytes / 64 {
            // A small nursery stays in the processor's cache.
            pacing.nursery = (pacing.nursery / 2).max(SMALLEST_NURSERY);
        }
        pacing.cycle = None;
        pacing.collections += 1;
        pacing.young_bytes = 0;
        pacing.next_pause_at = pacing.nursery;
        if is_major {
            let headroom = pacing.next_major_at.saturating_sub(old) + pacing.nursery;
            self.release_free_blocks(headroom);
        }
    }
}
