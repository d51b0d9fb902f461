//! Promises and the job queue.

use crate::watch::Protector;
use crate::{
    Args, Cell, Coroutine, Function, Intrinsic, JsResult, Native, Object, Resumption, Value, Vm,
    heap_struct, name, object_struct, word_enum,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum PromiseState {
    Pending,
    Fulfilled,
    Rejected,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Job {
    Fulfill,
    Reject,
    /// Calls `on_fulfilled`, which is a `then`, on the argument, to settle the target.
    ResolveThenable,
    /// Calls `on_fulfilled` without arguments.
    Callback,
}

word_enum!(PromiseState);
word_enum!(Job);

heap_struct! {
    /// Waits on a promise's list, and then moves to the job queue.
    pub(crate) struct PromiseReaction {
        next: Option<PromiseReaction>,
        job: Job,
        argument: Value,
        /// A function, a suspended coroutine, or undefined.
        on_fulfilled: Value,
        on_rejected: Value,
        /// The parts of a [`Capability`]; undefined without one.
        target: Value,
        resolve: Option<Function>,
        reject: Option<Function>,
        async_context: Value,
    }
}

object_struct! {
    pub struct Promise: Promise {
        pub state: PromiseState,
        pub result: Value,
        /// Newest first.
        reactions: Option<PromiseReaction>,
        pub is_handled: bool,
    }
}

/// A promise, and the means to settle it once.
#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Object,
    /// Resolve and reject. Without them it is a [`Promise`], which is settled directly.
    pub functions: Option<(Function, Function)>,
}

impl From<Promise> for Capability {
    fn from(promise: Promise) -> Self {
        Self {
            promise: *promise,
            functions: None,
        }
    }
}

impl Capability {
    pub fn settle(self, vm: &mut Vm, outcome: Result<Value, Value>) -> JsResult<()> {
        match (self.functions, self.promise.cast::<Promise>(), outcome) {
            (Some((function, _)), _, Ok(value)) | (Some((_, function)), _, Err(value)) => {
                function.call(vm, Value::UNDEFINED, &[value])?;
            }
            (None, Some(promise), Ok(value)) => promise.resolve(vm, value)?,
            (None, Some(promise), Err(reason)) => promise.reject(vm, reason),
            (None, None, _) => {}
        }
        Ok(())
    }
}

pub(crate) static RESOLVERS: [Native; 2] = [
    Native::method("", 1, |vm, args| settle_once(vm, args, Ok(args.get(0)))),
    Native::method("", 1, |vm, args| settle_once(vm, args, Err(args.get(0)))),
];

/// The pair shares a cell, which holds the promise until either is called.
fn settle_once(vm: &mut Vm, args: &Args<'_>, outcome: Result<Value, Value>) -> JsResult {
    if let Some(cell) = args.callee.capture(vm, 0).cast::<Cell>()
        && let Some(promise) = cell.value().cast::<Promise>()
    {
        cell.set_value(Value::UNDEFINED);
        Capability::from(promise).settle(vm, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

impl Promise {
    const PENDING: PromiseFields = PromiseFields {
        state: PromiseState::Pending,
        result: Value::UNDEFINED,
        reactions: None,
        is_handled: false,
    };

    pub fn new(vm: &mut Vm) -> Self {
        Self::with_shape(vm, vm.realm().shape(Intrinsic::PromiseShape), Self::PENDING)
    }

    pub fn with_prototype(vm: &mut Vm, prototype: Object) -> Self {
        Self::create(vm, prototype, Self::PENDING)
    }

    /// The value, if it is a promise whose `then`, constructor and species need no looking up.
    #[inline]
    pub fn unmodified(vm: &mut Vm, value: Value) -> Option<Self> {
        let promise = value.cast::<Self>()?;
        let is_plain = promise.shape() == vm.realm().shape(Intrinsic::PromiseShape);
        (is_plain && vm.holds(Protector::PromiseMethods)).then_some(promise)
    }

    /// PromiseResolve with this realm's `Promise`.
    pub fn from_value(vm: &mut Vm, value: Value) -> JsResult<Self> {
        if let Some(promise) = Self::unmodified(vm, value) {
            return Ok(promise);
        }
        if let Some(promise) = value.cast::<Self>()
            && Some(promise.get(vm, name!("constructor"))?) == vm.realm().value(Intrinsic::Promise)
        {
            return Ok(promise);
        }
        let promise = Self::new(vm);
        promise.resolve(vm, value)?;
        Ok(promise)
    }

    /// CreateResolvingFunctions.
    pub fn resolving_functions(self, vm: &mut Vm) -> (Function, Function) {
        let shared = [Cell::new(vm, self.into(), false).into()];
        (
            RESOLVERS[0].closure(vm, &shared),
            RESOLVERS[1].closure(vm, &shared),
        )
    }

    /// What a resolve function does the first time. It fails only on termination.
    pub fn resolve(self, vm: &mut Vm, resolution: Value) -> JsResult<()> {
        let Some(object) = resolution.as_object() else {
            self.settle(vm, PromiseState::Fulfilled, resolution);
            return Ok(());
        };
        let then = vm.attempt(|vm| match object == *self {
            true => Err(vm.type_error("Chaining cycle detected for promise #<Promise>")),
            false if Self::unmodified(vm, resolution).is_some() => {
                Ok(vm.intrinsic(Intrinsic::PromisePrototypeThen).into())
            }
            false => object.get(vm, name!("then")),
        })?;
        match then {
            Err(reason) => self.reject(vm, reason),
            Ok(then) if then.is_callable() => {
                let reaction = PromiseReaction::new(vm, then, Value::UNDEFINED, Some(self.into()));
                vm.enqueue(reaction, Job::ResolveThenable, resolution);
            }
            Ok(_) => self.settle(vm, PromiseState::Fulfilled, resolution),
        }
        Ok(())
    }

    pub fn reject(self, vm: &mut Vm, reason: Value) {
        if !self.is_handled() {
            vm.roots.unhandled_rejections().push(&mut vm.heap, self);
        }
        self.settle(vm, PromiseState::Rejected, reason);
    }

    fn settle(self, vm: &mut Vm, state: PromiseState, result: Value) {
        self.set_state(state);
        self.set_result(result);
        let mut oldest = None;
        while let Some(reaction) = self.reactions() {
            self.set_reactions(reaction.next());
            reaction.set_next(oldest);
            oldest = Some(reaction);
        }
        while let Some(reaction) = oldest {
            oldest = reaction.next();
            self.react(vm, reaction);
        }
    }

    fn react(self, vm: &mut Vm, reaction: PromiseReaction) {
        match self.state() {
            PromiseState::Pending => {
                reaction.set_next(self.reactions());
                self.set_reactions(Some(reaction));
            }
            PromiseState::Fulfilled => vm.enqueue(reaction, Job::Fulfill, self.result()),
            PromiseState::Rejected => vm.enqueue(reaction, Job::Reject, self.result()),
        }
    }

    /// PerformPromiseThen.
    pub fn then(
        self,
        vm: &mut Vm,
        on_fulfilled: Value,
        on_rejected: Value,
        result: Option<Capability>,
    ) {
        let [on_fulfilled, on_rejected] = [on_fulfilled, on_rejected].map(|handler| {
            if handler.is_callable() {
                handler
            } else {
                Value::UNDEFINED
            }
        });
        let reaction = PromiseReaction::new(vm, on_fulfilled, on_rejected, result);
        self.set_is_handled(true);
        self.react(vm, reaction);
    }

    pub(crate) fn resume_when_settled(self, vm: &mut Vm, coroutine: Coroutine) {
        let reaction = PromiseReaction::new(vm, coroutine.into(), coroutine.into(), None);
        self.set_is_handled(true);
        self.react(vm, reaction);
    }
}

impl PromiseReaction {
    fn new(
        vm: &mut Vm,
        on_fulfilled: Value,
        on_rejected: Value,
        result: Option<Capability>,
    ) -> Self {
        let (resolve, reject) = result.and_then(|capability| capability.functions).unzip();
        let fields = PromiseReactionFields {
            next: None,
            job: Job::Fulfill,
            argument: Value::UNDEFINED,
            on_fulfilled,
            on_rejected,
            target: result.map_or(Value::UNDEFINED, |capability| capability.promise.into()),
            resolve,
            reject,
            async_context: vm.roots.async_context(),
        };
        Self::create(&mut vm.heap, fields)
    }

    fn run(self, vm: &mut Vm) -> JsResult<()> {
        let argument = self.argument();
        let (handler, resumption, passed_on) = match self.job() {
            Job::Fulfill => (self.on_fulfilled(), Resumption::Next, Ok(argument)),
            Job::Reject => (self.on_rejected(), Resumption::Throw, Err(argument)),
            Job::ResolveThenable => return self.resolve_thenable(vm),
            Job::Callback => {
                return vm
                    .call(self.on_fulfilled(), Value::UNDEFINED, &[])
                    .map(drop);
            }
        };
        if let Some(coroutine) = handler.cast::<Coroutine>() {
            return coroutine.continue_after_await(vm, resumption, argument);
        }
        let outcome = match handler.as_function() {
            Some(function) => vm.attempt(|vm| function.call(vm, Value::UNDEFINED, &[argument]))?,
            None => passed_on,
        };
        let Some(promise) = self.target().as_object() else {
            return Ok(());
        };
        let functions = self.resolve().zip(self.reject());
        Capability { promise, functions }.settle(vm, outcome)
    }

    fn resolve_thenable(self, vm: &mut Vm) -> JsResult<()> {
        let Some(promise) = self.target().cast::<Promise>() else {
            return Ok(());
        };
        if let Some(source) = Promise::unmodified(vm, self.argument())
            && vm.realm().value(Intrinsic::PromisePrototypeThen) == Some(self.on_fulfilled())
        {
            // A reaction without handlers passes the outcome on, as resolving functions would.
            source.then(vm, Value::UNDEFINED, Value::UNDEFINED, Some(promise.into()));
            return Ok(());
        }
        let (resolve, reject) = promise.resolving_functions(vm);
        let outcome = vm.attempt(|vm| {
            vm.call(
                self.on_fulfilled(),
                self.argument(),
                &[resolve.into(), reject.into()],
            )
        })?;
        if let Err(reason) = outcome {
            reject.call(vm, Value::UNDEFINED, &[reason])?;
        }
        Ok(())
    }
}

impl Vm {
    fn enqueue(&mut self, reaction: PromiseReaction, job: Job, argument: Value) {
        reaction.set_job(job);
        reaction.set_argument(argument);
        reaction.set_next(None);
        match self.roots.last_job() {
            Some(last) => last.set_next(Some(reaction)),
            None => self.roots.set_first_job(Some(reaction)),
        }
        self.roots.set_last_job(Some(reaction));
    }

    pub fn enqueue_microtask(&mut self, callback: Function) {
        let reaction = PromiseReaction::new(self, callback.into(), Value::UNDEFINED, None);
        self.enqueue(reaction, Job::Callback, Value::UNDEFINED);
    }

    /// Runs jobs until none is left, or one throws.
    pub fn run_jobs(&mut self) -> JsResult<()> {
        while let Some(reaction) = self.roots.first_job() {
            self.roots.set_first_job(reaction.next());
            if reaction.next().is_none() {
                self.roots.set_last_job(None);
            }
            // A finished job that has become old must not keep every later one alive.
            reaction.set_next(None);
            self.roots.set_async_context(reaction.async_context());
            reaction.run(self)?;
            self.poll()?;
        }
        self.roots.kept_alive().truncate(0);
        Ok(())
    }

    /// The promises that were rejected since the last call, and still have no handler.
    pub fn take_unhandled_rejections(&mut self) -> impl Iterator<Item = Promise> + use<> {
        let rejected = self.roots.unhandled_rejections();
        let taken = crate::List::from_slice(&mut self.heap, rejected.as_slice());
        rejected.truncate(0);
        taken.iter().filter(|promise| !promise.is_handled())
    }
}
