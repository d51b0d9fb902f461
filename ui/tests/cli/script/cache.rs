//! The code cache, as the start-up profile reports it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::Value;

use super::assert_has;
use crate::support::{Outcome, Scratch};

const PROGRAM: &str = "\
const answers = { a: () => 'one', b: () => 'two', c: () => 'never' };
console.log(answers[process.argv[2]]());";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("main.js", PROGRAM);
    scratch
}

/// Checks what is printed, and gives the script's row of the start-up profile.
#[track_caller]
fn start(scratch: &Scratch, args: &[&str], expected: &str) -> Value {
    let (outcome, report) = scratch.profiled(args);
    assert_eq!(outcome.success().stdout.trim(), expected);
    report["startup"][0].clone()
}

fn entries(scratch: &Scratch) -> Vec<PathBuf> {
    let entries = fs::read_dir(scratch.path("cache/tickscope"))
        .into_iter()
        .flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn lazily_compiled_functions_gather_in_the_cache() {
    let scratch = project();
    let first = start(&scratch, &["main.js", "a"], "one");
    assert_eq!(first["cache"], "produced");
    assert!(first["parse_ms"].is_number(), "{first:#}");
    assert!(start(&scratch, &["main.js", "b"], "two")["compile_ms"].is_number());
    for (argument, expected) in [("a", "one"), ("b", "two")] {
        let warm = start(&scratch, &["main.js", argument], expected);
        assert_eq!(warm["cache"], "consumed");
        assert!(
            warm["parse_ms"].is_null() && warm["compile_ms"].is_null(),
            "{warm:#}"
        );
    }
}

#[test]
fn an_edit_that_keeps_size_and_time_is_noticed() {
    let scratch = project();
    start(&scratch, &["main.js", "a"], "one");
    let modified = scratch
        .path("main.js")
        .metadata()
        .unwrap()
        .modified()
        .unwrap();
    let path = scratch.write("main.js", PROGRAM.replace("one", "uno"));
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
    assert_has(
        &start(&scratch, &["main.js", "a"], "uno").to_string(),
        "the source has changed",
    );
    assert_eq!(
        start(&scratch, &["main.js", "a"], "uno")["cache"],
        "consumed"
    );
    assert_eq!(entries(&scratch).len(), 1);
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let scratch = project();
    scratch.printed(&["main.js", "a"]);
    let entry = entries(&scratch).remove(0);
    let whole = fs::read(&entry).unwrap();
    for at in [0, 9, 30, 45, whole.len() / 2, whole.len() - 1] {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        for damaged in [&flipped[..], &whole[..at]] {
            fs::write(&entry, damaged).unwrap();
            assert_eq!(scratch.printed(&["main.js", "a"]), "one\n");
            assert_eq!(fs::read(&entry).unwrap(), whole, "at {at}");
        }
    }
}

#[test]
fn the_cache_is_private_and_trusts_only_private_entries() {
    let scratch = project();
    scratch.printed(&["main.js", "a"]);
    let entry = entries(&scratch).remove(0);
    for path in [&*entry, entry.parent().unwrap()] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
    fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap();
    assert_has(
        &start(&scratch, &["main.js", "a"], "one").to_string(),
        "another user",
    );
}

#[test]
fn the_cache_keeps_to_its_size() {
    let scratch = project();
    let old = File::create(scratch.write("cache/tickscope/old.code", "")).unwrap();
    old.set_len(300 << 20).unwrap();
    let other = scratch.write("cache/tickscope/notes.txt", "not ours");
    scratch.printed(&["main.js", "a"]);
    assert!(!scratch.path("cache/tickscope/old.code").exists() && other.exists());
}

#[test]
fn scripts_run_without_a_cache() {
    let scratch = project();
    assert!(start(&scratch, &["--no-code-cache", "main.js", "a"], "one")["cache"].is_null());
    assert!(entries(&scratch).is_empty());
    // Not even root can make a folder inside a file.
    let outcome = Outcome::of(
        scratch
            .engine(&["main.js", "a"])
            .env("XDG_CACHE_HOME", scratch.path("main.js")),
    )
    .success();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("one\n", ""));
}

#[test]
fn parallel_runs_share_the_cache() {
    let scratch = project();
    let runs = [("a", "one\n"), ("b", "two\n")].repeat(4);
    let spawn = |(argument, expected)| {
        (
            scratch
                .engine(&["main.js", argument])
                .stdout(Stdio::piped())
                .spawn()
                .unwrap(),
            expected,
        )
    };
    let children: Vec<(_, &str)> = runs.into_iter().map(spawn).collect();
    for (child, expected) in children {
        assert_eq!(
            child.wait_with_output().unwrap().stdout,
            expected.as_bytes()
        );
    }
    assert_eq!(entries(&scratch).len(), 1);
}
