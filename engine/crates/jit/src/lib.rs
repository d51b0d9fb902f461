//! The optimising compiler of tickscope's JavaScript engine.
//!
//! `build` makes a typed SSA `graph` from bytecode and feedback, inlining calls and putting off
//! allocations. `optimize` unboxes it and removes what is redundant, and `lower` turns it into
//! machine code through Cranelift. `runtime` decides when, and deoptimises.

mod build;
mod graph;
mod lower;
mod optimize;
mod runtime;

use tickscope_vm::Vm;

/// Has the VM optimise its hot functions. Nothing is set up until the first is.
pub fn install(vm: &mut Vm) {
    vm.set_optimizer(runtime::Jit::new());
}
