//! Functions that keep losing their optimised code, and operators that the optimiser gave up on.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, list};
use super::costs::{self, Doing};
use super::{Draft, dependencies, heaviest};
use crate::builtins::Work;
use crate::profile::*;
use crate::syntax;
use crate::text::count;

/// Healthy code is optimised too early a few times.
const FEWEST_DEOPTS: usize = 5;
/// Healthy code finds out once or twice that its numbers are larger than they first were.
const FEWEST_WIDENINGS: usize = 3;
/// This many are no warm-up: less time will do, and the middle tier's is time kept from the top one.
const ENDLESS_DEOPTS: usize = 30;
/// Every function spends some time unoptimised.
const LEAST_SHARE: f64 = 0.15;
/// Most of what an endless loop costs is the optimiser's work on another thread, which has no samples.
const LEAST_ENDLESS_SHARE: f64 = 0.03;
/// Warming up may take this long, however short the run.
const LONGEST_WARM_UP: f64 = 50e6;

/// Parts of the reasons that are a normal step in warming up.
const ROUTINE: [&str; 5] = [
    "OSR",
    "on stack replacement",
    "tenuring",
    "(unknown)",
    "never run",
];

/// Parts of V8's reasons, each with what it means and what to do about it.
const MEANINGS: [(&[&str], &str, &str); 6] = [
    (
        &[
            "Smi",
            "Number",
            "String",
            "Oddball",
            "BigInt",
            "Symbol",
            "instance type",
            "precision",
            "NaN",
            "minus zero",
            "overflow",
            "integer",
        ],
        "values there change type",
        "Keep each value to one type: convert booleans, strings and `undefined` to numbers where the data comes in.",
    ),
    (
        &["map", "shape", "name"],
        "objects of new shapes keep arriving",
        "Make the objects with one constructor or literal, with all their properties from the start.",
    ),
    (
        &["bounds", "hole"],
        "reads miss the array's elements",
        "Check the index before reading, and fill arrays when they are made.",
    ),
    (
        &["call target", "feedback cell", "wrong value"],
        "the function that it calls keeps changing",
        "Create the callback once, instead of for each call.",
    ),
    (
        &["Insufficient"],
        "it keeps reaching code that has never run",
        "Move the rarely used branches into functions of their own, so that reaching one leaves the hot code alone.",
    ),
    (
        &["depend", "changed"],
        "something that it relies on keeps changing",
        dependencies::FIX,
    ),
];

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    let mut loops: BTreeMap<FunctionId, Vec<&Deopt>> = BTreeMap::new();
    let mut reached = FxHashSet::default();
    for deopt in context.profile.deopts.iter().flatten() {
        // Code is new only once. Repeats come of entering the same stale code in the middle of a loop.
        let is_repeat = is_new_code(deopt) && !reached.insert((deopt.thread, deopt.site));
        if !is_repeat && !ROUTINE.iter().any(|routine| deopt.reason.contains(routine)) {
            loops.entry(deopt.site.function).or_default().push(deopt);
        }
    }
    // The top level warms up one loop after another.
    loops.retain(|&function, deopts| {
        let warm_ups = if context.is_top_level(function) { 2 } else { 1 };
        // Reaching new code is how most functions warm up, so it takes more of that to be a loop.
        most_in_one_thread(deopts, 0.5) >= warm_ups * FEWEST_DEOPTS
    });
    let mut payers = slow_samples(context, &loops);
    for (function, deopts) in &loops {
        let payers = payers.remove(function).unwrap_or_default();
        drafts.extend(deopt_loop(context, deopts, payers));
    }
    drafts.extend(dependencies::unsettled_global(context));
    drafts.extend(dependencies::unsettled_prototype(context));
    for (_, spots) in context.costs.by_function() {
        if !context.is_trifling(costs::weight(spots)) {
            drafts.extend(mixed_operands(context, spots));
        }
    }
}

fn is_new_code(deopt: &Deopt) -> bool {
    deopt.reason.contains("Insufficient")
}

fn is_endless(deopts: &[&Deopt]) -> bool {
    most_in_one_thread(deopts, 1.0) >= ENDLESS_DEOPTS
}

fn is_change_of_type(deopt: &Deopt) -> bool {
    MEANINGS[0].0.iter().any(|word| deopt.reason.contains(word))
}

/// Each thread warms up by itself, so their deopts do not add up to a loop.
fn most_in_one_thread(deopts: &[&Deopt], weight_of_new_code: f64) -> usize {
    let weight = |deopt| match is_new_code(deopt) {
        true => weight_of_new_code,
        false => 1.0,
    };
    heaviest(deopts.iter().map(|deopt| (deopt.thread, weight(deopt))))
        .map_or(0, |(_, count)| count as usize)
}

