//! Programs must print what Node prints.

use std::path::Path;
use std::process::Command;

use crate::support::{Outcome, Scratch, fetched};

/// Runs the program on Node, and then on the built-in engine once with each list of options.
#[track_caller]
fn compare(scratch: &Scratch, program: &[&str], variants: &[&[&str]]) -> Outcome {
    let mut node = Command::new(fetched("runtimes", "node20/bin/node"));
    let expected = Outcome::of(
        node.args(program)
            .current_dir(scratch.path("."))
            .env_remove("FORCE_COLOR"),
    );
    assert!(!expected.stdout.is_empty(), "{expected:#?}");
    for options in variants {
        let actual = scratch.execute(&[options, program].concat());
        let lines = expected.stdout.lines().zip(actual.stdout.lines());
        for (number, (expected, line)) in (1..).zip(lines) {
            assert_eq!(
                line, expected,
                "line {number} with {options:?}\n{}",
                actual.stderr
            );
        }
        assert_eq!(
            actual.stdout.len(),
            expected.stdout.len(),
            "{options:?}\n{}",
            actual.stderr
        );
        assert_eq!(
            actual.status, expected.status,
            "{options:?}\n{}",
            actual.stderr
        );
    }
    expected
}

fn fixture(name: &str) -> String {
    format!("{}/tests/cli/script/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The first run fills the code cache, and the second uses it.
#[track_caller]
fn alike(name: &str) {
    let script = fixture(&format!("like_node/{name}"));
    let variants: [&[&str]; 3] = [&[], &[], &["--no-snapshot", "--no-code-cache", "--no-lazy"]];
    compare(&Scratch::new(), &[&script, "--flag", "a b"], &variants);
}

#[test]
fn console_and_inspect() {
    alike("inspect.js");
}

#[test]
fn the_order_of_timers_ticks_and_jobs() {
    alike("order.js");
}

#[test]
fn buffers_encodings_and_clones() {
    alike("buffers.js");
}

#[test]
fn files_and_paths() {
    alike("files.js");
}

#[test]
fn urls_events_assertions_and_utilities() {
    alike("library.js");
}

#[test]
fn streams_and_lines() {
    alike("streams.js");
}

#[test]
fn hashes_randomness_and_compression() {
    alike("codecs.js");
}

#[test]
fn scripts_and_contexts() {
    alike("contexts.js");
}

#[test]
fn async_contexts_channels_and_web_streams() {
    alike("channels.js");
}

#[test]
fn require_and_import() {
    alike("modules.mjs");
}

fn with_packages(needed: &str) -> Scratch {
    let scratch = Scratch::new();
    let package = fetched("packages", &format!("node_modules/{needed}"));
    std::os::unix::fs::symlink(package.parent().unwrap(), scratch.path("node_modules")).unwrap();
    scratch
}

#[track_caller]
fn package_alike(driver: &str) {
    let scratch = with_packages(Path::new(driver).file_stem().unwrap().to_str().unwrap());
    std::fs::copy(fixture(&format!("packages/{driver}")), scratch.path(driver)).unwrap();
    compare(&scratch, &[driver], &[&[]]).success();
}

#[test]
fn acorn() {
    package_alike("acorn.js");
}

#[test]
fn marked() {
    package_alike("marked.mjs");
}

#[test]
fn lodash() {
    package_alike("lodash.js");
}

#[test]
fn tsc_checks_a_project() {
    let scratch = with_packages("typescript");
    scratch.write(
        "tsconfig.json",
        r#"{ "compilerOptions": { "strict": true, "noEmit": true, "lib": ["es5"], "types": [], "skipLibCheck": true }, "include": ["src"] }"#,
    );
    scratch.write(
        "src/shapes.ts",
        "export type Shape = { kind: 'circle'; radius: number } | { kind: 'square'; side: number };\n\
         export const first = <T>(list: T[]): T | undefined => list[0];\n",
    );
    scratch.write(
        "src/main.ts",
        "import { Shape, first } from './shapes';\n\
         const shapes: Shape[] = [{ kind: 'circle', side: 1 }];\n\
         first(shapes).kind.toUppercase();\n",
    );
    let outcome = compare(
        &scratch,
        &["node_modules/typescript/lib/tsc.js", "-p", "."],
        &[&[]],
    );
    super::assert_has(&outcome.stdout, "error TS2532");
}
