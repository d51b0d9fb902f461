//! The frame, polls, and calls of every sort.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_codegen::isa::CallConv;
use tickscope_vm::ic::{Entry, Handler, MegamorphicCache};
use tickscope_vm::{CodeSite, Frame, Value as JsValue};

use super::{Lowering, TRUSTED, signature};
use crate::graph::{Call, Failure, Input, NodeId, Repr};
use crate::runtime::{Routine, rare};

/// What an argument that was not passed is read from.
static UNDEFINED: u64 = JsValue::UNDEFINED.bits();

impl Lowering<'_> {
    fn store_in_frame(&mut self, offset: usize, value: Value) {
        self.builder
            .ins()
            .stack_store(I64, value, self.frame, offset as i32);
    }

    /// Says where the function is, for whatever looks at the stack during a call.
    fn record_position(&mut self) {
        let site =
            self.word((self.links.sites + self.position.index() * size_of::<CodeSite>()) as u64);
        self.store_in_frame(offset_of!(Frame, pc), site);
    }

    pub(super) fn enter_frame(&mut self) {
        let (top, info) = (
            self.word(self.addresses.top_frame as u64),
            self.word(self.links.info as u64),
        );
        let caller = self.builder.ins().load(I64, TRUSTED, top, 0);
        self.store_in_frame(offset_of!(Frame, caller), caller);
        self.store_in_frame(offset_of!(Frame, callee), self.parameters[1]);
        self.store_in_frame(offset_of!(Frame, info), info);
        self.record_position();
        let frame = self.builder.ins().stack_addr(I64, self.frame, 0);
        self.builder.ins().store(TRUSTED, frame, top, 0);

        let guard = self.builder.ins().load(
            I64,
            TRUSTED,
            top,
            (self.addresses.stack_guard - self.addresses.top_frame) as i32,
        );
        let must_stop = self
            .builder
            .ins()
            .icmp(IntCC::UnsignedLessThan, frame, guard);
        self.stop_if(must_stop, rare::check_entry);
    }

    pub(super) fn unlink_frame(&mut self) {
        let caller =
            self.builder
                .ins()
                .stack_load(I64, I64, self.frame, offset_of!(Frame, caller) as i32);
        let top = self.word(self.addresses.top_frame as u64);
        self.builder.ins().store(TRUSTED, caller, top, 0);
    }

    pub(super) fn leave_frame(&mut self, result: Value) {
        self.unlink_frame();
        self.builder.ins().return_(&[result]);
    }

    fn stop_if(&mut self, flag: Value, check: Routine) {
        self.rarely(flag, |this| {
            let may_go_on = this.call_rarely_for_result(check, &[]);
            this.require(may_go_on, this.unwind);
        });
    }

    pub(super) fn poll(&mut self) {
        let address = self.word(self.addresses.poll_requested as u64);
        let is_requested = self.builder.ins().uload8(I32, TRUSTED, address, 0);
        self.stop_if(is_requested, rare::poll);
    }

    pub(super) fn input(&mut self, input: Input) -> Value {
        let &[_, callee, this, values, count, new_target] = &self.parameters[..] else {
            unreachable!("an entry has six parameters");
        };
        match input {
            Input::Callee => callee,
            Input::This => this,
            Input::Values => values,
            Input::Count => count,
            Input::NewTarget => {
                let undefined = self.word(UNDEFINED);
                self.builder.ins().select(new_target, new_target, undefined)
            }
            Input::Argument(index) => {
                let offset = 8 * index as usize;
                let is_passed = self.compare_word(IntCC::UnsignedGreaterThan, count, index.into());
                let missing = self.word((&raw const UNDEFINED as usize - offset) as u64);
                let base = self.builder.ins().select(is_passed, values, missing);
                self.builder.ins().load(I64, TRUSTED, base, offset as i32)
            }
        }
    }

    fn call_address(
        &mut self,
        convention: CallConv,
        address: Value,
        arguments: &[Value],
    ) -> Option<Value> {
        let import = || {
            self.builder.import_signature(signature(
                convention,
                arguments.len(),
                convention != CallConv::PreserveAll,
            ))
        };
        let signature = *self
            .signatures
            .entry((convention, arguments.len()))
            .or_insert_with(import);
        let call = self
            .builder
            .ins()
            .call_indirect(signature, address, arguments);
        self.builder.inst_results(call).first().copied()
    }

    /// Calls with the VM and then these arguments.
    pub(super) fn call_with_vm(&mut self, address: Value, arguments: &[Value]) -> Value {
        let arguments = [&[self.word(self.addresses.vm as u64)], arguments].concat();
        self.call_address(self.convention, address, &arguments)
            .expect("the signature has a result")
    }

    pub(super) fn call_leaf(&mut self, routine: Routine, arguments: [Value; 2]) -> Value {
        self.record_position();
        let address = self.word(routine as usize as u64);
        self.call_with_vm(address, &arguments)
    }

    /// Calls through the stub that preserves every register.
    pub(super) fn call_rarely(&mut self, routine: Routine, arguments: &[Value]) {
        self.record_position();
        let (stub, address) = (
            self.word(self.addresses.stub as u64),
            self.word(routine as usize as u64),
        );
        let argument = |index: usize| arguments.get(index).copied().unwrap_or(address);
        self.call_address(
            CallConv::PreserveAll,
            stub,
            &[address, argument(0), argument(1)],
        );
    }

    pub(super) fn call_rarely_for_result(
        &mut self,
        routine: Routine,
        arguments: &[Value],
    ) -> Value {
        self.call_rarely(routine, arguments);
        let scratch = self.word(self.addresses.scratch as u64);
        self.builder.ins().load(I64, TRUSTED, scratch, 0)
    }

    pub(super) fn store_in_buffer(&mut self, index: usize, value: Value) {
        let index = self.homes.count + index;
        let slot = &mut self.builder.func.sized_stack_slots[self.buffer];
        slot.size = slot.size.max(8 * (index as u32 + 1));
        self.builder
            .ins()
            .stack_store(I64, value, self.buffer, 8 * index as i32);
    }

    pub(super) fn call(&mut self, call: Call, inputs: &[NodeId]) -> Value {
        let (start, count) = call.list.map_or((inputs.len(), 0), |(start, count)| {
            (start as usize, count as usize)
        });
        for (index, &input) in inputs[start..start + count].iter().enumerate() {
            let value = self.tagged(input);
            self.store_in_buffer(index, value);
        }
        self.record_position();
        let mut arguments: Vec<Value> = inputs[..start]
            .iter()
            .map(|&input| self.tagged(input))
            .collect();
        if call.list.is_some() {
            arguments.extend([
                self.builder
                    .ins()
                    .stack_addr(I64, self.buffer, 8 * self.homes.count as i32),
                self.word(count as u64),
            ]);
        }
        arguments.extend(
            inputs[start + count..]
                .iter()
                .map(|&input| self.tagged(input)),
        );
        let result = self.call_with_vm(arguments[0], &arguments[1..]);
        if call.failure == Failure::Unwinds {
            self.require(result, self.unwind);
        }
        result
    }

    pub(super) fn megamorphic_load(&mut self, call: Call, tag: u32, inputs: &[NodeId]) -> Value {
        const _: () = assert!(Handler::Constant as u8 == Handler::Inline as u8 + 1);
        let receiver = self.tagged(inputs[inputs.len() - 1]);
        let ((join, result), miss) = (self.join(Repr::Tagged), self.cold_block());
        let is_cell = self.is_cell(receiver);
        self.require(is_cell, miss);
        let shape = self.builder.ins().load(I32, TRUSTED, receiver, 0);
        let entry = self.megamorphic_entry(shape, tag);
        let [cached_shape, cached_tag, index] = [
            offset_of!(Entry, shape),
            offset_of!(Entry, key),
            offset_of!(Entry, index),
        ]
        .map(|offset| offset as i32);
        let cached_shape = self.builder.ins().load(I32, TRUSTED, entry, cached_shape);
        let has_shape = self.builder.ins().icmp(IntCC::Equal, shape, cached_shape);
        self.require(has_shape, miss);
        let cached_tag = self.builder.ins().load(I32, TRUSTED, entry, cached_tag);
        let has_tag = self.compare_int(IntCC::Equal, cached_tag, tag as i32);
        self.require(has_tag, miss);
        let handler = self.header_byte(entry, offset_of!(Entry, handler));
        let is_plain = self.compare_int(
            IntCC::UnsignedLessThanOrEqual,
            handler,
            Handler::Constant as i32,
        );
        self.require(is_plain, miss);
        // A constant's entry has data, and the index of the header, which is harmless to read.
        let index = self.builder.ins().uload32(TRUSTED, entry, index);
        let distance = self.builder.ins().ishl_imm_u(index, 3);
        let address = self.builder.ins().iadd(receiver, distance);
        let (own, data) = (
            self.builder.ins().load(I64, TRUSTED, address, 0),
            self.builder
                .ins()
                .load(I64, TRUSTED, entry, offset_of!(Entry, data) as i32),
        );
        let value = self.builder.ins().select(data, data, own);
        self.give(join, value);

        self.builder.switch_to_block(miss);
        let was_cold = std::mem::replace(&mut self.is_cold, true);
        let value = self.call(call, inputs);
        self.is_cold = was_cold;
        self.give(join, value);
        self.builder.switch_to_block(join);
        result
    }

    fn megamorphic_entry(&mut self, shape: Value, tag: u32) -> Value {
        let [salt, multiplier] = [MegamorphicCache::salt(tag), MegamorphicCache::MULTIPLIER]
            .map(|bits| self.int_constant(bits as i32));
        let salted = self.builder.ins().bxor(shape, salt);
        let hash = self.builder.ins().imul(salted, multiplier);
        let index = self
            .builder
            .ins()
            .ushr_imm_u(hash, i64::from(32 - MegamorphicCache::BITS));
        let wide = self.builder.ins().uextend(I64, index);
        let distance = self
            .builder
            .ins()
            .ishl_imm_u(wide, i64::from(size_of::<Entry>().ilog2()));
        self.builder
            .ins()
            .iadd_imm_u(distance, self.addresses.megamorphic as i64)
    }
}
