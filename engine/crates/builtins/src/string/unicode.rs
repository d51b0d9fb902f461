//! Code points, well-formedness and normalisation.

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use tickscope_vm::{Args, JsResult, JsString, StringBuilder, Units, Value, Vm};

use super::this_string;

#[inline]
pub(crate) fn is_surrogate(code_point: u32) -> bool {
    (0xd800..0xe000).contains(&code_point)
}

/// CodePointAt: the code point or lone surrogate, and how many units it takes.
#[inline]
pub(crate) fn code_point_at(units: Units<'_>, position: usize) -> Option<(u32, usize)> {
    let first = u32::from(units.get(position)?);
    if (0xd800..0xdc00).contains(&first)
        && let Some(second @ 0xdc00..0xe000) = units.get(position + 1)
    {
        return Some((
            0x1_0000 + ((first - 0xd800) << 10) + (u32::from(second) - 0xdc00),
            2,
        ));
    }
    Some((first, 1))
}

/// StringToCodePoints.
pub(crate) fn code_points(units: Units<'_>) -> impl Iterator<Item = u32> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let (code_point, width) = code_point_at(units, position)?;
        position += width;
        Some(code_point)
    })
}

/// Transforms the runs of text between lone surrogates, which stay as they are.
pub(super) fn map_text(
    vm: &mut Vm,
    string: JsString,
    transform: &dyn Fn(&str) -> String,
) -> JsResult {
    let mut result = StringBuilder::with_capacity(string.len());
    let mut run = String::with_capacity(string.len());
    for code_point in code_points(string.units(vm)) {
        vm.poll()?;
        if let Some(character) = char::from_u32(code_point) {
            run.push(character);
            continue;
        }
        result.push_str(&transform(&run));
        result.push_code_point(code_point);
        run.clear();
    }
    result.push_str(&transform(&run));
    result.finish(vm).map(Value::from)
}

fn has_lone_surrogate(vm: &mut Vm, string: JsString) -> bool {
    string.is_wide() && code_points(string.units(vm)).any(is_surrogate)
}

pub(super) fn is_well_formed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    Ok((!has_lone_surrogate(vm, string)).into())
}

pub(super) fn to_well_formed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    if !has_lone_surrogate(vm, string) {
        return Ok(string.into());
    }
    let mut result = StringBuilder::new();
    for code_point in code_points(string.units(vm)) {
        result.push_code_point(
            char::from_u32(code_point)
                .unwrap_or(char::REPLACEMENT_CHARACTER)
                .into(),
        );
    }
    result.finish(vm).map(Value::from)
}

pub(super) fn normalize(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let form = match args.get(0).defined() {
        Some(form) => form.to_js_string(vm)?.to_string(),
        None => "NFC".to_owned(),
    };
    let normalizer: fn(&str) -> String = match form.as_str() {
        "NFC" => |text| {
            ComposingNormalizerBorrowed::new_nfc()
                .normalize(text)
                .into_owned()
        },
        "NFKC" => |text| {
            ComposingNormalizerBorrowed::new_nfkc()
                .normalize(text)
                .into_owned()
        },
        "NFD" => |text| {
            DecomposingNormalizerBorrowed::new_nfd()
                .normalize(text)
                .into_owned()
        },
        "NFKD" => |text| {
            DecomposingNormalizerBorrowed::new_nfkd()
                .normalize(text)
                .into_owned()
        },
        _ => {
            return Err(
                vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD.")
            );
        }
    };
    match string.units(vm) {
        Units::Latin1(bytes) if bytes.is_ascii() => Ok(string.into()),
        _ => map_text(vm, string, &normalizer),
    }
}
