//! Joins the engine's ES modules to `js/internal/modules/esm.js`. A module is no JavaScript value,
//! so that file knows each by its place in a list.

use tickscope_vm::{
    Args, JsResult, JsString, List, Module, ModuleLoader, Object, Script, Value, Vm, name,
};

use crate::natives::{Arguments, ToValue};
use crate::state::{call_hook, state};

pub(super) struct Loader;

impl ModuleLoader for Loader {
    fn load(
        &self,
        vm: &mut Vm,
        referrer: Option<Value>,
        specifier: &str,
        attributes: &[(String, String)],
    ) -> JsResult<Module> {
        let referrer = referrer.map_or(Value::UNDEFINED, |owner| {
            owner.cast().map_or(owner, Module::host_data)
        });
        let kind = attributes
            .iter()
            .find(|(key, _)| key == "type")
            .map(|(_, kind)| kind.as_str());
        let arguments = [specifier.to_value(vm)?, referrer, kind.to_value(vm)?];
        let number = call_hook(vm, name!("importModule"), &arguments)?;
        numbered(vm, number.as_number().unwrap_or(f64::INFINITY))
    }

    fn initialize_import_meta(&self, vm: &mut Vm, module: Module, meta: Object) -> JsResult<()> {
        call_hook(
            vm,
            name!("fillImportMeta"),
            &[meta.into(), module.host_data()],
        )
        .map(drop)
    }

    fn enter_body(&self, vm: &mut Vm, module: Module) {
        state(vm).ledger.enter(module.script().map(Script::serial));
    }

    fn leave_body(&self, vm: &mut Vm) {
        state(vm).ledger.leave();
    }
}

fn modules(vm: &mut Vm) -> JsResult<List> {
    if let Some(list) = vm.stash().get(vm, name!("hostModules"))?.cast() {
        return Ok(list);
    }
    let list = List::new(&mut vm.heap);
    vm.stash().set(vm, name!("hostModules"), list)?;
    Ok(list)
}

fn register(vm: &mut Vm, module: Module) -> JsResult {
    let list = modules(vm)?;
    list.push(&mut vm.heap, module.into());
    Ok((list.len() - 1).into())
}

fn numbered(vm: &mut Vm, number: f64) -> JsResult<Module> {
    let module = modules(vm)?.get(number as usize).and_then(Value::cast);
    module.ok_or_else(|| vm.type_error("No module has this number"))
}

/// Makes a module of a script, and gives it a number.
pub(super) fn register_script(vm: &mut Vm, script: Script) -> JsResult<(Module, Value)> {
    let module = Module::from_script(vm, script);
    module.set_host_data(script.data(vm).url.as_str().to_value(vm)?);
    Ok((module, register(vm, module)?))
}

/// Takes the names of the exports, and a function that gives an object with their values.
pub(super) fn synthetic_module(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let given = args.get(0).to_object(vm)?.list_from_array_like(vm)?;
    let names = List::<JsString>::new(&mut vm.heap);
    for name in given.iter().filter_map(Value::as_string) {
        names.push(&mut vm.heap, name);
    }
    let module = Module::synthetic(vm, names.as_slice(), args.get(1).as_function());
    register(vm, module)
}

/// Gives the namespace, or undefined if the module would have to be awaited.
pub(super) fn evaluate_module(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let namespace = numbered(vm, args.number(0))?.evaluate_now(vm)?;
    Ok(namespace.map_or(Value::UNDEFINED, Value::from))
}
