//! The internal methods of objects, dispatched to those that override them.

use super::binary::{self, TypedArrayMethods};
use super::proxy::ProxyMethods;
use crate::heap::{CellKind, List};
use crate::{Descriptor, IntoKey, JsResult, Key, Object, Property, Value, Vm};

/// The internal methods of a proxy, typed array or module namespace. Arrays, strings and
/// `arguments` differ so little that the ordinary methods cover them.
pub trait Exotic: Sync {
    fn get_prototype_of(&self, _: &mut Vm, object: Object) -> JsResult<Option<Object>> {
        Ok(object.prototype())
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        object: Object,
        prototype: Option<Object>,
    ) -> JsResult<bool> {
        Ok(object.ordinary_set_prototype_of(vm, prototype))
    }

    fn is_extensible(&self, _: &mut Vm, object: Object) -> JsResult<bool> {
        Ok(object.shape().is_extensible())
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool>;
    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key)
    -> JsResult<Option<Property>>;
    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> JsResult<bool>;
    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool>;
    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> JsResult<Value>;
    fn set(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool>;
    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool>;
    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List<Key>>;
}

impl Object {
    #[inline(always)]
    pub fn exotic(self) -> Option<&'static dyn Exotic> {
        match self.kind() {
            CellKind::TypedArray => Some(&TypedArrayMethods),
            CellKind::Proxy | CellKind::CallableProxy => Some(&ProxyMethods),
            CellKind::ModuleNamespace => Some(&crate::module::NamespaceMethods),
            _ => None,
        }
    }

    /// The methods that take over for `key`, if any do.
    #[inline(always)]
    pub fn exotic_for(self, key: Key) -> Option<&'static dyn Exotic> {
        self.exotic().filter(|_| match self.kind() {
            CellKind::TypedArray => binary::is_numeric(key),
            _ => !key.is_private(),
        })
    }

    pub fn get_prototype_of(self, vm: &mut Vm) -> JsResult<Option<Self>> {
        match self.exotic() {
            Some(exotic) => exotic.get_prototype_of(vm, self),
            None => Ok(self.prototype()),
        }
    }

    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Self>) -> JsResult<bool> {
        match self.exotic() {
            Some(exotic) => exotic.set_prototype_of(vm, self, prototype),
            None => Ok(self.ordinary_set_prototype_of(vm, prototype)),
        }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> JsResult<bool> {
        match self.exotic() {
            Some(exotic) => exotic.is_extensible(vm, self),
            None => Ok(self.shape().is_extensible()),
        }
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> JsResult<bool> {
        if let Some(exotic) = self.exotic() {
            return exotic.prevent_extensions(vm, self);
        }
        self.restrict(vm, None);
        Ok(true)
    }

    #[inline]
    pub fn get_own_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Property>> {
        let key = key.into_key(vm);
        match self.exotic_for(key) {
            Some(exotic) => exotic.get_own_property(vm, self, key),
            None => Ok(self.ordinary_own_property(vm, key)),
        }
    }

    #[inline]
    pub fn define_own_property(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let key = key.into_key(vm);
        match self.exotic_for(key) {
            Some(exotic) => exotic.define_own_property(vm, self, key, descriptor),
            None => self.ordinary_define(vm, key, descriptor),
        }
    }

    #[inline]
    pub fn delete(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        match self.exotic_for(key) {
            Some(exotic) => exotic.delete(vm, self, key),
            None => Ok(self.ordinary_delete(vm, key)),
        }
    }

    /// Indices in order, then strings, then symbols. The list is the caller's to change.
    pub fn own_keys(self, vm: &mut Vm) -> JsResult<List<Key>> {
        match self.exotic() {
            Some(exotic) => exotic.own_keys(vm, self),
            None => Ok(self.ordinary_own_keys(vm)),
        }
    }
}
