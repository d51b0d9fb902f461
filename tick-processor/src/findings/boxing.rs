//! Garbage from code that allocates nothing in plain sight: it is putting numbers in boxes.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::{Draft, arrays, heaviest, overflow, syntax};
use crate::builtins::Work;
use crate::profile::*;

const WHY_BOXED: &str = "A number that is not a small integer needs an object of its own wherever any value may be stored, so each result is a new allocation.";

/// Why a function boxes numbers, if anything shows that it does. The caller adds the collector's
/// part of the cost.
pub(super) fn explain(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let mut draft = large_integers(context, function, spots)
        .or_else(|| general_array(context, function, spots))
        .or_else(|| missing_doubles(context, function, spots))
        .or_else(|| stored_doubles(context, spots))?;
    draft.evidence.push(WHY_BOXED.to_owned());
    draft.estimated = true;
    Some(draft)
}

/// Boxing is compiled into the operation itself, so its samples are the function's own.
fn at(spots: &[Spot], site: Site) -> Vec<(Site, Weight)> {
    costs::payers(
        spots
            .iter()
            .filter(|spot| spot.site == site && spot.doing == Doing::Itself),
    )
}

fn hottest<'a>(spots: impl Iterator<Item = &'a Spot>) -> Option<Site> {
    heaviest(costs::payers(spots)).map(|(site, _)| site)
}

fn large_integers(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let (site, evidence) = match overflow::overflow_in(context, function) {
        Some(deopt) => (deopt.site, overflow::deopt_evidence(context, deopt)),
        None => {
            let least = costs::weight(spots) / 20.0;
            let large = spots.iter().filter(|spot| {
                spot.weight >= least
                    && overflow::has_large_integers(
                        context,
                        function,
                        context.code(spot.site).statement(),
                    )
            });
            (
                hottest(large)?,
                "The line works with integers beyond 2³¹.".to_owned(),
            )
        }
    };
    let summary = format!(
        "{} makes integers too large for the small range, and each one becomes garbage.",
        context.name(site)
    );
    let mut draft = Draft::new(FindingKind::SmiOverflow, site, summary, overflow::FIX);
    draft.evidence.push(evidence);
    draft.payers = hottest(spots.iter().filter(|spot| spot.site.line == site.line))
        .map(|site| at(spots, site))
        .unwrap_or_default();
    Some(draft)
}

fn general_array(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let stores = context.ics_in(function).iter().filter(|ic| {
        let code = context.code(ic.site);
        ic.access == Access::KeyedStore
            && ic.is_indexed()
            && arrays::kinds(context, ic)
                .any(|kind| matches!(kind, ElementsKind::Packed | ElementsKind::Holey))
            && syntax::calculates(code.after().split(';').next().unwrap_or_default())
    });
    let (payer, _) = heaviest(stores.flat_map(|ic| at(spots, ic.site)))?;
    let cause =
        arrays::widening_store(context, payer).or_else(|| non_number_in_array(context, payer));
    let because = cause.map(|cause| {
        format!(
            ", because {} puts something else in it",
            context.name_after(payer, cause)
        )
    });
    let summary = format!(
        "{} stores numbers in an array that has changed to holding any values{}; each number is boxed and becomes garbage.",
        context.name(payer),
        because.unwrap_or_default()
    );
    let fix = "Keep only numbers in the array, with `NaN` for a missing one, or use a `Float64Array`. An array never changes back.";
    let mut draft = Draft::new(
        FindingKind::ElementsTransition,
        cause.unwrap_or(payer),
        summary,
        fix,
    );
    draft.evidence.push(
        "The store's inline cache met an array of any values, not one of doubles.".to_owned(),
    );
    draft.payers = at(spots, payer);
    Some(draft)
}

/// Code that runs only once has no inline caches, and so leaves no event. This finds the one line
/// that has run in the payer's script and plainly puts a non-number in an array.
fn non_number_in_array(context: &Context, payer: Site) -> Option<Site> {
    const MOST_FUNCTIONS: usize = 200;
    let profile = context.profile;
    let script = profile.functions[payer.function].script;
    let functions = profile.functions.iter().filter(|(_, function)| {
        function.script == script && &*function.name != Function::TOP_LEVEL
    });
    let lines = functions
        .take(MOST_FUNCTIONS)
        .flat_map(|(id, _)| context.body(id));
    let mut found = lines
        .filter(|(_, code)| syntax::puts_non_number_in_array(code))
        .map(|(site, _)| site);
    let first = found.next()?;
    found.all(|other| other.line == first.line).then_some(first)
}

/// A read that may give `undefined` cannot give a raw double.
fn missing_doubles(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let ic = context.ics_in(function).iter().find(|ic| {
        let has = |wanted| arrays::kinds(context, ic).any(|kind| kind == wanted);
        // A value that is tested rather than calculated with may well be missing.
        let expects_holes = || {
            let code = context.code(ic.site);
            !syntax::calculates(code.statement())
                || code.after().contains("||")
                || code.after().contains("??")
        };
        let misses = (ic.out_of_bounds && has(ElementsKind::PackedDouble))
            || (has(ElementsKind::HoleyDouble)
                && (ic.updates > 1 || ic.out_of_bounds || expects_holes()));
        ic.access == Access::KeyedLoad && misses
    })?;
    let mut draft = arrays::missing(context, ic);
    draft.evidence.push(
        "The read may give `undefined`, so every double that it does find is boxed.".to_owned(),
    );
    draft.payers = at(spots, ic.site);
    Some(draft)
}

/// Results stored in a field or a captured variable that may hold any value.
fn stored_doubles(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let barrier = costs::weight(
        spots
            .iter()
            .filter(|spot| spot.doing == Doing::Helper(Work::WriteBarrier)),
    );
    let stores = spots.iter().filter(|spot| {
        let code = context.code(spot.site);
        spot.is_optimized()
            && spot.doing == Doing::Itself
            && code.statement().contains('=')
            && syntax::calculates(code.statement())
    });
    let site = hottest(stores).filter(|_| context.is_at_least(barrier, 0.03))?;
    let summary = format!(
        "{} stores fractions or large integers where any value may be, and each one is boxed and becomes garbage.",
        context.name(site)
    );
    let fix = "Calculate in a local variable and store once, start the field with a number instead of `null`, or keep the numbers in a `Float64Array`.";
    let mut draft = Draft::new(FindingKind::AllocationChurn, site, summary, fix);
    draft.payers = at(spots, site);
    Some(draft)
}
