//! Moving in a flame graph.

use tickscope_tick_processor::aggregate::NodeId;

use crate::tui::data::{Graph, is_runtime};
use crate::tui::keymap::Action;
use crate::tui::state::App;

/// A jump to a frame too narrow to draw zooms in until it is this many cells wide.
const LEGIBLE_CELLS: f64 = 8.0;

impl App {
    pub(super) fn act_in_flame(&mut self, action: Action) {
        if matches!(action, Action::Invert | Action::Unfold) {
            return self.reshape(action);
        }
        let Some(graph) = self.graph() else { return };
        let (mut spine, zoom) = self.flame().locate(&graph);
        let depth = spine.len() - 1;
        let target = match action {
            Action::Enter if zoom == depth => return self.open_source(self.subject()),
            Action::Enter => {
                self.flame_mut().zoom = depth;
                spine[depth]
            }
            Action::Left | Action::Right => match self.beside(&graph, &spine, zoom, action) {
                Some(node) => node,
                None => return,
            },
            _ => {
                let Some(wanted) = self.moved(depth, usize::MAX, action) else {
                    return;
                };
                while spine.len() <= wanted
                    && let Some(&widest) = graph.tree.children(spine[spine.len() - 1]).first()
                {
                    spine.push(widest);
                }
                spine[wanted.min(spine.len() - 1)]
            }
        };
        self.select_node(&graph, target);
    }

    /// Changes the graph, and keeps the cursor on its function or the nearest that stays.
    fn reshape(&mut self, action: Action) {
        let flame = self.flame_mut();
        match action {
            Action::Invert => flame.inverted ^= true,
            _ => flame.unfolded ^= true,
        }
        let (flame, shown) = (self.flame(), self.shown());
        let stays = |&id: &_| flame.unfolded || !is_runtime(&shown.profile, id);
        let function = flame.path.iter().copied().rfind(stays);
        self.selected = function.map(|function| shown.hottest[function]);
        self.flame_mut().restart(function);
    }

    /// The next frame on screen in the same row or, failing that, the next sibling.
    fn beside(
        &self,
        graph: &Graph,
        spine: &[NodeId],
        zoom: usize,
        action: Action,
    ) -> Option<NodeId> {
        let depth = spine.len() - 1;
        let neighbour = |nodes: &[NodeId]| {
            let at = nodes.iter().position(|&node| node == spine[depth])?;
            let next = if action == Action::Left {
                at.checked_sub(1)?
            } else {
                at + 1
            };
            nodes.get(next).copied()
        };
        let blocks = graph.layout(spine, zoom, self.screen.width, depth..depth + 1);
        let row: Vec<_> = blocks.iter().filter_map(|block| block.node).collect();
        let sibling = neighbour(graph.tree.children(graph.tree[spine[depth]].parent?));
        match action {
            Action::Left => sibling.or_else(|| neighbour(&row)),
            _ => neighbour(&row).or(sibling),
        }
    }

    pub(super) fn select_node(&mut self, graph: &Graph, node: NodeId) {
        let function = graph.tree[node].function;
        self.selected = function.map(|function| self.shown().hottest[function]);
        let flame = self.flame_mut();
        flame.path = graph.tree.path(node);
        flame.zoom = flame.zoom.min(flame.path.len());
    }

    /// Moves the cursor to a node anywhere in the graph, zoomed no more than it takes to see it.
    pub(super) fn reveal(&mut self, graph: &Graph, node: NodeId) {
        let path = graph.tree.path(node);
        let widest_legible = graph.tree[node].total * f64::from(self.screen.width) / LEGIBLE_CELLS;
        let spine = graph.follow(&path);
        let zoom = match graph.tree[spine[0]].total <= widest_legible * LEGIBLE_CELLS {
            // It has a cell of the whole graph, which says more than a zoom would.
            true => 0,
            false => spine.partition_point(|&above| graph.tree[above].total > widest_legible),
        };
        let flame = self.flame_mut();
        flame.zoom = zoom.min(path.len());
        flame.path = path;
    }

    pub(super) fn finish_seek(&mut self) {
        let Some(function) = self.flame().seek else {
            return;
        };
        let Some(graph) = self.graph() else { return };
        if graph.hides(function) {
            self.flame_mut().unfolded = true;
            self.flame_mut().restart(Some(function));
            return self.finish_seek();
        }
        self.flame_mut().seek = None;
        let path = &self.flame().path;
        let is_there = path.last() == Some(&function) && graph.follow(path).len() > path.len();
        if let Some(node) = graph.widest[function].filter(|_| !is_there) {
            self.reveal(&graph, node);
        }
    }
}
