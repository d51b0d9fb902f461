//! Making promises with any constructor.

use tickscope_vm::{
    Args, Capability, Function, Intrinsic, JsResult, Native, Object, Promise, Value, Vm, name,
};

/// Its two captures receive the resolving functions.
pub(super) static EXECUTOR: [Native; 1] = [Native::method("", 2, keep_resolving_functions)];

fn keep_resolving_functions(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if (0..2).any(|index| !args.callee.capture(vm, index).is_undefined()) {
        return Err(
            vm.type_error("Promise executor has already been invoked with non-undefined arguments")
        );
    }
    for index in 0..2 {
        args.callee.set_capture(vm, index, args.get(index));
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn is_intrinsic_promise(vm: &Vm, constructor: Value) -> bool {
    vm.realm().value(Intrinsic::Promise) == Some(constructor)
}

/// NewPromiseCapability, for a caller that settles it at most once and shows no script how.
#[inline]
pub(super) fn new_capability(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
    if is_intrinsic_promise(vm, constructor) {
        return Ok(Promise::new(vm).into());
    }
    let (promise, resolve, reject) = new_exposed_capability(vm, constructor)?;
    Ok(Capability {
        promise,
        functions: Some((resolve, reject)),
    })
}

/// NewPromiseCapability: the promise, and its resolve and reject functions.
pub(super) fn new_exposed_capability(
    vm: &mut Vm,
    constructor: Value,
) -> JsResult<(Object, Function, Function)> {
    if is_intrinsic_promise(vm, constructor) {
        let promise = Promise::new(vm);
        let (resolve, reject) = promise.resolving_functions(vm);
        return Ok((*promise, resolve, reject));
    }
    let constructor = constructor.to_constructor(vm)?;
    let executor = EXECUTOR[0].closure(vm, &[Value::UNDEFINED; 2]);
    let promise = constructor.construct(vm, &[executor.into()])?;
    match [0, 1].map(|index| executor.capture(vm, index).as_function()) {
        [Some(resolve), Some(reject)] => Ok((promise, resolve, reject)),
        _ => Err(vm.type_error("Promise resolve or reject function is not callable")),
    }
}

/// PromiseResolve.
pub(super) fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> JsResult {
    if is_intrinsic_promise(vm, constructor) {
        return Promise::from_value(vm, value).map(Value::from);
    }
    if let Some(promise) = value.cast::<Promise>()
        && promise.get(vm, name!("constructor"))? == constructor
    {
        return Ok(value);
    }
    let capability = new_capability(vm, constructor)?;
    capability.settle(vm, Ok(value))?;
    Ok(capability.promise.into())
}
