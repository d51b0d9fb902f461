//! The internal methods of typed arrays.

use crate::convert::{number_to_string, string_to_number};
use crate::{
    Attributes, Descriptor, Exotic, JsResult, Key, List, Object, Property, TypedArray, Units,
    Value, Vm,
};

/// Whether CanonicalNumericIndexString gives a number.
pub(crate) fn is_numeric(key: Key) -> bool {
    let Some(units) = key.as_name().and_then(crate::JsString::flat_units) else {
        return key.as_index().is_some();
    };
    let may_be_number = matches!(
        units.get(0).map(u8::try_from),
        Some(Ok(b'0'..=b'9' | b'-' | b'I' | b'N'))
    );
    let is = |text: &str| units == Units::Latin1(text.as_bytes());
    may_be_number && (is("-0") || is(&number_to_string(string_to_number(units))))
}

/// The view, and the index that a numeric key names. One that is no array index is never valid.
fn locate(object: Object, key: Key) -> (TypedArray, usize) {
    let view = object.cast().expect("only typed arrays have these methods");
    (
        view,
        key.as_index().map_or(usize::MAX, |index| index as usize),
    )
}

pub(crate) struct TypedArrayMethods;

impl Exotic for TypedArrayMethods {
    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let (view, _) = locate(object, Key::index(0));
        let buffer = view.buffer();
        if view.tracks_length() || buffer.is_resizable() && !buffer.is_shared() {
            return Ok(false);
        }
        object.restrict(vm, None);
        Ok(true)
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
    ) -> JsResult<Option<Property>> {
        let (view, index) = locate(object, key);
        let attributes = if view.buffer().is_immutable() {
            Attributes::ENUMERABLE
        } else {
            Attributes::DEFAULT
        };
        Ok(view
            .element(vm, index)
            .map(|value| Property::data(value, attributes)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        if view.buffer().is_immutable() {
            let current = self.get_own_property(vm, object, key)?;
            return Ok(descriptor.is_compatible(vm, current, false));
        }
        let restricts = [
            descriptor.configurable,
            descriptor.enumerable,
            descriptor.writable,
        ]
        .contains(&Some(false));
        if index >= view.length() || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            view.set_element(vm, index, value)?;
        }
        Ok(true)
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        Ok(index < view.length())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> JsResult<Value> {
        let (view, index) = locate(object, key);
        Ok(view.element(vm, index).unwrap_or(Value::UNDEFINED))
    }

    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        if view.buffer().is_immutable() {
            return Ok(false);
        }
        if receiver == object.into() {
            view.set_element(vm, index, value)?;
        } else if index < view.length() {
            return Object::set_on_receiver(vm, key, value, receiver);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(!self.has_property(vm, object, key)?)
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>> {
        let (view, _) = locate(object, Key::index(0));
        let keys = List::new(&mut vm.heap);
        for index in 0..view.length() as u32 {
            keys.push(&mut vm.heap, Key::index(index));
            vm.poll()?;
        }
        let named = object.ordinary_own_keys(vm);
        keys.extend(&mut vm.heap, named.as_slice());
        Ok(keys)
    }
}
