//! Running JavaScript, and being called by it.

use std::rc::Rc;

use tickscope_vm::{Args, JsResult, List, Native, Vm};

use crate::{Error, Value};

/// An engine while it may run JavaScript; see [`Engine::run`](crate::Engine::run).
pub struct Context<'a> {
    pub(crate) vm: &'a mut Vm,
}

type RustFunction = dyn Fn(&mut Context<'_>, &[Value]) -> Result<Value, Error>;

/// They live as long as the engine. A closure of `CALL_RUST` captures an index into them.
#[derive(Default)]
struct RustFunctions(Vec<Rc<RustFunction>>);

static CALL_RUST: Native = Native::method("Rust function", 0, call_rust);

fn call_rust(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let index = args.callee.capture(vm, 0).to_length(vm)? as usize;
    let function = vm.extension::<RustFunctions>().0[index].clone();
    let arguments: Vec<Value> = args
        .values
        .iter()
        .map(|&value| Value::export(vm, value))
        .collect();
    let result = function(&mut Context { vm }, &arguments);
    if vm.termination().is_some() {
        return Err(tickscope_vm::Thrown);
    }
    result
        .and_then(|value| value.import(vm))
        .map_err(|error| error.throw(vm))
}

impl Context<'_> {
    fn finish(&mut self, result: JsResult) -> Result<Value, Error> {
        match result {
            Ok(value) => Ok(Value::export(self.vm, value)),
            Err(thrown) => Err(Error::pending(self.vm, thrown)),
        }
    }

    /// Runs a classic script, and gives its last value. `name` appears in stacks and profiles.
    pub fn evaluate(&mut self, name: &str, source: &str) -> Result<Value, Error> {
        let result = self.vm.evaluate(name, source);
        self.finish(result)
    }

    /// The global object.
    pub fn global(&mut self) -> Value {
        Value::export(self.vm, self.vm.global().into())
    }

    /// `object[key]`
    pub fn get(&mut self, object: &Value, key: &str) -> Result<Value, Error> {
        let result = object.import(self.vm)?.get(self.vm, key);
        self.finish(result)
    }

    /// `object[key] = value`, as strict code does it.
    pub fn set(&mut self, object: &Value, key: &str, value: &Value) -> Result<(), Error> {
        let (object, value) = (object.import(self.vm)?, value.import(self.vm)?);
        let result = object
            .to_object(self.vm)
            .and_then(|object| object.set(self.vm, key, value));
        result.map_err(|thrown| Error::pending(self.vm, thrown))
    }

    /// `function.call(this, ...arguments)`
    pub fn call(
        &mut self,
        function: &Value,
        this: &Value,
        arguments: &[Value],
    ) -> Result<Value, Error> {
        let values = List::new(&mut self.vm.heap);
        for argument in arguments {
            let value = argument.import(self.vm)?;
            values.push(&mut self.vm.heap, value);
        }
        let (function, this) = (function.import(self.vm)?, this.import(self.vm)?);
        let result = self.vm.call(function, this, values.as_slice());
        self.finish(result)
    }

    /// A function that scripts can call. An engine that still holds one cannot be saved.
    pub fn function(
        &mut self,
        function: impl Fn(&mut Context<'_>, &[Value]) -> Result<Value, Error> + 'static,
    ) -> Value {
        let functions = &mut self.vm.extension::<RustFunctions>().0;
        let index = functions.len();
        functions.push(Rc::new(function));
        let closure = CALL_RUST.closure(self.vm, &[index.into()]);
        Value::export(self.vm, closure.into())
    }
}
