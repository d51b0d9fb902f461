//! The running process: its arguments, clocks, signals and end.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::Mode;
use tickscope_events::{Event, Mark};
use tickscope_vm::{Args, JsResult, Native, Termination, Value, Vm};

use super::{Arguments, ToValue};
use crate::Main;
use crate::state::state;

pub(super) static NATIVES: &[Native] = &[
    // First, for `expose_gc`.
    Native::method("gc", 0, |vm, _| {
        vm.collect_garbage();
        Ok(Value::UNDEFINED)
    }),
    Native::method("asyncContext", 0, |vm, _| Ok(vm.roots.async_context())),
    Native::method("setAsyncContext", 1, |vm, args| {
        vm.roots.set_async_context(args.get(0));
        Ok(Value::UNDEFINED)
    }),
    Native::method("version", 0, |vm, _| env!("CARGO_PKG_VERSION").to_value(vm)),
    Native::method("processFact", 1, process_fact),
    Native::method("environment", 0, |vm, _| {
        let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
        std::env::vars_os()
            .map(|(name, value)| (text(name), text(value)))
            .collect::<Vec<_>>()
            .to_value(vm)
    }),
    Native::method("mainFile", 0, |vm, _| {
        state(vm).main_file.clone().to_value(vm)
    }),
    Native::method("nodeCommand", 0, |vm, _| node_command(vm).to_value(vm)),
    Native::method("currentDirectory", 0, |vm, _| {
        std::env::current_dir().to_value(vm)
    }),
    Native::method("changeDirectory", 1, |vm, args| {
        std::env::set_current_dir(args.text(vm, 0)?).to_value(vm)
    }),
    Native::method("umask", 1, |_, args| {
        let previous = rustix::process::umask(Mode::from_raw_mode(args.number(0) as _));
        if !args.get(0).is_number() {
            rustix::process::umask(previous);
        }
        Ok(Value::smi(previous.as_raw_mode() as i32))
    }),
    Native::method("exit", 1, |vm, args| {
        Err(vm.terminate(Termination::Exit(args.number(0) as i32)))
    }),
    Native::method("now", 0, |vm, _| {
        Ok(milliseconds(state(vm).started.elapsed()).into())
    }),
    Native::method("timeOrigin", 0, |vm, _| {
        let origin = SystemTime::now() - state(vm).started.elapsed();
        Ok(milliseconds(origin.duration_since(UNIX_EPOCH).unwrap_or_default()).into())
    }),
    Native::method("reportMark", 3, report_mark),
    Native::method("heapStatistics", 0, |vm, _| {
        let heap = vm.heap.statistics();
        vec![heap.used_bytes, heap.committed_bytes, heap.limit_bytes].to_value(vm)
    }),
    Native::method("queueMicrotask", 1, |vm, args| {
        let callback = args.get(0).to_function(vm)?;
        vm.enqueue_microtask(callback);
        Ok(Value::UNDEFINED)
    }),
    Native::method("signalNumbers", 0, |vm, _| SIGNALS.to_vec().to_value(vm)),
    Native::method("listenForSignal", 2, |vm, args| {
        let name = args.text(vm, 0)?;
        let signal = SIGNALS
            .iter()
            .find(|signal| signal.0 == name && signal.1 != libc::SIGKILL);
        let control = &state(vm).settings.control;
        signal
            .map(|signal| control.listen(signal.1, args.get(1).is_truthy()))
            .to_value(vm)
    }),
    Native::method("isBuildingSnapshot", 0, |vm, _| {
        Ok(state(vm).settings.snapshot.building.into())
    }),
    Native::method("requestSnapshot", 0, |vm, _| {
        state(vm).snapshot_requested = true;
        Ok(Value::UNDEFINED)
    }),
];

static SIGNALS: [(&str, i32); 12] = named_constants![
    SIGHUP, SIGINT, SIGQUIT, SIGKILL, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGCHLD,
    SIGCONT, SIGWINCH
];

pub(crate) fn signal_name(number: i32) -> &'static str {
    SIGNALS
        .iter()
        .find(|signal| signal.1 == number)
        .map_or("", |signal| signal.0)
}

pub(crate) fn expose_gc(vm: &mut Vm) {
    let gc = NATIVES[0].instantiate(vm, "");
    vm.define_global("gc", gc);
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

fn executable() -> PathBuf {
    std::env::current_exe().unwrap_or_default()
}

fn process_fact(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    use rustix::process::{getegid, geteuid, getgid, getuid};
    match args.text(vm, 0)?.as_str() {
        "argv" => {
            let settings = &state(vm).settings;
            let mut words = vec![executable()];
            if let Main::File(path) = &settings.main {
                words.extend(std::path::absolute(path));
            }
            words.extend(settings.arguments.iter().map(PathBuf::from));
            words.to_value(vm)
        }
        "argv0" => std::env::args_os().next().map(PathBuf::from).to_value(vm),
        "execArgv" => Vec::<String>::new().to_value(vm),
        "execPath" => executable().to_value(vm),
        "pid" => std::process::id().to_value(vm),
        "ppid" => std::os::unix::process::parent_id().to_value(vm),
        "platform" => std::env::consts::OS.replace("macos", "darwin").to_value(vm),
        "arch" => std::env::consts::ARCH
            .replace("x86_64", "x64")
            .replace("aarch64", "arm64")
            .to_value(vm),
        "uid" => getuid().as_raw().to_value(vm),
        "euid" => geteuid().as_raw().to_value(vm),
        "gid" => getgid().as_raw().to_value(vm),
        "egid" => getegid().as_raw().to_value(vm),
        _ => Ok(Value::UNDEFINED),
    }
}

/// The command that profiles this program on Node, as it must be typed into a shell.
fn node_command(vm: &mut Vm) -> String {
    let settings = &state(vm).settings;
    let main = match &settings.main {
        Main::File(path) => vec![path.display().to_string()],
        Main::Code(code) => vec!["-e".to_owned(), code.clone()],
        Main::Resume => vec!["SCRIPT".to_owned()],
    };
    let words = main.iter().chain(&settings.arguments);
    let quoted: Vec<_> = words
        .map(|word| shlex::try_quote(word).unwrap_or_default())
        .collect();
    format!("tickscope --prof node {}", quoted.join(" "))
}

/// Takes a name, the `performance.now` of its end, and a measure's duration.
fn report_mark(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if vm.is_observed() {
        let duration =
            |milliseconds: f64| Duration::try_from_secs_f64(milliseconds / 1e3).unwrap_or_default();
        let age = state(vm)
            .started
            .elapsed()
            .saturating_sub(duration(args.number(1)));
        let mark = Mark {
            name: args.text(vm, 0)?,
            duration: args.get(2).as_number().map(duration),
        };
        vm.emit_past(age, Event::Mark(mark));
    }
    Ok(Value::UNDEFINED)
}
