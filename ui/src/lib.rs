//! The command line and terminal UI of tickscope.
#![forbid(unsafe_code)]

pub mod cli;
pub mod commands;
pub mod tui;

use std::process::ExitCode;

use cli::{Cli, Command, Program};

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
        None => match cli.program()? {
            Program::Command { name, args } => commands::record::run(&name, &args, &cli.record),
            Program::Script(script) if cli.prof => {
                commands::script::profile(script, &cli.engine, &cli.record)
            }
            Program::Script(script) => commands::script::run(script, &cli.engine),
        },
    }
}
