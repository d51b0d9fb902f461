//! How large an integer expression can get, by the constants that reach it.
//!
//! No engine reports an overflow that came before its function was optimised.

use std::cell::Cell;

use super::flow::{Flow, Source};
use crate::syntax::{self, brackets};

pub(super) const SMALL_RANGE: f64 = i32::MAX as f64;
const UNSIGNED_RANGE: f64 = u32::MAX as f64;
const MILLISECONDS_SINCE_1970: f64 = 1.7e12;
/// How often a running total is taken to grow. A line that is hot runs more often than this.
const ADDITIONS: f64 = 1e6;
/// Multiplying by this much or less is how a few digits are read.
const LARGEST_RADIX: f64 = 16.0;
const LONGEST_CHAIN: usize = 12;
const NAMES_TO_A_CONSTANT: usize = 3;
/// Bounds the work on code in which everything flows into everything.
const MOST_STEPS: u32 = 300;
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
    let modulus = of(flow, divisor);
    if modulus == Fraction {
        return false;
    }
    // In modular arithmetic, a factor that cannot be traced is itself a remainder.
    [Unknown, modulus].into_iter().any(|unknown_factor| {
        let size = Estimate::new(flow, unknown_factor).expression(dividend, &[]);
        // Unsigned integers have a remainder of their own.
        size.exceeds_small_range() && size != UpTo(UNSIGNED_RANGE)
    })
}

struct Estimate<'f, 'a> {
    flow: &'f Flow<'a>,
    unknown_factor: Magnitude,
    steps: Cell<u32>,
}

impl<'f, 'a> Estimate<'f, 'a> {
    fn new(flow: &'f Flow<'a>, unknown_factor: Magnitude) -> Self {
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
        let factor = |code| match self.reduced(code).unwrap_or_else(|| of(code)) {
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
            "%" if let Some(size) = self.remainder_of_constants(left, right) => size,
            "%" => match (of(left), of(right)) {
                (Fraction, _) => Fraction,
                (_, UpTo(modulus)) => UpTo(modulus - 1.0),
                (_, other) => other,
            },
            _ => of(left).or(of(right)),
        }
    }

    /// The whole numbers that code may be, if they are written out: here, in a list, or in the one
    /// place that sets a name.
    fn constants(&self, code: &str, depth: usize) -> Option<Vec<f64>> {
        let code = code.trim();
        if let Some(value) = syntax::number(code) {
            return (value.fract() == 0.0 && value > 0.0).then(|| vec![value]);
        }
        if let Some(list) = code
            .strip_prefix('[')
            .and_then(|code| code.strip_suffix(']'))
        {
            let items = syntax::items(list).map(|item| self.constants(item, 0)?.pop());
            return items.collect();
        }
        let name = code.split_once('[').filter(|_| code.ends_with(']'));
        let depth = depth.checked_sub(1)?;
        match self.flow.sources(name.map_or(code, |sides| sides.0))[..] {
            [Source::Value(value) | Source::Among(value)] => self.constants(value, depth),
            _ => None,
        }
    }

    fn remainder_of_constants(&self, dividend: &str, divisor: &str) -> Option<Magnitude> {
        let divisors = self.constants(divisor, NAMES_TO_A_CONSTANT)?;
        let dividends = self.constants(dividend, NAMES_TO_A_CONSTANT)?;
        let [divisor] = divisors[..] else {
            return None;
        };
        let remainders = dividends.into_iter().map(|value| value % divisor);
        remainders.reduce(f64::max).map(UpTo)
    }

    /// The size of a name that is given a constant, and then cut back with `%=`.
    fn reduced(&self, name: &str) -> Option<Magnitude> {
        match self.flow.sources(name.trim())[..] {
            [Source::Value(value), Source::Remainder(divisor)] => {
                self.remainder_of_constants(value, divisor)
            }
            _ => None,
        }
    }

    fn operand(&self, code: &str, chain: &[&str]) -> Magnitude {
        let code = code.trim_matches(['+', '-']).trim_start_matches("await ");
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
        if let Some((callee, arguments)) = syntax::as_call(code) {
            return self.call(callee, arguments, chain);
        }
        // A collection is as large as what it holds.
        if let Some(inside) = code.strip_suffix(']') {
            let index = brackets::suffix(inside, |c| c != '[');
            return match inside[..inside.len() - index.len()].strip_suffix('[') {
                Some("") | None => self.largest(syntax::items(index), chain),
                Some(array) => self.operand(array, chain),
            };
        }
        self.variable(code, chain)
    }

