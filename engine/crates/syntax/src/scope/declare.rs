//! Declares variables in the scopes that they belong to.

use super::{BlockFunctionSite, Initialized, Scopes, Time, Usage};
use crate::ast::*;

const SEARCHED_BINDINGS: usize = 16;

/// A declaration clashes with an earlier one.
pub(crate) struct Redeclared;

impl Scopes {
    /// A variable of the current function that belongs to no scope and has no value yet.
    pub(crate) fn new_variable(&mut self, name: Name, kind: VariableKind) -> Id<Variable> {
        self.new_variable_of(self.function, name, kind)
    }

    fn new_variable_of(
        &mut self,
        owner: Id<Function>,
        name: Name,
        kind: VariableKind,
    ) -> Id<Variable> {
        self.initialized.push(Initialized {
            from: Time::NEVER,
            until: Time::NEVER,
        });
        let needs_hole = kind == VariableKind::DerivedThis;
        self.ast.add(Variable {
            name,
            kind,
            owner,
            in_cell: false,
            reassigned: false,
            needs_hole,
            used: false,
            may_be_object: kind != VariableKind::Var,
        })
    }

    /// A variable of `scope` that no name leads to.
    pub(crate) fn declare_unnamed_in(
        &mut self,
        scope: Id<Scope>,
        name: Name,
        kind: VariableKind,
    ) -> Id<Variable> {
        let variable = self.new_variable(name, kind);
        self.facts_mut(scope).variables.push(variable);
        variable
    }

    /// Makes `name` mean `variable` in `scope`.
    pub(crate) fn bind(&mut self, scope: Id<Scope>, name: Name, variable: Id<Variable>) {
        if self.facts(scope).bindings.len() >= SEARCHED_BINDINGS {
            self.declared.insert((scope, name), variable);
        }
        self.facts_mut(scope).bindings.push((name, variable));
    }

    pub(crate) fn find_in(&self, scope: Id<Scope>, name: Name) -> Option<Id<Variable>> {
        let bindings = &self.facts(scope).bindings;
        match bindings
            .iter()
            .take(SEARCHED_BINDINGS)
            .find(|(bound, _)| *bound == name)
        {
            None if bindings.len() > SEARCHED_BINDINGS => {
                self.declared.get(&(scope, name)).copied()
            }
            found => found.map(|&(_, variable)| variable),
        }
    }

    /// Whether the current scope has declared `name` already.
    pub(crate) fn declares_here(&self, name: Name) -> bool {
        let scope = self.current();
        let is_global = self.facts(scope).kind == ScopeKind::Global;
        self.find_in(scope, name).is_some()
            || is_global && self.declared_outside.contains_key(&name)
    }

    /// Whether an earlier declaration forbids a lexical one of `name` in the current scope.
    pub(crate) fn forbids_lexical(&self, name: Name) -> bool {
        let facts = self.facts(self.current());
        let parameters = facts.parent.filter(|_| facts.extends_parent);
        self.declares_here(name)
            || parameters.is_some_and(|parameters| self.find_in(parameters, name).is_some())
            || self
                .hoisted_vars
                .get(&(self.function, name))
                .is_some_and(|&time| time > facts.entered)
    }

    /// Makes `name` mean, in `scope`, that property of the value of `object`.
    pub(crate) fn bind_to_property(&mut self, scope: Id<Scope>, name: Name, object: Id<Variable>) {
        if self.find_in(scope, name).is_none() {
            let variable = self.new_variable(name, VariableKind::Hidden);
            self.bind(scope, name, variable);
            self.properties.insert(variable, object);
        }
    }

    /// The variable `name` of `scope`, which is a scope of `owner`; it is created if need be.
    pub(crate) fn declare_in(
        &mut self,
        owner: Id<Function>,
        scope: Id<Scope>,
        name: Name,
        kind: VariableKind,
    ) -> Id<Variable> {
        self.find_in(scope, name).unwrap_or_else(|| {
            let variable = self.new_variable_of(owner, name, kind);
            self.bind(scope, name, variable);
            self.facts_mut(scope).variables.push(variable);
            variable
        })
    }

    pub(crate) fn declare(&mut self, name: Name, kind: VariableKind) -> Id<Variable> {
        self.declare_in(self.function, self.current(), name, kind)
    }

    /// Notes that an initialiser of `variable` runs now.
    pub(crate) fn initialize(&mut self, variable: Id<Variable>) {
        let now = self.tick();
        self.initialize_at(variable, now);
    }

    /// Notes that `variable` has its value before any code of its scope runs.
    pub(crate) fn initialize_on_entry(&mut self, variable: Id<Variable>) {
        self.initialize_at(variable, Time::default());
        self.ast[variable].may_be_object = true;
    }

    pub(super) fn initialize_at(&mut self, variable: Id<Variable>, time: Time) {
        let from = &mut self.initialized[variable.index()].from;
        if *from != Time::NEVER && self.ast[variable].kind != VariableKind::DerivedThis {
            self.ast[variable].reassigned = true;
        }
        *from = time.min(*from);
    }

