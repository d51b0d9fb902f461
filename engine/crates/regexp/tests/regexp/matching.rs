use tickscope_regexp::{Matcher, Tiering};

use crate::support::{find, regex, utf16};

/// Each case is a pattern, a subject and the groups joined by `|`, with `-` for an unset group.
#[track_caller]
fn check(flags: &str, cases: &[(&str, &str, &str)]) {
    let mut matcher = Matcher::new(Tiering::WhenHot);
    for &(pattern, text, expected) in cases {
        let text = utf16(text);
        let groups = find(&mut matcher, &regex(pattern, flags).unwrap(), &text, 0);
        let shown = groups.map_or("no match".into(), |groups| {
            let show = |range| String::from_utf16_lossy(&text[range]);
            let groups = groups.into_iter().map(|g| g.map_or("-".into(), show));
            groups.collect::<Vec<_>>().join("|")
        });
        assert_eq!(shown, expected, "/{pattern}/{flags}");
    }
}

#[test]
fn choices_are_tried_in_order() {
    check(
        "",
        &[
            ("a|ab", "ab", "a"),
            (r"(\w+)(\d)", "ab123 ", "ab123|ab12|3"),
            (r"<(.+?)>", "<a><b>", "<a>|a"),
            ("(?:ab){2,3}?", "ababab", "abab"),
            (
                "(?:a|bc){60}d",
                &("bc".repeat(61) + "d"),
                &("bc".repeat(60) + "d"),
            ),
            (r"\s+$", "a  b \t", " \t"),
            (r"\bin\b", "pin inn in", "in"),
        ],
    );
}

#[test]
fn iterations_reset_groups_and_must_advance() {
    check(
        "",
        &[
            ("(?:(a)|(b))+", "ab", "ab|-|b"),
            ("(a*)*", "b", "|-"),
            ("(a*)+", "b", "|"),
            ("(?:(?=(x)))?x", "x", "x|-"),
        ],
    );
}

#[test]
fn lookarounds_are_atomic_and_may_look_back() {
    check(
        "",
        &[
            (r"(?=(\d+))\1\d", "123", "no match"),
            (r"(?!(a)b)(\w)", "abac", "b|-|b"),
            (r"(?<=(\d+)(\d+))$", "2024", "|2|024"),
            (r"(?<=\1(o))d", "mod hood", "d|o"),
            (r"(?<!\$)\b\d+", "$10 20", "20"),
        ],
    );
}

#[test]
fn names_may_repeat_across_alternatives() {
    check("", &[(r"(?:(?<x>a)|(?<x>b))\k<x>", "abb", "bb|-|b")]);
    let regex = regex(r"(?<x>a)(?<\u{79}>.)|(?<x>b)", "").unwrap();
    let names: Vec<_> = regex
        .names()
        .iter()
        .map(|n| (&*n.name, &*n.groups))
        .collect();
    assert_eq!(names, [("x", &[1, 3][..]), ("y", &[2])]);
}

#[test]
fn annex_b_reads_stray_syntax_as_text() {
    check(
        "",
        &[
            (r"a{,2}]", "a{,2}]", "a{,2}]"),
            (r"\101\8\c", r"A8\c", r"A8\c"),
            (r"[\d-x]+", "w1-x", "1-x"),
            (r"\k<a>\p{L}", "k<a>p{L}", "k<a>p{L}"),
        ],
    );
}

#[test]
fn case_depends_on_the_unicode_flags() {
    check(
        "i",
        &[
            ("k", "\u{212A}", "no match"),
            ("µ", "Μ", "Μ"),
            (r"(é)\1", "éÉ", "éÉ|é"),
        ],
    );
    check(
        "iu",
        &[
            ("k", "\u{212A}", "\u{212A}"),
            (r"\W", "ſ", "no match"),
            (r"\P{Lu}", "A", "A"),
        ],
    );
    check(
        "iv",
        &[(r"\P{Lu}", "Aa", "no match"), (r"(𐐀)\1", "𐐨𐐀", "𐐨𐐀|𐐨")],
    );
    check(
        "",
        &[
            ("(?i:a(?-i:b))c", "ABc Abc", "Abc"),
            ("(?ms:^.$)", "ab\n\n", "\n"),
        ],
    );
}

#[test]
fn unicode_patterns_keep_pairs_whole() {
    check("", &[("^.$", "😀", "no match")]);
    check(
        "u",
        &[
            ("^.$", "😀", "😀"),
            (r"\uDE00", "😀", "no match"),
            ("(.+)(.)", "a😀😀", "a😀😀|a😀|😀"),
            (r"(?<=(.))\p{Script=Greek}+", "x😀αβ", "αβ|😀"),
        ],
    );
}

#[test]
fn classes_are_sets_of_strings() {
    check(
        "v",
        &[
            (r"[\w--[a-c]]+", "abdec", "de"),
            (r"[\p{L}&&\p{ASCII}]+", "éab", "ab"),
            (r"[\q{a|abc|ab}]", "abc", "abc"),
            (r"\p{RGI_Emoji}", "a👩🏽‍🚀", "👩🏽‍🚀"),
            (r"\p{RGI_Emoji_Flag_Sequence}", "😀🇳🇿", "🇳🇿"),
        ],
    );
}

#[test]
fn sticky_patterns_match_only_at_the_start_position() {
    let mut matcher = Matcher::new(Tiering::WhenHot);
    let (regex, text) = (regex("b+", "y").unwrap(), utf16("abb"));
    assert_eq!(find(&mut matcher, &regex, &text, 0), None);
    assert_eq!(find(&mut matcher, &regex, &text, 1), Some(vec![Some(1..3)]));
    assert_eq!(find(&mut matcher, &regex, &text, 4), None);
}
