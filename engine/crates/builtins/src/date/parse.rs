//! `Date.parse`: the tokens, and the standard format. Text that leaves that format before its time
//! goes on to [`legacy`](super::legacy), with what has been read so far.

use tickscope_vm::Units;

use super::calendar::{MINUTE, make_time_value};
use super::zone::Zone;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token {
    Number(Number),
    /// Its first three letters in lower case, padded with zeroes, and whether it has more.
    Word([u8; 3], bool),
    Space,
    /// Any other character. A comment in parentheses counts as its `(`.
    Symbol(u8),
    End,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Number {
    /// Of the first nine significant digits.
    pub(super) value: i64,
    pub(super) digits: usize,
    /// Its value after a decimal point.
    pub(super) thousandths: i64,
}

impl Token {
    const T: Self = Self::Word(*b"t\0\0", false);
    pub(super) const Z: Self = Self::Word(*b"z\0\0", false);

    pub(super) fn sign(self) -> Option<i64> {
        match self {
            Self::Symbol(b'+') => Some(1),
            Self::Symbol(b'-') => Some(-1),
            _ => None,
        }
    }
}

pub(super) struct Tokens<'a> {
    rest: Units<'a>,
    pub(super) peeked: Token,
}

impl<'a> Tokens<'a> {
    fn new(text: Units<'a>) -> Self {
        let mut tokens = Self {
            rest: text,
            peeked: Token::End,
        };
        tokens.take();
        tokens
    }

    pub(super) fn take(&mut self) -> Token {
        let (token, length) = scan(self.rest);
        self.rest = self.rest.slice(length..self.rest.len());
        std::mem::replace(&mut self.peeked, token)
    }

    /// Takes the next token if it is this symbol.
    pub(super) fn skip(&mut self, symbol: u8) -> bool {
        self.peeked == Token::Symbol(symbol) && self.take() != Token::End
    }

    pub(super) fn number(&mut self) -> Option<Number> {
        let Token::Number(number) = self.peeked else {
            return None;
        };
        self.take();
        Some(number)
    }

    /// Takes the next token if it is a number with this many digits, and in the range.
    fn fixed(&mut self, digits: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
        match self.peeked {
            Token::Number(number) if number.digits == digits && range.contains(&number.value) => {
                Some(self.number()?.value)
            }
            _ => None,
        }
    }
}

/// The first token, and its length.
fn scan(text: Units<'_>) -> (Token, usize) {
    let is_space = |unit: u16| Units::Utf16(&[unit]).trim_start().is_empty();
    let byte = |unit: u16| u8::try_from(unit).unwrap_or(u8::MAX);
    let Some(first) = text.get(0).map(byte).filter(|&first| first != 0) else {
        return (Token::End, 0);
    };
    if first.is_ascii_digit() {
        let digits = text
            .iter()
            .map(byte)
            .take_while(u8::is_ascii_digit)
            .map(|digit| i64::from(digit - b'0'));
        let append = |sum: i64, digit: i64| 10 * sum + digit;
        let number = Number {
            value: digits
                .clone()
                .skip_while(|&digit| digit == 0)
                .take(9)
                .fold(0, append),
            digits: digits.clone().count(),
            thousandths: digits.chain([0, 0]).take(3).fold(0, append),
        };
        return (Token::Number(number), number.digits);
    }
    if is_space(text.at(0)) {
        return (Token::Space, 1);
    }
    if first >= b'A' {
        let length = text
            .iter()
            .take_while(|&unit| byte(unit) >= b'A' && !is_space(unit))
            .count();
        let start = std::array::from_fn(|index| {
            if index < length {
                byte(text.at(index)).to_ascii_lowercase()
            } else {
                0
            }
        });
        return (Token::Word(start, length > 3), length);
    }
    let mut depth = 0;
    let last = text.iter().map(byte).position(|character| {
        depth += i32::from(character == b'(') - i32::from(character == b')');
        depth <= 0
    });
    (
        Token::Symbol(first),
        last.map_or(text.len(), |last| last + 1),
    )
}

/// A date as it was written. The fields are in their ranges, give or take a short month.
pub(super) struct Written {
    /// The year, the month from one, and the day.
    pub(super) date: [i64; 3],
    /// Hours to milliseconds.
    pub(super) time: [i64; 4],
    /// Minutes east of UTC; `None` for local time.
    pub(super) offset: Option<i64>,
}

/// What a clock shows at that time, and in which zone.
pub(super) fn parse(text: Units<'_>) -> Option<(f64, Zone)> {
    let Written { date, time, offset } = read(&mut Tokens::new(text))?;
    let ([year, month, day], [hour, minute, second, millisecond]) = (date, time);
    let is_valid_time =
        hour < 24 && minute < 60 && second < 60 && millisecond < 1000 || time == [24, 0, 0, 0];
    if !(is_valid_time && (1..=12).contains(&month) && (1..=31).contains(&day)) {
        return None;
    }
    let shown = make_time_value(
        [year, month - 1, day, hour, minute, second, millisecond].map(|part| part as f64),
    );
    Some(offset.map_or((shown, Zone::Local), |offset| {
        (shown - (offset * MINUTE) as f64, Zone::Utc)
    }))
}

fn read(tokens: &mut Tokens<'_>) -> Option<Written> {
    let (mut date, mut count) = ([1; 3], 0);
    let year = match tokens.peeked.sign() {
        Some(sign) => {
            tokens.take();
            tokens
                .fixed(6, 0..=999_999)
                .filter(|&year| year != 0 || sign > 0)
                .map(|year| sign * year)
        }
        None => tokens.fixed(4, 0..=9999),
    };
    let mut field = year;
    while let Some(value) = field {
        (date[count], count) = (value, count + 1);
        if count == 3 || !tokens.skip(b'-') {
            break;
        }
        field = tokens.fixed(2, 1..=if count == 1 { 12 } else { 31 });
    }
    let (time, offset) = match tokens.peeked {
        Token::End if field.is_some() => ([0; 4], Some(0)),
        Token::T if field.is_some() => {
            tokens.take();
            (read_time(tokens)?, read_offset(tokens)?)
        }
        _ => return super::legacy::read(tokens, &date[..count]),
    };
    (tokens.peeked == Token::End).then_some(Written { date, time, offset })
}

fn read_time(tokens: &mut Tokens<'_>) -> Option<[i64; 4]> {
    let hour = tokens.fixed(2, 0..=24)?;
    tokens.skip(b':').then_some(())?;
    let mut time = [hour, tokens.fixed(2, 0..=59)?, 0, 0];
    if tokens.skip(b':') {
        time[2] = tokens.fixed(2, 0..=59)?;
        if tokens.skip(b'.') {
            time[3] = tokens.number()?.thousandths;
        }
    }
    Some(time)
}

/// The outer `None` is an error, and the inner one local time.
fn read_offset(tokens: &mut Tokens<'_>) -> Option<Option<i64>> {
    let sign = match tokens.take() {
        Token::End => return Some(None),
        Token::Z => return Some(Some(0)),
        other => other.sign()?,
    };
    if let Some(both) = tokens.fixed(4, 0..=2359) {
        return (both % 100 < 60).then_some(Some(sign * (both / 100 * 60 + both % 100)));
    }
    let hours = tokens.fixed(2, 0..=23)?;
    tokens.skip(b':').then_some(())?;
    Some(Some(sign * (60 * hours + tokens.fixed(2, 0..=59)?)))
}
