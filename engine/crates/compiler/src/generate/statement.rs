//! Statements, but for loops and `switch`.

use tickscope_bytecode::Instruction::Throw;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::{
    Binding, Block, BlockFunction, Catch, Expr, ExprKind, List, Stmt, StmtKind, Try,
};

use super::control::{Control, Exit};
use super::{Argument, Generator};

impl Generator<'_> {
    /// The resources of any `using` declarations are disposed of at the end of the list.
    pub(super) fn statements(&mut self, statements: List<Stmt>) {
        let ast = self.ast;
        let mut resources = Vec::new();
        for &statement in &ast[statements] {
            self.code.position = statement.position;
            match statement.kind {
                StmtKind::Declare {
                    binding: binding @ (Binding::Using | Binding::AwaitUsing),
                    target,
                    value,
                } => {
                    self.child(value);
                    resources.push(self.bind_resource(ast[target], binding));
                }
                _ => self.scoped(|this| this.statement(statement)),
            }
        }
        for (resource, is_async) in resources.into_iter().rev() {
            self.dispose(resource, is_async);
        }
    }

    /// Binds the accumulator with `using`, and returns the arguments of [`Self::dispose`].
    pub(super) fn bind_resource(&mut self, target: Expr, binding: Binding) -> (Register, bool) {
        let is_async = binding == Binding::AwaitUsing;
        self.code.position = target.position;
        let resource = self.acquire(is_async);
        self.bind_element(target, Binding::Initialize, |_| {});
        (resource, is_async)
    }

    fn block(&mut self, block: Block) {
        self.enter_scope(block.scope);
        self.statements(block.body);
    }

    /// A compound statement whose parts give no value completes with undefined.
    fn clear_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.code.load_undefined();
            self.code.store(completion);
        }
    }

    fn statement(&mut self, statement: Stmt) {
        use StmtKind as S;
        let ast = self.ast;
        if matches!(
            statement.kind,
            S::If { .. } | S::Loop(_) | S::ForEach(_) | S::Switch(_) | S::Try(_) | S::With { .. }
        ) {
            self.clear_completion();
        }
        match statement.kind {
            S::Expression(value) => match self.completion {
                Some(completion) => self.expression_into(ast[value], completion),
                None => self.effect(ast[value]),
            },
            S::Declare {
                binding,
                target,
                value,
            } => self.declare(binding, ast[target], ast[value]),
            S::Block(block) => self.block(block),
            S::If {
                test,
                then,
                otherwise,
            } => {
                let (second, done) = (self.code.label(), self.code.label());
                self.branch(ast[test], false, second);
                self.statements(then);
                if !otherwise.is_empty() {
                    self.code.jump(done);
                }
                self.code.bind(second);
                self.statements(otherwise);
                self.code.bind(done);
            }
            S::Loop(id) => self.plain_loop(&ast[id], statement.position),
            S::ForEach(id) => self.for_each(&ast[id], statement.position),
            S::Switch(id) => self.switch(&ast[id]),
            S::Try(id) => self.try_statement(&ast[id]),
            S::With { object, body } => {
                self.create_bindings(body.scope);
                self.runtime(
                    RuntimeFunction::ToObject,
                    &[Argument::Expression(ast[object])],
                );
                ast[ast[body.scope].variables]
                    .iter()
                    .for_each(|&variable| self.write_variable(variable));
                self.statements(body.body);
            }
            S::Labeled { label, body } => {
                let end = self.code.label();
                self.with_control(Control::Labeled(label, end), |this| this.statements(body));
                self.code.bind(end);
            }
            S::Break(label) => self.break_or_continue(label, false),
            S::Continue(label) => self.break_or_continue(label, true),
            S::Return(value) => {
                self.return_statement(value.map(|value| ast[value]), statement.position)
            }
            S::Throw(value) => {
                self.child(value);
                self.emit_at(statement.position, Throw {});
            }
            S::BlockFunction(id) => self.copy_block_function(ast[id]),
            S::Field { this, key, value } => {
                let object = self.operand(ast[this]);
                let object = self.register(object);
                self.define_property(object, key, ast[value], statement.position);
            }
        }
    }

    fn return_statement(&mut self, value: Option<Expr>, position: u32) {
        match value {
            Some(value) => self.expression(value),
            None => self.code.load_undefined(),
        }
        self.code.position = position;
        if value.is_some() && self.function.is_generator {
            self.await_if_async();
        }
        self.leave(Exit::Return);
    }

    fn copy_block_function(&mut self, BlockFunction { value, target }: BlockFunction) {
        let Some(target) = target else { return };
        match target.kind {
            ExprKind::Global(name) => self.runtime(
                RuntimeFunction::AssignAnnexBGlobal,
                &[Argument::Name(name), Argument::Expression(value)],
            ),
            _ => self.assign(target, value, target.position),
        }
    }

    fn try_statement(&mut self, statement: &Try) {
        if statement.finally.is_some() {
            self.begin_guarded();
        }
        match statement.catch {
            Some(catch) => self.try_catch(statement.body, catch),
            None => self.statements(statement.body),
        }
        let Some(block) = statement.finally else {
            return;
        };
        self.end_guarded(|this, _| {
            // A block that ends normally leaves the completion value as it found it.
            let saved = this
                .completion
                .map(|completion| (completion, this.code.temporary()));
            if let Some((completion, saved)) = saved {
                this.code.copy(completion, saved);
                this.clear_completion();
            }
            this.statements(block);
            if let Some((completion, saved)) = saved {
                this.code.copy(saved, completion);
            }
        });
    }

    fn try_catch(&mut self, body: List<Stmt>, catch: Catch) {
        let (handler, done) = (self.code.label(), self.code.label());
        self.with_handler(Some(handler), |this| this.statements(body));
        self.code.jump(done);
        self.code.bind(handler);
        let exception = self.code.spill();
        self.clear_completion();
        self.enter_scope(catch.block.scope);
        if let Some(parameter) = catch.parameter {
            self.bind_element(parameter, Binding::Initialize, |this| {
                this.code.load(exception)
            });
        }
        self.statements(catch.block.body);
        self.code.bind(done);
    }
}
