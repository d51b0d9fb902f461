//! A profile's tables and findings, as text for people and as JSON for programs.

pub(crate) mod json;
pub(crate) mod table;
mod text;

pub use json::json;
pub use text::{summary, text};
