//! Brings code to one style, so that what reads it need know only that: spaces around operators,
//! and a semicolon after each statement. Lines stay as they are.

use super::{blank, opens_literal, quoted_length};
use crate::source::is_identifier_part;

/// Longest first.
const OPERATORS: [&str; 29] = [
    ">>>=", "===", "!==", "**=", "<<=", ">>=", ">>>", "&&=", "||=", "??=", "=>", "==", "!=", "<=",
    ">=", "&&", "||", "??", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>", "**",
];
/// These stand close to their operand.
const AFFIXES: [&str; 3] = ["++", "--", "?."];
/// A bracket after one of these is no call and no index.
const KEYWORDS: [&str; 8] = [
    "return", "yield", "of", "for", "if", "while", "const", "let",
];

/// The text in that style, with the offset in the original of each byte that was added.
pub(crate) fn restyle(text: &str) -> (String, Vec<usize>) {
    let code = blank(text);
    let mut styler = Styler {
        text,
        code: &code,
        insertions: Vec::new(),
        blocks: Vec::new(),
        ends_value: false,
    };
    let mut at = 0;
    while at < code.len() {
        at += styler.token(at);
    }
    let mut styled = String::with_capacity(text.len() + styler.insertions.len());
    let mut copied = 0;
    for &(at, character) in &styler.insertions {
        styled += &text[std::mem::replace(&mut copied, at)..at];
        styled.push(character);
    }
    let offsets = styler.insertions.into_iter().map(|insertion| insertion.0);
    (styled + &text[copied..], offsets.collect())
}

struct Styler<'a> {
    text: &'a str,
    /// The text without strings and comments.
    code: &'a str,
    /// In order, each with the offset of what it goes before.
    insertions: Vec<(usize, char)>,
    /// For each open bracket, whether it holds statements.
    blocks: Vec<bool>,
    /// Whether the last token could be the end of an expression.
    ends_value: bool,
}

impl Styler<'_> {
    /// Deals with the token at an offset, and returns its length.
    fn token(&mut self, at: usize) -> usize {
        let byte = self.code.as_bytes()[at];
        match byte {
            b' ' | b'\t' | b'\r' => {}
            b'\n' => return self.end_line(at),
            b'(' | b'[' | b'{' => self.open(at),
            b')' | b']' | b'}' => self.ends_value = self.blocks.pop() == Some(false),
            b',' | b':' | b';' => {
                self.space(at + 1);
                self.ends_value = false;
            }
            b'=' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^' | b'<' | b'>' | b'?'
            | b'!' => return self.operator(at),
            _ => self.ends_value = byte != b'.',
        }
        1
    }

    fn open(&mut self, at: usize) {
        let head = self.code[..at].trim_end();
        let word = &head[head.trim_end_matches(is_identifier_part).len()..];
        let is_method = head[..head.len() - word.len()].ends_with('.');
        if KEYWORDS.contains(&word) && !is_method {
            self.space(at);
        }
        let is_pattern = matches!(word, "const" | "let" | "var" | "import" | "export");
        let is_brace = self.code[at..].starts_with('{');
        self.blocks
            .push(is_brace && !is_pattern && !opens_literal(self.code, at));
        self.ends_value = false;
    }

    fn operator(&mut self, at: usize) -> usize {
        let (before, rest) = self.code.split_at(at);
        if AFFIXES.iter().any(|affix| rest.starts_with(affix)) {
            return 2;
        }
        let long = OPERATORS.iter().find(|&sign| rest.starts_with(sign));
        let length = long.map_or(1, |sign| sign.len());
        let is_exponent = || {
            let word = &before[before.trim_end_matches(is_identifier_part).len()..];
            word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('e')
        };
        let is_assignment = rest.starts_with('=');
        if (self.ends_value || is_assignment) && !is_exponent() && &rest[..length] != "!" {
            self.space(at);
            self.space(at + length);
        }
        // Without an operand before it, a slash stands for a whole regular expression.
        self.ends_value = !self.ends_value && rest.starts_with('/');
        length
    }

    /// Returns the length of the space up to the next token.
    fn end_line(&mut self, at: usize) -> usize {
        let next = self.code[at..].trim_start();
        let goes_on = next.starts_with(|c| ".,;:?=+-*/%&|^<>([{".contains(c));
        if self.ends_value && !goes_on && self.blocks.last() != Some(&false) {
            self.ends_value = false;
            let code = self.code[..at].trim_end();
            // The end of a string is not in the code, and may be on another line.
            if !code.ends_with(['"', '\'', '`', '/']) {
                self.insertions.push((code.len(), ';'));
            } else if let Some(length) = quoted_length(&self.text[code.len() - 1..]) {
                self.insertions.push((code.len() - 1 + length, ';'));
            }
        }
        self.code.len() - at - next.len()
    }

    /// Makes sure that there is space before an offset.
    fn space(&mut self, at: usize) {
        let bytes = self.text.as_bytes();
        let is_space = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
        let is_done = self.insertions.last() == Some(&(at, ' '));
        if !is_space(at) && !is_space(at.wrapping_sub(1)) && !is_done {
            self.insertions.push((at, ' '));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::restyle;

    #[test]
    fn spaces_operators_but_not_signs_or_text() {
        assert_eq!(
            restyle("for(x of[1e-3,-a])t=t>>>0||f('a=b',/c=d/,!n?.m,i++);").0,
            "for (x of [1e-3, -a])t = t >>> 0 || f('a=b', /c=d/, !n?.m, i++);"
        );
    }

    #[test]
    fn ends_statements_but_not_their_parts() {
        let styled = "let a = { // b\r\n  c\r\n};\nx = y\n  .z(\n  1\n); // w\nf(() => {\n  s = `\n`;\n});\n";
        assert_eq!(restyle(&styled.replace(';', "")).0, styled);
    }

    proptest! {
        #[test]
        fn only_adds_where_it_says_it_does(text in "[a1eé =+>?./*'`\\\\(){},;\n\u{a0}]{0,40}") {
            let (styled, added) = restyle(&text);
            let mut bytes = styled.into_bytes();
            for at in added {
                prop_assert!(b" ;".contains(&bytes.remove(at)));
            }
            prop_assert_eq!(bytes, text.into_bytes());
        }
    }
}
