//! `Array`.
//!
//! Every method takes any object with a length. Most first try a fast path on the elements of a
//! [plain](Array::is_plain) array, and must look again after anything that can run JavaScript.

mod callback;
mod construct;
mod copy;
mod from_async;
mod iterator;
mod join;
mod mutate;
mod output;
mod search;
mod sort;

use tickscope_vm::{
    Args, Array, Attributes, Family, IntoKey, Intrinsic, JsResult, MAX_SAFE_INTEGER, Native,
    Object, Value, Vm, WellKnown, name,
};

use crate::support::{SPECIES, alias, coerce_this};
pub(crate) use iterator::ArrayIterator;
pub use iterator::IterationKind;
pub(crate) use sort::sorted_order;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTOR,
        &STATICS,
        &METHODS,
        &iterator::METHODS,
        &from_async::CONTINUATIONS,
    ]
}

static CONSTRUCTOR: [Native; 1] =
    [Native::constructor("Array", 1, construct::construct).kept_as(Intrinsic::Array)];

static STATICS: [Native; 5] = [
    Native::method("isArray", 1, |vm, args| {
        args.get(0).is_array(vm).map(Value::from)
    }),
    Native::method("from", 1, construct::from),
    Native::method("fromAsync", 1, from_async::from_async),
    Native::method("of", 0, construct::of),
    SPECIES.kept_as(Intrinsic::ArraySpeciesGetter),
];

static METHODS: [Native; 38] = [
    Native::method("at", 1, search::at),
    Native::method("concat", 1, copy::concat),
    Native::method("copyWithin", 2, mutate::copy_within),
    Native::method("fill", 1, mutate::fill),
    Native::method("find", 1, callback::find),
    Native::method("findIndex", 1, callback::find_index),
    Native::method("findLast", 1, callback::find_last),
    Native::method("findLastIndex", 1, callback::find_last_index),
    Native::method("lastIndexOf", 1, search::last_index_of),
    Native::method("pop", 0, mutate::pop),
    Native::method("push", 1, mutate::push),
    Native::method("reverse", 0, mutate::reverse),
    Native::method("shift", 0, mutate::shift),
    Native::method("unshift", 1, mutate::unshift),
    Native::method("slice", 2, copy::slice),
    Native::method("sort", 1, sort::sort),
    Native::method("splice", 2, mutate::splice),
    Native::method("includes", 1, search::includes),
    Native::method("indexOf", 1, search::index_of),
    Native::method("join", 1, join::join),
    Native::method("keys", 0, |vm, args| iterate(vm, args, IterationKind::Keys)),
    Native::method("entries", 0, |vm, args| {
        iterate(vm, args, IterationKind::Entries)
    }),
    Native::method("values", 0, |vm, args| {
        iterate(vm, args, IterationKind::Values)
    })
    .kept_as(Intrinsic::ArrayPrototypeValues),
    Native::method("forEach", 1, callback::for_each),
    Native::method("filter", 1, callback::filter),
    Native::method("flat", 0, copy::flat),
    Native::method("flatMap", 1, copy::flat_map),
    Native::method("map", 1, callback::map),
    Native::method("every", 1, |vm, args| {
        Ok((!callback::any_gives(vm, args, false)?).into())
    }),
    Native::method("some", 1, |vm, args| {
        Ok(callback::any_gives(vm, args, true)?.into())
    }),
    Native::method("reduce", 1, |vm, args| {
        callback::reduce(vm, args, Direction::Forward)
    }),
    Native::method("reduceRight", 1, |vm, args| {
        callback::reduce(vm, args, Direction::Backward)
    }),
    Native::method("toReversed", 0, copy::to_reversed),
    Native::method("toSorted", 1, sort::to_sorted),
    Native::method("toSpliced", 2, copy::to_spliced),
    Native::method("with", 2, copy::with),
    Native::method("toLocaleString", 0, join::to_locale_string),
    Native::method("toString", 0, join::to_string).kept_as(Intrinsic::ArrayPrototypeToString),
];

