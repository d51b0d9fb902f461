//! An independent check of the collector's invariant, for stress runs.

use super::marker::references;
use super::region::{BLOCK_SIZE, GRANULE, HEAP_SIZE};
use super::{Heap, Ptr};

impl Heap {
    /// Every cell that survived the last collection, in address order.
    pub(crate) fn old_cells(&self) -> impl Iterator<Item = Ptr> + use<> {
        let live = self.region.live;
        let end = self.base() + self.allocator.blocks.len() * BLOCK_SIZE;
        let after = move |address| {
            Some(live.next_marked(address + GRANULE, end)).filter(|&next| next < end)
        };
        // SAFETY: only cells are marked.
        std::iter::successors(after(self.base()), move |&address| after(address))
            .map(|address| unsafe { Ptr::at(address) })
    }

    /// Panics unless every live cell refers only to live cells. A failure means that a store
    /// skipped the write barrier, or that a handle was hidden from the collector.
    pub(super) fn verify(&self) {
        let base = self.base();
        for cell in self.old_cells() {
            let check = |target: usize| {
                let found = self.cell_containing(target).map(Ptr::address);
                // SAFETY: the heap's memory stays readable, even if the cell has died.
                let whole = self.allocator.whole_of_tail(unsafe { Ptr::at(target) });
                let target = whole.map_or(target, Ptr::address);
                let kind = cell.kind();
                assert_eq!(found, Some(target), "a live {kind:?} refers to a dead cell");
            };
            let words = references(&self.allocator, cell, |compressed| {
                check(base + compressed as usize * GRANULE);
            });
            for index in words {
                // SAFETY: `references` gave words of this cell.
                let word = unsafe { *cell.word_address(index) } as usize;
                if word.wrapping_sub(base) < HEAP_SIZE {
                    check(word & !(GRANULE - 1));
                }
            }
        }
    }
}
