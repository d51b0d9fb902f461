//! Collections and allocations.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Address, AllocationId, Location};

/// A pause for garbage collection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collection {
    pub kind: CollectionKind,
    pub duration: Duration,
    /// Bytes in use before and after, if known.
    pub used_before: Option<u64>,
    pub used_after: Option<u64>,
}

/// What a pause did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CollectionKind {
    /// Collected the young generation.
    Minor,
    /// Finished collecting the whole heap.
    Major,
    /// A step of incremental work. It is a pause, but not a collection of its own.
    Step,
}

/// A reading of the heap's size, in bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeapSize {
    pub used: u64,
    pub committed: u64,
}

/// Sampled allocations from one stack. They are alive until an [`AllocationsFreed`] names them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allocation {
    pub id: AllocationId,
    /// The bytes that this sample stands for.
    pub bytes: u64,
    pub stack: AllocationStack,
    /// What was allocated, such as `Array`. Empty if unknown.
    pub type_name: String,
}

/// Where an allocation was made, innermost frame first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AllocationStack {
    /// As in a tick.
    Addresses(Vec<Address>),
    /// From V8's heap profiler, which knows functions but not lines within them.
    Functions(Vec<NamedFrame>),
}

/// A function that an engine identifies by name and place instead of by address.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NamedFrame {
    pub name: String,
    /// Where the function begins, as in [`Function::at`](crate::Function::at).
    pub location: Option<Location>,
}

/// Sampled allocations that have been collected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllocationsFreed {
    pub ids: Vec<AllocationId>,
}

/// What keeps a sampled allocation alive. V8 does not report this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AllocationRetained {
    pub id: AllocationId,
    /// From the nearest holder out to a root, in plain words: `an array`, ``variable `cache` ``.
    pub path: Vec<String>,
}
