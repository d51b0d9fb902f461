//! `tickscope report`: prints a profile's findings and tables.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use tickscope_tick_processor::import::Importer;
use tickscope_tick_processor::report;

use super::filter::FilterArgs;
use super::open::open_with;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recording or any profile that tickscope imports; several, or a folder, open as one
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,

    /// Print complete lists as JSON
    #[arg(long)]
    pub json: bool,

    /// Print Markdown, for a comment on a pull request
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,

    /// Print only the tables
    #[arg(long)]
    pub no_findings: bool,

    #[command(flatten)]
    pub filter: FilterArgs,
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let finish = match args.no_findings {
        true => Importer::finish_without_findings,
        false => Importer::finish,
    };
    let profile = open_with(&args.files, finish)?;
    let filter = args.filter.resolve(&profile)?;
    let write = match (args.json, args.markdown) {
        (true, _) => report::json,
        (_, true) => report::markdown,
        _ => report::text,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    write(&profile.filtered(&filter), &mut out)?;
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
