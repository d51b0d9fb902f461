//! Adding, changing and removing the properties in an object's shape, without the spec's checks.

use super::table::PropertyTable;
use super::{Integrity, Shape, ShapeFlags};
use crate::heap::{CellKind, ValueArray};
use crate::{Attributes, Key, Object, Property, Value, Vm};

/// An object that gains more properties than this becomes a dictionary, unless a cache adds them.
pub(crate) const MOST_SHARED_PROPERTIES: u32 = 128;

/// Where a property's value is: a word of the object, or an index into its outside slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SlotPlace(u32);

impl SlotPlace {
    const OUTSIDE: u32 = 1 << 31;
    /// Where an object with internal slots has its first property.
    pub const FIRST_OUTSIDE: Self = Self(Self::OUTSIDE);

    #[inline(always)]
    pub(super) fn new(number: u32, inline_capacity: usize) -> Self {
        match number.checked_sub(inline_capacity as u32) {
            Some(index) => Self(Self::OUTSIDE | index),
            None => Self(Object::BASE_WORDS as u32 + number),
        }
    }

    #[inline(always)]
    pub fn inline_word(self) -> Option<usize> {
        (self.0 & Self::OUTSIDE == 0).then_some(self.0 as usize)
    }

    /// Meaningful when there is no `inline_word`.
    #[inline(always)]
    pub fn outside_index(self) -> usize {
        (self.0 & !Self::OUTSIDE) as usize
    }

    pub(crate) fn bits(self) -> u32 {
        self.0
    }

    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    #[inline(always)]
    pub(crate) fn from_parts(index: u32, outside: bool) -> Self {
        Self(if outside {
            Self::OUTSIDE | index
        } else {
            index
        })
    }
}

/// A property of a shape.
#[derive(Clone, Copy)]
pub struct Found {
    pub number: u32,
    pub place: SlotPlace,
    pub attributes: Attributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DictionaryCause {
    Delete,
    TooManyProperties,
    Reconfigure,
    SparseElements,
    /// It serves as a prototype or a namespace, which costs its users nothing.
    Watched,
}

impl Object {
    /// Looks in the shape, which has every named property and a sparse array's elements.
    #[inline(always)]
    pub fn find_own(self, vm: &mut Vm, key: Key) -> Option<Found> {
        if self.has_flag(Self::LAZY_FUNCTION) {
            self.materialize_function_for(vm, key);
        }
        self.shape().find(key)
    }

    #[inline]
    pub fn property_at(self, found: Found) -> Property {
        Property {
            value: self.slot(found.place).unwrap_or(Value::UNDEFINED),
            attributes: found.attributes - Attributes::VOLATILE,
        }
    }

    /// Gives a new object with internal slots all the properties of a shared shape at once.
    #[inline]
    pub fn gain_properties(self, vm: &mut Vm, shape: Shape, values: &[Value]) {
        debug_assert!(self.shape() == shape.root() && values.len() == shape.count() as usize);
        assert!(shape.inline_capacity() == 0);
        self.set_slots(Some(ValueArray::from_values(&mut vm.heap, values)));
        self.set_shape(shape);
    }

    /// Adds a property that the shape lacks.
    pub(crate) fn add_property(self, vm: &mut Vm, key: Key, property: Property) {
        self.materialize_function(vm);
        if self.shape().count() >= MOST_SHARED_PROPERTIES {
            self.become_dictionary(vm, DictionaryCause::TooManyProperties, Some(key));
        }
        let shape = self.shape();
        if !shape.is_dictionary() {
            let next = shape.with_property(vm, key, property.attributes);
            self.set_slot(vm, next.place_of(shape.count()), Some(property.value));
            return self.set_shape(next);
        }
        let (shape, table) = self.prepare_change(vm, Some(key), ShapeFlags::ABSENCE_CACHED);
        self.set_slot(vm, shape.place_of(shape.count()), Some(property.value));
        table.append(&mut vm.heap, key, property.attributes);
        shape.set_count(table.length());
    }

    /// Overwrites a value.
    #[inline]
    pub(crate) fn write_property(self, vm: &mut Vm, key: Key, found: Found, value: Value) {
        if self.has_flag(Self::WATCHED) && !found.attributes.contains(Attributes::VOLATILE) {
            // `var f = …` and `let f = …` store once into a property that was only declared.
            let old = self.slot(found.place);
            let was_declared = matches!(old, Some(Value::UNDEFINED | Value::UNINITIALIZED));
            if let Some(table) = self.shape().table()
                && (!was_declared || old == Some(value))
            {
                table.set_attributes(found.number, found.attributes | Attributes::VOLATILE);
            }
            vm.notify_watchers(self, Some(key));
        }
        self.set_slot(vm, found.place, Some(value));
    }

