use tickscope_engine::Options;
use tickscope_events::{CodeKind, DeoptKind, Tier};

use crate::recorded::{Recorded, eager, events};

fn optimised(recorded: &Recorded) -> Vec<&str> {
    events!(recorded, Optimized)
        .map(|event| recorded.name_of(event.function))
        .collect()
}

#[test]
fn a_failed_guess_says_where_and_why() {
    let recorded = Recorded::of(
        eager(),
        "function add(a, b) {\n  return a + b;\n}\n[...Array(50).keys()].forEach(add);\nadd('a', 'b')",
    );
    assert_eq!(recorded.result, "ab".into());
    let deopt = events!(recorded, Deoptimized).next().unwrap();
    assert_eq!(
        (deopt.kind, deopt.reason.as_str()),
        (DeoptKind::Eager, "not a Smi")
    );
    assert_eq!(
        (deopt.expected.as_deref(), deopt.arrived.as_deref()),
        (Some("a small integer"), Some("a string"))
    );
    assert_eq!(deopt.location.as_ref().unwrap().at.line, 2);
}

#[test]
fn a_broken_assumption_reaches_a_running_frame() {
    let source = "class A { f() { return 1; } }
        const change = [() => {}, () => {}, () => { A.prototype.f = () => 100; }];
        function run(a) { let sum = 0; for (let i = 0; i < 300; i++) { change[i === 290 ? 2 : i & 1](); sum += a.f(); } return sum; }
        run(new A())";
    let recorded = Recorded::of(eager(), source);
    assert_eq!(recorded.result, 1290.0.into());
    assert!(events!(recorded, Optimized).any(|event| event.on_stack_replacement));
    assert!(events!(recorded, Deoptimized).any(|event| event.kind == DeoptKind::Dependency));
}

#[test]
fn inlined_frames_and_removed_objects_are_rebuilt() {
    let source = "function Pair(a, b) { this.a = a; this.b = b; }
        function inner(pair, same) { pair.a += 1; return pair.a * pair.b + (pair === same ? 0 : 1000); }
        function outer(b) { const pair = new Pair(1, b); return inner(pair, pair) + pair.a; }
        [...Array(5000).keys()].forEach(outer);
        outer(0.25)";
    // Only a call that has been made often is inlined.
    let patient = Options {
        first_budget: 20_000,
        ..eager()
    };
    let recorded = Recorded::of(patient, source);
    assert_eq!(recorded.result, 2.5.into());
    assert!(events!(recorded, Deoptimized).any(|event| event.inlining.is_some()));
}

#[test]
fn objects_that_do_not_escape_are_not_allocated() {
    let source = "const add = (p, q) => ({ x: p.x + q.x });
        function sum(count) { let total = 0; for (let i = 0; i < count; i++) { const [a, b] = [{ x: i }, { x: 1 }]; total = (total + add(a, b).x) | 0; } return total; }
        sum(1e6)";
    assert_eq!(
        events!(Recorded::of(eager(), source), Collection).count(),
        0
    );
}

#[test]
fn feedback_widens_until_deopts_stop() {
    let source = "const values = [1, 0.5, 2 ** 31, 'a', null, {}, 1n, [], { x: 1 }, { y: 1, x: 2 }];
        function mix(value) { return [value + value, value?.x]; }
        for (let round = 0; round < 3; round++) for (const value of values) Array(300).fill(value).forEach(mix);";
    let recorded = Recorded::of(eager(), source);
    assert!((1..12).contains(&events!(recorded, Deoptimized).count()));
    assert_eq!(events!(recorded, NotOptimized).count(), 0);
}

