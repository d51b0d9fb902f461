//! Calls, `new` and `super(…)`.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::{Expr, ExprKind, StmtKind, SuperCall};

use super::variable::Operand;
use super::{Generator, has_spread};
use crate::builder::SLOT;

/// More arguments than this are passed in an array, so that they need no registers.
const MAX_LISTED_ARGUMENTS: usize = 1024;

fn needs_array(arguments: &[Expr]) -> bool {
    arguments.len() > MAX_LISTED_ARGUMENTS || has_spread(arguments)
}

impl Generator<'_> {
    /// The function, and the receiver unless it is undefined.
    pub(super) fn callee(&mut self, callee: Expr) -> (Operand, Option<Operand>) {
        match callee.kind {
            ExprKind::Dynamic(_)
            | ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::SuperMember { .. } => {
                let reference = self.reference(callee);
                self.load_reference(reference, callee.position);
                (self.code.spill().into(), reference.receiver())
            }
            ExprKind::Optional(inner) => {
                let (function, receiver) = self.callee(self.ast[inner]);
                let register = self.register(function);
                self.code.load(register);
                self.leave_chain_if_nullish();
                (function, receiver)
            }
            ExprKind::Chain(inner) => self.parenthesized_chain(self.ast[inner]),
            _ => (self.operand(callee), None),
        }
    }

    /// `(a?.b)()` keeps its receiver.
    fn parenthesized_chain(&mut self, links: Expr) -> (Operand, Option<Operand>) {
        let (function, receiver) = (self.code.temporary(), self.code.temporary());
        let evaluate = |this: &mut Self| {
            let found = this.callee(links);
            let found = (this.register(found.0), this.receiver_register(found.1));
            this.code.copy(found.0, function);
            this.code.copy(found.1, receiver);
        };
        self.chain(evaluate, |this| {
            this.code.load_undefined();
            this.code.store(function);
            this.code.store(receiver);
        });
        (function.into(), Some(receiver.into()))
    }

    pub(super) fn receiver_register(&mut self, receiver: Option<Operand>) -> Register {
        match receiver {
            Some(receiver) => self.register(receiver),
            None => {
                self.code.load_undefined();
                self.code.spill()
            }
        }
    }

    /// Evaluates `values` into adjacent registers, and returns the first.
    pub(super) fn argument_list(&mut self, values: &[Expr]) -> Register {
        if let [only] = *values
            && let Some(register) = self.plain_register(only)
        {
            return register;
        }
        let first = self.code.temporaries(values.len());
        for (&value, index) in values.iter().zip(0..) {
            self.expression_into(value, first.plus(index));
        }
        first
    }

    pub(super) fn call(&mut self, callee: Expr, arguments: &[Expr], position: u32) {
        let (callee, receiver) = self.callee(callee);
        let slot = SLOT;
        if needs_array(arguments) {
            let receiver = receiver.unwrap_or_else(|| self.receiver_register(None).into());
            self.array(arguments, position);
            let (callee, receiver) = (self.register(callee), self.register(receiver));
            return self.emit_at(position, CallWithArray { callee, receiver });
        }
        let count = arguments.len() as u32;
        if count + u32::from(receiver.is_some()) > 3 {
            let (arguments, callee) = (self.argument_list(arguments), self.register(callee));
            let instruction = match receiver {
                Some(receiver) => CallMethod {
                    callee,
                    receiver: self.register(receiver),
                    arguments,
                    count,
                    slot,
                },
                None => Call {
                    callee,
                    arguments,
                    count,
                    slot,
                },
            };
            return self.emit_at(position, instruction);
        }
        let mut operands = [callee; 3];
        for (operand, &argument) in operands.iter_mut().zip(arguments) {
            *operand = self.operand(argument);
        }
        let [first, second, third] = operands.map(|operand| self.register(operand));
        let callee = self.register(callee);
        let instruction = match (receiver.map(|receiver| self.register(receiver)), count) {
            (None, 0) => Call0 { callee, slot },
            (None, 1) => Call1 {
                callee,
                first,
                slot,
            },
            (None, 2) => Call2 {
                callee,
                first,
                second,
                slot,
            },
            (None, _) => Call3 {
                callee,
                first,
                second,
                third,
                slot,
            },
            (Some(receiver), 0) => CallMethod0 {
                callee,
                receiver,
                slot,
            },
            (Some(receiver), 1) => CallMethod1 {
                callee,
                receiver,
                first,
                slot,
            },
            (Some(receiver), _) => CallMethod2 {
                callee,
                receiver,
                first,
                second,
                slot,
            },
        };
        self.emit_at(position, instruction);
    }

    pub(super) fn construct(&mut self, callee: Expr, arguments: &[Expr], position: u32) {
        let callee = self.operand(callee);
        if needs_array(arguments) {
            self.array(arguments, position);
            let callee = self.register(callee);
            return self.emit_at(
                position,
                ConstructWithArray {
                    callee,
                    new_target: callee,
                },
            );
        }
        let count = arguments.len() as u32;
        let (arguments, callee) = (self.argument_list(arguments), self.register(callee));
        self.emit_at(
            position,
            Construct {
                callee,
                arguments,
                count,
                slot: SLOT,
            },
        );
    }

    /// The whole of an implicit constructor, whose body is `return super()`.
    pub(super) fn forward_to_super(&mut self, arguments: Register) {
        let ast = self.ast;
        if let [statement] = ast[self.function.body]
            && let StmtKind::Return(Some(value)) = statement.kind
            && let ExprKind::SuperCall(call) = ast[value].kind
        {
            self.super_call(&ast[call], Some(arguments), statement.position);
            self.emit(Return {});
        }
    }

    /// `forwarded` is an array to pass in place of the call's own arguments.
    pub(super) fn super_call(
        &mut self,
        call: &SuperCall,
        forwarded: Option<Register>,
        position: u32,
    ) {
        let arguments = &self.ast[call.arguments];
        self.expression(call.constructor);
        self.emit(GetPrototype {});
        let callee = self.code.spill();
        if forwarded.is_some() || needs_array(arguments) {
            let new_target = self.operand(call.new_target);
            match forwarded {
                Some(array) => self.code.load(array),
                None => self.array(arguments, position),
            }
            let new_target = self.register(new_target);
            self.emit_at(position, ConstructWithArray { callee, new_target });
        } else {
            let (count, arguments) = (arguments.len() as u32, self.argument_list(arguments));
            self.expression(call.new_target);
            self.emit_at(
                position,
                ConstructSuper {
                    callee,
                    arguments,
                    count,
                    slot: SLOT,
                },
            );
        }
        let instance = self.code.spill();
        self.bind_this(call, instance);
        self.code.load(instance);
    }

    /// BindThisValue, and then the fields.
    fn bind_this(&mut self, call: &SuperCall, instance: Register) {
        let ExprKind::Variable { variable, .. } = call.this.kind else {
            return;
        };
        let may_be_bound = std::mem::replace(&mut self.has_called_super, true)
            || self.ast[variable].in_cell
            || self.is_in_loop();
        if may_be_bound {
            let (bound, unbound) = (self.code.label(), self.code.label());
            self.load_variable(variable, false);
            self.emit(JumpIfObject {
                offset: bound.operand(),
            });
            self.code.jump(unbound);
            self.code.bind(bound);
            self.throw_error(
                RuntimeFunction::ThrowReferenceError,
                "Super constructor may only be called once",
            );
            self.code.bind(unbound);
        }
        self.code.load(instance);
        self.write_variable(variable);
        if let Some(initializer) = call.initializer {
            self.initialize_fields(
                initializer,
                Expr {
                    kind: ExprKind::Variable {
                        variable,
                        checked: false,
                    },
                    ..call.this
                },
            );
        }
    }
}
