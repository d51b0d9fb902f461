//! The hidden variables behind `this`, `new.target`, `super`, `arguments` and `eval`.

use oxc_ast::ast as js;

use super::Converter;
use super::function::Context;
use crate::ast::*;
use crate::scope::{ArgumentsUse, Time, Usage};

fn has_new_target(kind: FunctionKind) -> bool {
    !matches!(
        kind,
        FunctionKind::Script | FunctionKind::Module | FunctionKind::Eval
    )
}

impl<'a> Converter<'a> {
    /// The function that supplies `this`; none if it is the caller of a direct `eval`.
    fn this_context(&mut self) -> Option<&mut Context> {
        self.contexts.iter_mut().rfind(|context| context.binds_this)
    }

    fn this_function(&mut self) -> Option<(Id<Function>, Function)> {
        let id = self.this_context()?.function;
        Some((id, self.scopes.ast[id]))
    }

    fn in_initializer(&mut self) -> bool {
        match self.this_function() {
            Some((_, function)) => function.kind == FunctionKind::Initializer,
            None => self.outer.is_some_and(|outer| outer.in_initializer),
        }
    }

    pub(super) fn note_arguments(&mut self, position: Position) {
        if self.in_initializer() {
            self.fail(
                "'arguments' is not allowed in a class field initializer or static block",
                position,
            );
        }
        self.expose_arguments();
    }

    fn expose_arguments(&mut self) {
        let has_arguments = self
            .this_function()
            .is_some_and(|(_, it)| has_new_target(it.kind) && it.kind != FunctionKind::Initializer);
        let now = self.scopes.tick();
        let innermost = self.context().function;
        if let Some(context) = self.this_context().filter(|_| has_arguments) {
            let runs_in_order = context.function == innermost && context.loop_depth == 0;
            context.arguments_uses.push((
                ArgumentsUse::Anything,
                if runs_in_order { now } else { Time::default() },
            ));
        }
    }

    /// Says what the last use of `arguments` was limited to.
    pub(super) fn limit_arguments_use(&mut self, limit: ArgumentsUse) {
        if let Some((usage, _)) = self
            .this_context()
            .and_then(|context| context.arguments_uses.last_mut())
        {
            *usage = limit;
        }
    }

    pub(super) fn find_local(&mut self, name: &'static str) -> Option<Id<Variable>> {
        let name = self.name(name);
        self.scopes.find_function_local(name)
    }

    pub(super) fn function_local(
        &mut self,
        name: &'static str,
        position: Position,
    ) -> Option<Expr> {
        self.find_local(name)
            .map(|variable| self.read(variable, position))
    }

    /// The variable of one of the hidden kinds, if the function that supplies `this` can have it.
    fn hidden(&mut self, kind: VariableKind) -> Option<Id<Variable>> {
        let name = match kind {
            VariableKind::NewTarget => "new.target",
            VariableKind::Callee => ".callee",
            _ => "this",
        };
        let Some((id, function)) = self.this_function() else {
            return self.find_local(name);
        };
        let kind = match kind {
            VariableKind::This if function.kind.is_derived() => VariableKind::DerivedThis,
            VariableKind::NewTarget if !has_new_target(function.kind) => return None,
            VariableKind::Callee if !function.kind.is_derived() => return None,
            _ => kind,
        };
        let name = self.name(name);
        Some(
            self.scopes
                .find_in(function.scope, name)
                .unwrap_or_else(|| {
                    let variable = self.scopes.declare_in(id, function.scope, name, kind);
                    if kind != VariableKind::DerivedThis {
                        self.scopes.initialize_on_entry(variable);
                    }
                    variable
                }),
        )
    }

    fn use_hidden(
        &mut self,
        kind: VariableKind,
        usage: Usage,
        error: &str,
        position: Position,
    ) -> Expr {
        let kind = self
            .hidden(kind)
            .map(|variable| self.scopes.use_variable(variable, usage));
        if kind.is_none() {
            self.fail(error, position);
        }
        Expr {
            kind: kind.unwrap_or(ExprKind::Undefined),
            position,
        }
    }

    pub(super) fn this(&mut self, usage: Usage, position: Position) -> Expr {
        self.use_hidden(
            VariableKind::This,
            usage,
            "'this' is not available here",
            position,
        )
    }

    pub(super) fn new_target(&mut self, position: Position) -> Expr {
        self.use_hidden(
            VariableKind::NewTarget,
            Usage::Read,
            "new.target is not allowed here",
            position,
        )
    }

    pub(super) fn super_member(
        &mut self,
        member: &'a js::MemberExpression<'a>,
        position: Position,
    ) -> Expr {
        let this = self.this(Usage::Read, position);
        let home = self.function_local(".home", position);
        let key = match member {
            js::MemberExpression::ComputedMemberExpression(it) => {
                Some(self.expression(&it.expression))
            }
            js::MemberExpression::StaticMemberExpression(it) => Some(Expr {
                kind: ExprKind::String(self.name(it.property.name.as_str())),
                position: it.property.span.start,
            }),
            js::MemberExpression::PrivateFieldExpression(_) => None,
        };
        let (Some(home), Some(key)) = (home, key) else {
            self.fail("'super' is not allowed here", position);
            return this;
        };
        let kind = ExprKind::SuperMember {
            this: self.add(this),
            home: self.add(home),
            key: self.add(key),
        };
        Expr {
            kind,
            position: key.position,
        }
    }

    pub(super) fn super_call(&mut self, call: &'a js::CallExpression<'a>) -> Expr {
        let arguments = self.arguments(&call.arguments);
        self.super_call_with(arguments, call.span.start)
    }

    pub(super) fn super_call_with(&mut self, arguments: List<Expr>, position: Position) -> Expr {
        let call = SuperCall {
            arguments,
            constructor: self.use_hidden(
                VariableKind::Callee,
                Usage::Read,
                "'super' cannot be called here",
                position,
            ),
            new_target: self.new_target(position),
            this: self.this(Usage::Write, position),
            initializer: self.function_local(".initializer", position),
        };
        Expr {
            kind: ExprKind::SuperCall(self.add(call)),
            position,
        }
    }

    pub(super) fn eval_call(
        &mut self,
        callee: &js::IdentifierReference<'a>,
        call: &'a js::CallExpression<'a>,
    ) -> Expr {
        let callee = self.identifier(callee, Usage::Read);
        let arguments = self.arguments(&call.arguments);
        for kind in [
            VariableKind::This,
            VariableKind::NewTarget,
            VariableKind::Callee,
        ] {
            self.hidden(kind);
        }
        self.expose_arguments();
        if !self.strict {
            self.scopes.declare_eval_object();
        }
        let scopes = OuterScopes {
            strict: self.strict,
            in_initializer: self.in_initializer(),
            scopes: Vec::new(),
        };
        let call = self.add(EvalCall {
            callee,
            arguments,
            scopes,
            captures: List::default(),
        });
        self.scopes.use_everything(call);
        Expr {
            kind: ExprKind::EvalCall(call),
            position: callee.position,
        }
    }
}
