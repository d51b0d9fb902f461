//! Generators, async functions and async generators: frames that can wait in the heap.

use tickscope_bytecode::FunctionKind;

use crate::heap::ValueArray;
use crate::{
    Args, Capability, Function, Intrinsic, JsResult, List, Native, Object, Promise, Value, Vm,
    object_struct, word_enum,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CoroutineState {
    NotStarted,
    Yielded,
    /// Suspended within `yield*`.
    Delegating,
    Awaiting,
    Running,
    Finished,
}

word_enum!(CoroutineState);

/// How a coroutine is told to go on. The numbers are those of `YieldDelegated`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    Next,
    Throw,
    Return,
}

object_struct! {
    /// A generator object, or the hidden state of a call of an async function.
    pub struct Coroutine: Coroutine {
        pub state: CoroutineState,
        pub function: Function,
        /// The frame's registers while it is suspended. None is garbage.
        pub registers: ValueArray,
        /// Where the instruction after the one that suspended it starts.
        pub resume_offset: u32,
        /// For `Yield`, where `return` goes on; for `YieldDelegated`, the mode's register.
        pub resume_operand: u32,
        /// An async function's promise, or an async generator's list of requests. Each request is
        /// a resumption, a value and a promise.
        pub outcome: Value,
        /// Where the requests that are still open start in that list.
        first_request: u32,
    }
}

impl Coroutine {
    /// The coroutine for a call of `function`, which is running.
    pub fn new(vm: &mut Vm, function: Function) -> JsResult<Self> {
        let info = function.info();
        let (prototype, outcome) = match info.kind() {
            FunctionKind::Generator => (
                Some(function.prototype_for(vm, Intrinsic::GeneratorPrototype)?),
                Value::UNDEFINED,
            ),
            FunctionKind::AsyncGenerator => {
                let prototype = function.prototype_for(vm, Intrinsic::AsyncGeneratorPrototype)?;
                (Some(prototype), List::<Value>::new(&mut vm.heap).into())
            }
            _ => (None, Promise::new(vm).into()),
        };
        let fields = CoroutineFields {
            state: CoroutineState::Running,
            function,
            registers: ValueArray::new(&mut vm.heap, info.register_count()),
            resume_offset: 0,
            resume_operand: 0,
            outcome,
            first_request: 0,
        };
        Ok(Self::create(vm, prototype, fields))
    }

    pub fn function_kind(self) -> FunctionKind {
        self.function().info().kind()
    }

    /// Runs a suspended coroutine. Afterwards its state says what the result is.
    fn resume(self, vm: &mut Vm, how: Resumption, value: Value) -> JsResult {
        let result = crate::interpreter::resume(vm, self, how, value);
        if self.state() == CoroutineState::Running {
            self.finish();
        }
        result
    }

    fn finish(self) {
        self.set_state(CoroutineState::Finished);
        self.registers().clear(0..self.registers().len());
    }

    /// GeneratorResume and GeneratorResumeAbrupt. The state then tells a yielded value from a
    /// returned one; if it is `Delegating`, the value is a whole result object.
    pub fn resume_generator(self, vm: &mut Vm, how: Resumption, value: Value) -> JsResult {
        if self.state() == CoroutineState::NotStarted && how != Resumption::Next {
            self.finish();
        }
        match (self.state(), how) {
            (CoroutineState::Running, _) => Err(vm.type_error("Generator is already running")),
            (CoroutineState::Finished, Resumption::Next) => Ok(Value::UNDEFINED),
            (CoroutineState::Finished, Resumption::Return) => Ok(value),
            (CoroutineState::Finished, Resumption::Throw) => Err(vm.throw(value)),
            _ => self.resume(vm, how, value),
        }
    }

    /// Arranges to go on once `value` settles. The caller then suspends it as `Awaiting`.
    pub fn begin_await(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        Promise::from_value(vm, value)?.resume_when_settled(vm, self);
        Ok(())
    }

    /// Settles an async function's promise, and gives it.
    pub fn settle(self, vm: &mut Vm, outcome: Result<Value, Value>) -> JsResult {
        if let Some(promise) = self.outcome().cast::<Promise>() {
            Capability::from(promise).settle(vm, outcome)?;
        }
        Ok(self.outcome())
    }

