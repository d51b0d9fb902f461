//! References, and the operators that assign through them.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::{
    BinaryOp, Binding, Expr, ExprKind, Id, LogicalOp, Name, PrivateName, Variable,
};

use super::dynamic::DynamicBinding;
use super::expression::short_circuits;

use super::variable::Operand;
use super::{Argument, Generator};
use crate::builder::{SLOT, When};

/// Something to load from or store to, with its parts evaluated.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    Variable {
        variable: Id<Variable>,
        checked: bool,
    },
    Global(Name),
    Dynamic(DynamicBinding),
    Named {
        object: Operand,
        name: Name,
    },
    Keyed {
        object: Operand,
        key: Operand,
    },
    Private {
        object: Operand,
        name: Id<PrivateName>,
    },
    Super {
        receiver: Operand,
        start: Register,
        key: Operand,
    },
}

impl Reference {
    /// The `this` of a call through it.
    pub(super) fn receiver(self) -> Option<Operand> {
        match self {
            Self::Variable { .. } | Self::Global(_) => None,
            Self::Dynamic(binding) => Some(binding.receiver.into()),
            Self::Named { object, .. }
            | Self::Keyed { object, .. }
            | Self::Private { object, .. } => Some(object),
            Self::Super { receiver, .. } => Some(receiver),
        }
    }
}

