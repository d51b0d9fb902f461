//! The methods that move elements about. Converting an argument can detach or shrink the buffer, so
//! each reads the length again after the last conversion.

use tickscope_vm::{Args, Array, Function, JsResult, Object, TypedArray, Value, Vm};

use super::construct::species_create;
use super::{
    absolute_index, element_at, relative_index, this, validate, validate_for_writing,
    validated_length,
};
use crate::array::sorted_order;
use crate::buffer::require_mutable;

pub(super) fn require_same_content(
    vm: &mut Vm,
    left: TypedArray,
    right: TypedArray,
) -> JsResult<()> {
    if left.element_type().is_bigint() != right.element_type().is_bigint() {
        return Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"));
    }
    Ok(())
}

/// Gets the first `length` elements of `source`, and sets them from index `start` on.
pub(super) fn copy_array_like(
    vm: &mut Vm,
    target: TypedArray,
    start: usize,
    source: Object,
    length: usize,
) -> JsResult<()> {
    let fits = start + length <= target.length();
    let mut done = 0;
    if let Some(view) = source.cast::<TypedArray>()
        && fits
        && length <= view.length()
        && view.buffer() != target.buffer()
        && view.element_type().is_bigint() == target.element_type().is_bigint()
    {
        target.copy_from(start, view, 0..length);
        return Ok(());
    }
    if let Some(values) = source
        .cast()
        .and_then(Array::fast_values)
        .filter(|_| fits && !target.element_type().is_bigint())
    {
        done = copy_leading_numbers(target, start, &values[..length.min(values.len())]);
    }
    for index in done..length {
        vm.poll()?;
        let value = source.get(vm, index)?;
        target.set_element(vm, start + index, value)?;
    }
    Ok(())
}

/// Copies values up to the first that is not a number, and says how many those were.
fn copy_leading_numbers(target: TypedArray, start: usize, values: &[Option<Value>]) -> usize {
    let mut batch = [0.0; 32];
    let mut done = 0;
    for chunk in values.chunks(batch.len()) {
        let numbers = chunk
            .iter()
            .map_while(|value| value.and_then(Value::as_number));
        let count = batch
            .iter_mut()
            .zip(numbers)
            .map(|(slot, number)| *slot = number)
            .count();
        target.write_numbers(start + done, &batch[..count]);
        done += count;
        if count < chunk.len() {
            break;
        }
    }
    done
}

pub(super) fn set(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let target = this(vm, args)?;
    require_mutable(vm, args, target.buffer())?;
    let offset = args.get(1).to_integer(vm)?;
    let out_of_bounds = |vm: &mut Vm| vm.range_error("offset is out of bounds");
    if offset < 0.0 {
        return Err(out_of_bounds(vm));
    }
    let room = validated_length(vm, args, target)? as f64 - offset;
    let Some(mut source) = args.get(0).cast::<TypedArray>() else {
        let source = args.get(0).to_object(vm)?;
        let length = source.length_of_array_like(vm)?;
        if length as f64 > room {
            return Err(out_of_bounds(vm));
        }
        copy_array_like(vm, target, offset as usize, source, length as usize)?;
        return Ok(Value::UNDEFINED);
    };
    let length = validated_length(vm, args, source)?;
    require_same_content(vm, target, source)?;
    if length as f64 > room {
        return Err(out_of_bounds(vm));
    }
    if source.element_type() != target.element_type()
        && source.buffer().storage() == target.buffer().storage()
    {
        source = source.duplicate(vm)?;
    }
    target.copy_from(offset as usize, source, 0..length);
    Ok(Value::UNDEFINED)
}

pub(super) fn copy_within(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate_for_writing(vm, args)?;
    let to = relative_index(vm, args.get(0), length, 0)?;
    let from = relative_index(vm, args.get(1), length, 0)?;
    let end = relative_index(vm, args.get(2), length, length)?;
    let count = end.saturating_sub(from).min(length - to);
    if count > 0
        && let Some(room) = validated_length(vm, args, view)?.checked_sub(to.max(from))
    {
        view.copy_from(to, view, from..from + count.min(room));
    }
    Ok(view.into())
}

