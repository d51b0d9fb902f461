//! Each program in `fixtures/cases` has its fault named first, and its fixed twin has no finding.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::Value;

use super::{Project, Report, fixture};

/// A profile is a random sample, taken here beside other tests, so a verdict gets three runs.
/// The `findings` benchmark judges single runs.
fn within_three_runs(test: impl Fn()) {
    if (0..2).all(|_| catch_unwind(AssertUnwindSafe(&test)).is_err()) {
        test();
    }
}

/// Profiles a fixture under a name that every runtime takes for CommonJS.
fn profile(project: &Project, name: &str, options: &[&str]) -> (String, Report) {
    let script = format!("{name}.cjs");
    project.write(
        &script,
        fs::read(fixture(&format!("cases/{name}.js"))).unwrap(),
    );
    let (outcome, report) = project.profile(options, &script);
    (outcome.stdout, report)
}

fn check(project: &Project, name: &str) -> Report {
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(fixture("cases/cases.json")).unwrap()).unwrap();
    let case = cases.iter().find(|case| case["name"] == name).unwrap();
    let options: &[&str] = if case["heap"] == true {
        &["--heap"]
    } else {
        &[]
    };
    let (checksum, slow) = profile(project, name, options);
    let findings = &slow.0["findings"];
    for key in ["kind", "function", "line"] {
        if let Some(expected) = case.get(key) {
            assert_eq!(&findings[0][key], expected, "{findings:#}\n{}", slow.top());
        }
    }
    let (fixed_checksum, fixed) = profile(project, &format!("{name}.fixed"), options);
    assert!(checksum.starts_with("checksum") && checksum == fixed_checksum);
    assert!(
        fixed.list("findings").is_empty(),
        "{:#}",
        fixed.0["findings"]
    );
    slow
}

/// Checks a case on the oldest and the newest Node.
macro_rules! cases {
    ($($name:ident),*) => {$(
        on!([node20, node26], $name);
        fn $name(project: &Project) {
            within_three_runs(|| drop(check(project, stringify!($name))));
        }
    )*};
}

cases!(
    billing, cart, counters, ledger, locales, particles, requests, sensors, sessions, stock,
    template, terrain, tickets
);

on!(all, events_blames_the_function_that_the_lookup_hides);
fn events_blames_the_function_that_the_lookup_hides(project: &Project) {
    within_three_runs(|| {
        let report = check(project, "events");
        assert_eq!(
            report.list("functions")[0]["name"],
            "totalWeight",
            "{}",
            report.top()
        );
        let ic = &report.list("ics")[0];
        assert!(
            ic["state"] == "megamorphic" && ic["property"] == "weight" && ic["line"] == 22,
            "{ic}"
        );
    });
}

on!(all, a_healthy_program_has_no_finding);
fn a_healthy_program_has_no_finding(project: &Project) {
    within_three_runs(|| {
        let (_, report) = profile(project, "primes", &[]);
        assert!(
            report.list("findings").is_empty(),
            "{:#}",
            report.0["findings"]
        );
    });
}

on!(all, an_overflow_without_garbage_is_found_in_its_file);
fn an_overflow_without_garbage_is_found_in_its_file(project: &Project) {
    within_three_runs(|| {
        project.write(
            "hash.cjs",
            "function mix(hash, byte) {
           return (hash * FACTOR + byte) % MODULUS;
         }
         const FACTOR = 65599, MODULUS = 1e9 + 7;
         let hash = 0;
         for (let i = 0; i < 1e7; i++) hash = mix(hash, i & 255);",
        );
        let (_, report) = project.profile(&[], "hash.cjs");
        let finding = &report.0["findings"][0];
        assert!(
            finding["kind"] == "smi-overflow"
                && finding["function"] == "mix"
                && finding["line"] == 2,
            "{finding:#}\n{}",
            report.top()
        );
        assert!(finding["file"].as_str().unwrap().ends_with("/hash.cjs"));
    });
}

/// Checks the kind and the line of a program's first finding.
fn check_source(project: &Project, source: &str, kind: &str, line: u32) {
    within_three_runs(|| {
        project.write("main.cjs", source);
        let (_, report) = project.profile(&[], "main.cjs");
        let finding = &report.0["findings"][0];
        assert!(
            finding["kind"] == kind && finding["line"] == line,
            "{finding:#}\n{}",
            report.top()
        );
    });
}

on!([node20, node26], a_library_function_can_add_late_properties);
fn a_library_function_can_add_late_properties(project: &Project) {
    let source = "const users = Array.from({ length: 3000 }, (_, id) => ({ id }));
        for (const [bit, flag] of ['admin', 'banned', 'trial'].entries()) for (const user of users)
          if (user.id >> bit & 1) Object.assign(user, { [flag]: true });
        function sum() { let n = 0; for (const user of users) n += user.id; return n; }
        for (let i = 0; i < 15000; i++) sum();";
    check_source(project, source, "late-property", 3);
}

on!([node20, node26], copying_in_the_runtime_is_the_callers);
fn copying_in_the_runtime_is_the_callers(project: &Project) {
    let source = "function receive(chunk, body = Buffer.alloc(0)) {
          for (let i = 0; i < 300; i++)
            body = Buffer.concat([body, chunk]);
        }
        for (let i = 0; i < 200; i++) receive(Buffer.alloc(512));";
    check_source(project, source, "allocation-churn", 3);
}

on!([node20, node26], generated_code_is_traced_to_its_compiler);
fn generated_code_is_traced_to_its_compiler(project: &Project) {
    let source = "const body = 'x = (x * 3 + 1000) & 0xffff;'.repeat(8000) + 'return x';
        const mix = new Function('x', body);
        for (let i = 0; i < 4000; i++) mix(i);";
    check_source(project, source, "never-optimized", 2);
}

on!([node20, node26], a_conversion_is_the_operators_cost);
fn a_conversion_is_the_operators_cost(project: &Project) {
    let source = "class Cents { constructor(n) { this.n = n; } valueOf() { return this.n; } }
        const amounts = Array.from({ length: 3000 }, (_, i) => i % 5 ? i : new Cents(i));
        function total(rate, sum = 0) {
          for (const amount of amounts) sum += amount * rate;
          return sum;
        }
        for (let i = 0; i < 20000; i++) total(i & 3);";
    check_source(project, source, "deopt-loop", 4);
}
