//! The ordinary internal methods, and the walks along the prototype chain.

use crate::{
    Array, Attributes, Descriptor, ElementsKind, Integrity, IntoKey, JsResult, Key, Object,
    Property, Value, Vm, name,
};

impl Object {
    /// The array whose `length` this key names.
    #[inline(always)]
    pub(crate) fn array_with_length_key(self, vm: &mut Vm, key: Key) -> Option<Array> {
        self.cast::<Array>().filter(|_| key.is(vm, name!("length")))
    }

    /// OrdinaryGetOwnProperty.
    #[inline(always)]
    pub fn ordinary_own_property(self, vm: &mut Vm, key: Key) -> Option<Property> {
        if let Some(index) = key.as_index() {
            return self.own_element(vm, index);
        }
        if let Some(array) = self.array_with_length_key(vm, key) {
            return Some(array.length_property());
        }
        self.find_own(vm, key).map(|found| self.property_at(found))
    }

    /// Creates or replaces a property without any check, for setting up a new object.
    #[inline]
    pub fn put(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        value: impl Into<Value>,
        attributes: Attributes,
    ) {
        let key = key.into_key(vm);
        self.put_property(vm, key, Property::data(value, attributes));
    }

    /// As `put`, for any property but an array's length.
    pub fn put_property(self, vm: &mut Vm, key: Key, property: Property) {
        if let Some(index) = key.as_index() {
            return self.put_element(vm, index, property);
        }
        match self.find_own(vm, key) {
            Some(found) => self.replace_property(vm, key, found, property),
            None => self.add_property(vm, key, property),
        }
    }

    /// Whether a property with this key, which the object lacks, may be added.
    fn can_add(self, key: Key) -> bool {
        let is_past_fixed_length = self.has_flag(Self::READ_ONLY_LENGTH)
            && (key.as_index().zip(self.cast::<Array>()))
                .is_some_and(|(index, array)| index >= array.length());
        self.shape().is_extensible() && !is_past_fixed_length
    }

    /// OrdinaryDefineOwnProperty.
    pub fn ordinary_define(self, vm: &mut Vm, key: Key, descriptor: Descriptor) -> JsResult<bool> {
        if let Some(array) = self.array_with_length_key(vm, key) {
            return array.define_length(vm, descriptor);
        }
        let current = self.ordinary_own_property(vm, key);
        if !descriptor.is_compatible(vm, current, self.can_add(key)) {
            return Ok(false);
        }
        // What is frozen stays as it is, and a string's characters are not stored at all.
        if current.is_none_or(|property| property.is_configurable() || property.is_writable()) {
            let property = descriptor.apply_to(vm, current);
            self.put_property(vm, key, property);
        }
        Ok(true)
    }

    /// OrdinaryDelete.
    pub fn ordinary_delete(self, vm: &mut Vm, key: Key) -> bool {
        match self.ordinary_own_property(vm, key) {
            None => return true,
            Some(property) if !property.is_configurable() => return false,
            Some(_) => {}
        }
        if let Some(index) = key.as_index() {
            self.remove_element(vm, index);
        } else if let Some(found) = self.find_own(vm, key) {
            self.remove_property(vm, key, found);
        }
        true
    }

    /// OrdinarySetPrototypeOf.
    pub fn ordinary_set_prototype_of(self, vm: &mut Vm, prototype: Option<Self>) -> bool {
        if prototype == self.prototype() {
            return true;
        }
        let mut chain = std::iter::successors(prototype, |object| object.prototype());
        let is_fixed = !self.shape().is_extensible() || self.has_flag(Self::IMMUTABLE_PROTOTYPE);
        if is_fixed || chain.any(|object| object == self) {
            return false;
        }
        self.replace_prototype(vm, prototype);
        true
    }

    /// Prevents extensions of an ordinary object, and perhaps seals or freezes it.
    pub(crate) fn restrict(self, vm: &mut Vm, level: Option<Integrity>) {
        let freezes = level == Some(Integrity::Frozen);
        match self.elements_kind() {
            kind if kind.is_fast() && freezes => self.set_elements_kind(ElementsKind::Frozen),
            kind if kind.is_fast() => self.make_elements_slow(vm),
            _ => {}
        }
        if freezes && self.cast::<Array>().is_some() {
            self.set_flag(Self::READ_ONLY_LENGTH, true);
        }
        self.restrict_shape(vm, level);
    }

    /// HasProperty.
    #[inline]
    pub fn has_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        self.has_key(vm, key)
    }

    fn has_key(self, vm: &mut Vm, key: Key) -> JsResult<bool> {
        for object in std::iter::successors(Some(self), |object| object.prototype()) {
            if let Some(exotic) = object.exotic_for(key) {
                return exotic.has_property(vm, object, key);
            }
            if object.ordinary_own_property(vm, key).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The `[[Get]]` internal method.
    pub fn get_with_receiver(self, vm: &mut Vm, key: Key, receiver: Value) -> JsResult<Value> {
        for object in std::iter::successors(Some(self), |object| object.prototype()) {
            if let Some(exotic) = object.exotic_for(key) {
                return exotic.get(vm, object, key, receiver);
            }
            if let Some(property) = object.ordinary_own_property(vm, key) {
                return property.value_for(vm, receiver);
            }
        }
        Ok(Value::UNDEFINED)
    }

    /// The `[[Set]]` internal method.
    pub fn set_with_receiver(
        self,
        vm: &mut Vm,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        for object in std::iter::successors(Some(self), |object| object.prototype()) {
            if let Some(exotic) = object.exotic_for(key) {
                return exotic.set(vm, object, key, value, receiver);
            }
            let Some(property) = object.ordinary_own_property(vm, key) else {
                continue;
            };
            if let Some(setter) = property
                .accessors()
                .and_then(|pair| pair.setter().defined())
            {
                return vm.call(setter, receiver, &[value]).map(|_| true);
            }
            if !property.is_writable() {
                return Ok(false);
            }
            break;
        }
        Self::set_on_receiver(vm, key, value, receiver)
    }

    /// The end of OrdinarySet, once nothing on the prototype chain stands in the way.
    pub fn set_on_receiver(vm: &mut Vm, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let Some(receiver) = receiver.as_object() else {
            return Ok(false);
        };
        let current = receiver.get_own_property(vm, key)?;
        let is_special =
            receiver.exotic_for(key).is_some() || receiver.array_with_length_key(vm, key).is_some();
        let attributes = match current {
            Some(property) if !property.is_writable() => return Ok(false),
            Some(_) if is_special => {
                return receiver.define_own_property(vm, key, Descriptor::of_value(value));
            }
            None if is_special => return receiver.try_create_data_property(vm, key, value),
            None if !receiver.can_add(key) => return Ok(false),
            Some(property) => property.attributes,
            None => Attributes::DEFAULT,
        };
        receiver.put(vm, key, value, attributes);
        Ok(true)
    }

    /// CreateDataProperty.
    pub fn try_create_data_property(self, vm: &mut Vm, key: Key, value: Value) -> JsResult<bool> {
        let property = Property::data(value, Attributes::DEFAULT);
        if self.exotic_for(key).is_none()
            && self.can_add(key)
            && self.ordinary_own_property(vm, key).is_none()
        {
            match key.as_index() {
                Some(index) => self.put_element(vm, index, property),
                None => self.add_property(vm, key, property),
            }
            return Ok(true);
        }
        self.define_own_property(vm, key, property.into())
    }
}
