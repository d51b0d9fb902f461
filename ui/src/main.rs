//! The `tickscope` binary: turns the library's outcome into an exit status.
#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use tickscope::cli::Cli;
use tickscope::commands::script::{self, Script};

/// The status of tickscope's own errors. clap uses the same for a bad command line.
const OWN_ERROR: u8 = 2;

fn main() -> ExitCode {
    let outcome = match tickscope_profiler::run_as_helper() {
        Some(outcome) => outcome.map(|()| ExitCode::SUCCESS).map_err(Into::into),
        None => run(),
    };
    match outcome {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            // If standard error is closed too, the status is all that is left to say it with.
            let _ = writeln!(io::stderr(), "tickscope: {error:#}");
            ExitCode::from(OWN_ERROR)
        }
    }
}

fn run() -> anyhow::Result<ExitCode> {
    // `tickscope app.js` has no options to parse, and preparing to parse some would slow its start.
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let has_options = words
        .first()
        .is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"));
    let options = script::Options::default();
    match Script::named_by(&words, &options).filter(|_| !has_options) {
        Some(script) => script::run(script, &options),
        None => tickscope::run(Cli::parse()),
    }
}

/// Whether the reader of our output, such as `head`, has had enough.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
