//! The ways in which an engine can come by its heap and its bytecode. Scripts must not notice.

use std::cell::OnceCell;
use std::rc::Rc;

use tickscope_builtins::{FAMILIES, TEST262};
use tickscope_bytecode::{CompileError, CompiledScript, Compiler, SourceInput};
use tickscope_compiler::BytecodeCompiler;
use tickscope_engine::vm::Vm;
use tickscope_engine::vm::snapshot::{Blob, SavedCode, Snapshot};
use tickscope_engine::{Engine, Options};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub(crate) enum Start {
    /// Boot from nothing
    #[default]
    Boot,
    /// Start from a snapshot, and check that what the test leaves behind can be saved too
    Snapshot,
    /// Run bytecode that has been through the code cache's encoding
    Cache,
}

thread_local! {
    static BOOTED: OnceCell<Snapshot> = const { OnceCell::new() };
}

impl Start {
    pub(crate) fn engine(self, options: Options) -> Engine {
        let boot = |options| Engine::new(options, &[&TEST262]).expect("the heap can be reserved");
        match self {
            Self::Boot => boot(options),
            Self::Snapshot => BOOTED.with(|booted| {
                let save = || {
                    boot(Options::default())
                        .into_snapshot()
                        .expect("a new engine can be saved")
                };
                Engine::from_snapshot(options, &[&TEST262], booted.get_or_init(save))
                    .expect("its snapshot can be loaded")
            }),
            Self::Cache => {
                let vm = Vm::new(
                    options,
                    Rc::new(ThroughCache),
                    &[FAMILIES, &[&TEST262]].concat(),
                );
                Engine::from_vm(vm.expect("the heap can be reserved"))
            }
        }
    }

    /// For when a test has run.
    pub(crate) fn finish(self, engine: Engine) -> Result<(), String> {
        if self == Self::Snapshot {
            let restored = engine
                .into_snapshot()
                .and_then(|saved| Engine::from_snapshot(Options::default(), &[&TEST262], &saved));
            // A collection follows every pointer.
            restored
                .map_err(|error| error.to_string())?
                .vm()
                .collect_garbage();
        }
        Ok(())
    }
}

struct ThroughCache;

impl Compiler for ThroughCache {
    fn compile(&self, source: &SourceInput) -> Result<Rc<dyn CompiledScript>, CompileError> {
        let bytes = SavedCode::encode_whole(&*BytecodeCompiler.compile(source)?)?;
        let code = SavedCode::open(Blob::new(bytes), source, Rc::new(NoParser));
        Ok(Rc::new(code.expect("it was just encoded")))
    }
}

struct NoParser;

impl Compiler for NoParser {
    fn compile(&self, _: &SourceInput) -> Result<Rc<dyn CompiledScript>, CompileError> {
        panic!("a function is missing from the saved code")
    }
}
