//! `tickscope view`: opens a profile in the terminal UI.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;

use super::filter::FilterArgs;
use super::open::{open, title};
use crate::tui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recording or any profile that tickscope imports; several, or a folder, open as one
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    pub filter: FilterArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let profile = open(&args.files)?;
    let filter = args.filter.resolve(&profile)?;
    ensure!(
        tui::can_draw(),
        "`view` needs a terminal; `tickscope report` prints the same tables as text"
    );
    tui::browse_filtered(profile, filter, &title(&args.files))?;
    Ok(ExitCode::SUCCESS)
}
