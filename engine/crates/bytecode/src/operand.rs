//! Operand types, and how each is encoded. All are little-endian.

use serde::{Deserialize, Serialize};

macro_rules! index_types {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Operand for $name {
            #[inline(always)]
            fn from_raw(raw: i32) -> Self {
                Self(raw as u32)
            }

            fn to_raw(self) -> i32 {
                self.0 as i32
            }
        }
    )*};
}

index_types! {
    /// A local of a frame. Register 0 is `this`, and the parameters follow it.
    Register;
    /// An entry of [`FunctionTemplate::constants`](crate::FunctionTemplate::constants).
    ConstantIndex;
    /// An inline cache: an entry of [`FunctionTemplate::slots`](crate::FunctionTemplate::slots).
    SlotIndex;
    /// One of the values or cells that the running closure captured.
    CaptureIndex;
}

impl Register {
    pub const THIS: Self = Self(0);
    /// A frame has at most this many registers.
    pub const LIMIT: u32 = 1 << 16;

    #[inline(always)]
    pub const fn plus(self, count: u32) -> Self {
        Self(self.0 + count)
    }
}

/// The decoded type of an operand.
pub trait Operand: Copy {
    fn from_raw(raw: i32) -> Self;
    fn to_raw(self) -> i32;
}

macro_rules! integer_operands {
    ($($type:ty),*) => {$(
        impl Operand for $type {
            #[inline(always)]
            fn from_raw(raw: i32) -> Self {
                raw as Self
            }

            fn to_raw(self) -> i32 {
                self as i32
            }
        }
    )*};
}

integer_operands!(u8, u32, i32);

macro_rules! operand_kinds {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $narrow:literal / $wide:literal, $signed:literal;)*) => {
        /// What an operand means, and so how it is encoded.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum OperandKind {
            $($(#[$doc])* $name,)*
        }

        impl OperandKind {
            /// Its size in bytes, without or with the `Wide` prefix.
            #[inline(always)]
            pub const fn size(self, wide: bool) -> usize {
                match self {
                    $(Self::$name => if wide { $wide } else { $narrow },)*
                }
            }

            #[inline(always)]
            pub const fn is_signed(self) -> bool {
                match self {
                    $(Self::$name => $signed,)*
                }
            }
        }

        /// The decoded type of each kind, under the kind's name.
        pub mod types {
            use super::*;
            $(pub type $name = $type;)*
        }
    };
}

operand_kinds! {
    /// A register that is read.
    In: Register = 1 / 2, false;
    /// A register that is written.
    Out: Register = 1 / 2, false;
    /// A register that is read, then written.
    InOut: Register = 1 / 2, false;
    /// The first of two registers that are read.
    InPair: Register = 1 / 2, false;
    /// The first of two registers that are written.
    OutPair: Register = 1 / 2, false;
    /// The first of two registers that are read, then written.
    InOutPair: Register = 1 / 2, false;
    /// The first of the registers that are read; the next operand is their `Count`.
    List: Register = 1 / 2, false;
    Count: u32 = 1 / 2, false;
    Capture: CaptureIndex = 1 / 4, false;
    Const: ConstantIndex = 2 / 4, false;
    Slot: SlotIndex = 2 / 4, false;
    /// A distance in bytes from this instruction's opcode, which follows any `Wide` prefix.
    Jump: i32 = 2 / 4, true;
    Imm8: i32 = 1 / 4, true;
    Imm16: i32 = 2 / 4, true;
    Imm32: i32 = 4 / 4, true;
    /// The number of an enum variant.
    Byte: u8 = 1 / 1, false;
    /// Zero in a template. The VM collects type feedback here, in its own copy of the bytecode.
    /// It is always the last operand.
    Hint: u8 = 1 / 1, false;
}

impl OperandKind {
    /// Reads an operand of this kind from the start of `bytes`.
    #[inline(always)]
    pub fn read(self, bytes: &[u8], wide: bool) -> Option<i32> {
        Some(match (self.size(wide), self.is_signed()) {
            (1, false) => (*bytes.first()?).into(),
            (1, true) => (*bytes.first()? as i8).into(),
            (2, false) => u16::from_le_bytes(*bytes.first_chunk()?).into(),
            (2, true) => i16::from_le_bytes(*bytes.first_chunk()?).into(),
            _ => i32::from_le_bytes(*bytes.first_chunk()?),
        })
    }
}
