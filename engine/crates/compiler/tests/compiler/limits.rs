//! These run on a test's small stack, which the compiler must not depend on.

use tickscope_bytecode::{CompileError, Goal, SourceInput};
use tickscope_syntax::{MAX_NESTING, parse};

const NESTERS: [(&str, &str); 12] = [
    ("[", "]"),
    ("f(", ")"),
    ("{", "}"),
    ("!", ""),
    ("a=", ""),
    ("a=>", ""),
    ("new ", ""),
    ("if(a)", ""),
    ("for(;;)", ""),
    ("try{", "}finally{}"),
    ("`${", "}`"),
    ("a?", ":0"),
];

fn compile_nested((open, close): (&str, &str), depth: usize) -> Result<(), CompileError> {
    crate::compile(
        &format!("{}0{}", open.repeat(depth), close.repeat(depth)),
        Goal::Script,
    )
    .map(drop)
}

#[test]
fn nesting_below_the_limit_compiles() {
    for nester in NESTERS {
        assert_eq!(
            compile_nested(nester, MAX_NESTING as usize - 10),
            Ok(()),
            "{nester:?}"
        );
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for nester in NESTERS {
        for depth in [MAX_NESTING as usize + 10, 1_000_000] {
            assert!(
                matches!(
                    compile_nested(nester, depth),
                    Err(CompileError::Limit { .. })
                ),
                "{nester:?}"
            );
        }
    }
}

#[test]
fn long_flat_sources_are_not_taken_for_nested_ones() {
    for line in [
        "a = b\n",
        "if (a) b = !c;",
        "a = '((';",
        "a = /[(]\\(/;",
        "// ((\n",
        "a = `(${b}(`,",
    ] {
        let source = SourceInput::javascript(line.repeat(41_000) + "0", Goal::Script);
        assert!(parse(&source).is_ok(), "{line}");
    }
}

#[test]
fn too_many_variables_are_refused() {
    let variables: String = (0..70_000)
        .map(|index| format!("var v{index} = 0;"))
        .collect();
    assert!(matches!(
        crate::compile(&variables, Goal::CommonJs),
        Err(CompileError::Limit { .. })
    ));
}
