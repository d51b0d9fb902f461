//! Stores that rebuild what they store into, each time: an object that outgrows its room for
//! properties, or an array that is converted to hold another kind of value.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::context::{Context, list, quoted};
use super::costs::{self, Doing, Spot};
use super::{Draft, arrays, heaviest};
use crate::builtins::Work;
use crate::profile::*;

/// These stores have to be made anyway, so they must stand out.
const LEAST_SHARE: f64 = 0.25;
/// An object's room grows by this many properties at a time, so it takes more to outgrow it twice.
const ROOM: usize = 3;

/// Returns the part of the collector's time that goes into what these stores leave behind.
pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) -> Weight {
    let mut found = Vec::from_iter(outgrown(context));
    for (function, spots) in context.costs.by_function() {
        if context.is_at_least(costs::weight(spots), LEAST_SHARE) {
            found.extend(converted(context, function, spots));
        }
    }
    for draft in &mut found {
        let sites: BTreeSet<_> = draft.payers.iter().map(|payer| payer.0).collect();
        let here = |site: Site| costs::at(context.costs.of(site.function), site);
        draft.indirect = sites
            .into_iter()
            .flat_map(here)
            .map(|spot| spot.near_gc)
            .sum();
        draft.estimated |= draft.indirect > 0.0;
    }
    let garbage = found.iter().map(|draft| draft.indirect).sum();
    drafts.append(&mut found);
    garbage
}

fn outgrown(context: &Context) -> Option<Draft> {
    let profile = context.profile;
    let mut hot = Table::filled(profile.functions.len(), false);
    for (function, spots) in context.costs.by_function() {
        hot[function] = !context.is_trifling(costs::weight(spots));
    }
    let mut is_late: FxHashMap<Site, bool> = FxHashMap::default();
    let mut is_late_store = |site: &Site| {
        hot[site.function]
            && *is_late.entry(*site).or_insert_with(|| {
                // The engine measures how much room a constructor needs.
                let code = context.code(*site);
                let target = code.assigned();
                target.is_some_and(|target| !target.starts_with("this.") && !target.ends_with(']'))
            })
    };
    // For each shape that came of a late store: the shape that its objects were made with.
    let mut made_with: FxHashMap<ShapeId, ShapeId> = FxHashMap::default();
    let mut additions: BTreeMap<ShapeId, BTreeMap<Site, &str>> = BTreeMap::new();
    for (id, shape) in profile.shapes.iter() {
        if let (ShapeChange::AddProperty(name), Some(parent)) = (&shape.change, shape.parent)
            && let Some(site) = shape.made_at.filter(&mut is_late_store)
        {
            let first = made_with.get(&parent).copied().unwrap_or(parent);
            made_with.insert(id, first);
            additions.entry(first).or_default().insert(site, name);
        }
    }
    let spots = |sites: &BTreeMap<Site, &str>| -> Vec<&Spot> {
        let here = |&site: &Site| costs::at(context.costs.of(site.function), site);
        sites.keys().flat_map(here).collect()
    };
    additions.retain(|_, sites| sites.len() > ROOM);
    let with_garbage = |spot: &Spot| spot.weight + spot.near_gc;
    let costs = additions
        .iter()
        .map(|(&first, sites)| (first, spots(sites).into_iter().map(with_garbage).sum()));
    let (first, cost) = heaviest(costs)?;
    if !context.is_at_least(cost, LEAST_SHARE) {
        return None;
    }
    let sites = &additions[&first];
    let payers = costs::payers(spots(sites));
    let (cause, _) = heaviest(payers.iter().copied())?;
    let summary = format!(
        "{} adds properties to objects that were made without room for them, so each object's properties are moved again and again.",
        context.name(cause)
    );
    let maker = profile.shapes[first]
        .made_at
        .filter(|site| !context.is_runtime(site.function));
    let place = maker.map_or("where it is made".to_owned(), |site| {
        format!("in {}", context.name(site))
    });
    let fix = format!(
        "Give every object these properties {place}, with a value such as `null`, 0 or `false`."
    );
    let mut draft = Draft::new(FindingKind::LateProperty, cause, summary, fix);
    draft.evidence.push(format!(
        "The properties are {}. The cost is all of their stores' time, and their garbage.",
        list(sites.values().map(|name| quoted(name)), 4)
    ));
    draft.payers = payers;
    draft.estimated = true;
    Some(draft)
}

fn converted(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let is_converting = |here: &&[Spot]| {
        let site = here[0].site;
        let part =
            |work| costs::weight(here.iter().filter(|spot| spot.doing == Doing::Helper(work)));
        // Without the runtime's symbols, the store's cache shows arrays from before and after.
        let met_both = || {
            let mut ics = context.ics_in(function).iter();
            ics.any(|ic| {
                let mut kinds = arrays::kinds(context, ic);
                let first = kinds.next();
                ic.site == site
                    && ic.access == Access::KeyedStore
                    && first.is_some()
                    && ic.updates > 1
                    && ic.state == IcState::Polymorphic
            })
        };
        // An engine that reports the change does so once. New arrays show that it is repeated.
        let is_reported = || {
            let mut changes = context.profile.elements_changes.iter();
            changes.any(|change| {
                change.site == site
                    && change.from.is_holey() == change.to.is_holey()
                    && change.to != ElementsKind::Dictionary
            }) && context.is_flooded()
        };
        let all = costs::weight(*here);
        context.is_at_least(all, LEAST_SHARE)
            // What `map` converts is its own result, and the cure is not to make that.
            && !context.code(site).after().starts_with("map(")
            && (4.0 * part(Work::ElementsConversion) >= all
                || (2.0 * part(Work::Unnamed) >= all && met_both())
                || is_reported()
                || 2.0 * converting_pushes(context, site) >= all)
    };
    let here = spots
        .chunk_by(|a, b| a.site == b.site)
        .find(is_converting)?;
    let summary = format!(
        "{} keeps storing a kind of value that its array was not made for, so array after array is converted.",
        context.name(here[0].site)
    );
    let fix = "Make the array with the kind of value that it will hold, such as `0.5` or `NaN` for fractions, or use a typed array.";
    let mut draft = Draft::new(FindingKind::ElementsTransition, here[0].site, summary, fix);
    draft.evidence.push("Small integers, doubles and other values are each stored in their own way, and a change copies all the elements.".to_owned());
    draft.payers = costs::payers(here);
    Some(draft)
}

/// V8's `push` turns to the generic store only for a value that its array has to be converted for.
fn converting_pushes(context: &Context, site: Site) -> Weight {
    if !context.code(site).after().starts_with("push(") {
        return 0.0;
    }
    let profile = context.profile;
    let is_converting = |sample: &&Sample| {
        let leaf = profile.leaf(sample.stack);
        let is_named = |function: FunctionId, name| &*profile.functions[function].name == name;
        is_named(leaf.function, "Array.prototype.push")
            && leaf
                .helper
                .is_some_and(|helper| is_named(helper, "SetProperty"))
            && context
                .costs
                .spot_of(sample)
                .is_some_and(|spot| spot.site == site)
    };
    let samples = profile.samples.iter().filter(is_converting);
    samples.map(|sample| sample.weight).sum()
}
