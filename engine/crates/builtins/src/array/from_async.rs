//! `Array.fromAsync`: an async function, written as the steps between its awaits.

use tickscope_vm::{
    Args, AsyncFromSyncIterator, Function, IteratorRecord, JsResult, Native, Object, Promise,
    Value, Vm, WellKnown, heap_struct, name, word_enum,
};

use super::output::Output;

/// What is being awaited.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
enum Awaiting {
    IteratorResult,
    Element,
    Mapped,
    /// The iterator's `return`, after which `error` is thrown.
    Close,
}

word_enum!(Awaiting);

heap_struct! {
    struct ArrayFromAsync {
        promise: Promise,
        awaiting: Awaiting,
        /// An async iterator or an array-like.
        source: Object,
        /// Of an iterator.
        next: Option<Value>,
        /// Of an array-like.
        length: f64,
        index: f64,
        mapper: Option<Function>,
        this: Value,
        output: Object,
        error: Value,
    }
}

pub(super) static CONTINUATIONS: [Native; 2] = [
    Native::method("", 1, |vm, args| resume(vm, args, Ok(args.get(0)))),
    Native::method("", 1, |vm, args| resume(vm, args, Err(args.get(0)))),
];

pub(super) fn from_async(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let promise = Promise::new(vm);
    if let Err(error) = vm.attempt(|vm| start(vm, args, promise)?.request(vm))? {
        promise.reject(vm, error);
    }
    Ok(promise.into())
}

fn start(vm: &mut Vm, args: &Args<'_>, promise: Promise) -> JsResult<ArrayFromAsync> {
    let (items, mapper) = (args.get(0), super::construct::mapper(vm, args)?);
    let async_method = items.get_method(vm, WellKnown::AsyncIterator)?;
    let method = match async_method {
        Some(method) => Some(method),
        None => items.get_method(vm, WellKnown::Iterator)?,
    };
    let (output, source, next, length) = if let Some(method) = method {
        let output = Output::constructed_by(vm, args.this, None)?;
        let Some(mut iterator) = method.call(vm, items, &[])?.as_object() else {
            return Err(vm.type_error("Result of the Symbol.asyncIterator method is not an object"));
        };
        if async_method.is_none() {
            iterator = AsyncFromSyncIterator::wrap(vm, iterator)?;
        }
        (
            output,
            iterator,
            Some(IteratorRecord::direct(vm, iterator)?.next),
            0,
        )
    } else {
        let source = items.to_object(vm)?;
        let length = source.length_of_array_like(vm)?;
        (
            Output::constructed_by(vm, args.this, Some(length))?,
            source,
            None,
            length,
        )
    };
    let fields = ArrayFromAsyncFields {
        promise,
        awaiting: Awaiting::Element,
        source,
        next,
        length: length as f64,
        index: 0.0,
        mapper,
        this: args.get(2),
        output: output.object(),
        error: Value::UNDEFINED,
    };
    Ok(ArrayFromAsync::create(&mut vm.heap, fields))
}

fn resume(vm: &mut Vm, args: &Args<'_>, outcome: Result<Value, Value>) -> JsResult {
    if let Some(task) = args.callee.capture(vm, 0).cast::<ArrayFromAsync>()
        && let Err(error) = vm.attempt(|vm| task.proceed(vm, outcome))?
    {
        task.promise().reject(vm, error);
    }
    Ok(Value::UNDEFINED)
}

impl ArrayFromAsync {
    fn wait(self, vm: &mut Vm, awaiting: Awaiting, value: Value) -> JsResult<()> {
        let promise = Promise::from_value(vm, value)?;
        self.set_awaiting(awaiting);
        let [fulfilled, rejected] = CONTINUATIONS
            .each_ref()
            .map(|native| native.closure(vm, &[self.into()]).into());
        promise.then(vm, fulfilled, rejected, None);
        Ok(())
    }

    /// Asks the source for the next value.
    fn request(self, vm: &mut Vm) -> JsResult<()> {
        if let Some(next) = self.next() {
            let result = vm.call(next, self.source().into(), &[])?;
            return self.wait(vm, Awaiting::IteratorResult, result);
        }
        if self.index() >= self.length() {
            return self.finish(vm);
        }
        let element = self.source().get(vm, self.index() as u64)?;
        self.wait(vm, Awaiting::Element, element)
    }

    fn finish(self, vm: &mut Vm) -> JsResult<()> {
        super::set_length(vm, self.output(), self.index() as u64)?;
        self.promise().resolve(vm, self.output().into())
    }

    fn proceed(self, vm: &mut Vm, outcome: Result<Value, Value>) -> JsResult<()> {
        match (self.awaiting(), outcome) {
            (Awaiting::Close, _) => Err(vm.throw(self.error())),
            (Awaiting::Mapped, Err(error)) => self.fail(vm, error),
            (_, Err(error)) => Err(vm.throw(error)),
            (Awaiting::Mapped, Ok(value)) => self.store(vm, value),
            (Awaiting::Element, Ok(value)) => self.accept(vm, value),
            (Awaiting::IteratorResult, Ok(result)) => {
                let result = vm.require_iterator_result(result)?;
                if result.get(vm, name!("done"))?.is_truthy() {
                    return self.finish(vm);
                }
                let value = result.get(vm, name!("value"))?;
                self.accept(vm, value)
            }
        }
    }

    fn accept(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        let Some(mapper) = self.mapper() else {
            return self.store(vm, value);
        };
        let outcome = vm.attempt(|vm| {
            let mapped = mapper.call(vm, self.this(), &[value, self.index().into()])?;
            self.wait(vm, Awaiting::Mapped, mapped)
        })?;
        outcome.or_else(|error| self.fail(vm, error))
    }

    fn store(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Err(error) = vm.attempt(|vm| {
            self.output()
                .create_data_property(vm, self.index() as u64, value)
        })? {
            return self.fail(vm, error);
        }
        self.set_index(self.index() + 1.0);
        self.request(vm)
    }

    /// AsyncIteratorClose for a throw completion, if there is an iterator.
    fn fail(self, vm: &mut Vm, error: Value) -> JsResult<()> {
        self.set_error(error);
        let iterator = Value::from(self.source());
        let is_closing = vm.attempt(|vm| {
            if self.next().is_some()
                && let Some(method) = iterator.get_method(vm, name!("return"))?
            {
                let result = method.call(vm, iterator, &[])?;
                return self.wait(vm, Awaiting::Close, result).map(|()| true);
            }
            Ok(false)
        })?;
        if is_closing == Ok(true) {
            Ok(())
        } else {
            Err(vm.throw(error))
        }
    }
}
