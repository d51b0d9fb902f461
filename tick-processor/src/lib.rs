//! Turns recorded events into a profile.
//!
//! Every source of data makes one [`Profile`], and every view reads it through a [`Selection`].
//! Nothing here knows of terminals or of which engine ran, and nothing recurses over user data.

#![forbid(unsafe_code)]

pub mod aggregate;
pub mod profile;

pub use aggregate::{Filter, Selection};
pub use profile::{Profile, ProfileBuilder};
