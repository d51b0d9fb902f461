//! The elements and lengths of typed arrays.

use tickscope_vm::ic::Seen;
use tickscope_vm::{ArrayBuffer, ElementType, TypedArray};

use super::{Builder, Built};
use crate::graph::{Access, Class, FloatOp, IntOp, NodeId, Op, Reason, Types, Width};
use crate::runtime::helpers;

/// `None` for the elements that optimised code does not access itself.
pub(super) fn width_of(element: ElementType) -> Option<Width> {
    Some(match element {
        ElementType::Int8 => Width::I8,
        ElementType::Uint8 | ElementType::Uint8Clamped => Width::U8,
        ElementType::Int16 => Width::I16,
        ElementType::Uint16 => Width::U16,
        ElementType::Int32 | ElementType::Uint32 => Width::I32,
        ElementType::Float32 => Width::F32,
        ElementType::Float64 => Width::F64,
        _ => return None,
    })
}

impl Builder<'_> {
    /// The data and the length of a typed array, whose buffer must be attached.
    fn typed_storage(
        &mut self,
        view: NodeId,
        known: Option<TypedArray>,
    ) -> Built<(NodeId, NodeId)> {
        let (buffer, data, length) = match known {
            Some(view) => (
                self.constant(view.buffer()),
                self.graph.word(view.data_address() as u64),
                self.graph.int(view.fast_length() as i32),
            ),
            None => (
                self.node(
                    Op::Load(Access::field(TypedArray::BUFFER_WORD, Class::FIXED)),
                    &[view],
                    Types::OBJECT,
                ),
                self.node(
                    Op::Load(Access::new(
                        8 * TypedArray::DATA_WORD,
                        Width::Word,
                        Class::FIXED,
                    )),
                    &[view],
                    Types::INTERNAL,
                ),
                self.node(
                    Op::Load(Access::new(
                        8 * TypedArray::FAST_LENGTH_WORD,
                        Width::I32,
                        Class::FIXED,
                    )),
                    &[view],
                    Types::SMI,
                ),
            ),
        };
        let storage = self.load_cell(
            buffer,
            Access::field(ArrayBuffer::STORAGE_WORD, Class::OTHER),
        );
        self.guard_present(storage, Reason::Unusual, Some(view))?;
        Ok((data, length))
    }

    pub(super) fn load_typed(
        &mut self,
        view: NodeId,
        index: NodeId,
        element: ElementType,
        width: Width,
        seen: Seen,
    ) -> Built {
        let (data, length) = self.typed_storage(view, self.as_constant(view))?;
        self.graph.has_raw_floats |= matches!(width, Width::F32 | Width::F64);
        let load = |builder: &mut Self| {
            let value = builder.load_indexed(
                data,
                index,
                Access::new(0, width, Class::TYPED_DATA),
                Types::DOUBLE,
            );
            if element == ElementType::Uint32 {
                let was_large =
                    builder.failures() > 0 || builder.request.failures.has_lost_precision();
                builder.unsigned(value, !was_large)
            } else {
                Ok(value)
            }
        };
        self.within_typed(view, index, length, seen, load)
    }

    /// Builds `access` for a valid index. Any other gives undefined, if the site expects one.
    fn within_typed(
        &mut self,
        view: NodeId,
        index: NodeId,
        length: NodeId,
        seen: Seen,
        access: impl FnOnce(&mut Self) -> Built,
    ) -> Built {
        if !seen.contains(Seen::OUT_OF_BOUNDS) {
            self.guard_index(index, length)?;
            return access(self);
        }
        let is_within = self.below(index, length);
        self.choose(is_within, access, |builder| {
            // A length of zero may stand for a resizable buffer.
            let has_elements = builder.pure(Op::Truthy, &[length]);
            builder.guard(has_elements, Reason::Unusual, Some(view))?;
            Ok(builder.undefined())
        })
    }

    pub(super) fn store_typed(
        &mut self,
        view: NodeId,
        index: NodeId,
        value: NodeId,
        (element, width): (ElementType, Width),
        seen: Seen,
    ) -> Built<()> {
        let accepted = if seen.contains(Seen::CONVERSION) {
            Types::NUMBER | Types::ODDBALL
        } else {
            Types::NUMBER
        };
        let stored = match element {
            ElementType::Float32 | ElementType::Float64 => self.float64(value, accepted)?,
            ElementType::Uint8Clamped if self.is(value, Types::SMI) => {
                let (integer, low, high) =
                    (self.int32(value)?, self.graph.int(0), self.graph.int(255));
                let capped = self.pure(Op::Int(IntOp::Min), &[integer, high]);
                self.pure(Op::Int(IntOp::Max), &[capped, low])
            }
            ElementType::Uint8Clamped => {
                let (float, low, high) = (
                    self.float64(value, accepted)?,
                    self.graph.float(0.0),
                    self.graph.float(255.0),
                );
                let capped = self.pure(Op::Float(FloatOp::Min), &[float, high]);
                let clamped = self.pure(Op::Float(FloatOp::Max), &[capped, low]);
                let rounded = self.pure(Op::Float(FloatOp::RoundToEven), &[clamped]);
                self.truncate(rounded, Types::NUMBER)?
            }
            _ => self.truncate(value, accepted)?,
        };
        let (data, length) = self.typed_storage(view, self.as_constant(view))?;
        self.within_typed(view, index, length, seen, |builder| {
            builder.store_indexed(
                data,
                index,
                Access::new(0, width, Class::TYPED_DATA),
                stored,
            );
            Ok(builder.undefined())
        })
        .map(drop)
    }

    pub(super) fn typed_array_length(&mut self, view: NodeId) -> Built {
        if self.failures() > 0 {
            return self.helper(helpers::TYPED_ARRAY_LENGTH, &[view]);
        }
        let length = self.fixed_typed_length(view)?;
        self.unsigned(length, true)
    }

    /// The length as 32 bits. It exits for zero, which may also stand for a resizable buffer.
    pub(super) fn fixed_typed_length(&mut self, view: NodeId) -> Built {
        let known = self.as_constant::<TypedArray>(view);
        let (_, length) = self.typed_storage(view, known)?;
        let has_elements = self.pure(Op::Truthy, &[length]);
        self.guard(has_elements, Reason::Unusual, Some(view))?;
        Ok(length)
    }
}
