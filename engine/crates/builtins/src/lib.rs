//! The ECMAScript standard library.

use tickscope_vm::Family;

/// Everything that a realm starts with.
pub static FAMILIES: &[&Family] = &[];
