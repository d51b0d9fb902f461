//! A hash table whose entries last only as long as their keys.

use tickscope_vm::heap::{Ephemerons, Ptr};
use tickscope_vm::{Symbol, SymbolKind, Value, Vm, heap_struct};

use crate::collection::scramble;

/// An object, or a symbol that is not in the registry.
#[derive(Clone, Copy)]
pub(super) struct WeakKey(Ptr);

impl WeakKey {
    /// CanBeHeldWeakly.
    #[inline]
    pub(super) fn new(value: Value) -> Option<Self> {
        let is_unique = |symbol: Symbol| symbol.kind() != SymbolKind::Registered;
        value
            .as_cell()
            .filter(|_| value.is_object() || value.cast().is_some_and(is_unique))
            .map(Self)
    }

    #[inline]
    pub(super) fn value(self) -> Value {
        self.0.into()
    }
}

heap_struct! {
    /// Open addressing with linear probing. The collector removes entries without telling it.
    pub(super) struct WeakTable {
        entries: Option<Ephemerons>,
        /// How many entries are or were in use. Some are always left, which ends every probe.
        used: u32,
    }
}

/// The entries at which the key may be, in order.
#[inline(always)]
fn probe(entries: Ephemerons, key: WeakKey) -> impl Iterator<Item = usize> {
    let mask = entries.capacity() - 1;
    (scramble(key.0.compressed().into()) as usize..).map(move |entry| entry & mask)
}

impl WeakTable {
    pub(super) fn new(vm: &mut Vm) -> Self {
        Self::create(
            &mut vm.heap,
            WeakTableFields {
                entries: None,
                used: 0,
            },
        )
    }

    #[inline]
    fn find(self, key: WeakKey) -> Option<(Ephemerons, usize, Value)> {
        let entries = self.entries()?;
        probe(entries, key)
            .take_while(|&entry| !entries.is_unused(entry))
            .find_map(|entry| {
                let (other, value) = entries.get(entry)?;
                (other == key.value()).then_some((entries, entry, value))
            })
    }

    #[inline]
    pub(super) fn get(self, key: WeakKey) -> Option<Value> {
        self.find(key).map(|(.., value)| value)
    }

    pub(super) fn remove(self, key: WeakKey) -> Option<Value> {
        let (entries, entry, value) = self.find(key)?;
        entries.remove(entry);
        Some(value)
    }

    pub(super) fn insert(self, vm: &mut Vm, key: WeakKey, value: Value) {
        if let Some((entries, entry, _)) = self.find(key) {
            return entries.set(entry, key.value(), value);
        }
        let has_room = |entries: &Ephemerons| 4 * (self.used() as usize) < 3 * entries.capacity();
        let entries = self
            .entries()
            .filter(has_room)
            .unwrap_or_else(|| self.rebuild(vm));
        self.place(entries, key, value);
    }

    fn place(self, entries: Ephemerons, key: WeakKey, value: Value) {
        if let Some(entry) = probe(entries, key).find(|&entry| entries.get(entry).is_none()) {
            self.set_used(self.used() + u32::from(entries.is_unused(entry)));
            entries.set(entry, key.value(), value);
        }
    }

    #[inline(never)]
    fn rebuild(self, vm: &mut Vm) -> Ephemerons {
        let entries = Ephemerons::new(
            &mut vm.heap,
            (2 * self.iter().count() + 4).next_power_of_two(),
        );
        self.set_used(0);
        self.iter()
            .for_each(|(key, value)| self.place(entries, key, value));
        self.set_entries(Some(entries));
        entries
    }

    /// The entries of its present storage, in no particular order.
    pub(super) fn iter(self) -> impl Iterator<Item = (WeakKey, Value)> {
        self.entries()
            .into_iter()
            .flat_map(|entries| (0..entries.capacity()).filter_map(move |entry| entries.get(entry)))
            .filter_map(|(key, value)| Some((WeakKey(key.as_cell()?), value)))
    }
}
