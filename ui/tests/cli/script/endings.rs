//! How a run ends: statuses, errors, limits and signals.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::assert_has;
use crate::support::Scratch;

#[test]
fn the_status_is_the_programs() {
    let scratch = Scratch::new();
    for (code, status) in [
        ("", 0),
        ("process.exitCode = 4", 4),
        (
            "try { process.exit(5); } finally { process.exitCode = 6; }",
            5,
        ),
        ("process.on('exit', () => { process.exitCode = 9; })", 9),
        ("setTimeout(() => { throw 1; })", 1),
        ("Promise.reject()", 1),
        (
            "process.on('uncaughtException', () => { throw 2; }); throw 1",
            7,
        ),
        ("await new Promise(() => {})", 13),
        (
            "delete Array.prototype[Symbol.iterator]; Object.defineProperty(Array.prototype, 0, { get() { throw 1; } })",
            0,
        ),
    ] {
        assert_eq!(
            scratch.execute(&["-e", code]).status,
            Some(status),
            "{code}"
        );
    }
    scratch
        .execute(&["missing.js"])
        .fails_with("cannot read missing.js");
}

#[test]
fn an_uncaught_error_shows_the_programs_frames_and_not_the_hosts() {
    let scratch = Scratch::new();
    scratch.write(
        "a.js",
        "function load() {\n  require('fs').readFileSync('none');\n}\nsetTimeout(load);",
    );
    let outcome = scratch.execute(&["a.js"]);
    assert_eq!(outcome.status, Some(1));
    assert_has(
        &outcome.stderr,
        "Error: ENOENT: no such file or directory, open 'none'",
    );
    let frames: Vec<_> = outcome
        .stderr
        .lines()
        .filter(|line| line.starts_with("    at "))
        .collect();
    assert_eq!(frames.len(), 2, "{frames:#?}");
    assert_has(frames[0], "readFile (node:");
    assert_has(frames[1], "a.js:2:17");
}

#[test]
fn a_syntax_error_shows_its_place() {
    let scratch = Scratch::new();
    scratch.write("bad.js", "import a from 'a';\r\n\tconst 名 = ;\r\n");
    scratch.write("main.js", "require('./bad.js')");
    for name in ["bad.js", "main.js"] {
        let outcome = scratch.execute(&[name]);
        assert_eq!(outcome.status, Some(1));
        assert_has(
            &outcome.stderr,
            "bad.js:2:12\n  1 | import a from 'a';\n> 2 |  const 名 = ;\n    |             ^\n\nSyntaxError: ",
        );
    }
}

#[test]
fn a_missing_api_is_named_along_with_the_command_for_node() {
    let scratch = Scratch::new();
    for (code, api) in [
        ("require('http').createServer()", "http.createServer"),
        (
            "import { spawn } from 'node:child_process'; spawn('ls')",
            "child_process.spawn",
        ),
        ("require('fs').watch('.')", "fs.watch"),
        ("new Intl.Collator()", "Intl"),
    ] {
        scratch.write("my app.js", code);
        let outcome = scratch.execute(&["my app.js", "--port", "80"]);
        assert_eq!(outcome.status, Some(1));
        assert_has(&outcome.stderr, &format!("{api} is not part of"));
        assert_has(
            &outcome.stderr,
            "tickscope --prof node 'my app.js' --port 80",
        );
    }
    scratch.printed(&["-e", "class Unused extends require('net').Socket {}"]);
}

#[test]
fn limits_end_the_run_and_keep_the_recording() {
    let scratch = Scratch::new();
    for code in [
        "for (;;) try { for (;;); } catch {}",
        "/(a*)*b/.test('a'.repeat(99))",
        "setInterval(() => {}, 1e6)",
    ] {
        let (outcome, _) = scratch.profiled(&["--timeout", "300ms", "-e", code]);
        assert_eq!(outcome.status, Some(124), "{code}");
        assert_has(&outcome.stderr, "--timeout");
    }
    let (outcome, report) = scratch.profiled(&[
        "--max-heap-size",
        "8",
        "-e",
        "for (const all = []; ; ) all.push(new Array(500).fill(0))",
    ]);
    assert_eq!(outcome.status, Some(134));
    assert_has(&outcome.stderr, "heap limit of 8 MB");
    assert!(report["gc"]["collections"].as_u64().unwrap() > 0);
}

fn interrupt(child: &Child) {
    assert!(
        Command::new("kill")
            .args(["-INT", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn the_first_ctrl_c_reaches_the_program_and_the_second_saves() {
    let scratch = Scratch::new();
    let code = "process.on('SIGINT', () => setTimeout(() => { console.log('heard'); for (;;); }, 150)); setInterval(() => {}, 1e6); console.log('ready')";
    let mut command = scratch.engine(&["--prof", "-o", "run.ticks", "-e", code]);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    for expected in ["ready", "heard"] {
        assert_eq!(lines.next().unwrap().unwrap(), expected);
        interrupt(&child);
    }
    assert_eq!(child.wait().unwrap().code(), Some(130));
    scratch.run(&["report", "run.ticks"]).success();
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let scratch = Scratch::new();
    let mut child = scratch
        .engine(&["-e", "for (;;) console.log('y')"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(0), &[][..])
    );
}
