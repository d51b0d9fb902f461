//! Objects: a shape, named properties in slots, and indexed elements.
//!
//! | Word | Holds                                                         |
//! |------|---------------------------------------------------------------|
//! | 0    | header: shape, kind, elements kind, flags                     |
//! | 1    | the slots that do not fit in the object                       |
//! | 2    | the elements                                                  |
//! | 3…   | in-object slots, or the internal slots of a built-in's object |

mod array;
mod binary;
mod bulk;
mod copy;
mod elements;
mod exotic;
mod keys;
mod operations;
mod ordinary;
mod property;
mod proxy;
mod shape;
mod slots;
mod table;
mod transitions;
mod wrapper;

pub use array::Array;
pub(crate) use array::ArrayFields;
pub use binary::{
    ArrayBuffer, BufferKind, DataView, DataViewFields, ElementType, SharedMemory, TypedArray,
    copy_bytes,
};
pub use elements::ElementsKind;
pub use exotic::Exotic;
pub use operations::Integrity;
pub use property::{AccessorPair, Attributes, Descriptor, Property};
pub(crate) use proxy::CALLABLE_PROXIES;
pub use proxy::Proxy;
pub use shape::{Shape, ShapeFlags};
pub(crate) use slots::{DictionaryCause, MOST_SHARED_PROPERTIES};
pub use slots::{Found, SlotPlace};
pub(crate) use transitions::Transitions;
pub use wrapper::{BigIntWrapper, BooleanWrapper, NumberWrapper, StringWrapper, SymbolWrapper};

use crate::heap::{CellKind, HeapType, Ptr, Reference, ValueArray};
use crate::ic::ShapeId;
use crate::{Intrinsic, Vm};

/// Any object. Equality is identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(Ptr);

// SAFETY: it wraps another handle.
unsafe impl Reference for Object {
    #[inline(always)]
    fn to_nonzero(self) -> std::num::NonZeroU64 {
        self.0.to_nonzero()
    }

    #[inline(always)]
    unsafe fn from_nonzero(bits: std::num::NonZeroU64) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { Ptr::from_nonzero(bits) })
    }
}

// SAFETY: all these kinds start with the words above.
unsafe impl HeapType for Object {
    #[inline(always)]
    fn accepts(kind: CellKind) -> bool {
        kind >= CellKind::Object
    }
}

impl Object {
    pub const SLOTS_WORD: usize = 1;
    pub const ELEMENTS_WORD: usize = 2;
    pub const BASE_WORDS: usize = 3;

    /// Header flag: caches or optimised code assume things of it; see [`crate::watch`].
    pub(crate) const WATCHED: u8 = 1;
    /// Header flag of a function that has yet to get `length`, `name` and `prototype`.
    pub const LAZY_FUNCTION: u8 = 2;
    pub(crate) const READ_ONLY_LENGTH: u8 = 4;
    pub(crate) const IMMUTABLE_PROTOTYPE: u8 = 8;

    /// An object of `words` words, for [`object_struct!`](crate::object_struct).
    #[doc(hidden)]
    #[inline(always)]
    pub fn allocate(vm: &mut Vm, shape: Shape, words: usize) -> Self {
        let cell = vm.heap.allocate(shape.kind(), 8 * words);
        cell.set_extent(shape.id().0);
        Self(cell)
    }

    /// `{}`
    pub fn new(vm: &mut Vm) -> Self {
        let shape = vm.realm().object_shape();
        Self::with_root_shape(vm, shape)
    }

    /// OrdinaryObjectCreate.
    pub fn with_prototype(vm: &mut Vm, prototype: impl Into<Option<Self>>) -> Self {
        let shape = vm.root_shape(prototype.into(), CellKind::Object, Shape::DEFAULT_CAPACITY);
        Self::with_root_shape(vm, shape)
    }

    /// An object without internal slots or properties, for a shape without properties.
    #[inline]
    pub fn with_root_shape(vm: &mut Vm, shape: Shape) -> Self {
        Self::with_values(vm, shape, &[])
    }

    /// An object without internal slots, given the value of each property of a shared shape.
    #[inline]
    pub fn with_values(vm: &mut Vm, shape: Shape, values: &[crate::Value]) -> Self {
        assert!(matches!(
            shape.kind(),
            CellKind::Object | CellKind::Arguments
        ));
        assert!(values.len() == shape.count() as usize);
        let capacity = shape.inline_capacity();
        let object = Self::allocate(vm, shape, Self::BASE_WORDS + capacity);
        let (inline, outside) = values.split_at(capacity.min(values.len()));
        for (index, &value) in inline.iter().enumerate() {
            // SAFETY: the object is new, and has `capacity` words after its base.
            unsafe { object.0.initialize(Self::BASE_WORDS + index, value) };
        }
        if !outside.is_empty() {
            object.set_slots(Some(ValueArray::from_values(&mut vm.heap, outside)));
        }
        object
    }

