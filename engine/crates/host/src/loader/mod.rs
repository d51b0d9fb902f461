//! The program's own files: finding, compiling and starting them. Which file is which module is
//! decided in `js/internal/modules/`.

mod code_frame;
mod compile;
mod esm;
mod ledger;
mod resolve;
mod source;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use tickscope_bytecode::Goal;
use tickscope_vm::{Args, JsResult, Module, Native, Script, Value, Vm, name};

use compile::Request;
pub(crate) use ledger::Ledger;
pub(crate) use resolve::Resolver;
pub use source::InputType;

use crate::natives::{Arguments, ToValue};
use crate::state::{call_hook, state};
use crate::{Error, Main};

pub(crate) static NATIVES: &[Native] = &[
    Native::method("resolveModule", 4, resolve::resolve_module),
    Native::method("compileFile", 4, compile_file),
    Native::method("readSource", 1, |vm, args| {
        let path = args.text(vm, 0)?;
        source::read_or_throw(vm, path.as_ref())?.to_value(vm)
    }),
    Native::method("enterModule", 1, |vm, args| {
        let script = args.get(0).to_function(vm)?.info().script();
        state(vm).ledger.enter(script.map(Script::serial));
        Ok(Value::UNDEFINED)
    }),
    Native::method("leaveModule", 0, |vm, _| {
        state(vm).ledger.leave();
        Ok(Value::UNDEFINED)
    }),
    Native::method("syntheticModule", 2, esm::synthetic_module),
    Native::method("evaluateModule", 1, esm::evaluate_module),
];

/// The main code, ready to be run by the event loop.
pub(crate) enum Started {
    Script(Script),
    /// The call of a CommonJS module's function.
    Task(Value),
    Module(Module),
}

pub(crate) fn attach(vm: &mut Vm) {
    vm.set_module_loader(Rc::new(esm::Loader));
}

/// A main script that cannot be read is tickscope's own error, and not the program's.
pub(crate) fn locate_main(path: &Path) -> Result<PathBuf, Error> {
    let located = std::fs::File::open(path).and_then(|file| match file.metadata()?.is_dir() {
        true => Err(std::io::ErrorKind::IsADirectory.into()),
        false => path.canonicalize(),
    });
    located.map_err(|cause| Error::Unreadable {
        path: path.to_owned(),
        cause,
    })
}

pub(crate) fn start_main(vm: &mut Vm) -> JsResult<Started> {
    let state_now = state(vm);
    let text = match &state_now.settings.main {
        Main::Code(code) => Some(code.as_str().into()),
        Main::File(_) | Main::Resume => None,
    };
    let evaluated = || std::env::current_dir().unwrap_or_default().join("[eval]");
    let path = state_now.main_file.clone().unwrap_or_else(evaluated);
    let input_type = state_now.settings.input_type;
    let request = Request {
        path: &path,
        query: "",
        importer: None,
        text,
        input_type,
    };
    let script = compile::compile(vm, request)?;
    let filename = path.to_value(vm)?;
    let started = match script.data(vm).source.goal {
        Goal::Module => {
            let (module, number) = esm::register_script(vm, script)?;
            call_hook(vm, name!("runMain"), &[filename, number])?;
            return Ok(Started::Module(module));
        }
        Goal::CommonJs => {
            let function = script.instantiate(vm, &[])?;
            Started::Task(call_hook(
                vm,
                name!("runMain"),
                &[filename, function.into()],
            )?)
        }
        _ => Started::Script(script),
    };
    state(vm).ledger.enter(Some(script.serial()));
    Ok(started)
}

/// Takes a path, its importer, its URL's query and perhaps its text. Gives a CommonJS module's
/// function, or an ES module's number.
fn compile_file(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (path, query) = (args.text(vm, 0)?, args.text(vm, 2)?);
    let text = args.optional_text(3);
    let request = Request {
        path: path.as_ref(),
        query: &query,
        importer: args.optional_text(1),
        text,
        input_type: None,
    };
    let script = compile::compile(vm, request)?;
    match script.data(vm).source.goal {
        Goal::Module => Ok(esm::register_script(vm, script)?.1),
        _ => script.instantiate(vm, &[]).map(Value::from),
    }
}

/// Saves what the run has compiled, and reports what each module cost.
pub(crate) fn finish(vm: &mut Vm) {
    let ledger = std::mem::take(&mut state(vm).ledger);
    let cache = state(vm).settings.code_cache.take();
    ledger.close(vm, cache.as_ref());
}
