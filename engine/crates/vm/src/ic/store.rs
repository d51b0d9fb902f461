//! Cached stores to a name or symbol.

use tickscope_events::IcKind;

use super::site::Plan;
use super::{Entry, Handler, Site, State, uncached};
use crate::heap::{HeapType, Ptr, Reference, ValueArray};
use crate::object::MOST_SHARED_PROPERTIES;
use crate::watch::{Lookup, Watcher};
use crate::{
    AccessorPair, Attributes, JsResult, Key, Object, Shape, ShapeFlags, SlotPlace, Value, Vm,
};

/// V8's limit.
const MOST_NAMED_PROPERTIES: u32 = 1020;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum StoreMode {
    /// An assignment.
    Set,
    /// CreateDataPropertyOrThrow, or adding a private field.
    Define,
    /// An assignment to a private field.
    Private,
}

impl Entry {
    /// Stores, if that takes no call, allocation or barrier.
    ///
    /// # Safety
    /// `target` must have the entry's shape.
    #[inline(always)]
    unsafe fn write(&self, target: Ptr, value: Value) -> Option<()> {
        let (handler, index) = (self.handler.get(), self.index.get() as usize);
        // SAFETY: the handler was chosen for this shape, which says what the target holds.
        unsafe {
            if handler == Handler::Inline {
                return target.write_without_barrier(index, value);
            }
            if handler == Handler::Outside {
                return target
                    .read::<Ptr>(Object::SLOTS_WORD)
                    .write_without_barrier(1 + index, value);
            }
            if target.has_barrier() {
                return None;
            }
            match handler {
                Handler::AddInline => target.initialize(index, value),
                Handler::AddOutside => {
                    let slots = target.read::<Option<ValueArray>>(Object::SLOTS_WORD);
                    slots
                        .filter(|slots| index < slots.len())?
                        .ptr()
                        .write_without_barrier(1 + index, value)?;
                }
                _ => return None,
            }
            target.set_extent(
                Shape::from_nonzero(self.data.get().unwrap_unchecked().to_nonzero())
                    .id()
                    .0,
            );
        }
        Some(())
    }

    /// Runs any handler but `Miss` and `Generic`.
    #[inline(always)]
    fn write_or_call(&self, vm: &mut Vm, object: Object, value: Value) -> Option<JsResult<()>> {
        let handler = self.handler.get();
        let is_outside = match handler {
            Handler::Inline | Handler::AddInline => false,
            Handler::Outside | Handler::AddOutside => true,
            Handler::Accessor => {
                return Some(
                    self.data()
                        .as_function()?
                        .call(vm, object.into(), &[value])
                        .map(drop),
                );
            }
            _ => return None,
        };
        object.set_slot(
            vm,
            SlotPlace::from_parts(self.index.get(), is_outside),
            Some(value),
        );
        if let Some(shape) = self.data().cast::<Shape>() {
            object.set_shape(shape);
        }
        Some(Ok(()))
    }
}

impl Site {
    /// A store that hits the first entry, and calls nothing.
    #[inline(always)]
    pub fn store_monomorphic(self, target: Value, value: Value) -> Option<()> {
        let cell = target
            .as_cell()
            .filter(|cell| cell.extent() == self.shape.get().0)?;
        // SAFETY: the shape matches. An unused entry may match an empty string, but misses.
        unsafe { self.write(cell, value) }
    }

    /// An assignment that hits any entry, and calls nothing.
    #[inline(always)]
    pub fn store_cached(self, vm: &Vm, target: Value, value: Value) -> Option<()> {
        // SAFETY: the entry is the one for the target's shape.
        unsafe {
            self.lookup(vm, target, true)?
                .write(target.as_cell()?, value)
        }
    }

    /// Stores to the property that the site names.
    #[inline]
    pub fn store(self, vm: &mut Vm, target: Value, value: Value, mode: StoreMode) -> JsResult<()> {
        self.store_as(vm, target, value, mode, IcKind::Store)
    }

    #[inline(always)]
    pub(super) fn store_as(
        self,
        vm: &mut Vm,
        target: Value,
        value: Value,
        mode: StoreMode,
        kind: IcKind,
    ) -> JsResult<()> {
        // Only assignments are in the shared table.
        let is_cached = mode == StoreMode::Set || self.state.get() != State::Megamorphic;
        if let Some(object) = target.as_object().filter(|_| is_cached) {
            let entry = self
                .lookup(vm, target, true)
                .filter(|entry| entry.handler.get() != Handler::Miss);
            match entry.map(|entry| entry.write_or_call(vm, object, value)) {
                Some(Some(result)) => return result,
                Some(None) => {}
                None => {
                    if let Some(result) = self.store_after_miss(vm, object, value, mode, kind) {
                        return result;
                    }
                }
            }
        }
        self.store_uncached(vm, target, self.name(), value, mode)
    }

