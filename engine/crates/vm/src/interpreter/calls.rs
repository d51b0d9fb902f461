//! Calls and returns. Between interpreted functions they use no native stack.

use tickscope_bytecode::RuntimeFunction;

use super::FrameRef;
use super::machine::Machine;
use crate::ic::Site;
use crate::{CallMode, Function, JsResult, Object, Value};

impl Machine<'_> {
    #[inline(always)]
    fn push_frame(&mut self, callee: Function, this: Value, arguments: &[Value]) -> Option<()> {
        if self.must_poll() {
            return None;
        }
        callee.info().spend_on_call()?;
        self.frame = FrameRef::push(self.vm, self.frame.as_frame(), callee, this, arguments)?;
        self.frame.set_return_pc(self.next);
        self.next = self.frame.pc();
        self.caches = self.frame.caches();
        Some(())
    }

    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        callee: Value,
        this: Value,
        arguments: impl AsRef<[Value]>,
        site: Site,
    ) -> Option<()> {
        let function = callee.as_function()?;
        if function.info().call_mode() != CallMode::Direct {
            return None;
        }
        site.count_known_call(function, function.info())?;
        self.push_frame(function, this, arguments.as_ref())
    }

    #[inline(always)]
    pub(super) fn call(
        &mut self,
        callee: Value,
        this: Value,
        arguments: impl AsRef<[Value]>,
        site: Site,
    ) -> JsResult<()> {
        let Some(function) = callee.as_function() else {
            site.expect_any_callee();
            return Err(self.vm.not_callable(callee));
        };
        site.count_call(self.vm, function);
        let result = function.call(self.vm, this, arguments.as_ref())?;
        self.produce(result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn enter_constructor(
        &mut self,
        callee: Value,
        new_target: Value,
        arguments: &[Value],
        site: Site,
    ) -> Option<()> {
        let (function, new_target) = (callee.as_constructor()?, new_target.as_function()?);
        let info = function.info();
        if info.call_mode() == CallMode::ThroughEntry {
            return None;
        }
        site.count_known_call(function, info)?;
        let mut this = Value::UNDEFINED;
        if info.is_base_constructor() {
            let shape = new_target
                .instance_shape()
                .filter(|shape| shape.slack_countdown() == 0)?;
            let words = Object::BASE_WORDS + shape.inline_capacity();
            this = self
                .vm
                .heap
                .has_room_for(8 * words)
                .then(|| Object::allocate(self.vm, shape, words))?
                .into();
        }
        self.push_frame(function, this, arguments)?;
        self.frame.set_new_target(Some(new_target));
        self.frame.set_subject(this);
        Some(())
    }

    #[inline(always)]
    pub(super) fn construct(
        &mut self,
        callee: Value,
        new_target: Value,
        arguments: &[Value],
        site: Site,
    ) -> JsResult<()> {
        match callee.as_constructor() {
            Some(function) => site.count_call(self.vm, function),
            None => site.expect_any_callee(),
        }
        self.acc = self.vm.construct_value(callee, arguments, new_target)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call_with_array(&mut self, callee: Value, this: Value) -> JsResult<()> {
        self.acc = self.vm.call_with_array(callee, this, self.acc)?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn construct_with_array(
        &mut self,
        callee: Value,
        new_target: Value,
    ) -> JsResult<()> {
        self.acc = self.vm.construct_with_array(callee, new_target, self.acc)?;
        Ok(())
    }

    /// The end of nearly every derived constructor, and the one runtime call that is that common.
    #[inline(always)]
    pub(super) fn derived_result(&mut self, function: u8, arguments: &[Value]) -> Option<()> {
        let &[Value::UNDEFINED, this] = arguments else {
            return None;
        };
        (function == RuntimeFunction::DerivedResult as u8 && this.is_object())
            .then(|| self.acc = this)
    }

    #[inline(always)]
    pub(super) fn call_runtime(&mut self, function: u8, arguments: &[Value]) -> JsResult<()> {
        let function = RuntimeFunction::ALL[usize::from(function)];
        self.acc = self
            .vm
            .call_runtime(function, arguments, self.frame.info().strict())?;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn return_to_bytecode(&mut self) -> Option<()> {
        let next = Some(self.frame.return_pc()).filter(|pc| !pc.is_null())?;
        let result = self.frame.result(self.acc);
        self.frame = self.frame.pop(self.vm);
        self.caches = self.frame.caches();
        self.next = next;
        self.produce(result);
        Some(())
    }

    #[inline(always)]
    pub(super) fn return_to_native(&mut self) -> JsResult {
        Ok(self.frame.result(self.acc))
    }
}
