//! Assignments, and the targets of assignments and declarations.

use oxc_ast::ast as js;
use oxc_span::GetSpan;

use super::expression::{binary_op, logical_op};
use super::{Converter, LEVEL};
use crate::ast::*;
use crate::scope::Usage;

/// What the names in a binding pattern become.
#[derive(Clone, Copy)]
pub(super) enum Declares {
    Var(Usage),
    Lexical(VariableKind),
    /// They are only assigned.
    Nothing,
}

impl<'a> Converter<'a> {
    pub(super) fn assignment(&mut self, assignment: &'a js::AssignmentExpression<'a>) -> Expr {
        let target = self.target(&assignment.left);
        let value = self.expression(&assignment.right);
        let operator = assignment.operator;
        if operator.to_binary_operator().is_none() {
            self.name_after_target(value, &assignment.left, assignment.span.start);
        }
        if operator.to_binary_operator().is_some() || self.scopes.ast.is_primitive(value) {
            self.scopes.note_primitive(target);
        }
        let (target, value) = (self.add(target), self.add(value));
        let kind = match (
            operator.to_binary_operator(),
            operator.to_logical_operator(),
        ) {
            (Some(op), _) => ExprKind::CompoundAssign {
                op: binary_op(op),
                target,
                value,
            },
            (_, Some(op)) => ExprKind::LogicalAssign {
                op: logical_op(op),
                target,
                value,
            },
            _ => ExprKind::Assign { target, value },
        };
        Expr {
            kind,
            position: self.next_token(assignment.left.span().end),
        }
    }

    /// Names an anonymous function after its target, which has no parentheses if it is at `start`.
    fn name_after_target(
        &mut self,
        value: Expr,
        target: &'a js::AssignmentTarget<'a>,
        start: Position,
    ) {
        match target {
            js::AssignmentTarget::AssignmentTargetIdentifier(it) if it.span.start == start => {
                let name = self.name(it.name.as_str());
                self.name_anonymous(value, name);
            }
            js::AssignmentTarget::StaticMemberExpression(member) => self.infer_name(value, member),
            _ => {}
        }
    }

    pub(super) fn simple_target(&mut self, target: &'a js::SimpleAssignmentTarget<'a>) -> Expr {
        if let js::SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target {
            return self.identifier(it, Usage::Write);
        }
        let typed = target
            .get_expression()
            .map(js::Expression::get_inner_expression);
        if let Some(js::Expression::Identifier(it)) = typed {
            return self.identifier(it, Usage::Write);
        }
        let position = target.span().start;
        match target
            .as_member_expression()
            .or_else(|| typed?.as_member_expression())
        {
            Some(member) => self.member(member, false),
            None => {
                self.fail("Cannot assign to this expression", position);
                Expr {
                    kind: ExprKind::Undefined,
                    position,
                }
            }
        }
    }

    pub(super) fn target(&mut self, target: &'a js::AssignmentTarget<'a>) -> Expr {
        let position = target.span().start;
        let kind = match target {
            js::AssignmentTarget::ArrayAssignmentTarget(it) => {
                self.nested(LEVEL, position, |this| this.array_target(it))
            }
            js::AssignmentTarget::ObjectAssignmentTarget(it) => {
                self.nested(LEVEL, position, |this| this.object_target(it))
            }
            _ => return self.simple_target(target.to_simple_assignment_target()),
        };
        Expr {
            kind: kind.unwrap_or(ExprKind::Undefined),
            position,
        }
    }

