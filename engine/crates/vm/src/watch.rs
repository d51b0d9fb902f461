//! Assumptions about prototypes and globals, and who to tell when one breaks.
//!
//! A cache that finds a property on the prototype chain checks only the receiver's shape. To make
//! that sound, it *watches* the key on each object that it looked at. A watched object is a
//! dictionary, and reports every change of a watched key's presence, attributes or value. Once a
//! value has changed, its property is volatile: later stores are not reported, and so are fast.

use rustc_hash::FxHashMap;

use crate::heap::{Heap, HeapType, Ptr};
use crate::ic::InlineCaches;
use crate::object::DictionaryCause;
use crate::{
    Attributes, Found, IntoKey, Intrinsic, Key, Object, Realm, ShapeFlags, Value, Vm, WellKnown,
    name,
};

/// Something that relies on a watched key. It is told once, and then forgotten.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watcher {
    Cache(InlineCaches, u32),
    MegamorphicCache,
    /// Optimised code of a function, by its id.
    Code(crate::FunctionInfo, u32),
    Protector(Realm, Protector),
}

impl Watcher {
    fn cell(self) -> Option<Ptr> {
        match self {
            Self::Cache(caches, _) => Some(caches.ptr()),
            Self::Protector(realm, _) => Some(realm.ptr()),
            Self::Code(info, _) => Some(info.ptr()),
            Self::MegamorphicCache => None,
        }
    }
}

/// A fact about a realm's built-ins, which lets a fast path skip the spec's lookups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protector {
    /// Iterating over an array is the same as indexing it.
    ArrayIteration,
    /// A plain promise has the built-in `then`, and `Promise` as its constructor and species.
    PromiseMethods,
    /// All that the methods of regular expressions look up is as in `Intrinsic::RegExpOriginals`.
    RegExpMethods,
    /// An array's `constructor` is `Array`, which is its own species.
    ArraySpecies,
    /// Arrays inherit no `Symbol.isConcatSpreadable`.
    ArraySpreading,
}

/// By the compressed address of the object, then by the key's identity. A stale address can only
/// cause a needless notification.
#[derive(Default)]
pub(crate) struct Watchers(FxHashMap<u32, FxHashMap<u32, Vec<Watcher>>>);

impl Watchers {
    /// For the end of a major collection.
    pub(crate) fn sweep(&mut self, heap: &Heap) {
        self.0.retain(|&object, keys| {
            keys.retain(|_, watchers| {
                watchers.retain(|watcher| {
                    watcher
                        .cell()
                        .is_none_or(|cell| heap.survives(cell.compressed()))
                });
                !watchers.is_empty()
            });
            heap.survives(object) && !keys.is_empty()
        });
    }
}

/// What a watched lookup found.
#[derive(Clone, Copy)]
pub enum Lookup {
    Missing,
    Found(Object, Found),
}

impl Lookup {
    /// The value or accessor pair, if it will stay the same until the watcher is told.
    pub fn constant(self) -> Option<Value> {
        match self {
            Self::Missing => Some(Value::UNDEFINED),
            Self::Found(holder, found) => holder
                .slot(found.place)
                .filter(|_| !found.attributes.contains(Attributes::VOLATILE)),
        }
    }
}

impl Object {
    pub fn is_watched(self) -> bool {
        self.has_flag(Self::WATCHED)
    }

    pub fn become_watched(self, vm: &mut Vm) {
        if !self.is_watched() {
            self.become_dictionary(vm, DictionaryCause::Watched, None);
            // Caches that store into it without telling anyone must miss from now on.
            self.prepare_change(vm, None, ShapeFlags::all());
            self.set_flag(Self::WATCHED, true);
        }
    }
}

impl Vm {
    /// Tells `watcher` when `key` of `object`, or the object's prototype, changes.
    pub fn watch(&mut self, object: Object, key: Key, watcher: Watcher) {
        object.become_watched(self);
        if let Some(cell) = watcher.cell() {
            self.heap.tenure(cell);
        }
        let keys = self
            .watchers
            .0
            .entry(object.ptr().compressed())
            .or_default();
        let watchers = keys.entry(key.identity()).or_default();
        // The one watcher that comes back again and again stays first, where it is found at once.
        if watchers.first() != Some(&watcher) && watchers.last() != Some(&watcher) {
            let place = if watcher == Watcher::MegamorphicCache {
                0
            } else {
                watchers.len()
            };
            watchers.insert(place, watcher);
        }
    }

    /// Looks a name or symbol up from `start`, watching it all the way. `None` if the answer is
    /// not in shapes alone.
    pub fn watched_lookup(
        &mut self,
        start: Option<Object>,
        key: Key,
        watcher: Watcher,
    ) -> Option<Lookup> {
        /// Watching costs memory for each object, which a chain this long is not worth.
        const LONGEST_CHAIN: usize = 32;
        let chain = std::iter::successors(start, |object| object.prototype());
        for (depth, object) in chain.enumerate() {
            let is_special = object.exotic_for(key).is_some()
                || object.array_with_length_key(self, key).is_some();
            if is_special || depth == LONGEST_CHAIN {
                return None;
            }
            self.watch(object, key, watcher);
            if let Some(found) = object.shape().find(key) {
                return Some(Lookup::Found(object, found));
            }
        }
        Some(Lookup::Missing)
    }

