//! What a piece of source text appears to do.
//!
//! These are readings of tokens, not a parse, so that they work on one line of any dialect. They
//! only choose among places that ticks and events already point at.

use crate::source::{is_identifier_part, leading_identifier};

/// How far a snippet reaches on each side, in bytes. A minified line is a whole program.
const REACH: usize = 100;
/// How much of a function is read, in bytes.
const LONGEST_BODY: usize = 1 << 15;

/// Methods that do little but make a new array or object.
const COPYING_METHODS: [&str; 11] = [
    "map", "filter", "slice", "concat", "flat", "flatMap", "from", "entries", "keys", "values",
    "assign",
];

/// Other methods that return a new array, object, string or function.
const ALLOCATING_METHODS: [&str; 19] = [
    "splice",
    "split",
    "join",
    "create",
    "fromEntries",
    "parse",
    "stringify",
    "replace",
    "replaceAll",
    "substring",
    "toString",
    "toFixed",
    "toSorted",
    "repeat",
    "padStart",
    "bind",
    "match",
    "exec",
    "alloc",
];

/// The code on a line, in two at a site, without the contents of strings and comments.
#[derive(Default)]
pub(super) struct Snippet {
    text: String,
    at: usize,
}

impl Snippet {
    pub(super) fn new(before: &str, after: &str) -> Self {
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(REACH))..];
        let after = &after[..after.floor_char_boundary(REACH)];
        Self {
            text: blank(&[before, after].concat()),
            at: before.len(),
        }
    }

    pub(super) fn after(&self) -> &str {
        &self.text[self.at..]
    }

    /// The statement that holds the site, as far as this line shows it.
    pub(super) fn statement(&self) -> &str {
        let start = self.text[..self.at].rfind(';').map_or(0, |at| at + 1);
        let end = self
            .after()
            .find(';')
            .map_or(self.text.len(), |at| self.at + at);
        &self.text[start..end]
    }

    /// The same code at the `%` that stands at the site. A source map has no entry for an operator,
    /// and gives the operand before it.
    pub(super) fn at_remainder(mut self) -> Option<Self> {
        let is_operand = |c: char| is_identifier_part(c) || " )]".contains(c);
        self.at += self.after().find(|c| !is_operand(c))?;
        self.after().starts_with('%').then_some(self)
    }

    /// The two sides of the multiplicative operator at the site.
    pub(super) fn operands(&self) -> (&str, &str) {
        let is_operand = |c: char| is_identifier_part(c) || ". ()[]".contains(c);
        let before = &self.text[..self.at];
        let mut depth = 0;
        let start = before.rfind(|c| {
            depth += i32::from(")]".contains(c)) - i32::from("([".contains(c));
            depth < 0 || (depth == 0 && !is_operand(c) && c != '*')
        });
        let left = &before[start.map_or(0, |at| before.ceil_char_boundary(at + 1))..];
        let after = self.after().trim_start_matches(['*', '/', '%', '=']);
        let mut depth = 0;
        let end = after.find(|c| {
            depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
            depth < 0 || (depth == 0 && !is_operand(c))
        });
        (
            left.trim_start().trim_start_matches("return "),
            &after[..end.unwrap_or(after.len())],
        )
    }

    /// What the assignment at the site stores.
    pub(super) fn stored(&self) -> &str {
        let statement = self.after().split(';').next().unwrap_or_default();
        match statement.split_once('=') {
            // The operator of `+=` is part of the calculation.
            Some((target, _)) if target.ends_with(['+', '-', '*', '/']) => {
                &statement[target.len() - 1..]
            }
            Some((_, value)) => value,
            None => statement,
        }
    }

    /// The first argument of the method that is called at the site.
    pub(super) fn argument(&self) -> &str {
        let list = self.after().split_once('(').unwrap_or_default().1;
        first_expression(list)
    }

    /// Whether the site itself makes an object, an array or a copy.
    pub(super) fn constructs(&self) -> bool {
        let before = self.text[..self.at].trim_end();
        let after = self.after();
        let is_copying_call =
            self.is_call() && COPYING_METHODS.contains(&leading_identifier(after));
        before.ends_with("...")
            || after.starts_with("...")
            || after.starts_with("new ")
            || is_copying_call
            || (opens_value(before) && after.starts_with(['[', '{']))
            || (before.ends_with("=>") && (after.starts_with('[') || after.starts_with("({")))
    }

    /// Whether the site is the name of a method being called.
    pub(super) fn is_call(&self) -> bool {
        let after = self.after().trim_start_matches('.');
        let name = leading_identifier(after);
        !name.is_empty() && after[name.len()..].trim_start().starts_with('(')
    }

    /// What the site assigns to, such as `this.x` or `rows[i]`. Engines place an assignment at
    /// its `=` or at its target.
    pub(super) fn assigned(&self) -> Option<&str> {
        let is_target = |c: char| is_identifier_part(c) || ".[]".contains(c);
        let operator = self.at
            + skip_balanced(self.after().char_indices(), "[", "]", |c| {
                is_target(c) || c == ' '
            })?;
        let rest =
            self.text[operator..].trim_start_matches(['+', '-', '*', '/', '%', '|', '&', '?']);
        if !rest.starts_with('=') || rest[1..].starts_with(['=', '>']) {
            return None;
        }
        let before = self.text[..operator].trim_end();
        let start = skip_balanced(before.char_indices().rev(), "]", "[", is_target);
        let start = start.map_or(0, |at| before.ceil_char_boundary(at + 1));
        Some(&before[start..]).filter(|target| target.contains(['.', '[']))
    }
}

