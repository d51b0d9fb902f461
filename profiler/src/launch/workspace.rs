//! A run's private temporary folder, and the environment that leads programs to it.
//!
//! It must outlive every process that knows its path: without it, a new Node process would fail
//! to load the preload, and V8 would log to standard output. So a janitor process removes it, once
//! both tickscope and the program are gone, whichever way they went.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde::{Deserialize, Serialize};

use super::{Settings, shim};
use crate::collect::{LOG_FILE_PATTERN, TRACES_FILE};

const ADDON: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/addon.node"));
const SHARED_PRELOAD: &str = include_str!("../../preload/observe.js");
const NODE_PRELOAD: &str = include_str!("../../preload/node.js");
const DENO_PRELOAD: &str = include_str!("../../preload/deno.js");

const NODE_PRELOAD_FILE: &str = "tickscope-preload.cjs";
const DENO_PRELOAD_FILE: &str = "tickscope-preload.mjs";
const LAYOUT_FILE: &str = "tickscope-layout.json";

/// In place of `--prof`, when the kernel takes the samples.
const NATIVE_FLAGS: [&str; 6] = [
    "--log-code",
    "--log-source-code",
    "--log-source-position",
    // Otherwise all interpreted functions have one return address.
    "--interpreted-frames-native-stack",
    // Otherwise Node 20 runs a copy of its builtins that it does not log.
    "--no-short-builtin-calls",
    // The log gives a move no time, so it could not be put in order with the samples.
    "--no-compact-code-space",
];

/// With this flag from its start, V8 lists every shape that it boots with, which takes some 50 ms
/// and tells nothing. So Node's preload sets it, and only a runtime that cannot is started with it.
const SHAPES_FLAG: &str = "--log-maps";

/// V8's heap profiler would charge an inlined function's allocations to its caller.
const HEAP_FLAGS: [&str; 2] = ["--no-turbo-inlining", "--no-maglev-inlining"];

/// Deno crashes if V8 is marking as it shuts down while collections are watched. The preload
/// finishes any marking, and no task may start another. It still advances as the program allocates.
const DENO_FLAG: &str = "--no-incremental-marking-task";

