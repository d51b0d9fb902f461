//! Who keeps the collector busy.
//!
//! A collection's samples say nothing of who allocated. The suspects are the lines that ran around
//! it, and among them the ones whose code allocates.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::costs::{self, Doing, Spot};
use super::{Draft, boxing, heaviest, syntax};
use crate::builtins::Work;
use crate::profile::*;
use crate::text::{bytes, count, duration};

/// All programs allocate, so the collector and the allocator must take a large part.
const LEAST_CHURN_SHARE: f64 = 0.25;
/// Less will do where a cause is on record, or the collector alone has a heavy burden.
const LEAST_PROVEN_SHARE: f64 = 0.15;
const HEAVY_BURDEN: f64 = 0.2;
/// Without sizes of the heap, this much collecting shows that there is garbage.
const LEAST_GC_SHARE: f64 = 0.05;
/// Bytes for each nanosecond of CPU time: 150 MB a second.
const LEAST_ALLOCATION_RATE: f64 = 0.15;
/// At 1 GB a second, copying is mostly allocating.
const FLOOD_RATE: f64 = 1.0;
/// If the lines that plainly allocate are a smaller part of the suspects, the garbage is numbers.
const LEAST_PLAIN_SHARE: f64 = 0.15;
const MOST_PLAIN_SHARE: f64 = 0.5;

/// Boxes are small, so enough of them to matter never leave the collector and its barriers idle.
const LEAST_BURDEN_OF_BOXES: f64 = 0.02;

const LEAST_CHURNED_BYTES: f64 = 100e6;
const SMALL_HEAP: f64 = 25e6;
/// Fewer samples than this are a program setting itself up.
const FEWEST_CHURN_SAMPLES: Weight = 50.0;

/// What a line makes when only its samples in the allocator show that it makes anything.
const UNSEEN: &str = "values";

/// What the heap's size went through.
#[derive(Default)]
struct Turnover {
    allocated: f64,
    /// The sum of each thread's largest heap after a collection.
    kept: f64,
}

impl Turnover {
    /// In bytes for each nanosecond of CPU time.
    fn rate(&self, context: &Context) -> f64 {
        let time = context.profile.nanos(context.costs.program);
        time.map_or(0.0, |time| self.allocated / time)
    }

    fn of(profile: &Profile) -> Option<Self> {
        let mut threads: FxHashMap<ThreadId, (u64, u64)> = FxHashMap::default();
        let mut allocated = 0.0;
        for size in profile.heap_sizes.as_ref()? {
            let (previous, kept) = threads.entry(size.thread).or_insert((size.used, 0));
            allocated += size.used.saturating_sub(*previous) as f64;
            if size.used < *previous {
                *kept = size.used.max(*kept);
            }
            *previous = size.used;
        }
        Some(Self {
            allocated,
            kept: threads.values().map(|thread| thread.1 as f64).sum(),
        })
    }

    /// How many bytes it takes to call this heap churned. Where the collector's work was mostly
    /// early, it went into building the heap, and it takes more.
    fn least_churn(&self, profile: &Profile) -> f64 {
        let pauses = profile.gc.as_deref().unwrap_or_default();
        let time = |pauses: &[GcPause]| {
            pauses
                .iter()
                .map(|pause| pause.duration as f64)
                .sum::<f64>()
        };
        let was_early = time(&pauses[pauses.len() / 2..]) < time(pauses) / 4.0;
        LEAST_CHURNED_BYTES.max(self.kept * if was_early { 10.0 } else { 3.0 })
    }
}

pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>) {
    let costs = &context.costs;
    let barriers = costs::weight(
        costs
            .spots
            .iter()
            .filter(|spot| spot.doing == Doing::Helper(Work::WriteBarrier)),
    );
    let burden = costs.gc + barriers;
    let turnover = Turnover::of(context.profile);
    let rate = turnover
        .as_ref()
        .map_or(0.0, |turnover| turnover.rate(context));
    if rate < LEAST_ALLOCATION_RATE && !context.is_at_least(burden, LEAST_GC_SHARE) {
        return;
    }
    let fact = collector_fact(context, turnover.as_ref());
    if charge_known_cause(context, drafts, &fact) {
        return;
    }
    let allocating = allocating_lines(context);
    let plain: Weight = allocating
        .iter()
        .filter(|line| line.what != UNSEEN)
        .map(|line| line.suspicion)
        .sum();
    let suspicion: Weight = costs.spots.iter().map(suspicion).sum();
    let has_boxes = burden >= LEAST_BURDEN_OF_BOXES * costs.program;
    // An array of the wrong kind is on record, so it is believed even beside some plain allocation.
    let boxed = (has_boxes && plain < MOST_PLAIN_SHARE * suspicion)
        .then(|| boxed_numbers(context, burden))
        .flatten()
        .filter(|draft| {
            draft.kind == FindingKind::ElementsTransition || plain < LEAST_PLAIN_SHARE * suspicion
        });
    // A heap that keeps what it is given is being built, not churned.
    let is_churned = turnover.as_ref().is_none_or(|turnover| {
        turnover.allocated >= turnover.least_churn(context.profile)
            || turnover.kept < SMALL_HEAP && allocates_outside_heap(&allocating, costs.gc)
    });
    let found = match boxed {
        Some(draft) => vec![draft],
        None if is_churned => churn(context, &allocating, burden),
        None => Vec::new(),
    };
    for mut draft in found {
        let least_share = match draft.kind {
            FindingKind::AllocationChurn if burden < HEAVY_BURDEN * costs.program => {
                LEAST_CHURN_SHARE
            }
            _ => LEAST_PROVEN_SHARE,
        };
        draft.evidence.insert(0, fact.clone());
        if draft.cost() >= FEWEST_CHURN_SAMPLES && context.is_at_least(draft.cost(), least_share) {
            drafts.push(draft);
        }
    }
}

