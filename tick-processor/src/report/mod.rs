//! A profile's tables and findings, as text for people and as JSON for programs.

pub(crate) mod json;
mod markdown;
pub(crate) mod markup;
pub(crate) mod table;
mod text;

pub use json::json;
pub(crate) use text::whole;
pub use text::{markdown, summary, text};
