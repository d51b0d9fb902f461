//! Who keeps the collector busy.
//!
//! A collection's samples say nothing of who allocated. The suspects are the lines that ran around
//! it, and among them the ones whose code allocates.

use std::collections::BTreeSet;

use super::allocators::{self, AllocatingLine, suspicion};
use super::context::Context;
use super::costs::{self, Doing};
use super::creation::Made;
use super::owners::by_owner;
use super::{Draft, boxing, heaviest};
use crate::builtins::Work;
use crate::profile::*;
use crate::text::{bytes, count, duration};

/// All programs allocate, so making and collecting one function's values must take a large part.
const LEAST_CHURN_SHARE: f64 = 0.33;
/// From here on, it matters less what else the function does.
const COMMANDING_SHARE: f64 = 0.45;
/// Less will do where a cause is on record.
const LEAST_PROVEN_SHARE: f64 = 0.15;
/// Bytes for each nanosecond of CPU time: 150 MB a second.
const LEAST_ALLOCATION_RATE: f64 = 0.15;
/// At 3 GB a second, the samples on the lines that allocate show only part of the cost.
const TORRENT_RATE: f64 = 3.0;
const LEAST_TORRENT_SHARE: f64 = 0.25;
/// Code that does nothing else makes small objects no faster than this.
const FASTEST_ALLOCATION_RATE: f64 = 15.0;
/// A cost that is worked out from the bytes is less sure than one that was sampled.
const LEAST_INFERRED_SHARE: f64 = 0.37;
/// If the lines that plainly allocate are a smaller part of the suspects, the garbage is numbers.
const LEAST_PLAIN_SHARE: f64 = 0.15;
const MOST_PLAIN_SHARE: f64 = 0.5;

/// Boxes are small, so enough of them to matter never leave the collector and its barriers idle.
const LEAST_BURDEN_OF_BOXES: f64 = 0.02;

const SMALL_HEAP: f64 = 25e6;
/// Fewer samples than this are a program setting itself up.
const FEWEST_CHURN_SAMPLES: Weight = 35.0;

/// `explained` is the part of the collector's time that drafts hold already.
pub(super) fn find(context: &Context, drafts: &mut Vec<Draft>, explained: Weight) {
    let costs = &context.costs;
    let burden = costs.gc - explained + barriers(context);
    let turnover = context.turnover;
    let fact = collector_fact(context);
    if charge_known_cause(context, drafts, &fact) {
        return;
    }
    let allocating = allocators::lines(context);
    let plain: Weight = allocating
        .iter()
        .filter(|line| line.what != Made::Unseen)
        .map(|line| line.suspicion)
        .sum();
    let suspicion: Weight = costs.spots.iter().map(suspicion).sum();
    let has_boxes = context.profile.meta.boxes_numbers()
        && burden >= LEAST_BURDEN_OF_BOXES * costs.program
        && turnover.is_none_or(|turnover| turnover.rate(context) >= LEAST_ALLOCATION_RATE);
    let is_all_boxes = plain < LEAST_PLAIN_SHARE * suspicion;
    // An array of the wrong kind is on record, so it is believed even beside some plain allocation.
    let boxed = (has_boxes && plain < MOST_PLAIN_SHARE * suspicion)
        .then(|| boxed_numbers(context, burden, is_all_boxes))
        .flatten()
        .filter(|draft| draft.kind == FindingKind::ElementsTransition || is_all_boxes);
    // A heap that keeps what it is given is being built, not churned.
    let is_churned = turnover.is_none_or(|turnover| {
        turnover.allocated >= turnover.least_churn(context.profile)
            || turnover.kept < SMALL_HEAP && allocates_outside_heap(allocating, costs.gc)
    });
    let found = match boxed {
        Some(draft) => vec![draft],
        None if is_churned => churn(context, allocating, burden),
        None => Vec::new(),
    };
    for mut draft in found {
        let least_share = match draft.kind {
            FindingKind::AllocationChurn if is_torrent(context) => LEAST_TORRENT_SHARE,
            FindingKind::AllocationChurn | FindingKind::SmiOverflow => LEAST_CHURN_SHARE,
            _ => LEAST_PROVEN_SHARE,
        };
        draft.evidence.insert(0, fact.clone());
        if is_dear(context, draft.cost(), least_share) {
            drafts.push(draft);
        }
    }
}

fn barriers(context: &Context) -> Weight {
    let spots = context.costs.spots.iter();
    costs::weight(spots.filter(|spot| spot.doing == Doing::Helper(Work::WriteBarrier)))
}

fn is_dear(context: &Context, cost: Weight, least_share: f64) -> bool {
    cost >= FEWEST_CHURN_SAMPLES && context.is_at_least(cost, least_share)
}

