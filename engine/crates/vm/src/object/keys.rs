//! Listing an object's keys.

use crate::heap::{List, ValueArray};
use crate::{
    Array, Attributes, ElementsKind, IntoKey, JsResult, Key, Object, Shape, StringWrapper, Vm, name,
};

impl Shape {
    /// The enumerable keys that are strings and not indices, as values. Do not change the array.
    pub fn enumerable_names(self, vm: &mut Vm) -> ValueArray {
        self.enumerable_keys().unwrap_or_else(|| {
            let names = || {
                self.properties()
                    .filter(|(_, found)| found.attributes.contains(Attributes::ENUMERABLE))
                    .filter_map(|(key, _)| key.as_name())
            };
            let array = ValueArray::new(&mut vm.heap, names().count());
            for (index, name) in names().enumerate() {
                array.set(index, crate::Value::from(name));
            }
            self.set_enumerable_keys(Some(array));
            array
        })
    }
}

impl Object {
    /// Ascending.
    pub(super) fn element_indices(self) -> Vec<u32> {
        if self.elements_kind() <= ElementsKind::Frozen {
            let elements = self.elements().map_or(&[][..], ValueArray::as_slice);
            return (0..)
                .zip(elements)
                .filter_map(|(index, element)| element.map(|_| index))
                .collect();
        }
        let characters = self
            .cast::<StringWrapper>()
            .map_or(0, |wrapper| wrapper.value().len());
        let stored = self
            .shape()
            .properties()
            .filter_map(|(key, _)| key.as_index());
        let mut indices: Vec<u32> = (0..characters as u32).chain(stored).collect();
        indices.sort_unstable();
        indices
    }

    /// OrdinaryOwnPropertyKeys.
    pub fn ordinary_own_keys(self, vm: &mut Vm) -> List<Key> {
        self.materialize_function(vm);
        let keys = List::new(&mut vm.heap);
        for index in self.element_indices() {
            keys.push(&mut vm.heap, Key::index(index));
        }
        if self.cast::<Array>().is_some() {
            let length = name!("length").into_key(vm);
            keys.push(&mut vm.heap, length);
        }
        let stored = || self.shape().properties().map(|(key, _)| key);
        let names = stored().filter(|key| key.as_name().is_some());
        let symbols = stored().filter(|key| key.as_symbol().is_some() && !key.is_private());
        for key in names.chain(symbols) {
            keys.push(&mut vm.heap, key);
        }
        keys
    }

    /// Whether [`Shape::enumerable_names`] lists all its enumerable own string keys.
    #[inline]
    pub fn has_only_named_properties(self) -> bool {
        self.elements_kind() == ElementsKind::None
    }

    /// The enumerable own string keys, as `Object.keys` finds them.
    pub fn enumerable_own_keys(self, vm: &mut Vm) -> JsResult<List<Key>> {
        let enumerable = List::new(&mut vm.heap);
        for key in self
            .own_keys(vm)?
            .iter()
            .filter(|key| key.as_symbol().is_none())
        {
            if self
                .get_own_property(vm, key)?
                .is_some_and(|property| property.is_enumerable())
            {
                enumerable.push(&mut vm.heap, key);
            }
        }
        Ok(enumerable)
    }
}
