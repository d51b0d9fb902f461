//! What a piece of source text appears to do.
//!
//! These are readings of tokens, not a parse, so that they work on one line of any dialect. They
//! only choose among places that ticks and events already point at.

pub(crate) mod brackets;
pub(crate) mod style;

use crate::source::{is_identifier_part, leading_identifier};

/// How far a snippet reaches on each side, in bytes. A minified line is a whole program.
pub(crate) const REACH: usize = 100;
/// How much of a function is read, in bytes.
const LONGEST_BODY: usize = 1 << 15;

/// The words before a parenthesis and a block that are not a function.
const STATEMENTS: [&str; 7] = ["if", "for", "await", "while", "switch", "catch", "with"];
/// After these, a slash starts a regular expression.
const BEFORE_A_VALUE: [char; 8] = ['(', ',', '=', ':', '[', '!', '&', '|'];

/// Replaces comments and the insides of strings and regular expressions with as many bytes of space.
pub(crate) fn blank(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest
        .bytes()
        .position(|byte| matches!(byte, b'"' | b'\'' | b'`' | b'/'))
    {
        code += &rest[..start];
        rest = &rest[start..];
        let (kept, end) = if rest.starts_with("//") {
            (0, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (0, comment.find("*/").map_or(rest.len(), |at| at + 4))
        } else if rest.starts_with('/') && !code.trim_end().ends_with(BEFORE_A_VALUE) {
            (1, 1)
        } else {
            (1, quoted_length(rest).unwrap_or(1))
        };
        code += &rest[..kept];
        push_blanked(&mut code, &rest[kept..end]);
        rest = &rest[end..];
    }
    code + rest
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'\n' if quote != b'`' => return None,
            _ if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}

/// The code of the function that starts `text`, with its parameters blanked.
pub(crate) fn function_body(text: &str) -> String {
    // Most functions are short, and blanking takes as long as the text is.
    let within = |reach: usize| {
        let code = blank(&text[..text.floor_char_boundary(reach)]);
        let head = brackets::prefix(&code, |c| c != '{' && c != '>');
        let rest = code[head.len()..].trim_start_matches('>').trim_start();
        let body = match rest.strip_prefix('{') {
            Some(block) => &rest[..1 + brackets::prefix(block, |c| c != '}').len()],
            None => first_expression(rest),
        };
        let head = code[..code.len() - rest.len()]
            .chars()
            .map(|c| if c == '\n' { c } else { ' ' });
        let is_whole = body.len() < rest.len();
        (is_whole || reach == LONGEST_BODY).then(|| head.collect::<String>() + body)
    };
    [LONGEST_BODY / 64, LONGEST_BODY / 8, LONGEST_BODY]
        .into_iter()
        .find_map(within)
        .unwrap_or_default()
}

/// The start of a script's code.
pub(crate) fn top_level(text: &str) -> String {
    blank(&text[..text.floor_char_boundary(LONGEST_BODY)])
}

/// Blanks the bodies of the functions in some code, which leaves what runs when it does.
pub(crate) fn without_functions(code: &str) -> String {
    let mut outer = String::with_capacity(code.len());
    while let Some(offset) = memchr::memchr2(b'{', b'>', &code.as_bytes()[outer.len()..]) {
        let (head, rest) = code.split_at(outer.len() + offset);
        outer += &code[outer.len()..=head.len()];
        let body = match rest.split_at(1) {
            ("{", block) if starts_function(head) => brackets::prefix(block, |c| c != '}'),
            (">", value) if head.ends_with('=') && !value.trim_start().starts_with('{') => {
                first_expression(value)
            }
            _ => "",
        };
        push_blanked(&mut outer, body);
    }
    let rest = &code[outer.len()..];
    outer + rest
}

/// Whether a brace after `head` starts the body of a function.
pub(crate) fn starts_function(head: &str) -> bool {
    let head = head[head.ceil_char_boundary(head.len().saturating_sub(4 * REACH))..].trim_end();
    let line = head.rsplit(['\n', '{', ';']).next().unwrap_or(head);
    let has_result_type = line.contains("): ");
    // A class's constructor is the class itself.
    let is_statement = || {
        let name = last_path(&head[..head.len() - brackets::suffix(head, |c| c == ')').len()]);
        STATEMENTS.contains(&name) || name == "constructor"
    };
    head.ends_with("=>") || (head.ends_with(')') && !is_statement()) || has_result_type
}

/// Whether the bracket at an offset starts a literal, and not a block or an index.
pub(crate) fn opens_literal(code: &str, at: usize) -> bool {
    let before = code[..at].trim_end();
    before.ends_with(['=', '(', ',', ':', '[', '?'])
        || ["return", "yield", " of", "||", "&&"]
            .iter()
            .any(|word| before.ends_with(word))
        || (before.ends_with("=>") && code[at..].starts_with('['))
}

/// Adds as many bytes as `text` has, of which only its line ends are not spaces.
fn push_blanked(code: &mut String, text: &str) {
    const SPACES: &str = "                                                                ";
    for line in text.split_inclusive('\n') {
        let spaces = line.trim_end_matches('\n').len();
        (0..spaces / SPACES.len()).for_each(|_| *code += SPACES);
        *code += &SPACES[..spaces % SPACES.len()];
        *code += &line[spaces..];
    }
}

pub(crate) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_identifier_part(c))
        .filter(|word| !word.is_empty())
}

