//! Sets of code points.

pub(crate) const MAX_CODE_POINT: u32 = 0x10_FFFF;

/// Inclusive ranges that are sorted and neither overlap nor touch.
#[derive(Clone, Debug, Default, Hash, PartialEq, Eq)]
pub(crate) struct CharSet(Vec<(u32, u32)>);

impl CharSet {
    pub(crate) fn range(first: u32, last: u32) -> CharSet {
        CharSet(vec![(first, last)])
    }

    pub(crate) fn single(c: u32) -> CharSet {
        CharSet::range(c, c)
    }

    pub(crate) fn all() -> CharSet {
        CharSet::range(0, MAX_CODE_POINT)
    }

    pub(crate) fn from_ranges(ranges: impl IntoIterator<Item = (u32, u32)>) -> CharSet {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let joins = next.0 <= kept.1 + 1;
            if joins {
                kept.1 = kept.1.max(next.1);
            }
            joins
        });
        CharSet(ranges)
    }

    pub(crate) fn digits() -> CharSet {
        CharSet::range(0x30, 0x39)
    }

    pub(crate) fn word() -> CharSet {
        CharSet(vec![(0x30, 0x39), (0x41, 0x5A), (0x5F, 0x5F), (0x61, 0x7A)])
    }

    pub(crate) fn line_terminators() -> CharSet {
        CharSet(vec![(0x0A, 0x0A), (0x0D, 0x0D), (0x2028, 0x2029)])
    }

    pub(crate) fn white_space() -> CharSet {
        CharSet(vec![
            (0x09, 0x0D),
            (0x20, 0x20),
            (0xA0, 0xA0),
            (0x1680, 0x1680),
            (0x2000, 0x200A),
            (0x2028, 0x2029),
            (0x202F, 0x202F),
            (0x205F, 0x205F),
            (0x3000, 0x3000),
            (0xFEFF, 0xFEFF),
        ])
    }

    pub(crate) fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    #[cfg(all(feature = "native", target_arch = "x86_64", unix))]
    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn as_single(&self) -> Option<u32> {
        match self.0[..] {
            [(first, last)] if first == last => Some(first),
            _ => None,
        }
    }

    /// The first range that ends at or after `c`.
    fn range_reaching(&self, c: u32) -> Option<&(u32, u32)> {
        self.0.get(self.0.partition_point(|range| range.1 < c))
    }

    pub(crate) fn contains(&self, c: u32) -> bool {
        self.overlaps(c, c)
    }

    pub(crate) fn overlaps(&self, first: u32, last: u32) -> bool {
        self.range_reaching(first)
            .is_some_and(|range| range.0 <= last)
    }

    pub(crate) fn covers(&self, first: u32, last: u32) -> bool {
        self.range_reaching(last)
            .is_some_and(|range| range.0 <= first)
    }

    /// The members in `first..=last`.
    pub(crate) fn clip(&self, first: u32, last: u32) -> CharSet {
        let inside = self.0.iter().filter(|r| r.1 >= first && r.0 <= last);
        CharSet(inside.map(|r| (r.0.max(first), r.1.min(last))).collect())
    }

    pub(crate) fn complement(&self) -> CharSet {
        let mut gaps = Vec::with_capacity(self.0.len() + 1);
        let mut next = 0;
        for &(first, last) in &self.0 {
            if first > next {
                gaps.push((next, first - 1));
            }
            next = last + 1;
        }
        if next <= MAX_CODE_POINT {
            gaps.push((next, MAX_CODE_POINT));
        }
        CharSet(gaps)
    }

    pub(crate) fn union(&self, other: &CharSet) -> CharSet {
        CharSet::from_ranges(self.0.iter().chain(&other.0).copied())
    }

    pub(crate) fn difference(&self, other: &CharSet) -> CharSet {
        self.complement().union(other).complement()
    }

    pub(crate) fn intersection(&self, other: &CharSet) -> CharSet {
        self.difference(&other.complement())
    }
}
