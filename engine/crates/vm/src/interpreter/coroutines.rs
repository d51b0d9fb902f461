//! Suspending generators and async functions. Their frames are always pushed by native code.

use tickscope_bytecode::Register;

use super::machine::Machine;
use crate::{Coroutine, CoroutineState, JsResult, Value};

impl Machine<'_> {
    #[inline(always)]
    fn coroutine(&self) -> Coroutine {
        self.frame
            .subject()
            .cast()
            .expect("the coroutine has started")
    }

    #[inline(always)]
    fn offset_of(&self, address: *const u8) -> u32 {
        (address as usize - self.frame.info().first_instruction() as usize) as u32
    }

    #[inline(always)]
    fn suspend(&mut self, state: CoroutineState, operand: u32) {
        let coroutine = self.coroutine();
        let saved = coroutine.registers();
        for index in 0..saved.len() {
            saved.set(index, self.get(Register(index as u32)));
        }
        coroutine.set_resume_offset(self.offset_of(self.next));
        coroutine.set_resume_operand(operand);
        coroutine.set_state(state);
    }

    #[inline(always)]
    pub(super) fn start_async(&mut self) -> JsResult<()> {
        self.frame
            .set_subject(Coroutine::new(self.vm, self.frame.callee())?.into());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn start_generator(&mut self) -> JsResult {
        self.start_async()?;
        self.suspend(CoroutineState::NotStarted, 0);
        Ok(self.frame.subject())
    }

    #[inline(always)]
    pub(super) fn yield_value(&mut self, on_return: i32) -> JsResult {
        self.suspend(
            CoroutineState::Yielded,
            self.offset_of(self.pc.wrapping_offset(on_return as isize)),
        );
        Ok(self.acc)
    }

    #[inline(always)]
    pub(super) fn yield_delegated(&mut self, mode: Register) -> JsResult {
        self.suspend(CoroutineState::Delegating, mode.0);
        Ok(self.acc)
    }

    #[inline(always)]
    pub(super) fn await_value(&mut self) -> JsResult {
        self.coroutine().begin_await(self.vm, self.acc)?;
        self.suspend(CoroutineState::Awaiting, 0);
        Ok(self.coroutine().outcome())
    }

    #[inline(always)]
    pub(super) fn settle(&mut self, outcome: Result<Value, Value>) -> JsResult {
        self.coroutine().settle(self.vm, outcome)
    }
}
