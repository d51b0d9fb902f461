//! Turns offsets in a script into lines and columns.

use tickscope_events::{LineColumn, OffsetUnit};

/// The offset at which each line starts.
pub(super) struct LineIndex {
    starts: Vec<u32>,
    /// Each character whose length in offsets exceeds its length in columns: the offset after it,
    /// and the excess of all characters up to there.
    excess: Vec<(u32, u32)>,
}

impl LineIndex {
    pub(super) fn new(source: &str, unit: OffsetUnit) -> Self {
        let mut index = Self {
            starts: vec![0],
            excess: Vec::new(),
        };
        let bytes = source.as_bytes();
        let ends_line = |at: usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
        if source.is_ascii() {
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| ends_line(at));
            index.starts.extend(ends.map(|at| at as u32 + 1));
            return index;
        }
        let (mut offset, mut excess) = (0, 0);
        for (at, character) in source.char_indices() {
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
                '\n' | '\r' if ends_line(at) => index.starts.push(offset),
                '\u{2028}' | '\u{2029}' => index.starts.push(offset),
                _ => {}
            }
        }
        index
    }

    pub(super) fn position(&self, offset: u32) -> LineColumn {
        let line = self.starts.partition_point(|&start| start <= offset);
        let column = self.in_columns(offset) - self.in_columns(self.starts[line - 1]);
        LineColumn {
            line: line as u32,
            column: column.saturating_add(1),
        }
    }

    fn in_columns(&self, offset: u32) -> u32 {
        let before = &self.excess[..self.excess.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, excess)| excess)
    }
}