const UNSCOPABLES: [&str; 16] = [
    "at",
    "copyWithin",
    "entries",
    "fill",
    "find",
    "findIndex",
    "findLast",
    "findLastIndex",
    "flat",
    "flatMap",
    "includes",
    "keys",
    "toReversed",
    "toSorted",
    "toSpliced",
    "values",
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::ArrayPrototype,
        &STATICS,
        &METHODS,
    );
    vm.define_global("Array", constructor);
    let prototype = vm.intrinsic(Intrinsic::ArrayPrototype);
    alias(vm, prototype, WellKnown::Iterator, name!("values"));
    let unscopables = Object::with_prototype(vm, None);
    for name in UNSCOPABLES {
        unscopables.put(vm, name, true, Attributes::DEFAULT);
    }
    prototype.put(
        vm,
        WellKnown::Unscopables,
        unscopables,
        Attributes::CONFIGURABLE,
    );

    let iterators = vm.intrinsic(Intrinsic::ArrayIteratorPrototype);
    iterators.define_natives(vm, "Array Iterator", &iterator::METHODS);
    iterators.define_tag(vm, "Array Iterator");
}

fn iterate(vm: &mut Vm, args: &Args<'_>, kind: IterationKind) -> JsResult {
    let object = coerce_this(vm, args.this)?;
    Ok(ArrayIterator::new(vm, object, kind).into())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forward,
    Backward,
}

impl Direction {
    #[inline(always)]
    fn indices(self, length: u64) -> impl Iterator<Item = u64> {
        (0..length).map(move |step| {
            if self == Self::Forward {
                step
            } else {
                length - 1 - step
            }
        })
    }
}

/// `this` as an object, and its length.
#[inline(always)]
fn receiver(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Object, u64)> {
    let object = coerce_this(vm, args.this)?;
    Ok((object, object.length_of_array_like(vm)?))
}

/// The object, if it is a plain array that still has the length which was read earlier.
#[inline(always)]
fn plain(object: Object, length: u64) -> Option<Array> {
    object
        .cast::<Array>()
        .filter(|array| array.is_plain() && u64::from(array.length()) == length)
}

/// Get of an index. It polls unless the element is a fast one.
#[inline(always)]
pub(crate) fn read(vm: &mut Vm, object: Object, index: u64) -> JsResult {
    match object.fast_element(index as usize) {
        Some(value) => Ok(value),
        None => read_slowly(vm, object, index),
    }
}

#[inline(never)]
fn read_slowly(vm: &mut Vm, object: Object, index: u64) -> JsResult {
    vm.poll()?;
    object.get(vm, index)
}

/// HasProperty of an index, and then Get. It polls as `read` does.
#[inline(always)]
fn read_present(vm: &mut Vm, object: Object, index: u64) -> JsResult<Option<Value>> {
    match object.fast_element(index as usize) {
        Some(value) => Ok(Some(value)),
        None => read_present_slowly(vm, object, index),
    }
}

#[inline(never)]
fn read_present_slowly(vm: &mut Vm, object: Object, index: u64) -> JsResult<Option<Value>> {
    vm.poll()?;
    let key = index.into_key(vm);
    if !object.has_property(vm, key)? {
        return Ok(None);
    }
    object.get(vm, key).map(Some)
}

/// Set of an index, or DeletePropertyOrThrow for a hole. It polls.
fn write(vm: &mut Vm, object: Object, index: u64, value: Option<Value>) -> JsResult<()> {
    vm.poll()?;
    match value {
        Some(value) => object.set(vm, index, value),
        None => object.delete_or_throw(vm, index),
    }
}

fn set_length(vm: &mut Vm, object: Object, length: u64) -> JsResult<()> {
    object.set(vm, name!("length"), length)
}

/// Throws the TypeError for an array-like that would grow past 2^53 − 1 elements.
fn check_growth(vm: &mut Vm, length: u64) -> JsResult<()> {
    if length > MAX_SAFE_INTEGER {
        return Err(vm.type_error("Invalid array length"));
    }
    Ok(())
}
