//! The passes between building a graph and lowering it.
//!
//! No pass moves a node. The builder peels the first iteration off inner loops, so removing what
//! is redundant also takes what is invariant out of a loop, and never hoists a failing guard.

mod liveness;
mod order;
mod phis;
mod redundancy;

pub(crate) use liveness::Need;

use crate::graph::{BlockId, Graph, NodeId};

/// An optimised graph's blocks, each after those that dominate it, and what each node is for.
pub(crate) struct Schedule {
    pub(crate) order: Vec<BlockId>,
    pub(crate) needs: Vec<Need>,
}

pub(crate) fn optimize(graph: &mut Graph) -> Schedule {
    let mut order = order::reverse_postorder(graph);
    // The first round replaces loads with the values stored, which shows more phis to be unboxed.
    for _ in 0..2 {
        phis::simplify(graph, &order);
        phis::choose_representations(graph, &order);
        redundancy::eliminate(graph, &order);
        order = order::reverse_postorder(graph);
    }
    phis::simplify(graph, &order);
    phis::choose_representations(graph, &order);
    order::mark_cold_blocks(graph, &order);
    let needs = liveness::remove_dead_nodes(graph, &order);
    Schedule { order, needs }
}

/// Nodes that others stand in for.
#[derive(Default)]
struct Replacements(Vec<Option<NodeId>>);

impl Replacements {
    fn set(&mut self, old: NodeId, new: NodeId) {
        if self.0.len() <= old.index() {
            self.0.resize(old.index() + 1, None);
        }
        self.0[old.index()] = Some(new);
    }

    fn resolve(&self, mut node: NodeId) -> NodeId {
        while let Some(&Some(next)) = self.0.get(node.index()) {
            node = next;
        }
        node
    }

    fn apply(&self, graph: &mut Graph) {
        let inputs = graph.nodes.iter_mut().flat_map(|node| &mut node.inputs);
        let values = graph.states.iter_mut().flat_map(|state| &mut state.values);
        let witnesses = graph
            .exits
            .iter_mut()
            .filter_map(|exit| exit.witness.as_mut());
        let ends = graph
            .blocks
            .iter_mut()
            .filter_map(|block| block.end.input_mut());
        inputs
            .chain(values)
            .chain(witnesses)
            .chain(ends)
            .for_each(|node| *node = self.resolve(*node));
    }
}