    /// Only a handler adds to an object that the spec's steps would turn into a dictionary. So a
    /// class with hundreds of fields keeps a shared shape, and a table with computed keys does not.
    #[inline(never)]
    fn store_after_miss(
        self,
        vm: &mut Vm,
        object: Object,
        value: Value,
        mode: StoreMode,
        kind: IcKind,
    ) -> Option<JsResult<()>> {
        let shape = object.shape();
        let is_large = kind == IcKind::Store
            && shape.count() >= MOST_SHARED_PROPERTIES
            && !shape.is_dictionary();
        if !self.is_first_visit() || is_large {
            self.prepare_store(vm, object, mode, kind);
        }
        let entry = is_large.then(|| self.entry_for(object.shape().id()))??;
        entry.write_or_call(vm, object, value)
    }

    /// Works out the handler for the next time.
    fn prepare_store(self, vm: &mut Vm, object: Object, mode: StoreMode, kind: IcKind) {
        let key = self.name();
        object.materialize_function(vm);
        let shape = object.shape();
        if self.state.get() != State::Megamorphic {
            if let Some(plan) = plan_store(vm, object, key, mode, self.watcher()) {
                self.remember(vm, kind, shape.id(), plan);
            }
        } else if shape.is_dictionary() {
            self.note_dictionary(vm, kind, object);
        } else if let Some(plan) = plan_store(vm, object, key, mode, Watcher::MegamorphicCache) {
            vm.remember_for_all(object, key, true, plan);
            self.give_up(vm, kind, shape.id());
        }
    }

    #[inline(never)]
    pub(super) fn store_uncached(
        self,
        vm: &mut Vm,
        target: Value,
        key: Key,
        value: Value,
        mode: StoreMode,
    ) -> JsResult<()> {
        let own_private = || {
            target
                .as_object()
                .and_then(|object| Some((object, object.shape().find(key)?)))
        };
        match mode {
            StoreMode::Set if uncached::overwrite(vm, target, key, value).is_some() => Ok(()),
            StoreMode::Set => target.assign(vm, key, value, self.strict.get()),
            StoreMode::Define if key.is_private() && own_private().is_some() => {
                Err(vm.type_error(format!("Cannot initialize {key} twice on the same object")))
            }
            StoreMode::Define => target.to_object(vm)?.create_data_property(vm, key, value),
            StoreMode::Private => {
                let Some((object, found)) = own_private() else {
                    return Err(vm.type_error(format!("Cannot write private member {key} to an object whose class did not declare it")));
                };
                object.write_property(vm, key, found, value);
                Ok(())
            }
        }
    }
}

/// `None` if the store that follows will change the answer.
fn plan_store(
    vm: &mut Vm,
    object: Object,
    key: Key,
    mode: StoreMode,
    watcher: Watcher,
) -> Option<Plan> {
    let generic = Some(Plan::plain(Handler::Generic));
    let shape = object.shape();
    if object.exotic_for(key).is_some() || object.array_with_length_key(vm, key).is_some() {
        return generic;
    }
    if let Some(found) = shape.find(key) {
        let attributes = found.attributes - Attributes::VOLATILE;
        let is_plain = match mode {
            StoreMode::Set | StoreMode::Private => attributes.contains(Attributes::WRITABLE),
            StoreMode::Define => attributes == Attributes::DEFAULT && !key.is_private(),
        };
        if !is_plain {
            return generic;
        }
        if object.is_watched() && !found.attributes.contains(Attributes::VOLATILE) {
            return None;
        }
        shape.mark_cached(ShapeFlags::PRESENCE_CACHED);
        return Some(Plan::at(found.place, Handler::Inline, Handler::Outside));
    }
    if mode == StoreMode::Set {
        match vm.watched_lookup(object.prototype(), key, watcher) {
            Some(Lookup::Missing) => {}
            Some(Lookup::Found(_, found)) if found.attributes.contains(Attributes::WRITABLE) => {}
            lookup => {
                let pair = lookup
                    .and_then(Lookup::constant)
                    .and_then(Value::cast::<AccessorPair>);
                let Some(setter) = pair.and_then(|pair| pair.setter().as_function()) else {
                    return generic;
                };
                shape.mark_cached(ShapeFlags::ABSENCE_CACHED);
                return Some(Plan::with_data(Handler::Accessor, setter));
            }
        }
    }
    if shape.is_dictionary() {
        return None;
    }
    if mode == StoreMode::Private
        || !shape.is_extensible()
        || shape.count() >= MOST_NAMED_PROPERTIES
    {
        return generic;
    }
    let next = shape.with_property(vm, key, Attributes::DEFAULT);
    Some(Plan {
        data: Some(next.into()),
        ..Plan::at(
            next.place_of(shape.count()),
            Handler::AddInline,
            Handler::AddOutside,
        )
    })
}
