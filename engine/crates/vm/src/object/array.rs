//! Array objects, and the bulk operations that built-ins use on their fast elements.

use std::ops::Range;

use super::elements::LARGEST_CAPACITY;
use crate::heap::{CellKind, ValueArray};
use crate::{
    Attributes, Descriptor, ElementsKind, JsResult, Key, Object, Property, Value, Vm, object_struct,
};

/// `new Array(n)` and `length = n` make room for up to this many elements at once.
const LARGEST_PREALLOCATION: u32 = 1 << 25;

object_struct! {
    pub struct Array: Array {
        /// At most the capacity of fast elements.
        pub raw_length: u32,
    }
}

impl Array {
    /// `[]`
    #[inline]
    pub fn new(vm: &mut Vm) -> Self {
        Self::with_elements(vm, vm.roots.empty_array(), 0, ElementsKind::PackedSmi)
    }

    #[inline(always)]
    pub(crate) fn with_elements(
        vm: &mut Vm,
        elements: ValueArray,
        length: usize,
        kind: ElementsKind,
    ) -> Self {
        let raw_length = length as u32;
        let array = Self::with_shape(vm, vm.realm().array_shape(), ArrayFields { raw_length });
        array.set_elements(Some(elements));
        array.set_elements_kind(kind);
        array
    }

    /// CreateArrayFromList.
    #[inline]
    pub fn from_values(vm: &mut Vm, values: &[Value]) -> Self {
        Self::from_values_as(vm, values, ElementsKind::PackedSmi)
    }

    /// As `from_values`, with a kind at least as wide as `kind`.
    #[inline]
    pub fn from_values_as(vm: &mut Vm, values: &[Value], kind: ElementsKind) -> Self {
        if values.is_empty() {
            return Self::with_elements(vm, vm.roots.empty_array(), 0, kind);
        }
        let kind = values
            .iter()
            .fold(kind, |kind, &value| kind.union(ElementsKind::of(value)));
        let elements = ValueArray::with_room_for(&mut vm.heap, values.len());
        for (index, &value) in values.iter().enumerate() {
            elements.set(index, kind.encode(value));
        }
        Self::with_elements(vm, elements, values.len(), kind)
    }

    /// A packed array of any values. `element` must not poll or run a script.
    #[inline]
    pub fn from_fn(
        vm: &mut Vm,
        length: usize,
        mut element: impl FnMut(&mut Vm, usize) -> Value,
    ) -> Self {
        let elements = ValueArray::with_room_for(&mut vm.heap, length);
        for index in 0..length {
            elements.set(index, element(vm, index));
        }
        Self::with_elements(vm, elements, length, ElementsKind::Packed)
    }

    /// ArrayCreate: `length` holes.
    #[inline]
    pub fn with_length(vm: &mut Vm, length: u64) -> JsResult<Self> {
        let length = u32::try_from(length).map_err(|_| vm.range_error("Invalid array length"))?;
        if (1..=LARGEST_PREALLOCATION).contains(&length) {
            let (length, kind) = (length as usize, ElementsKind::HoleySmi);
            let elements = ValueArray::with_room_for(&mut vm.heap, length);
            return Ok(Self::with_elements(vm, elements, length, kind));
        }
        let array = Self::new(vm);
        array.resize(vm, length);
        Ok(array)
    }

    /// Gives a new array another prototype, for a subclass.
    pub fn inheriting_from(self, vm: &mut Vm, prototype: Object) -> Self {
        if self.prototype() != Some(prototype) {
            self.set_shape(vm.root_shape(Some(prototype), CellKind::Array, 0));
        }
        self
    }

    #[inline(always)]
    pub fn length(self) -> u32 {
        self.raw_length()
    }