    pub(crate) fn continue_after_await(
        self,
        vm: &mut Vm,
        how: Resumption,
        value: Value,
    ) -> JsResult<()> {
        if self.function_kind() != FunctionKind::AsyncGenerator {
            return self.resume(vm, how, value).map(drop);
        }
        self.run_for_request(vm, how, value)?;
        self.serve_requests(vm)
    }

    /// `next`, `throw` or `return` on an async generator.
    pub fn request(self, vm: &mut Vm, how: Resumption, value: Value) -> JsResult<Promise> {
        let promise = Promise::new(vm);
        let was_idle = self.current_request().is_none();
        self.requests().extend(
            &mut vm.heap,
            &[Value::smi(how as i32), value, promise.into()],
        );
        if was_idle {
            self.serve_requests(vm)?;
        }
        Ok(promise)
    }

    fn requests(self) -> List {
        self.outcome()
            .cast()
            .expect("an async generator has a list of requests")
    }

    fn current_request(self) -> Option<(Resumption, Value, Promise)> {
        let &[how, value, promise] =
            self.requests().as_slice()[self.first_request() as usize..].first_chunk()?;
        let how = [Resumption::Next, Resumption::Throw, Resumption::Return][how.as_smi()? as usize];
        Some((how, value, promise.cast()?))
    }

    /// Serves requests until none is left or the generator must wait.
    fn serve_requests(self, vm: &mut Vm) -> JsResult<()> {
        while let Some((how, value, _)) = self.current_request() {
            if self.state() == CoroutineState::NotStarted && how != Resumption::Next {
                self.finish();
            }
            match (self.state(), how) {
                (CoroutineState::Running | CoroutineState::Awaiting, _) => break,
                (CoroutineState::Finished, Resumption::Next) => {
                    self.answer(vm, Ok(Value::UNDEFINED), true)?
                }
                (CoroutineState::Finished, Resumption::Throw) => {
                    self.answer(vm, Err(value), true)?
                }
                (CoroutineState::Finished, Resumption::Return) => self.await_return(vm, value)?,
                _ => self.run_for_request(vm, how, value)?,
            }
        }
        Ok(())
    }

    fn run_for_request(self, vm: &mut Vm, how: Resumption, value: Value) -> JsResult<()> {
        let outcome = vm.attempt(|vm| self.resume(vm, how, value))?;
        match self.state() {
            CoroutineState::Awaiting => Ok(()),
            state => self.answer(vm, outcome, state == CoroutineState::Finished),
        }
    }

    /// AsyncGeneratorAwaitReturn.
    fn await_return(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        self.set_state(CoroutineState::Awaiting);
        match vm.attempt(|vm| Promise::from_value(vm, value))? {
            Ok(promise) => {
                let [fulfilled, rejected] =
                    [0, 1].map(|index| RETURN_SETTLED[index].closure(vm, &[self.into()]));
                promise.then(vm, fulfilled.into(), rejected.into(), None);
                Ok(())
            }
            Err(reason) => {
                self.finish();
                self.answer(vm, Err(reason), true)
            }
        }
    }

    /// AsyncGeneratorCompleteStep.
    fn answer(self, vm: &mut Vm, outcome: Result<Value, Value>, done: bool) -> JsResult<()> {
        let Some((_, _, promise)) = self.current_request() else {
            return Ok(());
        };
        let served = self.first_request() + 3;
        self.set_first_request(served);
        if 2 * served as usize >= self.requests().len() {
            self.requests().remove_front(served as usize);
            self.set_first_request(0);
        }
        // Resolving can run a `then` getter, whose requests must wait their turn.
        let state = self.state();
        self.set_state(CoroutineState::Running);
        let outcome = outcome.map(|value| Object::iterator_result(vm, value, done).into());
        let settled = Capability::from(promise).settle(vm, outcome);
        self.set_state(state);
        settled
    }
}

pub(crate) static RETURN_SETTLED: [Native; 2] = [
    Native::method("", 1, |vm, args| return_settled(vm, args, Ok(args.get(0)))),
    Native::method("", 1, |vm, args| return_settled(vm, args, Err(args.get(0)))),
];

fn return_settled(vm: &mut Vm, args: &Args<'_>, outcome: Result<Value, Value>) -> JsResult {
    if let Some(generator) = args.callee.capture(vm, 0).cast::<Coroutine>() {
        generator.finish();
        generator.answer(vm, outcome, true)?;
        generator.serve_requests(vm)?;
    }
    Ok(Value::UNDEFINED)
}
