//! The backtracking program that both the interpreter and the machine-code generator read.
//!
//! The machine has a position, registers and a stack of frames. A frame is either a choice to
//! resume or a register to restore; failing pops frames until it finds a choice. Registers `2n` and
//! `2n + 1` bound group `n`, and the rest hold loop counters and marks.

use std::collections::HashMap;

use crate::charset::CharSet;
use crate::guard::{Guard, WIDE};
use crate::unicode::CaseFolding;

pub(crate) type Pc = u32;
pub(crate) type Register = u32;

/// The bounds of a group that has not matched.
pub(crate) const UNSET: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ClassId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Retreat {
    /// Gives units back, one at a time, when what follows fails.
    Greedy,
    /// Never gives any back, because what follows cannot start with one.
    Possessive,
    /// Heads a lazy loop. Analysis narrows it to a possessive skip over the units at which the loop
    /// cannot be left.
    Lazy,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    /// Consumes this unit.
    Unit(u16),
    /// Consumes a unit of the class.
    Class(ClassId),
    /// Consumes a character of the class in the general way: possibly a pair, possibly leftwards.
    Step {
        class: ClassId,
        backward: bool,
        join_pairs: bool,
    },
    /// Consumes as many units of the class as it may.
    Scan {
        class: ClassId,
        min: u32,
        max: u32,
        retreat: Retreat,
    },
    Backreference {
        group: u32,
        backward: bool,
        folding: CaseFolding,
    },
    /// Requires that there is, or is not, a unit of the class on one side.
    Peek {
        class: ClassId,
        behind: bool,
        negated: bool,
    },
    /// Requires that a unit of the class is on exactly one side, or the opposite.
    Boundary {
        class: ClassId,
        negated: bool,
    },
    AtStart,
    AtEnd,
    /// Requires that the position is not inside a surrogate pair.
    BetweenCodePoints,
    /// Continues with the next instruction, and with the given one if that fails.
    Fork(Pc),
    Jump(Pc),
    JumpIfBelow {
        counter: Register,
        limit: u32,
        target: Pc,
    },
    /// Stores the position. Without `undo`, failing does not restore the register.
    Save {
        register: Register,
        undo: bool,
    },
    /// Unsets `count` registers.
    Clear {
        first: Register,
        count: u32,
    },
    ResetCounter(Register),
    Increment(Register),
    /// Fails if the position is the one in the register.
    RequireProgress(Register),
    /// Begins a lookaround, keeping the position in `mark` and the stack height in `mark + 1`.
    Look {
        mark: Register,
        negated: bool,
        after: Pc,
    },
    /// Ends a lookaround whose body matched, and drops the choices made in it.
    LookEnd {
        mark: Register,
        negated: bool,
    },
    Fail,
    Match,
}

impl Inst {
    /// Where control can go other than to the next instruction.
    pub(crate) fn target(mut self) -> Option<Pc> {
        self.target_mut().copied()
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Inst::Fork(target)
            | Inst::Jump(target)
            | Inst::JumpIfBelow { target, .. }
            | Inst::Look { after: target, .. } => Some(target),
            _ => None,
        }
    }
}

pub(crate) struct Class {
    pub(crate) guard: Guard,
    pub(crate) set: CharSet,
}

impl Class {
    #[inline(always)]
    pub(crate) fn contains(&self, c: u32) -> bool {
        if c < WIDE {
            self.guard.has(c)
        } else {
            self.set.contains(c)
        }
    }
}

#[derive(Default)]
pub(crate) struct Classes {
    classes: Vec<Class>,
    ids: HashMap<CharSet, ClassId>,
}

impl Classes {
    pub(crate) fn intern(&mut self, set: CharSet) -> ClassId {
        *self.ids.entry(set).or_insert_with_key(|set| {
            let (guard, set) = (Guard::of_set(set), set.clone());
            self.classes.push(Class { guard, set });
            ClassId(self.classes.len() as u32 - 1)
        })
    }
}

impl std::ops::Index<ClassId> for Classes {
    type Output = Class;

    #[inline(always)]
    fn index(&self, id: ClassId) -> &Class {
        &self.classes[id.0 as usize]
    }
}

/// A pattern compiled for subjects of one width.
pub(crate) struct Program {
    pub(crate) insts: Vec<Inst>,
    pub(crate) classes: Classes,
    /// For each instruction, the symbols at which it can possibly lead to a match.
    pub(crate) guards: Vec<Guard>,
    pub(crate) register_count: usize,
}
