//! Operators and comparisons, specialised by their hints.

use tickscope_bytecode::TypeName;
use tickscope_vm::ic::Hint;
use tickscope_vm::{JsString, Operator, Relation, UnaryOperator};

use super::{Builder, Built};
use crate::graph::{CheckedOp, Comparison, FloatOp, IntOp, NodeId, Op, Reason, Repr, Types};
use crate::runtime::helpers;

/// The types for which `typeof` gives this [`TypeName`].
pub(super) fn types_named(name: u8) -> Types {
    match TypeName::ALL[usize::from(name)] {
        TypeName::Undefined => Types::UNDEFINED,
        TypeName::Object => Types::OBJECT | Types::NULL,
        TypeName::Boolean => Types::BOOLEAN,
        TypeName::Number => Types::NUMBER,
        TypeName::String => Types::STRING,
        TypeName::Symbol => Types::SYMBOL,
        TypeName::BigInt => Types::BIGINT,
        TypeName::Function => Types::FUNCTION,
    }
}

/// The types that a numeric operator with this hint expects.
fn numeric_types(hint: Hint) -> Option<Types> {
    if hint.intersects(Hint::STRING | Hint::OTHER) {
        None
    } else if hint.contains(Hint::ODDBALL) {
        Some(Types::NUMBER | Types::ODDBALL)
    } else if hint.contains(Hint::NUMBER) {
        Some(Types::NUMBER)
    } else {
        Some(Types::SMI)
    }
}

