//! `tickscope diff`: compares two profiles.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use tickscope_tick_processor::diff::{self, Diff};
use tickscope_tick_processor::export::svg;
use tickscope_tick_processor::text::printable;

use super::export::{create_tidily, refuse_overwriting};
use super::open::{open, shown, title};
use crate::tui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The profile from before the change
    pub before: PathBuf,
    /// The profile from after it
    pub after: PathBuf,

    /// Print complete lists as JSON
    #[arg(long)]
    pub json: bool,

    /// Also write the differential flame graph
    #[arg(long, value_name = "OUT")]
    pub svg: Option<PathBuf>,

    /// Exit 1 if the total time grew by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fail_over: Option<f64>,

    /// Print the table instead of opening the UI, as the other options do
    #[arg(long)]
    pub no_ui: bool,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number
        .filter(|number: &f64| number.is_finite() && *number >= 0.0)
        .ok_or("give a percentage of 0 or more, such as 10")
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let files = [args.before.clone(), args.after.clone()];
    let cannot_write = |path| format!("cannot write {}", shown(path));
    let mut graph = None;
    if let Some(path) = &args.svg {
        refuse_overwriting(&files, path)?;
        let file = create_tidily(path).with_context(|| cannot_write(path))?;
        graph = Some((path, file));
    }
    let (before, after) = (open(&files[..1])?, open(&files[1..])?);
    let title = format!("{} → {}", title(&files[..1]), title(&files[1..]));
    let prints = args.json || args.no_ui || args.svg.is_some() || args.fail_over.is_some();
    if !prints && tui::is_interactive() {
        tui::compare(before, after, &title)?;
        return Ok(ExitCode::SUCCESS);
    }

    for (path, profile) in files.iter().zip([&before, &after]) {
        for note in &profile.notes {
            let (path, note) = (shown(path), printable(note));
            writeln!(io::stderr(), "tickscope: note on {path}: {note}")?;
        }
    }
    let diff = Diff::new(&before, &after)?;
    if let Some((path, mut file)) = graph {
        svg::write_differential(&diff, &title, &mut file)
            .and_then(|()| file.commit())
            .with_context(|| cannot_write(path))?;
    }
    let write = if args.json { diff::json } else { diff::text };
    let mut out = BufWriter::new(io::stdout().lock());
    let printed = write(&diff, &mut out).and_then(|()| out.flush());
    // A closed pipe must not hide the verdict.
    if let Some(limit) = args.fail_over.filter(|&limit| diff.grew_over(limit)) {
        let verdict = diff.verdict();
        writeln!(io::stderr(), "tickscope: grew by over {limit}%. {verdict}")?;
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}
