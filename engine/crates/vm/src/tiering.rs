//! Counting how hot functions are, and the optimiser that is told.

use std::rc::Rc;

use crate::heap::HeapType;
use crate::interpreter::{FrameRef, interpreter_entry};
use crate::{CallMode, Coroutine, Entry, Function, FunctionInfo, JsResult, Value, Vm};

/// Compiles hot functions to machine code. It runs on the VM's thread.
pub trait Optimizer {
    /// A call has used up the function's budget.
    fn function_is_hot(&self, vm: &mut Vm, function: Function);

    /// A loop has used up its function's budget. If there is code to enter at `header`, this runs
    /// the rest of the function and gives its outcome.
    fn loop_is_hot(&self, vm: &mut Vm, frame: FrameRef, header: u32) -> Option<JsResult>;

    /// A coroutine is to go on with `value`. If there is code for that, this runs it.
    fn resume(
        &self,
        vm: &mut Vm,
        coroutine: Coroutine,
        value: Value,
        is_hot: bool,
    ) -> Option<JsResult>;

    /// The VM is at a poll, where finished code can be installed.
    fn poll(&self, vm: &mut Vm);

    /// Something that the code with this id watches has changed.
    fn invalidate(&self, vm: &mut Vm, code: u32);

    /// A major collection has marked all that survives.
    fn sweep(&self, vm: &mut Vm);
}

impl FunctionInfo {
    /// What a call costs; an iteration of a loop costs one.
    pub const CALL_COST: i32 = 8;

    pub(crate) const HAS_BEEN_HOT: u8 = 1;

    #[inline(always)]
    fn spend(self, cost: i32) -> Option<()> {
        let left = self.budget() - cost;
        (left >= 0).then(|| self.set_budget(left))
    }

    /// Fails, spending nothing, when the budget is used up.
    #[inline(always)]
    pub(crate) fn spend_on_call(self) -> Option<()> {
        self.spend(Self::CALL_COST)
    }

    #[inline(always)]
    pub(crate) fn spend_on_iteration(self) -> Option<()> {
        self.spend(1)
    }

    #[inline(always)]
    pub fn count_closure(self) {
        self.ptr()
            .set_variant(self.ptr().variant().saturating_add(1));
    }

    /// Whether code may be specialised to the closure that is running.
    pub fn has_one_closure(self) -> bool {
        self.ptr().variant() <= 1
    }

    /// Has every call go to `entry`.
    pub fn use_code(self, entry: Entry) {
        self.set_entry(entry);
        self.set_call_mode(CallMode::ThroughEntry);
    }

    /// For a JavaScript function that has been compiled.
    pub fn use_interpreter(self) {
        self.set_entry(interpreter_entry);
        self.set_call_mode(self.interpreted_call_mode());
    }
}

impl Vm {
    pub fn set_optimizer(&mut self, optimizer: Rc<dyn Optimizer>) {
        self.optimizer = Some(optimizer);
        // The first poll sets the stack guard.
        self.shared.request_poll();
    }

    /// Renews the budget, which the optimiser may then change.
    fn renew_budget(&mut self, info: FunctionInfo) -> Option<Rc<dyn Optimizer>> {
        if info.ptr().flags() & FunctionInfo::HAS_BEEN_HOT == 0 {
            info.ptr()
                .set_flags(info.ptr().flags() | FunctionInfo::HAS_BEEN_HOT);
            self.report_listing(info);
        }
        info.set_budget(i32::MAX);
        self.optimizer.clone()
    }

    /// Returns whether the function has just been given optimised code.
    #[cold]
    pub(crate) fn function_is_hot(&mut self, function: Function) -> bool {
        let entry = function.info().entry() as usize;
        if let Some(optimizer) = self.renew_budget(function.info()) {
            optimizer.function_is_hot(self, function);
        }
        function.info().entry() as usize != entry
    }

    /// Runs optimised code for a coroutine that is going on, if there is any.
    #[inline]
    pub(crate) fn resume_optimized(
        &mut self,
        coroutine: Coroutine,
        value: Value,
    ) -> Option<JsResult> {
        let info = coroutine.function().info();
        if info.code_constants().is_some()
            && let Some(outcome) = self
                .optimizer
                .clone()?
                .resume(self, coroutine, value, false)
        {
            return Some(outcome);
        }
        if info.spend_on_call().is_some() {
            return None;
        }
        self.renew_budget(info)?
            .resume(self, coroutine, value, true)
    }

    #[cold]
    pub(crate) fn loop_is_hot(&mut self, frame: FrameRef, header: *const u8) -> Option<JsResult> {
        let optimizer = self.renew_budget(frame.info())?;
        optimizer.loop_is_hot(self, frame, frame.info().offset_of(header)?)
    }
}
