//! Runs the ECMAScript conformance suite, <https://github.com/tc39/test262>, or plain scripts.
//!
//! ```text
//! cargo run --release -p tickscope-engine --example test262 -- SUITE [built-ins/Array …]
//! cargo run -p tickscope-engine --example test262 -- --script FILE
//! ```

mod agent;
mod case;
mod metadata;
#[path = "../../tests/support/mod.rs"]
mod support;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use tickscope_engine::Options;
use tickscope_engine::vm::GcStress;

use case::Outcome;

const IN_SCOPE: [&str; 3] = ["annexB", "built-ins", "language"];
const KNOWN_FAILURES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/test262/known-failures.txt"
);

#[derive(Parser)]
struct Arguments {
    /// The suite's folder, which holds `test` and `harness`
    #[arg(required_unless_present = "script")]
    suite: Option<PathBuf>,
    /// Folders or files under `test` [default: annexB, built-ins and language]
    filters: Vec<String>,
    /// Run these files in one realm, with `print`, in place of the suite
    #[arg(long, value_name = "FILE", num_args = 1..)]
    script: Vec<PathBuf>,
    /// Run each test in one mode, not both sloppy and strict
    #[arg(long)]
    quick: bool,
    /// Show known failures too
    #[arg(long)]
    all_failures: bool,
    /// Record the results of the selected tests in the list of known failures
    #[arg(long)]
    update: bool,
    #[arg(long, default_value_t = 2)]
    jobs: usize,
    /// Seconds that a test may take
    #[arg(long, default_value_t = 20)]
    timeout: u64,
    /// Optimise every function as early as possible
    #[arg(long, conflicts_with = "jitless")]
    force_jit: bool,
    /// Optimise a function once it has spent this budget, and wait for its code
    #[arg(long, conflicts_with = "force_jit")]
    jit_after: Option<i32>,
    /// Leave optimised code at each of its guards in turn
    #[arg(long)]
    force_deopts: bool,
    #[arg(long)]
    print_graph: bool,
    #[arg(long)]
    jitless: bool,
    #[arg(long)]
    no_lazy: bool,
    /// How each engine starts
    #[arg(long, value_enum, default_value_t)]
    start: support::Start,
    /// Collect at every poll
    #[arg(long)]
    gc_stress: bool,
    /// Run the tests named on standard input
    #[arg(long, hide = true)]
    worker: bool,
}

impl Arguments {
    fn engine_options(&self) -> Options {
        let mut options = Options {
            lazy: !self.no_lazy,
            jit: !self.jitless,
            force_deopts: self.force_deopts,
            print_graph: self.print_graph,
            ..Options::default()
        };
        if self.force_jit {
            options.first_budget = 0;
            options.concurrent_jit = false;
        }
        if let Some(budget) = self.jit_after {
            options.first_budget = budget;
            options.concurrent_jit = false;
        }
        if self.gc_stress {
            options.gc_stress = GcStress::EveryPoll;
        }
        options
    }
}

fn main() -> io::Result<ExitCode> {
    let thread = std::thread::Builder::new()
        .stack_size(support::THREAD_STACK)
        .spawn(|| {
            let arguments = Arguments::parse();
            let result = match &arguments.suite {
                None => run_scripts(&arguments),
                Some(suite) if arguments.worker => {
                    workers::serve(suite, &arguments).map_err(Into::into)
                }
                Some(suite) => run_suite(suite, &arguments),
            };
            result.inspect_err(|error| eprintln!("{error}")).is_ok()
        })?;
    Ok(if thread.join().unwrap_or(false) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn run_scripts(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let mut engine = support::boot(arguments.start, arguments.engine_options());
    let vm = engine.vm();
    for path in &arguments.script {
        support::run_file(vm, path)
            .map_err(|thrown| format!("Uncaught {}", support::describe_exception(vm, thrown)))?;
    }
    Ok(())
}

/// Adds the tests at or under `name`, which is relative to `root`.
fn find_tests(root: &Path, name: &str, tests: &mut BTreeSet<String>) -> io::Result<()> {
    let path = root.join(name);
    if path.metadata()?.is_dir() {
        for entry in path.read_dir()? {
            find_tests(
                root,
                &format!("{name}/{}", entry?.file_name().display()),
                tests,
            )?;
        }
    } else if name.ends_with(".js") && !name.contains("_FIXTURE") {
        tests.insert(name.to_owned());
    }
    Ok(())
}

fn run_suite(suite: &Path, arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    let filters = if arguments.filters.is_empty() {
        &IN_SCOPE.map(String::from)[..]
    } else {
        &arguments.filters
    };
    let mut tests = BTreeSet::new();
    for filter in filters {
        find_tests(
            &suite.join("test"),
            filter.trim_end_matches('/'),
            &mut tests,
        )
        .map_err(|error| format!("{filter}: {error}"))?;
    }
    let mut known: BTreeSet<String> = std::fs::read_to_string(KNOWN_FAILURES)
        .unwrap_or_default()
        .lines()
        .map(String::from)
        .collect();
    // For each top folder: the tests that passed, failed and are out of scope.
    let mut totals: BTreeMap<String, [u32; 3]> = BTreeMap::new();
    let (mut regressions, mut fixed) = (0, 0);
    workers::run_all(&Vec::from_iter(tests), arguments, |name, outcome| {
        let [passed, failed, skipped] = totals
            .entry(name.split('/').next().unwrap_or(name).to_owned())
            .or_default();
        let Outcome::Failed(reason) = outcome else {
            *(if outcome == Outcome::Passed {
                passed
            } else {
                skipped
            }) += 1;
            fixed += u32::from(known.remove(name));
            return;
        };
        *failed += 1;
        let is_new = known.insert(name.to_owned());
        regressions += u32::from(is_new);
        if is_new || arguments.all_failures {
            println!("FAIL {name}: {reason}");
        }
    })?;
    for (folder, [passed, failed, skipped]) in totals {
        let share = 100.0 * f64::from(passed) / f64::from((passed + failed).max(1));
        println!(
            "{folder}: {passed} passed ({share:.2}%), {failed} failed, {skipped} out of scope"
        );
    }
    if arguments.update {
        std::fs::write(
            KNOWN_FAILURES,
            known
                .into_iter()
                .map(|name| name + "\n")
                .collect::<String>(),
        )?;
    } else if regressions + fixed > 0 {
        return Err(format!(
            "{regressions} new failures, and {fixed} known failures pass now; --update records that"
        )
        .into());
    }
    Ok(())
}
