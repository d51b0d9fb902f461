//! The places whose code allocates, and the time that they spend on it.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::creation::{self, Made};
use crate::builtins::{self, Work};
use crate::profile::*;
use crate::syntax;

/// How much less a line is suspected if the source or the heap profiler shows no allocation.
const DOUBT: f64 = 0.3;

pub(super) struct AllocatingLine {
    pub(super) site: Site,
    pub(super) what: Made,
    pub(super) suspicion: Weight,
    /// The samples that it takes to make the values.
    pub(super) making: Weight,
    /// It adds what it makes to a list.
    pub(super) is_collected: bool,
    /// The functions that it calls which return something new.
    pub(super) factories: Vec<FunctionId>,
}

/// How likely a spot is to be what allocates. Cheap collections leave few samples to be near.
pub(super) fn suspicion(spot: &Spot) -> Weight {
    spot.near_gc + spot.weight / 50.0
}

pub(super) fn lines<'c>(context: &'c Context) -> &'c [AllocatingLine] {
    context.allocating.get_or_init(|| read(context))
}

fn read(context: &Context) -> Vec<AllocatingLine> {
    let sampled = sampled_allocators(context.profile);
    let is_flood = context.is_flooded();
    let mut factories = Factories {
        context,
        known: FxHashMap::default(),
    };
    let mut lines = Vec::new();
    let is_worth_reading = |&(function, spots): &(FunctionId, &[Spot])| {
        let weight = spots.iter().map(|spot| spot.weight + spot.near_gc).sum();
        !context.is_runtime(function) && !context.is_trifling(weight)
    };
    let functions = context.costs.by_function().filter(is_worth_reading);
    for spots in functions.flat_map(|(_, spots)| spots.chunk_by(|a, b| a.site == b.site)) {
        let mut site = spots[0].site;
        let in_allocator = spots
            .iter()
            .any(|spot| spot.doing == Doing::Helper(Work::Allocation));
        let copies = |spot: &Spot| match spot.doing {
            Doing::Library(callee) => {
                let name = &context.profile.functions[callee].name;
                let method = syntax::bare_name(name);
                creation::lists_object(name)
                    || creation::only_allocates(method, is_flood && name.starts_with("Array."))
            }
            _ => false,
        };
        // The top level is too long to guess a line in.
        if (in_allocator || spots.iter().any(copies)) && !context.is_top_level(site.function) {
            site = context.pinned(site, |code| creation::made_by(code).is_some());
        }
        let code = context.code(site);
        // Looking further than the line is worth it only where there is time to explain.
        let is_hot = !context.is_trifling(costs::weight(spots));
        let literal = is_hot.then(|| context.literal_around(site)).flatten();
        let called: Vec<_> = syntax::callees(code.statement())
            .filter(|_| is_hot)
            .filter_map(|name| factories.named(name))
            .collect();
        // A generator puts its frame back at its head, each time that it is resumed.
        let is_resumed = is_hot
            && site == context.profile.site_of(site.function)
            && creation::yields_new(context.code_of(site.function))
            && !context.is_recursive(site.function);
        let what = literal.map(|literal| literal.1);
        let Some(what) = what
            .filter(|&what| what == Made::Copies)
            .or(creation::made_at(&code))
            .or(what)
            .or((is_resumed || !called.is_empty()).then_some(Made::Objects))
            .or(in_allocator.then_some(Made::Unseen))
        else {
            continue;
        };
        let target = code.assigned();
        let adds = ["push(", "set(", "add("]
            .iter()
            .any(|call| code.after().starts_with(call));
        let pushes_new = code.after().starts_with("push(") && {
            let value = code.argument().trim_start();
            value.starts_with(['{', '[']) || value.starts_with("new ") || !called.is_empty()
        };
        let grows = (adds && !pushes_new) || target.is_some_and(|target| target.ends_with(']'));
        // An optimiser puts off making an object until it is stored.
        let stores_new = pushes_new
            || (target.is_some() && !matches!(what, Made::Results | Made::Strings | Made::Unseen));
        // `map` makes its result a second time if the callback gives another kind of value.
        let converts = |spot: &Spot| spot.doing == Doing::Helper(Work::ElementsConversion);
        let remakes = code.after().starts_with("map(") && spots.iter().any(converts);
        let constructs = remakes || creation::constructs(&code, is_flood);
        let fills_copy = literal.is_some() && what == Made::Copies;
        // Each value from a generator comes in an object of its own, by way of a saved frame.
        let resumes_factory = !called.is_empty()
            && !called.contains(&site.function)
            && code.statement().contains(" of ");
        // Much of the allocator is compiled in line, or is in the C library under names that say
        // nothing.
        let making = costs::weight(spots.iter().filter(|spot| match spot.doing {
            // A collection that grows is not garbage.
            Doing::Helper(Work::Allocation) => !grows,
            Doing::Helper(Work::ElementsConversion) => remakes,
            Doing::Helper(Work::Other | Work::Unnamed | Work::Cache { .. }) => {
                constructs || fills_copy || resumes_factory
            }
            Doing::Library(callee)
                if builtins::only_resumes(&context.profile.functions[callee].name) =>
            {
                resumes_factory
            }
            Doing::Library(_) => constructs || copies(spot) || creation::uses_up_copy(&code),
            Doing::Itself => constructs || is_resumed || (stores_new && spot.is_optimized()),
            _ => false,
        }));
        let is_doubtful =
            what == Made::Unseen || sampled.as_ref().is_some_and(|seen| !seen[site.function]);
        let doubt = if is_doubtful { DOUBT } else { 1.0 };
        lines.push(AllocatingLine {
            site: literal.map_or(site, |literal| literal.0),
            what,
            suspicion: doubt * spots.iter().map(suspicion).sum::<Weight>(),
            making,
            is_collected: pushes_new,
            factories: called,
        });
    }
    lines
}

/// The user's functions that return something new. Only those that are asked for are read.
struct Factories<'c, 'a> {
    context: &'c Context<'a>,
    /// By the name that calls them.
    known: FxHashMap<&'a str, Option<FunctionId>>,
}

impl Factories<'_, '_> {
    fn named(&mut self, name: &str) -> Option<FunctionId> {
        let functions = self.context.functions_named(name);
        let name = self.context.bare_name(*functions.first()?);
        if let Entry::Vacant(entry) = self.known.entry(name) {
            // A function that calls itself is no factory by that alone.
            entry.insert(None);
            let factory = functions.iter().copied().rfind(|&id| self.is_factory(id));
            self.known.insert(name, factory);
        }
        self.known[name]
    }

    /// Whether it returns something new, or what another factory gives it.
    fn is_factory(&mut self, function: FunctionId) -> bool {
        let code = self.context.code_of(function);
        let results = code.split("return ").skip(1).map(syntax::first_expression);
        let mut calls = results.filter_map(syntax::as_call);
        creation::returns_new(code)
            || calls.any(|(callee, _)| self.named(syntax::bare_name(callee)).is_some())
    }
}

/// Whether the heap profiler, if it ran, saw each function allocate.
fn sampled_allocators(profile: &Profile) -> Option<Table<FunctionId, bool>> {
    let mut sampled = Table::filled(profile.functions.len(), false);
    for row in profile.allocations_by_function()? {
        sampled[row.function] = true;
    }
    Some(sampled)
}
