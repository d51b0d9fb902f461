use tickscope_regexp::{Flags, SyntaxError::*};

use crate::support::regex;

#[test]
fn errors_name_their_cause() {
    for (pattern, flags, error) in [
        ("", "gg", InvalidFlags),
        ("", "uv", InvalidFlags),
        ("(a", "", UnterminatedGroup),
        ("a)", "", UnmatchedParenthesis),
        ("(?x)", "", InvalidGroup),
        ("(?-:a)", "", InvalidFlagGroup),
        ("(?i-i:a)", "", RepeatedFlag),
        ("a**", "", NothingToRepeat),
        ("(?<=a)*", "", NothingToRepeat),
        ("a{2,1}", "", QuantifierOutOfOrder),
        ("a{", "u", IncompleteQuantifier),
        ("]", "u", LoneQuantifierBrackets),
        ("\\", "", EscapeAtEnd),
        (r"\1", "u", InvalidEscape),
        (r"\u{110000}", "u", InvalidUnicodeEscape),
        (r"\p{lu}", "u", InvalidPropertyName),
        (r"\p{RGI_Emoji}", "u", InvalidPropertyName),
        ("(?<1>a)", "", InvalidGroupName),
        ("(?<a>.)(?:x|(?<a>.))", "", DuplicateGroupName),
        (r"(?<a>.)\k<b>", "", UnknownGroupName),
        ("[a", "", UnterminatedClass),
        ("[b-a]", "", RangeOutOfOrder),
        (r"[\d-a]", "u", InvalidClass),
        ("[a&&b--c]", "v", InvalidSetOperation),
        ("[(]", "v", InvalidClassCharacter),
        (r"[^\q{ab}]", "v", NegatedStrings),
    ] {
        assert_eq!(regex(pattern, flags).err(), Some(error), "/{pattern}/");
    }
}

#[test]
fn flags_print_in_canonical_order() {
    assert_eq!("ysgd".parse::<Flags>().unwrap().to_string(), "dgsy");
}
