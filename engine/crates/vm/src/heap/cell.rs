//! The header that every cell starts with, and raw access to the words after it.

use std::num::NonZeroU64;

use super::marker::Marker;
use super::region::{GRANULE, HEAP_SIZE};
use super::{HeapType, Reference, Word};
use crate::Value;

/// What a cell is. Objects come last, and callable objects last of all, so ranges test for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum CellKind {
    Bytes,
    BigInt,
    String,
    ValueArray,
    Ephemerons,
    InlineCaches,

    Symbol,
    Cell,
    List,
    AccessorPair,
    Shape,
    PropertyTable,
    FunctionInfo,
    Script,
    Realm,
    VmRoots,
    Module,
    PromiseReaction,
    PromiseCombination,
    AsyncDisposal,
    RegExpPattern,
    RegExpState,
    HashTable,
    Numbering,
    WeakTable,
    Registration,
    ArrayFromAsync,

    Object,
    Array,
    Arguments,
    Error,
    BooleanWrapper,
    NumberWrapper,
    SymbolWrapper,
    BigIntWrapper,
    Date,
    RegExp,
    RawJson,
    Map,
    Set,
    WeakMap,
    WeakSet,
    WeakRef,
    FinalizationRegistry,
    ArrayBuffer,
    DataView,
    Promise,
    Coroutine,
    ArrayIterator,
    StringIterator,
    MapIterator,
    SetIterator,
    RegExpStringIterator,
    IteratorHelper,
    IteratorWrapper,
    AsyncFromSyncIterator,
    DisposableStack,
    AsyncDisposableStack,
    CallSite,
    StringWrapper,

    // From here on, except for `Function`, objects override internal methods.
    TypedArray,
    ModuleNamespace,
    Proxy,
    CallableProxy,
    Function,
}

crate::word_enum!(CellKind);

/// What the write barrier must do for a store into a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum BarrierState {
    /// Nothing: the cell is young or waits to be scanned.
    Unscanned,
    /// Queue the cell to be scanned again.
    Scanned,
    /// Mark the stored value, because scanning all of the cell again would take too long.
    ScannedLarge,
}

#[repr(C)]
pub(super) struct Header {
    /// An object's [`ShapeId`](crate::ic::ShapeId); for other cells, their length.
    extent: u32,
    kind: CellKind,
    /// An object's elements kind, or a string's width.
    variant: u8,
    flags: u8,
    barrier: BarrierState,
}

macro_rules! header_fields {
    ($($read:vis $field:ident, $write:vis $setter:ident: $type:ty;)*) => {$(
        #[inline(always)]
        $read fn $field(self) -> $type {
            // SAFETY: a `Ptr` points at the header of a live cell.
            unsafe { (*(self.address() as *const Header)).$field }
        }

        #[inline(always)]
        $write fn $setter(self, value: $type) {
            // SAFETY: as above, and no reference to a header is ever held.
            unsafe { (*(self.address() as *mut Header)).$field = value }
        }
    )*};
}

/// The address of a live cell of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ptr(NonZeroU64);

impl Ptr {
    pub const KIND_OFFSET: usize = std::mem::offset_of!(Header, kind);
    pub const VARIANT_OFFSET: usize = std::mem::offset_of!(Header, variant);
    pub const FLAGS_OFFSET: usize = std::mem::offset_of!(Header, flags);
    /// A store of a cell into this one needs [`Ptr::write_barrier`] if this byte is not zero.
    pub const BARRIER_OFFSET: usize = std::mem::offset_of!(Header, barrier);

    header_fields! {
        pub extent, pub(crate) set_extent: u32;
        pub kind, pub(crate) set_kind: CellKind;
        pub(crate) variant, pub(crate) set_variant: u8;
        pub(crate) flags, pub(crate) set_flags: u8;
        pub(super) barrier, pub(super) set_barrier: BarrierState;
    }

    /// # Safety
    /// `address` must be that of a live cell.
    #[inline(always)]
    pub(crate) unsafe fn at(address: usize) -> Self {
        // SAFETY: no cell is at address zero.
        Self(unsafe { NonZeroU64::new_unchecked(address as u64) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get() as usize
    }

    #[inline(always)]
    pub(crate) fn heap_base(self) -> usize {
        self.address() & !(HEAP_SIZE - 1)
    }

    #[inline(always)]
    pub(crate) fn shares_heap_with(self, address: usize) -> bool {
        address & !(HEAP_SIZE - 1) == self.heap_base()
    }

    /// The cell's place in the heap, which is never zero. A snapshot keeps it, so it also serves
    /// as an identity hash.
    #[inline(always)]
    pub fn compressed(self) -> u32 {
        ((self.address() % HEAP_SIZE) / GRANULE) as u32
    }

    /// # Safety
    /// `compressed` must come from a cell of the heap at `base` that is still alive.
    #[inline(always)]
    pub(crate) unsafe fn decompress(base: usize, compressed: u32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::at(base + compressed as usize * GRANULE) }
    }

    #[inline(always)]
    pub fn cast<T: HeapType>(self) -> Option<T> {
        // SAFETY: the kind says that the cell has `T`'s layout.
        T::accepts(self.kind()).then(|| unsafe { T::from_nonzero(self.0) })
    }

    /// Word 0 is the header.
    #[inline(always)]
    pub(crate) fn word_address(self, index: usize) -> *mut u64 {
        (self.address() as *mut u64).wrapping_add(index)
    }

    /// # Safety
    /// The cell must have this word, and it must hold a `T`.
    #[inline(always)]
    pub unsafe fn read<T: Word>(self, index: usize) -> T {
        // SAFETY: the caller's promise.
        unsafe { T::from_word(*self.word_address(index)) }
    }

    /// # Safety
    /// The cell must have this word, and its readers must expect a `T`.
    #[inline(always)]
    pub unsafe fn write<T: Word>(self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.initialize(index, value) };
        if T::MAY_BE_CELL {
            self.write_barrier(value.to_word());
        }
    }

    /// # Safety
    /// As `write`, and there must have been no poll since the cell was allocated.
    #[inline(always)]
    pub unsafe fn initialize<T: Word>(self, index: usize, value: T) {
        // SAFETY: the caller's promise.
        unsafe { *self.word_address(index) = value.to_word() };
    }

    /// As `write`, but it declines where the collector would have to be told.
    ///
    /// # Safety
    /// As `write`.
    #[inline(always)]
    pub(crate) unsafe fn write_without_barrier(self, index: usize, value: Value) -> Option<()> {
        if self.has_barrier() && value.as_cell().is_some() {
            return None;
        }
        // SAFETY: the caller's promise.
        unsafe { *self.word_address(index) = value.bits() };
        Some(())
    }

    #[inline(always)]
    pub(crate) fn has_barrier(self) -> bool {
        self.barrier() != BarrierState::Unscanned
    }

    /// Tells the collector that `word` has been stored in this cell.
    #[inline(always)]
    pub fn write_barrier(self, word: u64) {
        if self.barrier() != BarrierState::Unscanned && word & Value::NOT_CELL_MASK == 0 {
            Marker::record_write(self, word);
        }
    }
}

// SAFETY: it is a cell's address.
unsafe impl Reference for Ptr {
    #[inline(always)]
    fn to_nonzero(self) -> NonZeroU64 {
        self.0
    }

    #[inline(always)]
    unsafe fn from_nonzero(bits: NonZeroU64) -> Self {
        Self(bits)
    }
}

// SAFETY: it assumes nothing of the layout.
unsafe impl HeapType for Ptr {
    #[inline(always)]
    fn accepts(_: CellKind) -> bool {
        true
    }
}
