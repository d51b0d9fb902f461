//! The latest lines that a program printed, as plain text.

use std::collections::VecDeque;

use anstream::adapter::StripBytes;

const KEPT_LINES: usize = 10_000;
/// More than a terminal shows of one line.
const KEPT_BYTES: usize = 2000;

#[derive(Default)]
pub(crate) struct Output {
    lines: VecDeque<Vec<u8>>,
    /// The line feed or carriage return that came last, if nothing has followed it.
    ending: Option<u8>,
    escapes: StripBytes,
}

impl Output {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        for &byte in self.escapes.strip_next(bytes).flatten() {
            if self.ending == Some(b'\n') || self.lines.is_empty() {
                self.lines.push_back(Vec::new());
            }
            if self.lines.len() > KEPT_LINES {
                self.lines.pop_front();
            }
            let ending = std::mem::replace(
                &mut self.ending,
                matches!(byte, b'\n' | b'\r').then_some(byte),
            );
            if let (Some(line), None) = (self.lines.back_mut(), self.ending) {
                // A progress bar returns to the start of its line, and writes it again.
                if ending == Some(b'\r') {
                    line.clear();
                }
                if line.len() < KEPT_BYTES {
                    line.push(byte);
                }
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    pub(crate) fn line(&self, index: usize) -> String {
        String::from_utf8_lossy(&self.lines[index]).replace('\t', "    ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_text_that_a_terminal_would_show() {
        let mut output = Output::default();
        for byte in "\x1b[31mréd\x1b[0m\r\n\n10%\r99%\n\x1b]0;title\x07end".bytes() {
            output.push(&[byte]);
        }
        let lines: Vec<_> = (0..output.len()).map(|index| output.line(index)).collect();
        assert_eq!(lines, ["réd", "", "99%", "end"]);
    }

    #[test]
    fn forgets_the_oldest_lines() {
        let mut output = Output::default();
        (0..KEPT_LINES + 5).for_each(|number| output.push(format!("{number}\n").as_bytes()));
        assert_eq!((output.len(), output.line(0)), (KEPT_LINES, "5".to_owned()));
    }
}
