//! One piece of optimised code, from the start of its compilation until it is freed.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Weak;

use tickscope_vm::interpreter::interpreter_entry;
use tickscope_vm::{CodeSite, Entry, Function, FunctionInfo, JsResult, List, Root, Value, Vm};

use super::Jit;
use crate::build::{Inlining, Position};
use crate::graph::PositionId;
use crate::lower::{Exits, MachineCode};

/// What the builder found out.
pub(super) struct Description {
    pub(super) positions: Box<[Position]>,
    pub(super) inlinings: Vec<Inlining>,
    /// One for each position. Frames point at them.
    pub(super) sites: Box<[CodeSite]>,
    pub(super) constants: List,
}

pub(super) struct Installed {
    pub(super) place: Range<usize>,
    pub(super) exits: Exits,
}

pub(crate) struct Code {
    pub(super) id: u32,
    pub(super) jit: Weak<Jit>,
    pub(super) info: FunctionInfo,
    /// The offset that it is entered at, unless that is by a call.
    pub(super) start: Option<u32>,
    /// The code reads this.
    pub(super) is_valid: Cell<bool>,
    pub(super) description: OnceCell<Description>,
    pub(super) installed: OnceCell<Installed>,
    /// Keeps the constants alive while the function does not: before and after the code's use.
    pub(super) root: RefCell<Option<Root<List>>>,
    pub(super) exits_taken: Cell<u32>,
    /// How many of its calls are being finished by the interpreter, and will return through it.
    pub(super) deopts_running: Cell<u32>,
}

impl Description {
    pub(super) fn new(positions: Vec<Position>, inlinings: Vec<Inlining>, constants: List) -> Self {
        let positions = positions.into_boxed_slice();
        let caller = |position: &Position| {
            position
                .inlining
                .map(|inlining| inlinings[inlining].call.index())
        };
        let sites = CodeSite::table(
            positions
                .iter()
                .map(|position| (position.info, position.offset, caller(position))),
        );
        Self {
            positions,
            inlinings,
            sites,
            constants,
        }
    }

    /// The position, or the call if it is within a built-in.
    pub(super) fn in_source(&self, id: PositionId) -> Position {
        let position = self.positions[id.index()];
        match position
            .inlining
            .filter(|_| position.info.script().is_none())
        {
            Some(inlining) => self.in_source(self.inlinings[inlining].call),
            None => position,
        }
    }
}

impl Code {
    pub(super) fn description(&self) -> &Description {
        self.description.get().expect("the graph has been built")
    }

    /// Tells the sites where their code is.
    pub(super) fn settle_at(&self, place: Range<usize>, machine: MachineCode) {
        let sites = &self.description().sites;
        for site in sites {
            site.place(place.start + 1, &place);
        }
        // One past the start of a stretch is in it whether it is taken as a return address or not.
        for &(start, _, position) in machine
            .stretches
            .iter()
            .filter(|(start, end, _)| end - start > 1)
        {
            sites[position.index()].place(place.start + start as usize + 1, &place);
        }
        self.installed.get_or_init(|| Installed {
            place,
            exits: machine.exits,
        });
    }

    pub(super) fn entry(&self) -> Option<Entry> {
        let installed = self.installed.get().filter(|_| self.is_valid.get())?;
        // SAFETY: the code was compiled with this signature, and is executable.
        Some(unsafe { std::mem::transmute::<usize, Entry>(installed.place.start) })
    }

    pub(super) fn is_running(&self, vm: &Vm) -> bool {
        self.deopts_running.get() > 0
            || self
                .description
                .get()
                .is_some_and(|description| vm.is_at_any_of(&description.sites))
    }
}

/// The state that code is entered with in the middle of a function.
pub(super) struct Midway<'a> {
    pub(super) callee: Function,
    /// The coroutine, if the function is one.
    pub(super) subject: Value,
    pub(super) registers: &'a [u64],
    pub(super) accumulator: Value,
    pub(super) new_target: Option<Function>,
}

impl Midway<'_> {
    /// `entry` must have been compiled for this function, at the offset that the state is at.
    pub(super) fn run(&self, vm: &mut Vm, entry: Entry) -> JsResult {
        // SAFETY: such code reads only its live registers, and takes the count as its accumulator.
        unsafe {
            entry(
                vm,
                self.callee,
                self.subject,
                self.registers.as_ptr().cast(),
                self.accumulator.bits() as usize,
                self.new_target,
            )
        }
    }
}

/// The entry of a function with a hot loop, until it is next called. That call tells a function
/// that is called often from one that stays in its loop.
pub(super) unsafe extern "C-unwind" fn notice_call(
    vm: &mut Vm,
    callee: Function,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Option<Function>,
) -> JsResult {
    callee.info().use_interpreter();
    callee.info().set_budget(0);
    // SAFETY: it is given what this entry was given.
    unsafe { interpreter_entry(vm, callee, this, arguments, count, new_target) }
}
