//! Hot code that the optimiser never takes on, or can do nothing for.

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::{Draft, heaviest};
use crate::builtins::Work;
use crate::profile::*;
use crate::source::leading_identifier;
use crate::syntax;
use crate::text::{bytes, duration};

const LEAST_SHARE: f64 = 0.1;
/// V8's `--max-optimized-bytecode-size`.
const LARGEST_OPTIMIZED_BYTECODE: u32 = 60 * 1024;
/// With no reason on record, a function must have run this long for its tier not to be chance.
const LONGEST_WARM_UP: f64 = 300e6;
const MANY_GENERATED_SCRIPTS: usize = 1000;
const SEVERAL_GENERATED_SCRIPTS: usize = 200;
/// A fix saves only part of this time.
const LEAST_MID_TIER_SHARE: f64 = 0.4;
const LEAST_COLD_SHARE: f64 = 0.25;
const COMPILERS: [&str; 7] = [
    "eval",
    "Function",
    "Script",
    "compileFunction",
    "runInContext",
    "runInNewContext",
    "runInThisContext",
];

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    for (function, spots) in context.costs.by_function() {
        // Generated functions are often many and small, and are judged together after merging.
        if costs::weight(spots) >= context.costs.program / 100.0 {
            drafts.extend(dynamic_scope(context, function, spots));
        }
        if context.is_at_least(costs::weight(spots), LEAST_SHARE) {
            let found = [
                refused(context, function, spots).filter(|_| !keeps_deoptimizing(drafts, function)),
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
    drafts.extend(always_cold(context));
}

/// An engine gives up on such a function in the end, which is no second fault.
fn keeps_deoptimizing(drafts: &[Draft], function: FunctionId) -> bool {
    let loops = drafts
        .iter()
        .filter(|draft| draft.kind == FindingKind::DeoptLoop);
    loops
        .flat_map(|draft| &draft.payers)
        .any(|payer| payer.0.function == function)
}

fn refused(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let profile = context.profile;
    let all = profile.compilations.as_deref()?;
    let own = || all.iter().filter(|code| code.function == function);
    let bailout = profile
        .bailouts
        .iter()
        .find(|bailout| bailout.function == function);
    let size = own()
        .filter(|code| code.tier == Tier::Interpreted)
        .map(|code| code.size)
        .max()
        .unwrap_or(0);
    // A mid-tier compiler may take on what is too large. Its code is slower than the top tier's.
    let is_mid_tier = |spot: &Spot| spot.tier == Some(Tier::MidTier) && !spot.is_in_library();
    let stays_mid_tier = size > LARGEST_OPTIMIZED_BYTECODE
        && context.is_at_least(
            costs::weight(spots.iter().filter(|spot| is_mid_tier(spot))),
            LEAST_MID_TIER_SHARE,
        );
    let slow = || {
        let spots = spots.iter();
        spots.filter(|spot| spot.awaits_optimizer() || (stays_mid_tier && is_mid_tier(spot)))
    };
    let is_stuck =
        size > LARGEST_OPTIMIZED_BYTECODE && costs::weight(slow()) >= 0.5 * costs::weight(spots);
    let was_optimized =
        own().any(|code| code.tier.is_optimized()) || spots.iter().any(Spot::is_optimized);
    if was_optimized && bailout.is_none() && !is_stuck {
        return None;
    }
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
    let refuses_eval = bailout.is_some_and(|bailout| bailout.reason.contains("eval"));
    let mut lines = context.body(function);
    let eval = lines.find(|line| refuses_eval && syntax::has_construct(line.1, "eval"));
    let site = eval.map_or(profile.site_of(function), |line| line.0);
    let generator = compiler_of(context, function);
    let by = generator.map(|line| format!(", which {} generates,", context.name(line)));
    let summary = format!(
        "{}{} is hot but never {}optimised{reason}.",
        context.name(site),
        by.unwrap_or_default(),
        if stays_mid_tier { "fully " } else { "" }
    );
    let cause = generator.unwrap_or(site);
    let mut draft = Draft::new(FindingKind::NeverOptimized, cause, summary, fix);
    let tiers = match stays_mid_tier {
        true => "below the top tier, of which a fix saves part",
        false => "in unoptimised code",
    };
    draft
        .evidence
        .push(format!("It ran for {} {tiers}.", duration(time)));
    draft.estimated = stays_mid_tier;
    draft.payers = slow()
        .map(|spot| (context.placed(spot.site), spot.weight))
        .collect();
    Some(draft)
}

fn calls_compiler(code: &str) -> bool {
    syntax::callees(code).any(|name| COMPILERS.contains(&name)) || code.contains("eval)(")
}

fn compiling_line(context: &Context) -> Option<Site> {
    context.hottest_line(&COMPILERS, |_, code| calls_compiler(code))
}

/// For a generated function, the line of the user's that compiles it.
fn compiler_of(context: &Context, function: FunctionId) -> Option<Site> {
    let is_generated = context.profile.script_of(function)?.is_generated();
    is_generated.then(|| compiling_line(context))?
}

fn dynamic_scope(context: &Context, function: FunctionId, spots: &[Spot]) -> Option<Draft> {
    let is_suspect = |spot: &&Spot| {
        matches!(
            spot.doing,
            Doing::Helper(Work::DynamicScope | Work::Unnamed)
        )
    };
    spots.iter().find(is_suspect)?;
    let found = context.body(function).find_map(|(site, code)| {
        let mut words = ["with", "eval"].into_iter();
        Some((site, words.find(|word| syntax::has_construct(code, word))?))
    });
    let lookups = spots.iter().filter(|spot| match spot.doing {
        Doing::Helper(Work::DynamicScope) => true,
        Doing::Helper(Work::Unnamed) => found.is_some_and(|(site, word)| {
            // The line of an `eval` has the compiler's work.
            word == "with" || site.line != spot.site.line
        }),
        _ => false,
    });
    let (payer, _) = heaviest(costs::payers(lookups.clone()))?;
    // The lookup's own helpers, which have general names, are at the same places.
    let is_lookup = |spot: &&Spot| {
        matches!(spot.doing, Doing::Helper(_))
            && lookups.clone().any(|lookup| lookup.site == spot.site)
    };
    let (cause, construct) = match found {
        Some((site, word)) => (
            generator_of(context, site, word).unwrap_or(site),
            format!("`{word}`"),
        ),
        None => (payer, "`with` or `eval`".to_owned()),
    };
    let subject = match cause.function == function {
        true => context.name(cause),
        false => format!("the code that {} generates", context.name(cause)),
    };
    let summary = format!(
        "{subject} cannot be optimised well, because {construct} makes it look up variables by name as it runs."
    );
    let fix = "Name the object at each use instead of using `with`, and move `eval` out of the function or replace it with `new Function`.";
    let mut draft = Draft::new(FindingKind::NeverOptimized, cause, summary, fix);
    draft
        .evidence
        .push("The samples are in the engine's search of the scope chain.".to_owned());
    draft.payers = costs::payers(spots.iter().filter(is_lookup));
    Some(draft)
}

/// For a construct in generated code, the line of the user's that has it in a string.
fn generator_of(context: &Context, site: Site, word: &str) -> Option<Site> {
    let profile = context.profile;
    if !profile.script_of(site.function)?.is_generated() {
        return None;
    }
    let lines = context.lines_near(&[word]);
    let mut sites = lines.iter().map(|line| line.0);
    sites.find(|&line| syntax::has_construct(context.text_of_line(line), word))
}

fn compiled_anew(context: &Context, spots: &[Spot]) -> Option<Draft> {
    let compiles = |spot: &&Spot| {
        let code = context.code(spot.site);
        match spot.doing {
            Doing::Itself => false,
            Doing::Compiling => calls_compiler(code.statement()),
            // V8 places a direct `eval` at its argument.
            _ if code.before().ends_with("eval(") => true,
            _ => COMPILERS.contains(&leading_identifier(code.after().trim_start_matches("new "))),
        }
    };
    let payers = costs::payers(spots.iter().filter(compiles));
    let (site, _) = heaviest(payers.iter().copied())?;
    let cost = payers.iter().map(|payer| payer.1).sum();
    // One large function can take as long to compile as many small ones.
    if generated_scripts(context) < MANY_GENERATED_SCRIPTS
        && !context.is_at_least(cost, 0.5)
        && context.profile.nanos(cost)? < LONGEST_WARM_UP / 2.0
    {
        return None;
    }
    let mut draft = keeps_compiling(context, site);
    draft
        .evidence
        .push("The samples are inside the call that compiles.".to_owned());
    draft.payers = payers;
    Some(draft)
}

fn generated_scripts(context: &Context) -> usize {
    let scripts = context.profile.scripts.values();
    scripts.filter(|script| script.is_generated()).count()
}

fn keeps_compiling(context: &Context, site: Site) -> Draft {
    let summary = format!(
        "{} keeps compiling new code, which never runs long enough to be optimised.",
        context.name(site)
    );
    let fix = "Compile each function once and keep it, with what varies as its parameters.";
    Draft::new(FindingKind::NeverOptimized, site, summary, fix)
}

/// Each new function starts in the interpreter and climbs the tiers again, at its caller's expense.
fn always_cold(context: &Context) -> Option<Draft> {
    let scripts = generated_scripts(context);
    if scripts < SEVERAL_GENERATED_SCRIPTS {
        return None;
    }
    let site = compiling_line(context)?;
    let warming = context.costs.spots.iter().filter(|spot| {
        let script = context.profile.script_of(spot.site.function);
        let is_warming = match spot.doing {
            _ if script.is_some_and(Script::is_generated) => !spot.is_optimized(),
            Doing::Compiling | Doing::Helper(Work::Tiering | Work::Unoptimized) => true,
            Doing::Helper(Work::Other | Work::Unnamed) => context.code(spot.site).is_call(),
            _ => false,
        };
        is_warming
            && context.profile.is_own(spot.site.function)
            && spot.site.function != site.function
    });
    let mut draft = keeps_compiling(context, site);
    draft.evidence.push(format!("It made {scripts} scripts. The cost is the time in compiling them and in calling them cold."));
    draft.payers = costs::payers(warming);
    draft.estimated = true;
    context
        .is_at_least(draft.cost(), LEAST_COLD_SHARE)
        .then_some(draft)
}
