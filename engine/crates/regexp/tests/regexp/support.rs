use std::ops::Range;
use std::sync::atomic::AtomicBool;

use tickscope_regexp::{Matcher, Regex, Subject, SyntaxError, Tiering};

pub(crate) type Groups = Option<Vec<Option<Range<usize>>>>;

pub(crate) const TIERS: [Tiering; 2] = [Tiering::InterpretOnly, Tiering::Immediately];

pub(crate) fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

pub(crate) fn regex(pattern: &str, flags: &str) -> Result<Regex, SyntaxError> {
    Regex::new(&utf16(pattern), flags.parse()?)
}

/// Searches in every tier and at every width that fits, and checks that they all agree.
pub(crate) fn find(matcher: &mut Matcher, regex: &Regex, text: &[u16], from: usize) -> Groups {
    let latin1: Result<Vec<u8>, _> = text.iter().map(|&unit| unit.try_into()).collect();
    let mut subjects = vec![Subject::Utf16(text)];
    subjects.extend(latin1.as_deref().map(Subject::Latin1));
    let mut results = Vec::new();
    for subject in subjects {
        for tiering in TIERS {
            matcher.tiering = tiering;
            let found = matcher.find(regex, subject, from, &AtomicBool::new(false));
            let groups = found
                .unwrap()
                .map(|c| (0..c.count()).map(|i| c.get(i)).collect());
            results.push(groups);
        }
    }
    assert!(results.iter().all(|r| *r == results[0]), "{results:?}");
    results.swap_remove(0)
}