/// For each loop, the samples after its first deopt in which its function, or one that it was
/// inlined into, was compiling, ran unoptimised, or ran a line whose types had widened.
fn slow_samples(
    context: &Context,
    loops: &BTreeMap<FunctionId, Vec<&Deopt>>,
) -> FxHashMap<FunctionId, Vec<(Site, Weight)>> {
    let mut victims: FxHashMap<FunctionId, (FunctionId, Nanos)> = FxHashMap::default();
    let mut by_length: Vec<_> = loops.iter().collect();
    by_length.sort_by_key(|(_, deopts)| std::cmp::Reverse(deopts.len()));
    for (&function, deopts) in by_length {
        for victim in deopts
            .iter()
            .map(|deopt| deopt.optimized_function)
            .chain([function])
        {
            victims.entry(victim).or_insert((function, deopts[0].time));
        }
    }
    // A line whose operands changed type is compiled again as slower code that takes them all.
    let mut widened: FxHashMap<(FunctionId, Option<u32>), Nanos> = FxHashMap::default();
    for deopts in loops.values() {
        let changes = || deopts.iter().filter(|deopt| is_change_of_type(deopt));
        let distinct: FxHashSet<_> = changes().map(|deopt| (deopt.site, &deopt.reason)).collect();
        for deopt in changes().filter(|_| distinct.len() >= FEWEST_WIDENINGS) {
            widened
                .entry((deopt.site.function, deopt.site.line))
                .or_insert(deopt.time);
        }
    }
    // A line that goes on failing in the same way was never widened.
    let mut failures: FxHashMap<(Site, &str), usize> = FxHashMap::default();
    for deopt in loops.values().flatten() {
        *failures.entry((deopt.site, &deopt.reason)).or_default() += 1;
    }
    for ((site, _), _) in failures
        .into_iter()
        .filter(|&(_, times)| times >= FEWEST_DEOPTS)
    {
        widened.remove(&(site.function, site.line));
    }
    let is_widened = |site: Site, time| {
        widened
            .get(&(site.function, site.line))
            .is_some_and(|&since| time > since)
    };
    let endless = loops.iter().filter(|(_, deopts)| is_endless(deopts));
    let endless: FxHashSet<_> = endless.map(|(function, _)| function).collect();
    let mut payers: FxHashMap<FunctionId, Vec<(Site, Weight)>> = FxHashMap::default();
    for sample in &context.profile.samples {
        if let Some(spot) = context.costs.spot_of(sample)
            && let Some(&(function, since)) = victims.get(&spot.site.function)
            && sample.time >= since
            && (spot.awaits_optimizer()
                || calls_intrinsic(context, spot)
                || (spot.tier == Some(Tier::MidTier)
                    && !spot.is_in_library()
                    && endless.contains(&function))
                || (!spot.is_in_library() && is_widened(spot.site, sample.time))
                || matches!(spot.doing, Doing::Compiling | Doing::Helper(Work::Tiering)))
        {
            payers
                .entry(function)
                .or_default()
                .push((context.placed(spot.site), sample.weight));
        }
    }
    payers
}

/// Whether unoptimised code calls what optimised code would do in line.
fn calls_intrinsic(context: &Context, spot: &costs::Spot) -> bool {
    const INTRINSICS: [&str; 6] = [
        "Math.min",
        "Math.max",
        "Math.abs",
        "Math.floor",
        "Math.imul",
        "Math.sqrt",
    ];
    let is_intrinsic = |callee| INTRINSICS.contains(&&*context.profile.functions[callee].name);
    !spot.is_optimized() && matches!(spot.doing, Doing::Library(callee) if is_intrinsic(callee))
}

