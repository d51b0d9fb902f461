//! Conditions, as branches or as flags.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use tickscope_vm::heap::Ptr;
use tickscope_vm::{CellKind, JsString, Relation, Value as JsValue};

use super::{Lowering, TRUSTED};
use crate::graph::{Comparison, NodeId, Op, Repr, Types};
use crate::runtime::leaves;

/// The sets of types that one test of a value's bits finds.
const BY_TAG: [Types; 8] = [
    Types::CELL,
    Types::SMI,
    Types::NUMBER,
    Types::UNDEFINED,
    Types::NULL,
    Types::NULLISH,
    Types::BOOLEAN,
    Types::UNINITIALIZED,
];
/// Those that one test of a cell's kind finds.
const BY_KIND: [Types; 5] = [
    Types::OBJECTS,
    Types::FUNCTION,
    Types::STRING,
    Types::SYMBOL,
    Types::BIGINT,
];

fn conditions_of(comparison: Comparison) -> (IntCC, FloatCC) {
    match comparison {
        Comparison::Equal => (IntCC::Equal, FloatCC::Equal),
        Comparison::Ordered(Relation::Less) => (IntCC::SignedLessThan, FloatCC::LessThan),
        Comparison::Ordered(Relation::Greater) => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
        Comparison::Ordered(Relation::LessOrEqual) => {
            (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual)
        }
        Comparison::Ordered(Relation::GreaterOrEqual) => {
            (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual)
        }
    }
}

