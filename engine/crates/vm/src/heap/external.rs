//! Rust values that belong to a cell, such as a compiled regular expression. They live in a table
//! beside the heap, so that sweeping runs no destructors.

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;

use super::region::Bitmap;
use super::{Heap, HeapType, Word};

/// A field of a cell that names its Rust value. It starts out empty, and is empty again in a VM
/// restored from a snapshot, so the value must be one that its owner can rebuild.
pub struct External<T> {
    index: u32,
    _type: PhantomData<T>,
}

impl<T> External<T> {
    pub const EMPTY: Self = Self::at(u32::MAX);

    const fn at(index: u32) -> Self {
        Self {
            index,
            _type: PhantomData,
        }
    }
}

impl<T> Clone for External<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for External<T> {}

// SAFETY: an index lies outside the heap.
unsafe impl<T> Word for External<T> {
    fn to_word(self) -> u64 {
        self.index.into()
    }

    unsafe fn from_word(word: u64) -> Self {
        Self::at(word as u32)
    }
}

struct Entry {
    owner: usize,
    value: Rc<dyn Any>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Externals {
    entries: Vec<Option<Entry>>,
    free: Vec<u32>,
    young: Vec<u32>,
    old_bytes: usize,
}

impl Externals {
    pub(super) fn old_bytes(&self) -> usize {
        self.old_bytes
    }

    pub(super) fn sweep(&mut self, live: Bitmap, all: bool) {
        let mut candidates = std::mem::take(&mut self.young);
        if all {
            candidates = (0..self.entries.len() as u32).collect();
            self.old_bytes = 0;
        }
        for index in candidates {
            match &self.entries[index as usize] {
                Some(entry) if live.get(entry.owner) => self.old_bytes += entry.bytes,
                Some(_) => {
                    self.entries[index as usize] = None;
                    self.free.push(index);
                }
                None => {}
            }
        }
    }
}

impl Heap {
    /// Keeps `value`, which must hold no handles, for as long as `owner` lives. Its approximate
    /// size counts towards collections and the heap limit.
    pub fn attach<T: Any>(
        &mut self,
        owner: impl HeapType,
        value: Rc<T>,
        bytes: usize,
    ) -> External<T> {
        let table = &mut self.externals;
        let index = table.free.pop().unwrap_or_else(|| {
            table.entries.push(None);
            table.entries.len() as u32 - 1
        });
        table.entries[index as usize] = Some(Entry {
            owner: owner.ptr().address(),
            value,
            bytes,
        });
        table.young.push(index);
        self.count_allocation(bytes, None);
        External::at(index)
    }

    /// The value that was attached to `owner`, if it is there.
    pub fn attached<T: Any>(&self, owner: impl HeapType, field: External<T>) -> Option<Rc<T>> {
        let entry = self.externals.entries.get(field.index as usize)?.as_ref()?;
        if entry.owner != owner.ptr().address() {
            return None;
        }
        entry.value.clone().downcast().ok()
    }
}
