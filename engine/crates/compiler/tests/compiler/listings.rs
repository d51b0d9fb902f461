//! The printed stages, against files in `snapshots`. `UPDATE_EXPECT=1` rewrites those.

use expect_test::expect_file;
use tickscope_bytecode::{Goal, SourceInput, disassemble};
use tickscope_compiler::print_ast;

fn listing(source: &str) -> String {
    let functions = crate::compile(source, Goal::Script).unwrap();
    let inner = functions.iter().skip(1);
    inner
        .map(|(header, template)| format!("function {}: {}\n", header.name, disassemble(template)))
        .collect()
}

#[test]
fn expressions() {
    expect_file!["snapshots/expressions.txt"]
        .assert_eq(&listing(include_str!("snapshots/expressions.js")));
}

#[test]
fn control_flow() {
    expect_file!["snapshots/control-flow.txt"]
        .assert_eq(&listing(include_str!("snapshots/control-flow.js")));
}

#[test]
fn closures() {
    expect_file!["snapshots/closures.txt"]
        .assert_eq(&listing(include_str!("snapshots/closures.js")));
}

#[test]
fn tree() {
    let source = SourceInput::javascript(include_str!("snapshots/closures.js"), Goal::Script);
    expect_file!["snapshots/closures.tree.txt"].assert_eq(&print_ast(&source).unwrap());
}
