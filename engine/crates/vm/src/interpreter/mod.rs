//! The bytecode interpreter.
//!
//! `table` says what each opcode does, in terms of the methods of `Machine` in the other files.
//! It trusts the bytecode, which comes from the compiler or has passed the verifier.

mod calls;
mod control;
mod coroutines;
mod entry;
mod frame;
mod literals;
mod machine;
mod operators;
mod properties;
mod rebuild;
mod table;
mod variables;

pub use entry::interpreter_entry;
pub(crate) use entry::resume;
pub use frame::{FrameRef, InterpretedFrame};
pub(crate) use machine::Step;
pub use rebuild::{RebuiltFrame, run_rebuilt};
pub(crate) use table::NARROW;
