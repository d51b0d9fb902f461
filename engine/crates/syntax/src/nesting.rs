//! A quick look at a large source, to refuse absurd nesting before oxc recurses into it.
//!
//! oxc has no limit of its own, and each level takes a kilobyte or two of stack. This scan guesses
//! where regular expressions are and overestimates the depth, so it refuses only what is far past
//! the limit. Conversion enforces the exact one.

use crate::convert::MAX_NESTING;

/// A smaller source cannot take enough stack to matter.
const SMALLEST_SCANNED: usize = 64 << 10;
const REFUSED_DEPTH: usize = 10 * MAX_NESTING as usize;

struct Scan<'a> {
    text: &'a [u8],
    at: usize,
    /// The open brackets, and the operators and keywords whose operand has not ended.
    depth: usize,
    /// For each open bracket, the depth before it and whether it is a template's `${`.
    open: Vec<(usize, bool)>,
    after_operand: bool,
}

/// The byte at which `source` is nested far too deeply, if it is.
pub(crate) fn find_excess(source: &str) -> Option<usize> {
    if source.len() < SMALLEST_SCANNED {
        return None;
    }
    let mut scan = Scan {
        text: source.as_bytes(),
        at: 0,
        depth: 0,
        open: Vec::new(),
        after_operand: false,
    };
    while let Some(&byte) = scan.text.get(scan.at) {
        scan.at += 1;
        if is_word(byte) {
            scan.word();
        } else {
            scan.token(byte);
        }
        if scan.depth > REFUSED_DEPTH {
            return Some(source.floor_char_boundary(scan.at - 1));
        }
    }
    None
}

fn is_word(byte: u8) -> bool {
    // A table has no branches to mispredict.
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < table.len() {
            table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..);
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl Scan<'_> {
    fn rest(&self) -> &[u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, is_inside: impl Fn(u8) -> bool) {
        self.at += self
            .rest()
            .iter()
            .take_while(|&&byte| is_inside(byte))
            .count();
    }

    /// Everything since the innermost bracket has ended.
    fn end_item(&mut self) {
        self.depth = self.open.last().map_or(0, |(depth, _)| depth + 1);
        self.after_operand = false;
    }

    fn enter(&mut self, is_template: bool) {
        self.open.push((self.depth, is_template));
        self.end_item();
    }

    fn token(&mut self, byte: u8) {
        match (byte, self.rest().first()) {
            (b' ' | b'\t' | b'\r', _) => {}
            (b'\n', _) => self.skip_while(|byte| byte == b' '),
            (b'(' | b'[' | b'{', _) => self.enter(false),
            (b')' | b']' | b'}', _) => self.leave(byte),
            (b';' | b',', _) => self.end_item(),
            (b'/', Some(b'/')) => self.skip_while(|byte| !matches!(byte, b'\n' | b'\r')),
            (b'/', Some(b'*')) => {
                self.at += memchr::memmem::find(&self.rest()[1..], b"*/")
                    .map_or(self.rest().len(), |end| end + 3);
            }
            (b'/', _) if !self.after_operand => self.literal(byte),
            (b'"' | b'\'' | b'`', _) => self.literal(byte),

            (b'=', Some(b'='))
            | (b'!' | b'<' | b'>', Some(b'='))
            | (b'?', Some(b'.' | b'?'))
            | (b'&', Some(b'&'))
            | (b'|', Some(b'|')) => {
                self.at += 1;
                self.skip_while(|byte| byte == b'=');
                self.after_operand = false;
            }
            (b'+' | b'-', Some(&next)) if next == byte && self.after_operand => self.at += 1,
            _ => {
                // A binary operator that groups to the left is parsed in a loop.
                self.depth +=
                    usize::from(!self.after_operand || matches!(byte, b'=' | b'?' | b':' | b'<'));
                self.after_operand = false;
            }
        }
    }

    fn leave(&mut self, bracket: u8) {
        let (depth, is_template) = self.open.pop().unwrap_or_default();
        self.depth = depth;
        if is_template {
            return self.literal(b'`');
        }
        if bracket == b'}' {
            self.end_item();
        }
        self.after_operand = true;
    }

    fn word(&mut self) {
        let start = self.at - 1;
        self.skip_while(is_word);
        match &self.text[start..self.at] {
            b"new" | b"typeof" | b"void" | b"delete" | b"await" | b"yield" | b"if" | b"for"
            | b"while" | b"do" | b"with" | b"extends" | b"keyof" => {
                self.depth += 1;
                self.after_operand = false;
            }
            b"return" | b"case" | b"throw" | b"else" => self.end_item(),
            b"in" | b"instanceof" | b"of" => self.after_operand = false,
            _ => {
                // Two operands in a row: a statement has ended without a semicolon.
                if self.after_operand {
                    self.end_item();
                }
                self.after_operand = true;
            }
        }
    }

    /// Skips the rest of a string, a regular expression or a piece of a template.
    fn literal(&mut self, quote: u8) {
        let mut in_class = false;
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1;
            match byte {
                b'\\' => self.at += 1,
                b'[' | b']' if quote == b'/' => in_class = byte == b'[',
                b'\n' if quote != b'`' => break,
                b'$' if quote == b'`' && self.rest().starts_with(b"{") => {
                    self.at += 1;
                    return self.enter(true);
                }
                _ if byte == quote && !in_class => break,
                _ => {}
            }
        }
        if quote == b'/' {
            self.skip_while(is_word);
        }
        self.after_operand = true;
    }
}
