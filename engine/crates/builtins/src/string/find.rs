//! Methods that look for one string in another.

use tickscope_vm::{Args, JsResult, JsString, Value, Vm};

use super::search::{find, find_last};
use super::{this_string, to_clamped_position};
use crate::regexp::is_regexp;

fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::smi(-1), Value::from)
}

pub(super) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let needle = args.get(0).to_js_string(vm)?;
    let from = to_clamped_position(vm, args.get(1), string.len(), 0)?;
    Ok(index_or_minus_one(find(
        string.units(vm),
        needle.units(vm),
        from,
    )))
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let needle = args.get(0).to_js_string(vm)?;
    let position = args.get(1).to_number(vm)?;
    let latest = if position.is_nan() {
        usize::MAX
    } else {
        position as usize
    };
    Ok(index_or_minus_one(find_last(
        string.units(vm),
        needle.units(vm),
        latest,
    )))
}

/// `this` and the first argument, for the methods that refuse a regular expression.
#[inline]
fn string_and_needle(vm: &mut Vm, args: &Args<'_>) -> JsResult<(JsString, JsString)> {
    let string = this_string(vm, args)?;
    if is_regexp(vm, args.get(0))? {
        let name = args.callee.info().display_name();
        return Err(vm.type_error(format!(
            "First argument to {name} must not be a regular expression"
        )));
    }
    Ok((string, args.get(0).to_js_string(vm)?))
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (string, needle) = string_and_needle(vm, args)?;
    let from = to_clamped_position(vm, args.get(1), string.len(), 0)?;
    Ok(find(string.units(vm), needle.units(vm), from)
        .is_some()
        .into())
}

pub(super) fn starts_with(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (string, needle) = string_and_needle(vm, args)?;
    let start = to_clamped_position(vm, args.get(1), string.len(), 0)?;
    let end = start + needle.len();
    Ok((end <= string.len() && string.units(vm).slice(start..end) == needle.units(vm)).into())
}

pub(super) fn ends_with(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (string, needle) = string_and_needle(vm, args)?;
    let end = to_clamped_position(vm, args.get(1), string.len(), string.len())?;
    let start = end.checked_sub(needle.len());
    Ok(start
        .is_some_and(|start| string.units(vm).slice(start..end) == needle.units(vm))
        .into())
}
