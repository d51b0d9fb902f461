//! The command line and terminal UI of tickscope.
#![forbid(unsafe_code)]

pub mod cli;
pub mod commands;
pub mod tui;

use std::process::ExitCode;

use cli::{Cli, Command};

/// Carries out a command line, and returns the status to exit with.
pub fn run(cli: Cli) -> anyhow::Result<ExitCode> {
    match cli.command {
        Some(Command::Attach(args)) => commands::attach::run(&args),
        Some(Command::View(args)) => commands::view::run(&args),
        Some(Command::Report(args)) => commands::report::run(&args),
        Some(Command::Export(args)) => commands::export::run(&args),
        Some(Command::Diff(args)) => commands::diff::run(&args),
        Some(Command::Completions(args)) => commands::completions::run(&args),
        Some(Command::Man(args)) => commands::man::run(&args),
        None => {
            let program = cli.program()?;
            if cli.prof {
                commands::record::run(&program, &cli.record)
            } else {
                commands::script::run(&program)
            }
        }
    }
}
