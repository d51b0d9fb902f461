//! Replays the log of uses to bind names, list captures and choose each variable's storage.

use super::{ArgumentsUse, Event, FUNCTION_LOCAL_NAMES, Scopes, Subject, Time, Usage, Use};
use crate::ast::*;

/// A variable and the depth of the scope that names it.
#[derive(Clone, Copy)]
struct Visible {
    variable: Id<Variable>,
    depth: u32,
}

struct Resolver<'s> {
    state: &'s mut Scopes,
    /// What each name means now.
    visible: Vec<Option<Visible>>,
    /// The meanings that the open scopes have shadowed.
    shadowed: Vec<Option<Visible>>,
    open_scopes: Vec<Id<Scope>>,
    open_functions: Vec<Id<Function>>,
    objects: Vec<Visible>,
    /// For each variable, the index of the last function to capture it. Functions are numbered as they
    /// start, so an open one has the variable exactly if its index is no greater.
    last_captor: Vec<u32>,
    /// For each variable, when the first closure that captures it is created.
    first_capture: Vec<Time>,
    /// For each variable, when it is last used; for a captured one, never.
    last_use: Vec<Time>,
    undefined: Name,
    resolved: Vec<ExprKind>,
}

impl Scopes {
    /// Finishes the tree.
    pub(crate) fn resolve(mut self) -> Ast {
        let undefined = self.interner.intern("undefined");
        let events = std::mem::take(&mut self.events);
        let uses = std::mem::take(&mut self.uses);
        let mut resolver = Resolver {
            visible: vec![None; self.interner.names.len()],
            shadowed: Vec::new(),
            open_scopes: Vec::new(),
            open_functions: Vec::new(),
            objects: Vec::new(),
            last_captor: vec![0; self.ast.variables.len()],
            first_capture: vec![Time::NEVER; self.ast.variables.len()],
            last_use: vec![Time::default(); self.ast.variables.len()],
            undefined,
            resolved: Vec::with_capacity(uses.len()),
            state: &mut self,
        };
        for (uses_before, event) in events {
            for &logged in &uses[resolver.resolved.len()..uses_before as usize] {
                resolver.replay_use(logged);
            }
            resolver.replay(event);
        }
        let Resolver {
            resolved,
            first_capture,
            last_use,
            ..
        } = resolver;
        for (function, uses) in std::mem::take(&mut self.sloppy_arguments) {
            self.choose_arguments(function, &uses, &last_use);
        }
        self.capture_module_variables(&first_capture);
        self.choose_storage(&first_capture);
        self.store_lists();
        self.ast.replace_pending(&resolved);
        self.ast.names = self.interner.names;
        self.ast.shrink_to_fit();
        self.ast
    }

    fn choose_storage(&mut self, first_capture: &[Time]) {
        for (index, variable) in self.ast.variables.iter_mut().enumerate() {
            let initialized = self.initialized[index].from;
            let written_later = initialized != Time::NEVER && initialized >= first_capture[index];
            variable.in_cell |=
                first_capture[index] != Time::NEVER && (variable.reassigned || written_later);
        }
        for call in &mut self.ast.eval_calls {
            let described = call
                .scopes
                .scopes
                .iter_mut()
                .flat_map(|scope| &mut scope.variables);
            for (described, variable) in
                described.zip(&self.ast.variable_lists[call.captures.range()])
            {
                let variable = &self.ast.variables[variable.index()];
                described.in_cell = variable.in_cell;
                described.reassigned = variable.reassigned;
            }
        }
    }

    /// A sloppy `arguments` must alias the parameters if a change to one side could be seen on the other.
    fn choose_arguments(
        &mut self,
        id: Id<Function>,
        uses: &[(ArgumentsUse, Time)],
        last_use: &[Time],
    ) {
        let function = self.ast[id];
        let Arguments::Unaliased(object) = function.arguments else {
            return;
        };
        let parameters: Vec<_> = self.ast[function.parameters]
            .iter()
            .filter_map(|parameter| match parameter.kind {
                ExprKind::Variable { variable, .. } => Some(variable),
                _ => None,
            })
            .collect();
        let is_reassigned = parameters.iter().any(|&it| self.ast[it].reassigned);
        let last_use = parameters
            .iter()
            .map(|it| last_use[it.index()])
            .max()
            .unwrap_or_default();
        let shows_aliasing = |&(usage, time): &(ArgumentsUse, Time)| match usage {
            ArgumentsUse::Length => false,
            ArgumentsUse::Reading => is_reassigned,
            ArgumentsUse::Anything => is_reassigned || time < last_use,
        };
        if uses.iter().any(shows_aliasing) {
            self.ast[id].arguments = Arguments::Mapped(object);
            for parameter in parameters {
                let variable = &mut self.ast[parameter];
                (variable.in_cell, variable.reassigned, variable.used) = (true, true, true);
            }
        }
    }

