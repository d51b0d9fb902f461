//! Interned identifiers and string values.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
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

/// Builds [`Names`].
pub(crate) struct Interner {
    pub(crate) names: Names,
    /// Holds only numbers, so that the table of a large script stays in the processor's cache.
    well_formed: HashTable<Name>,
    ill_formed: FxHashMap<Vec<u16>, Name>,
}

impl Interner {
    pub(crate) fn new() -> Self {
        let mut interner = Self {
            names: Names::default(),
            well_formed: HashTable::new(),
            ill_formed: FxHashMap::default(),
        };
        interner.intern("");
        interner
    }

    pub(crate) fn intern(&mut self, text: &str) -> Name {
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        let (names, wanted) = (&mut self.names, hash(text));
        if let Some(&name) = self
            .well_formed
            .find(wanted, |&name| names.text(name) == text)
        {
            return name;
        }
        let name = names.push(text);
        self.well_formed
            .insert_unique(wanted, name, |&name| hash(names.text(name)));
        name
    }

    pub(crate) fn intern_units(&mut self, units: Vec<u16>) -> Name {
        if let Ok(text) = String::from_utf16(&units) {
            return self.intern(&text);
        }
        *self.ill_formed.entry(units).or_insert_with_key(|units| {
            let name = self.names.push(&String::from_utf16_lossy(units));
            self.names.ill_formed.push((name, units.clone()));
            name
        })
    }
}
