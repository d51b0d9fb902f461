//! `tickscope export`: writes a profile in another format.

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::export::{self, AtomicFile, Format};
use tickscope_tick_processor::text::printable;

use super::filter::FilterArgs;
use super::open::{self, Progress, STANDARD_STREAM, shown};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A recording, or any profile that tickscope imports; a folder of them; or - for standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,

    /// Where to write, or - for standard output; a name that ends in .gz is compressed
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,

    /// The format, if OUT's extension does not give it
    #[arg(long, value_name = "NAME", value_parser = format_parser())]
    pub format: Option<Format>,

    #[command(flatten)]
    pub filter: FilterArgs,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| {
        let mut formats = Format::ALL.into_iter();
        formats.find(|f| f.name() == name).ok_or("unknown format")
    })
}

pub fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let path = &args.output;
    let format = args.format.or(Format::of_path(path)).with_context(|| {
        let extensions = Format::ALL.map(|format| format.extensions()[0]).join(", ");
        format!("cannot tell the format from the output's name; give --format, or end the name in one of {extensions}")
    })?;
    let title = open::title(&args.files);
    if path == STANDARD_STREAM {
        ensure!(
            format != Format::Pprof || !io::stdout().is_terminal(),
            "pprof is a binary format; redirect the output, or name a file"
        );
        export::write(&load(args)?, format, &title, &mut io::stdout().lock())?;
        return Ok(ExitCode::SUCCESS);
    }

    refuse_overwriting(&args.files, path)?;
    let cannot_write = || format!("cannot write {}", shown(path));
    let mut file = create_tidily(path).with_context(cannot_write)?;
    let profile = load(args)?;
    let write = match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("gz") => export::write_gzipped,
        _ => export::write,
    };
    let progress = Progress::new("Writing", None);
    let written = write(&profile, format, &title, &mut progress.watch(&mut file));
    written
        .and_then(|()| file.commit())
        .with_context(cannot_write)?;
    Ok(ExitCode::SUCCESS)
}

/// The filtered profile. Its notes go to standard error, since most formats cannot hold them.
fn load(args: &Args) -> anyhow::Result<Profile> {
    let profile = open::open(&args.files)?;
    let filter = args.filter.resolve(&profile)?;
    let profile = profile.filtered(&filter);
    for note in &profile.notes {
        writeln!(io::stderr(), "tickscope: note: {}", printable(note))?;
    }
    ensure!(
        !profile.samples.is_empty(),
        "nothing to export from {}. {}",
        printable(&open::title(&args.files)),
        profile.why_empty()
    );
    Ok(profile)
}

/// Refuses an output that is one of the inputs, since every export loses something.
pub(super) fn refuse_overwriting(inputs: &[PathBuf], output: &Path) -> anyhow::Result<()> {
    let Ok(target) = fs::canonicalize(output) else {
        return Ok(());
    };
    for input in open::list(inputs)? {
        ensure!(
            fs::canonicalize(&input.path).ok().as_ref() != Some(&target),
            "{} is an input, and would be overwritten; name another output",
            shown(output)
        );
    }
    Ok(())
}

/// Creates an output whose unfinished file is removed if a signal ends the process.
pub(super) fn create_tidily(path: &Path) -> io::Result<AtomicFile> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    let file = AtomicFile::create(path)?;
    let unfinished = file.unfinished_path().map(Path::to_owned);
    std::thread::spawn(move || {
        for signal in signals.forever() {
            // The process is ending, so there is nothing to do about a failure of either.
            let _ = unfinished.as_ref().map(fs::remove_file);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(file)
}
