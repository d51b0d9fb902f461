//! Costs that land away from their cause, or in code that looks like ordinary work.

use tickscope_events::*;
use tickscope_tick_processor::Selection;

use crate::causes::{FIRST, HELPER, NEXT_PLACE, SECOND, THIRD, cache, collect};
use crate::findings::found;
use crate::story::Story;

/// A story in which `hot` has one statement at each of `places`, and then does other work.
fn hot(body: &str, places: &[&str]) -> Story {
    let mut story = Story::new(&format!(
        "function hot(row) {{\n  {body}\n}}\nfunction other() {{\n  spin;\n}}"
    ));
    story.optimized(FIRST - 1, "hot", places);
    story.optimized(SECOND - 1, "other", &["spin"]);
    story
}

/// Takes `share` of 100 samples at `frames`, and the rest in other work.
fn with_share(mut story: Story, share: usize, frames: &[u64]) -> Vec<String> {
    story.ticks(share, frames);
    story.ticks(100 - share, &[SECOND]);
    found(&story.end())
}

#[test]
fn a_callback_goes_by_the_name_of_the_function_around_it() {
    let mut story =
        Story::new("function scrub(rows) {\n  rows.forEach((row) => { delete row.key; });\n}");
    story.optimized(FIRST - 1, "scrub", &["forEach"]);
    let callback = story.callback("(row)");
    story.code(SECOND - 1, callback, Tier::Optimized, &["delete"]);
    story.builtin(HELPER - 1, "DeleteProperty");
    story.ticks(100, &[HELPER, SECOND]);
    let profile = story.end();
    let finding = &profile.findings.as_ref().unwrap()[0];
    assert_eq!(&*profile.functions[finding.cause.function].name, "scrub");
    assert!(finding.message.contains("`scrub` (main.js:2)"));
}

#[test]
fn samples_on_the_head_of_a_loop_go_where_other_code_shows_them() {
    let run = |tier| {
        let mut story = Story::new(
            "function hash(h) {\n  for (;;) {\n    h = (h * 65599) % 1000000007;\n  }\n}",
        );
        let hash = story.function("hash");
        story.code(FIRST - 1, hash, tier, &["for"]);
        story.code(SECOND - 1, hash, Tier::Optimized, &["%"]);
        story.ticks(90, &[FIRST]);
        story.ticks(10, &[SECOND]);
        let profile = story.end();
        let script = profile.scripts.ids().next().unwrap();
        let lines = Selection::all(&profile).lines(&profile, script);
        let ticks = lines.iter().map(|row| (row.line, row.self_weight));
        (found(&profile), ticks.collect::<Vec<_>>())
    };
    let (findings, ticks) = run(Tier::MidTier);
    assert_eq!(findings, ["smi-overflow main.js:3 100"]);
    assert_eq!(ticks, [(3, 100.0)]);
    assert_eq!(run(Tier::Optimized), (vec![], vec![(2, 90.0), (3, 10.0)]));
}

#[test]
fn a_call_from_the_head_of_a_loop_goes_to_the_one_line_that_makes_it() {
    let run = |witnesses: &[u64]| {
        let mut story = Story::new(
            "function mix(h) {}\nfunction hash(h) {\n  for (;;) {\n    mix(1);\n    mix(2);\n  }\n}",
        );
        story.optimized(THIRD - 1, "mix", &[]);
        let hash = story.function("hash");
        story.code(FIRST - 1, hash, Tier::MidTier, &["for"]);
        story.code(SECOND - 1, hash, Tier::Baseline, &["mix(1", "mix(2"]);
        story.ticks(90, &[THIRD, FIRST]);
        for &witness in witnesses {
            story.ticks(5, &[THIRD, witness]);
        }
        let profile = story.end();
        let caller = profile.walk(profile.samples[0].stack).nth(1).unwrap();
        caller.line.unwrap()
    };
    assert_eq!(run(&[SECOND + NEXT_PLACE]), 5);
    assert_eq!(run(&[SECOND, SECOND + NEXT_PLACE]), 3);
    assert_eq!(run(&[]), 3);
}