pub(crate) fn has_word(code: &str, word: &str) -> bool {
    occurrences(code, word).next().is_some()
}

/// The offsets at which `word` stands as a whole word.
pub(crate) fn occurrences<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let starts = memchr::memmem::find_iter(code.as_bytes(), word);
    starts.filter(move |&at| {
        !word.is_empty()
            && !code[..at].ends_with(is_identifier_part)
            && !code[at + word.len()..].starts_with(is_identifier_part)
    })
}

/// Whether `word (` stands in the code, other than as a method.
pub(crate) fn has_construct(code: &str, word: &str) -> bool {
    occurrences(code, word).any(|at| {
        !code[..at].ends_with('.') && code[at + word.len()..].trim_start().starts_with('(')
    })
}

/// Whether the code has a variable of this name of its own.
pub(crate) fn declares(code: &str, name: &str) -> bool {
    occurrences(code, name).any(|at| {
        let before = &code[code.ceil_char_boundary(at.saturating_sub(4 * REACH))..at];
        // A pattern declares the names in it.
        let pattern = brackets::suffix(before, |c| !";([{".contains(c));
        let outside = before[..before.len() - pattern.len()].strip_suffix(['[', '{']);
        if outside.is_some_and(|text| ["const", "let", "var"].contains(&last_path(text))) {
            return true;
        }
        let statement = brackets::suffix(before, |c| !";\n({".contains(c)).trim();
        let keyword = leading_identifier(statement);
        matches!(keyword, "const" | "let" | "var")
            && (statement == keyword || statement.ends_with(','))
    })
}

/// The expression that `text` begins with. It goes on over a line's end beside an operator.
pub(crate) fn first_expression(text: &str) -> &str {
    const JOINS: [char; 10] = ['.', '?', ':', '+', '-', '*', '/', '%', '|', '&'];
    let ends = |&(at, character): &(usize, char)| match character {
        '\n' => {
            let (before, after) = (text[..at].trim_end(), text[at..].trim_start());
            let is_open = before.is_empty() || before.ends_with(JOINS) || before.ends_with("=>");
            !is_open && !after.starts_with(JOINS)
        }
        _ => ",;)]}".contains(character),
    };
    &text[..brackets::forward(text)
        .find(ends)
        .map_or(text.len(), |end| end.0)]
}

/// The parts of a list of arguments, parameters or elements.
pub(crate) fn items(list: &str) -> impl Iterator<Item = &str> {
    let commas = brackets::forward(list).filter(|found| found.1 == ',');
    let ends = commas.map(|found| found.0).chain([list.len()]);
    ends.scan(0, |start, end| {
        Some(list[std::mem::replace(start, end + 1)..end].trim())
    })
}

/// The call that is still open at the end of `text`: what it calls, and its arguments so far.
pub(crate) fn enclosing_call(text: &str) -> Option<(&str, &str)> {
    let arguments = brackets::suffix(text, |c| !"([{;".contains(c));
    let head = text[..text.len() - arguments.len()]
        .strip_suffix('(')?
        .trim_end();
    Some((last_operand(head), arguments))
}

/// If the code is one call: what it calls, and its arguments.
pub(crate) fn as_call(code: &str) -> Option<(&str, &str)> {
    let inside = code.strip_suffix(')')?;
    let arguments = brackets::suffix(inside, |c| c != '(');
    let callee = inside[..inside.len() - arguments.len()].strip_suffix('(')?;
    Some((callee, arguments))
}

