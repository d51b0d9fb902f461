//! From an offset in a script to its line and column, and back.

use crate::{LineColumn, OffsetUnit};

const PIECE_BYTES: usize = 1 << 10;

/// The offset at which each line starts.
pub struct LineIndex {
    starts: Vec<u32>,
    /// Each character whose length in offsets exceeds its length in columns: the offset after it,
    /// and the excess of all characters up to there.
    excess: Vec<(u32, u32)>,
}

impl LineIndex {
    pub fn new(source: &str, unit: OffsetUnit) -> Self {
        let mut index = Self {
            starts: vec![0],
            excess: Vec::new(),
        };
        let bytes = source.as_bytes();
        let ends_line = |at: usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
        let (mut start, mut offset, mut excess) = (0, 0, 0);
        // Most pieces are ASCII, even in a text that is not.
        while start < source.len() {
            let piece = &source[start..source.floor_char_boundary(start + PIECE_BYTES)];
            if piece.is_ascii() {
                let ends = memchr::memchr2_iter(b'\n', b'\r', piece.as_bytes());
                let ends = ends.filter(|&at| ends_line(start + at));
                index.starts.extend(ends.map(|at| offset + at as u32 + 1));
                offset += piece.len() as u32;
            } else {
                for (at, character) in piece.char_indices() {
                    let length = match unit {
                        OffsetUnit::Utf16 => character.len_utf16(),
                        OffsetUnit::Utf8 => character.len_utf8(),
                    };
                    offset += length as u32;
                    if length > character.len_utf16() {
                        excess += (length - character.len_utf16()) as u32;
                        index.excess.push((offset, excess));
                    }
                    match character {
                        '\n' | '\r' if ends_line(start + at) => index.starts.push(offset),
                        '\u{2028}' | '\u{2029}' => index.starts.push(offset),
                        _ => {}
                    }
                }
            }
            start += piece.len();
        }
        index
    }

    pub fn position(&self, offset: u32) -> LineColumn {
        let line = self.starts.partition_point(|&start| start <= offset);
        let column = self.in_columns(offset) - self.in_columns(self.starts[line - 1]);
        LineColumn {
            line: line as u32,
            column: column.saturating_add(1),
        }
    }

    /// The inverse of [`Self::position`].
    pub fn offset(&self, line: u32, column: u32) -> Option<u32> {
        let start = *self.starts.get(line.checked_sub(1)? as usize)?;
        let wanted = self.in_columns(start).checked_add(column.checked_sub(1)?)?;
        let before = &self.excess[..self
            .excess
            .partition_point(|&(end, excess)| end - excess <= wanted)];
        wanted.checked_add(before.last().map_or(0, |&(_, excess)| excess))
    }

    fn in_columns(&self, offset: u32) -> u32 {
        let before = &self.excess[..self.excess.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, excess)| excess)
    }
}
