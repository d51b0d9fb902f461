//! The values of the interpreter's frames at one point, with the objects that have not been
//! allocated, and the merging of such points.
//!
//! An allocation is put off until the object escapes. Until then, loads and stores only change
//! the environment; if it never escapes, it is never made.

use smallvec::SmallVec;
use tickscope_bytecode::Register;

use super::{Builder, Built, Unreachable};
use crate::graph::{BlockId, End, Header, NodeId, Op, Types};

#[derive(Clone)]
pub(super) struct VirtualObject {
    pub(super) id: NodeId,
    pub(super) header: Header,
    /// The words after the header. They never lead back to this object.
    pub(super) words: Vec<NodeId>,
}

#[derive(Clone)]
pub(super) struct Environment {
    /// `RESULT`, then for each activation the slots below and its registers. `None` is dead.
    pub(super) slots: Vec<Option<NodeId>>,
    objects: Vec<VirtualObject>,
    /// The objects allocated during this instruction, whose old ids the builder may still hold.
    allocated: Vec<(NodeId, NodeId)>,
}

/// Carries a value through a merge within an instruction.
pub(super) const RESULT: usize = 0;

pub(super) const CALLEE: usize = 0;
pub(super) const NEW_TARGET: usize = 1;
/// The object that an inlined call constructs, or the coroutine.
pub(super) const SUBJECT: usize = 2;
pub(super) const ACCUMULATOR: usize = 3;
pub(super) const REGISTERS: usize = 4;

/// A block that has not been ended, with the environment at its end.
pub(super) struct Edge {
    pub(super) block: BlockId,
    pub(super) environment: Environment,
}

impl Environment {
    pub(super) fn new() -> Self {
        Self {
            slots: vec![None],
            objects: Vec::new(),
            allocated: Vec::new(),
        }
    }

    pub(super) fn current(&self, node: NodeId) -> NodeId {
        self.allocated
            .iter()
            .find(|(old, _)| *old == node)
            .map_or(node, |&(_, real)| real)
    }

    pub(super) fn object(&self, node: NodeId) -> Option<&VirtualObject> {
        self.objects.iter().rev().find(|object| object.id == node)
    }

    pub(super) fn object_mut(&mut self, node: NodeId) -> Option<&mut VirtualObject> {
        self.objects
            .iter_mut()
            .rev()
            .find(|object| object.id == node)
    }

    pub(super) fn reaches(&self, from: NodeId, to: NodeId) -> bool {
        from == to
            || self
                .object(from)
                .is_some_and(|object| object.words.iter().any(|&word| self.reaches(word, to)))
    }

    pub(super) fn start_instruction(&mut self) {
        self.allocated.clear();
        self.slots[RESULT] = None;
    }

    /// Forgets the objects that no slot leads to.
    fn drop_dead_objects(&mut self) {
        let mut all = std::mem::take(&mut self.objects);
        let mut work: Vec<NodeId> = if all.is_empty() {
            Vec::new()
        } else {
            self.slots.iter().flatten().copied().collect()
        };
        while let Some(node) = work.pop() {
            if let Some(index) = all.iter().position(|object| object.id == node) {
                work.extend(&all[index].words);
                self.objects.push(all.swap_remove(index));
            }
        }
    }
}

