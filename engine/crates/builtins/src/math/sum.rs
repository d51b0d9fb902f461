//! `Math.sumPrecise`: an exact sum, rounded once.

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use tickscope_vm::{Args, IteratorRecord, JsResult, Vm};

const FRACTION_BITS: u64 = 52;
/// The exponent of the smallest double.
const LEAST_EXPONENT: i32 = -1074;
/// Terms whose exponents are within this of each other share a bin.
const BIN_BITS: u64 = 16;

struct ExactSum {
    /// Bin `i` counts units of `2^(BIN_BITS × i + LEAST_EXPONENT)`. A term takes at most 69 bits,
    /// so more than 2^53 of them fit.
    bins: [i128; 2048 / BIN_BITS as usize],
    /// The ordinary sum of the zeroes, infinities and NaNs, which starts at -0.
    special: f64,
}

impl ExactSum {
    fn add(&mut self, term: f64) {
        if term == 0.0 || !term.is_finite() {
            self.special += term;
            return;
        }
        // Terms that cancel give +0.
        self.special += 0.0;
        let bits = term.abs().to_bits();
        let shift = (bits >> FRACTION_BITS).saturating_sub(1);
        let units = i128::from(bits - (shift << FRACTION_BITS)) << (shift % BIN_BITS);
        self.bins[(shift / BIN_BITS) as usize] += if term < 0.0 { -units } else { units };
    }

    fn rounded(&self) -> f64 {
        let total = self
            .bins
            .iter()
            .rev()
            .fold(BigInt::ZERO, |total, &bin| (total << BIN_BITS) + bin);
        let Some(trailing_zeros) = total.trailing_zeros().filter(|_| self.special == 0.0) else {
            return self.special;
        };
        // Bits below the leading 64 affect rounding only in whether any is set.
        let dropped = total.bits().saturating_sub(64);
        let leading = (total.magnitude() >> dropped).to_u64().unwrap_or_default()
            | u64::from(trailing_zeros < dropped);
        let magnitude = libm::scalbn(leading as f64, dropped as i32 + LEAST_EXPONENT);
        if total.sign() == Sign::Minus {
            -magnitude
        } else {
            magnitude
        }
    }
}

pub(super) fn sum_precise(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let mut sum = ExactSum {
        bins: [0; _],
        special: -0.0,
    };
    IteratorRecord::from_iterable(vm, args.get(0))?.for_each(vm, |vm, value| {
        let term = value
            .as_number()
            .ok_or_else(|| vm.type_error(format!("Iterator value {value:?} is not a number")))?;
        sum.add(term);
        Ok(())
    })?;
    Ok(sum.rounded().into())
}
