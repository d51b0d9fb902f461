//! Binary operators, each in the cheapest form that its operands allow.

use tickscope_bytecode::Instruction::{self, *};
use tickscope_bytecode::Register;
use tickscope_syntax::ast::{BinaryOp, Expr, ExprKind, UnaryOp};

use super::Generator;
use super::variable::Operand;
use crate::builder::SLOT;

/// `left op accumulator`. An inequality is its equality, which the caller negates.
fn with_left(op: BinaryOp, left: Register) -> Instruction {
    let hint = 0;
    match op {
        BinaryOp::Add => Add { left, hint },
        BinaryOp::Sub => Sub { left, hint },
        BinaryOp::Mul => Mul { left, hint },
        BinaryOp::Div => Div { left, hint },
        BinaryOp::Mod => Mod { left, hint },
        BinaryOp::Exp => Exp { left, hint },
        BinaryOp::BitAnd => BitAnd { left, hint },
        BinaryOp::BitOr => BitOr { left, hint },
        BinaryOp::BitXor => BitXor { left, hint },
        BinaryOp::ShiftLeft => ShiftLeft { left, hint },
        BinaryOp::ShiftRight => ShiftRight { left, hint },
        BinaryOp::ShiftRightUnsigned => ShiftRightLogical { left, hint },
        BinaryOp::Equal | BinaryOp::NotEqual => TestEqual { left, hint },
        BinaryOp::StrictEqual | BinaryOp::StrictNotEqual => TestStrictEqual { left, hint },
        BinaryOp::Less => TestLess { left, hint },
        BinaryOp::LessEqual => TestLessOrEqual { left, hint },
        BinaryOp::Greater => TestGreater { left, hint },
        BinaryOp::GreaterEqual => TestGreaterOrEqual { left, hint },
        BinaryOp::In => TestIn {
            key: left,
            slot: SLOT,
        },
        BinaryOp::InstanceOf => TestInstanceOf { left, slot: SLOT },
    }
}

/// `accumulator op right`.
fn with_right(op: BinaryOp, right: Register) -> Option<Instruction> {
    let hint = 0;
    Some(match op {
        BinaryOp::Add => AddReg { right, hint },
        BinaryOp::Sub => SubReg { right, hint },
        BinaryOp::Mul => MulReg { right, hint },
        BinaryOp::Div => DivReg { right, hint },
        BinaryOp::BitAnd => BitAndReg { right, hint },
        BinaryOp::BitOr => BitOrReg { right, hint },
        BinaryOp::BitXor => BitXorReg { right, hint },
        _ if is_equality(op) => with_left(op, right),
        _ => return None,
    })
}

/// `accumulator op right`, if there is a form whose narrow operand holds `right`.
fn with_integer(op: BinaryOp, right: Expr) -> Option<Instruction> {
    let ExprKind::Integer(right) = right.kind else {
        return None;
    };
    let hint = 0;
    Some(match op {
        BinaryOp::Mod => ModSmi { right, hint },
        BinaryOp::BitAnd => BitAndSmi { right, hint },
        BinaryOp::ShiftLeft => ShiftLeftSmi {
            right: right & 31,
            hint,
        },
        BinaryOp::ShiftRight => ShiftRightSmi {
            right: right & 31,
            hint,
        },
        BinaryOp::ShiftRightUnsigned => ShiftRightLogicalSmi {
            right: right & 31,
            hint,
        },
        BinaryOp::BitOr if i8::try_from(right).is_ok() => BitOrSmi { right, hint },
        _ if i16::try_from(right).is_err() => return None,
        BinaryOp::Add => AddSmi { right, hint },
        BinaryOp::Sub => SubSmi { right, hint },
        BinaryOp::Mul => MulSmi { right, hint },
        BinaryOp::Div => DivSmi { right, hint },
        BinaryOp::BitXor => BitXorSmi { right, hint },
        BinaryOp::Equal | BinaryOp::NotEqual => TestEqualSmi { right, hint },
        BinaryOp::StrictEqual | BinaryOp::StrictNotEqual => TestStrictEqualSmi { right, hint },
        BinaryOp::Less => TestLessSmi { right, hint },
        BinaryOp::LessEqual => TestLessOrEqualSmi { right, hint },
        BinaryOp::Greater => TestGreaterSmi { right, hint },
        BinaryOp::GreaterEqual => TestGreaterOrEqualSmi { right, hint },
        _ => return None,
    })
}

