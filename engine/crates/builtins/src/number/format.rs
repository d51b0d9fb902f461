//! Finite numbers as text. Where a number lies halfway, JavaScript rounds away from zero and Rust
//! to even, so Rust supplies the digits and this module does the rounding.

use tickscope_vm::convert::number_to_string;

/// A number that is not negative, as `d.ddd × 10^exponent`. Missing digits are zero.
pub(super) struct Decimal {
    /// In ASCII.
    digits: Vec<u8>,
    exponent: i32,
}

impl Decimal {
    /// No double has more significant digits.
    const EXACT_DIGITS: usize = 767;

    fn parse(scientific: &str) -> Self {
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
        Self {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    /// The fewest digits that identify the magnitude.
    pub(super) fn shortest(number: f64) -> Self {
        // Where two are equally near, Rust's choice is not JavaScript's.
        let text = number_to_string(number.abs());
        let mut decimal = Self::parse(&text);
        let whole_digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let zeroes = decimal.digits[..decimal.digits.len() - 1]
            .iter()
            .take_while(|&&digit| digit == b'0')
            .count();
        decimal.digits.drain(..zeroes);
        decimal.exponent += whole_digits as i32 - 1 - zeroes as i32;
        while decimal.digits.len() > 1 && decimal.digits.pop_if(|digit| *digit == b'0').is_some() {}
        decimal
    }

    pub(super) fn from_integer(digits: String) -> Self {
        Self {
            exponent: digits.len() as i32 - 1,
            digits: digits.into_bytes(),
        }
    }

    /// The magnitude, correctly rounded to `count` significant digits.
    fn significant(number: f64, count: usize) -> Self {
        let with_digits = |count: usize| Self::parse(&format!("{:.*e}", count - 1, number.abs()));
        let mut decimal = with_digits(count + 1);
        // Only a final 5 can itself have been rounded across the halfway point.
        if decimal.digits.last() == Some(&b'5') {
            decimal = with_digits(Self::EXACT_DIGITS);
        }
        decimal.round_at(decimal.exponent + 1 - count as i32);
        decimal
    }

    pub(super) fn scale(&mut self, power: i32) {
        if self.digits.iter().any(|&digit| digit != b'0') {
            self.exponent += power;
        }
    }

    /// Rounds, half up, to a multiple of `10^place`.
    pub(super) fn round_at(&mut self, place: i32) {
        let rounds_up = self.digit(place - 1) >= '5';
        self.digits
            .truncate((self.exponent + 1 - place).max(0) as usize);
        if !rounds_up {
            return;
        }
        while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
        match self.digits.last_mut() {
            Some(digit) => *digit += 1,
            None => {
                self.digits.push(b'1');
                self.exponent += 1;
            }
        }
    }

    /// The digit that counts `10^place`.
    pub(super) fn digit(&self, place: i32) -> char {
        let index = usize::try_from(self.exponent - place).ok();
        index
            .and_then(|index| self.digits.get(index))
            .map_or('0', |&digit| digit.into())
    }

    /// The place of the first digit.
    pub(super) fn exponent(&self) -> i32 {
        self.exponent
    }

    /// Appends the digits from one place down to another, with a point after the place `point`.
    fn write(&self, text: &mut String, highest: i32, point: i32, lowest: i32) {
        for place in (lowest..=highest).rev() {
            text.push(self.digit(place));
            if place == point && place > lowest {
                text.push('.');
            }
        }
    }

    fn write_exponential(&self, text: &mut String, fraction_digits: i32) {
        self.write(
            text,
            self.exponent,
            self.exponent,
            self.exponent - fraction_digits,
        );
        text.push_str(&format!("e{:+}", self.exponent));
    }
}

fn sign_of(number: f64) -> String {
    String::from(if number < 0.0 { "-" } else { "" })
}

pub(super) fn exponential(number: f64, fraction_digits: Option<u8>) -> String {
    let decimal = match fraction_digits {
        Some(count) => Decimal::significant(number, usize::from(count) + 1),
        None => Decimal::shortest(number),
    };
    let mut text = sign_of(number);
    decimal.write_exponential(
        &mut text,
        fraction_digits.map_or(decimal.digits.len() as i32 - 1, i32::from),
    );
    text
}

pub(super) fn fixed(number: f64, fraction_digits: u8) -> String {
    let count = usize::from(fraction_digits);
    if let Some(text) = fixed_far_from_a_tie(number, fraction_digits) {
        return text;
    }
    // A binary fraction of n places has n decimal places, the last of which is a 5.
    let scaled = number.abs() * 2f64.powi(fraction_digits.into());
    if scaled.fract() != 0.5 {
        return format!("{:.count$}", number + 0.0);
    }
    let mut decimal = Decimal::parse(&format!("{:.*e}", count + 21, number.abs()));
    let lowest = -i32::from(fraction_digits);
    decimal.round_at(lowest);
    let mut text = sign_of(number);
    decimal.write(&mut text, decimal.exponent.max(0), 0, lowest);
    text
}

/// Below 10^12 a product is off by less than a thousandth, so it rounds as the exact one does.
fn fixed_far_from_a_tie(number: f64, fraction_digits: u8) -> Option<String> {
    let scale = 10_u64.checked_pow(fraction_digits.into())?;
    let scaled = number.abs() * scale as f64;
    let (units, count) = ((scaled + 0.5) as u64, usize::from(fraction_digits));
    let sign = if number < 0.0 { "-" } else { "" };
    (scaled < 1e12 && (scaled - units as f64).abs() < 0.499).then(|| match count {
        0 => format!("{sign}{units}"),
        _ => format!("{sign}{}.{:0count$}", units / scale, units % scale),
    })
}

pub(super) fn with_precision(number: f64, precision: u8) -> String {
    let decimal = Decimal::significant(number, precision.into());
    let (precision, exponent) = (i32::from(precision), decimal.exponent);
    let mut text = sign_of(number);
    if (-6..precision).contains(&exponent) {
        decimal.write(&mut text, exponent.max(0), 0, exponent + 1 - precision);
    } else {
        decimal.write_exponential(&mut text, precision - 1);
    }
    text
}

/// Number::toString for a radix other than 10. The spec leaves the digits open; these are V8's.
pub(super) fn in_radix(number: f64, radix: u32) -> String {
    let character = |digit: u32| char::from_digit(digit, radix).unwrap_or('0');
    let (fraction, carries) = fraction_digits(number.abs(), radix);
    let mut whole = number.abs().floor() + f64::from(u8::from(carries));
    let mut reversed = Vec::with_capacity(32);
    // Digits that lie below the precision of a double are zeroes.
    while whole / f64::from(radix) >= 2f64.powi(53) {
        whole /= f64::from(radix);
        reversed.push(0);
    }
    if whole >= 2f64.powi(53) {
        let digit = whole % f64::from(radix);
        reversed.push(digit as u32);
        whole = (whole - digit) / f64::from(radix);
    }
    let mut whole = whole as u64;
    while whole > 0 || reversed.is_empty() {
        reversed.push((whole % u64::from(radix)) as u32);
        whole /= u64::from(radix);
    }
    let mut text = sign_of(number);
    text.extend(reversed.into_iter().rev().map(character));
    if !fraction.is_empty() {
        text.push('.');
        text.extend(fraction.into_iter().map(character));
    }
    text
}

/// Enough digits to tell the number from its neighbours, and whether they round up to one.
fn fraction_digits(number: f64, radix: u32) -> (Vec<u32>, bool) {
    let mut digits = Vec::new();
    let mut rest = number.fract();
    let mut tolerance = (0.5 * (number.next_up() - number)).max(0f64.next_up());
    while rest >= tolerance {
        rest *= f64::from(radix);
        tolerance *= f64::from(radix);
        let digit = rest as u32;
        digits.push(digit);
        rest -= f64::from(digit);
        let is_nearer_next = rest > 0.5 || rest == 0.5 && digit % 2 == 1;
        if is_nearer_next && rest + tolerance > 1.0 {
            while digits.pop_if(|digit| *digit + 1 == radix).is_some() {}
            let carries = digits.last_mut().map(|digit| *digit += 1).is_none();
            return (digits, carries);
        }
    }
    (digits, false)
}
