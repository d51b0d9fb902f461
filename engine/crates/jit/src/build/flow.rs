//! Walking the bytecode: jumps, loops, handlers and returns.

use std::ops::Range;

use tickscope_bytecode::Register;

use super::environment::{ACCUMULATOR, Edge, REGISTERS, RESULT, forget_dead_slots};
use super::{Builder, Built, Unreachable};
use crate::graph::{End, IntOp, NodeId, Op, Types};
use crate::runtime::helpers;

impl Builder<'_> {
    /// Builds the rest of the current function from this instruction, which may be within loops.
    /// Each such loop's remainder is built as straight code, and then the whole loop.
    pub(super) fn build_from(&mut self, start: usize) {
        let analysis = self.activation().analysis.clone();
        let around = analysis
            .loops
            .iter()
            .enumerate()
            .filter(|(_, found)| (found.start + 1..found.end).contains(&start));
        let mut index = start;
        for (number, found) in around.rev() {
            self.walk(index..found.end, None);
            self.build_loop_from_back_edge(number);
            index = found.end;
        }
        self.walk(index..analysis.instructions.len(), None);
    }

    /// `inside` is the loop whose body the range is.
    fn walk(&mut self, range: Range<usize>, inside: Option<usize>) {
        let analysis = self.activation().analysis.clone();
        let mut next_loop = inside.map_or_else(
            || {
                analysis
                    .loops
                    .partition_point(|found| found.start < range.start)
            },
            |number| number + 1,
        );
        let mut index = range.start;
        while index < range.end && self.graph.nodes.len() < Self::MOST_NODES {
            let is_reached = self.arrive_at(index).is_ok();
            let Some(found) = analysis
                .loops
                .get(next_loop)
                .filter(|found| found.start == index)
            else {
                if is_reached {
                    self.build_instruction().ok();
                }
                index += 1;
                continue;
            };
            // A stand-in's loop is short only until its callback is inlined.
            if is_reached && found.is_worth_peeling && self.activation().native.is_none() {
                // What the first iteration inlines must not use up the room of all the others.
                let inlined_bytes = self.inlined_bytes;
                self.walk_body(next_loop);
                self.inlined_bytes = inlined_bytes;
                self.build_loop_from_back_edge(next_loop);
            } else if is_reached {
                self.build_loop(next_loop);
            }
            index = found.end;
            next_loop = analysis.loops.partition_point(|found| found.start < index);
        }
    }

    fn move_to(&mut self, index: usize) {
        self.activation_mut().index = index;
        self.position = None;
        self.state = None;
    }

    /// Merges everything that leads to the instruction.
    fn arrive_at(&mut self, index: usize) -> Built<()> {
        self.move_to(index);
        if let Some(mut edges) = self.activation_mut().pending.remove(&index) {
            edges.extend(self.suspend());
            for edge in &mut edges {
                edge.environment.start_instruction();
                forget_dead_slots(self.activation(), &mut edge.environment);
            }
            self.merge(edges)?;
        }
        self.block.ok_or(Unreachable)?;
        self.environment.start_instruction();
        self.make_room_for_objects();
        Ok(())
    }

    fn walk_body(&mut self, number: usize) {
        let found = &self.activation().analysis.loops[number];
        let body = found.start..found.end;
        self.loop_depth += 1;
        self.walk(body, Some(number));
        self.loop_depth -= 1;
    }

    fn take_back_edge(&mut self, number: usize) -> Option<Edge> {
        let activation = self.activation_mut();
        activation
            .back_edges
            .remove(&activation.analysis.loops[number].end)
    }

    fn build_loop_from_back_edge(&mut self, number: usize) {
        if let Some(edge) = self.take_back_edge(number) {
            self.resume(edge);
            self.move_to(self.activation().analysis.loops[number].start);
            self.build_loop(number);
        }
    }

    fn build_loop(&mut self, number: usize) {
        self.forget_dead_slots();
        self.allocate_all();
        let analysis = self.activation().analysis.clone();
        let (header, position) = (self.graph.new_block(), self.position());
        self.end_block(End::Jump(header));
        self.block = Some(header);
        let mut phis = Vec::new();
        for register in (0..analysis.template.register_count).map(Register) {
            let slot = self.activation().base + REGISTERS + register.index();
            if let Some(value) = self.environment.slots[slot]
                .filter(|_| analysis.loops[number].assigned.contains(&register))
            {
                let phi = self.graph.new_node(Op::Phi, &[value], Types::ANY, position);
                self.set(register, phi);
                self.graph[header].phis.push(phi);
                phis.push((register, phi));
            }
        }
        self.walk_body(number);
        let Some(back_edge) = self.take_back_edge(number) else {
            return;
        };
        self.resume(back_edge);
        for (register, phi) in phis {
            let value = self.real(self.get(register));
            self.graph[phi].inputs.push(value);
        }
        self.append(Op::Poll, &[], Types::empty());
        self.graph[header].is_loop = true;
        self.end_block(End::Jump(header));
    }

    pub(super) fn jump_back(&mut self) -> Unreachable {
        if let Some(edge) = self.suspend() {
            let activation = self.activation_mut();
            activation.back_edges.insert(activation.index + 1, edge);
        }
        Unreachable
    }

    fn add_edge(&mut self, activation: usize, target: u32, edge: Option<Edge>) {
        let activation = &mut self.activations[activation];
        activation
            .pending
            .entry(activation.analysis.index_of(target))
            .or_default()
            .extend(edge);
    }

    pub(super) fn jump(&mut self, offset: i32) -> Unreachable {
        let edge = self.suspend();
        self.add_edge(
            self.activations.len() - 1,
            self.decoded().target(offset),
            edge,
        );
        Unreachable
    }

    pub(super) fn jump_if(&mut self, condition: NodeId, offset: i32) -> Built<()> {
        // The block for going on is made first, which keeps the code in the order of the source.
        let goes_on = self.not(condition);
        let (next, taken) = self.branch(goes_on);
        self.add_edge(
            self.activations.len() - 1,
            self.decoded().target(offset),
            taken,
        );
        self.resume(next.ok_or(Unreachable)?);
        Ok(())
    }

    pub(super) fn switch(&mut self, table: u32) -> Built<()> {
        let analysis = self.activation().analysis.clone();
        let table = &analysis.template.jump_tables[table as usize];
        let value = match self.failures() {
            0 => self.int32(self.accumulator())?,
            _ => {
                let outside = self.graph.int(table.first.wrapping_sub(1));
                let integer = self.helper(helpers::SWITCH_VALUE, &[self.accumulator(), outside])?;
                self.int32(integer)?
            }
        };
        let first = self.graph.int(table.first);
        let index = self.pure(Op::Int(IntOp::Sub), &[value, first]);
        let mut blocks = std::collections::BTreeMap::new();
        let targets = table
            .targets
            .iter()
            .chain(&[0])
            .map(|&target| {
                *blocks
                    .entry(target)
                    .or_insert_with(|| self.graph.new_block())
            })
            .collect();
        self.end_block(End::Switch(index, targets));
        for (&target, &block) in blocks.range(1..) {
            let edge = Edge {
                block,
                environment: self.environment.clone(),
            };
            self.add_edge(self.activations.len() - 1, target, Some(edge));
        }
        self.block = Some(blocks[&0]);
        Ok(())
    }

    /// The activation and the handler that an exception here would go to.
    pub(super) fn catcher(&self) -> Option<(usize, u32)> {
        self.activations
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, activation)| {
                let analysis = &activation.analysis;
                Some((
                    depth,
                    analysis
                        .template
                        .handler_at(analysis.instructions[activation.index].start)?
                        .target,
                ))
            })
    }

    /// Sends the pending exception to its handler, or out of the function.
    pub(super) fn unwind(&mut self) -> Unreachable {
        if self.catcher().is_none() {
            return self.end_block(End::Unwind);
        }
        let caught = self.helper(helpers::CATCH, &[]).and_then(|exception| {
            // A termination cannot be caught.
            let is_termination = self.pure(Op::IsZero, &[exception]);
            self.branch_off(is_termination, |builder| {
                Err::<(), _>(builder.end_block(End::Unwind))
            })?;
            Ok(exception)
        });
        caught.map_or(Unreachable, |exception| self.throw(exception))
    }

    pub(super) fn throw(&mut self, exception: NodeId) -> Unreachable {
        let Some((depth, target)) = self.catcher() else {
            self.helper(helpers::THROW, &[exception]).ok();
            return self.end_block(End::Unwind);
        };
        if let Some(inner) = self.activations.get(depth + 1) {
            self.environment.slots.truncate(inner.base);
        }
        self.environment.slots[self.activations[depth].base + ACCUMULATOR] = Some(exception);
        let edge = self.suspend();
        self.add_edge(depth, target, edge);
        Unreachable
    }

    pub(super) fn return_value(&mut self, value: NodeId) -> Unreachable {
        if self.activations.len() == 1 {
            let value = self.real(value);
            return self.end_block(End::Return(value));
        }
        if let Ok(result) = self.result_for_caller(value) {
            self.environment.slots.truncate(self.activation().base);
            self.environment.slots[RESULT] = Some(result);
            let edge = self.suspend();
            self.activation_mut().returns.extend(edge);
        }
        Unreachable
    }
}