pub(super) fn is_equality(op: BinaryOp) -> bool {
    matches!(
        op,
        BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::StrictEqual | BinaryOp::StrictNotEqual
    )
}

/// The operator that gives the same with its operands exchanged, as long as one is a primitive, so
/// that the order of their conversions cannot show.
fn mirrored(op: BinaryOp) -> Option<BinaryOp> {
    match op {
        BinaryOp::Less => Some(BinaryOp::Greater),
        BinaryOp::LessEqual => Some(BinaryOp::GreaterEqual),
        BinaryOp::Greater => Some(BinaryOp::Less),
        BinaryOp::GreaterEqual => Some(BinaryOp::LessEqual),
        BinaryOp::Mul | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor => Some(op),
        _ => is_equality(op).then_some(op),
    }
}

/// Whether `expr` certainly gives no string and no object.
fn is_numeric(expr: Expr) -> bool {
    match expr.kind {
        ExprKind::Binary(op, ..) => op != BinaryOp::Add,
        ExprKind::Unary(op, _) => op != UnaryOp::TypeOf,
        kind => matches!(kind, ExprKind::Update { .. }),
    }
}

impl Generator<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, position: u32) {
        if is_equality(op) {
            let when = self.equality(op, left, right, position);
            return self.materialize(when, true);
        }
        self.operation(op, left, right, position);
    }

    /// `left op right`, with an inequality left as its equality.
    pub(super) fn operation(&mut self, op: BinaryOp, left: Expr, right: Expr, position: u32) {
        let exchanged = if op == BinaryOp::Add && is_numeric(right) {
            Some(op)
        } else {
            mirrored(op)
        };
        if let Some(instruction) = exchanged.and_then(|op| with_integer(op, left)) {
            self.expression(right);
            return self.emit_at(position, instruction);
        }
        let right_register = self.plain_register(right);
        if let (Some(op), Some(right), true) =
            (mirrored(op), right_register, self.ast.is_primitive(left))
            && self.plain_register(left).is_none()
            && with_right(op, right).is_none()
        {
            self.expression(left);
            return self.emit_at(position, with_left(op, right));
        }
        let left_is_loaded = self
            .plain_register(left)
            .is_some_and(|left| self.code.just_stored(left));
        let has_direct_form = right_register.is_some_and(|right| with_right(op, right).is_some());
        if !(left_is_loaded && has_direct_form)
            && let Some(left) = self.hold(left)
        {
            return self.operate_on_operand(op, left, right, position);
        }
        self.expression(left);
        self.operate_on_accumulator(op, right, position);
    }

    /// `left op right`.
    pub(super) fn operate_on_operand(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Expr,
        position: u32,
    ) {
        if let Some(instruction) = with_integer(op, right) {
            let left = self.register(left);
            self.code.load(left);
            return self.emit_at(position, instruction);
        }
        self.expression(right);
        let left = self.register(left);
        self.emit_at(position, with_left(op, left));
    }

    /// `accumulator op right`.
    pub(super) fn operate_on_accumulator(&mut self, op: BinaryOp, right: Expr, position: u32) {
        let direct =
            with_integer(op, right).or_else(|| with_right(op, self.plain_register(right)?));
        let instruction = direct.unwrap_or_else(|| {
            let left = self.code.spill();
            self.expression(right);
            with_left(op, left)
        });
        self.emit_at(position, instruction);
    }
}
