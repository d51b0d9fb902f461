//! The verifier and the liveness analysis, on what the compiler emits.

use tickscope_bytecode::{
    Decoded, FunctionTemplate, Goal, Liveness, Opcode, Register, instructions, verify,
};

fn function(source: &str) -> FunctionTemplate {
    crate::compile(source, Goal::Script).unwrap().remove(1).1
}

fn first(template: &FunctionTemplate, opcode: Opcode) -> Decoded {
    instructions(&template.bytecode)
        .find(|it| it.instruction.opcode() == opcode)
        .unwrap()
}

#[test]
fn damage_is_found() {
    let intact = function("function f(a) { let b = a.x; while (b) b = b.next; return b; }");
    let at = |opcode| first(&intact, opcode).start as usize;
    for (offset, byte, words) in [
        (0, 0xFF, "malformed"),
        (at(Opcode::GetNamed) + 1, 200, "out of range"),
        (
            at(Opcode::GetNamed) + 1,
            intact.register_count as u8 - 1,
            "read before it is written",
        ),
        (at(Opcode::JumpIfFalse) + 1, 1, "malformed"),
        (at(Opcode::JumpLoop), Opcode::Jump as u8, "backward"),
        (at(Opcode::Return), Opcode::LdaNull as u8, "off the end"),
    ] {
        let mut damaged = intact.clone();
        damaged.bytecode[offset] = byte;
        let error = verify(&damaged, 0).unwrap_err();
        assert!(error.reason.contains(words), "{error}");
    }
}

#[test]
fn liveness_follows_loops_handlers_and_captures() {
    let template = function(
        "function f(inLoop, inHandler, captured, early) {
            early.x;
            try { for (;;) { inLoop.y; call(); } } catch { return [inHandler, () => captured]; }
        }",
    );
    let liveness = Liveness::of(&template).unwrap();
    let call = first(&template, Opcode::Call0).start;
    let parameters: Vec<_> = liveness
        .after(call)
        .registers()
        .filter(|it| (1..=4).contains(&it.0))
        .collect();
    assert_eq!(parameters, [1, 2, 3].map(Register));
    assert!(liveness.before(0).contains(Register(4)));
    assert!(!liveness.after(call).accumulator());
}