    /// The number of variables in the current scope, for [`Self::end_clause`].
    pub(crate) fn start_clause(&self) -> usize {
        self.facts(self.current()).variables.len()
    }

    /// Ends a `switch` clause: later clauses can run without its declarations.
    pub(crate) fn end_clause(&mut self, first_variable: usize) {
        let now = self.tick();
        let scope = &self.scopes[self.current().index()];
        for variable in &scope.variables[first_variable..] {
            let initialized = &mut self.initialized[variable.index()];
            let is_hoisted = initialized.from < scope.entered.plus(u32::MAX as usize);
            if !is_hoisted {
                initialized.until = now;
            }
        }
    }

    /// Declares and initialises a lexical binding or parameter, and returns it as a target.
    pub(crate) fn declare_lexical(&mut self, name: Name, kind: VariableKind) -> ExprKind {
        if self.facts(self.current()).kind == ScopeKind::Global {
            let is_const = kind == VariableKind::Const;
            self.declare_outside(
                name,
                if is_const {
                    DeclarationKind::Const
                } else {
                    DeclarationKind::Let
                },
            );
            return ExprKind::Global(name);
        }
        let variable = self.declare(name, kind);
        self.initialize(variable);
        ExprKind::Variable {
            variable,
            checked: false,
        }
    }

    fn declare_outside(&mut self, name: Name, kind: DeclarationKind) {
        let declarations = &mut self.ast.declarations;
        let index = *self.declared_outside.entry(name).or_insert_with(|| {
            declarations.push(Declaration { name, kind });
            declarations.len() - 1
        });
        if kind == DeclarationKind::Function {
            declarations[index].kind = kind;
        }
    }

    /// The scope that takes a `var` declared in `scope`; none means the global object.
    fn var_scope(&self, scope: Id<Scope>) -> Option<Id<Scope>> {
        self.chain(scope).find(|&scope| {
            matches!(
                self.facts(scope).kind,
                ScopeKind::Var | ScopeKind::Parameters
            )
        })
    }

    /// Whether `scope` belongs to the caller of the `eval` being parsed.
    fn is_outer(&self, scope: Id<Scope>) -> bool {
        scope.index() < self.ast[self.ast.root()].scope.index()
    }

    /// Whether a declaration between `from` and its `var` scope forbids `var name`.
    fn forbids_var(&self, from: Id<Scope>, name: Name) -> bool {
        for scope in self.chain(from) {
            let found = self
                .find_in(scope, name)
                .map(|variable| self.ast[variable].kind);
            let is_lexical = matches!(
                found,
                Some(VariableKind::Let | VariableKind::Const | VariableKind::Import)
            );
            match self.facts(scope).kind {
                ScopeKind::Var => return is_lexical,
                ScopeKind::Parameters => return found.is_some(),
                ScopeKind::Global => {
                    let index = self.declared_outside.get(&name);
                    let kind = index.map(|&index| self.ast.declarations[index].kind);
                    return matches!(kind, Some(DeclarationKind::Let | DeclarationKind::Const));
                }
                _ if is_lexical => return true,
                _ => {}
            }
        }
        false
    }

    /// Declares `name` in the scope that takes `var`s, and returns its variable if it has one.
    pub(crate) fn declare_var(
        &mut self,
        name: Name,
        kind: DeclarationKind,
    ) -> Result<Option<Id<Variable>>, Redeclared> {
        if self.forbids_var(self.current(), name) {
            return Err(Redeclared);
        }
        if matches!(
            self.facts(self.current()).kind,
            ScopeKind::Block | ScopeKind::SloppyEval
        ) {
            let now = self.tick();
            self.hoisted_vars.insert((self.function, name), now);
        }
        let scope = self.var_scope(self.current());
        if let Some(scope) = scope.filter(|&scope| !self.is_outer(scope)) {
            return Ok(Some(self.declare_in(
                self.function,
                scope,
                name,
                VariableKind::Var,
            )));
        }
        let existing = scope.and_then(|scope| self.find_in(scope, name));
        if existing.is_none() {
            self.declare_outside(name, kind);
            self.ast.declaration_object = scope.and_then(|scope| self.facts(scope).object);
        }
        Ok(existing)
    }

    /// The target for a `var` that [`Self::declare_var`] gave no variable.
    fn outside_target(&mut self, name: Name, position: Position) -> ExprKind {
        let global = ExprKind::Global(name);
        let Some(object) = self.ast.declaration_object else {
            return global;
        };
        let objects = self.ast.add_all([object]);
        let fallback = Expr {
            kind: global,
            position,
        };
        ExprKind::Dynamic(self.ast.add(DynamicName {
            name,
            objects,
            fallback,
        }))
    }

