//! Recovers the names of minified functions.
//!
//! V8 places a function at its parameters, and the built-in engine at its first word, but a map names
//! identifiers. So the generated name is looked up where it was written: just before the
//! parameters, or after `class`.

use std::sync::Arc;

use super::mapping::{Mapping, Original};
use crate::profile::Function;
use crate::source::{is_identifier_part, leading_identifier};

/// How far before its parameters a function's name can stand, in bytes. Fields may come between a
/// class's name and its constructor.
const REACH: usize = 2000;

/// A function's original name and place, or `None` if the map does not cover it.
pub(super) fn original_function(
    mapping: &Mapping,
    function: &Function,
) -> Option<(Arc<str>, Original)> {
    if &*function.name == Function::TOP_LEVEL {
        let mut start = mapping.first()?;
        (start.line, start.column) = (1, 1);
        return Some((function.name.clone(), start));
    }
    let (line, column) = function.line.zip(function.column)?;
    let mut at = mapping.original(line, column);
    let split = |column| mapping.generated.as_ref()?.split(line, column);
    let column = column + split(column).map_or(0, |(_, after)| head_length(after));
    let Some((before, _)) = split(column) else {
        return Some((function.name.clone(), at?));
    };
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
    // A minifier drops the name of a function expression that nothing calls by it.
    if before.trim_end_matches([' ', '*']).ends_with("function")
        && let Some(name) = at.and_then(|at| expression_name(mapping.text_at(at)?))
    {
        return Some((name.into(), at?));
    }
    let declaration = declared_name(before);
    let lookup = |start: usize| {
        mapping.exact(
            line,
            column.checked_sub(before[start..].encode_utf16().count() as u32)?,
        )
    };

    // Engines infer names such as `a.b` and `get b`, whose words are renamed one by one.
    let mut name = String::new();
    for word in function.name.split_inclusive(['.', ' ']) {
        let bare = word.trim_end_matches(['.', ' ']);
        let declared = words(before, declaration.clone())
            .rfind(|word| word.1 == bare)
            .map(|word| word.0);
        let token = declared
            .or_else(|| class_name(before, bare))
            .and_then(lookup);
        if declared.is_some() && bare == word {
            at = token.or(at);
        }
        name += token
            .and_then(|token| original_name(mapping, token))
            .unwrap_or(bare);
        name += &word[bare.len()..];
    }
    Some((name.into(), at?))
}

/// How many columns come before the parameters of the function that starts `text`, or before the
/// body of the class.
fn head_length(text: &str) -> u32 {
    let rest = text.trim_start_matches(|c| is_identifier_part(c) || " *".contains(c));
    match rest.starts_with('(') || leading_identifier(text) == "class" {
        true => text[..text.len() - rest.len()].encode_utf16().count() as u32,
        false => 0,
    }
}

/// The `a` of a text that begins with `async function* a`.
fn expression_name(text: &str) -> Option<&str> {
    let text = text.strip_prefix("async ").unwrap_or(text);
    let rest = text.strip_prefix("function")?.strip_prefix([' ', '*'])?;
    Some(leading_identifier(rest.trim_start_matches([' ', '*']))).filter(|name| !name.is_empty())
}

/// The range of `a.b` in `a.b = async function`, `a.b: `, `function a` or plain `a`.
fn declared_name(before: &str) -> std::ops::Range<usize> {
    let mut text = before.trim_end();
    for keyword in ["*", "function", "async"] {
        let rest = text
            .strip_suffix(keyword)
            .filter(|rest| keyword == "*" || !rest.ends_with(is_identifier_part));
        text = rest.unwrap_or(text).trim_end();
    }
    let text = text.strip_suffix(['=', ':']).unwrap_or(text).trim_end();
    text.trim_end_matches(|c| is_identifier_part(c) || c == '.')
        .len()..text.len()
}

/// The words of a dotted name, each with its offset in `text`.
fn words(
    text: &str,
    range: std::ops::Range<usize>,
) -> impl DoubleEndedIterator<Item = (usize, &str)> {
    text[range]
        .split('.')
        .map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Where `name` stands in the last `class name` or `name=class`.
fn class_name(before: &str, name: &str) -> Option<usize> {
    before.rmatch_indices("class").find_map(|(at, keyword)| {
        let after = before[at + keyword.len()..].trim_start();
        if leading_identifier(after) == name {
            return Some(before.len() - after.len());
        }
        words(before, declared_name(&before[..at]))
            .rfind(|word| word.1 == name)
            .map(|word| word.0)
    })
}

/// Maps without names still point at the identifier in the original text.
fn original_name<'a>(mapping: &'a Mapping, at: Original) -> Option<&'a str> {
    const KEYWORDS: [&str; 11] = [
        "",
        "function",
        "async",
        "class",
        "export",
        "default",
        "const",
        "let",
        "var",
        "static",
        "constructor",
    ];
    let written = || {
        mapping
            .text_at(at)
            .map(leading_identifier)
            .filter(|word| !KEYWORDS.contains(word))
    };
    mapping.name(at).or_else(written)
}
