//! Finds places in source text, by offset or by line and column.

use std::cell::OnceCell;
use std::sync::Arc;

use tickscope_events::{LineIndex, OffsetUnit};

use crate::profile::{Profile, ScriptId, Site, Table};
use crate::syntax::style;

/// A larger script is a bundle, in which one spelling is many variables.
pub(crate) const LARGEST_SCRIPT: usize = 100_000;

/// A text in which any line and column is quick to find.
pub(crate) struct Source {
    text: Arc<str>,
    /// Of the text as it was written.
    index: LineIndex,
    /// Where in that text a byte has been added.
    added: Vec<usize>,
}

impl Source {
    pub(crate) fn new(text: Arc<str>) -> Self {
        Self {
            index: LineIndex::new(&text, OffsetUnit::Utf8),
            text,
            added: Vec::new(),
        }
    }

    /// The text in one style, unless it is a bundle. Places are given as they were written.
    pub(crate) fn restyled(text: Arc<str>) -> Self {
        let mut source = Self::new(text);
        if source.text.len() <= LARGEST_SCRIPT {
            let (text, added) = style::restyle(&source.text);
            (source.text, source.added) = (text.into(), added);
        }
        source
    }

    fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let at = self.index.offset(line, column)? as usize;
        Some(at + self.added.partition_point(|&added| added <= at))
    }

    pub(crate) fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// A line without its end, in two at a column.
    pub(crate) fn split(&self, line: u32, column: u32) -> Option<(&str, &str)> {
        let start = self.offset(line, 1)?;
        let end = self
            .offset(line.checked_add(1)?, 1)
            .unwrap_or(self.text.len());
        let at = self.offset(line, column)?;
        Some((
            self.text.get(start..at)?,
            self.text.get(at..end)?.trim_end_matches(['\r', '\n']),
        ))
    }
}

/// The texts of a profile's scripts, each indexed when it is first needed.
pub(crate) struct Sources<'a> {
    profile: &'a Profile,
    read: fn(Arc<str>) -> Source,
    sources: Table<ScriptId, OnceCell<Option<Source>>>,
}

impl<'a> Sources<'a> {
    pub(crate) fn new(profile: &'a Profile, read: fn(Arc<str>) -> Source) -> Self {
        Self {
            profile,
            read,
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
        let at = source.offset(site.line?, site.column.unwrap_or(1))?;
        source.text.get(at..)
    }

    fn of(&self, site: Site) -> Option<&Source> {
        self.of_script(self.profile.functions[site.function].script?)
    }

    pub(crate) fn of_script(&self, script: ScriptId) -> Option<&Source> {
        self.sources[script]
            .get_or_init(|| self.profile.scripts[script].source.clone().map(self.read))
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
