//! Each mistake gets one clear message, before anything is run or lost.

use std::fs;

use super::{Project, RECORDING};
use crate::support::Outcome;

#[test]
fn a_command_that_is_missing_or_runs_no_javascript_leaves_no_file() {
    let project = Project::new("node24");
    project
        .profile_command(&["no-such-tool"])
        .fails_with("`no-such-tool`: command not found");
    project
        .profile_command(&["./"])
        .fails_with("cannot run `./`");
    project
        .profile_command(&["true"])
        .fails_with("ran no JavaScript");
    let failed = project.profile_command(&["sh", "-c", "exit 5"]);
    assert!(
        failed.status == Some(5) && failed.stderr.contains("ran no JavaScript"),
        "{failed:#?}"
    );
    assert!(!project.path(RECORDING).exists());
    assert!(project.temporary_files().is_empty());
}

#[test]
fn an_earlier_recording_outlives_a_run_that_records_nothing() {
    let project = Project::new("node24");
    let earlier = project.write(RECORDING, "earlier");
    project
        .profile_command(&["no-such-tool"])
        .fails_with("not found");
    assert_eq!(fs::read_to_string(earlier).unwrap(), "earlier");
}

#[test]
fn bad_outputs_are_caught_before_the_program_runs() {
    let project = Project::new("node24");
    let script = project.write("app.js", "console.log('ran')");
    for (options, words) in [
        (
            "-o missing/run.ticks",
            "cannot write the recording to missing/run.ticks",
        ),
        ("-o .", "cannot write the recording"),
        ("-o app.js", "app.js exists and is not a recording"),
        (
            "--svg missing/a.svg",
            "cannot write the flame graph to missing/a.svg",
        ),
        ("--svg app.js", "app.js exists"),
        ("-o a.svg --svg a.svg", "both name"),
        ("--live", "--live needs a terminal"),
        ("--rate 0", "--rate"),
        ("--event cycles", "--native"),
    ] {
        let command = format!("--prof {options} node app.js");
        let outcome = Outcome::of(&mut project.tickscope(&command.split(' ').collect::<Vec<_>>()));
        outcome.fails_with(words);
        assert_eq!(outcome.stdout, "");
    }
    assert_eq!(fs::read_to_string(script).unwrap(), "console.log('ran')");
    assert!(!project.path("app.ticks").exists() && !project.path("a.svg").exists());
}
