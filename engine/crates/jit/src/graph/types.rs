//! How a node's value is held, and what it may be.

use tickscope_vm::{CellKind, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Repr {
    /// Any value, as the heap stores it. The other forms are boxed wherever this is needed.
    Tagged,
    Int32,
    /// Boxed as a small integer where it is one, if its types allow that.
    Float64,
    Bool,
    /// An address or other bits, which are never boxed.
    Word,
    /// The node has no value.
    Nothing,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Types: u32 {
        const SMI = 1;
        const DOUBLE = 1 << 1;
        const UNDEFINED = 1 << 2;
        const NULL = 1 << 3;
        const BOOLEAN = 1 << 4;
        const UNINITIALIZED = 1 << 5;
        const STRING = 1 << 6;
        const SYMBOL = 1 << 7;
        const BIGINT = 1 << 8;
        /// An object that cannot be called.
        const OBJECT = 1 << 9;
        const FUNCTION = 1 << 10;
        /// A cell that scripts never see.
        const INTERNAL = 1 << 11;
    }
}

impl Types {
    pub(crate) const ANY: Self = Self::all();
    pub(crate) const NUMBER: Self = Self::SMI.union(Self::DOUBLE);
    pub(crate) const NULLISH: Self = Self::UNDEFINED.union(Self::NULL);
    pub(crate) const ODDBALL: Self = Self::NULLISH.union(Self::BOOLEAN);
    pub(crate) const OBJECTS: Self = Self::OBJECT.union(Self::FUNCTION);
    pub(crate) const CELL: Self = Self::OBJECTS
        .union(Self::STRING)
        .union(Self::SYMBOL)
        .union(Self::BIGINT)
        .union(Self::INTERNAL);
    /// What a script can get from a call or a property.
    pub(crate) const VALUE: Self = Self::ANY
        .difference(Self::INTERNAL)
        .difference(Self::UNINITIALIZED);
    /// Values that can be equal without having the same bits.
    pub(crate) const BY_CONTENTS: Self = Self::NUMBER.union(Self::STRING).union(Self::BIGINT);

    pub(crate) fn of(value: Value) -> Self {
        match value.as_cell() {
            Some(cell) => Self::of_kind(cell.kind()),
            None if value.is_smi() => Self::SMI,
            None if value.is_number() => Self::DOUBLE,
            None if value.is_undefined() => Self::UNDEFINED,
            None if value.is_null() => Self::NULL,
            None if value == Value::UNINITIALIZED => Self::UNINITIALIZED,
            None => Self::BOOLEAN,
        }
    }

    pub(crate) fn of_kind(kind: CellKind) -> Self {
        match kind {
            CellKind::String => Self::STRING,
            CellKind::Symbol => Self::SYMBOL,
            CellKind::BigInt => Self::BIGINT,
            CellKind::Function | CellKind::CallableProxy => Self::FUNCTION,
            _ if kind >= CellKind::Object => Self::OBJECT,
            _ => Self::INTERNAL,
        }
    }
}
