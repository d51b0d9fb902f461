//! How an engine in this process hands over its events.
//!
//! There are two sinks for a thread because a signal can interrupt an engine in the middle of
//! [`EventSink::emit`]. Both stamp what they take with the time, which restores one order.

use crate::{Address, Event, VmState};

/// Takes one thread's events, other than ticks.
pub trait EventSink: Send {
    /// Records that `event` has just happened. Report code before it can run.
    fn emit(&mut self, event: Event);

    /// Records a mark or a module, which can be reported after the fact, as `age` old.
    fn emit_past(&mut self, _age: std::time::Duration, event: Event) {
        self.emit(event);
    }
}

/// Takes one thread's ticks.
pub trait TickSink: Send {
    /// Records a tick, as described by [`Tick`](crate::Tick), or counts it as lost if there is no
    /// room. It neither locks nor allocates, so a signal handler may call it.
    fn tick(&mut self, state: VmState, frames: &[Address], truncated: bool);
}
