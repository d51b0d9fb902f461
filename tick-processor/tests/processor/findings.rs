//! How findings are judged, merged and ranked. Real programs are profiled in the binary's tests.

use tickscope_events::*;
use tickscope_tick_processor::Profile;
use tickscope_tick_processor::diff::Diff;

use crate::story::Story;

const SOURCE: &str = "\
function make(row) {
  return { a, b, c };
}
function tag(item) {
  item[name] = true;
}
function total(item) {
  return item.a;
}
function audit(item) {
  return item.b;
}
function busy() {
  spin;
}";

const MAKE: u64 = 0x1001;
const TAG: u64 = 0x2001;
const TOTAL: u64 = 0x3001;
const AUDIT: u64 = 0x4001;
const BUSY: u64 = 0x5001;
const LOOKUP: u64 = 0x8001;
const EMPTY_SHAPE: u64 = 1;

fn story(source: &str) -> Story {
    let mut story = Story::new(source);
    for (address, name, place) in [
        (MAKE, "make", "{ a, b"),
        (TAG, "tag", "= true"),
        (TOTAL, "total", "a;"),
        (AUDIT, "audit", "b;"),
        (BUSY, "busy", "spin"),
    ] {
        story.optimized(address - 1, name, &[place]);
    }
    story.builtin(LOOKUP - 1, "LoadIC_Megamorphic");
    story
}

fn shapes(story: &mut Story, address: u64, from: u64, layouts: &[&str]) -> Vec<u64> {
    let ids = (1..).map(|index| address * 1000 + index * 10);
    let layouts = layouts
        .iter()
        .map(|layout| layout.split(' ').collect::<Vec<_>>());
    layouts
        .zip(ids)
        .map(|(names, id)| story.add_properties(address, from, id, &names))
        .collect()
}

fn reordered(source: &str, lookups: usize) -> Profile {
    let mut story = story(source);
    let shapes = shapes(
        &mut story,
        MAKE,
        EMPTY_SHAPE,
        &["a b c", "a c b", "b a c", "b c a", "c a b"],
    );
    story.megamorphic_load(TOTAL, "a", &shapes);
    story.megamorphic_load(AUDIT, "b", &shapes);
    story.ticks(2 * lookups, &[LOOKUP, TOTAL]);
    story.ticks(lookups, &[LOOKUP, AUDIT]);
    story.ticks(700, &[BUSY]);
    story.end()
}

/// Each finding's kind, the place of its cause, and its cost.
pub(crate) fn found(profile: &Profile) -> Vec<String> {
    let findings = profile.findings.iter().flatten();
    findings
        .map(|finding| {
            format!(
                "{} {} {}",
                finding.kind.label(),
                profile.location(finding.cause).unwrap(),
                finding.cost
            )
        })
        .collect()
}

#[test]
fn sites_that_share_a_cause_are_one_finding() {
    let profile = reordered(SOURCE, 100);
    assert_eq!(found(&profile), ["property-order main.js:2 300"]);
    let finding = &profile.findings.as_ref().unwrap()[0];
    assert_eq!(
        finding.message,
        "30% of the time: `total` (main.js:8) reads `a` on objects of 5 shapes, because `make` (main.js:2) adds the same properties in different orders."
    );
    assert_eq!(
        finding
            .payers
            .iter()
            .map(|site| site.line)
            .collect::<Vec<_>>(),
        [Some(8), Some(11)]
    );
}

#[test]
fn a_fault_that_costs_little_is_no_finding() {
    assert_eq!(reordered(SOURCE, 4).findings, Some(Vec::new()));
}

#[test]
fn findings_are_ranked_by_cost_and_not_by_count() {
    let mut story = story(SOURCE);
    let many = shapes(
        &mut story,
        MAKE,
        EMPTY_SHAPE,
        &["b d", "b e", "b f", "b g", "b h", "b i", "b j", "b k"],
    );
    story.megamorphic_load(AUDIT, "b", &many);
    let base = story.add_properties(MAKE, EMPTY_SHAPE, 100, &["a"]);
    let few = shapes(&mut story, TAG, base, &["p", "q", "r", "s", "t"]);
    story.megamorphic_load(TOTAL, "a", &few);
    story.ticks(100, &[LOOKUP, AUDIT]);
    story.ticks(200, &[LOOKUP, TOTAL]);
    assert_eq!(
        found(&story.end()),
        ["late-property main.js:5 200", "megamorphic main.js:11 100"]
    );
}

#[test]
fn deopts_matter_only_by_the_time_that_they_cost() {
    let run = |reason: &str, slow_ticks: usize| {
        let mut story = Story::new(SOURCE);
        let total = story.function("total");
        story.code(0x1000, total, Tier::Interpreted, &["a;"]);
        story.ticks(40, &[0x1001]);
        for round in 0..10 {
            story.code(0x2000, total, Tier::Optimized, &["a;"]);
            story.ticks(30, &[0x2001]);
            story.deopt(0x2000, "a;", &reason.replace('#', &round.to_string()));
            story.ticks(slow_ticks, &[0x1001]);
        }
        found(&story.end())
    };
    assert_eq!(run("wrong map", 20), ["deopt-loop main.js:8 200"]);
    // After a change of type, the line's optimised code is slower too.
    assert_eq!(
        run("not a Smi: got type #", 20),
        ["deopt-loop main.js:8 470"]
    );
    // A line that fails the same way each time has the same code each time.
    assert_eq!(run("not a Smi", 20), ["deopt-loop main.js:8 200"]);
    assert!(run("wrong map", 1).is_empty());
    assert!(run("exit from OSR'd inner loop", 20).is_empty());
}

