//! The spec's operations on objects (section 7.3), under its names.

use crate::heap::{CellKind, List};
use crate::{
    Array, Attributes, Descriptor, ElementsKind, Function, IntoKey, Intrinsic, JsResult, Key,
    Object, Thrown, Value, Vm, WellKnown, name,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    pub(super) fn forbidden(self) -> Attributes {
        match self {
            Self::Sealed => Attributes::CONFIGURABLE,
            Self::Frozen => Attributes::CONFIGURABLE | Attributes::WRITABLE,
        }
    }
}

impl Object {
    /// Get.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Value> {
        let key = key.into_key(vm);
        self.get_with_receiver(vm, key, self.into())
    }

    /// Set, throwing if it fails.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: impl Into<Value>) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.set_with_receiver(vm, key, value.into(), self.into())? {
            return Ok(());
        }
        Err(vm.assignment_error(self.into(), key))
    }

    /// As `set`, and faster where that adds a property which objects of this shape gained before.
    #[inline]
    pub fn set_likely_new(self, vm: &mut Vm, key: Key, value: Value) -> JsResult<()> {
        let shape = self.shape();
        if self.kind() == CellKind::Object
            && !shape.is_dictionary()
            && let Some(next) = shape.existing_transition(vm, key, Attributes::DEFAULT)
            && std::iter::successors(shape.prototype(), |object| object.prototype()).all(|object| {
                object.exotic().is_none() && object.ordinary_own_property(vm, key).is_none()
            })
        {
            self.set_slot(vm, next.place_of(shape.count()), Some(value));
            self.set_shape(next);
            return Ok(());
        }
        self.set(vm, key, value)
    }

    /// CreateDataPropertyOrThrow.
    #[inline]
    pub fn create_data_property(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        value: impl Into<Value>,
    ) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.try_create_data_property(vm, key, value.into())? {
            return Ok(());
        }
        Err(self.definition_error(vm, key))
    }

    /// DefinePropertyOrThrow.
    pub fn define_or_throw(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        descriptor: impl Into<Descriptor>,
    ) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.define_own_property(vm, key, descriptor.into())? {
            return Ok(());
        }
        Err(self.definition_error(vm, key))
    }

    #[cold]
    fn definition_error(self, vm: &mut Vm, key: Key) -> Thrown {
        if self.shape().is_extensible() || self.ordinary_own_property(vm, key).is_some() {
            return vm.type_error(format!("Cannot redefine property: {key}"));
        }
        vm.type_error(format!(
            "Cannot define property {key}, object is not extensible"
        ))
    }

    /// DeletePropertyOrThrow.
    pub fn delete_or_throw(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.delete(vm, key)? {
            return Ok(());
        }
        Err(vm.type_error(format!(
            "Cannot delete property '{key}' of {:?}",
            Value::from(self)
        )))
    }

    /// HasOwnProperty.
    #[inline]
    pub fn has_own_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        if self.kind() == CellKind::Object && key.as_index().is_none() {
            return Ok(self.shape().find(key).is_some());
        }
        Ok(self.get_own_property(vm, key)?.is_some())
    }

    /// LengthOfArrayLike.
    #[inline]
    pub fn length_of_array_like(self, vm: &mut Vm) -> JsResult<u64> {
        match self.cast::<Array>() {
            Some(array) => Ok(array.length().into()),
            None => self.get(vm, name!("length"))?.to_length(vm),
        }
    }

    /// CreateListFromArrayLike, for the arguments of a call.
    pub fn list_from_array_like(self, vm: &mut Vm) -> JsResult<List> {
        let length = self.length_of_array_like(vm)?;
        vm.check_argument_count(length)?;
        let list = List::new(&mut vm.heap);
        for index in 0..length as usize {
            let value = match self.fast_element(index) {
                Some(value) => value,
                None => self.get(vm, index)?,
            };
            list.push(&mut vm.heap, value);
        }
        Ok(list)
    }

    /// SetIntegrityLevel.
    pub fn set_integrity_level(self, vm: &mut Vm, level: Integrity) -> JsResult<bool> {
        if self.exotic().is_none() && self.elements_kind() != ElementsKind::Mapped {
            self.restrict(vm, Some(level));
            return Ok(true);
        }
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        for key in self.own_keys(vm)?.iter() {
            let mut descriptor = Descriptor {
                configurable: Some(false),
                ..Descriptor::default()
            };
            if level == Integrity::Frozen {
                let Some(current) = self.get_own_property(vm, key)? else {
                    continue;
                };
                descriptor.writable = current.accessors().is_none().then_some(false);
            }
            self.define_or_throw(vm, key, descriptor)?;
        }
        Ok(true)
    }

    /// TestIntegrityLevel.
    pub fn test_integrity_level(self, vm: &mut Vm, level: Integrity) -> JsResult<bool> {
        if self.is_extensible(vm)? {
            return Ok(false);
        }
        for key in self.own_keys(vm)?.iter() {
            let property = self.get_own_property(vm, key)?;
            if property.is_some_and(|property| property.attributes.intersects(level.forbidden())) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// SpeciesConstructor.
    pub fn species_constructor(self, vm: &mut Vm, default: Intrinsic) -> JsResult<Function> {
        let constructor = self.get(vm, name!("constructor"))?;
        let species = match constructor.as_object() {
            Some(constructor) => constructor.get(vm, WellKnown::Species)?,
            None if constructor.is_undefined() => constructor,
            None => return Err(vm.type_error("The .constructor property is not an object")),
        };
        if species.is_nullish() {
            return Ok(vm.intrinsic_function(default));
        }
        species.to_constructor(vm)
    }

    /// CopyDataProperties.
    pub fn copy_data_properties(
        self,
        vm: &mut Vm,
        source: Value,
        excluded: &[Key],
    ) -> JsResult<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = source.to_object(vm)?;
        if excluded.is_empty() && self.try_define_all(vm, source).is_some() {
            return Ok(());
        }
        let shape = source.shape();
        let is_plain_data = |(key, found): (Key, crate::Found)| {
            found.attributes == Attributes::DEFAULT && !key.is_private()
        };
        let is_simple = source.kind() == CellKind::Object && source.has_only_named_properties();
        if is_simple
            && source != self
            && self.exotic().is_none()
            && shape.properties().all(is_plain_data)
        {
            for (key, found) in shape
                .properties()
                .filter(|(key, _)| !excluded.contains(key))
            {
                self.create_data_property(vm, key, source.property_at(found).value)?;
            }
            return Ok(());
        }
        for key in source
            .own_keys(vm)?
            .iter()
            .filter(|key| !excluded.contains(key))
        {
            if source
                .get_own_property(vm, key)?
                .is_some_and(|property| property.is_enumerable())
            {
                let value = source.get(vm, key)?;
                self.create_data_property(vm, key, value)?;
            }
        }
        Ok(())
    }
}

