//! Which function answers for each line that allocates.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::allocators::AllocatingLine;
use super::context::Context;
use super::{costs, creation};
use crate::profile::*;

/// For each anonymous function, a named one of its script that it ran under.
fn passers(context: &Context) -> FxHashMap<FunctionId, FunctionId> {
    const MOST_FRAMES: usize = 6;
    let profile = context.profile;
    let mut passers = FxHashMap::default();
    for stack in profile.stacks.ids() {
        let callback = profile.leaf(stack).function;
        if passers.contains_key(&callback) || !context.is_anonymous(callback) {
            continue;
        }
        let passer = profile.walk(stack).take(MOST_FRAMES).find(|frame| {
            profile.functions[frame.function].script == profile.functions[callback].script
                && !context.is_anonymous(frame.function)
        });
        passers.extend(passer.map(|frame| (callback, frame.function)));
    }
    passers
}

/// For each function that returns something new, one that the optimiser made it part of.
fn inliners(context: &Context) -> FxHashMap<FunctionId, FunctionId> {
    let profile = context.profile;
    let mut inliners = FxHashMap::default();
    for stack in profile.stacks.values() {
        let frame = &profile.frames[stack.frame];
        if let Some(caller) = stack
            .parent
            .filter(|_| frame.inlined && profile.is_own(frame.function))
        {
            inliners
                .entry(frame.function)
                .or_insert(profile.leaf(caller).function);
        }
    }
    inliners.retain(|&function, caller| {
        !context.is_top_level(*caller)
            && !context.is_trifling(costs::weight(context.costs.of(function)))
            && creation::returns_new(context.code_of(function))
    });
    inliners
}

/// Groups the lines that one change would cure: those of a function, of the callbacks that it
/// passes, and of the functions that make objects for it.
pub(super) fn by_owner<'a>(
    context: &Context,
    lines: &'a [AllocatingLine],
) -> BTreeMap<FunctionId, Vec<&'a AllocatingLine>> {
    let passers = passers(context);
    let passer = |line: &AllocatingLine| {
        let function = line.site.function;
        passers.get(&function).copied().unwrap_or(function)
    };
    let mut callers: Vec<_> = lines.iter().collect();
    callers.sort_by(|a, b| a.suspicion.total_cmp(&b.suspicion));
    // Of several customers, the most suspect comes last and stays.
    let mut customers = inliners(context);
    for line in callers {
        let others = line.factories.iter().filter(|&&id| id != passer(line));
        customers.extend(others.map(|&factory| (factory, passer(line))));
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for line in lines {
        let owner = passer(line);
        let owner = customers.get(&owner).copied().unwrap_or(owner);
        groups.entry(owner).or_default().push(line);
    }
    groups
}
