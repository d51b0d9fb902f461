//! Finds places in source text, by offset or by line and column.

use std::cell::OnceCell;
use std::sync::Arc;

use tickscope_events::{LineColumn, OffsetUnit};

use crate::profile::{Profile, ScriptId, Site, Table};

const PIECE_BYTES: usize = 1 << 10;

/// The offset at which each line starts.
pub(crate) struct LineIndex {
    starts: Vec<u32>,
    /// Each character whose length in offsets exceeds its length in columns: the offset after it,
    /// and the excess of all characters up to there.
    excess: Vec<(u32, u32)>,
}

impl LineIndex {
    pub(crate) fn new(source: &str, unit: OffsetUnit) -> Self {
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

    pub(crate) fn position(&self, offset: u32) -> LineColumn {
        let line = self.starts.partition_point(|&start| start <= offset);
        let column = self.in_columns(offset) - self.in_columns(self.starts[line - 1]);
        LineColumn {
            line: line as u32,
            column: column.saturating_add(1),
        }
    }

    /// The inverse of [`Self::position`].
    fn offset(&self, line: u32, column: u32) -> Option<u32> {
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

/// A text in which any line and column is quick to find.
pub(crate) struct Source {
    text: Arc<str>,
    index: LineIndex,
}

impl Source {
    pub(crate) fn new(text: Arc<str>) -> Self {
        Self {
            index: LineIndex::new(&text, OffsetUnit::Utf8),
            text,
        }
    }

    pub(crate) fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// A line without its end, in two at a column.
    pub(crate) fn split(&self, line: u32, column: u32) -> Option<(&str, &str)> {
        let start = self.index.offset(line, 1)? as usize;
        let end = self
            .index
            .offset(line.checked_add(1)?, 1)
            .map_or(self.text.len(), |end| end as usize);
        let at = self.index.offset(line, column)? as usize;
        Some((
            self.text.get(start..at)?,
            self.text.get(at..end)?.trim_end_matches(['\r', '\n']),
        ))
    }
}

/// The texts of a profile's scripts, each indexed when it is first needed.
pub(crate) struct Sources<'a> {
    profile: &'a Profile,
    sources: Table<ScriptId, OnceCell<Option<Source>>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(profile: &'a Profile) -> Self {
        Self {
            profile,
            sources: profile.scripts.ids().map(|_| OnceCell::new()).collect(),
        }
    }

    /// A site's line, in two at its column.
    pub(crate) fn around(&self, site: Site) -> Option<(&str, &str)> {
        self.of(site)?.split(site.line?, site.column.unwrap_or(1))
    }

    /// The text of a site's script from there on.
    pub(crate) fn onward(&self, site: Site) -> Option<&str> {
        let source = self.of(site)?;
        let at = source.index.offset(site.line?, site.column.unwrap_or(1))?;
        source.text.get(at as usize..)
    }

    fn of(&self, site: Site) -> Option<&Source> {
        let script = self.profile.functions[site.function].script?;
        self.sources[script]
            .get_or_init(|| self.profile.scripts[script].source.clone().map(Source::new))
            .as_ref()
    }
}

pub(crate) fn is_identifier_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$' | '#')
}

/// The identifier that `text` begins with, which may be empty.
pub(crate) fn leading_identifier(text: &str) -> &str {
    &text[..text.find(|c| !is_identifier_part(c)).unwrap_or(text.len())]
}
