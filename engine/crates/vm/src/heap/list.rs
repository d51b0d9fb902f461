//! A growable list that the collector can see: what to use in place of a `Vec` of handles.

use std::marker::PhantomData;
use std::num::NonZeroU64;

use super::{CellKind, Heap, HeapType, Reference, ValueArray};
use crate::Value;
use untyped::{List as Untyped, ListFields};

mod untyped {
    use crate::heap::ValueArray;

    crate::heap_struct! {
        pub(super) struct List {
            pub(super) items: Option<ValueArray>,
            pub(super) length: u32,
        }
    }
}

/// Copies of the handle share one list.
#[repr(transparent)]
pub struct List<T = Value>(Untyped, PhantomData<T>);

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T: Reference> List<T> {
    pub fn new(heap: &mut Heap) -> Self {
        let fields = ListFields {
            items: None,
            length: 0,
        };
        Self(Untyped::create(heap, fields), PhantomData)
    }

    pub fn from_slice(heap: &mut Heap, items: &[T]) -> Self {
        let list = Self::new(heap);
        list.extend(heap, items);
        list
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.length() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The items as they are now. Do not keep the slice while the list changes.
    #[inline]
    pub fn as_slice<'a>(self) -> &'a [T] {
        let Some(items) = self.0.items() else {
            return &[];
        };
        // SAFETY: the first `len` words are `T`s, and the slice's address keeps them alive.
        unsafe { std::slice::from_raw_parts(items.as_slice().as_ptr().cast(), self.len()) }
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<T> {
        self.as_slice().get(index).copied()
    }

    /// Also yields items that are pushed along the way.
    pub fn iter(self) -> impl Iterator<Item = T> {
        (0..).map_while(move |index| self.get(index))
    }

    #[inline]
    pub fn set(self, index: usize, item: T) {
        assert!(index < self.len());
        if let Some(items) = self.0.items() {
            // SAFETY: the array is private to the list, which reads the word back only as a `T`.
            items.set(index, unsafe { Value::from_nonzero(item.to_nonzero()) });
        }
    }

    #[inline]
    pub fn push(self, heap: &mut Heap, item: T) {
        let length = self.len();
        if self.0.items().is_none_or(|items| items.len() == length) {
            let items = ValueArray::grown(heap, self.0.items(), length, length + 1);
            self.0.set_items(Some(items));
        }
        self.0.set_length(length as u32 + 1);
        self.set(length, item);
    }

    pub fn extend(self, heap: &mut Heap, items: &[T]) {
        for &item in items {
            self.push(heap, item);
        }
    }

    pub fn pop(self) -> Option<T> {
        let last = *self.as_slice().last()?;
        self.truncate(self.len() - 1);
        Some(last)
    }

    pub fn truncate(self, length: usize) {
        if let Some(items) = self.0.items().filter(|_| length < self.len()) {
            items.clear(length..self.len());
            self.0.set_length(length as u32);
        }
    }

    /// Removes the first `count` items.
    pub fn remove_front(self, count: usize) {
        if let Some(items) = self.0.items() {
            items.copy_from(0, items, count..self.len());
            self.truncate(self.len() - count);
        }
    }
}

// SAFETY: it wraps another handle.
unsafe impl<T> Reference for List<T> {
    fn to_nonzero(self) -> NonZeroU64 {
        self.0.to_nonzero()
    }

    unsafe fn from_nonzero(bits: NonZeroU64) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Untyped::from_nonzero(bits) }, PhantomData)
    }
}

// SAFETY: any list can be read as a list of values, and only such lists are stored as values.
unsafe impl HeapType for List<Value> {
    fn accepts(kind: CellKind) -> bool {
        kind == CellKind::List
    }
}
