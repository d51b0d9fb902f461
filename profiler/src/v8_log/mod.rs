//! Turns V8's log into events, from Node 8 onwards.

mod code;
mod feedback;
mod fields;
mod file;
mod parser;
mod positions;
mod remap;
mod version;

pub use file::{is_log, read};
pub use parser::Parser;