fn collector_fact(context: &Context, turnover: Option<&Turnover>) -> String {
    let mut fact = format!(
        "The collector took {} of the time",
        context.percent(context.costs.gc)
    );
    if let Some(pauses) = &context.profile.gc {
        let collections = pauses
            .iter()
            .filter(|pause| pause.kind != GcKind::Incremental)
            .count();
        let longest = pauses.iter().map(|pause| pause.duration).max().unwrap_or(0);
        fact += &format!(
            ", in {} of up to {}",
            count(collections as u64, "collection", "collections"),
            duration(longest as f64)
        );
    }
    if let Some(turnover) = turnover {
        fact += &format!("; the program allocated {}", bytes(turnover.allocated));
    }
    fact + "."
}

/// How likely a spot is to be what allocates. Cheap collections leave few samples to be near.
fn suspicion(spot: &Spot) -> Weight {
    spot.near_gc + spot.weight / 50.0
}

/// Gives the collector's time to the finding in whose code it mostly arose, if that kind of fault
/// makes garbage: unoptimised code boxes every double, and a leak is traced again and again.
fn charge_known_cause(context: &Context, drafts: &mut [Draft], fact: &str) -> bool {
    use FindingKind::*;
    if drafts.iter().any(|draft| draft.kind == Leak) {
        return true;
    }
    let costs = &context.costs;
    let makes_garbage = |draft: &&mut Draft| {
        matches!(
            draft.kind,
            NeverOptimized | DeoptLoop | SmiOverflow | DictionaryObject | HoleyRead | SparseArray
        ) && context.is_at_least(draft.cost(), LEAST_PROVEN_SHARE)
    };
    let suspects = drafts.iter_mut().filter(makes_garbage).filter_map(|draft| {
        let (function, _) = heaviest(draft.payers.iter().map(|payer| (payer.0.function, payer.1)))?;
        Some((
            costs
                .of(function)
                .iter()
                .map(|spot| spot.near_gc)
                .sum::<Weight>(),
            draft,
        ))
    });
    let Some((near_gc, draft)) = suspects
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|suspect| 2.0 * suspect.0 >= costs.gc)
    else {
        return false;
    };
    if context.is_at_least(near_gc, 0.02) {
        draft.indirect += near_gc;
        draft.estimated = true;
        draft.evidence.push(format!(
            "It also makes garbage, which is part of its cost. {fact}"
        ));
    }
    true
}

fn boxed_numbers(context: &Context, burden: Weight) -> Option<Draft> {
    let all: Weight = context.costs.spots.iter().map(suspicion).sum();
    let mut suspects: Vec<_> = context
        .costs
        .by_function()
        .map(|(function, spots)| (spots.iter().map(suspicion).sum::<Weight>(), function, spots))
        .collect();
    suspects.retain(|suspect| suspect.0 >= all / 10.0);
    suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut draft = suspects
        .into_iter()
        .find_map(|(_, function, spots)| boxing::explain(context, function, spots))?;
    draft.indirect = burden;
    Some(draft)
}

/// A place whose code allocates.
pub(super) struct AllocatingLine {
    pub(super) site: Site,
    what: &'static str,
    pub(super) suspicion: Weight,
    /// Its samples in the engine's allocator.
    allocator: Weight,
}

