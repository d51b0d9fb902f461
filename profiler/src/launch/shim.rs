//! The `node` and `deno` that come first on a profiled command's `PATH`.
//!
//! They are links to this executable, which becomes the real runtime with our flags added. A
//! shell script in their place would drop environment variables whose names it dislikes.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::fs::{Access, access};

use super::workspace::Layout;

pub(super) const RUNTIMES: [&str; 3] = ["node", "nodejs", "deno"];

/// The name under which the preload calls the shim, with the workspace, the runtime, and then the
/// runtime's whole command line.
const CALLED_BY_PRELOAD: &str = "tickscope-exec";

/// If this process was started as a shim, replaces it with the runtime, and returns only an error.
pub(crate) fn run_if_shim() -> io::Result<()> {
    let words: Vec<_> = env::args_os().collect();
    let (layout, runtime, argv0, arguments) = match &words[..] {
        [name, workspace, runtime, argv0, arguments @ ..] if name == CALLED_BY_PRELOAD => (
            Layout::read(workspace.as_ref()),
            runtime.into(),
            argv0.clone(),
            arguments,
        ),
        [argv0, arguments @ ..] => {
            let Some(name) = RUNTIMES
                .into_iter()
                .find(|name| Path::new(argv0).ends_with(name))
            else {
                return Ok(());
            };
            let missing =
                || io::Error::new(io::ErrorKind::NotFound, format!("{name} is not on PATH"));
            let runtime = find_runtime(name).ok_or_else(missing)?;
            let mut shims = [PathBuf::from(argv0)].into_iter().chain(on_path(name));
            let layout = shims.find_map(|shim| layout_of(&shim));
            (layout, runtime, name.into(), arguments)
        }
        [] => return Ok(()),
    };
    let mut command = Command::new::<PathBuf>(runtime);
    command.arg0::<OsString>(argv0);
    match layout {
        Some(layout) => add_arguments(&mut command, arguments, &layout),
        None => drop(command.args(arguments)),
    }
    Err(command.exec())
}

/// The first on `PATH` that is not a shim, of this run or of one around it.
pub(super) fn find_runtime(name: &str) -> Option<PathBuf> {
    on_path(name).find(|path| layout_of(path).is_none())
}

fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let paths = folders.into_iter().map(move |folder| folder.join(name));
    paths.filter(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok())
}

fn layout_of(shim: &Path) -> Option<Layout> {
    Layout::read(
        shim.parent()?
            .parent()
            .filter(|_| shim.is_absolute() && shim.is_symlink())?,
    )
}

/// Gives a command its arguments, and before them our flags if it is a runtime.
pub(super) fn add_arguments(command: &mut Command, arguments: &[OsString], layout: &Layout) {
    let runtime = PathBuf::from(command.get_program());
    let mut arguments = arguments;
    match runtime.file_name().and_then(OsStr::to_str) {
        Some("node" | "nodejs") => add_node_flags(command, arguments, layout),
        Some("deno") => {
            if let [subcommand, rest @ ..] = arguments
                && subcommand == "run"
                && !rest.is_empty()
                && deno_takes_preloads(&runtime)
            {
                command.arg(subcommand).arg(&layout.deno_flag);
                arguments = rest;
            }
        }
        _ => {}
    }
    command.args(arguments);
}

fn add_node_flags(command: &mut Command, arguments: &[OsString], layout: &Layout) {
    // A version manager's own shim may already have come through here.
    if arguments.iter().any(|argument| {
        layout
            .node_flags
            .last()
            .is_some_and(|flag| **flag == *argument)
    }) {
        return;
    }
    let options = env::var("NODE_OPTIONS").unwrap_or_default();
    let words = arguments.iter().filter_map(|word| word.to_str());
    let mut words = words.chain(options.split(' '));
    let is_sandboxed = words
        .clone()
        .any(|word| matches!(word, "--permission" | "--experimental-permission"));
    if is_sandboxed || words.any(|word| word.replace('_', "-").starts_with("--freeze-flags")) {
        command.arg(&layout.shapes_flag);
    }
    if is_sandboxed && let Some((_preload, v8_flags)) = layout.node_flags.split_last() {
        // The sandbox would refuse to read the preload. V8's own log is outside its reach.
        let options = options.replace(&layout.node_option, "");
        command.args(v8_flags).env("NODE_OPTIONS", options);
    } else {
        command.args(&layout.node_flags);
    }
}

/// `--preload` came with Deno 2.4.
fn deno_takes_preloads(deno: &Path) -> bool {
    let version = || {
        let output = Command::new(deno)
            .arg("-V")
            .env_remove("DENO_V8_FLAGS")
            .output()
            .ok()?;
        let mut numbers = str::from_utf8(&output.stdout)
            .ok()?
            .strip_prefix("deno ")?
            .split('.');
        Some((
            numbers.next()?.parse::<u32>().ok()?,
            numbers.next()?.parse::<u32>().ok()?,
        ))
    };
    version() >= Some((2, 4))
}
