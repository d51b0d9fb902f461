//! The methods that look elements up, or turn them into text.

use std::ops::Range;

use tickscope_vm::{Args, BigInt, JsResult, JsString, StringBuilder, TypedArray, Value, Vm, name};

use super::{absolute_index, element_at, relative_index, validate};

pub(super) fn at(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate(vm, args)?;
    let index = absolute_index(vm, args.get(0), length)?.filter(|&index| index < length);
    Ok(index.map_or(Value::UNDEFINED, |index| element_at(vm, view, index)))
}

/// The first or last index of an element that is strictly equal to `wanted`.
fn search(view: TypedArray, wanted: Value, range: Range<usize>, last: bool) -> Option<usize> {
    let element = view.element_type();
    let end = range.end.min(view.length());
    let (bits, ignored) = if element.is_bigint() {
        let wanted = wanted.cast::<BigInt>()?.to_small()?;
        let stored = if element.is_signed() {
            i128::from(wanted as i64)
        } else {
            i128::from(wanted as u64)
        };
        (stored == wanted).then_some((wanted as u64, 0))?
    } else {
        let wanted = wanted.as_number()?;
        let bits = element.encode_number(wanted);
        let ignored = if wanted == 0.0 && element.is_float() {
            element.sign_bit()
        } else {
            0
        };
        (element.decode_number(bits) == wanted).then_some((bits, ignored))?
    };
    view.find_bits(range.start.min(end)..end, bits, ignored, last)
}

fn index_or_missing(index: Option<usize>) -> JsResult {
    Ok(index.map_or(Value::smi(-1), Value::from))
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate(vm, args)?;
    if length == 0 {
        return Ok(Value::FALSE);
    }
    let start = relative_index(vm, args.get(1), length, 0)?;
    let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
    Ok(Value::boolean(match args.get(0) {
        // Elements that were lost to shrinking read as undefined.
        Value::UNDEFINED => start.max(view.length()) < length,
        wanted if is_nan(wanted) => {
            view.element_type().is_float()
                && (start..length).any(|index| is_nan(element_at(vm, view, index)))
        }
        wanted => search(view, wanted, start..length, false).is_some(),
    }))
}

pub(super) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate(vm, args)?;
    let start = if length == 0 {
        0
    } else {
        relative_index(vm, args.get(1), length, 0)?
    };
    index_or_missing(search(view, args.get(0), start..length, false))
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate(vm, args)?;
    let end = match args.values.get(1) {
        Some(&from) if length > 0 => {
            absolute_index(vm, from, length)?.map_or(0, |last| length.min(last + 1))
        }
        _ => length,
    };
    index_or_missing(search(view, args.get(0), 0..end, true))
}

fn join_with(
    vm: &mut Vm,
    view: TypedArray,
    length: usize,
    separator: JsString,
    convert: &dyn Fn(&mut Vm, Value) -> JsResult,
) -> JsResult {
    let mut text = StringBuilder::new();
    for index in 0..length {
        vm.poll()?;
        text.check(vm)?;
        if index > 0 {
            text.push_string(vm, separator);
        }
        if let Some(element) = view.element(vm, index) {
            let piece = convert(vm, element)?.to_js_string(vm)?;
            text.push_string(vm, piece);
        }
    }
    text.finish(vm).map(Value::from)
}

pub(super) fn join(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate(vm, args)?;
    let separator = match args.get(0).defined() {
        Some(separator) => separator.to_js_string(vm)?,
        None => name!(",").string(vm),
    };
    join_with(vm, view, length, separator, &|_, element| Ok(element))
}

pub(super) fn to_locale_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (view, length) = validate(vm, args)?;
    let separator = name!(",").string(vm);
    let locale_and_options = [args.get(0), args.get(1)];
    join_with(vm, view, length, separator, &|vm, element| {
        element.invoke(vm, name!("toLocaleString"), &locale_and_options)
    })
}
