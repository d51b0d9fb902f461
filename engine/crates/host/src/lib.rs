//! The parts of Node that CPU-bound scripts use: `console`, timers, `process`, modules and files.
//!
//! Most of it is JavaScript, in `js/`, loaded on first use over the few natives of [`FAMILY`]. A VM
//! has none of it until [`install`] has run, on it or on the VM that its snapshot was made from.
//! Whatever a snapshot must keep lives in JavaScript objects, and Rust holds only this run's state.

mod cache;
mod control;
mod embedded;
mod event_loop;
mod loader;
mod natives;
mod settings;
mod state;

pub use cache::CodeCache;
pub use control::{Control, Stop};
pub use embedded::{HostCode, compile_embedded, install};
pub use event_loop::{Ending, run};
pub use loader::InputType;
pub use natives::FAMILY;
pub use settings::{Main, Settings, SnapshotUse};

/// Why a program could not be started, or saved.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        path: std::path::PathBuf,
        cause: std::io::Error,
    },
    #[error("the snapshot names no function to resume in; name a script to run from it")]
    NothingToResume,
    #[error("a snapshot cannot hold the open file {0}; close it first")]
    OpenFile(String),
    #[error("the host's own code failed: {0}")]
    Broken(String),
}