#[test]
fn a_refusal_to_optimise_gives_the_engines_reason() {
    let mut story = Story::new(SOURCE);
    let busy = story.function("busy");
    story.code(0x1000, busy, Tier::Interpreted, &["spin"]);
    story.tell(Event::NotOptimized(NotOptimized {
        function: busy,
        reason: "too many registers".to_owned(),
    }));
    story.ticks(100, &[0x1001]);
    let profile = story.end();
    assert_eq!(found(&profile), ["never-optimized main.js:13 100"]);
    assert!(
        profile.findings.unwrap()[0]
            .message
            .contains("too many registers")
    );
}

#[test]
fn a_leak_is_what_survives_from_all_through_the_run() {
    // Whether the program allocates at a step, and how many steps later it lets go.
    let run = |allocates: fn(u64) -> bool, lifetime: u64| {
        let mut story = story(SOURCE);
        for step in 0..100 {
            story.ticks(2, &[BUSY]);
            if allocates(step) {
                story.tell(Event::Allocation(Allocation {
                    id: AllocationId(step),
                    bytes: 1_000_000,
                    stack: AllocationStack::Addresses(vec![Address(MAKE)]),
                    type_name: String::new(),
                }));
                // The newest is still being worked on.
                let holder = if step < 99 { "cache" } else { "current" };
                story.tell(Event::AllocationRetained(AllocationRetained {
                    id: AllocationId(step),
                    path: vec![format!("variable `{holder}`")],
                }));
            }
            let ids = Vec::from_iter(step.checked_sub(lifetime).map(AllocationId));
            story.tell(Event::AllocationsFreed(AllocationsFreed { ids }));
        }
        story.end()
    };
    let leaking = run(|_| true, 1000);
    assert_eq!(found(&leaking), ["leak main.js:2 0"]);
    assert!(
        leaking.findings.unwrap()[0]
            .message
            .ends_with("held by variable `cache`.")
    );
    assert!(found(&run(|_| true, 20)).is_empty(), "a bounded cache");
    assert!(
        found(&run(|step| step < 40, 1000)).is_empty(),
        "a table that is built once"
    );
}

#[test]
fn a_diff_follows_moved_lines_and_tells_change_from_noise() {
    let before = reordered(SOURCE, 100);
    let after = reordered(&format!("// moved\n\n{SOURCE}"), 1);
    let diff = Diff::new(&before, &after).unwrap();
    let rows = diff.functions.iter().map(|row| {
        let function = &diff.profile.functions[row.function];
        (
            &*function.name,
            function.line,
            row.self_change.delta() / 1e6,
            row.self_change.is_significant(),
        )
    });
    assert_eq!(
        rows.collect::<Vec<_>>(),
        [
            ("total", Some(9), -198.0, true),
            ("audit", Some(12), -99.0, true),
            ("busy", Some(15), 0.0, false)
        ]
    );
    assert_eq!(diff.findings_went.as_ref().unwrap().len(), 1);
    assert!(diff.findings_came.as_ref().unwrap().is_empty());
    assert!(!diff.grew_over(0.0));
    let reversed = Diff::new(&after, &before).unwrap();
    assert!(reversed.grew_over(42.0) && !reversed.grew_over(43.0));
}

#[test]
fn without_sampled_allocations_a_leak_is_growth_that_lasts_to_the_end() {
    let source = "\
function describe(id) {
  return { id };
}
function handle(id) {
  trail.push(describe(id));
}
function busy() {
  spin;
}";
    let run = |growing_steps: u64| {
        let mut story = Story::new(source);
        story.optimized(MAKE - 1, "describe", &["{ id }"]);
        story.optimized(TAG - 1, "handle", &["push"]);
        story.optimized(BUSY - 1, "busy", &["spin"]);
        for step in 0..20 {
            story.ticks(10, &[BUSY]);
            if step < growing_steps {
                story.ticks(3, &[MAKE, TAG]);
                story.tell(Event::Collection(Collection {
                    kind: CollectionKind::Minor,
                    duration: std::time::Duration::ZERO,
                    used_before: None,
                    used_after: Some(step * 10_000_000),
                }));
            }
        }
        story.end()
    };
    let leaking = run(20);
    assert_eq!(found(&leaking), ["leak main.js:5 0"]);
    let message = &leaking.findings.unwrap()[0].message;
    assert!(
        message.contains("`trail`") && message.contains("`describe` (main.js:2)"),
        "{message}"
    );
    assert!(
        found(&run(10)).is_empty(),
        "a table that is built and then used"
    );
}

#[test]
fn a_shape_that_was_made_again_counts_once() {
    let mut story = story(SOURCE);
    let layouts = ["a b", "a c", "a d", "a e", "a f", "a g"].repeat(2);
    let shapes = shapes(&mut story, MAKE, EMPTY_SHAPE, &layouts);
    story.megamorphic_load(TOTAL, "a", &shapes);
    story.ticks(300, &[LOOKUP, TOTAL]);
    let message = &story.end().findings.unwrap()[0].message;
    assert!(message.contains("on objects of 6 shapes"), "{message}");
}
