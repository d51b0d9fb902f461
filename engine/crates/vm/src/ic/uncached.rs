//! Names and symbols of plain objects, for a site that has given up caching them.

use crate::heap::CellKind;
use crate::{Attributes, Key, Object, Value, Vm};

/// The value, if only plain objects and no getter decide it.
#[inline(always)]
pub(super) fn read(receiver: Value, key: Key) -> Option<Value> {
    let mut object = receiver.as_object().filter(|_| key.as_index().is_none())?;
    while object.kind() == CellKind::Object {
        if let Some(found) = object.shape().find(key) {
            let is_data = !found.attributes.contains(Attributes::ACCESSOR);
            return object.slot(found.place).filter(|_| is_data);
        }
        match object.prototype() {
            Some(prototype) => object = prototype,
            None => return Some(Value::UNDEFINED),
        }
    }
    None
}

/// Assigns to a writable property that a plain object has already.
#[inline(always)]
pub(super) fn overwrite(vm: &mut Vm, target: Value, key: Key, value: Value) -> Option<()> {
    let is_plain = |object: &Object| object.kind() == CellKind::Object && key.as_index().is_none();
    let object = target.as_object().filter(is_plain)?;
    let found = object.shape().find(key)?;
    let is_writable = found.attributes.contains(Attributes::WRITABLE);
    is_writable.then(|| object.write_property(vm, key, found, value))
}
