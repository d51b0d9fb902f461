//! What lies at each address of one thread, as of the last event.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use tickscope_events as events;

use super::locate::LocationId;

/// A piece of code, with the places in it that have been resolved so far.
pub(super) struct Code {
    pub(super) kind: events::CodeKind,
    pub(super) positions: Vec<events::SourcePosition>,
    pub(super) inlinings: Vec<events::Inlining>,
    /// By offset, so that they stay true when the code moves.
    pub(super) locations: FxHashMap<u32, LocationId>,
}

/// Native code, with its location once that has been resolved.
pub(super) struct Native<T> {
    pub(super) description: T,
    pub(super) location: Option<LocationId>,
}

pub(super) enum Found<'a> {
    Code(&'a mut Code, u32),
    Symbol(&'a mut Native<events::NativeSymbol>),
    Library(&'a mut Native<String>),
}

#[derive(Default)]
pub(super) struct CodeMap {
    code: Ranges<Box<Code>>,
    symbols: Ranges<Box<Native<events::NativeSymbol>>>,
    libraries: Ranges<Native<String>>,
}

impl CodeMap {
    pub(super) fn create(&mut self, created: events::CodeCreated) {
        let code = Code {
            kind: created.kind,
            positions: created.positions,
            inlinings: created.inlinings,
            locations: FxHashMap::default(),
        };
        self.code
            .insert(created.start.0, created.size.into(), Box::new(code));
    }

    pub(super) fn relocate(&mut self, from: u64, to: u64) {
        if let Some((size, code)) = self.code.0.remove(&from) {
            self.code.insert(to, size, code);
        }
    }

    pub(super) fn free(&mut self, start: u64) {
        self.code.0.remove(&start);
    }

    pub(super) fn add_symbol(&mut self, symbol: events::NativeSymbol) {
        let (start, size) = (symbol.start.0, symbol.size.into());
        self.symbols.insert(
            start,
            size,
            Box::new(Native {
                description: symbol,
                location: None,
            }),
        );
    }

    pub(super) fn add_library(&mut self, library: events::Library) {
        let size = library.end.0.saturating_sub(library.start.0);
        self.libraries.insert(
            library.start.0,
            size,
            Native {
                description: library.path,
                location: None,
            },
        );
    }

    pub(super) fn find(&mut self, address: u64) -> Option<Found<'_>> {
        if let Some((code, offset)) = self.code.find(address) {
            return Some(Found::Code(code, offset as u32));
        }
        if let Some((symbol, _)) = self.symbols.find(address) {
            return Some(Found::Symbol(symbol));
        }
        self.libraries
            .find(address)
            .map(|(library, _)| Found::Library(library))
    }
}

/// Sizes and values by start address. No two ranges overlap.
struct Ranges<T>(BTreeMap<u64, (u64, T)>);

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Ranges<T> {
    /// Whatever the new range overlaps must have been freed, so it goes.
    fn insert(&mut self, start: u64, size: u64, value: T) {
        let size = size.max(1);
        let last = start.saturating_add(size - 1);
        while let Some((&old_start, &(old_size, _))) = self.0.range(..=last).next_back() {
            if old_start.saturating_add(old_size) <= start {
                break;
            }
            self.0.remove(&old_start);
        }
        self.0.insert(start, (size, value));
    }

    fn find(&mut self, address: u64) -> Option<(&mut T, u64)> {
        let (start, (size, value)) = self.0.range_mut(..=address).next_back()?;
        let offset = address - start;
        (offset < *size).then_some((value, offset))
    }
}
