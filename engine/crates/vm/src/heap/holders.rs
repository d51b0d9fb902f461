//! The shortest chains of references from the roots, to say what keeps a cell alive.

use rustc_hash::FxHashMap;

use super::marker::references;
use super::region::{BLOCK_SIZE, GRANULE, HEAP_SIZE};
use super::{CellKind, Heap, Ptr};
use crate::Object;

pub(crate) struct Holders {
    base: usize,
    /// Each cell that was reached, compressed, with the index of the one that it was reached from.
    reached: Vec<(u32, u32)>,
    wanted: FxHashMap<u32, u32>,
}

const NONE: u32 = u32::MAX;

impl Heap {
    /// Searches outwards from `roots`, which may point anywhere. No collection may be under way.
    pub(crate) fn find_holders(
        &self,
        roots: &[&[u64]],
        wanted: impl Iterator<Item = Ptr>,
    ) -> Holders {
        let base = self.base();
        let mut holders = Holders {
            base,
            reached: Vec::new(),
            wanted: wanted.map(|cell| (cell.compressed(), NONE)).collect(),
        };
        let mut is_reached = vec![0u64; self.allocator.blocks.len() * BLOCK_SIZE / GRANULE / 64];
        let mut reach = |holders: &mut Holders, cell: u32, from: u32| {
            let (word, bit) = (&mut is_reached[cell as usize / 64], 1 << (cell % 64));
            if *word & bit == 0 {
                *word |= bit;
                holders
                    .wanted
                    .entry(cell)
                    .and_modify(|index| *index = holders.reached.len() as u32);
                holders.reached.push((cell, from));
            }
        };
        let words = roots.iter().copied().flatten();
        let cells = words.filter_map(|&word| self.cell_containing(word as usize));
        // A stack may point at the storage of a collection, which says less than its owner does.
        let (owners, mut storage): (Vec<_>, Vec<_>) = cells
            .partition(|cell| cell.kind() == CellKind::VmRoots || cell.cast::<Object>().is_some());
        for cell in owners {
            reach(&mut holders, cell.compressed(), NONE);
        }
        let mut index = 0;
        loop {
            let Some(cell) = holders.cell(index) else {
                match storage.pop() {
                    Some(cell) => reach(&mut holders, cell.compressed(), NONE),
                    None => return holders,
                }
                continue;
            };
            // Caches hold what they have seen, but no program means them to.
            if cell.kind() != CellKind::InlineCaches {
                for word in references(&self.allocator, cell, |compressed| {
                    reach(&mut holders, compressed, index)
                }) {
                    // SAFETY: `references` gave words of this cell.
                    let offset = (unsafe { *cell.word_address(word) } as usize).wrapping_sub(base);
                    if offset < HEAP_SIZE {
                        // SAFETY: a traced word that lies in the heap is the address of a cell.
                        let held = unsafe { Ptr::decompress(base, (offset / GRANULE) as u32) };
                        let held = self.allocator.whole_of_tail(held).unwrap_or(held);
                        reach(&mut holders, held.compressed(), index);
                    }
                }
            }
            index += 1;
        }
    }

    /// The first word of `holder` that refers to `cell`.
    pub(crate) fn word_holding(&self, holder: Ptr, cell: Ptr) -> Option<usize> {
        // SAFETY: `references` gives words of this cell.
        references(&self.allocator, holder, drop)
            .find(|&word| unsafe { *holder.word_address(word) } == cell.address() as u64)
    }
}

impl Holders {
    fn cell(&self, index: u32) -> Option<Ptr> {
        // SAFETY: the cell was reached from a root, and nothing has been collected since.
        self.reached
            .get(index as usize)
            .map(|&(cell, _)| unsafe { Ptr::decompress(self.base, cell) })
    }

    /// A wanted cell and then its holders, out to a root. Empty if it was not reached.
    pub(crate) fn chain(&self, cell: Ptr) -> impl Iterator<Item = Ptr> {
        let first = self.wanted.get(&cell.compressed()).copied();
        std::iter::successors(first, |&index| Some(self.reached.get(index as usize)?.1))
            .map_while(|index| self.cell(index))
    }
}
