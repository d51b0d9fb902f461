//! Collects engine events into a recording.
//!
//! A source ([`launch`], or an engine in this process) pushes events into the rings of a
//! [`Recorder`], whose thread writes them to a [`recording`].

mod collect;
pub mod launch;
pub mod native;
mod process;
mod recorder;
pub mod recording;
mod symbols;
pub mod v8_log;

pub use recorder::{Destination, DestinationError, EventQueue, Feed, Recorder, Tap, TickQueue};
