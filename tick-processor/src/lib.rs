//! Turns recorded events into a profile.
//!
//! Every source of data makes one [`Profile`], and every view reads it through a [`Selection`].
//! Nothing here knows of terminals or of which engine ran, and nothing recurses over user data.

#![forbid(unsafe_code)]

pub mod aggregate;
mod builtins;
pub mod diff;
pub mod export;
mod findings;
mod frame_label;
pub mod import;
mod pprof_proto;
pub mod profile;
pub mod report;
pub mod resolve;
pub mod shapes;
mod source;
mod source_map;
mod syntax;
pub mod text;

pub use aggregate::{Filter, Selection};
pub use profile::{Profile, ProfileBuilder};

/// Completes a profile once all its inputs have been read.
pub fn analyze(mut profile: Profile) -> Profile {
    source_map::apply(&mut profile);
    profile.findings = findings::find(&profile);
    profile
}
