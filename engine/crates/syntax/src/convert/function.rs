//! Functions, their parameters and their names.

use oxc_ast::ast as js;
use oxc_span::{GetSpan, Span};
use rustc_hash::FxHashMap;

use super::Converter;
use super::pattern::Declares;
use crate::ast::*;
use crate::scope::{ArgumentsUse, Time, Usage};

/// An inferred name keeps this many names of a path such as `a.b.c`.
const INFERRED_NAME_PARTS: usize = 4;
const LONGEST_INFERRED_KEY: usize = 60;

/// A function that is being converted.
pub(super) struct Context {
    pub(super) function: Id<Function>,
    enclosing: Id<Function>,
    /// The scope to return to.
    around: Option<Id<Scope>>,
    was_strict: bool,
    pub(super) binds_this: bool,
    pub(super) has_simple_parameters: bool,
    pub(super) in_parameters: bool,
    pub(super) is_static_block: bool,
    /// The labels in force, and whether each is a loop's.
    pub(super) labels: FxHashMap<Name, bool>,
    pub(super) switch_depth: u32,
    /// Each use of its `arguments`, and the earliest time at which that can take effect.
    pub(super) arguments_uses: Vec<(ArgumentsUse, Time)>,
    pub(super) loop_depth: u32,
    pub(super) depth: u32,
    pub(super) greatest_depth: u32,
}

/// Hidden names for a method to see: its home object, and its class's field initialiser.
pub(super) type Aliases<'s> = &'s [(Name, Id<Variable>)];

impl<'a> Converter<'a> {
    pub(super) fn context(&mut self) -> &mut Context {
        self.contexts
            .last_mut()
            .expect("conversion runs inside the root function")
    }

    pub(super) fn start_function(&mut self, kind: FunctionKind, span: Span) -> Id<Function> {
        let around = self.scopes.innermost();
        let enclosing = self.scopes.enter_function(Function {
            kind,
            is_async: false,
            is_generator: false,
            strict: self.strict,
            name: Name::EMPTY,
            inferred_name: Name::EMPTY,
            start: span.start,
            end: span.end,
            depth: 0,
            scope: Id::new(0),
            parameters: List::default(),
            body_scope: None,
            body: List::default(),
            arguments: Arguments::None,
            captures: List::default(),
            initializer: None,
        });
        let function = self.scopes.function();
        let inherits_this =
            kind == FunctionKind::Arrow || kind == FunctionKind::Eval && self.outer.is_some();
        self.contexts.push(Context {
            function,
            enclosing,
            around,
            was_strict: self.strict,
            binds_this: !inherits_this,
            has_simple_parameters: true,
            in_parameters: false,
            is_static_block: false,
            labels: FxHashMap::default(),
            switch_depth: 0,
            arguments_uses: Vec::new(),
            loop_depth: 0,
            depth: 0,
            greatest_depth: 0,
        });
        function
    }

    pub(super) fn enter_function_scope(&mut self, kind: ScopeKind) {
        let function = self.scopes.function();
        self.scopes.ast[function].scope = self.scopes.enter(kind);
        self.scopes.ast[function].strict = self.strict;
        if self.context().binds_this {
            self.scopes.bind_this();
        }
    }

    pub(super) fn bind_aliases(&mut self, aliases: Aliases<'_>) {
        for &(name, variable) in aliases {
            self.scopes.bind(self.scopes.current(), name, variable);
        }
        let function = self.scopes.function();
        let Function { kind, start, .. } = self.scopes.ast[function];
        if kind.is_derived() {
            // Every return needs it.
            self.this(Usage::Read, start);
        } else if kind == FunctionKind::BaseConstructor
            && let Some(initializer) = self.function_local(".initializer", start)
        {
            let this = self.this(Usage::Read, start);
            self.scopes.ast[function].initializer = Some((self.add(this), self.add(initializer)));
        }
    }

    pub(super) fn finish_function(&mut self, body: List<Stmt>) {
        let id = self.scopes.function();
        self.scopes.ast[id].body = body;
        if !self.context().arguments_uses.is_empty() {
            self.declare_arguments(id);
        }
        self.scopes.hoist_block_functions();
        let Function {
            scope,
            body_scope,
            start,
            ..
        } = self.scopes.ast[id];
        if body_scope.is_some() {
            self.scopes.copy_shadowed_parameters(scope, start);
        }
        let Some(context) = self.contexts.pop() else {
            return;
        };
        while self.scopes.innermost() != context.around {
            self.scopes.exit();
        }
        self.scopes.ast[id].depth = context.greatest_depth;
        self.scopes.exit_function(context.enclosing);
        self.strict = context.was_strict;
    }

