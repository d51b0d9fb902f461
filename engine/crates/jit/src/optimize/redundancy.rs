//! Removing computations, loads and checks whose outcome a dominating one has settled.
//!
//! Each class of memory has a version, which changes when something may write to it. A load is
//! the same as an earlier one with the same inputs and version.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Replacements;
use crate::graph::{
    Access, BlockId, Class, Comparison, Effects, End, FloatOp, Graph, Inputs, IntOp, NodeId, Op,
    PositionId, Repr, Types, Width,
};

type Versions = [u32; Class::COUNT];

/// What holds of a node in a block and in those that it dominates.
#[derive(Clone, Copy)]
enum Fact {
    Equals(NodeId),
    /// Its types, or for an integer the bits that `InSet` may find.
    Within(u32),
}

/// The nodes that compute one value, each with its block.
type Occurrences = SmallVec<[(BlockId, NodeId); 1]>;

struct Pass<'a> {
    graph: &'a mut Graph,
    replacements: Replacements,
    available: FxHashMap<(Op, Inputs, u32), Occurrences>,
    facts: FxHashMap<NodeId, SmallVec<[(BlockId, Fact); 2]>>,
    /// For each block that has been reached: its immediate dominator and its depth under that.
    tree: Vec<Option<(BlockId, u32)>>,
    /// The current block and its dominators, from the entry down.
    path: Vec<BlockId>,
    versions: Versions,
    versions_after: Vec<Option<Box<Versions>>>,
    last_version: u32,
    block: BlockId,
    kept: Vec<NodeId>,
}

pub(super) fn eliminate(graph: &mut Graph, order: &[BlockId]) {
    let count = graph.blocks.len();
    let mut pass = Pass {
        graph,
        replacements: Replacements::default(),
        available: FxHashMap::default(),
        facts: FxHashMap::default(),
        tree: vec![None; count],
        path: Vec::new(),
        versions: [0; Class::COUNT],
        versions_after: vec![None; count],
        last_version: 0,
        block: BlockId(0),
        kept: Vec::new(),
    };
    for &block in order {
        if pass.enter(block) {
            pass.visit_block();
        }
    }
    pass.replacements.apply(pass.graph);
}

