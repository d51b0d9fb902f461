//! Access by a computed key: elements by their kind, and one name or symbol by shape.

use tickscope_events::IcKind;

use super::{ShapeId, Site, State, StoreMode, uncached};
use crate::heap::{HeapType, ValueArray};
use crate::{
    Array, ElementsKind, Intrinsic, JsResult, JsString, Key, Object, TypedArray, Value, Vm,
};

bitflags::bitflags! {
    /// What a keyed site has met. Each bit below these stands for the header byte of an elements
    /// kind that it has accessed directly.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Seen: u32 {
        const KINDS = (1 << 22) - 1;
        /// A character of a string.
        const STRING = 1 << 22;
        /// A hole within the length.
        const HOLE = 1 << 23;
        /// An index past the length; for a store, one that made the array longer.
        const OUT_OF_BOUNDS = 1 << 24;
        /// A store changed the elements kind.
        const TRANSITION = 1 << 25;
        /// Fast elements of something other than an array.
        const NOT_ARRAY = 1 << 26;
        /// An index that was stored as a double.
        const DOUBLE_KEY = 1 << 27;
        /// A name or symbol.
        const NAMED = 1 << 28;
        /// A store of a value that had to be converted to a number.
        const CONVERSION = 1 << 29;
        /// Something that took the spec's steps.
        const GENERIC = 1 << 30;
        /// Sparse elements; at a megamorphic named site, an object that is a dictionary.
        const DICTIONARY = 1 << 31;
    }
}

impl Seen {
    #[inline(always)]
    fn kind_of(object: Object) -> Self {
        Self::from_bits_retain(1u32.wrapping_shl(object.ptr().variant().into()))
    }

    /// The header bytes of the elements kinds.
    pub fn kinds(self) -> impl Iterator<Item = u8> {
        (0..32).filter(move |byte| (self & Self::KINDS).bits() >> byte & 1 != 0)
    }
}

impl Site {
    #[inline(always)]
    pub fn seen(self) -> Seen {
        Seen::from_bits_retain(self.seen.get())
    }

    #[inline(always)]
    fn note(self, vm: &mut Vm, kind: IcKind, receiver: Value, seen: Seen) {
        if !self.seen().contains(seen) {
            self.note_new(vm, kind, receiver, seen);
        }
    }

    #[cold]
    fn note_new(self, vm: &mut Vm, kind: IcKind, receiver: Value, seen: Seen) {
        let new = seen - self.seen();
        self.seen.set((self.seen() | seen).bits());
        let modifier = match kind {
            IcKind::KeyedLoad if new.contains(Seen::OUT_OF_BOUNDS) => ".OOB",
            IcKind::KeyedLoad if new.contains(Seen::HOLE) => ".HANDLE_HOLES",
            _ if new.intersects(Seen::KINDS | Seen::DICTIONARY) => "",
            _ => return,
        };
        vm.report_cache(
            self,
            kind,
            self.state.get(),
            ShapeId::of(receiver),
            modifier,
        );
    }

    /// The object and the index, if the site has accessed such elements directly before.
    #[inline(always)]
    fn known_element(self, target: Value, key: Value) -> Option<(Object, usize)> {
        let index = key.as_smi()? as u32 as usize;
        let object = target.as_object()?;
        self.seen()
            .intersects(Seen::kind_of(object))
            .then_some((object, index))
    }

    /// Loads a present element of a kind that the site knows.
    #[inline(always)]
    pub fn load_element(self, target: Value, key: Value) -> Option<Value> {
        let (object, index) = self.known_element(target, key)?;
        object.fast_element(index)
    }

    #[inline(always)]
    pub fn load_typed_element(self, target: Value, key: Value) -> Option<Value> {
        let (object, index) = self.known_element(target, key)?;
        object.cast::<TypedArray>()?.plain_element(index)
    }

    /// Overwrites a present element of a kind that the site knows, if that takes no barrier.
    #[inline(always)]
    pub fn store_element(self, target: Value, key: Value, value: Value) -> Option<()> {
        let (object, index) = self.known_element(target, key)?;
        let value = object.elements_kind().encode(value)?;
        let elements = object.elements()?;
        elements.get(index)?;
        // SAFETY: the element is there.
        unsafe { elements.ptr().write_without_barrier(1 + index, value) }
    }

