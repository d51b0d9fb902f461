//! The types of element that a buffer can hold, and their encodings.

use crate::convert::wrap_to_int32;
use crate::{BigInt, Intrinsic, JsResult, Value, Vm, paste, word_enum};

macro_rules! element_types {
    ($($type:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum ElementType {
            $($type,)*
        }

        impl ElementType {
            pub const ALL: [Self; 12] = [$(Self::$type),*];

            /// Of its typed array's constructor.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$type => concat!(stringify!($type), "Array"),)*
                }
            }

            pub const fn constructor(self) -> Intrinsic {
                match self {
                    $(Self::$type => paste!(Intrinsic::[<$type Array>]),)*
                }
            }

            pub const fn prototype(self) -> Intrinsic {
                match self {
                    $(Self::$type => paste!(Intrinsic::[<$type ArrayPrototype>]),)*
                }
            }
        }
    };
}

element_types!(Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);
word_enum!(ElementType);

impl ElementType {
    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 | Self::Uint8Clamped => 1,
            Self::Int16 | Self::Uint16 | Self::Float16 => 2,
            Self::Int32 | Self::Uint32 | Self::Float32 => 4,
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => 8,
        }
    }

    #[inline(always)]
    pub fn is_bigint(self) -> bool {
        matches!(self, Self::BigInt64 | Self::BigUint64)
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float32 | Self::Float64)
    }

    pub fn is_signed(self) -> bool {
        self.is_float()
            || matches!(
                self,
                Self::Int8 | Self::Int16 | Self::Int32 | Self::BigInt64
            )
    }

    /// The highest bit of an element.
    pub fn sign_bit(self) -> u64 {
        1 << (8 * self.size() - 1)
    }

    /// Whether converting an element of another type to this one leaves its bits as they are.
    #[inline]
    pub(super) fn keeps_bits_of(self, source: Self) -> bool {
        let wraps = !self.is_float()
            && !source.is_float()
            && (self, source) != (Self::Uint8Clamped, Self::Int8);
        self == source || wraps && self.size() == source.size()
    }

    /// As `decode`, for the types that are not BigInts.
    #[inline(always)]
    pub fn decode_number(self, bits: u64) -> f64 {
        match self {
            Self::Int8 => (bits as i8).into(),
            Self::Uint8 | Self::Uint8Clamped => (bits as u8).into(),
            Self::Int16 => (bits as i16).into(),
            Self::Uint16 => (bits as u16).into(),
            Self::Int32 => (bits as i32).into(),
            Self::Uint32 => (bits as u32).into(),
            Self::Float16 => half::f16::from_bits(bits as u16).to_f64(),
            Self::Float32 => f32::from_bits(bits as u32).into(),
            Self::Float64 | Self::BigInt64 | Self::BigUint64 => f64::from_bits(bits),
        }
    }

    /// RawBytesToNumeric, from the low bytes of `bits`.
    #[inline(always)]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            Self::Int8 => Value::smi((bits as i8).into()),
            Self::Uint8 | Self::Uint8Clamped => Value::smi((bits as u8).into()),
            Self::Int16 => Value::smi((bits as i16).into()),
            Self::Uint16 => Value::smi((bits as u16).into()),
            Self::Int32 => Value::smi(bits as i32),
            Self::Uint32 => (bits as u32).into(),
            Self::Float16 | Self::Float32 | Self::Float64 => {
                Value::double(self.decode_number(bits))
            }
            Self::BigInt64 => BigInt::from_i128(vm, (bits as i64).into()).into(),
            Self::BigUint64 => BigInt::from_i128(vm, bits.into()).into(),
        }
    }

    /// NumericToRawBytes, into the low bytes of the result. Not for the BigInt types.
    #[inline(always)]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            Self::Uint8Clamped => (number.round_ties_even() as u8).into(),
            Self::Float16 => half::f16::from_f32(narrow_to_odd(number)).to_bits().into(),
            Self::Float32 => (number as f32).to_bits().into(),
            Self::Float64 => number.to_bits(),
            _ => wrap_to_int32(number) as u64,
        }
    }

    /// Converts any value, which may run JavaScript, and encodes it.
    #[inline]
    pub fn encode(self, vm: &mut Vm, value: Value) -> JsResult<u64> {
        if self.is_bigint() {
            return Ok(value.to_bigint(vm)?.to_wrapped_u64());
        }
        Ok(self.encode_number(value.to_number(vm)?))
    }
}

/// Narrows with rounding to odd, so that narrowing again rounds as a single step would.
fn narrow_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if !nearest.is_finite() || f64::from(nearest) == number {
        return nearest;
    }
    let overshot = f64::from(nearest).abs() > number.abs();
    f32::from_bits((nearest.to_bits() - u32::from(overshot)) | 1)
}
