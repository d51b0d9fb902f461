//! Size-class blocks. Allocation bumps through the runs between marked cells, so sweeping is lazy
//! and touches no dead cell.

use super::region::{BLOCK_SIZE, GRANULE, HEAP_SIZE};
use super::{CellKind, Heap, Ptr, Reference, ValueArray};

/// A short script uses little of each of its blocks, so these first ones are committed page by page.
const SPARSE_BLOCKS: usize = (3 << 20) / BLOCK_SIZE;
const SMALL_CLASSES: usize = 16;
const LARGER_SIZES: [usize; 20] = [
    320, 384, 448, 528, 640, 768, 896, 1056, 1296, 1552, 1808, 2176, 2720, 3264, 4096, 4672, 5456,
    8192, 10912, 16384,
];
const CLASS_COUNT: usize = SMALL_CLASSES + LARGER_SIZES.len();
/// Anything bigger gets whole blocks.
pub(super) const LARGEST_CLASS: usize = LARGER_SIZES[LARGER_SIZES.len() - 1];

/// The class that holds cells of `size` bytes, and its cell size; `None` for a large cell.
#[inline(always)]
pub fn size_class_of(size: usize) -> Option<(usize, usize)> {
    if size <= SMALL_CLASSES * GRANULE {
        let granules = size.div_ceil(GRANULE).max(1);
        return Some((granules - 1, granules * GRANULE));
    }
    let index = LARGER_SIZES.partition_point(|&class| class < size);
    Some((SMALL_CLASSES + index, *LARGER_SIZES.get(index)?))
}

/// Zeroed memory that a size class is allocating from. Optimised code bumps it inline.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FreeRun {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(super) enum Block {
    /// `dirty` if it may hold old contents, and so is resident.
    Free {
        dirty: bool,
    },
    Small {
        cell_size: u16,
        /// Since the last collection, every unmarked cell before this offset has been allocated.
        swept_to: u16,
    },
    LargeStart {
        blocks: u32,
    },
    LargeRest {
        start: u32,
    },
    /// Block 0, which holds the marker's state.
    Reserved,
}

pub(super) struct Allocator {
    runs: [FreeRun; CLASS_COUNT],
    /// The block that each class is sweeping.
    current: [Option<u32>; CLASS_COUNT],
    /// Blocks with both marked and free cells.
    partial: [Vec<u32>; CLASS_COUNT],
    pub(super) blocks: Vec<Block>,
    /// Blocks allocated from since the last collection, with the old bytes that each held.
    young_blocks: Vec<(u32, u32)>,
    /// No block before this one is free.
    first_free: usize,
    /// Where the search for a run of blocks resumes.
    large_cursor: usize,
    /// The size of the old generation.
    pub(super) live_bytes: usize,
    /// No cell has been freed yet, so all free memory is zero.
    is_pristine: bool,
}

impl Allocator {
    pub(super) fn new() -> Self {
        Self {
            runs: [FreeRun::default(); CLASS_COUNT],
            current: [None; CLASS_COUNT],
            partial: std::array::from_fn(|_| Vec::new()),
            blocks: vec![Block::Reserved],
            young_blocks: Vec::new(),
            first_free: 1,
            large_cursor: 1,
            live_bytes: 0,
            is_pristine: true,
        }
    }

    #[inline(always)]
    pub(super) fn cell_size(&self, cell: Ptr) -> usize {
        match self.blocks[(cell.address() % HEAP_SIZE) / BLOCK_SIZE] {
            Block::Small { cell_size, .. } => cell_size.into(),
            Block::LargeStart { blocks } => blocks as usize * BLOCK_SIZE,
            _ => unreachable!("a cell starts in a block that is in use"),
        }
    }

    /// The cell that `array` lies in, if it is a tail; see [`ValueArray::without_first`].
    #[inline(always)]
    pub(super) fn whole_of_tail(&self, array: Ptr) -> Option<Ptr> {
        array.cast().filter(|&array| ValueArray::is_tail(array))?;
        let block = (array.address() % HEAP_SIZE) / BLOCK_SIZE;
        let first = match self.blocks[block] {
            Block::LargeRest { start } => start as usize,
            _ => block,
        };
        // SAFETY: only large cells have tails, and a large cell starts with its first block.
        Some(unsafe { Ptr::at(array.heap_base() + first * BLOCK_SIZE) })
    }

    /// The first of `count` free blocks in a row, growing the heap if need be.
    fn find_blocks(&mut self, count: usize) -> usize {
        let cursor = if count == 1 {
            &mut self.first_free
        } else {
            &mut self.large_cursor
        };
        let mut first = *cursor;
        let mut index = first;
        while index < first + count && index < self.blocks.len() {
            if !matches!(self.blocks[index], Block::Free { .. }) {
                first = index + 1;
            }
            index += 1;
        }
        *cursor = first + count;
        // The heap limit is far below this, and is checked at every poll.
        assert!(*cursor <= HEAP_SIZE / BLOCK_SIZE, "the heap is exhausted");
        if self.blocks.len() < first + count {
            self.blocks
                .resize(first + count, Block::Free { dirty: false });
        }
        first
    }
}