impl Generator<'_> {
    pub(super) fn reference(&mut self, expr: Expr) -> Reference {
        let ast = self.ast;
        match expr.kind {
            ExprKind::Variable { variable, checked } => Reference::Variable { variable, checked },
            ExprKind::Global(name) => Reference::Global(name),
            ExprKind::Dynamic(name) => {
                Reference::Dynamic(self.resolve_dynamic(name, expr.position))
            }
            ExprKind::Member { object, name } => Reference::Named {
                object: self.operand(ast[object]),
                name,
            },
            ExprKind::Index { object, key } => Reference::Keyed {
                object: self.operand(ast[object]),
                key: self.operand(ast[key]),
            },
            ExprKind::PrivateMember { object, name } => Reference::Private {
                object: self.operand(ast[object]),
                name,
            },
            ExprKind::SuperMember { this, home, key } => {
                let (receiver, key) = (self.operand(ast[this]), self.operand(ast[key]));
                self.child(home);
                self.emit(GetPrototype {});
                Reference::Super {
                    receiver,
                    start: self.code.spill(),
                    key,
                }
            }
            _ => unreachable!("{expr:?} is no reference"),
        }
    }

    /// A reference to load from and then store to, so its key is converted only once.
    fn update_reference(&mut self, expr: Expr) -> Reference {
        let reference = self.reference(expr);
        let may_be_object = matches!(expr.kind, ExprKind::Index { key, .. } | ExprKind::SuperMember { key, .. } if !self.ast.is_primitive(self.ast[key]));
        self.code.position = expr.position;
        match reference {
            Reference::Keyed { object, key } if may_be_object => Reference::Keyed {
                object,
                key: self.converted_key(object, key),
            },
            Reference::Super {
                receiver,
                start,
                key,
            } if may_be_object => Reference::Super {
                receiver,
                start,
                key: self.converted_key(start.into(), key),
            },
            _ => reference,
        }
    }

    /// A nullish object must throw before the key's conversion runs any code, so its key is left as it is.
    fn converted_key(&mut self, object: Operand, key: Operand) -> Operand {
        let (object, key) = (self.register(object), self.register(key));
        let (is_object, done) = (self.code.label(), self.code.label());
        self.code.load(key);
        let converted = self.code.spill();
        self.emit(JumpIfObject {
            offset: is_object.operand(),
        });
        self.code.jump(done);
        self.code.bind(is_object);
        self.code.load(object);
        self.code.jump_if(When::Nullish, done);
        self.code.load(converted);
        self.emit(ToKey {});
        self.code.store(converted);
        self.code.bind(done);
        converted.into()
    }

    /// GetValue.
    pub(super) fn load_reference(&mut self, reference: Reference, position: u32) {
        if !matches!(reference, Reference::Variable { checked: false, .. }) {
            self.code.position = position;
        }
        let instruction = match reference {
            Reference::Variable { variable, checked } => {
                return self.load_variable(variable, checked);
            }
            Reference::Dynamic(binding) => return self.load_dynamic(binding, Self::expression),
            Reference::Private { object, name } => {
                return self.load_private(object, &self.ast[name]);
            }
            Reference::Global(name) => LdaGlobal {
                slot: self.named_slot(name),
            },
            Reference::Named { object, name } => GetNamed {
                object: self.register(object),
                slot: self.named_slot(name),
            },
            Reference::Keyed { object, key } => GetKeyedBy {
                object: self.register(object),
                key: self.register(key),
                slot: SLOT,
            },
            Reference::Super {
                receiver,
                start,
                key,
            } => {
                let key = self.register(key);
                self.code.load(key);
                GetSuper {
                    start,
                    receiver: self.register(receiver),
                    slot: SLOT,
                }
            }
        };
        self.emit(instruction);
    }

    /// PutValue, of the accumulator, which keeps its value.
    pub(super) fn store_reference(&mut self, reference: Reference, position: u32) {
        if !matches!(reference, Reference::Variable { variable, checked: false } if self.ast[variable].kind.is_mutable())
        {
            self.code.position = position;
        }
        let instruction = match reference {
            Reference::Variable { variable, checked } => {
                return self.assign_variable(variable, checked);
            }
            Reference::Dynamic(binding) => return self.store_dynamic(binding),
            Reference::Private { object, name } => {
                return self.store_private(object, &self.ast[name]);
            }
            Reference::Global(name) => StaGlobal {
                slot: self.named_slot(name),
            },
            Reference::Named { object, name } => SetNamed {
                object: self.register(object),
                slot: self.named_slot(name),
            },
            Reference::Keyed { object, key } => SetKeyed {
                object: self.register(object),
                key: self.register(key),
                slot: SLOT,
            },
            Reference::Super {
                receiver,
                start,
                key,
            } => {
                let [start, key, receiver] =
                    [start, self.register(key), self.register(receiver)].map(Argument::Register);
                return self.runtime(
                    RuntimeFunction::SetSuper,
                    &[start, key, Argument::Accumulator, receiver],
                );
            }
        };
        self.emit(instruction);
    }

    /// Loads a private field, or checks the brand that stands for a private method or accessor.
    fn get_private(&mut self, object: Register, name: &PrivateName) {
        let position = self.code.position;
        self.expression(name.symbol);
        self.emit_at(position, GetPrivate { object, slot: SLOT });
    }

    fn refuse_private(&mut self, name: &PrivateName, reason: &str) {
        let message = format!("'{}' {reason}", self.ast.names.text(name.name));
        self.throw_error(RuntimeFunction::ThrowTypeError, &message);
    }

    fn load_private(&mut self, object: Operand, name: &PrivateName) {
        let receiver = self.register(object);
        self.get_private(receiver, name);
        if let Some(method) = name.method {
            self.expression(method);
        } else if let Some(getter) = name.getter {
            self.expression(getter);
            let callee = self.code.spill();
            self.emit(CallMethod0 {
                callee,
                receiver,
                slot: SLOT,
            });
        } else if !name.is_field() {
            self.refuse_private(name, "was defined without a getter");
        }
    }

    fn store_private(&mut self, object: Operand, name: &PrivateName) {
        let (object, value) = (self.register(object), self.code.spill());
        if name.is_field() {
            self.expression(name.symbol);
            let key = self.code.spill();
            self.code.load(value);
            return self.emit(SetPrivate {
                object,
                key,
                slot: SLOT,
            });
        }
        self.get_private(object, name);
        match name.setter {
            Some(setter) => {
                self.expression(setter);
                let callee = self.code.spill();
                self.emit(CallMethod1 {
                    callee,
                    receiver: object,
                    first: value,
                    slot: SLOT,
                });
                self.code.load(value);
            }
            None if name.method.is_some() => {
                self.refuse_private(name, "is a method, and not writable")
            }
            None => self.refuse_private(name, "was defined without a setter"),
        }
    }

    pub(super) fn assign(&mut self, target: Expr, value: Expr, position: u32) {
        match target.kind {
            ExprKind::Array(_) | ExprKind::Object { .. } => {
                self.expression(value);
                let result = self.code.spill();
                self.bind_element(target, Binding::Assign, |_| {});
                self.code.load(result);
            }
            // With the key's register loaded first, the value need not wait in one.
            ExprKind::PrivateMember { object, name } if self.ast[name].is_field() => {
                let (object, key) = (
                    self.operand(self.ast[object]),
                    self.operand(self.ast[name].symbol),
                );
                self.expression(value);
                let (object, key) = (self.register(object), self.register(key));
                self.emit_at(
                    position,
                    SetPrivate {
                        object,
                        key,
                        slot: SLOT,
                    },
                );
            }
            _ => {
                let reference = self.reference(target);
                self.expression(value);
                self.store_reference(reference, position);
            }
        }
    }

    pub(super) fn compound_assign(
        &mut self,
        op: BinaryOp,
        target: Expr,
        value: Expr,
        position: u32,
    ) {
        if let ExprKind::Variable { variable, .. } = target.kind {
            self.operation(op, target, value, position);
            return self.assign_variable(variable, false);
        }
        let reference = self.update_reference(target);
        self.load_reference(reference, target.position);
        self.operate_on_accumulator(op, value, position);
        self.store_reference(reference, position);
    }

    pub(super) fn logical_assign(
        &mut self,
        op: LogicalOp,
        target: Expr,
        value: Expr,
        position: u32,
    ) {
        let (reference, done) = (self.update_reference(target), self.code.label());
        self.load_reference(reference, target.position);
        self.code.jump_if(short_circuits(op), done);
        self.expression(value);
        self.store_reference(reference, position);
        self.code.bind(done);
    }

    pub(super) fn update(&mut self, target: Expr, increment: bool, prefix: bool, position: u32) {
        match self.assignable_register(target) {
            Some(target) if prefix => {
                self.note_assignment(target);
                self.emit_at(
                    position,
                    if increment {
                        IncReg { target, hint: 0 }
                    } else {
                        DecReg { target, hint: 0 }
                    },
                );
            }
            Some(target) => {
                let old = self.postfix_update(target, increment, position);
                self.code.load(old);
            }
            None => {
                let mut reference = self.update_reference(target);
                self.load_reference(reference, target.position);
                if let Reference::Variable { checked, .. } = &mut reference {
                    *checked = false;
                }
                let old = self.step_accumulator(increment, !prefix, position);
                self.store_reference(reference, position);
                if let Some(old) = old {
                    self.code.load(old);
                }
            }
        }
    }

    /// Returns the temporary that has the old value.
    pub(super) fn postfix_update(
        &mut self,
        target: Register,
        increment: bool,
        position: u32,
    ) -> Register {
        self.code.load(target);
        self.emit_at(position, ToNumeric { hint: 0 });
        let old = self.code.spill();
        self.step_accumulator(increment, false, position);
        self.note_assignment(target);
        self.code.store(target);
        old
    }

    /// Adds or takes one, first keeping the old value in a temporary if asked to.
    fn step_accumulator(
        &mut self,
        increment: bool,
        keep_old: bool,
        position: u32,
    ) -> Option<Register> {
        self.code.position = position;
        let old = keep_old.then(|| {
            self.emit(ToNumeric { hint: 0 });
            self.code.spill()
        });
        self.emit(if increment {
            Inc { hint: 0 }
        } else {
            Dec { hint: 0 }
        });
        old
    }
}
