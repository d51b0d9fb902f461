//! Expressions.

use oxc_ast::ast as js;
use oxc_span::GetSpan;

use super::{Converter, LEVEL, LINK};
use crate::ast::*;
use crate::scope::{ArgumentsUse, Usage};

impl<'a> Converter<'a> {
    pub(super) fn expression(&mut self, expression: &'a js::Expression<'a>) -> Expr {
        self.expression_costing(LEVEL, expression)
    }

    pub(super) fn child(&mut self, expression: &'a js::Expression<'a>) -> Id<Expr> {
        let converted = self.expression(expression);
        self.add(converted)
    }

    /// The operand through which a chain of operators, members or calls goes on.
    fn link(&mut self, expression: &'a js::Expression<'a>) -> Id<Expr> {
        let converted = self.expression_costing(LINK, expression);
        self.add(converted)
    }

    fn expression_costing(&mut self, cost: u32, expression: &'a js::Expression<'a>) -> Expr {
        let position = expression.span().start;
        self.nested(cost, position, |this| {
            this.convert_expression(expression, position)
        })
        .unwrap_or(Expr {
            kind: ExprKind::Undefined,
            position,
        })
    }

    fn convert_expression(
        &mut self,
        expression: &'a js::Expression<'a>,
        mut position: Position,
    ) -> Expr {
        use js::Expression as E;
        let kind = match expression {
            E::BooleanLiteral(it) => ExprKind::Boolean(it.value),
            E::NullLiteral(_) => ExprKind::Null,
            E::NumericLiteral(it) => {
                self.check_number(it);
                self.number(it.value)
            }
            E::BigIntLiteral(it) => ExprKind::BigInt(self.name(it.value.as_str())),
            E::StringLiteral(it) => ExprKind::String(self.string(it)),
            E::RegExpLiteral(it) => {
                let pattern = self.text_value(it.regex.pattern.text.as_str(), false, it.span);
                let flags = self.name(it.regex.flags.to_string());
                self.check_regexp(pattern, flags, position);
                ExprKind::RegExp { pattern, flags }
            }
            E::TemplateLiteral(it) => self.template(it),
            E::TaggedTemplateExpression(it) => return self.tagged_template(it),
            E::Identifier(it) => return self.identifier(it, Usage::Read),
            E::ThisExpression(_) => return self.this(Usage::Read, position),
            E::NewTarget(_) => return self.new_target(position),
            E::ImportMeta(_) => ExprKind::ImportMeta,
            E::ArrayExpression(it) => self.array(it),
            E::ObjectExpression(it) => self.object(it),
            E::FunctionExpression(it) => {
                ExprKind::Function(self.function(it, FunctionKind::Normal, it.span, &[]))
            }
            E::ArrowFunctionExpression(it) => ExprKind::Function(self.arrow(it)),
            E::ClassExpression(it) => ExprKind::Class(self.class(it)),
            // A pattern is converted before its value but runs after it, which is as good as a loop.
            E::AssignmentExpression(it) if it.left.is_assignment_target_pattern() => {
                return self.in_loop(|this| this.assignment(it));
            }
            E::AssignmentExpression(it) => return self.assignment(it),
            E::UnaryExpression(it) => self.unary(it),
            E::UpdateExpression(it) => {
                let target = self.simple_target(&it.argument);
                self.scopes.note_primitive(target);
                let increment = it.operator == js::UpdateOperator::Increment;
                ExprKind::Update {
                    increment,
                    prefix: it.prefix,
                    target: self.add(target),
                }
            }
            E::BinaryExpression(it) => {
                position = self.next_token(it.left.span().end);
                let (left, right) = (self.link(&it.left), self.child(&it.right));
                self.binary(binary_op(it.operator), left, right)
            }
            E::LogicalExpression(it) => ExprKind::Logical(
                logical_op(it.operator),
                self.link(&it.left),
                self.child(&it.right),
            ),
            E::ConditionalExpression(it) => ExprKind::Conditional {
                test: self.child(&it.test),
                then: self.child(&it.consequent),
                otherwise: self.link(&it.alternate),
            },
            E::SequenceExpression(it) => {
                let items: Vec<_> = it
                    .expressions
                    .iter()
                    .map(|item| self.expression(item))
                    .collect();
                ExprKind::Sequence(self.add_all(items))
            }
            E::PrivateInExpression(it) => ExprKind::PrivateIn {
                object: self.child(&it.right),
                name: self.private_name(&it.left),
            },
            E::ComputedMemberExpression(_)
            | E::StaticMemberExpression(_)
            | E::PrivateFieldExpression(_) => {
                return self.member(expression.to_member_expression(), true);
            }
            E::CallExpression(it) => return self.call(it),
            E::NewExpression(it) => ExprKind::New {
                callee: self.child(&it.callee),
                arguments: self.arguments(&it.arguments),
            },
            E::ChainExpression(it) => {
                let chain = match &it.expression {
                    js::ChainElement::CallExpression(call) => self.call(call),
                    js::ChainElement::TSNonNullExpression(inner) => {
                        self.expression(&inner.expression)
                    }
                    member => self.member(member.to_member_expression(), false),
                };
                ExprKind::Chain(self.add(chain))
            }
            E::AwaitExpression(it) => {
                self.note_await(position);
                ExprKind::Await(self.child(&it.argument))
            }
            E::YieldExpression(it) => {
                self.check_suspension(position);
                let value = self.child_or_undefined(it.argument.as_ref(), position);
                if it.delegate {
                    ExprKind::YieldAll(value)
                } else {
                    ExprKind::Yield(value)
                }
            }
            E::ImportExpression(it) => ExprKind::Import {
                phase: super::module::phase(it.phase),
                specifier: self.child(&it.source),
                options: self.child_or_undefined(it.options.as_ref(), position),
            },
            E::ParenthesizedExpression(it) => return self.expression_costing(LINK, &it.expression),
            E::TSAsExpression(it) => return self.expression(&it.expression),
            E::TSSatisfiesExpression(it) => return self.expression(&it.expression),
            E::TSTypeAssertion(it) => return self.expression(&it.expression),
            E::TSNonNullExpression(it) => return self.expression(&it.expression),
            E::TSInstantiationExpression(it) => return self.expression(&it.expression),
            E::Super(_) | E::JSXElement(_) | E::JSXFragment(_) | E::V8IntrinsicExpression(_) => {
                self.fail("Unexpected token", position);
                ExprKind::Undefined
            }
        };
        Expr { kind, position }
    }

