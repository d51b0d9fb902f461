//! How a function or a thread is written in formats that give a frame nothing but a name.
//! Importers and exporters share this, so that what is written can be read back.

use std::borrow::Cow;
use std::fmt::Write;

use crate::profile::{FunctionId, Profile, Thread};

/// The frame that V8 gives to a thread with nothing to do.
pub(crate) const IDLE: &str = "(idle)";

/// A function's name and where it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Located<'a> {
    pub(crate) name: &'a str,
    pub(crate) path: &'a str,
    pub(crate) line: Option<u32>,
    pub(crate) column: Option<u32>,
}

/// `name (path:line:column)`, or as much of it as is known.
pub(crate) fn label(profile: &Profile, id: FunctionId) -> String {
    let function = &profile.functions[id];
    let mut label = function.name.to_string();
    if let (Some(script), Some(line)) = (profile.script_of(id), function.line) {
        let column = function.column.map(|column| format!(":{column}"));
        let _ = write!(
            label,
            " ({}:{line}{})",
            script.path,
            column.unwrap_or_default()
        );
    }
    label
}

/// Reads what [`label`] writes. Hermes writes the same without the space.
pub(crate) fn parse_label(text: &str) -> Located<'_> {
    let located = split_brackets(text).and_then(|(name, location)| {
        let name = name.strip_suffix(' ').unwrap_or(name);
        parse_location(name, location)
    });
    located.unwrap_or(Located {
        name: text,
        ..Located::default()
    })
}

/// Reads `path:line` or `path:line:column`.
pub(crate) fn parse_location<'a>(name: &'a str, location: &'a str) -> Option<Located<'a>> {
    let split_number = |text: &'a str| {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse::<u32>().ok()?))
    };
    let (rest, last) = split_number(location)?;
    let (path, line, column) = match split_number(rest) {
        Some((path, line)) => (path, line, Some(last)),
        None => (rest, last, None),
    };
    Some(Located {
        name,
        path,
        line: Some(line),
        column,
    })
}

/// Splits `before(inside)` at the bracket that the last one closes.
pub(crate) fn split_brackets(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix(')')?;
    let mut depth = 0_usize;
    for (index, byte) in text.bytes().enumerate().rev() {
        match byte {
            b')' => depth += 1,
            b'(' if depth == 0 => return Some((&text[..index], &text[index + 1..])),
            b'(' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The outermost frame of a thread's stacks, in formats that have no threads.
pub(crate) fn thread_root(thread: &Thread) -> String {
    format!("(thread {})", thread.label())
}

/// Reads the thread's label from what [`thread_root`] writes.
pub(crate) fn parse_thread_root(name: &str) -> Option<&str> {
    name.strip_prefix("(thread ")?.strip_suffix(')')
}

/// Writes as `\xNN` whatever would change the meaning of a line of folded stacks.
pub(crate) fn escape_folded(label: &str) -> String {
    let mut escaped = String::with_capacity(label.len());
    // A last word that is a number would pass for a count.
    let numeric_tail = label
        .trim_end_matches(|c: char| c.is_ascii_digit() || ".eE+-".contains(c))
        .len();
    for (index, character) in label.char_indices() {
        let rest = &label[index + character.len_utf8()..];
        let is_special = match character {
            ';' => true,
            ' ' => index == 0 || index + 1 == numeric_tail,
            '\\' => escaped_character(rest).is_some(),
            '#' => index == 0 && !rest.starts_with(|c: char| c.is_alphabetic() || "_$".contains(c)),
            '/' => index == 0 && rest.starts_with('/'),
            '{' | '[' => index == 0 && !rest.starts_with(char::is_alphabetic),
            _ => character.is_ascii_control(),
        };
        if is_special {
            let _ = write!(escaped, "\\x{:02X}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Undoes [`escape_folded`].
pub(crate) fn unescape_folded(text: &str) -> Cow<'_, str> {
    let mut parts = text.split('\\');
    let mut plain = Cow::Borrowed(parts.next().unwrap_or_default());
    for part in parts {
        let (character, rest) = match escaped_character(part) {
            Some(character) => (character, &part["xNN".len()..]),
            None => ('\\', part),
        };
        plain.to_mut().push(character);
        plain.to_mut().push_str(rest);
    }
    plain
}

/// The character that the text after a backslash stands for, if it is one that gets escaped.
fn escaped_character(text: &str) -> Option<char> {
    let digits = text.strip_prefix('x')?.get(..2)?;
    let character = char::from(u8::from_str_radix(digits, 16).ok()?);
    (character.is_ascii_control() || "; \\#/{[".contains(character)).then_some(character)
}
