//! ClassDefinitionEvaluation.

use tickscope_bytecode::Instruction::CallMethod0;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::{Class, ClassMember};

use super::literal::define_kind;
use super::{Argument, Generator};
use crate::builder::SLOT;

impl Generator<'_> {
    /// `name` holds the computed key that an anonymous class is named after.
    pub(super) fn class(&mut self, class: &Class, name: Option<Register>) {
        let ast = self.ast;
        self.create_bindings(class.scope);
        let (constructor, heritage) = (self.code.temporary(), self.code.temporary());
        if let Some(value) = class.heritage {
            self.expression_into(value, heritage);
        }
        for pair in ast[class.brands].chunks_exact(2) {
            self.load_variable(pair[1], false);
            self.write_variable(pair[0]);
        }
        self.closure(class.constructor);
        self.code.store(constructor);
        self.write_variable(class.static_home);
        if let Some(name) = name {
            self.runtime(
                RuntimeFunction::SetFunctionName,
                &[constructor, name].map(Argument::Register),
            );
        }
        self.code.position = class
            .heritage
            .map_or(ast[class.constructor].start, |value| value.position);
        self.runtime_with_list(
            RuntimeFunction::MakeClass,
            constructor,
            1 + usize::from(class.heritage.is_some()),
        );
        let prototype = self.code.spill();
        self.write_variable(class.home);
        self.class_members(&ast[class.members], constructor, prototype);
        if let Some((variable, function)) = class.instance_initializer {
            self.closure(function);
            self.write_variable(variable);
        }
        if let Some(binding) = class.binding {
            self.code.load(constructor);
            self.write_variable(binding);
        }
        if let Some(function) = class.static_initializer {
            self.closure(function);
            let callee = self.code.spill();
            self.emit_at(
                ast[function].start,
                CallMethod0 {
                    callee,
                    receiver: constructor,
                    slot: SLOT,
                },
            );
        }
        self.code.load(constructor);
    }

    fn class_members(
        &mut self,
        members: &[ClassMember],
        constructor: Register,
        prototype: Register,
    ) {
        // The arguments of `DefineMethod`. Those that the last method left are not set again.
        let first = self.code.temporaries(5);
        let [object, name, method, accessor, enumerable] =
            [0, 1, 2, 3, 4].map(|index| first.plus(index));
        let mut previous = None;
        self.code.load_boolean(false);
        self.code.store(enumerable);
        for &member in members {
            match member {
                ClassMember::Method {
                    kind,
                    is_static,
                    key,
                    function,
                } => {
                    if previous.replace((kind, is_static)) != Some((kind, is_static)) {
                        self.code
                            .copy(if is_static { constructor } else { prototype }, object);
                        self.code.load_integer(define_kind(kind));
                        self.code.store(accessor);
                    }
                    self.load_key(key);
                    self.code.store(name);
                    self.closure(function);
                    self.code.store(method);
                    self.runtime_with_list(RuntimeFunction::DefineMethod, first, 5);
                }
                ClassMember::PrivateMethod { variable, function } => {
                    self.closure(function);
                    self.write_variable(variable);
                }
                ClassMember::FieldKey { variable, key } => {
                    self.computed_key(key);
                    self.write_variable(variable);
                }
            }
        }
    }
}
