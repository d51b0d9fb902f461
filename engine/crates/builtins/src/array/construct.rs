//! The `Array` constructor, `Array.of` and `Array.from`.

use tickscope_vm::{
    Args, Array, Function, Intrinsic, IteratorRecord, JsResult, Value, Vm, WellKnown,
};

use super::output::Output;
use super::{plain, read};

pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let prototype = args.prototype_for(vm, Intrinsic::ArrayPrototype)?;
    let array = match args.get(0).as_number().filter(|_| args.values.len() == 1) {
        Some(length) if length == f64::from(length as u32) => {
            Array::with_length(vm, length as u64)?
        }
        Some(_) => return Err(vm.range_error("Invalid array length")),
        None => Array::from_values(vm, args.values),
    };
    Ok(array.inheriting_from(vm, prototype).into())
}

pub(super) fn of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let length = args.values.len() as u64;
    let output = Output::constructed_by(vm, args.this, Some(length))?;
    for (index, &value) in (0..).zip(args.values) {
        output.put(vm, index, value)?;
    }
    output.finish(vm, length)
}

/// The optional mapping function of `from` and `fromAsync`.
pub(super) fn mapper(vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<Function>> {
    args.get(1)
        .defined()
        .map(|mapper| mapper.to_function(vm))
        .transpose()
}

pub(super) fn from(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (items, mapper) = (args.get(0), mapper(vm, args)?);
    if items.is_nullish() {
        return Err(vm.type_error(format!("{items:?} is not iterable")));
    }
    if mapper.is_none()
        && args.this == vm.intrinsic(Intrinsic::Array).into()
        && let Some(array) = vm.iterates_by_index(items)
        && let Some(array) =
            plain(*array, array.length().into()).filter(|array| array.elements_kind().is_packed())
    {
        return Ok(array.slice(vm, 0..array.length() as usize, 0).into());
    }
    let put = |vm: &mut Vm, output: Output, index: u64, value: Value| {
        let mapped = match mapper {
            Some(mapper) => mapper.call(vm, args.get(2), &[value, index.into()])?,
            None => value,
        };
        output.put(vm, index, mapped)
    };
    if let Some(method) = items.get_method(vm, WellKnown::Iterator)? {
        let output = Output::constructed_by(vm, args.this, None)?;
        let mut length = 0;
        IteratorRecord::from_method(vm, items, method)?.for_each(vm, |vm, value| {
            length += 1;
            put(vm, output, length - 1, value)
        })?;
        return output.finish(vm, length);
    }
    let source = items.to_object(vm)?;
    let length = source.length_of_array_like(vm)?;
    let output = Output::constructed_by(vm, args.this, Some(length))?;
    for index in 0..length {
        let value = read(vm, source, index)?;
        put(vm, output, index, value)?;
    }
    output.finish(vm, length)
}
