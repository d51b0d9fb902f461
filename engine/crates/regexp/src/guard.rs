//! A cheap summary of what may come next in the subject.

use crate::charset::CharSet;
use crate::subject::Unit;

/// Stands for every code unit above Latin-1.
pub(crate) const WIDE: u32 = 256;
/// Stands for the end of the subject.
pub(crate) const END: u32 = 257;

/// A set of symbols: the 256 Latin-1 units, [`WIDE`] and [`END`].
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub(crate) struct Guard([u64; 5]);

/// The symbol at `position`.
#[inline(always)]
pub(crate) fn symbol_at<U: Unit>(text: &[U], position: usize) -> u32 {
    match text.get(position) {
        Some(&unit) => unit.into().min(WIDE),
        None => END,
    }
}

impl Guard {
    pub(crate) const NONE: Guard = Guard([0; 5]);
    pub(crate) const ANY: Guard = Guard([!0, !0, !0, !0, 0b11]);

    pub(crate) fn of_symbol(symbol: u32) -> Guard {
        let mut guard = Guard::NONE;
        guard.0[symbol as usize / 64] = 1 << (symbol % 64);
        guard
    }

    pub(crate) fn of_set(set: &CharSet) -> Guard {
        let mut guard = Guard::NONE;
        for &(first, last) in set.ranges() {
            let (first, last) = (first.min(WIDE), last.min(WIDE));
            for word in first / 64..=last / 64 {
                let from_first = !0 << first.saturating_sub(word * 64);
                let to_last = !0 >> (word * 64 + 63).saturating_sub(last);
                guard.0[word as usize] |= from_first & to_last;
            }
            if last == WIDE {
                break;
            }
        }
        guard
    }

    #[inline(always)]
    pub(crate) fn has(&self, symbol: u32) -> bool {
        self.0[symbol as usize / 64] >> (symbol % 64) & 1 != 0
    }

    pub(crate) fn symbols(self) -> impl Iterator<Item = u32> {
        (0..=END).filter(move |&symbol| self.has(symbol))
    }

    pub(crate) fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub(crate) fn or(self, other: Guard) -> Guard {
        Guard(std::array::from_fn(|i| self.0[i] | other.0[i]))
    }

    pub(crate) fn and(self, other: Guard) -> Guard {
        Guard(std::array::from_fn(|i| self.0[i] & other.0[i]))
    }

    pub(crate) fn without(self, other: Guard) -> Guard {
        Guard(std::array::from_fn(|i| self.0[i] & !other.0[i]))
    }

    /// The same set, less the symbols that stand for more than one character or for none.
    pub(crate) fn latin1(mut self) -> Guard {
        self.0[4] = 0;
        self
    }
}
