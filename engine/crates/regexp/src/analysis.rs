//! Finds out which symbols each instruction can succeed at, so that hopeless choices are neither
//! tried nor remembered.

use crate::charset::CharSet;
use crate::guard::{END, Guard, WIDE};
use crate::program::{Classes, Inst, Program, Retreat};

/// Solves the equations of [`guard_at`] from the empty set upwards.
pub(crate) fn guards(insts: &[Inst], classes: &Classes) -> Vec<Guard> {
    let mut guards = vec![Guard::NONE; insts.len()];
    let mut changed = true;
    while changed {
        changed = false;
        for pc in (0..insts.len()).rev() {
            let guard = guard_at(insts[pc], pc, &guards, classes);
            changed |= guard != guards[pc];
            guards[pc] = guard;
        }
    }
    guards
}

fn guard_at(inst: Inst, pc: usize, guards: &[Guard], classes: &Classes) -> Guard {
    let next = guards.get(pc + 1).copied().unwrap_or(Guard::NONE);
    match inst {
        Inst::Step { backward: true, .. }
        | Inst::Backreference { .. }
        | Inst::LookEnd { .. }
        | Inst::Match => Guard::ANY,
        Inst::Fail => Guard::NONE,
        Inst::Unit(unit) => Guard::of_symbol(u32::from(unit).min(WIDE)),
        Inst::Scan { class, min: 0, .. } => classes[class].guard.or(next),
        Inst::Class(class) | Inst::Step { class, .. } | Inst::Scan { class, .. } => {
            classes[class].guard
        }
        Inst::Peek {
            class,
            behind: false,
            negated,
        } => match negated {
            true => next.without(classes[class].guard.latin1()),
            false => next.and(classes[class].guard),
        },
        Inst::AtEnd => next.and(Guard::of_symbol(END)),
        Inst::Jump(target) => guards[target as usize],
        Inst::Fork(target) | Inst::JumpIfBelow { target, .. } => next.or(guards[target as usize]),
        Inst::Look { negated, after, .. } => match negated {
            true => guards[after as usize],
            false => guards[after as usize].and(next),
        },
        Inst::Peek { .. }
        | Inst::Boundary { .. }
        | Inst::AtStart
        | Inst::BetweenCodePoints
        | Inst::Save { .. }
        | Inst::Clear { .. }
        | Inst::ResetCounter(_)
        | Inst::Increment(_)
        | Inst::RequireProgress(_) => next,
    }
}

/// Takes the backtracking out of every scan that has no use for it.
pub(crate) fn specialise_scans(program: &mut Program) {
    for (pc, inst) in program.insts.iter_mut().enumerate() {
        let Inst::Scan {
            class,
            min,
            max,
            retreat,
        } = inst
        else {
            continue;
        };
        if *retreat == Retreat::Lazy {
            // The scan is followed by a fork, whose first choice leaves the loop.
            let exits = program.guards[pc + 2].symbols().filter(|&s| s != END);
            let exits = exits.map(|symbol| (symbol, if symbol == WIDE { 0xFFFF } else { symbol }));
            let members = &program.classes[*class].set;
            let skipped = members.difference(&CharSet::from_ranges(exits));
            *class = program.classes.intern(skipped);
            *retreat = Retreat::Possessive;
        } else if min == max
            || program.classes[*class].guard.and(program.guards[pc + 1]) == Guard::NONE
        {
            *retreat = Retreat::Possessive;
        }
    }
}