    pub(super) fn child_or_undefined(
        &mut self,
        value: Option<&'a js::Expression<'a>>,
        position: Position,
    ) -> Id<Expr> {
        match value {
            Some(value) => self.child(value),
            None => self.node(ExprKind::Undefined, position),
        }
    }

    pub(super) fn identifier(
        &mut self,
        identifier: &js::IdentifierReference<'a>,
        usage: Usage,
    ) -> Expr {
        let position = identifier.span.start;
        match usage {
            Usage::Write => self.check_target_name(&identifier.name, position),
            _ => self.check_identifier(&identifier.name, position),
        }
        if identifier.name == "arguments" {
            self.note_arguments(position);
        }
        let name = self.name(identifier.name.as_str());
        Expr {
            kind: self.scopes.use_name(name, usage),
            position,
        }
    }

    fn array(&mut self, array: &'a js::ArrayExpression<'a>) -> ExprKind {
        let elements: Vec<_> = array
            .elements
            .iter()
            .map(|element| match element {
                js::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
                js::ArrayExpressionElement::Elision(it) => Expr {
                    kind: ExprKind::Hole,
                    position: it.span.start,
                },
                _ => self.expression(element.to_expression()),
            })
            .collect();
        ExprKind::Array(self.add_all(elements))
    }

    fn spread(&mut self, spread: &'a js::SpreadElement<'a>) -> Expr {
        Expr {
            kind: ExprKind::Spread(self.child(&spread.argument)),
            position: spread.span.start,
        }
    }

