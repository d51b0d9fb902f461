//! `WeakMap` and `WeakSet`.

use tickscope_vm::{Args, Intrinsic, JsResult, Native, Value, Vm, object_struct};

use super::require_weak;
use super::table::{WeakKey, WeakTable};
use crate::collection::{add_entries, add_values};

object_struct! { struct WeakMap: WeakMap { table: WeakTable, } }
object_struct! { struct WeakSet: WeakSet { table: WeakTable, } }

pub(super) static MAP_METHODS: [Native; 6] = [
    Native::method("delete", 1, |vm, args| {
        Ok(remove(map_table(vm, args)?, args))
    }),
    Native::method("get", 1, |vm, args| {
        Ok(get(map_table(vm, args)?, args).unwrap_or(Value::UNDEFINED))
    }),
    Native::method("set", 2, set),
    Native::method("has", 1, |vm, args| {
        Ok(get(map_table(vm, args)?, args).is_some().into())
    }),
    Native::method("getOrInsert", 2, get_or_insert),
    Native::method("getOrInsertComputed", 2, get_or_insert_computed),
];

pub(super) static SET_METHODS: [Native; 3] = [
    Native::method("delete", 1, |vm, args| {
        Ok(remove(set_table(vm, args)?, args))
    }),
    Native::method("has", 1, |vm, args| {
        Ok(get(set_table(vm, args)?, args).is_some().into())
    }),
    Native::method("add", 1, add),
];

pub(super) fn construct_map(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let prototype = args.prototype_for(vm, Intrinsic::WeakMapPrototype)?;
    let table = WeakTable::new(vm);
    let map = WeakMap::create(vm, prototype, WeakMapFields { table });
    add_entries(vm, *map, args.get(0))
}

pub(super) fn construct_set(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let prototype = args.prototype_for(vm, Intrinsic::WeakSetPrototype)?;
    let table = WeakTable::new(vm);
    let set = WeakSet::create(vm, prototype, WeakSetFields { table });
    add_values(vm, *set, args.get(0))
}

fn map_table(vm: &mut Vm, args: &Args<'_>) -> JsResult<WeakTable> {
    args.this_as(vm).map(WeakMap::table)
}

fn set_table(vm: &mut Vm, args: &Args<'_>) -> JsResult<WeakTable> {
    args.this_as(vm).map(WeakSet::table)
}

fn map_table_and_key(vm: &mut Vm, args: &Args<'_>) -> JsResult<(WeakTable, WeakKey)> {
    Ok((
        map_table(vm, args)?,
        require_weak(vm, args.get(0), "as weak map key")?,
    ))
}

#[inline]
fn get(table: WeakTable, args: &Args<'_>) -> Option<Value> {
    table.get(WeakKey::new(args.get(0))?)
}

fn remove(table: WeakTable, args: &Args<'_>) -> Value {
    WeakKey::new(args.get(0))
        .and_then(|key| table.remove(key))
        .is_some()
        .into()
}

fn set(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, key) = map_table_and_key(vm, args)?;
    table.insert(vm, key, args.get(1));
    Ok(args.this)
}

fn add(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let table = set_table(vm, args)?;
    let key = require_weak(vm, args.get(0), "in weak set")?;
    table.insert(vm, key, Value::TRUE);
    Ok(args.this)
}

fn get_or_insert(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, key) = map_table_and_key(vm, args)?;
    Ok(table.get(key).unwrap_or_else(|| {
        table.insert(vm, key, args.get(1));
        args.get(1)
    }))
}

fn get_or_insert_computed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, key) = map_table_and_key(vm, args)?;
    let callback = args.get(1).to_function(vm)?;
    if let Some(existing) = table.get(key) {
        return Ok(existing);
    }
    let value = callback.call(vm, Value::UNDEFINED, &[key.value()])?;
    table.insert(vm, key, value);
    Ok(value)
}
