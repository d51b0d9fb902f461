//! `Iterator` and its helpers.

mod consume;
mod helper;
mod lazy;
mod zip;

use tickscope_vm::{
    Args, Attributes, Family, IntoKey, Intrinsic, IteratorRecord, JsResult, Native, Object, Thrown,
    Value, Vm, WellKnown, name, object_struct,
};

use crate::support::{require_object, set_ignoring_prototype};
use helper::Operation;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTOR,
        &STATICS,
        &METHODS,
        &WRAPPER_METHODS,
        &helper::METHODS,
    ]
}

static CONSTRUCTOR: [Native; 1] =
    [Native::constructor("Iterator", 0, construct).kept_as(Intrinsic::Iterator)];

static STATICS: [Native; 4] = [
    Native::method("from", 1, from),
    Native::method("concat", 0, lazy::concat),
    Native::method("zip", 1, zip::zip),
    Native::method("zipKeyed", 1, zip::zip_keyed),
];

static METHODS: [Native; 21] = [
    Native::getter("constructor", |vm, _| {
        Ok(vm.intrinsic(Intrinsic::Iterator).into())
    }),
    Native::setter("constructor", |vm, args| {
        set_own(vm, args, name!("constructor"))
    }),
    Native::method("reduce", 1, consume::reduce),
    Native::method("toArray", 0, consume::to_array),
    Native::method("forEach", 1, consume::for_each),
    Native::method("some", 1, |vm, args| {
        Ok(consume::first_giving(vm, args, true)?.is_some().into())
    }),
    Native::method("every", 1, |vm, args| {
        Ok(consume::first_giving(vm, args, false)?.is_none().into())
    }),
    Native::method("find", 1, |vm, args| {
        Ok(consume::first_giving(vm, args, true)?.unwrap_or(Value::UNDEFINED))
    }),
    Native::method("includes", 1, consume::includes),
    Native::method("join", 1, consume::join),
    Native::method("map", 1, |vm, args| {
        lazy::with_callback(vm, args, Operation::Map)
    }),
    Native::method("filter", 1, |vm, args| {
        lazy::with_callback(vm, args, Operation::Filter)
    }),
    Native::method("take", 1, |vm, args| {
        lazy::with_limit(vm, args, Operation::Take)
    }),
    Native::method("drop", 1, |vm, args| {
        lazy::with_limit(vm, args, Operation::Drop)
    }),
    Native::method("flatMap", 1, |vm, args| {
        lazy::with_callback(vm, args, Operation::FlatMap)
    }),
    Native::method("chunks", 1, lazy::chunks),
    Native::method("windows", 1, lazy::windows),
    Native::method("@@iterator", 0, |_, args| Ok(args.this)),
    Native::method("@@dispose", 0, dispose),
    Native::getter("@@toStringTag", |vm, _| {
        Ok(name!("Iterator").string(vm).into())
    }),
    Native::setter("@@toStringTag", |vm, args| {
        set_own(vm, args, WellKnown::ToStringTag)
    }),
];

static WRAPPER_METHODS: [Native; 2] = [
    Native::method("next", 0, wrapper_next),
    Native::method("return", 0, wrapper_return),
];

object_struct! {
    /// What `Iterator.from` makes of an iterator that lacks the helpers.
    struct Wrapper: IteratorWrapper {
        iterator: Value,
        next: Value,
    }
}

fn install(vm: &mut Vm) {
    let prototype = vm.intrinsic(Intrinsic::IteratorPrototype);
    prototype.define_natives(vm, "Iterator.prototype", &METHODS);
    let constructor = CONSTRUCTOR[0].instantiate(vm, "");
    constructor.put(vm, name!("prototype"), prototype, Attributes::FROZEN);
    constructor.define_natives(vm, "Iterator", &STATICS);
    vm.define_global("Iterator", constructor);

    vm.intrinsic(Intrinsic::IteratorWrapperPrototype)
        .define_natives(vm, "Iterator", &WRAPPER_METHODS);
    let helpers = vm.intrinsic(Intrinsic::IteratorHelperPrototype);
    helpers.define_natives(vm, "Iterator Helper", &helper::METHODS);
    helpers.define_tag(vm, "Iterator Helper");
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if args.require_new(vm)? == args.callee {
        return Err(vm.type_error("Abstract class Iterator not directly constructable"));
    }
    let prototype = args.prototype_for(vm, Intrinsic::IteratorPrototype)?;
    Ok(Object::with_prototype(vm, prototype).into())
}

fn set_own(vm: &mut Vm, args: &Args<'_>, key: impl IntoKey) -> JsResult {
    let key = key.into_key(vm);
    set_ignoring_prototype(
        vm,
        args.this,
        Intrinsic::IteratorPrototype,
        key,
        args.get(0),
    )
}

