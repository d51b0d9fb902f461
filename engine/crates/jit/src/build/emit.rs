//! Adding nodes: constants, conversions, guards, calls, and branches within an instruction.

use smallvec::SmallVec;
use tickscope_vm::ic::Site;
use tickscope_vm::watch::Protector;
use tickscope_vm::{HeapType, Value};

use super::environment::{Edge, RESULT};
use super::{Builder, Built, Unreachable};
use crate::graph::{
    Access, Call, Class, Comparison, Effects, End, Failure, NodeId, Op, Reason, Repr, Types, Width,
};
use crate::runtime::Helper;

impl Builder<'_> {
    pub(super) fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        let value = value.into();
        if let Some(number) = value.as_number() {
            return Value::number(number)
                .as_smi()
                .map(|integer| self.graph.int(integer))
                .unwrap_or_else(|| self.graph.float(number));
        }
        if let Some(boolean) = value.as_boolean() {
            return self.graph.boolean(boolean);
        }
        let node = self
            .graph
            .constant(Repr::Tagged, value.bits(), Types::of(value));
        self.constants.insert(node, value);
        node
    }

    pub(super) fn undefined(&mut self) -> NodeId {
        self.constant(Value::UNDEFINED)
    }

    pub(super) fn as_constant<T: HeapType>(&self, node: NodeId) -> Option<T> {
        self.constants.get(&node)?.cast()
    }

    /// A site, as the two arguments that helpers take it in.
    pub(super) fn site_words(&mut self, site: Site) -> [NodeId; 2] {
        site.words().map(|word| self.graph.word(word as u64))
    }

    pub(super) fn is(&self, node: NodeId, types: Types) -> bool {
        types.contains(self.graph[node].types)
    }

    /// Adds a node whose inputs are real.
    pub(super) fn append(&mut self, op: Op, inputs: &[NodeId], types: Types) -> NodeId {
        let position = self.position();
        let node = self.graph.new_node(op, inputs, types, position);
        let block = self.block.expect("nodes are added only where code can run");
        self.graph[block].nodes.push(node);
        node
    }

    fn fold(&mut self, op: Op, inputs: &[NodeId]) -> Option<NodeId> {
        let inputs: SmallVec<[NodeId; 3]> = inputs
            .iter()
            .map(|&input| self.environment.current(input))
            .collect();
        // Nothing else can be the same as an object that has not escaped.
        if matches!(op, Op::Same | Op::StrictEquals)
            && inputs
                .iter()
                .any(|&input| self.graph[input].op == Op::Virtual)
        {
            return Some(self.graph.boolean(inputs[0] == inputs[1]));
        }
        let types = [0, 1].map(|index| {
            inputs
                .get(index)
                .map_or(Types::ANY, |&input| self.graph[input].types)
        });
        self.graph.fold(op, &inputs, types)
    }

    /// Adds a node, unless it folds away. Its inputs escape.
    pub(super) fn node(&mut self, op: Op, inputs: &[NodeId], types: Types) -> NodeId {
        self.fold(op, inputs).unwrap_or_else(|| {
            let inputs: SmallVec<[NodeId; 4]> =
                inputs.iter().map(|&input| self.real(input)).collect();
            self.append(op, &inputs, types)
        })
    }

    /// As `node`, where the operation decides the type. A float is boxed as a double.
    pub(super) fn pure(&mut self, op: Op, inputs: &[NodeId]) -> NodeId {
        self.node(op, inputs, Types::DOUBLE)
    }

    pub(super) fn not(&mut self, condition: NodeId) -> NodeId {
        self.pure(Op::Not, &[condition])
    }

    pub(super) fn equals_int(&mut self, integer: NodeId, value: i32) -> NodeId {
        let value = self.graph.int(value);
        self.pure(Op::CompareInt(Comparison::Equal), &[integer, value])
    }

    /// Adds a node that may exit.
    pub(super) fn checked(
        &mut self,
        op: Op,
        inputs: &[NodeId],
        reason: Reason,
        witness: Option<NodeId>,
    ) -> NodeId {
        self.fold(op, inputs).unwrap_or_else(|| {
            let exit = self.new_exit(reason, witness);
            let node = self.append(op, inputs, self.graph[inputs[0]].types);
            self.graph[node].exit = Some(exit);
            node
        })
    }

    pub(super) fn guard(
        &mut self,
        condition: NodeId,
        reason: Reason,
        witness: Option<NodeId>,
    ) -> Built<()> {
        match self.graph.as_bool(condition) {
            Some(true) => {}
            Some(false) => return Err(self.exit(reason, witness)),
            None => drop(self.checked(Op::Guard, &[condition], reason, witness)),
        }
        Ok(())
    }

    pub(super) fn guard_types(&mut self, value: NodeId, types: Types, reason: Reason) -> Built<()> {
        let condition = self.pure(Op::Is(types), &[value]);
        self.guard(condition, reason, Some(value))
    }

    /// Gives the constant that `value` is then known to be.
    pub(super) fn guard_constant(
        &mut self,
        value: NodeId,
        expected: impl Into<Value>,
        reason: Reason,
    ) -> Built {
        let expected = self.constant(expected);
        let condition = self.pure(Op::Same, &[value, expected]);
        self.guard(condition, reason, Some(value))?;
        Ok(expected)
    }

    pub(super) fn guard_present(
        &mut self,
        word: NodeId,
        reason: Reason,
        witness: Option<NodeId>,
    ) -> Built<()> {
        let is_zero = self.pure(Op::IsZero, &[word]);
        let condition = self.not(is_zero);
        self.guard(condition, reason, witness)
    }

    pub(super) fn is_code_valid(&mut self) -> NodeId {
        let address = self.graph.word(self.request.validity as u64);
        let flag = self.append(
            Op::Load(Access::new(0, Width::U8, Class::OTHER)),
            &[address],
            Types::SMI,
        );
        self.pure(Op::Truthy, &[flag])
    }

    /// Comes before each use of something that the code watches. A call may have changed that, and
    /// checking here spares every other call a check and a state of its own.
    pub(super) fn guard_assumptions(&mut self) -> Built<()> {
        let condition = self.is_code_valid();
        self.guard(condition, Reason::Invalidated, None)
    }

    /// Whether the protector holds. The code watches it from here on.
    pub(super) fn assume(&mut self, protector: Protector) -> Built<bool> {
        let (watcher, realm) = (self.request.watcher, self.info().realm());
        if !self
            .vm
            .enter_realm(realm, |vm| protector.check(vm, watcher))
        {
            return Ok(false);
        }
        self.guard_assumptions().map(|()| true)
    }

    fn convert(&mut self, op: Op, value: NodeId, accepted: Types, reason: Reason) -> Built {
        let types = self.graph[value].types;
        if !types.intersects(accepted | Types::NUMBER) {
            return Err(self.exit(reason, Some(value)));
        }
        if (accepted & Types::NUMBER).contains(types) {
            return Ok(self.node(op, &[value], types));
        }
        Ok(self.checked(op, &[value], reason, Some(value)))
    }

    pub(super) fn int32(&mut self, value: NodeId) -> Built {
        self.convert(Op::ToInt32, value, Types::SMI, Reason::NotSmi)
    }

    pub(super) fn float64(&mut self, value: NodeId, accepted: Types) -> Built {
        self.convert(Op::ToFloat64(accepted), value, accepted, Reason::NotNumber)
    }

    pub(super) fn truncate(&mut self, value: NodeId, accepted: Types) -> Built {
        let reason = if accepted == Types::SMI {
            Reason::NotSmi
        } else {
            Reason::NotNumber
        };
        self.convert(Op::Truncate(accepted), value, accepted, reason)
    }

    /// Calls a helper, and handles its exception if it can throw one.
    pub(super) fn helper(&mut self, helper: Helper, arguments: &[NodeId]) -> Built {
        self.helper_with(helper, arguments, None, Op::Call)
    }

    /// For a helper that need not be called if nothing uses its result.
    pub(super) fn removable_helper(&mut self, helper: Helper, arguments: &[NodeId]) -> Built {
        self.helper_with(helper, arguments, None, |call| {
            Op::Call(Call {
                is_removable: true,
                ..call
            })
        })
    }

    pub(super) fn helper_with(
        &mut self,
        helper: Helper,
        arguments: &[NodeId],
        list: Option<&[NodeId]>,
        op: impl FnOnce(Call) -> Op,
    ) -> Built {
        let mut inputs = vec![self.graph.word(helper.address as u64)];
        inputs.extend(arguments.iter().chain(list.unwrap_or(&[])));
        let list = list.map(|list| (1 + arguments.len() as u32, list.len() as u32));
        if !helper.throws {
            let call = Call {
                effects: helper.effects,
                failure: Failure::Tested,
                list,
                is_removable: false,
            };
            return Ok(self.node(op(call), &inputs, helper.types));
        }
        self.throwing_call(&inputs, list, helper.effects, helper.types, op)
    }

    pub(super) fn throwing_call(
        &mut self,
        inputs: &[NodeId],
        list: Option<(u32, u32)>,
        effects: Effects,
        types: Types,
        op: impl FnOnce(Call) -> Op,
    ) -> Built {
        let failure = if self.catcher().is_some() {
            Failure::Tested
        } else {
            Failure::Unwinds
        };
        let result = self.node(
            op(Call {
                effects,
                failure,
                list,
                is_removable: false,
            }),
            inputs,
            types,
        );
        if failure == Failure::Tested {
            let has_thrown = self.pure(Op::IsZero, &[result]);
            self.branch_off(has_thrown, |builder| {
                builder.mark_cold();
                Err::<(), _>(builder.unwind())
            })?;
        }
        Ok(result)
    }

    /// What a helper with two results left in the scratch word.
    pub(super) fn second_result(&mut self) -> NodeId {
        let address = self.graph.word(self.request.addresses.scratch as u64);
        self.append(
            Op::Load(Access::field(0, Class::VOLATILE)),
            &[address],
            Types::ANY,
        )
    }

    pub(super) fn mark_cold(&mut self) {
        if let Some(block) = self.block {
            self.graph[block].is_cold = true;
        }
    }

    /// Ends the block with a branch, and gives the edges for true and false that can be taken.
    pub(super) fn branch(&mut self, condition: NodeId) -> (Option<Edge>, Option<Edge>) {
        match self.graph.as_bool(condition) {
            Some(true) => return (self.suspend(), None),
            Some(false) => return (None, self.suspend()),
            None => {}
        }
        let [yes, no] = [(); 2].map(|()| self.graph.new_block());
        self.end_block(End::Branch(condition, yes, no));
        let [yes, no] = [yes, no].map(|block| {
            Some(Edge {
                block,
                environment: self.environment.clone(),
            })
        });
        (yes, no)
    }

    /// Builds `arm` where the condition holds, and gives the edge that it ends in, if any.
    /// Afterwards the builder is where the condition does not hold, or nowhere.
    fn try_arm(&mut self, condition: NodeId, arm: impl FnOnce(&mut Self) -> Built) -> Option<Edge> {
        let (yes, no) = self.branch(condition);
        let end = yes.and_then(|yes| {
            self.resume(yes);
            let result = arm(self);
            self.finish_arm(result)
        });
        if let Some(no) = no {
            self.resume(no);
        }
        end
    }

    fn finish_arm(&mut self, result: Built) -> Option<Edge> {
        self.environment.slots[RESULT] = Some(self.environment.current(result.ok()?));
        self.suspend()
    }

    /// Builds an arm that does not come back, and goes on where the condition does not hold.
    pub(super) fn branch_off<T>(
        &mut self,
        condition: NodeId,
        arm: impl FnOnce(&mut Self) -> Built<T>,
    ) -> Built<()> {
        self.try_arm(condition, |builder| arm(builder).and(Err(Unreachable)));
        self.block.map(drop).ok_or(Unreachable)
    }

    /// The value of one arm or the other. Virtual objects that either arm uses must not be used
    /// afterwards, except through slots.
    pub(super) fn choose(
        &mut self,
        condition: NodeId,
        yes: impl FnOnce(&mut Self) -> Built,
        no: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        let mut arms = Arms::default();
        arms.when(self, condition, yes);
        arms.otherwise(self, no)
    }
}

/// A chain of `if … else if …` whose arms each give a value.
#[derive(Default)]
pub(super) struct Arms(Vec<Edge>);

impl Arms {
    pub(super) fn when<'a>(
        &mut self,
        builder: &mut Builder<'a>,
        condition: NodeId,
        arm: impl FnOnce(&mut Builder<'a>) -> Built,
    ) {
        if builder.block.is_some() {
            self.0.extend(builder.try_arm(condition, arm));
        }
    }

    pub(super) fn otherwise<'a>(
        mut self,
        builder: &mut Builder<'a>,
        arm: impl FnOnce(&mut Builder<'a>) -> Built,
    ) -> Built {
        if builder.block.is_some() {
            let result = arm(builder);
            self.0.extend(builder.finish_arm(result));
        }
        builder.merge(self.0)?;
        builder.environment.slots[RESULT].take().ok_or(Unreachable)
    }
}