impl Lowering<'_> {
    /// The condition as a flag, if that takes no branch.
    fn flag(&mut self, id: NodeId) -> Option<Value> {
        let node = &self.graph[id];
        if !node.op.is_condition() {
            return Some(self.convert(id, Repr::Bool));
        }
        let (left, right) = (node.inputs[0], *node.inputs.last()?);
        let are = |types: Types| types.contains(self.graph[left].types | self.graph[right].types);
        Some(match node.op {
            Op::CompareInt(comparison) => {
                self.compare_integers(conditions_of(comparison).0, left, right)
            }
            Op::CompareUint(relation) => self.compare_integers(
                conditions_of(Comparison::Ordered(relation)).0.unsigned(),
                left,
                right,
            ),
            Op::StrictEquals if are(Types::SMI) => self.compare_integers(IntCC::Equal, left, right),
            Op::CompareFloat(comparison) => {
                self.compare_floats(conditions_of(comparison).1, left, right)
            }
            Op::StrictEquals if are(Types::NUMBER) => {
                self.compare_floats(FloatCC::Equal, left, right)
            }
            Op::Same => {
                let (left, right) = (self.tagged(left), self.tagged(right));
                self.builder.ins().icmp(IntCC::Equal, left, right)
            }
            Op::IsZero => {
                let word = self.tagged(left);
                self.compare_word(IntCC::Equal, word, 0)
            }
            Op::InSet(mask) => self.is_in_set(left, mask),
            Op::Truthy if are(Types::SMI) => {
                let integer = self.int(left);
                self.compare_int(IntCC::NotEqual, integer, 0)
            }
            Op::Truthy if are(Types::BOOLEAN) => self.convert(left, Repr::Bool),
            Op::Truthy if self.graph[left].repr == Repr::Float64 => {
                let float = self.raw(left);
                self.is_nonzero(float)
            }
            _ => return None,
        })
    }

    fn compare_integers(&mut self, condition: IntCC, left: NodeId, right: NodeId) -> Value {
        let (left, right) = (self.int(left), self.int(right));
        self.builder.ins().icmp(condition, left, right)
    }

    fn compare_floats(&mut self, condition: FloatCC, left: NodeId, right: NodeId) -> Value {
        let (left, right) = (self.float(left), self.float(right));
        self.builder.ins().fcmp(condition, left, right)
    }

    fn is_nonzero(&mut self, float: Value) -> Value {
        let (magnitude, zero) = (
            self.builder.ins().fabs(float),
            self.builder.ins().f64const(0.0),
        );
        self.builder
            .ins()
            .fcmp(FloatCC::GreaterThan, magnitude, zero)
    }

    fn is_in_set(&mut self, node: NodeId, mask: u32) -> Value {
        let (number, first, count) = (self.int(node), mask.trailing_zeros(), mask.count_ones());
        if count == 1 {
            return self.compare_int(IntCC::Equal, number, first as i32);
        }
        if mask
            .checked_shr(first)
            .is_some_and(|run| run.trailing_ones() == count)
        {
            let distance = self.builder.ins().iadd_imm_s(number, -i64::from(first));
            return self.compare_int(IntCC::UnsignedLessThan, distance, count as i32);
        }
        let mask = self.int_constant(mask as i32);
        let shifted = self.builder.ins().ushr(mask, number);
        let bit = self.builder.ins().band_imm_u(shifted, 1);
        self.compare_int(IntCC::NotEqual, bit, 0)
    }

    pub(super) fn condition_value(&mut self, id: NodeId) -> Value {
        self.flag(id).unwrap_or_else(|| {
            let (arms, (join, result)) =
                ([self.new_block(), self.new_block()], self.join(Repr::Bool));
            self.test(id, arms[0], arms[1]);
            for (arm, holds) in arms.into_iter().zip([true, false]) {
                self.builder.switch_to_block(arm);
                let flag = self.flag_constant(holds);
                self.give(join, flag);
            }
            self.builder.switch_to_block(join);
            result
        })
    }

    fn decide(&mut self, flag: Value, yes: Block, no: Block) {
        self.builder.ins().brif(flag, yes, &[], no, &[]);
    }

    /// Ends the block with a branch on the condition.
    pub(super) fn test(&mut self, id: NodeId, yes: Block, no: Block) {
        if let Some(flag) = self.flag(id) {
            return self.decide(flag, yes, no);
        }
        let node = &self.graph[id];
        let first = node.inputs[0];
        match node.op {
            Op::Not => self.test(first, no, yes),
            Op::And | Op::Or => {
                let second = self.new_block();
                if node.op == Op::And {
                    self.test(first, second, no)
                } else {
                    self.test(first, yes, second)
                }
                self.builder.switch_to_block(second);
                self.test(node.inputs[1], yes, no);
            }
            Op::Is(wanted) => {
                let value = self.tagged(first);
                self.test_types(value, self.graph[first].types, wanted, yes, no);
            }
            Op::Truthy => self.test_truth(first, yes, no),
            _ => self.test_equality(first, node.inputs[1], yes, no),
        }
    }

    /// Whether the value has one of a set in `BY_TAG` or `BY_KIND`.
    fn has_types(&mut self, value: Value, set: Types) -> Value {
        let (ignored, bits) = match set {
            Types::CELL => return self.is_cell(value),
            Types::SMI => return self.is_smi(value),
            Types::NUMBER => return self.is_number(value),
            Types::UNDEFINED => (0, JsValue::UNDEFINED),
            Types::NULL => (0, JsValue::NULL),
            Types::UNINITIALIZED => (0, JsValue::UNINITIALIZED),
            Types::NULLISH => (
                JsValue::NULL.bits() ^ JsValue::UNDEFINED.bits(),
                JsValue::NULL,
            ),
            Types::BOOLEAN => (1, JsValue::FALSE),
            _ => {
                let (condition, kind) = match set {
                    Types::OBJECTS => (IntCC::UnsignedGreaterThanOrEqual, CellKind::Object),
                    Types::FUNCTION => (IntCC::UnsignedGreaterThanOrEqual, CellKind::CallableProxy),
                    Types::STRING => (IntCC::Equal, CellKind::String),
                    Types::SYMBOL => (IntCC::Equal, CellKind::Symbol),
                    _ => (IntCC::Equal, CellKind::BigInt),
                };
                let actual = self.header_byte(value, Ptr::KIND_OFFSET);
                return self.compare_int(condition, actual, kind as i32);
            }
        };
        let value = if ignored == 0 {
            value
        } else {
            self.builder.ins().band_imm_s(value, !ignored as i64)
        };
        self.compare_word(IntCC::Equal, value, bits.bits())
    }

    pub(super) fn header_byte(&mut self, cell: Value, offset: usize) -> Value {
        self.builder.ins().uload8(I32, TRUSTED, cell, offset as i32)
    }

    /// Each test settles as many of the possible types as it can.
    fn test_types(
        &mut self,
        value: Value,
        mut possible: Types,
        wanted: Types,
        yes: Block,
        no: Block,
    ) {
        let outcome = |types: Types| {
            if wanted.contains(types) {
                Some(yes)
            } else {
                (!wanted.intersects(types)).then_some(no)
            }
        };
        while outcome(possible).is_none() {
            let settled = |set: &&Types| {
                let sides = [possible & **set, possible - **set];
                let count = |side: Types| outcome(side).map_or(0, |_| side.bits().count_ones());
                if sides.contains(&possible) {
                    0
                } else {
                    count(sides[0]) + count(sides[1])
                }
            };
            let sets: &[Types] = if Types::CELL.contains(possible) {
                &BY_KIND
            } else {
                &BY_TAG
            };
            let set = *sets
                .iter()
                .rev()
                .max_by_key(settled)
                .expect("there are sets");
            let (flag, inside, outside) =
                (self.has_types(value, set), possible & set, possible - set);
            match (outcome(inside), outcome(outside)) {
                (Some(inside), Some(outside)) => return self.decide(flag, inside, outside),
                (Some(target), None) => {
                    self.divert(flag, target);
                    possible = outside;
                }
                (None, target) => {
                    self.require(flag, target.expect("the test settles one side"));
                    possible = inside;
                }
            }
        }
        self.builder
            .ins()
            .jump(outcome(possible).unwrap_or(no), &[]);
    }

    fn test_truth(&mut self, id: NodeId, yes: Block, no: Block) {
        let (types, value) = (self.graph[id].types, self.tagged(id));
        if types.contains(Types::BOOLEAN) {
            let is_true = self.compare_word(IntCC::Equal, value, JsValue::TRUE.bits());
            self.divert(is_true, yes);
        }
        if types.intersects(Types::CELL) {
            let (is_cell, other) = (self.is_cell(value), self.new_block());
            self.require(is_cell, other);
            // Only an empty string and a zero BigInt have no extent.
            let extent = self.builder.ins().load(I32, TRUSTED, value, 0);
            self.decide(extent, yes, no);
            self.builder.switch_to_block(other);
        }
        if !types.intersects(Types::NUMBER) {
            self.builder.ins().jump(no, &[]);
            return;
        }
        let is_number = self.is_number(value);
        self.require(is_number, no);
        let (is_smi, double) = (self.is_smi(value), self.cold_block());
        self.require(is_smi, double);
        let integer = self.builder.ins().ireduce(I32, value);
        self.decide(integer, yes, no);
        self.builder.switch_to_block(double);
        let float = self.unbox_double(value);
        let is_nonzero = self.is_nonzero(float);
        self.decide(is_nonzero, yes, no);
    }

    /// `===` on values of any types.
    fn test_equality(&mut self, left: NodeId, right: NodeId, yes: Block, no: Block) {
        let types = [left, right].map(|node| self.graph[node].types);
        let values = [left, right].map(|node| self.tagged(node));
        let may_both_be = |wanted: Types| types.iter().all(|types| types.intersects(wanted));
        let by_contents = self.cold_block();
        if may_both_be(Types::NUMBER) {
            // Equal numbers may differ in their bits, and NaN does not, unless neither is a double.
            for (value, types) in values
                .into_iter()
                .zip(types)
                .filter(|(_, types)| types.contains(Types::DOUBLE))
            {
                let next = self.new_block();
                self.test_types(value, types, Types::DOUBLE, by_contents, next);
                self.builder.switch_to_block(next);
            }
        }
        let is_same = self.builder.ins().icmp(IntCC::Equal, values[0], values[1]);
        if may_both_be(Types::STRING) || may_both_be(Types::BIGINT) {
            self.divert(is_same, yes);
            self.test_cells_alike(values, by_contents, no);
        } else {
            self.decide(is_same, yes, no);
        }
        self.builder.switch_to_block(by_contents);
        let is_equal = self.call_leaf(leaves::strictly_equal, values);
        self.decide(is_equal, yes, no);
    }

    /// Whether two values with different bits are strings or BigInts that could still be equal.
    fn test_cells_alike(&mut self, values: [Value; 2], yes: Block, no: Block) {
        let either = self.builder.ins().bor(values[0], values[1]);
        let are_cells = self.is_cell(either);
        self.require(are_cells, no);
        let [left, right] = values.map(|value| self.builder.ins().load(I32, TRUSTED, value, 0));
        let have_one_extent = self.builder.ins().icmp(IntCC::Equal, left, right);
        self.require(have_one_extent, no);
        let kind = self.header_byte(values[0], Ptr::KIND_OFFSET);
        let has_contents = self.compare_int(
            IntCC::UnsignedLessThanOrEqual,
            kind,
            CellKind::String as i32,
        );
        self.require(has_contents, no);
        let [left, right] = values.map(|value| self.header_byte(value, Ptr::FLAGS_OFFSET));
        let shared = self.builder.ins().band(left, right);
        let are_interned = self
            .builder
            .ins()
            .band_imm_u(shared, i64::from(JsString::INTERNED));
        self.decide(are_interned, no, yes);
    }
}