fn deopt_loop(context: &Context, deopts: &[&Deopt], payers: Vec<(Site, Weight)>) -> Option<Draft> {
    let (reason, _) = heaviest(deopts.iter().map(|deopt| (&deopt.reason, 1.0)))?;
    let typical = deopts.iter().filter(|deopt| deopt.reason == *reason);
    let (site, _) = heaviest(typical.map(|deopt| (deopt.site, 1.0)))?;
    let cost: Weight = payers.iter().map(|payer| payer.1).sum();
    let is_past_warm_up =
        context.profile.nanos(cost)? >= LONGEST_WARM_UP && context.is_at_least(cost, LEAST_SHARE);
    if !is_past_warm_up && !is_endless(deopts) {
        return None;
    }
    let site = context.placed(site);
    let meaning = MEANINGS
        .iter()
        .find(|(words, ..)| words.iter().any(|word| reason.contains(word)));
    let (meaning, fix) = meaning.map_or(
        (
            "its guesses keep failing",
            "Keep the types and shapes of its values the same from call to call.",
        ),
        |known| (known.1, known.2),
    );
    let trigger = heaviest(
        deopts
            .iter()
            .filter_map(|deopt| Some((deopt.trigger?, 1.0))),
    )
    .filter(|&(trigger, times)| {
        2.0 * times >= deopts.len() as f64 && !context.is_runtime(trigger.function)
    })
    .map(|(trigger, _)| trigger)
    .or_else(|| {
        reason
            .contains("depend")
            .then(|| dependencies::prototype_changer(context))?
    });
    let because = trigger.map_or(meaning.to_owned(), |trigger| {
        format!(
            "{} keeps changing an object that it relies on",
            context.name_after(site, trigger)
        )
    });
    let times = count(deopts.len() as u64, "time", "times");
    let summary = format!(
        "{} loses its optimised code {times}, because {because}.",
        context.name(site)
    );
    let mut draft = Draft::new(
        FindingKind::DeoptLoop,
        trigger.unwrap_or(site),
        summary,
        fix,
    );
    draft.evidence.push(format!(
        "The engine's reasons: {}.",
        list(
            deopts.iter().map(|deopt| format!("\"{}\"", deopt.reason)),
            3
        )
    ));
    let lines = list(
        deopts
            .iter()
            .filter_map(|deopt| context.profile.location(deopt.site)),
        4,
    );
    draft.evidence.push(format!("It happened at {lines}."));
    draft.estimated = deopts.iter().any(|deopt| is_change_of_type(deopt));
    draft.evidence.push(match draft.estimated {
true => "The cost is the time in unoptimised code, and on those lines afterwards, whose new code must handle every type that they have met. A fix saves part of it.",
false => "The cost is the time in unoptimised code and in compiling after the first of them.",
}.to_owned());
    if is_endless(deopts) {
        draft.least_share = LEAST_ENDLESS_SHARE;
        let unseen =
            "Optimising it again each time takes another thread's time too, which is not counted.";
        draft.evidence.push(unseen.to_owned());
    }
    draft.payers = payers;
    Some(draft)
}

/// Optimised code calls a generic operator only where the operands have had several types.
fn mixed_operands(context: &Context, spots: &[costs::Spot]) -> Option<Draft> {
    let generic = spots.iter().filter(|spot| {
        let is_on_numbers = || {
            let code = context.code(spot.site);
            // A `+` that joins text and numbers was generic from the start.
            let was_numeric = || {
                let mut deopts = context.deopts_in(spot.site.function).iter();
                deopts.any(|deopt| deopt.site.line == spot.site.line && is_change_of_type(deopt))
            };
            if code.after().starts_with('+') {
                return was_numeric() && syntax::calculates(code.statement());
            }
            syntax::calculates(code.statement())
                || code.after().starts_with(['<', '>', '|', '&', '^'])
        };
        spot.is_optimized()
            && match spot.doing {
                Doing::Helper(Work::GenericOperator) => is_on_numbers(),
                // `==` is generic for many harmless pairs of types, so it counts only if it converts.
                Doing::Helper(Work::Conversion) => ["== ", "!= "]
                    .iter()
                    .any(|operator| context.code(spot.site).operator().starts_with(operator)),
                _ => false,
            }
    });
    // Converting an operand takes helpers of many names, or of none, at the operator's place.
    let operators: FxHashSet<_> = generic.clone().map(|spot| spot.site).collect();
    let converting = spots.iter().filter(|spot| {
        operators.contains(&spot.site)
            && matches!(
                spot.doing,
                Doing::Helper(
                    Work::GenericOperator | Work::Conversion | Work::Other | Work::Unnamed
                )
            )
    });
    let payers = costs::payers(converting);
    let (site, cost) = heaviest(payers.iter().copied())?;
    if !context.is_at_least(cost, 0.01) {
        return None;
    }
    // Big integers may have no other operator.
    let code = &context.surroundings(site).0.code;
    if syntax::has_bigint(code) && !syntax::chooses_bigint(code) {
        return None;
    }
    let summary = format!(
        "{} calculates with operands that change type, so the optimiser gave up on the operator.",
        context.name(site)
    );
    let mut draft = Draft::new(FindingKind::DeoptLoop, site, summary, MEANINGS[0].2);
    draft.evidence.push("Optimised code calls the engine's generic operator here, which tests and converts its operands each time.".to_owned());
    let reasons = context
        .deopts_in(site.function)
        .iter()
        .filter(|deopt| deopt.site.line == site.line);
    let reasons = list(reasons.map(|deopt| format!("\"{}\"", deopt.reason)), 3);
    if !reasons.is_empty() {
        draft
            .evidence
            .push(format!("The line was deoptimised for {reasons}."));
    }
    draft.estimated =
        generic.map(|spot| spot.estimated).sum::<Weight>() * 4.0 > costs::weight(spots);
    draft.payers = payers;
    Some(draft)
}