    /// Whether the methods below may stand in for the spec's steps: the elements are fast, and a
    /// hole is simply undefined. Any call into JavaScript can change this.
    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self.elements_kind().is_fast() && self.inherits_no_elements()
    }

    /// The fast or frozen elements up to the length. Do not keep them across a store or a call.
    #[inline(always)]
    pub fn fast_values<'a>(self) -> Option<&'a [Option<Value>]> {
        if self.elements_kind() > ElementsKind::Frozen {
            return None;
        }
        self.elements()?.as_slice().get(..self.length() as usize)
    }

    /// The elements, if there are no holes among them.
    #[inline]
    pub(crate) fn packed_values<'a>(self) -> Option<&'a [Value]> {
        let values = self
            .fast_values()
            .filter(|_| self.elements_kind().is_packed())?;
        // SAFETY: none is `None`, and an `Option<Value>` is laid out as its value.
        Some(unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) })
    }

    /// Appends to an array that is plain, or that the caller has just made.
    #[inline]
    pub fn push(self, vm: &mut Vm, value: impl Into<Value>) {
        let value = value.into();
        let length = self.length();
        if let Some(elements) = self
            .elements()
            .filter(|elements| (length as usize) < elements.len())
            && let Some(encoded) = self.elements_kind().encode(value)
        {
            elements.set(length as usize, encoded);
            return self.set_raw_length(length + 1);
        }
        self.store(vm, length, value);
    }

    /// Stores into an array that is plain, or that the caller has just made.
    #[inline]
    pub fn store(self, vm: &mut Vm, index: u32, value: Value) {
        if let Some(elements) = self.elements().filter(|_| index < self.length())
            && let Some(encoded) = self.elements_kind().encode(value)
        {
            return elements.set(index as usize, encoded);
        }
        self.put_element(vm, index, Property::data(value, Attributes::DEFAULT));
    }

    /// Removes the last element of a plain array.
    #[inline]
    pub fn pop(self) -> Option<Value> {
        let last = self.length().checked_sub(1)?;
        let elements = self.elements()?;
        let value = elements.get(last as usize);
        elements.set(last as usize, None);
        self.set_raw_length(last);
        Some(value.unwrap_or(Value::UNDEFINED))
    }

    /// Removes the first element of a plain array.
    #[inline]
    pub fn shift(self) -> Option<Value> {
        let rest = self.length().checked_sub(1)?;
        let elements = self.elements()?;
        let value = elements.get(0);
        if let Some(tail) = elements.without_first(1) {
            self.set_elements(Some(tail));
        } else {
            elements.copy_from(0, elements, 1..rest as usize + 1);
            elements.set(rest as usize, None);
        }
        self.set_raw_length(rest);
        Some(value.unwrap_or(Value::UNDEFINED))
    }

    /// Appends `range` of another plain array, holes included, to this plain one. Fails, changing
    /// nothing, if the result would be too long for fast elements.
    #[must_use]
    pub fn append_from(self, vm: &mut Vm, source: Self, range: Range<usize>) -> bool {
        let start = self.length() as usize;
        let end = start + range.len();
        let Some(from) = source.elements().filter(|_| end <= LARGEST_CAPACITY) else {
            return false;
        };
        self.widen_elements(vm, source.elements_kind());
        let kind = self.elements_kind();
        let elements = self.reserve_elements(vm, end);
        elements.copy_from(start, from, range);
        if kind.is_double() && !source.elements_kind().is_double() {
            for index in start..end {
                elements.set(
                    index,
                    elements.get(index).and_then(|value| kind.encode(value)),
                );
            }
        }
        self.set_raw_length(end as u32);
        true
    }

    /// Replaces `range` of a plain array with `values`. Fails as `append_from` does.
    #[must_use]
    pub fn splice(self, vm: &mut Vm, range: Range<usize>, values: &[Value]) -> bool {
        let old_length = self.length() as usize;
        let new_length = old_length - range.len() + values.len();
        if new_length > LARGEST_CAPACITY {
            return false;
        }
        for &value in values {
            self.widen_elements(vm, ElementsKind::of(value));
        }
        let elements = self.reserve_elements(vm, new_length);
        // A queue loses elements at its front, which must not move all the others.
        let surplus = old_length
            .checked_sub(new_length)
            .filter(|_| range.start == 0);
        let tail = surplus.and_then(|count| elements.without_first(count));
        if tail.is_some() {
            self.set_elements(tail);
        } else {
            elements.copy_from(range.start + values.len(), elements, range.end..old_length);
            elements.clear(new_length.min(old_length)..old_length);
        }
        let elements = tail.unwrap_or(elements);
        for (index, &value) in values.iter().enumerate() {
            elements.set(range.start + index, self.elements_kind().encode(value));
        }
        self.set_raw_length(new_length as u32);
        true
    }

    /// Sets the length, deleting elements past it. Fails if one of them is not configurable.
    pub fn resize(self, vm: &mut Vm, length: u32) -> bool {
        let old_length = self.length();
        if length > old_length {
            if !self.elements_kind().is_fast() || length > LARGEST_PREALLOCATION {
                self.make_elements_slow(vm);
            } else {
                self.widen_elements(vm, ElementsKind::HoleySmi);
                self.reserve_elements(vm, length as usize);
            }
        } else if let Some(elements) = self.elements() {
            elements.clear(length as usize..old_length as usize);
            if elements.len() > 64 + 4 * length as usize {
                let used = length as usize;
                self.set_elements(Some(ValueArray::grown(
                    &mut vm.heap,
                    Some(elements),
                    used,
                    used,
                )));
            }
        } else {
            let doomed = match old_length - length {
                0..=16 => (length..old_length).collect(),
                _ => self.element_indices(),
            };
            for index in doomed
                .into_iter()
                .rev()
                .take_while(|&index| index >= length)
            {
                if !self.ordinary_delete(vm, Key::index(index)) {
                    self.set_raw_length(index + 1);
                    return false;
                }
            }
        }
        self.set_raw_length(length);
        true
    }

    /// Makes a sparse array fast again once it has filled up, as one filled from the end does.
    pub(super) fn densify_if_worthwhile(self, vm: &mut Vm) {
        let shape = self.shape();
        let (count, length) = (shape.count() as usize, self.length() as usize);
        // Checking only at powers of two keeps the cost linear for arrays that never qualify.
        let is_due =
            count >= 64 && count.is_power_of_two() && length <= (8 * count).min(LARGEST_CAPACITY);
        let is_ordinary =
            shape.is_extensible() && !self.has_flag(Object::READ_ONLY_LENGTH | Object::WATCHED);
        let is_element = |(key, found): (Key, crate::Found)| {
            key.as_index().is_some() && found.attributes == Attributes::DEFAULT
        };
        if !(is_due && is_ordinary && shape.properties().all(is_element)) {
            return;
        }
        let elements = ValueArray::with_room_for(&mut vm.heap, length);
        for (key, found) in shape.properties() {
            elements.set(key.identity() as usize, self.slot(found.place));
        }
        self.set_slots(None);
        self.set_shape(vm.root_shape(shape.prototype(), CellKind::Array, 0));
        self.set_elements(Some(elements));
        self.set_elements_kind(ElementsKind::Holey);
    }

    pub(super) fn length_property(self) -> Property {
        let mut attributes = Attributes::FROZEN;
        attributes.set(
            Attributes::WRITABLE,
            !self.has_flag(Object::READ_ONLY_LENGTH),
        );
        Property::data(self.length(), attributes)
    }

    /// ArraySetLength.
    pub(super) fn define_length(self, vm: &mut Vm, mut descriptor: Descriptor) -> JsResult<bool> {
        let mut length = self.length();
        if let Some(value) = descriptor.value {
            length = value.to_uint32(vm)?;
            if f64::from(length) != value.to_number(vm)? {
                return Err(vm.range_error("Invalid array length"));
            }
            descriptor.value = Some(length.into());
        }
        if !descriptor.is_compatible(vm, Some(self.length_property()), false) {
            return Ok(false);
        }
        if descriptor.writable == Some(false) && !self.has_flag(Object::READ_ONLY_LENGTH) {
            self.make_elements_slow(vm);
            self.set_flag(Object::READ_ONLY_LENGTH, true);
        }
        Ok(self.resize(vm, length))
    }
}
