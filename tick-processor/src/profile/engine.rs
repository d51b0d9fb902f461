//! What the engine reported besides samples: inline caches, shapes, deopts and tier changes.

use std::sync::Arc;

use super::table::define_id;
use super::{FunctionId, Nanos, Site, Table, ThreadId, Tier};
use crate::text::count;

define_id!(pub ShapeId);

/// How many shapes an inline cache has met, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IcState {
    Uninitialized,
    Monomorphic,
    Polymorphic,
    Megamorphic,
    /// The cache gave up, and every access takes the slow path.
    Generic,
}

impl IcState {
    pub fn label(self) -> &'static str {
        match self {
            Self::Uninitialized => "uninitialized",
            Self::Monomorphic => "monomorphic",
            Self::Polymorphic => "polymorphic",
            Self::Megamorphic => "megamorphic",
            Self::Generic => "generic",
        }
    }
}

/// The operation that an inline cache speeds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Access {
    Load,
    Store,
    KeyedLoad,
    KeyedStore,
    Global,
    Call,
}

impl Access {
    pub fn label(self) -> &'static str {
        match self {
            Self::Load => "load",
            Self::Store => "store",
            Self::KeyedLoad => "keyed load",
            Self::KeyedStore => "keyed store",
            Self::Global => "global",
            Self::Call => "call",
        }
    }
}

/// One inline cache of one thread, over the whole run.
#[derive(Clone, Debug, PartialEq)]
pub struct IcSite {
    pub thread: ThreadId,
    pub site: Site,
    pub access: Access,
    /// The property's name; for a keyed access, the first key seen.
    pub property: Option<Arc<str>>,
    /// The worst state reached.
    pub state: IcState,
    /// The distinct shapes met, in order.
    pub shapes: Vec<ShapeId>,
    /// How often the cache missed and was updated.
    pub updates: u64,
    /// The access went outside an array's bounds.
    pub out_of_bounds: bool,
    /// The key was not always the same.
    pub many_keys: bool,
    /// The engine's reason for taking a slow path, if it gave one.
    pub slow_reason: Option<Arc<str>>,
}

impl IcSite {
    /// Enough to explain any site, and a bound on a site that meets new shapes for ever.
    pub const MOST_SHAPES: usize = 64;
    /// An inline cache holds this many shapes, and gives up at the next.
    pub const MOST_CACHED_SHAPES: usize = 4;

    pub fn is_keyed(&self) -> bool {
        matches!(self.access, Access::KeyedLoad | Access::KeyedStore)
    }

    /// Whether the keys are numbers. An engine that names no key for an element leaves it out.
    pub fn is_indexed(&self) -> bool {
        let key = self.property.as_ref();
        self.is_keyed() && key.is_none_or(|key| key.parse::<f64>().is_ok())
    }

    /// What brought the cache to its state, such as `6 shapes` or `many keys`.
    pub fn met(&self) -> String {
        let shapes = self.shapes.len();
        if shapes >= Self::MOST_SHAPES {
            return format!("{shapes}+ shapes");
        }
        if self.state < IcState::Megamorphic || shapes > Self::MOST_CACHED_SHAPES {
            return count(shapes as u64, "shape", "shapes");
        }
        let cause = match self.access {
            Access::Call => "many callees",
            _ if self.is_keyed() && !self.is_indexed() => "many keys",
            Access::KeyedLoad => "absent index",
            // V8 does not log every shape that a cache has met.
            Access::Load | Access::Store if self.slow_reason.is_none() => "many shapes",
            _ => "a slow case",
        };
        cause.to_owned()
    }
}

/// The step that made a shape from its parent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ShapeChange {
    /// The first shape of a constructor's or literal's objects, with its name if it has one.
    Root(Option<Arc<str>>),
    AddProperty(Arc<str>),
    /// The object became a hash table.
    Dictionary {
        deleted: bool,
        reason: Arc<str>,
    },
    /// Any other change, in the engine's words.
    Other(Arc<str>),
}

/// A hidden class. A parent's id is always lower than its children's.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub parent: Option<ShapeId>,
    pub change: ShapeChange,
    /// The code that first made this shape.
    pub made_at: Option<Site>,
    /// Its objects keep their properties in a hash table.
    pub dictionary: bool,
    /// The engine gave it up, because a field came to hold another kind of value.
    pub deprecated: bool,
    pub elements: Option<ElementsKind>,
}

impl Shape {
    /// The shape that `change` makes of `parent`, which is one of `shapes`.
    pub fn new(
        shapes: &Table<ShapeId, Shape>,
        parent: Option<ShapeId>,
        change: ShapeChange,
    ) -> Self {
        let dictionary = match change {
            ShapeChange::Root(_) => false,
            ShapeChange::Dictionary { .. } => true,
            _ => parent.is_some_and(|parent| shapes[parent].dictionary),
        };
        Self {
            parent,
            change,
            made_at: None,
            dictionary,
            deprecated: false,
            elements: None,
        }
    }
}

/// How an array stores its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ElementsKind {
    PackedSmi,
    HoleySmi,
    PackedDouble,
    HoleyDouble,
    Packed,
    Holey,
    Dictionary,
}

impl ElementsKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::PackedSmi => "small integers",
            Self::HoleySmi => "small integers with holes",
            Self::PackedDouble => "doubles",
            Self::HoleyDouble => "doubles with holes",
            Self::Packed => "any values",
            Self::Holey => "any values with holes",
            Self::Dictionary => "a hash table",
        }
    }

    pub fn is_holey(self) -> bool {
        matches!(self, Self::HoleySmi | Self::HoleyDouble | Self::Holey)
    }
}

/// The times that one line changed how arrays store their elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ElementsChange {
    pub site: Site,
    pub from: ElementsKind,
    pub to: ElementsKind,
    pub allocated_at: Option<Site>,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DeoptKind {
    /// A guard in the running code failed.
    Eager,
    /// Something that the code relied on changed elsewhere.
    Lazy,
}

impl DeoptKind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Eager => "eager",
            Self::Lazy => "lazy",
        }
    }
}

/// One fall from optimised code.
#[derive(Clone, Debug, PartialEq)]
pub struct Deopt {
    pub time: Nanos,
    pub thread: ThreadId,
    /// Where the guard stood, in the innermost inlined function.
    pub site: Site,
    /// The function whose code was thrown away.
    pub optimized_function: FunctionId,
    pub kind: DeoptKind,
    pub reason: Arc<str>,
    /// For a lazy deopt, the code that had changed a shape just before.
    pub trigger: Option<Site>,
}

/// The moment at which a function got code of some tier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compilation {
    pub time: Nanos,
    pub thread: ThreadId,
    pub function: FunctionId,
    pub tier: Tier,
    /// In bytes.
    pub size: u32,
}

/// The optimiser's refusal to compile a function.
#[derive(Clone, Debug, PartialEq)]
pub struct Bailout {
    pub time: Nanos,
    pub thread: ThreadId,
    pub function: FunctionId,
    pub reason: Arc<str>,
}
