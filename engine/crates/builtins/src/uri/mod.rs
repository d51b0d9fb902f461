//! Percent-encoding: the URI functions, and Annex B's `escape` and `unescape`.

use tickscope_vm::{
    Args, Family, Intrinsic, JsResult, Native, StringBuilder, Thrown, Units, Value, Vm,
};

use crate::string::{code_points, find};

pub(crate) static FAMILY: Family = Family {
    natives,
    install: |vm| vm.global().define_natives(vm, "", FUNCTIONS),
};

fn natives() -> Vec<&'static [Native]> {
    vec![FUNCTIONS]
}

static FUNCTIONS: &[Native] = &[
    Native::method("decodeURI", 1, |vm, args| decode(vm, args, RESERVED)),
    Native::method("decodeURIComponent", 1, |vm, args| decode(vm, args, b"")),
    Native::method("encodeURI", 1, |vm, args| encode(vm, args, RESERVED)),
    Native::method("encodeURIComponent", 1, |vm, args| encode(vm, args, b"")),
    Native::method("escape", 1, escape),
    Native::method("unescape", 1, unescape),
];

/// What separates the parts of a whole URI.
const RESERVED: &[u8] = b";/?:@&=+$,#";
const PERCENT: Units<'static> = Units::Latin1(b"%");

fn malformed(vm: &mut Vm) -> Thrown {
    vm.throw_error(Intrinsic::UriErrorPrototype, "URI malformed")
}

fn hex_digits(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 0xf].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}

fn push_escaped(output: &mut StringBuilder, byte: u8) {
    let [high, low] = hex_digits(byte);
    output.push_units(Units::Latin1(&[b'%', high, low]));
}

/// The number that `count` hexadecimal digits spell, from `start` on.
pub(crate) fn parse_hex(units: Units<'_>, start: usize, count: usize) -> Option<u16> {
    (start..start + count).try_fold(0, |sum, index| {
        let digit = char::from_u32(units.get(index)?.into())?.to_digit(16)?;
        Some(sum << 4 | digit as u16)
    })
}

fn encode(vm: &mut Vm, args: &Args<'_>, also_unescaped: &[u8]) -> JsResult {
    let units = args.get(0).to_js_string(vm)?.units(vm);
    let mut output = StringBuilder::with_capacity(units.len());
    for code_point in code_points(units) {
        let character = char::from_u32(code_point).ok_or_else(|| malformed(vm))?;
        for byte in character.encode_utf8(&mut [0; 4]).bytes() {
            let is_mark = matches!(
                byte,
                b'-' | b'_' | b'.' | b'!' | b'~' | b'*' | b'\'' | b'(' | b')'
            );
            if byte.is_ascii_alphanumeric() || is_mark || also_unescaped.contains(&byte) {
                output.push_unit(byte.into());
            } else {
                push_escaped(&mut output, byte);
            }
        }
        output.check(vm)?;
        vm.poll()?;
    }
    output.finish(vm).map(Value::from)
}

/// The character whose escaped UTF-8 bytes begin at `start`.
fn decode_character(units: Units<'_>, start: usize) -> Option<char> {
    let byte = |number: usize| {
        let position = start + 3 * number;
        units
            .get(position)
            .filter(|&unit| unit == u16::from(b'%'))?;
        parse_hex(units, position + 1, 2).map(|byte| byte as u8)
    };
    let mut buffer = [0; 4];
    let bytes = buffer.get_mut(..byte(0)?.leading_ones().max(1) as usize)?;
    for (number, target) in bytes.iter_mut().enumerate() {
        *target = byte(number)?;
    }
    str::from_utf8(bytes).ok()?.chars().next()
}

fn decode(vm: &mut Vm, args: &Args<'_>, preserved: &[u8]) -> JsResult {
    replace_escapes(vm, args, &|units, start| {
        let character = decode_character(units, start)?;
        if u8::try_from(character).is_ok_and(|byte| preserved.contains(&byte)) {
            return Some((b'%'.into(), 1));
        }
        Some((character.into(), 3 * character.len_utf8()))
    })
}

fn escape(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let units = args.get(0).to_js_string(vm)?.units(vm);
    let mut output = StringBuilder::with_capacity(units.len());
    for unit in units.iter() {
        match unit.to_be_bytes() {
            [0, byte] if byte.is_ascii_alphanumeric() || b"@*_+-./".contains(&byte) => {
                output.push_unit(unit)
            }
            [0, byte] => push_escaped(&mut output, byte),
            bytes => {
                output.push_str("%u");
                output.push_units(Units::Latin1(bytes.map(hex_digits).as_flattened()));
            }
        }
        output.check(vm)?;
        vm.poll()?;
    }
    output.finish(vm).map(Value::from)
}

fn unescape(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    replace_escapes(vm, args, &|units, start| {
        let is_wide = units.get(start + 1) == Some(b'u'.into());
        let (digits, length) = if is_wide { (4, 6) } else { (2, 3) };
        let unit = parse_hex(units, start + length - digits, digits);
        Some(unit.map_or((b'%'.into(), 1), |unit| (unit.into(), length)))
    })
}

/// Given where a `%` is: the code point there and how many units spell it, unless it is malformed.
type ReadEscape<'a> = &'a dyn Fn(Units<'_>, usize) -> Option<(u32, usize)>;

fn replace_escapes(vm: &mut Vm, args: &Args<'_>, read: ReadEscape<'_>) -> JsResult {
    let string = args.get(0).to_js_string(vm)?;
    let units = string.units(vm);
    let mut output = StringBuilder::new();
    let mut position = 0;
    while let Some(start) = find(units, PERCENT, position) {
        vm.poll()?;
        let (code_point, length) = read(units, start).ok_or_else(|| malformed(vm))?;
        output.push_units(units.slice(position..start));
        output.push_code_point(code_point);
        position = start + length;
    }
    if position == 0 {
        return Ok(string.into());
    }
    output.push_units(units.slice(position..units.len()));
    output.finish(vm).map(Value::from)
}
