//! The functions whose last bit depends on which fdlibm an engine has. V8 has the original one for
//! these, and the `libm` crate a later revision. The coefficients are fdlibm's, as bit patterns.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

fn polynomial<const N: usize>(x: f64, coefficients: [u64; N]) -> f64 {
    let highest_first = coefficients.into_iter().rev().map(f64::from_bits);
    highest_first
        .reduce(|sum, coefficient| coefficient + x * sum)
        .unwrap_or(0.0)
}

/// The exponent and the first 20 bits of the fraction, by which fdlibm tells its ranges apart.
fn high_word(x: f64) -> u32 {
    (x.abs().to_bits() >> 32) as u32
}

fn from_high_word(word: u32) -> f64 {
    f64::from_bits(u64::from(word) << 32)
}

const LN_2: [u64; 2] = [0x3fe6_2e42_fee0_0000, 0x3dea_39ef_3579_3c76];
/// Of the series in s² for ln((1 + s) / (1 - s)).
const LOG_SERIES: [u64; 7] = [
    0x3fe5_5555_5555_5593,
    0x3fd9_9999_9997_fa04,
    0x3fd2_4924_9422_9359,
    0x3fcc_71c5_1d8e_78af,
    0x3fc7_4664_96cb_03de,
    0x3fc3_9a09_d078_c69f,
    0x3fc2_f112_df3e_5244,
];

pub fn log(x: f64) -> f64 {
    const ODD: [u64; 4] = [LOG_SERIES[0], LOG_SERIES[2], LOG_SERIES[4], LOG_SERIES[6]];
    const EVEN: [u64; 3] = [LOG_SERIES[1], LOG_SERIES[3], LOG_SERIES[5]];
    if !(x.is_normal() && x > 0.0) {
        return libm::log(x);
    }
    // x = 2^k (1 + f), with 1 + f between √½ and √2.
    let leading = high_word(x) & 0xf_ffff;
    let k = i64::from(high_word(x) >> 20) - 1023 + i64::from(leading >= 0x6_a09c);
    let f = f64::from_bits(x.to_bits().wrapping_add_signed(-k << 52)) - 1.0;
    let [high, low] = LN_2.map(|part| k as f64 * f64::from_bits(part));
    if (leading + 2) & 0xf_ffff < 3 {
        return high - ((f * f * (0.5 - 1.0 / 3.0 * f) - low) - f);
    }
    let s = f / (2.0 + f);
    let (z, w) = (s * s, (s * s) * (s * s));
    let series = z * polynomial(w, ODD) + w * polynomial(w, EVEN);
    if (0x6_147a..=0x6_b851).contains(&leading) {
        let half_square = 0.5 * f * f;
        return high - ((half_square - (s * (half_square + series) + low)) - f);
    }
    high - ((s * (f - series) - low) - f)
}

pub fn log1p(x: f64) -> f64 {
    if !(x.is_finite() && x > -1.0) {
        return libm::log1p(x);
    }
    if high_word(x) < 0x3e20_0000 {
        return x - x * x * 0.5;
    }
    // 1 + x = 2^k (1 + f) (1 + lost), where the last factor is what rounding the sum dropped.
    let (mut k, mut f, mut lost, mut is_near_power) = (0, x, 0.0, false);
    if high_word(x) >= if x > 0.0 { 0x3fda_827a } else { 0x3fd2_bec5 } {
        let is_huge = high_word(x) >= 0x4340_0000;
        let sum = if is_huge { x } else { 1.0 + x };
        if !is_huge {
            lost = if sum >= 2.0 {
                1.0 - (sum - x)
            } else {
                x - (sum - 1.0)
            } / sum;
        }
        let leading = high_word(sum) & 0xf_ffff;
        k = i64::from(high_word(sum) >> 20) - 1023 + i64::from(leading >= 0x6_a09e);
        f = f64::from_bits(sum.to_bits().wrapping_add_signed(-k << 52)) - 1.0;
        is_near_power = leading == 0 || leading > 0xf_fffc;
    }
    let [high, low] = LN_2.map(|part| k as f64 * f64::from_bits(part));
    let low = if k == 0 { 0.0 } else { low + lost };
    let half_square = 0.5 * f * f;
    if is_near_power {
        return high - ((half_square * (1.0 - 2.0 / 3.0 * f) - low) - f);
    }
    let s = f / (2.0 + f);
    let series = s * s * polynomial(s * s, LOG_SERIES);
    high - ((half_square - (s * (half_square + series) + low)) - f)
}

/// An angle within π/4 of zero, as the sum of two doubles.
#[derive(Clone, Copy)]
struct Reduced {
    head: f64,
    tail: f64,
}

