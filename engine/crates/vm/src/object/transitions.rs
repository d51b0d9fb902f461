//! The transition tree, as one weak table: a shape that no object has goes away.

use rustc_hash::FxHashMap;

use super::{Integrity, Shape, ShapeFlags};
use crate::heap::{CellKind, Heap, HeapType, Ptr};
use crate::{Attributes, Key, Object, Vm};

/// Addresses are compressed. Each is kept alive by the shape that the edge leads to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edge {
    Root {
        prototype: u32,
        kind: CellKind,
        capacity: u16,
    },
    Add {
        from: u32,
        key: u32,
        attributes: u8,
    },
    Restrict {
        from: u32,
        level: Option<Integrity>,
    },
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

    /// The whole table, for a snapshot: each edge's variant and fields, and then its shape.
    pub(crate) fn records(&self) -> impl Iterator<Item = [u32; 5]> {
        self.0.iter().map(|(&edge, &shape)| match edge {
            Edge::Root {
                prototype,
                kind,
                capacity,
            } => [0, prototype, kind as u32, capacity.into(), shape],
            Edge::Add {
                from,
                key,
                attributes,
            } => [1, from, key, attributes.into(), shape],
            Edge::Restrict { from, level } => {
                let is_frozen = level == Some(Integrity::Frozen);
                [2, from, level.is_some().into(), is_frozen.into(), shape]
            }
        })
    }

    /// # Safety
    /// The records must come from [`Self::records`], and their shapes be in the VM's heap.
    pub(crate) unsafe fn from_records(records: impl Iterator<Item = [u32; 5]>) -> Self {
        let entry = |[variant, from, second, third, shape]: [u32; 5]| {
            let edge = match variant {
                0 => Edge::Root {
                    prototype: from,
                    // SAFETY: it came from a `CellKind`.
                    kind: unsafe { crate::heap::Word::from_word(second.into()) },
                    capacity: third as u16,
                },
                1 => Edge::Add {
                    from,
                    key: second,
                    attributes: third as u8,
                },
                _ => {
                    let level = if third == 0 {
                        Integrity::Sealed
                    } else {
                        Integrity::Frozen
                    };
                    Edge::Restrict {
                        from,
                        level: (second != 0).then_some(level),
                    }
                }
            };
            (edge, shape)
        };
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
        let edge = Edge::Root {
            prototype: prototype.map_or(0, |object| object.ptr().compressed()),
            kind,
            capacity: capacity as u16,
        };
        self.transitions.get(&self.heap, edge).unwrap_or_else(|| {
            assert!(capacity == 0 || matches!(kind, CellKind::Object | CellKind::Arguments));
            let shape = Shape::new_root(&mut self.heap, prototype, kind, capacity);
            self.transitions.insert(&mut self.heap, edge, shape)
        })
    }
}

impl Shape {
    #[inline]
    fn add_edge(self, key: Key, attributes: Attributes) -> Edge {
        Edge::Add {
            from: self.ptr().compressed(),
            key: key.identity(),
            attributes: attributes.bits(),
        }
    }

    /// Where adding the property leads, if some object has gone there before.
    #[inline]
    pub fn existing_transition(self, vm: &Vm, key: Key, attributes: Attributes) -> Option<Self> {
        // Edges are named by identity, and an index may equal the address of a name.
        if key.as_index().is_some() {
            return None;
        }
        vm.transitions.get(&vm.heap, self.add_edge(key, attributes))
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
            .insert(&mut vm.heap, self.add_edge(key, attributes), shape)
    }

    /// This shared shape made non-extensible, and perhaps sealed or frozen.
    pub(super) fn restricted(self, vm: &mut Vm, level: Option<Integrity>) -> Self {
        let from = self.ptr().compressed();
        let edge = Edge::Restrict { from, level };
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