impl Pass<'_> {
    /// Returns whether the block can still be reached.
    fn enter(&mut self, block: BlockId) -> bool {
        let leads_here = |from: &BlockId| {
            self.tree[from.index()].is_some() && self.graph[*from].end.successors().contains(&block)
        };
        let entries: SmallVec<[BlockId; 4]> = self.graph[block]
            .predecessors
            .iter()
            .copied()
            .filter(leads_here)
            .collect();
        self.block = block;
        let Some(dominator) = entries
            .iter()
            .copied()
            .reduce(|left, right| self.common_dominator(left, right))
        else {
            self.tree[0] = Some((BlockId(0), 0));
            if block == BlockId(0) {
                self.path.push(block);
            }
            return block == BlockId(0);
        };
        self.tree[block.index()] = Some((dominator, self.place(dominator).1 + 1));
        self.move_path_to(block);
        self.merge_versions(&entries);
        if self.graph[block].is_loop {
            self.clobber(self.loop_effects(block));
        }
        if let End::Branch(condition, yes, _) = self.graph[dominator].end
            && entries[..] == [dominator]
        {
            self.learn(condition, yes == block);
        }
        true
    }

    fn place(&self, block: BlockId) -> (BlockId, u32) {
        self.tree[block.index()].expect("the block has been reached")
    }

    fn common_dominator(&self, mut left: BlockId, mut right: BlockId) -> BlockId {
        while left != right {
            let deeper = if self.place(left).1 >= self.place(right).1 {
                &mut left
            } else {
                &mut right
            };
            *deeper = self.place(*deeper).0;
        }
        left
    }

    fn move_path_to(&mut self, mut block: BlockId) {
        self.path
            .resize(self.place(block).1 as usize + 1, BlockId(0));
        while !self.dominates(block) {
            let (parent, depth) = self.place(block);
            self.path[depth as usize] = block;
            block = parent;
        }
    }

    /// Whether `block` dominates the current one.
    fn dominates(&self, block: BlockId) -> bool {
        self.path.get(self.place(block).1 as usize) == Some(&block)
    }

    fn merge_versions(&mut self, entries: &[BlockId]) {
        let mut all = entries
            .iter()
            .filter_map(|from| self.versions_after[from.index()].as_deref());
        let first = *all
            .next()
            .expect("a block that has been visited has versions");
        let differing = all.fold(0, |bits, other| {
            (0..Class::COUNT).fold(bits, |bits, class| {
                bits | u64::from(other[class] != first[class]) << class
            })
        });
        self.versions = first;
        self.clobber(Effects(differing));
    }

    fn loop_effects(&self, header: BlockId) -> Effects {
        let mut seen = rustc_hash::FxHashSet::from_iter([header]);
        let mut work = vec![self.graph[header].predecessors[1]];
        let of_block = |block: BlockId| {
            self.graph[block]
                .nodes
                .iter()
                .fold(0, |bits, &node| bits | self.graph[node].op.effects().0)
        };
        let mut effects = of_block(header);
        while let Some(block) = work.pop().filter(|_| effects != Effects::ALL.0) {
            if seen.insert(block) {
                effects |= of_block(block);
                work.extend(&self.graph[block].predecessors);
            }
        }
        Effects(effects)
    }

    fn clobber(&mut self, Effects(mut bits): Effects) {
        self.last_version += 1;
        while bits != 0 {
            self.versions[bits.trailing_zeros() as usize] = self.last_version;
            bits &= bits - 1;
        }
    }

    fn facts_of(&self, node: NodeId) -> impl Iterator<Item = Fact> {
        /// A node that many branches test has a fact in each, and the latest are the likeliest.
        const MOST_SEARCHED: usize = 32;
        let all = self
            .facts
            .get(&node)
            .into_iter()
            .flatten()
            .rev()
            .take(MOST_SEARCHED);
        all.filter(|(block, _)| self.dominates(*block))
            .map(|&(_, fact)| fact)
    }

    fn resolve(&self, node: NodeId) -> NodeId {
        let node = self.replacements.resolve(node);
        let known = self.facts_of(node).find_map(|fact| match fact {
            Fact::Equals(constant) => Some(constant),
            Fact::Within(_) => None,
        });
        known.unwrap_or(node)
    }

    fn bits_of(&self, node: NodeId, all: u32) -> u32 {
        self.facts_of(node).fold(all, |bits, fact| match fact {
            Fact::Within(allowed) => bits & allowed,
            Fact::Equals(_) => bits,
        })
    }

    fn types_of(&self, node: NodeId) -> Types {
        match &self.graph[node] {
            known if known.repr == Repr::Tagged => {
                Types::from_bits_retain(self.bits_of(node, known.types.bits()))
            }
            known => known.types,
        }
    }

    fn add_fact(&mut self, node: NodeId, fact: Fact) {
        if self.graph.bits(node).is_none() {
            self.facts.entry(node).or_default().push((self.block, fact));
        }
    }

    fn narrow(&mut self, node: NodeId, types: Types) {
        if self.graph[node].repr == Repr::Tagged {
            self.add_fact(node, Fact::Within(types.bits()));
        }
    }

    fn learn(&mut self, condition: NodeId, holds: bool) {
        let constant = self.graph.boolean(holds);
        self.add_fact(condition, Fact::Equals(constant));
        let inputs = self.graph[condition].inputs.clone();
        match (self.graph[condition].op, holds) {
            (Op::Not, _) => self.learn(inputs[0], !holds),
            (Op::And, true) | (Op::Or, false) => {
                inputs.iter().for_each(|&input| self.learn(input, holds))
            }
            (Op::Is(types), _) => self.narrow(inputs[0], if holds { types } else { !types }),
            (Op::Truthy, true) => self.narrow(inputs[0], !Types::NULLISH),
            (Op::InSet(mask), _) => {
                self.add_fact(inputs[0], Fact::Within(if holds { mask } else { !mask }))
            }
            (Op::CompareInt(Comparison::Equal) | Op::Same, true)
                if self.graph.bits(inputs[1]).is_some() =>
            {
                self.add_fact(inputs[0], Fact::Equals(inputs[1]));
            }
            _ => {}
        }
    }

    fn visit_block(&mut self) {
        let block = self.block;
        let mut exit = None;
        for id in std::mem::take(&mut self.graph[block].nodes) {
            for index in 0..self.graph[id].inputs.len() {
                self.graph[id].inputs[index] = self.resolve(self.graph[id].inputs[index]);
            }
            if self.graph[id].op == Op::Guard
                && self.graph.as_bool(self.graph[id].inputs[0]) == Some(false)
            {
                exit = self.graph[id].exit;
                break;
            }
            if let Some(other) = self.visit(id).filter(|&other| other != id) {
                self.replacements.set(id, other);
            }
        }
        self.graph[block].nodes = std::mem::take(&mut self.kept);
        let mut end = exit.map_or_else(|| std::mem::take(&mut self.graph[block].end), End::Exit);
        if let Some(input) = end.input_mut() {
            *input = self.resolve(*input);
        }
        if let End::Branch(condition, yes, no) = end
            && let Some(holds) = self.graph.as_bool(condition)
        {
            end = End::Jump(if holds { yes } else { no });
        }
        self.graph[block].end = end;
        self.versions_after[block.index()] = Some(Box::new(self.versions));
    }

    /// Keeps the node or not, and gives the node that has its value.
    fn visit(&mut self, id: NodeId) -> Option<NodeId> {
        let (op, inputs) = (self.graph[id].op, self.graph[id].inputs.clone());
        match op {
            Op::Guard if self.graph.as_bool(inputs[0]).is_some() => return None,
            Op::Guard | Op::Assume => self.learn(inputs[0], true),
            Op::Store(access) => {
                self.clobber(op.effects());
                let (&value, place) = inputs.split_last()?;
                if matches!(access.width, Width::Tagged | Width::I32 | Width::F64) {
                    self.make_available(Op::Load(access), place.into(), value);
                }
            }
            Op::Allocate(header) => {
                for access in [Access::SHAPE, Access::ELEMENTS_KIND] {
                    let part = self.graph.int(header.read(access)?);
                    self.make_available(Op::Load(access), [id].into_iter().collect(), part);
                }
            }
            Op::Call(_) | Op::MegamorphicLoad(..) | Op::Poll => self.clobber(op.effects()),
            Op::Load(access) if access.class == Class::VOLATILE => {}
            _ => return Some(self.visit_pure(id, op, inputs)),
        }
        self.kept.push(id);
        None
    }

    fn version_for(&self, op: Op) -> u32 {
        match op {
            Op::Load(access) => self
                .versions
                .get(usize::from(access.class.0))
                .copied()
                .unwrap_or(0),
            _ => 0,
        }
    }

    fn make_available(&mut self, op: Op, inputs: Inputs, value: NodeId) {
        let key = (op, inputs, self.version_for(op));
        self.available
            .entry(key)
            .or_default()
            .push((self.block, value));
    }

    fn visit_pure(&mut self, id: NodeId, op: Op, inputs: Inputs) -> NodeId {
        let types = [0, 1].map(|index| {
            inputs
                .get(index)
                .map_or(Types::ANY, |&input| self.types_of(input))
        });
        if let Some(simpler) = self
            .graph
            .fold(op, &inputs, types)
            .or_else(|| self.rewrite(id, op, &inputs, types))
        {
            return simpler;
        }
        let key = (op, inputs, self.version_for(op));
        let earlier = self
            .available
            .get(&key)
            .into_iter()
            .flatten()
            .rev()
            .take(16)
            .find(|(block, _)| self.dominates(*block));
        if let Some(&(_, earlier)) = earlier {
            return earlier;
        }
        let (op, inputs, _) = key;
        let checked = match op {
            Op::ToInt32 => Some(Types::SMI),
            Op::ToFloat64(accepted) | Op::Truncate(accepted) => Some(accepted),
            _ => None,
        };
        if let Some(checked) = checked {
            if checked.contains(types[0]) && Types::NUMBER.contains(types[0]) {
                self.graph[id].exit = None;
            }
            // `ToInt32` also takes a whole number that is held as a float.
            self.narrow(inputs[0], checked | Types::NUMBER);
        }
        self.make_available(op, inputs, id);
        self.kept.push(id);
        id
    }

    fn pure(&mut self, op: Op, inputs: &[NodeId], position: PositionId) -> NodeId {
        let id = self.graph.new_node(op, inputs, Types::ANY, position);
        self.visit_pure(id, op, inputs.into())
    }

    /// A cheaper way to the same value, which may take new nodes.
    fn rewrite(
        &mut self,
        id: NodeId,
        op: Op,
        inputs: &[NodeId],
        types: [Types; 2],
    ) -> Option<NodeId> {
        let position = self.graph[id].position;
        match op {
            Op::Truncate(_) if self.is_exact_sum(inputs[0], 0) => {
                let sum = &self.graph[inputs[0]];
                let op = match sum.op {
                    Op::Float(FloatOp::Add) => IntOp::Add,
                    Op::Float(FloatOp::Sub) => IntOp::Sub,
                    _ => return None,
                };
                let terms = [sum.inputs[0], sum.inputs[1]]
                    .map(|term| self.pure(Op::Truncate(Types::NUMBER), &[term], position));
                Some(self.pure(Op::Int(op), &terms, position))
            }
            Op::CompareFloat(comparison) => {
                let mut integer = |input| {
                    self.graph
                        .converted_integer(input)
                        .or_else(|| self.graph.fold(Op::ToInt32, &[input], types))
                };
                if let Some((left, right)) = integer(inputs[0]).zip(integer(inputs[1])) {
                    return Some(self.pure(Op::CompareInt(comparison), &[left, right], position));
                }
                let [left, right] = [inputs[0], inputs[1]].map(|input| self.unsigned(input));
                let op = match comparison {
                    Comparison::Equal => Op::CompareInt(comparison),
                    Comparison::Ordered(relation) => Op::CompareUint(relation),
                };
                Some(self.pure(op, &[left?, right?], position))
            }
            Op::StrictEquals
                if types
                    .iter()
                    .any(|types| !types.intersects(Types::BY_CONTENTS)) =>
            {
                Some(self.pure(Op::Same, inputs, position))
            }
            Op::InSet(mask) => {
                let possible = self.bits_of(inputs[0], u32::MAX);
                (possible & !mask == 0 || possible & mask == 0)
                    .then(|| self.graph.boolean(possible & mask != 0))
            }
            _ => None,
        }
    }

    /// The integer whose bits, taken as unsigned, are this float.
    fn unsigned(&mut self, float: NodeId) -> Option<NodeId> {
        if self.graph[float].op == Op::UintToFloat {
            return Some(self.graph[float].inputs[0]);
        }
        let number = self
            .graph
            .as_number(float)
            .filter(|&number| f64::from(number as u32) == number)?;
        Some(self.graph.int(number as u32 as i32))
    }

    /// Whether a float is a sum of so few 32-bit integers that no bit of it can have been lost.
    fn is_exact_sum(&self, float: NodeId, depth: u32) -> bool {
        let node = &self.graph[float];
        match node.op {
            Op::UintToFloat => true,
            Op::Float(FloatOp::Add | FloatOp::Sub) => {
                depth < 8
                    && node
                        .inputs
                        .iter()
                        .all(|&term| self.is_exact_sum(term, depth + 1))
            }
            _ => {
                let is_small =
                    |number: f64| number.fract() == 0.0 && number.abs() <= f64::from(u32::MAX);
                self.graph.converted_integer(float).is_some()
                    || self.graph.as_number(float).is_some_and(is_small)
            }
        }
    }
}
