//! Leaks without sampled allocations: the heap's growth, and the source of what might hold it.

use tickscope_events::*;

use crate::causes::{FIRST, SECOND, THIRD, collect};
use crate::findings::found;
use crate::story::Story;

/// The heap grows while `keep` runs the first statement and `release` the second. Then `report`
/// runs the third.
fn growing([keep, release, report]: [&str; 3]) -> Vec<String> {
    let mut story = Story::new(&format!(
        "function keep(id) {{\n  {keep}\n}}
        function release(id) {{\n  {release}\n  spin;\n}}
        function report() {{\n  {report}\n}}"
    ));
    story.optimized(FIRST - 1, "keep", &[keep]);
    story.optimized(SECOND - 1, "release", &["spin"]);
    story.optimized(THIRD - 1, "report", &[report]);
    for step in 0..20 {
        story.ticks(10, &[SECOND]);
        story.ticks(3, &[FIRST]);
        let kind = match step {
            4 => CollectionKind::Major,
            _ => CollectionKind::Minor,
        };
        collect(&mut story, kind, 5 * step, 5 * step);
    }
    story.ticks(2, &[THIRD]);
    found(&story.end())
}

#[test]
fn a_leak_has_many_kinds_of_holder() {
    for keep in [
        "state = { previous: state, id };",
        "setTimeout(() => expire(id), 1e6);",
        "log += `${id}`;",
        "groups.get(id).push({ id });",
        "(groups[id] ??= []).push({ id });",
        "groups[id].push({ id });",
        "tracer?.spans?.push({ id });",
        "Object.assign(results, { [id]: {} });",
        "state = {\n    id,\n    previous: state,\n  };",
    ] {
        assert_eq!(growing([keep, "", "done;"]), ["leak main.js:2 0"], "{keep}");
    }
}

#[test]
fn a_collection_leaks_if_partly_emptied_but_not_if_bounded_or_used() {
    let keep = "open.set(id, { id });";
    let partly = "if (id % 3) open.delete(id);";
    assert_eq!(growing([keep, partly, "done;"]), ["leak main.js:2 0"]);
    let bounded = "if (open.size > LIMIT) open.delete(oldest);";
    assert!(growing([keep, bounded, "done;"]).is_empty());
    assert!(growing([keep, "", "open.forEach(print);"]).is_empty());
}

#[test]
fn a_short_timer_and_a_part_of_a_local_table_keep_nothing() {
    for keep in [
        "await new Promise((resolve) => setTimeout(resolve, 1));",
        "setTimeout(keep, 0);",
        "const all = new Map(); const some = all.get(id); some.add({ id });",
    ] {
        assert!(growing([keep, "", "done;"]).is_empty(), "{keep}");
    }
}

#[test]
fn growth_goes_on_unseen_while_its_line_still_runs() {
    let run = |keeping_steps: u64| {
        let mut story = Story::new(
            "function keep(id) {\n  all.push({ id });\n}\nfunction work() {\n  spin;\n}",
        );
        story.optimized(FIRST - 1, "keep", &["push"]);
        story.optimized(SECOND - 1, "work", &["spin"]);
        for step in 0..20 {
            story.ticks(10, &[SECOND]);
            story.ticks(if step < keeping_steps { 3 } else { 0 }, &[FIRST]);
            if step < 5 {
                story.ticks_in(VmState::Gc, 2, &[]);
                collect(&mut story, CollectionKind::Minor, 4 * step, 4 * step);
            }
        }
        found(&story.end())
    };
    assert_eq!(run(20), ["leak main.js:2 10"]);
    assert!(run(5).is_empty());
}

#[test]
fn a_chain_may_be_linked_on_one_line_and_kept_on_the_next() {
    for link in [
        "const next = { previous: last, id };",
        "next.previous = last;",
        "last.following = next;",
    ] {
        let keep = format!("{link}\n  last = next;");
        assert_eq!(
            growing([&keep, "", "done;"]),
            ["leak main.js:3 0"],
            "{link}"
        );
    }
}

#[test]
fn a_holder_without_samples_is_believed_only_if_it_has_few_rivals() {
    let run = |holders: usize| {
        let adding: String = (0..holders)
            .map(|n| format!("  list{n}.push(id);\n"))
            .collect();
        let mut story = Story::new(&format!(
            "function keep(id) {{\n{adding}}}\nfunction work() {{\n  spin;\n}}"
        ));
        story.optimized(FIRST - 1, "keep", &["push"]);
        story.optimized(SECOND - 1, "work", &["spin"]);
        for step in 0..20 {
            story.ticks(10, &[SECOND]);
            story.ticks_in(VmState::Gc, 1, &[]);
            collect(&mut story, CollectionKind::Minor, 5 * step, 5 * step);
        }
        found(&story.end())
    };
    assert_eq!(run(1), ["leak main.js:2 19"]);
    assert!(run(6).is_empty());
}

