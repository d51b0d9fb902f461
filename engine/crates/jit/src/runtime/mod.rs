//! Everything around the compiler: when to compile, where code lives, and what it calls.

mod arena;
mod code;
mod deopt;
mod failures;
pub(crate) mod helpers;
mod report;
mod routines;
mod tiering;
mod worker;

pub(crate) use deopt::deoptimize;
pub(crate) use failures::Failures;
pub(crate) use helpers::Helper;
pub(crate) use routines::{Routine, leaves, rare};
pub(crate) use tiering::Jit;

/// The places in a VM that its code refers to.
#[derive(Clone)]
pub(crate) struct Addresses {
    pub(crate) vm: usize,
    pub(crate) heap: usize,
    pub(crate) top_frame: usize,
    pub(crate) stack_guard: usize,
    pub(crate) poll_requested: usize,
    pub(crate) free_runs: usize,
    pub(crate) megamorphic: usize,
    /// A word for results that have no register.
    pub(crate) scratch: usize,
    pub(crate) stub: usize,
    /// Counts guards down to a forced exit, when exits are forced.
    pub(crate) countdown: Option<usize>,
}
