//! What every detector reads, and the words that they share.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::costs::Costs;
use super::syntax::{self, Snippet};
use super::{FEWEST_SAMPLES, heaviest};
use crate::profile::*;
use crate::source::Sources;

/// A longer name, such as a minifier's or a generated one, is cut.
const LONGEST_NAME: usize = 60;

pub(super) struct Context<'a> {
    pub(super) profile: &'a Profile,
    pub(super) costs: Costs,
    sources: Sources<'a>,
    own_lines: OnceCell<Vec<(Site, String)>>,
    ics: FxHashMap<FunctionId, Vec<&'a IcSite>>,
    deopts: FxHashMap<FunctionId, Vec<&'a Deopt>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut context = Self {
            profile,
            costs: Costs::new(profile),
            sources: Sources::new(profile),
            own_lines: OnceCell::new(),
            ics: FxHashMap::default(),
            deopts: FxHashMap::default(),
        };
        for ic in profile.ics.iter().flatten() {
            context.ics.entry(ic.site.function).or_default().push(ic);
        }
        for deopt in profile.deopts.iter().flatten() {
            context
                .deopts
                .entry(deopt.site.function)
                .or_default()
                .push(deopt);
        }
        context
    }

    pub(super) fn ics_in(&self, function: FunctionId) -> &[&'a IcSite] {
        self.ics.get(&function).map_or(&[], Vec::as_slice)
    }

    pub(super) fn deopts_in(&self, function: FunctionId) -> &[&'a Deopt] {
        self.deopts.get(&function).map_or(&[], Vec::as_slice)
    }

    /// Whether samples are this share of the program's time, and enough of them to be sure.
    pub(super) fn is_at_least(&self, weight: Weight, share: f64) -> bool {
        weight >= FEWEST_SAMPLES && weight >= share * self.costs.program
    }

    pub(super) fn is_runtime(&self, function: FunctionId) -> bool {
        self.profile
            .script_of(function)
            .is_none_or(|script| script.origin == Origin::Runtime)
    }

    /// The code around a site. It is empty where the line or the source is unknown.
    pub(super) fn code(&self, site: Site) -> Snippet {
        self.sources
            .around(site)
            .map(|(before, after)| Snippet::new(before, after))
            .unwrap_or_default()
    }

    /// A site's line as it is written, strings and all.
    pub(super) fn text_of_line(&self, site: Site) -> &str {
        let start = Site {
            column: None,
            ..site
        };
        self.sources.around(start).unwrap_or_default().1
    }

    /// Each line of a function, with its code.
    pub(super) fn body(&self, function: FunctionId) -> Vec<(Site, String)> {
        let start = self.profile.site_of(function);
        let text = self.sources.onward(start).unwrap_or_default();
        let code = match &*self.profile.functions[function].name {
            Function::TOP_LEVEL => syntax::top_level(text),
            _ => syntax::function_body(text),
        };
        let lines = code
            .lines()
            .zip(start.line.unwrap_or(1)..)
            .map(|(code, line)| {
                let column = start.column.filter(|_| Some(line) == start.line);
                (
                    Site {
                        function,
                        line: Some(line),
                        column,
                    },
                    code.to_owned(),
                )
            });
        lines.collect()
    }

    /// The site, or where its line is unknown, the first line of its function that `fits`.
    pub(super) fn pinned(&self, site: Site, fits: impl Fn(&str) -> bool) -> Site {
        if site.line.is_some() {
            return site;
        }
        let line = self
            .body(site.function)
            .into_iter()
            .find(|line| fits(&line.1));
        line.map_or(self.placed(site), |line| line.0)
    }

    /// Each line of the user's code that has been compiled, with the innermost function that holds it.
    pub(super) fn own_lines(&self) -> &[(Site, String)] {
        self.own_lines.get_or_init(|| self.read_own_lines())
    }

    fn read_own_lines(&self) -> Vec<(Site, String)> {
        const MOST_FUNCTIONS: usize = 500;
        let profile = self.profile;
        // The function that sets a class's fields spans methods that may never have run.
        let is_initializer = |id| {
            let text = self.sources.onward(profile.site_of(id)).unwrap_or_default();
            let name = &*profile.functions[id].name;
            name.starts_with('<') || (text.starts_with("class ") && name != Function::TOP_LEVEL)
        };
        let mut functions: Vec<_> = profile
            .functions
            .ids()
            .filter(|&id| profile.is_own(id) && !is_initializer(id))
            .collect();
        functions.truncate(MOST_FUNCTIONS);
        functions.sort_by_key(|&id| (profile.functions[id].line, profile.functions[id].column));
        let mut lines = BTreeMap::new();
        for (site, code) in functions.into_iter().flat_map(|id| self.body(id)) {
            let key = (profile.functions[site.function].script, site.line);
            let line = lines.entry(key).or_insert((site, code.clone()));
            // A callback that shares a line with its caller leaves the line to that.
            if code.split_whitespace().count() * 2 >= line.1.split_whitespace().count() {
                line.0 = site;
            }
        }
        lines.into_values().collect()
    }

    /// The user's hottest line with one of these calls. V8 names no line for a change of shape
    /// that a library function made.
    pub(super) fn hottest_call(&self, calls: &[&str]) -> Option<Site> {
        let lines = self.own_lines().iter();
        let calling = lines.filter(|(_, code)| calls.iter().any(|call| code.contains(call)));
        heaviest(calling.map(|&(site, _)| (site, self.costs.on_line(site)))).map(|line| line.0)
    }

    /// A site that has at least its function's line.
    pub(super) fn placed(&self, site: Site) -> Site {
        match site.line {
            Some(_) => site,
            None => self.profile.site_of(site.function),
        }
    }

    /// `` `total` (cart.js:31) ``
    pub(super) fn name(&self, site: Site) -> String {
        let name = match &*self.profile.functions[site.function].name {
            Function::TOP_LEVEL => "the top level".to_owned(),
            Function::ANONYMOUS => "an anonymous function".to_owned(),
            name => quoted(name),
        };
        match self.profile.location(self.placed(site)) {
            Some(location) => format!("{name} ({location})"),
            None => name,
        }
    }

    /// Like [`Self::name`], in a sentence that has named `subject` already.
    pub(super) fn name_after(&self, subject: Site, site: Site) -> String {
        match site.line {
            _ if site.function != subject.function => self.name(site),
            Some(line) if site.line != subject.line => format!("line {line}"),
            _ => "it".to_owned(),
        }
    }

    pub(super) fn percent(&self, weight: Weight) -> String {
        match 100.0 * weight / self.costs.total.max(1.0) {
            ..0.95 => "under 1%".to_owned(),
            percent => format!("{percent:.0}%"),
        }
    }
}

pub(super) fn quoted(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("`{}…`", &name[..end]),
        None => format!("`{name}`"),
    }
}

/// `a, b and c`, or `a, b, c and 4 more`. Repeats are left out.
pub(super) fn list(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut items: Vec<_> = items
        .into_iter()
        .filter(|item| seen.insert(item.clone()))
        .collect();
    if items.len() > most + 1 {
        let more = items.split_off(most).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
