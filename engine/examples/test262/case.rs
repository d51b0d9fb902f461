//! Runs one test, as the suite's `INTERPRETING.md` says.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use tickscope_bytecode::Goal;
use tickscope_engine::vm::{JsResult, Script, ScriptData, Thrown, Vm};

use crate::metadata::Metadata;
use crate::{Arguments, agent, support};

#[derive(PartialEq, Eq)]
pub(crate) enum Outcome {
    Passed,
    OutOfScope,
    Failed(String),
}

pub(crate) struct Runner<'a> {
    suite: &'a Path,
    arguments: &'a Arguments,
    /// The harness files that have been parsed.
    harness: HashMap<String, Rc<ScriptData>>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(suite: &'a Path, arguments: &'a Arguments) -> Self {
        Self {
            suite,
            arguments,
            harness: HashMap::new(),
        }
    }

    pub(crate) fn run(&mut self, name: &str) -> std::io::Result<Outcome> {
        let path = self.suite.join("test").join(name);
        let source = std::fs::read_to_string(&path)?;
        let metadata = Metadata::of(&source);
        // The two flags are alternatives, and this host's main thread can block.
        if metadata.is_out_of_scope() || metadata.has_flag("CanBlockIsFalse") {
            return Ok(Outcome::OutOfScope);
        }
        // Some would pass by chance, when optimised frames are small enough for the stack.
        if metadata
            .list("features")
            .any(|it| it == "tail-call-optimization")
        {
            return Ok(Outcome::Failed(
                "calls in tail position keep their frames".to_owned(),
            ));
        }
        let as_written = !metadata.has_flag("onlyStrict");
        let has_strict_mode = !["noStrict", "raw", "module"]
            .iter()
            .any(|flag| metadata.has_flag(flag));
        let strict = has_strict_mode && !(as_written && self.arguments.quick);
        for (_, prefix, note) in [(as_written, "", ""), (strict, "'use strict';", "(strict) ")]
            .into_iter()
            .filter(|mode| mode.0)
        {
            if let Err(reason) = self.run_once(&path, &format!("{prefix}{source}"), &metadata) {
                return Ok(Outcome::Failed(format!("{note}{reason}")));
            }
        }
        Ok(Outcome::Passed)
    }

    fn run_once(
        &mut self,
        path: &Path,
        source: &str,
        metadata: &Metadata<'_>,
    ) -> Result<(), String> {
        let mut engine = support::boot(self.arguments.start, self.arguments.engine_options());
        let vm = engine.vm();
        let mut phase = "parse";
        let (result, printed) = support::capturing(vm, |vm| {
            if metadata.has_flag("module") {
                let module = support::load_module(vm, path, None)?;
                phase = "later";
                self.load_harness(vm, metadata)?;
                return support::run_module(vm, module);
            }
            let script = support::parse(vm, path, source, Goal::Script)?;
            phase = "later";
            self.load_harness(vm, metadata)?;
            script.run(vm)?;
            agent::run_event_loop(vm)
        });
        let verdict = match (result, metadata.negative("type")) {
            (Ok(()), Some(expected)) => Err(format!("no {expected} was thrown")),
            (Ok(()), None)
                if metadata.has_flag("async") && !printed.contains("Test262:AsyncTestComplete") =>
            {
                Err(format!("did not complete: {printed}"))
            }
            (Ok(()), None) if printed.contains("Test262:AsyncTestFailure") => Err(printed),
            (Ok(()), None) => Ok(()),
            (Err(thrown), None) => Err(support::describe_exception(vm, thrown)),
            (Err(thrown), Some(expected)) => {
                let name = constructor_name(vm, thrown).unwrap_or_default();
                let is_in_phase =
                    (phase == "parse") == (metadata.negative("phase") == Some("parse"));
                (name == expected && is_in_phase)
                    .then_some(())
                    .ok_or(format!(
                        "expected {expected}, but {name} was thrown in phase {phase}"
                    ))
            }
        };
        // Agents are threads of this runner, which no snapshot can hold.
        if uses_agents(metadata) {
            return verdict;
        }
        verdict.and_then(|()| self.arguments.start.finish(engine))
    }

    fn load_harness(&mut self, vm: &mut Vm, metadata: &Metadata<'_>) -> JsResult<()> {
        if metadata.has_flag("raw") {
            return Ok(());
        }
        if uses_agents(metadata) {
            agent::install(vm)?;
        }
        let done = metadata.has_flag("async").then_some("doneprintHandle.js");
        for name in ["assert.js", "sta.js"]
            .into_iter()
            .chain(done)
            .chain(metadata.list("includes"))
        {
            let script = match self.harness.get(name) {
                Some(known) => Script::from_data(
                    vm,
                    ScriptData::new(name, known.source.clone(), known.compiled.clone()),
                ),
                None => {
                    let text = std::fs::read_to_string(self.suite.join("harness").join(name));
                    let text = text.map_err(|error| vm.error(format!("{name}: {error}")))?;
                    let script = support::parse(vm, Path::new(name), &text, Goal::Script)?;
                    self.harness.insert(name.to_owned(), script.data(vm));
                    script
                }
            };
            script.run(vm)?;
        }
        Ok(())
    }
}

fn constructor_name(vm: &mut Vm, thrown: Thrown) -> JsResult<String> {
    let name = vm.catch(thrown)?.get(vm, "constructor")?.get(vm, "name")?;
    Ok(name.to_js_string(vm)?.to_string())
}

fn uses_agents(metadata: &Metadata<'_>) -> bool {
    metadata
        .list("includes")
        .any(|name| name == "atomicsHelper.js")
}
