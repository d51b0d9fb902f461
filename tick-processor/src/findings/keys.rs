//! Keys of a `Map` or `Set` that are dear to look up: boxed numbers, and strings made for the purpose.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::creation::{self, Made};
use super::flow::Flow;
use super::{Draft, heaviest, magnitude};
use crate::builtins::Work;
use crate::profile::*;
use crate::source::leading_identifier;
use crate::syntax;

const LEAST_SHARE: f64 = 0.03;
/// A lookup whose time could have other causes must stand out.
const LEAST_UNEXPLAINED_SHARE: f64 = 0.4;
/// Such keys are a common way to write a table, so they must take most of the time.
const LEAST_SHARE_OF_STRINGS: f64 = 0.5;

fn is_lookup(context: &Context, site: Site) -> bool {
    let code = context.code(site);
    let mut spots = costs::at(context.costs.of(site.function), site).iter();
    let is_on_array = |spot: &Spot| matches!(spot.doing, Doing::Library(callee) if context.profile.functions[callee].name.contains("Array"));
    code.is_call()
        && !spots.any(is_on_array)
        && ["get", "set", "has", "add", "delete"].contains(&leading_identifier(code.after()))
}

/// Whether a site looks up a string that was put together for it.
fn is_built(context: &Context, site: Site) -> bool {
    if !is_lookup(context, site) {
        return false;
    }
    let (code, flow) = (context.code(site), Flow::new(context, site));
    let joins = |code: &str| {
        creation::made_by(code) == Some(Made::Strings)
            || syntax::calls(code).any(|call| call.1 == "join")
    };
    let builds = |code: &str| {
        joins(code)
            || syntax::as_call(code).is_some_and(|call| flow.results(call.0).into_iter().any(joins))
    };
    let key = code.argument().trim();
    builds(key) || (flow.owner(key).is_some() && !key.contains('.') && flow.values(key).any(builds))
}

/// A new string has to be flattened and hashed before it can be looked up, and is then garbage.
pub(super) fn built(context: &Context) -> Option<Draft> {
    let sites = || {
        let all = context.costs.spots.chunk_by(|a, b| a.site == b.site);
        all.filter(|here| {
            !context.is_trifling(costs::weight(*here))
                && context.profile.is_own(here[0].site.function)
        })
    };
    let mut payers = costs::payers(
        sites()
            .filter(|here| is_built(context, here[0].site))
            .flatten(),
    );
    let (site, _) = heaviest(payers.iter().copied())?;
    let joins = |site: Site| {
        !is_lookup(context, site) && creation::made_at(&context.code(site)) == Some(Made::Strings)
    };
    payers.extend(costs::payers(
        sites().filter(|here| joins(here[0].site)).flatten(),
    ));
    let summary = format!(
        "{} looks up a `Map` or `Set` by strings that are built for each lookup, hashed, and then dropped.",
        context.name(site)
    );
    let fix = "Pack the parts into one small integer, such as `y * width + x`, or build each key once and keep it.";
    let mut draft = Draft::new(FindingKind::AllocationChurn, site, summary, fix);
    draft.evidence.push(
        "The cost is the time in building strings and in these lookups, of which a fix saves most."
            .to_owned(),
    );
    draft.payers = payers;
    draft.estimated = true;
    context
        .is_at_least(draft.cost(), LEAST_SHARE_OF_STRINGS)
        .then_some(draft)
}

/// Whether a sample at a site fell in one of the engine's helpers for strings.
fn handles_strings(context: &Context, site: Site) -> bool {
    let profile = context.profile;
    let here = profile.frames.values().filter(|frame| frame.site() == site);
    here.filter_map(|frame| frame.helper)
        .any(|helper| profile.functions[helper].name.contains("String"))
}

/// A `Map` or `Set` hashes a small integer in line, but calls the runtime for any other number.
pub(super) fn boxed(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let sites = spots.chunk_by(|a, b| a.site == b.site);
    let hashing = sites.filter(|here| {
        let site = here[0].site;
        let part =
            |work| costs::weight(here.iter().filter(|spot| spot.doing == Doing::Helper(work)));
        let has_large_key = || {
            is_lookup(context, site)
                && magnitude::of(&Flow::new(context, site), context.code(site).argument())
                    .exceeds_small_range()
        };
        // The same function hashes a new string, and any key of a table that is copied.
        let is_proven = context.is_at_least(part(Work::NumberKey), LEAST_SHARE)
            && !context.code(site).after().starts_with("new ")
            && !is_built(context, site)
            && !handles_strings(context, site);
        // Without the runtime's symbols, it takes the source to say why a lookup went there.
        let is_suspect = context
            .is_at_least(part(Work::Unnamed) + part(Work::NumberKey), LEAST_SHARE)
            || context.is_at_least(costs::weight(*here), LEAST_UNEXPLAINED_SHARE);
        is_proven || (is_suspect && has_large_key())
    });
    let payers = costs::payers(hashing.flatten().filter(|spot| spot.doing != Doing::Itself));
    let (site, _) = heaviest(payers.iter().copied())?;
    let summary = format!(
        "{} looks up a `Map` or `Set` by numbers outside the small integer range, each of which is boxed and hashed the slow way.",
        context.name(site)
    );
    let fix = "Use keys that are whole numbers within 31 bits, such as an offset from a base.";
    let mut draft = Draft::new(FindingKind::SmiOverflow, site, summary, fix);
    draft.evidence.push(
        "The lookup calls the runtime's hash function, which small integers never need.".to_owned(),
    );
    draft.payers = payers;
    draft.estimated = true;
    Some(draft)
}
