//! `%AsyncIteratorPrototype%`, and the async view of a sync iterator.

use tickscope_vm::{
    Args, AsyncFromSyncIterator, Intrinsic, IteratorRecord, JsResult, Native, Object, Promise,
    Resumption, Thrown, Value, Vm, name,
};

use super::promising;

pub(super) static METHODS: [Native; 2] = [
    Native::method("@@asyncIterator", 0, |_, args| Ok(args.this)),
    Native::method("@@asyncDispose", 0, |vm, args| {
        promising(vm, |vm| dispose(vm, args.this))
    }),
];

pub(super) static FROM_SYNC: [Native; 3] = [
    Native::method("next", 1, |vm, args| {
        promising(vm, |vm| forward(vm, args, Resumption::Next))
    }),
    Native::method("return", 1, |vm, args| {
        promising(vm, |vm| forward(vm, args, Resumption::Return))
    }),
    Native::method("throw", 1, |vm, args| {
        promising(vm, |vm| forward(vm, args, Resumption::Throw))
    }),
];

pub(super) static HANDLERS: [Native; 3] = [
    Native::method("", 1, |_, _| Ok(Value::UNDEFINED)),
    Native::method("", 1, wrap_in_result),
    Native::method("", 1, |vm, args| {
        Err(close_and_throw(vm, args.callee.capture(vm, 0), args.get(0)))
    }),
];
const IGNORE: usize = 0;
/// Captures `done`.
const WRAP_IN_RESULT: usize = 1;
/// Captures the sync iterator.
const CLOSE_AND_THROW: usize = 2;

pub(super) fn install(vm: &mut Vm) {
    vm.intrinsic(Intrinsic::AsyncIteratorPrototype)
        .define_natives(vm, "AsyncIterator.prototype", &METHODS);
    vm.intrinsic(Intrinsic::AsyncFromSyncIteratorPrototype)
        .define_natives(vm, "AsyncFromSyncIterator.prototype", &FROM_SYNC);
}

fn resolved(vm: &mut Vm, value: Value) -> JsResult<Promise> {
    let promise = Promise::new(vm);
    promise.resolve(vm, value)?;
    Ok(promise)
}

fn chain(vm: &mut Vm, source: Promise, on_fulfilled: Value, on_rejected: Value) -> Promise {
    let promise = Promise::new(vm);
    source.then(vm, on_fulfilled, on_rejected, Some(promise.into()));
    promise
}

fn dispose(vm: &mut Vm, iterator: Value) -> JsResult<Promise> {
    let Some(method) = iterator.get_method(vm, name!("return"))? else {
        return resolved(vm, Value::UNDEFINED);
    };
    let result = method.call(vm, iterator, &[])?;
    let closed = Promise::from_value(vm, result)?;
    let ignore = HANDLERS[IGNORE].closure(vm, &[]);
    Ok(chain(vm, closed, ignore.into(), Value::UNDEFINED))
}

fn wrap_in_result(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let done = args.callee.capture(vm, 0).is_truthy();
    Ok(Object::iterator_result(vm, args.get(0), done).into())
}

/// A record that is only good for closing.
fn closable(iterator: Value) -> IteratorRecord {
    IteratorRecord {
        object: iterator,
        next: Value::UNDEFINED,
    }
}

fn close_and_throw(vm: &mut Vm, iterator: Value, error: Value) -> Thrown {
    let thrown = vm.throw(error);
    closable(iterator).abort(vm, thrown)
}

fn forward(vm: &mut Vm, args: &Args<'_>, how: Resumption) -> JsResult<Promise> {
    let wrapper = args.this_as::<AsyncFromSyncIterator>(vm)?;
    let iterator = Value::from(wrapper.iterator());
    let method = match how {
        Resumption::Next => Some(wrapper.next().to_function(vm)?),
        Resumption::Return => iterator.get_method(vm, name!("return"))?,
        Resumption::Throw => iterator.get_method(vm, name!("throw"))?,
    };
    let Some(method) = method else {
        if how == Resumption::Throw {
            closable(iterator).close(vm)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
        let result = Object::iterator_result(vm, args.get(0), true);
        return resolved(vm, result.into());
    };
    let result = method.call(vm, iterator, args.values.get(..1).unwrap_or(&[]))?;
    let result = vm.require_iterator_result(result)?;
    continuation(
        vm,
        result,
        Some(iterator).filter(|_| how != Resumption::Return),
    )
}

/// AsyncFromSyncIteratorContinuation. A rejection closes `iterator`, unless it is done.
fn continuation(vm: &mut Vm, result: Object, iterator: Option<Value>) -> JsResult<Promise> {
    let done = result.get(vm, name!("done"))?.is_truthy();
    let value = result.get(vm, name!("value"))?;
    let iterator = iterator.filter(|_| !done);
    let awaited = Promise::from_value(vm, value).map_err(|thrown| match iterator {
        Some(iterator) => closable(iterator).abort(vm, thrown),
        None => thrown,
    })?;
    let on_fulfilled = HANDLERS[WRAP_IN_RESULT].closure(vm, &[done.into()]);
    let on_rejected = iterator.map_or(Value::UNDEFINED, |iterator| {
        HANDLERS[CLOSE_AND_THROW].closure(vm, &[iterator]).into()
    });
    Ok(chain(vm, awaited, on_fulfilled.into(), on_rejected))
}
