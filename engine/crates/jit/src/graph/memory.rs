//! Places in memory, and which of them may be the same place.

use tickscope_vm::heap::Ptr;
use tickscope_vm::{Key, Object};

/// Places of different classes never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Class(pub(crate) u8);

impl Class {
    pub(crate) const SHAPE: Self = Self(0);
    pub(crate) const ELEMENTS_KIND: Self = Self(1);
    pub(crate) const SLOTS: Self = Self(2);
    pub(crate) const ELEMENTS: Self = Self(3);
    pub(crate) const LENGTH: Self = Self(4);
    pub(crate) const ELEMENT: Self = Self(5);
    pub(crate) const TYPED_DATA: Self = Self(6);
    pub(crate) const VARIABLE: Self = Self(7);
    /// What only a call can change.
    pub(crate) const OTHER: Self = Self(8);
    const FIRST_PROPERTY: u8 = 9;
    pub(crate) const COUNT: usize = 64;

    /// It never changes.
    pub(crate) const FIXED: Self = Self(Self::COUNT as u8);
    /// It may change at any time, so it is read each time.
    pub(crate) const VOLATILE: Self = Self(Self::COUNT as u8 + 1);

    pub(crate) fn of_property(key: Key) -> Self {
        let hash = key.identity().wrapping_mul(0x9e37_79b1) >> 16;
        Self(
            Self::FIRST_PROPERTY
                + (hash % (Self::COUNT as u32 - u32::from(Self::FIRST_PROPERTY))) as u8,
        )
    }
}

/// The classes that something may write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Effects(pub(crate) u64);

impl Effects {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u64::MAX);
    /// Growing or widening elements. A watcher may hear of that, which invalidates code.
    pub(crate) const ELEMENTS: Self = Self::of(&[
        Class::ELEMENTS_KIND,
        Class::ELEMENTS,
        Class::LENGTH,
        Class::ELEMENT,
        Class::OTHER,
    ]);

    pub(crate) const fn of(mut classes: &[Class]) -> Self {
        let mut bits = 0;
        while let [class, rest @ ..] = classes {
            if (class.0 as usize) < Class::COUNT {
                bits |= 1 << class.0;
            }
            classes = rest;
        }
        Self(bits)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Width {
    /// A value or a cell. A store of one needs the write barrier.
    Tagged,
    Word,
    I8,
    U8,
    I16,
    U16,
    I32,
    F32,
    F64,
}

impl Width {
    pub(crate) fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::Tagged | Self::Word | Self::F64 => 8,
        }
    }
}

/// A place at `offset` from a base, plus any index times the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub(crate) offset: i32,
    pub(crate) width: Width,
    pub(crate) class: Class,
}

impl Access {
    /// Of any cell. It equals a shape's id only if the cell is an object of that shape.
    pub(crate) const SHAPE: Self = Self::new(0, Width::I32, Class::SHAPE);
    /// The length of a string or a `ValueArray`.
    pub(crate) const EXTENT: Self = Self::new(0, Width::I32, Class::FIXED);
    pub(crate) const KIND: Self = Self::new(Ptr::KIND_OFFSET, Width::U8, Class::FIXED);
    pub(crate) const ELEMENTS_KIND: Self =
        Self::new(Ptr::VARIANT_OFFSET, Width::U8, Class::ELEMENTS_KIND);
    pub(crate) const SLOTS: Self = Self::field(Object::SLOTS_WORD, Class::SLOTS);
    pub(crate) const ELEMENTS: Self = Self::field(Object::ELEMENTS_WORD, Class::ELEMENTS);
    pub(crate) const LENGTH: Self = Self::new(
        8 * tickscope_vm::Array::RAW_LENGTH_WORD,
        Width::I32,
        Class::LENGTH,
    );
    /// With an index.
    pub(crate) const ELEMENT: Self = Self::field(1, Class::ELEMENT);
    pub(crate) const VARIABLE: Self = Self::field(tickscope_vm::Cell::VALUE_WORD, Class::VARIABLE);

    pub(crate) const fn new(offset: usize, width: Width, class: Class) -> Self {
        Self {
            offset: offset as i32,
            width,
            class,
        }
    }

    pub(crate) const fn field(word: usize, class: Class) -> Self {
        Self::new(8 * word, Width::Tagged, class)
    }
}

/// The first word of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Header(pub(crate) u64);

impl Header {
    pub(crate) fn new(extent: u32, kind: tickscope_vm::CellKind, variant: u8, flags: u8) -> Self {
        let byte = |value: u8, offset: usize| u64::from(value) << (8 * offset);
        Self(
            u64::from(extent)
                | byte(kind as u8, Ptr::KIND_OFFSET)
                | byte(variant, Ptr::VARIANT_OFFSET)
                | byte(flags, Ptr::FLAGS_OFFSET),
        )
    }

    /// The part that `access` names, if it lies in the header.
    pub(crate) fn read(self, access: Access) -> Option<i32> {
        let bits = (access.offset < 8).then(|| self.0 >> (8 * access.offset))?;
        Some(if access.width == Width::U8 {
            i32::from(bits as u8)
        } else {
            bits as i32
        })
    }

    pub(crate) fn with_extent(self, extent: u32) -> Self {
        Self(self.0 & !u64::from(u32::MAX) | u64::from(extent))
    }
}
