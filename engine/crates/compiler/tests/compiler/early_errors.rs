//! In each source, `«` marks where the error must point.

use tickscope_bytecode::{CompileError, Goal};

fn check(goal: &Goal, marked: &str, words: &str) {
    let result = crate::compile(&marked.replace('«', ""), goal.clone());
    let Err(CompileError::Syntax { message, position }) = result else {
        panic!("{marked} is accepted")
    };
    assert!(message.contains(words), "{marked}: {message}");
    assert_eq!(Some(position as usize), marked.find('«'), "{marked}");
}

#[test]
fn scripts() {
    for (marked, words) in [
        ("let a = «;", "Unexpected token"),
        ("let a; let «a;", "'a' has already been declared"),
        ("{ { var a; } let «a; }", "'a' has already been declared"),
        ("let a; { var «a; }", "'a' has already been declared"),
        (
            "function f(a = 1) { const «a = 2; }",
            "'a' has already been declared",
        ),
        (
            "try {} catch (a) { let «a; }",
            "'a' has already been declared",
        ),
        (
            "{ function f() {} «async function f() {} }",
            "'f' has already been declared",
        ),
        ("(a, «a) => {}", "Duplicate parameter"),
        ("while (1) { () => { «break; } }", "Illegal break"),
        ("a: { while (1) «continue a; }", "not that of a loop"),
        ("a: «a: ;", "Label 'a'"),
        (
            "while (1) «function f() {}",
            "Functions can only be declared",
        ),
        ("'use strict'; «with (a) {}", "with statement"),
        ("'use strict'; «010", "Octal literals"),
        ("function f() { «'\\01'; 'use strict'; }", "Octal escape"),
        ("function «eval() { 'use strict'; }", "eval or arguments"),
        ("function f([a]) { «'use strict'; }", "non-simple"),
        ("function* f(a = «yield) {}", "not allowed in parameters"),
        ("class A { #a; «#a() {} }", "'#a' has already been declared"),
        ("class A { f() { this.«#b; } }", "'#b' must be declared"),
        ("class A { constructor() { «super(); } }", "'super'"),
        ("class A { a = «arguments; }", "'arguments'"),
        ("«new.target", "new.target"),
        ("a = «/(/", "Unterminated group"),
        ("«import 'a';", "outside a module"),
        ("«@decorator class A {}", "Decorators are not supported"),
    ] {
        check(&Goal::Script, marked, words);
    }
}

#[test]
fn modules() {
    for (marked, words) in [
        ("export { «missing };", "'missing' is not defined"),
        (
            "import a from 'a'; var «a;",
            "'a' has already been declared",
        ),
        (
            "function f() {} «function f() {}",
            "'f' has already been declared",
        ),
        ("{ «export let a; }", "top level"),
    ] {
        check(&Goal::Module, marked, words);
    }
}

#[test]
fn look_alikes_are_accepted() {
    for source in [
        "{ let a; } var a; { let a; }",
        "{ function f() {} function f() {} }",
        "function f(a, a) { var a; function a() {} }",
        "try {} catch (a) { var a; }",
        "a: b: while (1) continue a; a: ;",
        "if (a) function f() {}",
        "'use strict'; '\\\\1 \\0'; 0.1",
        "class A { get #a() {} set #a(value) {} }",
        "var let, yield, await, static;",
    ] {
        assert!(crate::compile(source, Goal::Script).is_ok(), "{source}");
    }
}
