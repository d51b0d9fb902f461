//! `tickscope [--prof] SCRIPT`: runs a script on the built-in engine.

mod observe;
mod options;
mod snapshots;
mod trace;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use anyhow::Context;
use tickscope_host::{CodeCache, Ending, Main, Settings, SnapshotUse, Stop};
use tickscope_stack::with_stack;

use super::record::{self, Session};
use crate::cli::is_script;
use observe::{Profiling, observed};
pub use options::Options;

/// What `timeout` exits with.
const TIMED_OUT: i32 = 124;
/// What Node exits with.
const OUT_OF_MEMORY: i32 = 134;

/// The engine has this much stack beyond what scripts may use.
const SPARE_STACK: usize = 8 << 20;

/// A program for the built-in engine.
#[derive(Debug)]
pub struct Script {
    main: Main,
    arguments: Vec<String>,
}

impl Script {
    /// `None` if the words are a command.
    pub fn named_by(words: &[OsString], options: &Options) -> Option<Self> {
        let (main, arguments) = match (&options.eval, words.split_first()) {
            (Some(code), _) => (Main::Code(code.clone()), words),
            (None, Some((first, rest))) if is_script(first) || options.input_type.is_some() => {
                (Main::File(first.into()), rest)
            }
            _ if options.snapshot_to_load().is_some() => (Main::Resume, words),
            _ => return None,
        };
        let arguments = arguments
            .iter()
            .map(|word| word.display().to_string())
            .collect();
        Some(Self { main, arguments })
    }

    /// For the title of its recording.
    fn words(&self, options: &Options) -> Vec<String> {
        let first = match &self.main {
            Main::File(path) => path.display().to_string(),
            Main::Code(_) => "-e".to_owned(),
            Main::Resume => options.snapshot_to_save().display().to_string(),
        };
        [&[first], &self.arguments[..]].concat()
    }

    fn settings(self, options: &Options) -> Settings {
        Settings {
            main: self.main,
            arguments: self.arguments,
            input_type: options.input_type.map(Into::into),
            host_code: tickscope_snapshot::HOST_CODE,
            code_cache: CodeCache::for_user(tickscope_snapshot::BUILD)
                .filter(|_| !options.no_code_cache),
            snapshot: SnapshotUse {
                resumed: options.snapshot_to_load().is_some(),
                building: options.build_snapshot,
            },
            expose_gc: options.expose_gc,
            ignore_unhandled_rejections: options.expose_262,
            print_ast: options.print_ast,
            print_bytecode: options.print_bytecode,
            ..Settings::default()
        }
    }
}

pub fn run(script: Script, options: &Options) -> anyhow::Result<ExitCode> {
    // Changing stacks is much quicker than starting a thread.
    let run = || execute(script.settings(options), options, None);
    let status = catch_unwind(AssertUnwindSafe(|| with_stack(stack_size(options), run)))
        .map_err(crashed)?
        .context("cannot reserve memory for the engine's stack")??;
    Ok(ExitCode::from(status as u8))
}

pub fn profile(
    script: Script,
    options: &Options,
    recording: &record::Options,
) -> anyhow::Result<ExitCode> {
    let words = script.words(options);
    let session = Session::begin(&recording.session, &record::stem(&words), words.clone())?;
    let mut settings = script.settings(options);
    settings.output = session.output_pipe()?.map(Into::into);
    let control = settings.control.clone();
    control.guard_against_signals()?;
    let profiling = Profiling {
        feed: session.feed().clone(),
        interval: recording.session.interval(),
        samples_heap: recording.heap,
        counter: recording.counter(),
        title: words.join(" "),
        shows_ui: session.shows_ui(),
    };
    session.follow(
        || on_engine_thread(settings, options, profiling).map(Some),
        || control.stop(Stop::Signal(signal_hook::consts::SIGINT)),
    )
}

/// The main thread's stack is too small, and its size is not ours to choose.
fn stack_size(options: &Options) -> usize {
    options.for_engine().stack_size + SPARE_STACK
}

fn crashed<T>(_panic: T) -> anyhow::Error {
    anyhow::anyhow!("the engine has crashed, which is a bug in tickscope")
}

/// A profiled engine has a thread to itself, so that its samples and CPU time are its own.
fn on_engine_thread(
    settings: Settings,
    options: &Options,
    profiling: Profiling,
) -> anyhow::Result<i32> {
    std::thread::scope(|scope| {
        std::thread::Builder::new()
            .name("tickscope-js".to_owned())
            .stack_size(stack_size(options))
            .spawn_scoped(scope, || execute(settings, options, Some(profiling)))
            .context("cannot start the engine's thread")?
            .join()
            .map_err(crashed)?
    })
}

/// Returns the status to exit with.
fn execute(
    settings: Settings,
    options: &Options,
    profiling: Option<Profiling>,
) -> anyhow::Result<i32> {
    if options.build_snapshot {
        snapshots::check_destination(&options.snapshot_to_save())?;
    }
    if let Some(limit) = options.timeout {
        settings.control.stop_after(limit)?;
    }
    let mut engine = snapshots::start_engine(options)?;
    let vm = engine.vm();

    let shows_ui = profiling
        .as_ref()
        .is_some_and(|profiling| profiling.shows_ui);
    let ending = observed(vm, profiling, options.traces, |vm| {
        tickscope_host::run(vm, settings)
    })??;
    if ending == Ending::ReadyToSave {
        snapshots::save(engine, &options.snapshot_to_save())?;
    } else if !shows_ui {
        // The process ends next, which frees the engine faster than its destructors would.
        std::mem::forget(engine);
    }
    Ok(announce(ending, options))
}

/// Says why the script did not end by itself, and returns the status.
fn announce(ending: Ending, options: &Options) -> i32 {
    let (status, message) = match ending {
        Ending::ReadyToSave => return 0,
        Ending::Exited(status) if options.build_snapshot => (
            status.max(1),
            "no snapshot was saved, because the script exited before it settled".to_owned(),
        ),
        Ending::Exited(status) => return status,
        Ending::Stopped(Stop::Signal(signal)) => return 128 + signal,
        Ending::Stopped(Stop::Timeout(limit)) => (
            TIMED_OUT,
            format!(
                "the script timed out, and was stopped after {} (--timeout)",
                humantime::format_duration(limit)
            ),
        ),
        Ending::HeapLimit => {
            let megabytes = options.for_engine().heap_limit >> 20;
            (
                OUT_OF_MEMORY,
                format!(
                    "the script ran out of memory at the heap limit of {megabytes} MB; raise it with --max-heap-size"
                ),
            )
        }
    };
    // A closed standard error must not change the status.
    let _ = writeln!(io::stderr(), "tickscope: {message}");
    status
}
