//! What to run, and how.

use std::os::fd::OwnedFd;
use std::path::PathBuf;

use crate::{CodeCache, Control, HostCode, InputType};

/// The program's first code.
#[derive(Clone, Debug, Default)]
pub enum Main {
    File(PathBuf),
    /// The text of `-e`.
    Code(String),
    /// The function that the snapshot names.
    #[default]
    Resume,
}

/// What a run has to do with snapshots of programs.
#[derive(Clone, Copy, Debug, Default)]
pub struct SnapshotUse {
    /// The VM was restored from one.
    pub resumed: bool,
    /// One will be saved when the run ends.
    pub building: bool,
}

/// Everything that [`run`](crate::run) needs besides the VM.
#[derive(Default)]
pub struct Settings {
    pub main: Main,
    /// The program's own arguments.
    pub arguments: Vec<String>,
    /// Overrides Node's rules for the main code.
    pub input_type: Option<InputType>,
    pub host_code: HostCode,
    pub code_cache: Option<CodeCache>,
    pub snapshot: SnapshotUse,
    pub control: Control,
    /// Takes standard output and error, and leaves the program without input.
    pub output: Option<OwnedFd>,
    pub expose_gc: bool,
    /// As conformance tests expect.
    pub ignore_unhandled_rejections: bool,
    pub print_ast: bool,
    pub print_bytecode: bool,
}
