//! The text that is searched.

use crate::unicode::CaseFolding;

/// A string in either of the engine's representations.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// One byte for each code unit.
    Latin1(&'a [u8]),
    /// Code units, which may include lone surrogates.
    Utf16(&'a [u16]),
}

/// A code unit of either width.
pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const WIDE: bool;

    /// The position of the first of up to three `needles`.
    fn find_any(haystack: &[Self], needles: [u8; 3]) -> Option<usize>;
}

impl Unit for u8 {
    const WIDE: bool = false;

    fn find_any(haystack: &[u8], [a, b, c]: [u8; 3]) -> Option<usize> {
        memchr::memchr3(a, b, c, haystack)
    }
}

impl Unit for u16 {
    const WIDE: bool = true;

    fn find_any(haystack: &[u16], needles: [u8; 3]) -> Option<usize> {
        let needles = needles.map(u16::from);
        haystack.iter().position(|unit| needles.contains(unit))
    }
}

pub(crate) fn is_lead(unit: u32) -> bool {
    (0xD800..0xDC00).contains(&unit)
}

pub(crate) fn is_trail(unit: u32) -> bool {
    (0xDC00..0xE000).contains(&unit)
}

pub(crate) fn join_surrogates(lead: u32, trail: u32) -> u32 {
    0x1_0000 + ((lead - 0xD800) << 10) + (trail - 0xDC00)
}

/// Whether `position` separates the halves of a surrogate pair.
#[inline]
pub(crate) fn splits_pair<U: Unit>(text: &[U], position: usize) -> bool {
    U::WIDE
        && (1..text.len()).contains(&position)
        && is_trail(text[position].into())
        && is_lead(text[position - 1].into())
}

/// The character that starts at `position`, and its width in units.
#[inline]
pub(crate) fn code_point_at<U: Unit>(
    text: &[U],
    position: usize,
    join_pairs: bool,
) -> Option<(u32, usize)> {
    let unit = (*text.get(position)?).into();
    Some(if join_pairs && splits_pair(text, position + 1) {
        (join_surrogates(unit, text[position + 1].into()), 2)
    } else {
        (unit, 1)
    })
}

/// The character that ends at `position`, and its width in units.
#[inline]
pub(crate) fn code_point_before<U: Unit>(
    text: &[U],
    position: usize,
    join_pairs: bool,
) -> Option<(u32, usize)> {
    let last = position.checked_sub(1)?;
    let first = last - usize::from(join_pairs && splits_pair(text, last));
    code_point_at(text, first, first != last)
}

/// Whether two pieces of the same length spell the same characters.
pub(crate) fn same_text<U: Unit>(a: &[U], b: &[U], folding: CaseFolding) -> bool {
    if folding == CaseFolding::Exact {
        return a == b;
    }
    let join_pairs = folding == CaseFolding::Simple;
    let mut position = 0;
    while let Some(((x, width), (y, _))) =
        code_point_at(a, position, join_pairs).zip(code_point_at(b, position, join_pairs))
    {
        if x != y && folding.canonicalize(x) != folding.canonicalize(y) {
            return false;
        }
        position += width;
    }
    true
}
