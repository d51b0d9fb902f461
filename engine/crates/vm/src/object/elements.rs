//! Indexed properties: their kinds of storage, and the transitions between those.

use super::DictionaryCause;
use crate::heap::{HeapType, ValueArray};
use crate::{Array, Attributes, Cell, ElementType, Key, Object, Property, Value, Vm};

/// A store further than this past the end makes the elements a dictionary.
const LARGEST_GAP: usize = 1024;
/// So does needing more room than this.
pub(super) const LARGEST_CAPACITY: usize = 1 << 28;

/// How an object stores its elements. It is in the header, so one byte guards an access.
///
/// Only an extensible object, with a writable length if it is an array, has a kind from
/// `PackedSmi` to `Holey`. Those and `Frozen` keep values in an array, with holes past the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum ElementsKind {
    /// It has never had any.
    None,
    PackedSmi,
    HoleySmi,
    /// Every number is stored as a double, whole or not.
    PackedDouble,
    HoleyDouble,
    Packed,
    Holey,
    Frozen,
    /// They are in the shape, like named properties. Exotic objects have this kind too.
    Dictionary,
    /// A sloppy `arguments`: as `Dictionary`, with the array holding each aliased parameter's cell.
    Mapped,
    /// A typed array. Its header byte is this plus its [`ElementType`].
    Typed,
}

impl ElementsKind {
    #[inline(always)]
    pub fn from_byte(byte: u8) -> Self {
        // SAFETY: the variants are numbered from zero up to `Typed`.
        unsafe { std::mem::transmute(byte.min(Self::Typed as u8)) }
    }

    pub fn byte_for(element: ElementType) -> u8 {
        Self::Typed as u8 + element as u8
    }

    /// Whether the elements are plain, writable values in an array.
    #[inline(always)]
    pub fn is_fast(self) -> bool {
        (Self::PackedSmi..=Self::Holey).contains(&self)
    }

    #[inline(always)]
    pub fn is_packed(self) -> bool {
        matches!(self, Self::PackedSmi | Self::PackedDouble | Self::Packed)
    }

    #[inline(always)]
    pub fn is_double(self) -> bool {
        matches!(self, Self::PackedDouble | Self::HoleyDouble)
    }

    /// The narrowest kind that holds `value`.
    #[inline(always)]
    pub fn of(value: Value) -> Self {
        if value.is_smi() {
            Self::PackedSmi
        } else if value.is_number() {
            Self::PackedDouble
        } else {
            Self::Packed
        }
    }

    /// The narrowest kind that holds the elements of both fast kinds.
    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        let (this, other) = (self as u8 - 1, other as u8 - 1);
        Self::from_byte((this.max(other) & !1 | (this | other) & 1) + 1)
    }

    /// `value` as this kind stores it, if it can.
    #[inline(always)]
    pub fn encode(self, value: Value) -> Option<Value> {
        match self {
            Self::Packed | Self::Holey => Some(value),
            Self::PackedSmi | Self::HoleySmi => value.is_smi().then_some(value),
            Self::PackedDouble | Self::HoleyDouble => {
                value.as_number().map(Value::arithmetic_result)
            }
            _ => None,
        }
    }
}

impl Object {
    #[inline(always)]
    pub fn elements_kind(self) -> ElementsKind {
        ElementsKind::from_byte(self.ptr().variant())
    }

    #[inline(always)]
    pub(crate) fn set_elements_kind(self, kind: ElementsKind) {
        self.ptr().set_variant(kind as u8);
    }

    /// The own element, if it is a plain value in an array. `None` means "take the slow way".
    #[inline(always)]
    pub fn fast_element(self, index: usize) -> Option<Value> {
        if self.elements_kind() > ElementsKind::Frozen {
            return None;
        }
        self.elements()?.get(index)
    }

    /// Whether a hole reads as undefined, and can be filled, without a look at the prototypes.
    #[inline]
    pub fn inherits_no_elements(self) -> bool {
        let mut current = self.prototype();
        while let Some(prototype) = current {
            if prototype.elements_kind() != ElementsKind::None {
                return false;
            }
            current = prototype.prototype();
        }
        true
    }

    pub(super) fn own_element(self, vm: &mut Vm, index: u32) -> Option<Property> {
        let attributes = match self.elements_kind() {
            ElementsKind::None => return None,
            ElementsKind::Frozen => Attributes::ENUMERABLE,
            kind if kind.is_fast() => Attributes::DEFAULT,
            _ => return self.own_slow_element(vm, index),
        };
        Some(Property::data(
            self.fast_element(index as usize)?,
            attributes,
        ))
    }

    fn own_slow_element(self, vm: &mut Vm, index: u32) -> Option<Property> {
        if let Some(wrapper) = self.cast::<crate::StringWrapper>()
            && let Some(unit) = wrapper.value().units(vm).get(index as usize)
        {
            let character = crate::JsString::from_unit(vm, unit);
            return Some(Property::data(character, Attributes::ENUMERABLE));
        }
        let mut property = self.property_at(self.shape().find(Key::index(index))?);
        if let Some(cell) = self.aliased_parameter(index) {
            property.value = cell.value();
        }
        Some(property)
    }

