//! Case mapping, which is the same in every locale.

use tickscope_vm::{Args, JsResult, JsString, Units, Vm};

use super::this_string;
use super::unicode::map_text;

pub(super) fn to_lower_case(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    map_case(vm, args, u8::to_ascii_lowercase, str::to_lowercase)
}

pub(super) fn to_upper_case(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    map_case(vm, args, u8::to_ascii_uppercase, str::to_uppercase)
}

#[inline(always)]
fn map_case(
    vm: &mut Vm,
    args: &Args<'_>,
    map_ascii: impl Fn(&u8) -> u8,
    map: fn(&str) -> String,
) -> JsResult {
    let string = this_string(vm, args)?;
    let mapped = match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => {
            if bytes.iter().all(|byte| map_ascii(byte) == *byte) {
                return Ok(string.into());
            }
            JsString::from_latin1(vm, bytes.iter().map(map_ascii))
        }
        Units::Utf16(units) if units.iter().all(|&unit| unit < 0x80) => {
            JsString::from_latin1(vm, units.iter().map(|&unit| map_ascii(&(unit as u8))))
        }
        _ => return map_text(vm, string, &map),
    };
    Ok(mapped.into())
}
