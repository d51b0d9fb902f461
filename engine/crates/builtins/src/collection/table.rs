//! The hash table of `Map` and `Set`, which remembers the order of insertion.
//!
//! Entries lie in one array in that order, and a removed one leaves a hole until the array is
//! full. An index of twice as many slots finds them by linear probing. A slot's low bits are an
//! entry's number plus one; its high bits are those of the key's hash, which spares most probes a
//! look at the entry.

use tickscope_vm::heap::{Bytes, ValueArray};
use tickscope_vm::{BigInt, HeapType, JsResult, Value, Vm, heap_struct};

const SMALLEST_CAPACITY: usize = 4;
/// Four times V8's limit.
const LARGEST_CAPACITY: usize = 1 << 26;

heap_struct! {
    pub struct HashTable {
        entries: ValueArray,
        index: Option<Bytes>,
        /// Words for each entry: 2 in a map, and 1 in a set, where a key is its own value.
        width: u32,
        /// How many entries there are, counting holes.
        used: u32,
        live: u32,
        /// Only holes come before this, so a cache that evicts its oldest key finds that at once.
        first: u32,
        /// Present if a cursor may rely on how the entries are numbered now.
        numbering: Option<Numbering>,
    }
}

heap_struct! {
    /// One numbering of a table's entries. It ends when the holes are closed up.
    pub(super) struct Numbering {
        successor: Option<Numbering>,
        /// The numbers of those holes, ascending. `None` if the table was cleared.
        holes: Option<Bytes>,
    }
}

/// A place in a table that stays right whatever happens to the table.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub(super) table: HashTable,
    pub(super) numbering: Numbering,
    pub(super) position: u32,
}

/// A key in the form in which it is stored, so that all but strings and BigInts compare by bits.
#[derive(Clone, Copy)]
struct Hashed {
    key: Value,
    hash: u32,
}

#[inline(always)]
pub(crate) fn scramble(bits: u64) -> u32 {
    let product = u128::from(bits) * 0x9e37_79b9_7f4a_7c15;
    ((product as u64 ^ (product >> 64) as u64) >> 24) as u32
}

/// CanonicalizeKeyedCollectionKey. Adding zero turns -0 into +0.
#[inline(always)]
pub(super) fn canonical(key: Value) -> Value {
    match key.as_number() {
        Some(number) if !key.is_smi() => Value::number(number + 0.0),
        _ => key,
    }
}

impl Hashed {
    #[inline(always)]
    fn new(vm: &mut Vm, key: Value) -> Self {
        let key = canonical(key);
        let hash = if let Some(string) = key.as_string() {
            string.hash(vm)
        } else if let Some(bigint) = key.cast::<BigInt>() {
            hash_bigint(bigint)
        } else {
            // A cell's place in the heap survives a snapshot, unlike its address.
            scramble(
                key.as_cell()
                    .map_or(key.bits(), |cell| cell.ptr().compressed().into()),
            )
        };
        Self { key, hash }
    }
}

#[cold]
fn hash_bigint(bigint: BigInt) -> u32 {
    let mix = |hash: u32, &digit: &u32| scramble(u64::from(hash) << 32 | u64::from(digit));
    bigint
        .digits()
        .iter()
        .fold(bigint.is_negative().into(), mix)
}

/// The entry that has a key, or else the slot where that key belongs.
enum Probe {
    Found(usize),
    Vacant(usize),
}

impl HashTable {
    fn new(vm: &mut Vm, width: u32) -> Self {
        let fields = HashTableFields {
            entries: vm.roots.empty_array(),
            index: None,
            width,
            used: 0,
            live: 0,
            first: 0,
            numbering: None,
        };
        Self::create(&mut vm.heap, fields)
    }

    pub(super) fn for_map(vm: &mut Vm) -> Self {
        Self::new(vm, 2)
    }

    pub(super) fn for_set(vm: &mut Vm) -> Self {
        Self::new(vm, 1)
    }

