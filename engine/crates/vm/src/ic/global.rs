//! Cached access to globals. No shape is checked: the site watches its name instead.

use tickscope_events::IcKind;

use super::load::plan_inherited;
use super::site::Plan;
use super::{Handler, ShapeId, Site, State};
use crate::heap::HeapType;
use crate::watch::{Lookup, Watcher};
use crate::{Attributes, JsResult, Key, Value, Vm};

impl Vm {
    /// Finds a global in the current realm, and has `watcher` told when the answer changes.
    pub fn watched_global(&mut self, key: Key, watcher: Watcher) -> Option<Lookup> {
        match self.watched_lookup(Some(self.realm().lexicals()), key, watcher)? {
            Lookup::Missing => self.watched_lookup(Some(self.global()), key, watcher),
            found => Some(found),
        }
    }
}

impl Site {
    #[inline(always)]
    pub fn load_global_cached(self) -> Option<Value> {
        match self.handler.get() {
            Handler::Constant => self.data.get(),
            Handler::HolderSlot => self
                .data()
                .as_object()?
                .slots()?
                .get(self.index.get() as usize),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn store_global_cached(self, value: Value) -> Option<()> {
        if self.handler.get() != Handler::HolderSlot {
            return None;
        }
        let slots = self.data().as_object()?.slots()?;
        // SAFETY: the global is in this slot until the site is told otherwise.
        unsafe {
            slots
                .ptr()
                .write_without_barrier(1 + self.index.get() as usize, value)
        }
    }

    /// Throws if there is no such global, unless it is the operand of `typeof`.
    pub fn require_global(self, vm: &mut Vm, may_be_missing: bool) -> JsResult {
        let is_first = self.is_first_visit();
        let Some(value) = vm.get_global(self.name())? else {
            if may_be_missing {
                return Ok(Value::UNDEFINED);
            }
            return Err(vm.reference_error(format!("{} is not defined", self.name())));
        };
        if self.handler.get() == Handler::Miss && !is_first {
            // A getter may have removed the global.
            let lookup = vm.watched_global(self.name(), self.watcher());
            let plan = plan_inherited(lookup.filter(|lookup| matches!(lookup, Lookup::Found(..))));
            self.remember_global(vm, IcKind::LoadGlobal, plan);
        }
        Ok(value)
    }

    pub fn store_global(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if self.handler.get() == Handler::HolderSlot
            && let Some(slots) = self.data().as_object().and_then(|holder| holder.slots())
        {
            slots.set(self.index.get() as usize, value);
            return Ok(());
        }
        vm.set_global(self.name(), value, self.strict.get())?;
        if self.is_first_visit() {
            return Ok(());
        }
        let lookup = vm.watched_global(self.name(), self.watcher());
        if let Some(Lookup::Found(holder, found)) = lookup
            && found
                .attributes
                .contains(Attributes::VOLATILE | Attributes::WRITABLE)
            && [vm.global(), vm.realm().lexicals()].contains(&holder)
        {
            self.remember_global(vm, IcKind::StoreGlobal, plan_inherited(lookup));
        }
        Ok(())
    }

    fn remember_global(self, vm: &mut Vm, kind: IcKind, plan: Plan) {
        self.fill(ShapeId::default(), plan);
        self.set_data(plan.data);
        let from = self.state.replace(State::Monomorphic);
        if from != State::Monomorphic {
            vm.report_cache(self, kind, from, None, "");
        }
    }
}
