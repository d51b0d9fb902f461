//! The parts of TypeScript that leave something behind at run time.

use oxc_ast::ast as js;

use super::namespace::NamespaceBlock;
use super::pattern::Declares;
use super::{Converter, LEVEL};
use crate::ast::*;
use crate::scope::Usage;

/// An import that no code uses may name a type, which its module does not export.
pub(crate) fn drop_unused_imports(ast: &mut Ast) {
    if let Some(module) = &mut ast.module {
        module
            .imports
            .retain(|import| ast.variables[import.variable.index()].used);
    }
}

impl<'a> Converter<'a> {
    pub(super) fn typescript_declaration(&mut self, declaration: &'a js::Declaration<'a>) {
        match declaration {
            js::Declaration::TSEnumDeclaration(it) => self.enum_declaration(it, None),
            js::Declaration::TSNamespaceDeclaration(it) => self.namespace(it, None),
            js::Declaration::TSImportEqualsDeclaration(it) => self.import_equals(it),
            _ => {}
        }
    }

    fn read_name(&mut self, name: &'a str, position: Position) -> Id<Expr> {
        let name = self.name(name);
        let kind = self.scopes.use_name(name, Usage::Read);
        self.node(kind, position)
    }

    /// `import a = require("a")`, or `import a = b.c`.
    fn import_equals(&mut self, declaration: &'a js::TSImportEqualsDeclaration<'a>) {
        let position = declaration.span.start;
        let value = match &declaration.module_reference {
            js::TSModuleReference::ExternalModuleReference(it) => {
                let callee = self.read_name("require", position);
                let specifier = Expr {
                    kind: ExprKind::String(self.string(&it.expression)),
                    position,
                };
                let arguments = self.add_all([specifier]);
                self.node(ExprKind::Call { callee, arguments }, position)
            }
            js::TSModuleReference::IdentifierReference(it) => {
                self.read_name(it.name.as_str(), position)
            }
            js::TSModuleReference::QualifiedName(it) => self.qualified_name(it),
        };
        let target = self.bind_name(&declaration.id, Declares::Lexical(VariableKind::Const));
        self.push_declaration(Binding::Initialize, target, self.scopes.ast[value]);
    }

    fn qualified_name(&mut self, path: &'a js::TSQualifiedName<'a>) -> Id<Expr> {
        let position = path.right.span.start;
        let object = match &path.left {
            js::TSTypeName::IdentifierReference(it) => {
                Some(self.read_name(it.name.as_str(), it.span.start))
            }
            js::TSTypeName::QualifiedName(it) => {
                self.nested(LEVEL, position, |this| this.qualified_name(it))
            }
            js::TSTypeName::ThisExpression(_) => None,
        };
        let name = self.name(path.right.name.as_str());
        self.node(
            object.map_or(ExprKind::Undefined, |object| ExprKind::Member {
                object,
                name,
            }),
            position,
        )
    }

    /// `export = value`.
    pub(super) fn export_assignment(&mut self, assignment: &'a js::TSExportAssignment<'a>) {
        let target = ExprKind::Member {
            object: self.read_name("module", assignment.span.start),
            name: self.name("exports"),
        };
        let value = self.expression(&assignment.expression);
        self.push_assignment(target, value);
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
    pub(super) fn enum_declaration(
        &mut self,
        declaration: &'a js::TSEnumDeclaration<'a>,
        exporter: Option<NamespaceBlock>,
    ) {
        let position = declaration.id.span.start;
        let value = self.container(&declaration.id, exporter);
        let block = self.scoped(|this| {
            let object = this.constant(Name::EMPTY, value);
            let mut previous = None;
            for member in &declaration.body.members {
                previous = Some(this.enum_member(member, object, previous));
            }
        });
        self.push(StmtKind::Block(block), position);
    }

    /// Declares and initialises a constant in the current scope.
    pub(super) fn constant(&mut self, name: Name, value: Expr) -> Id<Variable> {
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
        let constant = self.constant(name, value);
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
