//! The constructors and prototypes of generators, async functions and async generators.

mod async_iterator;

use tickscope_bytecode::FunctionKind;
use tickscope_vm::{
    Args, Attributes, Coroutine, CoroutineState, Family, Intrinsic, JsResult, Native, Object,
    Promise, Resumption, Value, Vm, name,
};

use crate::function::create_dynamic_function;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTORS,
        &GENERATOR,
        &ASYNC_GENERATOR,
        &async_iterator::METHODS,
        &async_iterator::FROM_SYNC,
        &async_iterator::HANDLERS,
    ]
}

static CONSTRUCTORS: [Native; 3] = [
    Native::constructor("GeneratorFunction", 1, |vm, args| {
        create_dynamic_function(vm, args, "function*", Intrinsic::GeneratorFunctionPrototype)
    }),
    Native::constructor("AsyncFunction", 1, |vm, args| {
        create_dynamic_function(
            vm,
            args,
            "async function",
            Intrinsic::AsyncFunctionPrototype,
        )
    }),
    Native::constructor("AsyncGeneratorFunction", 1, |vm, args| {
        create_dynamic_function(
            vm,
            args,
            "async function*",
            Intrinsic::AsyncGeneratorFunctionPrototype,
        )
    }),
];

static GENERATOR: [Native; 3] = [
    Native::method("next", 1, |vm, args| resume(vm, args, Resumption::Next)).with_step(step),
    Native::method("return", 1, |vm, args| resume(vm, args, Resumption::Return)),
    Native::method("throw", 1, |vm, args| resume(vm, args, Resumption::Throw)),
];

static ASYNC_GENERATOR: [Native; 3] = [
    Native::method("next", 1, |vm, args| request(vm, args, Resumption::Next)),
    Native::method("return", 1, |vm, args| {
        request(vm, args, Resumption::Return)
    }),
    Native::method("throw", 1, |vm, args| request(vm, args, Resumption::Throw)),
];

fn install(vm: &mut Vm) {
    let [generator, async_function, async_generator] = &CONSTRUCTORS;
    let functions = define_function_kind(vm, generator, Intrinsic::GeneratorFunctionPrototype);
    define_instances(
        vm,
        functions,
        Intrinsic::GeneratorPrototype,
        "Generator",
        &GENERATOR,
    );
    define_function_kind(vm, async_function, Intrinsic::AsyncFunctionPrototype);
    let functions = define_function_kind(
        vm,
        async_generator,
        Intrinsic::AsyncGeneratorFunctionPrototype,
    );
    define_instances(
        vm,
        functions,
        Intrinsic::AsyncGeneratorPrototype,
        "AsyncGenerator",
        &ASYNC_GENERATOR,
    );
    async_iterator::install(vm);
}

/// Gives the prototype of the functions of this kind.
fn define_function_kind(vm: &mut Vm, native: &'static Native, prototype: Intrinsic) -> Object {
    let constructor = vm.define_class(native, prototype, &[], &[]);
    let parent = vm
        .intrinsic(Intrinsic::FunctionPrototype)
        .get(vm, name!("constructor"));
    constructor.ordinary_set_prototype_of(vm, parent.ok().and_then(Value::as_object));
    let prototype = vm.intrinsic(prototype);
    prototype.put(
        vm,
        name!("constructor"),
        constructor,
        Attributes::CONFIGURABLE,
    );
    prototype.define_tag(vm, native.name);
    prototype
}

fn define_instances(
    vm: &mut Vm,
    functions: Object,
    prototype: Intrinsic,
    tag: &str,
    methods: &'static [Native],
) {
    let prototype = vm.intrinsic(prototype);
    functions.put(vm, name!("prototype"), prototype, Attributes::CONFIGURABLE);
    prototype.put(
        vm,
        name!("constructor"),
        functions,
        Attributes::CONFIGURABLE,
    );
    prototype.define_natives(vm, &format!("{tag}.prototype"), methods);
    prototype.define_tag(vm, tag);
}

#[inline]
fn as_coroutine(value: Value, kind: FunctionKind) -> Option<Coroutine> {
    value
        .cast::<Coroutine>()
        .filter(|coroutine| coroutine.function_kind() == kind)
}

fn resume(vm: &mut Vm, args: &Args<'_>, how: Resumption) -> JsResult {
    let generator =
        as_coroutine(args.this, FunctionKind::Generator).ok_or_else(|| args.wrong_receiver(vm))?;
    let value = generator.resume_generator(vm, how, args.get(0))?;
    Ok(match generator.state() {
        CoroutineState::Delegating => value,
        state => Object::iterator_result(vm, value, state == CoroutineState::Finished).into(),
    })
}

fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let Some(generator) = as_coroutine(this, FunctionKind::Generator) else {
        return Err(vm.type_error(format!(
            "next method called on incompatible receiver {this:?}"
        )));
    };
    let value = generator.resume_generator(vm, Resumption::Next, Value::UNDEFINED)?;
    match generator.state() {
        CoroutineState::Finished => Ok(None),
        CoroutineState::Delegating if value.get(vm, name!("done"))?.is_truthy() => Ok(None),
        CoroutineState::Delegating => value.get(vm, name!("value")).map(Some),
        _ => Ok(Some(value)),
    }
}

fn request(vm: &mut Vm, args: &Args<'_>, how: Resumption) -> JsResult {
    promising(vm, |vm| {
        let generator = as_coroutine(args.this, FunctionKind::AsyncGenerator)
            .ok_or_else(|| args.wrong_receiver(vm))?;
        generator.request(vm, how, args.get(0))
    })
}

/// The promise that `action` gives, or else one rejected with what it throws.
pub(crate) fn promising(
    vm: &mut Vm,
    action: impl FnOnce(&mut Vm) -> JsResult<Promise>,
) -> JsResult {
    let promise = vm.attempt(action)?.unwrap_or_else(|reason| {
        let rejected = Promise::new(vm);
        rejected.reject(vm, reason);
        rejected
    });
    Ok(promise.into())
}
