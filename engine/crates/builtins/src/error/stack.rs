//! The `stack` property. As in V8, an error saves its frames when it is made, and they become text
//! only when `stack` is first read.

use tickscope_vm::{
    Args, Array, Attributes, ErrorObject, ErrorObjectFields, IntoKey, Intrinsic, JsResult, Key,
    Native, Object, Property, StackFrame, StringBuilder, Symbol, SymbolKind, Value, Vm, name,
};

use super::call_site::{self, CallSite};
use crate::support::{require_object, set_ignoring_prototype};

/// For the property that each error has of its own.
pub(super) static OWN_ACCESSORS: [Native; 2] = [
    Native::method("", 0, get_own),
    Native::method("", 1, set_own),
];

/// Whether `Error.prepareStackTrace` is running. Stacks that it reads get the usual format.
#[derive(Default)]
struct Preparing(bool);

pub(super) fn install(vm: &mut Vm) {
    let [getter, setter] = OWN_ACCESSORS
        .each_ref()
        .map(|native| native.instantiate(vm, "Error.stack").into());
    let pair = Property::accessor(vm, getter, setter, Attributes::CONFIGURABLE).value;
    vm.realm().set(Intrinsic::StackAccessors, pair);
}

/// The private key under which an object that is no error keeps an error that holds its trace.
fn trace_key(vm: &mut Vm) -> Key {
    let name = name!("stack trace key").into_key(vm);
    let known = vm
        .stash()
        .ordinary_own_property(vm, name)
        .and_then(|property| property.value.cast());
    let symbol = known.unwrap_or_else(|| {
        let symbol = Symbol::new(vm, None, SymbolKind::Private);
        vm.stash().put(vm, name, symbol, Attributes::DEFAULT);
        symbol
    });
    symbol.into_key(vm)
}

/// The nearest object on the prototype chain that has a trace, and that trace.
fn find_trace(vm: &mut Vm, receiver: Value) -> Option<(Object, ErrorObject)> {
    let key = trace_key(vm);
    std::iter::successors(receiver.as_object(), |object| object.prototype()).find_map(|object| {
        let trace = object
            .cast()
            .or_else(|| object.ordinary_own_property(vm, key)?.value.cast());
        Some((object, trace?))
    })
}

pub(super) fn capture_stack_trace(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(object) = args
        .get(0)
        .as_object()
        .filter(|object| object.exotic().is_none())
    else {
        return Err(vm.type_error(format!("Invalid argument {:?}", args.get(0))));
    };
    let outermost = args
        .get(1)
        .as_function()
        .filter(|function| function.bound_target().is_none());
    let frames = vm.capture_stack(outermost.or(Some(args.callee)));
    if let Some(value) = vm.realm().value(Intrinsic::StackAccessors) {
        let attributes = Attributes::CONFIGURABLE | Attributes::ACCESSOR;
        object.define_or_throw(vm, name!("stack"), Property { value, attributes })?;
    }
    if let Some(error) = object.cast::<ErrorObject>() {
        error.set_frames(frames);
        error.set_stack(None);
    } else {
        let trace = ErrorObject::create(
            vm,
            None,
            ErrorObjectFields {
                frames,
                stack: None,
            },
        );
        let key = trace_key(vm);
        object.put(vm, key, trace, Attributes::WRITABLE);
    }
    Ok(Value::UNDEFINED)
}

fn get_own(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match find_trace(vm, args.this) {
        Some((holder, trace)) => stack_of(vm, holder, trace),
        None => Ok(Value::UNDEFINED),
    }
}

fn set_own(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = require_object(vm, args.this)?;
    match find_trace(vm, args.this) {
        Some((holder, trace)) if holder == object => trace.set_stack(Some(args.get(0))),
        // With `Subclass.prototype = new Error()`, instances must not share one stack.
        _ => object.define_or_throw(
            vm,
            name!("stack"),
            Property::data(args.get(0), Attributes::HIDDEN),
        )?,
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn get_inherited(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match require_object(vm, args.this)?.cast::<ErrorObject>() {
        Some(error) => stack_of(vm, *error, error),
        None => Ok(Value::UNDEFINED),
    }
}

pub(super) fn set_inherited(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if !args.get(0).is_string() {
        return Err(vm.type_error("The stack of an error must be a string"));
    }
    let key = name!("stack").into_key(vm);
    set_ignoring_prototype(vm, args.this, Intrinsic::ErrorPrototype, key, args.get(0))
}

fn stack_of(vm: &mut Vm, holder: Object, trace: ErrorObject) -> JsResult {
    if let Some(stack) = trace.stack() {
        return Ok(stack);
    }
    let stack = match prepare(vm, holder, trace)? {
        Some(stack) => stack,
        None => format(vm, holder, trace)?,
    };
    trace.set_stack(Some(stack));
    Ok(stack)
}

fn visible_frames(trace: ErrorObject) -> impl Iterator<Item = StackFrame> {
    StackFrame::captured(trace.frames()).filter(|&frame| !call_site::only_forwards(frame))
}

/// The result of `Error.prepareStackTrace`, if a script has set that.
fn prepare(vm: &mut Vm, holder: Object, trace: ErrorObject) -> JsResult<Option<Value>> {
    let constructor = vm.intrinsic(Intrinsic::Error);
    let hook = constructor
        .get(vm, name!("prepareStackTrace"))?
        .as_function();
    let Some(hook) = hook.filter(|_| !vm.extension::<Preparing>().0) else {
        return Ok(None);
    };
    let sites = Array::new(vm);
    for frame in visible_frames(trace) {
        let site = CallSite::new(vm, frame);
        sites.push(vm, site);
    }
    vm.extension::<Preparing>().0 = true;
    let result = hook.call(vm, constructor.into(), &[holder.into(), sites.into()]);
    vm.extension::<Preparing>().0 = false;
    result.map(Some)
}

fn format(vm: &mut Vm, holder: Object, trace: ErrorObject) -> JsResult {
    let mut text = StringBuilder::new();
    let summary = super::summary(vm, holder)?;
    text.push_string(vm, summary);
    for frame in visible_frames(trace) {
        vm.poll()?;
        text.push_str("\n    at ");
        text.push_str(&call_site::describe(vm, frame));
    }
    text.finish(vm).map(Value::from)
}
