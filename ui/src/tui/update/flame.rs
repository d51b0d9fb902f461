//! Moving in a flame graph.

use tickscope_tick_processor::aggregate::NodeId;

use crate::tui::data::Graph;
use crate::tui::keymap::Action;
use crate::tui::state::App;

/// A jump zooms in until its target is this many cells wide, so that its name can be read.
const LEGIBLE_CELLS: f64 = 8.0;

impl App {
    pub(super) fn act_in_flame(&mut self, action: Action) {
        if action == Action::Invert {
            let function = self.selected.map(|site| site.function);
            let flame = self.flame_mut();
            flame.inverted ^= true;
            flame.seek = function.filter(|_| !flame.path.is_empty());
            flame.path.clear();
            flame.zoom = 0;
            return;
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
        let zoom = graph
            .follow(&path)
            .partition_point(|&above| graph.tree[above].total > widest_legible);
        let flame = self.flame_mut();
        flame.zoom = zoom.min(path.len());
        flame.path = path;
    }

    pub(super) fn finish_seek(&mut self) {
        let Some(function) = self.flame().seek else {
            return;
        };
        let Some(graph) = self.graph() else { return };
        self.flame_mut().seek = None;
        let path = &self.flame().path;
        let is_there = path.last() == Some(&function) && graph.follow(path).len() > path.len();
        if let Some(node) = graph.widest[function].filter(|_| !is_there) {
            self.reveal(&graph, node);
        }
    }
}