#[test]
fn every_sort_of_function_is_optimised() {
    let source =
        "function guarded(n) { try { if (n & 1) throw n; } catch { return 1; } finally { n++; } }
        function keys() { for (const key in { a: 1 }) for (const item of [key]) return item; }
        function* generator(n) { yield n; yield n; }
        async function later(n) { await n; return n; }
        class Thing { #n; constructor(n) { this.#n = () => n; } }
        const numbers = [...Array(100).keys()];
        numbers.forEach(guarded); numbers.forEach(keys); numbers.forEach(later);
        numbers.map(generator).forEach((steps) => [...steps]);
        numbers.forEach((n) => Reflect.construct(Thing, [n]));";
    let recorded = Recorded::of(eager(), source);
    for name in ["guarded", "keys", "generator", "later", "Thing"] {
        assert!(optimised(&recorded).contains(&name), "{name}");
    }
}

#[test]
fn a_function_that_cannot_be_optimised_says_why() {
    let recorded = Recorded::of(
        eager(),
        "function dynamic(n) { return n < 0 ? eval('n') : n; } [...Array(50).keys()].forEach(dynamic)",
    );
    let declined = events!(recorded, NotOptimized).next().unwrap();
    assert_eq!(
        (
            recorded.name_of(declined.function),
            declined.reason.as_str()
        ),
        ("dynamic", "it calls eval directly")
    );
}

#[test]
fn stacks_show_inlined_functions() {
    let source = "function fail(n) { return n.x.y; }\nfunction middle(n) { return fail(n); }\nfunction outer(n) { return middle(n); }
        Array(99).fill({ x: { get y() { return new Error().stack; } } }).map(outer).map((stack) => stack.match(/:\\d:/g).slice(1, 4).join('')).at(-1)";
    let recorded = Recorded::of(eager(), source);
    assert_eq!(recorded.result, ":1::2::3:".into());
    assert!(events!(recorded, CodeCreated).any(|code| matches!(
        code.kind,
        CodeKind::JavaScript {
            tier: Tier::Optimized,
            ..
        }
    ) && code.inlinings.len() >= 2));
}

#[cfg(target_os = "linux")]
#[test]
fn no_page_is_writable_and_executable() {
    let mut engine = tickscope_engine::Engine::new(eager(), &[]).unwrap();
    engine
        .evaluate("let sum = 0; for (let i = 0; i < 1000; i++) sum += /a+b/.test('aab' + i);")
        .unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert!(
        maps.lines()
            .any(|line| line.contains(" r-xp ") && line.trim_end().ends_with(" 0")),
        "{maps}"
    );
    assert!(!maps.contains(" rwx"), "{maps}");
}

#[test]
fn a_callback_is_inlined_into_the_caller_of_its_array_method() {
    let source =
        "function total(list) { return list.reduce(function add(sum, x) { return sum + x; }, 0); }
        for (let i = 0; i < 100; i++) total([1, 2, 3]);
        total([1, 'a', 2])";
    let patient = Options {
        first_budget: 400,
        ..eager()
    };
    let recorded = Recorded::of(patient, source);
    assert_eq!(recorded.result, "1a2".into());
    let inlinings = events!(recorded, CodeCreated).flat_map(|code| &code.inlinings);
    let mut direct = inlinings.filter(|inlining| inlining.parent.is_none());
    assert!(direct.any(|inlining| recorded.name_of(inlining.function.unwrap()) == "add"));
}

#[test]
fn one_guess_that_fails_in_many_callers_counts_once() {
    let source = "const add = (a, b) => a + b;
        const callers = [0, 1, 2, 3].map((n) => eval(`(x) => add(x, ${n})`));
        const warm = (x) => callers.forEach((call) => Array(20000).fill(x).forEach(call));
        warm(1); warm(0.5);
        Array(100).fill('now').forEach(callers[3])";
    let patient = Options {
        first_budget: 20_000,
        ..eager()
    };
    let recorded = Recorded::of(patient, source);
    // Had it stopped guessing, a string would have been no surprise.
    let mut arrivals = events!(recorded, Deoptimized).filter_map(|event| event.arrived.as_deref());
    assert_eq!(arrivals.next_back(), Some("a string"));
}
