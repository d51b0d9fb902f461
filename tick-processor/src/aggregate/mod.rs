//! The sums that every view shares, so that their totals agree.
//!
//! A [`Selection`] applies a [`Filter`] once; tables and trees are then computed from it in time
//! that depends on the number of distinct stacks, not of samples.

mod events;
mod functions;
mod lines;
mod memory;
mod packages;
mod selection;
mod tree;

pub use events::{DeoptRow, GcSummary, HistoryEntry, HistoryEvent, IcRow};
pub use functions::{Edge, FunctionRow, TierSplit, TimeSplit};
pub use lines::LineRow;
pub use memory::AllocationRow;
pub use packages::Owner;
pub use selection::{Filter, Selection};
pub use tree::{CallTree, Node, NodeId};
