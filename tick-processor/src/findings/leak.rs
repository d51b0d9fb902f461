//! Memory that grows for as long as the program runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::context::{Context, quoted};
use super::{Draft, costs, garbage, heaviest, syntax};
use crate::profile::*;
use crate::text::bytes;

const SMALLEST_SAMPLED_LEAK: f64 = 4e6;
/// From the heap's size alone, less than this could be the collector's slack.
const SMALLEST_UNSAMPLED_LEAK: f64 = 30e6;
/// Growth that stops before this part of the run was something being built.
const STILL_GROWING_AT: f64 = 0.8;

const FIX: &str = "Remove entries, listeners and timers when they are done with, or put a bound on the collection. If the program needs all of it, nothing is wrong.";

/// What one function allocated.
#[derive(Default)]
struct Hoard<'a> {
    survivors: BTreeMap<Nanos, f64>,
    /// Each site with its live bytes.
    sites: Vec<(Site, f64)>,
    holder: Option<&'a str>,
}

impl Hoard<'_> {
    fn live(&self) -> f64 {
        self.survivors.values().sum()
    }
}

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    let allocations = context.profile.allocations.as_deref().unwrap_or_default();
    // Some engines tell nothing of what lives, and a collection at exit can clear the evidence.
    let live: f64 = allocations
        .iter()
        .map(|allocation| allocation.live as f64)
        .sum();
    if live >= SMALLEST_SAMPLED_LEAK {
        drafts.extend(sampled(context, allocations));
    } else {
        drafts.extend(unsampled(context));
    }
}

fn sampled(context: &Context, allocations: &[Allocation]) -> Vec<Draft> {
    let hoards = hoards(context, allocations);
    let all: f64 = hoards.values().map(Hoard::live).sum();
    let drafts = hoards.iter().filter_map(|(&function, hoard)| {
        let live = hoard.live();
        if live < SMALLEST_SAMPLED_LEAK.max(all / 5.0) || !grows_throughout(context, hoard) {
            return None;
        }
        let exact = heaviest(hoard.sites.iter().copied().filter(|site| site.0.line.is_some())).map(|(site, _)| site);
        let site = exact.unwrap_or_else(|| allocating_line(context, function));
        let holder = hoard.holder.map(str::to_owned).or_else(|| keeper(context, function));
        let held = holder.map(|holder| format!(", held by {holder}")).unwrap_or_default();
        let summary = format!("{} and growing: what {} allocates stays alive{held}.", bytes(live), context.name(site));
        let mut draft = Draft::new(FindingKind::Leak, site, summary, FIX);
        draft.evidence.push("Its allocations from the beginning, the middle and the end of the run all survived, and it was still allocating when the run ended.".to_owned());
        draft.evidence.push(format!("They are {:.0}% of the sampled memory that is alive.", 100.0 * live / all));
        draft.indirect = context.costs.gc * live / all;
        draft.estimated = true;
        Some(draft)
    });
    drafts.collect()
}

fn hoards<'a>(
    context: &Context,
    allocations: &'a [Allocation],
) -> FxHashMap<FunctionId, Hoard<'a>> {
    let mut hoards: FxHashMap<FunctionId, Hoard> = FxHashMap::default();
    for allocation in allocations {
        let mut frames = context.profile.walk(allocation.stack);
        let Some(frame) = frames.find(|frame| !context.is_runtime(frame.function)) else {
            continue;
        };
        let hoard = hoards.entry(frame.function).or_default();
        for (&time, &bytes) in &allocation.survivors {
            *hoard.survivors.entry(time).or_default() += bytes as f64;
        }
        if allocation.live > 0 {
            hoard.sites.push((frame.site(), allocation.live as f64));
            hoard.holder = hoard.holder.or(allocation.holder.as_deref());
        }
    }
    hoards
}

/// A cache that is bounded keeps only what is recent, and a table that is built only what is old.
fn grows_throughout(context: &Context, hoard: &Hoard) -> bool {
    let (start, end) = context.costs.span;
    let position = |time: Nanos| time.saturating_sub(start) as f64 / (end - start).max(1) as f64;
    let still_allocating = hoard
        .survivors
        .keys()
        .next_back()
        .is_some_and(|&last| position(last) >= STILL_GROWING_AT);
    // What came after the last full collection may not have been put to the test.
    let tested = hoard
        .survivors
        .iter()
        .rfind(|born| *born.1 > 0.0)
        .map_or(0.0, |born| position(*born.0));
    let mut thirds = [0.0; 3];
    for (&time, bytes) in &hoard.survivors {
        thirds[((3.0 * position(time) / tested) as usize).min(2)] += bytes;
    }
    still_allocating && tested >= 0.25 && thirds.iter().all(|&third| third >= hoard.live() / 20.0)
}

