//! Causes that no event names, and healthy code that looks like them: the source tells them apart.

use std::time::Duration;

use tickscope_events::*;

use crate::findings::found;
use crate::story::Story;

pub(crate) const FIRST: u64 = 0x1001;
pub(crate) const SECOND: u64 = 0x2001;
pub(crate) const THIRD: u64 = 0x3001;
pub(crate) const HELPER: u64 = 0x8001;
/// From one place in a function's code to the next.
pub(crate) const NEXT_PLACE: u64 = 16;
const MEGABYTE: u64 = 1_000_000;

pub(crate) fn collect(story: &mut Story, kind: CollectionKind, before: u64, after: u64) {
    story.tell(Event::Collection(Collection {
        kind,
        duration: Duration::ZERO,
        used_before: Some(before * MEGABYTE),
        used_after: Some(after * MEGABYTE),
    }));
}

pub(crate) fn cache(story: &mut Story, address: u64, kind: IcKind, key: &str, to: IcState) {
    story.tell(Event::IcChanged(IcChanged {
        site: Site {
            address: Address(address),
            at: None,
        },
        kind,
        from: IcState::Uninitialized,
        to,
        shape: Some(ShapeId(1)),
        key: key.to_owned(),
        modifier: String::new(),
        reason: String::new(),
    }));
}

/// Of each 20 samples, `making` are at `place`, 3 in the collector, and the others at work.
fn churning(statement: &str, place: &str, making: usize) -> Vec<String> {
    let mut story = Story::new(&format!(
        "function step(state) {{\n  {statement}\n  work;\n}}"
    ));
    story.optimized(FIRST - 1, "step", &[place, "work"]);
    for _ in 0..20 {
        story.ticks(17 - making, &[FIRST + NEXT_PLACE]);
        story.ticks(making, &[FIRST]);
        story.ticks_in(VmState::Gc, 3, &[]);
        collect(&mut story, CollectionKind::Minor, 20, 4);
    }
    found(&story.end())
}

#[test]
fn churn_must_outweigh_the_work_on_what_is_made() {
    let copy = |making| churning("state = {\n...state,\n};", "...", making);
    assert_eq!(copy(8), ["allocation-churn main.js:2 217"]);
    assert!(copy(4).is_empty());
    let row = |making| churning("const row = new Array(n);", "new", making);
    assert!(row(8).is_empty());
    assert_eq!(row(14), ["allocation-churn main.js:2 337"]);
}

#[test]
fn objects_without_a_prototype_are_dictionaries() {
    let run = |maker: &str| {
        let mut story = Story::new(&format!(
            "function make() {{\n  return {maker};\n}}\nfunction read(row) {{\n  return row.hits;\n}}"
        ));
        story.optimized(FIRST - 1, "make", &["return"]);
        story.optimized(SECOND - 1, "read", &["hits"]);
        story.builtin(HELPER - 1, "LoadIC");
        cache(
            &mut story,
            SECOND,
            IcKind::Load,
            "hits",
            IcState::Monomorphic,
        );
        story.ticks(100, &[HELPER, SECOND]);
        found(&story.end())
    };
    assert_eq!(
        run("Object.create(null)"),
        ["dictionary-object main.js:2 100"]
    );
    assert!(run("process.env").is_empty());
}

#[test]
fn a_computed_name_is_a_fault_in_a_record_but_not_in_a_table() {
    let run = |value: &str| {
        let mut story = Story::new(&format!(
            "const rates = {value};\nfunction read(name) {{\n  return rates[name];\n}}"
        ));
        story.optimized(FIRST - 1, "read", &["[name]"]);
        story.builtin(HELPER - 1, "KeyedLoadIC_Megamorphic");
        cache(
            &mut story,
            FIRST,
            IcKind::KeyedLoad,
            "north",
            IcState::Megamorphic,
        );
        story.ticks(100, &[HELPER, FIRST]);
        found(&story.end())
    };
    assert_eq!(run("rows[i]"), ["megamorphic main.js:3 100"]);
    assert!(run("{ north: 1, south: 2 }").is_empty());
}

