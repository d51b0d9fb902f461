//! What each format's files mean.

use tickscope_tick_processor::import::Importer;

use super::*;

fn shop() -> Stacks {
    expect(&[
        ("main;parse", 3.0),
        ("main;parse;lex", 2.0),
        ("main;render", 4.0),
        ("(garbage collector)", 1.0),
    ])
}

fn function<'a>(profile: &'a Profile, name: &str) -> &'a Function {
    let mut functions = profile.functions.values();
    functions.find(|function| &*function.name == name).unwrap()
}

fn times(profile: &Profile) -> Vec<Nanos> {
    profile.samples.iter().map(|sample| sample.time).collect()
}

fn cpuprofile(nodes: &[&str], rest: &str) -> String {
    let node = |(index, fields): (usize, &&str)| {
        let (name, fields) = fields.split_once(' ').unwrap_or((fields, r#""x":0"#));
        let id = index + 1;
        format!(r#"{{"id":{id},"callFrame":{{"functionName":"{name}"}},{fields}}}"#)
    };
    let nodes: Vec<_> = nodes.iter().enumerate().map(node).collect();
    format!(r#"{{"nodes":[{}],{rest}}}"#, nodes.join(","))
}

fn open_together(files: &[&str]) -> Result<Profile, String> {
    let mut importer = Importer::default();
    for file in files {
        let added = importer.add("file", &mut file.as_bytes(), None);
        added.map_err(|error| error.to_string())?;
    }
    Ok(importer.finish())
}

#[test]
fn every_format_gives_the_same_stacks_and_locations() {
    for name in [
        "shop.cpuprofile",
        "shop.head.cpuprofile",
        "shop.trace.json",
        "shop.hermes.json",
        "shop.speedscope.json",
        "shop.folded",
    ] {
        let profile = open(fixture(name));
        assert_eq!(stacks(&profile), shop(), "{name}");
        assert_eq!(profile.notes, [""; 0], "{name}");
        let waiting: Weight = profile.waiting.iter().map(|sample| sample.weight).sum();
        assert_eq!(waiting, 2.0, "{name}");
        let parse = function(&profile, "parse");
        assert_eq!((parse.line, parse.column), (Some(12), Some(15)), "{name}");
        let path = &profile.scripts[parse.script.unwrap()].path;
        assert_eq!(&**path, "/app/shop.js", "{name}");
        let gc = function(&profile, "(garbage collector)");
        assert_eq!(gc.kind, FunctionKind::GarbageCollector, "{name}");
        assert!(profile.deopts.is_none() && profile.ics.is_none(), "{name}");
    }
}

#[test]
fn the_first_delta_is_start_up_and_not_a_weight() {
    let profile = open(fixture("shop.cpuprofile"));
    assert_eq!(profile.meta.interval, Some(1e6));
    assert_eq!(times(&profile)[..2], [5_200_000, 6_200_000]);
    assert_eq!(profile.meta.duration, Some(17_200_000));
}

#[test]
fn lines_come_from_position_ticks_and_from_chunks() {
    for name in ["shop.cpuprofile", "shop.trace.json"] {
        let profile = open(fixture(name));
        let lines = profile.samples.iter().map(|s| profile.leaf(s.stack).line);
        let mut lines: Vec<_> = lines.flatten().collect();
        lines.sort();
        assert_eq!(lines, [46, 46, 46, 47], "{name}");
    }
}

#[test]
fn samples_outrank_hit_counts_which_stand_in_without_them() {
    let nodes = [r#"(root) "children":[2]"#, r#"a "hitCount":9"#];
    let sampled = open(cpuprofile(&nodes, r#""samples":[2,2]"#));
    assert_eq!(stacks(&sampled), expect(&[("a", 2.0)]));
    let counted = open(cpuprofile(&nodes, r#""startTime":0,"endTime":9000"#));
    assert_eq!(stacks(&counted), expect(&[("a", 9.0)]));
    assert_eq!(counted.meta.interval, Some(1e6));
    assert!(!counted.meta.timed);
}

#[test]
fn negative_deltas_are_sorted_and_not_clamped() {
    let nodes = ["(root)", r#"a "parent":1"#, r#"b "parent":1"#];
    let rest = r#""startTime":0,"samples":[2,3,2],"timeDeltas":[30,-20,40]"#;
    let profile = open(cpuprofile(&nodes, rest));
    assert_eq!(times(&profile), [10_000, 30_000, 50_000]);
    let first = profile.leaf(profile.samples[0].stack).function;
    assert_eq!(&*profile.functions[first].name, "b");
}

#[test]
fn nameless_functions_on_one_line_differ_by_column() {
    let node = |id, column| {
        format!(
            r#"{{"id":{id},"callFrame":{{"url":"min.js","lineNumber":0,"columnNumber":{column}}}}}"#
        )
    };
    let file = format!(
        r#"{{"nodes":[{},{}],"samples":[1,2]}}"#,
        node(1, 5),
        node(2, 90)
    );
    let profile = open(file);
    let columns: Vec<_> = profile.functions.values().map(|f| f.column).collect();
    assert_eq!(columns, [Some(6), Some(91)]);
}

#[test]
fn half_a_surrogate_pair_does_not_stop_a_file() {
    let profile = open(cpuprofile(&[r"a\ud800z"], r#""samples":[1]"#));
    let name = &profile.functions.values().next().unwrap().name;
    assert!(name.starts_with("a\u{fffd}") && name.ends_with('z'));
}

#[test]
fn a_profile_opens_inside_the_inspectors_reply() {
    let reply = format!(
        r#"{{"id":3,"result":{{"profile":{}}}}}"#,
        fixture("shop.cpuprofile")
    );
    assert_eq!(stacks(&open(reply)), shop());
}

#[test]
fn unknown_nodes_are_shown_as_unresolved() {
    let profile = open(cpuprofile(
        &["a", r#"b "parent":77"#],
        r#""samples":[1,2,99]"#,
    ));
    let expected = [("a", 1.0), ("(cut stack);b", 1.0), ("(unresolved)", 1.0)];
    assert_eq!(stacks(&profile), expect(&expected));
    assert!(profile.notes[0].contains("1 of the samples"));
}

#[test]
fn chunks_join_in_order_of_time_on_the_profiled_thread() {
    let profile = open(fixture("shop.trace.json"));
    assert_eq!(times(&profile), times(&open(fixture("shop.cpuprofile"))));
    let labels: Vec<_> = profile.threads.values().map(Thread::label).collect();
    assert_eq!(labels, ["Renderer [40] CrRendererMain"]);
    let pause = profile.gc.unwrap()[0];
    assert_eq!((pause.start, pause.duration), (10_000_000, 700_000));
}

#[test]
fn chunks_of_two_processes_with_one_id_stay_apart() {
    let trace = fixture("shop.trace.json");
    let events = &trace[trace.find('[').unwrap() + 1..trace.rfind(']').unwrap()];
    let other = events.replace(r#""pid":40"#, r#""pid":50"#);
    let profile = open(format!("[{events},{},", other.replace("lex", "scan")));
    assert_eq!(profile.threads.len(), 2);
    let scan = ["main", "parse", "scan"].map(str::to_owned);
    assert_eq!(stacks(&profile)[&scan[..]], 2.0);
}

#[test]
fn a_trace_without_samples_shows_its_spans() {
    let profile = open(fixture("spans.trace.json"));
    assert_eq!(profile.meta.unit, Unit::Nanoseconds);
    let expected = [
        ("main;parse", 3e3),
        ("main;parse;lex", 2e3),
        ("main;render", 4e3),
    ];
    assert_eq!(stacks(&profile), expect(&expected));
}

#[test]
fn a_heap_profile_weighs_bytes() {
    let profile = open(fixture("shop.heapprofile"));
    assert_eq!(profile.meta.unit, Unit::Bytes);
    let expected = [
        ("main;parse", 3072.0),
        ("main;parse;lex", 2048.0),
        ("main;render", 4096.0),
    ];
    assert_eq!(stacks(&profile), expect(&expected));
}

#[test]
fn perf_script_gives_threads_tiers_and_libraries() {
    let profile = open(fixture("shop.perf.txt"));
    let mut expected = shop();
    expected.pop_first();
    expected.insert(vec!["v8::internal::Heap::Scavenge()".to_owned()], 1.0);
    assert_eq!(stacks(&profile), expected);
    assert_eq!(profile.meta.interval, Some(1e6));
    assert_eq!(times(&profile)[9], 9_000_000);
    let tiers: Vec<_> = profile
        .walk(profile.samples[0].stack)
        .map(|f| f.tier)
        .collect();
    assert_eq!(tiers, [Some(Tier::Optimized), Some(Tier::Interpreted)]);
    let thread = profile.threads.values().next().unwrap();
    assert_eq!(thread.label(), "node main.js [40]");
}

#[test]
fn perf_script_takes_any_choice_of_fields_and_one_event() {
    for header in [
        "V8 Worker 1 77 [002] 12.5: 1000 cycles:u:",
        "kworker/0:1 70/77 12.5: cycles:",
        "node 77 cycles:",
        "    node 77 12.5: sched:sched_switch: prev_pid=77 ==> next_pid=0",
    ] {
        let frames = "\t1f get a+0x4 (/lib/x.so)\n\t2e [unknown] (/lib/x.so)";
        let profile = open(format!(
            "{header}\n{frames}\n\nnode 77 12.6: faults:\n{frames}\n"
        ));
        assert_eq!(
            stacks(&profile),
            expect(&[("[x.so];get a", 1.0)]),
            "{header}"
        );
        assert_eq!(profile.threads.values().next().unwrap().tid, Some(77));
        assert!(profile.notes[0].contains("1 samples of other events"));
    }
    let flat = open(
        "  node 77 12.5: 1 cycles:  7f1 JS:o*'get x /my app/a.js:3:1+0x4 (/tmp/perf-77.map)\n",
    );
    assert_eq!(stacks(&flat), expect(&[("get x", 1.0)]));
}

#[test]
fn folded_names_hold_spaces_and_counts_hold_fractions() {
    let profile = open("[unknown];get value 0.25\n#secret;step 2 1.5\nno count here\na 1e3\n");
    let expected = [
        ("[unknown];get value", 0.25),
        ("#secret;step 2", 1.5),
        ("a", 1e3),
    ];
    assert_eq!(stacks(&profile), expect(&expected));
    assert!(profile.notes[0].contains("line 3 was skipped"));
}

#[test]
fn a_differential_folded_file_gives_its_second_counts() {
    let profile = open("a;b 1 5\na 2 7\n");
    assert_eq!(stacks(&profile), expect(&[("a;b", 5.0), ("a", 7.0)]));
}

#[test]
fn several_files_share_one_clock() {
    let first = fixture("shop.cpuprofile");
    let later = first
        .replace("900000", "1900000")
        .replace("917200", "1917200");
    let profile = open_together(&[&later, &first]).unwrap();
    assert_eq!((profile.threads.len(), profile.samples.len()), (2, 20));
    assert_eq!(times(&profile)[10], 1_005_200_000);
}

#[test]
fn files_of_different_rates_are_weighed_by_time() {
    let slow = fixture("shop.cpuprofile");
    let profile = open_together(&[&slow, &slow.replace(",1000", ",100")]).unwrap();
    assert_eq!(profile.meta.unit, Unit::Nanoseconds);
    assert_eq!(stacks(&profile).values().sum::<Weight>(), 11e6);
}

#[test]
fn a_heap_profile_beside_a_cpu_profile_gives_its_allocations() {
    let files = [fixture("shop.heapprofile"), fixture("shop.cpuprofile")];
    let profile = open_together(&[&files[0], &files[1]]).unwrap();
    assert_eq!(stacks(&profile), shop());
    let live = profile.allocations.iter().flatten().map(|row| row.live);
    assert_eq!(live.sum::<u64>(), 9216);
}

#[test]
fn counts_and_times_are_not_added_up() {
    let error = open_together(&["a 1\n", &fixture("spans.trace.json")]).unwrap_err();
    assert!(error.contains("open these profiles separately"));
}
