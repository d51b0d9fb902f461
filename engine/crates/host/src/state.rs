//! What the host knows of the current run. None of it is in a snapshot.

use std::path::PathBuf;
use std::time::Instant;

use tickscope_vm::{JsResult, Value, Vm, name};

use crate::Settings;
use crate::loader::{Ledger, Resolver};
use crate::natives::Descriptors;

pub(crate) struct State {
    pub(crate) settings: Settings,
    /// The real path of the main script.
    pub(crate) main_file: Option<PathBuf>,
    /// The origin of `performance.now`.
    pub(crate) started: Instant,
    pub(crate) descriptors: Descriptors,
    pub(crate) resolver: Resolver,
    pub(crate) ledger: Ledger,
    pub(crate) snapshot_requested: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            main_file: None,
            started: Instant::now(),
            descriptors: Descriptors::default(),
            resolver: Resolver::default(),
            ledger: Ledger::default(),
            snapshot_requested: false,
        }
    }
}

pub(crate) fn state(vm: &mut Vm) -> &mut State {
    vm.extension()
}

/// Calls one of the functions that `js/internal/boot.js` exports.
pub(crate) fn call_hook(
    vm: &mut Vm,
    hook: &'static tickscope_vm::Name,
    arguments: &[Value],
) -> JsResult {
    let hooks = vm.stash().get(vm, name!("hostHooks"))?;
    hooks.invoke(vm, hook, arguments)
}
