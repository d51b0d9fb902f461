//! `Map`.

use tickscope_vm::{Args, Array, Intrinsic, JsResult, Native, Object, Value, Vm, object_struct};

use super::iterator::MapIterator;
use super::table::{HashTable, canonical};
use crate::array::IterationKind;

object_struct! {
    pub struct MapObject: Map {
        pub table: HashTable,
    }
}

impl MapObject {
    /// `new Map()`
    pub fn new(vm: &mut Vm) -> Self {
        Self::inheriting_from(vm, vm.intrinsic(Intrinsic::MapPrototype))
    }

    fn inheriting_from(vm: &mut Vm, prototype: Object) -> Self {
        let table = HashTable::for_map(vm);
        Self::create(vm, prototype, MapObjectFields { table })
    }
}

pub(super) static METHODS: [Native; 12] = [
    Native::method("get", 1, |vm, args| {
        Ok(table(vm, args)?
            .get(vm, args.get(0))
            .unwrap_or(Value::UNDEFINED))
    }),
    Native::method("set", 2, set),
    Native::method("has", 1, |vm, args| {
        Ok(table(vm, args)?.contains(vm, args.get(0)).into())
    }),
    Native::method("delete", 1, |vm, args| {
        Ok(table(vm, args)?.remove(vm, args.get(0)).into())
    }),
    Native::method("clear", 0, |vm, args| {
        table(vm, args).map(|table| super::clear(vm, table))
    }),
    Native::method("entries", 0, |vm, args| {
        iterate(vm, args, IterationKind::Entries)
    }),
    Native::method("forEach", 1, |vm, args| {
        table(vm, args).and_then(|table| super::for_each(vm, args, table))
    }),
    Native::method("keys", 0, |vm, args| iterate(vm, args, IterationKind::Keys)),
    Native::getter("size", |vm, args| Ok(table(vm, args)?.len().into())),
    Native::method("values", 0, |vm, args| {
        iterate(vm, args, IterationKind::Values)
    }),
    Native::method("getOrInsert", 2, get_or_insert),
    Native::method("getOrInsertComputed", 2, get_or_insert_computed),
];

#[inline(always)]
fn table(vm: &mut Vm, args: &Args<'_>) -> JsResult<HashTable> {
    args.this_as(vm).map(MapObject::table)
}

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let prototype = args.prototype_for(vm, Intrinsic::MapPrototype)?;
    let map = MapObject::inheriting_from(vm, prototype);
    super::add_entries(vm, *map, args.get(0))
}

pub(super) fn group_by(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let groups = MapObject::new(vm);
    super::group_by(vm, args, &mut |vm, key| {
        if let Some(group) = groups.table().get(vm, key).and_then(Value::cast) {
            return Ok(group);
        }
        let group = Array::new(vm);
        groups.table().insert(vm, key, group.into())?;
        Ok(group)
    })?;
    Ok(groups.into())
}

fn set(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    table(vm, args)?.insert(vm, args.get(0), args.get(1))?;
    Ok(args.this)
}

fn iterate(vm: &mut Vm, args: &Args<'_>, yields: IterationKind) -> JsResult {
    table(vm, args).map(|table| MapIterator::over(vm, table, yields))
}

fn get_or_insert(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, key, value) = (table(vm, args)?, args.get(0), args.get(1));
    match table.get(vm, key) {
        Some(existing) => Ok(existing),
        None => table.insert(vm, key, value).map(|()| value),
    }
}

fn get_or_insert_computed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, key) = (table(vm, args)?, canonical(args.get(0)));
    let callback = args.get(1).to_function(vm)?;
    if let Some(existing) = table.get(vm, key) {
        return Ok(existing);
    }
    let value = callback.call(vm, Value::UNDEFINED, &[key])?;
    table.insert(vm, key, value).map(|()| value)
}
