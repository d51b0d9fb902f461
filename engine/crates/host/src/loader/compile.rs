//! Turns a file into a script, through the code cache where that can be done.

use std::fmt::Write;
use std::path::Path;
use std::rc::Rc;
use std::time::Instant;

use tickscope_bytecode::{
    CompileError, CompiledScript, Constant, FunctionHeader, Goal, SourceInput,
};
use tickscope_events::{CacheOutcome, ModuleLoaded, VmState};
use tickscope_vm::{Intrinsic, JsResult, Script, ScriptData, Thrown, Vm, name};

use super::code_frame::code_frame;
use super::{InputType, resolve, source};
use crate::cache::{Key, Miss};
use crate::natives::{ToValue, file_url, print_error};
use crate::state::state;

pub(super) struct Request<'a> {
    pub(super) path: &'a Path,
    /// Ends the URL of an ES module.
    pub(super) query: &'a str,
    pub(super) importer: Option<String>,
    /// In place of the file's contents. Such text is not cached.
    pub(super) text: Option<String>,
    /// In place of Node's rules.
    pub(super) input_type: Option<InputType>,
}

pub(super) fn compile(vm: &mut Vm, request: Request<'_>) -> JsResult<Script> {
    // This is no part of the importer's time.
    state(vm).ledger.enter(None);
    let previous = vm.shared.enter_state(VmState::Parser);
    let script = read_and_compile(vm, request);
    vm.shared.enter_state(previous);
    state(vm).ledger.leave();
    script
}

fn read_and_compile(vm: &mut Vm, request: Request<'_>) -> JsResult<Script> {
    let Request {
        path,
        query,
        importer,
        text,
        input_type,
    } = request;
    let start = Instant::now();
    let input_type = match input_type {
        None => state(vm)
            .resolver
            .input_type(path)
            .map_err(|message| vm.error(message))?,
        given => given,
    };
    let cache = state(vm)
        .settings
        .code_cache
        .clone()
        .filter(|_| text.is_none());
    let mut source = SourceInput {
        typescript: resolve::is_typescript(path),
        ..SourceInput::javascript(
            text.map_or_else(|| source::read_or_throw(vm, path), Ok)?,
            input_type.map_or(Goal::CommonJs, InputType::goal),
        )
    };
    let mut costs = ModuleLoaded {
        parent_url: importer,
        read: Some(start.elapsed()),
        source_bytes: Some(source.text.len() as u64),
        ..ModuleLoaded::default()
    };

    let start = Instant::now();
    let key = cache.as_ref().map(|_| Key::new(path, input_type, &source));
    let cached = cache
        .zip(key)
        .map(|(cache, key)| cache.load(key, &mut source, vm.compiler()));
    let compiled: Rc<dyn CompiledScript> = match cached {
        Some(Ok(saved)) => {
            costs.cache = Some(CacheOutcome::Consumed);
            costs.deserialize = Some(start.elapsed());
            Rc::new(saved)
        }
        missed => {
            costs.cache = Some(match missed {
                Some(Err(Miss::Rejected(reason))) => CacheOutcome::Rejected(reason.to_owned()),
                Some(_) => CacheOutcome::Produced,
                None => CacheOutcome::Disabled,
            });
            let parsed = parse(vm, &mut source, input_type.is_none());
            costs.parse = Some(start.elapsed());
            parsed.map_err(|error| throw_with_frame(vm, path, &source.text, &error))?
        }
    };

    costs.url = match source.goal {
        Goal::Module => file_url(path) + query,
        _ => path.display().to_string(),
    };
    print_stages(vm, &costs.url, &source, &*compiled)?;
    let load = state(vm).ledger.open(path, key, compiled, costs);
    let script = Script::from_data(vm, ScriptData::new(&load.url(), source, load.clone()));
    script.set_owner(Some(path.to_string_lossy().to_value(vm)?));
    let data = script.data(vm);
    state(vm).ledger.add(script.serial(), load, data);
    Ok(script)
}

/// A file that may be either is an ES module if it cannot be CommonJS.
fn parse(
    vm: &Vm,
    source: &mut SourceInput,
    may_be_module: bool,
) -> Result<Rc<dyn CompiledScript>, CompileError> {
    let compiler = vm.compiler();
    let first = match compiler.compile(source) {
        Err(error @ CompileError::Syntax { .. }) if may_be_module => error,
        settled => return settled,
    };
    source.goal = Goal::Module;
    // The reading that gets further is the one that was meant.
    compiler.compile(source).map_err(|second| {
        if position(&second) > position(&first) {
            second
        } else {
            first
        }
    })
}

fn position(error: &CompileError) -> usize {
    let (CompileError::Syntax { position, .. } | CompileError::Limit { position, .. }) = *error;
    position as usize
}

/// As in Node, the error's stack starts with the place in the source.
fn throw_with_frame(vm: &mut Vm, path: &Path, text: &str, error: &CompileError) -> Thrown {
    let prototype = match error {
        CompileError::Syntax { .. } => Intrinsic::SyntaxErrorPrototype,
        CompileError::Limit { .. } => Intrinsic::RangeErrorPrototype,
    };
    let object = vm.new_error(prototype, &error.to_string());
    let frame = code_frame(&path.to_string_lossy(), text, position(error));
    let described = object.get(vm, name!("stack")).and_then(|stack| {
        let stack = format!("{frame}\n{}", stack.to_js_string(vm)?).to_value(vm)?;
        object.set(vm, name!("stack"), stack)
    });
    described.err().unwrap_or_else(|| vm.throw(object))
}

fn print_stages(
    vm: &mut Vm,
    url: &str,
    source: &SourceInput,
    compiled: &dyn CompiledScript,
) -> JsResult<()> {
    if state(vm).settings.print_ast {
        let tree = tickscope_compiler::print_ast(source)
            .map_err(|error| vm.throw_compile_error(&error))?;
        print_error(vm, &format!("[syntax tree of {url}]\n{tree}"))?;
    }
    if state(vm).settings.print_bytecode {
        let listing = listing(url, compiled).map_err(|error| vm.throw_compile_error(&error))?;
        print_error(vm, listing.trim_end())?;
    }
    Ok(())
}

/// The bytecode of every function, outermost first.
fn listing(url: &str, compiled: &dyn CompiledScript) -> Result<String, CompileError> {
    let mut text = String::new();
    let mut pending = vec![compiled.header().top_level.clone()];
    while let Some(FunctionHeader {
        id,
        name,
        inferred_name,
        ..
    }) = pending.pop()
    {
        let template = compiled.function(id)?;
        let name = inferred_name.unwrap_or(name).to_string();
        let unnamed = if text.is_empty() {
            "(top level)"
        } else {
            "(anonymous)"
        };
        let name = if name.is_empty() { unnamed } else { &name };
        let _ = writeln!(
            text,
            "[bytecode of {name} in {url}]\n{}",
            tickscope_bytecode::disassemble(&template)
        );
        pending.extend(template.constants.into_iter().rev().filter_map(
            |constant| match constant {
                Constant::Closure(closure) => Some(closure.header),
                _ => None,
            },
        ));
    }
    Ok(text)
}