    /// `{ value, done }`
    #[inline]
    pub fn iterator_result(vm: &mut Vm, value: crate::Value, done: bool) -> Self {
        let shape = vm.realm().shape(Intrinsic::IteratorResultShape);
        Self::with_values(vm, shape, &[value, done.into()])
    }

    #[inline(always)]
    pub fn kind(self) -> CellKind {
        self.0.kind()
    }

    #[inline(always)]
    pub fn cast<T: HeapType>(self) -> Option<T> {
        self.0.cast()
    }

    #[inline(always)]
    pub fn shape(self) -> Shape {
        // SAFETY: an object's extent is its shape, which it keeps alive.
        unsafe {
            Shape::from_nonzero(
                Ptr::decompress(self.0.heap_base(), self.0.extent() & !ShapeId::OBJECT_BIT)
                    .to_nonzero(),
            )
        }
    }

    #[inline(always)]
    pub(crate) fn set_shape(self, shape: Shape) {
        self.0.set_extent(shape.id().0);
        self.0.write_barrier(shape.ptr().address() as u64);
    }

    /// The prototype in the shape. A proxy has none; see [`Object::get_prototype_of`].
    #[inline(always)]
    pub fn prototype(self) -> Option<Self> {
        self.shape().prototype()
    }

    #[inline(always)]
    pub(crate) fn has_flag(self, flag: u8) -> bool {
        self.0.flags() & flag != 0
    }

    #[inline(always)]
    pub(crate) fn set_flag(self, flag: u8, on: bool) {
        let others = self.0.flags() & !flag;
        self.0.set_flags(if on { others | flag } else { others });
    }

    #[inline(always)]
    pub(crate) fn slots(self) -> Option<ValueArray> {
        // SAFETY: every object has this word.
        unsafe { self.0.read(Self::SLOTS_WORD) }
    }

    #[inline(always)]
    pub(crate) fn set_slots(self, slots: Option<ValueArray>) {
        // SAFETY: every object has this word.
        unsafe { self.0.write(Self::SLOTS_WORD, slots) }
    }

    /// Present for every elements kind that has a backing array.
    #[inline(always)]
    pub(crate) fn elements(self) -> Option<ValueArray> {
        // SAFETY: every object has this word.
        unsafe { self.0.read(Self::ELEMENTS_WORD) }
    }

    #[inline(always)]
    pub(crate) fn set_elements(self, elements: Option<ValueArray>) {
        // SAFETY: every object has this word.
        unsafe { self.0.write(Self::ELEMENTS_WORD, elements) }
    }

    /// The value in a slot of this object's shape.
    #[inline(always)]
    pub fn slot(self, place: SlotPlace) -> Option<crate::Value> {
        match place.inline_word() {
            // SAFETY: a place comes from this object's shape, so the object has the word.
            Some(word) => unsafe { self.0.read(word) },
            None => self.slots()?.get(place.outside_index()),
        }
    }

    /// Stores into a slot of this object's shape, making room outside the object if need be.
    #[inline(always)]
    pub fn set_slot(self, vm: &mut Vm, place: SlotPlace, value: Option<crate::Value>) {
        if let Some(word) = place.inline_word() {
            // SAFETY: a place comes from this object's shape, so the object has the word.
            return unsafe { self.0.write(word, value) };
        }
        let index = place.outside_index();
        match self.slots() {
            Some(slots) if index < slots.len() => slots.set(index, value),
            _ => self.grow_slots(vm, index).set(index, value),
        }
    }

    /// Makes room for the outside slot that an added property will have.
    #[inline]
    pub fn reserve_slot(self, vm: &mut Vm, index: usize) {
        if self.slots().is_none_or(|slots| slots.len() <= index) {
            self.grow_slots(vm, index);
        }
    }

    #[inline(never)]
    fn grow_slots(self, vm: &mut Vm, index: usize) -> ValueArray {
        let used = self.slots().map_or(0, ValueArray::len);
        let slots = ValueArray::grown(&mut vm.heap, self.slots(), used, index + 1);
        self.set_slots(Some(slots));
        slots
    }
}
