//! Interned identifiers and string values.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// An identifier or string value. Equal texts have equal names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Name(u32);

impl Name {
    /// The empty string.
    pub const EMPTY: Name = Name(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The text of every [`Name`] in a tree.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
    /// The exact values of strings with lone surrogates, in order; `text` has U+FFFD for those.
    ill_formed: Vec<(Name, Vec<u16>)>,
}

impl Names {
    /// The text of `name`, with U+FFFD for each lone surrogate.
    pub fn text(&self, name: Name) -> &str {
        let start = name
            .index()
            .checked_sub(1)
            .map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[name.index()] as usize]
    }

    /// The code units of `name`, if it has lone surrogates and [`Self::text`] is inexact.
    pub fn ill_formed(&self, name: Name) -> Option<&[u16]> {
        let found = self
            .ill_formed
            .binary_search_by_key(&name.0, |(name, _)| name.0);
        found.ok().map(|index| &*self.ill_formed[index].1)
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    fn push(&mut self, text: &str) -> Name {
        self.text.push_str(text);
        self.ends.push(self.text.len() as u32);
        Name(self.ends.len() as u32 - 1)
    }
}

/// Builds [`Names`] while the parser's arena, which most keys borrow from, is alive.
pub(crate) struct Interner<'a> {
    pub(crate) names: Names,
    well_formed: FxHashMap<Cow<'a, str>, Name>,
    ill_formed: FxHashMap<Vec<u16>, Name>,
}

impl<'a> Interner<'a> {
    pub(crate) fn new() -> Self {
        let mut interner = Self {
            names: Names::default(),
            well_formed: FxHashMap::default(),
            ill_formed: FxHashMap::default(),
        };
        interner.intern("");
        interner
    }

    pub(crate) fn intern(&mut self, text: impl Into<Cow<'a, str>>) -> Name {
        *self
            .well_formed
            .entry(text.into())
            .or_insert_with_key(|text| self.names.push(text))
    }

    pub(crate) fn intern_units(&mut self, units: Vec<u16>) -> Name {
        if let Ok(text) = String::from_utf16(&units) {
            return self.intern(text);
        }
        *self.ill_formed.entry(units).or_insert_with_key(|units| {
            let name = self.names.push(&String::from_utf16_lossy(units));
            self.names.ill_formed.push((name, units.clone()));
            name
        })
    }
}
