//! Ordering blocks, and dropping the edges that can no longer be taken.

use crate::graph::{BlockId, End, Graph};

/// The reachable blocks, each before those it leads to, but for back edges.
pub(super) fn reverse_postorder(graph: &mut Graph) -> Vec<BlockId> {
    let mut is_reached = vec![false; graph.blocks.len()];
    let mut order = Vec::new();
    let mut stack = vec![(BlockId(0), graph[BlockId(0)].end.successors())];
    is_reached[0] = true;
    while let Some((block, successors)) = stack.last_mut() {
        // The builder makes a loop's body before what follows it, and this keeps them that way.
        let latest = (0..successors.len()).max_by_key(|&index| successors[index]);
        match latest.map(|index| successors.swap_remove(index)) {
            Some(next) if is_reached[next.index()] => {}
            Some(next) => {
                is_reached[next.index()] = true;
                stack.push((next, graph[next].end.successors()));
            }
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    for &block in &order {
        drop_dead_predecessors(graph, block, &is_reached);
    }
    order
}

fn drop_dead_predecessors(graph: &mut Graph, block: BlockId, is_reached: &[bool]) {
    for index in (0..graph[block].predecessors.len()).rev() {
        let from = graph[block].predecessors[index];
        if !is_reached[from.index()] || matches!(graph[from].end, End::Exit(_)) {
            graph[block].predecessors.remove(index);
            for phi in graph[block].phis.clone() {
                graph[phi].inputs.remove(index);
            }
        }
    }
    graph[block].is_loop &= graph[block].predecessors.len() == 2;
}

/// A block is cold if it is a way out for a rare event, or is reached only from cold blocks.
pub(super) fn mark_cold_blocks(graph: &mut Graph, order: &[BlockId]) {
    for &id in &order[1..] {
        let block = &graph[id];
        let entries = &block.predecessors[..block.predecessors.len() - usize::from(block.is_loop)];
        let follows_cold = !block.is_loop && entries.iter().all(|&from| graph[from].is_cold);
        graph[id].is_cold |= follows_cold || matches!(block.end, End::Exit(_) | End::Unwind);
    }
}
