//! A node's value in each representation, and the conversions that check their input.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use tickscope_vm::Value as JsValue;

use super::{Lowering, type_of};
use crate::graph::{NodeId, Repr, Types};
use crate::runtime::rare;

impl Lowering<'_> {
    pub(super) fn word(&mut self, bits: u64) -> Value {
        self.builder.ins().iconst(I64, bits as i64)
    }

    pub(super) fn int_constant(&mut self, value: i32) -> Value {
        self.builder.ins().iconst(I32, i64::from(value as u32))
    }

    pub(super) fn compare_word(&mut self, condition: IntCC, word: Value, bits: u64) -> Value {
        let constant = self.word(bits);
        self.builder.ins().icmp(condition, word, constant)
    }

    pub(super) fn compare_int(&mut self, condition: IntCC, integer: Value, value: i32) -> Value {
        let constant = self.int_constant(value);
        self.builder.ins().icmp(condition, integer, constant)
    }

    /// The value as the node holds it.
    pub(super) fn raw(&mut self, id: NodeId) -> Value {
        let node = &self.graph[id];
        match (self.values[id.index()], self.graph.bits(id)) {
            (Some(value), _) => value,
            (_, Some(bits)) if node.repr == Repr::Float64 => {
                self.builder.ins().f64const(f64::from_bits(bits))
            }
            (_, Some(bits)) => self.builder.ins().iconst(type_of(node.repr), bits as i64),
            _ if node.op.is_condition() => self.condition_value(id),
            _ => self
                .lower_node(id)
                .expect("a value that an exit needs has one"),
        }
    }

    /// The value must be one that the representation holds.
    pub(super) fn convert(&mut self, node: NodeId, repr: Repr) -> Value {
        match repr {
            Repr::Int32 => self.int(node),
            Repr::Float64 => self.float(node),
            Repr::Bool if self.graph[node].repr == Repr::Bool => self.raw(node),
            Repr::Bool => {
                let value = self.tagged(node);
                self.compare_word(IntCC::Equal, value, JsValue::TRUE.bits())
            }
            Repr::Tagged | Repr::Word | Repr::Nothing => self.tagged(node),
        }
    }

    pub(super) fn int(&mut self, node: NodeId) -> Value {
        self.exact_int(node, None)
    }

    pub(super) fn float(&mut self, node: NodeId) -> Value {
        self.number(node, Types::NUMBER, None)
    }

    pub(super) fn tagged(&mut self, id: NodeId) -> Value {
        if let Some(bits) = self.graph.tagged_bits(id) {
            return self.word(bits);
        }
        let (node, value) = (&self.graph[id], self.raw(id));
        match node.repr {
            Repr::Int32 => self.box_int(value),
            Repr::Bool => {
                let bit = self.builder.ins().uextend(I64, value);
                self.builder
                    .ins()
                    .bor_imm_u(bit, JsValue::FALSE.bits() as i64)
            }
            Repr::Float64 if node.types.contains(Types::SMI) => {
                let (integer, is_whole) = self.whole_part(value);
                let (small, double) = (self.box_int(integer), self.box_double(value));
                self.builder.ins().select(is_whole, small, double)
            }
            Repr::Float64 => self.box_double(value),
            Repr::Tagged | Repr::Word | Repr::Nothing => value,
        }
    }

    fn box_int(&mut self, integer: Value) -> Value {
        let wide = self.builder.ins().uextend(I64, integer);
        self.builder.ins().bor_imm_u(wide, JsValue::SMI_TAG as i64)
    }

    pub(super) fn float_bits(&mut self, float: Value) -> Value {
        self.builder.ins().bitcast(I64, MemFlagsData::new(), float)
    }

    pub(super) fn box_double(&mut self, float: Value) -> Value {
        /// Only NaNs have greater bits than this one, and only they could overflow into a pointer.
        const NEGATIVE_NAN: u64 = 0xfff8 << 48;
        let mut bits = self.float_bits(float);
        if self.graph.has_raw_floats {
            let limit = self.word(NEGATIVE_NAN);
            bits = self.builder.ins().umin(bits, limit);
        }
        self.builder
            .ins()
            .iadd_imm_u(bits, JsValue::DOUBLE_OFFSET as i64)
    }

    pub(super) fn unbox_double(&mut self, value: Value) -> Value {
        let bits = self.bits_of_double(value);
        self.builder.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    fn bits_of_double(&mut self, value: Value) -> Value {
        let offset = self.word(JsValue::DOUBLE_OFFSET);
        self.builder.ins().isub(value, offset)
    }

    /// Unboxes a double, and goes to `other` with anything else.
    fn require_double(&mut self, value: Value, other: Block) -> Value {
        let bits = self.bits_of_double(value);
        let limit = JsValue::SMI_TAG - JsValue::DOUBLE_OFFSET;
        let is_double = self.compare_word(IntCC::UnsignedLessThan, bits, limit);
        self.require(is_double, other);
        self.builder.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    /// The float as an integer, and whether that is the same number. Minus zero is not.
    fn whole_part(&mut self, float: Value) -> (Value, Value) {
        let integer = self.builder.ins().fcvt_to_sint_sat(I32, float);
        let back = self.builder.ins().fcvt_from_sint(F64, integer);
        let (bits, back) = (self.float_bits(float), self.float_bits(back));
        (integer, self.builder.ins().icmp(IntCC::Equal, bits, back))
    }

    pub(super) fn is_smi(&mut self, value: Value) -> Value {
        self.compare_word(IntCC::UnsignedGreaterThanOrEqual, value, JsValue::SMI_TAG)
    }

    pub(super) fn is_number(&mut self, value: Value) -> Value {
        self.compare_word(
            IntCC::UnsignedGreaterThanOrEqual,
            value,
            JsValue::DOUBLE_OFFSET,
        )
    }

    pub(super) fn is_cell(&mut self, value: Value) -> Value {
        let tags = self
            .builder
            .ins()
            .band_imm_u(value, JsValue::NOT_CELL_MASK as i64);
        self.compare_word(IntCC::Equal, tags, 0)
    }

    pub(super) fn exact_int(&mut self, id: NodeId, exit: Option<Block>) -> Value {
        let (value, is_exact) = match self.graph[id].repr {
            Repr::Int32 => return self.raw(id),
            Repr::Float64 => {
                let float = self.raw(id);
                self.whole_part(float)
            }
            _ => {
                let value = self.tagged(id);
                if let Some(exit) = exit {
                    let is_smi = self.is_smi(value);
                    self.require(is_smi, exit);
                }
                return self.builder.ins().ireduce(I32, value);
            }
        };
        exit.into_iter()
            .for_each(|exit| self.require(is_exact, exit));
        value
    }

    pub(super) fn number(&mut self, id: NodeId, accepted: Types, exit: Option<Block>) -> Value {
        if let Some(number) = self.graph.as_number(id) {
            return self.builder.ins().f64const(number);
        }
        match self.graph[id].repr {
            Repr::Float64 => self.raw(id),
            Repr::Int32 => {
                let integer = self.raw(id);
                self.builder.ins().fcvt_from_sint(F64, integer)
            }
            _ => self.unbox(id, accepted, exit, Repr::Float64),
        }
    }

    pub(super) fn truncated(&mut self, id: NodeId, accepted: Types, exit: Option<Block>) -> Value {
        match self.graph[id].repr {
            Repr::Int32 => self.raw(id),
            Repr::Bool => {
                let flag = self.raw(id);
                self.builder.ins().uextend(I32, flag)
            }
            Repr::Float64 => {
                let float = self.raw(id);
                self.wrap(float)
            }
            _ if accepted == Types::SMI => self.exact_int(id, exit),
            _ => self.unbox(id, accepted, exit, Repr::Int32),
        }
    }

    /// ToInt32 of a float.
    fn wrap(&mut self, float: Value) -> Value {
        let wide = self.builder.ins().fcvt_to_sint_sat(I64, float);
        // Saturation gives the greatest integer or the least, which is the next one.
        let distance = self.builder.ins().iadd_imm_s(wide, -i64::MAX);
        let is_saturated = self.compare_word(IntCC::UnsignedLessThan, distance, 2);
        let ((join, result), huge) = (self.join(Repr::Word), self.cold_block());
        self.builder
            .ins()
            .brif(is_saturated, huge, &[], join, &[wide.into()]);
        self.builder.switch_to_block(huge);
        let bits = self.float_bits(float);
        let wrapped = self.call_rarely_for_result(rare::wrap_huge, &[bits]);
        self.give(join, wrapped);
        self.builder.switch_to_block(join);
        self.builder.ins().ireduce(I32, result)
    }

    /// ToNumber of a tagged value, as a float or wrapped to an integer.
    fn unbox(&mut self, id: NodeId, accepted: Types, exit: Option<Block>, repr: Repr) -> Value {
        let (types, value) = (self.graph[id].types, self.tagged(id));
        let from_float = |this: &mut Self, float| {
            if repr == Repr::Int32 {
                this.wrap(float)
            } else {
                float
            }
        };
        let from_smi = |this: &mut Self| {
            let integer = this.builder.ins().ireduce(I32, value);
            if repr == Repr::Int32 {
                integer
            } else {
                this.builder.ins().fcvt_from_sint(F64, integer)
            }
        };
        if types == Types::SMI {
            return from_smi(self);
        }
        if types == Types::DOUBLE {
            let float = self.unbox_double(value);
            return from_float(self, float);
        }
        let (join, result) = self.join(repr);
        // Integers are the rule only for bitwise operators. The other case goes out of line.
        let expects_smi = repr == Repr::Int32 && types.contains(Types::SMI);
        let rest = self.cold_block();
        let number_arm = |this: &mut Self, is_smi: bool, otherwise: Option<Block>| {
            let converted = if is_smi {
                if let Some(otherwise) = otherwise {
                    let flag = this.is_smi(value);
                    this.require(flag, otherwise);
                }
                from_smi(this)
            } else {
                let float = match otherwise {
                    Some(otherwise) => this.require_double(value, otherwise),
                    None => this.unbox_double(value),
                };
                from_float(this, float)
            };
            this.give(join, converted);
        };
        number_arm(self, expects_smi, Some(rest));

        self.builder.switch_to_block(rest);
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        let oddball = exit
            .filter(|_| accepted.intersects(Types::ODDBALL))
            .map(|exit| (self.new_block(), exit));
        let otherwise = oddball.map(|(block, _)| block).or(exit);
        number_arm(self, !expects_smi, otherwise);
        if let Some((block, exit)) = oddball {
            self.builder.switch_to_block(block);
            let converted = self.oddball_to_number(value, repr, exit);
            self.give(join, converted);
        }
        self.is_cold = was_cold;
        self.builder.switch_to_block(join);
        result
    }

    fn oddball_to_number(&mut self, value: Value, repr: Repr, exit: Block) -> Value {
        // Undefined has the greatest bits of the oddballs, and only `true` has the lowest bit.
        let is_oddball = self.compare_word(
            IntCC::UnsignedLessThanOrEqual,
            value,
            JsValue::UNDEFINED.bits(),
        );
        self.require(is_oddball, exit);
        let low = self.builder.ins().ireduce(I32, value);
        let integer = self.builder.ins().band_imm_u(low, 1);
        if repr == Repr::Int32 {
            return integer;
        }
        let is_undefined = self.compare_word(IntCC::Equal, value, JsValue::UNDEFINED.bits());
        let (nan, float) = (
            self.builder.ins().f64const(f64::NAN),
            self.builder.ins().fcvt_from_sint(F64, integer),
        );
        self.builder.ins().select(is_undefined, nan, float)
    }

    pub(super) fn flag_constant(&mut self, value: bool) -> Value {
        self.builder.ins().iconst(I8, i64::from(value))
    }
}
