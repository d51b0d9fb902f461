//! Colours one line of JavaScript. It sees no other line, so it is a reading aid and no more.

use ratatui::text::Span;

use super::text::span;
use super::theme;

const KEYWORDS: &str = "async await break case catch class const continue default delete do else \
    export extends false finally for from function if import in instanceof let new null of return \
    static super switch this throw true try typeof undefined var void while yield";

pub(super) fn highlight(line: &str) -> Vec<Span<'_>> {
    let trimmed = line.trim_start();
    if trimmed == "*" || trimmed.starts_with("* ") || trimmed.starts_with("*/") {
        return vec![span(line, theme::FAINT)];
    }
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let mut spans = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let (len, style) = if rest.starts_with("//") {
            (rest.len(), theme::FAINT)
        } else if rest.starts_with("/*") {
            (
                rest.find("*/").map_or(rest.len(), |end| end + 2),
                theme::FAINT,
            )
        } else if matches!(first, '"' | '\'' | '`') {
            (string_len(rest, first), theme::GOOD)
        } else {
            let ends = |letter| is_word(letter) != is_word(first) || "/\"'`".contains(letter);
            let after = first.len_utf8();
            let len = rest[after..]
                .find(ends)
                .map_or(rest.len(), |end| after + end);
            let style = match &rest[..len] {
                _ if first.is_ascii_digit() => theme::ACCENT,
                word if KEYWORDS.split(' ').any(|keyword| keyword == word) => theme::VIOLET,
                _ => theme::PLAIN,
            };
            (len, style)
        };
        spans.push(span(&rest[..len], style));
        rest = &rest[len..];
    }
    spans
}

/// The length of the string literal that `text` starts with.
fn string_len(text: &str, quote: char) -> usize {
    let mut letters = text.char_indices().skip(1);
    while let Some((at, letter)) = letters.next() {
        if letter == quote {
            return at + 1;
        } else if letter == '\\' {
            letters.next();
        }
    }
    text.len()
}