    fn store_lists(&mut self) {
        for (index, facts) in std::mem::take(&mut self.scopes).into_iter().enumerate() {
            self.ast.scopes[index].variables = self.ast.add_all(facts.variables);
            self.ast.scopes[index].hoisted = self.ast.add_all(facts.hoisted);
        }
        for (index, facts) in std::mem::take(&mut self.functions).into_iter().enumerate() {
            self.ast.functions[index].captures = self.ast.add_all(facts.captures);
        }
    }
}

impl Resolver<'_> {
    fn replay(&mut self, event: Event) {
        match event {
            Event::Enter(scope) => self.enter(scope),
            Event::Exit => self.exit(),
            Event::EnterFunction(function) => self.open_functions.push(function),
            Event::ExitFunction => _ = self.open_functions.pop(),
            Event::Eval { call, time } => self.describe_for_eval(call, time),
        }
    }

    fn replay_use(
        &mut self,
        Use {
            subject,
            usage,
            time,
            is_primitive,
        }: Use,
    ) {
        let kind = match subject {
            Subject::Name(name) => self.use_name(name, usage, time),
            Subject::Variable(variable) => ExprKind::Variable {
                variable,
                checked: self.use_variable(variable, usage, time),
            },
        };
        if matches!(usage, Usage::Write | Usage::WriteOnce) && !is_primitive {
            self.note_any_value(kind);
        }
        self.resolved.push(kind);
    }

    fn note_any_value(&mut self, target: ExprKind) {
        match target {
            ExprKind::Variable { variable, .. } => self.state.ast[variable].may_be_object = true,
            ExprKind::Dynamic(name) => self.note_any_value(self.state.ast[name].fallback.kind),
            _ => {}
        }
    }

    fn enter(&mut self, scope: Id<Scope>) {
        self.open_scopes.push(scope);
        let depth = self.open_scopes.len() as u32;
        let facts = self.state.facts(scope);
        for &(name, variable) in &facts.bindings {
            self.shadowed
                .push(self.visible[name.index()].replace(Visible { variable, depth }));
        }
        self.objects
            .extend(facts.object.map(|variable| Visible { variable, depth }));
    }

    fn exit(&mut self) {
        let Some(scope) = self.open_scopes.pop() else {
            return;
        };
        let facts = self.state.facts(scope);
        for (name, _) in facts.bindings.iter().rev() {
            self.visible[name.index()] = self.shadowed.pop().flatten();
        }
        if facts.object.is_some() {
            self.objects.pop();
        }
    }

    fn use_name(&mut self, name: Name, usage: Usage, time: Time) -> ExprKind {
        let found = self.visible[name.index()];
        let depth = found.map_or(0, |found| found.depth);

        let kind = match found {
            Some(Visible { variable, .. })
                if let Some(&variable) = self.state.properties.get(&variable) =>
            {
                let kind = ExprKind::Variable {
                    variable,
                    checked: self.use_variable(variable, Usage::Read, time),
                };
                ExprKind::Member {
                    object: self.state.ast.add(Expr { kind, position: 0 }),
                    name,
                }
            }
            Some(Visible { variable, .. }) => ExprKind::Variable {
                variable,
                checked: self.use_variable(variable, usage, time),
            },
            None if name == self.undefined && usage == Usage::Read => ExprKind::Undefined,
            None => ExprKind::Global(name),
        };
        if self
            .objects
            .last()
            .is_none_or(|object| object.depth <= depth)
        {
            return kind;
        }
        let nearer = self
            .objects
            .iter()
            .rev()
            .take_while(|object| object.depth > depth);
        let objects: Vec<_> = nearer.map(|object| object.variable).collect();
        for &object in &objects {
            self.use_variable(object, Usage::Read, time);
        }
        let objects = self.state.ast.add_all(objects);
        let fallback = Expr { kind, position: 0 };
        ExprKind::Dynamic(self.state.ast.add(DynamicName {
            name,
            objects,
            fallback,
        }))
    }

    /// Records a use, and returns whether it must check for the hole.
    fn use_variable(&mut self, id: Id<Variable>, usage: Usage, mut time: Time) -> bool {
        let Variable { owner, kind, .. } = self.state.ast[id];
        let functions = &mut self.state.functions;
        let captors = &self.open_functions[functions[owner.index()].depth + 1..];
        let is_captured = !captors.is_empty();
        if let (Some(outermost), Some(innermost)) = (captors.first(), captors.last()) {
            // As the owner sees it, the use comes no sooner than the closure's creation.
            time = functions[outermost.index()].created;
            let last = &mut self.last_captor[id.index()];
            for function in captors
                .iter()
                .rev()
                .take_while(|function| function.index() as u32 > *last)
            {
                functions[function.index()].captures.push(id);
            }
            *last = (innermost.index() as u32).max(*last);
        }
        let last_use = &mut self.last_use[id.index()];
        *last_use = if is_captured {
            Time::NEVER
        } else {
            time.max(*last_use)
        };
        if usage == Usage::WriteOnce {
            self.state.initialize_at(id, time);
        }
        let initialized = self.state.initialized[id.index()];
        let is_initialized = initialized.from < time && time < initialized.until;
        let checked = kind != VariableKind::Var && !is_initialized;
        let variable = &mut self.state.ast[id];
        variable.used = true;
        variable.needs_hole |= checked;
        variable.reassigned |= usage == Usage::Write && kind.is_mutable();
        if is_captured {
            variable.in_cell |=
                checked || usage == Usage::Write && kind == VariableKind::DerivedThis;
            self.first_capture[id.index()] = time.min(self.first_capture[id.index()]);
        }
        checked
    }

    fn describe_for_eval(&mut self, call: Id<EvalCall>, time: Time) {
        let mut scopes = Vec::new();
        let mut captures = Vec::new();
        let open = self.open_scopes.clone();
        let this_scope = open
            .iter()
            .rposition(|&scope| self.state.facts(scope).binds_this);
        for (index, scope) in open.into_iter().enumerate() {
            let facts = self.state.facts(scope);
            let kind = facts.kind;
            let names = &self.state.interner.names;
            let is_visible = |&&(name, variable): &&(Name, _)| {
                let is_foreign = this_scope.is_some_and(|this_scope| index < this_scope)
                    && FUNCTION_LOCAL_NAMES.contains(&names.text(name));
                !is_foreign
                    && !self.state.properties.contains_key(&variable)
                    && self.visible[name.index()].is_some_and(|it| it.depth as usize == index + 1)
            };
            let object = facts
                .object
                .map(|object| (self.state.ast[object].name, object));
            let visible: Vec<_> = facts
                .bindings
                .iter()
                .filter(is_visible)
                .copied()
                .chain(object)
                .collect();
            let mut variables = Vec::new();
            for (name, variable) in visible {
                let kind = self.state.ast[variable].kind;
                let checked = self.use_variable(variable, Usage::Write, time);
                // The code is a closure over everything, made now.
                let first_capture = &mut self.first_capture[variable.index()];
                *first_capture = time.min(*first_capture);
                self.state.ast[variable].in_cell |= checked || kind == VariableKind::DerivedThis;
                self.state.ast[variable].may_be_object = true;
                let name = self.state.interner.names.text(name).to_owned();
                variables.push(OuterVariable {
                    name,
                    kind,
                    in_cell: false,
                    reassigned: false,
                    checked,
                });
                captures.push(variable);
            }
            // A script's lexical declarations are globals, and a finished `eval` is only a block.
            let kind = if matches!(kind, ScopeKind::Global | ScopeKind::SloppyEval) {
                ScopeKind::Block
            } else {
                kind
            };
            scopes.push(OuterScope { kind, variables });
        }
        let captures = self.state.ast.add_all(captures);
        let call = &mut self.state.ast[call];
        call.scopes.scopes = scopes;
        call.captures = captures;
    }
}