/// The offset of the first character outside brackets that `goes_on` refuses.
fn skip_balanced(
    mut characters: impl Iterator<Item = (usize, char)>,
    open: &str,
    close: &str,
    goes_on: impl Fn(char) -> bool,
) -> Option<usize> {
    let mut depth = 0;
    let stop = characters.find(|&(_, c)| {
        depth += i32::from(open.contains(c)) - i32::from(close.contains(c));
        depth <= 0 && !goes_on(c)
    });
    stop.map(|(at, _)| at)
}

/// Replaces comments and the insides of strings with as many bytes of space.
pub(super) fn blank(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(['"', '\'', '`', '/']) {
        code += &rest[..start];
        rest = &rest[start..];
        let (kept, end) = if rest.starts_with("//") {
            (0, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (0, comment.find("*/").map_or(rest.len(), |at| at + 4))
        } else {
            (1, string_length(rest).unwrap_or(1))
        };
        code += &rest[..kept];
        code.extend(
            rest[kept..end]
                .bytes()
                .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
        );
        rest = &rest[end..];
    }
    code + rest
}

fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let quote = bytes
        .next()
        .map(|first| first.1)
        .filter(|&first| first != b'/')?;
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
pub(super) fn function_body(text: &str) -> String {
    let code = blank(&text[..text.floor_char_boundary(LONGEST_BODY)]);
    let Some(open) = skip_balanced(code.char_indices(), "(", ")", |c| c != '{' && c != '>') else {
        return String::new();
    };
    let rest = code[open..].trim_start_matches('>').trim_start();
    let length = match rest.strip_prefix('{') {
        Some(block) => closing(block).map(|at| at + 1),
        None => rest.find([';', '\n']),
    };
    let head = code[..code.len() - rest.len()]
        .chars()
        .map(|c| if c == '\n' { c } else { ' ' });
    head.chain(rest[..length.unwrap_or(rest.len())].chars())
        .collect()
}

/// The offset of the brace that closes the block that `text` is inside.
fn closing(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })
}

/// The start of a script's code.
pub(super) fn top_level(text: &str) -> String {
    blank(&text[..text.floor_char_boundary(LONGEST_BODY)])
}

pub(super) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_identifier_part(c))
        .filter(|word| !word.is_empty())
}

pub(super) fn has_word(code: &str, word: &str) -> bool {
    words(code).any(|found| found == word)
}

/// The offsets at which `word` stands as a whole word.
pub(super) fn occurrences<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    let starts = code.match_indices(word).map(|(at, _)| at);
    starts.filter(move |&at| {
        !word.is_empty()
            && !code[..at].ends_with(is_identifier_part)
            && !code[at + word.len()..].starts_with(is_identifier_part)
    })
}

/// Whether `word (` stands in the code, other than as a method.
pub(super) fn has_construct(code: &str, word: &str) -> bool {
    occurrences(code, word).any(|at| {
        !code[..at].ends_with('.') && code[at + word.len()..].trim_start().starts_with('(')
    })
}

/// Whether the code has a variable of this name of its own.
pub(super) fn declares(code: &str, name: &str) -> bool {
    occurrences(code, name).any(|at| {
        let statement = code[..at]
            .rsplit([';', '\n', '('])
            .next()
            .unwrap_or_default()
            .trim();
        let keyword = leading_identifier(statement);
        matches!(keyword, "const" | "let" | "var")
            && (statement == keyword || statement.ends_with(','))
    })
}

