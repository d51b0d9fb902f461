//! What a piece of source text plainly allocates.

use super::snippet::Snippet;
use crate::source::leading_identifier;
use crate::syntax::{self, brackets, opens_literal};

/// Methods that do nothing but make a new array or object.
const COPYING_METHODS: [&str; 9] = [
    "slice",
    "concat",
    "flat",
    "entries",
    "assign",
    "fromEntries",
    "toReversed",
    "toSpliced",
    "structuredClone",
];

/// Methods that do nothing but make a typed array, or a view of one.
const ARRAY_METHODS: [&str; 2] = ["of", "subarray"];

/// Methods that make an array, and also do the work of a callback.
const MAPPING_METHODS: [&str; 4] = ["map", "filter", "flatMap", "from"];

/// Other methods that return a new array, object, string or function.
const ALLOCATING_METHODS: [&str; 16] = [
    "splice",
    "join",
    "create",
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
    "match",
    "exec",
    "alloc",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Made {
    Copies,
    Objects,
    Arrays,
    /// Arrays, buffers and tables that are made empty, for the code to fill.
    Containers,
    /// What a string is split into.
    Pieces,
    /// What a library function returns.
    Results,
    Strings,
    Closures,
    /// Only samples in the allocator show that the code makes anything.
    Unseen,
}

impl Made {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Copies => "copies",
            Self::Objects => "objects",
            Self::Arrays => "arrays",
            Self::Containers => "containers",
            Self::Pieces => "pieces of strings",
            Self::Results => "temporary values",
            Self::Strings => "strings",
            Self::Closures => "closures",
            Self::Unseen => "values",
        }
    }
}

/// What the code makes, if it plainly makes something.
pub(super) fn made_by(code: &str) -> Option<Made> {
    let has_literal = |bracket: char| {
        code.match_indices(bracket)
            .any(|(at, _)| opens_literal(code, at))
    };
    let calls = |methods: &[&str]| syntax::calls(code).any(|call| methods.contains(&call.1));
    if code.contains("...") || calls(&COPYING_METHODS) || lists_object(code) || clones(code) {
        Some(Made::Copies)
    } else if calls(&["split"]) {
        Some(Made::Pieces)
    } else if makes_container(code) {
        Some(Made::Containers)
    } else if has_literal('{') || syntax::has_word(code, "new") {
        Some(Made::Objects)
    } else if has_literal('[') || calls(&ARRAY_METHODS) {
        Some(Made::Arrays)
    } else if calls(&MAPPING_METHODS) || calls(&ALLOCATING_METHODS) {
        Some(Made::Results)
    } else if code.contains('`') || joins_strings(code) {
        Some(Made::Strings)
    } else {
        has_function(code).then_some(Made::Closures)
    }
}

/// What the statement at a site makes. A function that starts before the site is the one it is in.
pub(super) fn made_at(code: &Snippet) -> Option<Made> {
    made_by(code.statement()).filter(|&made| made != Made::Closures || has_function(code.after()))
}

fn makes_container(code: &str) -> bool {
    let is_container = |name: &str| {
        (name.ends_with("Array") && name != "isArray") || matches!(name, "Map" | "Set" | "alloc")
    };
    // A literal with one element at most is the start of a list.
    let starts_list = code.split_once("= [").is_some_and(|(_, rest)| {
        let first = syntax::first_expression(rest);
        rest[first.len()..].starts_with(']')
    });
    syntax::callees(code).any(is_container) || code.contains("Array.from(") || starts_list
}

/// Whether the code makes a typed array or a `Buffer`.
pub(super) fn makes_buffer(code: &str) -> bool {
    let is_typed =
        |name: &str| name.ends_with("Array") && name.contains(|c: char| c.is_ascii_digit());
    syntax::words(code).any(|word| is_typed(word) || matches!(word, "Buffer" | "ArrayBuffer"))
}

fn joins_strings(code: &str) -> bool {
    code.match_indices('+').any(|(at, _)| {
        let right = code[at + 1..].trim_start_matches(['=', ' ']);
        code[..at].trim_end().ends_with(['"', '\'']) || right.starts_with(['"', '\''])
    })
}

fn has_function(code: &str) -> bool {
    ["=>", "= function", "(function"]
        .iter()
        .any(|start| code.contains(start))
        || syntax::has_word(code, "bind")
}

/// A collection's methods of these names make only an iterator.
pub(super) fn lists_object(code: &str) -> bool {
    code.contains("Object.keys") || code.contains("Object.values")
}

fn clones(code: &str) -> bool {
    // A round trip through JSON is a way to copy only if the result is kept.
    let through_json = code.split_once("JSON.parse(JSON.stringify(");
    let is_kept = |before: &str| {
        [" = ", "=> ", "return "]
            .iter()
            .any(|end| before.ends_with(end))
    };
    code.contains("structuredClone(") || through_json.is_some_and(|sides| is_kept(sides.0))
}

