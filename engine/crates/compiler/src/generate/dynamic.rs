//! Names that `with` or `eval` may supply at run time, and direct `eval` itself.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Constant, EvalSite, Register, RuntimeFunction, TypeName};
use tickscope_syntax::ast::{DynamicName, EvalCall, Expr, FunctionKind, Id, Name, VariableKind};

use super::{Argument, Generator, has_spread};
use crate::builder::{SLOT, When};

/// The result of ResolveBinding.
#[derive(Clone, Copy)]
pub(super) struct DynamicBinding {
    name: Name,
    fallback: Expr,
    /// The object that has the name, or undefined if the fallback applies.
    holder: Register,
    /// The holder if it is a `with` object, and otherwise undefined.
    pub(super) receiver: Register,
}

impl Generator<'_> {
    pub(super) fn resolve_dynamic(&mut self, id: Id<DynamicName>, position: u32) -> DynamicBinding {
        let DynamicName {
            name,
            objects,
            fallback,
        } = self.ast[id];
        let (receiver, holder, key) = (
            self.code.temporary(),
            self.code.temporary(),
            self.code.temporary(),
        );
        let (found_with, found) = (self.code.label(), self.code.label());
        self.code.position = position;
        self.code.load_undefined();
        self.code.store(receiver);
        self.load_name(name);
        self.code.store(key);
        for &object in &self.ast[objects] {
            self.load_variable(object, false);
            self.code.store(holder);
            self.runtime_with_list(RuntimeFunction::HasWithBinding, holder, 2);
            let is_with = self.ast[object].kind == VariableKind::WithObject;
            self.code
                .jump_if(When::Truthy, if is_with { found_with } else { found });
        }
        self.code.copy(receiver, holder);
        self.code.bind(found_with);
        self.code.copy(holder, receiver);
        self.code.bind(found);
        DynamicBinding {
            name,
            fallback: Expr {
                position,
                ..fallback
            },
            holder,
            receiver,
        }
    }

    fn through_binding(
        &mut self,
        binding: DynamicBinding,
        on_holder: impl FnOnce(&mut Self),
        on_fallback: impl FnOnce(&mut Self),
    ) {
        let (fallback, done) = (self.code.label(), self.code.label());
        self.code.load(binding.holder);
        self.code.jump_if(When::Undefined, fallback);
        on_holder(self);
        self.code.jump(done);
        self.code.bind(fallback);
        on_fallback(self);
        self.code.bind(done);
    }

    fn test_has(&mut self, object: Register, name: Name) {
        self.load_name(name);
        let key = self.code.spill();
        self.code.load(object);
        self.emit(TestIn { key, slot: SLOT });
    }

    /// The name may have gone from the holder since it was resolved, which strict code is told of.
    fn require_still_bound(&mut self, binding: DynamicBinding) {
        let bound = self.code.label();
        self.test_has(binding.holder, binding.name);
        if self.function.strict {
            self.code.jump_if(When::Truthy, bound);
            let message = format!("{} is not defined", self.ast.names.text(binding.name));
            self.throw_error(RuntimeFunction::ThrowReferenceError, &message);
        }
        self.code.bind(bound);
    }

    pub(super) fn load_dynamic(
        &mut self,
        binding: DynamicBinding,
        load_fallback: fn(&mut Self, Expr),
    ) {
        let on_holder = |this: &mut Self| {
            this.require_still_bound(binding);
            let slot = this.named_slot(binding.name);
            this.emit(GetNamed {
                object: binding.holder,
                slot,
            });
        };
        self.through_binding(binding, on_holder, |this| {
            load_fallback(this, binding.fallback)
        });
    }

    pub(super) fn store_dynamic(&mut self, binding: DynamicBinding) {
        let value = self.code.spill();
        let on_holder = |this: &mut Self| {
            this.require_still_bound(binding);
            this.code.load(value);
            let slot = this.named_slot(binding.name);
            this.emit(SetNamed {
                object: binding.holder,
                slot,
            });
        };
        self.through_binding(binding, on_holder, |this| {
            let reference = this.reference(binding.fallback);
            this.code.load(value);
            this.store_reference(reference, binding.fallback.position);
        });
    }

    pub(super) fn delete_dynamic(&mut self, name: Id<DynamicName>, position: u32) {
        let binding = self.resolve_dynamic(name, position);
        let arguments = [
            Argument::Register(binding.holder),
            Argument::Name(binding.name),
        ];
        let on_holder = |this: &mut Self| this.runtime(RuntimeFunction::DeleteProperty, &arguments);
        self.through_binding(binding, on_holder, |this| {
            this.delete(binding.fallback, position)
        });
    }

    /// Adds the new variables of a sloppy `eval` to its caller's object for them.
    pub(super) fn declare_in_eval_object(&mut self) {
        let ast = self.ast;
        let Some(variable) = ast
            .declaration_object
            .filter(|_| self.function.kind == FunctionKind::Eval)
        else {
            return;
        };
        self.load_variable(variable, false);
        let object = self.code.spill();
        for declaration in &ast.declarations {
            let exists = self.code.label();
            self.scoped(|this| this.test_has(object, declaration.name));
            self.code.jump_if(When::Truthy, exists);
            self.code.load_undefined();
            let slot = self.named_slot(declaration.name);
            self.emit(DefineNamed { object, slot });
            self.code.bind(exists);
        }
    }

    pub(super) fn eval_call(&mut self, call: &EvalCall, position: u32) {
        let arguments = &self.ast[call.arguments];
        let (callee, receiver) = self.callee(call.callee);
        let list = (!has_spread(arguments)).then(|| self.argument_list(arguments));
        let first = list.unwrap_or_else(|| {
            self.array(arguments, position);
            self.code.spill()
        });
        let (ordinary, done) = (self.code.label(), self.code.label());
        let callee = self.register(callee);
        self.code.position = position;
        self.runtime(RuntimeFunction::IsEval, &[Argument::Register(callee)]);
        self.code.jump_if(When::Falsy, ordinary);
        match list {
            Some(_) if arguments.is_empty() => self.code.load_undefined(),
            Some(_) => self.code.load(first),
            None => {
                self.code.load_integer(0);
                self.emit(GetKeyed {
                    object: first,
                    slot: SLOT,
                });
            }
        }
        self.evaluate_string(call);
        self.code.jump(done);
        self.code.bind(ordinary);
        let receiver = self.receiver_register(receiver);
        if list.is_some() {
            self.emit(CallMethod {
                callee,
                receiver,
                arguments: first,
                count: arguments.len() as u32,
                slot: SLOT,
            });
        } else {
            self.code.load(first);
            self.emit(CallWithArray { callee, receiver });
        }
        self.code.bind(done);
    }

    /// PerformEval, of the accumulator.
    fn evaluate_string(&mut self, call: &EvalCall) {
        let (result, done) = (self.code.spill(), self.code.label());
        self.emit(TestTypeOf {
            name: TypeName::String as u8,
        });
        self.code.jump_if(When::Falsy, done);
        self.code.load(result);
        let site = EvalSite {
            scope: call.scopes.to_bytes(),
            captures: self.capture_sources(call.captures),
        };
        let site = self.code.constant(Constant::EvalSite(Box::new(site)));
        self.emit(CreateEvalClosure { site });
        self.code.store(result);
        self.emit(Call0 {
            callee: result,
            slot: SLOT,
        });
        self.code.store(result);
        self.code.bind(done);
        self.code.load(result);
    }
}
