//! Searches the lines of the user's code that has run, for causes that no event names.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::btree_map::{BTreeMap, Entry};

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::context::Context;
use super::{costs, heaviest};
use crate::profile::*;
use crate::syntax;

/// A program with no more functions is read whole. Of a larger one, each search reads this many.
pub(super) const MOST_FUNCTIONS: usize = 50;
/// How many places of a word are looked at.
const MOST_PLACES: usize = 200;
/// How many functions may start between the start of a function and a word in it.
const MOST_NESTED: usize = 6;

/// A line with the innermost function that holds it, and the part of its code that has run.
pub(super) type Line = (Site, String);

/// The functions that the user could change.
pub(super) struct OwnCode<'a> {
    pub(super) functions: Vec<FunctionId>,
    by_name: OnceCell<FxHashMap<&'a str, Vec<FunctionId>>>,
    lines: OnceCell<Vec<Line>>,
}

impl OwnCode<'_> {
    pub(super) fn new(profile: &Profile) -> Self {
        let functions = profile.functions.ids().filter(|&function| {
            profile.is_own(function)
                // The function that sets a class's fields has no text of its own.
                && !profile.functions[function].name.starts_with('<')
                // Generated code may be vast, and has no line that the user could change.
                && !profile.script_of(function).is_some_and(Script::is_generated)
        });
        Self {
            functions: functions.collect(),
            by_name: OnceCell::new(),
            lines: OnceCell::new(),
        }
    }
}

impl Context<'_> {
    /// All the lines of a small program.
    pub(super) fn own_lines(&self) -> Option<&[Line]> {
        let OwnCode {
            functions, lines, ..
        } = &self.own_code;
        (functions.len() <= MOST_FUNCTIONS)
            .then(|| &**lines.get_or_init(|| self.read_lines(functions)))
    }

    /// The user's functions that this name calls.
    pub(super) fn functions_named(&self, name: &str) -> &[FunctionId] {
        let by_name = self.own_code.by_name.get_or_init(|| {
            let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for &id in &self.own_code.functions {
                by_name.entry(self.bare_name(id)).or_default().push(id);
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The lines whose text has one of `words`, and maybe others. Of a large program, only the
    /// hottest functions that have them are read.
    pub(super) fn lines_near(&self, words: &[&str]) -> Cow<'_, [Line]> {
        if let Some(lines) = self.own_lines() {
            return lines.into();
        }
        let mut by_script: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &id in &self.own_code.functions {
            let script = self.profile.functions[id].script;
            by_script.entry(script).or_default().push(id);
        }
        let mut near: Vec<_> = by_script
            .into_values()
            .flat_map(|functions| self.holders_of(words, &functions))
            .collect();
        near.sort_by_cached_key(|&id| Reverse(costs::weight(self.costs.of(id)) as u64));
        near.truncate(MOST_FUNCTIONS);
        self.read_lines(&near).into()
    }

    /// Those functions of one script in whose text one of `words` stands.
    fn holders_of(&self, words: &[&str], functions: &[FunctionId]) -> Vec<FunctionId> {
        let script = self.profile.functions[functions[0]].script;
        let text = script.and_then(|script| self.text_of_script(script));
        let text = text.unwrap_or_default();
        let places = words
            .iter()
            .flat_map(|word| memmem::find_iter(text.as_bytes(), word));
        let places: Vec<_> = places.take(MOST_PLACES).collect();
        if places.is_empty() {
            return Vec::new();
        }
        let start = |&id| Some((text.len() - self.text_from(id)?.len(), id));
        let mut starts: Vec<_> = functions.iter().filter_map(start).collect();
        starts.sort_unstable();
        let holders = places.into_iter().filter_map(|at| {
            let before = &starts[..starts.partition_point(|start| start.0 <= at)];
            let mut nearest = before.iter().rev().take(MOST_NESTED);
            nearest.find(|&&(start, id)| at < start + self.code_of(id).len())
        });
        let mut holders: Vec<_> = holders.map(|holder| holder.1).collect();
        holders.sort_unstable();
        holders.dedup();
        holders
    }

    /// The hottest line that has one of `words` and `fits`. V8 names no line for a change of shape
    /// that a library function made.
    pub(super) fn hottest_line(
        &self,
        words: &[&str],
        fits: impl Fn(Site, &str) -> bool,
    ) -> Option<Site> {
        let lines = self.lines_near(words);
        let fitting = lines.iter().filter(|(site, code)| {
            words.iter().any(|word| code.contains(word)) && fits(*site, code)
        });
        heaviest(fitting.map(|&(site, _)| (site, self.costs.on_line(site)))).map(|line| line.0)
    }

    pub(super) fn hottest_call(&self, calls: &[&str]) -> Option<Site> {
        self.hottest_line(calls, |_, _| true)
    }

    pub(super) fn read_lines(&self, functions: &[FunctionId]) -> Vec<Line> {
        let profile = self.profile;
        let mut functions = functions.to_vec();
        functions.sort_by_key(|&id| (profile.functions[id].line, profile.functions[id].column));
        let mut lines = BTreeMap::new();
        for function in functions {
            let own = syntax::without_functions(self.code_of(function));
            for ((site, whole), own) in self.body(function).zip(own.lines()) {
                match lines.entry((profile.functions[function].script, site.line)) {
                    Entry::Vacant(entry) => drop(entry.insert((site, own.to_owned(), whole))),
                    Entry::Occupied(_) if own.trim().is_empty() => {}
                    Entry::Occupied(mut entry) => {
                        let (owner, ran, all) = entry.get_mut();
                        // A function's first line is given from where the function starts.
                        let indent = own.len() - own.trim_start().len();
                        let start = self.indent(site) + indent;
                        let own = own.trim();
                        match ran.is_ascii() && start + own.len() <= ran.len() {
                            true => ran.replace_range(start..start + own.len(), own),
                            false => (*all).clone_into(ran),
                        }
                        // A callback that shares a line with its caller leaves the line to that.
                        let [words, all] = [own, *all].map(|code| syntax::words(code).count());
                        if words > 0 && (!self.is_anonymous(function) || 2 * words >= all) {
                            *owner = site;
                        }
                    }
                }
            }
        }
        lines
            .into_values()
            .map(|(site, ran, _)| (site, ran))
            .collect()
    }
}
