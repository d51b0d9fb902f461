//! `RegExp.escape`.

use tickscope_vm::{Args, JsResult, StringBuilder, Units, Value, Vm};

use crate::string::{code_points, is_surrogate};

const SYNTAX_CHARACTERS: &str = "^$\\.*+?()[]{}|/";
/// These mean something in a class or in a later edition, and may not follow a backslash.
const OTHER_PUNCTUATORS: &str = ",-=<>#&!%:;@~'`\"";

pub(super) fn escape(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(string) = args.get(0).as_string() else {
        return Err(vm.type_error("RegExp.escape requires a string"));
    };
    let mut result = StringBuilder::with_capacity(string.len());
    for code_point in code_points(string.units(vm)) {
        let character = char::from_u32(code_point).unwrap_or(char::REPLACEMENT_CHARACTER);
        let is_space = u16::try_from(code_point)
            .is_ok_and(|unit| Units::Utf16(&[unit]).trim_start().is_empty());
        // A letter or digit could otherwise continue an escape that comes before it.
        let needs_code = result.is_empty() && character.is_ascii_alphanumeric()
            || OTHER_PUNCTUATORS.contains(character)
            || is_space
            || is_surrogate(code_point);
        match character {
            '\t' => result.push_str("\\t"),
            '\n' => result.push_str("\\n"),
            '\x0b' => result.push_str("\\v"),
            '\x0c' => result.push_str("\\f"),
            '\r' => result.push_str("\\r"),
            _ if SYNTAX_CHARACTERS.contains(character) => {
                result.push_str(&format!("\\{character}"))
            }
            _ if !needs_code => result.push_code_point(code_point),
            _ if code_point <= 0xff => result.push_str(&format!("\\x{code_point:02x}")),
            _ => result.push_str(&format!("\\u{code_point:04x}")),
        }
        result.check(vm)?;
        vm.poll()?;
    }
    result.finish(vm).map(Value::from)
}
