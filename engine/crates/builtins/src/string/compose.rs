//! Methods that lengthen a string. They build ropes, so a huge result costs nothing until read.

use tickscope_vm::{Args, JsResult, JsString, Value, Vm};

use super::this_string;

pub(super) fn concat(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let mut result = this_string(vm, args)?;
    for value in args.values {
        let next = value.to_js_string(vm)?;
        result = result.concat(vm, next)?;
    }
    Ok(result.into())
}

/// `piece`, which is not empty, over and over until there are `length` units.
fn cycle(vm: &mut Vm, piece: JsString, length: usize) -> JsResult<JsString> {
    vm.check_string_length(length)?;
    let mut result = piece.substring(vm, 0..length % piece.len());
    let (mut power, mut count) = (piece, length / piece.len());
    while count > 0 {
        if count & 1 != 0 {
            result = power.concat(vm, result)?;
        }
        count >>= 1;
        if count > 0 {
            power = power.concat(vm, power)?;
        }
    }
    Ok(result)
}

pub(super) fn repeat(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let count = args.get(0).to_integer(vm)?;
    if count < 0.0 || count.is_infinite() {
        return Err(vm.range_error(format!("Invalid count value: {:?}", args.get(0))));
    }
    if string.is_empty() {
        return Ok(string.into());
    }
    cycle(vm, string, string.len().saturating_mul(count as usize)).map(Value::from)
}

/// `this`, and what StringPad adds to it.
fn string_and_padding(vm: &mut Vm, args: &Args<'_>) -> JsResult<(JsString, JsString)> {
    let string = this_string(vm, args)?;
    let missing = (args.get(0).to_length(vm)? as usize).saturating_sub(string.len());
    if missing == 0 {
        return Ok((string, vm.empty_string()));
    }
    let filler = match args.get(1).defined() {
        Some(filler) => filler.to_js_string(vm)?,
        None => JsString::from_unit(vm, b' '.into()),
    };
    if filler.is_empty() {
        return Ok((string, filler));
    }
    Ok((string, cycle(vm, filler, missing)?))
}

pub(super) fn pad_start(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (string, padding) = string_and_padding(vm, args)?;
    padding.concat(vm, string).map(Value::from)
}

pub(super) fn pad_end(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (string, padding) = string_and_padding(vm, args)?;
    string.concat(vm, padding).map(Value::from)
}
