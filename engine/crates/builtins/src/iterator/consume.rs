//! The helpers that run an iterator at once.

use tickscope_vm::{Args, Array, JsResult, StringBuilder, Value, Vm, name};

use super::{call_back, open, require_count, require_whole};

pub(super) fn reduce(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (iterator, callback) = open(vm, args, |vm| args.get(0).to_function(vm))?;
    let mut accumulator = args.values.get(1).copied();
    let mut count = 0_u64;
    iterator.for_each(vm, |vm, value| {
        accumulator = Some(match accumulator {
            Some(previous) => {
                callback.call(vm, Value::UNDEFINED, &[previous, value, count.into()])?
            }
            None => value,
        });
        count += 1;
        Ok(())
    })?;
    accumulator.ok_or_else(|| vm.type_error("Reduce of a done iterator with no initial value"))
}

pub(super) fn to_array(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (mut iterator, ()) = open(vm, args, |_| Ok(()))?;
    let array = Array::new(vm);
    while let Some(value) = iterator.step(vm)? {
        array.push(vm, value);
    }
    Ok(array.into())
}

/// The first value whose callback result `ends` accepts. The iterator is closed there.
fn search(vm: &mut Vm, args: &Args<'_>, ends: &dyn Fn(Value) -> bool) -> JsResult<Option<Value>> {
    let (mut iterator, callback) = open(vm, args, |vm| args.get(0).to_function(vm))?;
    let mut count = 0.0;
    while let Some(value) = iterator.step(vm)? {
        if ends(call_back(vm, iterator, callback.into(), value, count)?) {
            return iterator.close(vm).map(|()| Some(value));
        }
        count += 1.0;
    }
    Ok(None)
}

pub(super) fn for_each(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    search(vm, args, &|_| false).map(|_| Value::UNDEFINED)
}

/// The first value for which the callback's result is `wanted`, as a boolean.
pub(super) fn first_giving(vm: &mut Vm, args: &Args<'_>, wanted: bool) -> JsResult<Option<Value>> {
    search(vm, args, &|result| result.is_truthy() == wanted)
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (mut iterator, mut to_skip) = open(vm, args, |vm| match args.get(1).defined() {
        Some(count) => require_whole(vm, count).and_then(|count| require_count(vm, count)),
        None => Ok(0.0),
    })?;
    while let Some(value) = iterator.step(vm)? {
        if to_skip > 0.0 {
            to_skip -= 1.0;
        } else if value.same_value_zero(vm, args.get(0)) {
            return iterator.close(vm).map(|()| Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

pub(super) fn join(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (iterator, separator) = open(vm, args, |vm| match args.get(0).defined() {
        Some(separator) => separator.to_js_string(vm),
        None => Ok(name!(",").string(vm)),
    })?;
    let mut text = StringBuilder::new();
    let mut before_next = vm.empty_string();
    iterator.for_each(vm, |vm, value| {
        text.push_string(vm, std::mem::replace(&mut before_next, separator));
        if !value.is_nullish() {
            let piece = value.to_js_string(vm)?;
            text.push_string(vm, piece);
        }
        text.check(vm)
    })?;
    text.finish(vm).map(Value::from)
}
