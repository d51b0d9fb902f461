//! The comma-separated fields of a line, and their escapes.

use atoi::FromRadix10SignedChecked;
use tickscope_events::{Address, LineColumn, Time};

use super::version::Version;

/// A cursor over a line. Each reader consumes one field, and gives `None` if it is malformed.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    rest: Option<&'a [u8]>,
    /// Text stands in double quotes, within which a comma is no separator.
    quoted: bool,
}

impl<'a> Fields<'a> {
    pub(super) fn new(line: &'a [u8], version: Version) -> Self {
        Self {
            rest: Some(line),
            quoted: version.quotes_text(),
        }
    }

    /// The fields not yet consumed, with their commas.
    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest.unwrap_or_default()
    }

    /// The next field as it stands in the log, without any quotes around it.
    pub(super) fn raw(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        let quoted = self.quoted && rest.starts_with(b"\"");
        let end = if quoted {
            memchr::memmem::find(&rest[1..], b"\",").map(|quote| quote + 2)
        } else {
            memchr::memchr(b',', rest)
        };
        self.rest = end.map(|comma| &rest[comma + 1..]);
        let field = &rest[..end.unwrap_or(rest.len())];
        Some(if quoted { unquote(field) } else { field })
    }

    pub(super) fn text(&mut self) -> Option<String> {
        self.raw().map(unescape)
    }

    pub(super) fn number<T: TryFrom<i64>>(&mut self) -> Option<T> {
        decimal(self.raw()?)?.try_into().ok()
    }

    pub(super) fn address(&mut self) -> Option<Address> {
        address(self.raw()?)
    }

    /// Logs count microseconds.
    pub(super) fn time(&mut self) -> Option<Time> {
        self.number::<u64>()?.checked_mul(1000).map(Time)
    }

    /// Two fields. V8 writes zero or -1 for a position that it does not know.
    pub(super) fn line_column(&mut self) -> Option<Option<LineColumn>> {
        Some(line_column(self.number()?, self.number()?))
    }
}

pub(super) fn unquote(field: &[u8]) -> &[u8] {
    field
        .strip_prefix(b"\"")
        .and_then(|field| field.strip_suffix(b"\""))
        .unwrap_or(field)
}

/// A log is mostly numbers, and checking each for UTF-8 would take longer than reading it.
pub(super) fn decimal(field: &[u8]) -> Option<i64> {
    let (value, length) = i64::from_radix_10_signed_checked(field);
    value.filter(|_| length == field.len() && field.last().is_some_and(u8::is_ascii_digit))
}

pub(super) fn address(field: &[u8]) -> Option<Address> {
    if field == b"(nil)" || field == b"0" {
        return Some(Address(0));
    }
    hexadecimal(field.strip_prefix(b"0x")?).map(Address)
}

fn hexadecimal(digits: &[u8]) -> Option<u64> {
    if digits.is_empty() || digits.len() > 16 {
        return None;
    }
    digits.iter().try_fold(0, |value, &digit| {
        Some(value << 4 | u64::from(char::from(digit).to_digit(16)?))
    })
}

fn line_column(line: i64, column: i64) -> Option<LineColumn> {
    let positive = |value: i64| u32::try_from(value).ok().filter(|&value| value > 0);
    Some(LineColumn {
        line: positive(line)?,
        column: positive(column)?,
    })
}

/// Splits `text:12:5`.
pub(super) fn split_position(text: &[u8]) -> Option<(&[u8], Option<LineColumn>)> {
    let (text, column) = split_last(text, b':')?;
    let (text, line) = split_last(text, b':')?;
    Some((text, line_column(decimal(line)?, decimal(column)?)))
}

pub(super) fn split_last(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let index = memchr::memrchr(separator, text)?;
    Some((&text[..index], &text[index + 1..]))
}

/// Undoes `\n`, `\\`, `\xNN` and `\uNNNN`. A lone surrogate becomes U+FFFD, which is as long in
/// UTF-16, so offsets into a source stay right.
pub(super) fn unescape(field: &[u8]) -> String {
    let mut text = Vec::with_capacity(field.len());
    let mut rest = field;
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        text.extend_from_slice(&rest[..backslash]);
        let (character, length) = escape(&rest[backslash..]).unwrap_or(('\\', 1));
        text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        rest = &rest[backslash + length..];
    }
    text.extend_from_slice(rest);
    String::from_utf8(text)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The character for the escape that `text` begins with, and the escape's length.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let code_unit = |text: &[u8]| {
        let digits = text.strip_prefix(b"\\u")?.get(..4)?;
        u16::try_from(hexadecimal(digits)?).ok()
    };
    match text.get(1)? {
        b'n' => Some(('\n', 2)),
        &literal @ (b'\\' | b',' | b'"') => Some((literal.into(), 2)),
        b'x' => Some((u8::try_from(hexadecimal(text.get(2..4)?)?).ok()?.into(), 4)),
        b'u' => {
            let units = [code_unit(text)?].into_iter().chain(code_unit(&text[6..]));
            let character = char::decode_utf16(units).next()?;
            let character = character.unwrap_or(char::REPLACEMENT_CHARACTER);
            Some((character, 6 * character.len_utf16()))
        }
        _ => None,
    }
}
