//! Collects engine events into a recording.
//!
//! A source ([`launch`], [`attach`], or an engine in this process) pushes events into the rings of
//! a [`Recorder`], whose thread writes them to a [`recording`].

pub mod attach;
mod collect;
pub mod launch;
pub mod native;
mod process;
pub mod pyroscope;
mod recorder;
pub mod recording;
mod symbols;
pub mod v8_log;

pub use process::{defer_to_program, reserve_thread_heaps};
pub use recorder::{Destination, DestinationError, EventQueue, Feed, Recorder, Tap, TickQueue};

/// [`launch`] and [`attach`] start this executable again for small jobs. If this process is one of
/// those, this does the job and returns its outcome. Call it first in `main`.
pub fn run_as_helper() -> Option<std::io::Result<()>> {
    attach::run_if_closer().or_else(|| launch::run_if_shim().err().map(Err))
}
