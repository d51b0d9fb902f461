//! The weak table of interned strings, which lets property keys compare by address.

use super::{JsString, Units};
use crate::Vm;
use crate::heap::{Heap, Ptr};

const EMPTY: u32 = 0;
/// No cell is this close to the heap's base.
const REMOVED: u32 = 1;

#[derive(Clone, Copy, Default)]
struct Entry {
    hash: u32,
    /// Compressed.
    string: u32,
}

/// Open addressing with linear probing, at most half full.
pub(crate) struct InternTable {
    entries: Vec<Entry>,
    occupied: usize,
    /// Entries added since the last collection.
    young: Vec<Entry>,
}

impl InternTable {
    pub(crate) fn new() -> Self {
        Self {
            entries: vec![Entry::default(); 4096],
            occupied: 0,
            young: Vec::new(),
        }
    }

    /// The whole table, for a snapshot.
    pub(crate) fn records(&self) -> impl Iterator<Item = [u32; 2]> {
        self.entries.iter().map(|entry| [entry.hash, entry.string])
    }

    pub(crate) fn from_records(records: impl Iterator<Item = [u32; 2]>) -> Self {
        let entries: Vec<_> = records
            .map(|[hash, string]| Entry { hash, string })
            .collect();
        Self {
            occupied: entries.iter().filter(|entry| entry.string != EMPTY).count(),
            entries,
            young: Vec::new(),
        }
    }

    /// The first entry from `hash` on that is empty or satisfies `wanted`.
    #[inline]
    fn probe(&self, hash: u32, wanted: impl Fn(Entry) -> bool) -> usize {
        let mask = self.entries.len() - 1;
        let mut index = hash as usize & mask;
        while self.entries[index].string != EMPTY && !wanted(self.entries[index]) {
            index = (index + 1) & mask;
        }
        index
    }

    #[inline]
    fn find(&self, heap: &Heap, units: Units<'_>, hash: u32) -> Option<JsString> {
        let string = |entry: Entry| {
            // SAFETY: `sweep` removes a string's entry before the string is freed.
            (entry.string > REMOVED)
                .then(|| JsString(unsafe { Ptr::decompress(heap.base(), entry.string) }))
        };
        let index = self.probe(hash, |entry| {
            entry.hash == hash && string(entry).and_then(JsString::flat_units) == Some(units)
        });
        string(self.entries[index])
    }

    pub(crate) fn add(&mut self, string: JsString, units: Units<'_>) {
        let hash = match string.known_hash() {
            0 => units.hash(),
            known => known,
        };
        string.become_interned(hash, units.as_array_index().is_some());
        if 2 * self.occupied >= self.entries.len() {
            self.rehash();
        }
        let entry = Entry {
            hash,
            string: string.0.compressed(),
        };
        self.place(entry);
        self.young.push(entry);
    }

    fn place(&mut self, entry: Entry) {
        let index = self.probe(entry.hash, |other| other.string == REMOVED);
        self.occupied += usize::from(self.entries[index].string == EMPTY);
        self.entries[index] = entry;
    }

    fn rehash(&mut self) {
        let mut live = std::mem::take(&mut self.entries);
        live.retain(|entry| entry.string > REMOVED);
        let capacity = (3 * live.len()).next_power_of_two().max(4096);
        self.entries = vec![Entry::default(); capacity];
        self.occupied = 0;
        live.into_iter().for_each(|entry| self.place(entry));
    }

    /// Removes the strings that were not marked: any, or only the young.
    pub(crate) fn sweep(&mut self, heap: &Heap, all: bool) {
        let young = std::mem::take(&mut self.young);
        if all {
            for entry in &mut self.entries {
                if entry.string > REMOVED && !heap.survives(entry.string) {
                    entry.string = REMOVED;
                }
            }
            return;
        }
        for dead in young.iter().filter(|entry| !heap.survives(entry.string)) {
            let index = self.probe(dead.hash, |entry| entry.string == dead.string);
            self.entries[index].string = REMOVED;
        }
    }
}

impl Vm {
    /// The one interned string with these characters.
    pub fn intern_units(&mut self, units: Units<'_>) -> JsString {
        self.interned
            .find(&self.heap, units, units.hash())
            .unwrap_or_else(|| {
                let string = JsString::copy_of(&mut self.heap, units);
                self.interned.add(string, units);
                string
            })
    }

    pub fn intern_str(&mut self, text: &str) -> JsString {
        if text.is_ascii() {
            return self.intern_units(Units::Latin1(text.as_bytes()));
        }
        self.string(text).intern(self)
    }
}

impl JsString {
    #[inline]
    pub fn intern(self, vm: &mut Vm) -> Self {
        self.known_interned().unwrap_or_else(|| self.look_up(vm))
    }

    fn look_up(self, vm: &mut Vm) -> Self {
        let hash = self.hash(vm);
        let units = self.units(vm);
        let interned = vm.interned.find(&vm.heap, units, hash).unwrap_or_else(|| {
            // A key must not keep a large string alive for the sake of a few characters.
            let is_compact = self.0.flags() & Self::HAS_PARTS == 0 && !self.is_wide();
            let string = if is_compact {
                self
            } else {
                Self::copy_of(&mut vm.heap, units)
            };
            vm.interned.add(string, units);
            string
        });
        if interned != self {
            self.remember_interned(interned);
        }
        interned
    }
}
