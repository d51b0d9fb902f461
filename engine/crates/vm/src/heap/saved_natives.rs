//! The natives that a snapshot's functions refer to by number, which any cell can find.

use super::marker::Marker;
use super::{Heap, Ptr};
use crate::Native;

type Table = *const [&'static Native];

/// It follows the marker, in the block that is never handed out.
fn table_of(base: usize) -> *mut Table {
    (base + size_of::<Marker>()) as *mut Table
}

impl Heap {
    pub(crate) fn set_saved_natives(&mut self, natives: Vec<&'static Native>) {
        self.saved_natives = natives;
        // SAFETY: the place is in the heap, aligned as the marker is, and used for nothing else.
        unsafe { table_of(self.base()).write(self.saved_natives.as_slice()) };
    }
}

impl Ptr {
    /// # Safety
    /// The cell's heap must have been given its saved natives.
    pub(crate) unsafe fn saved_native(self, number: u16) -> &'static Native {
        // SAFETY: the heap owns the table, and outlives its cells.
        let natives = unsafe { &**table_of(self.heap_base()) };
        natives[usize::from(number)]
    }
}