#[test]
fn the_exit_of_the_runtime_dilutes_no_share() {
    let mut story = hot("delete row.key;", &["delete"]);
    story.builtin(HELPER - 1, "DeleteProperty");
    story.ticks(20, &[HELPER, FIRST]);
    story.ticks(200, &[SECOND]);
    story.ticks_in(VmState::Other, 60, &[]);
    assert_eq!(found(&story.end()), ["dictionary-object main.js:2 20"]);
}

#[test]
fn converting_an_operand_is_part_of_a_generic_operator() {
    let mut story = hot("return row * 3;", &["*"]);
    story.builtin(HELPER - 1, "Multiply");
    story.builtin(THIRD - 1, "StringToNumber");
    story.ticks(2, &[HELPER, FIRST]);
    assert_eq!(
        with_share(story, 50, &[THIRD, FIRST]),
        ["deopt-loop main.js:2 52"]
    );
}

#[test]
fn a_missing_element_slows_its_calculation_unless_it_is_then_filled_in() {
    let run = |body: &str| {
        let mut story = hot(body, &["[at] ||", "*"]);
        story.tell(Event::IcChanged(IcChanged {
            site: Site {
                address: Address(FIRST),
                at: None,
            },
            kind: IcKind::KeyedLoad,
            from: IcState::Uninitialized,
            to: IcState::Monomorphic,
            shape: Some(ShapeId(1)),
            key: "7".to_owned(),
            modifier: ".OOB".to_owned(),
            reason: String::new(),
        }));
        with_share(story, 70, &[FIRST + NEXT_PLACE])
    };
    assert_eq!(
        run("const v = row[at] || 0;\n  sum += v * 2;"),
        ["holey-read main.js:2 70"]
    );
    assert!(run("row[at] = (row[at] || 0) * 2;").is_empty());
}

#[test]
fn an_element_that_takes_the_runtime_to_find_is_in_a_sparse_array() {
    let mut story = hot("return row[at];", &["[at]"]);
    cache(
        &mut story,
        FIRST,
        IcKind::KeyedLoad,
        "7",
        IcState::Monomorphic,
    );
    story.builtin(HELPER - 1, "KeyedLoadIC");
    story.builtin(THIRD - 1, "(deno)");
    story.ticks(10, &[THIRD, FIRST]);
    assert_eq!(
        with_share(story, 40, &[HELPER, FIRST]),
        ["sparse-array main.js:2 50"]
    );
}

#[test]
fn a_store_that_converts_array_after_array_is_a_transition() {
    let run = |share| {
        let mut story = hot("row[0] = 0.5;", &["= 0.5"]);
        story.builtin(HELPER - 1, "CopyPackedSmiToDoubleElements");
        with_share(story, share, &[HELPER, FIRST])
    };
    assert_eq!(run(40), ["elements-transition main.js:2 40"]);
    assert!(run(20).is_empty());
}

#[test]
fn many_late_properties_outgrow_an_object_unless_its_constructor_adds_them() {
    let run = |target: &str| {
        let body: String = (1..=4).map(|n| format!("{target}.p{n} = {n}; ")).collect();
        let mut story = hot(&body, &["= 1", "= 2", "= 3", "= 4"]);
        (0..4).fold(1, |shape, n| {
            story.add_properties(FIRST + n * NEXT_PLACE, shape, shape, &[&format!("p{n}")])
        });
        with_share(story, 40, &[FIRST])
    };
    assert_eq!(run("row"), ["late-property main.js:2 40"]);
    assert!(run("this").is_empty());
}

#[test]
fn objects_that_differ_only_in_their_prototypes_are_said_to() {
    let mut story = hot(
        "return row.size;\n  Object.create({ ...methods });",
        &["size", "create"],
    );
    let shapes: Vec<_> = (1..=6)
        .map(|n| story.add_properties(FIRST + NEXT_PLACE, 10 * n, 10 * n, &["size"]))
        .collect();
    story.megamorphic_load(FIRST, "size", &shapes);
    story.builtin(HELPER - 1, "LoadIC_Megamorphic");
    story.ticks(100, &[HELPER, FIRST]);
    let findings = story.end().findings.unwrap();
    assert!(
        findings[0]
            .message
            .contains("line 3 gives them different prototypes")
    );
}

