//! `tickscope diff`: compares two profiles.

use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The profile from before the change
    pub before: PathBuf,
    /// The profile from after it
    pub after: PathBuf,
}

pub fn run(_args: &Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build has no `diff` command")
}
