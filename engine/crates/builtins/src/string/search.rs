//! Substring search in linear time.
//!
//! Most searches are short, so they scan for the needle's first unit and compare from there, which
//! needs no preparation. One that meets many false starts changes to an algorithm that has some.

use memchr::memmem;
use tickscope_vm::Units;

/// How many false starts are cheaper than preparing a searcher.
const PATIENCE: usize = 8;

/// StringIndexOf.
#[inline]
pub(crate) fn find(haystack: Units<'_>, needle: Units<'_>, from: usize) -> Option<usize> {
    let last_start = haystack
        .len()
        .checked_sub(needle.len())
        .filter(|&last| from <= last)?;
    match needle.len() {
        0 => Some(from),
        1 => find_unit(haystack.slice(from..last_start + 1), needle.at(0))
            .map(|offset| from + offset),
        _ => find_longer(haystack, needle, from),
    }
}

fn find_longer(haystack: Units<'_>, needle: Units<'_>, from: usize) -> Option<usize> {
    let starts_end = haystack.len() - needle.len() + 1;
    let (mut start, mut false_starts) = (from, 0);
    loop {
        start += find_unit(haystack.slice(start..starts_end), needle.at(0))?;
        if haystack.slice(start..start + needle.len()) == needle {
            return Some(start);
        }
        start += 1;
        false_starts += 1;
        if false_starts < PATIENCE {
            continue;
        }
        let rest = haystack.slice(start..haystack.len());
        let offset = match (rest, needle) {
            (Units::Latin1(rest), Units::Latin1(needle)) => memmem::find(rest, needle),
            // This fallback reads every unit, so it pays only when comparisons cost as much.
            _ if false_starts * needle.len() < 4 * (start - from) => continue,
            _ => knuth_morris_pratt(&mut rest.iter(), &needle.iter().collect::<Vec<_>>()),
        };
        return offset.map(|offset| start + offset);
    }
}

#[inline]
fn find_unit(haystack: Units<'_>, wanted: u16) -> Option<usize> {
    /// Below this, a plain loop ends before `memchr` has started.
    const SHORT: usize = 8;
    const LANES: usize = 16;
    match haystack {
        Units::Latin1(bytes) if bytes.len() < SHORT => {
            bytes.iter().position(|&byte| u16::from(byte) == wanted)
        }
        Units::Latin1(bytes) => memchr::memchr(u8::try_from(wanted).ok()?, bytes),
        Units::Utf16(units) => {
            // Without an early exit, the test of a chunk compiles to vector instructions.
            let lacks_it = |chunk: &&[u16; LANES]| {
                !chunk
                    .iter()
                    .fold(false, |any, &unit| any | (unit == wanted))
            };
            let skipped = LANES * units.as_chunks().0.iter().take_while(lacks_it).count();
            let offset = units[skipped..].iter().position(|&unit| unit == wanted)?;
            Some(skipped + offset)
        }
    }
}

/// The last occurrence that starts at or before `latest`.
pub(super) fn find_last(haystack: Units<'_>, needle: Units<'_>, latest: usize) -> Option<usize> {
    let latest = latest.min(haystack.len().checked_sub(needle.len())?);
    let head = haystack.slice(0..latest + needle.len());
    match (head, needle) {
        _ if needle.is_empty() => Some(latest),
        (Units::Latin1(head), Units::Latin1(&[byte])) => memchr::memrchr(byte, head),
        (Units::Latin1(head), Units::Latin1(needle)) => memmem::rfind(head, needle),
        _ if needle.len() == 1 => head.iter().rposition(|unit| unit == needle.at(0)),
        _ => {
            let reversed: Vec<u16> = needle.iter().rev().collect();
            knuth_morris_pratt(&mut head.iter().rev(), &reversed).map(|offset| latest - offset)
        }
    }
}

/// The needle is not empty.
fn knuth_morris_pratt(haystack: &mut impl Iterator<Item = u16>, needle: &[u16]) -> Option<usize> {
    // For each prefix of the needle, the longest shorter prefix that it ends with.
    let mut borders = vec![0u32; needle.len()];
    let extend = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle[matched] == unit)
    };
    for index in 1..needle.len() {
        borders[index] = extend(&borders, borders[index - 1] as usize, needle[index]) as u32;
    }
    let mut matched = 0;
    let end = haystack.position(|unit| {
        matched = extend(&borders, matched, unit);
        matched == needle.len()
    })?;
    Some(end + 1 - needle.len())
}
