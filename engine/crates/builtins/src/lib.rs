//! The ECMAScript standard library.

mod bigint;
pub mod date;
pub mod math;
mod number;
mod promise;

use tickscope_vm::Family;

/// Everything that a realm starts with.
pub static FAMILIES: &[&Family] = &[
    &number::FAMILY,
    &math::FAMILY,
    &bigint::FAMILY,
    &date::FAMILY,
    &promise::FAMILY,
];
