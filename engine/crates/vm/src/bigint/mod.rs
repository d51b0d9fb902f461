//! BigInt cells.

mod limbs;
mod operators;

use std::cmp::Ordering;

use num_bigint::{BigUint, Sign};
use num_traits::ToPrimitive;

use crate::heap::{CellKind, Ptr};
use crate::{JsResult, Vm, handle_type};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "digits and limbs share their bytes"
);

handle_type! {
    /// The extent counts its 32-bit digits, least significant first; the variant is its sign. Zero
    /// has no digits and is not negative. A zero pads an odd number of digits.
    pub struct BigInt(Ptr): CellKind::BigInt
}

impl BigInt {
    /// Division and printing take more than linear time and cannot be interrupted, so this is
    /// lower than V8's 2^30.
    pub const MAX_BITS: u64 = 1 << 24;

    /// Throws a RangeError past the size limit.
    pub fn new(vm: &mut Vm, value: &num_bigint::BigInt) -> JsResult<Self> {
        Self::check_bits(vm, value.bits())?;
        let source = value.iter_u64_digits();
        Ok(Self::build(
            vm,
            value.sign() == Sign::Minus,
            source.len(),
            |limbs| {
                limbs
                    .iter_mut()
                    .zip(source)
                    .for_each(|(limb, value)| *limb = value);
            },
        ))
    }

    #[inline]
    pub fn check_bits(vm: &mut Vm, bits: u64) -> JsResult<()> {
        if bits > Self::MAX_BITS {
            return Err(vm.range_error("Maximum BigInt size exceeded"));
        }
        Ok(())
    }

    pub fn from_i128(vm: &mut Vm, value: i128) -> Self {
        let magnitude = value.unsigned_abs();
        let both = [magnitude as u64, (magnitude >> 64) as u64];
        let count = if both[1] == 0 { 1 } else { 2 };
        Self::build(vm, value < 0, count, |limbs| {
            limbs.copy_from_slice(&both[..count])
        })
    }

    /// `fill` is given `count` zero limbs, and may leave leading zeroes.
    #[inline(always)]
    fn build(vm: &mut Vm, is_negative: bool, count: usize, fill: impl FnOnce(&mut [u64])) -> Self {
        let cell = vm.heap.allocate(CellKind::BigInt, 8 + 8 * count);
        // SAFETY: the cell is new, and has this many words after its header.
        let limbs = unsafe { std::slice::from_raw_parts_mut(cell.word_address(1), count) };
        fill(limbs);
        if let Some(top) = limbs.iter().rposition(|&limb| limb != 0) {
            cell.set_extent(2 * top as u32 + 1 + u32::from(limbs[top] >> 32 != 0));
            cell.set_variant(is_negative.into());
        }
        Self(cell)
    }

    pub fn digits<'a>(self) -> &'a [u32] {
        // SAFETY: the digits follow the header and never change.
        unsafe {
            std::slice::from_raw_parts(self.0.word_address(1).cast(), self.0.extent() as usize)
        }
    }

    /// The digits in pairs.
    #[inline(always)]
    fn limbs<'a>(self) -> &'a [u64] {
        // SAFETY: as for `digits`, and the cell has the padding.
        unsafe {
            std::slice::from_raw_parts(self.0.word_address(1), self.0.extent().div_ceil(2) as usize)
        }
    }

    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.0.variant() != 0
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.0.extent() == 0
    }

    /// The length of its magnitude.
    #[inline]
    pub fn bits(self) -> u64 {
        let unused = self.digits().last().map_or(0, |top| top.leading_zeros());
        32 * self.digits().len() as u64 - u64::from(unused)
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
    #[inline]
    pub fn to_wrapped_u64(self) -> u64 {
        let magnitude = self.limbs().first().copied().unwrap_or(0);
        if self.is_negative() {
            magnitude.wrapping_neg()
        } else {
            magnitude
        }
    }

    /// The value, if its magnitude fits 64 bits.
    #[inline]
    pub fn to_small(self) -> Option<i128> {
        let wrapped = i128::from(self.to_wrapped_u64());
        (self.digits().len() <= 2).then(|| wrapped - (i128::from(self.is_negative()) << 64))
    }

    /// The nearest number.
    pub fn to_f64(self) -> f64 {
        let magnitude = match *self.limbs() {
            [] => 0.0,
            [limb] => limb as f64,
            _ => self.value().magnitude().to_f64().unwrap_or(f64::INFINITY),
        };
        if self.is_negative() {
            -magnitude
        } else {
            magnitude
        }
    }

    pub fn equals(self, other: Self) -> bool {
        self.is_negative() == other.is_negative() && self.digits() == other.digits()
    }

    pub fn compare(self, other: Self) -> Ordering {
        match (self.is_negative(), other.is_negative()) {
            (false, false) => limbs::compare(self.limbs(), other.limbs()),
            (true, true) => limbs::compare(other.limbs(), self.limbs()),
            (left, right) => right.cmp(&left),
        }
    }
}

/// The value of digits that are valid for the radix. `None` if there are none, or if the value is
/// sure to be past the size limit.
pub(crate) fn parse_magnitude(digits: &[u8], radix: u32) -> Option<BigUint> {
    /// `num-bigint` takes quadratic time, so longer text is parsed in halves.
    const LONGEST_PIECE: usize = 4000;
    let zeroes = digits.iter().take_while(|&&digit| digit == b'0').count();
    let digits = &digits[zeroes.min(digits.len().checked_sub(1)?)..];
    if (digits.len() - 1) as f64 * f64::from(radix).log2() > BigInt::MAX_BITS as f64 {
        return None;
    }
    if digits.len() <= LONGEST_PIECE || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(
        parse_magnitude(high, radix)? * BigUint::from(radix).pow(low.len() as u32)
            + parse_magnitude(low, radix)?,
    )
}
