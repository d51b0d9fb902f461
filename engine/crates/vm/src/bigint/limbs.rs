//! Arithmetic on magnitudes: 64-bit limbs, least significant first, without leading zeroes.
//!
//! These are the operations that take little longer than copying their operands, so that handing
//! them to `num-bigint` would cost more than the work. Each `result` starts out as zeroes.

use std::cmp::Ordering;

pub(super) fn compare(left: &[u64], right: &[u64]) -> Ordering {
    (left.len().cmp(&right.len())).then_with(|| left.iter().rev().cmp(right.iter().rev()))
}

/// Applies an addition or subtraction with carry along `long`, and gives the last carry.
#[inline(always)]
pub(super) fn ripple(
    result: &mut [u64],
    long: &[u64],
    short: &[u64],
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) -> bool {
    let (low_result, high_result) = result.split_at_mut(short.len());
    let (low, high) = long.split_at(short.len());
    let mut carry = false;
    for ((limb, &left), &right) in low_result.iter_mut().zip(low).zip(short) {
        (*limb, carry) = step(left, right, carry);
    }
    for (limb, &left) in high_result.iter_mut().zip(high) {
        (*limb, carry) = step(left, 0, carry);
    }
    carry
}

/// `result` is as long as both operands together.
pub(super) fn multiply(result: &mut [u64], long: &[u64], short: &[u64]) {
    for (row, &factor) in short.iter().enumerate() {
        let mut carry = 0;
        for (limb, &other) in result[row..].iter_mut().zip(long) {
            (*limb, carry) = other.carrying_mul_add(factor, *limb, carry);
        }
        result[row + long.len()] = carry;
    }
}

/// Gives the remainder, and passes each limb of the quotient to `store` with its index.
#[inline(always)]
pub(super) fn divide_by_limb(
    dividend: &[u64],
    divisor: u64,
    mut store: impl FnMut(usize, u64),
) -> u64 {
    let mut remainder = 0;
    for (index, &limb) in dividend.iter().enumerate().rev() {
        let quotient =
            ((u128::from(remainder) << 64 | u128::from(limb)) / u128::from(divisor)) as u64;
        remainder = limb.wrapping_sub(quotient.wrapping_mul(divisor));
        store(index, quotient);
    }
    remainder
}

/// By fewer than 64 bits. `result` is one limb longer.
pub(super) fn shift_left(result: &mut [u64], limbs: &[u64], bits: u32) {
    let mut carry = 0;
    for (target, &limb) in result.iter_mut().zip(limbs) {
        *target = limb << bits | carry;
        carry = limb.unbounded_shr(64 - bits);
    }
    result[limbs.len()] = carry;
}

/// By fewer than 64 bits. `result` is as long.
pub(super) fn shift_right(result: &mut [u64], limbs: &[u64], bits: u32) {
    let mut carry = 0;
    for (target, &limb) in result.iter_mut().zip(limbs).rev() {
        *target = limb >> bits | carry;
        carry = limb.unbounded_shl(64 - bits);
    }
}

/// Fills `result` with a bitwise operation of the operands, padded with zeroes.
#[inline(always)]
pub(super) fn combine(
    result: &mut [u64],
    long: &[u64],
    short: &[u64],
    operation: impl Fn(u64, u64) -> u64,
) {
    ripple(result, long, short, |left, right, _| {
        (operation(left, right), false)
    });
}
