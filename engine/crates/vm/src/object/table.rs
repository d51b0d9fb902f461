//! The keys and attributes of properties, in the order in which they were added.
//!
//! An entry's number is that of its slot. Shapes along one line of transitions share a table,
//! each seeing its own first entries; a dictionary has a table to itself.

use crate::heap::{Bytes, Heap, ValueArray};
use crate::{Attributes, Key, Value, heap_struct};

/// Up to this many entries are searched in order.
const LINEAR_LIMIT: usize = 8;

heap_struct! {
    pub(crate) struct PropertyTable {
        /// Pairs of a key, or a hole once removed, and its attributes.
        entries: ValueArray,
        /// Open addressing: an entry's number plus one, or zero.
        buckets: Option<Bytes>,
        pub(crate) length: u32,
        pub(crate) removed: u32,
    }
}

#[inline(always)]
fn first_bucket(key: Key, mask: usize) -> usize {
    (u64::from(key.identity()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize & mask
}

impl PropertyTable {
    pub(crate) fn new(heap: &mut Heap, capacity: usize) -> Self {
        let fields = PropertyTableFields {
            entries: ValueArray::with_room_for(heap, 2 * capacity.max(3)),
            buckets: None,
            length: 0,
            removed: 0,
        };
        Self::create(heap, fields)
    }

    /// `None` once the entry has been removed.
    #[inline]
    pub(crate) fn entry(self, number: u32) -> Option<(Key, Attributes)> {
        let key = self.entries().get(2 * number as usize)?;
        Some((Key::from_raw(key), self.attributes(number)))
    }

    #[inline(always)]
    pub(crate) fn attributes(self, number: u32) -> Attributes {
        let bits = self.entries().get(2 * number as usize + 1);
        Attributes::from_bits_retain(bits.map_or(0, Value::bits) as u8)
    }

    pub(crate) fn set_attributes(self, number: u32, attributes: Attributes) {
        let value = Value::smi(attributes.bits().into());
        self.entries().set(2 * number as usize + 1, value);
    }

    /// The number of the key's entry, if it is one of the first `count`.
    #[inline(always)]
    pub(crate) fn find(self, key: Key, count: u32) -> Option<u32> {
        let (entries, _) = self.entries().as_slice().as_chunks::<2>();
        let wanted = Some(key.raw());
        let Some(buckets) = self.buckets().map(Bytes::as_u32s) else {
            let mut first = entries.iter().take(count as usize);
            return Some(first.position(|entry| entry[0] == wanted)? as u32);
        };
        let mask = buckets.len() - 1;
        let mut bucket = first_bucket(key, mask);
        loop {
            let number = buckets[bucket].get().checked_sub(1)?;
            if entries[number as usize][0] == wanted {
                return (number < count).then_some(number);
            }
            bucket = (bucket + 1) & mask;
        }
    }

    /// Adds a key that the table lacks.
    pub(crate) fn append(self, heap: &mut Heap, key: Key, attributes: Attributes) {
        let number = self.length();
        let used = 2 * number as usize;
        if used + 2 > self.entries().len() {
            self.set_entries(ValueArray::grown(
                heap,
                Some(self.entries()),
                used,
                used + 2,
            ));
        }
        self.entries().set(used, key.raw());
        self.set_attributes(number, attributes);
        self.set_length(number + 1);

        let length = number as usize + 1;
        match self.buckets() {
            Some(buckets) if 2 * length <= buckets.as_u32s().len() => self.index(buckets, number),
            None if length <= LINEAR_LIMIT => {}
            _ => {
                let expected = length.max(self.entries().len() / 2);
                let buckets = Bytes::new(heap, 4 * (2 * expected + 1).next_power_of_two());
                (0..=number).for_each(|number| self.index(buckets, number));
                self.set_buckets(Some(buckets));
            }
        }
    }

    fn index(self, buckets: Bytes, number: u32) {
        let Some((key, _)) = self.entry(number) else {
            return;
        };
        let buckets = buckets.as_u32s();
        let mask = buckets.len() - 1;
        let mut bucket = first_bucket(key, mask);
        // Reusing the bucket of a removed entry keeps probes short when one key comes and goes.
        while (buckets[bucket].get().checked_sub(1))
            .is_some_and(|other| self.entry(other).is_some())
        {
            bucket = (bucket + 1) & mask;
        }
        buckets[bucket].set(number + 1);
    }

    pub(crate) fn remove(self, number: u32) {
        self.entries().set(2 * number as usize, None);
        self.set_removed(self.removed() + 1);
    }
}
