//! A call tree, and where its nodes fall on a screen.

use std::ops::Range;
use std::sync::Arc;

use tickscope_tick_processor::aggregate::{CallTree, NodeId};
use tickscope_tick_processor::diff::Change;
use tickscope_tick_processor::profile::{FunctionId, HeapMeasure, Table, Weight};
use tickscope_tick_processor::{Filter, Profile, Selection};

use super::comparison::Comparison;
use super::fold::fold;
use super::tables::words;
use crate::tui::background::{Memo, Patience};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GraphKind {
    /// `None` is the profile's own samples.
    pub(crate) heap: Option<HeapMeasure>,
    pub(crate) inverted: bool,
    /// Without the frames in which the runtime only calls itself.
    pub(crate) folded: bool,
}

impl GraphKind {
    pub(super) const COUNT: usize = 12;

    pub(super) fn index(self) -> usize {
        let measure = self.heap.map_or(0, |measure| measure as usize + 1);
        4 * measure + 2 * usize::from(self.inverted) + usize::from(self.folded)
    }
}

pub(crate) struct Graph {
    /// The profile whose unit the tree's weights are in.
    pub(crate) profile: Arc<Profile>,
    pub(crate) tree: Arc<CallTree>,
    /// Each function's widest node.
    pub(crate) widest: Table<FunctionId, Option<NodeId>>,
    /// The functions whose frames are folded away, if any are.
    pub(crate) hidden: Option<Table<FunctionId, bool>>,
    /// How each node's total differs from the earlier profile's, when there is one.
    pub(crate) changes: Option<Table<NodeId, Change>>,
    matches: Memo<String, Matches>,
}

/// What a search found.
pub(crate) struct Matches {
    pub(crate) functions: Table<FunctionId, bool>,
    /// The matching nodes, widest first.
    pub(crate) nodes: Vec<NodeId>,
    /// The weight under any match, counted once.
    pub(crate) weight: Weight,
}

/// A run of cells in one row of the graph.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    /// `None` stands for siblings that are each too narrow to draw.
    pub(crate) node: Option<NodeId>,
    pub(crate) depth: usize,
    pub(crate) columns: Range<u16>,
}

impl Graph {
    pub(super) fn new(
        profile: Arc<Profile>,
        selection: Arc<Selection>,
        comparison: Option<&Comparison>,
        kind: GraphKind,
    ) -> Self {
        let (profile, selection) = match kind.heap {
            None => (profile, selection),
            Some(measure) => {
                let heap = profile.heap_profile(measure).unwrap_or_default();
                // Allocations carry no time.
                let filter = Filter {
                    range: None,
                    ..selection.filter().clone()
                };
                let selection = Selection::new(&heap, filter);
                (Arc::new(heap), Arc::new(selection))
            }
        };
        let grow = |profile: &Profile, selection: &Selection| match kind.inverted {
            true => selection.inverted_tree(profile),
            false => selection.call_tree(profile),
        };
        let folded = kind.folded.then(|| fold(&profile, &selection));
        let (tree, hidden) = match folded.filter(|(_, hidden)| hidden.values().any(|&is| is)) {
            Some((folded, hidden)) => (grow(&folded, &Selection::all(&folded)), Some(hidden)),
            None => (grow(&profile, &selection), None),
        };
        let mut widest: Table<FunctionId, Option<NodeId>> =
            Table::filled(profile.functions.len(), None);
        for (id, node) in tree.nodes.iter() {
            if let Some(function) = node.function
                && widest[function].is_none_or(|best| node.total > tree[best].total)
            {
                widest[function] = Some(id);
            }
        }
        let comparison = comparison.filter(|_| kind.heap.is_none() && !kind.inverted);
        let changes = comparison.map(|comparison| comparison.changes(&tree));
        Self {
            profile,
            changes,
            tree: Arc::new(tree),
            widest,
            hidden,
            matches: Memo::default(),
        }
    }

    pub(crate) fn hides(&self, function: FunctionId) -> bool {
        self.hidden.as_ref().is_some_and(|hidden| hidden[function])
    }

