//! Where the value of a name comes from, read from the source.
//!
//! A variable is looked for in its scope. Properties, functions and imports are matched by spelling
//! throughout the user's scripts. Every expression is a slice of its script, so it tells its place.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::creation;
use super::outline::{Definition, Outline};
use crate::profile::*;
use crate::source::{is_identifier_part, leading_identifier};
use crate::syntax::{self, brackets, first_expression};

/// How much of the other scripts is read. Each name that is traced is searched for in all of it.
const MOST_BYTES: usize = 300_000;
/// A name with more sources than this is too common to tell anything.
const MOST_SOURCES: usize = 16;

/// Methods that call a function with each element first.
const VISITORS: [&str; 9] = [
    "forEach",
    "map",
    "filter",
    "some",
    "every",
    "find",
    "findIndex",
    "flatMap",
    "sort",
];

/// One way in which a name gets a value.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Value(&'a str),
    /// It is an element of this collection.
    Among(&'a str),
    /// It is a collection, and this is put in it.
    Element(&'a str),
    /// As in `total += step`.
    Added(&'a str),
    Multiplied(&'a str),
    /// As in `hash %= size`.
    Remainder(&'a str),
    /// As in `hash &= mask`.
    Reduced,
}

pub(super) struct Flow<'c> {
    /// The first is the script of the site.
    scripts: Vec<&'c Outline>,
    /// Where code that is a copy, and so does not tell its place, is taken to be.
    home: usize,
    traced: RefCell<FxHashMap<Name, Vec<Source<'c>>>>,
}

/// What a path stands for, wherever it is written.
#[derive(PartialEq, Eq, Hash)]
enum Name {
    Property(String),
    /// With the address of the body that declares it.
    Variable(String, Option<*const u8>),
}

impl<'c> Flow<'c> {
    /// For the names that are used at a site.
    pub(super) fn new(context: &'c Context, site: Site) -> Self {
        let profile = context.profile;
        let (script, home) = context.surroundings(site);
        let others = profile.scripts.iter().filter(|&(id, script)| {
            Some(id) != profile.functions[site.function].script && script.origin == Origin::Own
        });
        let others = others.filter_map(|(id, _)| context.outline(id));
        let mut bytes = 0;
        let scripts = [script].into_iter().chain(others.take_while(|other| {
            bytes += other.code.len();
            bytes <= MOST_BYTES
        }));
        Self {
            scripts: scripts.collect(),
            home,
            traced: RefCell::default(),
        }
    }

    fn place(&self, text: &str) -> (&'c Outline, usize) {
        let mut scripts = self.scripts.iter();
        let found = scripts.find_map(|&script| Some((script, script.offset(text)?)));
        found.unwrap_or((self.scripts[0], self.home))
    }

    /// The function that declares the variable at the start of a path.
    pub(super) fn owner(&self, path: &str) -> Option<Definition<'c>> {
        let (script, at) = self.place(path);
        script.owner(leading_identifier(path), at)
    }

    /// The text before and after each use of a name, anywhere.
    fn uses<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'c str, &'c str)> + 'a {
        self.scripts.iter().flat_map(move |&script| {
            let code = &*script.code;
            syntax::occurrences(code, name).map(move |at| (&code[..at], &code[at + name.len()..]))
        })
    }

    /// What gives a value to a variable such as `size`, or to a property such as `this.size`.
    pub(super) fn sources(&self, path: &str) -> Vec<Source<'c>> {
        let name = syntax::bare_name(path);
        if name.is_empty() || !name.chars().all(is_identifier_part) {
            return Vec::new();
        }
        let is_variable = name.len() == path.len();
        let owner = self.owner(name).filter(|_| is_variable);
        let key = match is_variable {
            true => Name::Variable(name.to_owned(), owner.map(|owner| owner.body.as_ptr())),
            false => Name::Property(name.to_owned()),
        };
        let mut traced = self.traced.borrow_mut();
        let sources = traced
            .entry(key)
            .or_insert_with(|| self.trace(name, is_variable, owner));
        sources.clone()
    }

    fn trace(
        &self,
        name: &str,
        is_variable: bool,
        owner: Option<Definition<'c>>,
    ) -> Vec<Source<'c>> {
        let parameter = owner.and_then(|owner| Some((owner, owner.parameter(name)?)));
        let mut is_property = !is_variable;
        let mut sources = Vec::new();
        if let Some((owner, (index, text))) = parameter {
            is_property = text.starts_with('{');
            if !is_property {
                sources = self.arguments(&owner, index);
            }
        }
        let start = |owner: Option<Definition>| owner.map(|owner| owner.body.as_ptr());
        let is_in_reach = |after: &str| {
            owner.is_none_or(|owner| {
                (owner.parameters.as_ptr()..=owner.body.as_bytes().as_ptr_range().end)
                    .contains(&after.as_ptr())
            })
        };
        let is_same_variable = |before: &str, after| {
            !before.ends_with('.')
                && is_in_reach(after)
                && start(self.owner_at(name, after)) == start(owner)
        };
        let uses: Vec<_> = self.uses(name).collect();
        is_property = is_property
            || uses
                .iter()
                .any(|&(before, after)| unpacks(before, after) && is_same_variable(before, after));
        for (before, after) in uses {
            if sources.len() > MOST_SOURCES {
                break;
            }
            let is_key = before.trim_end().ends_with(['{', ',']) && after.starts_with(':');
            let is_field = || self.owner_at(name, after).is_none();
            if is_property && is_shorthand(before, after) {
                let code = &self.place(after).0.code;
                sources.push(Source::Value(
                    &code[before.len()..before.len() + name.len()],
                ));
            } else if is_key && is_property {
                sources.push(Source::Value(first_expression(&after[1..])));
            } else if let Some(source) = source_at(before, after)
                && ((is_property && (before.ends_with('.') || is_field()))
                    || (is_variable && is_same_variable(before, after)))
            {
                sources.push(source);
            }
        }
        match sources.len() {
            ..=MOST_SOURCES => sources,
            _ => Vec::new(),
        }
    }

    fn owner_at(&self, name: &str, place: &str) -> Option<Definition<'c>> {
        let (script, at) = self.place(place);
        script.owner(name, at.saturating_sub(1))
    }

    /// The whole values among the sources of a path.
    pub(super) fn values(&self, path: &str) -> impl Iterator<Item = &'c str> + use<'c> {
        let sources = self.sources(path.trim()).into_iter();
        sources.filter_map(|source| match source {
            Source::Value(value) => Some(value.trim()),
            _ => None,
        })
    }

    /// What a function is given as one of its parameters.
    fn arguments(&self, function: &Definition<'c>, index: usize) -> Vec<Source<'c>> {
        let visited = |(callee, _): (&'c str, &'c str)| {
            let (collection, method) = callee.rsplit_once('.')?;
            let fits =
                (VISITORS.contains(&method) && index == 0) || (method == "reduce" && index == 1);
            fits.then_some(Source::Among(collection))
        };
        let calls = self.uses(function.name).filter_map(|(before, after)| {
            let Some(list) = after.strip_prefix('(') else {
                return syntax::enclosing_call(before).and_then(visited);
            };
            let list = brackets::prefix(list, |c| c != ')');
            let is_head = list.as_ptr() == function.parameters.as_ptr();
            syntax::items(list)
                .nth(index)
                .filter(|_| !is_head)
                .map(Source::Value)
        });
        // The index in `Array.from({ length }, (_, index) => …)` is less than that length.
        let length = |(callee, list): (&'c str, &'c str)| {
            let (_, length) = list.split_once("length:")?;
            (index == 1 && callee.ends_with(".from"))
                .then(|| Source::Value(first_expression(length)))
        };
        calls
            .chain(
                function
                    .passed_to()
                    .and_then(|call| visited(call).or(length(call))),
            )
            .collect()
    }

    /// The expressions that a function returns. It is given by its name or written out.
    pub(super) fn results(&self, function: &str) -> Vec<&'c str> {
        let function = function.trim();
        let name = syntax::bare_name(function);
        if !name.is_empty() && name.chars().all(is_identifier_part) {
            let all = self
                .scripts
                .iter()
                .filter(|script| script.code.contains(name))
                .flat_map(|script| script.definitions());
            let named = all.filter(|definition| definition.name == name);
            return named
                .take(MOST_SOURCES)
                .flat_map(|definition| definition.results())
                .collect();
        }
        let (script, at) = self.place(function);
        let written = script.around(at).next();
        written
            .map(|definition| definition.results())
            .unwrap_or_default()
    }

    /// Whether a value is worked out, here or where its variable is set.
    pub(super) fn is_calculated(&self, value: &str) -> bool {
        const MOST_CALLS: usize = 3;
        if value.trim_start().starts_with(['{', '[']) {
            return false;
        }
        let is_number = |code: &str| self.gives_number(code, MOST_CALLS);
        let is_traced = |code: &str| match syntax::as_call(code.trim()) {
            Some(_) => is_number(code),
            None => self
                .sources(code.trim())
                .into_iter()
                .any(|source| match source {
                    Source::Value(value) => is_number(value),
                    Source::Added(_) | Source::Multiplied(_) => true,
                    Source::Among(_)
                    | Source::Element(_)
                    | Source::Remainder(_)
                    | Source::Reduced => false,
                }),
        };
        let mut branches = value.rsplit('?').next().unwrap_or(value).split(':');
        is_number(value) || branches.any(is_traced)
    }

    /// What is worked out in a call's arguments says nothing of its result, so this many calls are
    /// followed.
    fn gives_number(&self, code: &str, calls: usize) -> bool {
        let code = code.trim();
        let results = syntax::as_call(code).map(|(callee, _)| self.results(callee));
        match results.filter(|results| !results.is_empty()) {
            Some(results) => {
                let mut results = results.into_iter();
                calls > 0 && results.any(|result| self.gives_number(result, calls - 1))
            }
            None => {
                syntax::calculates(code)
                    && !code.starts_with(['{', '['])
                    && creation::made_by(code).is_none()
            }
        }
    }

    /// Whether a path stands for a plain object that was made for it, here or by a caller.
    pub(super) fn is_table(&self, path: &str) -> bool {
        let is_made = |code: &str| code.starts_with('{') || code.starts_with("Object.");
        self.values(path)
            .any(|code| is_made(code) || self.values(code).any(is_made))
    }
}

