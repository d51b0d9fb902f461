//! Cells of a fixed length: of values, of bytes, and of weak pairs.

use std::ops::Range;

use super::cell::BarrierState;
use super::marker::Marker;
use super::{CellKind, Heap, HeapType, Ptr, size_class_of};
use crate::{Value, handle_type};

handle_type! {
    /// Values or holes. It starts out as holes.
    pub struct ValueArray(Ptr): CellKind::ValueArray
}

impl ValueArray {
    const TAIL: u8 = 1;

    #[inline(always)]
    pub fn new(heap: &mut Heap, length: usize) -> Self {
        let cell = heap.allocate(CellKind::ValueArray, 8 + 8 * length);
        cell.set_extent(u32::try_from(length).expect("callers limit lengths"));
        Self(cell)
    }

    /// As `new`, but as long as its size class allows.
    #[inline(always)]
    pub fn with_room_for(heap: &mut Heap, length: usize) -> Self {
        let rounded = size_class_of(8 + 8 * length).map_or(length, |(_, size)| size / 8 - 1);
        Self::new(heap, rounded)
    }

    pub fn from_values(heap: &mut Heap, values: &[Value]) -> Self {
        let array = Self::new(heap, values.len());
        for (index, &value) in values.iter().enumerate() {
            array.set(index, value);
        }
        array
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.extent() as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// `None` for a hole, or past the end.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        if index >= self.len() {
            return None;
        }
        // SAFETY: the index is in bounds, and every element is a value or zero.
        unsafe { self.0.read(1 + index) }
    }

    /// # Safety
    /// The element must be there.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked(self, index: usize) -> Value {
        // SAFETY: the caller's promise.
        unsafe { self.0.read(1 + index) }
    }

    #[inline(always)]
    pub fn set(self, index: usize, value: impl Into<Option<Value>>) {
        assert!(index < self.len());
        // SAFETY: the index is in bounds.
        unsafe { self.0.write(1 + index, value.into()) }
    }

    /// The elements as they are now. Do not keep the slice across a store or a call.
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [Option<Value>] {
        // SAFETY: the elements follow the header, and the slice's address keeps the cell alive.
        unsafe { std::slice::from_raw_parts(self.0.word_address(1).cast(), self.len()) }
    }

    /// As `as_slice`, with zero for a hole.
    pub fn words<'a>(self) -> &'a [u64] {
        // SAFETY: as for `as_slice`.
        unsafe { std::slice::from_raw_parts(self.0.word_address(1), self.len()) }
    }

    /// Copies `range` of `source`, which may be this array, to index `to` onwards.
    #[inline]
    pub fn copy_from(self, to: usize, source: Self, range: Range<usize>) {
        let count = range.len();
        assert!(range.end <= source.len() && to + count <= self.len());
        let from = source.0.word_address(1 + range.start);
        // SAFETY: both ranges are in bounds, and `copy_to` allows them to overlap.
        unsafe { from.copy_to(self.0.word_address(1 + to), count) };
        match self.0.barrier() {
            BarrierState::Unscanned => {}
            BarrierState::Scanned => Marker::record_write(self.0, 0),
            BarrierState::ScannedLarge => Marker::with(self.0.heap_base(), |marker| {
                // A move within the array can hide a value only from a scan that is under way.
                if source != self || !marker.slices.is_empty() {
                    let copied = self.as_slice()[to..to + count].iter().flatten();
                    copied.for_each(|value| marker.visit(value.bits()));
                }
            }),
        }
    }

    /// Turns `range` into holes.
    pub fn clear(self, range: Range<usize>) {
        assert!(range.end <= self.len());
        let start = self.0.word_address(1 + range.start);
        // SAFETY: the range is in bounds, and zero is a hole.
        unsafe { start.write_bytes(0, range.len()) };
    }

    /// Whether this is the tail of a large array, as [`ValueArray::without_first`] gives.
    #[inline(always)]
    pub(super) fn is_tail(self) -> bool {
        self.0.flags() == Self::TAIL
    }

    /// Drops `count` elements from the front of a large array without moving the rest. The old
    /// handle must not be used again. `None` if the array is small, and so cheap to move.
    ///
    /// Each dropped element becomes the header of a *tail*: an array that lies within the cell,
    /// and keeps it alive. A reference may be off by a word, so every such header stays valid.
    pub fn without_first(self, count: usize) -> Option<Self> {
        assert!(count <= self.len());
        if !self.is_tail() && size_class_of(8 + 8 * self.len()).is_some() {
            return None;
        }
        self.clear(0..count);
        let drop_one = |array: Self, _| {
            // SAFETY: the word is within the cell, and zeroes make a valid header.
            let tail = unsafe { Ptr::at(array.0.word_address(1) as usize) };
            tail.set_kind(CellKind::ValueArray);
            tail.set_extent(array.0.extent() - 1);
            tail.set_flags(Self::TAIL);
            // The collector scans only the whole cell, so it must hear of each store into a tail.
            tail.set_barrier(BarrierState::ScannedLarge);
            Self(tail)
        };
        Some((0..count).fold(self, drop_one))
    }

    /// A new array, with the first `used` elements of `old` and room for `needed` or more.
    #[inline]
    pub fn grown(heap: &mut Heap, old: Option<Self>, used: usize, needed: usize) -> Self {
        let slack = if used < 64 { used + 3 } else { used / 2 };
        let array = Self::with_room_for(heap, needed.max(used + slack));
        if let Some(old) = old.filter(|_| used > 0) {
            array.copy_from(0, old, 0..used);
        }
        array
    }
}

