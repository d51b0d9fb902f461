//! Reporting what the engine does, as the events that a profile is made of.

mod allocations;
mod code;
mod feedback;
mod sampler;

use std::time::Duration;

use rustc_hash::FxHashSet;
use tickscope_events::{Collection, CollectionKind, Event, EventSink, HeapSize, VmState};

pub use sampler::Sampler;
pub(crate) use sampler::current_stack;

use crate::Vm;
use crate::ic::ShapeId;

pub(crate) struct Observer {
    sink: Box<dyn EventSink>,
    allocations: Option<allocations::Allocations>,
    /// Forgotten at major collections, after which an id may be another shape's.
    described: FxHashSet<tickscope_events::ShapeId>,
    /// The changes of elements that have been reported: where, from what and to what.
    /// Every change is looked up here, so the three are packed into one word.
    elements_changes: FxHashSet<u64>,
    /// Likewise, where objects of which shape have become dictionaries.
    dictionary_changes: FxHashSet<(u64, ShapeId)>,
}

impl Vm {
    /// Reports events to `sink` from now on, starting with the code that exists.
    pub fn observe(&mut self, sink: Box<dyn EventSink>) {
        self.observer = None;
        self.collect_garbage();
        self.observer = Some(Box::new(Observer {
            sink,
            allocations: None,
            described: FxHashSet::default(),
            elements_changes: FxHashSet::default(),
            dictionary_changes: FxHashSet::default(),
        }));
        self.report_existing_code();
    }

    /// Drops the sink.
    pub fn stop_observing(&mut self) {
        // Young garbage must not be counted as alive at the end.
        if self
            .observer
            .as_ref()
            .is_some_and(|observer| observer.allocations.is_some())
        {
            self.pause(false);
        }
        self.heap.stop_sampling();
        self.observer = None;
    }

    #[inline]
    pub fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    /// Reports an event, if anything listens.
    pub fn emit(&mut self, event: Event) {
        if let Some(observer) = &mut self.observer {
            observer.sink.emit(event);
        }
    }

    /// As [`Vm::emit`], for an event that happened `age` ago.
    pub fn emit_past(&mut self, age: Duration, event: Event) {
        if let Some(observer) = &mut self.observer {
            observer.sink.emit_past(age, event);
        }
    }

    /// Runs `report` if anything listens, and counts its time as the cost of profiling.
    #[inline(always)]
    pub fn if_observed(&mut self, report: impl FnOnce(&mut Self)) {
        if self.is_observed() {
            std::hint::cold_path();
            let previous = self.shared.enter_state(VmState::Logging);
            report(self);
            self.shared.enter_state(previous);
        }
    }

    pub(crate) fn report_collection(
        &mut self,
        kind: CollectionKind,
        duration: Duration,
        used_before: usize,
    ) {
        let Some(observer) = &mut self.observer else {
            return;
        };
        if kind == CollectionKind::Major {
            observer.described.clear();
        }
        let statistics = self.heap.statistics();
        self.emit(Event::Collection(Collection {
            kind,
            duration,
            used_before: Some(used_before as u64),
            used_after: Some(statistics.used_bytes as u64),
        }));
        if kind != CollectionKind::Step {
            self.emit(Event::HeapSize(HeapSize {
                used: statistics.used_bytes as u64,
                committed: statistics.committed_bytes as u64,
            }));
        }
    }
}
