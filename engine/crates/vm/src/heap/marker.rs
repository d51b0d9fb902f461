//! Marking: the work list, the slow half of the write barrier, and tracing.
//!
//! Marks are sticky: a marked cell is old, and a minor collection marks only what is not. The
//! barrier queues an old cell when it is written to, which serves both as the remembered set and
//! to keep incremental marking right.

use std::ops::Range;

use super::allocator::{Allocator, LARGEST_CLASS};
use super::cell::BarrierState;
use super::region::{Bitmap, GRANULE, HEAP_SIZE, Region};
use super::{CellKind, Ephemerons, Ptr};
use crate::ic::{InlineCaches, ShapeId};
use crate::{JsString, TypedArray};

/// A large cell is scanned this many words at a time.
const SLICE_WORDS: usize = LARGEST_CLASS / 8;

/// It lives at the heap's base, so the barrier finds it from any cell.
pub(super) struct Marker {
    base: usize,
    /// The `live` bitmap, except during a major collection.
    pub(super) marks: Bitmap,
    /// Marked cells that have yet to be scanned.
    pub(super) work: Vec<Ptr>,
    /// What remains of large cells, in words.
    pub(super) slices: Vec<(Ptr, Range<usize>)>,
    /// What remains of weak tables. They come last, when most keys that will be marked are.
    weak_slices: Vec<(Ptr, Range<usize>)>,
    waiting: Vec<WaitingEntry>,
}

/// A weak entry whose key was not marked when it was scanned.
struct WaitingEntry {
    table: Ephemerons,
    entry: u32,
    /// Compressed. Looking at its mark is far quicker than reading the table again.
    key: u32,
}

impl Marker {
    pub(super) fn install(region: &Region) {
        let marker = Self {
            base: region.base(),
            marks: region.live,
            work: Vec::new(),
            slices: Vec::new(),
            weak_slices: Vec::new(),
            waiting: Vec::new(),
        };
        // SAFETY: the allocator never hands out block 0.
        unsafe { (region.base() as *mut Self).write(marker) };
    }

    pub(super) fn uninstall(region: &Region) {
        // SAFETY: `install` wrote it, and the heap is going away.
        unsafe { (region.base() as *mut Self).drop_in_place() };
    }

    /// Runs `action`, which must not store into a cell through the barrier, on the marker.
    #[inline(always)]
    pub(super) fn with<T>(base: usize, action: impl FnOnce(&mut Self) -> T) -> T {
        // SAFETY: every heap has a marker at its base, and uses of it do not nest.
        action(unsafe { &mut *(base as *mut Self) })
    }

    #[cold]
    #[inline(never)]
    pub(super) fn record_write(owner: Ptr, word: u64) {
        Self::with(owner.heap_base(), |marker| {
            if owner.barrier() == BarrierState::ScannedLarge {
                marker.visit(word);
                return;
            }
            owner.set_barrier(BarrierState::Unscanned);
            if marker.marks.get(owner.address()) {
                marker.work.push(owner);
            }
        });
    }

    #[inline(always)]
    fn cell_of(&self, word: u64) -> Option<Ptr> {
        let address = word as usize & !(GRANULE - 1);
        // SAFETY: a traced word that lies in the heap is the address of a cell.
        (address.wrapping_sub(self.base) < HEAP_SIZE).then(|| unsafe { Ptr::at(address) })
    }

    #[inline(always)]
    pub(super) fn visit(&mut self, word: u64) {
        if let Some(cell) = self.cell_of(word)
            && self.marks.set(cell.address())
        {
            self.work.push(cell);
        }
    }

    /// Whether `word` is a cell that has not been marked.
    #[inline(always)]
    fn is_unmarked(&self, word: u64) -> bool {
        self.cell_of(word)
            .is_some_and(|cell| !self.marks.get(cell.address()))
    }

    /// Scans about `budget` words. Returns whether nothing is left.
    pub(super) fn drain(&mut self, allocator: &Allocator, budget: usize) -> bool {
        let mut done = 0;
        while done < budget {
            if !self.work.is_empty() {
                done += self.scan_work(allocator, budget - done);
            } else if let Some((cell, words)) = self.slices.pop() {
                done += self.scan_words(cell, words);
            } else if let Some((table, words)) = self.weak_slices.pop() {
                done += self.scan_weak_words(table, words);
            } else {
                return true;
            }
        }
        false
    }

    /// Returns the words scanned. Each cell waits in a short queue while its memory is fetched.
    fn scan_work(&mut self, allocator: &Allocator, budget: usize) -> usize {
        const LENGTH: usize = 8;
        let mut queue = [None; LENGTH];
        let (mut front, mut back, mut done) = (0, 0, 0);
        loop {
            while back - front < LENGTH
                && done < budget
                && let Some(cell) = self.work.pop()
            {
                prefetch(cell);
                queue[back % LENGTH] = Some(cell);
                back += 1;
            }
            let Some(cell) = queue[front % LENGTH].take() else {
                return done;
            };
            front += 1;
            done += self.scan(allocator, cell);
        }
    }

