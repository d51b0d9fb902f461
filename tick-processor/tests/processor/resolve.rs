//! From ticks to stacks, and the ways in which other tools blame the wrong function.

use std::time::Duration;

use proptest::prelude::*;
use serde_json::Value;
use tickscope_events::*;
use tickscope_tick_processor::aggregate::HistoryEvent;
use tickscope_tick_processor::resolve::TickProcessor;
use tickscope_tick_processor::{Profile, Selection, report};

use crate::story::{Story, last_stack, samples};

const SOURCE: &str = "\
function main() {
  outer(1);
}
function outer(x) {
  return inner(x) + 1;
}
function inner(x) {
  return x.size;
}";

fn json(profile: &Profile) -> Value {
    let mut bytes = Vec::new();
    report::json(profile, &mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

fn read_log(log: &str) -> Profile {
    let mut processor = TickProcessor::new();
    tickscope_profiler::v8_log::read(log.as_bytes(), |record| processor.process(record)).unwrap();
    processor.finish()
}

#[test]
fn the_preloads_own_work_is_in_no_total() {
    let mut story = Story::new(SOURCE);
    let (script, beat) = (ScriptId(77), FunctionId(77));
    story.tell(Event::Script(Script {
        id: script,
        url: "tickscope:preload".to_owned(),
        source: None,
        offsets: OffsetUnit::Utf8,
    }));
    story.tell(Event::Function(Function {
        id: beat,
        name: "beat".to_owned(),
        script: Some(script),
        ..Function::default()
    }));
    story.code(0x1000, beat, Tier::Optimized, &[]);
    story.optimized(0x2000, "main", &[]);
    story.builtin(0x3000, "ArrayPrototypePush");
    story.ticks(3, &[0x3010, 0x1010]);
    story.ticks(5, &[0x3010, 0x1010, 0x2010]);
    let report = json(&story.end());
    assert_eq!(report["overhead"], 3);
    assert_eq!(report["samples"], 5);
}

#[test]
fn a_tick_meets_the_code_map_of_its_own_moment() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "outer", &[]);
    story.ticks(1, &[0x1010]);
    story.tell(Event::CodeMoved(CodeMoved {
        from: Address(0x1000),
        to: Address(0x2000),
    }));
    story.ticks(2, &[0x2010]);
    story.ticks(4, &[0x1010]);
    // It covers only the end of the old code, but all of that is gone.
    story.optimized(0x2080, "inner", &[]);
    story.ticks(8, &[0x2090]);
    story.ticks(16, &[0x2010]);
    story.tell(Event::CodeFreed(CodeFreed {
        start: Address(0x2080),
    }));
    story.ticks(32, &[0x2090]);
    let profile = story.end();
    assert_eq!(samples(&profile, "outer"), (3.0, 3.0));
    assert_eq!(samples(&profile, "inner"), (8.0, 8.0));
    assert_eq!(json(&profile)["unresolved"], 4 + 16 + 32);
}

#[test]
fn inlined_frames_come_back_with_their_lines() {
    let mut story = Story::new(SOURCE);
    let [main, outer, inner] =
        ["main", "function outer", "function inner"].map(|name| story.function(name));
    let call = |function, place, parent: Option<u32>| Inlining {
        function: Some(function),
        call_offset: story.offset(place),
        parent: parent.map(InliningId),
    };
    let inlinings = vec![
        call(outer, "outer(1)", None),
        call(inner, "inner(x) +", Some(0)),
    ];
    let position = SourcePosition {
        code_offset: 0,
        script_offset: story.offset("size"),
        inlining: Some(InliningId(1)),
    };
    story.create(
        0x1000,
        CodeKind::JavaScript {
            function: main,
            tier: Tier::Optimized,
        },
        vec![position],
        inlinings,
    );
    story.ticks(1, &[0x1008]);
    assert_eq!(
        last_stack(&story.end()),
        ["function inner:8", "function outer:5", "main:2"]
    );
}

#[test]
fn a_return_address_belongs_to_the_call_before_it() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "main", &["outer(1)", "}"]);
    story.optimized(0x2000, "outer", &["inner(x) +"]);
    story.ticks(1, &[0x2000, 0x1010]);
    assert_eq!(last_stack(&story.end()), ["outer:5", "main:2"]);
}