    /// Tells the watchers of one key of an object, or of all.
    pub(crate) fn notify_watchers(&mut self, object: Object, key: Option<Key>) {
        let Some(keys) = self.watchers.0.get_mut(&object.ptr().compressed()) else {
            return;
        };
        let watchers = match key {
            Some(key) => keys.remove(&key.identity()).unwrap_or_default(),
            None => keys.drain().flat_map(|(_, watchers)| watchers).collect(),
        };
        for watcher in watchers {
            match watcher {
                Watcher::Cache(caches, slot) => caches.site(slot as usize).invalidate(),
                Watcher::Code(_, id) => {
                    if let Some(optimizer) = self.optimizer.clone() {
                        optimizer.invalidate(self, id);
                    }
                }
                Watcher::MegamorphicCache => self.megamorphic.clear(),
                Watcher::Protector(realm, protector) => {
                    realm.set_protectors(realm.protectors() & !(1 << protector as u32))
                }
            }
        }
    }

    /// Whether the protector holds in the current realm. It is one test while it does.
    #[inline(always)]
    pub fn holds(&mut self, protector: Protector) -> bool {
        self.realm().protectors() & 1 << protector as u32 != 0 || self.establish(protector)
    }

    #[cold]
    fn establish(&mut self, protector: Protector) -> bool {
        let realm = self.realm();
        let holds = protector.check(self, Watcher::Protector(realm, protector));
        realm.set_protectors(realm.protectors() | u32::from(holds) << protector as u32);
        holds
    }
}

impl Protector {
    /// Checks the fact in the current realm, and has `watcher` told when it may have changed.
    pub fn check(self, vm: &mut Vm, watcher: Watcher) -> bool {
        // Whether looking the key up on the holder gives that intrinsic, or else undefined.
        let finds = |vm: &mut Vm, holder: Intrinsic, key: Key, expected: Option<Intrinsic>| {
            let expected = expected.map_or(Some(Value::UNDEFINED), |intrinsic| {
                vm.realm().value(intrinsic)
            });
            let lookup = vm.watched_lookup(Some(vm.intrinsic(holder)), key, watcher);
            lookup
                .and_then(Lookup::constant)
                .is_some_and(|value| Some(value) == expected)
        };
        match self {
            Self::PromiseMethods => {
                let (then, constructor) = (
                    name!("then").into_key(vm),
                    name!("constructor").into_key(vm),
                );
                let species = WellKnown::Species.into_key(vm);
                finds(
                    vm,
                    Intrinsic::PromisePrototype,
                    then,
                    Some(Intrinsic::PromisePrototypeThen),
                ) && finds(
                    vm,
                    Intrinsic::PromisePrototype,
                    constructor,
                    Some(Intrinsic::Promise),
                ) && finds(
                    vm,
                    Intrinsic::Promise,
                    species,
                    Some(Intrinsic::PromiseSpeciesAccessors),
                )
            }
            Self::RegExpMethods => {
                let originals: crate::List = vm.realm().typed(Intrinsic::RegExpOriginals);
                let (triples, _) = originals.as_slice().as_chunks();
                triples.iter().all(|&[holder, key, original]| {
                    let lookup = vm.watched_lookup(holder.as_object(), Key::from_raw(key), watcher);
                    lookup.and_then(Lookup::constant) == Some(original)
                })
            }
            Self::ArraySpecies => {
                let (constructor, species) = (
                    name!("constructor").into_key(vm),
                    WellKnown::Species.into_key(vm),
                );
                let lookup =
                    vm.watched_lookup(Some(vm.intrinsic(Intrinsic::Array)), species, watcher);
                let accessors = lookup.and_then(Lookup::constant).and_then(Value::cast);
                accessors.map(crate::AccessorPair::getter)
                    == vm.realm().value(Intrinsic::ArraySpeciesGetter)
                    && finds(
                        vm,
                        Intrinsic::ArrayPrototype,
                        constructor,
                        Some(Intrinsic::Array),
                    )
            }
            Self::ArraySpreading => {
                let key = WellKnown::IsConcatSpreadable.into_key(vm);
                finds(vm, Intrinsic::ArrayPrototype, key, None)
            }
            Self::ArrayIteration => {
                let iterator = WellKnown::Iterator.into_key(vm);
                let (next, close) = (name!("next").into_key(vm), name!("return").into_key(vm));
                finds(
                    vm,
                    Intrinsic::ArrayPrototype,
                    iterator,
                    Some(Intrinsic::ArrayPrototypeValues),
                ) && finds(
                    vm,
                    Intrinsic::ArrayIteratorPrototype,
                    next,
                    Some(Intrinsic::ArrayIteratorNext),
                ) && finds(vm, Intrinsic::ArrayIteratorPrototype, close, None)
            }
        }
    }
}
