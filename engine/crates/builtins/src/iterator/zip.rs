//! `Iterator.zip` and `Iterator.zipKeyed`.

use tickscope_vm::{
    Args, Array, Attributes, IteratorRecord, JsResult, List, Object, Property, Value, Vm, name,
};

use super::helper::{Helper, Operation, Sources};
use super::{choose, flattenable, skip};
use crate::support::require_object;

/// The mode, and the padding if the mode has any.
fn read_options(vm: &mut Vm, options: Value) -> JsResult<(Operation, Option<Object>)> {
    let Some(options) = options.defined() else {
        return Ok((Operation::ZipShortest, None));
    };
    let options = require_object(vm, options)?;
    let mode = options.get(vm, name!("mode"))?;
    let modes = [
        (name!("shortest"), Operation::ZipShortest),
        (name!("longest"), Operation::ZipLongest),
        (name!("strict"), Operation::ZipStrict),
    ];
    let mode = choose(vm, mode, &modes)?;
    if mode != Operation::ZipLongest {
        return Ok((mode, None));
    }
    let padding = options.get(vm, name!("padding"))?.defined();
    Ok((
        mode,
        padding
            .map(|padding| require_object(vm, padding))
            .transpose()?,
    ))
}

pub(super) fn zip(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    require_object(vm, args.get(0))?;
    let (mode, padding) = read_options(vm, args.get(1))?;
    let sources = Sources::new(vm);
    let mut iterables = IteratorRecord::from_iterable(vm, args.get(0))?;
    while let Some(iterable) = sources.guard(vm, |vm| iterables.step(vm))? {
        let source = sources
            .guard(vm, |vm| flattenable(vm, iterable))
            .map_err(|thrown| iterables.abort(vm, thrown))?;
        sources.push(vm, source);
    }
    let helper = Helper::new(vm, mode, sources, Value::UNDEFINED);
    if let Some(padding) = padding {
        helper.set_values(Some(
            sources.guard(vm, |vm| first_values(vm, padding.into(), sources.len()))?,
        ));
    }
    Ok(helper.into())
}

fn first_values(vm: &mut Vm, iterable: Value, count: usize) -> JsResult<List> {
    let values = List::new(&mut vm.heap);
    let mut iterator = IteratorRecord::from_iterable(vm, iterable)?;
    while values.len() < count {
        match iterator.step(vm)? {
            Some(value) => values.push(&mut vm.heap, value),
            None => return Ok(values),
        }
    }
    iterator.close(vm).map(|()| values)
}

pub(super) fn zip_keyed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let iterables = require_object(vm, args.get(0))?;
    let (mode, padding) = read_options(vm, args.get(1))?;
    let (sources, names) = (Sources::new(vm), List::<Value>::new(&mut vm.heap));
    for key in iterables.own_keys(vm)?.iter() {
        sources.guard(vm, |vm| {
            if iterables
                .get_own_property(vm, key)?
                .is_some_and(Property::is_enumerable)
                && let Some(iterable) = iterables.get(vm, key)?.defined()
            {
                let (source, name) = (flattenable(vm, iterable)?, key.to_value(vm));
                sources.push(vm, source);
                names.push(&mut vm.heap, name);
            }
            Ok(())
        })?;
    }
    let helper = Helper::new(vm, mode, sources, names.into());
    if let Some(padding) = padding {
        let values = List::new(&mut vm.heap);
        for name in names.iter() {
            let key = name.to_key(vm)?;
            let value = sources.guard(vm, |vm| padding.get(vm, key))?;
            values.push(&mut vm.heap, value);
        }
        helper.set_values(Some(values));
    }
    Ok(helper.into())
}

/// Advances one source by `advance`. If that throws, the others are closed.
fn advance_one<T>(
    vm: &mut Vm,
    sources: Sources,
    index: usize,
    advance: fn(&mut Vm, IteratorRecord) -> JsResult<Option<T>>,
) -> JsResult<Option<T>> {
    let Some(source) = sources.get(index) else {
        return Ok(None);
    };
    sources.guard(vm, |vm| {
        let result = advance(vm, source);
        if !matches!(result, Ok(Some(_))) {
            sources.end(index);
        }
        result
    })
}

pub(super) fn step(vm: &mut Vm, helper: Helper) -> JsResult<Option<Value>> {
    let sources = helper.sources();
    let results = List::new(&mut vm.heap);
    let mut any_value = false;
    for index in 0..sources.len() {
        let value = advance_one(vm, sources, index, |vm, mut source| source.step(vm))?;
        match helper.operation() {
            Operation::ZipShortest if value.is_none() => return sources.close(vm).map(|()| None),
            Operation::ZipStrict if value.is_none() => {
                return end_strictly(vm, sources, index).map(|()| None);
            }
            _ => any_value |= value.is_some(),
        }
        let padded = value.or_else(|| helper.values()?.get(index));
        results.push(&mut vm.heap, padded.unwrap_or(Value::UNDEFINED));
    }
    if !any_value {
        return Ok(None);
    }
    let Some(names) = helper.argument().cast::<List>() else {
        return Ok(Some(Array::from_values(vm, results.as_slice()).into()));
    };
    let record = Object::with_prototype(vm, None);
    for (name, value) in names.iter().zip(results.iter()) {
        let key = name.to_key(vm)?;
        record.put(vm, key, value, Attributes::DEFAULT);
    }
    Ok(Some(record.into()))
}

/// Once the source at `ended` has no more values, none may have had or have any.
fn end_strictly(vm: &mut Vm, sources: Sources, ended: usize) -> JsResult<()> {
    for index in 1..sources.len() {
        if ended > 0
            || advance_one(vm, sources, index, |vm, source| {
                Ok(skip(vm, source)?.then_some(()))
            })?
            .is_some()
        {
            return sources.guard(vm, |vm| {
                Err(vm.type_error("Iterators of different lengths in strict mode"))
            });
        }
    }
    Ok(())
}
