//! `yield` and `yield*`.

use tickscope_bytecode::Instruction::*;
use tickscope_bytecode::{Register, RuntimeFunction};
use tickscope_syntax::ast::Expr;

use super::control::{Exit, OpenIterator};
use super::{Argument, Generator};
use crate::builder::{Label, SLOT, When};

/// The modes of `YieldDelegated`.
const NEXT: i32 = 0;
const THROW: i32 = 1;
const RETURN: i32 = 2;

/// The state of a `yield*`.
#[derive(Clone, Copy)]
struct Delegation {
    /// The iterator, and after it its `next`.
    iterator: Register,
    mode: Register,
    received: Register,
}

impl Generator<'_> {
    pub(super) fn await_if_async(&mut self) {
        if self.function.is_async {
            self.emit(Await {});
        }
    }

    pub(super) fn yield_value(&mut self, value: Expr, position: u32) {
        self.expression(value);
        self.code.position = position;
        if !self.function.is_async && !self.has_cleanup() {
            let on_return = *self.plain_return.get_or_insert_with(|| self.code.label());
            return self.emit(Yield {
                on_return: on_return.operand(),
            });
        }
        let (on_return, resumed) = (self.code.label(), self.code.label());
        self.await_if_async();
        self.emit(Yield {
            on_return: on_return.operand(),
        });
        self.code.jump(resumed);
        self.code.bind(on_return);
        self.await_if_async();
        self.leave(Exit::Return);
        self.code.bind(resumed);
    }

    /// Gets the iterator of the accumulator. Returns the pair of registers with it and its `next`.
    pub(super) fn open_iterator(&mut self, is_async: bool) -> Register {
        let iterator = self.code.temporaries(2);
        let function = if is_async {
            RuntimeFunction::GetAsyncIterator
        } else {
            RuntimeFunction::GetSyncIterator
        };
        self.runtime(function, &[Argument::Accumulator]);
        self.code.store(iterator);
        self.get_property(iterator, "next");
        self.code.store(iterator.plus(1));
        iterator
    }

    /// Takes what an iterator's method returned from the accumulator, and jumps if that says it is
    /// done. Returns the register with the result object.
    pub(super) fn unless_done(&mut self, done: Label) -> Register {
        self.await_if_async();
        let (result, valid) = (self.code.spill(), self.code.label());
        self.emit(JumpIfObject {
            offset: valid.operand(),
        });
        self.runtime(
            RuntimeFunction::RequireObject,
            &[Argument::Register(result)],
        );
        self.code.bind(valid);
        self.get_property(result, "done");
        self.code.jump_if(When::Truthy, done);
        result
    }

    pub(super) fn yield_all(&mut self, iterable: Expr, position: u32) {
        self.expression(iterable);
        self.code.position = position;
        let iterator = self.open_iterator(self.function.is_async);
        self.code.load_integer(NEXT);
        let mode = self.code.spill();
        self.code.load_undefined();
        let state = Delegation {
            iterator,
            mode,
            received: self.code.spill(),
        };
        let [done, completed] = [(); 2].map(|()| self.code.label());

        let header = self.code.loop_header();
        self.call_delegate(state);
        let result = self.unless_done(done);
        match self.function.is_async {
            true => self.get_property(result, "value"),
            false => self.code.load(result),
        }
        self.emit(YieldDelegated { mode });
        self.code.store(state.received);
        if self.function.is_async {
            self.await_returned_value(state);
        }
        self.code.jump_back(header);

        self.code.bind(done);
        self.get_property(result, "value");
        self.code.store(result);
        self.jump_unless_mode(mode, RETURN, completed);
        self.code.load(result);
        self.leave(Exit::Return);
        self.code.bind(completed);
        self.code.load(result);
    }

    fn jump_unless_mode(&mut self, mode: Register, expected: i32, target: Label) {
        self.code.load(mode);
        self.emit(TestStrictEqualSmi {
            right: expected,
            hint: 0,
        });
        self.code.jump_if(When::Falsy, target);
    }

    /// Passes what the generator received to the inner iterator's matching method.
    fn call_delegate(
        &mut self,
        Delegation {
            iterator,
            mode,
            received,
        }: Delegation,
    ) {
        let [next, not_throw, call] = [(); 3].map(|()| self.code.label());
        self.code.load(mode);
        self.code.jump_if(When::Falsy, next);
        self.jump_unless_mode(mode, THROW, not_throw);
        self.get_property(iterator, "throw");
        self.code.jump_if(When::NotNullish, call);
        self.close_iterator(OpenIterator {
            iterator,
            finished: None,
            is_async: self.function.is_async,
        });
        self.throw_error(
            RuntimeFunction::ThrowTypeError,
            "The iterator does not provide a 'throw' method",
        );

        self.code.bind(not_throw);
        self.get_property(iterator, "return");
        self.code.jump_if(When::NotNullish, call);
        self.code.load(received);
        self.await_if_async();
        self.leave(Exit::Return);

        self.code.bind(next);
        self.code.load(iterator.plus(1));
        self.code.bind(call);
        let callee = self.code.spill();
        self.emit(CallMethod1 {
            callee,
            receiver: iterator,
            first: received,
            slot: SLOT,
        });
    }

    /// AsyncGeneratorUnwrapYieldResumption: a `return` whose value rejects becomes a `throw`.
    fn await_returned_value(&mut self, Delegation { mode, received, .. }: Delegation) {
        let [rejected, done] = [(); 2].map(|()| self.code.label());
        self.jump_unless_mode(mode, RETURN, done);
        self.code.load(received);
        self.with_handler(Some(rejected), Self::await_if_async);
        self.code.store(received);
        self.code.jump(done);
        self.code.bind(rejected);
        self.code.store(received);
        self.code.load_integer(THROW);
        self.code.store(mode);
        self.code.bind(done);
    }
}
