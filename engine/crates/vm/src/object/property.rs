//! Property attributes and descriptors.

use crate::{JsResult, Object, Value, Vm, heap_struct, name};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The slot holds an [`AccessorPair`].
        const ACCESSOR = 8;
        /// On a watched object: the value has changed before, so nothing may assume it.
        const VOLATILE = 16;
    }
}

impl Attributes {
    /// What assignment creates.
    pub const DEFAULT: Self = Self::HIDDEN.union(Self::ENUMERABLE);
    /// What methods of classes and built-ins have.
    pub const HIDDEN: Self = Self::WRITABLE.union(Self::CONFIGURABLE);
    pub const FROZEN: Self = Self::empty();
}

heap_struct! {
    /// Each half is a function or undefined. A pair never changes; it is replaced.
    pub struct AccessorPair {
        pub getter: Value,
        pub setter: Value,
    }
}

/// An own property as it is stored.
#[derive(Clone, Copy)]
pub struct Property {
    /// The value, or an [`AccessorPair`].
    pub value: Value,
    pub attributes: Attributes,
}

impl Property {
    #[inline]
    pub fn data(value: impl Into<Value>, attributes: Attributes) -> Self {
        Self {
            value: value.into(),
            attributes,
        }
    }

    pub fn accessor(vm: &mut Vm, getter: Value, setter: Value, attributes: Attributes) -> Self {
        let pair = AccessorPair::create(&mut vm.heap, AccessorPairFields { getter, setter });
        Self {
            value: pair.into(),
            attributes: (attributes - Attributes::WRITABLE) | Attributes::ACCESSOR,
        }
    }

    #[inline]
    pub fn accessors(self) -> Option<AccessorPair> {
        self.attributes
            .contains(Attributes::ACCESSOR)
            .then(|| self.value.cast())?
    }

    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }

    /// The value, calling the getter if there is one.
    #[inline]
    pub fn value_for(self, vm: &mut Vm, receiver: Value) -> JsResult<Value> {
        match self.accessors().map(AccessorPair::getter) {
            None => Ok(self.value),
            Some(Value::UNDEFINED) => Ok(Value::UNDEFINED),
            Some(getter) => vm.call(getter, receiver, &[]),
        }
    }
}

/// A property descriptor, whose fields may be absent.
#[derive(Clone, Copy, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    fn from(property: Property) -> Self {
        let pair = property.accessors();
        Self {
            value: pair.is_none().then_some(property.value),
            get: pair.map(AccessorPair::getter),
            set: pair.map(AccessorPair::setter),
            writable: pair.is_none().then_some(property.is_writable()),
            enumerable: Some(property.is_enumerable()),
            configurable: Some(property.is_configurable()),
        }
    }
}

impl Descriptor {
    /// A descriptor with a value and nothing else.
    pub fn of_value(value: Value) -> Self {
        Self {
            value: Some(value),
            ..Self::default()
        }
    }

    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// IsCompatiblePropertyDescriptor.
    pub fn is_compatible(&self, vm: &mut Vm, current: Option<Property>, extensible: bool) -> bool {
        let Some(current) = current else {
            return extensible;
        };
        if current.is_configurable() {
            return true;
        }
        if self.configurable == Some(true) || self.enumerable == Some(!current.is_enumerable()) {
            return false;
        }
        if let Some(pair) = current.accessors() {
            return !self.is_data()
                && self.get.is_none_or(|get| get == pair.getter())
                && self.set.is_none_or(|set| set == pair.setter());
        }
        let keeps_value = self
            .value
            .is_none_or(|value| value.same_value(vm, current.value));
        !self.is_accessor() && (current.is_writable() || self.writable != Some(true) && keeps_value)
    }

    /// The property that results from applying this; with no `current`, absent fields default.
    pub fn apply_to(&self, vm: &mut Vm, current: Option<Property>) -> Property {
        let current = current.unwrap_or(Property::data(Value::UNDEFINED, Attributes::FROZEN));
        let mut attributes = Attributes::empty();
        for (flag, wanted) in [
            (Attributes::WRITABLE, self.writable),
            (Attributes::ENUMERABLE, self.enumerable),
            (Attributes::CONFIGURABLE, self.configurable),
        ] {
            attributes.set(flag, wanted.unwrap_or(current.attributes.contains(flag)));
        }
        let old = Self::from(current);
        if self.is_accessor() || old.is_accessor() && !self.is_data() {
            let getter = self.get.or(old.get).unwrap_or(Value::UNDEFINED);
            let setter = self.set.or(old.set).unwrap_or(Value::UNDEFINED);
            return Property::accessor(vm, getter, setter, attributes);
        }
        Property::data(
            self.value.or(old.value).unwrap_or(Value::UNDEFINED),
            attributes,
        )
    }

    /// ToPropertyDescriptor.
    pub fn from_value(vm: &mut Vm, value: Value) -> JsResult<Self> {
        let Some(object) = value.as_object() else {
            return Err(vm.type_error(format!("Property description must be an object: {value:?}")));
        };
        let field = |vm: &mut Vm, name: &'static crate::Name| {
            if object.has_property(vm, name)? {
                object.get(vm, name).map(Some)
            } else {
                Ok(None)
            }
        };
        let accessor = |vm: &mut Vm, name, role| match field(vm, name)? {
            Some(value) if !value.is_undefined() && !value.is_callable() => {
                Err(vm.type_error(format!("{role} must be a function: {value:?}")))
            }
            found => Ok(found),
        };
        let descriptor = Self {
            enumerable: field(vm, name!("enumerable"))?.map(Value::is_truthy),
            configurable: field(vm, name!("configurable"))?.map(Value::is_truthy),
            value: field(vm, name!("value"))?,
            writable: field(vm, name!("writable"))?.map(Value::is_truthy),
            get: accessor(vm, name!("get"), "Getter")?,
            set: accessor(vm, name!("set"), "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return Err(vm.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            ));
        }
        Ok(descriptor)
    }

    /// FromPropertyDescriptor.
    pub fn to_object(&self, vm: &mut Vm) -> Object {
        let object = Object::new(vm);
        for (name, value) in [
            (name!("value"), self.value),
            (name!("writable"), self.writable.map(Value::boolean)),
            (name!("get"), self.get),
            (name!("set"), self.set),
            (name!("enumerable"), self.enumerable.map(Value::boolean)),
            (name!("configurable"), self.configurable.map(Value::boolean)),
        ] {
            if let Some(value) = value {
                object.put(vm, name, value, Attributes::DEFAULT);
            }
        }
        object
    }
}
