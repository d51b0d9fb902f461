//! The time goes to the right function, under the right name.

use std::fs;
use std::os::unix::fs::symlink;

use super::{Project, fetched, fixture};
use crate::support::Outcome;

on!(all, shares_agree_with_the_programs_own_clock);
fn shares_agree_with_the_programs_own_clock(project: &Project) {
    let (outcome, report) = project.profile(&[], "self-timed.mjs");
    report.assert_agrees_with(&outcome.stdout);
    report.assert_unresolved_at_most(1.0);
    let engine = report.0["engine"].as_str().unwrap().replace(' ', "");
    assert!(engine.starts_with(project.runtime), "{engine}");
    // Each version's log is understood to the last line.
    assert!(report.list("notes").is_empty(), "{}", report.top());
    let selves = report
        .list("functions")
        .iter()
        .map(|f| f["self"].as_f64().unwrap());
    assert_eq!(selves.sum::<f64>(), report.number("samples"));
}

on!(all, a_megamorphic_load_is_charged_to_its_function);
fn a_megamorphic_load_is_charged_to_its_function(project: &Project) {
    let source = fs::read_to_string(fixture("cases/events.js")).unwrap();
    project.write("events.js", source.replace("75000", "20000"));
    let (_, report) = project.profile(&[], "events.js");
    let in_file = |row: &&serde_json::Value| {
        row["file"]
            .as_str()
            .is_some_and(|f| f.ends_with("events.js"))
    };
    let hottest = report.list("functions").iter().find(in_file).unwrap();
    assert_eq!(hottest["name"], "totalWeight", "{}", report.top());
    let own_time = |function: &serde_json::Value| function["self"].as_f64().unwrap();
    let of_caller = own_time(report.function("main"));
    assert!(of_caller < own_time(hottest) / 5.0, "{}", report.top());
    let site = report
        .list("ics")
        .iter()
        .filter(in_file)
        .find(|ic| ic["state"] == "megamorphic");
    let site = site.unwrap();
    assert_eq!(
        (&site["line"], &site["property"]),
        (&22.into(), &"weight".into())
    );
}

on!(all, odd_names_and_lost_sources_survive);
fn odd_names_and_lost_sources_survive(project: &Project) {
    project.write(
        "a, b é.mjs",
        r#"import { unlinkSync } from 'node:fs';
        import { spin } from './work.mjs';
        unlinkSync('a, b é.mjs');
        ({ 'a;b, c <&"集'() { spin(100); } })['a;b, c <&"集']();
        (0, eval)('(function evaluated(spin) { spin(100); })')(spin);"#,
    );
    let (_, report) = project.profile(&["--svg", "flame.svg"], "a, b é.mjs");
    let odd = report.function("a;b, c <&\"集");
    assert!(
        odd["file"].as_str().unwrap().ends_with("/a, b é.mjs"),
        "{odd}"
    );
    assert_eq!(odd["line"], 4);
    report.function("evaluated");
    let svg = fs::read_to_string(project.path("flame.svg")).unwrap();
    assert!(svg.contains("&lt;&amp;") && svg.contains("evaluated"));
}

on!(all, the_timeline_has_marks_stalls_and_no_waiting);
fn the_timeline_has_marks_stalls_and_no_waiting(project: &Project) {
    let (_, report) = project.profile(&[], "timeline.mjs");
    report.function("countDown");
    assert!(
        report.total("sleep") < report.total("blockTheLoop") / 4.0,
        "{}",
        report.top()
    );

    let span = |mark: &serde_json::Value| {
        let start = mark["start_ms"].as_f64().unwrap();
        start..start + mark["duration_ms"].as_f64().unwrap_or(0.0)
    };
    let spans = |name: &str| -> Vec<_> {
        report
            .list("marks")
            .iter()
            .filter(|mark| mark["name"] == name)
            .map(span)
            .collect()
    };
    let blocking = spans("blocking").remove(0);
    assert!((spans("begin")[0].start - blocking.start).abs() < 1.0);
    let middle = blocking.start.midpoint(blocking.end);
    assert!(
        spans("event loop stalled")
            .iter()
            .any(|stall| stall.contains(&middle))
    );
    // Marks and ticks are on one clock.
    let [from, to] = [blocking.start, blocking.end].map(|time| format!("{time:.0}ms"));
    let within = project.report(&["--from", &from, "--to", &to]);
    assert!(within.total("blockTheLoop") > 0.8 * report.total("blockTheLoop"));
}

on!(
    [node20, node26, deno],
    the_start_up_profile_splits_time_by_module
);
fn the_start_up_profile_splits_time_by_module(project: &Project) {
    let functions =
        (0..20_000).map(|n| format!("function f{n}(a, b) {{ return [a + {n}, {{ b }}]; }}\n"));
    project.write("large.mjs", functions.collect::<String>());
    project.write("busy.mjs", "import { spin } from './work.mjs'; spin(300);");
    project.write("main.mjs", "import './large.mjs'; import './busy.mjs';");
    let (_, report) = project.profile(&[], "main.mjs");
    let cost = |file: &str, phase: &str| {
        let mut modules = report.list("startup").iter();
        let module = modules.find(|module| module["file"].as_str().unwrap().ends_with(file));
        module.unwrap()[phase].as_f64().unwrap()
    };
    let all = &report.0["startup"];
    assert!(cost("busy.mjs", "run_ms") > 100.0, "{all}");
    assert!(
        cost("main.mjs", "run_ms") < cost("busy.mjs", "run_ms") / 4.0,
        "{all}"
    );
    assert!(
        cost("large.mjs", "compile_ms") > cost("busy.mjs", "compile_ms"),
        "{all}"
    );
    assert!(cost("large.mjs", "source_bytes") > 1e6, "{all}");
}

fn with_typescript(runtime: &'static str) -> Project {
    let project = Project::new(runtime);
    symlink(
        fetched("packages", "node_modules"),
        project.path("node_modules"),
    )
    .unwrap();
    project.write("package.json", "{}");
    project.write(
        "tsconfig.json",
        r#"{"compilerOptions": {"lib": ["es2020"], "types": [], "target": "es5", "sourceMap": true, "outDir": "out"}}"#,
    );
    project.write(
        "src/shop.ts",
        "interface Item { price: number }\n\nfunction total(item: Item): number {\n  let sum = 0;\n  \
         for (let i = 0; i < 2e8; i++) sum = (sum + item.price) | 0;\n  return sum;\n}\n\
         total({ price: 3 });\n",
    );
    project
}

#[test]
fn npx_tsc_resolves_and_its_output_maps_back_to_typescript() {
    let project = with_typescript("node20");
    project
        .profile_command(&["npx", "--offline", "tsc"])
        .success();
    let report = project.report(&[]);
    report.assert_unresolved_at_most(2.0);
    report.function("createProgram");

    Outcome::of(&mut project.profiling(&[], &["out/shop.js"])).success();
    fs::remove_dir_all(project.path("out")).unwrap();
    fs::remove_dir_all(project.path("src")).unwrap();
    assert_is_mapped(&project);
}

#[test]
fn deno_shows_typescript_lines() {
    let project = with_typescript("deno");
    project
        .profile_command(&["deno", "run", "--no-config", "src/shop.ts"])
        .success();
    assert_is_mapped(&project);
}

#[track_caller]
fn assert_is_mapped(project: &Project) {
    let report = project.report(&[]);
    let total = report.function("total");
    assert!(
        total["file"].as_str().unwrap().ends_with("src/shop.ts"),
        "{total}"
    );
    assert_eq!(total["line"], 3);
}
