//! One module a command. Each has its arguments, and a `run` that returns the status to exit with.
//!
//! Commands print with `write!`, never `println!`, so that a closed pipe is an error that `main`
//! can recognise and not a panic.

pub mod attach;
pub mod completions;
pub mod diff;
pub mod export;
pub mod filter;
pub mod man;
pub mod open;
pub mod record;
pub mod report;
pub mod script;
pub mod view;
