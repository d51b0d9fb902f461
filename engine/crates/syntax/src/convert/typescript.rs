//! The parts of TypeScript that leave something behind at run time.

use oxc_ast::ast as js;

use super::Converter;
use super::pattern::Declares;
use crate::ast::*;
use crate::scope::Usage;

/// An import that no code uses may name a type, which its module does not export.
pub(super) fn drop_unused_imports(ast: &mut Ast) {
    if let Some(module) = &mut ast.module {
        module
            .imports
            .retain(|import| ast.variables[import.variable.index()].used);
    }
}

fn has_only_types(namespace: &js::TSNamespaceDeclaration<'_>) -> bool {
    let block = match &namespace.body {
        js::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
            return has_only_types(inner);
        }
        js::TSNamespaceDeclarationBody::TSModuleBlock(block) => block,
    };
    block.body.iter().all(|statement| {
        let declaration = match statement {
            js::Statement::ExportDeclaration(it) => Some(&it.declaration),
            _ => statement.as_declaration(),
        };
        match declaration {
            Some(js::Declaration::TSNamespaceDeclaration(inner)) => {
                inner.declare || has_only_types(inner)
            }
            Some(
                js::Declaration::TSTypeAliasDeclaration(_)
                | js::Declaration::TSInterfaceDeclaration(_),
            ) => true,
            other => other.is_some_and(js::Declaration::declare),
        }
    })
}

impl<'a> Converter<'a> {
    pub(super) fn refuse_typescript(&mut self, what: &str, position: Position) {
        self.fail(
            format!("TypeScript's {what} is not supported; compile this file with tsc first"),
            position,
        );
    }

    pub(super) fn typescript_declaration(&mut self, declaration: &'a js::Declaration<'a>) {
        match declaration {
            js::Declaration::TSEnumDeclaration(it) => self.enum_declaration(it),
            js::Declaration::TSNamespaceDeclaration(it) if !has_only_types(it) => {
                self.refuse_typescript("namespace with values", it.span.start);
            }
            js::Declaration::TSImportEqualsDeclaration(it) if it.import_kind.is_value() => {
                self.refuse_typescript("`import … =`", it.span.start);
            }
            _ => {}
        }
    }

    fn push_assignment(&mut self, target: ExprKind, value: Expr) {
        let position = value.position;
        self.push_declaration(
            Binding::Assign,
            Expr {
                kind: target,
                position,
            },
            value,
        );
    }

    /// `constructor(private x)` assigns `this.x`.
    pub(super) fn parameter_properties(&mut self, parameters: &'a js::FormalParameters<'a>) {
        for parameter in parameters.items.iter().filter(|it| it.has_modifier()) {
            let js::BindingPattern::BindingIdentifier(identifier) = &parameter.pattern else {
                continue;
            };
            let position = identifier.span.start;
            let name = self.name(identifier.name.as_str());
            let this = self.this(Usage::Read, position);
            let target = ExprKind::Member {
                object: self.add(this),
                name,
            };
            let value = Expr {
                kind: self.scopes.use_name(name, Usage::Read),
                position,
            };
            self.push_assignment(target, value);
        }
    }

    /// Fills an object, in a block where each member is also a constant for later ones to use.
    fn enum_declaration(&mut self, declaration: &'a js::TSEnumDeclaration<'a>) {
        let position = declaration.id.span.start;
        let name = self.name(declaration.id.name.as_str());
        if !self.scopes.declares_here(name) {
            let target = self.bind_name(&declaration.id, Declares::Lexical(VariableKind::Let));
            let value = Expr {
                kind: ExprKind::Object {
                    properties: List::default(),
                    home: None,
                },
                position,
            };
            self.push_declaration(Binding::Initialize, target, value);
        }
        let value = Expr {
            kind: self.scopes.use_name(name, Usage::Read),
            position,
        };
        let block = self.scoped(|this| {
            let object = this.enum_constant(Name::EMPTY, value);
            let mut previous = None;
            for member in &declaration.body.members {
                previous = Some(this.enum_member(member, object, previous));
            }
        });
        self.push(StmtKind::Block(block), position);
    }

    fn enum_constant(&mut self, name: Name, value: Expr) -> Id<Variable> {
        let variable = self.scopes.declare(name, VariableKind::Const);
        self.scopes.initialize(variable);
        let target = Expr {
            kind: ExprKind::Variable {
                variable,
                checked: false,
            },
            position: value.position,
        };
        self.push_declaration(Binding::Initialize, target, value);
        variable
    }

    fn read_node(&mut self, variable: Id<Variable>, position: Position) -> Id<Expr> {
        let value = self.read(variable, position);
        self.add(value)
    }

    fn enum_member(
        &mut self,
        member: &'a js::TSEnumMember<'a>,
        object: Id<Variable>,
        previous: Option<Id<Variable>>,
    ) -> Id<Variable> {
        let position = member.span.start;
        let name = self.name(member.id.static_name().as_str());
        let value = match (&member.initializer, previous) {
            (Some(value), _) => self.expression(value),
            (None, None) => Expr {
                kind: ExprKind::Integer(0),
                position,
            },
            (None, Some(previous)) => {
                let (left, right) = (
                    self.read_node(previous, position),
                    self.node(ExprKind::Integer(1), position),
                );
                Expr {
                    kind: ExprKind::Binary(BinaryOp::Add, left, right),
                    position,
                }
            }
        };
        let constant = self.enum_constant(name, value);
        let object = self.read_node(object, position);
        let value = self.read_node(constant, position);
        let key = self.node(ExprKind::String(name), position);
        self.push_assignment(ExprKind::Index { object, key }, self.scopes.ast[value]);

        // A number also maps back to its name.
        let type_of = self.node(ExprKind::Unary(UnaryOp::TypeOf, value), position);
        let number = ExprKind::String(self.name("number"));
        let number = self.node(number, position);
        let test = self.node(
            ExprKind::Binary(BinaryOp::StrictEqual, type_of, number),
            position,
        );
        let then = self.statement_list(|this| {
            this.push_assignment(ExprKind::Index { object, key: value }, this.scopes.ast[key])
        });
        self.push(
            StmtKind::If {
                test,
                then,
                otherwise: List::default(),
            },
            position,
        );
        constant
    }
}
