//! `attach`, to processes of the tests' own. Each has its inspector on a port of its own.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::{Project, RECORDING, Running, await_recorded, eventually, signal};

fn node(project: &Project, args: &[&str]) -> (Running, String) {
    let mut command = Command::new(project.bin().join("node"));
    let mut node = Running::start(command.args(args).current_dir(project.path("")));
    let first_line = node.line();
    (node, first_line)
}

/// How many TCP ports the process listens on.
fn open_ports(process: &Running) -> usize {
    let table = fs::read_to_string("/proc/net/tcp").unwrap();
    let rows = table
        .lines()
        .map(|row| row.split_whitespace().collect::<Vec<_>>());
    let listening = rows
        .filter(|row| row[3] == "0A")
        .map(|row| format!("socket:[{}]", row[9]));
    let listening: Vec<_> = listening.collect();
    let descriptors = fs::read_dir(format!("/proc/{}/fd", process.pid()))
        .unwrap()
        .flatten();
    let targets = descriptors.filter_map(|entry| fs::read_link(entry.path()).ok());
    targets
        .filter(|target| listening.iter().any(|socket| target == socket))
        .count()
}

fn request(port: &str) {
    let mut stream = TcpStream::connect(format!("127.0.0.1:{port}")).unwrap();
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
}

fn attach(project: &Project, target: &Running, options: &[&str]) -> Running {
    let pid = target.pid();
    Running::start(&mut project.tickscope(&[&["attach", &pid, "-o", RECORDING], options].concat()))
}

on!(nodes, a_busy_server_shows_its_handler_and_fails_no_request);
fn a_busy_server_shows_its_handler_and_fails_no_request(project: &Project) {
    let (server, port) = node(project, &["--inspect-port=0", "server.mjs", "worker"]);
    let done = AtomicBool::new(false);
    let (status, summary) = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::SeqCst) {
                request(&port);
            }
        });
        let ended = attach(project, &server, &["--duration", "2s"]).end();
        done.store(true, Ordering::SeqCst);
        ended
    });
    assert_eq!(status, Some(0), "{summary}");
    assert!(summary.contains("JavaScript stacks only"), "{summary}");
    assert_eq!(open_ports(&server), 1);
    request(&port);

    let main = project.report(&["--thread", "main", "--mine"]);
    let hottest = &main.list("functions")[0];
    assert_eq!(
        (&hottest["name"], &hottest["line"]),
        (&"renderPage".into(), &7.into())
    );
    assert!(hottest["tiers"].is_null() && main.0["deopts"].is_null());
    project.report(&["--thread", "worker"]).function("spin");
}

const BUSY: &str = "console.log('ready'); (function busy() { for (;;) Math.random(); })()";

#[test]
fn the_port_is_closed_after_an_interrupt_and_after_a_kill() {
    let project = Project::new("node22");
    project.write("busy.js", BUSY);
    let (target, _) = node(&project, &["--inspect-port=0", "busy.js"]);
    let mut run = attach(&project, &target, &[]);
    await_recorded(&project, "busy");
    assert_eq!(open_ports(&target), 1);
    signal("INT", &run.pid());
    assert_eq!(run.end().0, Some(0));
    assert_eq!(open_ports(&target), 0);

    fs::remove_file(project.path(RECORDING)).unwrap();
    let run = attach(&project, &target, &[]);
    await_recorded(&project, "busy");
    drop(run);
    eventually("the port was closed", || open_ports(&target) == 0);
}

#[test]
fn an_inspector_that_was_open_stays_open_and_an_exit_is_not_held_up() {
    let project = Project::new("node26");
    project.write(
        "open.js",
        "const inspector = require('inspector'); inspector.open(0);
         console.log(new URL(inspector.url()).port);
         setInterval(function poll() {
           for (const end = Date.now() + 5; Date.now() < end; );
           if (require('fs').existsSync('stop')) process.exit(3);
         }, 20);",
    );
    let (mut target, port) = node(&project, &["open.js"]);
    let (status, summary) = attach(&project, &target, &["--port", &port, "-d", "100ms"]).end();
    assert_eq!(status, Some(0), "{summary}");
    assert_eq!(open_ports(&target), 1);

    fs::remove_file(project.path(RECORDING)).unwrap();
    let mut run = attach(&project, &target, &["--port", &port]);
    await_recorded(&project, "poll");
    project.write("stop", "");
    assert_eq!((run.end().0, target.end().0), (Some(0), Some(3)));
}

#[test]
fn unfit_targets_are_refused_and_left_alone() {
    let project = Project::new("node24");
    let refused = |target: &mut Running, words| {
        project.run(&["attach", &target.pid()]).fails_with(words);
        assert_eq!(target.child.try_wait().unwrap(), None);
    };
    refused(
        &mut Running::start(Command::new("sleep").arg("120")),
        "is not Node",
    );

    let occupant = TcpListener::bind("127.0.0.1:0").unwrap();
    let flag = format!("--inspect-port={}", occupant.local_addr().unwrap().port());
    refused(
        &mut node(&project, &[&flag, "endless.mjs"]).0,
        "in use by another program",
    );
    occupant.set_nonblocking(true).unwrap();
    assert!(occupant.accept().is_err());

    let (mut gone, _) = node(&project, &["-p", "1"]);
    gone.end();
    project
        .run(&["attach", &gone.pid()])
        .fails_with("there is no process");
}