#[test]
fn a_small_growth_is_a_leak_if_buffers_stand_behind_it() {
    let run = |value: &str| {
        let mut story = Story::new(&format!(
            "function keep(id) {{\n  all.push({value});\n}}\nfunction work() {{\n  spin;\n}}"
        ));
        story.optimized(FIRST - 1, "keep", &["new"]);
        story.optimized(SECOND - 1, "work", &["spin"]);
        for step in 0..8 {
            story.ticks(20, &[SECOND]);
            story.ticks(5, &[FIRST]);
            collect(&mut story, CollectionKind::Major, step, step);
        }
        story.ticks(1, &[FIRST]);
        found(&story.end())
    };
    assert_eq!(run("new Float64Array(512)"), ["leak main.js:2 0"]);
    assert!(run("new Session(id)").is_empty());
}

#[test]
fn a_chain_may_be_linked_by_the_function_that_is_called() {
    let run = |result| growing([result, "last = keep(last);", "done;"]);
    for result in [
        "return { before: id };",
        "return new Link(id);",
        "return (x) => id(x);",
    ] {
        assert_eq!(run(result), ["leak main.js:2 0"], "{result}");
    }
    assert!(run("return { count: id.count + 1 };").is_empty());
}

#[test]
fn a_closure_may_hold_the_one_that_it_replaces() {
    let run = |value| {
        growing([
            &format!("hooks.end = {value};\n  inner = hooks.end;"),
            "",
            "done;",
        ])
    };
    assert_eq!(run("() => inner(id)"), ["leak main.js:2 0"]);
    assert!(run("() => print(id)").is_empty());
}

#[test]
fn a_chain_that_is_walked_at_the_end_is_a_result() {
    assert!(growing(["last = { last, id };", "", "link = link.last;"]).is_empty());
}

#[test]
fn weak_and_trimmed_collections_keep_nothing() {
    assert!(growing(["seen.set(id, { id });", "seen = new WeakMap();", "done;"]).is_empty());
    let trim = "if (groups.get(id).length > 9) groups.get(id).shift();";
    assert!(growing(["groups.get(id).push({ id });", trim, "done;"]).is_empty());
}

#[test]
fn a_promise_that_stays_pending_keeps_its_callbacks() {
    let run = |promise| growing(["ended.then(() => id);", promise, "done;"]);
    assert_eq!(run("ended = new Promise(hold);"), ["leak main.js:2 0"]);
    assert!(run("ended = load();").is_empty());
}

#[test]
fn a_chain_leaks_though_its_last_link_is_sometimes_taken_off() {
    let keep = "this.head = { id, parent: this.head };";
    let found = growing([keep, "", "this.head = this.head.parent;"]);
    assert_eq!(found, ["leak main.js:2 0"]);
}

#[test]
fn copying_into_a_typed_array_keeps_nothing() {
    assert!(growing(["scratch.set(values);", "", "done;"]).is_empty());
}

#[test]
fn the_style_of_the_code_makes_no_difference() {
    let keep = "const old=last\r\n\tlast={old,id}";
    assert_eq!(growing([keep, "", "done"]), ["leak main.js:3 0"]);
}

#[test]
fn growth_after_the_last_collection_shows_in_the_last_size() {
    let run = |megabytes: u64| {
        let mut story = Story::new(
            "function keep(id) {\n  all.push({ id });\n}\nfunction work() {\n  spin;\n}",
        );
        story.optimized(FIRST - 1, "keep", &["push"]);
        story.optimized(SECOND - 1, "work", &["spin"]);
        for step in 0..20 {
            story.ticks(10, &[SECOND]);
            story.ticks(3, &[FIRST]);
            if step < 3 {
                collect(&mut story, CollectionKind::Minor, step, step);
            }
        }
        story.wait(1);
        let used = megabytes << 20;
        story.tell(Event::HeapSize(HeapSize {
            used,
            committed: used,
        }));
        found(&story.end())
    };
    assert_eq!(run(80), ["leak main.js:2 0"]);
    assert!(run(8).is_empty());
}

#[test]
fn a_closure_that_sets_a_timer_for_itself_leaks_unless_it_is_the_main_loop() {
    let run = |working: &[u64]| {
        let mut story = Story::new(
            "function lease(id) {\n  function renew() {\n    setTimeout(renew, 40);\n  }\n}
            function work() {\n  spin;\n}",
        );
        story.optimized(FIRST - 1, "renew", &["setTimeout"]);
        story.optimized(SECOND - 1, "work", &["spin"]);
        for step in 0..20 {
            story.ticks(10, working);
            story.ticks(1, &[FIRST]);
            collect(&mut story, CollectionKind::Major, 5 * step, 5 * step);
        }
        found(&story.end())
    };
    assert_eq!(run(&[SECOND]), ["leak main.js:3 0"]);
    assert!(run(&[SECOND, FIRST]).is_empty());
}

#[test]
fn a_closure_keeps_the_old_value_that_another_of_its_call_uses() {
    let run = |reader| {
        let keep = format!("last = {{ name() {{ return id; }} }};\n  old = last;\n  {reader}");
        growing([&keep, "", "done;"])
    };
    assert_eq!(run("const differs = () => old.id;"), ["leak main.js:2 0"]);
    assert!(run("const differs = old.id;").is_empty());
}