#[test]
fn a_function_has_one_row_and_one_history_across_tiers() {
    let mut story = Story::new(SOURCE);
    let main = story.function("main");
    story.code(0x1000, main, Tier::Interpreted, &[]);
    story.ticks(3, &[0x1001]);
    story.code(0x2000, main, Tier::Optimized, &[]);
    story.ticks(5, &[0x2001]);
    story.wait(1);
    story.deopt(0x2000, "outer(1)", "wrong map");
    story.ticks(2, &[0x1001]);
    let profile = story.end();
    let report = json(&profile);
    assert_eq!(report["functions"].as_array().unwrap().len(), 1);
    assert_eq!(
        report["functions"][0]["tiers"],
        serde_json::json!({"interpreted": 5, "baseline": 0, "optimized": 5})
    );
    assert_eq!(report["deopts"][0]["line"], 2);

    let function = profile.leaf(profile.samples[0].stack).function;
    let history = Selection::all(&profile)
        .history(&profile, function)
        .unwrap();
    assert!(matches!(history[2].event, HistoryEvent::Deoptimized(_)));
    assert_eq!(
        history.iter().map(|entry| entry.samples.sum()).sum::<f64>(),
        10.0
    );
    assert_eq!(history[2].samples.sum(), 2.0);
}

#[test]
fn helpers_are_their_callers_time_and_library_functions_their_own() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "main", &[]);
    story.builtin(0x8000, "StringAdd_CheckNone");
    story.builtin(0x9000, "ArrayPrototypeSort");
    story.ticks(2, &[0x8001, 0x1001]);
    story.ticks(3, &[0x9001, 0x1001]);
    let profile = story.end();
    assert_eq!(samples(&profile, "main"), (2.0, 5.0));
    assert_eq!(samples(&profile, "Array.prototype.sort"), (3.0, 3.0));
}

#[test]
fn the_caller_that_a_frameless_builtin_hides_is_a_marked_estimate() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "main", &["outer(1)"]);
    story.optimized(0x2000, "outer", &["inner(x) +"]);
    story.builtin(0x8000, "LoadIC_Megamorphic");
    story.ticks(1, &[0x2001, 0x1001]);
    story.ticks(9, &[0x8001, 0x1001]);
    let report = json(&story.end());
    let first = &report["functions"][0];
    assert_eq!(
        (&first["name"], &first["self"], &first["estimated"]),
        (&"outer".into(), &10.into(), &9.into())
    );
}

#[test]
fn the_calls_under_a_cold_caller_are_its_optimised_callees() {
    let run = |tier| {
        let mut story = Story::new(SOURCE);
        let main = story.function("main");
        story.code(0x1000, main, tier, &["outer(1)"]);
        story.optimized(0x2000, "outer", &["inner(x) +"]);
        story.builtin(0x8000, "CallBoundFunction");
        story.ticks(1, &[0x2001, 0x1001]);
        story.ticks(9, &[0x8001, 0x1001]);
        samples(&story.end(), "outer").0
    };
    assert_eq!((run(Tier::Interpreted), run(Tier::Optimized)), (10.0, 1.0));
}

#[test]
fn a_hidden_caller_is_also_restored_under_the_library_and_the_event_loop() {
    for callers in [&[0x9001, 0x1001][..], &[]] {
        let mut story = Story::new(SOURCE);
        story.optimized(0x1000, "main", &["outer(1)"]);
        story.optimized(0x2000, "outer", &["inner(x) +"]);
        story.builtin(0x8000, "LoadIC_Megamorphic");
        story.builtin(0x9000, "ArrayMap");
        story.ticks(1, &[&[0x2001], callers].concat());
        story.ticks(9, &[&[0x8001], callers].concat());
        assert_eq!(samples(&story.end(), "outer").0, 10.0);
    }
}

