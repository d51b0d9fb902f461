//! Operations on integers and floats.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};

use super::Lowering;
use crate::graph::{CheckedOp, FloatOp, IntOp, NodeId, Repr};
use crate::runtime::leaves;

impl Lowering<'_> {
    pub(super) fn integer_operation(&mut self, op: IntOp, inputs: &[NodeId]) -> Value {
        let left = self.int(inputs[0]);
        let right = inputs.get(1).map_or(left, |&right| self.int(right));
        let ins = self.builder.ins();
        match op {
            IntOp::Add => ins.iadd(left, right),
            IntOp::Sub => ins.isub(left, right),
            IntOp::Mul => ins.imul(left, right),
            IntOp::And => ins.band(left, right),
            IntOp::Or => ins.bor(left, right),
            IntOp::Xor => ins.bxor(left, right),
            IntOp::ShiftLeft => ins.ishl(left, right),
            IntOp::ShiftRight => ins.sshr(left, right),
            IntOp::ShiftRightLogical => ins.ushr(left, right),
            IntOp::Min => ins.smin(left, right),
            IntOp::Max => ins.smax(left, right),
            IntOp::LeadingZeros => ins.clz(left),
            IntOp::SwapBytes => ins.bswap(left),
        }
    }

    pub(super) fn checked_operation(
        &mut self,
        op: CheckedOp,
        inputs: &[NodeId],
        exit: Block,
    ) -> Value {
        let (left, right) = (self.int(inputs[0]), self.int(inputs[1]));
        let constant = self.graph.as_int(inputs[1]);
        let (result, has_overflowed) = match (op, constant) {
            (CheckedOp::Mod, _) => return self.remainder(left, right, constant, exit),
            // A comparison fuses with its branch, which the overflow flag does not.
            (CheckedOp::Add | CheckedOp::Sub, Some(constant)) if constant != i32::MIN => {
                let addend = if op == CheckedOp::Add {
                    constant
                } else {
                    -constant
                };
                let (condition, limit) = if addend >= 0 {
                    (IntCC::SignedGreaterThan, i32::MAX - addend)
                } else {
                    (IntCC::SignedLessThan, i32::MIN - addend)
                };
                let would_overflow = self.compare_int(condition, left, limit);
                self.divert(would_overflow, exit);
                return self.builder.ins().iadd_imm_s(left, i64::from(addend));
            }
            (CheckedOp::Add, _) => self.builder.ins().sadd_overflow(left, right),
            (CheckedOp::Sub, _) => self.builder.ins().ssub_overflow(left, right),
            (CheckedOp::Mul, _) => self.builder.ins().smul_overflow(left, right),
        };
        self.divert(has_overflowed, exit);
        let is_positive =
            |input: &NodeId| self.graph.as_int(*input).is_some_and(|factor| factor > 0);
        if op == CheckedOp::Mul && !inputs.iter().any(is_positive) {
            let is_zero = self.compare_int(IntCC::Equal, result, 0);
            self.rarely(is_zero, |this| {
                let signs = this.builder.ins().bor(left, right);
                let is_minus_zero = this.compare_int(IntCC::SignedLessThan, signs, 0);
                this.divert(is_minus_zero, exit);
            });
        }
        result
    }

    fn remainder(
        &mut self,
        left: Value,
        right: Value,
        constant: Option<i32>,
        exit: Block,
    ) -> Value {
        let divisor = constant
            .and_then(|constant| u32::try_from(constant).ok())
            .filter(|&divisor| divisor > 0);
        if divisor.is_none() {
            let is_positive = self.compare_int(IntCC::SignedGreaterThan, right, 0);
            self.require(is_positive, exit);
        }
        let (is_negative, negative, (join, result)) = (
            self.compare_int(IntCC::SignedLessThan, left, 0),
            self.cold_block(),
            self.join(Repr::Int32),
        );
        self.divert(is_negative, negative);
        let remainder = match divisor {
            Some(divisor) if divisor.is_power_of_two() => {
                self.builder.ins().band_imm_u(left, i64::from(divisor - 1))
            }
            Some(divisor) => self.remainder_by_multiplying(left, divisor),
            None => self.builder.ins().urem(left, right),
        };
        self.give(join, remainder);
        self.builder.switch_to_block(negative);
        let remainder = self.builder.ins().srem(left, right);
        // Zero would be minus zero.
        self.builder
            .ins()
            .brif(remainder, join, &[remainder.into()], exit, &[]);
        self.builder.switch_to_block(join);
        result
    }

    /// The fraction of `left / divisor` in 64 bits, times the divisor (Lemire, Kaser and Kurz, 2019).
    fn remainder_by_multiplying(&mut self, left: Value, divisor: u32) -> Value {
        use cranelift_codegen::ir::types::{I32, I64};
        let (reciprocal, divisor) = (
            self.word(u64::MAX / u64::from(divisor) + 1),
            self.word(divisor.into()),
        );
        let wide = self.builder.ins().uextend(I64, left);
        let fraction = self.builder.ins().imul(wide, reciprocal);
        let remainder = self.builder.ins().umulhi(fraction, divisor);
        self.builder.ins().ireduce(I32, remainder)
    }

    pub(super) fn float_operation(&mut self, op: FloatOp, inputs: &[NodeId]) -> Value {
        let left = self.float(inputs[0]);
        let right = inputs.get(1).map_or(left, |&right| self.float(right));
        let ins = self.builder.ins();
        match op {
            FloatOp::Add => ins.fadd(left, right),
            FloatOp::Sub => ins.fsub(left, right),
            FloatOp::Mul => ins.fmul(left, right),
            FloatOp::Div => ins.fdiv(left, right),
            FloatOp::Min => ins.fmin(left, right),
            FloatOp::Max => ins.fmax(left, right),
            FloatOp::Negate => ins.fneg(left),
            FloatOp::Abs => ins.fabs(left),
            FloatOp::Sqrt => ins.sqrt(left),
            FloatOp::Floor => ins.floor(left),
            FloatOp::Ceil => ins.ceil(left),
            FloatOp::Trunc => ins.trunc(left),
            FloatOp::RoundToEven => ins.nearest(left),
            FloatOp::Round => self.round_half_up(left),
            FloatOp::ToSingle => {
                let single = ins.fdemote(F32, left);
                self.builder.ins().fpromote(F64, single)
            }
            FloatOp::Mod | FloatOp::Pow => {
                let bits = [left, right].map(|float| self.float_bits(float));
                let result = self.call_leaf(
                    if op == FloatOp::Mod {
                        leaves::remainder
                    } else {
                        leaves::power
                    },
                    bits,
                );
                self.builder.ins().bitcast(F64, MemFlagsData::new(), result)
            }
        }
    }

    fn round_half_up(&mut self, float: Value) -> Value {
        let (below, half, one) = (
            self.builder.ins().floor(float),
            self.builder.ins().f64const(0.5),
            self.builder.ins().f64const(1.0),
        );
        let (fraction, above) = (
            self.builder.ins().fsub(float, below),
            self.builder.ins().fadd(below, one),
        );
        let goes_up = self
            .builder
            .ins()
            .fcmp(FloatCC::GreaterThanOrEqual, fraction, half);
        let rounded = self.builder.ins().select(goes_up, above, below);
        self.builder.ins().fcopysign(rounded, float)
    }
}
