//! `Function`, and the global `eval`.

use tickscope_bytecode::Goal;
use tickscope_vm::{
    Args, Attributes, Family, Function, IntoKey, Intrinsic, JsResult, JsString, Native, Object,
    Script, StringBuilder, Value, Vm, WellKnown, name,
};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&GLOBALS, &METHODS]
}

static GLOBALS: [Native; 2] = [
    Native::constructor("Function", 1, |vm, args| {
        create_dynamic_function(vm, args, "function", Intrinsic::FunctionPrototype)
    }),
    Native::method("eval", 1, indirect_eval).kept_as(Intrinsic::Eval),
];

static METHODS: [Native; 5] = [
    Native::method("apply", 2, apply),
    Native::method("bind", 1, bind),
    Native::method("call", 1, |vm, args| {
        vm.call(args.this, args.get(0), args.rest(1))
    }),
    Native::method("toString", 0, to_string),
    Native::method("@@hasInstance", 1, has_instance)
        .kept_as(Intrinsic::FunctionPrototypeHasInstance),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(&GLOBALS[0], Intrinsic::FunctionPrototype, &[], &METHODS);
    vm.define_global("Function", constructor);
    let prototype = vm.intrinsic(Intrinsic::FunctionPrototype);
    let has_instance = vm.intrinsic(Intrinsic::FunctionPrototypeHasInstance);
    prototype.put(vm, WellKnown::HasInstance, has_instance, Attributes::FROZEN);
    if let Some(throwers) = vm.realm().value(Intrinsic::ThrowingAccessors) {
        for name in ["arguments", "caller"] {
            prototype.put(
                vm,
                name,
                throwers,
                Attributes::CONFIGURABLE | Attributes::ACCESSOR,
            );
        }
    }
    let eval = GLOBALS[1].instantiate(vm, "");
    vm.define_global("eval", eval);
}

fn indirect_eval(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match args.get(0).as_string() {
        Some(source) => Script::parse_string(vm, source, Goal::IndirectEval)?.run(vm),
        None => Ok(args.get(0)),
    }
}

/// CreateDynamicFunction. `prefix` is the keywords of its kind, such as `async function*`.
pub(crate) fn create_dynamic_function(
    vm: &mut Vm,
    args: &Args<'_>,
    prefix: &str,
    fallback: Intrinsic,
) -> JsResult {
    let (body, parameters) = args.values.split_last().unzip();
    let mut text = StringBuilder::new();
    text.push_str(prefix);
    text.push_str(" anonymous(");
    for (index, parameter) in parameters.unwrap_or_default().iter().enumerate() {
        text.push_str(if index == 0 { "" } else { "," });
        let parameter = parameter.to_js_string(vm)?;
        text.push_string(vm, parameter);
    }
    text.push_str("\n) ");
    let body_start = text.units().to_string().len() as u32;
    text.push_str("{\n");
    if let Some(body) = body {
        let body = body.to_js_string(vm)?;
        text.push_string(vm, body);
    }
    text.push_str("\n}");
    let text = text.finish(vm)?;
    let function = Script::parse_string(vm, text, Goal::DynamicFunction { body_start })?.run(vm)?;
    let prototype = args.prototype_for(vm, fallback)?;
    function
        .to_function(vm)?
        .ordinary_set_prototype_of(vm, Some(prototype));
    Ok(function)
}

/// Gives `action` the result of CreateListFromArrayLike. It is a copy, since the callee may change
/// the original, but a short one is made on the stack.
#[inline]
pub(crate) fn with_arguments(
    vm: &mut Vm,
    array_like: Value,
    action: impl FnOnce(&mut Vm, &[Value]) -> JsResult,
) -> JsResult {
    let Some(object) = array_like.as_object() else {
        return Err(vm.type_error("CreateListFromArrayLike called on non-object"));
    };
    let length = object.length_of_array_like(vm)?;
    let mut buffer = [Value::UNDEFINED; 16];
    let arguments = match buffer.get_mut(..length as usize) {
        Some(slots) => {
            for (index, slot) in (0..).zip(slots.iter_mut()) {
                *slot = crate::array::read(vm, object, index)?;
            }
            &*slots
        }
        None => long_arguments(vm, object, length)?,
    };
    action(vm, arguments)
}

fn long_arguments<'a>(vm: &mut Vm, object: Object, length: u64) -> JsResult<&'a [Value]> {
    vm.check_argument_count(length)?;
    let list = tickscope_vm::List::new(&mut vm.heap);
    for index in 0..length {
        let value = crate::array::read(vm, object, index)?;
        list.push(&mut vm.heap, value);
    }
    Ok(list.as_slice())
}

fn apply(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let function = args.this.to_function(vm)?;
    if args.get(1).is_nullish() {
        return function.call(vm, args.get(0), &[]);
    }
    with_arguments(vm, args.get(1), |vm, arguments| {
        function.call(vm, args.get(0), arguments)
    })
}

fn bind(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(target) = args.this.as_function() else {
        return Err(vm.type_error("Bind must be called on a function"));
    };
    let bound = target.bind(vm, args.get(0), args.rest(1))?;
    let (length, name) = length_and_name(vm, target)?;
    let length = (length - args.rest(1).len() as f64).max(0.0);
    let name = name!("bound ").string(vm).concat(vm, name)?;
    bound.give_length_and_name(vm, Value::number(length), name);
    Ok(bound.into())
}

fn length_and_name(vm: &mut Vm, function: Function) -> JsResult<(f64, JsString)> {
    // Reading the properties would create them, and a prototype with them.
    if function.is_lazy_function() {
        return Ok((function.info().length().into(), function.info().name()));
    }
    let key = name!("length").into_key(vm);
    let mut length = 0.0;
    if function.has_own_property(vm, key)? {
        let value = function.get(vm, key)?;
        if value.is_number() {
            length = value.to_integer(vm)?;
        }
    }
    let name = function.get(vm, name!("name"))?.as_string();
    Ok((length, name.unwrap_or(vm.empty_string())))
}

/// A built-in's name, unless it has none or one such as `$&` that the syntax does not allow.
fn native_name(function: Function) -> String {
    let name = function.info().name().to_string();
    let is_allowed = |character: char| character.is_alphanumeric() || " $_.[]".contains(character);
    if function.bound_target().is_some() || !name.chars().all(is_allowed) {
        return String::new();
    }
    name
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(function) = args.this.as_function() else {
        return Err(vm.type_error("Function.prototype.toString requires that 'this' be a Function"));
    };
    let info = function.info();
    let Some(script) = info.script() else {
        let text = format!("function {}() {{ [native code] }}", native_name(function));
        return Ok(vm.string(&text).into());
    };
    let data = script.data(vm);
    let piece = |start: u32, end: u32| {
        data.source
            .text
            .get(start as usize..end as usize)
            .unwrap_or("")
    };
    let mut text = StringBuilder::new();
    let mut start = info.start();
    for &(position, unit) in &data.source.lone_surrogates {
        if (start..info.end()).contains(&position) {
            text.push_str(piece(start, position));
            text.push_unit(unit);
            start = position + char::REPLACEMENT_CHARACTER.len_utf8() as u32;
        }
    }
    text.push_str(piece(start, info.end()));
    text.finish(vm).map(Value::from)
}

fn has_instance(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match args.this.as_function() {
        Some(function) => function
            .ordinary_has_instance(vm, args.get(0))
            .map(Value::from),
        None => Ok(Value::FALSE),
    }
}
