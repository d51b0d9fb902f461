//! Expressions whose value only decides a jump.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::TypeName;
use tickscope_syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};

use super::Generator;
use super::operator::is_equality;
use crate::builder::{Label, When};

fn constant_truth(expr: Expr) -> Option<bool> {
    match expr.kind {
        ExprKind::Boolean(value) => Some(value),
        ExprKind::Integer(value) => Some(value != 0),
        ExprKind::Undefined | ExprKind::Null => Some(false),
        _ => None,
    }
}

impl Generator<'_> {
    /// Jumps to `target` if the truth of `expr` is `sense`, and otherwise goes on.
    pub(super) fn branch(&mut self, expr: Expr, sense: bool, target: Label) {
        let ast = self.ast;
        if let Some(truth) = constant_truth(expr) {
            if truth == sense {
                self.code.jump(target);
            }
            return;
        }
        let onward = self.code.label();
        match expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(ast[operand], !sense, target),
            ExprKind::Logical(op @ (LogicalOp::And | LogicalOp::Or), left, right) => {
                let decides = op == LogicalOp::Or;
                self.branch(
                    ast[left],
                    decides,
                    if decides == sense { target } else { onward },
                );
                self.branch(ast[right], sense, target);
            }
            ExprKind::Conditional {
                test,
                then,
                otherwise,
            } => {
                let second = self.code.label();
                self.branch(ast[test], false, second);
                self.branch(ast[then], sense, target);
                self.code.jump(onward);
                self.code.bind(second);
                self.branch(ast[otherwise], sense, target);
            }
            ExprKind::Sequence(items) => {
                if let Some((&last, before)) = ast[items].split_last() {
                    before.iter().for_each(|&item| self.effect(item));
                    self.branch(last, sense, target);
                }
            }
            ExprKind::Chain(inner) => {
                let exit = if sense { onward } else { target };
                self.with_chain_exit(exit, |this| this.branch(ast[inner], sense, target));
            }
            _ => {
                let when = self.condition(expr);
                self.code.jump_if(when.is(sense), target);
            }
        }
        self.code.bind(onward);
    }

    /// Evaluates enough of `expr` that its truth is the returned test of the accumulator.
    pub(super) fn condition(&mut self, expr: Expr) -> When {
        match expr.kind {
            ExprKind::Binary(op, left, right) if is_equality(op) => self
                .scoped(|this| this.equality(op, this.ast[left], this.ast[right], expr.position)),
            _ => {
                self.expression(expr);
                When::Truthy
            }
        }
    }

    pub(super) fn equality(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        position: u32,
    ) -> When {
        let is_strict = matches!(op, BinaryOp::StrictEqual | BinaryOp::StrictNotEqual);
        let special = self.equality_with_literal(left, right, is_strict, position);
        let when = special
            .or_else(|| self.equality_with_literal(right, left, is_strict, position))
            .unwrap_or_else(|| {
                self.operation(op, left, right, position);
                When::Truthy
            });
        when.is(matches!(op, BinaryOp::Equal | BinaryOp::StrictEqual))
    }

    /// Emits nothing unless there is a special form.
    fn equality_with_literal(
        &mut self,
        value: Expr,
        literal: Expr,
        is_strict: bool,
        position: u32,
    ) -> Option<When> {
        if let (ExprKind::Unary(UnaryOp::TypeOf, operand), ExprKind::String(name)) =
            (value.kind, literal.kind)
        {
            let name = TypeName::from_text(self.ast.names.text(name))?;
            self.typeof_operand(self.ast[operand]);
            self.emit(TestTypeOf { name: name as u8 });
            return Some(When::Truthy);
        }
        let when = match literal.kind {
            ExprKind::Undefined | ExprKind::Null if !is_strict => When::Nullish,
            ExprKind::Undefined => When::Undefined,
            ExprKind::Null => When::Null,
            ExprKind::String(_) if is_strict => When::Truthy,
            _ => return None,
        };
        self.expression(value);
        if let ExprKind::String(name) = literal.kind {
            let right = self.name(name);
            self.emit_at(position, TestStrictEqualString { right });
        }
        Some(when)
    }

    /// Turns the accumulator into the result of the test. `is_boolean` says that it is that result
    /// already if the test is `Truthy`.
    pub(super) fn materialize(&mut self, when: When, is_boolean: bool) {
        match when {
            When::Truthy if is_boolean => {}
            When::Falsy => self.emit(LogicalNot {}),
            When::Undefined => self.emit(TestUndefined {}),
            When::Null => self.emit(TestNull {}),
            When::Nullish => self.emit(TestNullish {}),
            When::Truthy | When::NotUndefined | When::NotNull | When::NotNullish => {
                self.materialize(when.negated(), is_boolean);
                self.emit(LogicalNot {});
            }
        }
    }
}
