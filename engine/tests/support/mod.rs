//! The small host that our test scripts and test262 run in: `print`, `$262` and imports by path.

mod start;

use std::path::Path;
use std::rc::Rc;

use tickscope_builtins::PrintCapture;
use tickscope_bytecode::{Goal, SourceInput};
use tickscope_engine::vm::{
    Attributes, JsResult, Module, ModuleLoader, Object, PromiseState, Script, Thrown, Value, Vm,
};
use tickscope_engine::{Engine, Options};

pub(crate) use start::Start;

/// Enough for the engine's own limit on recursion.
pub(crate) const THREAD_STACK: usize = 64 << 20;

pub(crate) fn boot(start: Start, options: Options) -> Engine {
    let mut engine = start.engine(options);
    engine.vm().set_module_loader(Rc::new(Files));
    engine
}

/// Runs `action`, and returns its result with what it printed.
pub(crate) fn capturing<T>(vm: &mut Vm, action: impl FnOnce(&mut Vm) -> T) -> (T, String) {
    vm.extension::<PrintCapture>().0 = Some(String::new());
    let result = action(vm);
    (
        result,
        vm.extension::<PrintCapture>().0.take().unwrap_or_default(),
    )
}

/// Runs a file, as a module if its extension says so, and then its jobs.
pub(crate) fn run_file(vm: &mut Vm, path: &Path) -> JsResult<()> {
    if path
        .extension()
        .is_some_and(|extension| extension == "mjs" || extension == "mts")
    {
        let module = load_module(vm, path, None)?;
        return run_module(vm, module);
    }
    let text = read(vm, path)?;
    parse(vm, path, &text, Goal::Script)?.run(vm)?;
    vm.run_jobs()
}

pub(crate) fn run_module(vm: &mut Vm, module: Module) -> JsResult<()> {
    let evaluation = module.evaluate(vm)?;
    vm.run_jobs()?;
    match evaluation.state() {
        PromiseState::Rejected => Err(vm.throw(evaluation.result())),
        PromiseState::Pending => Err(vm.error("A top-level await never settled")),
        PromiseState::Fulfilled => Ok(()),
    }
}

/// The `stack` of the pending exception, or else its text.
pub(crate) fn describe_exception(vm: &mut Vm, thrown: Thrown) -> String {
    let described = vm.catch(thrown).and_then(|error| {
        let stack = if error.is_object() {
            error.get(vm, "stack")?
        } else {
            error
        };
        (if stack.is_undefined() { error } else { stack }).to_js_string(vm)
    });
    described.map_or_else(
        |_| format!("no text (termination: {:?})", vm.take_termination()),
        |text| text.to_string(),
    )
}

fn read(vm: &mut Vm, path: &Path) -> JsResult<String> {
    std::fs::read_to_string(path).map_err(|error| vm.error(format!("{}: {error}", path.display())))
}

pub(crate) fn parse(vm: &mut Vm, path: &Path, text: &str, goal: Goal) -> JsResult<Script> {
    let mut source = SourceInput::javascript(text, goal);
    source.typescript = path
        .extension()
        .is_some_and(|extension| extension == "ts" || extension == "mts");
    let url = path.to_string_lossy();
    let script = Script::parse(vm, &url, source).map_err(|error| vm.throw_compile_error(&error))?;
    script.set_owner(Some(vm.string(&url).into()));
    Ok(script)
}

/// The module of a file. `kind` is the `type` attribute of its import.
pub(crate) fn load_module(vm: &mut Vm, path: &Path, kind: Option<&str>) -> JsResult<Module> {
    let key = format!(
        "{kind:?} {}",
        path.canonicalize()
            .unwrap_or_else(|_| path.to_owned())
            .display()
    );
    if let Some(module) = vm.stash().get(vm, &*key)?.cast() {
        return Ok(module);
    }
    let text = read(vm, path)?;
    let module = match kind {
        None => {
            parse(vm, path, &text, Goal::Module).map(|script| Module::from_script(vm, script))?
        }
        Some("text") => {
            let text = vm.string(&text);
            Module::with_default(vm, text.into())
        }
        Some("json") => {
            let text = vm.string(&text);
            let value = vm
                .global()
                .get(vm, "JSON")?
                .invoke(vm, "parse", &[text.into()])?;
            Module::with_default(vm, value)
        }
        Some(other) => return Err(vm.type_error(format!("Unknown type of module '{other}'"))),
    };
    module.set_host_data(vm.string(&path.to_string_lossy()).into());
    vm.stash().put(vm, &*key, module, Attributes::DEFAULT);
    Ok(module)
}

struct Files;

impl ModuleLoader for Files {
    fn load(
        &self,
        vm: &mut Vm,
        referrer: Option<Value>,
        specifier: &str,
        attributes: &[(String, String)],
    ) -> JsResult<Module> {
        let kind = attributes
            .iter()
            .find(|(key, _)| key == "type")
            .map(|(_, value)| value.as_str());
        let referrer = referrer
            .and_then(Value::as_string)
            .or_else(|| referrer?.cast::<Module>()?.host_data().as_string());
        let referrer = referrer.map(|path| path.to_string()).unwrap_or_default();
        load_module(vm, &Path::new(&referrer).with_file_name(specifier), kind)
    }

    fn initialize_import_meta(&self, _: &mut Vm, _: Module, _: Object) -> JsResult<()> {
        Ok(())
    }
}
