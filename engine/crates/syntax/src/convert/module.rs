//! Import and export declarations.

use oxc_ast::ast as js;
use oxc_span::GetSpan;
use rustc_hash::{FxHashMap, FxHashSet};

use tickscope_bytecode::{Goal, ImportPhase};

use super::Converter;
use super::namespace::has_only_types;
use crate::ast::*;
use crate::scope::Usage;

/// The variable of an anonymous default export.
const DEFAULT_VARIABLE: &str = "*default*";

#[derive(Default)]
pub(super) struct ModuleBuilder {
    module: Module,
    requests: FxHashMap<Request, u32>,
    /// Exported and local names, to be matched once everything is declared.
    local_exports: Vec<(Name, Name, Position)>,
}

pub(super) fn phase(phase: Option<js::ImportPhase>) -> ImportPhase {
    match phase {
        None => ImportPhase::Evaluation,
        Some(js::ImportPhase::Defer) => ImportPhase::Defer,
        Some(js::ImportPhase::Source) => ImportPhase::Source,
    }
}

pub(super) fn bound_names<'s, 'a>(
    declaration: &'s js::Declaration<'a>,
) -> Vec<&'s js::BindingIdentifier<'a>> {
    match declaration {
        js::Declaration::VariableDeclaration(it) => it
            .declarations
            .iter()
            .flat_map(|it| it.id.get_binding_identifiers())
            .collect(),
        _ => Vec::from_iter(declaration.id()),
    }
}

impl<'a> Converter<'a> {
    pub(super) fn module_declaration(&mut self, declaration: &'a js::ModuleDeclaration<'a>) {
        use js::ModuleDeclaration as M;
        match declaration {
            M::ImportDeclaration(it) if it.import_kind.is_value() => self.import(it),
            M::ExportAllDeclaration(it) if it.export_kind.is_value() => {
                let request = self.request(
                    &it.source,
                    it.with_clause.as_deref(),
                    ImportPhase::Evaluation,
                );
                match &it.exported {
                    Some(name) => self.export_indirect(
                        name,
                        Imported {
                            request,
                            name: None,
                        },
                    ),
                    None => self.module.module.star_exports.push(request),
                }
            }
            M::ExportFromDeclaration(it) if it.export_kind.is_value() => {
                let request = self.request(
                    &it.source,
                    it.with_clause.as_deref(),
                    ImportPhase::Evaluation,
                );
                for specifier in it.specifiers.iter().filter(|it| it.export_kind.is_value()) {
                    let name = Some(self.export_name(&specifier.local));
                    self.export_indirect(&specifier.exported, Imported { request, name });
                }
            }
            M::ExportNamedDeclaration(it) if it.export_kind.is_value() => {
                for specifier in it.specifiers.iter().filter(|it| it.export_kind.is_value()) {
                    let pair = (
                        self.export_name(&specifier.exported),
                        self.export_name(&specifier.local),
                    );
                    self.module
                        .local_exports
                        .push((pair.0, pair.1, specifier.span.start));
                }
            }
            M::ExportDeclaration(it) => self.export_declaration(&it.declaration),
            M::ExportDefaultDeclaration(it) => self.export_default(&it.declaration),
            M::TSExportAssignment(it) => self.fail(
                "`export =` is for CommonJS; a module uses `export default`",
                it.span.start,
            ),
            // What is left is only about types.
            _ => {}
        }
    }

    /// An import or export that is not at the top of a module.
    pub(super) fn misplaced_module_declaration(
        &mut self,
        declaration: &'a js::ModuleDeclaration<'a>,
    ) {
        use js::ModuleDeclaration as M;
        let position = declaration.span().start;
        match declaration {
            M::TSExportAssignment(it) => self.export_assignment(it),
            M::ImportDeclaration(it) if it.import_kind.is_type() => {}
            M::ExportDeclaration(it) if has_only_types(&it.declaration) => {}
            M::ExportNamedDeclaration(it) if it.export_kind.is_type() => {}
            M::ExportFromDeclaration(it) if it.export_kind.is_type() => {}
            _ if self.source.goal == Goal::Module => self.fail(
                "Imports and exports must be at the top level of a module",
                position,
            ),
            M::ImportDeclaration(_) => {
                self.fail("Cannot use import statement outside a module", position)
            }
            _ => self.fail("Cannot use export statement outside a module", position),
        }
    }

    fn export_name(&mut self, name: &js::ModuleExportName<'a>) -> Name {
        self.name(name.name().as_str())
    }

