//! Strings, numbers, templates and object literals.

use oxc_ast::ast as js;
use oxc_span::{GetSpan, Span};

use super::Converter;
use crate::ast::*;

const REPLACEMENT: u16 = 0xFFFD;

fn may_be_index(text: &str) -> bool {
    (1..=10).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'a> Converter<'a> {
    pub(super) fn string(&mut self, literal: &js::StringLiteral<'a>) -> Name {
        self.check_string(literal);
        self.text_value(
            literal.value.as_str(),
            literal.lone_surrogates,
            literal.span,
        )
    }

    /// Interns the value of the token at `span`. If `escaped`, oxc has written each lone surrogate
    /// and each U+FFFD as U+FFFD and four hex digits.
    pub(super) fn text_value(&mut self, text: &'a str, escaped: bool, span: Span) -> Name {
        let raw = &self.source.lone_surrogates;
        let raw = &raw[raw.partition_point(|&(at, _)| at < span.start)
            ..raw.partition_point(|&(at, _)| at < span.end)];
        if !escaped && raw.is_empty() {
            return self.name(text);
        }
        let token = span.source_text(&self.source.text);
        let mut replaced = token.match_indices('\u{FFFD}').map(|(offset, _)| {
            let found = raw.binary_search_by_key(&(span.start + offset as u32), |&(at, _)| at);
            found.map_or(REPLACEMENT, |index| raw[index].1)
        });
        let mut units = Vec::new();
        let mut source = text.encode_utf16();
        while let Some(mut unit) = source.next() {
            if escaped && unit == REPLACEMENT {
                let digits = source
                    .by_ref()
                    .take(4)
                    .filter_map(|digit| char::from(digit as u8).to_digit(16));
                unit = digits.fold(0, |value, digit| value << 4 | digit as u16);
            }
            units.push(if unit == REPLACEMENT {
                replaced.next().unwrap_or(unit)
            } else {
                unit
            });
        }
        self.scopes.interner.intern_units(units)
    }

    pub(super) fn number(&mut self, value: f64) -> ExprKind {
        let integer = value as i32;
        if f64::from(integer).to_bits() == value.to_bits() {
            ExprKind::Integer(integer)
        } else {
            ExprKind::Number(self.add(value))
        }
    }

    /// An operation, or its result if that is plain from two integer literals.
    pub(super) fn binary(&mut self, op: BinaryOp, left: Id<Expr>, right: Id<Expr>) -> ExprKind {
        let unfolded = ExprKind::Binary(op, left, right);
        let (ExprKind::Integer(left), ExprKind::Integer(right)) =
            (self.scopes.ast[left].kind, self.scopes.ast[right].kind)
        else {
            return unfolded;
        };
        self.number(match op {
            BinaryOp::Add => f64::from(left) + f64::from(right),
            BinaryOp::Sub => f64::from(left) - f64::from(right),
            BinaryOp::Mul => f64::from(left) * f64::from(right),
            BinaryOp::Div if right != 0 => f64::from(left) / f64::from(right),
            BinaryOp::BitAnd => (left & right).into(),
            BinaryOp::BitOr => (left | right).into(),
            BinaryOp::BitXor => (left ^ right).into(),
            BinaryOp::ShiftLeft => left.wrapping_shl(right as u32).into(),
            BinaryOp::ShiftRight => left.wrapping_shr(right as u32).into(),
            _ => return unfolded,
        })
    }

    fn cooked(&mut self, part: &js::TemplateElement<'a>) -> Option<Name> {
        Some(self.text_value(part.value.cooked?.as_str(), part.lone_surrogates, part.span))
    }

    pub(super) fn template(&mut self, template: &'a js::TemplateLiteral<'a>) -> ExprKind {
        let mut parts = Vec::new();
        for (index, part) in template.quasis.iter().enumerate() {
            let text = self.cooked(part).unwrap_or_default();
            if template.expressions.is_empty() {
                return ExprKind::String(text);
            }
            if text != Name::EMPTY {
                parts.push(Expr {
                    kind: ExprKind::String(text),
                    position: part.span.start,
                });
            }
            parts.extend(
                template
                    .expressions
                    .get(index)
                    .map(|value| self.expression(value)),
            );
        }
        ExprKind::Template(self.add_all(parts))
    }

    pub(super) fn tagged_template(&mut self, tagged: &'a js::TaggedTemplateExpression<'a>) -> Expr {
        let callee = self.callee(&tagged.tag);
        let position = tagged.quasi.span.start;
        let parts: Vec<_> = tagged
            .quasi
            .quasis
            .iter()
            .map(|part| TemplatePart {
                cooked: self.cooked(part),
                raw: self.text_value(part.value.raw.as_str(), false, part.span),
            })
            .collect();
        let mut arguments = vec![Expr {
            kind: ExprKind::TemplateObject(self.add_all(parts)),
            position,
        }];
        arguments.extend(
            tagged
                .quasi
                .expressions
                .iter()
                .map(|value| self.expression(value)),
        );
        Expr {
            kind: ExprKind::Call {
                callee,
                arguments: self.add_all(arguments),
            },
            position,
        }
    }

    /// `key` as a name, if it is a string that is certainly no index.
    pub(super) fn constant_key(&self, key: Expr) -> Option<Name> {
        match key.kind {
            ExprKind::String(name) if !may_be_index(self.text(name)) => Some(name),
            _ => None,
        }
    }

    pub(super) fn key(&mut self, key: &'a js::PropertyKey<'a>) -> Key {
        match key {
            js::PropertyKey::StaticIdentifier(name) => Key::Named(self.name(name.name.as_str())),
            js::PropertyKey::PrivateIdentifier(name) => {
                self.fail("A private name is not allowed here", name.span.start);
                Key::Named(Name::EMPTY)
            }
            _ => {
                let key = self.expression(key.to_expression());
                self.constant_key(key)
                    .map_or_else(|| Key::Computed(self.add(key)), Key::Named)
            }
        }
    }

    pub(super) fn object(&mut self, object: &'a js::ObjectExpression<'a>) -> ExprKind {
        let mut home = None;
        let mut properties = Vec::with_capacity(object.properties.len());
        for property in &object.properties {
            properties.push(match property {
                js::ObjectPropertyKind::ObjectProperty(property) => {
                    self.property(property, &mut home)
                }
                js::ObjectPropertyKind::SpreadProperty(spread) => Property {
                    kind: PropertyKind::Spread,
                    key: Key::Named(Name::EMPTY),
                    value: self.expression(&spread.argument),
                },
            });
        }
        if let Some(second) = properties
            .iter()
            .filter(|it| it.kind == PropertyKind::Prototype)
            .nth(1)
        {
            self.fail(
                "Duplicate __proto__ fields are not allowed in object literals",
                second.value.position,
            );
        }
        ExprKind::Object {
            properties: self.add_all(properties),
            home,
        }
    }

    fn property(
        &mut self,
        property: &'a js::ObjectProperty<'a>,
        home: &mut Option<Id<Variable>>,
    ) -> Property {
        let key = self.key(&property.key);
        let kind = match property.kind {
            js::PropertyKind::Get => PropertyKind::Getter,
            js::PropertyKind::Set => PropertyKind::Setter,
            js::PropertyKind::Init => PropertyKind::Value,
        };
        if let js::Expression::FunctionExpression(function) = &property.value
            && (property.method || kind != PropertyKind::Value)
        {
            let name = self.name(".home");
            let home = *home.get_or_insert_with(|| {
                let variable = self.scopes.new_variable(name, VariableKind::Hidden);
                self.scopes.initialize(variable);
                variable
            });
            let function = self.function(
                function,
                FunctionKind::Method,
                property.span,
                &[(name, home)],
            );
            self.name_method(function, kind, key);
            self.infer_computed_name(function, &property.key);
            let value = Expr {
                kind: ExprKind::Function(function),
                position: property.key.span().start,
            };
            return Property { kind, key, value };
        }
        let value = self.expression(&property.value);
        if let Key::Named(name) = key {
            if self.text(name) == "__proto__" && !property.computed && !property.shorthand {
                return Property {
                    kind: PropertyKind::Prototype,
                    key,
                    value,
                };
            }
            self.name_anonymous(value, name);
        } else if let Some(function) = self.scopes.ast.anonymous_function(value) {
            self.infer_computed_name(function, &property.key);
        }
        Property { kind, key, value }
    }
}
