//! Finds one profile's functions in another, where their ids differ.

use rustc_hash::FxHashMap;
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::profile::{FunctionId, Table};

pub(super) fn translation(from: &Profile, to: &Profile) -> Table<FunctionId, Option<FunctionId>> {
    let ids: FxHashMap<_, _> = to
        .functions
        .ids()
        .map(|id| (identity(to, id), id))
        .collect();
    from.functions
        .ids()
        .map(|id| ids.get(&identity(from, id)).copied())
        .collect()
}

fn identity(profile: &Profile, id: FunctionId) -> impl Eq + std::hash::Hash {
    let function = &profile.functions[id];
    let path = profile.script_of(id).map(|script| &script.path);
    (
        &function.name,
        function.kind,
        path,
        function.line,
        function.column,
    )
}
