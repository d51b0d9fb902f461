//! Which calls are inlined, and entering and leaving them.

use tickscope_bytecode::{ArgumentsMode, Register};
use tickscope_vm::FunctionInfo;

use super::environment::{ACCUMULATOR, CALLEE, NEW_TARGET, RESULT, SUBJECT};
use super::{Builder, Built, Inlining, Unreachable};
use crate::graph::{NodeId, Op, Types};

impl Builder<'_> {
    pub(super) fn should_inline(&mut self, info: FunctionInfo, count: u32) -> bool {
        /// A call takes about as much code as a function of this many bytes.
        const TINY: usize = 40;
        const LONGEST: usize = 600;
        /// A call costs little beside a loop, whose own calls need the room more.
        const LONGEST_WITH_LOOP: usize = 100;
        const MOST_BYTES: usize = 1500;
        const DEEPEST: usize = 7;
        let Some(length) = info.bytecode().map(|bytecode| bytecode.len()) else {
            return false;
        };
        // Profiles show a call into the host as one frame, which they could not within inlined code.
        let is_host = |info: FunctionInfo| info.script().is_some_and(tickscope_vm::Script::is_host);
        let is_possible = !info.is_coroutine()
            && is_host(info) == is_host(self.request.function.info())
            && info.realm() == self.info().realm()
            && self.activations.len() < DEEPEST;
        let is_recursive = self
            .activations
            .iter()
            .any(|activation| activation.info == info);
        // Compiling costs time for each byte, which only frequent calls repay.
        let allowed = (count as usize).clamp(
            TINY,
            if self.loop_depth > 0 {
                LONGEST
            } else {
                LONGEST / 3
            },
        );
        let budget = if length <= TINY {
            2 * MOST_BYTES
        } else {
            MOST_BYTES
        };
        let has_room =
            self.inlined_bytes + length <= budget && self.graph.nodes.len() < Self::MOST_NODES / 4;
        is_possible
            && !is_recursive
            && length <= allowed
            && has_room
            && self.analysis_of(info).is_some_and(|analysis| {
                !analysis.uses_eval && (analysis.loops.is_empty() || length <= LONGEST_WITH_LOOP)
            })
    }

    /// With a `new_target`, `this` is the object being constructed, or undefined. `native` is the
    /// built-in that the callee stands in for.
    pub(super) fn inline(
        &mut self,
        callee: NodeId,
        info: FunctionInfo,
        this: NodeId,
        arguments: &[NodeId],
        new_target: Option<NodeId>,
        native: Option<FunctionInfo>,
    ) -> Built {
        let analysis = self.analysis_of(info).expect("the function can be inlined");
        self.inlined_bytes += analysis.template.bytecode.len();
        let collected = match info.arguments_mode() {
            ArgumentsMode::Unused => None,
            _ => Some(self.collect_arguments(callee, info, arguments)?),
        };
        let (call, undefined) = (self.position(), self.undefined());
        self.inlinings.push(Inlining { callee: info, call });
        let uses_new_target = analysis.uses_new_target;
        self.push_activation(info, analysis, Some(self.inlinings.len() - 1));
        self.activation_mut().native = native;
        self.set_slot(CALLEE, callee);
        self.set(Register::THIS, this);
        for index in 0..info.parameter_count() {
            self.set(
                Register(1 + index),
                arguments.get(index as usize).copied().unwrap_or(undefined),
            );
        }
        for (slot, value) in [
            (
                NEW_TARGET,
                new_target.or(uses_new_target.then_some(undefined)),
            ),
            (SUBJECT, new_target.map(|_| this)),
            (ACCUMULATOR, collected),
        ] {
            value
                .into_iter()
                .for_each(|value| self.set_slot(slot, value));
        }
        self.build_from(0);
        let returns = self
            .activations
            .pop()
            .map(|activation| activation.returns)
            .unwrap_or_default();
        self.position = Some(call);
        self.block = None;
        self.merge(returns)?;
        self.environment.slots[RESULT].take().ok_or(Unreachable)
    }

    /// What the caller of an inlined function gets when that returns `value`.
    pub(super) fn result_for_caller(&mut self, value: NodeId) -> Built {
        if self.environment.slots[self.activation().base + SUBJECT].is_none()
            || !self.info().is_base_constructor()
        {
            return Ok(value);
        }
        let is_object = self.pure(Op::Is(Types::OBJECTS), &[value]);
        self.choose(
            is_object,
            |_| Ok(value),
            |builder| Ok(builder.slot(SUBJECT)),
        )
    }
}