impl Builder<'_> {
    /// More would make every exit long.
    const MOST_VIRTUAL_OBJECTS: usize = 24;

    pub(super) fn slot(&self, slot: usize) -> NodeId {
        self.environment.slots[self.activation().base + slot].expect("what is read is live")
    }

    pub(super) fn set_slot(&mut self, slot: usize, value: NodeId) {
        let slot = self.activation().base + slot;
        self.environment.slots[slot] = Some(self.environment.current(value));
    }

    pub(super) fn get(&self, register: Register) -> NodeId {
        self.slot(REGISTERS + register.index())
    }

    pub(super) fn set(&mut self, register: Register, value: NodeId) {
        self.set_slot(REGISTERS + register.index(), value);
    }

    pub(super) fn accumulator(&self) -> NodeId {
        self.slot(ACCUMULATOR)
    }

    pub(super) fn list(&self, first: Register, count: u32) -> Vec<NodeId> {
        (0..count)
            .map(|index| self.get(first.plus(index)))
            .collect()
    }

    pub(super) fn new_virtual(
        &mut self,
        header: Header,
        words: Vec<NodeId>,
        types: Types,
    ) -> NodeId {
        const MOST_WORDS: usize = 40;
        let position = self.position();
        let id = self.graph.new_node(Op::Virtual, &[], types, position);
        let words: Vec<NodeId> = words
            .into_iter()
            .map(|word| self.environment.current(word))
            .collect();
        let is_too_much = words.len() > MOST_WORDS
            || self.environment.objects.len() >= Self::MOST_VIRTUAL_OBJECTS;
        self.environment
            .objects
            .push(VirtualObject { id, header, words });
        if is_too_much { self.real(id) } else { id }
    }

    /// The node for a value that escapes, allocating it if it is virtual.
    pub(super) fn real(&mut self, node: NodeId) -> NodeId {
        if self.graph[node].op != Op::Virtual {
            return node;
        }
        let Some(index) = self
            .environment
            .objects
            .iter()
            .position(|object| object.id == node)
        else {
            let real = self.environment.current(node);
            assert!(real != node, "a virtual object was used after a merge");
            return real;
        };
        let object = self.environment.objects.swap_remove(index);
        let words: SmallVec<[NodeId; 8]> =
            object.words.iter().map(|&word| self.real(word)).collect();
        let real = self.append(Op::Allocate(object.header), &words, self.graph[node].types);
        let environment = &mut self.environment;
        let words = environment
            .objects
            .iter_mut()
            .flat_map(|object| &mut object.words);
        environment
            .slots
            .iter_mut()
            .flatten()
            .chain(words)
            .filter(|held| **held == node)
            .for_each(|held| *held = real);
        environment.allocated.push((node, real));
        real
    }

    /// Allocates every virtual object that is still live.
    pub(super) fn allocate_all(&mut self) {
        self.environment.drop_dead_objects();
        while let Some(object) = self.environment.objects.last() {
            self.real(object.id);
        }
    }

    pub(super) fn make_room_for_objects(&mut self) {
        if self.environment.objects.len() >= Self::MOST_VIRTUAL_OBJECTS / 2 {
            self.forget_dead_slots();
            self.environment.drop_dead_objects();
        }
    }

    /// Clears what is dead before the current instruction.
    pub(super) fn forget_dead_slots(&mut self) {
        let activation = self.activations.last().expect("a function is being built");
        forget_dead_slots(activation, &mut self.environment);
    }

    /// Stops building the current block, to go on with it later.
    pub(super) fn suspend(&mut self) -> Option<Edge> {
        let block = self.block.take()?;
        Some(Edge {
            block,
            environment: std::mem::replace(&mut self.environment, Environment::new()),
        })
    }

    pub(super) fn resume(&mut self, edge: Edge) {
        self.block = Some(edge.block);
        self.environment = edge.environment;
        self.state = None;
    }

    pub(super) fn end_block(&mut self, end: End) -> Unreachable {
        let position = self.position();
        if let Some(block) = self.block.take() {
            for successor in end.successors() {
                self.graph[successor].predecessors.push(block);
            }
            self.graph[block].end = end;
            self.graph[block].end_position = position;
        }
        Unreachable
    }

    /// Goes on where all the edges meet.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>) -> Built<()> {
        if edges.len() <= 1 {
            self.resume(edges.pop().ok_or(Unreachable)?);
            return Ok(());
        }
        for slot in 0..edges[0].environment.slots.len() {
            if edges
                .iter()
                .any(|edge| edge.environment.slots[slot].is_none())
            {
                edges
                    .iter_mut()
                    .for_each(|edge| edge.environment.slots[slot] = None);
            }
        }
        edges
            .iter_mut()
            .for_each(|edge| edge.environment.drop_dead_objects());
        while let Some((index, object)) = object_in_conflict(&edges) {
            self.resume(edges.remove(index));
            self.real(object);
            edges.insert(index, self.suspend().ok_or(Unreachable)?);
        }

        let block = self.graph.new_block();
        let mut merged = edges[0].environment.clone();
        merged.allocated.clear();
        let mut phis = Vec::new();
        for (slot, value) in merged
            .slots
            .iter_mut()
            .enumerate()
            .filter(|(_, value)| value.is_some())
        {
            *value = self.merge_values(
                &mut phis,
                edges.iter().filter_map(|edge| edge.environment.slots[slot]),
            );
        }
        for object in &mut merged.objects {
            for (index, word) in object.words.iter_mut().enumerate() {
                let versions = edges
                    .iter()
                    .filter_map(|edge| Some(edge.environment.object(object.id)?.words[index]));
                *word = self.merge_values(&mut phis, versions).unwrap_or(*word);
            }
        }
        self.graph[block].phis = phis;
        for edge in edges {
            self.block = Some(edge.block);
            self.end_block(End::Jump(block));
        }
        self.resume(Edge {
            block,
            environment: merged,
        });
        Ok(())
    }

    /// As `merge`, for edges that have only tested things since they parted.
    pub(super) fn merge_unchanged(&mut self, edges: Vec<Edge>) -> Built<()> {
        let block = self.graph.new_block();
        let mut environment = None;
        for edge in edges {
            self.block = Some(edge.block);
            self.end_block(End::Jump(block));
            environment = Some(edge.environment);
        }
        self.resume(Edge {
            block,
            environment: environment.ok_or(Unreachable)?,
        });
        Ok(())
    }

    fn merge_values(
        &mut self,
        phis: &mut Vec<NodeId>,
        values: impl Iterator<Item = NodeId>,
    ) -> Option<NodeId> {
        let values: SmallVec<[NodeId; 4]> = values.collect();
        let first = *values.first()?;
        if values.iter().all(|&value| value == first) {
            return Some(first);
        }
        let twin = phis
            .iter()
            .copied()
            .find(|&phi| self.graph[phi].inputs[..] == values[..]);
        twin.or_else(|| {
            let types = values.iter().fold(Types::empty(), |types, &value| {
                types | self.graph[value].types
            });
            let position = self.position();
            phis.push(self.graph.new_node(Op::Phi, &values, types, position));
            phis.last().copied()
        })
    }
}

