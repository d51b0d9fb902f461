//! The events that a JavaScript engine reports to tickscope.
//!
//! A recording is a sequence of [`Record`]s. Each thread is a world of its own: ids, addresses
//! and code maps mean nothing outside the thread that reported them. Within a thread, records
//! are in the order in which they took effect, so a tick is resolved against the code events
//! before it, and a script or function is declared before anything names its id.
//!
//! # Changing these types
//!
//! They are the stored form of a recording, so they only grow:
//! - Add enum variants at the end. A reader counts and skips records that it does not know.
//! - Add a field only at the end of a struct that an [`Event`] variant holds directly. Older
//!   recordings read it as zero bytes, which must mean "not recorded" (`None`, empty, `false`).

#![forbid(unsafe_code)]

mod code;
mod feedback;
mod ids;
mod lines;
mod memory;
mod sink;
mod startup;
mod thread;
mod tick;

pub use code::*;
pub use feedback::*;
pub use ids::*;
pub use lines::*;
pub use memory::*;
pub use sink::*;
pub use startup::*;
pub use thread::*;
pub use tick::*;

use serde::{Deserialize, Serialize};

/// An event, with where and when it happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub thread: ThreadId,
    /// For an event with a `duration`, this is when it ended. Times can step back a little
    /// between records, and a lot for marks and stalls, which are reported after the fact.
    pub time: Time,
    pub event: Event,
}

/// Something that happened in an engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Opens a recording. Its thread is [`ThreadId::RECORDER`].
    RunStarted(RunStarted),
    /// Closes a recording; missing when the recorder was killed.
    RunEnded(RunEnded),
    /// Comes first on each thread. A later one replaces it, when more has become known.
    Thread(Box<Thread>),
    CpuTime(CpuTime),
    Lost(Lost),
    /// Something the user should know about this recording, as a whole sentence.
    Note(String),

    Tick(Tick),

    Script(Script),
    SourceMap(SourceMap),
    Function(Function),
    CodeCreated(CodeCreated),
    CodeMoved(CodeMoved),
    CodeFreed(CodeFreed),
    BytecodeListing(BytecodeListing),
    Library(Library),
    NativeSymbol(NativeSymbol),

    IcChanged(IcChanged),
    ShapeChanged(ShapeChanged),
    ShapeDescribed(ShapeDescribed),
    ElementsChanged(ElementsChanged),
    Optimized(Optimized),
    NotOptimized(NotOptimized),
    Deoptimized(Box<Deoptimized>),

    Collection(Collection),
    HeapSize(HeapSize),
    Allocation(Allocation),
    AllocationsFreed(AllocationsFreed),
    AllocationRetained(AllocationRetained),

    Mark(Mark),
    Stall(Stall),
    ModuleLoaded(Box<ModuleLoaded>),

    /// Nothing more comes from this thread, so its ids and code can be forgotten.
    ThreadEnded,
}