impl Value {
    /// GetV: a property of any value but null and undefined.
    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Self> {
        let key = key.into_key(vm);
        match self.as_object() {
            Some(object) => object.get(vm, key),
            None => self.get_of_primitive(vm, key),
        }
    }

    fn get_of_primitive(self, vm: &mut Vm, key: Key) -> JsResult<Self> {
        if let Some(string) = self.as_string() {
            if key.is(vm, name!("length")) {
                return Ok(string.len().into());
            }
            if let Some(unit) = key
                .as_index()
                .and_then(|index| string.units(vm).get(index as usize))
            {
                return Ok(crate::JsString::from_unit(vm, unit).into());
            }
        }
        match self.primitive_prototype(vm) {
            Some(prototype) => prototype.get_with_receiver(vm, key, self),
            None => Err(vm.type_error(format!(
                "Cannot read properties of {self:?} (reading '{key}')"
            ))),
        }
    }

    /// GetMethod.
    #[inline]
    pub fn get_method(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Function>> {
        let method = self.get(vm, key)?;
        if method.is_nullish() {
            return Ok(None);
        }
        method.to_function(vm).map(Some)
    }

    /// Invoke.
    pub fn invoke(self, vm: &mut Vm, key: impl IntoKey, arguments: &[Self]) -> JsResult<Self> {
        let method = self.get(vm, key)?;
        vm.call(method, self, arguments)
    }
}
