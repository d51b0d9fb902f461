//! JSON has no comments, but people add lines of them, and paste files with their Markdown fences.

use std::io::{self, Read};

/// Whether a line that starts with this byte is a remark. No line of JSON can, since a string
/// holds no line end.
pub(in crate::import) fn starts_remark(byte: u8) -> bool {
    matches!(byte, b'/' | b'#' | b'`')
}

/// Turns such lines into spaces, so that every other keeps its number.
pub(super) struct Uncommented<R> {
    reader: R,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Indent,
    Json,
    Remark,
}

impl<R> Uncommented<R> {
    pub(super) fn new(reader: R) -> Self {
        let place = Place::Indent;
        Self { reader, place }
    }
}

impl<R: Read> Read for Uncommented<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        let mut rest = &mut buffer[..length];
        while !rest.is_empty() {
            let line_end = memchr::memchr2(b'\n', b'\r', rest);
            let end = line_end.unwrap_or(rest.len());
            let line = &mut rest[..end];
            if self.place == Place::Indent {
                self.place = match line.trim_ascii_start().first() {
                    None => Place::Indent,
                    Some(&byte) if starts_remark(byte) => Place::Remark,
                    Some(_) => Place::Json,
                };
            }
            if self.place == Place::Remark {
                line.fill(b' ');
            }
            if line_end.is_none() {
                break;
            }
            self.place = Place::Indent;
            rest = &mut rest[end + 1..];
        }
        Ok(length)
    }
}
