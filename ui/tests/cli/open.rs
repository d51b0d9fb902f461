//! What the commands accept as a profile.

use std::fs::File;

use serde_json::Value;

use crate::support::{Outcome, Scratch};

pub(crate) const CPU_PROFILE: &str = include_str!("../../../fixtures/formats/shop.cpuprofile");
const V8_LOG: &str = include_str!("../../../fixtures/formats/shop.v8.log");

pub(crate) fn report(scratch: &Scratch, args: &[&str]) -> Value {
    let outcome = scratch.run(&[&["report", "--json"], args].concat());
    serde_json::from_str(&outcome.success().stdout).unwrap()
}

/// A folder as `node --cpu-prof` leaves it, with the profiles of a main thread and a worker.
pub(crate) fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("app/CPU.20260101.120000.40.0.001.cpuprofile", CPU_PROFILE);
    let worker = CPU_PROFILE.replace("render", "thumbnail");
    scratch.write("app/CPU.20260101.120000.40.1.002.cpuprofile", worker);
    scratch.write("app/package.json", r#"{"name": "app"}"#);
    scratch.write("app/main.js", "let a = 1\n");
    scratch
}

#[test]
fn a_folder_opens_as_one_profile_with_each_file_once() {
    let again = "./app/CPU.20260101.120000.40.0.001.cpuprofile";
    let report = report(&project(), &["app", again]);
    assert_eq!(report["samples"], 20);
    assert_eq!(report["threads"][1]["name"], "worker 1");
    assert_eq!(report["threads"][1]["pid"], 40);
    assert!(
        report["notes"][0]
            .as_str()
            .unwrap()
            .contains("package.json")
    );
    assert!(report["deopts"].is_null());
}

#[test]
fn standard_input_is_recognised_by_content() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["report", "-"]);
    command.stdin(File::open(scratch.write("x", CPU_PROFILE)).unwrap());
    assert!(
        Outcome::of(&mut command)
            .success()
            .stdout
            .contains("10 samples")
    );
}

#[test]
fn a_v8_log_opens_from_powershell_and_beside_another_format() {
    let scratch = Scratch::new();
    let text = format!("\u{feff}{}", V8_LOG.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("saved.log", utf16);
    scratch.write("clean.log", V8_LOG);
    scratch.write("b.cpuprofile", CPU_PROFILE);
    let clean = report(&scratch, &["clean.log"]);
    assert_eq!(clean["samples"], 5);
    assert_eq!(report(&scratch, &["saved.log"]), clean);
    let both = report(&scratch, &["b.cpuprofile", "clean.log"]);
    assert_eq!(both["samples"], 15);
    assert_eq!(both["deopts"][0]["reason"], "wrong map");
}

#[test]
fn a_message_names_the_file() {
    let scratch = project();
    scratch.write(
        "app/bad.cpuprofile",
        r#"{"nodes": [{"id": 1, "parent": 1}]}"#,
    );
    scratch.write("docs/notes.txt", "Nothing to see.");
    for (path, words) in [
        ("gone.ticks", "cannot open gone.ticks: No such file"),
        ("app/package.json", "app/package.json: it is not a profile"),
        ("app", "app/bad.cpuprofile: node 1:"),
        ("docs", "there is no profile in docs"),
    ] {
        scratch.run(&["report", path]).fails_with(words);
    }
}

#[test]
fn filters_narrow_a_profile_or_say_why_they_cannot() {
    let scratch = project();
    let samples =
        |filter: &[&str]| report(&scratch, &[&["app"], filter].concat())["samples"].clone();
    assert_eq!(samples(&["--thread", "worker"]), 10);
    assert_eq!(samples(&["--thread", "40"]), 20);
    assert_eq!(samples(&["--from", "6ms", "--to", "0.008s"]), 4);
    assert_eq!(samples(&["--mine"]), 18);
    assert_eq!(samples(&["--focus", "parse"]), 10);

    scratch.write("twins", "f (/a/x.js:1:1) 1\nf (/b/x.js:12:1) 2\n");
    assert_eq!(
        report(&scratch, &["twins", "--focus", "f@x.js:1"])["samples"],
        1
    );
    for (args, words) in [
        (["app", "--thread", "nope"], "[40] worker 1"),
        (["app", "--from", "9s"], "past the profile's end"),
        (["twins", "--from", "1s"], "need samples with times"),
        (["twins", "--focus", "f"], "f@/b/x.js:12:1"),
    ] {
        scratch
            .run(&[&["report"], &args[..]].concat())
            .fails_with(words);
    }
}
