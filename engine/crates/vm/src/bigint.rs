//! BigInt cells. Arithmetic is `num-bigint`'s.

use num_bigint::Sign;

use crate::heap::{CellKind, Ptr};
use crate::{JsResult, Vm, handle_type};

handle_type! {
    /// The extent counts its 32-bit digits, least significant first; the variant is its sign.
    pub struct BigInt(Ptr): CellKind::BigInt
}

impl BigInt {
    /// Division and printing take more than linear time and cannot be interrupted, so this is
    /// lower than V8's 2^30.
    pub const MAX_BITS: u64 = 1 << 24;

    /// Throws a RangeError past the size limit.
    pub fn new(vm: &mut Vm, value: &num_bigint::BigInt) -> JsResult<Self> {
        Self::check_bits(vm, value.bits())?;
        let digits = value.iter_u32_digits();
        Ok(Self::from_digits(
            vm,
            value.sign() == Sign::Minus,
            digits.len(),
            digits,
        ))
    }

    pub fn check_bits(vm: &mut Vm, bits: u64) -> JsResult<()> {
        if bits > Self::MAX_BITS {
            return Err(vm.range_error("Maximum BigInt size exceeded"));
        }
        Ok(())
    }

    pub fn from_i128(vm: &mut Vm, value: i128) -> Self {
        let magnitude = value.unsigned_abs();
        let count = (128 - magnitude.leading_zeros()).div_ceil(32) as usize;
        let digits = (0..count).map(|index| (magnitude >> (32 * index)) as u32);
        Self::from_digits(vm, value < 0, count, digits)
    }

    fn from_digits(
        vm: &mut Vm,
        negative: bool,
        count: usize,
        digits: impl Iterator<Item = u32>,
    ) -> Self {
        let cell = vm.heap.allocate(CellKind::BigInt, 8 + 4 * count);
        cell.set_extent(count as u32);
        cell.set_variant(negative.into());
        for (index, digit) in digits.take(count).enumerate() {
            // SAFETY: the new cell has room for `count` digits.
            unsafe { cell.word_address(1).cast::<u32>().add(index).write(digit) };
        }
        Self(cell)
    }

    pub fn digits<'a>(self) -> &'a [u32] {
        // SAFETY: the digits follow the header and never change.
        unsafe {
            std::slice::from_raw_parts(self.0.word_address(1).cast(), self.0.extent() as usize)
        }
    }

    pub fn is_negative(self) -> bool {
        self.0.variant() != 0
    }

    pub fn value(self) -> num_bigint::BigInt {
        let sign = if self.is_negative() {
            Sign::Minus
        } else {
            Sign::Plus
        };
        num_bigint::BigInt::from_slice(sign, self.digits())
    }

    /// The value modulo 2^64.
    pub fn to_wrapped_u64(self) -> u64 {
        let digit = |index: usize| u64::from(self.digits().get(index).copied().unwrap_or(0));
        let magnitude = digit(0) | digit(1) << 32;
        if self.is_negative() {
            magnitude.wrapping_neg()
        } else {
            magnitude
        }
    }

    /// The value, if its magnitude fits 64 bits, so that arithmetic can skip `num-bigint`.
    pub fn to_small(self) -> Option<i128> {
        let wrapped = i128::from(self.to_wrapped_u64());
        (self.digits().len() <= 2).then(|| wrapped - (i128::from(self.is_negative()) << 64))
    }

    pub fn equals(self, other: Self) -> bool {
        self.is_negative() == other.is_negative() && self.digits() == other.digits()
    }
}