    fn target_with_default(&mut self, target: &'a js::AssignmentTargetMaybeDefault<'a>) -> Expr {
        let js::AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) = target else {
            return self.target(target.to_assignment_target());
        };
        let target = self.target(&it.binding);
        let value = self.expression(&it.init);
        self.name_after_target(value, &it.binding, it.span.start);
        self.with_default(target, value)
    }

    fn with_default(&mut self, target: Expr, value: Expr) -> Expr {
        let position = target.position;
        Expr {
            kind: ExprKind::Default {
                target: self.add(target),
                value: self.add(value),
            },
            position,
        }
    }

    pub(super) fn rest_element(&mut self, target: Expr) -> Expr {
        Expr {
            kind: ExprKind::Spread(self.add(target)),
            position: target.position,
        }
    }

    fn array_pattern(
        &mut self,
        elements: Vec<Option<Expr>>,
        rest: Option<Expr>,
        position: Position,
    ) -> ExprKind {
        let rest = rest.map(|rest| self.rest_element(rest));
        let hole = Expr {
            kind: ExprKind::Hole,
            position,
        };
        ExprKind::Array(
            self.add_all(
                elements
                    .into_iter()
                    .map(|it| it.unwrap_or(hole))
                    .chain(rest),
            ),
        )
    }

    fn object_pattern(&mut self, properties: Vec<(Key, Expr)>, rest: Option<Expr>) -> ExprKind {
        let rest = rest.map(|value| Property {
            kind: PropertyKind::Spread,
            key: Key::Named(Name::EMPTY),
            value,
        });
        let properties = properties.into_iter().map(|(key, value)| Property {
            kind: PropertyKind::Value,
            key,
            value,
        });
        ExprKind::Object {
            properties: self.add_all(properties.chain(rest)),
            home: None,
        }
    }

    fn array_target(&mut self, array: &'a js::ArrayAssignmentTarget<'a>) -> ExprKind {
        let elements = array
            .elements
            .iter()
            .map(|it| it.as_ref().map(|it| self.target_with_default(it)))
            .collect();
        let rest = array.rest.as_ref().map(|rest| self.target(&rest.target));
        self.array_pattern(elements, rest, array.span.start)
    }

    fn object_target(&mut self, object: &'a js::ObjectAssignmentTarget<'a>) -> ExprKind {
        let properties = object
            .properties
            .iter()
            .map(|it| self.property_target(it))
            .collect();
        let rest = object.rest.as_ref().map(|rest| self.target(&rest.target));
        self.object_pattern(properties, rest)
    }

    fn property_target(&mut self, property: &'a js::AssignmentTargetProperty<'a>) -> (Key, Expr) {
        match property {
            js::AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                (self.key(&it.name), self.target_with_default(&it.binding))
            }
            js::AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let name = self.name(it.binding.name.as_str());
                let mut target = self.identifier(&it.binding, Usage::Write);
                if let Some(default) = &it.init {
                    let value = self.expression(default);
                    self.name_anonymous(value, name);
                    target = self.with_default(target, value);
                }
                (Key::Named(name), target)
            }
        }
    }

    pub(super) fn bind_name(
        &mut self,
        identifier: &js::BindingIdentifier<'a>,
        declares: Declares,
    ) -> Expr {
        let name = self.name(identifier.name.as_str());
        let position = identifier.span.start;
        self.check_target_name(&identifier.name, position);
        let kind = match declares {
            Declares::Nothing => self.scopes.use_name(name, Usage::Write),
            Declares::Lexical(kind) => {
                if identifier.name == "let"
                    && matches!(kind, VariableKind::Let | VariableKind::Const)
                {
                    self.fail("let is disallowed as a lexically bound name", position);
                }
                if self.scopes.forbids_lexical(name) {
                    self.fail_redeclared(name, position);
                }
                self.scopes.declare_lexical(name, kind)
            }
            Declares::Var(usage) => {
                self.declare_var(name, position);
                self.scopes.use_name(name, usage)
            }
        };
        Expr { kind, position }
    }

    pub(super) fn declare_var(&mut self, name: Name, position: Position) {
        if self.scopes.declare_var(name, DeclarationKind::Var).is_err() {
            self.fail_redeclared(name, position);
        }
    }

    pub(super) fn fail_redeclared(&mut self, name: Name, position: Position) {
        self.fail(
            format!("Identifier '{}' has already been declared", self.text(name)),
            position,
        );
    }

    /// Converts the value of `pattern`, which must come before the pattern itself.
    pub(super) fn value_for(
        &mut self,
        pattern: &'a js::BindingPattern<'a>,
        value: &'a js::Expression<'a>,
    ) -> Expr {
        let value = self.expression(value);
        if let js::BindingPattern::BindingIdentifier(it) = pattern {
            let name = self.name(it.name.as_str());
            self.name_anonymous(value, name);
        }
        value
    }

    pub(super) fn binding_with_default(
        &mut self,
        pattern: &'a js::BindingPattern<'a>,
        default: &'a js::Expression<'a>,
        declares: Declares,
    ) -> Expr {
        let value = self.value_for(pattern, default);
        let target = self.binding(pattern, declares);
        self.with_default(target, value)
    }

    pub(super) fn binding(
        &mut self,
        pattern: &'a js::BindingPattern<'a>,
        declares: Declares,
    ) -> Expr {
        let position = pattern.span().start;
        let kind = match pattern {
            js::BindingPattern::BindingIdentifier(it) => return self.bind_name(it, declares),
            js::BindingPattern::AssignmentPattern(it) => {
                return self.binding_with_default(&it.left, &it.right, declares);
            }
            js::BindingPattern::ArrayPattern(it) => self.nested(LEVEL, position, |this| {
                let elements = it
                    .elements
                    .iter()
                    .map(|it| it.as_ref().map(|it| this.binding(it, declares)))
                    .collect();
                let rest = it
                    .rest
                    .as_ref()
                    .map(|rest| this.binding(&rest.argument, declares));
                this.array_pattern(elements, rest, position)
            }),
            js::BindingPattern::ObjectPattern(it) => self.nested(LEVEL, position, |this| {
                let properties = it
                    .properties
                    .iter()
                    .map(|it| (this.key(&it.key), this.binding(&it.value, declares)))
                    .collect();
                let rest = it
                    .rest
                    .as_ref()
                    .map(|rest| this.binding(&rest.argument, declares));
                this.object_pattern(properties, rest)
            }),
        };
        Expr {
            kind: kind.unwrap_or(ExprKind::Undefined),
            position,
        }
    }
}
