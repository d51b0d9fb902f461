//! Hot code that the optimiser never takes on, or can do nothing for.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::{Draft, heaviest, syntax};
use crate::builtins::Work;
use crate::profile::*;
use crate::text::{bytes, duration};

const LEAST_SHARE: f64 = 0.1;
/// V8's `--max-optimized-bytecode-size`.
const LARGEST_OPTIMIZED_BYTECODE: u32 = 60 * 1024;
/// With no reason on record, a function must have run this long for its tier not to be chance.
const LONGEST_WARM_UP: f64 = 300e6;

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    for (function, spots) in context.costs.by_function() {
        if context.is_at_least(costs::weight(spots), LEAST_SHARE) {
            let found = [
                dynamic_scope(context, function, spots),
                refused(context, function, spots),
                compiled_anew(context, spots),
            ];
            drafts.extend(
                found
                    .into_iter()
                    .flatten()
                    .filter(|draft| context.is_at_least(draft.cost(), LEAST_SHARE)),
            );
        }
    }
}

fn refused(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let profile = context.profile;
    let all = profile.compilations.as_deref()?;
    let own = || all.iter().filter(|code| code.function == function);
    let bailout = profile
        .bailouts
        .iter()
        .find(|bailout| bailout.function == function);
    let slow = || spots.iter().filter(|spot| spot.awaits_optimizer());
    let was_optimized =
        own().any(|code| code.tier.is_optimized()) || spots.iter().any(Spot::is_optimized);
    if was_optimized && bailout.is_none() {
        return None;
    }
    let size = own()
        .filter(|code| code.tier == Tier::Interpreted)
        .map(|code| code.size)
        .max()
        .unwrap_or(0);
    let time = profile.nanos(costs::weight(slow()))?;
    let has_compiler = all.iter().any(|code| code.tier > Tier::Interpreted);
    let (reason, fix) = if size > LARGEST_OPTIMIZED_BYTECODE && (has_compiler || bailout.is_some())
    {
        (
            format!(
                ", because its {} of bytecode are more than the optimiser takes",
                bytes(size.into())
            ),
            "Split it into smaller functions, or turn its repeated statements into a loop over data.",
        )
    } else if let Some(bailout) = bailout {
        (
            format!(": the engine's reason is \"{}\"", bailout.reason),
            "Move the hot loop into a small function of its own, away from what the engine refuses.",
        )
    } else if has_compiler && time >= LONGEST_WARM_UP {
        (
            String::new(),
            "Move its hot loop into a function that is created once and called often.",
        )
    } else {
        return None;
    };
    let site = profile.site_of(function);
    let summary = format!("{} is hot but never optimised{reason}.", context.name(site));
    let mut draft = Draft::new(FindingKind::NeverOptimized, site, summary, fix);
    draft.evidence.push(format!(
        "It ran for {} in unoptimised code.",
        duration(time)
    ));
    draft.payers = slow()
        .map(|spot| (context.placed(spot.site), spot.weight))
        .collect();
    Some(draft)
}

fn dynamic_scope(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let lookups = spots
        .iter()
        .filter(|spot| spot.doing == Doing::Helper(Work::DynamicScope));
    let (payer, _) = heaviest(costs::payers(lookups.clone()))?;
    // The lookup's own helpers, which have general names, are at the same places.
    let is_lookup = |spot: &&Spot| {
        matches!(spot.doing, Doing::Helper(_))
            && lookups.clone().any(|lookup| lookup.site == spot.site)
    };
    let found = context.body(function).into_iter().find_map(|(site, code)| {
        ["with", "eval"]
            .into_iter()
            .find(|word| syntax::has_word(&code, word))
            .map(|word| (site, word))
    });
    let (cause, construct) = found
        .map_or((payer, "`with` or `eval`".to_owned()), |(site, word)| {
            (site, format!("`{word}`"))
        });
    let summary = format!(
        "{} cannot be optimised well, because {construct} makes it look up variables by name as it runs.",
        context.name(cause)
    );
    let fix = "Name the object at each use instead of using `with`, and move `eval` out of the function or replace it with `new Function`.";
    let mut draft = Draft::new(FindingKind::NeverOptimized, cause, summary, fix);
    draft
        .evidence
        .push("The samples are in the engine's search of the scope chain.".to_owned());
    draft.payers = costs::payers(spots.iter().filter(is_lookup));
    Some(draft)
}

fn compiled_anew(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let compiles = |spot: &&Spot| {
        let code = context.code(spot.site);
        spot.doing != Doing::Itself
            && ["eval(", "Function("].iter().any(|call| {
                let code = code.after().trim_start_matches("new ");
                code.starts_with(call)
            })
    };
    let payers = costs::payers(spots.iter().filter(compiles));
    let (site, cost) = heaviest(payers.iter().copied())?;
    if context.profile.nanos(cost)? < LONGEST_WARM_UP / 2.0 {
        return None;
    }
    let summary = format!(
        "{} keeps compiling new code, which never runs long enough to be optimised.",
        context.name(site)
    );
    let fix = "Compile each function once and keep it, with what varies as its parameters.";
    let mut draft = Draft::new(FindingKind::NeverOptimized, site, summary, fix);
    draft
        .evidence
        .push("The samples are inside `eval` or `new Function` itself.".to_owned());
    draft.payers = payers;
    Some(draft)
}
