//! Statements and declarations.

use oxc_ast::ast as js;
use oxc_span::GetSpan;

use super::pattern::Declares;
use super::{Converter, LEVEL, LINK};
use crate::ast::*;
use crate::scope::Usage;

fn declares_lexically(statement: &js::Statement<'_>) -> bool {
    match statement {
        js::Statement::VariableDeclaration(it) => !it.kind.is_var(),
        js::Statement::LabeledStatement(it) => declares_lexically(&it.body),
        _ => statement.is_declaration(),
    }
}

impl<'a> Converter<'a> {
    pub(super) fn push(&mut self, kind: StmtKind, position: Position) {
        self.statements.push(Stmt { kind, position });
    }

    pub(super) fn push_expression(&mut self, value: Expr) {
        let id = self.add(value);
        self.push(StmtKind::Expression(id), value.position);
    }

    pub(super) fn push_declaration(&mut self, binding: Binding, target: Expr, value: Expr) {
        if self.scopes.ast.is_primitive(value) {
            self.scopes.note_primitive(target);
        }
        let kind = StmtKind::Declare {
            binding,
            target: self.add(target),
            value: self.add(value),
        };
        self.push(kind, target.position);
    }

    /// The statements that `convert` pushes.
    pub(super) fn statement_list(&mut self, convert: impl FnOnce(&mut Self)) -> List<Stmt> {
        let start = self.statements.len();
        convert(self);
        self.scopes.ast.add_all(self.statements.drain(start..))
    }

    /// The statements that `convert` pushes, in a scope of their own.
    pub(super) fn scoped(&mut self, convert: impl FnOnce(&mut Self)) -> Block {
        let scope = self.scopes.enter(ScopeKind::Block);
        let body = self.statement_list(convert);
        self.scopes.exit();
        Block { scope, body }
    }

