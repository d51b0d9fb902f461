//! Makes parsed objects in one step, by remembering the shape that each list of keys leads to.

use tickscope_vm::heap::ValueArray;
use tickscope_vm::{Attributes, Intrinsic, JsResult, Key, Object, Shape, Value, Vm};

const CACHED_SHAPES: usize = 256;
/// An object with more keys than this is a table rather than a record.
const MOST_KEYS: usize = 128;

pub(super) fn install_cache(vm: &mut Vm) {
    let cache = ValueArray::new(&mut vm.heap, CACHED_SHAPES);
    vm.realm().set(Intrinsic::JsonShapes, cache);
}

/// Of two equal keys, the later gives the value.
pub(super) fn create_object(vm: &mut Vm, keys: &[Key], values: &[Value]) -> JsResult<Object> {
    if let Some(shape) = shape_for(vm, keys) {
        return Ok(Object::with_values(vm, shape, values));
    }
    let object = Object::new(vm);
    for (&key, &value) in keys.iter().zip(values) {
        vm.poll()?;
        object.put(vm, key, value, Attributes::DEFAULT);
    }
    Ok(object)
}

/// `None` unless the keys are a few distinct names.
#[inline]
fn shape_for(vm: &mut Vm, keys: &[Key]) -> Option<Shape> {
    if keys.len() > MOST_KEYS {
        return None;
    }
    let cache: ValueArray = vm.realm().typed(Intrinsic::JsonShapes);
    let hash = keys.iter().fold(0u32, |hash, key| {
        (hash ^ key.identity()).wrapping_mul(0x9e37_79b9)
    });
    let slot = (hash >> (u32::BITS - CACHED_SHAPES.ilog2())) as usize;
    if let Some(shape) = cache.get(slot).and_then(Value::cast::<Shape>) {
        let names = keys.iter().map(|key| key.as_name().map(Value::from));
        if shape
            .enumerable_names(vm)
            .as_slice()
            .iter()
            .copied()
            .eq(names)
        {
            return Some(shape);
        }
    }
    let is_new_name =
        |(index, key): (usize, &Key)| key.as_name().is_some() && !keys[..index].contains(key);
    keys.iter().enumerate().all(is_new_name).then(|| {
        let shape = vm.literal_shape(keys);
        cache.set(slot, Value::from(shape));
        shape
    })
}
