//! The letters after a pattern.

use std::fmt::{self, Write};
use std::str::FromStr;

use crate::SyntaxError;

/// The letters in canonical order; a letter's position is its bit.
const LETTERS: &str = "dgimsuvy";

/// A set of flags. Displays as its letters, in canonical order.
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    /// `d`
    pub const HAS_INDICES: Flags = Flags(1);
    /// `g`
    pub const GLOBAL: Flags = Flags(1 << 1);
    /// `i`
    pub const IGNORE_CASE: Flags = Flags(1 << 2);
    /// `m`
    pub const MULTILINE: Flags = Flags(1 << 3);
    /// `s`
    pub const DOT_ALL: Flags = Flags(1 << 4);
    /// `u`
    pub const UNICODE: Flags = Flags(1 << 5);
    /// `v`
    pub const UNICODE_SETS: Flags = Flags(1 << 6);
    /// `y`
    pub const STICKY: Flags = Flags(1 << 7);

    /// The inverse of [`Flags::bits`].
    #[inline]
    pub const fn from_bits(bits: u8) -> Flags {
        Flags(bits)
    }

    /// One bit for each flag.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }

    /// These flags and `flags`.
    #[inline]
    pub const fn with(self, flags: Flags) -> Flags {
        Flags(self.0 | flags.0)
    }

    /// These flags less `flags`.
    #[inline]
    pub const fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }

    /// Whether pattern and subject are read as code points rather than code units.
    #[inline]
    pub const fn is_unicode(self) -> bool {
        self.has(Flags::UNICODE.with(Flags::UNICODE_SETS))
    }
}

impl FromStr for Flags {
    type Err = SyntaxError;

    fn from_str(letters: &str) -> Result<Flags, SyntaxError> {
        let mut flags = Flags::default();
        for letter in letters.chars() {
            let flag = Flags(1 << LETTERS.find(letter).ok_or(SyntaxError::InvalidFlags)?);
            if flags.has(flag) {
                return Err(SyntaxError::InvalidFlags);
            }
            flags = flags.with(flag);
        }
        if flags.has(Flags::UNICODE) && flags.has(Flags::UNICODE_SETS) {
            return Err(SyntaxError::InvalidFlags);
        }
        Ok(flags)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        LETTERS
            .char_indices()
            .filter(|&(bit, _)| self.has(Flags(1 << bit)))
            .try_for_each(|(_, letter)| out.write_char(letter))
    }
}