    fn aliased_parameter(self, index: u32) -> Option<Cell> {
        self.elements()?.get(index as usize)?.cast()
    }

    /// Creates or replaces an element, and lengthens an array to hold it.
    pub(super) fn put_element(self, vm: &mut Vm, index: u32, property: Property) {
        if property.attributes == Attributes::DEFAULT
            && self.try_store_fast(vm, index as usize, property.value)
        {
            return;
        }
        self.make_elements_slow(vm);
        if let Some(cell) = self.aliased_parameter(index) {
            if property.accessors().is_none() {
                cell.set_value(property.value);
            }
            if !property.is_writable() {
                self.unalias(index);
            }
        }
        let key = Key::index(index);
        match self.shape().find(key) {
            Some(found) => self.replace_property(vm, key, found, property),
            None => self.add_property(vm, key, property),
        }
        if let Some(array) = self.cast::<Array>() {
            array.set_raw_length(array.length().max(index + 1));
            array.densify_if_worthwhile(vm);
        }
    }

    fn unalias(self, index: u32) {
        if let Some(cells) = self
            .elements()
            .filter(|cells| (index as usize) < cells.len())
        {
            cells.set(index as usize, None);
        }
    }

    pub(super) fn remove_element(self, vm: &mut Vm, index: u32) {
        let key = Key::index(index);
        if self.elements_kind().is_fast() {
            self.widen_elements(vm, ElementsKind::HoleySmi);
        } else if let Some(found) = self.shape().find(key) {
            self.remove_property(vm, key, found);
        }
        self.unalias(index);
    }

    /// Stores into fast elements, widening and growing them. Fails if they are or must be slow.
    #[inline]
    pub fn try_store_fast(self, vm: &mut Vm, index: usize, value: Value) -> bool {
        let array = self.cast::<Array>();
        let capacity = self.elements().map_or(0, ValueArray::len);
        if index >= capacity && (index >= capacity + LARGEST_GAP || index >= LARGEST_CAPACITY) {
            return false;
        }
        let has_none = self.elements_kind() == ElementsKind::None;
        if has_none && self.shape().is_extensible() && !self.has_flag(Self::READ_ONLY_LENGTH) {
            self.notify_if_watched(vm, Some(Self::elements_watch_key()));
            self.set_elements(Some(vm.roots.empty_array()));
            self.set_elements_kind(ElementsKind::Holey);
        }
        if !self.elements_kind().is_fast() {
            return false;
        }
        // A whole number that arithmetic left as a double need not widen the array.
        let value = value.as_number().map_or(value, Value::number);
        self.widen_elements(vm, ElementsKind::of(value));
        if let Some(array) = array {
            if index > array.length() as usize {
                self.widen_elements(vm, ElementsKind::HoleySmi);
            }
            array.set_raw_length(array.length().max(index as u32 + 1));
        }
        self.reserve_elements(vm, index + 1)
            .set(index, self.elements_kind().encode(value));
        true
    }

    /// The key under which watchers hear that an object has gained elements.
    pub fn elements_watch_key() -> Key {
        Key::index(0)
    }

    #[inline]
    pub(super) fn reserve_elements(self, vm: &mut Vm, needed: usize) -> ValueArray {
        let old = self.elements();
        old.filter(|elements| needed <= elements.len())
            .unwrap_or_else(|| {
                let used = old.map_or(0, ValueArray::len);
                let elements = ValueArray::grown(&mut vm.heap, old, used, needed);
                self.set_elements(Some(elements));
                elements
            })
    }

    /// Changes fast elements to a kind that also holds those of `other`.
    #[inline(always)]
    pub(super) fn widen_elements(self, vm: &mut Vm, other: ElementsKind) {
        let from = self.elements_kind();
        let to = from.union(other);
        if to != from {
            self.change_elements_kind(vm, from, to);
        }
    }

    #[inline]
    fn change_elements_kind(self, vm: &mut Vm, from: ElementsKind, to: ElementsKind) {
        if let Some(elements) = self
            .elements()
            .filter(|_| to.is_double() && !from.is_double())
        {
            for index in 0..elements.len() {
                elements.set(
                    index,
                    elements.get(index).and_then(|value| to.encode(value)),
                );
            }
        }
        vm.report_elements_change(self, from, to);
        self.set_elements_kind(to);
    }

    /// Moves the elements into the shape.
    pub(crate) fn make_elements_slow(self, vm: &mut Vm) {
        let from = self.elements_kind();
        self.become_dictionary(vm, DictionaryCause::SparseElements, None);
        if from > ElementsKind::Frozen {
            return;
        }
        self.notify_if_watched(vm, Some(Self::elements_watch_key()));
        for index in 0..self.elements().map_or(0, ValueArray::len) as u32 {
            if let Some(property) = self.own_element(vm, index) {
                self.add_property(vm, Key::index(index), property);
            }
        }
        vm.report_elements_change(self, from, ElementsKind::Dictionary);
        self.set_elements(None);
        self.set_elements_kind(ElementsKind::Dictionary);
    }
}
