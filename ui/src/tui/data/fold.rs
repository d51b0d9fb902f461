//! Folds the runtime's own chains of calls into the frame that entered them. Node's module loader
//! alone puts a screenful of frames above a program's first line.

use tickscope_tick_processor::profile::{
    FunctionId, FunctionKind, Origin, Sample, Stack, StackId, Table, Thread,
};
use tickscope_tick_processor::{Profile, Selection};

/// A function that spends less than this share of its total on itself only passes time on.
const PASSING_SHARE: f64 = 0.05;

pub(crate) fn is_runtime(profile: &Profile, function: FunctionId) -> bool {
    let script = profile.script_of(function);
    profile.functions[function].kind == FunctionKind::JavaScript
        && script.is_some_and(|script| script.origin == Origin::Runtime)
}

/// A profile of only the selected stacks, in which callees skip the frames that are folded away,
/// and which functions those are. A sample's innermost frame always stays, so no self time moves.
pub(super) fn fold(profile: &Profile, selection: &Selection) -> (Profile, Table<FunctionId, bool>) {
    let mut hidden = Table::filled(profile.functions.len(), false);
    let mut passes = hidden.clone();
    for row in selection.functions(profile) {
        passes[row.function] =
            is_runtime(profile, row.function) && row.self_weight < PASSING_SHARE * row.total;
    }
    let function = |stack| selection.leaf(profile, stack).function;
    let mut folded = Profile {
        frames: profile.frames.clone(),
        ..Profile::default()
    };
    // For each stack, the one that its callees hang from.
    let mut anchors: Table<StackId, Option<StackId>> = Table::default();
    for (id, &Stack { parent, frame }) in selection.stacks().iter() {
        let is_hidden = passes[function(id)]
            && parent.is_some_and(|parent| is_runtime(profile, function(parent)));
        hidden[function(id)] |= is_hidden;
        let parent = parent.and_then(|parent| anchors[parent]);
        anchors.push(if is_hidden { parent } else { Some(id) });
        folded.stacks.push(Stack { parent, frame });
    }
    let thread = folded.threads.push(Thread::default());
    let samples = selection.weighted_stacks().map(|(stack, weight)| Sample {
        time: 0,
        weight,
        stack,
        thread,
    });
    folded.samples = samples.collect();
    (folded, hidden)
}
