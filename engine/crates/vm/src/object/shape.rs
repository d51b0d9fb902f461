//! Hidden classes.
//!
//! A *shared* shape never changes, and objects move between such shapes by transitions. A
//! *dictionary* shape belongs to one object and changes in place, until a cache has relied on
//! it: then the object gets a new one, so that the cache misses.

use super::table::PropertyTable;
use super::{Found, SlotPlace};
use crate::heap::{CellKind, Heap, ValueArray, size_class_of};
use crate::ic::ShapeId;
use crate::{Attributes, Key, Object, heap_struct};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ShapeFlags: u8 {
        const DICTIONARY = 1;
        const NOT_EXTENSIBLE = 2;
        /// A cache relies on where a property of this dictionary is.
        const PRESENCE_CACHED = 4;
        /// A cache relies on this dictionary lacking a property.
        const ABSENCE_CACHED = 8;
    }
}

heap_struct! {
    pub struct Shape {
        pub kind: CellKind,
        pub prototype: Option<Object>,
        pub(crate) table: Option<PropertyTable>,
        /// How many slots there are, counting those that a dictionary has removed.
        pub count: u32,
        flag_bits: u8,
        /// The shape that this one is a transition from; for a dictionary, the last shared one.
        pub parent: Option<Shape>,
        /// Where the transitions started; `None` for that shape itself.
        root_link: Option<Shape>,
        /// Of a root: how many slots are in the object.
        capacity: u32,
        /// Of a root: the most properties that any shape after it has.
        widest: u32,
        /// Of a constructor's root: how many more objects get spare slots.
        pub slack_countdown: u32,
        /// The enumerable string keys, once something has asked.
        pub enumerable_keys: Option<ValueArray>,
    }
}

impl Shape {
    /// The in-object slots of `{}`.
    pub const DEFAULT_CAPACITY: usize = 5;
    /// A constructor's first objects have this many, until the real need is known.
    const SLACK_CAPACITY: usize = 65;
    const SLACK_OBJECTS: u32 = 8;

    pub(crate) fn new_root(
        heap: &mut Heap,
        prototype: Option<Object>,
        kind: CellKind,
        capacity: usize,
    ) -> Self {
        let fields = ShapeFields {
            kind,
            prototype,
            table: None,
            count: 0,
            flag_bits: 0,
            parent: None,
            root_link: None,
            capacity: capacity as u32,
            widest: 0,
            slack_countdown: 0,
            enumerable_keys: None,
        };
        Self::create(heap, fields)
    }

    /// The first shape of a constructor's objects; see [`Shape::count_construction`].
    pub(crate) fn for_constructor(heap: &mut Heap, prototype: Object) -> Self {
        let shape = Self::new_root(
            heap,
            Some(prototype),
            CellKind::Object,
            Self::SLACK_CAPACITY,
        );
        shape.set_slack_countdown(Self::SLACK_OBJECTS);
        shape
    }

    /// After the first few objects, shrinks later ones to what those needed. No shape has a slot
    /// beyond the new size, so objects of both sizes share shapes and caches.
    #[inline]
    pub(crate) fn count_construction(self) {
        let Some(remaining) = self.slack_countdown().checked_sub(1) else {
            return;
        };
        self.set_slack_countdown(remaining);
        if remaining == 0 {
            let fitted = Self::capacity_for(self.widest() as usize);
            self.set_capacity(self.capacity().min(fitted as u32));
        }
    }

    /// The in-object slots of the smallest cell that has room for `count`.
    pub fn capacity_for(count: usize) -> usize {
        const MOST: usize = 253;
        let size = 8 * (Object::BASE_WORDS + count.min(MOST));
        size_class_of(size).map_or(MOST, |(_, size)| size / 8 - Object::BASE_WORDS)
    }

    /// A shape with this one's prototype and layout, but other properties or flags.
    pub(super) fn successor(
        self,
        heap: &mut Heap,
        table: Option<PropertyTable>,
        flags: ShapeFlags,
    ) -> Self {
        let shape = Self::new_root(heap, self.prototype(), self.kind(), 0);
        let root = self.root();
        shape.set_table(table);
        shape.set_count(table.map_or(0, PropertyTable::length));
        shape.set_flags(flags);
        shape.set_parent(Some(self));
        shape.set_root_link(Some(root));
        root.set_widest(root.widest().max(shape.count()));
        shape
    }

    /// A dictionary shape for `table`. All its slots are outside the object.
    pub(super) fn dictionary(self, heap: &mut Heap, table: PropertyTable) -> Self {
        let shape = Self::new_root(heap, self.prototype(), self.kind(), 0);
        shape.set_table(Some(table));
        shape.set_count(table.length());
        shape.set_parent(if self.is_dictionary() {
            self.parent()
        } else {
            Some(self)
        });
        shape.set_flags(self.flags() & ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::DICTIONARY);
        shape
    }

    #[inline(always)]
    pub fn id(self) -> ShapeId {
        ShapeId(self.0.compressed() | ShapeId::OBJECT_BIT)
    }

    #[inline(always)]
    pub fn root(self) -> Self {
        self.root_link().unwrap_or(self)
    }

    #[inline(always)]
    pub fn inline_capacity(self) -> usize {
        self.root().capacity() as usize
    }

    #[inline(always)]
    pub fn flags(self) -> ShapeFlags {
        ShapeFlags::from_bits_retain(self.flag_bits())
    }

    pub(crate) fn set_flags(self, flags: ShapeFlags) {
        self.set_flag_bits(flags.bits());
    }

    #[inline(always)]
    pub fn is_dictionary(self) -> bool {
        self.flags().contains(ShapeFlags::DICTIONARY)
    }

    #[inline(always)]
    pub fn is_extensible(self) -> bool {
        !self.flags().contains(ShapeFlags::NOT_EXTENSIBLE)
    }

    /// Notes that a cache relies on what this shape has or lacks.
    pub fn mark_cached(self, how: ShapeFlags) {
        if self.is_dictionary() {
            self.set_flags(self.flags() | how);
        }
    }

    #[inline(always)]
    pub fn place_of(self, number: u32) -> SlotPlace {
        SlotPlace::new(number, self.inline_capacity())
    }

    #[inline(always)]
    pub fn find(self, key: Key) -> Option<Found> {
        let table = self.table()?;
        let number = table.find(key, self.count())?;
        Some(Found {
            number,
            place: self.place_of(number),
            attributes: table.attributes(number),
        })
    }

    /// The properties in the order in which they were added. A dictionary must not change meanwhile.
    pub fn properties(self) -> impl Iterator<Item = (Key, Found)> {
        (0..self.count()).filter_map(move |number| {
            let (key, attributes) = self.table()?.entry(number)?;
            let place = self.place_of(number);
            Some((
                key,
                Found {
                    number,
                    place,
                    attributes,
                },
            ))
        })
    }

    /// A new table of this shape's properties, with their attributes passed through `adjust`.
    pub(super) fn copy_table(
        self,
        heap: &mut Heap,
        adjust: impl Fn(Key, Attributes) -> Attributes,
    ) -> PropertyTable {
        let table = PropertyTable::new(heap, self.count() as usize + 2);
        for (key, found) in self.properties() {
            table.append(heap, key, adjust(key, found.attributes));
        }
        table
    }
}
