//! What a call site has called, and how often.

use tickscope_events::IcKind;

use super::{Site, State};
use crate::{Function, FunctionInfo, Value, Vm};

#[derive(Clone, Copy)]
pub enum CallTarget {
    Never,
    Closure(Function),
    /// Several closures of one function.
    Function(FunctionInfo),
    Many,
}

impl Site {
    /// Counts a call that tells the site nothing new.
    #[inline(always)]
    pub fn count_known_call(self, callee: Function, info: FunctionInfo) -> Option<()> {
        let data = self.data.get();
        let is_known = data == Some(callee.into())
            || data == Some(info.into())
            || self.state.get() == State::Megamorphic;
        is_known.then(|| self.seen.set(self.seen.get().wrapping_add(1)))
    }

    #[inline(always)]
    pub fn count_call(self, vm: &mut Vm, callee: Function) {
        if self.count_known_call(callee, callee.info()).is_none() {
            self.note_new_callee(vm, callee);
        }
    }

    #[cold]
    fn note_new_callee(self, vm: &mut Vm, callee: Function) {
        let (state, data): (State, Option<Value>) = match self.call_target() {
            CallTarget::Never => (State::Monomorphic, Some(callee.into())),
            CallTarget::Closure(known) if known.info() == callee.info() => {
                (State::Polymorphic, Some(callee.info().into()))
            }
            _ => (State::Megamorphic, None),
        };
        let from = self.state.replace(state);
        self.set_data(data);
        self.seen.set(self.seen.get().wrapping_add(1));
        if state == State::Megamorphic {
            vm.report_cache(self, IcKind::Call, from, None, "");
        }
    }

    /// Has optimised code expect anything, even a callee that is not callable.
    pub fn expect_any_callee(self) {
        self.state.set(State::Megamorphic);
        self.data.set(None);
    }

    pub fn call_target(self) -> CallTarget {
        match (self.data().as_function(), self.data().cast()) {
            (Some(closure), _) => CallTarget::Closure(closure),
            (_, Some(info)) => CallTarget::Function(info),
            _ if self.state.get() == State::Megamorphic => CallTarget::Many,
            _ => CallTarget::Never,
        }
    }
}
