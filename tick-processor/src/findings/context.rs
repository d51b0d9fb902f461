//! What every detector reads, and the words that they share.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::FEWEST_SAMPLES;
use super::allocators::AllocatingLine;
use super::costs::Costs;
use super::creation::{self, Made};
use super::outline::Outline;
use super::own_code::OwnCode;
use super::snippet::Snippet;
use super::turnover::Turnover;
use crate::profile::*;
use crate::source::{LARGEST_SCRIPT, Source, Sources};
use crate::syntax;

/// A longer name, such as a minifier's or a generated one, is cut.
const LONGEST_NAME: usize = 60;
/// Bytes for each nanosecond of CPU time: 1 GB a second.
const FLOOD_RATE: f64 = 1.0;

pub(super) struct Context<'a> {
    pub(super) profile: &'a Profile,
    pub(super) costs: Costs,
    pub(super) turnover: Option<Turnover>,
    sources: Sources<'a>,
    outlines: Table<ScriptId, OnceCell<Outline>>,
    bodies: Table<FunctionId, OnceCell<Box<Outline>>>,
    pub(super) own_code: OwnCode<'a>,
    pub(super) allocating: OnceCell<Vec<AllocatingLine>>,
    ics: FxHashMap<FunctionId, Vec<&'a IcSite>>,
    deopts: FxHashMap<FunctionId, Vec<&'a Deopt>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(profile: &'a Profile) -> Self {
        let mut context = Self {
            profile,
            costs: Costs::new(profile),
            turnover: Turnover::of(profile),
            sources: Sources::new(profile, Source::restyled),
            outlines: profile.scripts.ids().map(|_| OnceCell::new()).collect(),
            bodies: profile.functions.ids().map(|_| OnceCell::new()).collect(),
            own_code: OwnCode::new(profile),
            allocating: OnceCell::new(),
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

    /// Whether the program allocates so fast that copying is mostly allocating.
    pub(super) fn is_flooded(&self) -> bool {
        self.turnover
            .is_some_and(|turnover| turnover.rate(self) >= FLOOD_RATE)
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

    /// Whether samples are so few that the source is not worth reading for them.
    pub(super) fn is_trifling(&self, weight: Weight) -> bool {
        weight < self.costs.program / 200.0
    }

    pub(super) fn is_runtime(&self, function: FunctionId) -> bool {
        self.profile
            .script_of(function)
            .is_none_or(|script| script.origin == Origin::Runtime)
    }

    /// The code around a site. It is empty where the line or the source is unknown.
    pub(super) fn code(&self, site: Site) -> Snippet {
        let sides = self.sources.around(site).zip(self.sources.onward(site));
        sides.map_or_else(Snippet::default, |((before, _), onward)| {
            Snippet::new(before, onward)
        })
    }

    pub(super) fn text_of_script(&self, script: ScriptId) -> Option<&str> {
        Some(self.sources.of_script(script)?.text())
    }

    /// How many bytes of its line come before a site.
    pub(super) fn indent(&self, site: Site) -> usize {
        self.sources.around(site).map_or(0, |sides| sides.0.len())
    }

    /// A script without the contents of its strings and comments, unless it is a bundle.
    pub(super) fn outline(&self, script: ScriptId) -> Option<&Outline> {
        let text = self.text_of_script(script)?;
        (text.len() <= LARGEST_SCRIPT)
            .then(|| self.outlines[script].get_or_init(|| Outline::new(syntax::blank(text))))
    }

    /// The code in which to trace the names at a site, and the site's offset in it. In a bundle,
    /// that is only its function.
    pub(super) fn surroundings(&self, site: Site) -> (&Outline, usize) {
        self.in_script(site).unwrap_or_else(|| {
            let body = self.outline_of(site.function);
            (body, body.code.len().saturating_sub(1))
        })
    }

    /// The code of a site's script, and the site's offset in it.
    fn in_script(&self, site: Site) -> Option<(&Outline, usize)> {
        let script = self.outline(self.profile.functions[site.function].script?)?;
        let code = &script.code;
        let at = code
            .len()
            .checked_sub(self.sources.onward(self.placed(site))?.len())?;
        Some((script, code.floor_char_boundary(at)))
    }

    /// The same place in the nearest function around it that has a name, if any has. People know a
    /// callback by the function that it is written in.
    pub(super) fn in_named_function(&self, site: Site) -> Site {
        if !self.is_anonymous(site.function) {
            return site;
        }
        let profile = self.profile;
        let start = |function| Some(self.in_script(profile.site_of(function))?.1);
        let Some(inner) = start(site.function) else {
            return site;
        };
        let named = profile.functions.iter().filter(|&(id, function)| {
            function.script == profile.functions[site.function].script
                && !function.name.starts_with(['(', '<'])
                && start(id).is_some_and(|at| at < inner && inner < at + self.code_of(id).len())
        });
        let nearest = named.max_by_key(|(_, function)| (function.line, function.column));
        nearest.map_or(site, |(function, _)| Site {
            function,
            ..self.placed(site)
        })
    }

    /// The name that calls a function, without what it is a property of.
    pub(super) fn bare_name(&self, function: FunctionId) -> &'a str {
        syntax::bare_name(&self.profile.functions[function].name)
    }

    pub(super) fn is_recursive(&self, function: FunctionId) -> bool {
        let (name, code) = (self.bare_name(function), self.code_of(function));
        syntax::has_construct(code, name) || code.contains(&format!("this.{name}("))
    }

    pub(super) fn is_anonymous(&self, function: FunctionId) -> bool {
        // V8 makes up the second for a function that is stored under a computed key.
        matches!(self.bare_name(function), Function::ANONYMOUS | "<computed>")
    }

    /// The literal that a site is part of: its first line, and what it makes.
    pub(super) fn literal_around(&self, site: Site) -> Option<(Site, Made)> {
        let (Outline { code, .. }, at) = site.line.and(self.in_script(site))?;
        let (start, made) = creation::literal_around(code, at)?;
        let first = match code.get(start..at)?.matches('\n').count() as u32 {
            0 => site,
            lines => Site {
                line: Some(site.line?.checked_sub(lines)?),
                column: None,
                ..site
            },
        };
        // A function may itself be a value in a literal.
        let function = self.text_from(site.function)?;
        (code.len() - start <= function.len()).then_some((first, made))
    }

    /// A site's line as it is written, strings and all.
    pub(super) fn text_of_line(&self, site: Site) -> &str {
        let start = Site {
            column: None,
            ..site
        };
        self.sources.around(start).unwrap_or_default().1
    }

    /// A function's body, without the contents of its strings and comments.
    pub(super) fn code_of(&self, function: FunctionId) -> &str {
        &self.outline_of(function).code
    }

    fn outline_of(&self, function: FunctionId) -> &Outline {
        self.bodies[function].get_or_init(|| Box::new(Outline::new(self.read(function))))
    }

    /// The text of a function's script from the function's start on.
    pub(super) fn text_from(&self, function: FunctionId) -> Option<&str> {
        self.sources.onward(self.profile.site_of(function))
    }

    fn read(&self, function: FunctionId) -> String {
        let text = self.text_from(function).unwrap_or_default();
        match self.is_top_level(function) {
            true => syntax::top_level(text),
            false => syntax::function_body(text),
        }
    }

    /// Each line of a function, with its code.
    pub(super) fn body(&self, function: FunctionId) -> impl Iterator<Item = (Site, &str)> {
        let start = self.profile.site_of(function);
        let lines = self.code_of(function).lines();
        lines
            .zip(start.line.unwrap_or(1)..)
            .map(move |(code, line)| {
                let site = Site {
                    function,
                    line: Some(line),
                    column: start.column.filter(|_| Some(line) == start.line),
                };
                (site, code)
            })
    }

    /// The site, or where its line is unknown, the first line of its function that `fits`.
    pub(super) fn pinned(&self, site: Site, fits: impl Fn(&str) -> bool) -> Site {
        if site.line.is_some() {
            return site;
        }
        let line = self.body(site.function).find(|line| fits(line.1));
        line.map_or(self.placed(site), |line| line.0)
    }

    pub(super) fn is_top_level(&self, function: FunctionId) -> bool {
        &*self.profile.functions[function].name == Function::TOP_LEVEL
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
        let site = self.in_named_function(site);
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
        let [subject, site] = [subject, site].map(|site| self.in_named_function(site));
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
