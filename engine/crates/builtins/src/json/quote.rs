//! JSON strings: finding the characters that need an escape, and writing those.

use tickscope_vm::{StringBuilder, Units};

use crate::string::{code_point_at, is_surrogate};

/// A code unit of either width.
pub(super) trait Unit: Copy + Into<u16> {
    fn units(slice: &[Self]) -> Units<'_>;

    /// How many units come before the first quote, backslash or control character.
    fn plain_prefix(slice: &[Self]) -> usize;
}

#[inline(always)]
fn is_plain(unit: u16) -> bool {
    unit >= 0x20 && unit != u16::from(b'"') && unit != u16::from(b'\\')
}

impl Unit for u8 {
    #[inline(always)]
    fn units(slice: &[Self]) -> Units<'_> {
        Units::Latin1(slice)
    }

    #[inline(always)]
    fn plain_prefix(slice: &[Self]) -> usize {
        const ONES: u64 = u64::MAX / 0xff;
        // Sets the top bit of the first byte below `limit`. Borrows may set later ones too.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word & (ONES << 7);
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let (words, rest) = slice.as_chunks();
        for (index, &bytes) in words.iter().enumerate() {
            let word = u64::from_le_bytes(bytes);
            let special = below(word, 0x20) | equal(word, b'"') | equal(word, b'\\');
            if special != 0 {
                return 8 * index + special.trailing_zeros() as usize / 8;
            }
        }
        8 * words.len()
            + rest
                .iter()
                .take_while(|&&byte| is_plain(byte.into()))
                .count()
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn units(slice: &[Self]) -> Units<'_> {
        Units::Utf16(slice)
    }

    #[inline(always)]
    fn plain_prefix(slice: &[Self]) -> usize {
        slice.iter().take_while(|&&unit| is_plain(unit)).count()
    }
}

/// QuoteJSONString.
#[inline]
pub(super) fn quote(output: &mut StringBuilder, mut text: Units<'_>) {
    output.push_unit(b'"'.into());
    loop {
        let plain = match text {
            Units::Latin1(bytes) => u8::plain_prefix(bytes),
            Units::Utf16(units) => units
                .iter()
                .take_while(|&&unit| is_plain(unit) && !is_surrogate(unit.into()))
                .count(),
        };
        output.push_units(text.slice(0..plain));
        let Some((code_point, width)) = code_point_at(text, plain) else {
            return output.push_unit(b'"'.into());
        };
        push_special(output, code_point);
        text = text.slice(plain + width..text.len());
    }
}

#[inline(never)]
fn push_special(output: &mut StringBuilder, code_point: u32) {
    let letter = match char::from_u32(code_point) {
        Some('"') => b'"',
        Some('\\') => b'\\',
        Some('\x08') => b'b',
        Some('\x0c') => b'f',
        Some('\n') => b'n',
        Some('\r') => b'r',
        Some('\t') => b't',
        Some(' '..) => return output.push_code_point(code_point),
        _ => {
            let digits = [12, 8, 4, 0]
                .map(|shift| b"0123456789abcdef"[(code_point >> shift & 0xf) as usize]);
            output.push_str("\\u");
            return output.push_units(Units::Latin1(&digits));
        }
    };
    output.push_units(Units::Latin1(&[b'\\', letter]));
}
