//! Runs each file under `tests/scripts`, and compares what it prints with its `// expect:` comments.
//!
//! Each runs as usual, from a snapshot, from cached bytecode, waiting for the optimiser, and compiled
//! eagerly with a collection at every poll. A script that is too long for the last says
//! `// no stress`. Folders named `imported` hold what others import.

mod support;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use support::Start;
use tickscope_engine::Options;
use tickscope_engine::vm::GcStress;

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts");
    let mut trials = Vec::new();
    for path in scripts_in(&root) {
        let name = path
            .strip_prefix(&root)
            .expect("it was found there")
            .display()
            .to_string();
        let text = std::fs::read_to_string(&path).expect("a script can be read");
        let expected: Vec<String> = text.lines().filter_map(expectation).collect();
        let stressed = Options {
            lazy: false,
            gc_stress: GcStress::EveryPoll,
            ..Options::default()
        };
        let stressed =
            (!text.contains("// no stress")).then_some((" (stress)", Start::Boot, stressed));
        let starts = [
            ("", Start::Boot),
            (" (snapshot)", Start::Snapshot),
            (" (cache)", Start::Cache),
        ];
        let plain = starts.map(|(suffix, start)| (suffix, start, Options::default()));
        let patient = Options {
            concurrent_jit: false,
            ..Options::default()
        };
        let optimised = (" (optimised)", Start::Boot, patient);
        for (suffix, start, options) in plain.into_iter().chain([optimised]).chain(stressed) {
            let (path, expected) = (path.clone(), expected.clone());
            trials.push(Trial::test(format!("{name}{suffix}"), move || {
                let thread = std::thread::Builder::new().stack_size(support::THREAD_STACK);
                thread
                    .spawn(move || check(&path, &expected, start, options))?
                    .join()
                    .map_err(|_| "it panicked")?
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the scripts' folder can be read");
    let mut paths: Vec<_> = entries
        .map(|entry| entry.expect("an entry can be read").path())
        .collect();
    paths.retain(|path| !path.ends_with("imported"));
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| {
            if path.is_dir() {
                scripts_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

fn expectation(line: &str) -> Option<String> {
    let (_, expected) = line.split_once("// expect:")?;
    Some(expected.strip_prefix(' ').unwrap_or(expected).to_owned())
}

fn check(path: &Path, expected: &[String], start: Start, options: Options) -> Result<(), Failed> {
    if expected.is_empty() {
        return Err("it has no `// expect:` comment".into());
    }
    let mut engine = support::boot(start, options);
    let vm = engine.vm();
    let (result, printed) = support::capturing(vm, |vm| support::run_file(vm, path));
    result.map_err(|thrown| {
        format!(
            "{printed}Uncaught {}",
            support::describe_exception(vm, thrown)
        )
    })?;
    start.finish(engine)?;
    let printed: Vec<_> = printed.lines().collect();
    let lines = 0..printed.len().max(expected.len());
    let pairs = lines.map(|index| {
        (
            index + 1,
            expected.get(index).map(String::as_str),
            printed.get(index).copied(),
        )
    });
    let differing = pairs.filter(|(_, expected, printed)| expected != printed);
    let report: Vec<_> = differing
        .map(|(line, expected, printed)| {
            format!("line {line}: expected {expected:?}, printed {printed:?}")
        })
        .collect();
    if report.is_empty() {
        Ok(())
    } else {
        Err(report.join("\n").into())
    }
}
