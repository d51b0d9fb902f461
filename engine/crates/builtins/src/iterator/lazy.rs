//! The lazy helpers that read one iterator at a time.

use tickscope_vm::{Args, Array, IteratorRecord, JsResult, List, Value, Vm, WellKnown, name};

use super::helper::{Helper, Operation, Sources};
use super::{call_back, flattenable, not_whole, open, require_count, require_whole, skip};
use crate::support::require_object;

fn helper_over(
    vm: &mut Vm,
    operation: Operation,
    source: IteratorRecord,
    argument: Value,
) -> Helper {
    let sources = Sources::new(vm);
    sources.push(vm, source);
    Helper::new(vm, operation, sources, argument)
}

pub(super) fn with_callback(vm: &mut Vm, args: &Args<'_>, operation: Operation) -> JsResult {
    let (source, callback) = open(vm, args, |vm| args.get(0).to_function(vm))?;
    Ok(helper_over(vm, operation, source, callback.into()).into())
}

pub(super) fn with_limit(vm: &mut Vm, args: &Args<'_>, operation: Operation) -> JsResult {
    let (source, limit) = open(vm, args, |vm| {
        args.get(0)
            .to_number(vm)
            .and_then(|limit| require_count(vm, limit))
    })?;
    let helper = helper_over(vm, operation, source, Value::UNDEFINED);
    helper.set_count(limit);
    Ok(helper.into())
}

fn require_size(vm: &mut Vm, value: Value) -> JsResult<()> {
    match require_whole(vm, value)? {
        size if size.is_infinite() => Err(not_whole(vm, value)),
        size if (1.0..=u32::MAX.into()).contains(&size) => Ok(()),
        _ => Err(vm.range_error(format!("{value:?} is an invalid size"))),
    }
}

pub(super) fn chunks(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (source, ()) = open(vm, args, |vm| require_size(vm, args.get(0)))?;
    Ok(helper_over(vm, Operation::Chunks, source, args.get(0)).into())
}

pub(super) fn windows(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (source, operation) = open(vm, args, |vm| {
        require_size(vm, args.get(0))?;
        let choices = [
            (name!("only-full"), Operation::Windows),
            (name!("allow-partial"), Operation::PartialWindows),
        ];
        super::choose(vm, args.get(1), &choices)
    })?;
    Ok(helper_over(vm, operation, source, args.get(0)).into())
}

pub(super) fn concat(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let items = List::new(&mut vm.heap);
    for &item in args.values {
        require_object(vm, item)?;
        let Some(method) = item.get_method(vm, WellKnown::Iterator)? else {
            return Err(vm.type_error(format!("{item:?} is not iterable")));
        };
        items.extend(&mut vm.heap, &[item, method.into()]);
    }
    let sources = Sources::new(vm);
    let helper = Helper::new(vm, Operation::Concat, sources, Value::UNDEFINED);
    helper.set_values(Some(items));
    Ok(helper.into())
}

pub(super) fn step(vm: &mut Vm, helper: Helper) -> JsResult<Option<Value>> {
    if helper.operation() == Operation::Concat {
        return step_concat(vm, helper);
    }
    let Some(mut source) = helper.sources().get(0) else {
        return Ok(None);
    };
    match helper.operation() {
        Operation::Map => Ok(call_on_next(vm, helper, source)?.map(|(_, result)| result)),
        Operation::Filter => loop {
            match call_on_next(vm, helper, source)? {
                Some((_, result)) if !result.is_truthy() => {}
                found => return Ok(found.map(|(value, _)| value)),
            }
        },
        Operation::Take if helper.count() == 0.0 => source.close(vm).map(|()| None),
        Operation::Take => {
            helper.set_count(helper.count() - 1.0);
            source.step(vm)
        }
        Operation::Drop => {
            while helper.count() > 0.0 {
                helper.set_count(helper.count() - 1.0);
                if !skip(vm, source)? {
                    return Ok(None);
                }
            }
            source.step(vm)
        }
        Operation::FlatMap => step_flat_map(vm, helper, source),
        _ => step_group(vm, helper, source),
    }
}

/// The next value, and what the callback makes of it.
#[inline]
fn call_on_next(
    vm: &mut Vm,
    helper: Helper,
    mut source: IteratorRecord,
) -> JsResult<Option<(Value, Value)>> {
    let Some(value) = source.step(vm)? else {
        return Ok(None);
    };
    let result = call_back(vm, source, helper.argument(), value, helper.count())?;
    helper.set_count(helper.count() + 1.0);
    Ok(Some((value, result)))
}

/// The inner iterator is the second source, so `return` closes it first.
fn step_flat_map(vm: &mut Vm, helper: Helper, outer: IteratorRecord) -> JsResult<Option<Value>> {
    let sources = helper.sources();
    loop {
        if let Some(mut inner) = sources.get(1) {
            if let Some(value) = inner.step(vm).map_err(|thrown| outer.abort(vm, thrown))? {
                return Ok(Some(value));
            }
            sources.pop();
        }
        let Some((_, mapped)) = call_on_next(vm, helper, outer)? else {
            return Ok(None);
        };
        let inner = flattenable(vm, mapped).map_err(|thrown| outer.abort(vm, thrown))?;
        sources.push(vm, inner);
    }
}

/// The next chunk or window.
fn step_group(vm: &mut Vm, helper: Helper, mut source: IteratorRecord) -> JsResult<Option<Value>> {
    let size = helper.argument().to_length(vm)? as usize;
    let previous = helper.values();
    let group = previous.unwrap_or_else(|| List::new(&mut vm.heap));
    group.remove_front(usize::from(previous.is_some()));
    while group.len() < size {
        let Some(value) = source.step(vm)? else {
            helper.sources().end(0);
            let is_wanted =
                helper.operation() != Operation::Windows && previous.is_none() && !group.is_empty();
            return Ok(is_wanted.then(|| Array::from_values(vm, group.as_slice()).into()));
        };
        group.push(&mut vm.heap, value);
    }
    if helper.operation() != Operation::Chunks {
        helper.set_values(Some(group));
    }
    Ok(Some(Array::from_values(vm, group.as_slice()).into()))
}

fn step_concat(vm: &mut Vm, helper: Helper) -> JsResult<Option<Value>> {
    let sources = helper.sources();
    loop {
        if let Some(mut current) = sources.get(0) {
            if let Some(value) = current.step(vm)? {
                return Ok(Some(value));
            }
            sources.pop();
        }
        let item = |offset| helper.values()?.get(2 * helper.count() as usize + offset);
        let (Some(iterable), Some(method)) = (item(0), item(1).and_then(Value::as_function)) else {
            return Ok(None);
        };
        helper.set_count(helper.count() + 1.0);
        let next = IteratorRecord::from_method(vm, iterable, method)?;
        sources.push(vm, next);
    }
}
