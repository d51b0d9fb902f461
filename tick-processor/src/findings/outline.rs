//! Where the functions of a script are, and which of them a name belongs to.

use std::cell::OnceCell;
use std::ops::Range;

use crate::source::{is_identifier_part, leading_identifier};
use crate::syntax::{self, brackets, first_expression};

/// The text of one function. All parts are slices of its script.
#[derive(Clone, Copy)]
pub(super) struct Definition<'c> {
    /// The name that calls it, which for a constructor is its class's. A callback has none.
    pub(super) name: &'c str,
    /// The script up to the function's first word.
    pub(super) before: &'c str,
    pub(super) parameters: &'c str,
    /// A block with its braces, or an arrow function's expression.
    pub(super) body: &'c str,
    own_code: &'c OnceCell<String>,
}

impl<'c> Definition<'c> {
    /// The position and the text of the parameter that binds `name`.
    pub(super) fn parameter(&self, name: &str) -> Option<(usize, &'c str)> {
        syntax::items(self.parameters)
            .enumerate()
            .find(|(_, text)| {
                let pattern = brackets::prefix(text, |c| c != '=' && c != ':');
                syntax::has_word(pattern, name)
            })
    }

    /// The body without the functions in it.
    fn own_code(&self) -> &'c str {
        self.own_code
            .get_or_init(|| syntax::without_functions(self.body))
    }

    /// The expressions that it returns or yields.
    pub(super) fn results(&self) -> Vec<&'c str> {
        let body = self.body;
        if !body.starts_with('{') {
            return vec![body];
        }
        let own = self.own_code();
        let starts = ["return", "yield"]
            .into_iter()
            .flat_map(|word| syntax::occurrences(own, word).map(|at| at + word.len()));
        starts.map(|at| first_expression(&body[at..])).collect()
    }

    /// If it is an argument: what is called, such as `rows.map`, and the arguments before it.
    pub(super) fn passed_to(&self) -> Option<(&'c str, &'c str)> {
        syntax::enclosing_call(self.before)
    }
}

/// Where the parts of a [`Definition`] are.
struct Extent {
    name: Range<usize>,
    start: usize,
    parameters: Range<usize>,
    body: Range<usize>,
    own_code: OnceCell<String>,
}

/// A script, or one function of it, without strings and comments.
pub(super) struct Outline {
    pub(super) code: String,
    /// In order, so that each comes after those that hold it.
    extents: OnceCell<Vec<Extent>>,
}

impl Outline {
    pub(super) fn new(code: String) -> Self {
        Self {
            code,
            extents: OnceCell::new(),
        }
    }

    fn extents(&self) -> &[Extent] {
        self.extents.get_or_init(|| {
            let starts = memchr::memchr2_iter(b'{', b'>', self.code.as_bytes());
            let mut all: Vec<_> = starts.filter_map(|at| extent(&self.code, at)).collect();
            all.sort_by_key(|extent| extent.start);
            all
        })
    }

    fn definition<'c>(&'c self, extent: &'c Extent) -> Definition<'c> {
        Definition {
            name: &self.code[extent.name.clone()],
            before: &self.code[..extent.start],
            parameters: &self.code[extent.parameters.clone()],
            body: &self.code[extent.body.clone()],
            own_code: &extent.own_code,
        }
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.extents().iter().map(|extent| self.definition(extent))
    }

    /// Where some text starts, if it is a slice of this script.
    pub(super) fn offset(&self, text: &str) -> Option<usize> {
        Some(span(&self.code, text)?.start).filter(|&start| start < self.code.len())
    }

    /// The functions that hold an offset, innermost first.
    pub(super) fn around(&self, at: usize) -> impl Iterator<Item = Definition<'_>> {
        let extents = self.extents();
        let earlier = &extents[..extents.partition_point(|extent| extent.start <= at)];
        let holding = earlier
            .iter()
            .rev()
            .filter(move |extent| at < extent.body.end);
        holding.map(|extent| self.definition(extent))
    }

    /// The function whose variable `name` is at an offset. `None` for one of the whole script.
    pub(super) fn owner(&self, name: &str, at: usize) -> Option<Definition<'_>> {
        self.around(at).find(|definition| {
            definition.parameter(name).is_some() || syntax::declares(definition.own_code(), name)
        })
    }
}

