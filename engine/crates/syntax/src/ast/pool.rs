//! Typed indices into the flat vectors that hold a tree.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

/// One node of type `T`. It holds the index plus one, so `Option<Id<T>>` takes four bytes.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    /// The id of the node at `index` of its pool.
    pub fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32), PhantomData)
    }

    /// The node's place in its pool.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

/// A run of adjacent nodes of type `T`.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct List<T> {
    start: u32,
    len: u32,
    node: PhantomData<fn() -> T>,
}

impl<T> List<T> {
    pub(crate) fn new(start: usize, len: usize) -> Self {
        Self {
            start: start as u32,
            len: len as u32,
            node: PhantomData,
        }
    }

    pub(crate) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// The number of nodes.
    pub fn len(self) -> usize {
        self.len as usize
    }

    /// Whether there are no nodes.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl<T> Clone for List<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<T> {}

impl<T> fmt::Debug for List<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:?}", self.range())
    }
}

/// A tree that keeps nodes of type `T`.
pub(crate) trait Pool<T> {
    fn pool(&mut self) -> &mut Vec<T>;

    fn add(&mut self, node: T) -> Id<T> {
        let pool = self.pool();
        pool.push(node);
        Id::new(pool.len() - 1)
    }

    fn add_all(&mut self, nodes: impl IntoIterator<Item = T>) -> List<T> {
        let pool = self.pool();
        let start = pool.len();
        pool.extend(nodes);
        List::new(start, pool.len() - start)
    }
}

/// Declares the struct of pools, indexable by the `Id` and `List` of each node type.
macro_rules! pools {
    ($(#[$doc:meta])* $tree:ident { $($field:ident: $node:ty,)* } { $($rest:tt)* }) => {
        $(#[$doc])*
        #[derive(Debug, Default, Serialize, Deserialize)]
        pub struct $tree {
            $(pub(crate) $field: Vec<$node>,)*
            $($rest)*
        }

        impl $tree {
            pub(crate) fn shrink_to_fit(&mut self) {
                $(self.$field.shrink_to_fit();)*
            }
        }

        $(
            impl Pool<$node> for $tree {
                fn pool(&mut self) -> &mut Vec<$node> {
                    &mut self.$field
                }
            }

            impl std::ops::Index<Id<$node>> for $tree {
                type Output = $node;
                fn index(&self, id: Id<$node>) -> &$node {
                    &self.$field[id.index()]
                }
            }

            impl std::ops::IndexMut<Id<$node>> for $tree {
                fn index_mut(&mut self, id: Id<$node>) -> &mut $node {
                    &mut self.$field[id.index()]
                }
            }

            impl std::ops::Index<List<$node>> for $tree {
                type Output = [$node];
                fn index(&self, list: List<$node>) -> &[$node] {
                    &self.$field[list.range()]
                }
            }
        )*
    };
}
pub(crate) use pools;
