//! Dispatches on the kind of expression, and has the small ones.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Constant, Register, RuntimeFunction};
use tickscope_syntax::ast::{Expr, ExprKind, Id, LogicalOp, UnaryOp};

use super::reference::Reference;
use super::variable::Operand;
use super::{Argument, Generator};
use crate::builder::{Label, SLOT, When};
use crate::header::text;

/// When a logical operator skips its right operand.
pub(super) fn short_circuits(op: LogicalOp) -> When {
    match op {
        LogicalOp::And => When::Falsy,
        LogicalOp::Or => When::Truthy,
        LogicalOp::Coalesce => When::NotNullish,
    }
}

impl Generator<'_> {
    /// Evaluates `expr` into the accumulator.
    pub(super) fn expression(&mut self, expr: Expr) {
        let mark = self.code.mark();
        self.evaluate(expr);
        self.code.release(mark);
    }

    pub(super) fn child(&mut self, id: Id<Expr>) {
        self.expression(self.ast[id]);
    }

    /// Evaluates `expr` into `target`, which is a temporary.
    pub(super) fn expression_into(&mut self, expr: Expr, target: Register) {
        if let Some(source) = self.plain_register(expr) {
            return self.code.copy(source, target);
        }
        self.expression(expr);
        self.code.store(target);
    }

    /// Evaluates `expr` into whichever register is cheapest.
    pub(super) fn operand(&mut self, expr: Expr) -> Operand {
        let ast = self.ast;
        if let Some(held) = self.hold(expr) {
            return held;
        }
        if let ExprKind::Update {
            increment,
            prefix: false,
            target,
        } = expr.kind
            && let Some(register) = self.assignable_register(ast[target])
        {
            return self
                .postfix_update(register, increment, expr.position)
                .into();
        }
        self.expression(expr);
        let variable = match expr.kind {
            ExprKind::Optional(inner) => self.hold(ast[inner]),
            ExprKind::Variable { variable, .. } => self.hold(Expr {
                kind: ExprKind::Variable {
                    variable,
                    checked: false,
                },
                ..expr
            }),
            ExprKind::Assign { target, .. }
            | ExprKind::CompoundAssign { target, .. }
            | ExprKind::Update { target, .. } => self
                .assignable_register(ast[target])
                .and_then(|_| self.hold(ast[target])),
            _ => None,
        };
        variable.unwrap_or_else(|| self.code.spill().into())
    }

    /// Evaluates `expr` for its effects alone.
    pub(super) fn effect(&mut self, expr: Expr) {
        let ast = self.ast;
        match expr.kind {
            ExprKind::Update {
                increment, target, ..
            } => {
                self.expression(Expr {
                    kind: ExprKind::Update {
                        increment,
                        prefix: true,
                        target,
                    },
                    ..expr
                });
            }
            ExprKind::Sequence(items) => ast[items].iter().for_each(|&item| self.effect(item)),
            ExprKind::Logical(op @ (LogicalOp::And | LogicalOp::Or), left, right) => {
                let done = self.code.label();
                self.branch(ast[left], op == LogicalOp::Or, done);
                self.effect(ast[right]);
                self.code.bind(done);
            }
            ExprKind::Conditional {
                test,
                then,
                otherwise,
            } => self.conditional(ast[test], ast[then], ast[otherwise], Self::effect),
            _ => self.expression(expr),
        }
    }

    fn evaluate(&mut self, expr: Expr) {
        let ast = self.ast;
        let position = expr.position;
        match expr.kind {
            ExprKind::Undefined => self.code.load_undefined(),
            ExprKind::Null => self.emit(LdaNull {}),
            ExprKind::Boolean(value) => self.code.load_boolean(value),
            ExprKind::Integer(value) => self.code.load_integer(value),
            ExprKind::Number(number) => self.load_constant(Constant::Number(ast[number])),
            ExprKind::BigInt(digits) => {
                self.load_constant(Constant::BigInt(ast.names.text(digits).to_owned()))
            }
            ExprKind::String(name) => self.load_name(name),
            ExprKind::RegExp { pattern, flags } => {
                let pattern = self.code.constant(Constant::RegExp(Box::new((
                    text(ast, pattern),
                    text(ast, flags),
                ))));
                self.emit_at(position, CreateRegExp { pattern });
            }
            ExprKind::Template(parts) => self.template(&ast[parts]),
            ExprKind::TemplateObject(parts) => self.template_object(&ast[parts]),
            ExprKind::Variable {
                variable,
                checked: false,
            } => self.load_variable(variable, false),
            ExprKind::Member { object, name } if self.plain_register(ast[object]).is_none() => {
                self.child(object);
                let slot = self.named_slot(name);
                self.emit_at(position, GetNamedOfAcc { slot });
            }
            ExprKind::Index { object, key } => self.index(ast[object], ast[key], position),
            ExprKind::Variable { .. }
            | ExprKind::Global(_)
            | ExprKind::Dynamic(_)
            | ExprKind::Member { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::SuperMember { .. } => {
                let reference = self.reference(expr);
                self.load_reference(reference, position);
            }
            ExprKind::Array(items) => self.array(&ast[items], position),
            ExprKind::Object { properties, home } => self.object(&ast[properties], home, position),
            ExprKind::Function(function) => self.closure(function),
            ExprKind::Class(class) => self.class(&ast[class], None),
            ExprKind::Unary(op, operand) => self.unary(op, ast[operand], position),
            ExprKind::Update {
                increment,
                prefix,
                target,
            } => self.update(ast[target], increment, prefix, position),
            ExprKind::Binary(op, left, right) => self.binary(op, ast[left], ast[right], position),
            ExprKind::Logical(op, left, right) => {
                let done = self.code.label();
                self.child(left);
                self.code.jump_if(short_circuits(op), done);
                self.child(right);
                self.code.bind(done);
            }
            ExprKind::Conditional {
                test,
                then,
                otherwise,
            } => self.conditional(ast[test], ast[then], ast[otherwise], Self::expression),
            ExprKind::Assign { target, value } => self.assign(ast[target], ast[value], position),
            ExprKind::CompoundAssign { op, target, value } => {
                self.compound_assign(op, ast[target], ast[value], position)
            }
            ExprKind::LogicalAssign { op, target, value } => {
                self.logical_assign(op, ast[target], ast[value], position)
            }
            ExprKind::Sequence(items) => {
                if let Some((&last, before)) = ast[items].split_last() {
                    before.iter().for_each(|&item| self.effect(item));
                    self.expression(last);
                }
            }
            ExprKind::PrivateIn { object, name } => {
                let key = self.operand(ast[name].symbol);
                self.child(object);
                let key = self.register(key);
                self.emit_at(position, TestIn { key, slot: SLOT });
            }
            ExprKind::Call { callee, arguments } => {
                self.call(ast[callee], &ast[arguments], position)
            }
            ExprKind::New { callee, arguments } => {
                self.construct(ast[callee], &ast[arguments], position)
            }
            ExprKind::SuperCall(call) => self.super_call(&ast[call], None, position),
            ExprKind::EvalCall(call) => self.eval_call(&ast[call], position),
            ExprKind::Chain(inner) => {
                self.chain(|this| this.child(inner), |this| this.code.load_undefined())
            }
            ExprKind::Optional(inner) => {
                self.child(inner);
                self.leave_chain_if_nullish();
            }
            ExprKind::Yield(value) => self.yield_value(ast[value], position),
            ExprKind::YieldAll(value) => self.yield_all(ast[value], position),
            ExprKind::Await(value) => {
                self.child(value);
                self.emit_at(position, Await {});
            }
            ExprKind::Import {
                phase,
                specifier,
                options,
            } => {
                let [specifier, options] =
                    [specifier, options].map(|it| Argument::Expression(ast[it]));
                self.code.position = position;
                self.runtime(
                    RuntimeFunction::DynamicImport,
                    &[specifier, options, Argument::Integer(phase as i32)],
                );
            }
            ExprKind::ImportMeta => self.runtime(RuntimeFunction::ImportMeta, &[]),
            ExprKind::Pending(_)
            | ExprKind::Hole
            | ExprKind::Spread(_)
            | ExprKind::Default { .. } => {
                unreachable!("the parent of {expr:?} compiles it")
            }
        }
    }

    fn conditional(
        &mut self,
        test: Expr,
        then: Expr,
        otherwise: Expr,
        evaluate: fn(&mut Self, Expr),
    ) {
        let (second, done) = (self.code.label(), self.code.label());
        self.branch(test, false, second);
        evaluate(self, then);
        self.code.jump(done);
        self.code.bind(second);
        evaluate(self, otherwise);
        self.code.bind(done);
    }

    fn index(&mut self, object: Expr, key: Expr, position: u32) {
        if let (None, Some(key)) = (self.plain_register(object), self.plain_register(key)) {
            self.expression(object);
            return self.emit_at(position, GetKeyedOfAcc { key, slot: SLOT });
        }
        let object = self.operand(object);
        if self.plain_register(key).is_some()
            || matches!(key.kind, ExprKind::Update { prefix: false, .. })
        {
            let key = self.operand(key);
            return self.load_reference(Reference::Keyed { object, key }, position);
        }
        self.expression(key);
        let object = self.register(object);
        self.emit_at(position, GetKeyed { object, slot: SLOT });
    }

    /// Runs `links` with `exit` as the way out of the chain.
    pub(super) fn with_chain_exit<T>(
        &mut self,
        exit: Label,
        links: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.chain_exit.replace(exit);
        let result = links(self);
        self.chain_exit = outer;
        result
    }

    /// An optional chain. `cut_short` takes over if an operand is nullish.
    pub(super) fn chain(
        &mut self,
        links: impl FnOnce(&mut Self),
        cut_short: impl FnOnce(&mut Self),
    ) {
        let (exit, done) = (self.code.label(), self.code.label());
        self.with_chain_exit(exit, links);
        self.code.jump(done);
        self.code.bind(exit);
        cut_short(self);
        self.code.bind(done);
    }

    pub(super) fn leave_chain_if_nullish(&mut self) {
        let exit = self.chain_exit.expect("an optional link is inside a chain");
        self.code.jump_if(When::Nullish, exit);
    }

    fn unary(&mut self, op: UnaryOp, operand: Expr, position: u32) {
        let instruction = match op {
            UnaryOp::Plus => ToNumber { hint: 0 },
            UnaryOp::Minus => Negate { hint: 0 },
            UnaryOp::BitNot => BitNot { hint: 0 },
            UnaryOp::Not => {
                let when = self.condition(operand);
                return self.materialize(when.negated(), false);
            }
            UnaryOp::TypeOf => {
                self.typeof_operand(operand);
                return self.emit(TypeOf {});
            }
            UnaryOp::Void => {
                self.effect(operand);
                return self.code.load_undefined();
            }
            UnaryOp::Delete => return self.delete(operand, position),
        };
        self.expression(operand);
        self.emit_at(position, instruction);
    }

    /// As `expression`, but a name that does not resolve is undefined.
    pub(super) fn typeof_operand(&mut self, operand: Expr) {
        match operand.kind {
            ExprKind::Global(name) => {
                let slot = self.named_slot(name);
                self.emit_at(operand.position, LdaGlobalInsideTypeof { slot });
            }
            ExprKind::Dynamic(name) => self.scoped(|this| {
                let binding = this.resolve_dynamic(name, operand.position);
                this.load_dynamic(binding, Self::typeof_operand);
            }),
            _ => self.expression(operand),
        }
    }

    pub(super) fn delete(&mut self, operand: Expr, position: u32) {
        let ast = self.ast;
        self.code.position = position;
        let (object, key) = match operand.kind {
            ExprKind::Member { object, name } => (object, Argument::Name(name)),
            ExprKind::Index { object, key } => (object, Argument::Expression(ast[key])),
            ExprKind::Variable { .. } => return self.code.load_boolean(false),
            ExprKind::Global(name) => {
                return self.runtime(RuntimeFunction::DeleteGlobal, &[Argument::Name(name)]);
            }
            ExprKind::Dynamic(name) => return self.delete_dynamic(name, position),
            ExprKind::Chain(inner) => {
                return self.chain(
                    |this| this.delete(ast[inner], position),
                    |this| this.code.load_boolean(true),
                );
            }
            ExprKind::SuperMember { this, key, .. } => {
                self.effect(ast[this]);
                self.effect(ast[key]);
                return self.throw_error(
                    RuntimeFunction::ThrowReferenceError,
                    "Unsupported reference to 'super'",
                );
            }
            _ => {
                self.effect(operand);
                return self.code.load_boolean(true);
            }
        };
        self.runtime(
            RuntimeFunction::DeleteProperty,
            &[Argument::Expression(ast[object]), key],
        );
    }
}
