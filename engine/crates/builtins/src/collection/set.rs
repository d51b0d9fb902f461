//! `Set`.

use tickscope_vm::{
    Args, Function, Intrinsic, IteratorRecord, JsResult, Native, Value, Vm, name, object_struct,
};

use super::iterator::SetIterator;
use super::table::HashTable;
use crate::array::IterationKind;
use crate::support::require_object;

object_struct! {
    pub struct SetObject: Set {
        pub table: HashTable,
    }
}

impl SetObject {
    /// `new Set()`
    pub fn new(vm: &mut Vm) -> Self {
        let table = HashTable::for_set(vm);
        Self::with_table(vm, table)
    }

    fn with_table(vm: &mut Vm, table: HashTable) -> Self {
        Self::create(
            vm,
            vm.intrinsic(Intrinsic::SetPrototype),
            SetObjectFields { table },
        )
    }
}

pub(super) static METHODS: [Native; 15] = [
    Native::method("has", 1, |vm, args| {
        Ok(table(vm, args)?.contains(vm, args.get(0)).into())
    }),
    Native::method("add", 1, |vm, args| {
        table(vm, args)?.add(vm, args.get(0)).map(|()| args.this)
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
    Native::getter("size", |vm, args| Ok(table(vm, args)?.len().into())),
    Native::method("values", 0, |vm, args| {
        iterate(vm, args, IterationKind::Values)
    }),
    Native::method("union", 1, union),
    Native::method("intersection", 1, intersection),
    Native::method("difference", 1, difference),
    Native::method("symmetricDifference", 1, symmetric_difference),
    Native::method("isSubsetOf", 1, is_subset_of),
    Native::method("isSupersetOf", 1, is_superset_of),
    Native::method("isDisjointFrom", 1, is_disjoint_from),
];

#[inline(always)]
fn table(vm: &mut Vm, args: &Args<'_>) -> JsResult<HashTable> {
    args.this_as(vm).map(SetObject::table)
}

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    let prototype = args.prototype_for(vm, Intrinsic::SetPrototype)?;
    let table = HashTable::for_set(vm);
    let set = SetObject::create(vm, prototype, SetObjectFields { table });
    super::add_values(vm, *set, args.get(0))
}

fn iterate(vm: &mut Vm, args: &Args<'_>, yields: IterationKind) -> JsResult {
    table(vm, args).map(|table| SetIterator::over(vm, table, yields))
}

/// The argument of a set operation, which need only look like a set.
#[derive(Clone, Copy)]
struct SetRecord {
    object: Value,
    size: f64,
    has: Function,
    keys: Function,
}

impl SetRecord {
    /// GetSetRecord.
    fn new(vm: &mut Vm, value: Value) -> JsResult<Self> {
        let object = require_object(vm, value)?;
        let size = object.get(vm, name!("size"))?.to_number(vm)?.trunc();
        if size.is_nan() {
            return Err(vm.type_error("The .size property must not be NaN"));
        }
        if size < 0.0 {
            return Err(vm.range_error(format!("'{size}' is an invalid size")));
        }
        let has = object.get(vm, name!("has"))?.to_function(vm)?;
        let keys = object.get(vm, name!("keys"))?.to_function(vm)?;
        Ok(Self {
            object: value,
            size,
            has,
            keys,
        })
    }

    fn has(self, vm: &mut Vm, key: Value) -> JsResult<bool> {
        vm.poll()?;
        Ok(self.has.call(vm, self.object, &[key])?.is_truthy())
    }

    fn keys(self, vm: &mut Vm) -> JsResult<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object, self.keys)
    }

    /// An operation goes through whichever of the two is smaller.
    fn is_at_least_as_large_as(self, table: HashTable) -> bool {
        table.len() as f64 <= self.size
    }

    /// Whether it has every key of the table, or, if `expected` is false, none.
    fn has_each(self, vm: &mut Vm, table: HashTable, expected: bool) -> JsResult<bool> {
        for (key, _) in table.cursor(vm) {
            if self.has(vm, key)? != expected {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the table has every key of it, or, if `expected` is false, none.
    fn is_each_in(self, vm: &mut Vm, table: HashTable, expected: bool) -> JsResult<bool> {
        let mut keys = self.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            if table.contains(vm, key) != expected {
                return keys.close(vm).map(|()| false);
            }
        }
        Ok(true)
    }
}

fn operands(vm: &mut Vm, args: &Args<'_>) -> JsResult<(HashTable, SetRecord)> {
    Ok((table(vm, args)?, SetRecord::new(vm, args.get(0))?))
}

fn union(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    let keys = other.keys(vm)?;
    let result = table.duplicate(vm);
    keys.for_each(vm, |vm, key| result.add(vm, key))?;
    Ok(SetObject::with_table(vm, result).into())
}

fn intersection(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    let result = SetObject::new(vm);
    if other.is_at_least_as_large_as(table) {
        for (key, _) in table.cursor(vm) {
            if other.has(vm, key)? {
                result.table().add(vm, key)?;
            }
        }
    } else {
        let mut keys = other.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            if table.contains(vm, key) {
                result.table().add(vm, key)?;
            }
        }
    }
    Ok(result.into())
}

fn difference(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    let result = table.duplicate(vm);
    if other.is_at_least_as_large_as(table) {
        for (key, _) in result.cursor(vm) {
            if other.has(vm, key)? {
                result.remove(vm, key);
            }
        }
    } else {
        let mut keys = other.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            result.remove(vm, key);
        }
    }
    Ok(SetObject::with_table(vm, result).into())
}

fn symmetric_difference(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    let mut keys = other.keys(vm)?;
    let result = table.duplicate(vm);
    while let Some(key) = keys.step(vm)? {
        if table.contains(vm, key) {
            result.remove(vm, key);
        } else {
            result.add(vm, key)?;
        }
    }
    Ok(SetObject::with_table(vm, result).into())
}

fn is_subset_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    Ok((other.is_at_least_as_large_as(table) && other.has_each(vm, table, true)?).into())
}

fn is_superset_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    Ok((table.len() as f64 >= other.size && other.is_each_in(vm, table, true)?).into())
}

fn is_disjoint_from(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (table, other) = operands(vm, args)?;
    if other.is_at_least_as_large_as(table) {
        return other.has_each(vm, table, false).map(Value::from);
    }
    other.is_each_in(vm, table, false).map(Value::from)
}