pub(super) fn forget_dead_slots(activation: &super::Activation, environment: &mut Environment) {
    let analysis = &activation.analysis;
    let live = analysis
        .liveness
        .before(analysis.instructions[activation.index].start);
    let slots = &mut environment.slots[activation.base..];
    if !live.accumulator() {
        slots[ACCUMULATOR] = None;
    }
    for (register, slot) in (0..).map(Register).zip(&mut slots[REGISTERS..]) {
        if slot.is_some() && !live.contains(register) {
            *slot = None;
        }
    }
}

/// An edge and an object of it that cannot stay virtual, because the other edges differ there.
fn object_in_conflict(edges: &[Edge]) -> Option<(usize, NodeId)> {
    for (index, edge) in edges
        .iter()
        .enumerate()
        .filter(|(_, edge)| !edge.environment.objects.is_empty())
    {
        let own = &edge.environment;
        let others = || edges.iter().map(|edge| &edge.environment);
        for (slot, value) in own.slots.iter().enumerate() {
            if let Some(object) = value.and_then(|value| own.object(value))
                && others().any(|other| other.slots[slot] != *value)
            {
                return Some((index, object.id));
            }
        }
        for object in &own.objects {
            for other in others() {
                let Some(twin) = other
                    .object(object.id)
                    .filter(|twin| twin.header == object.header)
                else {
                    return Some((index, object.id));
                };
                let mut words = object.words.iter().zip(&twin.words);
                if let Some((&word, _)) =
                    words.find(|&(word, other)| word != other && own.object(*word).is_some())
                {
                    return Some((index, word));
                }
            }
        }
    }
    None
}
