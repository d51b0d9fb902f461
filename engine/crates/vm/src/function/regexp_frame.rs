//! The frame that is on the stack while a regular expression searches, so that a profile shows
//! which pattern took the time.

use crate::heap::HeapType;
use crate::{Function, FunctionInfo, JsString, Native, Value, Vm};

pub(crate) static REGEXP_FRAME: [Native; 1] = [Native::method("", 0, |_, _| Ok(Value::UNDEFINED))];

impl Function {
    /// What stands for the pattern with this source in [`Vm::attribute_to`].
    pub fn for_regexp(vm: &mut Vm, source: JsString) -> Self {
        let info = FunctionInfo::for_native(vm, vm.realm(), &REGEXP_FRAME[0], source, source);
        Self::closure(vm, info, &[])
    }
}

impl FunctionInfo {
    pub(crate) fn is_regexp(self) -> bool {
        self.native()
            .is_some_and(|native| std::ptr::eq(native, &REGEXP_FRAME[0]))
    }
}

impl Vm {
    /// Runs `action` as if it were the body of a native function.
    #[inline(always)]
    pub fn attribute_to<T>(
        &mut self,
        function: Function,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.with_frame(
            function,
            function.info().ptr().address() as *const u8,
            action,
        )
    }
}
