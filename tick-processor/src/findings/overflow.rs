//! Integers that outgrow the small range, and so are calculated with as doubles.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::flow::Flow;
use super::{Draft, heaviest, keys, magnitude};
use crate::profile::*;

/// A remainder is dear among integer operators too, so it must stand out.
const LEAST_REMAINDER_SHARE: f64 = 0.2;
/// No other operator is dear, so one that takes this much is doing more than calculating.
const LEAST_OPERATOR_SHARE: f64 = 0.35;

pub(super) const FIX: &str = "Keep the value within 31 bits: reduce it sooner, subtract a base, or use `Math.imul` and `| 0` where wrapping is meant. Keep numbers that must be large in a `Float64Array`.";

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    for (function, spots) in context.costs.by_function() {
        if context.is_at_least(costs::weight(spots), LEAST_REMAINDER_SHARE) {
            drafts.extend(slow_remainder(context, function, spots));
            drafts.extend(unsigned_state(context, spots));
            drafts.extend(keys::boxed(context, spots));
        }
    }
}

/// A deopt in this function that shows an integer leaving the small range.
pub(super) fn overflow_in<'a>(context: &Context<'a>, function: FunctionId) -> Option<&'a Deopt> {
    context
        .deopts_in(function)
        .iter()
        .copied()
        .find(|deopt| is_overflow(deopt))
}

fn is_overflow(deopt: &Deopt) -> bool {
    deopt.reason.contains("overflow")
        || deopt.reason.contains("lost precision") && !deopt.reason.contains("NaN")
}

pub(super) fn deopt_evidence(context: &Context, deopt: &Deopt) -> String {
    format!(
        "Optimised code for small integers was thrown away in {}: \"{}\".",
        context.name(deopt.site),
        deopt.reason
    )
}

/// The remainder of doubles takes many times as long as that of integers.
fn slow_remainder(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let is_remainder =
        |spot: &&Spot| !spot.is_in_library() && context.code(spot.site).at_remainder().is_some();
    let payers = costs::payers(spots.iter().filter(is_remainder));
    let (payer, _) = heaviest(payers.iter().copied())?;
    let on_line = payers.iter().filter(|other| other.0.line == payer.line);
    if !context.is_at_least(on_line.map(|payer| payer.1).sum(), LEAST_REMAINDER_SHARE) {
        return None;
    }
    let (code, flow) = (
        context.code(payer).at_remainder()?,
        Flow::new(context, payer),
    );
    let (dividend, divisor) = code.operands();
    let mut earlier = context.deopts_in(function).iter().copied();
    let deopt = earlier
        .find(|deopt| is_overflow(deopt) && deopt.site <= payer)
        .or_else(|| overflow_in_caller(context, function))
        .filter(|_| magnitude::of(&flow, dividend) != magnitude::Magnitude::Fraction);
    let (cause, evidence) = match deopt {
        Some(deopt) => (deopt.site, deopt_evidence(context, deopt)),
        None if magnitude::dividend_overflows(&flow, dividend, divisor) => (
            payer,
            "By the constants that reach it, the left side of `%` passes 2³¹.".to_owned(),
        ),
        None => return None,
    };
    let because = match deopt {
        Some(_) => format!("{} makes integers", context.name_after(payer, cause)),
        None => "the integers that reach it are".to_owned(),
    };
    let summary = format!(
        "{} takes the remainder of doubles, because {because} too large for the small range.",
        context.name(payer)
    );
    let mut draft = Draft::new(FindingKind::SmiOverflow, cause, summary, FIX);
    draft.evidence = vec![
        evidence,
        "`%` is one instruction for small integers, and a slow loop for doubles.".to_owned(),
    ];
    draft.estimated = true;
    draft.payers = payers;
    Some(draft)
}

fn overflow_in_caller<'a>(context: &Context<'a>, function: FunctionId) -> Option<&'a Deopt> {
    let profile = context.profile;
    let calls = profile
        .stacks
        .values()
        .filter(|stack| profile.frames[stack.frame].function == function);
    calls
        .filter_map(|stack| stack.parent)
        .find_map(|caller| overflow_in(context, profile.leaf(caller).function))
}

/// An unsigned result is a small integer half of the time. Where it is kept, the code has to choose
/// between two forms each time, and the processor cannot foresee which.
fn unsigned_state(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let is_unsigned = |spot: &&Spot| {
        spot.doing == Doing::Itself && context.code(spot.site).operator().starts_with(">>> 0;")
    };
    let (site, cost) = heaviest(costs::payers(spots.iter().filter(is_unsigned)))
        .filter(|&(_, cost)| context.is_at_least(cost, LEAST_OPERATOR_SHARE))?;
    let summary = format!(
        "{} keeps unsigned 32-bit integers, half of which are too large for the small range.",
        context.name(site)
    );
    let fix = "Keep the value signed with `| 0`, and apply `>>> 0` only where it is used.";
    let mut draft = Draft::new(FindingKind::SmiOverflow, site, summary, fix);
    draft.evidence.push(
        "A shift takes one cycle, so the time on `>>> 0` goes into storing its result.".to_owned(),
    );
    draft.payers.push((site, cost));
    draft.estimated = true;
    Some(draft)
}
