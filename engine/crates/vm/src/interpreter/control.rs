//! Jumps, loops and iteration.

use std::sync::atomic::Ordering;

use tickscope_bytecode::Register;

use super::machine::Machine;
use crate::ic::Hint;
use crate::{Array, ForInState, IteratorRecord, JsResult, Value};

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn jump_if(&mut self, condition: bool, offset: i32) {
        if condition {
            self.jump(offset);
        }
    }

    #[inline(always)]
    pub(super) fn switch(&mut self, table: u32) {
        let info = self.frame.info();
        let integer = self.acc.as_smi().or_else(|| {
            let number = self.acc.as_number()?;
            Some(number as i32).filter(|&integer| f64::from(integer) == number)
        });
        if let Some(target) = integer.and_then(|integer| info.jump_target(table, integer)) {
            self.next = info.first_instruction().wrapping_add(target as usize);
        }
    }

    #[inline(always)]
    pub(super) fn must_poll(&self) -> bool {
        self.vm.shared.poll_requested.load(Ordering::Relaxed)
    }

    #[inline(always)]
    pub(super) fn repeat(&mut self, offset: i32) -> Option<()> {
        if self.must_poll() {
            return None;
        }
        self.frame.info().spend_on_iteration()?;
        self.jump(offset);
        Some(())
    }

    #[inline(always)]
    pub(super) fn repeat_after_poll(mut self, offset: i32) -> JsResult {
        self.vm.poll()?;
        self.jump(offset);
        if self.frame.info().spend_on_iteration().is_some() {
            return self.pause();
        }
        let Some(outcome) = self.vm.loop_is_hot(self.frame, self.next) else {
            return self.pause();
        };
        // Optimised code has run the rest of the function, handlers included.
        self.acc = outcome?;
        match self.return_to_bytecode() {
            Some(()) => self.pause(),
            None => self.return_to_native(),
        }
    }

    #[inline(always)]
    pub(super) fn throw(&mut self) -> JsResult {
        Err(self.vm.throw(self.acc))
    }

    #[inline(always)]
    fn iterator(&self, first: Register) -> IteratorRecord {
        IteratorRecord {
            object: self.get(first),
            next: self.get(first.plus(1)),
        }
    }

    #[inline(always)]
    pub(super) fn get_iterator(&mut self, first: Register) -> JsResult<()> {
        if self.vm.iterates_by_index(self.acc).is_none() {
            self.note(Hint::OTHER);
        }
        let iterator = IteratorRecord::from_iterable(self.vm, self.acc)?;
        self.set(first, iterator.object);
        self.set(first.plus(1), iterator.next);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn step_array(&mut self, first: Register, done: i32) -> Option<()> {
        let iterator = self.iterator(first);
        let (index, array) = (
            iterator.next.as_smi()? as u32,
            iterator.object.cast::<Array>()?,
        );
        if index >= array.length() {
            self.jump(done);
            return Some(());
        }
        let value = array.fast_element(index as usize)?;
        self.set(first.plus(1), Value::smi(index as i32 + 1));
        self.produce(value);
        Some(())
    }

    #[inline(always)]
    pub(super) fn step_iterator(&mut self, first: Register, done: i32) -> JsResult<()> {
        let mut iterator = self.iterator(first);
        match iterator
            .next
            .as_smi()
            .and(iterator.object.cast::<crate::TypedArray>())
        {
            Some(view) => {
                let hint = Hint::from_bits_retain(self.hint().get());
                self.note(hint.with_typed(view.element_type()));
            }
            None => self.note(Hint::OTHER),
        }
        let value = iterator.step(self.vm)?;
        self.set(first.plus(1), iterator.next);
        self.produce_or_jump(value, done);
        Ok(())
    }

    #[inline(always)]
    fn produce_or_jump(&mut self, value: Option<Value>, done: i32) {
        match value {
            Some(value) => self.produce(value),
            None => self.jump(done),
        }
    }

    #[inline(always)]
    pub(super) fn close_array(&mut self, first: Register) -> Option<()> {
        self.iterator(first).next.as_smi().map(drop)
    }

    #[inline(always)]
    pub(super) fn close_iterator(&mut self, first: Register) -> JsResult<()> {
        self.iterator(first).close(self.vm)
    }

    #[inline(always)]
    pub(super) fn abort_iterator(&mut self, first: Register) -> JsResult<()> {
        let iterator = self.iterator(first);
        self.vm.attempt(|vm| iterator.close(vm)).map(drop)
    }

    #[inline(always)]
    pub(super) fn prepare_for_in(&mut self, subject: Register, first: Register) -> JsResult<()> {
        let (object, state) = ForInState::prepare(self.vm, self.acc)?;
        self.set(subject, object);
        self.set(first, state.keys);
        self.set(first.plus(1), state.index);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn next_key(&mut self, subject: Value, first: Register, done: i32) -> JsResult<()> {
        let mut state = ForInState {
            keys: self.get(first),
            index: self.get(first.plus(1)),
        };
        let key = state.next_key(self.vm, subject)?;
        self.set(first.plus(1), state.index);
        self.produce_or_jump(key, done);
        Ok(())
    }
}