#[test]
fn a_key_is_dear_if_it_is_built_or_large() {
    let run = |key: &str| {
        let mut story = hot(&format!("const key = {key}; seen.has(key);"), &["has("]);
        story.builtin(HELPER - 1, "SetPrototypeHas");
        with_share(story, 60, &[HELPER, FIRST])
    };
    assert_eq!(
        run("`${row.x},${row.y}`"),
        ["allocation-churn main.js:2 60"]
    );
    assert_eq!(
        run("row.x * 2 ** 32 + row.y"),
        ["smi-overflow main.js:2 60"]
    );
    assert!(run("row.name").is_empty());
}

#[test]
fn an_unsigned_result_that_is_dear_to_keep_is_an_overflow() {
    let run = |share| {
        with_share(
            hot("state = (state ^ row) >>> 0;", &[">>>"]),
            share,
            &[FIRST],
        )
    };
    assert_eq!(run(50), ["smi-overflow main.js:2 50"]);
    assert!(run(25).is_empty());
}

#[test]
fn a_global_that_is_deleted_costs_the_lines_that_read_it() {
    let run = |ending: &str| {
        let mut story = hot(&format!("sum += tenant.fee;\n  {ending}"), &["fee"]);
        for _ in 0..4 {
            story.deopt(FIRST - 1, "fee", "dependent property cell changed");
        }
        with_share(story, 60, &[FIRST])
    };
    assert_eq!(
        run("delete globalThis.tenant;"),
        ["deopt-loop main.js:3 60"]
    );
    assert!(run("tenant = null;").is_empty());
}

#[test]
fn many_generated_functions_are_always_cold() {
    let run = |scripts: u32| {
        let mut story = Story::new(
            "function make(text) {\n  return new Function(text);\n}\nfunction apply(f) {\n  f(1);\n}",
        );
        story.optimized(FIRST - 1, "make", &["new"]);
        story.optimized(SECOND - 1, "apply", &["f(1)"]);
        for id in 0..scripts {
            story.tell(Event::Script(Script {
                id: ScriptId(10 + id),
                url: format!("(eval) {id}"),
                source: None,
                offsets: OffsetUnit::Utf8,
            }));
        }
        story.ticks_in(VmState::Compiler, 40, &[SECOND]);
        with_share(story, 0, &[])
    };
    assert_eq!(run(300), ["never-optimized main.js:2 40"]);
    assert!(run(3).is_empty());
}

/// Of each 20 samples, `making` are at `place` or in `library` there, and one is in the collector,
/// which frees `freed` megabytes.
fn churning(body: &str, place: &str, library: &str, making: usize, freed: u64) -> bool {
    let mut story = hot(&format!("{body}\n  work;"), &[place, "work"]);
    story.builtin(HELPER - 1, library);
    let frames = &[HELPER, FIRST][usize::from(library.is_empty())..];
    for _ in 0..20 {
        story.ticks(19 - making, &[FIRST + NEXT_PLACE]);
        story.ticks(making, frames);
        story.ticks_in(VmState::Gc, 1, &[]);
        collect(&mut story, CollectionKind::Minor, 4 + freed, 4);
    }
    let found = found(&story.end());
    found
        .iter()
        .any(|finding| finding.starts_with("allocation-churn main.js:2"))
}

#[test]
fn the_bytes_show_churn_that_the_samples_do_not() {
    let run = |freed| churning("z = [z[1], z[0]];", "[z[1]", "", 2, freed);
    assert!(run(150) && !run(20));
}

#[test]
fn a_literal_is_found_from_the_return_before_it() {
    assert!(churning("return { x, y };", "return", "", 12, 20));
    assert!(!churning("return x + y;", "return", "", 12, 20));
}

#[test]
fn using_up_a_copy_is_part_of_making_it() {
    let joined = |body| churning(body, "join", "ArrayPrototypeJoin", 12, 20);
    assert!(joined("text = [...row].reverse().join('');"));
    assert!(!joined("text = row.join('');"));
    assert!(churning(
        "top = Math.max(...row);",
        "max",
        "MathMax",
        12,
        20
    ));
}

