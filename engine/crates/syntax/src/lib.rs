//! Parses JavaScript or TypeScript into a compact tree with resolved scopes.
//!
//! oxc parses, and conversion finds the remaining early errors. oxc's arena is dropped once the tree is converted, so
//! functions can get bytecode later without being parsed again.

#![forbid(unsafe_code)]

pub mod ast;
mod convert;
mod nesting;
mod parse;
mod print;
mod scope;

pub use convert::MAX_NESTING;
pub use parse::parse;
