//! `--native`.

use std::process::Command;

use super::Project;
use crate::support::Outcome;

on!([node20, node26], the_thread_pool_shows_deflate);
fn the_thread_pool_shows_deflate(project: &Project) {
    let (_, report) = project.profile(&["--native"], "compress.mjs");
    assert!(
        report.total("deflate") > 0.5 * report.number("samples"),
        "{}",
        report.top()
    );
    assert_eq!(report.number("lost"), 0.0);
}

on!(
    [node20, node26, deno],
    javascript_shares_agree_with_the_programs_own_clock
);
fn javascript_shares_agree_with_the_programs_own_clock(project: &Project) {
    let (outcome, report) = project.profile(&["--native"], "self-timed.mjs");
    report.assert_agrees_with(&outcome.stdout);
    report.assert_unresolved_at_most(1.0);
    assert!(!report.list("ics").is_empty());
}

#[test]
fn a_deep_stack_is_marked_as_cut() {
    let project = Project::new("node24");
    project.write(
        "deep.mjs",
        "import { spin } from './work.mjs';
         (function descend(depth) { return depth ? descend(depth - 1) + 1 : spin(150); })(3000);",
    );
    let (_, report) = project.profile(&["--native"], "deep.mjs");
    let cut = report.total(tickscope_tick_processor::profile::Function::CUT_STACK);
    assert!(
        cut > 0.9 * report.total("spin") && cut > 0.0,
        "{}",
        report.top()
    );
}

#[test]
fn debug_information_gives_inlined_frames_and_a_stripped_binary_a_note() {
    let project = Project::new("node24");
    project.write(
        "tool.c",
        "static inline __attribute__((always_inline)) void stir(void) {
             for (volatile long i = 0; i < 100000000; i++) {}
         }
         int main(void) { stir(); }",
    );
    let mut compile = Command::new("sh");
    let script = "cc -O1 -g -o tool tool.c && cc -O1 -s -o bare tool.c";
    Outcome::of(compile.args(["-c", script]).current_dir(project.path(""))).success();
    project
        .profile_command(&["--native", "sh", "-c", "./tool; ./bare"])
        .success();
    let report = project.report(&[]);
    assert!(
        report.function("stir")["file"]
            .as_str()
            .unwrap()
            .ends_with("tool.c")
    );
    report.function("main");
    report.function("(bare)");
    let notes = report.0["notes"].to_string();
    assert!(
        notes.contains("stripped") && notes.contains("bare"),
        "{notes}"
    );
}
