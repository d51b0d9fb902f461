//! Loops. Each is entered at its header and has one back edge.

use tickscope_bytecode::Instruction::*;
use tickscope_syntax::ast::{Binding, ExprKind, ForEach, ForEachKind, Id, List, Loop, Scope, Stmt};

use super::Generator;
use super::control::{Control, OpenIterator};
use crate::builder::{Label, SLOT};

impl Generator<'_> {
    /// Emits the part of a loop that `break` leaves. `generate` is given the label of its end.
    fn breakable(&mut self, generate: impl FnOnce(&mut Self, Label)) {
        let end = self.code.label();
        self.with_control(Control::Break(end), |this| generate(this, end));
        self.code.bind(end);
    }

    fn loop_body(&mut self, body: List<Stmt>) {
        let next = self.code.label();
        self.with_control(Control::Continue(next), |this| this.statements(body));
        self.code.bind(next);
    }

    pub(super) fn plain_loop(&mut self, statement: &Loop, position: u32) {
        self.copy_bindings(statement.per_iteration);
        self.breakable(|this, end| {
            let header = this.code.loop_header();
            let test = |this: &mut Self| {
                if let Some(test) = statement.test {
                    this.code.position = test.position;
                    this.branch(test, false, end);
                }
            };
            if statement.test_first {
                test(this);
            }
            this.loop_body(statement.body);
            this.code.position = position;
            this.copy_bindings(statement.per_iteration);
            if let Some(update) = statement.update {
                this.effect(update);
            }
            if !statement.test_first {
                test(this);
            }
            this.code.jump_back(header);
        });
    }

    /// CreatePerIterationEnvironment, which shows only in variables that closures share.
    fn copy_bindings(&mut self, scope: Option<Id<Scope>>) {
        for (id, cell) in scope
            .map(|scope| self.registers_of(scope))
            .unwrap_or_default()
        {
            if self.ast[id].in_cell && self.ast[id].reassigned {
                self.emit(LdaCell { cell });
                self.emit(NewCell { cell });
            }
        }
    }

    pub(super) fn for_each(&mut self, statement: &ForEach, position: u32) {
        self.create_bindings(statement.scope);
        self.expression(statement.subject);
        self.code.position = statement.subject.position;
        self.breakable(|this, end| match statement.kind {
            ForEachKind::In => this.for_in(statement, end, position),
            ForEachKind::Of | ForEachKind::AwaitOf => this.for_of(statement, end, position),
        });
    }

    fn start_iteration(&mut self, statement: &ForEach, position: u32) -> Label {
        let header = self.code.loop_header();
        self.code.position = position;
        for (id, register) in self.registers_of(statement.scope) {
            self.reset_binding(id, register);
        }
        header
    }

    /// Binds the accumulator, and runs the body.
    fn iteration(&mut self, statement: &ForEach) {
        let ForEach {
            binding,
            target,
            body,
            ..
        } = *statement;
        if matches!(binding, Binding::Using | Binding::AwaitUsing) {
            let (resource, is_async) = self.bind_resource(target, binding);
            self.loop_body(body);
            return self.dispose(resource, is_async);
        }
        self.scoped(|this| match target.kind {
            ExprKind::Variable { .. } | ExprKind::Array(_) | ExprKind::Object { .. } => {
                this.bind_element(target, binding, |_| {})
            }
            _ => {
                let value = this.code.spill();
                this.bind_element(target, binding, |this| this.code.load(value));
            }
        });
        self.loop_body(body);
    }

    fn for_in(&mut self, statement: &ForEach, end: Label, position: u32) {
        let (subject, state) = (self.code.temporary(), self.code.temporaries(2));
        self.emit(ForInPrepare { subject, state });
        let header = self.start_iteration(statement, position);
        self.emit(ForInNext {
            subject,
            state,
            done: end.operand(),
        });
        self.iteration(statement);
        self.code.position = position;
        self.code.jump_back(header);
    }

    fn for_of(&mut self, statement: &ForEach, end: Label, position: u32) {
        let is_async = statement.kind == ForEachKind::AwaitOf;
        let iterator = if is_async {
            self.open_iterator(true)
        } else {
            let iterator = self.code.temporaries(2);
            self.emit(GetIterator { iterator, hint: 0 });
            iterator
        };
        let header = self.start_iteration(statement, position);
        if is_async {
            self.emit(CallMethod0 {
                callee: iterator.plus(1),
                receiver: iterator,
                slot: SLOT,
            });
            let result = self.unless_done(end);
            self.get_property(result, "value");
        } else {
            self.emit(IteratorStep {
                iterator,
                done: end.operand(),
                hint: 0,
            });
        }
        let open = OpenIterator {
            iterator,
            finished: None,
            is_async,
        };
        let handler = self.guard_iterator(open, |this| this.iteration(statement));
        self.code.position = position;
        self.code.jump_back(header);
        self.abort_iterator(open, handler);
    }
}
