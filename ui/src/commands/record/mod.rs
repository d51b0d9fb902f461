//! `tickscope --prof`: runs a program and records it.

mod processing;
mod push;
mod session;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tickscope_profiler::launch::{Launched, Settings};
use tickscope_profiler::native::Counter;

pub use session::Session;

/// What `--prof` takes.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("profiling").requires("prof").multiple(true).args([
    "output", "svg", "no_ui", "live", "rate", "push", "label", "push_every", "native", "event", "heap",
]))]
pub struct Options {
    #[command(flatten)]
    pub session: SessionOptions,

    /// Sample through perf events: native frames and all threads
    #[arg(long)]
    pub native: bool,

    /// What triggers a native sample [default: cpu-clock]
    #[arg(long, value_name = "NAME", requires = "native", value_parser = counter_parser())]
    pub event: Option<Counter>,

    /// Also sample allocations and what stays alive
    #[arg(long)]
    pub heap: bool,
}

/// What `--prof` and `attach` both take.
#[derive(Debug, clap::Args)]
pub struct SessionOptions {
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

    #[command(flatten)]
    pub pyroscope: push::PushOptions,
}

impl SessionOptions {
    /// The time between samples.
    pub fn interval(&self) -> Duration {
        Duration::from_secs(1) / self.rate
    }
}

impl Options {
    /// What to count through perf events, if they were asked for.
    pub fn counter(&self) -> Option<Counter> {
        self.native.then(|| self.event.unwrap_or(Counter::CpuClock))
    }
}

fn counter_parser() -> impl TypedValueParser<Value = Counter> {
    PossibleValuesParser::new(Counter::ALL.map(Counter::name)).try_map(|name| {
        let mut counters = Counter::ALL.into_iter();
        counters.find(|c| c.name() == name).ok_or("unknown event")
    })
}

pub fn run(name: &OsStr, args: &[OsString], options: &Options) -> anyhow::Result<ExitCode> {
    let words = std::iter::once(name).chain(args.iter().map(OsString::as_os_str));
    let command: Vec<_> = words.map(|word| word.display().to_string()).collect();
    let session = Session::begin(&options.session, &stem(&command), command)?;
    let settings = Settings {
        interval: options.session.interval(),
        heap: options.heap,
        native: options.counter(),
    };
    let streams = match session.output_pipe()? {
        Some(pipe) => Some((pipe.try_clone()?, pipe)),
        None => None,
    };
    let launched = Launched::start(name, args, &settings, session.feed(), |command| {
        if let Some((stdout, stderr)) = streams {
            command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        }
    })?;
    let stopper = launched.stopper();
    session.follow(|| Ok(Some(launched.wait()?)), || stopper.interrupt())
}

/// A name for the run: `app` for `node app.js`, `npm-test` for `npm test`.
pub fn stem(command: &[String]) -> String {
    const LONGEST: usize = 40;
    let plain = |word: &String| {
        let stem = Path::new(word).file_stem()?.to_str()?;
        let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
        let fits = stem.len() <= LONGEST && stem.chars().all(is_plain);
        (fits && !word.starts_with('-') && !stem.starts_with('.')).then(|| stem.to_owned())
    };
    let script = command.iter().find(|word| crate::cli::is_script(word));
    let parts: Vec<_> = match script {
        Some(script) => plain(script).into_iter().collect(),
        None => command.iter().take(3).map_while(plain).collect(),
    };
    if parts.is_empty() {
        return "profile".to_owned();
    }
    parts.join("-")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_run_is_named_after_its_script_or_its_command() {
        let stem =
            |command: &str| super::stem(&command.split('|').map(str::to_owned).collect::<Vec<_>>());
        assert_eq!(stem("node|--expose-gc|src/app.js|in.js"), "app");
        assert_eq!(stem("/usr/bin/npx|tsc|--noEmit"), "npx-tsc");
        assert_eq!(stem("node|-e|for (;;);"), "node");
        assert_eq!(stem("./my $tool"), "profile");
    }
}
