//! The storage of inline caches, and the changes of their state.

use std::cell::Cell;
use std::ops::Deref;

use tickscope_events::IcKind;

use super::ShapeId;
use crate::heap::{CellKind, Heap, HeapType, Ptr, Word};
use crate::watch::Watcher;
use crate::{Key, Shape, SlotPlace, Value, Vm, handle_type};

/// What to do for a receiver of an entry's shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Handler {
    /// The entry is unused, or what it relied on has changed.
    #[default]
    Miss,
    /// The property is word `index` of the object.
    Inline,
    /// It is inherited or missing, and its value is `data`.
    Constant,
    /// It is at `index` of the outside slots.
    Outside,
    /// It is at `index` of the outside slots of `data`, a prototype or a global object.
    HolderSlot,
    ArrayLength,
    StringLength,
    TypedArrayLength,
    /// Call `data`, an inherited getter or setter.
    Accessor,
    /// The object's own accessors are in the slot whose [`SlotPlace`] is `index`.
    OwnAccessor,
    /// Store as `Inline` does, and change the shape to `data`.
    AddInline,
    AddOutside,
    /// Follow the spec's steps.
    Generic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum State {
    #[default]
    Uninitialized,
    /// It has run once, uncached. Much code runs no more than that.
    Visited,
    Monomorphic,
    Polymorphic,
    Megamorphic,
}

/// A shape and its handler. The fields from `more` on are used in a site's first entry only.
#[derive(Default)]
#[repr(C)]
pub struct Entry {
    pub shape: Cell<ShapeId>,
    pub index: Cell<u32>,
    pub data: Cell<Option<Value>>,
    /// The compressed name or symbol, or zero.
    pub key: Cell<u32>,
    /// The compressed caches that hold the other entries, or zero.
    more: Cell<u32>,
    /// [`Seen`](super::Seen) for a keyed access; the count of calls for a call.
    pub seen: Cell<u32>,
    pub handler: Cell<Handler>,
    pub state: Cell<State>,
    pub strict: Cell<bool>,
    /// How many shapes it has reported since it became megamorphic.
    reports: Cell<u8>,
}

/// What a miss has worked out.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) handler: Handler,
    pub(super) index: u32,
    pub(super) data: Option<Value>,
}

impl Plan {
    pub(super) const fn plain(handler: Handler) -> Self {
        Self {
            handler,
            index: 0,
            data: None,
        }
    }

    pub(super) fn with_data(handler: Handler, data: impl Into<Value>) -> Self {
        Self {
            data: Some(data.into()),
            ..Self::plain(handler)
        }
    }

    /// One of two handlers, by whether the slot is in the object.
    pub(super) fn at(place: SlotPlace, inline: Handler, outside: Handler) -> Self {
        let (handler, index) = place
            .inline_word()
            .map_or((outside, place.outside_index()), |word| (inline, word));
        Self {
            handler,
            index: index as u32,
            data: None,
        }
    }
}

impl Entry {
    pub(super) fn fill(&self, shape: ShapeId, plan: Plan) {
        self.shape.set(shape);
        self.handler.set(plan.handler);
        self.index.set(plan.index);
        self.data.set(plan.data);
    }

    #[inline(always)]
    pub fn data(&self) -> Value {
        self.data.get().unwrap_or(Value::UNDEFINED)
    }
}

handle_type! {
    /// The sites of one function, or the further entries of one site. The extent counts them.
    pub struct InlineCaches(Ptr): CellKind::InlineCaches
}

impl InlineCaches {
    pub(crate) fn new(heap: &mut Heap, count: usize) -> Self {
        let cell = heap.allocate(CellKind::InlineCaches, 8 + count * size_of::<Entry>());
        cell.set_extent(count as u32);
        Self(cell)
    }

    #[inline(always)]
    pub fn entries<'a>(self) -> &'a [Entry] {
        // SAFETY: the entries follow the header, zeroes make a valid one, and they hold `Cell`s.
        unsafe {
            std::slice::from_raw_parts(self.0.word_address(1).cast(), self.0.extent() as usize)
        }
    }

    pub fn site(self, slot: usize) -> Site {
        Site {
            owner: self,
            entry: &self.entries()[slot],
        }
    }

    /// # Safety
    /// There must be such a slot.
    #[inline(always)]
    pub unsafe fn site_unchecked(self, slot: usize) -> Site {
        // SAFETY: the caller's promise.
        let entry = unsafe { &*self.0.word_address(1).cast::<Entry>().add(slot) };
        Site { owner: self, entry }
    }

    /// Reports the compressed references that the collector must follow; zero for none.
    pub(crate) fn references(self, mut visit: impl FnMut(u32)) {
        for entry in self.entries() {
            visit(entry.shape.get().compressed());
            visit(entry.key.get());
            visit(entry.more.get());
            visit(entry.data().as_cell().map_or(0, Ptr::compressed));
        }
    }
}

/// One inline cache. It derefs to its first entry.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Site {
    owner: InlineCaches,
    entry: &'static Entry,
}

impl Deref for Site {
    type Target = Entry;

    #[inline(always)]
    fn deref(&self) -> &Entry {
        self.entry
    }
}

impl Site {
    const FURTHER_ENTRIES: usize = 3;