    /// The root, and the node for each step of `path` as far as the tree has it.
    pub(crate) fn follow(&self, path: &[FunctionId]) -> Vec<NodeId> {
        let mut nodes = vec![self.tree.root()];
        for &function in path {
            let children = self.tree.children(nodes[nodes.len() - 1]);
            match children
                .iter()
                .find(|&&child| self.tree[child].function == Some(function))
            {
                Some(&child) => nodes.push(child),
                None => break,
            }
        }
        nodes
    }

    /// The blocks at `depths`, from left to right within each row. `spine` runs from the root to
    /// the cursor; its node at depth `zoom` fills the width, and all of it is drawn however narrow.
    ///
    /// The work is bounded by the cells on screen and the depth, not by the size of the tree.
    pub(crate) fn layout(
        &self,
        spine: &[NodeId],
        zoom: usize,
        width: u16,
        depths: Range<usize>,
    ) -> Vec<Block> {
        let ancestors = (depths.start..depths.end.min(zoom)).map(|depth| Block {
            node: Some(spine[depth]),
            depth,
            columns: 0..width,
        });
        let mut blocks: Vec<_> = ancestors.collect();
        let total = self.tree[spine[zoom]].total;
        if total <= 0.0 || width == 0 {
            return blocks;
        }
        let scale = f64::from(width) / total;
        let cells = |start: f64, end: f64| start.round() as u16..(end.round() as u16).min(width);
        let mut row = vec![(spine[zoom], 0.0)];
        let mut next_row = Vec::new();
        for depth in zoom..depths.end {
            for &(node, start) in &row {
                let (total, own) = (self.tree[node].total, self.tree[node].self_weight);
                if depths.contains(&depth) {
                    let mut columns = cells(start, start + total * scale);
                    if columns.is_empty() {
                        columns.start = columns.start.min(width - 1);
                        columns.end = columns.start + 1;
                    }
                    blocks.push(Block {
                        node: Some(node),
                        depth,
                        columns,
                    });
                }
                let children = self.tree.children(node);
                let wide = children.partition_point(|&child| self.tree[child].total * scale >= 1.0);
                let mut x = start;
                for &child in &children[..wide] {
                    next_row.push((child, x));
                    x += self.tree[child].total * scale;
                }
                let rest = cells(x, start + (total - own) * scale);
                if wide < children.len() && !rest.is_empty() && depths.contains(&(depth + 1)) {
                    blocks.push(Block {
                        node: None,
                        depth: depth + 1,
                        columns: rest,
                    });
                }
                if let Some(&[parent, child]) = spine.get(depth..depth + 2)
                    && parent == node
                    && !children[..wide].contains(&child)
                {
                    next_row.push((child, x));
                }
            }
            row.clear();
            std::mem::swap(&mut row, &mut next_row);
        }
        blocks
    }

    /// `needle` is in lower case.
    pub(crate) fn search(&self, needle: &str, patience: &Patience) -> Option<Arc<Matches>> {
        let (profile, tree, text) = (self.profile.clone(), self.tree.clone(), needle.to_owned());
        self.matches.get(needle.to_owned(), patience, move || {
            Matches::new(&profile, &tree, &text)
        })
    }
}

impl Matches {
    fn new(profile: &Profile, tree: &CallTree, needle: &str) -> Self {
        let ids = profile.functions.ids();
        let functions: Table<FunctionId, bool> = ids
            .map(|id| words(profile, id).to_lowercase().contains(needle))
            .collect();
        let mut covered: Table<NodeId, bool> = Table::default();
        let mut nodes = Vec::new();
        let mut weight = 0.0;
        for (id, node) in tree.nodes.iter() {
            let inside = node.parent.is_some_and(|parent| covered[parent]);
            let matches = node.function.is_some_and(|function| functions[function]);
            if matches {
                nodes.push(id);
                weight += if inside { 0.0 } else { node.total };
            }
            covered.push(inside || matches);
        }
        nodes.sort_by(|&a, &b| tree[b].total.total_cmp(&tree[a].total));
        Self {
            functions,
            nodes,
            weight,
        }
    }
}
