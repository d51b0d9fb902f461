//! The getters and setters of `DataView`, as plain loads and stores.

use tickscope_vm::{ArrayBuffer, BufferKind, CellKind, DataView};

use super::{Builder, Built};
use crate::graph::{Access, Class, IntOp, NodeId, Op, Reason, Types, Width};

impl Builder<'_> {
    /// `None` for the methods and byte orders that are left to the built-in.
    pub(super) fn data_view_method(
        &mut self,
        method: &str,
        view: NodeId,
        arguments: &[NodeId],
    ) -> Built<Option<NodeId>> {
        let (verb, element) = method.split_at_checked(3).unwrap_or_default();
        let width = match element {
            "Int8" => Width::I8,
            "Uint8" => Width::U8,
            "Int16" => Width::I16,
            "Uint16" => Width::U16,
            "Int32" | "Uint32" => Width::I32,
            "Float32" => Width::F32,
            "Float64" => Width::F64,
            _ => return Ok(None),
        };
        let (offset, value, order) = match (verb, arguments) {
            ("get", &[offset, ref order @ ..]) => (offset, None, order),
            ("set", &[offset, value, ref order @ ..]) => (offset, Some(value), order),
            _ => return Ok(None),
        };
        let is_little_endian = match order.first() {
            Some(&flag) => self.graph.as_bool(flag),
            None => Some(false),
        };
        let is_float = matches!(width, Width::F32 | Width::F64);
        let Some(is_swapped) = is_little_endian
            .map(|is_little| is_little != cfg!(target_endian = "little") && width.size() > 1)
            .filter(|&is_swapped| !(is_swapped && is_float))
        else {
            return Ok(None);
        };

        let address = self.address_in_view(view, offset, width, value.is_some())?;
        let access = Access::new(8, width, Class::TYPED_DATA);
        let order = |builder: &mut Self, bits| match is_swapped {
            true => builder.swap_bytes(bits, width),
            false => bits,
        };
        if let Some(value) = value {
            let stored = match is_float {
                true => self.float64(value, Types::NUMBER)?,
                false => self.truncate(value, Types::NUMBER)?,
            };
            let stored = order(self, stored);
            self.store(address, access, stored);
            return Ok(Some(self.undefined()));
        }
        self.graph.has_raw_floats |= is_float;
        let loaded = self.load(address, access, Types::DOUBLE);
        let loaded = order(self, loaded);
        match element {
            "Uint32" => self.unsigned(loaded, false).map(Some),
            _ => Ok(Some(loaded)),
        }
    }

    /// Reverses the low bytes of an integer, and extends them as a load of this width does.
    fn swap_bytes(&mut self, bits: NodeId, width: Width) -> NodeId {
        let swapped = self.pure(Op::Int(IntOp::SwapBytes), &[bits]);
        let spare = self.graph.int(32 - 8 * width.size() as i32);
        let shift = match width {
            Width::I16 => IntOp::ShiftRight,
            _ => IntOp::ShiftRightLogical,
        };
        self.pure(Op::Int(shift), &[swapped, spare])
    }

    /// The buffer's storage cell, moved by the offset of the bytes within it.
    fn address_in_view(
        &mut self,
        view: NodeId,
        offset: NodeId,
        width: Width,
        is_written: bool,
    ) -> Built {
        let fixed = |builder: &mut Self, cell, word: usize, width| {
            let access = Access::new(8 * word, width, Class::FIXED);
            builder.node(Op::Load(access), &[cell], Types::OBJECT)
        };
        let view = self.real(view);
        self.guard_types(view, Types::OBJECT, Reason::NotObject)?;
        let kind = self.load_int(view, Access::KIND);
        let is_view = self.equals_int(kind, CellKind::DataView as i32);
        self.guard(is_view, Reason::Unusual, Some(view))?;

        let buffer = fixed(self, view, DataView::BUFFER_WORD, Width::Tagged);
        let is_resizable = fixed(self, buffer, ArrayBuffer::IS_RESIZABLE_WORD, Width::U8);
        let has_fixed_length = self.equals_int(is_resizable, 0);
        self.guard(has_fixed_length, Reason::Unusual, Some(view))?;
        if is_written {
            let kind = fixed(self, buffer, ArrayBuffer::BUFFER_KIND_WORD, Width::U8);
            let is_immutable = self.equals_int(kind, BufferKind::Immutable as i32);
            let is_mutable = self.not(is_immutable);
            self.guard(is_mutable, Reason::Unusual, Some(view))?;
        }
        let storage = self.load_cell(
            buffer,
            Access::field(ArrayBuffer::STORAGE_WORD, Class::OTHER),
        );
        self.guard_present(storage, Reason::Unusual, Some(view))?;

        // With a length below 2³¹, an unsigned comparison also rules out a negative offset.
        let length = fixed(self, view, DataView::FIXED_LENGTH_WORD, Width::I32);
        let (length, first) = (self.unsigned(length, true)?, self.int32(offset)?);
        let extra = self.graph.int(width.size() as i32 - 1);
        let last = self.pure(Op::Int(IntOp::Add), &[first, extra]);
        self.guard_index(first, length)?;
        self.guard_index(last, length)?;
        let start = fixed(self, view, DataView::BYTE_OFFSET_WORD, Width::I32);
        let distance = self.pure(Op::Int(IntOp::Add), &[start, first]);
        Ok(self.pure(Op::Offset, &[storage, distance]))
    }
}