impl Builder<'_> {
    pub(super) fn hint_byte(&self) -> u8 {
        let bytecode = self
            .info()
            .bytecode()
            .expect("the function has been compiled");
        bytecode.as_slice()[self.decoded().end as usize - 1]
    }

    pub(super) fn hint(&self) -> Hint {
        if self.may_guess() {
            Hint::from_bits_retain(self.hint_byte())
        } else {
            Hint::all()
        }
    }

    /// The hint, corrected by what is known of the operands in this place. Callers of an inlined
    /// function share its hints, and an empty one may mean that the instruction never ran.
    fn hint_for(&self, operands: [NodeId; 2]) -> Hint {
        let mut hint = self.hint();
        if operands
            .iter()
            .all(|&operand| self.is(operand, Types::NUMBER))
        {
            hint -= Hint::ODDBALL | Hint::STRING | Hint::OTHER;
        }
        if hint.contains(Hint::NUMBER)
            && operands.iter().all(|&operand| self.is(operand, Types::SMI))
        {
            hint = (hint - Hint::NUMBER) | Hint::OVERFLOW;
        }
        for operand in operands {
            let types = self.graph[operand].types;
            if types == Types::DOUBLE {
                hint |= Hint::NUMBER;
            } else if !types.intersects(Types::NUMBER) {
                hint |= if Types::ODDBALL.contains(types) {
                    Hint::ODDBALL
                } else if types == Types::STRING {
                    Hint::STRING
                } else {
                    Hint::OTHER
                };
            }
        }
        hint
    }

    fn floats(&mut self, operands: [NodeId; 2], accepted: Types) -> Built<[NodeId; 2]> {
        let mut convert = |operand: NodeId| match accepted {
            // Known to be integers, they may be added as integers if the sum is truncated.
            Types::SMI if self.graph[operand].repr != Repr::Float64 => self
                .int32(operand)
                .and_then(|integer| self.float64(integer, Types::NUMBER)),
            _ => self.float64(operand, accepted | Types::NUMBER),
        };
        Ok([convert(operands[0])?, convert(operands[1])?])
    }

    fn integers(&mut self, [left, right]: [NodeId; 2]) -> Built<[NodeId; 2]> {
        Ok([self.int32(left)?, self.int32(right)?])
    }

    pub(super) fn truthy(&mut self, value: NodeId) -> NodeId {
        match self.as_constant::<JsString>(value) {
            Some(string) => self.graph.boolean(!string.is_empty()),
            None => self.pure(Op::Truthy, &[value]),
        }
    }

    pub(super) fn binary(&mut self, operator: Operator, operands: [NodeId; 2]) -> Built {
        let hint = self.hint_for(operands);
        match numeric_types(hint) {
            Some(accepted) => self.arithmetic(operator, operands, hint, accepted),
            None => self.any_binary(operator, operands, hint),
        }
    }

    fn any_binary(&mut self, operator: Operator, [left, right]: [NodeId; 2], hint: Hint) -> Built {
        if operator == Operator::Add {
            let is_plain =
                |operand| self.is(operand, Types::STRING | Types::NUMBER | Types::ODDBALL);
            let has_string = self.is(left, Types::STRING) || self.is(right, Types::STRING);
            if has_string && is_plain(left) && is_plain(right) {
                return self.helper(helpers::CONCATENATE, &[left, right]);
            }
            if hint == Hint::STRING && self.failures() == 0 {
                self.guard_types(left, Types::STRING, Reason::NotString)?;
                self.guard_types(right, Types::STRING, Reason::NotString)?;
                return self.helper(helpers::CONCATENATE, &[left, right]);
            }
        }
        let operator = self.graph.word(operator as u64);
        self.helper(helpers::BINARY, &[operator, left, right])
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        operands: [NodeId; 2],
        hint: Hint,
        accepted: Types,
    ) -> Built {
        let (checked, float) = match operator {
            Operator::Add => (Some(CheckedOp::Add), FloatOp::Add),
            Operator::Sub => (Some(CheckedOp::Sub), FloatOp::Sub),
            Operator::Mul => (Some(CheckedOp::Mul), FloatOp::Mul),
            Operator::Mod => (Some(CheckedOp::Mod), FloatOp::Mod),
            Operator::Div => (None, FloatOp::Div),
            Operator::Exp => (None, FloatOp::Pow),
            _ => return self.bitwise(operator, operands, hint, accepted),
        };
        let stays_small = hint.is_empty() && self.may_guess();
        if let Some(checked) = checked.filter(|_| stays_small) {
            let integers = self.integers(operands)?;
            return Ok(self.checked(Op::Checked(checked), &integers, Reason::Overflow, None));
        }
        let floats = self.floats(operands, accepted)?;
        // The interpreter gives small integers for these where it can.
        let may_be_small =
            matches!(operator, Operator::Mod | Operator::Exp) || !hint.contains(Hint::NUMBER);
        let result = match float {
            FloatOp::Pow if self.graph.as_number(floats[1]) == Some(2.0) => {
                self.node(Op::Float(FloatOp::Mul), &[floats[0]; 2], Types::NUMBER)
            }
            _ => self.node(
                Op::Float(float),
                &floats,
                if may_be_small {
                    Types::NUMBER
                } else {
                    Types::DOUBLE
                },
            ),
        };
        if stays_small {
            return Ok(self.checked(Op::ToInt32, &[result], Reason::LostPrecision, Some(result)));
        }
        Ok(result)
    }

    fn bitwise(
        &mut self,
        operator: Operator,
        [left, right]: [NodeId; 2],
        hint: Hint,
        accepted: Types,
    ) -> Built {
        let op = match operator {
            Operator::BitAnd => IntOp::And,
            Operator::BitOr => IntOp::Or,
            Operator::BitXor => IntOp::Xor,
            Operator::ShiftLeft => IntOp::ShiftLeft,
            Operator::ShiftRight => IntOp::ShiftRight,
            _ => IntOp::ShiftRightLogical,
        };
        let integers = [
            self.truncate(left, accepted)?,
            self.truncate(right, accepted)?,
        ];
        let result = self.pure(Op::Int(op), &integers);
        if op != IntOp::ShiftRightLogical || self.graph.is_natural(result) {
            return Ok(result);
        }
        self.unsigned(result, !hint.contains(Hint::OVERFLOW))
    }

    /// The value of 32 bits taken as unsigned.
    pub(super) fn unsigned(&mut self, bits: NodeId, is_likely_small: bool) -> Built {
        if !is_likely_small || !self.may_guess() {
            return Ok(self.node(Op::UintToFloat, &[bits], Types::NUMBER));
        }
        let zero = self.graph.int(0);
        let is_small = self.pure(
            Op::CompareInt(Comparison::Ordered(Relation::GreaterOrEqual)),
            &[bits, zero],
        );
        self.guard(is_small, Reason::LostPrecision, None)?;
        Ok(bits)
    }

    pub(super) fn unary(&mut self, operator: UnaryOperator, value: NodeId) -> Built {
        let hint = self.hint_for([value; 2]);
        let Some(accepted) = numeric_types(hint) else {
            let operator = self.graph.word(operator as u64);
            return self.helper(helpers::UNARY, &[operator, value]);
        };
        let (operator, operand) = match operator {
            UnaryOperator::Increment => (Operator::Add, 1),
            UnaryOperator::Decrement => (Operator::Sub, 1),
            UnaryOperator::BitNot => (Operator::BitXor, -1),
            UnaryOperator::Negate if hint.is_empty() => (Operator::Mul, -1),
            UnaryOperator::Negate => {
                let float = self.float64(value, accepted | Types::NUMBER)?;
                return Ok(self.node(
                    Op::Float(FloatOp::Negate),
                    &[float],
                    self.graph[float].types,
                ));
            }
            _ if self.is(value, Types::NUMBER) => return Ok(value),
            _ if hint.is_empty() => return self.int32(value),
            _ => return self.float64(value, accepted | Types::NUMBER),
        };
        let operand = self.graph.int(operand);
        self.arithmetic(operator, [value, operand], hint, accepted)
    }

    fn compare_numbers(
        &mut self,
        comparison: Comparison,
        operands: [NodeId; 2],
        accepted: Types,
    ) -> Built {
        let has_float = operands
            .iter()
            .any(|&operand| self.graph[operand].repr == Repr::Float64);
        if accepted == Types::SMI && !has_float {
            let integers = self.integers(operands)?;
            return Ok(self.pure(Op::CompareInt(comparison), &integers));
        }
        let floats = self.floats(operands, accepted)?;
        Ok(self.pure(Op::CompareFloat(comparison), &floats))
    }

    pub(super) fn relation(&mut self, relation: Relation, operands: [NodeId; 2]) -> Built {
        let hint = self.hint_for(operands);
        if let Some(accepted) = numeric_types(hint) {
            return self.compare_numbers(Comparison::Ordered(relation), operands, accepted);
        }
        if hint == Hint::STRING && self.failures() == 0 {
            return self.relate_strings(relation, operands);
        }
        let relation = self.graph.word(relation as u64);
        self.helper(helpers::RELATION, &[relation, operands[0], operands[1]])
    }

    pub(super) fn strict_equality(&mut self, operands: [NodeId; 2]) -> Built {
        match numeric_types(self.hint_for(operands))
            .filter(|&accepted| Types::NUMBER.contains(accepted))
        {
            Some(accepted) => self.compare_numbers(Comparison::Equal, operands, accepted),
            None => Ok(self.pure(Op::StrictEquals, &operands)),
        }
    }

    pub(super) fn loose_equality(&mut self, operands: [NodeId; 2]) -> Built {
        let hint = self.hint_for(operands);
        if let Some(accepted) =
            numeric_types(hint).filter(|&accepted| Types::NUMBER.contains(accepted))
        {
            return self.compare_numbers(Comparison::Equal, operands, accepted);
        }
        if self.failures() > 0 {
            return self.helper(helpers::LOOSELY_EQUAL, &operands);
        }
        if hint == Hint::STRING {
            self.guard_types(operands[0], Types::STRING, Reason::NotString)?;
            self.guard_types(operands[1], Types::STRING, Reason::NotString)?;
            return Ok(self.pure(Op::StrictEquals, &operands));
        }
        let operands = operands.map(|operand| self.real(operand));
        let [left, right] = operands.map(|operand| self.pure(Op::Is(Types::OBJECTS), &[operand]));
        let both = self.pure(Op::And, &[left, right]);
        self.choose(
            both,
            |builder| Ok(builder.pure(Op::Same, &operands)),
            |builder| {
                // Only an object compared with a primitive can run JavaScript.
                let result = builder.helper(helpers::LOOSELY_EQUAL_QUIETLY, &operands)?;
                builder.guard_present(result, Reason::Unusual, None)?;
                Ok(result)
            },
        )
    }

    pub(super) fn convert_to_string(&mut self, value: NodeId) -> Built {
        if self.is(value, Types::NUMBER) {
            let empty = self.constant(self.vm.empty_string());
            return self.helper(helpers::CONCATENATE, &[empty, value]);
        }
        if self.is(value, Types::STRING) {
            return Ok(value);
        }
        self.helper(helpers::TO_STRING, &[value])
    }

    pub(super) fn convert_to_key(&mut self, value: NodeId) -> Built {
        if self.failures() == 0 {
            return self
                .guard_types(value, !Types::OBJECTS, Reason::Unusual)
                .map(|()| value);
        }
        self.helper(helpers::TO_KEY, &[value])
    }

    pub(super) fn coerce_this(&mut self, this: NodeId) -> Built {
        if self.is(this, Types::NULLISH) {
            return Ok(self.constant(self.info().realm().global()));
        }
        if self.failures() == 0 {
            return self
                .guard_types(this, Types::OBJECTS, Reason::NotObject)
                .map(|()| this);
        }
        let is_object = self.pure(Op::Is(Types::OBJECTS), &[this]);
        self.choose(
            is_object,
            |_| Ok(this),
            |builder| builder.helper(helpers::COERCE_THIS, &[this]),
        )
    }
}