/// The chain of names, calls and indexes that `text` ends with, such as `rows[i].slice(1).map`.
pub(crate) fn last_operand(text: &str) -> &str {
    let ends = |&(at, character): &(usize, char)| match character.is_whitespace() {
        true => !text[at..].trim_start().starts_with('.'),
        false => !is_identifier_part(character) && !".)]".contains(character),
    };
    let end = brackets::backward(text).find(ends);
    &text[end.map_or(0, |(at, character)| at + character.len_utf8())..]
}

/// The name, with any dots in it, that `text` ends with.
pub(crate) fn last_path(text: &str) -> &str {
    let mut parts = text
        .trim_end()
        .rsplit(|c| !is_identifier_part(c) && c != '.');
    parts.next().unwrap_or_default().trim_start_matches('.')
}

/// The last name of a path: `total` for `this.cart.total`.
pub(crate) fn bare_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// Each method call: the text up to its dot, and its name.
pub(crate) fn calls(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.match_indices('.').filter_map(|(dot, _)| {
        let name = leading_identifier(&code[dot + 1..]);
        code[dot + 1 + name.len()..]
            .starts_with('(')
            .then(|| (&code[..dot], name))
    })
}

/// The name of each function or method that the code calls.
pub(crate) fn callees(code: &str) -> impl Iterator<Item = &str> {
    let heads = code.match_indices('(').map(|(at, _)| &code[..at]);
    heads.filter_map(|head| head.rsplit(|c| !is_identifier_part(c)).next())
}

/// Whether the code works out a number.
pub(crate) fn calculates(code: &str) -> bool {
    let code = code.replace("++", "").replace("--", "");
    (code.contains(['+', '-', '*', '/']) || code.contains(">>>") || code.contains("Math."))
        && !code.contains(['"', '\'', '`'])
}

pub(crate) fn has_bigint(code: &str) -> bool {
    words(code).any(|word| word == "BigInt" || word.strip_suffix('n').and_then(number).is_some())
}

/// Whether a condition gives a big integer in one of its branches only.
pub(crate) fn chooses_bigint(code: &str) -> bool {
    let converts = |one: &str, other| one.trim().starts_with("BigInt(") && !has_bigint(other);
    code.match_indices("? ").any(|(at, sign)| {
        let condition = brackets::suffix(&code[..at], |c| !";,({".contains(c));
        let branches = first_expression(&code[at + sign.len()..]).split_once(':');
        // `typeof n === 'bigint' ? n : BigInt(n)` ends a mixture.
        branches.is_some_and(|(a, b)| converts(a, b) || converts(b, a))
            && !has_word(condition, "typeof")
    })
}

/// Whether the code spells out a value that is not a number.
pub(crate) fn has_non_number(code: &str) -> bool {
    code.contains(['"', '\'', '`'])
        || words(code).any(|word| matches!(word, "null" | "undefined" | "true" | "false"))
}

/// The value of a numeric literal.
pub(crate) fn number(word: &str) -> Option<f64> {
    let digits = word
        .starts_with(|c: char| c.is_ascii_digit())
        .then(|| word.replace('_', ""))?;
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok().map(|value| value as f64),
        None => digits.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn functions_are_no_part_of_the_code_around_them() {
        let code = "for (a of f(b)) { run(); }\nclass A { m(é): T { x(); } }\ng(() => { y(); }, () => z());";
        let outer = without_functions(code);
        assert_eq!(outer.len(), code.len());
        assert_eq!(
            callees(&outer)
                .filter(|name| !name.is_empty())
                .collect::<String>(),
            "frunmg"
        );
    }

    #[test]
    fn a_declaration_may_follow_another() {
        assert!(declares("{ const seen = new Set(), out = [];", "out"));
        assert!(!declares("const n = f(a, out);", "out"));
    }

    #[test]
    fn a_body_ends_at_its_own_brace() {
        let body = function_body("({ a } = {}) {\n  if (a) { f('}', /[(]/); }\n}\nnew Other();");
        assert_eq!(body.lines().nth(1), Some("  if (a) { f('  , /    ); }"));
        assert!(!body.contains("Other"));
        assert_eq!(function_body("x => [x];\nnext").trim(), "[x]");
    }
}
