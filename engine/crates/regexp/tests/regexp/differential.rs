//! Generated patterns must give one answer in both tiers and at both widths.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use tickscope_regexp::{Matcher, Tiering};

use crate::support::{find, regex, utf16};

const ATOMS: &str = r"a a b b c ab abcab K é Ā 😀 \n . [^] [ab] [^a] [^ac] [a-cĀ😀] \w \W \s \S \d
    \p{L} \uD83D \uDE00 \1 \2 (?:^) (?:$) (?:\b) (?:\B) (?:)";
const OPENERS: &str = "( ( ( (?: (?: (?= (?! (?<= (?<! (?i:";
const QUANTIFIERS: &str = "* + ? *? +? ?? {2} {0,2} {2,} {1,3}? {0,50} {9} {0}";
const FLAGS: [&str; 10] = ["", "", "i", "m", "s", "u", "u", "iv", "y", "mu"];

fn one_of(words: &'static str) -> impl Strategy<Value = String> {
    select(words.split_whitespace().collect::<Vec<_>>()).prop_map(String::from)
}

fn term(atom: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (atom, proptest::option::weighted(0.4, one_of(QUANTIFIERS)))
        .prop_map(|(atom, quantifier)| atom + &quantifier.unwrap_or_default())
}

fn disjunction(term: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    vec(vec(term, 1..4).prop_map(|terms| terms.concat()), 1..3).prop_map(|all| all.join("|"))
}

fn pattern() -> impl Strategy<Value = String> {
    disjunction(term(one_of(ATOMS)).prop_recursive(2, 10, 3, |inner| {
        term((one_of(OPENERS), disjunction(inner)).prop_map(|(open, body)| open + &body + ")"))
    }))
}

/// Short, to bound backtracking.
fn subject() -> impl Strategy<Value = Vec<u16>> {
    let narrow = vec(select(utf16("aaabbcAk1 \né")), 0..9);
    let wide = vec(select(utf16("aabbc \nĀ\u{212A}😀😀")), 0..9);
    prop_oneof![narrow, wide]
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(1500)
    })]

    #[test]
    fn tiers_agree(
        pattern in pattern(),
        flags in select(&FLAGS[..]),
        subjects in vec((subject(), 0..3_usize), 6),
    ) {
        if let Ok(regex) = regex(&pattern, flags) {
            let mut matcher = Matcher::new(Tiering::WhenHot);
            for (text, from) in subjects {
                find(&mut matcher, &regex, &text, from);
            }
        }
    }

    #[test]
    fn tiers_agree_on_long_subjects(
        terms in vec(term(one_of(ATOMS)), 1..4),
        flags in select(&FLAGS[..]),
        pieces in vec((0..40_usize, subject()), 1..3),
    ) {
        if let Ok(regex) = regex(&terms.concat(), flags) {
            let padded = |(gap, piece): (usize, Vec<u16>)| [utf16(&"-".repeat(gap)), piece].concat();
            let text: Vec<_> = pieces.into_iter().flat_map(padded).collect();
            find(&mut Matcher::new(Tiering::WhenHot), &regex, &text, 0);
        }
    }
}
