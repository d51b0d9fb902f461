//! The profile on screen, set against an earlier one.

use rustc_hash::FxHashMap;
use tickscope_tick_processor::aggregate::{CallTree, NodeId};
use tickscope_tick_processor::diff::{Change, Diff, DiffRow};
use tickscope_tick_processor::profile::{FunctionId, Site, Table};
use tickscope_tick_processor::{Filter, Profile};

use super::identity;
use super::sheet::Rows;
use super::tables::words;

pub(crate) struct Comparison {
    pub(crate) diff: Diff,
    pub(crate) rows: Rows<DiffRow>,
    /// For each function of the later profile, the same function in the diff's.
    merged: Table<FunctionId, Option<FunctionId>>,
}

impl Comparison {
    /// The error says why there is none.
    pub(super) fn new(
        before: &Profile,
        after: &Profile,
        filter: &Filter,
        hottest: &Table<FunctionId, Site>,
    ) -> Result<Self, String> {
        if filter.threads.is_some() || filter.range.is_some() || filter.focus.is_some() {
            return Err("Threads, ranges and a focus belong to one run, so they cannot limit a comparison. \
                        Press x to clear them."
                .to_owned());
        }
        let diff = match filter.own_code {
            true => Diff::new(
                &before.clone().filtered(filter),
                &after.clone().filtered(filter),
            ),
            false => Diff::new(before, after),
        };
        let diff = diff.map_err(|error| format!("No comparison: {error}."))?;
        let merged = identity::translation(after, &diff.profile);
        let current = identity::translation(&diff.profile, after);
        let name = |row: &DiffRow| &diff.profile.functions[row.function].name;
        let total = |row: &DiffRow| row.total_change.delta().abs();
        let rows = Rows::new(diff.functions.clone(), "Change", |row| {
            (
                current[row.function].map(|function| hottest[function]),
                words(&diff.profile, row.function),
            )
        })
        .sortable("Before", |a, b| {
            b.self_change.before.total_cmp(&a.self_change.before)
        })
        .sortable("After", |a, b| {
            b.self_change.after.total_cmp(&a.self_change.after)
        })
        .sortable("In total", |a, b| total(b).total_cmp(&total(a)))
        .sortable("Function", |a, b| name(a).cmp(name(b)));
        Ok(Self { diff, rows, merged })
    }

    /// The change in each node's total, for a call tree of the later profile.
    pub(super) fn changes(&self, tree: &CallTree) -> Table<NodeId, Change> {
        let both = self.diff.tree();
        let nodes = both.tree.nodes.iter();
        let child: FxHashMap<_, _> = nodes
            .map(|(id, node)| ((node.parent, node.function), id))
            .collect();
        let mut twins: Table<NodeId, Option<NodeId>> = Table::default();
        for node in tree.nodes.values() {
            twins.push(match node.parent.zip(node.function) {
                Some((parent, function)) => {
                    child.get(&(twins[parent], self.merged[function])).copied()
                }
                None => Some(both.tree.root()),
            });
        }
        twins
            .values()
            .map(|twin| twin.map(|twin| both.totals[twin]).unwrap_or_default())
            .collect()
    }
}
