//! Generated programs must do the same in every tier. `GENERATED_SEEDS=FIRST,COUNT` runs others.

use tickscope_builtins::PrintCapture;
use tickscope_engine::vm::GcStress;
use tickscope_engine::{Engine, Options, TEST262};

use crate::recorded::eager;

fn printed(options: Options, source: &str) -> String {
    let mut engine = Engine::new(options, &[&TEST262]).unwrap();
    engine.vm().extension::<PrintCapture>().0 = Some(String::new());
    engine.evaluate(source).unwrap();
    engine.vm().extension::<PrintCapture>().0.take().unwrap()
}

fn digests(options: Options, seeds: &str) -> String {
    let programs = include_str!("programs.js");
    printed(options, &format!("const SEEDS = [{seeds}];\n{programs}"))
}

fn agrees_with_the_interpreter(options: Options, default_seeds: &str) {
    let seeds = std::env::var("GENERATED_SEEDS").unwrap_or_else(|_| default_seeds.to_owned());
    let expected = digests(
        Options {
            jit: false,
            ..Options::default()
        },
        &seeds,
    );
    assert_eq!(
        expected.lines().count().to_string(),
        seeds.split_once(',').unwrap().1,
        "{expected}"
    );
    let actual = digests(options, &seeds);
    for (actual, expected) in actual.lines().chain(["nothing"]).zip(expected.lines()) {
        assert_eq!(actual, expected);
    }
}

#[test]
fn optimised_with_feedback() {
    agrees_with_the_interpreter(eager(), "1,3");
}

#[test]
fn optimised_at_the_first_call() {
    agrees_with_the_interpreter(
        Options {
            first_budget: 0,
            ..eager()
        },
        "11,1",
    );
}

#[test]
fn deoptimised_at_every_guard() {
    agrees_with_the_interpreter(
        Options {
            first_budget: 100,
            force_deopts: true,
            ..eager()
        },
        "21,3",
    );
}

#[test]
fn optimised_while_collecting_at_every_poll() {
    agrees_with_the_interpreter(
        Options {
            gc_stress: GcStress::EveryPoll,
            ..eager()
        },
        "31,1",
    );
}

#[test]
fn inlined_built_ins_do_what_the_real_ones_do() {
    let source = include_str!("inlined_built_ins.js");
    let interpreted = Options {
        jit: false,
        ..Options::default()
    };
    let expected = printed(interpreted, source);
    for force_deopts in [false, true] {
        let options = Options {
            first_budget: 320,
            force_deopts,
            ..eager()
        };
        let actual = printed(options, source);
        for (actual, expected) in actual.lines().chain(["nothing"]).zip(expected.lines()) {
            assert_eq!(actual, expected);
        }
    }
}