/// Whether the site itself makes an object, an array or a copy.
pub(super) fn constructs(code: &Snippet, is_flood: bool) -> bool {
    let (before, after) = (code.before().trim_end(), code.after());
    let is_bracket = after.starts_with(['[', '{']);
    let copies = match leading_identifier(after) {
        "parse" | "stringify" => clones(code.statement()),
        "from" => is_flood && before.ends_with("Array."),
        "keys" | "values" => before.ends_with("Object."),
        name => only_allocates(name, is_flood),
    };
    let takes_rest =
        || is_bracket && syntax::first_expression(after).contains("...") && !before.is_empty();
    before.ends_with("...")
        || after.starts_with("...")
        || after.starts_with("new ")
        || (matches!(leading_identifier(after), "yield" | "return") && returns_new(after))
        || (code.is_call() && (copies || code.argument().starts_with("...")))
        || (is_bracket && opens_literal(code.text(), code.before().len()))
        || (before.ends_with("=>") && after.starts_with("({"))
        || takes_rest()
}

/// Whether the site passes once over a copy that was made for that alone.
pub(super) fn uses_up_copy(code: &Snippet) -> bool {
    let receiver = syntax::last_operand(code.before());
    ["join", "reverse", "includes", "indexOf"].contains(&leading_identifier(code.after()))
        && matches!(made_by(receiver), Some(Made::Copies | Made::Pieces))
        && !receiver.contains("=>")
}

/// Whether a method's time goes into making its result. With a callback, that takes a flood of them.
pub(super) fn only_allocates(method: &str, is_flood: bool) -> bool {
    COPYING_METHODS.contains(&method)
        || ARRAY_METHODS.contains(&method)
        || matches!(method, "split" | "bind")
        || (is_flood && MAPPING_METHODS.contains(&method))
}

/// Whether some code returns or yields something that it makes on the spot.
pub(super) fn returns_new(code: &str) -> bool {
    code.lines().any(line_returns_new)
}

pub(super) fn yields_new(code: &str) -> bool {
    code.lines()
        .any(|line| line.contains("yield ") && line_returns_new(line))
}

fn line_returns_new(code: &str) -> bool {
    [
        "return {",
        "return [",
        "return new ",
        "yield {",
        "yield [",
        "yield new ",
        "=> ({",
        "=> [",
        "=> new ",
    ]
    .iter()
    .any(|start| code.contains(start))
        // An arrow function's body comes without its head.
        || code.trim_start().starts_with("({")
        || returns_copy(code)
        || (code.trim_start().starts_with('[') && code.trim_end().ends_with(']'))
}

/// Whether a line ends by returning the new array that a method makes.
fn returns_copy(code: &str) -> bool {
    let statement = code.trim();
    let result = statement.strip_prefix("return ").unwrap_or(statement);
    let is_result = result.len() < statement.len() || !statement.ends_with(';');
    let call = syntax::as_call(result.trim_end_matches(';'));
    is_result
        && call.is_some_and(|(callee, _)| {
            syntax::last_operand(callee) == callee
                && ["map", "filter", "flatMap", "concat"].contains(&syntax::bare_name(callee))
        })
}

/// The innermost literal that holds an offset, within its statement: where it starts, and what it
/// makes.
pub(super) fn literal_around(code: &str, at: usize) -> Option<(usize, Made)> {
    let (start, bracket) = brackets::backward(&code[..at]).find(|&(at, character)| {
        matches!(character, ';' | '{') || (character == '[' && opens_literal(code, at))
    })?;
    if bracket == ';' || !opens_literal(code, start) {
        return None;
    }
    let inside = brackets::prefix(&code[start + 1..], |c| !"]}".contains(c));
    let spreads = brackets::forward(inside).any(|(at, _)| inside[at..].starts_with("..."));
    let made = match bracket {
        _ if spreads => Made::Copies,
        '{' => Made::Objects,
        _ if !inside.contains(',') => Made::Containers,
        _ => Made::Arrays,
    };
    Some((start, made))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::findings::snippet::at_bar;

    #[test]
    fn strings_comments_and_the_function_itself_allocate_nothing() {
        assert_eq!(made_at(&at_bar("¦if (a[i] === 'new [') { // x = {}")), None);
        assert_eq!(made_at(&at_bar("const half = n => n ¦/ 2;")), None);
        assert_eq!(made_by("field[i] = { x: 1 }"), Some(Made::Objects));
        assert_eq!(
            made_at(&at_bar("¦if (typeof v === 'number') a[i] = v + 1;")),
            None
        );
        assert_eq!(made_at(&at_bar("¦key = 'row' + i;")), Some(Made::Strings));
        assert_eq!(made_by("return [a, b]"), Some(Made::Arrays));
    }

    #[test]
    fn copying_is_construction_and_parsing_is_not() {
        let constructs = |code| constructs(&at_bar(code), false);
        assert!(constructs("const ¦[head, ...tail] = list;"));
        assert!(constructs(
            "const next = JSON.¦parse(JSON.stringify(state))"
        ));
        assert!(constructs("for (const child of Object.¦values(children))"));
        assert!(!constructs("for (const child of children.¦values())"));
        assert!(!constructs("JSON.¦parse(text)"));
        assert!(!constructs("const x = row¦[i];"));
    }

    #[test]
    fn finds_a_literal_over_several_lines() {
        let around = |code: &str| literal_around(&code.replace('¦', ""), code.find('¦').unwrap());
        assert_eq!(
            around("return {\n ...state,\n n: f(a[¦i]),\n};"),
            Some((7, Made::Copies))
        );
        assert_eq!(around("x = [\n ¦f(...a), b]"), Some((4, Made::Arrays)));
        assert_eq!(around("x = { f() { return ¦1; } }"), None);
    }
}
