//! The garbage-collected heap.
//!
//! Cells never move, and the native stack is scanned conservatively, so Rust code holds plain
//! `Copy` handles. Three rules keep that sound:
//!
//! 1. A handle keeps its cell alive only while it is on the stack or in another cell. A `Vec` or
//!    `Box` hides it: use a [`List`], or a [`Root`] for one that outlives the call.
//! 2. Allocation never collects. It asks for a collection, which runs at the next
//!    [`Vm::poll`](crate::Vm::poll), and so perhaps during any call into JavaScript.
//! 3. Every word of a traced cell is the address of a cell, give or take its low four bits, or
//!    lies outside the heap. So one loop traces nearly every kind of cell. The tail of a large
//!    array passes for a cell; see [`ValueArray::without_first`].

mod allocator;
mod arrays;
mod cell;
mod collector;
mod external;
mod holders;
mod image;
mod list;
mod mapping;
mod marker;
mod region;
mod roots;
mod samples;
mod saved_natives;
mod typed;
mod verify;

pub use allocator::{FreeRun, size_class_of};
pub use arrays::{Bytes, Ephemerons, ValueArray};
pub use cell::{CellKind, Ptr};
pub(crate) use collector::{Cycle, Progress};
pub use collector::{GcStress, HeapStatistics};
pub use external::External;
pub(crate) use image::{HeapImage, ImageLayout};
pub use list::List;
pub(crate) use mapping::Mapping;
pub use roots::Root;
pub(crate) use roots::{NativeStack, stack_pointer};
pub use typed::{HeapType, Reference, Word};

use std::sync::Arc;

use crate::shared::Shared;
use allocator::Allocator;
use collector::Pacing;
use external::Externals;
use region::Region;
use roots::RootSet;

pub struct Heap {
    allocator: Allocator,
    pacing: Pacing,
    externals: Externals,
    roots: RootSet,
    samples: Option<samples::Samples>,
    saved_natives: Vec<&'static crate::Native>,
    pub(crate) shared: Arc<Shared>,
    region: Region,
}

impl Heap {
    pub(crate) fn new(
        shared: Arc<Shared>,
        limit: usize,
        stress: GcStress,
        for_image: bool,
    ) -> std::io::Result<Self> {
        let region = Region::reserve(for_image)?;
        marker::Marker::install(&region);
        Ok(Self {
            allocator: Allocator::new(),
            pacing: Pacing::new(limit, stress),
            externals: Externals::default(),
            roots: RootSet::default(),
            samples: None,
            saved_natives: Vec::new(),
            shared,
            region,
        })
    }

    /// The memory that holds the cell, if that is this heap's.
    pub(crate) fn mapping_of(&self, cell: impl HeapType) -> Option<Arc<Mapping>> {
        (cell.ptr().heap_base() == self.base()).then(|| self.region.mapping.clone())
    }

    /// The address that compressed references are relative to.
    pub fn base(&self) -> usize {
        self.region.base()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        marker::Marker::uninstall(&self.region);
    }
}
