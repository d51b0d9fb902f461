//! From a tick's addresses to a stack.

use tickscope_events::{Address, Tick, VmState};

use super::Resolver;
use super::locate::{Author, LocationId, Role};
use crate::profile::*;

const IDLE: &str = "(idle)";
const WAITING: &str = "(waiting)";

/// A stack being built from the outside in.
#[derive(Default)]
pub(super) struct Walk {
    pub(super) stack: Option<StackId>,
    /// What would have called a further function.
    pub(super) next: Call,
    /// What called the innermost of the program's functions.
    pub(super) caller: Call,
    author: Author,
}

/// A way into one of the program's functions.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Call {
    /// The innermost location in the program's own code. The event loop has none.
    pub(super) place: Option<LocationId>,
    /// The library function in between, such as `Array.prototype.map`.
    pub(super) through: Option<LocationId>,
}

impl Resolver<'_> {
    pub(super) fn tick(&mut self, tick: &Tick) {
        let on_cpu = tick.state.is_on_cpu();
        self.thread.clock.tick(self.time, on_cpu);
        if tick.state == VmState::Logging {
            self.profile().meta.overhead += 1.0;
            return;
        }
        let pc = tick.frames.first().and_then(|pc| self.locate(pc.0));
        let mut walk = self.walk_callers(tick.frames.get(1..).unwrap_or_default(), tick.truncated);
        let has_caller = self.add_unframed_caller(&mut walk, pc, tick);
        // Under a frame of the program's, the preload only passes a call on.
        if on_cpu && walk.author == Author::Profiler && !tick.truncated {
            self.profile().meta.overhead += 1.0;
            return;
        }
        if let Some(callback) = tick.callback.and_then(|entry| self.locate(entry.0)) {
            self.push_callback(&mut walk, callback, pc);
        }

        let stack = match activity(tick.state) {
            Some((name, kind)) => self.activity_stack(&mut walk, name, kind, pc),
            None => self.running_stack(&mut walk, pc, tick, has_caller),
        };
        let sample = Sample {
            time: self.time,
            weight: 1.0,
            stack,
            thread: self.thread.id,
        };
        let profile = self.profile();
        if on_cpu {
            &mut profile.samples
        } else {
            &mut profile.waiting
        }
        .push(sample);
    }

    /// The stack of an allocation, whose addresses all lie in callers.
    pub(super) fn stack_of_callers(&mut self, frames: &[Address]) -> Option<StackId> {
        self.walk_callers(frames, false).stack
    }

    fn walk_callers(&mut self, callers: &[Address], truncated: bool) -> Walk {
        let mut walk = Walk::default();
        if truncated {
            self.push_named(&mut walk, Function::CUT_STACK, FunctionKind::Other);
        }
        for address in callers.iter().rev() {
            let Some(location) = self.locate_caller(address.0) else {
                continue;
            };
            let shown = match self.shared.locations.role(location) {
                Role::Program | Role::Library | Role::Callback => true,
                Role::Native => self.thread.recorded.native_stacks,
                Role::Helper | Role::Interpreter => false,
            };
            if shown {
                self.push(&mut walk, location);
            }
        }
        walk
    }

    /// A builtin without a frame hides its caller from the stack walk, but the caller's return
    /// address is then on top of the stack. Returns whether the tick could tell.
    fn add_unframed_caller(
        &mut self,
        walk: &mut Walk,
        pc: Option<LocationId>,
        tick: &Tick,
    ) -> bool {
        let Some(word) = tick.top_of_stack else {
            return self.thread.recorded.exact_callers;
        };
        let locations = &self.shared.locations;
        let in_builtin = pc.is_some_and(|pc| {
            matches!(
                locations.role(pc),
                Role::Helper | Role::Library | Role::Interpreter
            )
        });
        if in_builtin
            && tick.frames.get(1) != Some(&word)
            && let Some(caller) = self.locate_caller(word.0)
            && self.shared.locations.role(caller) == Role::Program
        {
            self.push(walk, caller);
            return true;
        }
        self.thread.recorded.exact_callers
    }

    fn push_callback(&mut self, walk: &mut Walk, callback: LocationId, pc: Option<LocationId>) {
        // Native stacks hold the callback's frame already.
        if !self.thread.recorded.native_stacks && Some(callback) != pc {
            self.push(walk, callback);
        }
    }

    /// The stack of a tick that found the engine at some work of its own.
    fn activity_stack(
        &mut self,
        walk: &mut Walk,
        name: &str,
        kind: FunctionKind,
        pc: Option<LocationId>,
    ) -> StackId {
        let function = self.shared.builder.function(Function::named(name, kind));
        let helper = match pc {
            // An engine that names no helper gives the place that the work is for.
            Some(pc) if self.shared.locations.role(pc) == Role::Program => {
                self.push(walk, pc);
                None
            }
            _ => pc.map(|pc| self.function_at(pc)),
        };
        let frame = self.shared.builder.frame(Frame {
            helper,
            ..Frame::of(function)
        });
        self.shared.builder.stack(walk.stack, frame)
    }

    fn running_stack(
        &mut self,
        walk: &mut Walk,
        pc: Option<LocationId>,
        tick: &Tick,
        has_caller: bool,
    ) -> StackId {
        let Some(pc) = pc else {
            return self.stack_without_pc(walk, tick);
        };
        let role = self.shared.locations.role(pc);
        let index = self.shared.builder.profile.samples.len();
        let (outer, call) = (walk.stack, walk.next);
        let stack = match role {
            Role::Program | Role::Library | Role::Callback => self.push(walk, pc),
            Role::Native if self.thread.recorded.native_stacks => self.push(walk, pc),
            Role::Interpreter => match outer {
                Some(stack) => stack,
                None => self.with_helper(walk, pc),
            },
            Role::Helper | Role::Native => self.with_helper(walk, pc),
        };
        if !has_caller && tick.callback.is_none() {
            let shared = &mut *self.shared;
            shared.estimator.observe(
                &shared.builder.profile,
                &shared.locations,
                index,
                pc,
                (outer, call),
                walk,
            );
        }
        stack
    }

    /// In JavaScript, an unknown address could be any function. Elsewhere it is native code without
    /// symbols, at work for the innermost frame.
    fn stack_without_pc(&mut self, walk: &mut Walk, tick: &Tick) -> StackId {
        match (tick.state, walk.stack) {
            (VmState::JavaScript, _) => {
                self.push_named(walk, Function::UNRESOLVED, FunctionKind::Unresolved)
            }
            (_, Some(stack)) if tick.callback.is_some() => stack,
            _ => self.push_named(walk, Function::PROGRAM, FunctionKind::Other),
        }
    }

    /// Charges the code at `pc` to the innermost frame.
    fn with_helper(&mut self, walk: &mut Walk, pc: LocationId) -> StackId {
        let helper = self.function_at(pc);
        let stack = match walk.stack {
            Some(stack) => stack,
            None => self.push_named(walk, Function::PROGRAM, FunctionKind::Other),
        };
        let builder = &mut self.shared.builder;
        let frame = builder.frame(Frame {
            helper: Some(helper),
            ..*builder.profile.leaf(stack)
        });
        builder.stack(builder.profile.stacks[stack].parent, frame)
    }

    fn function_at(&self, location: LocationId) -> FunctionId {
        self.shared.builder.profile.frames[self.shared.locations.frames(location)[0]].function
    }

    fn push(&mut self, walk: &mut Walk, location: LocationId) -> StackId {
        let shared = &mut *self.shared;
        let frames = shared.locations.frames(location);
        let mut stack = shared.builder.stack(walk.stack, frames[0]);
        for &frame in &frames[1..] {
            stack = shared.builder.stack(Some(stack), frame);
        }
        walk.stack = Some(stack);
        walk.author = walk.author.max(shared.locations.table[location].author);
        if shared.locations.role(location) == Role::Program {
            let next = Call {
                place: Some(location),
                through: None,
            };
            walk.caller = std::mem::replace(&mut walk.next, next);
            if let (Some(caller), None) = (walk.caller.place, walk.caller.through) {
                shared.locations.table[caller].callee = Some(location);
            }
        } else {
            walk.next.through = Some(location);
        }
        stack
    }

    fn push_named(&mut self, walk: &mut Walk, name: &str, kind: FunctionKind) -> StackId {
        let frame = self.shared.builder.named_frame(name, kind);
        *walk
            .stack
            .insert(self.shared.builder.stack(walk.stack, frame))
    }
}

/// The row of a state in which the program's code is not what runs.
fn activity(state: VmState) -> Option<(&'static str, FunctionKind)> {
    match state {
        VmState::JavaScript | VmState::Other | VmState::External | VmState::Logging => None,
        VmState::Gc => Some((Function::GARBAGE_COLLECTOR, FunctionKind::GarbageCollector)),
        VmState::Parser | VmState::BytecodeCompiler | VmState::Compiler => {
            Some((Function::COMPILE, FunctionKind::Compile))
        }
        VmState::Waiting => Some((WAITING, FunctionKind::Other)),
        VmState::Idle => Some((IDLE, FunctionKind::Other)),
    }
}
