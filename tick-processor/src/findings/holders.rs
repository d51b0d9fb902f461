//! Which collection keeps what a function allocates, read from the source of the code that ran.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::syntax;
use crate::profile::*;

/// Methods that store their argument.
const KEEPING_METHODS: [&str; 9] = [
    "push",
    "unshift",
    "set",
    "add",
    "on",
    "once",
    "addListener",
    "addEventListener",
    "subscribe",
];

/// A line that adds to a collection which outlives the call.
pub(super) struct Holder {
    pub(super) site: Site,
    /// Such as `this.history`.
    pub(super) name: String,
    /// It is in the allocating function, or in one that calls that.
    pub(super) is_close: bool,
    /// Code that ran also takes something out of it.
    pub(super) is_emptied: bool,
}

/// Methods that take something out of a collection.
const REMOVING_METHODS: [&str; 7] = [
    "delete",
    "shift",
    "pop",
    "splice",
    "clear",
    "off",
    "removeListener",
];

/// The likeliest holder of what `allocator` makes.
pub(super) fn find(context: &Context, allocator: Option<FunctionId>) -> Option<Holder> {
    let closeness = allocator
        .map(|function| closeness(context, function))
        .unwrap_or_default();
    let mut lines = context.own_lines().to_vec();
    if let Some(function) = allocator.filter(|&function| !context.profile.is_own(function)) {
        lines.extend(context.body(function));
    }
    let mut holders = Vec::new();
    for (site, code) in &lines {
        let Some(name) = collection(context, *site, code) else {
            continue;
        };
        let variable = name.split('.').next().unwrap_or(name);
        let is_local = || {
            context
                .body(site.function)
                .iter()
                .any(|line| syntax::declares(&line.1, variable))
        };
        // The top level's text also holds every function that never ran.
        let is_top_level =
            |site: &Site| &*context.profile.functions[site.function].name == Function::TOP_LEVEL;
        // A collection that grows takes time to move.
        let samples = context.costs.on_line(*site);
        let closeness = closeness.get(&site.function).copied().unwrap_or(0);
        let is_out = match is_top_level(site) {
            true => closeness == 0 && samples == 0.0,
            false => is_local(),
        };
        if is_out {
            continue;
        }
        let mut ran = lines
            .iter()
            .filter(|line| !is_top_level(&line.0) || is_top_level(site));
        let holder = Holder {
            site: *site,
            name: name.to_owned(),
            is_close: closeness > 0,
            is_emptied: ran.any(|line| removes(&line.1, name)),
        };
        holders.push(((closeness, samples as u64), holder));
    }
    let is_alone = holders.len() == 1;
    let best = holders.into_iter().rev().max_by_key(|holder| holder.0)?;
    (is_alone || best.0 > (0, 0)).then_some(best.1)
}

fn removes(code: &str, collection: &str) -> bool {
    let by_method = syntax::calls(code).any(|(before, method)| {
        syntax::last_path(before) == collection && REMOVING_METHODS.contains(&method)
    });
    by_method
        || code.contains(&format!("{collection}.length = "))
        || code.contains(&format!("delete {collection}["))
}

/// 3 for the function itself, 2 for its callers and 1 for theirs.
fn closeness(context: &Context, allocator: FunctionId) -> FxHashMap<FunctionId, u32> {
    let profile = context.profile;
    let mut closeness = FxHashMap::from_iter([(allocator, 3)]);
    for stack in profile
        .stacks
        .ids()
        .filter(|&stack| profile.leaf(stack).function == allocator)
    {
        let callers = profile
            .walk(stack)
            .skip(1)
            .filter(|frame| !context.is_runtime(frame.function));
        for (frame, rank) in callers.zip([2, 1]) {
            let known = closeness.entry(frame.function).or_default();
            *known = rank.max(*known);
        }
    }
    closeness
}

/// The collection that a line adds to, by a method or under a new key.
fn collection<'a>(context: &Context, site: Site, code: &'a str) -> Option<&'a str> {
    let by_method = syntax::calls(code)
        .find(|call| KEEPING_METHODS.contains(&call.1))
        .map(|call| call.0);
    let by_key = || {
        let ics = context.ics_in(site.function).iter();
        let mut stores =
            ics.filter(|ic| ic.access == Access::KeyedStore && ic.site.line == site.line);
        let store = stores
            .find(|ic| !ic.is_indexed() || !syntax::calculates(context.code(ic.site).stored()))?;
        let snippet = context.code(store.site);
        let (table, _) = snippet.assigned()?.split_once('[')?;
        Some(&code[..code.find(&format!("{table}["))? + table.len()])
    };
    by_method
        .or_else(by_key)
        .map(syntax::last_path)
        .filter(|name| !name.is_empty())
}
