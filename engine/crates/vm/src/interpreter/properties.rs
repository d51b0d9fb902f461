//! Instructions that access properties, through their inline caches.

use super::machine::Machine;
use crate::ic::{Site, StoreMode};
use crate::{JsResult, Object, Value};

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn get_monomorphic(&mut self, object: Value, site: Site) -> Option<()> {
        self.produce(site.load_monomorphic(object)?);
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_cached(&mut self, object: Value, site: Site) -> Option<()> {
        self.produce(site.load_cached(self.vm, object)?);
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_named(&mut self, object: Value, site: Site) -> JsResult<()> {
        self.acc = site.load(self.vm, object)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_monomorphic(
        &mut self,
        object: Value,
        site: Site,
        _: StoreMode,
    ) -> Option<()> {
        site.store_monomorphic(object, self.acc)
    }

    #[inline(always)]
    pub(super) fn set_cached(&mut self, object: Value, site: Site, _: StoreMode) -> Option<()> {
        site.store_cached(self.vm, object, self.acc)
    }

    #[inline(always)]
    pub(super) fn set_named(&mut self, object: Value, site: Site, mode: StoreMode) -> JsResult<()> {
        site.store(self.vm, object, self.acc, mode)
    }

    #[inline(always)]
    pub(super) fn get_element(&mut self, object: Value, key: Value, site: Site) -> Option<()> {
        self.produce(site.load_element(object, key)?);
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_typed_element(
        &mut self,
        object: Value,
        key: Value,
        site: Site,
    ) -> Option<()> {
        self.produce(site.load_typed_element(object, key)?);
        Some(())
    }

    #[inline(always)]
    pub(super) fn get_keyed(&mut self, object: Value, key: Value, site: Site) -> JsResult<()> {
        self.acc = site.load_keyed(self.vm, object, key)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_element(
        &mut self,
        object: Value,
        key: Value,
        site: Site,
        _: StoreMode,
    ) -> Option<()> {
        site.store_element(object, key, self.acc)
    }

    #[inline(always)]
    pub(super) fn set_typed_element(
        &mut self,
        object: Value,
        key: Value,
        site: Site,
        _: StoreMode,
    ) -> Option<()> {
        site.store_typed_element(object, key, self.acc)
    }

    #[inline(always)]
    pub(super) fn set_keyed(
        &mut self,
        object: Value,
        key: Value,
        site: Site,
        mode: StoreMode,
    ) -> JsResult<()> {
        site.store_keyed(self.vm, object, key, self.acc, mode)
    }

    #[inline(always)]
    pub(super) fn get_by_cached_key(
        &mut self,
        object: Value,
        key: Value,
        site: Site,
    ) -> Option<()> {
        site.has_key(key)
            .then(|| self.get_monomorphic(object, site))?
    }

    #[inline(always)]
    pub(super) fn set_by_cached_key(
        &mut self,
        object: Value,
        key: Value,
        site: Site,
        _: StoreMode,
    ) -> Option<()> {
        site.has_key(key)
            .then(|| site.store_monomorphic(object, self.acc))?
    }

    #[inline(always)]
    pub(super) fn get_private(&mut self, object: Value, key: Value, site: Site) -> JsResult<()> {
        self.acc = site.load_private(self.vm, object, key)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn get_super(&mut self, start: Value, receiver: Value, site: Site) -> JsResult<()> {
        self.acc = site.load_super(self.vm, start, self.acc, receiver)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn get_prototype(&mut self) {
        self.produce(
            self.acc
                .as_object()
                .and_then(Object::prototype)
                .map_or(Value::NULL, Value::from),
        );
    }

    #[inline(always)]
    pub(super) fn instance_of(&mut self, value: Value, site: Site) -> JsResult<()> {
        let result = site.instance_of(self.vm, value, self.acc)?;
        self.decide(result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn has_property(&mut self, key: Value, site: Site) -> JsResult<()> {
        let result = site.has(self.vm, key, self.acc)?;
        self.decide(result);
        Ok(())
    }
}