impl Ast {
    /// Replaces each pending name, wherever an expression is stored.
    fn replace_pending(&mut self, resolved: &[ExprKind]) {
        let replace = |expr: &mut Expr| {
            if let ExprKind::Pending(index) = expr.kind {
                expr.kind = resolved[index as usize];
            }
        };
        self.expressions.iter_mut().for_each(replace);
        self.properties
            .iter_mut()
            .map(|it| &mut it.value)
            .for_each(replace);
        for it in &mut self.private_names {
            replace(&mut it.symbol);
            [&mut it.method, &mut it.getter, &mut it.setter]
                .into_iter()
                .flatten()
                .for_each(replace);
        }
        for it in &mut self.super_calls {
            [&mut it.constructor, &mut it.new_target, &mut it.this]
                .into_iter()
                .chain(&mut it.initializer)
                .for_each(replace);
        }
        self.eval_calls
            .iter_mut()
            .map(|it| &mut it.callee)
            .for_each(replace);
        self.loops
            .iter_mut()
            .flat_map(|it| [&mut it.test, &mut it.update])
            .flatten()
            .for_each(replace);
        self.for_eaches
            .iter_mut()
            .flat_map(|it| [&mut it.target, &mut it.subject])
            .for_each(replace);
        self.switches
            .iter_mut()
            .map(|it| &mut it.subject)
            .for_each(replace);
        self.cases
            .iter_mut()
            .flat_map(|it| &mut it.test)
            .for_each(replace);
        for it in &mut self.block_functions {
            it.target
                .iter_mut()
                .chain([&mut it.value])
                .for_each(replace);
        }
        self.classes
            .iter_mut()
            .flat_map(|it| &mut it.heritage)
            .for_each(replace);
        for member in &mut self.class_members {
            if let ClassMember::FieldKey { key, .. } = member {
                replace(key);
            }
        }
        self.hoisted
            .iter_mut()
            .map(|it| &mut it.value)
            .for_each(replace);
    }
}