    pub(super) fn statements(&mut self, statements: &'a [js::Statement<'a>]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn block(&mut self, statements: &'a [js::Statement<'a>], position: Position) {
        if statements.iter().any(declares_lexically) {
            let block = self.scoped(|this| this.statements(statements));
            self.push(StmtKind::Block(block), position);
        } else {
            self.statements(statements);
        }
    }

    fn block_list(&mut self, block: &'a js::BlockStatement<'a>) -> List<Stmt> {
        self.statement_list(|this| this.block(&block.body, block.span.start))
    }

    /// A branch of an `if`. A function declared there is in a block of its own.
    fn branch(&mut self, body: &'a js::Statement<'a>) -> List<Stmt> {
        self.check_body(body, true);
        self.statement_list(|this| this.block(std::slice::from_ref(body), body.span().start))
    }

    fn body(&mut self, body: &'a js::Statement<'a>) -> List<Stmt> {
        self.check_body(body, false);
        self.statement_list(|this| this.statement(body))
    }

    pub(super) fn in_loop<T>(&mut self, convert: impl FnOnce(&mut Self) -> T) -> T {
        self.context().loop_depth += 1;
        let result = convert(self);
        self.context().loop_depth -= 1;
        result
    }

    pub(super) fn statement(&mut self, statement: &'a js::Statement<'a>) {
        let position = statement.span().start;
        self.nested(LEVEL, position, |this| {
            if let Some(kind) = this.convert_statement(statement, position) {
                this.push(kind, position);
            }
        });
    }

    fn convert_statement(
        &mut self,
        statement: &'a js::Statement<'a>,
        position: Position,
    ) -> Option<StmtKind> {
        use js::Statement as S;
        Some(match statement {
            S::ExpressionStatement(it) => StmtKind::Expression(self.child(&it.expression)),
            S::IfStatement(it) => self.if_statement(it),
            S::ReturnStatement(it) => {
                StmtKind::Return(it.argument.as_ref().map(|value| self.child(value)))
            }
            S::ThrowStatement(it) => StmtKind::Throw(self.child(&it.argument)),
            S::BreakStatement(it) => {
                StmtKind::Break(self.jump_label(it.label.as_ref(), false, position))
            }
            S::ContinueStatement(it) => {
                StmtKind::Continue(self.jump_label(it.label.as_ref(), true, position))
            }
            S::LabeledStatement(it) => {
                let label = self.enter_label(it);
                let body = self.statement_list(|this| this.statement(&it.body));
                self.context().labels.remove(&label);
                StmtKind::Labeled { label, body }
            }
            S::WhileStatement(it) => self.loop_statement(None, Some(&it.test), None, &it.body),
            S::DoWhileStatement(it) => self.in_loop(|this| {
                let body = this.body(&it.body);
                let test = Some(this.expression(&it.test));
                StmtKind::Loop(this.add(Loop {
                    per_iteration: None,
                    test,
                    test_first: false,
                    update: None,
                    body,
                }))
            }),
            S::ForStatement(it) => self.for_statement(it),
            S::ForInStatement(it) => self.for_each(ForEachKind::In, &it.left, &it.right, &it.body),
            S::ForOfStatement(it) => {
                let kind = if it.r#await {
                    ForEachKind::AwaitOf
                } else {
                    ForEachKind::Of
                };
                self.for_each(kind, &it.left, &it.right, &it.body)
            }
            S::SwitchStatement(it) => self.switch(it),
            S::TryStatement(it) => self.try_statement(it),
            S::WithStatement(it) => StmtKind::With {
                object: self.child(&it.object),
                body: self.scoped(|this| {
                    if this.strict {
                        this.fail(
                            "Strict mode code may not include a with statement",
                            position,
                        );
                    }
                    this.scopes.declare_with_object();
                    this.check_body(&it.body, false);
                    this.statement(&it.body);
                }),
            },
            S::EmptyStatement(_) | S::DebuggerStatement(_) => return None,
            S::BlockStatement(it) => {
                self.block(&it.body, position);
                return None;
            }
            _ => {
                match statement.as_declaration() {
                    Some(declaration) => self.declaration(declaration),
                    None => self.misplaced_module_declaration(statement.to_module_declaration()),
                }
                return None;
            }
        })
    }

    fn if_statement(&mut self, statement: &'a js::IfStatement<'a>) -> StmtKind {
        let test = self.child(&statement.test);
        let then = self.branch(&statement.consequent);
        let otherwise = match &statement.alternate {
            Some(js::Statement::IfStatement(next)) => self.statement_list(|this| {
                if let Some(kind) =
                    this.nested(LINK, next.span.start, |this| this.if_statement(next))
                {
                    this.push(kind, next.span.start);
                }
            }),
            Some(otherwise) => self.branch(otherwise),
            None => List::default(),
        };
        StmtKind::If {
            test,
            then,
            otherwise,
        }
    }

    fn loop_statement(
        &mut self,
        per_iteration: Option<Id<Scope>>,
        test: Option<&'a js::Expression<'a>>,
        update: Option<&'a js::Expression<'a>>,
        body: &'a js::Statement<'a>,
    ) -> StmtKind {
        self.in_loop(|this| {
            let test = test.map(|test| this.expression(test));
            let body = this.body(body);
            let update = update.map(|update| this.expression(update));
            StmtKind::Loop(this.add(Loop {
                per_iteration,
                test,
                test_first: true,
                update,
                body,
            }))
        })
    }

    /// A block of the initialiser and then the loop.
    fn for_statement(&mut self, statement: &'a js::ForStatement<'a>) -> StmtKind {
        StmtKind::Block(self.scoped(|this| {
            let mut per_iteration = None;
            match &statement.init {
                Some(js::ForStatementInit::VariableDeclaration(it)) => {
                    per_iteration = (it.kind == js::VariableDeclarationKind::Let)
                        .then(|| this.scopes.current());
                    this.variable_declaration(it);
                }
                Some(init) => {
                    let init = this.expression(init.to_expression());
                    this.push_expression(init);
                }
                None => {}
            }
            let kind = this.loop_statement(
                per_iteration,
                statement.test.as_ref(),
                statement.update.as_ref(),
                &statement.body,
            );
            this.push(kind, statement.span.start);
        }))
    }

    fn for_each(
        &mut self,
        kind: ForEachKind,
        left: &'a js::ForStatementLeft<'a>,
        subject: &'a js::Expression<'a>,
        body: &'a js::Statement<'a>,
    ) -> StmtKind {
        if kind == ForEachKind::AwaitOf {
            self.note_await(left.span().start);
        }
        let declaration = match left {
            js::ForStatementLeft::VariableDeclaration(it) => {
                it.declarations.first().map(|first| (&**it, first))
            }
            _ => None,
        };
        if let Some((declaration, first)) = declaration
            && first.init.is_some()
        {
            if self.strict
                || kind != ForEachKind::In
                || !declaration.kind.is_var()
                || !first.id.is_binding_identifier()
            {
                self.fail(
                    "The variable of a for-in or for-of loop may not have an initializer",
                    first.span.start,
                );
            }
            self.variable_declaration(declaration);
        }
        let scope = self.scopes.enter(ScopeKind::Block);
        let subject = self.expression(subject);
        let node = self.in_loop(|this| {
            let (binding, target) = match (declaration, left.as_assignment_target()) {
                (Some((declaration, first)), _) => {
                    let (binding, declares) = this.start_declaration(declaration);
                    (binding, this.binding(&first.id, declares))
                }
                (None, target) => (
                    Binding::Assign,
                    target.map_or(subject, |target| this.target(target)),
                ),
            };
            ForEach {
                kind,
                scope,
                binding,
                target,
                subject,
                body: this.body(body),
            }
        });
        self.scopes.exit();
        StmtKind::ForEach(self.add(node))
    }

    fn switch(&mut self, switch: &'a js::SwitchStatement<'a>) -> StmtKind {
        let subject = self.expression(&switch.discriminant);
        let scope = self.scopes.enter(ScopeKind::Block);
        let tests: Vec<_> = switch
            .cases
            .iter()
            .map(|case| case.test.as_ref().map(|test| self.expression(test)))
            .collect();
        self.context().switch_depth += 1;
        let cases: Vec<_> = std::iter::zip(tests, &switch.cases)
            .map(|(test, case)| {
                let first_variable = self.scopes.start_clause();
                let body = self.statement_list(|this| this.statements(&case.consequent));
                self.scopes.end_clause(first_variable);
                Case { test, body }
            })
            .collect();
        self.scopes.exit();
        self.context().switch_depth -= 1;
        let cases = self.add_all(cases);
        StmtKind::Switch(self.add(Switch {
            subject,
            scope,
            cases,
        }))
    }

    fn try_statement(&mut self, statement: &'a js::TryStatement<'a>) -> StmtKind {
        let body = self.block_list(&statement.block);
        let catch = statement.handler.as_ref().map(|handler| {
            let mut parameter = None;
            let block = self.scoped(|this| {
                parameter = handler.param.as_ref().map(|it| {
                    let kind = if it.pattern.is_binding_identifier() {
                        VariableKind::CatchParameter
                    } else {
                        VariableKind::Let
                    };
                    this.binding(&it.pattern, Declares::Lexical(kind))
                });
                let body = this.scoped(|this| {
                    this.scopes.extend_parent();
                    this.statements(&handler.body.body);
                });
                this.push(StmtKind::Block(body), handler.body.span.start);
            });
            Catch { parameter, block }
        });
        let finally = statement
            .finalizer
            .as_ref()
            .map(|block| self.block_list(block));
        StmtKind::Try(self.add(Try {
            body,
            catch,
            finally,
        }))
    }

    pub(super) fn declaration(&mut self, declaration: &'a js::Declaration<'a>) {
        match declaration {
            _ if super::namespace::has_only_types(declaration) => {}
            js::Declaration::VariableDeclaration(it) => self.variable_declaration(it),
            js::Declaration::FunctionDeclaration(it) => {
                if let Some(id) = &it.id {
                    self.check_identifier(&id.name, id.span.start);
                    let name = self.name(id.name.as_str());
                    self.function_declaration(it, name);
                }
            }
            js::Declaration::ClassDeclaration(it) => {
                let value = Expr {
                    kind: ExprKind::Class(self.class(it)),
                    position: it.span.start,
                };
                let Some(id) = &it.id else {
                    return self.fail("A class declaration needs a name", it.span.start);
                };
                let target = self.bind_name(id, Declares::Lexical(VariableKind::Let));
                self.push_declaration(Binding::Initialize, target, value);
            }
            _ => self.typescript_declaration(declaration),
        }
    }

    /// Declares `function` as `name`, unless it is only an overload's signature.
    pub(super) fn function_declaration(
        &mut self,
        function: &'a js::Function<'a>,
        name: Name,
    ) -> Option<Id<Function>> {
        function.body.as_ref()?;
        let id = self.function(function, FunctionKind::Normal, function.span, &[]);
        match self.scopes.declare_function(name, id) {
            Ok(Some(copy)) => self.push(copy, function.span.start),
            Ok(None) => {}
            Err(_) => self.fail_redeclared(name, function.span.start),
        }
        Some(id)
    }

    fn start_declaration(
        &mut self,
        declaration: &js::VariableDeclaration<'a>,
    ) -> (Binding, Declares) {
        use js::VariableDeclarationKind as K;
        let (kind, position) = (declaration.kind, declaration.span.start);
        if kind.is_using() && self.scopes.is_top_of_script() {
            self.fail(
                "A using declaration is not allowed at the top level of a script",
                position,
            );
        }
        let (binding, disposal) = match kind {
            K::Var => {
                let usage = if self.context().loop_depth == 0 {
                    Usage::WriteOnce
                } else {
                    Usage::Write
                };
                return (Binding::Assign, Declares::Var(usage));
            }
            K::Let => return (Binding::Initialize, Declares::Lexical(VariableKind::Let)),
            K::Const => (Binding::Initialize, Disposal::None),
            K::Using => (Binding::Using, Disposal::Sync),
            K::AwaitUsing => {
                self.note_await(position);
                (Binding::AwaitUsing, Disposal::Async)
            }
        };
        let scope = self.scopes.current();
        let scope = &mut self.scopes.ast[scope];
        scope.disposal = scope.disposal.max(disposal);
        (binding, Declares::Lexical(VariableKind::Const))
    }

    fn variable_declaration(&mut self, declaration: &'a js::VariableDeclaration<'a>) {
        let (binding, declares) = self.start_declaration(declaration);
        for declarator in &declaration.declarations {
            let position = declarator.span.start;
            let value = match (&declarator.init, &declarator.id) {
                (Some(value), pattern) => self.value_for(pattern, value),
                (None, js::BindingPattern::BindingIdentifier(it)) if declaration.kind.is_var() => {
                    self.check_target_name(&it.name, position);
                    let name = self.name(it.name.as_str());
                    self.declare_var(name, position);
                    continue;
                }
                (None, _) => Expr {
                    kind: ExprKind::Undefined,
                    position,
                },
            };
            let target = self.binding(&declarator.id, declares);
            self.push_declaration(binding, target, value);
        }
    }
}
