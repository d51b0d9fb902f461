//! Call trees, for flame graphs.

use rustc_hash::FxHashMap;

use super::{Selection, TierSplit};
use crate::profile::*;

define_id!(pub NodeId);

/// An inverted tree needs a step for each frame of each distinct stack, which is quadratic for deep
/// recursion. Past this many steps its outermost callers are left off.
const INVERSION_STEPS: usize = 4_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// `None` only for the root.
    pub function: Option<FunctionId>,
    pub parent: Option<NodeId>,
    /// The root's is 0.
    pub depth: u32,
    pub total: Weight,
    /// The part of `total` that is in no child.
    pub self_weight: Weight,
    /// The split of `total` by the tier that this function was in.
    pub tiers: TierSplit,
    /// The part of `total` in which this frame is inferred.
    pub estimated: Weight,
    /// The part of `total` in which this function was inlined.
    pub inlined: Weight,
    children: std::ops::Range<u32>,
}

/// Stacks merged by function, under one root that holds the selection's total. A parent's id is
/// lower than its children's.
#[derive(Clone, Debug, PartialEq)]
pub struct CallTree {
    pub nodes: Table<NodeId, Node>,
    children: Vec<NodeId>,
}

impl CallTree {
    pub fn root(&self) -> NodeId {
        NodeId::from_index(0)
    }

    /// A node's children, heaviest first.
    pub fn children(&self, node: NodeId) -> &[NodeId] {
        let range = &self.nodes[node].children;
        &self.children[range.start as usize..range.end as usize]
    }

    /// The functions from the root's child down to `node`.
    pub fn path(&self, node: NodeId) -> Vec<FunctionId> {
        let ancestors = std::iter::successors(Some(node), |&id| self.nodes[id].parent);
        let mut path: Vec<_> = ancestors.filter_map(|id| self.nodes[id].function).collect();
        path.reverse();
        path
    }
}

impl std::ops::Index<NodeId> for CallTree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

struct TreeBuilder {
    tree: CallTree,
    index: FxHashMap<(NodeId, FunctionId), NodeId>,
}

impl TreeBuilder {
    fn new(total: Weight) -> Self {
        let root = Node {
            total,
            ..Node::empty(None, None, 0)
        };
        let tree = CallTree {
            nodes: [root].into_iter().collect(),
            children: Vec::new(),
        };
        Self {
            tree,
            index: FxHashMap::default(),
        }
    }

    fn add(&mut self, parent: NodeId, frame: &Frame, weight: Weight) -> NodeId {
        let nodes = &mut self.tree.nodes;
        let id = *self
            .index
            .entry((parent, frame.function))
            .or_insert_with(|| {
                nodes.push(Node::empty(
                    Some(frame.function),
                    Some(parent),
                    nodes[parent].depth + 1,
                ))
            });
        let node = &mut nodes[id];
        node.total += weight;
        node.tiers.add(frame.tier, weight);
        if frame.estimated {
            node.estimated += weight;
        }
        if frame.inlined {
            node.inlined += weight;
        }
        id
    }

    fn finish(self) -> CallTree {
        let mut nodes = self.tree.nodes;
        let mut order: Vec<_> = nodes
            .iter()
            .filter_map(|(id, node)| Some((node.parent?, node.total, id)))
            .collect();
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2)));
        let mut start = 0;
        for siblings in order.chunk_by(|a, b| a.0 == b.0) {
            let end = start + siblings.len() as u32;
            nodes[siblings[0].0].children = start..end;
            start = end;
        }
        CallTree {
            nodes,
            children: order.into_iter().map(|entry| entry.2).collect(),
        }
    }
}

impl Node {
    fn empty(function: Option<FunctionId>, parent: Option<NodeId>, depth: u32) -> Self {
        Self {
            function,
            parent,
            depth,
            total: 0.0,
            self_weight: 0.0,
            tiers: TierSplit::default(),
            estimated: 0.0,
            inlined: 0.0,
            children: 0..0,
        }
    }
}

impl Selection {
    /// The tree from callers down to callees.
    pub fn call_tree(&self, profile: &Profile) -> CallTree {
        let inclusive = self.inclusive_weights();
        let mut builder = TreeBuilder::new(self.total());
        let root = builder.tree.root();
        let mut node_of: Table<StackId, NodeId> = Table::filled(self.stacks.len(), root);
        for (id, stack) in self.stacks.iter().filter(|&(id, _)| inclusive[id] > 0.0) {
            let parent = stack.parent.map_or(root, |parent| node_of[parent]);
            node_of[id] = builder.add(parent, &profile.frames[stack.frame], inclusive[id]);
            builder.tree.nodes[node_of[id]].self_weight += self.weights[id];
        }
        builder.finish()
    }

    /// The tree from the functions where samples ended up to their callers. The totals of the
    /// root's children are the function table's self weights.
    pub fn inverted_tree(&self, profile: &Profile) -> CallTree {
        let mut builder = TreeBuilder::new(self.total());
        let root = builder.tree.root();
        let mut level: Vec<_> = self
            .weighted_stacks()
            .map(|(stack, weight)| (root, stack, weight))
            .collect();
        let mut steps = 0;
        while !level.is_empty() {
            steps += level.len();
            level.retain_mut(|(node, stack, weight)| {
                *node = builder.add(*node, self.leaf(profile, *stack), *weight);
                let caller = self.stacks[*stack]
                    .parent
                    .filter(|_| steps < INVERSION_STEPS);
                match caller {
                    Some(caller) => *stack = caller,
                    None => builder.tree.nodes[*node].self_weight += *weight,
                }
                caller.is_some()
            });
        }
        builder.finish()
    }
}