/// The expression that `text` begins with.
pub(super) fn first_expression(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        depth < 0 || (depth == 0 && ",;\n".contains(c))
    });
    &text[..end.unwrap_or(text.len())]
}

/// The name, with any dots in it, that `text` ends with.
pub(super) fn last_path(text: &str) -> &str {
    let mut parts = text
        .trim_end()
        .rsplit(|c| !is_identifier_part(c) && c != '.');
    parts.next().unwrap_or_default().trim_start_matches('.')
}

/// Each method call: the text up to its dot, and its name.
pub(super) fn calls(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.match_indices('.').filter_map(|(dot, _)| {
        let name = leading_identifier(&code[dot + 1..]);
        code[dot + 1 + name.len()..]
            .starts_with('(')
            .then(|| (&code[..dot], name))
    })
}

/// Whether a bracket after this code is a literal, and not a block or an index.
fn opens_value(before: &str) -> bool {
    before.ends_with(['=', '(', ',', ':', '[', '?']) || before.ends_with("return")
}

/// What the code makes, if it plainly makes something.
pub(super) fn allocation(code: &str) -> Option<&'static str> {
    let has_literal = |bracket: char| {
        code.match_indices(bracket).any(|(at, _)| {
            let before = code[..at].trim_end();
            opens_value(before)
        })
    };
    let has_method = calls(code)
        .any(|(_, name)| COPYING_METHODS.contains(&name) || ALLOCATING_METHODS.contains(&name));
    let joins_strings = code.contains('`') || (code.contains('+') && code.contains(['"', '\'']));
    [
        (code.contains("..."), "copies"),
        (
            has_literal('{') || has_word(code, "new") || has_word(code, "structuredClone"),
            "objects",
        ),
        (has_literal('['), "arrays"),
        (has_method, "temporary values"),
        (joins_strings, "strings"),
        (
            code.contains("=>") || code.contains("= function") || code.contains("(function"),
            "closures",
        ),
    ]
    .into_iter()
    .find_map(|(found, what)| found.then_some(what))
}

/// Whether the code works out a number.
pub(super) fn calculates(code: &str) -> bool {
    let code = code.replace("++", "").replace("--", "");
    (code.contains(['+', '-', '*', '/']) || code.contains(">>>") || code.contains("Math."))
        && !code.contains(['"', '\'', '`'])
}

pub(super) fn has_bigint(code: &str) -> bool {
    words(code).any(|word| word == "BigInt" || word.strip_suffix('n').and_then(number).is_some())
}

/// Whether the code spells out a value that is not a number.
pub(super) fn has_non_number(code: &str) -> bool {
    code.contains(['"', '\'', '`'])
        || words(code).any(|word| matches!(word, "null" | "undefined" | "true" | "false"))
}

/// The value of a numeric literal.
pub(super) fn number(word: &str) -> Option<f64> {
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

    fn at_bar(line: &str) -> Snippet {
        let (before, after) = line.split_once('¦').unwrap();
        Snippet::new(before, after)
    }

    #[test]
    fn tells_assignments_from_literals() {
        assert_eq!(at_bar("if (a) this.x ¦= 1;").assigned(), Some("this.x"));
        assert_eq!(at_bar("row.¦größe = 1;").assigned(), Some("row.größe"));
        assert_eq!(at_bar("t[n * 50] ¦+= 1").assigned(), Some("t[n * 50]"));
        assert_eq!(at_bar("return ¦{ x: a.b == 1 }").assigned(), None);
        assert_eq!(at_bar("const row ¦= { x: 1 }").assigned(), None);
        assert_eq!(at_bar("a.b ¦=== 1").assigned(), None);
    }

    #[test]
    fn strings_and_comments_allocate_nothing() {
        assert_eq!(
            allocation(at_bar("¦if (a[i] === 'new [') { // x = {}").statement()),
            None
        );
        assert_eq!(allocation("field[i] = { x: 1 }"), Some("objects"));
        assert_eq!(allocation("return [a, b]"), Some("arrays"));
    }

    #[test]
    fn a_body_ends_at_its_own_brace() {
        let body = function_body("({ a } = {}) {\n  if (a) { f('}'); }\n}\nnew Other();");
        assert_eq!(body.lines().nth(1), Some("  if (a) { f('  ); }"));
        assert_eq!(allocation(&body), None);
        assert_eq!(function_body("x => [x];\nnext").trim(), "[x]");
    }
}
