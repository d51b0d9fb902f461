//! Garbage from code that allocates nothing in plain sight: it is putting numbers in boxes.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::flow::Flow;
use super::{Draft, arrays, heaviest, magnitude, mixed_arrays, overflow};
use crate::builtins::Work;
use crate::profile::*;
use crate::syntax;

const WHY_BOXED: &str = "A number that is not a small integer needs an object of its own wherever any value may be stored, so each result is a new allocation.";

/// Why one of these functions boxes numbers, if anything shows that it does. The caller adds the
/// collector's part of the cost. Constants are traced only to lines that have `least_traced` samples.
pub(super) fn explain(
    context: &Context,
    suspects: &[FunctionId],
    least_traced: Weight,
) -> Option<Draft> {
    let suspects = || suspects.iter().map(|&id| (id, context.costs.of(id)));
    let known = suspects().find_map(|(function, spots)| {
        large_integers(context, function, spots, least_traced)
            .or_else(|| general_array(context, function, spots))
            .or_else(|| missing_doubles(context, function, spots))
    });
    // V8 may put a barrier's samples in any function that was compiled with the store.
    let mut draft =
        known.or_else(|| suspects().find_map(|(_, spots)| stored_doubles(context, spots)))?;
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

fn large_integers(
    context: &Context,
    function: FunctionId,
    spots: &[Spot],
    least_traced: Weight,
) -> Option<Draft> {
    // What is cut back to 32 bits on the same line is never boxed.
    let is_kept = |site: Site| !context.code(site).statement().trim_end().ends_with("| 0");
    let deopt = overflow::overflow_in(context, function).filter(|deopt| is_kept(deopt.site));
    let (site, evidence) = match deopt {
        Some(deopt) => {
            // Mid-tier code may place all of a loop at its start.
            let site = match context.code(deopt.site).after().starts_with("for ") {
                true => hottest(spots.iter())?,
                false => deopt.site,
            };
            (site, overflow::deopt_evidence(context, deopt))
        }
        None => {
            let least = costs::weight(spots) / 20.0;
            let hot = spots.iter().filter(|spot| {
                spot.weight >= least && costs::weight(costs::at(spots, spot.site)) >= least_traced
            });
            let flow = Flow::new(context, hottest(hot.clone())?);
            let large = hot.filter(|spot| gives_large(&flow, context.code(spot.site).statement()));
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

/// Whether a statement stores or returns a large integer, or adds to one.
fn gives_large(flow: &Flow, statement: &str) -> bool {
    let (target, value) = statement.rsplit_once('=').unwrap_or(("", statement));
    let value = value.trim_start().trim_start_matches("return ");
    let total = target.strip_suffix(['+', '-']).map(syntax::last_path);
    let mut operands = [value].into_iter().chain(total);
    operands.any(|code| magnitude::of(flow, code).exceeds_small_range())
}

fn general_array(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let stores = context.ics_in(function).iter().filter(|ic| {
        ic.access == Access::KeyedStore
            && ic.is_indexed()
            && arrays::kinds(context, ic).any(mixed_arrays::is_general)
            && Flow::new(context, ic.site).is_calculated(context.code(ic.site).stored())
    });
    let (payer, _) = heaviest(stores.flat_map(|ic| at(spots, ic.site)))?;
    let cause = mixed_arrays::cause(context, payer);
    let (deed, fix) = mixed_arrays::deed(context, cause.unwrap_or(payer));
    let because =
        cause.map(|cause| format!(", because {} {deed}", context.name_after(payer, cause)));
    let summary = format!(
        "{} stores numbers in an array that has changed to holding any values{}; each number is boxed and becomes garbage.",
        context.name(payer),
        because.unwrap_or_default()
    );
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
                && ((ic.updates > 1 && ic.shapes.len() == 1)
                    || ic.out_of_bounds
                    || (expects_holes() && !fills_every_array(context))));
        ic.access == Access::KeyedLoad && misses
    })?;
    let mut draft = arrays::missing(context, ic);
    draft.evidence.push(
        "The read may give `undefined`, so every double that it does find is boxed.".to_owned(),
    );
    draft.payers = at(spots, ic.site);
    Some(draft)
}

/// `new Array(n).fill(0)` has no holes, but its kind still allows for them.
fn fills_every_array(context: &Context) -> bool {
    let lines = context.lines_near(&["Array("]);
    let mut sized = lines
        .iter()
        .filter(|line| syntax::has_construct(&line.1, "Array"))
        .peekable();
    sized.peek().is_some() && sized.all(|line| line.1.contains(".fill("))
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
    // Storing new objects takes barriers too.
    if syntax::has_word(context.code_of(site.function), "new")
        && context.code(site).assigned().is_none()
    {
        return None;
    }
    let summary = format!(
        "{} stores fractions or large integers where any value may be, and each one is boxed and becomes garbage.",
        context.name(site)
    );
    let fix = "Calculate in a local variable and store once, start the field with a number instead of `null`, or keep the numbers in a `Float64Array`.";
    let mut draft = Draft::new(FindingKind::AllocationChurn, site, summary, fix);
    draft.payers = at(spots, site);
    Some(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_step_on_a_large_total_gives_a_large_integer() {
        let flow = Flow::of_script("let clock = 4e12, n = 0; clock += 1; n += 1;", "clock +");
        assert!(gives_large(&flow, "clock += 1"));
        assert!(!gives_large(&flow, "n += 1"));
    }
}
