//! Cached tests for a name or symbol: the `in` operator.

use tickscope_events::IcKind;

use super::site::Plan;
use super::{Handler, Site, State};
use crate::watch::{Lookup, Watcher};
use crate::{JsResult, Key, Object, ShapeFlags, Value, Vm};

impl Site {
    /// `key in target`. Its entries hold the answer as a constant, so once it is megamorphic it
    /// cannot share the table of loads, and looks each key up.
    pub fn has(self, vm: &mut Vm, key: Value, target: Value) -> JsResult<bool> {
        const KIND: IcKind = IcKind::KeyedLoad;
        let name = Key::known(key).filter(|key| key.as_index().is_none());
        let Some((name, object)) = name.zip(target.as_object()) else {
            // Optimised code must not expect the one key.
            self.state.set(State::Megamorphic);
            return key.is_in(vm, target);
        };
        if self.accept_key(vm, KIND, target, name) && !self.is_first_visit() {
            let entry = self.entry_for(object.shape().id());
            match entry.map(|entry| (entry.handler.get(), entry.data())) {
                Some((Handler::Constant, answer)) => return Ok(answer == Value::TRUE),
                Some((Handler::Generic, _)) => {}
                _ => {
                    let plan = plan_has(vm, object, name, self.watcher());
                    // Planning may have given a function its properties.
                    self.remember(vm, KIND, object.shape().id(), plan);
                }
            }
        }
        key.is_in(vm, target)
    }
}

fn plan_has(vm: &mut Vm, object: Object, key: Key, watcher: Watcher) -> Plan {
    if object.exotic_for(key).is_some() {
        return Plan::plain(Handler::Generic);
    }
    if object.ordinary_own_property(vm, key).is_some() {
        object.shape().mark_cached(ShapeFlags::PRESENCE_CACHED);
        return Plan::with_data(Handler::Constant, true);
    }
    object.shape().mark_cached(ShapeFlags::ABSENCE_CACHED);
    let inherits_from = object.prototype().filter(|_| !key.is_private());
    match vm.watched_lookup(inherits_from, key, watcher) {
        Some(lookup) => Plan::with_data(Handler::Constant, matches!(lookup, Lookup::Found(..))),
        None => Plan::plain(Handler::Generic),
    }
}
