//! `tickscope --prof`: runs a program and records it.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::Program;

#[derive(Debug, clap::Args)]
#[group(requires = "prof", multiple = true)]
pub struct Options {
    /// Where the recording goes [default: a new .ticks file in this folder]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// Also write the flame graph
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,

    /// Print a summary instead of opening the UI
    #[arg(long)]
    pub no_ui: bool,

    /// Show the UI while the program runs, with its output in a pane
    #[arg(long, conflicts_with = "no_ui")]
    pub live: bool,

    /// Samples a second
    #[arg(long, value_name = "HZ", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    pub rate: u32,

    /// Sample through perf events: native frames and all threads
    #[arg(long)]
    pub native: bool,

    /// Also sample allocations and what stays alive
    #[arg(long)]
    pub heap: bool,
}

pub fn run(_program: &Program, _options: &Options) -> anyhow::Result<ExitCode> {
    anyhow::bail!("this build cannot record")
}
