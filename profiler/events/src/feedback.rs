//! Inline caches, shapes and speculation: the evidence for why code is slow.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Address, FunctionId, InliningId, Location, ShapeId, Site, Tier};

/// An inline cache missed, and perhaps changed state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IcChanged {
    pub site: Site,
    pub kind: IcKind,
    pub from: IcState,
    pub to: IcState,
    /// The receiver's shape.
    pub shape: Option<ShapeId>,
    /// The property's name, or an element's index.
    pub key: String,
    /// The engine's word for a special access, such as V8's `.IGNORE_OOB`, `.GROW` or `.COW`.
    pub modifier: String,
    /// The engine's words for why it took a slow path. Often empty.
    pub reason: String,
}

impl IcChanged {
    /// The [`reason`](Self::reason) of an access to elements that are a hash table.
    pub const SPARSE: &str = "sparse elements";
}

/// The operation that an inline cache serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum IcKind {
    Load,
    Store,
    KeyedLoad,
    KeyedStore,
    LoadGlobal,
    StoreGlobal,
    StoreInArrayLiteral,
    Call,
}

/// How many shapes an inline cache has seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum IcState {
    /// The function has no feedback storage yet.
    NoFeedback,
    Uninitialized,
    Monomorphic,
    /// Same shape, but its handler went stale.
    RecomputeHandler,
    Polymorphic,
    Megamorphic,
    /// It has given up caching.
    Generic,
}

/// An object went from one shape to another, for the first time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapeChanged {
    pub kind: ShapeChange,
    pub from: Option<ShapeId>,
    pub to: Option<ShapeId>,
    pub site: Option<Site>,
    /// The property concerned, or for [`ShapeChange::Initial`] the constructor. May be empty.
    pub name: String,
    /// The engine's own word, such as V8's `DeletingProperty`. May be empty.
    pub reason: String,
}

/// Why a shape changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ShapeChange {
    /// The first shape of a constructor's objects.
    Initial,
    AddProperty,
    /// Became a dictionary because of `delete`.
    DictionaryByDelete,
    /// Became a dictionary for another reason, such as too many properties.
    Dictionary,
    /// A dictionary became fast again.
    Fast,
    /// The shape was given up, because a field changed its representation.
    Deprecated,
    Other,
}

/// What a shape holds. V8 does not report this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShapeDescribed {
    pub shape: ShapeId,
    pub constructor: String,
    /// In the order in which they were added.
    pub properties: Vec<String>,
    pub dictionary: bool,
    pub elements: Option<ElementsKind>,
}

/// An array changed how it stores its elements.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElementsChanged {
    pub site: Site,
    pub from: ElementsKind,
    pub to: ElementsKind,
    /// Where the array was made, if the engine knows.
    pub allocated_at: Option<Site>,
}

/// How an array stores its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ElementsKind {
    PackedSmi,
    HoleySmi,
    PackedDouble,
    HoleyDouble,
    Packed,
    Holey,
    Dictionary,
}

/// Details of an optimisation. V8 reports only the code that came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Optimized {
    pub function: FunctionId,
    pub tier: Tier,
    /// It was compiled to be entered in the middle of a loop.
    pub on_stack_replacement: bool,
    pub duration: Duration,
}

/// The engine declined to optimise a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NotOptimized {
    pub function: FunctionId,
    pub reason: String,
}

/// Optimised code was abandoned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deoptimized {
    /// An address within the code.
    pub code: Address,
    pub kind: DeoptKind,
    /// The inlined function in which it happened, if any.
    pub inlining: Option<InliningId>,
    /// In the script of the inlined function, or else of the code's own.
    pub script_offset: Option<u32>,
    /// The same place, where the engine spells it out.
    pub location: Option<Location>,
    pub reason: String,
    /// What the code assumed, in plain words: `a small integer`.
    pub expected: Option<String>,
    /// What it met instead: `the string "7"`.
    pub arrived: Option<String>,
}

/// What ended a speculation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DeoptKind {
    /// A guard failed.
    Eager,
    /// A running frame returned into code that had been invalidated.
    Lazy,
    /// An assumption broke elsewhere, which invalidated the code.
    Dependency,
    /// It reached code that had never run.
    Soft,
}
