//! Values that many exits need, which are stored once, where they are made.
//!
//! Otherwise each exit stores them, and the register allocator takes time that grows with the square
//! of a value's uses.

use crate::graph::{End, Graph, NodeId};
use crate::optimize::{Need, Schedule};

/// A home costs a store on the hot path, so a value must be in this many states to earn one.
const FEWEST_STATES: usize = 16;
/// A graph whose states hold fewer values compiles quickly as it is.
const FEWEST_USES: usize = 4000;

/// The places of such values, which are the first words of the buffer.
pub(super) struct Homes {
    words: Vec<Option<u16>>,
    pub(super) count: usize,
}

impl Homes {
    /// While exits are forced, small graphs get homes too, so that both ways of saving are tried.
    pub(super) fn choose(graph: &Graph, schedule: &Schedule, forces_exits: bool) -> Self {
        let uses = count_uses(graph, schedule);
        let fewest = match uses.iter().sum() {
            _ if forces_exits => 3,
            FEWEST_USES.. => FEWEST_STATES,
            _ => usize::MAX,
        };
        let mut free = 0..;
        let words = uses
            .into_iter()
            .map(|uses| (uses >= fewest).then(|| free.next())?);
        Self {
            words: words.collect(),
            count: free.start.into(),
        }
    }

    pub(super) fn word_of(&self, node: NodeId) -> Option<u16> {
        self.words[node.index()]
    }
}

/// For each node that is computed in place, how often it is in the state of an exit.
fn count_uses(graph: &Graph, schedule: &Schedule) -> Vec<usize> {
    let is_made_in_place = |node: NodeId| {
        schedule.needs[node.index()] == Need::InPlace
            && !graph[node].op.is_condition()
            && graph.bits(node).is_none()
    };
    let mut is_counted = vec![false; graph.states.len()];
    let mut uses = vec![0; graph.nodes.len()];
    for block in schedule.order.iter().map(|&id| &graph[id]) {
        let guards = block.nodes.iter().filter_map(|&node| graph[node].exit);
        let last = match block.end {
            End::Exit(exit) => Some(exit),
            _ => None,
        };
        for state in guards.chain(last).map(|exit| graph[exit].state) {
            if !std::mem::replace(&mut is_counted[state.index()], true) {
                for &node in &graph[state].values {
                    uses[node.index()] += usize::from(is_made_in_place(node));
                }
            }
        }
    }
    uses
}
