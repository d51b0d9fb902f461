//! The cold code that saves an exit's values and hands them to the deoptimiser.

use std::sync::Arc;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder};
use rustc_hash::FxHashMap;

use super::{Lowering, TRUSTED};
use crate::graph::{ExitId, Layout, NodeId, PositionId, Reason, Repr};
use crate::runtime::deoptimize;

/// Where the deoptimiser finds a value.
#[derive(Clone, Copy)]
pub(crate) enum Location {
    Constant(u16),
    Buffer(u16, Repr),
}

#[derive(Default)]
pub(crate) struct Exits {
    pub(crate) all: Box<[ExitData]>,
    /// As the heap stores them. A graph has fewer nodes than an index can count.
    pub(crate) constants: Box<[u64]>,
}

pub(crate) struct ExitData {
    pub(crate) layout: Arc<Layout>,
    pub(crate) values: Box<[Location]>,
    pub(crate) witness: Option<Location>,
    pub(crate) position: PositionId,
    pub(crate) reason: Reason,
}

impl Lowering<'_> {
    pub(super) fn exit_block(&mut self, exit: ExitId) -> Block {
        let block = self.cold_block();
        self.exits.push((exit, block));
        block
    }

    /// As `exit_block`, for a node. When exits are forced, it is also taken every so often.
    pub(super) fn checkpoint(&mut self, exit: ExitId) -> Block {
        let block = self.exit_block(exit);
        if let Some(countdown) = self.addresses.countdown {
            let address = self.word(countdown as u64);
            let count = self.builder.ins().load(I32, TRUSTED, address, 0);
            let count = self.builder.ins().iadd_imm_s(count, -1);
            self.builder.ins().store(TRUSTED, count, address, 0);
            self.require(count, block);
        }
        block
    }

    /// Stores a value that has just been made, if it has a home.
    pub(super) fn send_home(&mut self, node: NodeId) {
        if let Some(word) = self.homes.word_of(node) {
            let value = self.raw(node);
            self.builder
                .ins()
                .stack_store(I64, value, self.buffer, 8 * i32::from(word));
        }
    }

    /// Exits that save the same values share the code that does it.
    pub(super) fn lower_exits(&mut self) -> Exits {
        let graph = self.graph;
        let mut savers: FxHashMap<Vec<NodeId>, Block> = FxHashMap::default();
        let (tail, number) = self.join(Repr::Word);
        let mut all = Vec::with_capacity(self.exits.len());
        let (mut constants, mut constant_indices) = (Vec::new(), FxHashMap::default());
        for (exit, block) in std::mem::take(&mut self.exits) {
            let (exit, state) = (&graph[exit], &graph[graph[exit].state]);
            let mut saved: Vec<NodeId> = state
                .values
                .iter()
                .chain(&exit.witness)
                .copied()
                .filter(|&node| graph.bits(node).is_none() && self.homes.word_of(node).is_none())
                .collect();
            saved.sort_unstable();
            saved.dedup();
            let word_of = |node| {
                let after_homes = || Some(self.homes.count + saved.binary_search(&node).ok()?);
                self.homes
                    .word_of(node)
                    .or_else(|| Some(after_homes()? as u16))
            };
            let mut locate = |&node: &NodeId| match word_of(node) {
                Some(word) => Location::Buffer(word, graph[node].repr),
                None => Location::Constant(*constant_indices.entry(node).or_insert_with(|| {
                    constants.push(graph.tagged_bits(node).unwrap_or(0));
                    u16::try_from(constants.len() - 1).expect("a graph has few constants")
                })),
            };
            let data = ExitData {
                layout: state.layout.clone(),
                values: state.values.iter().map(&mut locate).collect(),
                witness: exit.witness.as_ref().map(locate),
                position: exit.position,
                reason: exit.reason,
            };
            self.locate(exit.position);
            let saver = savers
                .get(&saved)
                .copied()
                .unwrap_or_else(|| self.save_values(&saved, tail));
            savers.insert(saved, saver);
            self.builder.switch_to_block(block);
            let number = self.word(all.len() as u64);
            self.give(saver, number);
            all.push(data);
        }
        self.builder.switch_to_block(tail);
        self.unlink_frame();
        let (code, buffer) = (
            self.word(self.links.code as u64),
            self.builder.ins().stack_addr(I64, self.buffer, 0),
        );
        let routine = self.word(deoptimize as *const () as u64);
        let result = self.call_with_vm(routine, &[code, number, buffer]);
        self.builder.ins().return_(&[result]);
        Exits {
            all: all.into(),
            constants: constants.into(),
        }
    }

    fn save_values(&mut self, saved: &[NodeId], tail: Block) -> Block {
        let (block, number) = self.join(Repr::Word);
        self.builder.switch_to_block(block);
        for (index, &node) in saved.iter().enumerate() {
            let value = self.raw(node);
            self.store_in_buffer(index, value);
        }
        self.give(tail, number);
        block
    }
}