    /// Overwrites a value and its attributes.
    pub(crate) fn replace_property(self, vm: &mut Vm, key: Key, found: Found, property: Property) {
        if found.attributes - Attributes::VOLATILE == property.attributes {
            if property.accessors().is_none() {
                return self.write_property(vm, key, found, property.value);
            }
            self.notify_if_watched(vm, Some(key));
            return self.set_slot(vm, found.place, Some(property.value));
        }
        self.become_dictionary(vm, DictionaryCause::Reconfigure, Some(key));
        let (shape, table) = self.prepare_change(vm, Some(key), ShapeFlags::all());
        table.set_attributes(found.number, property.attributes);
        self.set_slot(vm, shape.place_of(found.number), Some(property.value));
    }

    pub(crate) fn remove_property(self, vm: &mut Vm, key: Key, found: Found) {
        self.become_dictionary(vm, DictionaryCause::Delete, Some(key));
        let (shape, table) = self.prepare_change(vm, Some(key), ShapeFlags::all());
        table.remove(found.number);
        self.set_slot(vm, shape.place_of(found.number), None);
        // A function's `prototype` must keep its slot.
        if table.removed() > 8 + table.length() / 2 && self.kind() != CellKind::Function {
            self.notify_if_watched(vm, None);
            self.rebuild_as_dictionary(vm);
        }
    }

    pub(crate) fn notify_if_watched(self, vm: &mut Vm, key: Option<Key>) {
        if self.has_flag(Self::WATCHED) {
            vm.notify_watchers(self, key);
        }
    }

    /// Readies a dictionary for a change to `key`, or to everything, that would mislead caches of
    /// the given sort.
    pub(crate) fn prepare_change(
        self,
        vm: &mut Vm,
        key: Option<Key>,
        breaks: ShapeFlags,
    ) -> (Shape, PropertyTable) {
        self.notify_if_watched(vm, key);
        let shape = self.shape();
        let table = shape.table().expect("a dictionary has a table");
        let cached = ShapeFlags::PRESENCE_CACHED | ShapeFlags::ABSENCE_CACHED;
        if shape.flags().intersects(breaks & cached) {
            let fresh = shape.dictionary(&mut vm.heap, table);
            self.set_shape(fresh);
            return (fresh, table);
        }
        shape.set_enumerable_keys(None);
        (shape, table)
    }

    /// Properties keep their numbers.
    pub(crate) fn become_dictionary(self, vm: &mut Vm, cause: DictionaryCause, key: Option<Key>) {
        self.materialize_function(vm);
        let old = self.shape();
        if !old.is_dictionary() {
            self.rebuild_as_dictionary(vm);
            vm.report_dictionary(old, self.shape(), cause, key);
        }
    }

    fn rebuild_as_dictionary(self, vm: &mut Vm) {
        let old = self.shape();
        let table = old.copy_table(&mut vm.heap, |_, attributes| attributes);
        let slots = ValueArray::with_room_for(&mut vm.heap, table.length() as usize + 2);
        for (index, (_, found)) in old.properties().enumerate() {
            slots.set(index, self.slot(found.place));
            self.set_slot(vm, found.place, None);
        }
        self.set_slots(Some(slots));
        self.set_shape(old.dictionary(&mut vm.heap, table));
    }

    pub(crate) fn replace_prototype(self, vm: &mut Vm, prototype: Option<Self>) {
        let old = self.shape();
        if old.is_dictionary() {
            let (shape, _) = self.prepare_change(vm, None, ShapeFlags::all());
            return shape.set_prototype(prototype);
        }
        let mut shape = vm.root_shape(prototype, old.kind(), old.inline_capacity());
        for (key, found) in old.properties() {
            shape = shape.with_property(vm, key, found.attributes);
        }
        self.set_shape(shape);
    }

    /// Makes the shape non-extensible, and perhaps seals or freezes its properties.
    pub(super) fn restrict_shape(self, vm: &mut Vm, level: Option<Integrity>) {
        self.materialize_function(vm);
        if !self.shape().is_dictionary() {
            return self.set_shape(self.shape().restricted(vm, level));
        }
        let (shape, table) = self.prepare_change(vm, None, ShapeFlags::all());
        shape.set_flags(shape.flags() | ShapeFlags::NOT_EXTENSIBLE);
        let Some(level) = level else { return };
        for (_, found) in shape.properties().filter(|(key, _)| !key.is_private()) {
            table.set_attributes(found.number, found.attributes - level.forbidden());
        }
    }
}
