//! Syntax errors, worded as Node words them.

use tickscope_vm::Units;

/// How much text to quote on each side of an unexpected token.
const CONTEXT: usize = 10;

/// Why the text is not JSON at the scanner's position.
#[derive(Clone, Copy)]
pub(super) enum Problem {
    UnexpectedToken,
    TrailingText,
    Described(&'static str),
}

impl Problem {
    pub(super) fn message(self, text: Units<'_>, position: usize) -> String {
        let description = match (self, text.get(position).map(u8::try_from)) {
            (Self::TrailingText, _) => {
                return format!(
                    "Unexpected non-whitespace character after JSON {}",
                    place(text, position)
                );
            }
            (Self::Described(description), _) => description,
            (Self::UnexpectedToken, None) => return "Unexpected end of JSON input".to_owned(),
            (Self::UnexpectedToken, Some(Ok(b'"'))) => "Unexpected string",
            (Self::UnexpectedToken, Some(Ok(b'-' | b'0'..=b'9'))) => "Unexpected number",
            (Self::UnexpectedToken, _) => return unexpected_token(text, position),
        };
        format!("{description} in JSON {}", place(text, position))
    }
}

fn place(text: Units<'_>, position: usize) -> String {
    const CR: u16 = b'\r' as u16;
    const LF: u16 = b'\n' as u16;
    let ends_line = |&index: &usize| {
        text.at(index) == LF || text.at(index) == CR && text.get(index + 1) != Some(LF)
    };
    let (line, line_start) = (0..position)
        .filter(ends_line)
        .fold((1, 0), |(line, _), index| (line + 1, index + 1));
    format!(
        "at position {position} (line {line} column {})",
        position - line_start + 1
    )
}

fn unexpected_token(text: Units<'_>, position: usize) -> String {
    // What values that were never JSON turn into.
    let accidents = ["[object Object]", "undefined", "Infinity", "NaN"];
    if accidents
        .iter()
        .any(|accident| Units::Latin1(accident.as_bytes()) == text)
    {
        return format!("\"{text}\" is not valid JSON");
    }
    let is_long = text.len() > 2 * CONTEXT;
    let (before, start) = if is_long && position >= CONTEXT {
        ("...", position - CONTEXT)
    } else {
        ("", 0)
    };
    let (after, end) = if is_long && position + CONTEXT < text.len() {
        ("...", position + CONTEXT)
    } else {
        ("", text.len())
    };
    let (token, excerpt) = (text.slice(position..position + 1), text.slice(start..end));
    format!("Unexpected token '{token}', {before}\"{excerpt}\"{after} is not valid JSON")
}
