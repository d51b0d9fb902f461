//! Every process and thread of a command is recorded, and labelled.

use super::{Project, Report};

fn labels(report: &Report) -> Vec<String> {
    let threads = report.list("threads").iter();
    threads
        .map(|thread| format!("{} {}", thread["process"], thread["name"]))
        .collect()
}

on!(nodes, children_and_workers_are_recorded_however_they_start);
fn children_and_workers_are_recorded_however_they_start(project: &Project) {
    let (_, report) = project.profile(&[], "family.mjs");
    let labels = labels(&report);
    for role in [
        "byPath",
        "byFullPathInShell",
        "withoutEnvironment",
        "forked",
        "clustered",
    ] {
        report.function(role);
        let label = format!("\"node family.mjs {role}\" \"main\"");
        assert!(labels.contains(&label), "no {label} in {labels:#?}");
    }
    assert_eq!(labels.len(), 8, "{labels:#?}");
    report.function("firstWorker");
    let second = project.report(&["--thread", "worker 2"]);
    assert!(second.total("secondWorker") > 0.0 && second.total("firstWorker") == 0.0);
}

#[test]
fn npm_test_reaches_the_test_runners_children() {
    let project = Project::new("node24");
    project.write("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    project.write(
        "sum.test.mjs",
        "import test from 'node:test'; import { spin } from './work.mjs';
         test('sum', function checkSum() { spin(150); });",
    );
    let outcome = project.profile_command(&["npm", "test"]).success();
    assert!(outcome.stdout.contains("pass 1"), "{outcome:#?}");
    project.report(&[]).function("checkSum");
}

#[test]
fn deno_tasks_children_and_workers_are_recorded() {
    let project = Project::new("deno");
    project.write(
        "deno.json",
        r#"{"tasks": {"start": "deno run -A main.mjs"}}"#,
    );
    let work = "import { spin } from './work.mjs'; (function NAME() { spin(150); })();";
    project.write("child.mjs", work.replace("NAME", "inChild"));
    project.write("worker.mjs", work.replace("NAME", "inWorker") + "close();");
    project.write(
        "main.mjs",
        "await new Deno.Command(Deno.execPath(), { args: ['run', '-A', 'child.mjs'] }).output();
         new Worker(import.meta.resolve('./worker.mjs'), { type: 'module' });",
    );
    project
        .profile_command(&["deno", "task", "start"])
        .success();
    project.report(&[]).function("inChild");
    project
        .report(&["--thread", "worker.mjs"])
        .function("inWorker");
}

#[test]
fn a_program_can_replace_itself() {
    let project = Project::new("node24");
    project.write(
        "again.js",
        "const left = Number(process.argv[2] ?? 4);
         if (left) process.execve(process.execPath, ['node', __filename, String(left - 1)], process.env);
         console.log('done');",
    );
    let (outcome, report) = project.profile(&["--rate", "5000"], "again.js");
    assert_eq!(outcome.stdout, "done\n");
    assert!(labels(&report).contains(&"\"node again.js 0\" \"main\"".to_owned()));
}
