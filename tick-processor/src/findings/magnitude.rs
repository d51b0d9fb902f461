//! How large an integer expression can get, by the constants that reach it.
//!
//! No engine reports an overflow that came before its function was optimised.

use std::cell::Cell;

use super::flow::Flow;
use super::{brackets, syntax};
use crate::source::is_identifier_part;

pub(super) const SMALL_RANGE: f64 = i32::MAX as f64;
const UNSIGNED_RANGE: f64 = u32::MAX as f64;
const MILLISECONDS_SINCE_1970: f64 = 1.7e12;
const LONGEST_CHAIN: usize = 6;
/// Bounds the work on code in which everything flows into everything.
const MOST_STEPS: u32 = 2000;
const LONGEST_EXPRESSION: usize = 400;

/// The binary operators, from those that bind least.
const LEVELS: [&[&str]; 7] = [
    &["??", "||"],
    &["|", "^"],
    &["&"],
    &[">>>", ">>", "<<"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Magnitude {
    Unknown,
    /// A whole number of about this size at most.
    UpTo(f64),
    Fraction,
}

use Magnitude::*;

impl Magnitude {
    pub(super) fn exceeds_small_range(self) -> bool {
        matches!(self, UpTo(size) if size > SMALL_RANGE)
    }

    fn or(self, other: Self) -> Self {
        self.join(other, f64::max)
    }

    /// An unknown operand leaves the other as it is.
    fn join(self, other: Self, operation: fn(f64, f64) -> f64) -> Self {
        match (self, other) {
            (Fraction, _) | (_, Fraction) => Fraction,
            (UpTo(a), UpTo(b)) => UpTo(operation(a, b)),
            (Unknown, known) | (known, Unknown) => known,
        }
    }
}

pub(super) fn of(flow: &Flow, code: &str) -> Magnitude {
    Estimate::new(flow, Unknown).expression(code, &[])
}

/// Whether the left side of a `%` is an integer that needs a double.
pub(super) fn dividend_overflows(flow: &Flow, dividend: &str, divisor: &str) -> bool {
    let modulus @ UpTo(_) = of(flow, divisor) else {
        return false;
    };
    // In modular arithmetic, a factor that cannot be traced is itself a remainder.
    let estimate = Estimate::new(flow, modulus);
    let products = flow
        .factors(dividend.trim())
        .map(|factor| estimate.expression(&format!("({divisor}) * ({factor})"), &[]));
    let size = products.fold(estimate.expression(dividend, &[]), Magnitude::or);
    // Unsigned integers have a remainder of their own.
    size.exceeds_small_range() && size != UpTo(UNSIGNED_RANGE)
}

struct Estimate<'a> {
    flow: &'a Flow<'a>,
    unknown_factor: Magnitude,
    steps: Cell<u32>,
}

impl<'a> Estimate<'a> {
    fn new(flow: &'a Flow<'a>, unknown_factor: Magnitude) -> Self {
        Self {
            flow,
            unknown_factor,
            steps: Cell::new(0),
        }
    }

    /// `chain` holds the names that are being traced.
    fn expression(&self, code: &str, chain: &[&str]) -> Magnitude {
        self.steps.set(self.steps.get() + 1);
        let code = code.trim();
        if self.steps.get() > MOST_STEPS || code.len() > LONGEST_EXPRESSION {
            return Unknown;
        }
        let of = |code| self.expression(code, chain);
        if let Some((_, _, branches)) = split(code, &["?"]) {
            return branches.split(':').map(of).fold(Unknown, Magnitude::or);
        }
        let Some((left, operator, right)) = LEVELS.iter().find_map(|level| split(code, level))
        else {
            return self.operand(code, chain);
        };
        let factor = |code| match of(code) {
            Unknown => self.unknown_factor,
            known => known,
        };
        match operator {
            ">>>" if right.trim() == "0" => UpTo(UNSIGNED_RANGE),
            "<<" => match of(left).join(of(right), |a, b| a * b.exp2()) {
                UpTo(size) => UpTo(size.min(SMALL_RANGE)),
                _ => Unknown,
            },
            "|" | "^" | ">>" | ">>>" => Unknown,
            "&" => match of(right) {
                UpTo(mask) => UpTo(mask.min(SMALL_RANGE)),
                _ => Unknown,
            },
            "-" if of(right).exceeds_small_range() => Unknown,
            "+" => of(left).join(of(right), |a, b| a + b),
            "*" => factor(left).join(factor(right), |a, b| a * b),
            "**" => of(left).join(of(right), f64::powf),
            "/" => Fraction,
            "%" => match (of(left), of(right)) {
                (Fraction, _) => Fraction,
                (_, UpTo(modulus)) => UpTo(modulus - 1.0),
                (_, other) => other,
            },
            _ => of(left).or(of(right)),
        }
    }

    fn operand(&self, code: &str, chain: &[&str]) -> Magnitude {
        if let Some(number) = syntax::number(code) {
            return if number.fract() == 0.0 {
                UpTo(number)
            } else {
                Fraction
            };
        }
        if [".getTime()", "Date.now()"]
            .iter()
            .any(|end| code.ends_with(end))
        {
            return UpTo(MILLISECONDS_SINCE_1970);
        }
        if let Some((callee, inner)) = code.strip_suffix(')').and_then(|call| call.split_once('('))
        {
            return match (callee, self.expression(inner, chain)) {
                ("", size) => size,
                ("Math.floor" | "Math.abs" | "Math.round", size @ UpTo(_)) => size,
                ("Date.UTC" | "Date.parse", _) => UpTo(MILLISECONDS_SINCE_1970),
                ("Math.random" | "Math.sqrt" | "Math.sin" | "Math.cos", _) => Fraction,
                _ if callee.starts_with("Math.") => Unknown,
                _ => self.follow(callee, chain, |name, chain| {
                    let results = self.flow.results(name).into_iter();
                    results
                        .map(|result| self.expression(&result, chain))
                        .fold(Unknown, Magnitude::or)
                }),
            };
        }
        if let Some((array, _)) = code.strip_suffix(']').and_then(|code| code.split_once('[')) {
            return self.follow(array, chain, |name, chain| {
                let elements = self.flow.elements(name).into_iter();
                elements
                    .map(|element| self.expression(element, chain))
                    .fold(Unknown, Magnitude::or)
            });
        }
        self.follow(code, chain, |name, chain| {
            let sources = self.flow.sources(name).into_iter();
            sources
                .map(|source| match self.expression(source, chain) {
                    // A variable that starts at 0 and is then given a call's result does not stay 0.
                    Unknown if source.trim_end().ends_with(')') => self.unknown_factor,
                    size => size,
                })
                .fold(Unknown, Magnitude::or)
        })
    }

    /// Traces the last name of a path, unless that would go in a circle or too far.
    fn follow(
        &self,
        path: &str,
        chain: &[&str],
        trace: impl FnOnce(&str, &[&str]) -> Magnitude,
    ) -> Magnitude {
        let name = path.rsplit('.').next().unwrap_or_default();
        let is_name = !name.is_empty() && name.chars().all(is_identifier_part);
        if !is_name || name == "length" || chain.len() >= LONGEST_CHAIN || chain.contains(&name) {
            return Unknown;
        }
        trace(name, &[chain, &[name]].concat())
    }
}

/// Splits code at the last of these operators that is outside brackets and has a left side.
fn split<'a>(code: &'a str, operators: &[&str]) -> Option<(&'a str, &'a str, &'a str)> {
    let is_sign = |c: char| "+-*/%&|^<>?=".contains(c);
    let starts = brackets::forward(code).filter(|&(_, character)| is_sign(character));
    let splits = starts.filter_map(|(at, _)| {
        let (left, rest) = (code[..at].trim_end(), &code[at..]);
        let right = rest.trim_start_matches(is_sign);
        let signs = &rest[..rest.len() - right.len()];
        (operators.contains(&signs) && left.ends_with(|c| !is_sign(c)))
            .then_some((left, signs, right))
    });
    splits.last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_constants_through_fields_and_parameters() {
        let overflows = |arguments: &str| {
            let script = format!(
                "const BIG = 1e9 + 7;
                class Hasher {{
                  constructor(base, modulus) {{ this.base = base; this.modulus = modulus; }}
                  add(byte) {{ this.hash = (this.hash * this.base + byte) % this.modulus; }}
                }}
                new Hasher({arguments});"
            );
            let flow = Flow::of_script(&script);
            dividend_overflows(&flow, "(this.hash * this.base + byte)", "this.modulus")
        };
        assert!(overflows("31, BIG"));
        assert!(overflows("65599, 2 ** 20"));
        assert!(!overflows("257, 1000003"));
        assert!(!overflows("0.5, BIG"));
        assert!(!overflows("31, read()"));
    }

    #[test]
    fn a_counter_is_as_large_as_its_limit() {
        let overflows = |limit: u32| {
            let script = format!("for (let i = 1; i <= {limit}; i++) f = (f * i) % 65537;");
            dividend_overflows(&Flow::of_script(&script), "(f * i)", "65537")
        };
        assert!(overflows(40_000) && !overflows(20_000));
    }

    #[test]
    fn follows_results_and_the_properties_of_literals() {
        let flow = Flow::of_script(
            "function key(x, y) { return x * 2 ** 32 + y; }
            const slot = (x) => x & 255;
            const event = { at: Date.UTC(2024, 0) + 5, size: 3 };
            times.push(Date.now() + 1); sizes[i + 1] = 7;",
        );
        for (code, is_large) in [
            ("grid.key(a, b)", true),
            ("slot(a)", false),
            ("event.at", true),
            ("event.size", false),
            ("times[i]", true),
            ("sizes[i]", false),
        ] {
            assert_eq!(of(&flow, code).exceeds_small_range(), is_large, "{code}");
        }
    }

    #[test]
    fn masks_and_differences_are_small() {
        let flow = Flow::of_script("const start = Date.now(); let time = start + i;");
        assert!(of(&flow, "time - (time & 15)").exceeds_small_range());
        for code in [
            "time - start",
            "time & 0xffff",
            "(time * 31) | 0",
            "time / 7",
        ] {
            assert!(!of(&flow, code).exceeds_small_range(), "{code}");
        }
    }
}
