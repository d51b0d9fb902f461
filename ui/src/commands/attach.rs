//! `tickscope attach`: profiles a running process.

use std::process::ExitCode;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The Node process to profile
    pub pid: u32,
}

pub fn run(_args: &Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `attach` command")
}
