//! tickscope's JavaScript engine, as a library.
//!
//! ```
//! use tickscope_engine::{Engine, Options, Value};
//!
//! let mut engine = Engine::new(Options::default(), &[])?;
//! assert_eq!(engine.evaluate("[1, 2, 3].join('+')")?, Value::from("1+2+3"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Engine::run`] gives a [`Context`], which calls JavaScript and makes Rust functions for it to
//! call. Scripts reach nothing outside the engine except through those.

#![forbid(unsafe_code)]

mod context;
mod error;
mod run;
mod value;

use std::io;
use std::rc::Rc;

pub use tickscope_builtins::TEST262;
pub use tickscope_vm as vm;
pub use tickscope_vm::{InterruptHandle, Options};

pub use context::Context;
pub use error::Error;
pub use value::{Handle, Value};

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
    pub fn from_vm(mut vm: Box<Vm>) -> Self {
        if vm.options().jit {
            tickscope_jit::install(&mut vm);
        }
        Self { vm }
    }

    /// The low-level interface. Its users must keep the rules in [`vm::heap`].
    pub fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }
}
