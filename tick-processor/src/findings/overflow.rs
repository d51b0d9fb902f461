//! Integers that outgrow the small range, and so are calculated with as doubles.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::{Draft, heaviest, syntax};
use crate::builtins::Work;
use crate::profile::*;

const SMALL_RANGE: f64 = i32::MAX as f64;
/// A remainder is dear among integer operators too, so it must stand out.
const LEAST_REMAINDER_SHARE: f64 = 0.2;
const LEAST_KEY_SHARE: f64 = 0.03;

pub(super) const FIX: &str = "Keep the value within 31 bits: reduce it sooner, subtract a base, or use `Math.imul` and `| 0` where wrapping is meant. Keep numbers that must be large in a `Float64Array`.";

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    for (function, spots) in context.costs.by_function() {
        if context.is_at_least(costs::weight(spots), LEAST_REMAINDER_SHARE) {
            drafts.extend(slow_remainder(context, function, spots));
            drafts.extend(boxed_keys(context, spots));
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

/// The whole numbers in some code, spelled out or named, unless it also has fractions.
fn integers(context: &Context, function: FunctionId, code: &str) -> Vec<f64> {
    let script = context
        .profile
        .script_of(function)
        .and_then(|script| script.source.as_deref())
        .unwrap_or_default();
    let named = syntax::words(code).filter_map(|word| syntax::constant(script, word));
    let mut numbers: Vec<_> = syntax::numbers(code).chain(named).collect();
    if code.replace(' ', "").contains("2**3") {
        numbers.push(SMALL_RANGE + 1.0);
    }
    if numbers.iter().any(|number| number.fract() != 0.0) {
        numbers.clear();
    }
    numbers
}

/// Whether the code itself shows integers beyond the small range.
pub(super) fn has_large_integers(context: &Context, function: FunctionId, code: &str) -> bool {
    code.replace(' ', "").contains(">>>0")
        || code.contains("Date.now")
        || integers(context, function, code)
            .iter()
            .any(|&number| number > SMALL_RANGE)
}

/// In `(h * 31 + x) % M`, `h` is as large as `M`, so the product's size can be read off.
fn product_overflows(context: &Context, function: FunctionId, code: &str) -> bool {
    let Some((dividend, divisor)) = code.rsplit_once('%') else {
        return false;
    };
    let body = context.body(function);
    // The product may have a line of its own.
    let earlier = body
        .iter()
        .filter_map(|(_, line)| line.split_once('='))
        .find(|(target, value)| {
            let is_used = syntax::words(target)
                .last()
                .is_some_and(|name| syntax::has_word(dividend, name));
            !dividend.contains('*')
                && is_used
                && value.contains('*')
                && !value.contains(['&', '|', '%'])
        });
    let dividend = earlier.map_or(dividend, |(_, value)| value);
    let largest = |code| {
        integers(context, function, code)
            .into_iter()
            .reduce(f64::max)
    };
    let Some(modulus) = largest(divisor) else {
        return false;
    };
    if syntax::numbers(dividend).any(|number| number.fract() != 0.0) {
        return false;
    }
    let factor = match dividend.contains('*') {
        true => largest(dividend).unwrap_or(modulus),
        false => 1.0,
    };
    modulus * factor > SMALL_RANGE
}

/// The remainder of doubles takes many times as long as that of integers.
fn slow_remainder(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let is_remainder = |spot: &&Spot| {
        spot.doing != Doing::Library && context.code(spot.site).after().starts_with('%')
    };
    let payers = costs::payers(spots.iter().filter(is_remainder));
    let (payer, cost) = heaviest(payers.iter().copied())?;
    if !context.is_at_least(cost, LEAST_REMAINDER_SHARE) {
        return None;
    }
    let deopt = overflow_in(context, function).or_else(|| overflow_in_caller(context, function));
    let code = context.code(payer);
    let (cause, evidence) = match deopt {
        Some(deopt) => (deopt.site, deopt_evidence(context, deopt)),
        None if product_overflows(context, function, code.statement())
            || has_large_integers(context, function, code.statement()) =>
        {
            (
                payer,
                "By the constants in this function, the left side of `%` passes 2³¹.".to_owned(),
            )
        }
        None => return None,
    };
    let summary = format!(
        "{} takes the remainder of doubles, because {} makes integers too large for the small range.",
        context.name(payer),
        context.name_after(payer, cause)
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

/// A `Map` or `Set` hashes a small integer in line, but calls the runtime for any other number.
fn boxed_keys(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let hashing = spots
        .iter()
        .filter(|spot| spot.doing == Doing::Helper(Work::NumberKey));
    let (site, _) = heaviest(costs::payers(hashing))
        .filter(|&(_, cost)| context.is_at_least(cost, LEAST_KEY_SHARE))?;
    let summary = format!(
        "{} looks up a `Map` or `Set` by numbers outside the small integer range, each of which is boxed and hashed the slow way.",
        context.name(site)
    );
    let fix = "Use keys that are whole numbers within 31 bits, such as an offset from a base.";
    let mut draft = Draft::new(FindingKind::SmiOverflow, site, summary, fix);
    draft.evidence.push(
        "The lookup calls the runtime's hash function, which small integers never need.".to_owned(),
    );
    draft.payers = costs::payers(
        spots
            .iter()
            .filter(|spot| spot.site == site && spot.doing != Doing::Itself),
    );
    draft.estimated = true;
    Some(draft)
}
