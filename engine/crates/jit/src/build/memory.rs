//! Loads and stores, which cost nothing on virtual objects and on what never changes.

use tickscope_vm::heap::Ptr;
use tickscope_vm::ic::ShapeId;
use tickscope_vm::{Shape, Value};

use super::{Builder, Built};
use crate::graph::{Access, Class, Header, NodeId, Op, Reason, Types, Width};

impl Builder<'_> {
    pub(super) fn load(&mut self, base: NodeId, access: Access, types: Types) -> NodeId {
        let base = self.environment.current(base);
        let known = self
            .load_virtual(base, access)
            .or_else(|| self.load_fixed(base, access));
        known.unwrap_or_else(|| self.node(Op::Load(access), &[base], types))
    }

    pub(super) fn load_int(&mut self, base: NodeId, access: Access) -> NodeId {
        self.load(base, access, Types::SMI)
    }

    pub(super) fn load_cell(&mut self, base: NodeId, access: Access) -> NodeId {
        self.load(base, access, Types::INTERNAL)
    }

    fn load_virtual(&mut self, base: NodeId, access: Access) -> Option<NodeId> {
        let object = self.environment.object(base)?;
        if let Some(part) = object.header.read(access) {
            return Some(self.graph.int(part));
        }
        let word = *object.words.get(access.offset as usize / 8 - 1)?;
        if access.width == Width::Tagged {
            return Some(word);
        }
        Some(self.graph.int(self.graph.bits(word)? as i32))
    }

    /// Reads a constant's word now. A guard that makes the load valid may fail only at run time,
    /// so the word must be seen to exist.
    fn load_fixed(&mut self, base: NodeId, access: Access) -> Option<NodeId> {
        let cell = self
            .as_constant::<Ptr>(base)
            .filter(|_| access.class == Class::FIXED)?;
        if let Some(part) = Header::new(cell.extent(), cell.kind(), 0, 0).read(access) {
            return Some(self.graph.int(part));
        }
        let function = cell.cast::<tickscope_vm::Function>()?;
        match (access.offset as usize / 8).checked_sub(tickscope_vm::Function::CAPTURES_WORD) {
            Some(index) => Some(self.constant(function.capture(self.vm, index))),
            None => Some(self.constant(function.info())),
        }
    }

    /// The access for a constant index, or else `None`.
    fn at_index(&self, access: Access, index: NodeId) -> Option<Access> {
        let index = self
            .graph
            .as_int(index)
            .filter(|index| (0..1 << 24).contains(index))?;
        Some(Access {
            offset: access.offset + index * access.width.size() as i32,
            ..access
        })
    }

    pub(super) fn load_indexed(
        &mut self,
        base: NodeId,
        index: NodeId,
        access: Access,
        types: Types,
    ) -> NodeId {
        match self.at_index(access, index) {
            Some(access) => self.load(base, access, types),
            None => self.node(Op::Load(access), &[base, index], types),
        }
    }

    pub(super) fn store(&mut self, base: NodeId, access: Access, value: NodeId) {
        let (base, value) = (
            self.environment.current(base),
            self.environment.current(value),
        );
        let shape = self.graph.as_int(value).filter(|_| access == Access::SHAPE);
        let is_cycle = self.environment.reaches(value, base);
        if let Some(object) = self.environment.object_mut(base).filter(|_| !is_cycle) {
            if let Some(shape) = shape {
                object.header = object.header.with_extent(shape as u32);
                return;
            }
            if access.width == Width::Tagged
                && let Some(word) = object.words.get_mut(access.offset as usize / 8 - 1)
            {
                *word = value;
                return;
            }
        }
        self.node(Op::Store(access), &[base, value], Types::empty());
    }

    pub(super) fn store_indexed(
        &mut self,
        base: NodeId,
        index: NodeId,
        access: Access,
        value: NodeId,
    ) {
        match self.at_index(access, index) {
            Some(access) => self.store(base, access, value),
            None => drop(self.node(Op::Store(access), &[base, index, value], Types::empty())),
        }
    }

    /// The id of a shape, which the code then keeps alive.
    pub(super) fn shape_id(&mut self, shape: Shape) -> NodeId {
        self.constant(shape);
        self.graph.int(shape.id().0 as i32)
    }

    /// Whether the value, which is a cell, has one of these shapes.
    pub(super) fn has_shape(&mut self, cell: NodeId, shapes: &[Shape]) -> NodeId {
        let actual = self.load_int(cell, Access::SHAPE);
        let mut any = self.graph.boolean(false);
        for &shape in shapes {
            let expected = self.shape_id(shape);
            let matches = self.pure(
                Op::CompareInt(crate::graph::Comparison::Equal),
                &[actual, expected],
            );
            any = self.pure(Op::Or, &[any, matches]);
        }
        any
    }

    pub(super) fn guard_shape(&mut self, value: NodeId, shapes: &[Shape]) -> Built<()> {
        self.guard_types(value, Types::CELL, Reason::WrongShape)?;
        let condition = self.has_shape(value, shapes);
        self.guard(condition, Reason::WrongShape, Some(value))
    }

    /// The prototype of an ordinary object; zero if it has none.
    pub(super) fn prototype_of(&mut self, object: NodeId) -> NodeId {
        let id = self.load_int(object, Access::SHAPE);
        let shape = self.node(Op::ShapeAddress, &[id], Types::INTERNAL);
        self.load(
            shape,
            Access::field(Shape::PROTOTYPE_WORD, Class::OTHER),
            Types::OBJECTS,
        )
    }

    pub(super) fn load_variable(&mut self, cell: NodeId) -> NodeId {
        let settled = self
            .as_constant::<tickscope_vm::Cell>(cell)
            .filter(|cell| cell.is_constant())
            .map(tickscope_vm::Cell::value);
        match settled.filter(|value| ![Value::UNDEFINED, Value::UNINITIALIZED].contains(value)) {
            Some(value) => self.constant(value),
            None => self.load(cell, Access::VARIABLE, Types::ANY),
        }
    }
}

/// The types of the values that a cache files under this id.
pub(super) fn types_of_primitive(id: ShapeId) -> Types {
    match id {
        ShapeId::STRING => Types::STRING,
        ShapeId::NUMBER => Types::NUMBER,
        ShapeId::BOOLEAN => Types::BOOLEAN,
        ShapeId::SYMBOL => Types::SYMBOL,
        _ => Types::BIGINT,
    }
}
