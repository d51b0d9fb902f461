//! The table that megamorphic sites share, by shape and key.

use super::site::Plan;
use super::{Entry, Handler, ShapeId, uncached};
use crate::heap::Mapping;
use crate::{HeapType, Key, Object, Shape, Value, Vm};

/// What it refers to is tenured, and it is cleared at major collections.
pub struct MegamorphicCache {
    entries: Mapping,
    is_empty: bool,
}

impl MegamorphicCache {
    pub const BITS: u32 = 13;
    /// Spreads ids that differ only in their low bits; see [`MegamorphicCache::index`].
    pub const MULTIPLIER: u32 = 0x9e37_79b1;

    pub(crate) fn new() -> std::io::Result<Self> {
        Ok(Self {
            entries: Mapping::new(size_of::<Entry>() << Self::BITS)?,
            is_empty: true,
        })
    }

    #[inline(always)]
    pub fn entries(&self) -> &[Entry; 1 << Self::BITS] {
        // SAFETY: the mapping has this many entries, and zeroes make a valid one.
        unsafe { &*(self.entries.start() as *const _) }
    }

    /// Stands for a key in the table. Loads and stores have entries of their own.
    #[inline(always)]
    pub fn tag(key: u32, is_store: bool) -> u32 {
        key | u32::from(is_store) << 31
    }

    /// The part of the hash that depends on the tag alone.
    #[inline(always)]
    pub fn salt(tag: u32) -> u32 {
        tag.rotate_left(9)
    }

    #[inline(always)]
    fn index(shape: ShapeId, tag: u32) -> usize {
        ((shape.0 ^ Self::salt(tag)).wrapping_mul(Self::MULTIPLIER) >> (32 - Self::BITS)) as usize
    }

    #[inline(always)]
    pub(super) fn find<'a>(&self, shape: ShapeId, tag: u32) -> Option<&'a Entry> {
        let entry = &self.entries()[Self::index(shape, tag)];
        // SAFETY: the mapping lives as long as the VM, and callers use the entry at once.
        let entry = unsafe { &*std::ptr::from_ref(entry) };
        (entry.shape.get() == shape && entry.key.get() == tag).then_some(entry)
    }

    pub(crate) fn clear(&mut self) {
        if !std::mem::replace(&mut self.is_empty, true) {
            self.entries().iter().for_each(|entry| entry.key.set(0));
        }
    }
}

impl Vm {
    pub fn megamorphic_cache(&self) -> &MegamorphicCache {
        &self.megamorphic
    }

    pub(super) fn remember_for_all(
        &mut self,
        object: Object,
        key: Key,
        is_store: bool,
        plan: Plan,
    ) {
        let tag = MegamorphicCache::tag(key.identity(), is_store);
        self.remember_by_tag(object.shape(), key.raw(), tag, plan);
    }

    /// For a keyed site. Its keys may be countless, so only those that a shared shape has are kept.
    #[inline(always)]
    pub(super) fn read_through_table(&mut self, receiver: Value, key: Key) -> Option<Value> {
        let object = receiver.as_object().filter(|_| key.as_index().is_none())?;
        let shape = object.shape();
        if shape.is_dictionary() {
            return uncached::read(receiver, key);
        }
        match self
            .megamorphic
            .find(shape.id(), MegamorphicCache::tag(key.identity(), false))
        {
            // SAFETY: the entry is the one for the receiver's shape.
            Some(entry) => unsafe { entry.read(receiver) },
            None => self.read_and_remember(object, key),
        }
    }

    #[inline(never)]
    fn read_and_remember(&mut self, object: Object, key: Key) -> Option<Value> {
        let value = uncached::read(object.into(), key)?;
        if let Some(found) = object.shape().find(key) {
            let plan = Plan::at(found.place, Handler::Inline, Handler::Outside);
            self.remember_for_all(object, key, false, plan);
        }
        Some(value)
    }

    /// What `own` becomes with the properties of `added`. The table takes `added` for a key.
    #[inline]
    pub(crate) fn known_union(&self, own: Shape, added: Shape) -> Option<Shape> {
        let entry = self.megamorphic.find(own.id(), added.ptr().compressed())?;
        entry.data().cast()
    }

    pub(crate) fn remember_union(&mut self, own: Shape, added: Shape, union: Shape) {
        let plan = Plan::with_data(Handler::Generic, union);
        self.remember_by_tag(own, added.into(), added.ptr().compressed(), plan);
    }

    fn remember_by_tag(&mut self, shape: Shape, key: Value, tag: u32, plan: Plan) {
        self.heap.tenure(shape);
        for cell in [Some(key), plan.data]
            .into_iter()
            .flatten()
            .filter_map(|value| value.as_cell())
        {
            self.heap.tenure(cell);
        }
        let entry = &self.megamorphic.entries()[MegamorphicCache::index(shape.id(), tag)];
        entry.fill(shape.id(), plan);
        entry.key.set(tag);
        self.megamorphic.is_empty = false;
    }
}
