//! Finds places in source text, by offset or by line and column.

use std::cell::OnceCell;
use std::sync::Arc;

use tickscope_events::{LineIndex, OffsetUnit};

use crate::profile::{Profile, ScriptId, Site, Table};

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
