//! Global variables, which are constants or slots for as long as the code watches them.

use tickscope_vm::ic::{Handler, Site};
use tickscope_vm::watch::Lookup;
use tickscope_vm::{Attributes, Object, Value};

use super::{Builder, Built};
use crate::graph::Types;
use crate::runtime::helpers;

impl Builder<'_> {
    fn find_global(&mut self, site: Site) -> Option<(Object, tickscope_vm::Found)> {
        let (watcher, realm) = (self.request.watcher, self.info().realm());
        match self
            .vm
            .enter_realm(realm, |vm| vm.watched_global(site.name(), watcher))?
        {
            Lookup::Found(holder, found)
                if !found.attributes.contains(Attributes::ACCESSOR)
                    && holder.slot(found.place) != Some(Value::UNINITIALIZED) =>
            {
                Some((holder, found))
            }
            _ => None,
        }
    }

    pub(super) fn load_global(&mut self, site: Site, may_be_missing: bool) -> Built {
        let Some((holder, found)) = self.find_global(site) else {
            let ([owner, entry], flag) = (
                self.site_words(site),
                self.graph.word(may_be_missing.into()),
            );
            return self.helper(helpers::LOAD_GLOBAL, &[owner, entry, flag]);
        };
        let is_frozen = !found
            .attributes
            .intersects(Attributes::WRITABLE | Attributes::CONFIGURABLE);
        if !is_frozen {
            self.guard_assumptions()?;
        }
        if let Some(value) = Lookup::Found(holder, found).constant() {
            return Ok(self.constant(value));
        }
        let holder = self.constant(holder);
        Ok(self.load_property(
            holder,
            site.name(),
            found.place.outside_index(),
            false,
            Types::VALUE,
        ))
    }

    pub(super) fn store_global(&mut self, site: Site) -> Built<()> {
        if site.handler.get() == Handler::HolderSlot
            && let Some((holder, found)) = self.find_global(site)
        {
            self.guard_assumptions()?;
            let holder = self.constant(holder);
            let (base, access) =
                self.property_place(holder, site.name(), found.place.outside_index(), false);
            self.store(base, access, self.accumulator());
            return Ok(());
        }
        self.require_feedback(site)?;
        let [owner, entry] = self.site_words(site);
        self.helper(helpers::STORE_GLOBAL, &[owner, entry, self.accumulator()])
            .map(drop)
    }
}