    pub(super) fn arguments(&mut self, arguments: &'a [js::Argument<'a>]) -> List<Expr> {
        let converted: Vec<_> = arguments
            .iter()
            .map(|argument| match argument {
                js::Argument::SpreadElement(spread) => self.spread(spread),
                _ => self.expression(argument.to_expression()),
            })
            .collect();
        self.add_all(converted)
    }

    fn unary(&mut self, unary: &'a js::UnaryExpression<'a>) -> ExprKind {
        use js::UnaryOperator as U;
        let inner = unary.argument.get_inner_expression();
        if unary.operator == U::Delete {
            self.check_delete(inner);
        }
        let operand = match (unary.operator, inner) {
            (U::UnaryNegation, js::Expression::NumericLiteral(it)) => {
                self.check_number(it);
                return self.number(-it.value);
            }
            (U::Delete, js::Expression::Identifier(it)) => self.identifier(it, Usage::Delete),
            (U::Delete, js::Expression::ThisExpression(_) | js::Expression::NewTarget(_)) => {
                // A hidden variable is a value, not a reference.
                let value = self.expression(inner);
                Expr {
                    kind: ExprKind::Sequence(self.add_all([value])),
                    position: value.position,
                }
            }
            (U::Delete, _) => self.reference(&unary.argument, LEVEL),
            _ => self.expression(&unary.argument),
        };
        let op = match (unary.operator, operand.kind) {
            (U::LogicalNot, ExprKind::Integer(value)) => return ExprKind::Boolean(value == 0),
            (U::BitwiseNot, ExprKind::Integer(value)) => return ExprKind::Integer(!value),
            (U::Void, ExprKind::Integer(_)) => return ExprKind::Undefined,
            (U::UnaryPlus, _) => UnaryOp::Plus,
            (U::UnaryNegation, _) => UnaryOp::Minus,
            (U::LogicalNot, _) => UnaryOp::Not,
            (U::BitwiseNot, _) => UnaryOp::BitNot,
            (U::Typeof, _) => UnaryOp::TypeOf,
            (U::Void, _) => UnaryOp::Void,
            (U::Delete, _) => UnaryOp::Delete,
        };
        ExprKind::Unary(op, self.add(operand))
    }

    /// An expression whose object, if it is a member, may be changed or become a receiver.
    fn reference(&mut self, expression: &'a js::Expression<'a>, cost: u32) -> Expr {
        let Some(member) = expression.get_inner_expression().as_member_expression() else {
            return self.expression_costing(cost, expression);
        };
        let position = expression.span().start;
        self.nested(cost, position, |this| this.member(member, false))
            .unwrap_or(Expr {
                kind: ExprKind::Undefined,
                position,
            })
    }

    pub(super) fn callee(&mut self, callee: &'a js::Expression<'a>) -> Id<Expr> {
        let converted = self.reference(callee, LINK);
        self.add(converted)
    }

    fn chain_operand(&mut self, operand: Id<Expr>, optional: bool) -> Id<Expr> {
        if !optional {
            return operand;
        }
        self.node(
            ExprKind::Optional(operand),
            self.scopes.ast[operand].position,
        )
    }

    /// `only_read` means that the object is neither changed nor passed as a receiver.
    pub(super) fn member(&mut self, member: &'a js::MemberExpression<'a>, only_read: bool) -> Expr {
        use js::MemberExpression as M;
        if let js::Expression::Super(keyword) = member.object() {
            return self.super_member(member, keyword.span.start);
        }
        let object = self.link(member.object());
        if only_read
            && matches!(member.object(), js::Expression::Identifier(it) if it.name == "arguments")
        {
            let is_length =
                matches!(member, M::StaticMemberExpression(it) if it.property.name == "length");
            self.limit_arguments_use(if is_length {
                ArgumentsUse::Length
            } else {
                ArgumentsUse::Reading
            });
        }
        let object = self.chain_operand(object, member.optional());
        let (kind, position) = match member {
            M::StaticMemberExpression(it) => (
                ExprKind::Member {
                    object,
                    name: self.name(it.property.name.as_str()),
                },
                it.property.span.start,
            ),
            M::PrivateFieldExpression(it) => (
                ExprKind::PrivateMember {
                    object,
                    name: self.private_name(&it.field),
                },
                it.field.span.start,
            ),
            M::ComputedMemberExpression(it) => {
                let key = self.expression(&it.expression);
                let kind = match self.constant_key(key) {
                    Some(name) => ExprKind::Member { object, name },
                    None => ExprKind::Index {
                        object,
                        key: self.add(key),
                    },
                };
                (kind, self.next_token(it.object.span().end))
            }
        };
        Expr { kind, position }
    }

    fn call(&mut self, call: &'a js::CallExpression<'a>) -> Expr {
        use js::Expression as E;
        let inner = call.callee.get_inner_expression();
        let callee = match inner {
            E::Super(_) => return self.super_call(call),
            E::Identifier(it) if it.name == "eval" && !call.optional => {
                return self.eval_call(it, call);
            }
            _ => self.callee(&call.callee),
        };
        let position = match inner {
            E::Identifier(_) | E::StaticMemberExpression(_) | E::PrivateFieldExpression(_) => {
                self.scopes.ast[callee].position
            }
            _ => self.next_token(call.callee.span().end),
        };
        let callee = self.chain_operand(callee, call.optional);
        Expr {
            kind: ExprKind::Call {
                callee,
                arguments: self.arguments(&call.arguments),
            },
            position,
        }
    }
}

pub(super) fn binary_op(operator: js::BinaryOperator) -> BinaryOp {
    use js::BinaryOperator as B;
    match operator {
        B::Equality => BinaryOp::Equal,
        B::Inequality => BinaryOp::NotEqual,
        B::StrictEquality => BinaryOp::StrictEqual,
        B::StrictInequality => BinaryOp::StrictNotEqual,
        B::LessThan => BinaryOp::Less,
        B::LessEqualThan => BinaryOp::LessEqual,
        B::GreaterThan => BinaryOp::Greater,
        B::GreaterEqualThan => BinaryOp::GreaterEqual,
        B::Addition => BinaryOp::Add,
        B::Subtraction => BinaryOp::Sub,
        B::Multiplication => BinaryOp::Mul,
        B::Division => BinaryOp::Div,
        B::Remainder => BinaryOp::Mod,
        B::Exponential => BinaryOp::Exp,
        B::ShiftLeft => BinaryOp::ShiftLeft,
        B::ShiftRight => BinaryOp::ShiftRight,
        B::ShiftRightZeroFill => BinaryOp::ShiftRightUnsigned,
        B::BitwiseOR => BinaryOp::BitOr,
        B::BitwiseXOR => BinaryOp::BitXor,
        B::BitwiseAnd => BinaryOp::BitAnd,
        B::In => BinaryOp::In,
        B::Instanceof => BinaryOp::InstanceOf,
    }
}

pub(super) fn logical_op(operator: js::LogicalOperator) -> LogicalOp {
    match operator {
        js::LogicalOperator::And => LogicalOp::And,
        js::LogicalOperator::Or => LogicalOp::Or,
        js::LogicalOperator::Coalesce => LogicalOp::Coalesce,
    }
}
