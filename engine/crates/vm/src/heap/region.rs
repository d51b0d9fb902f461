//! The address range that the heap lives in, and its mark bitmaps.

use std::io;
use std::sync::Arc;

use super::mapping::{Mapping, map_constants};

pub(super) const GRANULE: usize = 16;
pub(super) const BLOCK_SIZE: usize = 32 << 10;
/// The heap is aligned to its size, so any address in it gives its base.
pub(super) const HEAP_SIZE: usize = 32 << 30;
/// Where a snapshot's pointers assume the heap to be. Its alignment leaves a heap only about 32
/// places to be in anyway, so a fixed one gives away little.
pub(super) const IMAGE_BASE: usize = 14 * HEAP_SIZE;
const BITMAP_SIZE: usize = HEAP_SIZE / GRANULE / 8;

/// One bit for each granule of the heap, set for the first granule of a marked cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bitmap(*mut u64);

impl Bitmap {
    #[inline(always)]
    fn locate(self, address: usize) -> (*mut u64, u64) {
        let granule = (address % HEAP_SIZE) / GRANULE;
        (self.0.wrapping_add(granule / 64), 1 << (granule % 64))
    }

    #[inline(always)]
    pub(super) fn get(self, address: usize) -> bool {
        let (word, bit) = self.locate(address);
        // SAFETY: `locate` stays within the bitmap, which lives as long as the heap.
        unsafe { *word & bit != 0 }
    }

    /// Sets the bit, and says whether it was clear.
    #[inline(always)]
    pub(super) fn set(self, address: usize) -> bool {
        let (word, bit) = self.locate(address);
        // SAFETY: as in `get`; only the heap's thread touches the bitmap.
        unsafe {
            let was_clear = *word & bit == 0;
            *word |= bit;
            was_clear
        }
    }

    pub(super) fn clear(self, address: usize) {
        let (word, bit) = self.locate(address);
        // SAFETY: as in `set`.
        unsafe { *word &= !bit };
    }

    /// The first marked address in `from..to`, or else `to`.
    pub(super) fn next_marked(self, mut from: usize, to: usize) -> usize {
        while from < to {
            let (word, bit) = self.locate(from);
            // SAFETY: as in `get`.
            let rest = unsafe { *word } >> bit.trailing_zeros();
            if rest != 0 {
                return to.min(from + rest.trailing_zeros() as usize * GRANULE);
            }
            from += (64 - bit.trailing_zeros() as usize) * GRANULE;
        }
        to
    }

    pub(super) fn count_in_block(self, block_start: usize) -> usize {
        let (first, _) = self.locate(block_start);
        // SAFETY: a block's bits are this many whole words of the bitmap.
        let words = unsafe { std::slice::from_raw_parts(first, BLOCK_SIZE / GRANULE / 64) };
        words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Replaces the bits of the 64 granules from `address`, which is a multiple of that many.
    pub(super) fn set_word(self, address: usize, bits: u64) {
        // SAFETY: as in `set`.
        unsafe { *self.locate(address).0 = bits };
    }

    pub(super) fn clear_blocks(self, count: usize) {
        let words = count.min(HEAP_SIZE / BLOCK_SIZE) * (BLOCK_SIZE / GRANULE / 64);
        // SAFETY: the count is clamped to the bitmap's size.
        unsafe { self.0.write_bytes(0, words) };
    }
}

pub(super) struct Region {
    base: usize,
    /// The old generation: the cells that the last collection found alive.
    pub(super) live: Bitmap,
    /// Filled by a major collection, and clear at other times.
    pub(super) spare: Bitmap,
    /// The blocks before this one may be pages of the executable, which never read as zero again.
    pub(super) first_anonymous_block: usize,
    pub(super) mapping: Arc<Mapping>,
    _bitmaps: Mapping,
}

impl Region {
    /// With `for_image`, it lies at [`IMAGE_BASE`] unless something else does.
    pub(super) fn reserve(for_image: bool) -> io::Result<Self> {
        let wished = for_image.then(|| Mapping::near(IMAGE_BASE, HEAP_SIZE));
        let heap = match wished
            .transpose()?
            .filter(|heap| heap.start() == IMAGE_BASE)
        {
            Some(heap) => heap,
            None => Mapping::new(2 * HEAP_SIZE)?,
        };
        let bitmaps = Mapping::new(2 * BITMAP_SIZE)?;
        let base = heap.start().next_multiple_of(HEAP_SIZE);
        // Huge pages save TLB misses. They pay only in a large heap: on a virtual machine, a new
        // one often has to come from the host, and costs four times what its small pages do.
        #[cfg(target_os = "linux")]
        {
            const SMALL_PAGES: usize = 256 << 20;
            let start = (base + SMALL_PAGES) as *mut _;
            // SAFETY: advice about a range of our own mapping changes no contents.
            unsafe { libc::madvise(start, HEAP_SIZE - SMALL_PAGES, libc::MADV_HUGEPAGE) };
        }
        Ok(Self {
            base,
            live: Bitmap(bitmaps.start() as *mut u64),
            spare: Bitmap((bitmaps.start() + BITMAP_SIZE) as *mut u64),
            first_anonymous_block: 0,
            mapping: Arc::new(heap),
            _bitmaps: bitmaps,
        })
    }

    #[inline(always)]
    pub(super) fn base(&self) -> usize {
        self.base
    }

    pub(super) fn block_start(&self, block: usize) -> usize {
        self.base + block * BLOCK_SIZE
    }

    /// Makes `pages` the blocks from the first on. Returns whether the system can.
    ///
    /// # Safety
    /// The pages must be constants of the executable, and the blocks unused.
    pub(super) unsafe fn map_blocks(&mut self, pages: &[u8]) -> io::Result<bool> {
        // SAFETY: the caller's promises.
        let is_mapped = unsafe { map_constants(pages, self.block_start(1)) }?;
        if is_mapped {
            self.first_anonymous_block = 1 + pages.len() / BLOCK_SIZE;
        }
        Ok(is_mapped)
    }

    /// Commits memory that is about to be written, which is cheaper than a fault for each page.
    pub(super) fn populate(&self, _block_start: usize, _size: usize) {
        #[cfg(target_os = "linux")]
        if _size > 0 {
            // SAFETY: it changes no contents. Where it fails, the pages are faulted in as usual.
            unsafe { libc::madvise(_block_start as *mut _, _size, libc::MADV_POPULATE_WRITE) };
        }
    }

    /// Zeroes free memory.
    pub(super) fn zero(&self, start: usize, size: usize) {
        assert!(start >= self.base && start + size <= self.base + HEAP_SIZE);
        // SAFETY: the range is within the heap, and the allocator passes only free memory.
        unsafe { (start as *mut u8).write_bytes(0, size) };
    }

    /// Gives free blocks back to the system. Returns whether they now read as zero.
    pub(super) fn release(&self, first_block: usize, count: usize) -> bool {
        assert!((first_block + count) * BLOCK_SIZE <= HEAP_SIZE);
        let start = self.block_start(first_block) as *mut _;
        // SAFETY: the range is within the heap, and the allocator passes only free blocks.
        let status = unsafe { libc::madvise(start, count * BLOCK_SIZE, libc::MADV_DONTNEED) };
        status == 0 && cfg!(target_os = "linux")
    }
}