    pub fn len(self) -> usize {
        self.live() as usize
    }

    pub fn is_empty(self) -> bool {
        self.live() == 0
    }

    #[inline(always)]
    fn key_word(self, entry: usize) -> usize {
        entry * self.width() as usize
    }

    #[inline(always)]
    fn value_word(self, entry: usize) -> usize {
        self.key_word(entry + 1) - 1
    }

    #[inline(always)]
    fn capacity(self) -> usize {
        self.index().map_or(0, |index| index.as_u32s().len() / 2)
    }

    #[inline(always)]
    fn probe(self, vm: &mut Vm, Hashed { key, hash }: Hashed) -> Probe {
        let Some(slots) = self.index().map(Bytes::as_u32s) else {
            return Probe::Vacant(0);
        };
        let mask = slots.len() as u32 - 1;
        let mut place = hash & mask;
        // Reusing the slot of a hole keeps probes short when one key comes and goes.
        let mut reusable = None;
        loop {
            let slot = slots[place as usize].get();
            if slot == 0 {
                return Probe::Vacant(reusable.unwrap_or(place) as usize);
            }
            if (slot ^ hash) & !mask == 0 {
                let entry = (slot & mask) as usize - 1;
                match self.entries().get(self.key_word(entry)) {
                    Some(other) if other == key || other.strictly_equals(vm, key) => {
                        return Probe::Found(entry);
                    }
                    Some(_) => {}
                    None => reusable = reusable.or(Some(place)),
                }
            }
            place = (place + 1) & mask;
        }
    }