#[test]
fn splitting_and_recursion_must_take_nearly_all_the_time() {
    let split = |making| {
        churning(
            "cells = row.split(',');",
            "split",
            "StringPrototypeSplit",
            making,
            20,
        )
    };
    assert!(split(18) && !split(12));
    let copy = |callee| churning(&format!("{callee}([...row]);"), "...", "", 11, 20);
    assert!(copy("print") && !copy("hot"));
}

#[test]
fn loose_equality_is_a_fault_where_it_reads_numbers_from_strings() {
    let run = |helper| {
        let mut story = hot("return row == key;", &["=="]);
        story.builtin(HELPER - 1, helper);
        with_share(story, 40, &[HELPER, FIRST])
    };
    assert_eq!(run("StringToNumber"), ["deopt-loop main.js:2 40"]);
    assert!(run("Equal").is_empty());
}

#[test]
fn finding_lines_for_the_log_dilutes_no_share() {
    let mut story = hot("delete row.key;", &["delete"]);
    story.builtin(HELPER - 1, "DeleteProperty");
    story.builtin(THIRD - 1, "SourcePositionTableIterator");
    story.ticks(500, &[THIRD, SECOND]);
    assert_eq!(
        with_share(story, 20, &[HELPER, FIRST]),
        ["dictionary-object main.js:2 20"]
    );
}

#[test]
fn binding_a_function_makes_a_closure() {
    let call = "job = run.bind(row);";
    assert!(churning(call, "bind", "FastFunctionPrototypeBind", 12, 20));
}

#[test]
fn a_view_of_a_typed_array_is_a_new_array() {
    let call = "part = row.subarray(1);";
    assert!(churning(
        call,
        "subarray",
        "TypedArrayPrototypeSubArray",
        12,
        20
    ));
}

#[test]
fn what_a_list_collects_must_outweigh_the_other_work() {
    let is_churn = |body: &str, place, making: usize| {
        let mut story = hot(&format!("{body}\n  work;"), &[place, "work"]);
        for _ in 0..10 {
            story.ticks(making, &[FIRST]);
            story.ticks_in(VmState::Gc, 1, &[]);
            collect(&mut story, CollectionKind::Minor, 44, 4);
            story.ticks(39 - making, &[FIRST + NEXT_PLACE]);
        }
        !found(&story.end()).is_empty()
    };
    assert!(is_churn("out.last = { row };", "= {", 18));
    assert!(!is_churn("out.push({ row });", "push", 18));
    assert!(is_churn("out.push({ row });", "push", 24));
}

#[test]
fn a_quotient_is_no_index() {
    let message = |body| {
        let mut story = hot(body, &["[at"]);
        cache(
            &mut story,
            FIRST,
            IcKind::KeyedLoad,
            "7",
            IcState::Megamorphic,
        );
        story.builtin(HELPER - 1, "KeyedLoadIC_Megamorphic");
        story.ticks(100, &[HELPER, FIRST]);
        story.end().findings.unwrap().remove(0).message
    };
    assert!(message("return row[at / 2];").contains("not whole numbers"));
    assert!(message("return row[at / 2 | 0];").contains("at holes"));
}

#[test]
fn a_key_that_the_runtime_hashes_is_a_number_unless_strings_show() {
    let run = |other_helper| {
        let mut story = hot("seen.has(row.key);", &["has("]);
        story.builtin(HELPER - 1, "GetSimpleHash");
        story.builtin(THIRD - 1, other_helper);
        story.ticks(2, &[THIRD, FIRST]);
        with_share(story, 30, &[HELPER, FIRST])
    };
    assert_eq!(
        run("FindOrderedHashSetEntry"),
        ["smi-overflow main.js:2 32"]
    );
    assert!(run("StringEqual").is_empty());
}

