//! Cached loads of a name or symbol.

use tickscope_events::IcKind;

use super::site::Plan;
use super::{Entry, Handler, MegamorphicCache, ShapeId, Site, State, uncached};
use crate::heap::{Ptr, Reference, ValueArray};
use crate::watch::{Lookup, Watcher};
use crate::{
    AccessorPair, Array, Attributes, IntoKey, Intrinsic, JsResult, Key, Object, ShapeFlags,
    SlotPlace, TypedArray, Value, Vm, WellKnown, name,
};

impl Entry {
    /// The value, if the handler needs no call to get it.
    ///
    /// # Safety
    /// `receiver` must have the entry's shape.
    #[inline(always)]
    pub(super) unsafe fn read(&self, receiver: Value) -> Option<Value> {
        let (handler, index) = (self.handler.get(), self.index.get() as usize);
        // SAFETY: the handler was chosen for this shape, which says what the receiver holds.
        unsafe {
            let cell = Ptr::from_nonzero(receiver.to_nonzero());
            let outside = |holder: Ptr| {
                holder
                    .read::<ValueArray>(Object::SLOTS_WORD)
                    .get_unchecked(index)
            };
            if handler == Handler::Inline {
                return Some(cell.read(index));
            }
            std::hint::cold_path();
            if handler == Handler::Constant {
                return Some(self.data.get().unwrap_unchecked());
            }
            match handler {
                Handler::Outside => Some(outside(cell)),
                Handler::ArrayLength => Some(cell.read::<u32>(Array::RAW_LENGTH_WORD).into()),
                Handler::HolderSlot => Some(outside(Ptr::from_nonzero(self.data().to_nonzero()))),
                Handler::StringLength => Some(Value::smi(cell.extent() as i32)),
                _ => None,
            }
        }
    }

    /// As `read`, for the handlers that call something. `None` for the rest.
    #[inline(always)]
    fn call_getter(&self, vm: &mut Vm, receiver: Value) -> Option<JsResult> {
        let getter = match self.handler.get() {
            Handler::TypedArrayLength => {
                return Some(Ok(receiver.cast::<TypedArray>()?.length().into()));
            }
            Handler::Accessor => self.data(),
            Handler::OwnAccessor => {
                let pair = receiver
                    .as_object()?
                    .slot(SlotPlace::from_bits(self.index.get()))?;
                pair.cast::<AccessorPair>()?.getter()
            }
            _ => return None,
        };
        Some(getter.as_function()?.call(vm, receiver, &[]))
    }
}

impl Site {
    /// A load that hits the first entry, and calls nothing.
    #[inline(always)]
    pub fn load_monomorphic(self, receiver: Value) -> Option<Value> {
        if receiver.as_cell()?.extent() != self.shape.get().0 {
            return None;
        }
        // SAFETY: the shape matches. An unused entry may match an empty string, but misses.
        unsafe { self.read(receiver) }
    }

