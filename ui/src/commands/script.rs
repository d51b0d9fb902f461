//! `tickscope SCRIPT`: runs a script without profiling it.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, bail};

use crate::cli::Program;

pub fn run(program: &Program) -> anyhow::Result<ExitCode> {
    match program {
        Program::Script { path, args } => {
            Err(Command::new("node").arg(path).args(args).exec()).context("cannot start `node`")
        }
        Program::Command { name, .. } => bail!(
            "`{0}` is neither a script nor one of tickscope's commands; \
             to profile it, run `tickscope --prof {0} ...`, or see `tickscope --help`",
            name.display()
        ),
    }
}