    #[inline(always)]
    fn scan(&mut self, allocator: &Allocator, cell: Ptr) -> usize {
        if let Some(whole) = allocator.whole_of_tail(cell) {
            // Only cells may stay marked.
            self.marks.clear(cell.address());
            self.visit(whole.address() as u64);
            return 4;
        }
        let base = self.base;
        let words = references(allocator, cell, |compressed| {
            self.visit((base + compressed as usize * GRANULE) as u64);
        });
        cell.set_barrier(if words.len() > SLICE_WORDS {
            BarrierState::ScannedLarge
        } else {
            BarrierState::Scanned
        });
        if cell.kind() == CellKind::Ephemerons {
            self.weak_slices.push((cell, words));
            return 4;
        }
        self.scan_words(cell, words) + 4
    }

    #[inline(always)]
    fn scan_words(&mut self, cell: Ptr, mut words: Range<usize>) -> usize {
        if words.len() > SLICE_WORDS {
            self.slices
                .push((cell, words.start + SLICE_WORDS..words.end));
            words.end = words.start + SLICE_WORDS;
        }
        let count = words.len();
        for index in words {
            // SAFETY: `references` gave words of this cell.
            self.visit(unsafe { *cell.word_address(index) });
        }
        count
    }

    fn scan_weak_words(&mut self, cell: Ptr, words: Range<usize>) -> usize {
        let end = words.end.min(words.start + SLICE_WORDS);
        if end < words.end {
            self.weak_slices.push((cell, end..words.end));
        }
        if let Some(table) = cell.cast() {
            (words.start / 2..end / 2).for_each(|entry| self.scan_weak_entry(table, entry as u32));
        }
        end - words.start
    }

    fn scan_weak_entry(&mut self, table: Ephemerons, entry: u32) {
        let Some((key, value)) = table.get(entry as usize) else {
            return;
        };
        match key.as_cell().filter(|_| self.is_unmarked(key.bits())) {
            Some(key) => self.waiting.push(WaitingEntry {
                table,
                entry,
                key: key.compressed(),
            }),
            None => self.visit(value.bits()),
        }
    }

    /// Scans again the waiting entries whose key has been marked since.
    pub(super) fn wake_weak_entries(&mut self) {
        let marks = self.marks;
        let woken: Vec<_> = self
            .waiting
            .extract_if(.., |waiting| marks.get(waiting.key as usize * GRANULE))
            .collect();
        woken
            .into_iter()
            .for_each(|waiting| self.scan_weak_entry(waiting.table, waiting.entry));
    }

    /// Once marking is complete, the entries that still wait have dead keys.
    pub(super) fn remove_dead_weak_entries(&mut self) {
        for WaitingEntry { table, entry, key } in std::mem::take(&mut self.waiting) {
            // The entry may have been given to another key since it was scanned.
            let current = table.get(entry as usize).and_then(|(key, _)| key.as_cell());
            if current.is_some_and(|current| current.compressed() == key) {
                table.remove(entry as usize);
            }
        }
    }
}

/// Reports a cell's compressed references, and returns the words that may hold whole ones.
#[inline(always)]
pub(super) fn references(
    allocator: &Allocator,
    cell: Ptr,
    mut compressed: impl FnMut(u32),
) -> Range<usize> {
    let mut visit = |reference| {
        if reference != 0 {
            compressed(reference);
        }
    };
    let kind = cell.kind();
    if kind >= CellKind::Object {
        visit(ShapeId(cell.extent()).compressed());
        let end = allocator.cell_size(cell) / 8;
        // A view's last word points into the middle of its buffer's bytes.
        if kind == CellKind::TypedArray {
            return 1..TypedArray::DATA_WORD;
        }
        return 1..end;
    }
    if let Some(string) = cell.cast::<JsString>() {
        string.references().into_iter().for_each(visit);
        return 0..0;
    }
    if let Some(caches) = cell.cast::<InlineCaches>() {
        caches.references(visit);
        return 0..0;
    }
    match kind {
        CellKind::Bytes | CellKind::BigInt => 0..0,
        CellKind::ValueArray => 1..1 + cell.extent() as usize,
        CellKind::Ephemerons => 1..1 + 2 * cell.extent() as usize,
        _ => 1..allocator.cell_size(cell) / 8,
    }
}

#[inline(always)]
fn prefetch(_cell: Ptr) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect on the program.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_cell.address() as *const i8);
    }
}