    #[inline(always)]
    pub(super) fn lookup(self, vm: &Vm, receiver: Value, is_store: bool) -> Option<&'static Entry> {
        let shape = ShapeId::of(receiver)?;
        if self.state.get() == State::Megamorphic {
            return vm
                .megamorphic
                .find(shape, MegamorphicCache::tag(self.key.get(), is_store));
        }
        self.entry_for(shape)
    }

    /// A load that hits any entry, and calls nothing.
    #[inline(always)]
    pub fn load_cached(self, vm: &Vm, receiver: Value) -> Option<Value> {
        // SAFETY: the entry is the one for the receiver's shape.
        unsafe { self.lookup(vm, receiver, false)?.read(receiver) }
    }

    /// Loads the property that the site names.
    #[inline]
    pub fn load(self, vm: &mut Vm, receiver: Value) -> JsResult {
        self.load_as(vm, receiver, IcKind::Load)
    }

    #[inline(always)]
    pub(super) fn load_as(self, vm: &mut Vm, receiver: Value, kind: IcKind) -> JsResult {
        if let Some(entry) = self.lookup(vm, receiver, false) {
            // SAFETY: the entry is the one for the receiver's shape.
            if let Some(value) = unsafe { entry.read(receiver) } {
                return Ok(value);
            }
            if let Some(result) = entry.call_getter(vm, receiver) {
                return result;
            }
            if entry.handler.get() != Handler::Miss {
                return receiver.get(vm, self.name());
            }
        }
        self.load_after_miss(vm, receiver, kind)
    }

    #[inline(never)]
    fn load_after_miss(self, vm: &mut Vm, receiver: Value, kind: IcKind) -> JsResult {
        let key = self.name();
        if self.state.get() == State::Megamorphic {
            // A primitive's prototype depends on the realm, so the shared table cannot hold it.
            match receiver.as_object() {
                Some(object) if object.shape().is_dictionary() => {
                    self.note_dictionary(vm, kind, object);
                    if let Some(value) = uncached::read(receiver, key) {
                        return Ok(value);
                    }
                }
                Some(object) => {
                    let plan = plan_load(vm, receiver, key, Watcher::MegamorphicCache);
                    vm.remember_for_all(object, key, false, plan);
                    self.give_up(vm, kind, object.shape().id());
                }
                None => {}
            }
        } else if !self.is_first_visit() && !receiver.is_nullish() {
            let plan = plan_load(vm, receiver, key, self.watcher());
            // Planning may have given a function its properties, so the shape is read after it.
            if let Some(shape) = ShapeId::of(receiver) {
                self.remember(vm, kind, shape, plan);
            }
        }
        receiver.get(vm, key)
    }

    /// `value instanceof target`. The site caches the load of `Symbol.hasInstance`.
    pub fn instance_of(self, vm: &mut Vm, value: Value, target: Value) -> JsResult<bool> {
        let Some(function) = target.as_function() else {
            return value.instance_of(vm, target);
        };
        if self.key.get() == 0 {
            self.set_key(WellKnown::HasInstance.into_key(vm));
        }
        let method = match self.load_cached(vm, target) {
            Some(method) => method,
            None => self.load(vm, target)?,
        };
        if !method.is_nullish()
            && Some(method) != vm.realm().value(Intrinsic::FunctionPrototypeHasInstance)
        {
            return Ok(vm.call(method, target, &[value])?.is_truthy());
        }
        match (
            value.as_object(),
            function.own_prototype().and_then(Value::as_object),
        ) {
            (Some(object), Some(prototype)) => object.inherits_from(vm, prototype),
            _ => function.ordinary_has_instance(vm, value),
        }
    }

    /// `super[key]`. A data property is the same for any receiver, so it is cached as one of `start`.
    pub fn load_super(self, vm: &mut Vm, start: Value, key: Value, receiver: Value) -> JsResult {
        if self.has_key(key)
            && let Some(value) = self.load_cached(vm, start)
        {
            return Ok(value);
        }
        let object = start.to_object(vm)?;
        let key = key.to_key(vm)?;
        if key.as_index().is_none()
            && self.accept_key(vm, IcKind::Load, start, key)
            && !self.is_first_visit()
        {
            let plan = plan_load(vm, start, key, self.watcher());
            self.remember(vm, IcKind::Load, object.shape().id(), plan);
        }
        object.get_with_receiver(vm, key, receiver)
    }

    /// Loads an own private field, or throws.
    pub fn load_private(self, vm: &mut Vm, receiver: Value, name: Value) -> JsResult {
        let key = name.to_key(vm)?;
        let is_cached = self.accept_key(vm, IcKind::KeyedLoad, receiver, key);
        if is_cached && let Some(value) = self.load_cached(vm, receiver) {
            return Ok(value);
        }
        let Some((object, found)) = receiver
            .as_object()
            .and_then(|object| Some((object, object.shape().find(key)?)))
        else {
            return Err(vm.type_error(format!(
                "Cannot read private member {key} from an object whose class did not declare it"
            )));
        };
        if is_cached {
            object.shape().mark_cached(ShapeFlags::PRESENCE_CACHED);
            let plan = Plan::at(found.place, Handler::Inline, Handler::Outside);
            self.remember(vm, IcKind::KeyedLoad, object.shape().id(), plan);
        }
        Ok(object.property_at(found).value)
    }
}

fn plan_load(vm: &mut Vm, receiver: Value, key: Key, watcher: Watcher) -> Plan {
    let Some(object) = receiver.as_object() else {
        if receiver.is_string() && key.is(vm, name!("length")) {
            return Plan::plain(Handler::StringLength);
        }
        let lookup = vm.watched_lookup(receiver.primitive_prototype(vm), key, watcher);
        return plan_inherited(lookup);
    };
    if object.exotic_for(key).is_some() {
        return Plan::plain(Handler::Generic);
    }
    if object.array_with_length_key(vm, key).is_some() {
        return Plan::plain(Handler::ArrayLength);
    }
    if let Some(found) = object.find_own(vm, key) {
        object.shape().mark_cached(ShapeFlags::PRESENCE_CACHED);
        if found.attributes.contains(Attributes::ACCESSOR) {
            return Plan {
                index: found.place.bits(),
                ..Plan::plain(Handler::OwnAccessor)
            };
        }
        return Plan::at(found.place, Handler::Inline, Handler::Outside);
    }
    object.shape().mark_cached(ShapeFlags::ABSENCE_CACHED);
    let plan = plan_inherited(vm.watched_lookup(object.prototype(), key, watcher));
    let getter = plan
        .data
        .and_then(Value::as_function)
        .filter(|_| plan.handler == Handler::Accessor);
    let is_length = getter
        .and_then(|getter| getter.info().native())
        .is_some_and(|native| native.name == "length");
    if is_length && object.cast::<TypedArray>().is_some() {
        return Plan::plain(Handler::TypedArrayLength);
    }
    plan
}

pub(super) fn plan_inherited(lookup: Option<Lookup>) -> Plan {
    let Some(lookup) = lookup else {
        return Plan::plain(Handler::Generic);
    };
    match (lookup.constant(), lookup) {
        (Some(value), _) => match value.cast::<AccessorPair>().map(AccessorPair::getter) {
            Some(Value::UNDEFINED) => Plan::with_data(Handler::Constant, Value::UNDEFINED),
            Some(getter) => Plan::with_data(Handler::Accessor, getter),
            None => Plan::with_data(Handler::Constant, value),
        },
        (None, Lookup::Found(holder, found))
            if !found.attributes.contains(Attributes::ACCESSOR) =>
        {
            Plan {
                index: found.place.outside_index() as u32,
                ..Plan::with_data(Handler::HolderSlot, holder)
            }
        }
        (None, _) => Plan::plain(Handler::Generic),
    }
}