handle_type! {
    /// Plain bytes, 8-byte aligned and zero at first.
    pub struct Bytes(Ptr): CellKind::Bytes
}

impl Bytes {
    pub fn new(heap: &mut Heap, length: usize) -> Self {
        let cell = heap.allocate(CellKind::Bytes, 8 + length);
        cell.set_extent(u32::try_from(length).expect("callers limit lengths"));
        Self(cell)
    }

    pub fn from_slice(heap: &mut Heap, contents: &[u8]) -> Self {
        let bytes = Self::new(heap, contents.len());
        // SAFETY: the new cell has this many bytes, and overlaps nothing.
        unsafe { bytes.data().copy_from(contents.as_ptr(), contents.len()) };
        bytes
    }

    pub fn from_u32s(heap: &mut Heap, contents: &[u32]) -> Self {
        let bytes = Self::new(heap, 4 * contents.len());
        for (cell, &value) in bytes.as_u32s().iter().zip(contents) {
            cell.set(value);
        }
        bytes
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.extent() as usize
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn data(self) -> *mut u8 {
        self.0.word_address(1).cast()
    }

    /// The bytes as they are now. Do not keep the slice across a store or a call.
    #[inline(always)]
    pub fn as_slice<'a>(self) -> &'a [u8] {
        // SAFETY: the bytes follow the header, and the slice's address keeps the cell alive.
        unsafe { std::slice::from_raw_parts(self.data(), self.len()) }
    }

    #[inline(always)]
    pub fn as_u32s<'a>(self) -> &'a [std::cell::Cell<u32>] {
        // SAFETY: as for `as_slice`; the bytes are aligned, and `Cell` allows shared writes.
        unsafe { std::slice::from_raw_parts(self.data().cast(), self.len() / 4) }
    }
}

handle_type! {
    /// Pairs of a key and a value. A pair keeps its value alive only while something else keeps
    /// its key alive; after that, the collector removes it.
    pub struct Ephemerons(Ptr): CellKind::Ephemerons
}

impl Ephemerons {
    pub fn new(heap: &mut Heap, capacity: usize) -> Self {
        let cell = heap.allocate(CellKind::Ephemerons, 8 + 16 * capacity);
        cell.set_extent(u32::try_from(capacity).expect("callers limit lengths"));
        Self(cell)
    }

    #[inline(always)]
    pub fn capacity(self) -> usize {
        self.0.extent() as usize
    }

    #[inline(always)]
    fn words(self, entry: usize) -> (Option<Value>, Option<Value>) {
        assert!(entry < self.capacity());
        // SAFETY: the entry is in bounds, and both of its words are values or zero.
        unsafe { (self.ptr().read(1 + 2 * entry), self.0.read(2 + 2 * entry)) }
    }

    /// `None` if the entry was never used, or has been removed.
    #[inline(always)]
    pub fn get(self, entry: usize) -> Option<(Value, Value)> {
        let (key, value) = self.words(entry);
        key.zip(value)
    }

    /// Whether the entry has never been used, which ends a probe.
    #[inline(always)]
    pub fn is_unused(self, entry: usize) -> bool {
        self.words(entry).0.is_none()
    }

    pub fn set(self, entry: usize, key: Value, value: Value) {
        assert!(entry < self.capacity());
        // SAFETY: the entry is in bounds.
        unsafe {
            self.0.write(1 + 2 * entry, key);
            self.0.write(2 + 2 * entry, value);
        }
    }

    pub fn remove(self, entry: usize) {
        assert!(entry < self.capacity());
        // SAFETY: the entry is in bounds, and neither word is a cell.
        unsafe {
            self.0.initialize(1 + 2 * entry, Value::UNINITIALIZED);
            self.0.initialize(2 + 2 * entry, None::<Value>);
        }
    }
}
