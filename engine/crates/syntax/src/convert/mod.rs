//! Converts oxc's tree to ours, in evaluation order, feeding scope analysis on the way.
//!
//! It also finds the early errors that oxc leaves out. It notes the first and goes on, so nothing
//! here assumes that the input is valid.

mod class;
mod early;
mod expression;
mod function;
mod hidden;
mod literal;
mod module;
mod namespace;
mod pattern;
mod statement;
mod typescript;

use oxc_ast::ast as js;
use tickscope_bytecode::{CompileError, Goal, SourceInput};

use crate::ast::*;
use crate::scope::{Scopes, Usage};
use function::Context;
use module::ModuleBuilder;
use namespace::Namespaces;
pub(crate) use typescript::drop_unused_imports;

/// How deep statements and expressions may nest. Each link of a chain such as `a + b + c` or
/// `else if` counts for a fiftieth of a level.
pub const MAX_NESTING: u32 = 4000;

const LEVEL: u32 = 50;
const LINK: u32 = 1;

const COMMON_JS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

struct Converter<'a> {
    source: &'a SourceInput,
    outer: Option<&'a OuterScopes>,
    scopes: Scopes,
    /// The functions being converted, outermost first.
    contexts: Vec<Context>,
    /// The statements of the lists being converted.
    statements: Vec<Stmt>,
    strict: bool,
    nesting: u32,
    module: ModuleBuilder,
    namespaces: Namespaces,
    error: Option<CompileError>,
}

pub(crate) fn convert<'a>(
    program: &'a js::Program<'a>,
    source: &'a SourceInput,
    outer: Option<&'a OuterScopes>,
) -> Result<Scopes, CompileError> {
    let mut converter = Converter {
        source,
        outer,
        scopes: Scopes::new(),
        contexts: Vec::new(),
        statements: Vec::new(),
        strict: source.goal == Goal::Module
            || program.has_use_strict_directive()
            || outer.is_some_and(|outer| outer.strict),
        nesting: 0,
        module: ModuleBuilder::default(),
        namespaces: Namespaces::default(),
        error: None,
    };
    converter.program(program);
    converter.error.map_or(Ok(converter.scopes), Err)
}

pub(crate) fn too_deep(position: Position) -> CompileError {
    CompileError::Limit {
        message: format!("The source is nested more than {MAX_NESTING} levels deep"),
        position,
    }
}

impl<'a> Converter<'a> {
    fn program(&mut self, program: &'a js::Program<'a>) {
        let (kind, scope_kind) = match self.source.goal {
            Goal::Script | Goal::DynamicFunction { .. } => {
                (FunctionKind::Script, ScopeKind::Global)
            }
            Goal::Module => (FunctionKind::Module, ScopeKind::Var),
            Goal::CommonJs => (FunctionKind::CommonJs, ScopeKind::Var),
            Goal::IndirectEval | Goal::DirectEval(_) if self.strict => {
                (FunctionKind::Eval, ScopeKind::Var)
            }
            Goal::IndirectEval | Goal::DirectEval(_) => (FunctionKind::Eval, ScopeKind::SloppyEval),
        };
        let root = self.start_function(kind, oxc_span::Span::new(0, self.source.text.len() as u32));
        if let Some(outer) = self.outer {
            self.scopes.enter_outer(outer);
        }
        self.enter_function_scope(scope_kind);
        if kind == FunctionKind::CommonJs {
            let parameters = COMMON_JS_PARAMETERS.map(|name| self.simple_parameter(name, 0));
            self.scopes.ast[root].parameters = self.add_all(parameters);
        }
        let body = self.statement_list(|this| {
            if let Goal::DynamicFunction { body_start } = this.source.goal {
                return this.dynamic_function(program, body_start);
            }
            this.check_directives(&program.directives);
            // A directive can be the completion value.
            if let Some(directive) = program.directives.last() {
                let kind = ExprKind::String(this.string(&directive.expression));
                this.push_expression(Expr {
                    kind,
                    position: directive.span.start,
                });
            }
            for statement in &program.body {
                match statement.as_module_declaration() {
                    Some(declaration) if kind == FunctionKind::Module => {
                        this.module_declaration(declaration)
                    }
                    _ => this.statement(statement),
                }
            }
        });
        if kind == FunctionKind::Module {
            self.finish_module();
        }
        self.finish_function(body);
    }

    fn dynamic_function(&mut self, program: &'a js::Program<'a>, body_start: u32) {
        match &program.body[..] {
            [js::Statement::FunctionDeclaration(function)]
                if function
                    .body
                    .as_ref()
                    .is_some_and(|body| body.span.start == body_start) =>
            {
                let function = self.function(function, FunctionKind::Normal, function.span, &[]);
                let value = self.node(ExprKind::Function(function), 0);
                self.push(StmtKind::Return(Some(value)), 0);
            }
            _ => self.fail(
                "The parameters and the body of a function must each be whole",
                body_start,
            ),
        }
    }

    fn fail(&mut self, message: impl Into<String>, position: Position) {
        self.error.get_or_insert(CompileError::Syntax {
            message: message.into(),
            position,
        });
    }

    /// Runs `convert` one level deeper, unless that is past the limit.
    fn nested<T>(
        &mut self,
        cost: u32,
        position: Position,
        convert: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.nesting + cost > MAX_NESTING * LEVEL {
            self.error = Some(too_deep(position));
            return None;
        }
        self.nesting += cost;
        let context = self.context();
        context.depth += 1;
        context.greatest_depth = context.greatest_depth.max(context.depth);
        let result = convert(self);
        self.context().depth -= 1;
        self.nesting -= cost;
        Some(result)
    }

    fn add<T>(&mut self, node: T) -> Id<T>
    where
        Ast: Pool<T>,
    {
        self.scopes.ast.add(node)
    }

    fn add_all<T>(&mut self, nodes: impl IntoIterator<Item = T>) -> List<T>
    where
        Ast: Pool<T>,
    {
        self.scopes.ast.add_all(nodes)
    }

    fn name(&mut self, text: impl AsRef<str>) -> Name {
        self.scopes.interner.intern(text.as_ref())
    }

    fn text(&self, name: Name) -> &str {
        self.scopes.interner.names.text(name)
    }

    fn node(&mut self, kind: ExprKind, position: Position) -> Id<Expr> {
        self.add(Expr { kind, position })
    }

    fn read(&mut self, variable: Id<Variable>, position: Position) -> Expr {
        Expr {
            kind: self.scopes.use_variable(variable, Usage::Read),
            position,
        }
    }

    fn read_node(&mut self, variable: Id<Variable>, position: Position) -> Id<Expr> {
        let value = self.read(variable, position);
        self.add(value)
    }

    /// The position of the first token at or after `position`.
    fn next_token(&self, position: Position) -> Position {
        let mut rest = &self.source.text[position as usize..];
        loop {
            rest = rest.trim_start();
            let comment = match rest.get(..2) {
                Some("/*") => rest[2..].split_once("*/"),
                Some("//") => rest.split_once(['\n', '\r', '\u{2028}', '\u{2029}']),
                _ => None,
            };
            match comment {
                Some((_, after)) => rest = after,
                None => return (self.source.text.len() - rest.len()) as Position,
            }
        }
    }
}
