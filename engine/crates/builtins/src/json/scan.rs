//! The tokens of JSON text.

use tickscope_vm::{StringBuilder, Units, Value};

use super::error::Problem;
use super::quote::Unit;
use crate::uri::parse_hex;

pub(super) struct Scanner<'a, U> {
    text: &'a [U],
    pub(super) position: usize,
    unescaped: StringBuilder,
    digits: String,
}

impl<'a, U: Unit> Scanner<'a, U> {
    pub(super) fn new(text: &'a [U]) -> Self {
        Self {
            text,
            position: 0,
            unescaped: StringBuilder::new(),
            digits: String::new(),
        }
    }

    /// The next unit, with everything beyond Latin-1 as 0xff, which is no token either.
    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text
            .get(self.position)
            .map(|&unit| unit.into().min(0xff) as u8)
    }

    /// Skips white space, and peeks at what follows.
    #[inline(always)]
    pub(super) fn next_token(&mut self) -> Option<u8> {
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.position += 1,
                other => return other,
            }
        }
    }

    /// Consumes the next token if it is this character.
    #[inline(always)]
    pub(super) fn accept(&mut self, token: u8) -> bool {
        let is_next = self.next_token() == Some(token);
        self.position += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    pub(super) fn keyword(&mut self, word: &[u8], value: Value) -> Result<Value, Problem> {
        for &letter in word {
            if self.peek() != Some(letter) {
                return Err(Problem::UnexpectedToken);
            }
            self.position += 1;
        }
        Ok(value)
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Units<'a> {
        let rest = &self.text[self.position..];
        let length = U::plain_prefix(rest);
        self.position += length;
        U::units(&rest[..length])
    }

    /// The contents of a string whose opening quote has been consumed.
    #[inline(always)]
    pub(super) fn string(&mut self) -> Result<Units<'_>, Problem> {
        let run = self.plain_run();
        if self.peek() != Some(b'"') {
            return self.escaped_string(run);
        }
        self.position += 1;
        Ok(run)
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut run: Units<'a>) -> Result<Units<'_>, Problem> {
        self.unescaped.truncate(0);
        loop {
            self.unescaped.push_units(run);
            match self.peek() {
                Some(b'"') => break,
                Some(b'\\') => self.position += 1,
                Some(_) => {
                    return Err(Problem::Described(
                        "Bad control character in string literal",
                    ));
                }
                None => return Err(Problem::Described("Unterminated string")),
            }
            let unit = self.escape()?;
            self.unescaped.push_unit(unit);
            run = self.plain_run();
        }
        self.position += 1;
        Ok(self.unescaped.units())
    }

    /// What follows a backslash.
    fn escape(&mut self) -> Result<u16, Problem> {
        let unit = match self.peek().ok_or(Problem::UnexpectedToken)? {
            same @ (b'"' | b'\\' | b'/') => same.into(),
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => 0x0a,
            b'r' => 0x0d,
            b't' => 0x09,
            b'u' => (0..4).try_fold(0, |sum, _| {
                self.position += 1;
                let digit = parse_hex(U::units(self.text), self.position, 1);
                digit
                    .map(|digit| sum << 4 | digit)
                    .ok_or(Problem::Described("Bad Unicode escape"))
            })?,
            _ => return Err(Problem::Described("Bad escaped character")),
        };
        self.position += 1;
        Ok(unit)
    }

    /// Consumes one or more digits, and appends them to `sum`, which may wrap.
    #[inline(always)]
    fn digits(&mut self, mut sum: u64, if_none: &'static str) -> Result<u64, Problem> {
        let start = self.position;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            sum = sum.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.position += 1;
        }
        if self.position == start {
            return Err(Problem::Described(if_none));
        }
        Ok(sum)
    }

    pub(super) fn number(&mut self) -> Result<Value, Problem> {
        /// Doubles hold this many digits, and such powers of ten, exactly; so a division rounds right.
        const EXACT_DIGITS: usize = 15;
        let start = self.position;
        let is_negative = self.peek() == Some(b'-');
        self.position += usize::from(is_negative);
        let (first_digit, starts_with_zero) = (self.position, self.peek() == Some(b'0'));
        let mut significand = self.digits(0, "No number after minus sign")?;
        if starts_with_zero && self.position > first_digit + 1 {
            self.position = first_digit + 1;
            return Err(Problem::UnexpectedToken);
        }
        let mut decimals = 0;
        if self.peek() == Some(b'.') {
            self.position += 1;
            let first_decimal = self.position;
            significand = self.digits(significand, "Unterminated fractional number")?;
            decimals = self.position - first_decimal;
        }
        if let Some(b'e' | b'E') = self.peek() {
            self.position += 1;
            self.position += usize::from(matches!(self.peek(), Some(b'+' | b'-')));
            self.digits(0, "Exponent part is missing a number")?;
        } else if self.position - first_digit <= EXACT_DIGITS {
            let magnitude = significand as i64 as f64 / 10i64.pow(decimals as u32) as f64;
            return Ok(Value::number(if is_negative {
                -magnitude
            } else {
                magnitude
            }));
        }
        self.digits.clear();
        self.digits.extend(
            self.text[start..self.position]
                .iter()
                .map(|&unit| char::from(unit.into() as u8)),
        );
        self.digits
            .parse()
            .map(Value::number)
            .map_err(|_| Problem::UnexpectedToken)
    }
}
