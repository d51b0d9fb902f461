//! Profiles real Node and Deno processes. `scripts/test` fetches them.
//!
//! Programs work for a set CPU time and tests wait for events, so a busy machine only slows them.

/// Makes a test of a function for each runtime named.
macro_rules! on {
    ([$($runtime:ident),*], $test:ident) => {
        mod $test {
            $(#[test]
            fn $runtime() {
                super::$test(&super::Project::new(stringify!($runtime)));
            })*
        }
    };
    (all, $test:ident) => { on!([node20, node22, node24, node26, deno], $test); };
    (nodes, $test:ident) => { on!([node20, node22, node24, node26], $test); };
}

mod accuracy;
#[cfg(target_os = "linux")]
mod attach;
mod bad_input;
mod behaviour;
mod endings;
mod findings;
mod floods;
mod format;
mod interactive;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod log_writing;
mod memory;
#[cfg(target_os = "linux")]
mod native;
mod processes;
mod push;
mod walkthrough;

use std::io::{BufRead, BufReader, Lines, Read};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Outcome, Scratch, fetched};

/// Only a failing test waits this long.
const GIVE_UP: Duration = Duration::from_secs(120);

const RECORDING: &str = "run.ticks";

fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../fixtures")
        .join(path)
}

/// A folder with the programs of `fixtures/programs`, and one runtime first on `PATH`.
struct Project {
    scratch: Scratch,
    runtime: &'static str,
    temporary: TempDir,
}

impl Deref for Project {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Project {
    fn new(runtime: &'static str) -> Self {
        let scratch = Scratch::new();
        for program in fs::read_dir(fixture("programs")).unwrap().flatten() {
            fs::copy(program.path(), scratch.path("").join(program.file_name())).unwrap();
        }
        let temporary = TempDir::new().unwrap();
        Self {
            scratch,
            runtime,
            temporary,
        }
    }

    fn bin(&self) -> PathBuf {
        fetched("runtimes", &format!("{}/bin", self.runtime))
    }

    fn is_deno(&self) -> bool {
        self.runtime == "deno"
    }

    /// `tickscope ARGS`, not yet started.
    fn tickscope(&self, args: &[&str]) -> Command {
        let path = format!("{}:{}", self.bin().display(), env::var("PATH").unwrap());
        let mut command = self.scratch.command(args);
        command
            .env("PATH", path)
            .env("TMPDIR", self.temporary.path())
            .env("DENO_DIR", self.path(".deno"))
            .env("DENO_NO_UPDATE_CHECK", "1")
            .env("npm_config_update_notifier", "false");
        command
    }

    /// Profiles a script, given with its arguments, into [`RECORDING`].
    fn profiling(&self, options: &[&str], script: &[&str]) -> Command {
        let runtime: &[&str] = if self.is_deno() {
            &["deno", "run", "-A"]
        } else {
            &["node"]
        };
        self.tickscope(&[&["--prof", "-o", RECORDING], options, runtime, script].concat())
    }

    fn profile(&self, options: &[&str], script: &str) -> (Outcome, Report) {
        let outcome = Outcome::of(&mut self.profiling(options, &[script])).success();
        (outcome, self.report(&[]))
    }

    /// Profiles any command into [`RECORDING`].
    fn profile_command(&self, command: &[&str]) -> Outcome {
        Outcome::of(&mut self.tickscope(&[&["--prof", "-o", RECORDING], command].concat()))
    }

    fn report(&self, filters: &[&str]) -> Report {
        let outcome = self.run(&[&["report", "--json", RECORDING], filters].concat());
        Report(serde_json::from_str(&outcome.success().stdout).unwrap())
    }

    fn temporary_files(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.temporary).unwrap().flatten();
        let ours =
            entries.filter(|entry| entry.file_name().to_string_lossy().contains("tickscope"));
        ours.map(|entry| entry.path()).collect()
    }
}

/// What `report --json` printed.
struct Report(Value);

impl Report {
    fn number(&self, key: &str) -> f64 {
        self.0[key].as_f64().unwrap()
    }

    #[track_caller]
    fn list(&self, key: &str) -> &[Value] {
        self.0[key]
            .as_array()
            .unwrap_or_else(|| panic!("{key} is not recorded"))
    }

    /// The samples with a function of this name on their stack.
    fn total(&self, name: &str) -> f64 {
        let named = self
            .list("functions")
            .iter()
            .filter(|function| function["name"] == name);
        named
            .map(|function| function["total"].as_f64().unwrap())
            .sum()
    }

    #[track_caller]
    fn function(&self, name: &str) -> &Value {
        let found = self
            .list("functions")
            .iter()
            .find(|function| function["name"] == name);
        found.unwrap_or_else(|| panic!("no {name} in\n{}", self.top()))
    }

    fn top(&self) -> String {
        let rows = self.list("functions").iter().take(15);
        let rows = rows.map(|row| format!("{} {} {}\n", row["self"], row["total"], row["name"]));
        format!("{}{}", rows.collect::<String>(), self.0["notes"])
    }

    #[track_caller]
    fn assert_unresolved_at_most(&self, percent: f64) {
        let unresolved = self.number("unresolved") / self.number("samples") * 100.0;
        assert!(
            unresolved <= percent,
            "{unresolved}% unresolved\n{}",
            self.top()
        );
    }

    /// `clock` is what `self-timed.mjs` printed.
    #[track_caller]
    fn assert_agrees_with(&self, clock: &str) {
        let clock: serde_json::Map<_, _> = serde_json::from_str(clock).unwrap();
        assert_eq!(clock.len(), 3);
        let all_time: f64 = clock.values().filter_map(Value::as_f64).sum();
        let all_samples: f64 = clock.keys().map(|name| self.total(name)).sum();
        for (name, time) in &clock {
            let timed = time.as_f64().unwrap() / all_time * 100.0;
            let sampled = self.total(name) / all_samples * 100.0;
            assert!(
                (timed - sampled).abs() <= 4.0,
                "{name} has {timed:.1}% by the clock and {sampled:.1}% of samples\n{}",
                self.top()
            );
        }
    }
}

/// A process that is killed when the test ends.
struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, lines }
    }

    fn pid(&self) -> String {
        self.child.id().to_string()
    }

    #[track_caller]
    fn line(&mut self) -> String {
        match self.lines.next() {
            Some(line) => line.unwrap(),
            None => panic!("it ended: {:?}", self.end()),
        }
    }

    /// Its status and standard error.
    fn end(&mut self) -> (Option<i32>, String) {
        let mut stderr = String::new();
        self.child
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut stderr)
            .unwrap();
        (self.child.wait().unwrap().code(), stderr)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn signal(name: &str, pid: &str) {
    let kill = Command::new("sh")
        .args(["-c", &format!("kill -{name} {pid}")])
        .status();
    assert!(kill.unwrap().success());
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < GIVE_UP, "it never happened that {what}");
        thread::sleep(Duration::from_millis(100));
    }
}

/// Waits until the file on disk, which is still being written, has samples in a function.
#[track_caller]
fn await_recorded(project: &Project, function: &str) {
    eventually("the recording had the function", || {
        let outcome = project.run(&["report", "--json", RECORDING]);
        let report = serde_json::from_str(&outcome.stdout).map(Report);
        report.is_ok_and(|report| report.total(function) > 0.0)
    });
}
