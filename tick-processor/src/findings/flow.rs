//! Where the value of a name comes from, read from the source.
//!
//! Names are matched by spelling: within the function if it declares them, and otherwise throughout
//! the user's scripts. That is enough to follow a constant through fields and parameters.

use super::context::Context;
use super::syntax::{self, first_expression};
use super::{brackets, creation};
use crate::profile::*;
use crate::source::{is_identifier_part, leading_identifier};

const MOST_SCRIPTS: usize = 100;
/// A name with more sources than this is too common to tell anything.
const MOST_SOURCES: usize = 12;

pub(super) struct Flow<'c> {
    body: String,
    scripts: Vec<&'c str>,
}

impl<'c> Flow<'c> {
    /// For the names that `function` uses.
    pub(super) fn new(context: &'c Context, function: FunctionId) -> Self {
        let profile = context.profile;
        let home = profile.functions[function].script;
        let others = profile
            .scripts
            .iter()
            .filter(|&(id, script)| Some(id) != home && script.origin == Origin::Own);
        let scripts = home.into_iter().chain(others.map(|(id, _)| id));
        let lines = context.body(function).into_iter().map(|line| line.1);
        Self {
            body: lines.collect::<Vec<_>>().join("\n"),
            scripts: scripts
                .filter_map(|script| context.code_of_script(script))
                .take(MOST_SCRIPTS)
                .collect(),
        }
    }

    /// The expressions that are assigned or passed to a variable or property of this name.
    pub(super) fn sources<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let sources: Vec<_> = if syntax::declares(&self.body, name) {
            assigned(&self.body, name).collect()
        } else {
            let in_script = |text| assigned(text, name).chain(self.passed(text, name));
            self.scripts
                .iter()
                .flat_map(|text| in_script(text))
                .collect()
        };
        match sources.len() {
            ..=MOST_SOURCES => sources,
            _ => Vec::new(),
        }
    }

    /// The expressions that are pushed to, or stored in, an array of this name.
    pub(super) fn elements<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let uses = self.scripts.iter().flat_map(|script| {
            syntax::occurrences(script, name).map(|at| &script[at + name.len()..])
        });
        let stored = uses.filter_map(|rest| {
            let by_index = || {
                let index = rest.strip_prefix('[')?;
                index[first_expression(index).len()..].strip_prefix("] = ")
            };
            rest.strip_prefix(".push(").or_else(by_index)
        });
        stored.map(first_expression).take(MOST_SOURCES).collect()
    }

    /// The expressions that the functions of this name return.
    pub(super) fn results(&self, name: &str) -> Vec<String> {
        let heads = self.scripts.iter().flat_map(|script| {
            syntax::occurrences(script, name).map(|at| &script[at + name.len()..])
        });
        let definitions = heads.filter_map(|rest| {
            let head = rest.strip_prefix(" = ").unwrap_or(rest);
            let head = head.strip_prefix("function").unwrap_or(head).trim_start();
            let parameters = brackets::prefix(head, |c| c == '(' || is_identifier_part(c));
            let after = head[parameters.len()..].trim_start();
            let is_defined =
                after.starts_with('{') || after.starts_with("=>") || after.starts_with(": number");
            (is_defined && !parameters.is_empty()).then(|| syntax::function_body(head))
        });
        let results = definitions.take(MOST_SOURCES).flat_map(|body| {
            let returned = body.split("return ").skip(1).map(first_expression);
            match body.trim_start().starts_with('{') {
                true => returned.map(str::to_owned).collect(),
                false => vec![body.trim().to_owned()],
            }
        });
        results.collect()
    }

    /// What the function multiplies a variable by, with `*=`.
    pub(super) fn factors<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        syntax::occurrences(&self.body, name).filter_map(move |at| {
            let value = self.body[at + name.len()..]
                .trim_start()
                .strip_prefix("*=")?;
            Some(first_expression(value))
        })
    }

    /// Whether a value is worked out, here or where its variable is set.
    pub(super) fn is_calculated(&self, value: &str) -> bool {
        let is_number = |code: &str| {
            syntax::calculates(code)
                && !code.trim_start().starts_with(['{', '['])
                && creation::made_by(code).is_none()
        };
        if value.trim_start().starts_with(['{', '[']) {
            return false;
        }
        let mut branches = value.rsplit('?').next().unwrap_or(value).split(':');
        is_number(value)
            || branches.any(|name| self.sources(name.trim()).into_iter().any(is_number))
    }

    /// Whether a name stands for a plain object that was made for it, here or by a caller.
    pub(super) fn is_table(&self, name: &str) -> bool {
        let is_made = |code: &str| {
            let code = code.trim_start();
            code.starts_with('{') || code.starts_with("Object.")
        };
        let mut sources = self.sources(name).into_iter();
        sources.any(|code| is_made(code) || self.sources(code.trim()).into_iter().any(is_made))
    }

    /// The arguments for the parameters of this name in `text`.
    fn passed<'a>(&'a self, text: &'a str, name: &'a str) -> Vec<&'a str> {
        let parameters = syntax::occurrences(text, name).filter_map(|at| parameter(text, at));
        let arguments = parameters.flat_map(|(callee, index)| {
            self.scripts.iter().flat_map(move |script| {
                syntax::occurrences(script, callee).filter_map(move |at| {
                    let mut list = script[at + callee.len()..].strip_prefix('(')?;
                    for _ in 0..index {
                        list = list[first_expression(list).len()..].strip_prefix(',')?;
                    }
                    Some(first_expression(list))
                })
            })
        });
        arguments
            .filter(|argument| !argument.contains(':'))
            .collect()
    }
}

/// The values after `name =` and `name: type =`, a value after `name:`, and a loop's `name <`.
fn assigned<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    syntax::occurrences(text, name).filter_map(move |at| {
        let mut rest = text[at + name.len()..].trim_start();
        if let Some(after) = rest.strip_prefix(':').map(str::trim_start) {
            let value = first_expression(after);
            let is_type = value.contains(" = ") || value.trim().chars().all(char::is_lowercase);
            if !is_type {
                return Some(value);
            }
            rest = after[leading_identifier(after).len()..].trim_start();
        }
        if let Some(limit) = rest.strip_prefix("<= ").or(rest.strip_prefix("< ")) {
            let bound = first_expression(limit);
            return limit[bound.len()..].starts_with(';').then_some(bound);
        }
        let value = rest.strip_prefix('=').or(rest.strip_prefix("+="))?;
        (!value.starts_with(['=', '>'])).then(|| first_expression(value))
    })
}

/// If the name at `at` is a parameter: the name by which its function is called, and its position.
fn parameter(text: &str, at: usize) -> Option<(&str, usize)> {
    let open = text[..at].rfind(['(', ')', ';', '{', '}'])?;
    let earlier = text[open..at].strip_prefix('(')?;
    let after = text[at..].split_once(')')?.1.trim_start();
    if !after.starts_with(['{', ':']) && !after.starts_with("=>") {
        return None;
    }
    let head = text[..open].trim_end_matches([' ', '=']);
    let callee = match head.rsplit(|c| !is_identifier_part(c)).next()? {
        "" | "if" | "for" | "while" | "switch" | "function" => return None,
        "constructor" => leading_identifier(head.rsplit_once("class ")?.1),
        name => name,
    };
    Some((callee, earlier.matches(',').count()))
}

#[cfg(test)]
impl<'c> Flow<'c> {
    pub(super) fn of_script(script: &'c str) -> Self {
        Self {
            body: String::new(),
            scripts: vec![script],
        }
    }
}
