//! Leaving statements early, and the `finally` blocks and open iterators on the way out.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::Name;

use super::{Argument, Generator};
use crate::builder::{Label, SLOT, When};

/// How a `finally` block was entered. Each distinct [`Exit`] has a number after these.
const COMPLETED: i32 = 0;
const THREW: i32 = 1;

pub(super) enum Control {
    /// The end of a statement with a label.
    Labeled(Name, Label),
    /// The end of a loop or `switch`.
    Break(Label),
    Continue(Label),
    /// An iterator, and the handler outside it.
    Iterator(OpenIterator, Option<Label>),
    Finally(Finally),
}

#[derive(Clone, Copy)]
pub(super) struct OpenIterator {
    /// A pair: for an async iterator, the object and its `next`.
    pub(super) iterator: Register,
    /// Whether it has finished, where that is not known until run time.
    pub(super) finished: Option<Register>,
    pub(super) is_async: bool,
}

pub(super) struct Finally {
    /// How it was entered.
    reason: Register,
    /// The exception, or the value being returned.
    value: Register,
    entry: Label,
    outer_handler: Option<Label>,
    exits: Vec<Exit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To a label that lies within the first `depth` controls.
    Jump { depth: usize, label: Label },
    /// With the accumulator.
    Return,
}

impl Generator<'_> {
    pub(super) fn with_control(&mut self, control: Control, generate: impl FnOnce(&mut Self)) {
        self.controls.push(control);
        generate(self);
        self.controls.pop();
    }

    pub(super) fn is_in_loop(&self) -> bool {
        self.controls
            .iter()
            .any(|control| matches!(control, Control::Break(_)))
    }

    pub(super) fn has_cleanup(&self) -> bool {
        self.controls
            .iter()
            .any(|control| matches!(control, Control::Iterator(..) | Control::Finally(_)))
    }

    pub(super) fn break_or_continue(&mut self, name: Option<Name>, continues: bool) {
        let controls = || self.controls.iter().enumerate();
        let labeled = controls().rfind(
            |(_, control)| matches!(control, Control::Labeled(label, _) if Some(*label) == name),
        );
        let is_continue =
            |(_, control): &(usize, &Control)| matches!(control, Control::Continue(_));
        let found = match (labeled, continues) {
            (Some((depth, _)), true) => controls().skip(depth).find(is_continue),
            (Some(_), false) => labeled,
            (None, true) => controls().rfind(is_continue),
            (None, false) => controls().rfind(|(_, control)| matches!(control, Control::Break(_))),
        };
        let Some((
            depth,
            &(Control::Labeled(_, label) | Control::Break(label) | Control::Continue(label)),
        )) = found
        else {
            unreachable!("a jump without a target is an early error")
        };
        self.leave(Exit::Jump { depth, label });
    }

    /// Closes the iterators on the way. The first `finally` block takes the exit from there.
    pub(super) fn leave(&mut self, exit: Exit) {
        let (depth, value) = match exit {
            Exit::Jump { depth, .. } => (depth, None),
            Exit::Return => (0, self.has_cleanup().then(|| self.code.spill())),
        };
        for index in (depth..self.controls.len()).rev() {
            match self.controls[index] {
                Control::Iterator(open, handler) => {
                    self.with_handler(handler, |this| this.close_iterator(open))
                }
                Control::Finally(ref mut finally) => {
                    let number = finally
                        .exits
                        .iter()
                        .position(|&known| known == exit)
                        .unwrap_or_else(|| {
                            finally.exits.push(exit);
                            finally.exits.len() - 1
                        });
                    self.code.load_integer(THREW + 1 + number as i32);
                    self.code.store(finally.reason);
                    self.code
                        .copy(value.unwrap_or(finally.reason), finally.value);
                    return self.code.jump(finally.entry);
                }
                _ => {}
            }
        }
        match exit {
            Exit::Jump { label, .. } => self.code.jump(label),
            Exit::Return => {
                if let Some(value) = value {
                    self.code.load(value);
                }
                self.return_from_frame(false);
            }
        }
    }

    /// Starts the code that a `finally` block guards.
    pub(super) fn begin_guarded(&mut self) {
        let handler = self.code.label();
        self.controls.push(Control::Finally(Finally {
            reason: self.code.temporary(),
            value: self.code.temporary(),
            entry: self.code.label(),
            outer_handler: self.code.handler.replace(handler),
            exits: Vec::new(),
        }));
    }

    /// Ends the innermost guarded code, and emits its `finally` block.
    pub(super) fn end_guarded(&mut self, block: impl FnOnce(&mut Self, &Finally)) {
        let (Some(Control::Finally(finally)), Some(handler)) =
            (self.controls.pop(), self.code.handler)
        else {
            unreachable!("guarded code nests")
        };
        self.code.handler = finally.outer_handler;
        self.code.load_integer(COMPLETED);
        self.code.store(finally.value);
        self.code.store(finally.reason);
        self.code.jump(finally.entry);
        self.code.bind(handler);
        self.code.store(finally.value);
        self.code.load_integer(THREW);
        self.code.store(finally.reason);
        self.code.bind(finally.entry);
        block(self, &finally);

        let done = self.code.label();
        self.code.load(finally.reason);
        self.code.jump_if(When::Falsy, done);
        for (&exit, number) in finally.exits.iter().zip(THREW + 1..) {
            let other = self.code.label();
            self.jump_unless_reason(&finally, number, other);
            self.code.load(finally.value);
            self.scoped(|this| this.leave(exit));
            self.code.bind(other);
        }
        self.code.load(finally.value);
        self.emit(Throw {});
        self.code.bind(done);
    }

    fn jump_unless_reason(&mut self, finally: &Finally, reason: i32, target: Label) {
        self.code.load(finally.reason);
        self.emit(TestStrictEqualSmi {
            right: reason,
            hint: 0,
        });
        self.code.jump_if(When::Falsy, target);
    }

    /// Runs `body` with the iterator open. Returns the handler to give to [`Self::abort_iterator`].
    pub(super) fn guard_iterator(
        &mut self,
        open: OpenIterator,
        body: impl FnOnce(&mut Self),
    ) -> Label {
        let handler = self.code.label();
        self.with_control(Control::Iterator(open, self.code.handler), |this| {
            this.with_handler(Some(handler), body)
        });
        handler
    }

    fn unless_finished(&mut self, open: OpenIterator, close: impl FnOnce(&mut Self, Label)) {
        let done = self.code.label();
        if let Some(finished) = open.finished {
            self.code.load(finished);
            self.code.jump_if(When::Truthy, done);
        }
        self.scoped(|this| close(this, done));
        self.code.bind(done);
    }

    /// IteratorClose or AsyncIteratorClose, for a normal completion.
    pub(super) fn close_iterator(&mut self, open: OpenIterator) {
        self.unless_finished(open, |this, done| {
            if !open.is_async {
                return this.emit(IteratorClose {
                    iterator: open.iterator,
                });
            }
            this.await_return(open.iterator, done);
            this.runtime(RuntimeFunction::RequireObject, &[Argument::Accumulator]);
        });
    }

    /// Emits the handler that closes the iterator and throws the exception on.
    pub(super) fn abort_iterator(&mut self, open: OpenIterator, handler: Label) {
        self.code.bind(handler);
        let exception = self.code.spill();
        self.unless_finished(open, |this, done| match open.is_async {
            true => this.with_handler(Some(done), |this| this.await_return(open.iterator, done)),
            false => this.emit(IteratorAbort {
                iterator: open.iterator,
            }),
        });
        self.code.load(exception);
        self.emit(Throw {});
    }

    fn await_return(&mut self, iterator: Register, missing: Label) {
        self.get_property(iterator, "return");
        self.code.jump_if(When::Nullish, missing);
        let callee = self.code.spill();
        self.emit(CallMethod0 {
            callee,
            receiver: iterator,
            slot: SLOT,
        });
        self.emit(Await {});
    }

    /// Takes the accumulator as a `using` declaration's resource, which guards what follows.
    /// Returns the pair of registers for [`Self::dispose`].
    pub(super) fn acquire(&mut self, is_async: bool) -> Register {
        let (resource, method) = (self.code.spill(), self.code.temporary());
        self.code.load_boolean(is_async);
        self.code.store(method);
        self.runtime_with_list(RuntimeFunction::GetDisposeMethod, resource, 2);
        self.code.store(method);
        self.begin_guarded();
        self.code.load(resource);
        resource
    }

    pub(super) fn dispose(&mut self, resource: Register, is_async: bool) {
        self.end_guarded(|this, finally| {
            let [failed, absent, throw, done] = [(); 4].map(|()| this.code.label());
            this.with_handler(Some(failed), |this| {
                this.code.load(resource.plus(1));
                this.code.jump_if(When::Undefined, absent);
                this.emit(CallMethod0 {
                    callee: resource.plus(1),
                    receiver: resource,
                    slot: SLOT,
                });
                this.code.bind(absent);
                if is_async {
                    this.emit(Await {});
                }
            });
            this.code.jump(done);
            this.code.bind(failed);
            let error = this.code.spill();
            this.jump_unless_reason(finally, THREW, throw);
            this.runtime(
                RuntimeFunction::SuppressError,
                &[error, finally.value].map(Argument::Register),
            );
            this.code.store(error);
            this.code.bind(throw);
            this.code.load(error);
            this.emit(Throw {});
            this.code.bind(done);
        });
    }
}
