//! The host's JavaScript modules, and the private `require` that loads them.

use std::rc::Rc;

use tickscope_bytecode::{CompileError, Compiler, Goal, SourceInput, SourceText};
use tickscope_vm::snapshot::{Blob, SavedCode};
use tickscope_vm::{Args, JsResult, Native, Object, Script, ScriptData, Value, Vm, name};

use crate::state::state;
use crate::{Error, natives};

macro_rules! modules {
    ($($name:literal,)*) => {
        [$(($name, include_str!(concat!("../js/", $name, ".js")))),*]
    };
}

static MODULES: &[(&str, &str)] = &modules![
    "assert",
    "async_hooks",
    "buffer",
    "console",
    "crypto",
    "diagnostics_channel",
    "events",
    "fs",
    "fs/promises",
    "internal/assertion_error",
    "internal/blob",
    "internal/boot",
    "internal/buffer/encodings",
    "internal/buffer/numbers",
    "internal/clone",
    "internal/compare",
    "internal/errors",
    "internal/fs/operations",
    "internal/fs/stats",
    "internal/fs/streams",
    "internal/fs/trees",
    "internal/inspect/format",
    "internal/inspect/index",
    "internal/inspect/layout",
    "internal/inspect/outline",
    "internal/inspect/primitives",
    "internal/inspect/style",
    "internal/lazy",
    "internal/loop",
    "internal/messages",
    "internal/modules/builtins",
    "internal/modules/commonjs",
    "internal/modules/esm",
    "internal/modules/export_names",
    "internal/modules/missing",
    "internal/parse_args",
    "internal/process",
    "internal/random",
    "internal/snapshot",
    "internal/stdin",
    "internal/stdio",
    "internal/streams/duplex",
    "internal/streams/finished",
    "internal/streams/iteration",
    "internal/streams/lifecycle",
    "internal/streams/pipe",
    "internal/streams/pipeline",
    "internal/streams/readable",
    "internal/streams/writable",
    "internal/table",
    "internal/text",
    "internal/uncaught",
    "internal/url",
    "internal/web_crypto",
    "internal/web_events",
    "internal/web_streams/index",
    "internal/web_streams/readable",
    "internal/web_streams/transform",
    "internal/web_streams/writable",
    "module",
    "os",
    "path",
    "perf_hooks",
    "process",
    "querystring",
    "readline",
    "readline/promises",
    "stream",
    "stream/consumers",
    "stream/promises",
    "string_decoder",
    "timers",
    "timers/promises",
    "tty",
    "url",
    "util",
    "util/types",
    "v8",
    "vm",
    "zlib",
];

/// What [`compile_embedded`] gave. Where it is empty, modules are parsed when they are loaded.
pub type HostCode = &'static [&'static [u8]];

pub(crate) static REQUIRE: [Native; 1] = [Native::method("require", 1, require)];

/// Compiles every function of every module.
pub fn compile_embedded(compiler: &dyn Compiler) -> Result<Vec<Vec<u8>>, Error> {
    let compile = |text| -> Result<_, CompileError> {
        SavedCode::encode_whole(&*compiler.compile(&SourceInput::javascript(text, Goal::CommonJs))?)
    };
    let compiled = MODULES.iter().map(|&(name, text)| {
        compile(text).map_err(|error| Error::Broken(format!("{name}.js: {error:?}")))
    });
    compiled.collect()
}

/// Defines the host's globals in a VM that has [`FAMILY`](crate::FAMILY).
pub fn install(vm: &mut Vm, code: HostCode) -> Result<(), Error> {
    state(vm).settings.host_code = code;
    let outcome = vm.attempt(|vm| {
        let (loaded, natives_module) = (Object::with_prototype(vm, None), Object::new(vm));
        let natives = natives::instantiate(vm);
        natives_module.set(vm, name!("exports"), natives)?;
        loaded.set(vm, "internal/native", natives_module)?;
        let require = REQUIRE[0].closure(vm, &[loaded.into()]);
        let boot = vm.string("internal/boot");
        let hooks = require.call(vm, Value::UNDEFINED, &[boot.into()])?;
        vm.stash().set(vm, name!("hostHooks"), hooks)
    });
    match outcome {
        Ok(Ok(())) => Ok(()),
        Ok(Err(error)) => Err(Error::Broken(crate::event_loop::plain_description(
            vm, error,
        ))),
        Err(_) => Err(Error::Broken("it was terminated".to_owned())),
    }
}

fn require(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let loaded = args.callee.capture(vm, 0).to_object(vm)?;
    let name = args.get(0).to_js_string(vm)?;
    if let Some(module) = loaded.get(vm, name)?.as_object() {
        return module.get(vm, name!("exports"));
    }
    let function = script(vm, &name.to_string())?.instantiate(vm, &[])?;
    let (module, exports) = (Object::new(vm), Object::new(vm));
    module.create_data_property(vm, name!("exports"), exports)?;
    loaded.set(vm, name, module)?;
    let arguments = [exports.into(), args.callee.into(), module.into()];
    // A stack overflow can strike here, and must not leave half a module behind.
    if let Err(error) = vm.attempt(|vm| function.call(vm, exports.into(), &arguments))? {
        loaded.delete(vm, name)?;
        return Err(vm.throw(error));
    }
    module.get(vm, name!("exports"))
}

fn script(vm: &mut Vm, name: &str) -> JsResult<Script> {
    let Some(index) = MODULES.iter().position(|module| module.0 == name) else {
        return Err(vm.error(format!("The host has no module {name}")));
    };
    let url = format!("node:{name}");
    let source = SourceInput::javascript(SourceText::new(MODULES[index].1), Goal::CommonJs);
    let bytes = state(vm).settings.host_code.get(index);
    let saved = bytes.and_then(|bytes| SavedCode::open(Blob::new(*bytes), &source, vm.compiler()));
    let script = match saved {
        Some(saved) => Script::from_data(vm, ScriptData::new(&url, source, Rc::new(saved))),
        None => Script::parse(vm, &url, source).map_err(|error| vm.throw_compile_error(&error))?,
    };
    script.set_is_host(true);
    Ok(script)
}
