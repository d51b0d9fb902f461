//! Finding out what each node is needed for, and removing those that nothing needs.

use crate::graph::{BlockId, End, ExitId, FloatOp, Graph, NodeId, Op};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Unused,
    /// Only exits use it, so they compute it themselves.
    OnExit,
    InPlace,
}

struct Marker<'a> {
    graph: &'a Graph,
    needs: Vec<Need>,
    is_state_marked: Vec<bool>,
    work: Vec<NodeId>,
}

impl Marker<'_> {
    fn mark(&mut self, id: NodeId, need: Need) {
        let node = &self.graph[id];
        let is_cheap = matches!(
            node.op,
            Op::ToFloat64(_)
                | Op::UintToFloat
                | Op::BoxDouble
                | Op::Float(FloatOp::Add | FloatOp::Sub)
        );
        let need = if is_cheap && node.exit.is_none() {
            need
        } else {
            Need::InPlace
        };
        if self.needs[id.index()] < need {
            self.needs[id.index()] = need;
            self.work.push(id);
        }
    }

    fn mark_exit(&mut self, exit: ExitId) {
        let graph = self.graph;
        let exit = &graph[exit];
        let is_new = !std::mem::replace(&mut self.is_state_marked[exit.state.index()], true);
        let values = if is_new {
            &graph[exit.state].values[..]
        } else {
            &[]
        };
        for &value in values.iter().chain(&exit.witness) {
            self.mark(value, Need::OnExit);
        }
    }
}

pub(super) fn remove_dead_nodes(graph: &mut Graph, order: &[BlockId]) -> Vec<Need> {
    let mut marker = Marker {
        graph,
        needs: vec![Need::Unused; graph.nodes.len()],
        is_state_marked: vec![false; graph.states.len()],
        work: Vec::new(),
    };
    for &block in order {
        for &id in &graph[block].nodes {
            let node = &graph[id];
            // A check stays though its value is unused, since its type may have settled a test.
            if node.op.has_effect() || node.exit.is_some() {
                marker.mark(id, Need::InPlace);
            }
        }
        match graph[block].end {
            End::Branch(input, ..) | End::Switch(input, _) | End::Return(input) => {
                marker.mark(input, Need::InPlace)
            }
            End::Exit(exit) => marker.mark_exit(exit),
            End::Jump(_) | End::Unwind => {}
        }
    }
    while let Some(id) = marker.work.pop() {
        for &input in &graph[id].inputs {
            marker.mark(input, marker.needs[id.index()]);
        }
        if let Some(exit) = graph[id].exit {
            marker.mark_exit(exit);
        }
    }
    let needs = marker.needs;
    for &block in order {
        graph[block]
            .phis
            .retain(|phi| needs[phi.index()] != Need::Unused);
        graph[block]
            .nodes
            .retain(|node| needs[node.index()] != Need::Unused);
    }
    needs
}
