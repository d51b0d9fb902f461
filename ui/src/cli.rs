//! The shape of the command line. Each command declares its own arguments, beside its code.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, ensure};
use clap::{Parser, Subcommand};

use crate::commands::{attach, completions, diff, export, man, record, report, script, view};

const USAGE: &str = "\
tickscope [OPTIONS] SCRIPT [ARGS]...
       tickscope --prof [OPTIONS] SCRIPT|COMMAND [ARGS]...
       tickscope <attach|view|report|export|diff> ...";

const EXAMPLES: &str = "\
Examples:
  tickscope --prof node app.js             Profile a Node program, then browse the result
  tickscope --prof npm test                Profile every process that a command starts
  tickscope --prof app.js                  Profile a script on the built-in engine
  tickscope attach 4242 --duration 10s     Profile a Node process that is already running
  tickscope view app.cpuprofile            Browse a recording or another tool's profile
  tickscope report run.ticks --json        Print findings and tables
  tickscope export run.ticks -o flame.svg  Write an interactive flame graph
  tickscope diff old.ticks new.ticks       Show what became faster or slower";

const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "cts"];

/// A JavaScript profiler that says where time goes, and why
#[derive(Debug, Parser)]
#[command(
    name = "tickscope",
    version,
    override_usage = USAGE,
    after_help = EXAMPLES,
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Profile the script or command
    #[arg(long)]
    pub prof: bool,

    /// A script (.js, .mjs, .cjs, .ts, .mts, .cts) or a command; all that follows belongs to it
    #[arg(value_name = "PROGRAM", trailing_var_arg = true, value_hint = clap::ValueHint::CommandWithArguments)]
    program: Vec<OsString>,

    #[command(flatten, next_help_heading = "Profiling options")]
    pub record: record::Options,

    #[command(flatten, next_help_heading = "Options of the built-in engine")]
    pub engine: script::Options,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Profile a Node process that is already running
    Attach(attach::Args),
    /// Browse a profile in the terminal
    View(view::Args),
    /// Print a profile's findings and tables
    Report(report::Args),
    /// Write a profile as a flame graph, or for another viewer
    Export(export::Args),
    /// Compare two profiles
    Diff(diff::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the manual page
    Man(man::Args),
}

/// What to run, with its own arguments.
#[derive(Debug)]
pub enum Program {
    /// JavaScript or TypeScript, for the built-in engine.
    Script(script::Script),
    /// Anything else, looked up on `PATH`.
    Command { name: OsString, args: Vec<OsString> },
}

/// Whether a word is named like a JavaScript or TypeScript file.
pub(crate) fn is_script(word: impl AsRef<Path>) -> bool {
    let extension = word.as_ref().extension();
    extension.is_some_and(|extension| SCRIPT_EXTENSIONS.iter().any(|known| extension == *known))
}

impl Cli {
    /// The program that the command line names.
    pub fn program(&self) -> anyhow::Result<Program> {
        if let Some(script) = script::Script::named_by(&self.program, &self.engine) {
            return Ok(Program::Script(script));
        }
        let (name, args) = self.program.split_first().context(
            "nothing to run; name a script or a command, as in `tickscope --prof node app.js`",
        )?;
        ensure!(
            self.prof,
            "`{0}` is neither a script nor one of tickscope's commands; \
             to profile it, run `tickscope --prof {0} ...`; \
             to run it as a script, add `--input-type commonjs`; or see `tickscope --help`",
            name.display()
        );
        ensure!(
            self.engine == script::Options::default(),
            "the options of the built-in engine do not apply to the command `{0}`; \
             put options for `{0}` after its name",
            name.display()
        );
        Ok(Program::Command {
            name: name.clone(),
            args: args.to_vec(),
        })
    }
}