/// Where `part` is in `code`, if it is a slice of it.
fn span(code: &str, part: &str) -> Option<Range<usize>> {
    let start = part.as_ptr().addr().checked_sub(code.as_ptr().addr())?;
    (start <= code.len()).then(|| start..start + part.len())
}

/// The function whose body follows the brace or the arrow at an offset.
fn extent(code: &str, at: usize) -> Option<Extent> {
    let (head, rest) = code.split_at(at);
    let (head, rest, is_arrow) = match rest.strip_prefix('>') {
        Some(rest) => (head.strip_suffix('=')?.trim_end(), rest.trim_start(), true),
        None if syntax::starts_function(head) || is_constructor(head) => {
            (head.trim_end(), rest, false)
        }
        None => return None,
    };
    if head.ends_with("=>") {
        return None;
    }
    let body = match rest.strip_prefix('{') {
        Some(block) => rest.get(..brackets::prefix(block, |c| c != '}').len() + 2)?,
        None => first_expression(rest),
    };
    let (before, parameters) = match without_result_type(head).strip_suffix(')') {
        Some(inside) => {
            let parameters = brackets::suffix(inside, |c| c != '(');
            (
                inside[..inside.len() - parameters.len()].strip_suffix('(')?,
                parameters,
            )
        }
        None => head.split_at(head.trim_end_matches(is_identifier_part).len()),
    };
    let own_name = match is_arrow {
        true => "",
        false => last_word(before),
    };
    let mut before = before.trim_end();
    for word in [own_name, "*", "function", "async"] {
        before = before.strip_suffix(word).unwrap_or(before).trim_end();
    }
    let name = match own_name {
        "constructor" => leading_identifier(before.rsplit_once("class ")?.1),
        "" | "function" => before.strip_suffix(['=', ':']).map_or("", last_word),
        name => name,
    };
    Some(Extent {
        name: span(code, name).unwrap_or_default(),
        start: before.len(),
        parameters: span(code, parameters)?,
        body: span(code, body)?,
        own_code: OnceCell::new(),
    })
}

fn is_constructor(head: &str) -> bool {
    let call = head.trim_end().strip_suffix(')');
    call.and_then(syntax::enclosing_call)
        .is_some_and(|(callee, _)| callee == "constructor")
}

fn without_result_type(head: &str) -> &str {
    let tail = brackets::suffix(head, |c| is_identifier_part(c) || " []<>|.".contains(c));
    let rest = head[..head.len() - tail.len()].strip_suffix(':');
    rest.filter(|rest| rest.ends_with(')')).unwrap_or(head)
}

fn last_word(text: &str) -> &str {
    let text = text.trim_end();
    &text[text.trim_end_matches(is_identifier_part).len()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: &str = "
        class Grid { constructor(size) { if (size) { run(); } } async *cells({ row }): Cell[] { yield row; } }
        const scale = async (rows, by = 2) => rows
          .map(row => row * by);
        exports.sum = function (rows) { let size = 0; rows.forEach(function () { return size; }); return 1; };";

    #[test]
    fn names_functions_of_every_form() {
        let outline = Outline::new(SCRIPT.to_owned());
        let definitions: Vec<_> = outline.definitions().collect();
        let names: Vec<_> = definitions.iter().map(|found| found.name).collect();
        assert_eq!(names, ["Grid", "cells", "scale", "", "sum", ""]);
        assert_eq!(
            definitions[3].passed_to().unwrap().0,
            "rows\n          .map"
        );
        assert_eq!(definitions[4].results(), [" 1"]);
    }

    #[test]
    fn a_name_belongs_to_the_nearest_function_that_binds_it() {
        let outline = Outline::new(SCRIPT.to_owned());
        let owner = |name, place| Some(outline.owner(name, SCRIPT.find(place)?)?.name);
        assert_eq!(owner("by", "by);"), Some("scale"));
        assert_eq!(owner("row", "row; }"), Some("cells"));
        assert_eq!(owner("size", "size; }"), Some("sum"));
        assert_eq!(owner("run", "run()"), None);
    }
}