/// Whether a name stands alone between braces, as in `{ a, name }`.
fn is_alone_in_braces(before: &str, after: &str) -> bool {
    before.trim_end().ends_with(['{', ','])
        && after.trim_start().starts_with([',', '}', '='])
        && brackets::backward(before)
            .find(|found| "([{;".contains(found.1))
            .is_some_and(|found| found.1 == '{')
}

/// The text after the braces that hold a place.
fn after_braces(after: &str) -> &str {
    let rest = &after[brackets::prefix(after, |c| c != '}').len()..];
    rest.trim_start_matches('}').trim_start()
}

/// Whether a name is taken out of an object, as in `const { name } = row`.
fn unpacks(before: &str, after: &str) -> bool {
    is_alone_in_braces(before, after)
        && ["= ", "of "]
            .iter()
            .any(|next| after_braces(after).starts_with(next))
}

fn is_shorthand(before: &str, after: &str) -> bool {
    is_alone_in_braces(before, after)
        && !after.trim_start().starts_with('=')
        && !unpacks(before, after)
}

/// What the code after a name gives to it.
fn source_at<'a>(before: &'a str, after: &'a str) -> Option<Source<'a>> {
    let mut rest = after.trim_start();
    if let Some(typed) = rest.strip_prefix(':').map(str::trim_start) {
        rest = typed[leading_identifier(typed).len()..].trim_start_matches(['[', ']', ' ']);
    }
    let is_in_pattern = before.trim_end().ends_with(['[', ',']) && rest.starts_with([',', ']']);
    if is_in_pattern {
        let after =
            rest[brackets::prefix(rest, |c| !")]};".contains(c)).len()..].strip_prefix(']')?;
        let whole = after.strip_prefix(" of ").or(after.strip_prefix(" = "))?;
        return Some(Source::Among(first_expression(whole)));
    }
    let value = |start: &str| rest.strip_prefix(start).map(first_expression);
    if let Some(limit) = rest.strip_prefix("<= ").or(rest.strip_prefix("< ")) {
        let bound = first_expression(limit);
        let is_loop = before.trim_end().ends_with(';') && limit[bound.len()..].starts_with(';');
        return is_loop.then_some(Source::Value(bound));
    }
    let by_index = || {
        let index = rest.strip_prefix('[')?;
        let operator = index[first_expression(index).len()..].strip_prefix("] ")?;
        match source_at("", operator)? {
            Source::Value(value) => Some(Source::Element(value)),
            other => Some(other),
        }
    };
    let by_method = || [".push(", ".add(", ".fill("].into_iter().find_map(value);
    let assigned = || value("=").filter(|value| !value.starts_with(['=', '>']));
    assigned()
        .map(Source::Value)
        .or_else(|| value("of ").map(Source::Among))
        .or_else(|| value("+=").map(Source::Added))
        .or_else(|| value("*=").map(Source::Multiplied))
        .or_else(|| value("%=").map(Source::Remainder))
        .or_else(|| {
            ["&=", "|=", "-=", ">>>="]
                .into_iter()
                .find_map(value)
                .map(|_| Source::Reduced)
        })
        .or_else(|| by_method().map(Source::Element))
        .or_else(by_index)
}

#[cfg(test)]
impl Flow<'static> {
    /// For code at the first `place` in a script.
    pub(super) fn of_script(script: &str, place: &str) -> Self {
        Self {
            scripts: vec![Box::leak(Box::new(Outline::new(script.to_owned())))],
            home: script.find(place).unwrap(),
            traced: RefCell::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::findings::magnitude;

    const TOKENS: &str = "a|é|f|.| |\n|,|;|:|(|)|[|]|{|}|=>| = | += | * |%|?| of |\
        const |function |return |constructor|class |.map(|.push(|): |7";

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn values_are_slices_of_the_script_however_broken_it_is(
            tokens in prop::collection::vec(prop::sample::select(TOKENS.split('|').collect::<Vec<_>>()), 1..40),
        ) {
            let script = tokens.concat();
            let flow = Flow::of_script(&script, "");
            for word in syntax::words(&flow.scripts[0].code) {
                magnitude::of(&flow, word);
                for value in flow.values(word).chain(flow.results(word)) {
                    prop_assert!(value.is_empty() || flow.scripts[0].offset(value).is_some());
                }
            }
        }
    }
}
