//! Allocations by function, and modules by cost.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::profile::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AllocationRow {
    pub function: FunctionId,
    pub allocated: u64,
    pub live: u64,
}

impl Profile {
    /// The bytes that each function allocated, itself or through builtins, most first.
    pub fn allocations_by_function(&self) -> Option<Vec<AllocationRow>> {
        let mut rows: FxHashMap<FunctionId, AllocationRow> = FxHashMap::default();
        for allocation in self.allocations.as_ref()? {
            let function = self
                .innermost_javascript(allocation.stack)
                .unwrap_or(self.leaf(allocation.stack))
                .function;
            let row = rows.entry(function).or_insert(AllocationRow {
                function,
                allocated: 0,
                live: 0,
            });
            row.allocated = row.allocated.saturating_add(allocation.allocated);
            row.live = row.live.saturating_add(allocation.live);
        }
        let mut rows: Vec<_> = rows.into_values().collect();
        rows.sort_by_key(|row| (Reverse(row.allocated), row.function));
        Some(rows)
    }

    /// The modules that were loaded, slowest first.
    pub fn modules_by_cost(&self) -> Option<Vec<&ModuleLoad>> {
        let mut modules: Vec<_> = self.startup.as_ref()?.iter().collect();
        modules.sort_by_key(|module| Reverse(module.total()));
        Some(modules)
    }
}
