//! A Node add-on for what JavaScript cannot do while the event loop is busy: report each
//! collection as it ends, and read the heap profiler. It can also make the log cheaper to write,
//! thin it out, and replace the process.
//!
//! It has no dependencies, so that `build.rs` can compile it with one call of rustc. It writes
//! lines of JSON, which `collect::message` reads.

mod collections;
mod floods;
mod heap;
#[cfg(gnu_elf)]
mod imports;
#[cfg(gnu_elf)]
mod log;
mod napi;
mod report;
mod signal;
mod v8;

use std::ffi::CString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use napi::{Arguments, Env, Value};

/// # Safety
///
/// Only Node calls this, with a live environment and its `exports` object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn napi_register_module_v1(env: Env, exports: Value) -> Value {
    env.export(exports, c"replaceProcess", replace_process);
    env.export(exports, c"watchCollections", watch_collections);
    env.export(exports, c"reportHeapSize", |_, _| {
        collections::report_size()
    });
    env.export(exports, c"ignoreTicks", |env, arguments| {
        signal::ignore_ticks(arguments.iter().any(|&ignore| env.number(ignore) != 0.0));
    });
    env.export(exports, c"setFlags", |env, arguments| {
        if let &[flags] = arguments
            && let Ok(flags) = CString::new(env.string(flags))
        {
            v8::set_flags(&flags);
        }
    });
    env.export(exports, c"watchFloods", |env, arguments| {
        if let &[stem] = arguments {
            floods::watch(env.string(stem));
        }
    });
    #[cfg(gnu_elf)]
    env.export(exports, c"gatherLogLines", |env, arguments| {
        if let &[folder] = arguments {
            log::gather_lines(env.string(folder).into());
        }
    });
    env.export(exports, c"sampleHeap", |env, _| heap::start(env));
    env.export(exports, c"finishHeap", |_, _| heap::finish());
    exports
}

/// `replaceProcess(file, argv0, ...args)` returns only if it fails.
fn replace_process(env: Env, arguments: &Arguments) {
    let words: Vec<_> = arguments.iter().map(|&value| env.string(value)).collect();
    if let [file, argv0, rest @ ..] = &words[..] {
        napi::keep_descriptors_across_exec();
        let _ = Command::new(file).arg0(argv0).args(rest).exec();
    }
}

/// `watchCollections(path, now)` reports to a file, on the clock that now reads `now`.
fn watch_collections(env: Env, arguments: &Arguments) {
    if let &[path, now] = arguments {
        report::open(&env.string(path), env.number(now));
        collections::watch();
    }
}
