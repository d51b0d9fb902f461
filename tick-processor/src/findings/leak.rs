//! Memory that grows for as long as the program runs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::context::{Context, quoted};
use super::creation;
use super::growth::{self, Growth, STILL_GROWING_AT};
use super::holders::{self, Holder, Removal};
use super::{Draft, allocators, costs, heaviest};
use crate::profile::*;
use crate::text::bytes;

const SMALLEST_SAMPLED_LEAK: f64 = 4e6;
/// How many times its own size the object that stands for a buffer is taken to keep alive.
const BYTES_BEHIND_A_BUFFER: f64 = 15.0;
const FEW_RIVALS: usize = 2;
const MANY_RIVALS: usize = 12;
const STILL_RUNNING_AT: f64 = 0.87;
/// A program that does little but fill a collection means to.
const LEAST_OTHER_WORK: f64 = 0.15;

const FIX: &str = "Remove entries, listeners and timers when they are done with, put a bound on the collection, or cut the links to old values. If the program needs all of it, nothing is wrong.";

/// What one function allocated.
#[derive(Default)]
struct Hoard<'a> {
    survivors: BTreeMap<Nanos, f64>,
    /// Each site with its live bytes.
    sites: Vec<(Site, f64)>,
    /// Each known holder with the live bytes that it was found for.
    holders: Vec<(&'a str, f64)>,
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
        let guess = holders::find(context, &[function], usize::MAX).filter(|holder| holder.is_close);
        let site = exact.unwrap_or_else(|| allocating_line(context, function, guess.as_ref()));
        let guess = guess.map(|holder| describe(context, site, &holder) + ", to judge by the source");
        let holder = heaviest(hoard.holders.iter().copied());
        let holder = holder.map(|(holder, _)| holder.to_owned()).or(guess);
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
            let holder = allocation.holder.as_deref();
            hoard
                .holders
                .extend(holder.map(|holder| (holder, allocation.live as f64)));
        }
    }
    hoards
}

/// A cache that is bounded keeps only what is recent, and a table that is built only what is old.
fn grows_throughout(context: &Context, hoard: &Hoard) -> bool {
    let position = |time| context.costs.position(time);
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
    still_allocating && tested >= 0.15 && thirds.iter().all(|&third| third >= hoard.live() / 20.0)
}

/// V8's heap profiler names only the function.
fn allocating_line(context: &Context, function: FunctionId, holder: Option<&Holder>) -> Site {
    let allocating = || {
        let lines = context.body(function);
        lines.filter(|line| creation::made_by(line.1).is_some())
    };
    let keeping = holder
        .map(|holder| holder.site)
        .filter(|site| site.function == function);
    let is_keeping = |line: &(Site, &str)| keeping.is_some_and(|site| site.line == line.0.line);
    let line = allocating().find(is_keeping).or(allocating().next());
    line.map(|line| line.0)
        .or(keeping)
        .unwrap_or(context.profile.site_of(function))
}

/// `` `history`, which line 9 adds to ``
fn describe(context: &Context, allocating: Site, holder: &Holder) -> String {
    let (name, deed) = match holders::is_timer(&holder.name) {
        true => ("a timer".to_owned(), "sets"),
        false => (quoted(&holder.name), "adds to"),
    };
    match context.name_after(allocating, holder.site).as_str() {
        "it" => name,
        adder => format!("{name}, which {adder} {deed}"),
    }
}