fn dispose(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let Some(method) = args.this.get_method(vm, name!("return"))? {
        method.call(vm, args.this, &[])?;
    }
    Ok(Value::UNDEFINED)
}

fn from(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let source = args.get(0);
    if !source.is_string() {
        require_object(vm, source)?;
    }
    let IteratorRecord { object, next } = iterator_or_itself(vm, source)?;
    if vm
        .intrinsic_function(Intrinsic::Iterator)
        .ordinary_has_instance(vm, object)?
    {
        return Ok(object);
    }
    let prototype = vm.intrinsic(Intrinsic::IteratorWrapperPrototype);
    Ok(Wrapper::create(
        vm,
        prototype,
        WrapperFields {
            iterator: object,
            next,
        },
    )
    .into())
}

fn wrapper_next(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let wrapper = args.this_as::<Wrapper>(vm)?;
    vm.call(wrapper.next(), wrapper.iterator(), &[])
}

fn wrapper_return(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let iterator = args.this_as::<Wrapper>(vm)?.iterator();
    match iterator.get_method(vm, name!("return"))? {
        Some(method) => method.call(vm, iterator, &[]),
        None => Ok(Object::iterator_result(vm, Value::UNDEFINED, true).into()),
    }
}

/// GetIteratorFlattenable, rejecting primitives.
fn flattenable(vm: &mut Vm, source: Value) -> JsResult<IteratorRecord> {
    require_object(vm, source)?;
    iterator_or_itself(vm, source)
}

fn iterator_or_itself(vm: &mut Vm, source: Value) -> JsResult<IteratorRecord> {
    match source.get_method(vm, WellKnown::Iterator)? {
        Some(method) => IteratorRecord::from_method(vm, source, method),
        None => {
            require_object(vm, source).and_then(|iterator| IteratorRecord::direct(vm, iterator))
        }
    }
}

/// How each helper starts: checks the arguments, closing `this` if they are wrong, and only then
/// reads its `next`.
fn open<T>(
    vm: &mut Vm,
    args: &Args<'_>,
    check: impl FnOnce(&mut Vm) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    let iterator = require_object(vm, args.this)?;
    let unopened = IteratorRecord {
        object: args.this,
        next: Value::UNDEFINED,
    };
    let checked = check(vm).map_err(|thrown| unopened.abort(vm, thrown))?;
    Ok((IteratorRecord::direct(vm, iterator)?, checked))
}

/// Calls back with a value and its number, closing the iterator if that throws.
#[inline]
fn call_back(
    vm: &mut Vm,
    iterator: IteratorRecord,
    callback: Value,
    value: Value,
    number: f64,
) -> JsResult {
    vm.call(callback, Value::UNDEFINED, &[value, number.into()])
        .map_err(|thrown| iterator.abort(vm, thrown))
}

/// IteratorStep: whether there was another value, which is not read.
fn skip(vm: &mut Vm, iterator: IteratorRecord) -> JsResult<bool> {
    vm.poll()?;
    let result = vm.call(iterator.next, iterator.object, &[])?;
    Ok(!vm
        .require_iterator_result(result)?
        .get(vm, name!("done"))?
        .is_truthy())
}

/// An argument that must be a whole number or an infinity, without conversion.
fn require_whole(vm: &mut Vm, value: Value) -> JsResult<f64> {
    (value.as_number().filter(|number| number.trunc() == *number))
        .ok_or_else(|| not_whole(vm, value))
}

fn not_whole(vm: &mut Vm, value: Value) -> Thrown {
    vm.type_error(format!("{value:?} is not an integer"))
}

/// A number of values to take or skip, which may be infinite.
fn require_count(vm: &mut Vm, number: f64) -> JsResult<f64> {
    let count = number.trunc();
    if count == f64::INFINITY || (0.0..=tickscope_vm::MAX_SAFE_INTEGER as f64).contains(&count) {
        return Ok(count);
    }
    Err(vm.range_error(format!(
        "{:?} must be positive and a safe integer",
        Value::from(number)
    )))
}

/// An option that is one of some strings, without conversion. The first is the default.
fn choose(
    vm: &mut Vm,
    option: Value,
    choices: &[(&'static tickscope_vm::Name, Operation)],
) -> JsResult<Operation> {
    let chosen = (choices.iter()).find(|(name, _)| {
        option.is_undefined() || Value::from(name.string(vm)).strictly_equals(vm, option)
    });
    chosen
        .map(|&(_, operation)| operation)
        .ok_or_else(|| vm.type_error(format!("{option:?} is not a valid option")))
}
