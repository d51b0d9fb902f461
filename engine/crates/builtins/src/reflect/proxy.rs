//! The `Proxy` constructor. The traps are the VM's.

use tickscope_vm::{Args, Attributes, JsResult, Native, Object, Proxy, Value, Vm, name};

pub(super) static CONSTRUCTOR: [Native; 1] = [Native::constructor("Proxy", 2, construct)];
pub(super) static STATICS: [Native; 1] = [Native::method("revocable", 2, revocable)];
pub(super) static REVOKE: [Native; 1] = [Native::method("", 0, revoke)];

pub(super) fn install(vm: &mut Vm) {
    let constructor = CONSTRUCTOR[0].instantiate(vm, "");
    constructor.define_natives(vm, "Proxy", &STATICS);
    vm.define_global("Proxy", constructor);
}

fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match args.get(0).as_object().zip(args.get(1).as_object()) {
        Some((target, handler)) => Ok(Proxy::new(vm, target, handler).object().into()),
        None => Err(vm.type_error("Cannot create proxy with a non-object as target or handler")),
    }
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    args.require_new(vm)?;
    create(vm, args)
}

fn revocable(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let proxy = create(vm, args)?;
    let revoke = REVOKE[0].closure(vm, &[proxy]);
    let result = Object::new(vm);
    result.put(vm, name!("proxy"), proxy, Attributes::DEFAULT);
    result.put(vm, name!("revoke"), revoke, Attributes::DEFAULT);
    Ok(result.into())
}

fn revoke(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let Some(proxy) = args.callee.capture(vm, 0).as_object().and_then(Proxy::of) {
        proxy.revoke(vm);
        args.callee.set_capture(vm, 0, Value::NULL);
    }
    Ok(Value::UNDEFINED)
}
