//! However a run ends, what came before is kept.

use std::thread;
use std::time::Duration;

use super::{Project, Running, await_recorded, eventually, signal};
use crate::support::Outcome;

on!([node20, node26, deno], a_killed_program_keeps_its_samples);
fn a_killed_program_keeps_its_samples(project: &Project) {
    let mut run = Running::start(&mut project.profiling(&[], &["endless.mjs"]));
    signal("KILL", &run.line());
    assert_eq!(run.end().0, Some(128 + 9));
    project.report(&[]).function("beforeTheEnd");
}

#[test]
fn signals_reach_the_program() {
    let project = Project::new("node24");
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let mut run = Running::start(&mut project.profiling(&[], &["endless.mjs"]));
        run.line();
        signal(name, &run.pid());
        let (status, summary) = run.end();
        assert_eq!(status, Some(128 + number), "{summary}");
        assert!(summary.contains("Hottest functions"), "{summary}");
    }
}

#[test]
fn a_second_interrupt_stops_a_program_that_ignores_the_first() {
    let project = Project::new("node22");
    let mut run = Running::start(&mut project.profiling(&[], &["endless.mjs", "stubborn"]));
    run.line();
    signal("INT", &run.pid());
    assert_eq!(run.line(), "interrupted");
    // Two in quick succession count as one.
    thread::sleep(Duration::from_millis(300));
    signal("INT", &run.pid());
    assert_eq!(run.end().0, Some(128 + 9));
    project.report(&[]).function("beforeTheEnd");
}

#[test]
fn killing_tickscope_leaves_a_recording_and_no_temporary_files() {
    let project = Project::new("node26");
    let mut run = Running::start(&mut project.profiling(&[], &["endless.mjs"]));
    let program = run.line();
    await_recorded(&project, "beforeTheEnd");
    drop(run);
    let report = project.report(&[]);
    assert!(report.total("beforeTheEnd") > 0.0 && report.top().contains("cut off"));
    signal("KILL", &program);
    eventually("the folder was removed", || {
        project.temporary_files().is_empty()
    });
}

#[test]
fn a_crash_keeps_its_samples_and_its_status() {
    let project = Project::new("node20");
    let work = "import { spin } from './work.mjs'; (function doomed() { spin(100); })();";
    for (end, status) in [
        ("throw new Error('no')", 1),
        ("process.kill(process.pid, 'SIGKILL')", 137),
    ] {
        project.write("crash.mjs", [work, end].concat());
        let outcome = Outcome::of(&mut project.profiling(&[], &["crash.mjs"]));
        assert_eq!(outcome.status, Some(status), "{outcome:#?}");
        assert!(
            !outcome.stderr.contains("tickscope-preload"),
            "{outcome:#?}"
        );
        project.report(&[]).function("doomed");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_the_program_runs_on() {
    let project = Project::new("node24");
    let mut command = project.tickscope(&["--prof", "-o", "/dev/full", "node", "-p", "6 * 7"]);
    let outcome = Outcome::of(&mut command);
    assert_eq!(outcome.stdout, "42\n");
    outcome.fails_with("No space left");
}

#[test]
fn deno_exits_cleanly_in_the_middle_of_marking() {
    let project = Project::new("deno");
    project.write(
        "marking.mjs",
        "import { GCProfiler } from 'node:v8';
        addEventListener('unload', () => {
          const kept = [], profiler = new GCProfiler();
          do {
            profiler.start();
            kept.push(new Array(5e4));
          } while (profiler.stop().statistics.at(-1)?.gcType !== 'IncrementalMarking');
          console.log('marking');
        });",
    );
    assert_eq!(project.profile(&[], "marking.mjs").0.stdout, "marking\n");
}