    #[inline(always)]
    pub fn store_typed_element(self, target: Value, key: Value, value: Value) -> Option<()> {
        let (object, index) = self.known_element(target, key)?;
        object.cast::<TypedArray>()?.store_plain(index, value)
    }

    /// Whether the site's entries are about `key`. A second key makes it megamorphic.
    #[inline(always)]
    pub(super) fn accept_key(self, vm: &mut Vm, kind: IcKind, receiver: Value, key: Key) -> bool {
        if self.state.get() == State::Megamorphic {
            return false;
        }
        self.note(vm, kind, receiver, Seen::NAMED);
        if self.key.get() == 0 {
            self.set_key(key);
        }
        let is_same = self.key.get() == key.identity();
        if !is_same && let Some(shape) = ShapeId::of(receiver) {
            self.give_up(vm, kind, shape);
        }
        is_same
    }

    /// Whether `key` is the very name or symbol that the site's entries are about.
    #[inline(always)]
    pub fn has_key(self, key: Value) -> bool {
        key.as_cell()
            .is_some_and(|cell| cell.compressed() == self.key.get())
    }

    #[inline(always)]
    fn convert_key(self, vm: &mut Vm, kind: IcKind, key: Value) -> JsResult<Key> {
        if let Some(known) = Key::known(key) {
            return Ok(known);
        }
        let converted = key.to_key(vm)?;
        match converted.as_index() {
            Some(_) if key.is_number() => self.note(vm, kind, key, Seen::DOUBLE_KEY),
            None if key.is_string() => {}
            _ => self.note(vm, kind, key, Seen::GENERIC),
        }
        Ok(converted)
    }

    /// `receiver[key]`
    #[inline]
    pub fn load_keyed(self, vm: &mut Vm, receiver: Value, key: Value) -> JsResult {
        if self.state.get() == State::Megamorphic
            && let Some(value) =
                Key::known(key).and_then(|key| vm.read_through_table(receiver, key))
        {
            return Ok(value);
        }
        self.load_by_any_key(vm, receiver, key)
    }

    fn load_by_any_key(self, vm: &mut Vm, receiver: Value, key: Value) -> JsResult {
        const KIND: IcKind = IcKind::KeyedLoad;
        if receiver.is_nullish() {
            self.note(vm, KIND, receiver, Seen::GENERIC);
            return Err(vm.type_error(format!(
                "Cannot read properties of {receiver:?} (reading '{key:?}')"
            )));
        }
        let key = self.convert_key(vm, KIND, key)?;
        let Some(index) = key.as_index() else {
            if self.accept_key(vm, KIND, receiver, key) {
                return self.load_as(vm, receiver, KIND);
            }
            return receiver.get(vm, key);
        };
        let (value, seen) = read_element(vm, receiver, index as usize).unzip();
        self.note(
            vm,
            KIND,
            receiver,
            seen.unwrap_or_else(|| generic_access(receiver)),
        );
        value.map_or_else(|| receiver.get(vm, key), Ok)
    }

    /// `target[key] = value`, or a definition.
    pub fn store_keyed(
        self,
        vm: &mut Vm,
        target: Value,
        key: Value,
        value: Value,
        mode: StoreMode,
    ) -> JsResult<()> {
        const KIND: IcKind = IcKind::KeyedStore;
        if self.state.get() == State::Megamorphic
            && mode == StoreMode::Set
            && let Some(key) = Key::known(key)
            && uncached::overwrite(vm, target, key, value).is_some()
        {
            return Ok(());
        }
        if target.is_nullish() {
            self.note(vm, KIND, target, Seen::GENERIC);
            return Err(vm.type_error(format!(
                "Cannot set properties of {target:?} (setting '{key:?}')"
            )));
        }
        let key = self.convert_key(vm, KIND, key)?;
        let Some(index) = key.as_index() else {
            if self.accept_key(vm, KIND, target, key) {
                return self.store_as(vm, target, value, mode, KIND);
            }
            return self.store_uncached(vm, target, key, value, mode);
        };
        let object = target.as_object().filter(|_| mode == StoreMode::Set);
        if let Some(view) = object
            .and_then(Object::cast::<TypedArray>)
            .filter(|view| !view.buffer().is_immutable())
        {
            let mut seen = typed_access(view, index as usize);
            seen.set(Seen::CONVERSION, !value.is_number());
            self.note(vm, KIND, target, seen);
            return view.set_element(vm, index as usize, value);
        }
        let seen = object.and_then(|object| write_element(vm, object, index as usize, value));
        self.note(
            vm,
            KIND,
            target,
            seen.unwrap_or_else(|| generic_access(target)),
        );
        if seen.is_none() {
            self.store_uncached(vm, target, key, value, mode)?;
        }
        Ok(())
    }
}