/// V8's heap profiler names only the function.
fn allocating_line(context: &Context, function: FunctionId) -> Site {
    let body = context.body(function);
    let allocates = |line: &&(Site, String)| syntax::allocation(&line.1).is_some();
    let keeps = |line: &&(Site, String)| syntax::keeper(&line.1).is_some();
    let line = body
        .iter()
        .filter(allocates)
        .find(keeps)
        .or(body.iter().find(allocates))
        .or(body.iter().find(keeps));
    line.map_or(context.profile.site_of(function), |line| line.0)
}

/// The one collection from outside that a function adds to.
fn keeper(context: &Context, function: FunctionId) -> Option<String> {
    let body = context.body(function);
    let is_local = |name: &str| {
        ["const", "let", "var"].iter().any(|word| {
            body.iter()
                .any(|line| line.1.contains(&format!("{word} {name} ")))
        })
    };
    let mut keepers = body
        .iter()
        .filter_map(|line| syntax::keeper(&line.1))
        .filter(|name| !is_local(name));
    let first = keepers.next()?;
    keepers
        .all(|other| other == first)
        .then(|| format!("{}, to judge by the source", quoted(first)))
}

/// Without sampled allocations, only a plain case can be told: steady growth beside other work,
/// and one function that both allocates and adds to a collection.
fn unsampled(context: &Context) -> Option<Draft> {
    let growth = context
        .profile
        .threads
        .ids()
        .find_map(|thread| steady_growth(context, thread))?;
    let lines = garbage::allocating_lines(context);
    let all: Weight = lines.iter().map(|line| line.suspicion).sum();
    let (function, suspicion) = heaviest(
        lines
            .iter()
            .map(|line| (line.site.function, line.suspicion)),
    )?;
    let is_sideline =
        2.0 * costs::weight(context.costs.of(function)) < context.costs.program - context.costs.gc;
    if suspicion < all / 2.0 || !is_sideline {
        return None;
    }
    let (site, holder) = (
        allocating_line(context, function),
        keeper(context, function)?,
    );
    let summary = format!(
        "{} and growing: what {} allocates seems to stay alive, held by {holder}.",
        bytes(growth),
        context.name(site)
    );
    let mut draft = Draft::new(FindingKind::Leak, site, summary, FIX);
    draft.evidence.push(
        "The heap grew all through the run, and no full collection brought it back down."
            .to_owned(),
    );
    draft
        .evidence
        .push("The line is an estimate from what ran around the collections.".to_owned());
    draft.indirect = context.costs.gc;
    draft.estimated = true;
    Some(draft)
}

/// The bytes by which a thread's heap grew, if it never stopped.
fn steady_growth(context: &Context, thread: ThreadId) -> Option<f64> {
    let (start, end) = context.costs.span;
    let is_inside = |time: Nanos| (start..end).contains(&time);
    let pauses = context.profile.gc.as_ref()?.iter();
    let majors: Vec<_> = pauses
        .filter(|pause| {
            pause.thread == thread && pause.kind == GcKind::Major && is_inside(pause.start)
        })
        .collect();
    let sizes: Vec<_> = context
        .profile
        .heap_sizes
        .as_ref()?
        .iter()
        .filter(|size| size.thread == thread && is_inside(size.time))
        .collect();
    // Readings that follow a collection are the troughs.
    let troughs: Vec<_> = sizes
        .windows(2)
        .filter(|pair| pair[1].used <= pair[0].used.saturating_add(pair[0].used / 20))
        .map(|pair| pair[1])
        .collect();
    let (first, last) = (troughs.first()?, troughs.last()?);
    let growth = last.used as f64 - first.used as f64;
    let never_falls = troughs.windows(2).all(|pair| {
        pair[1].used as f64 >= 0.8 * pair[0].used as f64 || pair[0].used as f64 <= growth / 5.0
    });
    let at = |part: f64| {
        let before = troughs
            .iter()
            .rfind(|size| (size.time - start) as f64 <= part * (end - start) as f64);
        (before.unwrap_or(first).used as f64 - first.used as f64) / growth
    };
    let is_steady = at(0.6) <= 0.85 && at(0.7) >= 0.2;
    (growth >= SMALLEST_UNSAMPLED_LEAK && !majors.is_empty() && never_falls && is_steady)
        .then_some(growth)
}
