//! The heap's blocks as bytes that can be loaded at another address.
//!
//! A block's image is its words up to the last one in use, with dead cells zeroed and pointers
//! made relative to the heap's base; then a bit for each word, set for a pointer; then a bit for
//! each granule, set where a cell starts.

use serde::{Deserialize, Serialize};

use super::allocator::Block;
use super::marker::references;
use super::region::{BLOCK_SIZE, GRANULE, HEAP_SIZE};
use super::{CellKind, Heap, Ptr};
use crate::{JsString, TypedArray, Value};

/// Images are cut at a multiple of this many bytes, so that their bitmaps are whole words.
const CHUNK: usize = 64 * GRANULE;
const BLOCK_WORDS: usize = BLOCK_SIZE / 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct BlockImage {
    block: Block,
    chunks: u8,
}

/// The whole heap, while it is being copied.
struct Draft {
    words: Vec<u64>,
    pointers: Vec<u64>,
    starts: Vec<u64>,
}

impl Heap {
    /// Appends the images to `bytes`. Call it right after a full collection. Fails with the kind
    /// of a cell that holds an address outside the heap.
    pub(crate) fn save(&self, bytes: &mut Vec<u8>) -> Result<Vec<BlockImage>, CellKind> {
        let is_used = |block: &Block| !matches!(block, Block::Free { .. });
        let count = self
            .allocator
            .blocks
            .iter()
            .rposition(is_used)
            .map_or(0, |last| last + 1);
        let mut copy = Draft {
            words: vec![0; count * BLOCK_WORDS],
            pointers: vec![0; count * BLOCK_WORDS / 64],
            starts: vec![0; count * BLOCK_SIZE / CHUNK],
        };
        self.old_cells()
            .try_for_each(|cell| self.copy_cell(cell, &mut copy))?;

        let save_block = |(index, &block): (usize, &Block)| {
            let words = &copy.words[index * BLOCK_WORDS..][..BLOCK_WORDS];
            let starts = &copy.starts[index * BLOCK_SIZE / CHUNK..][..BLOCK_SIZE / CHUNK];
            let used = |words: &[u64]| {
                words
                    .iter()
                    .rposition(|&word| word != 0)
                    .map_or(0, |last| last + 1)
            };
            let chunks = (8 * used(words)).div_ceil(CHUNK).max(used(starts));
            let pointers = &copy.pointers[index * BLOCK_WORDS / 64..];
            for part in [
                &words[..chunks * CHUNK / 8],
                &pointers[..chunks * CHUNK / 512],
                &starts[..chunks],
            ] {
                bytes.extend(part.iter().flat_map(|word| word.to_le_bytes()));
            }
            let block = if is_used(&block) {
                block
            } else {
                Block::Free { dirty: false }
            };
            BlockImage {
                block,
                chunks: chunks as u8,
            }
        };
        Ok(self.allocator.blocks[..count]
            .iter()
            .enumerate()
            .map(save_block)
            .collect())
    }

    fn copy_cell(&self, cell: Ptr, copy: &mut Draft) -> Result<(), CellKind> {
        let offset = cell.address() - self.base();
        copy.starts[offset / CHUNK] |= 1 << (offset / GRANULE % 64);
        let words = &mut copy.words[offset / 8..][..self.size_of(cell) / 8];
        // SAFETY: the cell is live, and has this many words.
        words.copy_from_slice(unsafe {
            std::slice::from_raw_parts(cell.word_address(0), words.len())
        });

        // These two point into the middle of a cell, and so are not traced.
        let interior = match cell.kind() {
            CellKind::String => Some(JsString::DATA_WORD),
            CellKind::TypedArray => Some(TypedArray::DATA_WORD),
            _ => None,
        };
        for index in references(&self.allocator, cell, |_| {}).chain(interior) {
            let word = &mut words[index];
            let relative = word.wrapping_sub(self.base() as u64);
            if relative < HEAP_SIZE as u64 {
                *word = relative;
                copy.pointers[(offset / 8 + index) / 64] |= 1 << ((offset / 8 + index) % 64);
            } else if Some(index) == interior {
                // A view of no bytes.
                *word = 0;
            } else if *word > u32::MAX.into() && *word & Value::NOT_CELL_MASK == 0 {
                return Err(cell.kind());
            }
        }
        Ok(())
    }

    /// Loads the cells, all of them old.
    ///
    /// # Safety
    /// Nothing may have been allocated, and `bytes` must start with what `save` wrote for `images`.
    pub(crate) unsafe fn restore(&mut self, images: &[BlockImage], mut bytes: &[u8]) {
        let mut take = |count: usize| bytes.split_off(..count).expect("the images are whole");
        for (index, image) in images.iter().enumerate() {
            let size = usize::from(image.chunks) * CHUNK;
            let start = self.region.block_start(index);
            self.region.populate(start, size);
            // SAFETY: the block is within the heap, and nothing else refers to it yet.
            unsafe { (start as *mut u8).copy_from_nonoverlapping(take(size).as_ptr(), size) };
            for_each_bit(take(size / 64), |word| {
                // SAFETY: the bitmap has a bit for each of the words just copied.
                unsafe { *(start as *mut u64).add(word) += self.region.base() as u64 };
            });
            for_each_bit(take(size / GRANULE / 8), |granule| {
                self.region.live.set(start + granule * GRANULE);
            });
        }
        self.adopt_blocks(images.iter().map(|image| image.block).collect());
    }
}

fn for_each_bit(bitmap: &[u8], mut visit: impl FnMut(usize)) {
    for (index, &word) in bitmap.as_chunks().0.iter().enumerate() {
        let mut bits = u64::from_le_bytes(word);
        while bits != 0 {
            visit(64 * index + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
