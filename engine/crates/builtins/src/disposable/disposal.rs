//! DisposeResources.

use tickscope_vm::{
    Args, Capability, Function, JsResult, List, Native, Promise, Value, Vm, heap_struct,
};

/// A call to make on disposal. It takes three entries of a list.
pub(super) struct Resource {
    /// `None` for a resource that is null or undefined.
    pub(super) method: Option<Function>,
    pub(super) this: Value,
    pub(super) argument: Option<Value>,
}

impl Resource {
    pub(super) fn push_onto(self, vm: &mut Vm, resources: List) {
        let method = self.method.map_or(Value::UNDEFINED, Value::from);
        let argument = self.argument.unwrap_or(Value::UNINITIALIZED);
        resources.extend(&mut vm.heap, &[method, self.this, argument]);
    }

    fn pop_from(resources: List) -> Option<Self> {
        Some(Self {
            argument: Some(resources.pop()?).filter(|&argument| argument != Value::UNINITIALIZED),
            this: resources.pop()?,
            method: resources.pop()?.as_function(),
        })
    }
}

fn combine(vm: &mut Vm, error: Value, earlier: Option<Value>) -> Option<Value> {
    Some(earlier.map_or(error, |earlier| vm.suppressed_error(error, earlier)))
}

pub(super) fn dispose_all(vm: &mut Vm, resources: List) -> JsResult<()> {
    let mut failure = None;
    while let Some(Resource {
        method,
        this,
        argument,
    }) = Resource::pop_from(resources)
    {
        vm.poll()?;
        if let Some(method) = method
            && let Err(error) = vm.attempt(|vm| method.call(vm, this, argument.as_slice()))?
        {
            failure = combine(vm, error, failure);
        }
    }
    failure.map_or(Ok(()), |error| Err(vm.throw(error)))
}

heap_struct! {
    /// A call of `disposeAsync` that is under way.
    struct AsyncDisposal {
        resources: List,
        promise: Promise,
        failure: Option<Value>,
        /// A resource without a method still costs a turn, unless another has taken one.
        needs_await: bool,
        has_awaited: bool,
    }
}

/// For fulfilment and for rejection. They capture the disposal.
pub(super) static AFTER_AWAIT: [Native; 2] = [
    Native::method("", 1, |vm, args| after_await(vm, args, None)),
    Native::method("", 1, |vm, args| after_await(vm, args, Some(args.get(0)))),
];

fn after_await(vm: &mut Vm, args: &Args<'_>, error: Option<Value>) -> JsResult {
    if let Some(disposal) = args.callee.capture(vm, 0).cast::<AsyncDisposal>() {
        if let Some(error) = error {
            disposal.fail(vm, error);
        }
        disposal.advance(vm)?;
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn dispose_all_async(vm: &mut Vm, resources: List) -> JsResult<Promise> {
    let fields = AsyncDisposalFields {
        resources,
        promise: Promise::new(vm),
        failure: None,
        needs_await: false,
        has_awaited: false,
    };
    let disposal = AsyncDisposal::create(&mut vm.heap, fields);
    disposal.advance(vm)?;
    Ok(disposal.promise())
}

impl AsyncDisposal {
    fn fail(self, vm: &mut Vm, error: Value) {
        self.set_failure(combine(vm, error, self.failure()));
    }

    /// Goes on until it must wait, or has finished.
    fn advance(self, vm: &mut Vm) -> JsResult<()> {
        while let Some(Resource {
            method,
            this,
            argument,
        }) = Resource::pop_from(self.resources())
        {
            vm.poll()?;
            let Some(method) = method else {
                self.set_needs_await(true);
                continue;
            };
            let outcome = vm.attempt(|vm| {
                let result = method.call(vm, this, argument.as_slice())?;
                self.wait_for(vm, result)
            })?;
            match outcome {
                Ok(()) => return Ok(()),
                Err(error) => self.fail(vm, error),
            }
        }
        if self.needs_await() && !self.has_awaited() {
            return self.wait_for(vm, Value::UNDEFINED);
        }
        Capability::from(self.promise())
            .settle(vm, self.failure().map_or(Ok(Value::UNDEFINED), Err))
    }

    fn wait_for(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        self.set_has_awaited(true);
        let promise = Promise::from_value(vm, value)?;
        let [fulfilled, rejected] =
            [0, 1].map(|index| AFTER_AWAIT[index].closure(vm, &[self.into()]).into());
        promise.then(vm, fulfilled, rejected, None);
        Ok(())
    }
}
