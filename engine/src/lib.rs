//! tickscope's JavaScript engine: the VM, joined with its compiler and standard library.

#![forbid(unsafe_code)]

use std::io;
use std::rc::Rc;

pub use tickscope_builtins::TEST262;
pub use tickscope_vm as vm;
pub use tickscope_vm::Options;

use tickscope_compiler::BytecodeCompiler;
use tickscope_vm::snapshot::{self, Snapshot};
use tickscope_vm::{Family, Vm};

/// One instance of the engine. It has no access to files or processes.
pub struct Engine {
    vm: Box<Vm>,
}

impl Engine {
    /// Boots an engine with the standard library and `extras`.
    pub fn new(options: Options, extras: &[&'static Family]) -> io::Result<Self> {
        let families = [tickscope_builtins::FAMILIES, extras].concat();
        Ok(Self::from_vm(Vm::new(
            options,
            Rc::new(BytecodeCompiler),
            &families,
        )?))
    }

    /// Starts from a saved engine. `extras` must begin with those that it had.
    pub fn from_snapshot(
        options: Options,
        extras: &[&'static Family],
        snapshot: &Snapshot,
    ) -> Result<Self, snapshot::Error> {
        let families = [tickscope_builtins::FAMILIES, extras].concat();
        Vm::from_snapshot(options, Rc::new(BytecodeCompiler), &families, snapshot)
            .map(Self::from_vm)
    }

    /// Saves all that its scripts have left in it.
    pub fn into_snapshot(self) -> Result<Snapshot, snapshot::Error> {
        self.vm.into_snapshot()
    }

    /// Takes over a VM that has been booted or restored.
    pub fn from_vm(vm: Box<Vm>) -> Self {
        Self { vm }
    }

    /// The low-level interface. Its users must keep the rules in [`vm::heap`].
    pub fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }
}
