use tickscope_engine::Options;
use tickscope_events::{Address, CodeKind, IcKind, IcState, ShapeChange, VmState};

use crate::recorded::{Recorded, eager, events};

/// The innermost function at an address, for a run in which no code is freed.
fn function_at(recorded: &Recorded, Address(address): Address) -> &str {
    let mut all = events!(recorded, CodeCreated);
    let code = all
        .rfind(|code| (code.start.0..code.start.0 + u64::from(code.size)).contains(&address))
        .expect("every address has code");
    let position = code
        .positions
        .iter()
        .rfind(|position| code.start.0 + u64::from(position.code_offset) <= address);
    match (&code.kind, position.and_then(|position| position.inlining)) {
        (_, Some(inlining)) => {
            recorded.name_of(code.inlinings[inlining.0 as usize].function.unwrap())
        }
        (CodeKind::JavaScript { function, .. }, None) => recorded.name_of(*function),
        (CodeKind::Builtin(name), None) => name,
        (kind, None) => panic!("{kind:?}"),
    }
}

#[test]
fn ticks_find_the_function_that_is_running_in_each_tier() {
    let source = "function heavy(n) { for (let i = 0; i < 20000; i++) n = Math.imul(n, n) + i | 0; return n; }
        function light(n) { return heavy(n) + 1; }
        for (const end = Date.now() + 600; Date.now() < end; ) light(3);";
    for options in [
        eager(),
        Options {
            jit: false,
            ..Options::default()
        },
    ] {
        let recorded = Recorded::of(options, source);
        let running = recorded
            .ticks
            .iter()
            .filter(|tick| tick.state == VmState::JavaScript);
        let names: Vec<&str> = running
            .filter_map(|tick| Some(function_at(&recorded, *tick.frames.first()?)))
            .collect();
        let heavy = names
            .iter()
            .filter(|name| ["heavy", "Math.imul"].contains(name))
            .count();
        assert!(heavy > 0 && heavy * 10 >= names.len() * 7, "{names:?}");
    }
}

#[test]
fn a_megamorphic_site_is_reported_with_its_shapes() {
    let source = "function read(o) { return o.x; } for (const key of 'aabcdef') read({ [key]: 1, x: 2 }); const o = { a: 1 }; delete o.a;";
    let recorded = Recorded::of(Options::default(), source);
    let change = events!(recorded, IcChanged)
        .find(|change| {
            change.to == IcState::Megamorphic && change.key == "x" && change.kind == IcKind::Load
        })
        .unwrap();
    assert_eq!(function_at(&recorded, change.site.address), "read");
    assert!(
        events!(recorded, ShapeDescribed)
            .any(|shape| Some(shape.shape) == change.shape && shape.properties == ["e", "x"])
    );
    assert!(
        events!(recorded, ShapeChanged)
            .any(|change| change.kind == ShapeChange::DictionaryByDelete && change.name == "a")
    );
}

#[test]
fn a_leak_names_the_variable_that_holds_it() {
    let source = "globalThis.remember = (() => { const cache = []; return function remember(n) { cache.push(new Array(2000).fill(n)); }; })();
        for (let i = 0; i < 1500; i++) remember(i);";
    let recorded = Recorded::with(eager(), source, |engine| engine.vm().sample_allocations());
    let paths: Vec<_> = events!(recorded, AllocationRetained)
        .map(|retained| &retained.path)
        .collect();
    assert!(
        paths
            .iter()
            .any(|path| path.contains(&"variable `cache` of the closure `remember`".to_owned())),
        "{paths:?}"
    );
    let sampled: u64 = events!(recorded, Allocation)
        .map(|allocation| allocation.bytes)
        .sum();
    assert!((20 << 20..30 << 20).contains(&sampled), "{sampled}");
}

#[test]
fn samples_of_garbage_do_not_pass_for_survivors() {
    let source = "let last; for (let i = 0; i < 3e6; i++) last = new Array(30).fill(i);";
    let recorded = Recorded::with(eager(), source, |engine| engine.vm().sample_allocations());
    let sampled = events!(recorded, Allocation).count();
    let freed: usize = events!(recorded, AllocationsFreed)
        .map(|freed| freed.ids.len())
        .sum();
    let collections = events!(recorded, AllocationsFreed).count();
    assert!(collections > 20, "{collections}");
    assert!(
        sampled - freed < collections / 4,
        "{freed} of {sampled}, {collections}"
    );
}
