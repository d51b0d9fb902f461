//! `Reflect` and `Proxy`.

mod proxy;

use tickscope_vm::{Args, Descriptor, Family, JsResult, Key, Native, Object, Value, Vm};

use crate::function::with_arguments;
use crate::object::keys_to_array;
use crate::support::{describe_own_property, require_object, require_prototype};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &FUNCTIONS,
        &proxy::CONSTRUCTOR,
        &proxy::STATICS,
        &proxy::REVOKE,
    ]
}

static FUNCTIONS: [Native; 13] = [
    Native::method("defineProperty", 3, define_property),
    Native::method("deleteProperty", 2, delete_property),
    Native::method("apply", 3, apply),
    Native::method("construct", 2, construct),
    Native::method("get", 2, get),
    Native::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Native::method("getPrototypeOf", 1, get_prototype_of),
    Native::method("has", 2, has),
    Native::method("isExtensible", 1, is_extensible),
    Native::method("ownKeys", 1, own_keys),
    Native::method("preventExtensions", 1, prevent_extensions),
    Native::method("set", 3, set),
    Native::method("setPrototypeOf", 2, set_prototype_of),
];

fn install(vm: &mut Vm) {
    let reflect = Object::new(vm);
    reflect.define_natives(vm, "Reflect", &FUNCTIONS);
    reflect.define_tag(vm, "Reflect");
    vm.define_global("Reflect", reflect);
    proxy::install(vm);
}

fn target_and_key(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Object, Key)> {
    Ok((require_object(vm, args.get(0))?, args.get(1).to_key(vm)?))
}

/// The argument at `index` if it was passed, even as undefined; otherwise the target.
fn or_target(args: &Args<'_>, index: usize) -> Value {
    args.values.get(index).copied().unwrap_or(args.get(0))
}

fn apply(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let function = args.get(0).to_function(vm)?;
    with_arguments(vm, args.get(2), |vm, arguments| {
        function.call(vm, args.get(1), arguments)
    })
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let constructor = args.get(0).to_constructor(vm)?;
    let new_target = or_target(args, 2).to_constructor(vm)?;
    with_arguments(vm, args.get(1), |vm, arguments| {
        constructor
            .construct_as(vm, arguments, new_target)
            .map(Value::from)
    })
}

fn define_property(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    let descriptor = Descriptor::from_value(vm, args.get(2))?;
    target
        .define_own_property(vm, key, descriptor)
        .map(Value::from)
}

fn delete_property(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    target.delete(vm, key).map(Value::from)
}

fn get(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    target.get_with_receiver(vm, key, or_target(args, 2))
}

fn get_own_property_descriptor(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    describe_own_property(vm, target, key)
}

fn get_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let prototype = require_object(vm, args.get(0))?.get_prototype_of(vm)?;
    Ok(prototype.map_or(Value::NULL, Value::from))
}

fn has(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    target.has_property(vm, key).map(Value::from)
}

fn is_extensible(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    require_object(vm, args.get(0))?
        .is_extensible(vm)
        .map(Value::from)
}

fn own_keys(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let keys = require_object(vm, args.get(0))?.own_keys(vm)?;
    keys_to_array(vm, keys, |_| true)
}

fn prevent_extensions(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    require_object(vm, args.get(0))?
        .prevent_extensions(vm)
        .map(Value::from)
}

fn set(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    target
        .set_with_receiver(vm, key, args.get(2), or_target(args, 3))
        .map(Value::from)
}

fn set_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let target = require_object(vm, args.get(0))?;
    let prototype = require_prototype(vm, args.get(1))?;
    target.set_prototype_of(vm, prototype).map(Value::from)
}
