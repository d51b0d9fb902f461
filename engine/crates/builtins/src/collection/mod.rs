//! `Map` and `Set`.

mod iterator;
mod map;
mod set;
mod table;

use tickscope_vm::{
    Args, Array, Family, Function, Intrinsic, IteratorRecord, JsResult, Name, Native, Object,
    Value, Vm, WellKnown, name,
};

use crate::object::entry_parts;
use crate::support::{SPECIES, alias};
pub use iterator::remaining_entries;
pub use map::MapObject;
pub use set::SetObject;
pub(crate) use table::scramble;
pub use table::{Cursor, HashTable};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTORS,
        &MAP_STATICS,
        &SET_STATICS,
        &map::METHODS,
        &set::METHODS,
        &iterator::MAP_METHODS,
        &iterator::SET_METHODS,
    ]
}

static CONSTRUCTORS: [Native; 2] = [
    Native::constructor("Map", 0, map::construct),
    Native::constructor("Set", 0, set::construct),
];

static MAP_STATICS: [Native; 2] = [Native::method("groupBy", 2, map::group_by), SPECIES];
static SET_STATICS: [Native; 1] = [SPECIES];

fn install(vm: &mut Vm) {
    let map = vm.define_class(
        &CONSTRUCTORS[0],
        Intrinsic::MapPrototype,
        &MAP_STATICS,
        &map::METHODS,
    );
    vm.define_global("Map", map);
    let prototype = vm.intrinsic(Intrinsic::MapPrototype);
    prototype.define_tag(vm, "Map");
    alias(vm, prototype, WellKnown::Iterator, name!("entries"));

    let set = vm.define_class(
        &CONSTRUCTORS[1],
        Intrinsic::SetPrototype,
        &SET_STATICS,
        &set::METHODS,
    );
    vm.define_global("Set", set);
    let prototype = vm.intrinsic(Intrinsic::SetPrototype);
    prototype.define_tag(vm, "Set");
    alias(vm, prototype, name!("keys"), name!("values"));
    alias(vm, prototype, WellKnown::Iterator, name!("values"));

    for (prototype, tag, methods) in [
        (
            Intrinsic::MapIteratorPrototype,
            "Map Iterator",
            &iterator::MAP_METHODS,
        ),
        (
            Intrinsic::SetIteratorPrototype,
            "Set Iterator",
            &iterator::SET_METHODS,
        ),
    ] {
        vm.intrinsic(prototype).define_natives(vm, tag, methods);
        vm.intrinsic(prototype).define_tag(vm, tag);
    }
}

fn adder(vm: &mut Vm, collection: Object, name: &'static Name) -> JsResult<Function> {
    collection.get(vm, name)?.to_function(vm)
}

/// The end of the constructors of `Map` and `WeakMap`.
#[inline]
pub(crate) fn add_entries(vm: &mut Vm, map: Object, iterable: Value) -> JsResult {
    if !iterable.is_nullish() {
        let set = adder(vm, map, name!("set"))?;
        IteratorRecord::from_iterable(vm, iterable)?.for_each(vm, |vm, entry| {
            let arguments = entry_parts(vm, entry)?;
            set.call(vm, map.into(), &arguments).map(drop)
        })?;
    }
    Ok(map.into())
}

/// The end of the constructors of `Set` and `WeakSet`.
#[inline]
pub(crate) fn add_values(vm: &mut Vm, set: Object, iterable: Value) -> JsResult {
    if !iterable.is_nullish() {
        let add = adder(vm, set, name!("add"))?;
        IteratorRecord::from_iterable(vm, iterable)?
            .for_each(vm, |vm, value| add.call(vm, set.into(), &[value]).map(drop))?;
    }
    Ok(set.into())
}

/// GroupBy. `group_for` finds or makes the array for what the callback returned.
pub(crate) fn group_by(
    vm: &mut Vm,
    args: &Args<'_>,
    group_for: &mut dyn FnMut(&mut Vm, Value) -> JsResult<Array>,
) -> JsResult<()> {
    let callback = args.get(1).to_function(vm)?;
    let mut count = 0_u64;
    IteratorRecord::from_iterable(vm, args.get(0))?.for_each(vm, |vm, value| {
        let key = callback.call(vm, Value::UNDEFINED, &[value, count.into()])?;
        count += 1;
        group_for(vm, key)?.push(vm, value);
        Ok(())
    })
}

fn for_each(vm: &mut Vm, args: &Args<'_>, table: HashTable) -> JsResult {
    let callback = args.get(0).to_function(vm)?;
    for (key, value) in table.cursor(vm) {
        vm.poll()?;
        callback.call(vm, args.get(1), &[value, key, args.this])?;
    }
    Ok(Value::UNDEFINED)
}

fn clear(vm: &mut Vm, table: HashTable) -> Value {
    table.clear(vm);
    Value::UNDEFINED
}
