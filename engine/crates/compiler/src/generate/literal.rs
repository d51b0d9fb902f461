//! Array, object and template literals.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Constant, DefineKind, Register, RuntimeFunction};
use tickscope_syntax::ast::{
    BinaryOp, Expr, ExprKind, Id, Key, Property, PropertyKind, TemplatePart, Variable,
};

use super::variable::Place;
use super::{Argument, Generator};
use crate::builder::SLOT;
use crate::header::text;

/// A literal is created with up to this many values from registers, and the rest are added singly.
const MAX_LISTED_VALUES: usize = 128;

pub(super) fn define_kind(kind: PropertyKind) -> i32 {
    (match kind {
        PropertyKind::Getter => DefineKind::Getter,
        PropertyKind::Setter => DefineKind::Setter,
        _ => DefineKind::Method,
    }) as i32
}

impl Generator<'_> {
    fn list_limit(&self) -> usize {
        if self.code.is_crowded() {
            0
        } else {
            MAX_LISTED_VALUES
        }
    }

    pub(super) fn template(&mut self, parts: &[Expr]) {
        let so_far = self.code.temporary();
        for (index, &part) in parts.iter().enumerate() {
            if let (ExprKind::String(_), 1..) = (part.kind, index) {
                self.scoped(|this| this.operate_on_accumulator(BinaryOp::Add, part, part.position));
                continue;
            }
            if index > 0 {
                self.code.store(so_far);
            }
            self.expression(part);
            if !matches!(part.kind, ExprKind::String(_) | ExprKind::Template(_)) {
                self.emit_at(part.position, ToString {});
            }
            if index > 0 {
                self.emit(Add {
                    left: so_far,
                    hint: 0,
                });
            }
        }
    }

    pub(super) fn template_object(&mut self, parts: &[TemplatePart]) {
        let parts = parts.iter().map(|part| {
            (
                part.cooked.map(|cooked| text(self.ast, cooked)),
                text(self.ast, part.raw),
            )
        });
        self.load_constant(Constant::TemplateObject(parts.collect()));
    }

    fn constant_elements(&self, items: &[Expr]) -> Option<Vec<Constant>> {
        let constant = |item: &Expr| match item.kind {
            ExprKind::Integer(value) => Some(Constant::Number(value.into())),
            ExprKind::Number(number) => Some(Constant::Number(self.ast[number])),
            ExprKind::String(name) => Some(Constant::String(text(self.ast, name))),
            _ => None,
        };
        items.iter().map(constant).collect()
    }

    pub(super) fn array(&mut self, items: &[Expr], position: u32) {
        if let Some(values) = self
            .constant_elements(items)
            .filter(|values| !values.is_empty())
        {
            let values = self.code.constant(Constant::Array(values));
            return self.emit_at(position, CreateConstantArray { values });
        }
        let plain = items
            .iter()
            .take_while(|item| !matches!(item.kind, ExprKind::Hole | ExprKind::Spread(_)));
        let (listed, rest) = items.split_at(plain.take(self.list_limit()).count());
        self.scoped(|this| {
            let values = this.argument_list(listed);
            this.emit_at(
                position,
                CreateArray {
                    values,
                    count: listed.len() as u32,
                    hint: 0,
                },
            );
        });
        if rest.is_empty() {
            return;
        }
        let array = self.code.spill();
        for &item in rest {
            match item.kind {
                ExprKind::Spread(iterable) => {
                    self.child(iterable);
                    self.emit_at(self.ast[iterable].position, AppendSpread { array });
                    continue;
                }
                ExprKind::Hole => self.emit(LdaUninitialized {}),
                _ => self.expression(item),
            }
            self.emit(AppendElement { array });
        }
        self.code.load(array);
    }

    pub(super) fn object(
        &mut self,
        properties: &[Property],
        home: Option<Id<Variable>>,
        position: u32,
    ) {
        // Methods capture their home object by value, so it must exist before they do.
        let home = home.filter(|&home| self.ast[home].used);
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for property in properties.iter().take(self.list_limit()) {
            let may_use_home =
                home.is_some() && matches!(property.value.kind, ExprKind::Function(_));
            match (property.kind, property.key) {
                (PropertyKind::Value, Key::Named(name))
                    if !may_use_home && !names.contains(&name) =>
                {
                    names.push(name)
                }
                _ => break,
            }
            values.push(property.value);
        }
        let keys = self.code.constant(Constant::Keys(
            names.iter().map(|&name| text(self.ast, name)).collect(),
        ));
        self.scoped(|this| {
            let values = this.argument_list(&values);
            this.emit_at(
                position,
                CreateObject {
                    keys,
                    values,
                    count: names.len() as u32,
                    slot: SLOT,
                },
            );
        });
        if names.len() == properties.len() {
            return;
        }
        let object = self.code.spill();
        self.places
            .extend(home.map(|home| (home, Place::Register(object))));
        for property in &properties[names.len()..] {
            self.scoped(|this| this.add_property(object, property));
        }
        self.code.load(object);
    }

    fn add_property(&mut self, object: Register, property: &Property) {
        let Property { kind, key, value } = *property;
        let (target, argument) = (Argument::Register(object), Argument::Expression(value));
        self.code.position = value.position;
        match kind {
            PropertyKind::Value => self.define_property(object, key, value, value.position),
            PropertyKind::Spread => {
                self.runtime(RuntimeFunction::CopyDataProperties, &[target, argument])
            }
            PropertyKind::Prototype => {
                self.runtime(RuntimeFunction::SetLiteralPrototype, &[target, argument])
            }
            PropertyKind::Getter | PropertyKind::Setter => {
                self.load_key(key);
                let arguments = [
                    target,
                    Argument::Accumulator,
                    argument,
                    Argument::Integer(define_kind(kind)),
                    Argument::Boolean(true),
                ];
                self.runtime(RuntimeFunction::DefineMethod, &arguments);
            }
        }
    }

    pub(super) fn load_key(&mut self, key: Key) {
        match key {
            Key::Named(name) => self.load_name(name),
            Key::Private(name) => self.expression(self.ast[name].symbol),
            Key::Computed(key) => self.computed_key(self.ast[key]),
        }
    }

    pub(super) fn computed_key(&mut self, key: Expr) {
        self.expression(key);
        if !matches!(key.kind, ExprKind::Integer(_) | ExprKind::String(_)) {
            self.emit_at(key.position, ToKey {});
        }
    }

    /// Defines a property of an object literal, or a field.
    pub(super) fn define_property(
        &mut self,
        object: Register,
        key: Key,
        value: Expr,
        position: u32,
    ) {
        if let Key::Named(name) = key {
            self.expression(value);
            let slot = self.named_slot(name);
            return self.emit_at(position, DefineNamed { object, slot });
        }
        self.load_key(key);
        let key = self.code.spill();
        match (value.kind, self.ast.anonymous_function(value)) {
            (_, None) => self.expression(value),
            (ExprKind::Class(class), _) => self.class(&self.ast[class], Some(key)),
            _ => {
                self.expression(value);
                let function = self.code.spill();
                self.runtime(
                    RuntimeFunction::SetFunctionName,
                    &[function, key].map(Argument::Register),
                );
                self.code.load(function);
            }
        }
        self.emit_at(
            position,
            DefineKeyed {
                object,
                key,
                slot: SLOT,
            },
        );
    }
}