/// Reads lines of process ids until tickscope is gone. While any of the last line's processes or
/// any that has a log is alive, it keeps the logs empty. A zombie has no `exe`.
const JANITOR: &str = r#"
folder=$1
while read -r line; do pids=$line; done
in_use() {
    for log in "$folder"/logs/isolate-*; do
        pid=${log%-*}
        [ -e "$log" ] && set -- "$@" "${pid##*-}"
    done
    for pid; do
        if [ -d /proc/self ]; then [ -e "/proc/$pid/exe" ]; else kill -0 "$pid"; fi && return 0
    done
    return 1
}
while in_use $pids; do
    for file in "$folder"/logs/*; do [ -f "$file" ] && : > "$file"; done
    sleep 1
done
rm -rf "$folder"
"#;

/// Whether a script is one of the preloads.
pub(crate) fn is_preload(url: &str) -> bool {
    url.ends_with(NODE_PRELOAD_FILE) || url.ends_with(DENO_PRELOAD_FILE)
}

/// What the shim and the preloads need to know. In a preload it is `settings`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layout {
    workspace: String,
    logs: String,
    addon: String,
    shim: String,
    v8_flags: Vec<String>,
    /// V8's flags, and last the one for the preload.
    pub(super) node_flags: Vec<String>,
    pub(super) shapes_flag: String,
    pub(super) node_option: String,
    pub(super) deno_flag: String,
    heap: bool,
}

impl Layout {
    fn new(workspace: String, settings: &Settings) -> Self {
        let logs = format!("{workspace}/logs");
        let mut v8_flags = if settings.native.is_some() {
            NATIVE_FLAGS.map(str::to_owned).to_vec()
        } else {
            let interval = settings.interval.as_micros();
            vec![
                "--prof".to_owned(),
                format!("--prof-sampling-interval={interval}"),
            ]
        };
        v8_flags.extend([
            "--log-deopt".to_owned(),
            "--log-ic".to_owned(),
            "--no-log-maps-details".to_owned(),
            format!("--logfile={logs}/{LOG_FILE_PATTERN}"),
            "--redirect-code-traces".to_owned(),
            format!("--redirect-code-traces-to={logs}/{TRACES_FILE}"),
        ]);
        if settings.heap {
            v8_flags.extend(HEAP_FLAGS.map(str::to_owned));
        }
        let mut node_flags = v8_flags.clone();
        node_flags.push(format!("--require={workspace}/{NODE_PRELOAD_FILE}"));
        Self {
            logs,
            addon: format!("{workspace}/addon.node"),
            shim: format!("{workspace}/shim"),
            v8_flags,
            node_flags,
            shapes_flag: SHAPES_FLAG.to_owned(),
            node_option: format!("--require \"{workspace}/{NODE_PRELOAD_FILE}\""),
            deno_flag: format!("--preload={workspace}/{DENO_PRELOAD_FILE}"),
            heap: settings.heap,
            workspace,
        }
    }

    /// `None` if the folder is not a workspace.
    pub(super) fn read(workspace: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(workspace.join(LAYOUT_FILE)).ok()?).ok()
    }
}

pub(super) struct Workspace {
    layout: Layout,
    janitor: Child,
    in_use: bool,
}

impl Workspace {
    pub(super) fn create(settings: &Settings) -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("tickscope-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(temporary_root()?)?;
        let root = folder.path();
        let layout = Layout::new(root.to_string_lossy().into_owned(), settings);
        let json = serde_json::to_string(&layout)?;
        fs::write(root.join(LAYOUT_FILE), &json)?;
        for (file, source) in [
            (NODE_PRELOAD_FILE, NODE_PRELOAD),
            (DENO_PRELOAD_FILE, DENO_PRELOAD),
        ] {
            let head = format!("'use strict';\nconst settings = {json};\n");
            fs::write(root.join(file), [&head, SHARED_PRELOAD, source].concat())?;
        }
        fs::write(&layout.addon, ADDON)?;
        fs::create_dir(&layout.logs)?;
        // V8 aborts if it cannot open this file, as it could not create it on a full disk.
        fs::write(Path::new(&layout.logs).join(TRACES_FILE), "")?;
        fs::create_dir(root.join("bin"))?;
        let executable = env::current_exe()?;
        symlink(&executable, &layout.shim)?;
        for runtime in shim::RUNTIMES {
            // A shim would make a runtime that is missing seem installed.
            if shim::find_runtime(runtime).is_some() {
                symlink(&executable, root.join("bin").join(runtime))?;
            }
        }
        let janitor = Command::new("/bin/sh")
            .args(["-c", JANITOR, "tickscope-janitor", &layout.workspace])
            .env_clear()
            .env(
                "PATH",
                joined(
                    env::var_os("PATH").unwrap_or_default(),
                    ":",
                    "/bin:/usr/bin",
                ),
            )
            .current_dir("/")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Out of reach of the terminal's Ctrl-C.
            .process_group(0)
            .spawn()?;
        let _ = folder.keep();
        Ok(Self {
            layout,
            janitor,
            in_use: false,
        })
    }

    pub(super) fn logs(&self) -> PathBuf {
        PathBuf::from(&self.layout.logs)
    }

    pub(super) fn janitor(&self) -> u32 {
        self.janitor.id()
    }

    /// The user's command, in an environment that has it recorded.
    pub(super) fn command(&self, program: &OsStr, arguments: &[OsString]) -> Command {
        let layout = &self.layout;
        let inherited = |name| env::var_os(name).unwrap_or_default();
        let path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        // The shim would find the same runtime, at the cost of one more process start.
        let runtime = program
            .to_str()
            .filter(|name| shim::RUNTIMES.contains(name));
        let runtime = runtime.and_then(shim::find_runtime);
        let mut command = Command::new(runtime.as_ref().map_or(program, |path| path.as_os_str()));
        command
            .arg0(program)
            .env(
                "PATH",
                joined(format!("{}/bin", layout.workspace), ":", path),
            )
            // Ours comes first, so that a restart runs none of the user's preloads twice.
            .env(
                "NODE_OPTIONS",
                joined(&layout.node_option, " ", inherited("NODE_OPTIONS")),
            )
            .env(
                "DENO_V8_FLAGS",
                joined(
                    inherited("DENO_V8_FLAGS"),
                    ",",
                    [&layout.v8_flags.join(","), SHAPES_FLAG, DENO_FLAG].join(","),
                ),
            );
        shim::add_arguments(&mut command, arguments, layout);
        command
    }

    /// Names the processes that the folder must outlive, in place of any named before.
    pub(super) fn keep_while_running(&mut self, processes: &[u32]) {
        self.in_use = !processes.is_empty();
        let line: Vec<_> = processes.iter().map(u32::to_string).collect();
        if let Some(pipe) = &mut self.janitor.stdin {
            let _ = writeln!(pipe, "{}", line.join(" "));
        }
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        drop(self.janitor.stdin.take());
        // Only Linux can tell that no descendant is left, and so that the janitor will be quick.
        if !self.in_use && cfg!(target_os = "linux") {
            let _ = fs::remove_dir_all(&self.layout.workspace);
            let _ = self.janitor.wait();
        }
    }
}

/// The path goes into lists and flags that have no way to quote these characters.
fn temporary_root() -> io::Result<PathBuf> {
    let root = env::temp_dir().canonicalize()?;
    match root.to_str() {
        Some(text) if !text.contains([',', ':', '%', '"', '\\', '#', '?']) => Ok(root),
        _ => Path::new("/tmp").canonicalize(),
    }
}

fn joined(first: impl AsRef<OsStr>, separator: &str, second: impl AsRef<OsStr>) -> OsString {
    let mut parts = vec![first.as_ref(), second.as_ref()];
    parts.retain(|part| !part.is_empty());
    parts.join(separator.as_ref())
}
