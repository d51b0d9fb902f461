//! `Promise`. The VM has the promises themselves and the job queue.

mod capability;
mod combinators;

use tickscope_vm::{
    Args, Family, Function, IntoKey, Intrinsic, JsResult, Native, Object, Promise, Value, Vm,
    WellKnown, name,
};

use crate::support::SPECIES;
use capability::{new_capability, new_exposed_capability, promise_resolve};
use combinators::{Combinator, combine, combine_keyed};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTOR,
        &STATICS,
        &METHODS,
        &FINALLY,
        &capability::EXECUTOR,
        &combinators::ELEMENT,
    ]
}

static CONSTRUCTOR: [Native; 1] =
    [Native::constructor("Promise", 1, construct).kept_as(Intrinsic::Promise)];

static STATICS: [Native; 11] = [
    Native::method("all", 1, |vm, args| combine(vm, args, Combinator::All)),
    Native::method("allSettled", 1, |vm, args| {
        combine(vm, args, Combinator::AllSettled)
    }),
    Native::method("any", 1, |vm, args| combine(vm, args, Combinator::Any)),
    Native::method("resolve", 1, resolve).kept_as(Intrinsic::PromiseResolve),
    Native::method("withResolvers", 0, with_resolvers),
    Native::method("race", 1, |vm, args| combine(vm, args, Combinator::Race)),
    Native::method("reject", 1, reject),
    Native::method("try", 1, attempt),
    Native::method("allKeyed", 1, |vm, args| {
        combine_keyed(vm, args, Combinator::All)
    }),
    Native::method("allSettledKeyed", 1, |vm, args| {
        combine_keyed(vm, args, Combinator::AllSettled)
    }),
    SPECIES,
];

static METHODS: [Native; 3] = [
    Native::method("then", 2, then).kept_as(Intrinsic::PromisePrototypeThen),
    Native::method("catch", 1, |vm, args| {
        invoke_then(vm, args.this, &[Value::UNDEFINED, args.get(0)])
    }),
    Native::method("finally", 1, finally),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::PromisePrototype,
        &STATICS,
        &METHODS,
    );
    vm.intrinsic(Intrinsic::PromisePrototype)
        .define_tag(vm, "Promise");
    vm.define_global("Promise", constructor);
    let species = WellKnown::Species.into_key(vm);
    if let Some(accessors) = constructor.ordinary_own_property(vm, species) {
        vm.realm()
            .set(Intrinsic::PromiseSpeciesAccessors, accessors.value);
    }
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(new_target) = args.new_target else {
        return Err(vm.type_error("Promise constructor cannot be invoked without 'new'"));
    };
    let Some(executor) = args.get(0).as_function() else {
        return Err(vm.type_error(format!(
            "Promise resolver {:?} is not a function",
            args.get(0)
        )));
    };
    let promise = if new_target == args.callee {
        Promise::new(vm)
    } else {
        let prototype = args.prototype_for(vm, Intrinsic::PromisePrototype)?;
        Promise::with_prototype(vm, prototype)
    };
    let (resolve, reject) = promise.resolving_functions(vm);
    if let Err(reason) =
        vm.attempt(|vm| executor.call(vm, Value::UNDEFINED, &[resolve.into(), reject.into()]))?
    {
        reject.call(vm, Value::UNDEFINED, &[reason])?;
    }
    Ok(promise.into())
}

fn this_object(vm: &mut Vm, args: &Args<'_>) -> JsResult<Object> {
    args.this.as_object().ok_or_else(|| {
        let method = args.callee.info().display_name();
        vm.type_error(format!("{method} called on non-object"))
    })
}

fn resolve(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let constructor = this_object(vm, args)?;
    promise_resolve(vm, constructor.into(), args.get(0))
}

fn reject(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let capability = new_capability(vm, args.this)?;
    capability.settle(vm, Err(args.get(0)))?;
    Ok(capability.promise.into())
}

fn with_resolvers(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (promise, resolve, reject) = new_exposed_capability(vm, args.this)?;
    let result = Object::new(vm);
    result.create_data_property(vm, name!("promise"), promise)?;
    result.create_data_property(vm, name!("resolve"), resolve)?;
    result.create_data_property(vm, name!("reject"), reject)?;
    Ok(result.into())
}

/// `Promise.try`.
fn attempt(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let capability = new_capability(vm, args.this)?;
    let outcome = vm.attempt(|vm| vm.call(args.get(0), Value::UNDEFINED, args.rest(1)))?;
    capability.settle(vm, outcome)?;
    Ok(capability.promise.into())
}

fn species_of(vm: &mut Vm, promise: Object) -> JsResult<Function> {
    match Promise::unmodified(vm, promise.into()) {
        Some(_) => Ok(vm.intrinsic_function(Intrinsic::Promise)),
        None => promise.species_constructor(vm, Intrinsic::Promise),
    }
}

fn then(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let promise = args.this_as::<Promise>(vm)?;
    let constructor = species_of(vm, *promise)?;
    let capability = new_capability(vm, constructor.into())?;
    promise.then(vm, args.get(0), args.get(1), Some(capability));
    Ok(capability.promise.into())
}

/// Invoke(target, "then", handlers), with one handler or two.
fn invoke_then(vm: &mut Vm, target: Value, handlers: &[Value]) -> JsResult {
    let Some(promise) = Promise::unmodified(vm, target) else {
        return target.invoke(vm, name!("then"), handlers);
    };
    let result = Promise::new(vm);
    let on_rejected = handlers.get(1).copied().unwrap_or(Value::UNDEFINED);
    promise.then(vm, handlers[0], on_rejected, Some(result.into()));
    Ok(result.into())
}

/// The two handlers, which capture the callback and the constructor, and then the two functions
/// that pass on the outcome that they capture.
static FINALLY: [Native; 4] = [
    Native::method("", 1, |vm, args| run_finally(vm, args, &FINALLY[2])),
    Native::method("", 1, |vm, args| run_finally(vm, args, &FINALLY[3])),
    Native::method("", 0, |vm, args| Ok(args.callee.capture(vm, 0))),
    Native::method("", 0, |vm, args| Err(vm.throw(args.callee.capture(vm, 0)))),
];

fn finally(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let promise = this_object(vm, args)?;
    let constructor = species_of(vm, promise)?;
    let callback = args.get(0);
    let handlers = match callback.is_callable() {
        true => [0, 1].map(|index| {
            FINALLY[index]
                .closure(vm, &[callback, constructor.into()])
                .into()
        }),
        false => [callback; 2],
    };
    invoke_then(vm, args.this, &handlers)
}

fn run_finally(vm: &mut Vm, args: &Args<'_>, pass_on: &'static Native) -> JsResult {
    let [callback, constructor] = [0, 1].map(|index| args.callee.capture(vm, index));
    let result = vm.call(callback, Value::UNDEFINED, &[])?;
    let promise = promise_resolve(vm, constructor, result)?;
    let pass_on = pass_on.closure(vm, &[args.get(0)]);
    invoke_then(vm, promise, &[pass_on.into()])
}