    fn request(
        &mut self,
        source: &js::StringLiteral<'a>,
        with: Option<&js::WithClause<'a>>,
        phase: ImportPhase,
    ) -> u32 {
        let mut entries: Vec<_> = with.iter().flat_map(|with| &with.with_entries).collect();
        entries.sort_by_key(|entry| entry.key.as_arena_str().as_str());
        let attributes = entries
            .iter()
            .map(|it| {
                (
                    self.name(it.key.as_arena_str().as_str()),
                    self.string(&it.value),
                )
            })
            .collect();
        let request = Request {
            specifier: self.string(source),
            attributes,
            phase,
        };
        let requests = &mut self.module.module.requests;
        *self
            .module
            .requests
            .entry(request)
            .or_insert_with_key(|request| {
                requests.push(request.clone());
                requests.len() as u32 - 1
            })
    }

    fn import(&mut self, import: &'a js::ImportDeclaration<'a>) {
        use js::ImportDeclarationSpecifier as S;
        let request = self.request(
            &import.source,
            import.with_clause.as_deref(),
            phase(import.phase),
        );
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                S::ImportSpecifier(it) if it.import_kind.is_type() => continue,
                S::ImportSpecifier(it) => Some(self.export_name(&it.imported)),
                S::ImportDefaultSpecifier(_) if import.phase.is_some() => None,
                S::ImportDefaultSpecifier(_) => Some(self.name("default")),
                S::ImportNamespaceSpecifier(_) => None,
            };
            let local = self.name(specifier.local().name.as_str());
            let position = specifier.local().span.start;
            self.check_target_name(&specifier.local().name, position);
            if self.scopes.forbids_lexical(local) {
                self.fail_redeclared(local, position);
            }
            let variable = self.scopes.declare(local, VariableKind::Import);
            self.module.module.imports.push(Import {
                source: Imported { request, name },
                variable,
            });
        }
    }

    fn export_indirect(&mut self, name: &js::ModuleExportName<'a>, source: Imported) {
        let name = self.export_name(name);
        self.module.module.exports.push(Export {
            name,
            source: ExportSource::Indirect(source),
        });
    }

    fn export_declaration(&mut self, declaration: &'a js::Declaration<'a>) {
        self.declaration(declaration);
        for identifier in bound_names(declaration) {
            let name = self.name(identifier.name.as_str());
            self.module
                .local_exports
                .push((name, name, identifier.span.start));
        }
    }

    fn export_default(&mut self, declaration: &'a js::ExportDefaultDeclarationKind<'a>) {
        use js::ExportDefaultDeclarationKind as K;
        let default = self.name("default");
        let identifier = match declaration {
            K::FunctionDeclaration(it) => it.id.as_ref(),
            K::ClassDeclaration(it) => it.id.as_ref(),
            _ => None,
        };
        let local = self.name(identifier.map_or(DEFAULT_VARIABLE, |it| it.name.as_str()));
        let position = declaration.span().start;
        self.module.local_exports.push((default, local, position));
        let value = match declaration {
            K::TSInterfaceDeclaration(_) => return,
            K::FunctionDeclaration(it) => {
                if let Some(function) = self.function_declaration(it, local) {
                    self.name_anonymous(
                        Expr {
                            kind: ExprKind::Function(function),
                            position,
                        },
                        default,
                    );
                }
                return;
            }
            K::ClassDeclaration(it) => Expr {
                kind: ExprKind::Class(self.class(it)),
                position,
            },
            _ => self.expression(declaration.to_expression()),
        };
        self.name_anonymous(value, default);
        if self.scopes.forbids_lexical(local) {
            self.fail_redeclared(local, position);
        }
        let target = Expr {
            kind: self.scopes.declare_lexical(local, VariableKind::Let),
            position,
        };
        self.push_declaration(Binding::Initialize, target, value);
    }

    pub(super) fn finish_module(&mut self) {
        let ModuleBuilder {
            mut module,
            local_exports,
            ..
        } = std::mem::take(&mut self.module);
        let imports: FxHashMap<_, _> = module
            .imports
            .iter()
            .map(|it| (it.variable, it.source))
            .collect();
        let mut exported = FxHashSet::default();
        for (name, local, position) in local_exports {
            // In TypeScript a name without a variable is a type, and a repeated one is an overload.
            let Some(variable) = self.scopes.find_in(self.scopes.current(), local) else {
                if !self.source.typescript {
                    self.fail(
                        format!("Export '{}' is not defined in module", self.text(local)),
                        position,
                    );
                }
                continue;
            };
            if !exported.insert(name) {
                continue;
            }
            let source = match imports.get(&variable) {
                Some(&imported) => ExportSource::Indirect(imported),
                None => {
                    self.scopes.use_variable(variable, Usage::Read);
                    ExportSource::Local(variable)
                }
            };
            module.exports.push(Export { name, source });
        }

        self.scopes.ast.module = Some(module);
    }
}
