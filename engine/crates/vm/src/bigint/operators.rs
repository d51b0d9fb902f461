//! The binary operators on BigInts.

use num_traits::{Signed, ToPrimitive, Zero};

use super::limbs;
use crate::{BigInt, JsResult, Operator, Vm};

/// With more limbs than this in both factors, `num-bigint`'s algorithms beat long multiplication.
const LONGEST_SCHOOLBOOK: usize = 48;

impl Operator {
    pub fn on_bigints(self, vm: &mut Vm, left: BigInt, right: BigInt) -> JsResult<BigInt> {
        let Some(result) = self.in_place(vm, left, right) else {
            return self.by_library(vm, left.value(), right.value());
        };
        BigInt::check_bits(vm, result.bits())?;
        Ok(result)
    }

    /// The cases that are computed straight into a new cell.
    #[inline]
    fn in_place(self, vm: &mut Vm, left: BigInt, right: BigInt) -> Option<BigInt> {
        let (long, short) = match (left.limbs(), right.limbs()) {
            (first, second) if first.len() >= second.len() => (first, second),
            (first, second) => (second, first),
        };
        let signs_differ = left.is_negative() != right.is_negative();
        let are_natural = !left.is_negative() && !right.is_negative();
        Some(match (self, right.limbs()) {
            (Self::Add, _) => add(vm, left, right, right.is_negative()),
            (Self::Sub, _) => add(vm, left, right, !right.is_negative()),
            (Self::Mul, _) if short.len() <= LONGEST_SCHOOLBOOK => {
                BigInt::build(vm, signs_differ, long.len() + short.len(), |result| {
                    limbs::multiply(result, long, short)
                })
            }
            (Self::Div, &[divisor]) => {
                BigInt::build(vm, signs_differ, left.limbs().len(), |result| {
                    limbs::divide_by_limb(left.limbs(), divisor, |index, limb| {
                        result[index] = limb
                    });
                })
            }
            (Self::Mod, &[divisor]) => BigInt::build(vm, left.is_negative(), 1, |result| {
                result[0] = limbs::divide_by_limb(left.limbs(), divisor, |_, _| {});
            }),
            (Self::Mod, divisor) if limbs::compare(left.limbs(), divisor).is_lt() => left,
            (Self::BitAnd, _) if are_natural => BigInt::build(vm, false, short.len(), |result| {
                limbs::combine(result, long, short, |a, b| a & b)
            }),
            (Self::BitOr, _) if are_natural => BigInt::build(vm, false, long.len(), |result| {
                limbs::combine(result, long, short, |a, b| a | b)
            }),
            (Self::BitXor, _) if are_natural => BigInt::build(vm, false, long.len(), |result| {
                limbs::combine(result, long, short, |a, b| a ^ b)
            }),
            (Self::ShiftLeft, &[count])
                if !right.is_negative() && !left.is_zero() && count <= BigInt::MAX_BITS =>
            {
                let whole = (count / 64) as usize;
                BigInt::build(
                    vm,
                    left.is_negative(),
                    whole + left.limbs().len() + 1,
                    |result| {
                        limbs::shift_left(&mut result[whole..], left.limbs(), count as u32 % 64);
                    },
                )
            }
            (Self::ShiftRight, &[count]) if are_natural => {
                let kept = left.limbs().get((count / 64) as usize..).unwrap_or(&[]);
                BigInt::build(vm, false, kept.len(), |result| {
                    limbs::shift_right(result, kept, count as u32 % 64)
                })
            }
            _ => {
                let result = self.on_small(left.to_small()?, right.to_small()?)?;
                BigInt::from_i128(vm, result)
            }
        })
    }

    fn on_small(self, left: i128, right: i128) -> Option<i128> {
        match self {
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            Self::ShiftRight => (0..128).contains(&right).then(|| left >> right),
            Self::Exp => left.checked_pow(right.try_into().ok()?),
            _ => None,
        }
    }

    fn by_library(
        self,
        vm: &mut Vm,
        left: num_bigint::BigInt,
        right: num_bigint::BigInt,
    ) -> JsResult<BigInt> {
        // One of these can take a good part of a second.
        vm.poll()?;
        let count = right.magnitude().to_u32().unwrap_or(u32::MAX);
        let result = match self {
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Mul => {
                BigInt::check_bits(vm, (left.bits() + right.bits()).saturating_sub(1))?;
                left * right
            }
            Self::Div | Self::Mod if right.is_zero() => {
                return Err(vm.range_error("Division by zero"));
            }
            Self::Div => left / right,
            Self::Mod => left % right,
            Self::Exp if right.is_negative() => {
                return Err(vm.range_error("Exponent must be non-negative"));
            }
            // Only the exponent's parity matters to -1, 0 and 1.
            Self::Exp if left.bits() <= 1 && count > 0 => left.pow(2 - u32::from(right.bit(0))),
            Self::Exp => {
                let log = left
                    .to_f64()
                    .map(f64::abs)
                    .filter(|base| base.is_finite())
                    .map_or(left.bits().saturating_sub(1) as f64, f64::log2);
                BigInt::check_bits(vm, (log * f64::from(count)) as u64)?;
                left.pow(count)
            }
            Self::BitAnd => left & right,
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::ShiftRightLogical => {
                return Err(vm.type_error("BigInts have no unsigned right shift, use >> instead"));
            }
            _ if left.is_zero() || (self == Self::ShiftRight) != right.is_negative() => {
                left >> count
            }
            _ => {
                BigInt::check_bits(vm, left.bits() + u64::from(count))?;
                left << count
            }
        };
        BigInt::new(vm, &result)
    }
}

/// The sum of `left` and the magnitude of `right` with the given sign.
fn add(vm: &mut Vm, left: BigInt, right: BigInt, right_is_negative: bool) -> BigInt {
    let (large, small, is_negative) = match limbs::compare(left.limbs(), right.limbs()).is_ge() {
        true => (left.limbs(), right.limbs(), left.is_negative()),
        false => (right.limbs(), left.limbs(), right_is_negative),
    };
    if left.is_negative() != right_is_negative {
        return BigInt::build(vm, is_negative, large.len(), |result| {
            limbs::ripple(result, large, small, u64::borrowing_sub);
        });
    }
    BigInt::build(vm, is_negative, large.len() + 1, |result| {
        result[large.len()] = limbs::ripple(result, large, small, u64::carrying_add).into();
    })
}
