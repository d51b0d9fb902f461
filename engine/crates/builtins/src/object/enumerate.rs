//! The functions of `Object` that go through properties, or make objects from lists.

use tickscope_vm::{
    Args, Array, Attributes, CellKind, IteratorRecord, JsResult, Key, List, Object, Property,
    Value, Vm,
};

pub(super) fn is_enumerable(vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
    Ok(object
        .get_own_property(vm, key)?
        .is_some_and(Property::is_enumerable))
}

pub(crate) fn keys_to_array(vm: &mut Vm, keys: List<Key>, wanted: fn(Key) -> bool) -> JsResult {
    let array = Array::new(vm);
    for key in keys.iter().filter(|&key| wanted(key)) {
        vm.poll()?;
        let name = key.to_value(vm);
        array.push(vm, name);
    }
    Ok(array.into())
}

/// The key and the value of an entry such as `[key, value]`.
pub(crate) fn entry_parts(vm: &mut Vm, entry: Value) -> JsResult<[Value; 2]> {
    let Some(entry) = entry.as_object() else {
        return Err(vm.type_error(format!("Iterator value {entry:?} is not an entry object")));
    };
    Ok([
        crate::array::read(vm, entry, 0)?,
        crate::array::read(vm, entry, 1)?,
    ])
}

/// Visits the enumerable own properties in order: those with symbols last, or not at all.
#[inline]
fn for_each_enumerable(
    vm: &mut Vm,
    object: Object,
    with_symbols: bool,
    mut visit: impl FnMut(&mut Vm, Key, Value) -> JsResult<()>,
) -> JsResult<()> {
    let shape = object.shape();
    let is_listed_by_shape = object.kind() == CellKind::Object
        && object.has_only_named_properties()
        && !shape.is_dictionary()
        && shape.properties().all(|(key, _)| key.as_name().is_some());
    if !is_listed_by_shape {
        for key in object.own_keys(vm)?.iter() {
            vm.poll()?;
            if (with_symbols || key.as_symbol().is_none()) && is_enumerable(vm, object, key)? {
                let value = object.get(vm, key)?;
                visit(vm, key, value)?;
            }
        }
        return Ok(());
    }
    for (key, found) in shape.properties() {
        // A getter, or the visitor, may have changed the object.
        let property = match object.shape() == shape {
            true => Some(object.property_at(found)),
            false => object.ordinary_own_property(vm, key),
        };
        if let Some(property) = property.filter(|property| property.is_enumerable()) {
            let value = property.value_for(vm, object.into())?;
            visit(vm, key, value)?;
        }
    }
    Ok(())
}

pub(super) fn keys(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    if object.has_only_named_properties() {
        let names = object.shape().enumerable_names(vm);
        return Ok(Array::from_packed(vm, names).into());
    }
    let keys = object.enumerable_own_keys(vm)?;
    keys_to_array(vm, keys, |_| true)
}

pub(super) fn values(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let values = Array::with_capacity(vm, object.shape().count() as usize);
    for_each_enumerable(vm, object, false, |vm, _, value| {
        values.push(vm, value);
        Ok(())
    })?;
    Ok(values.into())
}

pub(super) fn entries(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let entries = Array::with_capacity(vm, object.shape().count() as usize);
    for_each_enumerable(vm, object, false, |vm, key, value| {
        let name = key.to_value(vm);
        let entry = Array::from_values(vm, &[name, value]);
        entries.push(vm, entry);
        Ok(())
    })?;
    Ok(entries.into())
}

pub(super) fn assign(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let target = args.get(0).to_object(vm)?;
    for source in args.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        if target.try_assign_all(vm, source).is_some() {
            continue;
        }
        for_each_enumerable(vm, source, true, |vm, key, value| {
            target.set_likely_new(vm, key, value)
        })?;
    }
    Ok(target.into())
}

pub(super) fn from_entries(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = Object::new(vm);
    IteratorRecord::from_iterable(vm, args.get(0))?.for_each(vm, |vm, entry| {
        let [key, value] = entry_parts(vm, entry)?;
        let key = key.to_key(vm)?;
        object.put(vm, key, value, Attributes::DEFAULT);
        Ok(())
    })?;
    Ok(object.into())
}

pub(super) fn group_by(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let groups = Object::with_prototype(vm, None);
    crate::collection::group_by(vm, args, &mut |vm, key| {
        let key = key.to_key(vm)?;
        let known = groups
            .ordinary_own_property(vm, key)
            .and_then(|group| group.value.cast());
        Ok(known.unwrap_or_else(|| {
            let group = Array::new(vm);
            groups.put(vm, key, group, Attributes::DEFAULT);
            group
        }))
    })?;
    Ok(groups.into())
}