#[test]
fn waiting_is_not_cpu_time_and_the_engines_work_has_rows() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "main", &[]);
    for (state, number) in [
        (VmState::Waiting, 50),
        (VmState::Idle, 20),
        (VmState::Logging, 7),
        (VmState::Gc, 3),
        (VmState::Parser, 2),
    ] {
        story.ticks_in(state, number, &[0x5000, 0x1001]);
    }
    let profile = story.end();
    assert_eq!(samples(&profile, "(garbage collector)").0, 3.0);
    assert_eq!(samples(&profile, "(compile)").0, 2.0);
    assert_eq!(json(&profile)["samples"], 5);
    assert_eq!(json(&profile)["waiting"], 70);
    assert_eq!(json(&profile)["overhead"], 7);
}

#[test]
fn the_engines_work_is_under_the_function_that_asked_for_it() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "main", &[]);
    story.ticks_in(VmState::Parser, 2, &[0x1001]);
    assert_eq!(samples(&story.end(), "main"), (0.0, 2.0));
}

#[test]
fn time_in_which_another_program_had_the_cpu_is_not_counted() {
    let starved = |clock: Option<u64>| {
        let mut story = Story::new(SOURCE);
        story.optimized(0x1000, "main", &[]);
        for _ in 0..20 {
            story.ticks(5, &[0x1001]);
            story.wait(12);
        }
        if let Some(total) = clock.map(Duration::from_millis) {
            story.tell(Event::CpuTime(CpuTime { total }));
        }
        json(&story.end())["cpu_ms"].as_f64()
    };
    assert_eq!(starved(None), Some(100.0));
    assert_eq!(starved(Some(130)), Some(130.0));
}

#[test]
fn a_very_deep_stack_counts_once() {
    let mut story = Story::new(SOURCE);
    story.optimized(0x1000, "main", &[]);
    story.ticks(2, &vec![0x1001; 100_000]);
    let profile = story.end();
    assert_eq!(samples(&profile, "main"), (2.0, 2.0));
    report::text(&profile, &mut Vec::new()).unwrap();
}

#[test]
fn odd_names_missing_source_unknown_lines_and_a_cut_end_cost_nothing_else() {
    let profile = read_log(
        "v8-version,11,3,244,8,-node.33,0\n\
         code-creation,JS,10,100,0x1000,64,a;b, c\x1b /app/gone.js:3:9,0x900,~\n\
         line-from-the-future,1,2\n\
         tick,0x1004,2000,0,0x0,0\n\
         tick,0x1004,30",
    );
    let report = json(&profile);
    let first = &report["functions"][0];
    assert_eq!(
        (&first["name"], &first["file"], &first["line"]),
        (&"a;b, c\u{1b}".into(), &"/app/gone.js".into(), &3.into())
    );
    assert_eq!(report["samples"], 1);
    assert!(report["deopts"].is_null() && report["findings"].is_null());
    let mut text = Vec::new();
    report::text(&profile, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(
        text.contains("cut off") && text.contains("Skipped 1 entry"),
        "{text}"
    );
    assert!(
        text.contains("a;b, c") && !text.contains('\u{1b}'),
        "{text}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn totals_agree_everywhere(ticks in prop::collection::vec((0..10usize, prop::collection::vec(1..7u64, 1..6)), 1..60)) {
        let mut story = Story::new(SOURCE);
        for (start, name) in [(0x1000, "main"), (0x2000, "outer"), (0x3000, "inner")] {
            story.optimized(start, name, &["size"]);
        }
        story.builtin(0x4000, "LoadIC");
        story.builtin(0x5000, "MathSqrt");
        let mut on_cpu = 0.0;
        for (state, frames) in ticks {
            let frames: Vec<_> = frames.iter().map(|frame| frame * 0x1000 + 1).collect();
            story.ticks_in(VmState::ALL[state], 1, &frames);
            on_cpu += f64::from(VmState::ALL[state].is_on_cpu() && VmState::ALL[state] != VmState::Logging);
        }
        let profile = story.end();
        let selection = Selection::all(&profile);
        let rows = selection.functions(&profile);
        prop_assert_eq!(selection.total(), on_cpu);
        prop_assert_eq!(rows.iter().map(|row| row.self_weight).sum::<f64>(), on_cpu);
        prop_assert_eq!(selection.time_split(&profile).kinds.iter().map(|kind| kind.1).sum::<f64>(), on_cpu);
        prop_assert!(rows.iter().all(|row| row.self_weight <= row.total && row.total <= on_cpu));
    }
}
