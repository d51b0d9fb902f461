//! A borrowed view of a string's code units.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;
use tickscope_bytecode::Text;

#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Self::Latin1(bytes) => bytes.get(index).map(|&byte| byte.into()),
            Self::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Self::Latin1(bytes) => bytes[index].into(),
            Self::Utf16(units) => units[index],
        }
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(bytes) => Self::Latin1(&bytes[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Self::Latin1(_) => true,
            Self::Utf16(units) => units.iter().fold(0, |all, unit| all | unit) <= 0xff,
        }
    }

    /// Without the white space and line terminators at its start.
    #[inline]
    pub fn trim_start(self) -> Self {
        let start = (0..self.len()).find(|&index| !is_space(self.at(index)));
        self.slice(start.unwrap_or(self.len())..self.len())
    }

    #[inline]
    pub fn trim_end(self) -> Self {
        let last = (0..self.len()).rfind(|&index| !is_space(self.at(index)));
        self.slice(0..last.map_or(0, |last| last + 1))
    }

    /// The array index that the units spell in canonical form.
    #[inline]
    pub fn as_array_index(self) -> Option<u32> {
        let digit = |unit: u16| char::from_u32(unit.into())?.to_digit(10);
        let first = digit(self.get(0)?)?;
        if first == 0 && self.len() > 1 {
            return None;
        }
        self.iter()
            .try_fold(0u32, |sum, unit| {
                sum.checked_mul(10)?.checked_add(digit(unit)?)
            })
            .filter(|&index| index != u32::MAX)
    }

    /// Fills `target` with the units at the given width, which they must fit.
    #[inline(always)]
    pub(super) fn write_to(self, target: &mut [u8], wide: bool) {
        match (self, wide) {
            (Self::Latin1(bytes), false) => target.copy_from_slice(bytes),
            (Self::Utf16(units), false) => {
                for (byte, &unit) in target.iter_mut().zip(units) {
                    *byte = unit as u8;
                }
            }
            (Self::Latin1(bytes), true) => {
                for (pair, &byte) in target.as_chunks_mut().0.iter_mut().zip(bytes) {
                    *pair = u16::from(byte).to_ne_bytes();
                }
            }
            (Self::Utf16(units), true) => {
                for (pair, unit) in target.as_chunks_mut().0.iter_mut().zip(units) {
                    *pair = unit.to_ne_bytes();
                }
            }
        }
    }

    /// Never zero.
    pub(super) fn hash(self) -> u32 {
        /// Keys are rarely longer, and one this short is narrowed on the stack.
        const SHORT: usize = 64;
        let mut hasher = FxHasher::default();
        match self {
            Self::Latin1(bytes) => hasher.write(bytes),
            Self::Utf16(units) if units.len() <= SHORT && self.fits_latin1() => {
                let bytes = &mut [0; SHORT][..units.len()];
                self.write_to(bytes, false);
                hasher.write(bytes);
            }
            Self::Utf16(units) if self.fits_latin1() => {
                hasher.write(&units.iter().map(|&unit| unit as u8).collect::<Vec<_>>());
            }
            Self::Utf16(units) => units.iter().for_each(|&unit| hasher.write_u16(unit)),
        }
        (hasher.finish() as u32).max(1)
    }
}

/// WhiteSpace or LineTerminator.
#[inline(always)]
fn is_space(unit: u16) -> bool {
    unit == 0xfeff || unit != 0x85 && char::from_u32(unit.into()).is_some_and(char::is_whitespace)
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Latin1(left), Self::Latin1(right)) => left == right,
            (Self::Utf16(left), Self::Utf16(right)) => left == right,
            (Self::Latin1(bytes), Self::Utf16(units))
            | (Self::Utf16(units), Self::Latin1(bytes)) => {
                bytes.len() == units.len()
                    && bytes
                        .iter()
                        .zip(*units)
                        .all(|(&byte, &unit)| u16::from(byte) == unit)
            }
        }
    }
}

impl Eq for Units<'_> {}

impl Ord for Units<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Latin1(left), Self::Latin1(right)) => left.cmp(right),
            _ => self.iter().cmp(other.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<'a> From<&'a Text> for Units<'a> {
    fn from(text: &'a Text) -> Self {
        match text {
            Text::Latin1(bytes) => Self::Latin1(bytes),
            Text::Utf16(units) => Self::Utf16(units),
        }
    }
}

/// Lone surrogates become U+FFFD.
impl fmt::Display for Units<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Latin1(bytes) = self
            && bytes.is_ascii()
        {
            return formatter.write_str(&String::from_utf8_lossy(bytes));
        }
        char::decode_utf16(self.iter())
            .try_for_each(|decoded| formatter.write_char(decoded.unwrap_or('\u{fffd}')))
    }
}