pub(super) fn allocating_lines(context: &Context) -> Vec<AllocatingLine> {
    let sampled = sampled_allocators(context.profile);
    let is_flood =
        Turnover::of(context.profile).is_some_and(|turnover| turnover.rate(context) >= FLOOD_RATE);
    let mut lines = Vec::new();
    for spots in context.costs.spots.chunk_by(|a, b| a.site == b.site) {
        let site = spots[0].site;
        if context.is_runtime(site.function) {
            continue;
        }
        let in_allocator = spots
            .iter()
            .any(|spot| spot.doing == Doing::Helper(Work::Allocation));
        let is_allocating = |code: &str| syntax::allocation(code).is_some();
        let site = match in_allocator {
            true => context.pinned(site, is_allocating),
            false => site,
        };
        let code = context.code(site);
        let Some(what) = syntax::allocation(code.statement()).or(in_allocator.then_some(UNSEEN))
        else {
            continue;
        };
        let grows = code.after().starts_with("push(")
            || code.assigned().is_some_and(|target| target.ends_with(']'));
        // A call such as `filter` also does work, unless its results are large.
        let constructs = code.constructs() && (is_flood || !code.is_call());
        // Much of the allocator is compiled in line, or is in the C library under names that say
        // nothing.
        let allocator = costs::weight(spots.iter().filter(|spot| match spot.doing {
            // An array that grows is not garbage.
            Doing::Helper(Work::Allocation) => !grows,
            Doing::Helper(Work::Other | Work::Unnamed) | Doing::Library => constructs,
            Doing::Itself => spot.is_optimized() && constructs,
            _ => false,
        }));
        let doubt = match &sampled {
            Some(sampled) if !sampled[site.function] => 0.3,
            _ if what == UNSEEN => 0.3,
            _ => 1.0,
        };
        lines.push(AllocatingLine {
            site,
            what,
            suspicion: doubt * spots.iter().map(suspicion).sum::<Weight>(),
            allocator,
        });
    }
    lines
}

/// Whether the heap profiler, if it ran, saw each function allocate.
fn sampled_allocators(profile: &Profile) -> Option<Table<FunctionId, bool>> {
    let mut sampled = Table::filled(profile.functions.len(), false);
    for row in profile.allocations_by_function()? {
        sampled[row.function] = true;
    }
    Some(sampled)
}

/// The contents of buffers are no part of the heap's size.
fn allocates_outside_heap(lines: &[AllocatingLine], gc: Weight) -> bool {
    lines.iter().map(|line| line.allocator).sum::<Weight>() > 2.0 * gc
}

/// Shares the collector's time among the functions that allocate.
fn churn(context: &Context, lines: &[AllocatingLine], burden: Weight) -> Vec<Draft> {
    let plain: Weight = lines.iter().map(|line| line.suspicion).sum();
    // Lines that seldom ran near a collection cannot answer for all of them.
    let all = plain.max(context.costs.spots.iter().map(suspicion).sum::<Weight>() / 4.0);
    // A callback on the line that passes it is part of the same allocation.
    let place = |line: &AllocatingLine| {
        (
            context.profile.functions[line.site.function].script,
            line.site.line,
        )
    };
    let is_anonymous = |line: &AllocatingLine| {
        &*context.profile.functions[line.site.function].name == Function::ANONYMOUS
    };
    let owners: FxHashMap<_, _> = lines
        .iter()
        .filter(|line| !is_anonymous(line))
        .map(|line| (place(line), line.site.function))
        .collect();
    let mut by_function: FxHashMap<FunctionId, Vec<&AllocatingLine>> = FxHashMap::default();
    for line in lines {
        let owner = owners.get(&place(line)).filter(|_| is_anonymous(line));
        by_function
            .entry(owner.copied().unwrap_or(line.site.function))
            .or_default()
            .push(line);
    }
    let drafts = by_function.into_iter().filter_map(|(function, lines)| {
        let own = || lines.iter().filter(|line| line.site.function == function);
        // Optimised code may put its call of the allocator on a loop's first line.
        let has_plain = own().any(|line| line.what != UNSEEN);
        let own = own().filter(|line| !has_plain || line.what != UNSEEN);
        let ((site, what), _) = heaviest(own.map(|line| ((line.site, line.what), line.suspicion + line.allocator)))?;
        let summary = format!("{} keeps the collector busy with short-lived {what}.", context.name(site));
        let fix = match what {
            "copies" => "Change the array or object in place instead of copying it each time.",
            "strings" => "Build each string once, or work on indexes into the original.",
            "closures" => "Create the function once, outside the hot loop.",
            _ => "Update objects in place or reuse them, and do the work in one loop without temporary arrays.",
        };
        let mut draft = Draft::new(FindingKind::AllocationChurn, site, summary, fix);
        draft.indirect = burden * lines.iter().map(|line| line.suspicion).sum::<Weight>() / all;
        draft.payers = lines.iter().filter(|line| line.allocator > 0.0).map(|line| (line.site, line.allocator)).collect();
        draft.estimated = true;
        draft.evidence.push(match context.profile.allocations {
            Some(_) => "Of the lines that allocate, this one runs most around the collections.",
            None => "Of the lines that allocate, this one runs most around the collections. `--heap` measures the bytes.",
        }.to_owned());
        Some(draft)
    });
    drafts.collect()
}
