//! `--push`, to a stand-in for Pyroscope's `POST /ingest` that is written from its documentation.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::SystemTime;

use super::{GIVE_UP, Project, Report, Running, signal};
use crate::support::Outcome;

struct Request {
    query: HashMap<String, String>,
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

/// Answers with each of `failures` in turn, and then with 200. Returns its URL.
fn stand_in(failures: &'static [u16]) -> (String, Receiver<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (requests, received) = mpsc::channel();
    let statuses = failures.iter().chain(std::iter::repeat(&200));
    thread::spawn(move || {
        for (stream, status) in listener.incoming().flatten().zip(statuses) {
            let mut reader = BufReader::new(&stream);
            let mut head = reader.by_ref().lines().map(Result::unwrap);
            let first = head.next().unwrap();
            let query = first
                .strip_prefix("POST /ingest?")
                .unwrap()
                .split(' ')
                .next()
                .unwrap();
            let pair = |(key, value): (&str, &str)| (key.to_lowercase(), value.to_owned());
            let query = query
                .split('&')
                .filter_map(|part| part.split_once('=').map(pair))
                .collect();
            let headers: HashMap<_, _> = head
                .map_while(|line| line.split_once(": ").map(pair))
                .collect();
            let mut body = vec![0; headers["content-length"].parse().unwrap()];
            reader.read_exact(&mut body).unwrap();
            let answer =
                format!("HTTP/1.1 {status} X\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
            (&stream).write_all(answer.as_bytes()).unwrap();
            let _ = requests.send(Request {
                query,
                headers,
                body,
            });
        }
    });
    (url, received)
}

#[test]
fn labelled_profiles_arrive_and_a_failed_one_is_sent_again() {
    let project = Project::new("node24");
    let (url, requests) = stand_in(&[503]);
    let options = [
        "--push",
        &url,
        "--push-every",
        "1s",
        "--label",
        "env=eu 1",
        "--label",
        "hostname=",
    ];
    let mut command = project.profiling(&options, &["endless.mjs", "--key=hunter2"]);
    command
        .env("NO_PROXY", "127.0.0.1")
        .env("PYROSCOPE_BASIC_AUTH_USER", "me")
        .env("PYROSCOPE_BASIC_AUTH_PASSWORD", "swordfish\n")
        .env("PYROSCOPE_TENANT_ID", "team");
    let mut run = Running::start(&mut command);
    let program = run.line();
    let [refused, again] = [(); 2].map(|()| requests.recv_timeout(GIVE_UP).unwrap());
    assert_eq!((&refused.query, &refused.body), (&again.query, &again.body));
    assert_eq!(
        again.query["name"].replace('+', "%20"),
        "endless%7Benv%3Deu%201%7D"
    );
    assert_eq!(again.query["format"], "pprof");
    let [from, until] = ["from", "until"].map(|key| again.query[key].parse::<u64>().unwrap());
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    assert!(now - 300 < from && from < until && until <= now + 1);
    assert_eq!(again.headers["authorization"], "Basic bWU6c3dvcmRmaXNo");
    assert_eq!(again.headers["x-scope-orgid"], "team");

    signal("TERM", &program);
    let (_, stderr) = run.end();
    assert!(
        stderr.contains("503") && !stderr.contains("swordfish"),
        "{stderr}"
    );
    for (number, request) in [again].into_iter().chain(requests.try_iter()).enumerate() {
        project.write(&format!("pushed/{number}.pb.gz"), request.body);
    }
    let pushed = project
        .run(&["report", "--json", "pushed"])
        .success()
        .stdout;
    assert!(!pushed.contains("hunter2"));
    // Together the profiles hold each sample once.
    let share = |report: Report| report.total("beforeTheEnd") / report.number("samples");
    let (pushed, whole) = (
        share(Report(pushed.parse().unwrap())),
        share(project.report(&[])),
    );
    assert!(
        whole > 0.0 && (pushed - whole).abs() < 0.1,
        "{pushed} of {whole}"
    );
}

#[test]
fn a_server_that_never_answers_does_not_hold_the_program_up() {
    let project = Project::new("node24");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let mut command = project.profiling(&["--push", &url, "--push-every", "1s"], &["compress.mjs"]);
    let outcome = Outcome::of(command.env("NO_PROXY", "127.0.0.1")).success();
    assert!(outcome.stderr.contains("pushed 0 of"), "{outcome:#?}");
}

#[test]
fn bad_addresses_and_labels_are_refused_without_repeating_a_password() {
    let project = Project::new("node24");
    let (url, _requests) = stand_in(&[]);
    let with_password = url.replace("//", "//me:swordfish@");
    for (options, words) in [
        (
            &["--push", &with_password][..],
            "PYROSCOPE_BASIC_AUTH_PASSWORD",
        ),
        (
            &["--push", url.trim_start_matches("http://")],
            "such as http://",
        ),
        (&["--push", &url, "--label", "a=b,c"], "KEY=VALUE"),
    ] {
        let outcome = Outcome::of(&mut project.profiling(options, &["-p", "1"]));
        outcome.fails_with(words);
        assert!(outcome.stdout.is_empty() && !outcome.stderr.contains("swordfish"));
    }
}
