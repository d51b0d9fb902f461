//! `parseInt` and `parseFloat`.

use tickscope_vm::{Args, JsResult, Units, Value, Vm};

pub(super) fn parse_int(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (input, radix) = (args.get(0), args.get(1));
    // `parseInt(a / b)` is a common way to truncate. In this range the text has no exponent.
    if let Some(number) = input
        .as_number()
        .filter(|number| (1.0..1e21).contains(&number.abs()))
        && (radix.is_undefined() || radix == Value::smi(10))
    {
        return Ok(number.trunc().into());
    }
    let text = input.to_js_string(vm)?;
    let mut radix = radix.to_uint32(vm)?;
    let (sign, mut text) = split_sign(text.units(vm).trim_start());
    if matches!(radix, 0 | 16) && is_at(text, 0, b"0") && is_at(text, 1, b"xX") {
        (radix, text) = (16, text.slice(2..text.len()));
    }
    let radix = match radix {
        0 => 10,
        2..=36 => radix,
        _ => return Ok(Value::NAN),
    };
    match count_digits(text, 0, radix) {
        0 => Ok(Value::NAN),
        count => Ok((sign * integer_value(text.slice(0..count), radix)).into()),
    }
}

fn is_at(text: Units<'_>, index: usize, choices: &[u8]) -> bool {
    text.get(index)
        .is_some_and(|unit| choices.iter().any(|&choice| u16::from(choice) == unit))
}

fn split_sign(text: Units<'_>) -> (f64, Units<'_>) {
    let sign = if is_at(text, 0, b"-") { -1.0 } else { 1.0 };
    (
        sign,
        text.slice(usize::from(is_at(text, 0, b"+-"))..text.len()),
    )
}

fn digits_of(text: Units<'_>, radix: u32) -> impl Iterator<Item = u32> {
    text.iter()
        .map_while(move |unit| char::from(u8::try_from(unit).ok()?).to_digit(radix))
}

fn count_digits(text: Units<'_>, start: usize, radix: u32) -> usize {
    digits_of(text.slice(start..text.len()), radix).count()
}

fn integer_value(text: Units<'_>, radix: u32) -> f64 {
    let append = |sum: u64, digit: u32| sum.checked_mul(radix.into())?.checked_add(digit.into());
    if let Some(value) = digits_of(text, radix)
        .try_fold(0, append)
        .filter(|&value| value < 1 << 53)
    {
        return value as f64;
    }
    let digits = digits_of(text, radix).skip_while(|&digit| digit == 0);
    match radix {
        10 => decimal_value(text),
        _ if radix.is_power_of_two() => binary_value(digits, radix.ilog2()),
        _ => approximate_value(digits, radix),
    }
}

/// Correctly rounded: digits past the leading 64 bits matter only in whether any is set.
fn binary_value(digits: impl Iterator<Item = u32>, bits_per_digit: u32) -> f64 {
    let (mut leading, mut scale) = (0u128, 1.0);
    for digit in digits {
        if leading >> 64 == 0 {
            leading = leading << bits_per_digit | u128::from(digit);
        } else {
            leading |= u128::from(digit != 0);
            scale *= f64::from(1 << bits_per_digit);
        }
    }
    leading as f64 * scale
}

/// The spec allows rounding errors here. Summing 32 bits at a time gives the same ones as V8.
fn approximate_value(digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    let (mut total, mut part, mut weight) = (0.0, 0, 1);
    for digit in digits {
        if weight * radix > u32::MAX / 36 {
            total = total * f64::from(weight) + f64::from(part);
            (part, weight) = (0, 1);
        }
        (part, weight) = (part * radix + digit, weight * radix);
    }
    total * f64::from(weight) + f64::from(part)
}

fn decimal_value(literal: Units<'_>) -> f64 {
    let parsed = match literal {
        Units::Latin1(bytes) => str::from_utf8(bytes)
            .ok()
            .and_then(|text| text.parse().ok()),
        Units::Utf16(_) => literal.to_string().parse().ok(),
    };
    parsed.unwrap_or(f64::NAN)
}

pub(super) fn parse_float(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let Some(number) = args.get(0).as_number() {
        // Only -0 is changed by a trip through text.
        return Ok((number + 0.0).into());
    }
    let (sign, text) = split_sign(args.get(0).to_js_string(vm)?.units(vm).trim_start());
    let infinity = Units::Latin1(b"Infinity");
    if text.slice(0..text.len().min(infinity.len())) == infinity {
        return Ok((sign * f64::INFINITY).into());
    }
    let mut end = count_digits(text, 0, 10);
    if is_at(text, end, b".") {
        end += 1 + count_digits(text, end + 1, 10);
    }
    if is_at(text, end, b"eE") {
        let start = end + 1 + usize::from(is_at(text, end + 1, b"+-"));
        let count = count_digits(text, start, 10);
        if count > 0 {
            end = start + count;
        }
    }
    Ok((sign * decimal_value(text.slice(0..end))).into())
}
