//! Which characters the `i` flag treats as one.

use std::sync::LazyLock;

use icu_casemap::CaseMapper;
use icu_properties::{CodePointSetData, props::ChangesWhenCasemapped};

use crate::charset::CharSet;

/// The three meanings of the specification's Canonicalize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CaseFolding {
    /// Case matters.
    Exact,
    /// `i` alone: code units are compared in upper case.
    Upper,
    /// `i` with `u` or `v`: code points are compared after simple case folding.
    Simple,
}

const LONG_S: u32 = 0x17F;
const KELVIN_SIGN: u32 = 0x212A;

static UPPER_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| CaseFolding::Upper.pairs());
static SIMPLE_PAIRS: LazyLock<Vec<(u32, u32)>> = LazyLock::new(|| CaseFolding::Simple.pairs());

impl CaseFolding {
    pub(crate) fn canonicalize(self, code: u32) -> u32 {
        let Some(c) = char::from_u32(code) else {
            return code;
        };
        match self {
            CaseFolding::Exact => code,
            CaseFolding::Simple => CaseMapper::new().simple_fold(c).into(),
            CaseFolding::Upper => {
                let mut upper = c.to_uppercase();
                match (upper.next(), upper.next()) {
                    (Some(upper), None) if code <= 0xFFFF && upper.is_ascii() == c.is_ascii() => {
                        upper.into()
                    }
                    _ => code,
                }
            }
        }
    }

    /// Every ordered pair of different but equivalent characters, sorted.
    fn pairs(self) -> Vec<(u32, u32)> {
        let mut by_canonical: Vec<_> = CodePointSetData::new::<ChangesWhenCasemapped>()
            .iter_ranges()
            .flatten()
            .map(|c| (self.canonicalize(c), c))
            .collect();
        by_canonical.sort_unstable();
        let mut pairs = Vec::new();
        for class in by_canonical.chunk_by(|a, b| a.0 == b.0) {
            for &(_, c) in class {
                let others = class.iter().filter(|other| other.1 != c);
                pairs.extend(others.map(|other| (c, other.1)));
            }
        }
        pairs.sort_unstable();
        pairs
    }

    /// `set` and every character that is equivalent to one of its members.
    pub(crate) fn close(self, set: CharSet) -> CharSet {
        let pairs = match self {
            CaseFolding::Exact => return set,
            // Most patterns are ASCII, and need not wait for the tables to be built.
            _ if !set.overlaps(0x80, u32::MAX) => return self.close_ascii(&set),
            CaseFolding::Upper => &*UPPER_PAIRS,
            CaseFolding::Simple => &*SIMPLE_PAIRS,
        };
        let mut ranges = set.ranges().to_vec();
        for &(first, last) in set.ranges() {
            let from = pairs.partition_point(|pair| pair.0 < first);
            let inside = pairs[from..].iter().take_while(|pair| pair.0 <= last);
            let added = inside.filter(|pair| !(first..=last).contains(&pair.1));
            ranges.extend(added.map(|pair| (pair.1, pair.1)));
        }
        CharSet::from_ranges(ranges)
    }

    fn close_ascii(self, set: &CharSet) -> CharSet {
        let mut ranges = set.ranges().to_vec();
        for letters in [set.clip(0x41, 0x5A), set.clip(0x61, 0x7A)] {
            ranges.extend(letters.ranges().iter().map(|r| (r.0 ^ 0x20, r.1 ^ 0x20)));
        }
        if self == CaseFolding::Simple {
            for (letter, other) in [(u32::from('S'), LONG_S), (u32::from('K'), KELVIN_SIGN)] {
                if set.contains(letter) || set.contains(letter ^ 0x20) {
                    ranges.push((other, other));
                }
            }
        }
        CharSet::from_ranges(ranges)
    }
}
