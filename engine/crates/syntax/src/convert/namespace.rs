//! TypeScript's namespaces.
//!
//! Each block of a namespace is an arrow that is called at once. Around it is a scope in which
//! every export of every block of that namespace means a property of its object.

use oxc_ast::ast as js;
use rustc_hash::FxHashMap;

use super::pattern::Declares;
use super::{Converter, LEVEL};
use crate::ast::*;
use crate::scope::Usage;

/// What a namespace is declared in. Blocks with the same parent and name merge.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Parent {
    Scope(Id<Scope>),
    Namespace(usize),
}

/// One block of a namespace, for the declarations that it exports.
#[derive(Clone, Copy)]
pub(super) struct NamespaceBlock {
    namespace: usize,
    scope: Id<Scope>,
    object: Id<Variable>,
}

#[derive(Default)]
pub(super) struct Namespaces {
    numbers: FxHashMap<(Parent, Name), usize>,
    /// The blocks and the exported names of each.
    merged: Vec<(Vec<NamespaceBlock>, Vec<Name>)>,
}

pub(super) fn has_only_types(declaration: &js::Declaration<'_>) -> bool {
    match declaration {
        js::Declaration::TSNamespaceDeclaration(it) => it.declare || namespace_has_only_types(it),
        js::Declaration::TSTypeAliasDeclaration(_) | js::Declaration::TSInterfaceDeclaration(_) => {
            true
        }
        js::Declaration::TSImportEqualsDeclaration(it) => it.import_kind.is_type(),
        js::Declaration::FunctionDeclaration(it) => it.body.is_none(),
        _ => declaration.declare(),
    }
}

fn namespace_has_only_types(namespace: &js::TSNamespaceDeclaration<'_>) -> bool {
    match &namespace.body {
        js::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
            namespace_has_only_types(inner)
        }
        js::TSNamespaceDeclarationBody::TSModuleBlock(block) => {
            block.body.iter().all(|statement| match statement {
                js::Statement::ExportDeclaration(it) => has_only_types(&it.declaration),
                _ => statement.as_declaration().is_some_and(has_only_types),
            })
        }
    }
}

impl<'a> Converter<'a> {
    /// Declares the object of a namespace or an enum, unless it merges with an earlier declaration,
    /// and returns an expression for it.
    pub(super) fn container(
        &mut self,
        id: &js::BindingIdentifier<'a>,
        exporter: Option<NamespaceBlock>,
    ) -> Expr {
        let (name, position) = (self.name(id.name.as_str()), id.span.start);
        if !self.scopes.declares_here(name) {
            let mut value = Expr {
                kind: ExprKind::Object {
                    properties: List::default(),
                    home: None,
                },
                position,
            };
            if let Some(block) = exporter {
                let target = self.exported(block, name, position);
                value.kind = ExprKind::LogicalAssign {
                    op: LogicalOp::Or,
                    target: self.add(target),
                    value: self.add(value),
                };
            }
            let target = self.bind_name(id, Declares::Lexical(VariableKind::Let));
            self.push_declaration(Binding::Initialize, target, value);
        }
        Expr {
            kind: self.scopes.use_name(name, Usage::Read),
            position,
        }
    }

    /// Notes an export, and returns its property.
    fn exported(&mut self, block: NamespaceBlock, name: Name, position: Position) -> Expr {
        let (blocks, names) = &mut self.namespaces.merged[block.namespace];
        names.push(name);
        for block in blocks {
            self.scopes
                .bind_to_property(block.scope, name, block.object);
        }
        let object = self.read_node(block.object, position);
        Expr {
            kind: ExprKind::Member { object, name },
            position,
        }
    }

    pub(super) fn namespace(
        &mut self,
        declaration: &'a js::TSNamespaceDeclaration<'a>,
        exporter: Option<NamespaceBlock>,
    ) {
        let parent = exporter.map_or(Parent::Scope(self.scopes.current()), |block| {
            Parent::Namespace(block.namespace)
        });
        let name = self.name(declaration.id.name.as_str());
        let Namespaces { numbers, merged } = &mut self.namespaces;
        let namespace = *numbers.entry((parent, name)).or_insert_with(|| {
            merged.push(Default::default());
            merged.len() - 1
        });
        let value = self.container(&declaration.id, exporter);
        let outer = self.scoped(|this| {
            let block = NamespaceBlock {
                namespace,
                scope: this.scopes.current(),
                object: this.constant(Name::EMPTY, value),
            };
            let (blocks, names) = &mut this.namespaces.merged[namespace];
            blocks.push(block);
            for &name in &*names {
                this.scopes
                    .bind_to_property(block.scope, name, block.object);
            }
            this.call_at_once(declaration.span, name, |this| {
                this.nested(LEVEL, declaration.span.start, |this| {
                    this.namespace_body(&declaration.body, block)
                });
            });
        });
        self.push(StmtKind::Block(outer), declaration.span.start);
    }

    fn namespace_body(
        &mut self,
        body: &'a js::TSNamespaceDeclarationBody<'a>,
        block: NamespaceBlock,
    ) {
        let statements = match body {
            js::TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                return self.namespace(inner, Some(block));
            }
            js::TSNamespaceDeclarationBody::TSModuleBlock(it) => &it.body,
        };
        for statement in statements {
            match statement {
                js::Statement::ExportDeclaration(it) if has_only_types(&it.declaration) => {}
                js::Statement::ExportDeclaration(it) => {
                    self.namespace_export(&it.declaration, block)
                }
                _ => self.statements(std::slice::from_ref(statement)),
            }
        }
    }

    fn namespace_export(&mut self, declaration: &'a js::Declaration<'a>, block: NamespaceBlock) {
        let identifiers = super::module::bound_names(declaration);
        match declaration {
            js::Declaration::TSNamespaceDeclaration(it) => self.namespace(it, Some(block)),
            js::Declaration::TSEnumDeclaration(it) => self.enum_declaration(it, Some(block)),
            // What can change lives only in its property.
            js::Declaration::VariableDeclaration(it) if !it.kind.is_const() => {
                for identifier in identifiers {
                    let name = self.name(identifier.name.as_str());
                    self.exported(block, name, identifier.span.start);
                }
                for (pattern, value) in it
                    .declarations
                    .iter()
                    .filter_map(|it| Some((&it.id, it.init.as_ref()?)))
                {
                    let value = self.value_for(pattern, value);
                    let target = self.binding(pattern, Declares::Nothing);
                    self.push_declaration(Binding::Assign, target, value);
                }
            }
            _ => {
                self.declaration(declaration);
                for identifier in identifiers {
                    let (name, position) =
                        (self.name(identifier.name.as_str()), identifier.span.start);
                    let target = self.exported(block, name, position);
                    let value = Expr {
                        kind: self.scopes.use_name(name, Usage::Read),
                        position,
                    };
                    self.push_declaration(Binding::Assign, target, value);
                }
            }
        }
    }
}
