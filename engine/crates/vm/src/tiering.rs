//! Counting how hot functions are, and the optimiser that is told.

use std::rc::Rc;

use crate::heap::HeapType;
use crate::interpreter::FrameRef;
use crate::{Function, FunctionInfo, JsResult, Vm};

/// Compiles hot functions to machine code. It runs on the VM's thread.
pub trait Optimizer {
    /// A call has used up the function's budget.
    fn function_is_hot(&self, vm: &mut Vm, function: Function);

    /// A loop has used up its function's budget. If there is code to enter at `header`, this runs
    /// the rest of the function and gives its outcome.
    fn loop_is_hot(&self, vm: &mut Vm, frame: FrameRef, header: u32) -> Option<JsResult>;
}

impl FunctionInfo {
    /// What a call costs; an iteration of a loop costs one.
    pub const CALL_COST: i32 = 8;

    const HAS_CAUGHT: u8 = 1;
    const HAS_BEEN_HOT: u8 = 2;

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

    pub(crate) fn note_catch(self) {
        self.ptr().set_flags(self.ptr().flags() | Self::HAS_CAUGHT);
    }

    /// Whether an exception has ever reached one of its handlers.
    pub fn has_caught(self) -> bool {
        self.ptr().flags() & Self::HAS_CAUGHT != 0
    }
}

impl Vm {
    pub fn set_optimizer(&mut self, optimizer: Rc<dyn Optimizer>) {
        self.optimizer = Some(optimizer);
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

    #[cold]
    pub(crate) fn function_is_hot(&mut self, function: Function) {
        if let Some(optimizer) = self.renew_budget(function.info()) {
            optimizer.function_is_hot(self, function);
        }
    }

    #[cold]
    pub(crate) fn loop_is_hot(&mut self, frame: FrameRef, header: *const u8) -> Option<JsResult> {
        let optimizer = self.renew_budget(frame.info())?;
        optimizer.loop_is_hot(self, frame, frame.info().offset_of(header)?)
    }
}