    /// Declares a function that is created on entry to the current scope. For a function that
    /// Annex B may also copy to a `var`, returns the statement that does it.
    pub(crate) fn declare_function(
        &mut self,
        name: Name,
        function: Id<Function>,
    ) -> Result<Option<StmtKind>, Redeclared> {
        let scope = self.current();
        let Function {
            start: position,
            is_async,
            is_generator,
            ..
        } = self.ast[function];
        let in_block = self.facts(scope).kind == ScopeKind::Block;
        let is_module = self.ast[self.function].kind == FunctionKind::Module;
        let is_annex_b = in_block && !is_async && !is_generator && !self.ast[self.function].strict;
        let variable = if in_block || is_module {
            let repeats = is_annex_b
                && self
                    .find_in(scope, name)
                    .is_some_and(|it| self.repeatable.contains(&it));
            if !repeats && self.forbids_lexical(name) {
                return Err(Redeclared);
            }
            Some(self.declare(name, VariableKind::Let))
        } else {
            self.declare_var(name, DeclarationKind::Function)?
        };
        let created = self
            .facts(scope)
            .entered
            .plus(2 * self.facts(scope).hoisted.len() + 1);
        self.functions[function.index()].created = created;
        let target = match variable {
            Some(variable) => {
                self.initialize_at(variable, created.plus(1));
                self.ast[variable].may_be_object = true;
                ExprKind::Variable {
                    variable,
                    checked: false,
                }
            }
            None => self.outside_target(name, position),
        };
        self.facts_mut(scope).hoisted.push(Hoisted {
            target: Expr {
                kind: target,
                position,
            },
            value: Expr {
                kind: ExprKind::Function(function),
                position,
            },
        });
        if !is_annex_b {
            return Ok(None);
        }
        self.repeatable.extend(variable);
        let value = Expr {
            kind: self.use_name(name, Usage::Read),
            position,
        };
        let node = self.ast.add(BlockFunction {
            value,
            target: None,
        });
        self.block_functions
            .push(BlockFunctionSite { node, name, scope });
        Ok(Some(StmtKind::BlockFunction(node)))
    }

    /// Gives a `var` to each block function of the current function that may have one. The
    /// current scope is the function's body.
    pub(crate) fn hoist_block_functions(&mut self) {
        let own_scope = self.ast[self.function].scope;
        while let Some(site) = self
            .block_functions
            .pop_if(|site| site.scope.index() > own_scope.index())
        {
            let BlockFunctionSite { node, name, scope } = site;
            let is_parameter = self
                .find_in(own_scope, name)
                .is_some_and(|found| self.ast[found].kind == VariableKind::Parameter);
            let has_arguments = !matches!(
                self.ast[self.function].kind,
                FunctionKind::Script | FunctionKind::Eval | FunctionKind::Arrow
            );
            if is_parameter
                || has_arguments && self.interner.names.text(name) == "arguments"
                || self
                    .facts(scope)
                    .parent
                    .is_some_and(|around| self.forbids_var(around, name))
            {
                continue;
            }
            let Ok(variable) = self.declare_var(name, DeclarationKind::BlockFunction) else {
                continue;
            };
            let position = self.ast[node].value.position;
            let kind = match variable {
                Some(variable) => self.use_variable(variable, Usage::Write),
                None => self.outside_target(name, position),
            };
            self.ast[node].target = Some(Expr { kind, position });
        }
    }

    /// Starts each `var` of the current body scope with the value of the parameter it shadows.
    pub(crate) fn copy_shadowed_parameters(&mut self, parameters: Id<Scope>, position: Position) {
        let body = self.current();
        for (name, parameter) in self.facts(parameters).bindings.clone() {
            let shadow = self.find_in(body, name);
            let Some(variable) = shadow.filter(|&it| self.ast[it].kind == VariableKind::Var) else {
                continue;
            };
            self.initialize_on_entry(variable);
            let target = Expr {
                kind: ExprKind::Variable {
                    variable,
                    checked: false,
                },
                position,
            };
            let value = Expr {
                kind: self.use_variable(parameter, Usage::Read),
                position,
            };
            self.facts_mut(body)
                .hoisted
                .insert(0, Hoisted { target, value });
        }
    }

    /// Gives the current scope the object of a `with` statement.
    pub(crate) fn declare_with_object(&mut self) {
        self.declare_object(self.current(), ".with", VariableKind::WithObject);
    }

    /// Gives the enclosing function somewhere to keep what a sloppy `eval` declares.
    pub(crate) fn declare_eval_object(&mut self) {
        if let Some(scope) = self.var_scope(self.current())
            && self.facts(scope).object.is_none()
        {
            self.declare_object(scope, ".eval", VariableKind::EvalObject);
        }
    }

    fn declare_object(&mut self, scope: Id<Scope>, name: &'static str, kind: VariableKind) {
        let name = self.interner.intern(name);
        let variable = self.new_variable(name, kind);
        self.initialize_on_entry(variable);
        let facts = self.facts_mut(scope);
        facts.variables.push(variable);
        facts.object = Some(variable);
    }

    /// Finds a hidden variable that arrows inherit and other functions do not.
    pub(crate) fn find_function_local(&self, name: Name) -> Option<Id<Variable>> {
        for scope in self.chain(self.current()) {
            let found = self.find_in(scope, name);
            if found.is_some() || self.facts(scope).binds_this {
                return found;
            }
        }
        None
    }

    /// The scope of the innermost class that declares the private name `name`.
    pub(crate) fn find_private_scope(&self, name: Name) -> Option<Id<Scope>> {
        self.chain(self.current())
            .find(|&scope| self.find_in(scope, name).is_some())
    }
}
