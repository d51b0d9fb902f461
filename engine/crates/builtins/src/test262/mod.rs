//! `$262` and `print`, which the ECMAScript conformance suite asks of its host.

use std::io::Write;

use tickscope_bytecode::Goal;
use tickscope_vm::{
    Args, ArrayBuffer, Attributes, Family, JsResult, Native, Object, Realm, Script, Value, Vm,
};

/// Not among the standard families; an embedder adds it.
pub static TEST262: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&METHODS, &PRINT]
}

/// A VM extension. While it holds a string, `print` appends there in place of standard output.
#[derive(Default)]
pub struct PrintCapture(pub Option<String>);

static METHODS: [Native; 4] = [
    Native::method("createRealm", 0, |vm, _| {
        Realm::new(vm).global().get(vm, "$262")
    }),
    Native::method("detachArrayBuffer", 1, detach_array_buffer),
    Native::method("evalScript", 1, eval_script),
    Native::method("gc", 0, collect_garbage),
];

static PRINT: [Native; 1] = [Native::method("print", 1, print)];

fn install(vm: &mut Vm) {
    let host = Object::new(vm);
    host.define_natives(vm, "$262", &METHODS);
    host.put(vm, "global", vm.global(), Attributes::HIDDEN);
    vm.define_global("$262", host);
    vm.global().define_natives(vm, "", &PRINT);
}

fn detach_array_buffer(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(buffer) = args
        .get(0)
        .cast::<ArrayBuffer>()
        .filter(|buffer| !buffer.is_shared())
    else {
        return Err(vm.type_error(format!("{:?} is not an ArrayBuffer", args.get(0))));
    };
    buffer.detach();
    Ok(Value::NULL)
}

fn eval_script(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let source = args.get(0).to_js_string(vm)?;
    Script::parse_string(vm, source, Goal::Script)?.run(vm)
}

fn collect_garbage(vm: &mut Vm, _: &Args<'_>) -> JsResult {
    vm.collect_garbage();
    Ok(Value::UNDEFINED)
}

fn print(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let words = args
        .values
        .iter()
        .map(|value| Ok(value.to_js_string(vm)?.to_string()));
    let line = words.collect::<JsResult<Vec<_>>>()?.join(" ") + "\n";
    match &mut vm.extension::<PrintCapture>().0 {
        Some(captured) => captured.push_str(&line),
        None => std::io::stdout()
            .write_all(line.as_bytes())
            .map_err(|error| vm.error(error.to_string()))?,
    }
    Ok(Value::UNDEFINED)
}
