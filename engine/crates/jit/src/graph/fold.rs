//! Constant folding and algebra, for both the builder and the optimiser.

use tickscope_vm::convert::wrap_to_int32;
use tickscope_vm::{Operator, Value};

use super::{CheckedOp, Class, Comparison, FloatOp, Graph, IntOp, NodeId, Op, Repr, Types};

impl Comparison {
    fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Ordered(relation) => relation.holds(left, right),
        }
    }
}

impl IntOp {
    fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::ShiftRightLogical => (left as u32).wrapping_shr(right as u32) as i32,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::LeadingZeros => left.leading_zeros() as i32,
            Self::SwapBytes => left.swap_bytes(),
        }
    }
}

impl Graph {
    /// An existing node or a constant that has the value of `op`. `types` are those of the first
    /// two inputs at this point.
    pub(crate) fn fold(&mut self, op: Op, inputs: &[NodeId], types: [Types; 2]) -> Option<NodeId> {
        let (first, last) = (*inputs.first()?, *inputs.last()?);
        if op.is_condition() {
            return match self.decide(op, first, last, types) {
                Some(answer) => Some(self.boolean(answer)),
                None => self.simplify_condition(op, first, last),
            };
        }
        let input = &self[first];
        match op {
            Op::ToInt32 | Op::Truncate(_) if input.repr == Repr::Int32 => Some(first),
            Op::ToInt32 | Op::Truncate(_) if let Some(integer) = self.converted_integer(first) => {
                Some(integer)
            }
            Op::ToInt32 => Some(self.int(Value::number(self.as_number(first)?).as_smi()?)),
            Op::Truncate(_) if input.op == Op::UintToFloat => Some(input.inputs[0]),
            Op::Truncate(_) => Some(self.int(wrap_to_int32(self.as_number(first)?))),
            Op::ToFloat64(_) if input.repr == Repr::Float64 => Some(first),
            Op::ToFloat64(_) if input.op == Op::BoxDouble => Some(input.inputs[0]),
            Op::ToFloat64(_) => Some(self.float(self.as_number(first)?)),
            Op::UintToFloat => Some(self.float((self.as_int(first)? as u32).into())),
            Op::Int(op) => self.fold_integers(op, first, last),
            Op::Checked(op) => {
                let operator = match op {
                    CheckedOp::Add | CheckedOp::Sub if self.as_int(last) == Some(0) => {
                        return Some(first);
                    }
                    CheckedOp::Add => Operator::Add,
                    CheckedOp::Sub => Operator::Sub,
                    CheckedOp::Mul => Operator::Mul,
                    CheckedOp::Mod => Operator::Mod,
                };
                Some(self.int(operator.on_integers(self.as_int(first)?, self.as_int(last)?)?))
            }
            Op::Float(op) => {
                let (left, right) = (self.as_number(first)?, self.as_number(last)?);
                Some(self.float(match op {
                    FloatOp::Add => left + right,
                    FloatOp::Sub => left - right,
                    FloatOp::Mul => left * right,
                    FloatOp::Div => left / right,
                    FloatOp::Negate => -left,
                    FloatOp::Pow => tickscope_vm::exponentiate(left, right),
                    _ => return None,
                }))
            }
            Op::Load(access) if access.class == Class::FIXED && inputs.len() == 1 => {
                let Op::Allocate(header) = input.op else {
                    return None;
                };
                match header.read(access) {
                    Some(part) => Some(self.int(part)),
                    None => input.inputs.get(access.offset as usize / 8 - 1).copied(),
                }
            }
            _ => None,
        }
    }

    /// The integer that this float was made from.
    pub(crate) fn converted_integer(&self, float: NodeId) -> Option<NodeId> {
        let source = *self[float].inputs.first()?;
        (matches!(self[float].op, Op::ToFloat64(_)) && self[source].repr == Repr::Int32)
            .then_some(source)
    }

    fn fold_integers(&mut self, op: IntOp, left: NodeId, right: NodeId) -> Option<NodeId> {
        use IntOp::*;
        match (op, self.as_int(left), self.as_int(right)?) {
            (_, Some(left), right) => Some(self.int(op.apply(left, right))),
            (Add | Sub | Or | Xor | ShiftLeft | ShiftRight | ShiftRightLogical, _, 0)
            | (And, _, -1) => Some(left),
            _ => None,
        }
    }

    /// Whether an integer is certainly zero or more.
    pub(crate) fn is_natural(&self, node: NodeId) -> bool {
        let operand = |index: usize| {
            self[node]
                .inputs
                .get(index)
                .and_then(|&input| self.as_int(input))
        };
        match self[node].op {
            Op::Constant(bits) => bits as i32 >= 0,
            Op::Int(IntOp::And) => [0, 1]
                .into_iter()
                .any(|index| operand(index).is_some_and(|mask| mask >= 0)),
            Op::Int(IntOp::ShiftRightLogical) => operand(1).is_some_and(|count| count & 31 != 0),
            Op::CharCode => true,
            _ => false,
        }
    }

    fn decide(
        &self,
        op: Op,
        left: NodeId,
        right: NodeId,
        [types, other]: [Types; 2],
    ) -> Option<bool> {
        let numbers = self.as_number(left).zip(self.as_number(right));
        match op {
            Op::CompareInt(comparison) if left == right => Some(comparison.holds(0, 0)),
            Op::CompareInt(comparison) | Op::CompareFloat(comparison) => {
                numbers.map(|(left, right)| comparison.holds(left, right))
            }
            Op::CompareUint(relation) => {
                Some(relation.holds(self.as_int(left)? as u32, self.as_int(right)? as u32))
            }
            Op::StrictEquals
                if types.intersects(Types::NUMBER) && other.intersects(Types::NUMBER) =>
            {
                numbers.map(|(left, right)| left == right)
            }
            Op::Same | Op::StrictEquals if left == right => Some(true),
            Op::Same | Op::StrictEquals if !types.intersects(other) => Some(false),
            Op::Same => Some(self.tagged_bits(left)? == self.tagged_bits(right)?),
            Op::IsZero => match self[left].op {
                Op::Constant(bits) => Some(bits == 0 && self[left].repr == Repr::Word),
                Op::Load(_) | Op::Call(_) | Op::MegamorphicLoad(..) | Op::Phi
                    if matches!(self[left].repr, Repr::Tagged | Repr::Word) =>
                {
                    None
                }
                _ => Some(false),
            },
            Op::Is(wanted) if wanted.contains(types) => Some(true),
            Op::Is(wanted) => (!wanted.intersects(types)).then_some(false),
            Op::InSet(mask) => Some(mask >> self.as_int(left)? & 1 != 0),
            Op::Truthy if (Types::OBJECTS | Types::SYMBOL).contains(types) => Some(true),
            Op::Truthy if Types::NULLISH.contains(types) => Some(false),
            Op::Truthy => self.as_number(left).map(|number| number.abs() > 0.0),
            Op::Not => self.as_bool(left).map(|value| !value),
            _ => None,
        }
    }

    fn simplify_condition(&self, op: Op, left: NodeId, right: NodeId) -> Option<NodeId> {
        match op {
            Op::Truthy => (self[left].repr == Repr::Bool).then_some(left),
            Op::Not => (self[left].op == Op::Not).then(|| self[left].inputs[0]),
            Op::And | Op::Or => {
                let decisive = op == Op::Or;
                let pick = |known, other| {
                    self.as_bool(known)
                        .map(|value| if value == decisive { known } else { other })
                };
                pick(left, right).or_else(|| pick(right, left))
            }
            _ => None,
        }
    }
}