    #[inline(always)]
    fn find(self, vm: &mut Vm, key: Value) -> Option<usize> {
        let hashed = Hashed::new(vm, key);
        match self.probe(vm, hashed) {
            Probe::Found(entry) => Some(entry),
            Probe::Vacant(_) => None,
        }
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Option<Value> {
        self.entries().get(self.value_word(self.find(vm, key)?))
    }

    #[inline]
    pub fn contains(self, vm: &mut Vm, key: Value) -> bool {
        self.get(vm, key).is_some()
    }

    /// A set ignores `value`. Throws a RangeError if the table can grow no further.
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> JsResult<()> {
        let hashed = Hashed::new(vm, key);
        let entry = match self.probe(vm, hashed) {
            Probe::Found(entry) => entry,
            Probe::Vacant(place) if (self.used() as usize) < self.capacity() => {
                self.append(hashed, place)
            }
            Probe::Vacant(_) => {
                self.make_room(vm)?;
                return self.insert(vm, key, value);
            }
        };
        if self.width() == 2 {
            self.entries().set(self.value_word(entry), value);
        }
        Ok(())
    }

    pub(super) fn add(self, vm: &mut Vm, key: Value) -> JsResult<()> {
        self.insert(vm, key, key)
    }

    #[inline(always)]
    fn append(self, Hashed { key, hash }: Hashed, place: usize) -> usize {
        let entry = self.used();
        if let Some(slots) = self.index().map(Bytes::as_u32s) {
            slots[place].set(hash & !(slots.len() as u32 - 1) | (entry + 1));
        }
        self.entries().set(self.key_word(entry as usize), key);
        self.set_used(entry + 1);
        self.set_live(self.live() + 1);
        entry as usize
    }

    #[inline(never)]
    fn make_room(self, vm: &mut Vm) -> JsResult<()> {
        let capacity = (self.len() + self.len() / 2 + 1).next_power_of_two();
        if capacity > LARGEST_CAPACITY {
            let name = if self.width() == 2 { "Map" } else { "Set" };
            return Err(vm.range_error(format!("{name} maximum size exceeded")));
        }
        self.rebuild(vm, capacity.max(SMALLEST_CAPACITY));
        Ok(())
    }

    /// Moves the entries to new storage, without their holes.
    fn rebuild(self, vm: &mut Vm, capacity: usize) {
        let (old, used) = (self.entries(), self.used() as usize);
        let entries = ValueArray::new(&mut vm.heap, self.key_word(capacity));
        let index = Bytes::new(&mut vm.heap, 2 * capacity * size_of::<u32>());
        let (slots, mask) = (index.as_u32s(), 2 * capacity as u32 - 1);
        let mut holes = Vec::new();
        let mut count = 0;
        for entry in 0..used {
            let Some(key) = old.get(self.key_word(entry)) else {
                holes.extend(self.numbering().map(|_| entry as u32));
                continue;
            };
            let hash = Hashed::new(vm, key).hash;
            let mut place = hash & mask;
            while slots[place as usize].get() != 0 {
                place = (place + 1) & mask;
            }
            slots[place as usize].set(hash & !mask | (count as u32 + 1));
            entries.set(self.key_word(count), key);
            entries.set(self.value_word(count), old.get(self.value_word(entry)));
            count += 1;
        }
        if !holes.is_empty() {
            let holes = Bytes::from_u32s(&mut vm.heap, &holes);
            self.renumber(vm, Some(holes));
        }
        self.set_entries(entries);
        self.set_index(Some(index));
        self.set_used(count as u32);
        self.set_first(0);
    }

    fn renumber(self, vm: &mut Vm, holes: Option<Bytes>) {
        if let Some(ended) = self.numbering() {
            self.set_numbering(None);
            ended.set_holes(holes);
            ended.set_successor(Some(self.current_numbering(vm)));
        }
    }

    fn current_numbering(self, vm: &mut Vm) -> Numbering {
        self.numbering().unwrap_or_else(|| {
            let numbering = Numbering::create(
                &mut vm.heap,
                NumberingFields {
                    successor: None,
                    holes: None,
                },
            );
            self.set_numbering(Some(numbering));
            numbering
        })
    }

    /// Whether the key was there.
    pub fn remove(self, vm: &mut Vm, key: Value) -> bool {
        let Some(entry) = self.find(vm, key) else {
            return false;
        };
        self.entries().set(self.key_word(entry), None);
        self.entries().set(self.value_word(entry), None);
        self.set_live(self.live() - 1);
        while self.first() < self.used() && self.entry(self.first()).is_none() {
            self.set_first(self.first() + 1);
        }
        if self.capacity() > 64 + 8 * self.len() {
            self.rebuild(vm, self.capacity() / 2);
        }
        true
    }

    pub(super) fn clear(self, vm: &mut Vm) {
        if self.used() > 0 {
            self.renumber(vm, None);
            self.set_entries(vm.roots.empty_array());
            self.set_index(None);
            self.set_used(0);
            self.set_live(0);
            self.set_first(0);
        }
    }

    pub(super) fn duplicate(self, vm: &mut Vm) -> Self {
        let copy = Self::new(vm, self.width());
        copy.set_entries(self.entries());
        copy.set_used(self.used());
        copy.set_live(self.live());
        copy.rebuild(vm, self.len().next_power_of_two().max(SMALLEST_CAPACITY));
        copy
    }

    #[inline(always)]
    fn entry(self, number: u32) -> Option<(Value, Value)> {
        let entries = self.entries();
        entries
            .get(self.key_word(number as usize))
            .zip(entries.get(self.value_word(number as usize)))
    }

    /// The keys with their values, in order, including those that are added along the way.
    pub fn cursor(self, vm: &mut Vm) -> Cursor {
        Cursor {
            table: self,
            numbering: self.current_numbering(vm),
            position: self.first(),
        }
    }
}

impl Iterator for Cursor {
    type Item = (Value, Value);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while let Some(successor) = self.numbering.successor() {
            self.position = self.numbering.holes().map_or(0, |holes| {
                self.position
                    - holes
                        .as_u32s()
                        .partition_point(|hole| hole.get() < self.position)
                        as u32
            });
            self.numbering = successor;
        }
        while self.position < self.table.used() {
            self.position += 1;
            if let Some(entry) = self.table.entry(self.position - 1) {
                return Some(entry);
            }
        }
        None
    }
}