fn collector_fact(context: &Context) -> String {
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
    if let Some(turnover) = context.turnover {
        fact += &format!("; the program allocated {}", bytes(turnover.allocated));
    }
    fact + "."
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

fn boxed_numbers(context: &Context, burden: Weight, is_all_boxes: bool) -> Option<Draft> {
    let all: Weight = context.costs.spots.iter().map(suspicion).sum();
    let mut suspects: Vec<_> = context
        .costs
        .by_function()
        .map(|(function, spots)| (spots.iter().map(suspicion).sum::<Weight>(), function, spots))
        .collect();
    // Explaining reads whole scripts, so there must be enough to explain.
    suspects.retain(|&(suspicion, _, spots)| {
        suspicion >= all / 10.0
            && is_dear(context, burden + costs::weight(spots), LEAST_PROVEN_SHARE)
    });
    suspects.sort_by(|a, b| b.0.total_cmp(&a.0));
    let suspects: Vec<_> = suspects.iter().map(|suspect| suspect.1).collect();
    let least_traced = match is_all_boxes {
        true => LEAST_CHURN_SHARE * context.costs.program - burden,
        false => Weight::INFINITY,
    };
    let mut draft = boxing::explain(context, &suspects, least_traced)?;
    draft.indirect = burden;
    Some(draft)
}

/// The contents of buffers are no part of the heap's size.
fn allocates_outside_heap(lines: &[AllocatingLine], gc: Weight) -> bool {
    lines.iter().map(|line| line.making).sum::<Weight>() > 2.0 * gc
}

/// Shares the collector's time among the functions that allocate.
fn churn(context: &Context, lines: &[AllocatingLine], burden: Weight) -> Vec<Draft> {
    let plain: Weight = lines.iter().map(|line| line.suspicion).sum();
    // Lines that seldom ran near a collection cannot answer for all of them.
    let all = plain.max(context.costs.spots.iter().map(suspicion).sum::<Weight>() / 4.0);
    let rate = context
        .turnover
        .map_or(0.0, |turnover| turnover.rate(context));
    // Values that are stored show their cost in the collector's barriers.
    let are_stored = context.is_at_least(barriers(context), 0.01);
    let filling = context.costs.program * (rate / FASTEST_ALLOCATION_RATE).min(0.5);
    let drafts = by_owner(context, lines).into_values().filter_map(|lines| {
        // Optimised code may put its call of the allocator on a loop's first line.
        let has_plain = lines.iter().any(|line| line.what != Made::Unseen);
        let plain = || {
            let lines = lines.iter();
            lines.filter(|line| !has_plain || line.what != Made::Unseen)
        };
        let cost = |line: &AllocatingLine| line.making + burden * line.suspicion / all;
        let (dearest, _) = heaviest(plain().map(|line| (place(context, line), cost(line))))?;
        let there = || plain().filter(|line| place(context, line) == dearest);
        let named = there().filter(|line| !context.is_anonymous(line.site.function));
        let rank = |line: &&AllocatingLine| ((line.site, line.what), cost(line));
        let ((site, what), _) =
            heaviest(named.map(rank)).or_else(|| heaviest(there().map(rank)))?;
        let mut draft = short_lived(context, site, what);
        let part = lines.iter().map(|line| line.suspicion).sum::<Weight>() / all;
        draft.indirect = burden * part;
        let making = lines.iter().filter(|line| line.making > 0.0);
        draft.payers = making.map(|line| (line.site, line.making)).collect();
        let functions: BTreeSet<_> = lines.iter().map(|line| line.site.function).collect();
        let spots = functions.iter().flat_map(|&id| context.costs.of(id));
        let making = draft.cost() - draft.indirect;
        let work = costs::weight(spots) - making;
        // Optimised code allocates in line, among the instructions of whatever is near.
        let unseen = (filling * part - making).max(0.0);
        if matches!(what, Made::Objects | Made::Arrays | Made::Closures)
            && !are_stored
            && context.is_at_least(draft.cost() + unseen, LEAST_INFERRED_SHARE)
        {
            draft.indirect += unseen;
        }
        // A change gains little where the values take less time to make than to work on. That is
        // how an algorithm uses the containers that it needs, so those must stand out most.
        let is_most = context.is_at_least(draft.cost(), COMMANDING_SHARE);
        let is_needless = match what {
            // Splitting is how text is parsed, so little else must be done with the pieces.
            Made::Pieces => is_most && draft.cost() >= 6.0 * work,
            Made::Containers | Made::Unseen => is_most && draft.cost() >= 2.0 * work,
            // Each level of a recursion needs values of its own.
            _ if context.is_recursive(site.function) => is_most && draft.cost() >= 3.0 * work,
            // What a list collects is the function's result, or its work to do.
            _ if there().any(|line| line.is_collected) => {
                draft.cost() >= work || is_torrent(context)
            }
            _ => is_most || draft.cost() >= work || is_torrent(context),
        };
        is_needless.then_some(draft)
    });
    drafts.collect()
}

/// Memory that is filled this fast is never in the processor's caches, which slows the code that
/// uses the values too.
fn is_torrent(context: &Context) -> bool {
    context
        .turnover
        .is_some_and(|turnover| turnover.rate(context) >= TORRENT_RATE)
}

fn place(context: &Context, line: &AllocatingLine) -> (Option<ScriptId>, Option<u32>) {
    let script = context.profile.functions[line.site.function].script;
    (script, line.site.line)
}

fn short_lived(context: &Context, site: Site, what: Made) -> Draft {
    let summary = format!(
        "{} keeps the collector busy with short-lived {}.",
        context.name(site),
        what.label()
    );
    let code = context.code(site);
    let fix = match what {
        _ if code.statement().contains("new RegExp(") => {
            "Make the regular expression once, and keep it."
        }
        _ if code.statement().contains("Error(") => {
            "Return a value for a failure that is expected: each error records the stack."
        }
        Made::Copies => "Change the array or object in place instead of copying it each time.",
        Made::Containers => "Make it once, and clear it for each use.",
        Made::Strings | Made::Pieces => {
            "Build each string once, or work on indexes into the original."
        }
        Made::Closures => "Create the function once, outside the hot loop.",
        _ => {
            "Update objects in place or reuse them, and do the work in one loop without temporary arrays."
        }
    };
    let mut draft = Draft::new(FindingKind::AllocationChurn, site, summary, fix);
    draft.estimated = true;
    let mut evidence =
        "Of the lines that allocate, this one runs most around the collections.".to_owned();
    if context.profile.allocations.is_none() {
        evidence += " `--heap` measures the bytes.";
    }
    draft.evidence.push(evidence);
    draft
}
