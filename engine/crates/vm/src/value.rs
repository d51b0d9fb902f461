//! JavaScript values, NaN-boxed into one non-zero word.
//!
//! | Bits                    | Meaning                                      |
//! |-------------------------|----------------------------------------------|
//! | `0000 pppp pppp ppp0`   | a heap cell, 16-byte aligned                 |
//! | `0000 0000 0000 00xx`   | `null`, booleans, `undefined`, markers       |
//! | `0002 …` to `fffc …`    | a double, offset by 2^49                     |
//! | `fffe 0000 iiii iiii`   | a small integer (Smi)                        |
//!
//! Zero is left for `None`: a hole in an array, or a pending exception. A whole number may be
//! stored either way, so only [`Value::as_number`] compares numbers.

use std::fmt;
use std::num::NonZeroU64;

use crate::heap::{HeapType, Ptr, Reference};
use crate::{BigInt, Function, JsString, Object, Symbol};

/// Equality is identity of the bits; see [`Value::strictly_equals`] for `===`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// A value taken apart, for `match`.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(JsString),
    Symbol(Symbol),
    BigInt(BigInt),
    Object(Object),
}

impl Value {
    pub const SMI_TAG: u64 = 0xfffe_0000_0000_0000;
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// A value is a cell if it has none of these bits.
    pub const NOT_CELL_MASK: u64 = Self::SMI_TAG | 2;

    pub const NULL: Self = Self::immediate(0x2);
    pub const FALSE: Self = Self::immediate(0x6);
    pub const TRUE: Self = Self::immediate(0x7);
    /// Differs from `NULL` in one bit, so that one test finds both.
    pub const UNDEFINED: Self = Self::immediate(0xa);
    /// Marks a binding in its dead zone, or a deleted entry. Scripts never see it.
    pub const UNINITIALIZED: Self = Self::immediate(0x12);
    pub const NAN: Self = Self::immediate(f64::NAN.to_bits() + Self::DOUBLE_OFFSET);

    #[inline(always)]
    const fn immediate(bits: u64) -> Self {
        // SAFETY: every caller passes a tagged or offset word, which is never zero.
        Self(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn smi(value: i32) -> Self {
        Self::immediate(Self::SMI_TAG | value as u32 as u64)
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Self {
        Self::immediate(Self::FALSE.bits() | value as u64)
    }

    /// A number stored as a double, even if it is whole.
    #[inline(always)]
    pub fn double(value: f64) -> Self {
        // A NaN with a chosen payload could otherwise pose as a pointer.
        if value.is_nan() {
            return Self::NAN;
        }
        Self::arithmetic_result(value)
    }

    /// As `double`, for the result of hardware arithmetic on values, whose NaNs are harmless.
    #[inline(always)]
    pub(crate) fn arithmetic_result(value: f64) -> Self {
        Self::immediate(value.to_bits() + Self::DOUBLE_OFFSET)
    }

    /// A number, as a Smi if it is one.
    #[inline(always)]
    pub fn number(value: f64) -> Self {
        let integer = value as i32;
        if f64::from(integer).to_bits() == value.to_bits() {
            return Self::smi(integer);
        }
        Self::double(value)
    }

    #[inline(always)]
    pub const fn is_smi(self) -> bool {
        self.bits() >= Self::SMI_TAG
    }

    #[inline(always)]
    pub const fn is_number(self) -> bool {
        self.bits() & Self::SMI_TAG != 0
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Self::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    #[inline(always)]
    pub const fn is_nullish(self) -> bool {
        self.bits() & !0x8 == Self::NULL.bits()
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_function().is_some()
    }

    #[inline(always)]
    pub const fn as_smi(self) -> Option<i32> {
        if self.is_smi() {
            Some(self.bits() as i32)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        if let Some(integer) = self.as_smi() {
            return Some(integer.into());
        }
        self.is_number()
            .then(|| f64::from_bits(self.bits() - Self::DOUBLE_OFFSET))
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        (self.bits() & !1 == Self::FALSE.bits()).then_some(self == Self::TRUE)
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<Ptr> {
        // SAFETY: a value without tag bits was made from a `Ptr`.
        (self.bits() & Self::NOT_CELL_MASK == 0).then(|| unsafe { Ptr::from_nonzero(self.0) })
    }

    /// The value as a heap type, if it is one: `value.cast::<Array>()`.
    #[inline(always)]
    pub fn cast<T: HeapType>(self) -> Option<T> {
        self.as_cell()?.cast()
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.cast()
    }

    #[inline(always)]
    pub fn as_string(self) -> Option<JsString> {
        self.cast()
    }

    /// Anything callable, bound functions and proxies included.
    #[inline(always)]
    pub fn as_function(self) -> Option<Function> {
        self.cast()
    }

    /// `None` in place of undefined, for optional arguments.
    #[inline(always)]
    pub fn defined(self) -> Option<Self> {
        (!self.is_undefined()).then_some(self)
    }

    /// Internal cells and markers, which scripts never hold, count as undefined.
    #[inline]
    pub fn unpack(self) -> Unpacked {
        if let Some(number) = self.as_number() {
            Unpacked::Number(number)
        } else if let Some(object) = self.cast() {
            Unpacked::Object(object)
        } else if let Some(string) = self.cast() {
            Unpacked::String(string)
        } else if let Some(boolean) = self.as_boolean() {
            Unpacked::Boolean(boolean)
        } else if let Some(symbol) = self.cast() {
            Unpacked::Symbol(symbol)
        } else if let Some(bigint) = self.cast() {
            Unpacked::BigInt(bigint)
        } else if self.is_null() {
            Unpacked::Null
        } else {
            Unpacked::Undefined
        }
    }

    /// ToBoolean.
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if self == Self::TRUE {
            return true;
        }
        if let Some(cell) = self.as_cell() {
            // The extent of a string or a BigInt is its length; that of an object is its shape.
            return cell.extent() != 0;
        }
        if let Some(integer) = self.as_smi() {
            return integer != 0;
        }
        self.as_number().is_some_and(|number| number.abs() > 0.0)
    }
}

// SAFETY: a value is a non-zero word that is a cell's address or lies outside the heap.
unsafe impl Reference for Value {
    #[inline(always)]
    fn to_nonzero(self) -> NonZeroU64 {
        self.0
    }

    #[inline(always)]
    unsafe fn from_nonzero(bits: NonZeroU64) -> Self {
        Self(bits)
    }
}

impl<T: HeapType> From<T> for Value {
    #[inline(always)]
    fn from(cell: T) -> Self {
        Self(cell.to_nonzero())
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self::boolean(value)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self::number(value)
    }
}

macro_rules! from_integers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from(value: $type) -> Self {
                match i32::try_from(value) {
                    Ok(small) => Self::smi(small),
                    Err(_) => Self::arithmetic_result(value as f64),
                }
            }
        }
    )*};
}

from_integers!(i32, u32, i64, u64, usize);

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe())
    }
}
