//! One parsed source map.

use std::cell::OnceCell;
use std::sync::Arc;

use oxc_sourcemap::{SourceMap, Token};

use super::paths;
use crate::profile::{Origin, Script, SourceMapText};
use crate::source::Source;

/// A place in one of a map's sources, counted from 1.
#[derive(Clone, Copy)]
pub(super) struct Original {
    pub(super) source: u32,
    pub(super) line: u32,
    pub(super) column: u32,
    name: Option<u32>,
}

pub(super) struct Mapping<'a> {
    map: SourceMap<'a>,
    /// In order of generated position.
    tokens: Vec<Token>,
    paths: Vec<String>,
    originals: Vec<OnceCell<Option<Source>>>,
    pub(super) generated: Option<Source>,
    origin: Origin,
    replaces_script: bool,
}

impl<'a> Mapping<'a> {
    pub(super) fn parse(
        text: &'a SourceMapText,
        script: &Script,
    ) -> Result<Self, oxc_sourcemap::Error> {
        let map = SourceMap::from_json_string(text.json.trim_start_matches('\u{feff}'))?;
        let mut tokens: Vec<_> = map.get_tokens().collect();
        tokens.sort_by_key(generated_position);
        let root = map.get_source_root().unwrap_or_default();
        let paths: Vec<_> = map
            .get_sources()
            .map(|source| paths::resolve(&text.path, root, source.unwrap_or("(unknown)")))
            .collect();
        Ok(Self {
            tokens,
            originals: paths.iter().map(|_| OnceCell::new()).collect(),
            replaces_script: paths.iter().any(|path| **path == *script.path),
            paths,
            generated: script.source.clone().map(Source::new),
            origin: script.origin,
            map,
        })
    }

    /// Whether one of the sources has the generated script's own path.
    pub(super) fn replaces_script(&self) -> bool {
        self.replaces_script
    }

    /// Where a generated position came from. Indentation counts as the code after it.
    pub(super) fn original(&self, line: u32, column: u32) -> Option<Original> {
        let wanted = (line.checked_sub(1)?, column.checked_sub(1)?);
        let after = self
            .tokens
            .partition_point(|token| generated_position(token) <= wanted);
        let around = &self.tokens[after.saturating_sub(1)..self.tokens.len().min(after + 1)];
        self.original_of(
            around
                .iter()
                .find(|token| token.get_dst_line() == wanted.0)?,
        )
    }

    /// Like [`Self::original`], but only if the map has an entry for this very position.
    pub(super) fn exact(&self, line: u32, column: u32) -> Option<Original> {
        let wanted = (line.checked_sub(1)?, column.checked_sub(1)?);
        let end = self
            .tokens
            .partition_point(|token| generated_position(token) <= wanted);
        self.original_of(
            self.tokens[..end]
                .last()
                .filter(|token| generated_position(token) == wanted)?,
        )
    }

    pub(super) fn first(&self) -> Option<Original> {
        self.tokens.iter().find_map(|token| self.original_of(token))
    }

    pub(super) fn name(&self, at: Original) -> Option<&str> {
        self.map.get_name(at.name?)
    }

    /// The original text from a place to the end of its line.
    pub(super) fn text_at(&self, at: Original) -> Option<&str> {
        Some(self.source(at.source)?.split(at.line, at.column)?.1)
    }

    pub(super) fn script(&self, source: u32) -> Script {
        let mut script = Script::new(&self.paths[source as usize]);
        script.source = self.source(source).map(|source| source.text().clone());
        script.origin = script.origin.max(self.origin);
        if self
            .map
            .get_ignore_list()
            .is_some_and(|list| list.contains(&source))
        {
            script.origin = script.origin.max(Origin::Dependency);
        }
        script
    }

    fn source(&self, source: u32) -> Option<&Source> {
        let parse = || {
            self.map
                .get_source_content(source)
                .map(|text| Source::new(Arc::from(text)))
        };
        self.originals[source as usize].get_or_init(parse).as_ref()
    }

    fn original_of(&self, token: &Token) -> Option<Original> {
        Some(Original {
            source: token
                .get_source_id()
                .filter(|&source| (source as usize) < self.paths.len())?,
            line: token.get_src_line().checked_add(1)?,
            column: token.get_src_col().checked_add(1)?,
            name: token.get_name_id(),
        })
    }
}

fn generated_position(token: &Token) -> (u32, u32) {
    (token.get_dst_line(), token.get_dst_col())
}
