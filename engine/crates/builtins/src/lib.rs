//! The ECMAScript standard library.

mod array;
mod atomics;
mod bigint;
mod boolean;
mod buffer;
mod collection;
pub mod date;
mod disposable;
mod error;
mod function;
mod generator;
mod iterator;
mod json;
pub mod math;
mod number;
mod object;
mod promise;
mod reflect;
mod regexp;
mod string;
mod support;
mod symbol;
mod test262;
mod typed_array;
mod uri;
mod weak;

use tickscope_vm::Family;

pub use array::IterationKind;
pub use atomics::{block_on_async_waits, settle_async_waits};
pub use collection::{Cursor, HashTable, MapObject, SetObject, remaining_entries};
pub use json::parse_json;
pub use regexp::RegExp;
pub use symbol::registered_symbol;
pub use test262::{PrintCapture, TEST262};
pub use weak::run_finalizers;

/// Everything that a realm starts with.
pub static FAMILIES: &[&Family] = &[
    &object::FAMILY,
    &function::FAMILY,
    &array::FAMILY,
    &boolean::FAMILY,
    &symbol::FAMILY,
    &error::FAMILY,
    &iterator::FAMILY,
    &collection::FAMILY,
    &weak::FAMILY,
    &reflect::FAMILY,
    &string::FAMILY,
    &regexp::FAMILY,
    &json::FAMILY,
    &uri::FAMILY,
    &number::FAMILY,
    &math::FAMILY,
    &bigint::FAMILY,
    &date::FAMILY,
    &promise::FAMILY,
    &generator::FAMILY,
    &disposable::FAMILY,
    &buffer::FAMILY,
    &typed_array::FAMILY,
    &atomics::FAMILY,
];