pub(super) fn fill(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate_for_writing(vm, args)?;
    let bits = view.element_type().encode(vm, args.get(0))?;
    let start = relative_index(vm, args.get(1), length, 0)?;
    let end = relative_index(vm, args.get(2), length, length)?;
    let end = end.min(validated_length(vm, args, view)?);
    view.fill(start.min(end)..end, bits);
    Ok(view.into())
}

pub(super) fn slice(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (source, length) = validate(vm, args)?;
    let start = relative_index(vm, args.get(0), length, 0)?;
    let end = relative_index(vm, args.get(1), length, length)?;
    let target = species_create(vm, args, source, end.saturating_sub(start))?;
    if end <= start {
        return Ok(target.into());
    }
    let end = end.min(validated_length(vm, args, source)?);
    if source.buffer().storage() != target.buffer().storage() {
        target.copy_from(0, source, start.min(end)..end);
        return Ok(target.into());
    }
    // A species constructor has made them overlap, and the spec copies upwards one at a time.
    for index in start..end {
        vm.poll()?;
        if source.element_type() == target.element_type() {
            target.copy_from(index - start, source, index..index + 1);
        } else {
            let value = element_at(vm, source, index);
            target.set_element(vm, index - start, value)?;
        }
    }
    Ok(target.into())
}

pub(super) fn reverse(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    validate_for_writing(vm, args)?.0.reverse();
    Ok(args.this)
}

pub(super) fn to_reversed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let copy = validate(vm, args)?.0.duplicate(vm)?;
    copy.reverse();
    Ok(copy.into())
}

pub(super) fn with(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (source, length) = validate(vm, args)?;
    let index = absolute_index(vm, args.get(0), length)?;
    let bits = source.element_type().encode(vm, args.get(1))?;
    let index = index
        .filter(|&index| index < source.length())
        .ok_or_else(|| vm.range_error("Invalid typed array index"))?;
    let copy = TypedArray::allocate(vm, source.element_type(), length as u64)?;
    let kept = length.min(source.length());
    copy.copy_from(0, source, 0..kept);
    if kept < length {
        let missing = source.element_type().encode(vm, Value::UNDEFINED)?;
        copy.fill(kept..length, missing);
    }
    copy.store_bits(index, bits);
    Ok(copy.into())
}

fn comparator(vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<Function>> {
    let Some(value) = args.get(0).defined() else {
        return Ok(None);
    };
    (value.as_function().map(Some)).ok_or_else(|| {
        vm.type_error("The comparison function must be either a function or undefined")
    })
}

fn sort_with(vm: &mut Vm, view: TypedArray, comparator: Option<Function>) -> JsResult {
    let Some(comparator) = comparator else {
        view.sort(vm)?;
        return Ok(view.into());
    };
    // The comparator may do anything to the view, but cannot reach the copy.
    let copy = view.duplicate(vm)?;
    // The order and its scratch space lie outside the heap, so the limit would not notice them.
    if !vm.heap.could_hold(8 * copy.length()) {
        return Err(vm.range_error("Custom comparefn not supported for huge TypedArrays"));
    }
    let order = sorted_order(vm, copy.length(), &mut |vm, left, right| {
        let pair = [
            element_at(vm, copy, left as usize),
            element_at(vm, copy, right as usize),
        ];
        Ok(comparator
            .call(vm, Value::UNDEFINED, &pair)?
            .to_number(vm)?
            < 0.0)
    })?;
    view.copy_in_order(copy, &order);
    Ok(view.into())
}

pub(super) fn sort(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let comparator = comparator(vm, args)?;
    let (view, _) = validate_for_writing(vm, args)?;
    sort_with(vm, view, comparator)
}

pub(super) fn to_sorted(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let comparator = comparator(vm, args)?;
    let copy = validate(vm, args)?.0.duplicate(vm)?;
    sort_with(vm, copy, comparator)
}
