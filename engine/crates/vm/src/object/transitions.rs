//! The transition tree, as one weak table: a shape that no object has goes away.

use rustc_hash::FxHashMap;

use super::{Integrity, Shape, ShapeFlags};
use crate::heap::{CellKind, Heap, HeapType, Ptr};
use crate::{Attributes, Key, Object, Vm};

/// A shape or prototype, what is done to it, and how. Addresses are compressed, and each is kept
/// alive by the shape that the edge leads to. Whole words hash and compare faster than an enum.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    from: u32,
    detail: u32,
    sort: u32,
}

impl Edge {
    #[inline(always)]
    fn root(prototype: Option<Object>, kind: CellKind, capacity: usize) -> Self {
        Self {
            from: prototype.map_or(0, |object| object.ptr().compressed()),
            detail: capacity as u32,
            sort: kind as u32,
        }
    }

    #[inline(always)]
    fn add(from: Shape, key: Key, attributes: Attributes) -> Self {
        Self {
            from: from.ptr().compressed(),
            detail: key.identity(),
            sort: 1 << 8 | u32::from(attributes.bits()),
        }
    }

    fn restrict(from: Shape, level: Option<Integrity>) -> Self {
        Self {
            from: from.ptr().compressed(),
            detail: level.map_or(0, |level| 1 + level as u32),
            sort: 2 << 8,
        }
    }
}

#[derive(Default)]
pub(crate) struct Transitions(FxHashMap<Edge, u32>);

impl Transitions {
    #[inline]
    fn get(&self, heap: &Heap, edge: Edge) -> Option<Shape> {
        // SAFETY: shapes are tenured, and `sweep` removes a shape before it is freed.
        unsafe { Ptr::decompress(heap.base(), *self.0.get(&edge)?) }.cast()
    }

    fn insert(&mut self, heap: &mut Heap, edge: Edge, shape: Shape) -> Shape {
        heap.tenure(shape);
        self.0.insert(edge, shape.ptr().compressed());
        shape
    }

    /// The whole table, for a snapshot: each edge, and then its shape.
    pub(crate) fn records(&self) -> impl Iterator<Item = [u32; 4]> {
        let edges = self.0.iter();
        edges.map(|(edge, &shape)| [edge.from, edge.detail, edge.sort, shape])
    }

    /// # Safety
    /// The records must come from [`Self::records`], and their shapes be in the VM's heap.
    pub(crate) unsafe fn from_records(records: impl Iterator<Item = [u32; 4]>) -> Self {
        let entry = |[from, detail, sort, shape]: [u32; 4]| (Edge { from, detail, sort }, shape);
        Self(records.map(entry).collect())
    }

    /// For the end of a major collection.
    pub(crate) fn sweep(&mut self, heap: &Heap) {
        self.0.retain(|_, shape| heap.survives(*shape));
    }
}

impl Vm {
    /// The shared shape without properties for objects of this prototype and kind. Only plain
    /// objects and `arguments` may have in-object slots.
    #[inline]
    pub fn root_shape(
        &mut self,
        prototype: Option<Object>,
        kind: CellKind,
        capacity: usize,
    ) -> Shape {
        let edge = Edge::root(prototype, kind, capacity);
        self.transitions.get(&self.heap, edge).unwrap_or_else(|| {
            assert!(capacity == 0 || matches!(kind, CellKind::Object | CellKind::Arguments));
            let shape = Shape::new_root(&mut self.heap, prototype, kind, capacity);
            self.transitions.insert(&mut self.heap, edge, shape)
        })
    }
}

impl Shape {
    /// Where adding the property leads, if some object has gone there before.
    #[inline]
    pub fn existing_transition(self, vm: &Vm, key: Key, attributes: Attributes) -> Option<Self> {
        // Edges are named by identity, and an index may equal the address of a name.
        if key.as_index().is_some() {
            return None;
        }
        vm.transitions
            .get(&vm.heap, Edge::add(self, key, attributes))
    }

    /// This shared shape plus a property that it lacks, whose key is no index.
    pub fn with_property(self, vm: &mut Vm, key: Key, attributes: Attributes) -> Self {
        if let Some(shape) = self.existing_transition(vm, key, attributes) {
            return shape;
        }
        assert!(!self.is_dictionary() && key.as_index().is_none());
        let table = match self.table() {
            Some(table) if table.length() == self.count() => table,
            _ => self.copy_table(&mut vm.heap, |_, attributes| attributes),
        };
        table.append(&mut vm.heap, key, attributes);
        let shape = self.successor(&mut vm.heap, Some(table), self.flags());
        vm.report_property_added(self, shape, key);
        vm.transitions
            .insert(&mut vm.heap, Edge::add(self, key, attributes), shape)
    }

    /// This shared shape made non-extensible, and perhaps sealed or frozen.
    pub(super) fn restricted(self, vm: &mut Vm, level: Option<Integrity>) -> Self {
        let edge = Edge::restrict(self, level);
        vm.transitions.get(&vm.heap, edge).unwrap_or_else(|| {
            let table = self.copy_table(&mut vm.heap, |key, attributes| match level {
                Some(level) if !key.is_private() => attributes - level.forbidden(),
                _ => attributes,
            });
            let shape = self.successor(&mut vm.heap, Some(table), ShapeFlags::NOT_EXTENSIBLE);
            vm.transitions.insert(&mut vm.heap, edge, shape)
        })
    }
}