impl Reduced {
    /// The whole quarter turns in |x|, and the rest. `None` where π/2 would need more digits.
    fn of(x: f64) -> Option<(u32, Self)> {
        /// Each pair is the next 33 bits of π/2, and all that follows them.
        const QUARTER_TURN: [[u64; 2]; 3] = [
            [0x3ff9_21fb_5440_0000, 0x3dd0_b461_1a62_6331],
            [0x3dd0_b461_1a60_0000, 0x3ba3_198a_2e03_7073],
            [0x3ba3_198a_2e00_0000, 0x397b_839a_2520_49c1],
        ];
        if high_word(x) > 0x4139_21fb {
            return None;
        }
        let turns = if high_word(x) <= 0x3fe9_21fb {
            0
        } else {
            (x.abs() * FRAC_2_PI + 0.5) as u32
        };
        let parts =
            |index: usize| QUARTER_TURN[index].map(|part| f64::from(turns) * f64::from_bits(part));
        let [first, mut excess] = parts(0);
        let mut rest = x.abs() - first;
        // The more leading bits cancel, the more bits of π/2 it takes.
        for (index, tolerated) in [(1, 16), (2, 49)] {
            if (high_word(x) >> 20).saturating_sub(high_word(rest - excess) >> 20) <= tolerated {
                break;
            }
            let [next, remainder] = parts(index);
            let reduced = rest - next;
            (rest, excess) = (reduced, remainder - ((rest - reduced) - next));
        }
        let head = rest - excess;
        Some((
            turns,
            Self {
                head,
                tail: (rest - head) - excess,
            },
        ))
    }

    fn sine(self) -> f64 {
        const FIRST: f64 = f64::from_bits(0xbfc5_5555_5555_5549);
        const OTHERS: [u64; 5] = [
            0x3f81_1111_1110_f8a6,
            0xbf2a_01a0_19c1_61d5,
            0x3ec7_1de3_57b1_fe7d,
            0xbe5a_e5e6_8a2b_9ceb,
            0x3de5_d93a_5acf_d57c,
        ];
        let Self { head, tail } = self;
        let square = head * head;
        let (cube, series) = (square * head, polynomial(square, OTHERS));
        if tail == 0.0 {
            return head + cube * (FIRST + square * series);
        }
        head - ((square * (0.5 * tail - cube * series) - tail) - cube * FIRST)
    }

    fn cosine(self) -> f64 {
        const TERMS: [u64; 6] = [
            0x3fa5_5555_5555_554c,
            0xbf56_c16c_16c1_5177,
            0x3efa_01a0_19cb_1590,
            0xbe92_7e4f_809c_52ad,
            0x3e21_ee9e_bdb4_b1c4,
            0xbda8_fae9_be88_38d4,
        ];
        let Self { head, tail } = self;
        let square = head * head;
        let series = square * polynomial(square, TERMS);
        // Taking this from both 1 and x²/2 is exact, and leaves less to round.
        let shift = match high_word(head) {
            ..0x3fd3_3333 => 0.0,
            0x3fe9_0001.. => 0.28125,
            word => from_high_word(word - (2 << 20)),
        };
        (1.0 - shift) - ((0.5 * square - shift) - (square * series - head * tail))
    }

    /// The sine of this angle plus some quarter turns.
    fn sine_after(self, turns: u32) -> f64 {
        let value = if turns & 1 == 0 {
            self.sine()
        } else {
            self.cosine()
        };
        if turns & 2 == 0 { value } else { -value }
    }
}

pub fn sin(x: f64) -> f64 {
    Reduced::of(x).map_or_else(
        || libm::sin(x),
        |(turns, angle)| x.signum() * angle.sine_after(turns),
    )
}

pub fn cos(x: f64) -> f64 {
    Reduced::of(x).map_or_else(
        || libm::cos(x),
        |(turns, angle)| angle.sine_after(turns + 1),
    )
}

pub fn atan2(y: f64, x: f64) -> f64 {
    let is_vertical = y.is_finite() && high_word(y).saturating_sub(high_word(x)) >> 20 > 60;
    if is_vertical {
        FRAC_PI_2.copysign(y)
    } else {
        libm::atan2(y, x)
    }
}

pub fn cbrt(x: f64) -> f64 {
    const LOW: [u64; 3] = [
        0x3ffe_03e6_0f61_e692,
        0xbffe_28e0_92f0_2420,
        0x3ff9_f160_4a49_d6c2,
    ];
    const HIGH: [u64; 2] = [0xbfe8_44cb_bee7_51d9, 0x3fc2_b000_d4e4_edd7];
    if !x.is_normal() {
        return libm::cbrt(x);
    }
    // A third of the bits is right to 5 places, a polynomial to 23, and a Newton step to all.
    let rough = from_high_word(high_word(x) / 3 + 715_094_163).copysign(x);
    let ratio = (rough * rough) * (rough / x);
    let better = rough * (polynomial(ratio, LOW) + ratio * ratio * ratio * polynomial(ratio, HIGH));
    let root = f64::from_bits((better.to_bits() + (1 << 31)) & u64::MAX << 30);
    let quotient = x / (root * root);
    root + root * ((quotient - root) / (root + root + quotient))
}
