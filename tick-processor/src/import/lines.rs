//! Lines of text, however they end.

use std::io::BufRead;

use super::ImportError;
use super::limits::MAX_LINE_BYTES;

/// A line without its line end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub(super) text: &'a str,
    /// Counted from 1.
    pub(super) number: u64,
    /// False for a last line without a line end, which may have been cut off.
    pub(super) is_ended: bool,
}

impl Line<'_> {
    pub(super) fn place(&self) -> String {
        format!("line {}", self.number)
    }
}

/// Calls `visit` with each line. LF, CRLF and CR all end a line.
pub(super) fn for_each_line(
    mut reader: impl BufRead,
    mut visit: impl FnMut(Line<'_>) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let mut bytes = Vec::new();
    let mut number = 1;
    let mut after_cr = false;
    loop {
        let buffer = reader.fill_buf()?;
        let at_end = buffer.is_empty();
        if std::mem::take(&mut after_cr) && buffer.starts_with(b"\n") {
            reader.consume(1);
            continue;
        }
        let line_end = memchr::memchr2(b'\n', b'\r', buffer);
        let length = line_end.unwrap_or(buffer.len());
        bytes.extend_from_slice(&buffer[..length]);
        after_cr = buffer.get(length) == Some(&b'\r');
        reader.consume(length + usize::from(line_end.is_some()));
        if bytes.len() > MAX_LINE_BYTES {
            return Err(ImportError::invalid(
                format_args!("line {number}"),
                format_args!(
                    "it is longer than the limit of {} MiB",
                    MAX_LINE_BYTES >> 20
                ),
            ));
        }
        if line_end.is_some() || (at_end && !bytes.is_empty()) {
            visit(Line {
                text: &String::from_utf8_lossy(&bytes),
                number,
                is_ended: line_end.is_some(),
            })?;
            bytes.clear();
            number += 1;
        }
        if at_end {
            return Ok(());
        }
    }
}

/// Whether a line is blank or a comment. `#count` is a private method, and so a frame.
pub(super) fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim_start();
    let after_marker = line.strip_prefix('#').or_else(|| line.strip_prefix("//"));
    line.is_empty()
        || after_marker.is_some_and(|rest| {
            rest.is_empty() || rest.starts_with([' ', '\t', '#', '!', '=', '-'])
        })
}

/// Lines that were not understood, for one note about them all.
#[derive(Default)]
pub(super) struct Skipped {
    count: u64,
    first: u64,
}

impl Skipped {
    pub(super) fn add(&mut self, line: Line<'_>) {
        if self.count == 0 {
            self.first = line.number;
        }
        self.count += 1;
    }

    pub(super) fn note(&self, cause: &str) -> Option<String> {
        match self.count {
            0 => None,
            1 => Some(format!("line {} was skipped: {cause}", self.first)),
            count => Some(format!(
                "{count} lines were skipped, first line {}: {cause}",
                self.first
            )),
        }
    }
}