impl Heap {
    /// Allocates a cell of at least `size` bytes, header included, all zero but for its kind.
    #[inline(always)]
    pub fn allocate(&mut self, kind: CellKind, size: usize) -> Ptr {
        let address = match size_class_of(size) {
            Some((class, cell_size)) => {
                let run = &mut self.allocator.runs[class];
                let address = run.cursor;
                if address < run.limit {
                    run.cursor = address + cell_size;
                    address
                } else {
                    self.allocate_in_next_run(class, cell_size)
                }
            }
            None => self.allocate_large(size),
        };
        // SAFETY: the memory is ours, and zeroes make a valid header.
        let cell = unsafe { Ptr::at(address) };
        cell.set_kind(kind);
        cell
    }

    /// Whether a small cell can be allocated without a call.
    #[inline(always)]
    pub fn has_room_for(&self, size: usize) -> bool {
        size <= SMALL_CLASSES * GRANULE
            && size_class_of(size).is_some_and(|(class, _)| {
                self.allocator.runs[class].cursor < self.allocator.runs[class].limit
            })
    }

    /// Where optimised code finds the run of a class. It is stable while the VM lives.
    pub fn free_run(&mut self, class: usize) -> *mut FreeRun {
        &raw mut self.allocator.runs[class]
    }

    /// The bytes that a cell occupies.
    pub fn size_of(&self, cell: Ptr) -> usize {
        self.allocator.cell_size(cell)
    }

    #[inline(never)]
    fn allocate_in_next_run(&mut self, class: usize, cell_size: usize) -> usize {
        loop {
            let (block, dirty) = match self.allocator.current[class] {
                Some(block) => (block as usize, true),
                None => self.take_block(class, cell_size),
            };
            let Block::Small { swept_to, .. } = &mut self.allocator.blocks[block] else {
                unreachable!("a class sweeps only its own blocks");
            };
            let start = self.region.block_start(block);
            let end = start + BLOCK_SIZE / cell_size * cell_size;
            let mut cursor = start + usize::from(*swept_to);
            while cursor < end && self.region.live.get(cursor) {
                cursor += cell_size;
            }
            let limit = self.region.live.next_marked(cursor, end);
            *swept_to = (limit - start) as u16;
            self.allocator.current[class] = (limit < end).then_some(block as u32);
            if cursor < limit {
                if dirty && !self.allocator.is_pristine {
                    self.region.zero(cursor, limit - cursor);
                }
                self.allocator.runs[class] = FreeRun {
                    cursor: cursor + cell_size,
                    limit,
                };
                self.count_allocation(limit - cursor, Some(cursor));
                return cursor;
            }
        }
    }

    /// A block with room for this class, and whether it needs zeroing.
    fn take_block(&mut self, class: usize, cell_size: usize) -> (usize, bool) {
        let allocator = &mut self.allocator;
        if let Some(block) = allocator.partial[class].pop() {
            let start = self.region.block_start(block as usize);
            let old_bytes = self.region.live.count_in_block(start) * cell_size;
            allocator.young_blocks.push((block, old_bytes as u32));
            return (block as usize, true);
        }
        let block = allocator.find_blocks(1);
        let dirty = allocator.blocks[block] == Block::Free { dirty: true };
        allocator.blocks[block] = Block::Small {
            cell_size: cell_size as u16,
            swept_to: 0,
        };
        allocator.young_blocks.push((block as u32, 0));
        if !dirty && block >= SPARSE_BLOCKS {
            self.region
                .populate(self.region.block_start(block), BLOCK_SIZE);
        }
        (block, dirty)
    }

    #[cold]
    fn allocate_large(&mut self, size: usize) -> usize {
        let count = size.div_ceil(BLOCK_SIZE);
        let first = self.allocator.find_blocks(count);
        for block in first..first + count {
            if self.allocator.blocks[block] == (Block::Free { dirty: true }) {
                self.region.zero(self.region.block_start(block), BLOCK_SIZE);
            }
            self.allocator.blocks[block] = Block::LargeRest {
                start: first as u32,
            };
        }
        self.allocator.blocks[first] = Block::LargeStart {
            blocks: count as u32,
        };
        self.allocator.young_blocks.push((first as u32, 0));
        let address = self.region.block_start(first);
        self.count_allocation(count * BLOCK_SIZE, Some(address));
        address
    }

