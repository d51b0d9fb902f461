//! Shows where in a file a syntax error is.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

const LINES_BEFORE: usize = 2;
/// How many characters of a long line are shown on each side of the error.
const REACH: usize = 60;

/// The place as `name:line:column`, and then the line, with a mark under `position`.
pub(super) fn code_frame(name: &str, text: &str, position: usize) -> String {
    let (before, after) = text.split_at(text.floor_char_boundary(position));
    let mut earlier = before.rsplit('\n');
    let head = earlier.next().unwrap_or_default();
    let line = 1 + earlier.clone().count();
    let column = 1 + head.encode_utf16().count();
    let gutter = line.to_string().len();

    let mut frame = format!("{name}:{line}:{column}\n");
    let context: Vec<_> = earlier.take(LINES_BEFORE).collect();
    for (distance, text) in context.iter().enumerate().rev() {
        let _ = writeln!(
            frame,
            "  {:gutter$} | {}",
            line - distance - 1,
            start_of(text, 2 * REACH)
        );
    }
    let hidden = head.chars().count().saturating_sub(REACH);
    let head = printable(head.chars().skip(hidden));
    let head = if hidden > 0 {
        format!("…{head}")
    } else {
        head
    };
    let _ = writeln!(frame, "> {line} | {head}{}", start_of(after, REACH));
    let _ = writeln!(
        frame,
        "  {:gutter$} | {:indent$}^",
        "",
        "",
        indent = head.width()
    );
    frame
}

fn start_of(text: &str, most: usize) -> String {
    let mut characters = text.lines().next().unwrap_or_default().trim_end().chars();
    let shown = printable(characters.by_ref().take(most));
    if characters.next().is_some() {
        shown + "…"
    } else {
        shown
    }
}

/// Source text must not command the terminal.
fn printable(characters: impl Iterator<Item = char>) -> String {
    let replace = |character: char| match character {
        '\t' => ' ',
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    characters.map(replace).collect()
}
