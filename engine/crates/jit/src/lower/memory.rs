//! Loads, stores with their barrier, allocation, and characters.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Value};
use tickscope_vm::JsString;
use tickscope_vm::heap::{FreeRun, Ptr, size_class_of};
use tickscope_vm::ic::ShapeId;

use super::{Lowering, TRUSTED};
use crate::graph::{Access, Class, Header, NodeId, Op, Repr, Types, Width};
use crate::runtime::rare;

impl Lowering<'_> {
    /// The base, and the address that the access's offset is from.
    fn place(&mut self, access: Access, place: &[NodeId]) -> (Value, Value) {
        let base = self.tagged(place[0]);
        let Some(&index) = place.get(1) else {
            return (base, base);
        };
        let index = self.int(index);
        let mut distance = self.builder.ins().uextend(I64, index);
        if access.width.size() > 1 {
            distance = self
                .builder
                .ins()
                .ishl_imm_u(distance, i64::from(access.width.size().ilog2()));
        }
        (base, self.builder.ins().iadd(base, distance))
    }

    pub(super) fn offset(&mut self, inputs: &[NodeId]) -> Value {
        self.place(Access::new(0, Width::U8, Class::FIXED), inputs)
            .1
    }

    pub(super) fn entry_address(&mut self, entry_point: NodeId) -> Value {
        let origin = self.word(tickscope_vm::EntryPoint::origin());
        let distance = self.raw(entry_point);
        self.builder.ins().iadd(origin, distance)
    }

    pub(super) fn load(&mut self, access: Access, inputs: &[NodeId]) -> Value {
        let ((_, address), offset) = (self.place(access, inputs), access.offset);
        let ins = self.builder.ins();
        match access.width {
            Width::Tagged | Width::Word => ins.load(I64, TRUSTED, address, offset),
            Width::I8 => ins.sload8(I32, TRUSTED, address, offset),
            Width::U8 => ins.uload8(I32, TRUSTED, address, offset),
            Width::I16 => ins.sload16(I32, TRUSTED, address, offset),
            Width::U16 => ins.uload16(I32, TRUSTED, address, offset),
            Width::I32 => ins.load(I32, TRUSTED, address, offset),
            Width::F64 => ins.load(F64, TRUSTED, address, offset),
            Width::F32 => {
                let single = ins.load(F32, TRUSTED, address, offset);
                self.builder.ins().fpromote(F64, single)
            }
        }
    }

    pub(super) fn store(&mut self, access: Access, inputs: &[NodeId]) {
        let (&stored, place) = inputs.split_last().expect("a store has a value");
        let mut value = match access.width {
            Width::Tagged | Width::Word => self.tagged(stored),
            Width::F32 | Width::F64 => self.float(stored),
            _ => self.int(stored),
        };
        if access.width == Width::F32 {
            value = self.builder.ins().fdemote(F32, value);
        }
        let ((base, address), offset) = (self.place(access, place), access.offset);
        match access.width.size() {
            1 => self.builder.ins().istore8(TRUSTED, value, address, offset),
            2 => self.builder.ins().istore16(TRUSTED, value, address, offset),
            _ => self.builder.ins().store(TRUSTED, value, address, offset),
        };
        // The code keeps its constants alive, but not for as long as this cell may.
        let node = &self.graph[stored];
        if access == Access::SHAPE {
            self.write_barrier(base, |this| this.shape_address(stored));
        } else if access.width == Width::Tagged
            && node.repr == Repr::Tagged
            && node.types.intersects(Types::CELL)
            && !self.changes_shape_next(place[0])
        {
            self.write_barrier(base, |_| value);
        }
    }

    /// That store's barrier has the whole object scanned again, so it serves for this one too.
    fn changes_shape_next(&self, object: NodeId) -> bool {
        self.next_node.is_some_and(|next| {
            self.graph[next].op == Op::Store(Access::SHAPE) && self.graph[next].inputs[0] == object
        })
    }

    fn write_barrier(&mut self, owner: Value, stored: impl FnOnce(&mut Self) -> Value) {
        let state = self.header_byte(owner, Ptr::BARRIER_OFFSET);
        self.rarely(state, |this| {
            let stored = stored(this);
            let is_cell = this.is_cell(stored);
            this.rarely(is_cell, |this| {
                this.call_rarely(rare::write_barrier, &[owner, stored])
            });
        });
    }

    pub(super) fn shape_address(&mut self, id: NodeId) -> Value {
        let origin = (self.addresses.heap as u64).wrapping_sub(u64::from(ShapeId::OBJECT_BIT) << 4);
        if let Some(id) = self.graph.as_int(id) {
            return self.word(origin.wrapping_add(u64::from(id as u32) << 4));
        }
        let id = self.int(id);
        let wide = self.builder.ins().uextend(I64, id);
        let distance = self.builder.ins().ishl_imm_u(wide, 4);
        self.builder.ins().iadd_imm_s(distance, origin as i64)
    }

    pub(super) fn allocate(&mut self, header: Header, words: &[NodeId]) -> Value {
        let size = 8 + 8 * words.len();
        let ((join, cell), refill) = (self.join(Repr::Word), self.cold_block());
        if let Some((class, cell_size)) = size_class_of(size) {
            let run = self.word((self.addresses.free_runs + class * size_of::<FreeRun>()) as u64);
            let [cursor, limit] = [offset_of!(FreeRun, cursor), offset_of!(FreeRun, limit)]
                .map(|offset| self.builder.ins().load(I64, TRUSTED, run, offset as i32));
            let has_room = self
                .builder
                .ins()
                .icmp(IntCC::UnsignedLessThan, cursor, limit);
            self.require(has_room, refill);
            let next = self.builder.ins().iadd_imm_u(cursor, cell_size as i64);
            self.builder
                .ins()
                .store(TRUSTED, next, run, offset_of!(FreeRun, cursor) as i32);
            self.give(join, cursor);
        } else {
            self.builder.ins().jump(refill, &[]);
        }
        self.builder.switch_to_block(refill);
        let size = self.word(size as u64);
        let fresh = self.call_rarely_for_result(rare::allocate, &[size]);
        self.give(join, fresh);

        self.builder.switch_to_block(join);
        let header = self.word(header.0);
        self.builder.ins().store(TRUSTED, header, cell, 0);
        // New memory is zero, and nothing polls before it is filled.
        let graph = self.graph;
        for (offset, &word) in (8..)
            .step_by(8)
            .zip(words)
            .filter(|&(_, &word)| graph.tagged_bits(word) != Some(0))
        {
            let value = self.tagged(word);
            self.builder.ins().store(TRUSTED, value, cell, offset);
        }
        cell
    }

    pub(super) fn characters(&mut self, string: NodeId) -> Value {
        let string = self.tagged(string);
        let data = self
            .builder
            .ins()
            .load(I64, TRUSTED, string, 8 * JsString::DATA_WORD as i32);
        let ((join, result), rope) = (self.join(Repr::Word), self.cold_block());
        self.builder
            .ins()
            .brif(data, join, &[data.into()], rope, &[]);
        self.builder.switch_to_block(rope);
        self.call_rarely(rare::flatten, &[string]);
        let data = self
            .builder
            .ins()
            .load(I64, TRUSTED, string, 8 * JsString::DATA_WORD as i32);
        self.give(join, data);
        self.builder.switch_to_block(join);
        result
    }

    pub(super) fn char_code(&mut self, inputs: &[NodeId]) -> Value {
        let (string, (join, result), wide) = (
            self.tagged(inputs[0]),
            self.join(Repr::Int32),
            self.new_block(),
        );
        let is_wide = self.header_byte(string, Ptr::VARIANT_OFFSET);
        self.divert(is_wide, wide);
        let read = |this: &mut Self, width| {
            let code = this.load(
                Access {
                    offset: 0,
                    width,
                    ..Access::EXTENT
                },
                &inputs[1..],
            );
            this.give(join, code);
        };
        read(self, Width::U8);
        self.builder.switch_to_block(wide);
        read(self, Width::U16);
        self.builder.switch_to_block(join);
        result
    }
}