    /// The live or newly allocated cell that contains `address`, which may be any word.
    pub(super) fn cell_containing(&self, address: usize) -> Option<Ptr> {
        let offset = address.wrapping_sub(self.region.base());
        let block = offset / BLOCK_SIZE;
        let start = match *self.allocator.blocks.get(block)? {
            Block::Free { .. } | Block::Reserved => return None,
            Block::LargeStart { .. } => self.region.block_start(block),
            Block::LargeRest { start } => self.region.block_start(start as usize),
            Block::Small {
                cell_size,
                swept_to,
            } => {
                let size = usize::from(cell_size);
                let within = offset % BLOCK_SIZE / size * size;
                let start = self.region.block_start(block) + within;
                let run = self.allocator.runs[size_class_of(size)?.0];
                let is_new = within < swept_to.into() && !(run.cursor..run.limit).contains(&start);
                if !is_new && !self.region.live.get(start) {
                    return None;
                }
                start
            }
        };
        // SAFETY: the block table says that a cell starts here.
        std::num::NonZeroU64::new(start as u64).map(|bits| unsafe { Ptr::from_nonzero(bits) })
    }

    /// Sorts blocks by what the `live` bitmap says of them: all, or those with young cells.
    pub(super) fn reclaim_blocks(&mut self, all: bool) {
        let allocator = &mut self.allocator;
        allocator.runs = [FreeRun::default(); CLASS_COUNT];
        allocator.current = [None; CLASS_COUNT];
        allocator.large_cursor = 1;
        allocator.is_pristine = false;
        let young = std::mem::take(&mut allocator.young_blocks);
        if all {
            allocator.partial.iter_mut().for_each(Vec::clear);
            allocator.live_bytes = 0;
            for block in (1..allocator.blocks.len()).rev() {
                self.reclaim_block(block);
            }
        } else {
            for (block, old_bytes) in young.into_iter().rev() {
                self.allocator.live_bytes -= old_bytes as usize;
                self.reclaim_block(block as usize);
            }
        }
    }

    /// Takes over blocks whose cells have been restored and marked.
    pub(super) fn adopt_blocks(&mut self, blocks: Vec<Block>) {
        self.allocator.blocks = blocks;
        self.reclaim_blocks(true);
        // An image has zeroes in place of dead cells.
        self.allocator.is_pristine = true;
    }

    fn reclaim_block(&mut self, block: usize) {
        let start = self.region.block_start(block);
        let allocator = &mut self.allocator;
        let (count, live_bytes) = match &mut allocator.blocks[block] {
            Block::Small {
                cell_size,
                swept_to,
            } => {
                *swept_to = 0;
                let size = usize::from(*cell_size);
                let bytes = self.region.live.count_in_block(start) * size;
                // Sweeping a nearly full block costs more than its few free cells are worth.
                if let Some((class, _)) = size_class_of(size)
                    && bytes > 0
                    && bytes + size.max(BLOCK_SIZE / 8) <= BLOCK_SIZE
                {
                    allocator.partial[class].push(block as u32);
                }
                (1, bytes)
            }
            &mut Block::LargeStart { blocks } => {
                let size = blocks as usize * BLOCK_SIZE;
                (
                    blocks as usize,
                    size * usize::from(self.region.live.get(start)),
                )
            }
            _ => return,
        };
        allocator.live_bytes += live_bytes;
        if live_bytes == 0 {
            allocator.blocks[block..block + count].fill(Block::Free { dirty: true });
            allocator.first_free = allocator.first_free.min(block);
        }
    }

    /// Gives back some of the free memory beyond the first `keep` bytes.
    pub(super) fn release_free_blocks(&mut self, keep: usize) {
        /// Releasing more at once would lengthen the pause.
        const MOST_BLOCKS: usize = (64 << 20) / BLOCK_SIZE;
        const DIRTY: Block = Block::Free { dirty: true };
        let dirty = self
            .allocator
            .blocks
            .iter()
            .filter(|&&block| block == DIRTY);
        let surplus = dirty.count().saturating_sub(keep / BLOCK_SIZE);
        let mut remaining = surplus.min(MOST_BLOCKS);
        let mut end = self.allocator.blocks.len();
        let releasable = &mut self.allocator.blocks[self.region.first_anonymous_block..];
        for run in releasable.chunk_by_mut(|a, b| a == b).rev() {
            if run[0] == DIRTY && remaining > 0 {
                let count = run.len().min(remaining);
                let kept = run.len() - count;
                let dirty = !self.region.release(end - count, count);
                run[kept..].fill(Block::Free { dirty });
                remaining -= count;
            }
            end -= run.len();
        }
    }

    pub(super) fn committed_bytes(&self) -> usize {
        let blocks = self.allocator.blocks.iter();
        let resident = blocks.filter(|&&block| block != Block::Free { dirty: false });
        resident.count() * BLOCK_SIZE
    }
}