#[test]
fn a_map_that_converts_its_result_is_churn() {
    let run = |helper| {
        let mut story = hot("return row.map(half);", &["map("]);
        story.builtin(HELPER - 1, helper);
        for _ in 0..50 {
            story.ticks(2, &[HELPER, FIRST]);
            story.ticks(4, &[FIRST]);
            story.ticks(4, &[SECOND]);
            collect(&mut story, CollectionKind::Minor, 7, 4);
        }
        found(&story.end())
    };
    assert_eq!(
        run("CopyPackedSmiToDoubleElements"),
        ["allocation-churn main.js:2 300"]
    );
    assert!(run("CallFunction").is_empty());
}

#[test]
fn big_integers_are_a_fault_only_among_numbers() {
    let run = |value: &str| {
        let mut story = hot(&format!("total = row * row;\n  row = {value};"), &["*"]);
        story.builtin(HELPER - 1, "Multiply");
        with_share(story, 40, &[HELPER, FIRST])
    };
    assert_eq!(run("isOld ? BigInt(n) : n"), ["deopt-loop main.js:2 40"]);
    assert!(run("BigInt(n)").is_empty());
    assert!(run("typeof n === 'bigint' ? n : BigInt(n)").is_empty());
}

#[test]
fn objects_that_are_made_with_one_property_of_their_own_really_differ() {
    let run = |extras: [&[&str]; 5]| {
        let mut story = hot(
            "block = { size };\n  block[name] = 1;\n  return row.size;",
            &["{ size", "= 1", "size;"],
        );
        let core = story.add_properties(FIRST, 1, 1, &["size"]);
        let shapes = extras
            .iter()
            .zip(1..)
            .map(|(names, n)| story.add_properties(FIRST + NEXT_PLACE, core, 10 * n, names));
        let shapes: Vec<_> = shapes.collect();
        story.megamorphic_load(FIRST + 2 * NEXT_PLACE, "size", &shapes);
        story.builtin(HELPER - 1, "LoadIC_Megamorphic");
        with_share(story, 40, &[HELPER, FIRST + 2 * NEXT_PLACE])
    };
    assert_eq!(
        run([&["a"], &["b"], &["c"], &["d"], &["e"]]),
        ["megamorphic main.js:4 40"]
    );
    assert_eq!(
        run([&[], &["a"], &["b"], &["a", "b"], &["c"]]),
        ["late-property main.js:3 40"]
    );
}

#[test]
fn large_integers_are_garbage_only_on_an_engine_that_boxes_them() {
    let run = |engine| {
        let mut story = Story::on(engine, "function hot(row) {\n  row.at = Date.now() + 5;\n}");
        story.optimized(FIRST - 1, "hot", &["= Date"]);
        for _ in 0..50 {
            story.ticks(4, &[FIRST]);
            story.ticks_in(VmState::Gc, 1, &[]);
            story.ticks(5, &[FIRST]);
            collect(&mut story, CollectionKind::Minor, 7, 4);
        }
        found(&story.end())
    };
    assert_eq!(run("node 26.1.0"), ["smi-overflow main.js:2 500"]);
    assert!(run("tickscope 0.1.0").is_empty());
}

#[test]
fn a_push_that_needs_the_generic_store_converts_its_array() {
    let run = |helper| {
        let mut story = hot("row.push(label);", &["push("]);
        story.builtin(THIRD - 1, "ArrayPrototypePush");
        story.builtin(HELPER - 1, helper);
        with_share(story, 40, &[HELPER, THIRD, FIRST])
    };
    assert_eq!(run("SetProperty"), ["elements-transition main.js:2 40"]);
    assert!(run("GrowFastDoubleElements").is_empty());
}

#[test]
fn an_endless_deopt_loop_needs_fewer_samples() {
    let run = |deopts| {
        let mut story = hot("return row.size;", &["size"]);
        let function = story.function("hot");
        story.code(THIRD - 1, function, Tier::Baseline, &["size"]);
        story.code(HELPER - 1, function, Tier::Optimized, &["size"]);
        for _ in 0..deopts {
            story.deopt(HELPER - 1, "size", "wrong map");
        }
        story.ticks(20, &[THIRD]);
        story.ticks(480, &[SECOND]);
        found(&story.end())
    };
    assert_eq!(run(40), ["deopt-loop main.js:2 20"]);
    assert!(run(20).is_empty());
}
