//! Whole-array operations on fast elements, for the methods of `Array`.

use std::ops::Range;

use super::elements::LARGEST_CAPACITY;
use crate::heap::ValueArray;
use crate::{Array, ElementsKind, Value, Vm};

impl Array {
    /// `[]`, with room for this many pushes.
    #[inline]
    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> Self {
        let elements = room_for(vm, capacity);
        Self::with_elements(vm, elements, 0, ElementsKind::PackedSmi)
    }

    /// An array of these values, among which there must be no hole.
    pub fn from_packed(vm: &mut Vm, values: ValueArray) -> Self {
        let elements = room_for(vm, values.len());
        elements.copy_from(0, values, 0..values.len());
        Self::with_elements(vm, elements, values.len(), ElementsKind::Packed)
    }

    /// A copy of `range` of a plain array, holes included, with room for `spare` more elements.
    #[inline]
    pub fn slice(self, vm: &mut Vm, range: Range<usize>, spare: usize) -> Self {
        let length = range.len();
        let elements = room_for(vm, length + spare);
        if let Some(source) = self.elements() {
            elements.copy_from(0, source, range);
        }
        Self::with_elements(vm, elements, length, self.elements_kind())
    }

    /// Stores `value` throughout `range`, which must lie within this plain array.
    pub fn fill(self, vm: &mut Vm, range: Range<usize>, value: Value) {
        let value = value.as_number().map_or(value, Value::number);
        self.widen_elements(vm, ElementsKind::of(value));
        let encoded = self.elements_kind().encode(value);
        if let Some(elements) = self.elements() {
            range.for_each(|index| elements.set(index, encoded));
        }
    }

    /// Reverses a plain array.
    pub fn reverse(self) {
        let Some(elements) = self.elements() else {
            return;
        };
        let length = self.length() as usize;
        for (lower, upper) in (0..length / 2).zip((0..length).rev()) {
            let first = elements.get(lower);
            elements.set(lower, elements.get(upper));
            elements.set(upper, first);
        }
    }
}

#[inline(always)]
fn room_for(vm: &mut Vm, capacity: usize) -> ValueArray {
    match capacity {
        0 => vm.roots.empty_array(),
        _ => ValueArray::with_room_for(&mut vm.heap, capacity.min(LARGEST_CAPACITY)),
    }
}
