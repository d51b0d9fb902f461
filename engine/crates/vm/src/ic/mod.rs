//! Inline caches and type feedback. They are data, so every tier shares them.
//!
//! A site keeps one shape and its handler inline and three more out of line. After that it is
//! megamorphic, and uses one table for the whole VM.

mod call;
mod global;
mod has;
mod hint;
mod keyed;
mod load;
mod megamorphic;
mod site;
mod store;
mod uncached;

pub use call::CallTarget;
pub use hint::Hint;
pub use keyed::Seen;
pub use megamorphic::MegamorphicCache;
pub use site::{Entry, Handler, InlineCaches, Site, State};
pub use store::StoreMode;

use crate::{CellKind, Value};

/// What a cache tells receivers apart by: an object's shape, or a primitive's type. It equals the
/// extent in a cell's header only if the cell is an object of that shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// Set in the id of every real shape, and in no length of a string or a BigInt.
    pub const OBJECT_BIT: u32 = 1 << 31;
    pub const STRING: Self = Self(1 << 30);
    pub const NUMBER: Self = Self(Self::STRING.0 + 1);
    pub const BOOLEAN: Self = Self(Self::STRING.0 + 2);
    pub const SYMBOL: Self = Self(Self::STRING.0 + 3);
    pub const BIGINT: Self = Self(Self::STRING.0 + 4);

    /// `None` for null and undefined.
    #[inline(always)]
    pub fn of(value: Value) -> Option<Self> {
        match value.as_cell() {
            Some(cell) if Self(cell.extent()).is_object() => Some(Self(cell.extent())),
            Some(cell) => Some(match cell.kind() {
                CellKind::String => Self::STRING,
                CellKind::Symbol => Self::SYMBOL,
                _ => Self::BIGINT,
            }),
            None if value.is_number() => Some(Self::NUMBER),
            None => value.as_boolean().map(|_| Self::BOOLEAN),
        }
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.0 & Self::OBJECT_BIT != 0
    }

    /// The compressed address of the shape; zero for a primitive.
    #[inline(always)]
    pub fn compressed(self) -> u32 {
        self.0.saturating_sub(Self::OBJECT_BIT)
    }
}
