//! Dates in no standard format, such as `Mar 7, 2021 5:04 pm EST`, read by V8's rules.
//!
//! A number before a colon starts the time, and other numbers make the date. Unknown words may come
//! before the first number, and most punctuation is ignored.

use super::format::MONTHS;
use super::parse::{Token, Tokens, Written};

/// Up to `N` numbers, in the order they were read.
struct Numbers<const N: usize> {
    values: [i64; N],
    count: usize,
}

impl<const N: usize> Numbers<N> {
    fn with_default(default: i64) -> Self {
        Self {
            values: [default; N],
            count: 0,
        }
    }

    fn push(&mut self, value: i64) -> Option<()> {
        *self.values.get_mut(self.count)? = value;
        self.count += 1;
        Some(())
    }
}

struct Offset {
    sign: i64,
    hours: i64,
    /// `None` while they are still to come, after a colon.
    minutes: Option<i64>,
}

struct Reader {
    date: Numbers<3>,
    named_month: Option<i64>,
    time: Numbers<4>,
    /// 0 after `am`, and 12 after `pm`.
    half_day: Option<i64>,
    offset: Option<Offset>,
    has_number: bool,
}

/// `start` is what has been read of the date.
pub(super) fn read(tokens: &mut Tokens<'_>, start: &[i64]) -> Option<Written> {
    let mut reader = Reader {
        date: Numbers::with_default(1),
        named_month: None,
        time: Numbers::with_default(0),
        half_day: None,
        offset: None,
        has_number: !start.is_empty(),
    };
    start
        .iter()
        .try_for_each(|&value| reader.date.push(value))?;
    loop {
        match tokens.take() {
            Token::End => return reader.finish(),
            Token::Number(number) => reader.number(tokens, number.value)?,
            Token::Word(start, is_longer) => reader.word(tokens, start, is_longer)?,
            token @ Token::Symbol(b'+' | b'-') if reader.expects_offset() => {
                reader.offset(tokens, token.sign()?)?
            }
            Token::Symbol(b'+' | b'-' | b')') if reader.has_number => return None,
            Token::Symbol(_) | Token::Space => {}
        }
    }
}

fn hours_east(zone: &[u8; 3]) -> Option<i64> {
    Some(match zone {
        b"z\0\0" | b"ut\0" | b"utc" | b"gmt" => 0,
        b"edt" => -4,
        b"est" | b"cdt" => -5,
        b"cst" | b"mdt" => -6,
        b"mst" | b"pdt" => -7,
        b"pst" => -8,
        _ => return None,
    })
}

impl Reader {
    fn expects_offset(&self) -> bool {
        self.time.count > 0
            || self
                .offset
                .as_ref()
                .is_some_and(|offset| offset.hours == 0 && offset.minutes == Some(0))
    }

    fn continues_time(&self, value: i64) -> bool {
        matches!((self.time.count, value), (1 | 2, 0..60) | (3, 0..1000))
    }

    fn end_time(&mut self, value: i64) {
        // A fraction of the milliseconds is dropped.
        self.time.push(value);
        self.time.count = self.time.values.len();
    }

    fn number(&mut self, tokens: &mut Tokens<'_>, value: i64) -> Option<()> {
        self.has_number = true;
        if tokens.skip(b':') {
            if tokens.skip(b':') {
                (self.time.count == 0).then_some(())?;
                return self.time.push(value).and(self.time.push(0));
            }
            tokens.skip(b'.');
            return self.time.push(value);
        }
        if tokens.skip(b'.') && self.continues_time(value) {
            self.time.push(value)?;
            self.end_time(tokens.number()?.thousandths);
        } else if let Some(offset) = self
            .offset
            .as_mut()
            .filter(|offset| offset.minutes.is_none() && value < 60)
        {
            offset.minutes = Some(value);
        } else if self.continues_time(value) {
            self.end_time(value);
            matches!(
                tokens.peeked,
                Token::End | Token::Space | Token::Z | Token::Symbol(b'+' | b'-')
            )
            .then_some(())?;
        } else {
            self.date.push(value)?;
            tokens.skip(b'-');
        }
        Some(())
    }

    fn word(&mut self, tokens: &mut Tokens<'_>, start: [u8; 3], is_longer: bool) -> Option<()> {
        if matches!(&start, b"am\0" | b"pm\0") && self.time.count > 0 {
            self.half_day = Some(if start[0] == b'a' { 0 } else { 12 });
        } else if let Some(month) = MONTHS
            .iter()
            .position(|name| name.as_bytes().eq_ignore_ascii_case(&start))
        {
            self.named_month = Some(month as i64 + 1);
            tokens.skip(b'-');
        } else if let Some(hours) = hours_east(&start).filter(|_| self.has_number && !is_longer) {
            self.offset = Some(Offset {
                sign: -1,
                hours: -hours,
                minutes: Some(0),
            });
        } else if self.has_number || matches!(tokens.peeked, Token::Number(_)) {
            return None;
        }
        Some(())
    }

    fn offset(&mut self, tokens: &mut Tokens<'_>, sign: i64) -> Option<()> {
        self.has_number = true;
        let (value, digits) = tokens
            .number()
            .map_or((0, 0), |number| (number.value, number.digits));
        let (hours, minutes) = match digits {
            _ if tokens.peeked == Token::Symbol(b':') => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        self.offset = Some(Offset {
            sign,
            hours,
            minutes,
        });
        Some(())
    }

    fn finish(self) -> Option<Written> {
        (self.date.count > 0).then_some(())?;
        let [first, second, third] = self.date.values;
        let [year, month, day] = match (self.named_month, (1..=31).contains(&first)) {
            (None, true) => [third, first, second],
            (None, false) => [first, second, third],
            (Some(month), true) => [second, month, first],
            (Some(month), false) => [first, month, second],
        };
        let century = match year {
            0..50 => 2000,
            50..100 => 1900,
            _ => 0,
        };
        let mut time = self.time.values;
        if let Some(half_day) = self.half_day {
            time[0] = (time[0] <= 12).then_some(time[0] % 12 + half_day)?;
        }
        Some(Written {
            date: [century + year, month, day],
            time,
            offset: self
                .offset
                .map(|offset| offset.sign * (60 * offset.hours + offset.minutes.unwrap_or(0))),
        })
    }
}