/// Without sampled allocations, only a plain case can be told: steady growth beside other work,
/// from code that allocates and adds to a collection until the end.
fn unsampled(context: &Context) -> Option<Draft> {
    let threads = context.profile.threads.ids();
    let heaps: Vec<_> = threads
        .filter_map(|thread| growth::troughs(context, thread))
        .collect();
    let growth = |scale| {
        heaps
            .iter()
            .find_map(|troughs| Growth::of(context, troughs, scale))
    };
    let of_buffers = growth(BYTES_BEHIND_A_BUFFER)
        .filter(|growth| (growth.is_confirmed || growth.survived) && makes_buffers(context));
    let is_on_heap = of_buffers.is_none();
    let growth = of_buffers.or_else(|| growth(1.0))?;
    let mut suspects: BTreeMap<FunctionId, Weight> = BTreeMap::new();
    for line in allocators::lines(context) {
        *suspects.entry(line.site.function).or_default() += line.suspicion;
    }
    let all: Weight = suspects.values().sum();
    suspects.retain(|_, suspicion| *suspicion >= all / 5.0);
    let allocators: Vec<_> = suspects.keys().copied().collect();
    let too_many = match growth.is_confirmed {
        true => usize::MAX,
        false => MANY_RIVALS,
    };
    let holder = holders::find(context, &allocators, too_many)?;
    // The allocator's samples may stray into code that makes nothing.
    suspects.retain(|&function, _| {
        let mut lines = context.body(function);
        lines.any(|line| creation::made_by(line.1).is_some())
    });
    let site = heaviest(suspects)
        .filter(|_| holder.is_close)
        .map_or(holder.site, |(function, _)| {
            allocating_line(context, function, Some(&holder))
        });
    let costs = &context.costs;
    let other_work = costs.program - costs.gc - costs.on_line(site).max(costs.on_line(holder.site));
    // Entries that were removed stay in the heap's size until the next full collection.
    let may_be_garbage = match holder.removal {
        Removal::None => false,
        Removal::Some => !growth.is_confirmed && !growth.survived,
        Removal::Bounded => !growth.is_confirmed || !growth.survived,
    };
    // Code that allocates little beside its other work may have no samples to be close to.
    let is_only_choice = holder.rivals <= FEW_RIVALS
        && holder.removal == Removal::None
        && (growth.is_confirmed || growth.is_most_of_what_is_made);
    // Otherwise growth alone proves too little: far from the allocations, in code that is not the
    // user's, or in a large program, where some line near them always adds to something.
    let is_likely = context.profile.is_own(holder.site.function)
        && (is_only_choice || holder.is_close && holder.rivals < MANY_RIVALS);
    let lasts_in =
        |functions: &[FunctionId], lines: &[Site]| runs_to_the_end(context, functions, lines);
    let keeper = holder.site;
    let goes_on = match (is_likely, growth.is_projected) {
        (true, false) => growth.lasts || lasts_in(&[site.function, keeper.function], &[keeper]),
        (true, true) => holder.removal == Removal::None && lasts_in(&[], &[site, keeper]),
        (false, false) => growth.is_confirmed && lasts_in(&[keeper.function], &[keeper]),
        (false, true) => false,
    };
    if other_work < LEAST_OTHER_WORK * costs.program
        || may_be_garbage
        || !goes_on
        || holders::is_result(context, &holder)
    {
        return None;
    }
    let maker = match context.name_after(holder.site, site).as_str() {
        "it" => String::new(),
        maker => format!(" Much of it may come from {maker}."),
    };
    let summary = format!(
        "{}{} and growing: what {} gives to {} seems to stay alive.{maker}",
        bytes(growth.bytes),
        if is_on_heap {
            ""
        } else {
            " on the heap alone,"
        },
        context.name(holder.site),
        quoted(&holder.name)
    );
    let mut draft = Draft::new(FindingKind::Leak, holder.site, summary, FIX);
    draft.evidence = vec![
        "The heap kept growing, and no collection brought it back down.".to_owned(),
        "The line is an estimate from the source and from what ran around the collections. `--heap` measures it.".to_owned(),
    ];
    draft.indirect = context.costs.gc;
    draft.estimated = true;
    Some(draft)
}

/// Whether the user's code spends time on making buffers, whose contents V8 keeps outside the heap.
fn makes_buffers(context: &Context) -> bool {
    let making = context.costs.spots.iter().filter(|spot| {
        context.profile.is_own(spot.site.function)
            && creation::makes_buffer(context.code(spot.site).statement())
    });
    context.is_at_least(costs::weight(making), 0.02)
}

/// Whether samples show these functions, or these lines, until the run's end.
fn runs_to_the_end(context: &Context, functions: &[FunctionId], lines: &[Site]) -> bool {
    const CALLEES: usize = 4;
    let profile = context.profile;
    let is_at_work = |sample: &&Sample| {
        let innermost = profile.innermost_javascript(sample.stack);
        let mut frames = profile.walk(sample.stack).take(CALLEES);
        innermost.is_some_and(|frame| {
            functions.contains(&frame.function) && !context.is_top_level(frame.function)
        }) || frames.any(|frame| {
            lines
                .iter()
                .any(|line| (frame.function, frame.line) == (line.function, line.line))
        })
    };
    let at_work = profile.samples.iter().filter(is_at_work);
    let positions: Vec<_> = at_work
        .map(|sample| context.costs.position(sample.time))
        .collect();
    // It comes in bursts, so the last pause must be no longer than those before it, within reason.
    let pauses = positions.windows(2).map(|pair| pair[1] - pair[0]);
    let allowed =
        (1.5 * pauses.fold(0.0, f64::max)).clamp(1.0 - STILL_RUNNING_AT, 1.0 - STILL_GROWING_AT);
    positions.last().is_some_and(|last| 1.0 - last <= allowed)
}
