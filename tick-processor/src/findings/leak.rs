//! Memory that grows for as long as the program runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::context::{Context, quoted};
use super::holders::{self, Holder};
use super::{Draft, garbage, heaviest, syntax};
use crate::profile::*;
use crate::text::bytes;

const SMALLEST_SAMPLED_LEAK: f64 = 4e6;
/// From the heap's size alone, less than this could be the collector's slack.
const SMALLEST_UNSAMPLED_LEAK: f64 = 30e6;
/// Growth that stops before this part of the run was something being built.
const STILL_GROWING_AT: f64 = 0.8;
const STILL_RUNNING_AT: f64 = 0.93;
/// A program that does little but fill a collection means to.
const LEAST_OTHER_WORK: f64 = 0.15;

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
        let guess = holders::find(context, Some(function)).filter(|holder| holder.is_close);
        let site = exact.unwrap_or_else(|| allocating_line(context, function, guess.as_ref()));
        let guess = guess.map(|holder| describe(context, site, &holder) + ", to judge by the source");
        let holder = hoard.holder.map(str::to_owned).or(guess);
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
fn allocating_line(context: &Context, function: FunctionId, holder: Option<&Holder>) -> Site {
    let body = context.body(function);
    let allocating = || {
        body.iter()
            .filter(|line| syntax::allocation(&line.1).is_some())
    };
    let keeping = holder
        .map(|holder| holder.site)
        .filter(|site| site.function == function);
    let is_keeping = |line: &&(Site, String)| keeping.is_some_and(|site| site.line == line.0.line);
    let line = allocating().find(is_keeping).or(allocating().next());
    line.map(|line| line.0)
        .or(keeping)
        .unwrap_or(context.profile.site_of(function))
}

/// `` `history`, which line 9 adds to ``
fn describe(context: &Context, allocating: Site, holder: &Holder) -> String {
    let name = quoted(&holder.name);
    match context.name_after(allocating, holder.site).as_str() {
        "it" => name,
        adder => format!("{name}, which {adder} adds to"),
    }
}

/// Without sampled allocations, only a plain case can be told: steady growth beside other work,
/// from code that allocates and adds to a collection until the end.
fn unsampled(context: &Context) -> Option<Draft> {
    let mut threads = context.profile.threads.ids();
    let growth = threads.find_map(|thread| Growth::of(context, thread))?;
    let mut allocators: BTreeMap<FunctionId, Weight> = BTreeMap::new();
    for line in garbage::allocating_lines(context) {
        *allocators.entry(line.site.function).or_default() += line.suspicion;
    }
    let all: Weight = allocators.values().sum();
    let mut allocators: Vec<_> = allocators
        .into_iter()
        .filter(|entry| entry.1 >= all / 5.0)
        .collect();
    allocators.sort_by(|a, b| b.1.total_cmp(&a.1));
    let with_holder = allocators.iter().find_map(|&(function, _)| {
        let holder = holders::find(context, Some(function)).filter(|holder| holder.is_close)?;
        Some((function, holder))
    });
    let (function, holder) = with_holder
        .or_else(|| holders::find(context, None).map(|holder| (holder.site.function, holder)))?;
    let site = allocating_line(context, function, Some(&holder));
    let costs = &context.costs;
    let other_work = costs.program - costs.gc - costs.on_line(site).max(costs.on_line(holder.site));
    // Entries that were removed stay in the heap's size until the next full collection.
    let may_be_garbage = holder.is_emptied && !growth.is_confirmed;
    if other_work < LEAST_OTHER_WORK * costs.program
        || may_be_garbage
        || !runs_to_the_end(context, function, holder.site, &growth)
    {
        return None;
    }
    let (site, what) = if holder.is_close {
        let holder = describe(context, site, &holder);
        (
            site,
            format!(
                "{} allocates seems to stay alive, held by {holder}",
                context.name(site)
            ),
        )
    } else {
        let (adder, name) = (context.name(holder.site), quoted(&holder.name));
        (
            holder.site,
            format!("{adder} adds to {name} seems to stay alive"),
        )
    };
    let summary = format!("{} and growing: what {what}.", bytes(growth.bytes));
    let mut draft = Draft::new(FindingKind::Leak, site, summary, FIX);
    draft.evidence = vec![
        "The heap kept growing, and no collection brought it back down.".to_owned(),
        "The line is an estimate from the source and from what ran around the collections. `--heap` measures it.".to_owned(),
    ];
    draft.indirect = context.costs.gc;
    draft.estimated = true;
    Some(draft)
}