    fn largest<'e>(&self, all: impl IntoIterator<Item = &'e str>, chain: &[&str]) -> Magnitude {
        let sizes = all.into_iter().map(|code| self.expression(code, chain));
        sizes.fold(Unknown, Magnitude::or)
    }

    fn call(&self, callee: &str, arguments: &str, chain: &[&str]) -> Magnitude {
        let argument = |index| syntax::items(arguments).nth(index).unwrap_or_default();
        let results =
            |function: &str| match chain.len() >= LONGEST_CHAIN || chain.contains(&function) {
                true => Unknown,
                false => self.largest(self.flow.results(function), &[chain, &[function]].concat()),
            };
        let (receiver, method) = callee.rsplit_once('.').unwrap_or(("", callee));
        match (receiver.trim(), method) {
            ("", "" | "Number") => self.expression(arguments, chain),
            ("", "new Date") => UpTo(MILLISECONDS_SINCE_1970),
            (value, "valueOf") => self.operand(value, chain),
            ("Date", "UTC" | "parse") => UpTo(MILLISECONDS_SINCE_1970),
            ("Math", "floor" | "round" | "ceil" | "trunc") => self.rounded(arguments, chain),
            ("Math", "abs" | "max") => self.largest(syntax::items(arguments), chain),
            ("Math", "pow") => self
                .expression(argument(0), chain)
                .join(self.expression(argument(1), chain), f64::powf),
            ("Math", "random" | "sqrt" | "sin" | "cos" | "log" | "exp") => Fraction,
            ("Math", _) => Unknown,
            (_, "charCodeAt") => UpTo(128.0),
            (_, "from") if !argument(1).is_empty() => results(argument(1)),
            (_, "map") => results(argument(0)),
            (_, "from" | "fill") => self.expression(argument(0), chain),
            (array, "slice" | "filter" | "sort" | "pop" | "shift" | "at") => {
                self.operand(array, chain)
            }
            _ => results(method),
        }
    }

    /// Rounding a quotient, or a random part of a range, gives an integer again.
    fn rounded(&self, code: &str, chain: &[&str]) -> Magnitude {
        let sides = split(code, &["+", "-"]).or_else(|| split(code, &["*", "/"]));
        let of = |code| self.expression(code, chain);
        match (
            of(code),
            sides.map(|(left, operator, right)| (of(left), operator, of(right))),
        ) {
            (size @ UpTo(_), _) => size,
            (_, Some((UpTo(size), "/", UpTo(divisor)))) => UpTo(size / divisor.max(1.0)),
            (_, Some((Fraction, "*", size @ UpTo(_)))) => size,
            _ => Unknown,
        }
    }

    /// Whether a variable is multiplied again and again, as a hash is, and never cut back.
    fn compounds(&self, path: &str, sources: &[Source], chain: &[&str]) -> bool {
        let multiplies = |value: &str| {
            let product = split(value, &["+"]).map_or(value, |sum| sum.0);
            split(product, &["*"]).is_some_and(|(left, _, right)| {
                left.trim() == path && matches!(self.expression(right, chain), UpTo(factor) if factor > LARGEST_RADIX)
            })
        };
        let cuts = |source: &Source| match source {
            Source::Value(value) => split(value, &["%", "&", "|", ">>>"]).is_some(),
            other => matches!(other, Source::Remainder(_) | Source::Reduced),
        };
        !sources.iter().any(cuts)
            && sources
                .iter()
                .any(|source| matches!(source, Source::Value(value) if multiplies(value)))
    }

    fn variable(&self, path: &str, chain: &[&str]) -> Magnitude {
        let owner = |path| self.flow.owner(path).map(|owner| owner.body.as_ptr());
        let is_circle = chain
            .iter()
            .any(|&seen| seen == path && owner(seen) == owner(path));
        if is_circle || path.ends_with(".length") || chain.len() >= LONGEST_CHAIN {
            return Unknown;
        }
        let chain = &[chain, &[path]].concat();
        let (mut size, mut step, mut factor, mut resets) = (Unknown, Unknown, Unknown, 0);
        let sources = self.flow.sources(path);
        if self.compounds(path, &sources, chain) {
            return UpTo(f64::MAX);
        }
        for source in sources {
            let added = |value: &'a str| value.trim().strip_prefix(path)?.strip_prefix(" + ");
            match source {
                Source::Value(value) if let Some(value) = added(value) => {
                    step = step.or(self.expression(value, chain))
                }
                Source::Added(value) => step = step.or(self.expression(value, chain)),
                Source::Remainder(_) | Source::Reduced => resets += 1,
                Source::Multiplied(value) => factor = factor.or(self.expression(value, chain)),
                Source::Value(value) | Source::Among(value) | Source::Element(value) => {
                    resets += 1;
                    size = size.or(match self.expression(value, chain) {
                        // A variable that starts at 0 and is then given a call's result does not stay 0.
                        Unknown if value.trim_end().ends_with(')') => self.unknown_factor,
                        size => size,
                    });
                }
            }
        }
        if factor != Unknown {
            size = size.or(self.unknown_factor).join(factor, |a, b| a * b);
        }
        let is_running_total = resets == 1 && (path.contains('.') || owner(path).is_none());
        match step {
            UpTo(step) if is_running_total => size.or(UpTo(step * ADDITIONS)),
            _ => size.or(step),
        }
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
            let flow = Flow::of_script(&script, "% this");
            dividend_overflows(&flow, "(this.hash * this.base + byte)", "this.modulus")
        };
        assert!(overflows("31, BIG"));
        assert!(overflows("65599, 2 ** 20"));
        assert!(!overflows("257, 1000003"));
        assert!(!overflows("0.5, BIG"));
        assert!(!overflows("31, read()"));
    }

    #[test]
    fn a_small_unknown_taken_from_a_time_leaves_it_large() {
        let flow = Flow::of_script("const at = Date.now(), lag = read() * 60000;", "at");
        assert!(dividend_overflows(&flow, "(at - lag)", "900000"));
    }

    #[test]
    fn an_index_is_as_large_as_its_array() {
        let overflows = |length: u32| {
            let script =
                format!("const times = Array.from({{ length: {length} }}, (_, i) => i * 7001);");
            dividend_overflows(&Flow::of_script(&script, "const"), "times[n]", "3600000")
        };
        assert!(overflows(400_000) && !overflows(1000));
    }

    #[test]
    fn a_counter_is_as_large_as_its_limit() {
        let overflows = |limit: u32| {
            let script = format!("for (let i = 1; i <= {limit}; i++) f = (f * i) % 65537;");
            dividend_overflows(&Flow::of_script(&script, "% 6"), "(f * i)", "65537")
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
            "times",
        );
        for (code, is_large) in [
            ("grid.key(a, b)", true),
            ("slot(a)", false),
            ("event.at", true),
            ("event.size", false),
            ("new Date(text).valueOf()", true),
            ("new Date(text).getDay()", false),
            ("times[i]", true),
            ("sizes[i]", false),
        ] {
            assert_eq!(of(&flow, code).exceeds_small_range(), is_large, "{code}");
        }
    }

    #[test]
    fn follows_elements_into_callbacks_loops_and_patterns() {
        for (reader, is_large) in [
            ("stamps.forEach((value) => value % 60);", true),
            ("stamps.reduce((sum, value) => value % 60, 0);", true),
            ("stamps.reduce((value, stamp) => value % 60, 0);", false),
            ("for (const [at, value] of stamps) value % 60;", true),
            (
                "const minute = (value) => value % 60; stamps.map(minute);",
                true,
            ),
            (
                "const rows = stamps.map((value) => ({ value })); ({ value }) => value % 60;",
                true,
            ),
            (
                "(value) => stamps.push(value); function f(value) { value % 60; } f(7);",
                false,
            ),
        ] {
            let script =
                format!("const stamps = Array.from(days, (_, i) => 1.7e12 + i);\n{reader}");
            let size = of(&Flow::of_script(&script, "% 60"), "value");
            assert_eq!(size.exceeds_small_range(), is_large, "{reader}");
        }
    }

    #[test]
    fn a_total_that_outlives_its_function_keeps_growing() {
        let overflows = |script| dividend_overflows(&Flow::of_script(script, "%"), "total", "size");
        assert!(overflows(
            "let total = 0; function add() { total += 40000; total % size; }"
        ));
        assert!(!overflows(
            "function add() { let total = 0; total += 40000; total % size; }"
        ));
    }

    #[test]
    fn a_hash_that_is_never_cut_back_has_no_bound() {
        let is_large = |script| of(&Flow::of_script(script, "h"), "h").exceeds_small_range();
        assert!(is_large("let h = 5381; h = h * 33 + c;"));
        assert!(!is_large("let h = 5381; h = h * 33 + c; h &= 255;"));
        assert!(!is_large("let h = 0; h = h * 10 + digit;"));
    }

    #[test]
    fn the_remainder_of_two_constants_is_exact() {
        let flow = Flow::of_script("const BASE = 65521; b = b % BASE;", "b %");
        assert!(!dividend_overflows(&flow, "b * (1000003 % BASE)", "BASE"));
        assert!(dividend_overflows(&flow, "b * (65520 % BASE)", "BASE"));
    }

    #[test]
    fn a_factor_that_was_cut_back_is_as_large_as_its_remainders() {
        let overflows = |keys: &str| {
            let script = format!(
                "const keys = [{keys}];
                function mix(key) {{ key %= 65521; h = (h * key) % 65521; }}
                mix(keys[i % 2]);"
            );
            dividend_overflows(&Flow::of_script(&script, "% 65521"), "(h * key)", "65521")
        };
        assert!(!overflows("65521007, 655210100"));
        assert!(overflows("65521007, 65520999"));
    }

    #[test]
    fn masks_and_differences_are_small() {
        let flow = Flow::of_script("const start = Date.now(); let time = start + i;", "let");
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
