//! The functions of `Math` that neither Rust nor the `libm` crate computes as V8 does.
//!
//! V8 follows fdlibm. Where `libm` has moved to other identities, these use fdlibm's, with its
//! thresholds, so that programs print the same last digit as they do on Node.

use std::f64::consts::{E, LN_2, LOG10_E};

use libm::expm1;

pub use super::fdlibm::{atan2, cbrt, cos, log, log1p, sin};

/// From this magnitude on, every double is whole.
const WHOLE_FROM: f64 = (1u64 << 52) as f64;
/// Below this, an odd function equals its argument; above its inverse, 1 is negligible beside x².
const TINY: f64 = 1.0 / (1 << 28) as f64;
/// Above this, e^-x is negligible beside e^x.
const ONE_SIDED: f64 = 22.0;

// Baseline x86-64 has no rounding instruction, and going through an integer beats a call.
#[inline]
pub fn floor(x: f64) -> f64 {
    if x.abs() < WHOLE_FROM {
        let truncated = x as i64 as f64;
        return (truncated - f64::from(u8::from(truncated > x))).copysign(x);
    }
    x
}

#[inline]
pub fn ceil(x: f64) -> f64 {
    -floor(-x)
}

/// Halves go up.
#[inline]
pub fn round(x: f64) -> f64 {
    let below = floor(x);
    (below + f64::from(u8::from(x - below >= 0.5))).copysign(x)
}

pub fn sign(x: f64) -> f64 {
    if x == 0.0 { x } else { x.signum() }
}

/// NaN wins, and +0 is above -0.
#[inline]
pub fn max(left: f64, right: f64) -> f64 {
    if left == right {
        return f64::from_bits(left.to_bits() & right.to_bits());
    }
    if left > right || left.is_nan() {
        left
    } else {
        right
    }
}

#[inline]
pub fn min(left: f64, right: f64) -> f64 {
    -max(-left, -right)
}

pub fn exp(x: f64) -> f64 {
    // The polynomial is one unit out here.
    if x == 1.0 { E } else { libm::exp(x) }
}

pub fn log10(x: f64) -> f64 {
    /// log10(2), split so that multiples of the first part are exact.
    const LOG10_2: [f64; 2] = [
        f64::from_bits(0x3fd3_4413_509f_6000),
        f64::from_bits(0x3d59_fef3_11f1_2b36),
    ];
    if !(x.is_finite() && x > 0.0) {
        return log(x);
    }
    // The mantissa is in [1, 2) for numbers from one up, and in [0.5, 1) for the rest.
    let (mantissa, exponent) = match libm::frexp(x) {
        (mantissa, exponent) if x >= 1.0 => (2.0 * mantissa, f64::from(exponent - 1)),
        (mantissa, exponent) => (mantissa, f64::from(exponent)),
    };
    exponent * LOG10_2[1] + LOG10_E * log(mantissa) + exponent * LOG10_2[0]
}

/// e^x / 2, even where e^x overflows.
fn half_exp(x: f64) -> f64 {
    let whole = exp(x);
    if whole.is_finite() {
        return 0.5 * whole;
    }
    let root = exp(0.5 * x);
    0.5 * root * root
}

pub fn sinh(x: f64) -> f64 {
    let size = x.abs();
    let result = if size < TINY {
        size
    } else if size < ONE_SIDED {
        let t = expm1(size);
        0.5 * if size < 1.0 {
            2.0 * t - t * t / (t + 1.0)
        } else {
            t + t / (t + 1.0)
        }
    } else {
        half_exp(size)
    };
    result.copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    let size = x.abs();
    if size < 0.5 * LN_2 {
        let t = expm1(size);
        1.0 + t * t / (2.0 * (1.0 + t))
    } else if size < ONE_SIDED {
        let t = exp(size);
        0.5 * t + 0.5 / t
    } else {
        half_exp(size)
    }
}

pub fn tanh(x: f64) -> f64 {
    let size = x.abs();
    let result = if size < TINY {
        size
    } else if size < 1.0 {
        let t = expm1(-2.0 * size);
        -t / (t + 2.0)
    } else {
        1.0 - 2.0 / (expm1(2.0 * size) + 2.0)
    };
    result.copysign(x)
}

pub fn asinh(x: f64) -> f64 {
    let (size, square) = (x.abs(), x * x);
    let result = if size < TINY {
        size
    } else if size > 1.0 / TINY {
        log(size) + LN_2
    } else if size > 2.0 {
        log(2.0 * size + 1.0 / ((square + 1.0).sqrt() + size))
    } else {
        log1p(size + square / (1.0 + (1.0 + square).sqrt()))
    };
    result.copysign(x)
}

pub fn acosh(x: f64) -> f64 {
    if x < 1.0 {
        f64::NAN
    } else if x >= 1.0 / TINY {
        log(x) + LN_2
    } else if x > 2.0 {
        log(2.0 * x - 1.0 / (x + (x * x - 1.0).sqrt()))
    } else {
        let t = x - 1.0;
        log1p(t + (2.0 * t + t * t).sqrt())
    }
}

pub fn atanh(x: f64) -> f64 {
    let (size, twice) = (x.abs(), 2.0 * x.abs());
    let result = if size < TINY {
        size
    } else if size < 0.5 {
        0.5 * log1p(twice + twice * size / (1.0 - size))
    } else {
        0.5 * log1p(twice / (1.0 - size))
    };
    result.copysign(x)
}

/// The length of a vector whose parts are not negative: a compensated sum of squares, scaled so
/// that they cannot overflow.
pub fn hypot(sides: &[f64]) -> f64 {
    let longest = sides.iter().copied().fold(0.0, f64::max);
    if longest.is_infinite() {
        return longest;
    }
    if longest == 0.0 {
        // Every side is zero or NaN.
        return sides.iter().fold(0.0, |sum, side| sum + side);
    }
    let (mut sum, mut excess) = (0.0, 0.0);
    for side in sides {
        let ratio = side / longest;
        let term = ratio * ratio - excess;
        let next = sum + term;
        (sum, excess) = (next, (next - sum) - term);
    }
    f64::sqrt(sum) * longest
}