/// A program that builds something stops, and goes on to use it. This looks for samples of the
/// allocator and of the line that keeps, and of the collector while the heap grows.
fn runs_to_the_end(
    context: &Context,
    allocator: FunctionId,
    keeper: Site,
    growth: &Growth,
) -> bool {
    const CALLEES: usize = 4;
    let profile = context.profile;
    let is_top_level = &*profile.functions[allocator].name == Function::TOP_LEVEL;
    let is_at_work = |sample: &&Sample| {
        let leaf = &profile.functions[profile.leaf(sample.stack).function];
        let innermost = profile.innermost_javascript(sample.stack);
        let mut frames = profile.walk(sample.stack).take(CALLEES);
        (growth.lasts && leaf.kind == FunctionKind::GarbageCollector)
            || (!is_top_level && innermost.is_some_and(|frame| frame.function == allocator))
            || frames.any(|frame| (frame.function, frame.line) == (keeper.function, keeper.line))
    };
    let (start, end) = context.costs.span;
    let run = profile
        .samples
        .iter()
        .filter(|sample| (start..=end).contains(&sample.time));
    let times: Vec<_> = run.filter(is_at_work).map(|sample| sample.time).collect();
    // It comes in bursts, so the last pause must be no longer than those before it, within reason.
    let longest_pause = times
        .windows(2)
        .map(|pair| pair[1].saturating_sub(pair[0]))
        .max()
        .unwrap_or(0);
    let length = (end - start) as f64;
    let allowed = (1.5 * longest_pause as f64).clamp(
        (1.0 - STILL_RUNNING_AT) * length,
        (1.0 - STILL_GROWING_AT) * length,
    );
    times
        .last()
        .is_some_and(|&last| (end - last) as f64 <= allowed)
}

/// How a thread's heap grew, if it never stopped.
struct Growth {
    bytes: f64,
    /// A full collection found most of it alive.
    is_confirmed: bool,
    /// It grew in the last collections too.
    lasts: bool,
}

impl Growth {
    /// It goes by the order of collections, since they may be few and their times inexact.
    fn of(context: &Context, thread: ThreadId) -> Option<Self> {
        let profile = context.profile;
        let mut sizes: FxHashMap<Nanos, f64> = FxHashMap::default();
        for size in profile
            .heap_sizes
            .as_ref()?
            .iter()
            .filter(|size| size.thread == thread)
        {
            sizes.insert(size.time, size.used as f64);
        }
        let pauses = profile.gc.as_ref()?.iter();
        let troughs: Vec<_> = pauses
            .filter(|pause| pause.thread == thread && pause.kind != GcKind::Incremental)
            // What is collected at exit was alive to the end.
            .filter(|pause| pause.start < context.costs.span.1)
            .filter_map(|pause| Some((pause, *sizes.get(&(pause.start + pause.duration))?)))
            .collect();
        let (&(_, first), &(_, last)) = (troughs.first()?, troughs.last()?);
        let bytes = last - first;
        let never_falls = troughs
            .windows(2)
            .all(|pair| pair[1].1 >= 0.7 * pair[0].1 || pair[0].1 - first <= bytes / 5.0);
        let before_last_third = troughs[troughs.len() * 2 / 3 - usize::from(troughs.len() > 1)].1;
        let is_still_growing = last - before_last_third >= bytes / 10.0;
        let is_confirmed = troughs
            .iter()
            .any(|&(pause, size)| pause.kind == GcKind::Major && size - first >= 0.6 * bytes);
        (bytes >= SMALLEST_UNSAMPLED_LEAK && never_falls && is_still_growing).then_some(Self {
            bytes,
            is_confirmed,
            lasts: last - troughs[troughs.len().saturating_sub(3)].1 >= bytes / 20.0,
        })
    }
}
