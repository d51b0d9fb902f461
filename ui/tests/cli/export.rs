//! `tickscope export`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::open::{CPU_PROFILE, project, report};
use crate::support::Scratch;

#[test]
fn filters_apply_to_each_format_that_an_extension_names() {
    let scratch = project();
    for name in [
        "a.folded",
        "a.folded.gz",
        "a.speedscope.json",
        "a.cpuprofile",
        "a.pb.gz",
    ] {
        let filters = ["--thread", "main", "--focus", "parse"];
        scratch
            .run(&[&["export", "app", "-o", name], &filters[..]].concat())
            .success();
        assert_eq!(report(&scratch, &[name])["samples"], 5, "{name}");
    }
    assert_eq!(
        fs::read(scratch.path("a.folded.gz")).unwrap()[..2],
        [0x1f, 0x8b]
    );
    for name in ["a.svg", "a.html", "a.firefox.json"] {
        scratch
            .run(&["export", "app", "-o", name, "--thread", "worker"])
            .success();
        let text = fs::read_to_string(scratch.path(name)).unwrap();
        let has = |name| {
            [">", "\""]
                .iter()
                .any(|at| text.contains(&format!("{at}{name} ")))
        };
        assert!(has("thumbnail") && !has("render"), "{name}");
    }
}

#[test]
fn a_dash_writes_to_standard_output() {
    let args = [
        "export",
        "app",
        "-o",
        "-",
        "--format",
        "folded",
        "--focus",
        "thumbnail",
    ];
    assert_eq!(
        project().run(&args).success().stdout,
        "thumbnail (/app/shop.js:44:16) 4\n"
    );
}

#[test]
fn a_failed_export_changes_nothing() {
    let scratch = Scratch::new();
    scratch.write("in.cpuprofile", CPU_PROFILE);
    scratch.write("idle", "(idle) 3\n");
    scratch.write("old.svg", "old");
    for (input, output, words) in [
        ("in.cpuprofile", "out.json", "give --format"),
        ("in.cpuprofile", "./in.cpuprofile", "is an input"),
        ("in.cpuprofile", "no/out.svg", "cannot write no/out.svg"),
        ("missing", "old.svg", "cannot open missing"),
        ("idle", "old.svg", "the program was waiting"),
    ] {
        scratch
            .run(&["export", input, "-o", output])
            .fails_with(words);
    }
    assert_eq!(fs::read_to_string(scratch.path("old.svg")).unwrap(), "old");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[test]
fn ctrl_c_stops_an_export_and_leaves_no_file() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["export", "-", "-o", "out.svg"]);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    // Waiting would close the pipe, and so end the input.
    let _input = child.stdin.take();
    let files = || fs::read_dir(scratch.path("")).unwrap().count();
    while files() == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let kill = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(files(), 0);
}

#[test]
fn markdown_suits_a_comment() {
    let markdown = project()
        .run(&["report", "app", "--markdown"])
        .success()
        .stdout;
    assert!(
        markdown.contains("\n| 30.0% | 50.0% | parse | shop.js:12 |\n"),
        "{markdown}"
    );
}
