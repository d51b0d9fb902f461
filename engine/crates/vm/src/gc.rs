//! Polls: where the VM hands its roots to the collector, and where a script can be stopped.

use std::sync::atomic::Ordering;
use std::time::Instant;

use tickscope_events::{CollectionKind, VmState};

use crate::heap::{Cycle, Progress, Word};
use crate::{JsResult, Termination, Vm};

impl Vm {
    /// The slow half of [`Vm::poll`].
    #[cold]
    #[inline(never)]
    pub fn serve_poll(&mut self) -> JsResult<()> {
        self.shared.clear_poll(self.native_stack_limit);
        if self.heap.is_stressed() {
            self.shared.request_poll();
        }
        if self.shared.interrupted.load(Ordering::SeqCst) {
            return Err(self.terminate(Termination::Interrupted));
        }
        if let Some(optimizer) = self.optimizer.clone() {
            optimizer.poll(self);
        }
        if self.heap.wants_pause() {
            self.pause(false);
            if self.heap.is_over_limit() {
                self.collect_garbage();
                if self.heap.is_over_limit() {
                    return Err(self.terminate(Termination::HeapLimit));
                }
            }
        }
        Ok(())
    }

    /// Collects the whole heap now, in one pause.
    pub fn collect_garbage(&mut self) {
        // A collection that is under way has marked cells that may have died since.
        if self.heap.is_collecting() {
            self.pause(true);
        }
        self.pause(true);
    }

    pub(crate) fn pause(&mut self, completely: bool) {
        let previous_state = self.shared.enter_state(VmState::Gc);
        let (start, used_before) = (Instant::now(), self.heap.used_bytes());
        self.report_allocations();
        self.heap.start_cycle(completely);
        let mut own = vec![self.roots.to_word(), self.exception.to_word()];
        own.extend(self.names.iter().map(|key| key.to_word()));
        let progress = self.native_stack.with_words(|native| {
            self.heap
                .mark(&[&own, self.stack.words(), native], completely)
        });
        let kind = match progress {
            Progress::Paused => CollectionKind::Step,
            Progress::Marked(cycle) => self.finish_collection(cycle),
        };
        self.report_collection(kind, start.elapsed(), used_before);
        if kind == CollectionKind::Major {
            self.if_observed(Self::report_holders);
        }
        self.shared.enter_state(previous_state);
    }

    pub(crate) fn finish_collection(&mut self, cycle: Cycle) -> CollectionKind {
        let is_major = cycle == Cycle::Major;
        self.interned.sweep(&self.heap, is_major);
        self.report_deaths(is_major);
        if is_major {
            self.megamorphic.clear();
            self.transitions.sweep(&self.heap);
            self.watchers.sweep(&self.heap);
            if let Some(optimizer) = self.optimizer.clone() {
                optimizer.sweep(self);
            }
        }
        self.heap.finish_cycle(cycle);
        if is_major {
            CollectionKind::Major
        } else {
            CollectionKind::Minor
        }
    }
}
