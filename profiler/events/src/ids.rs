//! Identifiers, addresses, times and places.

use std::time::Duration;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($inner:ty)) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        pub struct $name(pub $inner);
    };
}

id! {
    /// One stream of events, unique within a recording. It is not the system's thread id.
    ThreadId(u32)
}
id! {
    /// A script. Never reused within a thread.
    ScriptId(u32)
}
id! {
    /// A function as written in the source, shared by its closures and tiers. Never reused.
    FunctionId(u32)
}
id! {
    /// A hidden class. V8 gives its address, which a collection may change or hand to another.
    ShapeId(u64)
}
id! {
    /// A sampled allocation. Never reused within a thread.
    AllocationId(u64)
}
id! {
    /// An index into [`CodeCreated::inlinings`](crate::CodeCreated::inlinings).
    InliningId(u32)
}
id! {
    /// A place in machine code or bytecode. An engine may also make addresses up, as long as a
    /// [`CodeCreated`](crate::CodeCreated) covers them.
    Address(u64)
}
id! {
    /// Nanoseconds since the recording began.
    Time(u64)
}

impl ThreadId {
    /// Carries the events that concern the whole run. It has no [`Thread`](crate::Thread) event.
    pub const RECORDER: Self = Self(0);
}

impl Time {
    /// The time since `earlier`, or zero if that is later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

/// A line and a column, both from 1. Columns count UTF-16 code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// A place in a named script.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// As in [`Script::url`](crate::Script::url).
    pub url: String,
    pub at: LineColumn,
}

/// The operation that caused an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// Resolves like a tick's frame, to the function and the line.
    pub address: Address,
    /// The position, where the engine states it. It is more exact than the position table.
    pub at: Option<LineColumn>,
}
