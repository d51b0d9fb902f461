//! Pairs the functions of two profiles, although lines, folders and even files have changed.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::profile::*;
use crate::source::{Source, Sources};

/// How much of a function's text tells it from others of its name, in bytes.
const OPENING: usize = 80;

/// What a function can be recognised by.
struct Traits<'a> {
    id: FunctionId,
    name: &'a str,
    path: &'a str,
    file_name: &'a str,
    /// The text around its start, without white space.
    opening: String,
    position: (Option<u32>, Option<u32>),
}

/// Puts both profiles' functions in `builder`, and returns the new id of each.
pub(super) fn merge_functions(
    builder: &mut ProfileBuilder,
    before: &Profile,
    after: &Profile,
) -> [Table<FunctionId, FunctionId>; 2] {
    let mut matcher = Matcher {
        old: traits(before),
        new: traits(after),
        pairs: Table::filled(before.functions.len(), None),
    };
    // From the strongest evidence to the weakest. Each step sees only what is still unpaired.
    matcher.pair_by(
        |function| (function.name, function.path, function.opening.clone()),
        true,
    );
    matcher.pair_by(
        |function| (function.name, function.file_name, function.opening.clone()),
        true,
    );
    matcher.pair_by(|function| (function.name, function.path), true);
    matcher.pair_by(|function| (function.name, function.file_name), true);
    matcher.pair_by(
        |function| (function.name, function.path, function.position),
        true,
    );
    matcher.pair_by(|function| (function.name, function.opening.clone()), false);
    matcher.pair_by(|function| function.name, false);

    let new_ids: Table<FunctionId, FunctionId> = after
        .functions
        .ids()
        .map(|id| copy_function(builder, after, id))
        .collect();
    let old_ids = matcher.pairs.iter().map(|(id, pair)| match pair {
        Some(new) => new_ids[*new],
        None => copy_function(builder, before, id),
    });
    [old_ids.collect(), new_ids]
}

fn copy_function(builder: &mut ProfileBuilder, profile: &Profile, id: FunctionId) -> FunctionId {
    let script = profile.script_of(id).map(|script| {
        let copy = builder.script(&script.path);
        let row = &mut builder.profile.scripts[copy];
        row.origin = script.origin;
        row.source = row.source.take().or_else(|| script.source.clone());
        copy
    });
    builder.function(Function {
        script,
        ..profile.functions[id].clone()
    })
}

/// In order of position within each file.
fn traits(profile: &Profile) -> Vec<Traits<'_>> {
    let sources = Sources::new(profile, Source::new);
    let functions = profile.functions.iter().map(|(id, function)| {
        let script = profile.script_of(id);
        let (before, after) = sources.around(profile.site_of(id)).unwrap_or_default();
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(OPENING / 2))..];
        let after = &after[..after.floor_char_boundary(OPENING)];
        Traits {
            id,
            name: &function.name,
            path: script.map_or("", |script| &script.path),
            file_name: script.map_or("", Script::file_name),
            opening: before
                .split_whitespace()
                .chain(after.split_whitespace())
                .collect(),
            position: (function.line, function.column),
        }
    });
    let mut functions: Vec<_> = functions.collect();
    functions.sort_by_key(|function| (function.path, function.position));
    functions
}

struct Matcher<'a> {
    old: Vec<Traits<'a>>,
    new: Vec<Traits<'a>>,
    /// For each old function, the new one.
    pairs: Table<FunctionId, Option<FunctionId>>,
}

impl<'a> Matcher<'a> {
    /// Pairs functions whose key is unique on both sides. With `in_order`, equally many on both
    /// sides pair off as well.
    fn pair_by<Key: Eq + Hash>(&mut self, key_of: impl Fn(&Traits<'a>) -> Key, in_order: bool) {
        let mut groups: FxHashMap<Key, [Vec<FunctionId>; 2]> = FxHashMap::default();
        for (side, functions) in [&self.old, &self.new].into_iter().enumerate() {
            for function in functions {
                groups.entry(key_of(function)).or_default()[side].push(function.id);
            }
        }
        let mut taken = rustc_hash::FxHashSet::default();
        for [old, new] in groups.into_values() {
            if old.len() == new.len() && (in_order || old.len() == 1) {
                for (old, new) in old.into_iter().zip(new) {
                    self.pairs[old] = Some(new);
                    taken.insert(new);
                }
            }
        }
        self.old
            .retain(|function| self.pairs[function.id].is_none());
        self.new.retain(|function| !taken.contains(&function.id));
    }
}
