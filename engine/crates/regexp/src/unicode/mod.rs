//! Unicode data: case equivalence and properties.

mod case;
mod properties;

pub(crate) use case::CaseFolding;
pub(crate) use properties::{character_property, string_property};