impl Vm {
    /// Whether a string that is too short for this index gives undefined.
    pub fn strings_inherit_nothing_at(&mut self, index: u32) -> bool {
        let (prototype, key) = (
            self.intrinsic(Intrinsic::StringPrototype),
            Key::index(index),
        );
        prototype.ordinary_own_property(self, key).is_none() && prototype.inherits_no_elements()
    }
}

fn generic_access(receiver: Value) -> Seen {
    let is_sparse = receiver.as_object().is_some_and(|object| {
        object.elements_kind() == ElementsKind::Dictionary && object.exotic().is_none()
    });
    if is_sparse {
        Seen::GENERIC | Seen::DICTIONARY
    } else {
        Seen::GENERIC
    }
}

#[inline(always)]
fn typed_access(view: TypedArray, index: usize) -> Seen {
    if view.buffer().is_resizable() || view.buffer().is_immutable() || view.buffer().is_detached() {
        return Seen::GENERIC;
    }
    let mut seen = Seen::kind_of(*view);
    seen.set(Seen::OUT_OF_BOUNDS, index >= view.fast_length() as usize);
    seen
}

/// What an access to an absent element of fast elements amounts to.
#[inline(always)]
fn absence(object: Object, index: usize) -> Seen {
    match object.cast::<Array>() {
        Some(array) if index < array.length() as usize => Seen::HOLE,
        Some(_) => Seen::OUT_OF_BOUNDS,
        None if index < object.elements().map_or(0, ValueArray::len) => {
            Seen::HOLE | Seen::NOT_ARRAY
        }
        None => Seen::OUT_OF_BOUNDS | Seen::NOT_ARRAY,
    }
}

#[inline(always)]
fn read_element(vm: &mut Vm, receiver: Value, index: usize) -> Option<(Value, Seen)> {
    let Some(object) = receiver.as_object() else {
        return match receiver.as_string()?.units(vm).get(index) {
            Some(unit) => Some((JsString::from_unit(vm, unit).into(), Seen::STRING)),
            None => vm
                .strings_inherit_nothing_at(index as u32)
                .then_some((Value::UNDEFINED, Seen::STRING | Seen::OUT_OF_BOUNDS)),
        };
    };
    if let Some(value) = object.fast_element(index) {
        return Some((value, Seen::kind_of(object)));
    }
    if let Some(view) = object.cast::<TypedArray>() {
        return Some((
            view.element(vm, index).unwrap_or(Value::UNDEFINED),
            typed_access(view, index),
        ));
    }
    let has_storage =
        object.elements_kind().is_fast() || object.elements_kind() == ElementsKind::Frozen;
    (has_storage && object.inherits_no_elements()).then(|| {
        (
            Value::UNDEFINED,
            Seen::kind_of(object) | absence(object, index),
        )
    })
}

#[inline(always)]
fn write_element(vm: &mut Vm, object: Object, index: usize, value: Value) -> Option<Seen> {
    let kind = object.elements_kind();
    let mut seen = Seen::empty();
    if object.fast_element(index).is_none() {
        seen = object
            .inherits_no_elements()
            .then(|| absence(object, index))?;
    }
    if !object.try_store_fast(vm, index, value) {
        return None;
    }
    seen.set(
        Seen::TRANSITION,
        object.elements_kind() != kind || kind.encode(value).is_none(),
    );
    Some(seen | Seen::kind_of(object))
}