    #[inline(always)]
    fn cell(self, compressed: u32) -> Option<Ptr> {
        // SAFETY: callers pass references that the site keeps alive.
        (compressed != 0).then(|| unsafe { Ptr::decompress(self.owner.0.heap_base(), compressed) })
    }

    /// As a C function takes it.
    pub fn words(self) -> [usize; 2] {
        [
            self.owner.0.address(),
            std::ptr::from_ref(self.entry) as usize,
        ]
    }

    fn slot(self) -> u32 {
        let offset =
            std::ptr::from_ref(self.entry) as usize - self.owner.0.word_address(1) as usize;
        (offset / size_of::<Entry>()) as u32
    }

    pub(super) fn watcher(self) -> Watcher {
        Watcher::Cache(self.owner, self.slot())
    }

    /// The name or symbol that its entries are about.
    #[inline(always)]
    pub fn cached_key(self) -> Option<Key> {
        self.cell(self.key.get())
            .map(|cell| Key::from_raw(cell.into()))
    }

    /// The key of a site whose instruction names one.
    #[inline(always)]
    pub fn name(self) -> Key {
        self.cached_key().expect("the site has a name")
    }

    /// The key must not be an index.
    pub(crate) fn set_key(self, key: Key) {
        self.key.set(key.identity());
        self.owner.0.write_barrier(key.to_word());
    }

    pub(crate) fn set_data(self, data: Option<Value>) {
        self.data.set(data);
        self.owner.0.write_barrier(data.to_word());
    }

    #[inline(always)]
    fn further(self) -> Option<InlineCaches> {
        self.cell(self.more.get()).map(InlineCaches)
    }

    /// The entries that have been given a shape.
    pub fn entries(self) -> impl Iterator<Item = &'static Entry> {
        let further = self.further().map_or(&[][..], InlineCaches::entries);
        std::iter::once(self.entry)
            .chain(further)
            .filter(|entry| entry.shape.get().0 != 0)
    }

    /// The shape of one of its entries; `None` for a primitive.
    pub fn shape_of(self, entry: &Entry) -> Option<Shape> {
        self.cell(entry.shape.get().compressed())?.cast()
    }

    #[inline(always)]
    pub(super) fn entry_for(self, shape: ShapeId) -> Option<&'static Entry> {
        if self.shape.get() == shape {
            return Some(self.entry);
        }
        let further: &[Entry; Self::FURTHER_ENTRIES] = self.further()?.entries().first_chunk()?;
        further.iter().find(|entry| entry.shape.get() == shape)
    }

    /// Makes every entry miss. They keep their shapes, and so their places.
    pub(crate) fn invalidate(self) {
        self.entry.handler.set(Handler::Miss);
        self.entries()
            .for_each(|entry| entry.handler.set(Handler::Miss));
    }

    /// Whether this is its first run, which is not worth caching.
    pub(super) fn is_first_visit(self) -> bool {
        let is_first = self.state.get() == State::Uninitialized;
        if is_first {
            self.state.set(State::Visited);
        }
        is_first
    }

    /// Caches a plan, or becomes megamorphic if there is no room.
    pub(super) fn remember(self, vm: &mut Vm, kind: IcKind, shape: ShapeId, plan: Plan) {
        let from = self.state.get();
        let is_new = self.entry_for(shape).is_none();
        let Some(site) = self.place_for(&mut vm.heap, shape) else {
            return self.give_up(vm, kind, shape);
        };
        site.fill(shape, plan);
        site.set_data(plan.data);
        site.owner
            .0
            .write_barrier(self.cell(shape.compressed()).to_word());
        if is_new {
            self.state.set(if site.owner == self.owner {
                State::Monomorphic
            } else {
                State::Polymorphic
            });
            vm.report_cache(self, kind, from, Some(shape), "");
        }
    }

    fn place_for(self, heap: &mut Heap, shape: ShapeId) -> Option<Self> {
        let fits = |entry: &Entry| entry.shape.get() == shape || entry.shape.get().0 == 0;
        if fits(self.entry) {
            return Some(self);
        }
        let further = self.further().unwrap_or_else(|| {
            let further = InlineCaches::new(heap, Self::FURTHER_ENTRIES);
            self.more.set(further.ptr().compressed());
            self.owner.0.write_barrier(further.to_word());
            further
        });
        further
            .entries()
            .iter()
            .position(fits)
            .map(|slot| further.site(slot))
    }

    /// For a megamorphic site, which cannot cache a dictionary: its shape is its own.
    #[inline]
    pub(super) fn note_dictionary(self, vm: &mut Vm, kind: IcKind, object: crate::Object) {
        if !object.is_watched() {
            self.seen
                .set(self.seen.get() | super::Seen::DICTIONARY.bits());
            self.give_up(vm, kind, object.shape().id());
        }
    }

    /// Becomes or stays megamorphic. The first few shapes are reported, as evidence.
    pub(super) fn give_up(self, vm: &mut Vm, kind: IcKind, shape: ShapeId) {
        const MOST_REPORTS: u8 = 24;
        let from = self.state.replace(State::Megamorphic);
        if self.reports.get() < MOST_REPORTS {
            self.reports.set(self.reports.get() + 1);
            vm.report_cache(self, kind, from, Some(shape), "");
        }
    }
}
