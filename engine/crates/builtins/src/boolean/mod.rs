//! `Boolean`.

use tickscope_vm::{Args, BooleanWrapper, Family, Intrinsic, JsResult, Native, Value, Vm};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&CONSTRUCTOR, &METHODS]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Boolean", 1, construct)];

static METHODS: [Native; 2] = [
    Native::method("toString", 0, |vm, args| {
        value_of(vm, args)?.to_js_string(vm).map(Value::from)
    }),
    Native::method("valueOf", 0, value_of),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(&CONSTRUCTOR[0], Intrinsic::BooleanPrototype, &[], &METHODS);
    vm.define_global("Boolean", constructor);
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let value = Value::from(args.get(0).is_truthy());
    if args.new_target.is_none() {
        return Ok(value);
    }
    let prototype = args.prototype_for(vm, Intrinsic::BooleanPrototype)?;
    Ok(value.wrap(vm, prototype).into())
}

fn value_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match args.this.as_boolean() {
        Some(_) => Ok(args.this),
        None => Ok(args.this_as::<BooleanWrapper>(vm)?.value().into()),
    }
}
