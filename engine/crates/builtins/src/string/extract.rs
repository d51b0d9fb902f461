//! Methods that return a part of a string. Long parts share its characters.

use tickscope_vm::{Args, JsResult, JsString, Value, Vm};

use super::{this_string, to_clamped_position, to_position, unicode};

/// The unit at the position that the first argument gives.
#[inline(always)]
fn unit_at_argument(vm: &mut Vm, args: &Args<'_>) -> JsResult<Option<u16>> {
    let string = this_string(vm, args)?;
    let position = to_position(vm, args.get(0))?;
    Ok(string.units(vm).get(position as usize))
}

pub(super) fn at(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let relative = to_position(vm, args.get(0))?;
    let position = if relative < 0 {
        relative + string.len() as i64
    } else {
        relative
    };
    let unit = string.units(vm).get(position as usize);
    Ok(unit.map_or(Value::UNDEFINED, |unit| {
        JsString::from_unit(vm, unit).into()
    }))
}

pub(super) fn char_at(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(match unit_at_argument(vm, args)? {
        Some(unit) => JsString::from_unit(vm, unit).into(),
        None => vm.empty_string().into(),
    })
}

pub(super) fn char_code_at(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(unit_at_argument(vm, args)?.map_or(Value::NAN, |unit| Value::smi(unit.into())))
}

pub(super) fn code_point_at(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let position = to_position(vm, args.get(0))?;
    let found = unicode::code_point_at(string.units(vm), position as usize);
    Ok(found.map_or(Value::UNDEFINED, |(code_point, _)| code_point.into()))
}

pub(super) fn slice(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let length = string.len() as u64;
    let start = args.get(0).to_relative_index(vm, length, 0)? as usize;
    let end = args.get(1).to_relative_index(vm, length, length)? as usize;
    Ok(string.substring(vm, start..end.max(start)).into())
}

pub(super) fn substring(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let start = to_clamped_position(vm, args.get(0), string.len(), 0)?;
    let end = to_clamped_position(vm, args.get(1), string.len(), string.len())?;
    Ok(string.substring(vm, start.min(end)..start.max(end)).into())
}

pub(super) fn substr(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let start = args.get(0).to_relative_index(vm, string.len() as u64, 0)? as usize;
    let rest = string.len() - start;
    let length = to_clamped_position(vm, args.get(1), rest, rest)?;
    Ok(string.substring(vm, start..start + length).into())
}

pub(super) fn trim(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let head = string.units(vm).trim_end();
    let start = head.len() - head.trim_start().len();
    Ok(string.substring(vm, start..head.len()).into())
}

pub(super) fn trim_start(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let start = string.len() - string.units(vm).trim_start().len();
    Ok(string.substring(vm, start..string.len()).into())
}

pub(super) fn trim_end(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let end = string.units(vm).trim_end().len();
    Ok(string.substring(vm, 0..end).into())
}
