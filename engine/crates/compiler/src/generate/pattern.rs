//! Giving values to the targets of declarations and assignments, with destructuring.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::{Binding, Expr, ExprKind, Key, Property, PropertyKind};

use super::control::OpenIterator;
use super::variable::Operand;
use super::{Argument, Generator};
use crate::builder::{SLOT, When};

impl Generator<'_> {
    pub(super) fn declare(&mut self, binding: Binding, target: Expr, value: Expr) {
        match target.kind {
            ExprKind::Object { properties, .. } => {
                let source = self.operand(value);
                self.object_pattern(&self.ast[properties], source, binding, target.position);
            }
            _ => self.bind_element(target, binding, |this| this.expression(value)),
        }
    }

    /// Evaluates the target's reference, then `load`, then any default, and stores the value.
    pub(super) fn bind_element(
        &mut self,
        element: Expr,
        binding: Binding,
        load: impl FnOnce(&mut Self),
    ) {
        let ast = self.ast;
        let (target, default) = match element.kind {
            ExprKind::Default { target, value } => (ast[target], Some(ast[value])),
            _ => (element, None),
        };
        let is_pattern = matches!(target.kind, ExprKind::Array(_) | ExprKind::Object { .. });
        let reference = (binding == Binding::Assign && !is_pattern).then(|| self.reference(target));
        load(self);
        if let Some(default) = default {
            let given = self.code.label();
            self.code.jump_if(When::NotUndefined, given);
            self.expression(default);
            self.code.bind(given);
        }
        match reference {
            Some(reference) => self.store_reference(reference, target.position),
            None => self.bind_accumulator(target, binding),
        }
    }

    fn bind_accumulator(&mut self, target: Expr, binding: Binding) {
        let ast = self.ast;
        match target.kind {
            ExprKind::Array(elements) => {
                self.array_pattern(&ast[elements], binding, target.position)
            }
            ExprKind::Object { properties, .. } => {
                let source = self.code.spill();
                self.object_pattern(&ast[properties], source.into(), binding, target.position);
            }
            ExprKind::Variable { variable, .. } => self.write_variable(variable),
            ExprKind::Global(name) => {
                self.runtime(
                    RuntimeFunction::InitializeGlobalLexical,
                    &[Argument::Name(name), Argument::Accumulator],
                );
            }
            _ => unreachable!("{target:?} declares nothing"),
        }
    }

    /// Whether giving a value to `element` runs no code and cannot throw.
    fn is_inert(&self, element: Expr, binding: Binding) -> bool {
        match element.kind {
            ExprKind::Hole => true,
            ExprKind::Variable { variable, checked } => {
                binding != Binding::Assign || !checked && self.ast[variable].kind.is_mutable()
            }
            _ => false,
        }
    }

    fn object_pattern(
        &mut self,
        properties: &[Property],
        source: Operand,
        binding: Binding,
        position: u32,
    ) {
        // A first load with nothing to evaluate before it throws on a nullish source by itself.
        let starts_with_load = properties.first().is_some_and(|first| {
            first.kind == PropertyKind::Value
                && matches!(first.key, Key::Named(_))
                && (binding != Binding::Assign || self.is_inert(first.value, binding))
        });
        if !starts_with_load {
            let source = self.register(source);
            self.code.position = position;
            self.runtime(
                RuntimeFunction::RequireCoercible,
                &[Argument::Register(source)],
            );
        }
        // With a rest element: the arguments of `CopyDataProperties`, which end in the other keys.
        let has_rest = properties
            .last()
            .is_some_and(|last| last.kind == PropertyKind::Spread);
        let list = has_rest.then(|| self.code.temporaries(properties.len() + 1));
        for (property, index) in properties.iter().zip(2..) {
            self.scoped(|this| match (property.kind, list) {
                (PropertyKind::Spread, Some(list)) => {
                    this.bind_element(property.value, binding, |this| {
                        this.copy_rest(source, list, properties.len() + 1)
                    });
                }
                _ => {
                    this.bind_property(property, source, binding, list.map(|list| list.plus(index)))
                }
            });
        }
    }

    fn bind_property(
        &mut self,
        property: &Property,
        source: Operand,
        binding: Binding,
        kept_key: Option<Register>,
    ) {
        let key = kept_key.unwrap_or_else(|| self.code.temporary());
        if kept_key.is_some() || !matches!(property.key, Key::Named(_)) {
            self.load_key(property.key);
            self.code.store(key);
        }
        self.bind_element(property.value, binding, |this| {
            let object = this.register(source);
            let load = match property.key {
                Key::Named(name) => GetNamed {
                    object,
                    slot: this.named_slot(name),
                },
                _ => GetKeyedBy {
                    object,
                    key,
                    slot: SLOT,
                },
            };
            this.emit_at(property.value.position, load);
        });
    }

    fn copy_rest(&mut self, source: Operand, list: Register, count: usize) {
        self.object(&[], None, self.code.position);
        self.code.store(list);
        let source = self.register(source);
        self.code.copy(source, list.plus(1));
        self.runtime_with_list(RuntimeFunction::CopyDataProperties, list, count);
        self.code.load(list);
    }

    /// Destructures the accumulator.
    fn array_pattern(&mut self, elements: &[Expr], binding: Binding, position: u32) {
        let iterator = self.code.temporaries(2);
        self.emit_at(position, GetIterator { iterator, hint: 0 });
        if elements
            .iter()
            .all(|&element| self.is_inert(element, binding))
        {
            return self.inert_array_pattern(elements, iterator);
        }
        self.code.load_boolean(false);
        let finished = self.code.spill();
        let open = OpenIterator {
            iterator,
            finished: Some(finished),
            is_async: false,
        };
        let handler = self.guard_iterator(open, |this| {
            for &element in elements {
                this.scoped(|this| match element.kind {
                    ExprKind::Hole => this.next_element(iterator, finished),
                    ExprKind::Spread(target) => {
                        this.bind_element(this.ast[target], binding, |this| {
                            this.remaining_elements(iterator, finished)
                        })
                    }
                    _ => this.bind_element(element, binding, |this| {
                        this.next_element(iterator, finished)
                    }),
                });
            }
        });
        let done = self.code.label();
        self.close_iterator(open);
        self.code.jump(done);
        self.abort_iterator(open, handler);
        self.code.bind(done);
    }

    /// With nothing to throw between the steps, no handler and no flag are needed.
    fn inert_array_pattern(&mut self, elements: &[Expr], iterator: Register) {
        let write = |this: &mut Self, element: &Expr| {
            if let ExprKind::Variable { variable, .. } = element.kind {
                this.write_variable(variable);
            }
        };
        let exhausted: Vec<_> = elements.iter().map(|_| self.code.label()).collect();
        for (element, label) in elements.iter().zip(&exhausted) {
            self.emit(IteratorStep {
                iterator,
                done: label.operand(),
                hint: 0,
            });
            write(self, element);
        }
        let done = self.code.label();
        self.emit(IteratorClose { iterator });
        self.code.jump(done);
        for (element, &label) in elements.iter().zip(&exhausted) {
            self.code.bind(label);
            self.code.load_undefined();
            write(self, element);
        }
        self.code.bind(done);
    }

    fn set_flag(&mut self, flag: Register, value: bool) {
        self.code.load_boolean(value);
        self.code.store(flag);
    }

    /// `finished` is set during a step, because an iterator that throws is not closed.
    fn next_element(&mut self, iterator: Register, finished: Register) {
        let (value, exhausted) = (self.code.temporary(), self.code.label());
        self.code.load_undefined();
        self.code.store(value);
        self.code.load(finished);
        self.code.jump_if(When::Truthy, exhausted);
        self.set_flag(finished, true);
        self.emit(IteratorStep {
            iterator,
            done: exhausted.operand(),
            hint: 0,
        });
        self.code.store(value);
        self.set_flag(finished, false);
        self.code.bind(exhausted);
        self.code.load(value);
    }

    fn remaining_elements(&mut self, iterator: Register, finished: Register) {
        self.array(&[], self.code.position);
        let (array, exhausted) = (self.code.spill(), self.code.label());
        self.code.load(finished);
        self.code.jump_if(When::Truthy, exhausted);
        self.set_flag(finished, true);
        let header = self.code.loop_header();
        self.emit(IteratorStep {
            iterator,
            done: exhausted.operand(),
            hint: 0,
        });
        self.emit(AppendElement { array });
        self.code.jump_back(header);
        self.code.bind(exhausted);
        self.code.load(array);
    }
}
