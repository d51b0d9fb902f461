//! `--prof` and `--trace-…` on the built-in engine.

use tickscope_events::Event;

use serde_json::Value;

use super::assert_has;
use crate::support::Scratch;

const SHAPES: &str = "\
function width(shape) {
  return shape.width;
}
const shapes = [...'abcdef'].map((key) => ({ [key]: 0, width: 1 }));
for (let round = 0; round < 50; round++) shapes.forEach(width);
gc();";

#[test]
fn a_call_of_the_host_is_one_frame() {
    let scratch = Scratch::new();
    scratch.write(
        "a.js",
        "function describe() { for (const start = process.cpuUsage(); process.cpuUsage(start).user < 2e5; ) require('util').inspect({ list: [1, { deep: 'text' }] }); }\nsetTimeout(describe);",
    );
    let (outcome, report) = scratch.profiled(&["a.js"]);
    outcome.success();
    assert_has(report["engine"].as_str().unwrap(), "tickscope");
    assert_eq!(
        (&report["lost"], &report["unresolved"]),
        (&0.into(), &0.into())
    );
    scratch
        .run(&["export", "run.ticks", "-o", "run.folded"])
        .success();
    let stacks = std::fs::read_to_string(scratch.path("run.folded")).unwrap();
    assert!(
        stacks
            .lines()
            .any(|stack| stack.starts_with("describe") && stack.contains("inspect")),
        "{stacks}"
    );
    assert!(!stacks.contains("showObject"), "{stacks}");
}

#[test]
fn marks_and_measures_are_recorded_at_their_own_times() {
    let scratch = Scratch::new();
    let code = "performance.mark('a'); setTimeout(() => { performance.mark('b'); performance.measure('early', { start: 'a', duration: 2 }); }, 100)";
    scratch.profiled(&["-e", code]).0.success();
    let mut marks = Vec::new();
    let file = std::fs::File::open(scratch.path("run.ticks")).unwrap();
    tickscope_profiler::recording::read(file, |record| {
        if let Event::Mark(mark) = record.event {
            let milliseconds = mark
                .duration
                .map(|duration| (duration.as_secs_f64() * 1e3).round());
            marks.push((record.time, mark.name, milliseconds));
        }
    })
    .unwrap();
    marks.sort_by_key(|mark| mark.0);
    let marks: Vec<_> = marks
        .iter()
        .map(|(_, name, duration)| (name.as_str(), *duration))
        .collect();
    assert_eq!(marks, [("a", None), ("early", Some(2.0)), ("b", None)]);
}

#[test]
fn traces_name_the_line() {
    let scratch = Scratch::new();
    scratch.write("a.js", SHAPES);
    let outcome = scratch
        .execute(&["--trace-ic", "--trace-gc", "--expose-gc", "a.js"])
        .success();
    assert_eq!(outcome.stdout, "");
    let line = outcome
        .stderr
        .lines()
        .find(|line| line.contains("polymorphic -> megamorphic in width"));
    assert_has(line.unwrap_or(&outcome.stderr), "a.js:2:16)");
    assert_has(&outcome.stderr, "[gc] major: ");
    assert!(!outcome.stderr.contains("node:"));
}

/// The kind and the line of the first finding in a program that keeps calling `work`.
fn first_finding(source: &str) -> (Value, Value) {
    let scratch = Scratch::new();
    let calls =
        "for (const start = process.cpuUsage(); process.cpuUsage(start).user < 3e5; ) work(9);";
    scratch.write("a.js", format!("{source}\n{calls}"));
    let (outcome, report) = scratch.profiled(&["a.js"]);
    outcome.success();
    let finding = &report["findings"][0];
    (finding["kind"].clone(), finding["line"].clone())
}

#[test]
fn arithmetic_on_two_strings_has_a_helper_and_so_a_finding() {
    let source = "const rows = [0, 1].map((kind) => Array.from({ length: 999 }, (_, i) => kind ? `${i}.5` : i));
        function work(sum) {
          for (const row of rows) for (const cell of row)
            sum += cell * cell;
          return sum;
        }";
    assert_eq!(first_finding(source), ("deopt-loop".into(), 4.into()));
}

#[test]
fn a_generic_comparison_has_a_helper_and_so_a_finding() {
    for operator in [">", "=="] {
        let found = first_finding(&format!(
            "const levels = Array.from({{ length: 4000 }}, (_, i) => (i % 2 ? `${{i}}` : i));
            function work(limit, n = 0) {{
              for (const level of levels) if (level {operator} limit) n++;
              return n;
            }}"
        ));
        assert_eq!(found, ("deopt-loop".into(), 3.into()), "{operator}");
    }
}

#[test]
fn minified_functions_and_classes_have_their_own_names() {
    let scratch = Scratch::new();
    let program = |[class, function, expression]: [&str; 3]| {
        format!(
            "class {class}{{constructor(){{{function}()}}}}
function {function}(){{(function {expression}(){{for(let n=0;n<1e4;n++);}})()}}
for(const start=process.cpuUsage();process.cpuUsage(start).user<1e5;)new {class}"
        )
    };
    // Each line's first word and the name after it, and the `function` of the expression.
    let map = serde_json::json!({
        "version": 3,
        "sources": ["clock.js"],
        "sourcesContent": [program(["Clock", "wind", "tick"])],
        "names": [],
        "mappings": "AAAA,MAAM;AACN,SAAS,KAAQ;AACjB",
    });
    scratch.write("a.js.map", map.to_string());
    let minified = program(["a", "b", ""]) + "\n//# sourceMappingURL=a.js.map";
    scratch.write("a.js", minified);
    let (outcome, report) = scratch.profiled(&["a.js"]);
    outcome.success();
    let functions = report["functions"].as_array().unwrap();
    for name in ["Clock", "wind", "tick"] {
        let is_named = |function: &Value| function["name"] == name;
        assert!(functions.iter().any(is_named), "{name}: {functions:#?}");
    }
}

#[test]
fn the_holders_of_a_leak_end_where_the_runtime_begins() {
    let scratch = Scratch::new();
    scratch.write(
        "a.js",
        "for (let id = 0; id < 4000; id++) {
          const rows = new Array(2000).fill(id);
          setTimeout(function expire() { return rows; }, 1e6).unref();
        }
        gc();",
    );
    let options = ["--heap", "--expose-gc", "a.js"];
    scratch.profiled(&options).0.success();
    let mut paths = Vec::new();
    let file = std::fs::File::open(scratch.path("run.ticks")).unwrap();
    tickscope_profiler::recording::read(file, |record| {
        if let Event::AllocationRetained(retained) = record.event {
            paths.push(retained.path);
        }
    })
    .unwrap();
    paths.retain(|path| path.contains(&"variable `rows` of the closure `expire`".to_owned()));
    assert!(!paths.is_empty());
    for path in paths {
        assert_eq!(path.last().unwrap(), "the runtime's `timers`", "{path:?}");
    }
}
