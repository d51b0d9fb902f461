//! A profiled program behaves as it does alone, and its recording is private.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tickscope_events::Event;
use tickscope_profiler::recording;

use super::{Project, RECORDING, Running, fixture, signal};
use crate::support::Outcome;

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

fn files(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.path("")).unwrap().flatten();
    let names = entries.map(|entry| entry.file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name != ".deno").collect();
    names.sort();
    names
}

on!(all, streams_arguments_status_and_folder_are_untouched);
fn streams_arguments_status_and_folder_are_untouched(project: &Project) {
    project.write(
        "echo.mjs",
        "import { readFileSync } from 'node:fs'; import process from 'node:process';
         const add = (a, b) => a + b;
         for (let i = 0; i < 2e6; i++) add(i, i < 1e6 ? 1 : 'deoptimise');
         const flags = globalThis.Deno ? [] : process.execArgv;
         console.log(JSON.stringify([readFileSync(0, 'utf8'), process.argv.slice(2), flags]));
         console.error('warning'); process.exitCode = 7;",
    );
    let input = File::open(project.write("input", "typed")).unwrap();
    let mut expected = [files(project), vec![RECORDING.to_owned()]].concat();
    expected.sort();
    let outcome = Outcome::of(
        project
            .profiling(&[], &["echo.mjs", "--svg", "a b"])
            .stdin(input),
    );
    assert_eq!(outcome.status, Some(7), "{outcome:#?}");
    assert_eq!(outcome.stdout, "[\"typed\",[\"--svg\",\"a b\"],[]]\n");
    assert!(outcome.stderr.starts_with("warning\n"), "{outcome:#?}");
    assert!(
        outcome.stderr.contains("tickscope view run.ticks"),
        "{outcome:#?}"
    );
    assert_eq!(files(project), expected);
    assert_eq!(project.temporary_files(), [] as [&Path; 0]);
}

#[test]
fn the_recording_and_the_temporary_folder_are_private() {
    let project = Project::new("node24");
    let earlier = project.write(RECORDING, "");
    fs::set_permissions(&earlier, fs::Permissions::from_mode(0o644)).unwrap();
    let mut command = project.profiling(&[], &["endless.mjs"]);
    let mut run = Running::start(command.env("API_KEY", "swordfish-4711"));
    let program = run.line();
    assert_eq!(mode(&project.temporary_files()[0]), 0o700);
    signal("TERM", &program);
    run.end();
    assert_eq!(mode(&earlier), 0o600);
    let mut text = String::new();
    recording::read(File::open(earlier).unwrap(), |record| {
        text += &format!("{record:?}")
    })
    .unwrap();
    assert!(text.contains("function beforeTheEnd") && !text.contains("swordfish"));
}

#[test]
fn a_default_name_never_overwrites() {
    let project = Project::new("node22");
    project.write("app.js", "");
    let precious = project.write("app.ticks", "precious");
    let outcome = Outcome::of(&mut project.tickscope(&["--prof", "node", "app.js"])).success();
    assert!(outcome.stderr.contains("app-2.ticks"), "{outcome:#?}");
    assert_eq!(fs::read_to_string(precious).unwrap(), "precious");
    assert_eq!(mode(&project.path("app-2.ticks")), 0o600);
}

#[test]
fn the_users_own_options_and_sandbox_still_apply() {
    let project = Project::new("node24");
    project.write("first.cjs", "console.log('preloaded')");
    let mut command = project.profiling(&[], &["-p", "typeof gc"]);
    let outcome = Outcome::of(command.env("NODE_OPTIONS", "--expose-gc -r ./first.cjs"));
    assert_eq!(outcome.success().stdout, "preloaded\nfunction\n");

    let sandboxed = ["--permission", "-p", "process.permission.has('fs.read')"];
    assert_eq!(
        Outcome::of(&mut project.profiling(&[], &sandboxed))
            .success()
            .stdout,
        "false\n"
    );
}

#[test]
fn deoptimisations_are_recorded_by_default() {
    let project = Project::new("node22");
    project.write("billing.js", fs::read(fixture("cases/billing.js")).unwrap());
    let (_, report) = project.profile(&[], "billing.js");
    let deopts = report.list("deopts");
    assert!(
        deopts.iter().any(|deopt| deopt["function"] == "rateUsage"),
        "{deopts:?}"
    );
}

#[test]
fn shapes_are_recorded_whatever_the_preload_may_do() {
    let project = Project::new("node24");
    let program = "({}).unusual = 1; process.execArgv.some((flag) => flag === '--log-maps')";
    for option in [
        "--no-warnings",
        "--no-addons",
        "--freeze-flags-after-init",
        "--permission",
    ] {
        let outcome = Outcome::of(&mut project.profiling(&[], &[option, "-p", program])).success();
        // Only the preload can hide the flags.
        assert_eq!(outcome.stdout, format!("{}\n", option == "--permission"));
        let mut is_recorded = false;
        recording::read(File::open(project.path(RECORDING)).unwrap(), |record| {
            is_recorded |=
                matches!(record.event, Event::ShapeChanged(change) if change.name == "unusual");
        })
        .unwrap();
        assert!(is_recorded, "{option}");
    }
}
