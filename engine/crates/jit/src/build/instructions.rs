//! Sends each instruction to the code that builds it.

use tickscope_bytecode::{CaptureIndex, ConstantIndex, Instruction, Register, SlotIndex};
use tickscope_vm::Relation::{Greater, GreaterOrEqual, Less, LessOrEqual};
use tickscope_vm::ic::{Site, StoreMode};
use tickscope_vm::{Function, Operator, UnaryOperator, Value};

use super::environment::{ACCUMULATOR, CALLEE, NEW_TARGET};
use super::{Builder, Built};
use crate::graph::{Access, Class, NodeId, Op, Reason, Types};
use crate::runtime::helpers;

/// An operand of an operator.
#[derive(Clone, Copy)]
enum Operand {
    Accumulator,
    Register(Register),
    Integer(i32),
}

impl Builder<'_> {
    pub(super) fn site(&self, slot: SlotIndex) -> Site {
        self.info()
            .caches()
            .expect("the function has been compiled")
            .site(slot.index())
    }

    pub(super) fn pool(&self, index: ConstantIndex) -> Value {
        self.info()
            .constant(index)
            .expect("the instruction names a constant")
    }

    pub(super) fn capture(&mut self, index: CaptureIndex) -> NodeId {
        self.load(
            self.slot(CALLEE),
            Access::field(Function::CAPTURES_WORD + index.index(), Class::FIXED),
            Types::ANY,
        )
    }

    fn operands(&mut self, left: Operand, right: Operand) -> [NodeId; 2] {
        [left, right].map(|operand| match operand {
            Operand::Accumulator => self.accumulator(),
            Operand::Register(register) => self.get(register),
            Operand::Integer(value) => self.graph.int(value),
        })
    }

    fn test(&mut self, types: Types) -> NodeId {
        self.pure(Op::Is(types), &[self.accumulator()])
    }

    pub(super) fn check_initialized(&mut self, value: NodeId) -> Built {
        self.guard_types(value, !Types::UNINITIALIZED, Reason::Uninitialized)?;
        Ok(value)
    }

    pub(super) fn build_instruction(&mut self) -> Built<()> {
        let instruction = self.decoded().instruction;
        let value = match self.build_operator(instruction) {
            Some(value) => value?,
            None => match self.build_value(instruction)? {
                Some(value) => value,
                None => return self.build_statement(instruction),
            },
        };
        self.set_slot(ACCUMULATOR, value);
        Ok(())
    }

    fn build_operator(&mut self, instruction: Instruction) -> Option<Built> {
        use Instruction as I;
        use Operand::{Accumulator as Acc, Integer, Register as Reg};
        let (operator, left, right) = match instruction {
            I::Add { left, .. } => (Operator::Add, Reg(left), Acc),
            I::Sub { left, .. } => (Operator::Sub, Reg(left), Acc),
            I::Mul { left, .. } => (Operator::Mul, Reg(left), Acc),
            I::Div { left, .. } => (Operator::Div, Reg(left), Acc),
            I::Mod { left, .. } => (Operator::Mod, Reg(left), Acc),
            I::Exp { left, .. } => (Operator::Exp, Reg(left), Acc),
            I::BitAnd { left, .. } => (Operator::BitAnd, Reg(left), Acc),
            I::BitOr { left, .. } => (Operator::BitOr, Reg(left), Acc),
            I::BitXor { left, .. } => (Operator::BitXor, Reg(left), Acc),
            I::ShiftLeft { left, .. } => (Operator::ShiftLeft, Reg(left), Acc),
            I::ShiftRight { left, .. } => (Operator::ShiftRight, Reg(left), Acc),
            I::ShiftRightLogical { left, .. } => (Operator::ShiftRightLogical, Reg(left), Acc),
            I::AddReg { right, .. } => (Operator::Add, Acc, Reg(right)),
            I::SubReg { right, .. } => (Operator::Sub, Acc, Reg(right)),
            I::MulReg { right, .. } => (Operator::Mul, Acc, Reg(right)),
            I::DivReg { right, .. } => (Operator::Div, Acc, Reg(right)),
            I::BitAndReg { right, .. } => (Operator::BitAnd, Acc, Reg(right)),
            I::BitOrReg { right, .. } => (Operator::BitOr, Acc, Reg(right)),
            I::BitXorReg { right, .. } => (Operator::BitXor, Acc, Reg(right)),
            I::AddSmi { right, .. } => (Operator::Add, Acc, Integer(right)),
            I::SubSmi { right, .. } => (Operator::Sub, Acc, Integer(right)),
            I::MulSmi { right, .. } => (Operator::Mul, Acc, Integer(right)),
            I::DivSmi { right, .. } => (Operator::Div, Acc, Integer(right)),
            I::ModSmi { right, .. } => (Operator::Mod, Acc, Integer(right)),
            I::BitAndSmi { right, .. } => (Operator::BitAnd, Acc, Integer(right)),
            I::BitOrSmi { right, .. } => (Operator::BitOr, Acc, Integer(right)),
            I::BitXorSmi { right, .. } => (Operator::BitXor, Acc, Integer(right)),
            I::ShiftLeftSmi { right, .. } => (Operator::ShiftLeft, Acc, Integer(right)),
            I::ShiftRightSmi { right, .. } => (Operator::ShiftRight, Acc, Integer(right)),
            I::ShiftRightLogicalSmi { right, .. } => {
                (Operator::ShiftRightLogical, Acc, Integer(right))
            }
            _ => return self.build_comparison(instruction),
        };
        let operands = self.operands(left, right);
        Some(self.binary(operator, operands))
    }

    fn build_comparison(&mut self, instruction: Instruction) -> Option<Built> {
        use Instruction as I;
        use Operand::{Accumulator as Acc, Integer, Register as Reg};
        let (relation, left, right) = match instruction {
            I::TestEqual { left, .. } | I::TestStrictEqual { left, .. } => (None, Reg(left), Acc),
            I::TestEqualSmi { right, .. } | I::TestStrictEqualSmi { right, .. } => {
                (None, Acc, Integer(right))
            }
            I::TestLess { left, .. } => (Some(Less), Reg(left), Acc),
            I::TestGreater { left, .. } => (Some(Greater), Reg(left), Acc),
            I::TestLessOrEqual { left, .. } => (Some(LessOrEqual), Reg(left), Acc),
            I::TestGreaterOrEqual { left, .. } => (Some(GreaterOrEqual), Reg(left), Acc),
            I::TestLessSmi { right, .. } => (Some(Less), Acc, Integer(right)),
            I::TestGreaterSmi { right, .. } => (Some(Greater), Acc, Integer(right)),
            I::TestLessOrEqualSmi { right, .. } => (Some(LessOrEqual), Acc, Integer(right)),
            I::TestGreaterOrEqualSmi { right, .. } => (Some(GreaterOrEqual), Acc, Integer(right)),
            _ => return None,
        };
        let operands = self.operands(left, right);
        Some(match (relation, instruction) {
            (Some(relation), _) => self.relation(relation, operands),
            (None, _) if let Some(known) = self.equality_by_origin(operands) => Ok(known),
            (None, I::TestEqual { .. } | I::TestEqualSmi { .. }) => self.loose_equality(operands),
            (None, _) => self.strict_equality(operands),
        })
    }

    /// The instructions that write the accumulator and go on; `None` for the others.
    fn build_value(&mut self, instruction: Instruction) -> Built<Option<NodeId>> {
        use Instruction as I;
        Ok(Some(match instruction {
            I::Ldar { source } => self.get(source),
            I::LdaSmi { value } | I::LdaInt { value } => self.graph.int(value),
            I::LdaConstant { constant } => self.constant(self.pool(constant)),
            I::LdaUndefined {} => self.undefined(),
            I::LdaNull {} => self.constant(Value::NULL),
            I::LdaTrue {} => self.graph.boolean(true),
            I::LdaFalse {} => self.graph.boolean(false),
            I::LdaUninitialized {} => self.constant(Value::UNINITIALIZED),
            I::LdaCallee {} => self.slot(CALLEE),
            I::LdaNewTarget {} => self.slot(NEW_TARGET),
            I::LdaCell { cell } => self.load_variable(self.get(cell)),
            I::LdaCapture { capture } => self.capture(capture),
            I::LdaCaptureCell { capture } | I::LdaCaptureCellChecked { capture, .. } => {
                let cell = self.capture(capture);
                let value = self.load_variable(cell);
                if matches!(instruction, I::LdaCaptureCell { .. }) {
                    value
                } else {
                    self.check_initialized(value)?
                }
            }
            I::CheckInitialized { .. } => self.check_initialized(self.accumulator())?,
            I::LdaGlobal { slot } => self.load_global(self.site(slot), false)?,
            I::LdaGlobalInsideTypeof { slot } => self.load_global(self.site(slot), true)?,

            I::GetNamed { object, slot } => self.get_named(self.get(object), self.site(slot))?,
            I::GetNamedOfAcc { slot } => self.get_named(self.accumulator(), self.site(slot))?,
            I::GetKeyed { object, slot } => {
                self.get_keyed(self.get(object), self.accumulator(), self.site(slot))?
            }
            I::GetKeyedBy { object, key, slot } => {
                self.get_keyed(self.get(object), self.get(key), self.site(slot))?
            }
            I::GetKeyedOfAcc { key, slot } => {
                self.get_keyed(self.accumulator(), self.get(key), self.site(slot))?
            }
            I::GetPrivate { object, slot } => {
                self.get_private(self.get(object), self.accumulator(), self.site(slot))?
            }
            I::GetSuper {
                start,
                receiver,
                slot,
            } => self.get_super(self.get(start), self.get(receiver), self.site(slot))?,
            I::GetPrototype {} => self.get_prototype(self.accumulator())?,

            I::Inc { .. } => self.unary(UnaryOperator::Increment, self.accumulator())?,
            I::Dec { .. } => self.unary(UnaryOperator::Decrement, self.accumulator())?,
            I::IncReg { target, .. } | I::DecReg { target, .. } => {
                let operator = if matches!(instruction, I::IncReg { .. }) {
                    UnaryOperator::Increment
                } else {
                    UnaryOperator::Decrement
                };
                let value = self.unary(operator, self.get(target))?;
                self.set(target, value);
                value
            }
            I::Negate { .. } => self.unary(UnaryOperator::Negate, self.accumulator())?,
            I::BitNot { .. } => self.unary(UnaryOperator::BitNot, self.accumulator())?,
            I::ToNumber { .. } => self.unary(UnaryOperator::ToNumber, self.accumulator())?,
            I::ToNumeric { .. } => self.unary(UnaryOperator::ToNumeric, self.accumulator())?,
            I::ToString {} => self.convert_to_string(self.accumulator())?,
            I::ToKey {} => self.convert_to_key(self.accumulator())?,
            I::LogicalNot {} => {
                let is_truthy = self.truthy(self.accumulator());
                self.not(is_truthy)
            }
            I::TypeOf {} => self.type_of(self.accumulator())?,
            I::TestStrictEqualString { right } => {
                let string = self.constant(self.pool(right));
                let operands = [self.accumulator(), string];
                self.equality_by_origin(operands)
                    .unwrap_or_else(|| self.pure(Op::StrictEquals, &operands))
            }
            I::TestInstanceOf { left, slot } => {
                self.instance_of(self.get(left), self.accumulator(), self.site(slot))?
            }
            I::TestIn { key, .. } if self.activation().native.is_some() => {
                self.present_element(self.accumulator(), self.get(key))?;
                self.graph.boolean(true)
            }
            I::TestIn { key, slot } => {
                self.has_property(self.get(key), self.accumulator(), self.site(slot))?
            }
            I::TestTypeOf { name } => self.test(super::operators::types_named(name)),
            I::TestUndefined {} => self.test(Types::UNDEFINED),
            I::TestNull {} => self.test(Types::NULL),
            I::TestNullish {} => self.test(Types::NULLISH),

            I::CreateClosure { closure } => self.create_closure(closure),
            I::CreateObject {
                values,
                count,
                slot,
                keys,
            } => self.create_object(keys, &self.list(values, count), self.site(slot)),
            I::CreateArray { values, count, .. } => self.create_array(&self.list(values, count))?,
            I::CreateConstantArray { values } => self.copy_array(self.pool(values))?,
            I::CreateRegExp { pattern } => {
                let literal = self.constant(self.pool(pattern));
                self.helper(helpers::CREATE_REGEXP, &[literal])?
            }
            I::IteratorStep { iterator, done, .. } => self.iterator_step(iterator, done)?,
            I::ForInNext {
                subject,
                state,
                done,
            } => self.for_in_next(subject, state, done)?,
            _ => return self.build_call(instruction),
        }))
    }

    fn build_call(&mut self, instruction: Instruction) -> Built<Option<NodeId>> {
        use Instruction as I;
        let range = |first: Register, count| (0..count).map(|index| first.plus(index)).collect();
        let (callee, receiver, arguments, slot): (_, _, Vec<Register>, _) = match instruction {
            I::Call0 { callee, slot } => (callee, None, vec![], slot),
            I::Call1 {
                callee,
                first,
                slot,
            } => (callee, None, vec![first], slot),
            I::Call2 {
                callee,
                first,
                second,
                slot,
            } => (callee, None, vec![first, second], slot),
            I::Call3 {
                callee,
                first,
                second,
                third,
                slot,
            } => (callee, None, vec![first, second, third], slot),
            I::Call {
                callee,
                arguments,
                count,
                slot,
            } => (callee, None, range(arguments, count), slot),
            I::CallMethod0 {
                callee,
                receiver,
                slot,
            } => (callee, Some(receiver), vec![], slot),
            I::CallMethod1 {
                callee,
                receiver,
                first,
                slot,
            } => (callee, Some(receiver), vec![first], slot),
            I::CallMethod2 {
                callee,
                receiver,
                first,
                second,
                slot,
            } => (callee, Some(receiver), vec![first, second], slot),
            I::CallMethod {
                callee,
                receiver,
                arguments,
                count,
                slot,
            } => (callee, Some(receiver), range(arguments, count), slot),
            I::Construct {
                callee,
                arguments,
                count,
                slot,
            } => {
                return self
                    .construct(
                        self.get(callee),
                        self.get(callee),
                        &self.list(arguments, count),
                        self.site(slot),
                    )
                    .map(Some);
            }
            I::ConstructSuper {
                callee,
                arguments,
                count,
                slot,
            } => {
                return self
                    .construct(
                        self.get(callee),
                        self.accumulator(),
                        &self.list(arguments, count),
                        self.site(slot),
                    )
                    .map(Some);
            }
            I::CallWithArray { callee, receiver } => {
                return self
                    .call_with_array(self.get(callee), self.get(receiver))
                    .map(Some);
            }
            I::ConstructWithArray { callee, new_target } => {
                return self
                    .construct_with_array(self.get(callee), self.get(new_target))
                    .map(Some);
            }
            I::CallRuntime {
                function,
                arguments,
                count,
            } => {
                return self
                    .call_runtime(function, &self.list(arguments, count))
                    .map(Some);
            }
            _ => return Ok(None),
        };
        let this = receiver
            .map(|receiver| self.get(receiver))
            .unwrap_or_else(|| self.undefined());
        let arguments: Vec<NodeId> = arguments
            .into_iter()
            .map(|register| self.get(register))
            .collect();
        self.call_at_site(self.get(callee), this, &arguments, self.site(slot))
            .map(Some)
    }

    fn jump_on(&mut self, types: Types, offset: i32) -> Built<()> {
        let condition = self.test(types);
        self.jump_if(condition, offset)
    }

    fn build_statement(&mut self, instruction: Instruction) -> Built<()> {
        use Instruction as I;
        match instruction {
            I::Star { target } => self.set(target, self.accumulator()),
            I::Mov { source, target } => self.set(target, self.get(source)),
            I::CoerceThis { this } => {
                let object = self.coerce_this(self.get(this))?;
                self.set(this, object);
            }
            I::NewCell { cell } | I::NewConstCell { cell } => {
                let new = self.create_cell(
                    self.accumulator(),
                    matches!(instruction, I::NewConstCell { .. }),
                );
                self.set(cell, new);
            }
            I::StaCell { cell } => self.store(self.get(cell), Access::VARIABLE, self.accumulator()),
            I::StaCaptureCell { capture } => {
                let cell = self.capture(capture);
                self.store(cell, Access::VARIABLE, self.accumulator());
            }
            I::StaGlobal { slot } => self.store_global(self.site(slot))?,
            I::SetNamed { object, slot } => {
                self.set_named(self.get(object), self.site(slot), StoreMode::Set)?
            }
            I::DefineNamed { object, slot } => {
                self.set_named(self.get(object), self.site(slot), StoreMode::Define)?
            }
            I::SetKeyed { object, key, slot } => self.set_keyed(
                self.get(object),
                self.get(key),
                self.site(slot),
                StoreMode::Set,
            )?,
            I::DefineKeyed { object, key, slot } => self.set_keyed(
                self.get(object),
                self.get(key),
                self.site(slot),
                StoreMode::Define,
            )?,
            I::SetPrivate { object, key, slot } => self.set_keyed(
                self.get(object),
                self.get(key),
                self.site(slot),
                StoreMode::Private,
            )?,
            I::AppendElement { array } => drop(self.helper(
                helpers::APPEND_ELEMENT,
                &[self.get(array), self.accumulator()],
            )?),
            I::AppendSpread { array } => self.append_spread(array)?,

            I::Jump { offset } => return Err(self.jump(offset)),
            I::JumpLoop { .. } => return Err(self.jump_back()),
            I::JumpIfTrue { offset } | I::JumpIfFalse { offset } => {
                let is_truthy = self.truthy(self.accumulator());
                let condition = if matches!(instruction, I::JumpIfTrue { .. }) {
                    is_truthy
                } else {
                    self.not(is_truthy)
                };
                self.jump_if(condition, offset)?;
            }
            I::JumpIfUndefined { offset } => self.jump_on(Types::UNDEFINED, offset)?,
            I::JumpIfNotUndefined { offset } => self.jump_on(!Types::UNDEFINED, offset)?,
            I::JumpIfNull { offset } => self.jump_on(Types::NULL, offset)?,
            I::JumpIfNotNull { offset } => self.jump_on(!Types::NULL, offset)?,
            I::JumpIfNullish { offset } => self.jump_on(Types::NULLISH, offset)?,
            I::JumpIfNotNullish { offset } => self.jump_on(!Types::NULLISH, offset)?,
            I::JumpIfObject { offset } => self.jump_on(Types::OBJECTS, offset)?,
            I::Switch { table } => self.switch(table)?,
            I::Return {} => return Err(self.return_value(self.accumulator())),
            I::Throw {} => return Err(self.throw(self.accumulator())),

            I::GetIterator { iterator, .. } => self.get_iterator(iterator)?,
            I::IteratorClose { iterator } => {
                self.close_iterator(iterator, helpers::CLOSE_ITERATOR)?
            }
            I::IteratorAbort { iterator } => {
                self.close_iterator(iterator, helpers::ABORT_ITERATOR)?
            }
            I::ForInPrepare { subject, state } => self.for_in_prepare(subject, state)?,
            _ => self.build_coroutine_instruction(instruction)?,
        }
        Ok(())
    }
}
