//! `Error` and its kinds.

mod call_site;
mod stack;

use tickscope_vm::{
    Args, Array, Attributes, ErrorObject, Family, Intrinsic, IteratorRecord, JsResult, JsString,
    Name, Native, Object, Value, Vm, name,
};

use crate::support::require_object;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTOR,
        &STATICS,
        &METHODS,
        &KINDS,
        &stack::OWN_ACCESSORS,
        &call_site::METHODS,
    ]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Error", 1, |vm, args| {
    construct(vm, args, Intrinsic::ErrorPrototype)
})
.kept_as(Intrinsic::Error)];

static STATICS: [Native; 2] = [
    Native::method("captureStackTrace", 2, stack::capture_stack_trace),
    Native::method("isError", 1, |_, args| {
        Ok(args.get(0).cast::<ErrorObject>().is_some().into())
    }),
];

static METHODS: [Native; 3] = [
    Native::method("toString", 0, to_string),
    Native::getter("stack", stack::get_inherited),
    Native::setter("stack", stack::set_inherited),
];

/// In the order of `KIND_PROTOTYPES`.
static KINDS: [Native; 8] = [
    Native::constructor("AggregateError", 2, construct_aggregate),
    Native::constructor("EvalError", 1, |vm, args| {
        construct(vm, args, Intrinsic::EvalErrorPrototype)
    }),
    Native::constructor("RangeError", 1, |vm, args| {
        construct(vm, args, Intrinsic::RangeErrorPrototype)
    }),
    Native::constructor("ReferenceError", 1, |vm, args| {
        construct(vm, args, Intrinsic::ReferenceErrorPrototype)
    }),
    Native::constructor("SuppressedError", 3, construct_suppressed),
    Native::constructor("SyntaxError", 1, |vm, args| {
        construct(vm, args, Intrinsic::SyntaxErrorPrototype)
    }),
    Native::constructor("TypeError", 1, |vm, args| {
        construct(vm, args, Intrinsic::TypeErrorPrototype)
    }),
    Native::constructor("URIError", 1, |vm, args| {
        construct(vm, args, Intrinsic::UriErrorPrototype)
    }),
];

const KIND_PROTOTYPES: [Intrinsic; 8] = [
    Intrinsic::AggregateErrorPrototype,
    Intrinsic::EvalErrorPrototype,
    Intrinsic::RangeErrorPrototype,
    Intrinsic::ReferenceErrorPrototype,
    Intrinsic::SuppressedErrorPrototype,
    Intrinsic::SyntaxErrorPrototype,
    Intrinsic::TypeErrorPrototype,
    Intrinsic::UriErrorPrototype,
];

fn install(vm: &mut Vm) {
    let error = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::ErrorPrototype,
        &STATICS,
        &METHODS,
    );
    error.put(vm, name!("stackTraceLimit"), 10, Attributes::DEFAULT);
    name_prototype(vm, Intrinsic::ErrorPrototype, "Error");
    vm.define_global("Error", error);
    for (native, prototype) in KINDS.iter().zip(KIND_PROTOTYPES) {
        let constructor = vm.define_class(native, prototype, &[], &[]);
        constructor.ordinary_set_prototype_of(vm, Some(*error));
        name_prototype(vm, prototype, native.name);
        vm.define_global(native.name, constructor);
    }
    stack::install(vm);
    vm.intrinsic(Intrinsic::CallSitePrototype)
        .define_natives(vm, "CallSite", &call_site::METHODS);
}

fn name_prototype(vm: &mut Vm, prototype: Intrinsic, name: &str) {
    let prototype = vm.intrinsic(prototype);
    let (name, message) = (vm.intern_str(name), vm.empty_string());
    prototype.put(vm, name!("name"), name, Attributes::HIDDEN);
    prototype.put(vm, name!("message"), message, Attributes::HIDDEN);
}

fn create(
    vm: &mut Vm,
    args: &Args<'_>,
    prototype: Intrinsic,
    message: Value,
    options: Value,
) -> JsResult<ErrorObject> {
    let prototype = args.prototype_for(vm, prototype)?;
    let message = message
        .defined()
        .map(|message| message.to_js_string(vm))
        .transpose()?;
    // The constructors of subclasses are no part of the trace.
    let subclass = args
        .new_target
        .filter(|target| target.info().native().is_none());
    let error = ErrorObject::new(vm, prototype, message, subclass.or(Some(args.callee)));
    if let Some(options) = options.as_object()
        && options.has_property(vm, name!("cause"))?
    {
        let cause = options.get(vm, name!("cause"))?;
        error.put(vm, name!("cause"), cause, Attributes::HIDDEN);
    }
    Ok(error)
}

fn construct(vm: &mut Vm, args: &Args<'_>, prototype: Intrinsic) -> JsResult {
    create(vm, args, prototype, args.get(0), args.get(1)).map(Value::from)
}

fn construct_aggregate(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let error = create(
        vm,
        args,
        Intrinsic::AggregateErrorPrototype,
        args.get(1),
        args.get(2),
    )?;
    let errors = IteratorRecord::from_iterable(vm, args.get(0))?.collect(vm)?;
    let errors = Array::from_values(vm, errors.as_slice());
    error.put(vm, name!("errors"), errors, Attributes::HIDDEN);
    Ok(error.into())
}

fn construct_suppressed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let error = create(
        vm,
        args,
        Intrinsic::SuppressedErrorPrototype,
        args.get(2),
        Value::UNDEFINED,
    )?;
    error.put(vm, name!("error"), args.get(0), Attributes::HIDDEN);
    error.put(vm, name!("suppressed"), args.get(1), Attributes::HIDDEN);
    Ok(error.into())
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let error = require_object(vm, args.this)?;
    summary(vm, error).map(Value::from)
}

/// `name: message`
fn summary(vm: &mut Vm, error: Object) -> JsResult<JsString> {
    let mut part = |key: &'static Name, default: &'static Name| match error.get(vm, key)?.defined()
    {
        Some(value) => value.to_js_string(vm),
        None => Ok(default.string(vm)),
    };
    let name = part(name!("name"), name!("Error"))?;
    let message = part(name!("message"), name!(""))?;
    if name.is_empty() || message.is_empty() {
        return name.concat(vm, message);
    }
    let separator = name!(": ").string(vm);
    name.concat(vm, separator)?.concat(vm, message)
}
