//! The heap's blocks as bytes that can be loaded at another address.
//!
//! The image is each block's words, with dead cells zeroed and pointers as they would be at
//! [`IMAGE_BASE`]. Then, for each block, come a bit for each word, set for a pointer, and a bit for
//! each granule, set where a cell starts.

use std::io;

use serde::{Deserialize, Serialize};

use super::allocator::Block;
use super::marker::references;
use super::region::{BLOCK_SIZE, GRANULE, HEAP_SIZE, IMAGE_BASE};
use super::{CellKind, Heap, Ptr};
use crate::{JsString, TypedArray, Value};

/// Images are cut at a multiple of this many bytes, so that their bitmaps are whole words.
const CHUNK: usize = 64 * GRANULE;
const BLOCK_WORDS: usize = BLOCK_SIZE / 8;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ImageLayout {
    /// Each block is cut after its last word in use.
    Packed,
    /// Blocks are whole, so that the image's pages can become the heap's.
    Mappable,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct HeapImage {
    layout: ImageLayout,
    blocks: Vec<BlockImage>,
}

#[derive(Serialize, Deserialize)]
struct BlockImage {
    block: Block,
    chunks: u8,
}

impl BlockImage {
    fn used_bytes(&self) -> usize {
        usize::from(self.chunks) * CHUNK
    }

    fn saved_bytes(&self, layout: ImageLayout) -> usize {
        match layout {
            ImageLayout::Mappable if self.block != Block::Reserved => BLOCK_SIZE,
            _ => self.used_bytes(),
        }
    }
}

/// The whole heap, while it is being copied.
struct Draft {
    words: Vec<u64>,
    pointers: Vec<u64>,
    starts: Vec<u64>,
}

impl Heap {
    /// Appends the image to `bytes`. Call it right after a full collection. Fails with the kind
    /// of a cell that holds an address outside the heap.
    pub(crate) fn save(
        &self,
        layout: ImageLayout,
        bytes: &mut Vec<u8>,
    ) -> Result<HeapImage, CellKind> {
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

        let mut bitmaps = Vec::new();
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
            bitmaps.extend([&pointers[..chunks * CHUNK / 512], &starts[..chunks]].concat());
            let block = if is_used(&block) {
                block
            } else {
                Block::Free { dirty: false }
            };
            let image = BlockImage {
                block,
                chunks: chunks as u8,
            };
            let saved = &words[..image.saved_bytes(layout) / 8];
            bytes.extend(saved.iter().flat_map(|word| word.to_le_bytes()));
            image
        };
        let blocks = self.allocator.blocks[..count].iter().enumerate();
        let blocks = blocks.map(save_block).collect();
        bytes.extend(bitmaps.into_iter().flat_map(u64::to_le_bytes));
        Ok(HeapImage { layout, blocks })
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
                *word = IMAGE_BASE as u64 + relative;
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
    /// Nothing may have been allocated, and `bytes` must start with what `save` wrote for `image`.
    /// With `is_embedded`, they must be constants of the executable.
    pub(crate) unsafe fn restore(
        &mut self,
        image: &HeapImage,
        bytes: &[u8],
        is_embedded: bool,
    ) -> io::Result<()> {
        let sizes = image
            .blocks
            .iter()
            .map(|block| block.saved_bytes(image.layout));
        let (mut words, mut bitmaps) = bytes.split_at(sizes.sum());
        let distance = self.base().wrapping_sub(IMAGE_BASE) as u64;
        let is_mappable = is_embedded && image.layout == ImageLayout::Mappable && distance == 0;
        // SAFETY: the caller's promises.
        let is_mapped = is_mappable && unsafe { self.region.map_blocks(words) }?;
        for (index, block) in image.blocks.iter().enumerate() {
            let (start, size) = (self.region.block_start(index), block.used_bytes());
            let saved = take(&mut words, block.saved_bytes(image.layout));
            let pointers = take(&mut bitmaps, size / 64);
            if !is_mapped {
                self.region.populate(start, size);
                // SAFETY: the block is within the heap, and nothing else refers to it yet.
                unsafe { (start as *mut u8).copy_from_nonoverlapping(saved.as_ptr(), size) };
                for_each_bit(pointers, |word| {
                    // SAFETY: the bitmap has a bit for each of the words just copied.
                    let word = unsafe { &mut *(start as *mut u64).add(word) };
                    *word = word.wrapping_add(distance);
                });
            }
            let starts = take(&mut bitmaps, size / GRANULE / 8);
            for (chunk, &bits) in starts.as_chunks().0.iter().enumerate() {
                let bits = u64::from_le_bytes(bits);
                self.region.live.set_word(start + chunk * CHUNK, bits);
            }
        }
        self.adopt_blocks(image.blocks.iter().map(|image| image.block).collect());
        Ok(())
    }
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> &'a [u8] {
    bytes.split_off(..count).expect("the image is whole")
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
