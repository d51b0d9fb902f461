//! Finds places for the samples that V8's middle tier puts on the head of a loop.
//!
//! That compiler copies a loop's first turn, and only the copy keeps its places. What the same loop
//! did in other optimised code shows where the rest belongs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::profile::*;
use crate::source::{Source, Sources, leading_identifier};
use crate::syntax::{self, brackets};

/// A place with a smaller part of the samples is not worth reading the source for.
const LEAST_SHARE: f64 = 0.005;
/// How much of a loop is read, in bytes.
const LONGEST_LOOP: usize = 1 << 13;

/// Optimised code at one kind of work: a function, its helper, and the builtin that it called.
type Activity = (FunctionId, Option<FunctionId>, Option<FunctionId>);

/// A sample, by its index, with the frame of the function that it is in.
type Visit = (usize, Frame);

/// A calling frame, and the JavaScript function that it calls.
type Call = (FrameId, FunctionId);

pub(super) fn share_out(builder: &mut ProfileBuilder) {
    let profile = &builder.profile;
    if !profile.frames.values().any(is_mid_tier) {
        return;
    }
    let sources = Sources::new(profile, Source::new);
    let (moves, calls) = (moves(profile, &sources), misplaced_calls(profile, &sources));
    for (sample, site) in moves {
        let stack = builder.profile.samples[sample].stack;
        builder.profile.samples[sample].stack = moved(builder, stack, site);
    }
    if !calls.is_empty() {
        move_calls(builder, &calls);
    }
}

fn is_mid_tier(frame: &Frame) -> bool {
    frame.tier == Some(Tier::MidTier)
}

/// Each misplaced sample with its new place.
fn moves(profile: &Profile, sources: &Sources) -> Vec<(usize, Site)> {
    let mut moves = Vec::new();
    for visits in by_activity(profile).values() {
        let mut suspects: BTreeMap<Site, Vec<usize>> = BTreeMap::new();
        for (sample, frame) in visits.iter().filter(|visit| is_mid_tier(&visit.1)) {
            suspects.entry(frame.site()).or_default().push(*sample);
        }
        suspects.retain(|_, samples| {
            samples.len() as f64 >= LEAST_SHARE * profile.samples.len() as f64
        });
        let loops: BTreeMap<_, _> = suspects
            .keys()
            .filter_map(|&head| Some((head, head.line? + lines_of_loop(sources.onward(head)?)?)))
            .collect();
        for (head, &last_line) in &loops {
            let places = visits.iter().map(|visit| visit.1.site());
            let witnesses = places.filter(|site| {
                site > head && site.line <= Some(last_line) && !loops.contains_key(site)
            });
            let witnesses: Vec<_> = witnesses.collect();
            moves.extend(
                suspects[head]
                    .iter()
                    .copied()
                    .zip(witnesses.into_iter().cycle()),
            );
        }
    }
    moves
}

/// Each call from a loop's head, with the place in the loop from which other code makes it. A
/// function that the loop calls from several lines is left where it is.
fn misplaced_calls(profile: &Profile, sources: &Sources) -> FxHashMap<Call, Site> {
    let mut counts = Table::filled(profile.stacks.len(), 0.0);
    for sample in &profile.samples {
        counts[sample.stack] += 1.0;
    }
    let mut samples: FxHashMap<Call, Weight> = FxHashMap::default();
    for (id, count) in profile.stacks.with_callees(counts).iter() {
        let callee = profile.leaf(id).function;
        if let Some(parent) = profile.stacks[id].parent
            && profile.functions[callee].script.is_some()
        {
            let caller = profile.stacks[parent].frame;
            *samples.entry((caller, callee)).or_default() += count;
        }
    }
    let mut places: FxHashMap<_, Vec<Site>> = FxHashMap::default();
    for &(caller, callee) in samples.keys() {
        let site = profile.frames[caller].site();
        places
            .entry((site.function, callee))
            .or_default()
            .push(site);
    }
    samples.retain(|&(caller, _), samples| {
        is_mid_tier(&profile.frames[caller])
            && *samples >= LEAST_SHARE * profile.samples.len() as f64
    });
    let place = |(caller, callee): Call| {
        let head = profile.frames[caller].site();
        let later = places[&(head.function, callee)]
            .iter()
            .filter(|&&site| site > head);
        let first = *later.clone().min()?;
        let last_line = head.line? + lines_of_loop(sources.onward(head)?)?;
        let last = later.filter(|site| site.line <= Some(last_line)).max()?;
        (last.line == first.line).then_some(first)
    };
    samples
        .into_keys()
        .filter_map(|call| Some((call, place(call)?)))
        .collect()
}

fn move_calls(builder: &mut ProfileBuilder, calls: &FxHashMap<Call, Site>) {
    let mut new_stacks: Table<StackId, StackId> = Table::default();
    for id in builder.profile.stacks.ids() {
        let Stack { parent, frame } = builder.profile.stacks[id];
        let new_parent = parent.map(|parent| {
            let profile = &builder.profile;
            match calls.get(&(profile.stacks[parent].frame, profile.frames[frame].function)) {
                Some(&site) => moved(builder, new_stacks[parent], site),
                None => new_stacks[parent],
            }
        });
        new_stacks.push(match new_parent == parent {
            true => id,
            false => builder.stack(new_parent, frame),
        });
    }
    for sample in &mut builder.profile.samples {
        sample.stack = new_stacks[sample.stack];
    }
}

fn by_activity(profile: &Profile) -> FxHashMap<Activity, Vec<Visit>> {
    let mut activities: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, sample) in profile.samples.iter().enumerate() {
        let leaf = profile.leaf(sample.stack);
        if let Some(frame) = profile.innermost_javascript(sample.stack)
            && frame.tier.is_some_and(Tier::is_optimized)
        {
            let builtin = (leaf != frame).then_some(leaf.function);
            let activity = (frame.function, frame.helper, builtin);
            activities
                .entry(activity)
                .or_default()
                .push((index, *frame));
        }
    }
    activities
}

/// How many lines follow the first in the loop that `text` begins with, if it begins with one.
fn lines_of_loop(text: &str) -> Option<u32> {
    if !matches!(leading_identifier(text), "for" | "while") {
        return None;
    }
    let code = syntax::blank(&text[..text.floor_char_boundary(LONGEST_LOOP)]);
    let head = brackets::prefix(&code, |c| c != '{' && c != ';');
    let block = code[head.len()..].strip_prefix('{').unwrap_or_default();
    let breaks = |text: &str| text.matches('\n').count() as u32;
    Some(breaks(head) + breaks(brackets::prefix(block, |c| c != '}')))
}

/// The same stack with the innermost frame of a site's function at that site.
fn moved(builder: &mut ProfileBuilder, stack: StackId, site: Site) -> StackId {
    let mut callees = Vec::new();
    let mut holder = builder.profile.stacks[stack];
    while let Some(parent) = holder.parent
        && builder.profile.frames[holder.frame].function != site.function
    {
        callees.push(holder.frame);
        holder = builder.profile.stacks[parent];
    }
    let frame = builder.frame(Frame {
        line: site.line,
        column: site.column,
        ..builder.profile.frames[holder.frame]
    });
    let stack = builder.stack(holder.parent, frame);
    let callees = callees.into_iter().rev();
    callees.fold(stack, |stack, callee| builder.stack(Some(stack), callee))
}