#[test]
fn a_changing_prototype_is_traced_to_its_line() {
    let mut story = Story::new(
        "function patch(name) {\n  Pricer.prototype[name] = 1;\n}\nfunction quote() {\n  spin;\n}",
    );
    story.optimized(FIRST - 1, "patch", &["= 1"]);
    cache(
        &mut story,
        FIRST,
        IcKind::KeyedStore,
        "a",
        IcState::Monomorphic,
    );
    let quote = story.function("quote");
    story.code(THIRD - 1, quote, Tier::Interpreted, &["spin"]);
    for _ in 0..10 {
        story.code(SECOND - 1, quote, Tier::Optimized, &["spin"]);
        story.deopt(SECOND - 1, "spin", "code dependencies");
        story.ticks(10, &[THIRD]);
    }
    assert_eq!(found(&story.end()), ["deopt-loop main.js:2 100"]);
}

#[test]
fn a_generic_plus_alone_is_no_fault_because_it_joins_text() {
    let run = |operator: &str, helper: &str| {
        let mut story = Story::new(&format!(
            "function join(a, b) {{\n  return a {operator} b;\n}}"
        ));
        story.optimized(FIRST - 1, "join", &[operator]);
        story.builtin(HELPER - 1, helper);
        story.ticks(100, &[HELPER, FIRST]);
        found(&story.end())
    };
    assert_eq!(run(">", "GreaterThan"), ["deopt-loop main.js:2 100"]);
    assert!(run("+", "Add").is_empty());
}

#[test]
fn the_middle_tier_is_a_cost_only_of_endless_deopts() {
    let run = |deopts: usize| {
        let mut story = Story::new("function quote() {\n  spin;\n}");
        let quote = story.function("quote");
        story.code(FIRST - 1, quote, Tier::MidTier, &["spin"]);
        for _ in 0..deopts {
            story.deopt(FIRST - 1, "spin", "wrong map");
        }
        story.ticks(100, &[FIRST]);
        found(&story.end())
    };
    assert_eq!(run(200), ["deopt-loop main.js:2 100"]);
    assert!(run(8).is_empty());
}

#[test]
fn endless_deopts_need_less_time_but_new_code_is_new_only_once() {
    let run = |reason| {
        let mut story = Story::new("function quote() {\n  spin;\n}");
        let quote = story.function("quote");
        story.code(FIRST - 1, quote, Tier::Optimized, &["spin"]);
        story.code(SECOND - 1, quote, Tier::Baseline, &["spin"]);
        for _ in 0..40 {
            story.deopt(FIRST - 1, "spin", reason);
        }
        story.ticks(20, &[SECOND]);
        story.ticks(180, &[FIRST]);
        found(&story.end())
    };
    assert_eq!(run("wrong map"), ["deopt-loop main.js:2 20"]);
    assert!(run("Insufficient type feedback for call").is_empty());
}

#[test]
fn a_large_program_is_searched_by_its_words() {
    let idle: String = (0..600)
        .map(|n| format!("function idle{n}() {{}}\n"))
        .collect();
    let mut story = Story::new(&format!(
        "{idle}function quote() {{\n  spin;\n}}\nfunction patch(name) {{\n  Rate.prototype[name] = function () {{\n  }};\n}}"
    ));
    for n in 0..600 {
        story.function(&format!("idle{n}"));
    }
    story.optimized(SECOND - 1, "patch", &["= function"]);
    story.callback("() {\n  };");
    cache(
        &mut story,
        SECOND,
        IcKind::KeyedStore,
        "a",
        IcState::Monomorphic,
    );
    let quote = story.function("quote");
    story.code(FIRST - 1, quote, Tier::MidTier, &["spin"]);
    for _ in 0..40 {
        story.deopt(FIRST - 1, "spin", "dependent prototype chain changed");
    }
    story.ticks(100, &[FIRST]);
    assert_eq!(found(&story.end()), ["deopt-loop main.js:605 100"]);
}