    fn declare_arguments(&mut self, id: Id<Function>) {
        let name = self.name("arguments");
        let Function { scope, strict, .. } = self.scopes.ast[id];
        // A parameter or lexical declaration of that name replaces the object; a `var` keeps it.
        let existing = self.scopes.find_in(scope, name);
        if existing.is_some_and(|it| self.scopes.ast[it].kind != VariableKind::Var) {
            return;
        }
        let variable = self.scopes.declare_in(id, scope, name, VariableKind::Var);
        self.scopes.initialize_on_entry(variable);
        if strict || !self.context().has_simple_parameters {
            self.scopes.ast[id].arguments = Arguments::Unmapped(variable);
        } else {
            self.scopes.ast[id].arguments = Arguments::Unaliased(variable);
            let uses = std::mem::take(&mut self.context().arguments_uses);
            self.scopes.note_sloppy_arguments(id, uses);
        }
    }

    pub(super) fn function(
        &mut self,
        function: &'a js::Function<'a>,
        kind: FunctionKind,
        span: Span,
        aliases: Aliases<'_>,
    ) -> Id<Function> {
        let id = self.start_function(kind, span);
        let name = function.id.as_ref().map(|it| self.name(it.name.as_str()));
        let node = &mut self.scopes.ast[id];
        (node.is_async, node.is_generator) = (function.r#async, function.generator);
        node.name = name.unwrap_or_default();
        self.strict |= function.has_use_strict_directive();
        if let Some(id) = &function.id {
            self.check_target_name(&id.name, id.span.start);
        }
        // The name has a scope of its own, so that anything in the function can shadow it.
        let own_name = name
            .filter(|_| function.is_expression())
            .map(|name| (name, self.scopes.enter(ScopeKind::Block)));
        self.enter_parameter_scope(&function.params);
        if let Some((name, scope)) = own_name {
            let variable = self.scopes.declare_unnamed_in(
                self.scopes.current(),
                name,
                VariableKind::FunctionName,
            );
            self.scopes.initialize_on_entry(variable);
            self.scopes.bind(scope, name, variable);
        }
        self.bind_aliases(aliases);
        self.parameters(id, &function.params);
        if let Some(body) = &function.body {
            self.check_directives(&body.directives);
        }
        let statements = function
            .body
            .as_ref()
            .map_or(&[][..], |body| &body.statements);
        let body = self.statement_list(|this| match kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                this.constructor_body(&function.params, statements, kind.is_derived());
            }
            _ => this.statements(statements),
        });
        self.finish_function(body);
        id
    }

    fn constructor_body(
        &mut self,
        parameters: &'a js::FormalParameters<'a>,
        statements: &'a [js::Statement<'a>],
        is_derived: bool,
    ) {
        let is_super_call = |statement: &js::Statement<'_>| matches!(statement, js::Statement::ExpressionStatement(it) if it.expression.is_super_call_expression());
        let call = statements
            .iter()
            .position(is_super_call)
            .filter(|_| is_derived);
        let (before, after) = statements.split_at(call.map_or(0, |index| index + 1));
        self.statements(before);
        if call.is_some()
            && let Some(this) = self.find_local("this")
        {
            self.scopes.initialize(this);
        }
        self.parameter_properties(parameters);
        self.statements(after);
    }

    pub(super) fn arrow(&mut self, arrow: &'a js::ArrowFunctionExpression<'a>) -> Id<Function> {
        let id = self.start_function(FunctionKind::Arrow, arrow.span);
        self.scopes.ast[id].is_async = arrow.r#async;
        self.strict |= arrow.has_use_strict_directive();
        self.enter_parameter_scope(&arrow.params);
        self.parameters(id, &arrow.params);
        let body = self.statement_list(|this| match &arrow.body {
            js::ArrowFunctionBody::FunctionBody(body) => {
                this.check_directives(&body.directives);
                this.statements(&body.statements);
            }
            value => {
                let value = value.to_expression();
                let result = this.child(value);
                this.push(StmtKind::Return(Some(result)), value.span().start);
            }
        });
        self.finish_function(body);
        id
    }

    /// Statements with a `var` scope of their own: the body of an arrow that is called at once.
    pub(super) fn call_at_once(
        &mut self,
        span: Span,
        inferred_name: Name,
        convert: impl FnOnce(&mut Self),
    ) {
        let position = span.start;
        let id = self.start_function(FunctionKind::Arrow, span);
        self.scopes.ast[id].inferred_name = inferred_name;
        self.enter_function_scope(ScopeKind::Var);
        let body = self.statement_list(convert);
        self.finish_function(body);
        let callee = self.node(ExprKind::Function(id), position);
        self.push_expression(Expr {
            kind: ExprKind::Call {
                callee,
                arguments: List::default(),
            },
            position,
        });
    }

    fn enter_parameter_scope(&mut self, parameters: &js::FormalParameters<'a>) {
        let is_plain = |it: &js::FormalParameter<'_>| {
            it.pattern.is_binding_identifier() && it.initializer.is_none()
        };
        let is_simple = parameters.rest.is_none() && parameters.items.iter().all(is_plain);
        self.context().has_simple_parameters = is_simple;
        self.enter_function_scope(if is_simple {
            ScopeKind::Var
        } else {
            ScopeKind::Parameters
        });
    }

    pub(super) fn simple_parameter(&mut self, name: &'a str, position: Position) -> Expr {
        self.check_target_name(name, position);
        let name = self.name(name);
        let may_repeat =
            !self.strict && self.scopes.ast[self.scopes.function()].kind == FunctionKind::Normal;
        if !may_repeat && self.scopes.declares_here(name) {
            self.fail(
                "Duplicate parameter name not allowed in this context",
                position,
            );
        }
        let variable = self.scopes.declare(name, VariableKind::Parameter);
        self.scopes.initialize_on_entry(variable);
        Expr {
            kind: ExprKind::Variable {
                variable,
                checked: false,
            },
            position,
        }
    }

    fn parameters(&mut self, id: Id<Function>, parameters: &'a js::FormalParameters<'a>) {
        let declares = Declares::Lexical(VariableKind::Parameter);
        let is_simple = self.context().has_simple_parameters;
        self.context().in_parameters = true;
        let mut patterns = Vec::with_capacity(parameters.items.len());
        for parameter in &parameters.items {
            self.refuse_decorators(&parameter.decorators);
            patterns.push(match (&parameter.pattern, &parameter.initializer) {
                (js::BindingPattern::BindingIdentifier(it), _) if is_simple => {
                    self.simple_parameter(it.name.as_str(), it.span.start)
                }
                (pattern, Some(default)) => self.binding_with_default(pattern, default, declares),
                (pattern, None) => self.binding(pattern, declares),
            });
        }
        if let Some(rest) = &parameters.rest {
            let target = self.binding(&rest.rest.argument, declares);
            patterns.push(self.rest_element(target));
        }
        self.scopes.ast[id].parameters = self.add_all(patterns);
        self.context().in_parameters = false;
        if !is_simple {
            self.scopes.ast[id].body_scope = Some(self.scopes.enter(ScopeKind::Var));
            self.scopes.extend_parent();
        }
    }

    /// NamedEvaluation.
    pub(super) fn name_anonymous(&mut self, value: Expr, name: Name) {
        if let Some(function) = self.scopes.ast.anonymous_function(value) {
            self.scopes.ast[function].name = name;
        }
    }

    pub(super) fn name_method(&mut self, function: Id<Function>, kind: PropertyKind, key: Key) {
        let Key::Named(name) = key else { return };
        self.scopes.ast[function].name = match kind {
            PropertyKind::Getter => self.name(format!("get {}", self.text(name))),
            PropertyKind::Setter => self.name(format!("set {}", self.text(name))),
            _ => name,
        };
    }

    /// A function that gets its name only at run time is known to profiles as `[Symbol.iterator]`.
    pub(super) fn infer_computed_name(
        &mut self,
        function: Id<Function>,
        key: &js::PropertyKey<'a>,
    ) {
        let text = key.span().source_text(&self.source.text);
        if self.scopes.ast[function].name == Name::EMPTY
            && text.len() <= LONGEST_INFERRED_KEY
            && !text.contains(['\n', '\r'])
        {
            self.scopes.ast[function].inferred_name = self.name(format!("[{text}]"));
        }
    }

    /// As in V8, `A.prototype.b = function () {}` is known to profiles as `A.b`.
    pub(super) fn infer_name(
        &mut self,
        value: Expr,
        mut member: &'a js::StaticMemberExpression<'a>,
    ) {
        let Some(function) = self.scopes.ast.anonymous_function(value) else {
            return;
        };
        let mut path = vec![member.property.name.as_str()];
        while let js::Expression::StaticMemberExpression(inner) = &member.object {
            member = inner;
            path.push(member.property.name.as_str());
        }
        if let js::Expression::Identifier(it) = &member.object {
            path.push(it.name.as_str());
        }
        path.retain(|&part| part != "prototype");
        path.truncate(INFERRED_NAME_PARTS);
        path.reverse();
        self.scopes.ast[function].inferred_name = self.name(path.join("."));
    }

    /// An `await` at the top of a module makes its function async.
    pub(super) fn note_await(&mut self, position: Position) {
        self.check_suspension(position);
        let function = self.scopes.function();
        let function = &mut self.scopes.ast[function];
        function.is_async |= function.kind == FunctionKind::Module;
    }
}
