//! Cuts a run without end into profiles, in memory that does not grow with its length.

use tickscope_events::{Event, Record};

use super::TickProcessor;
use super::estimate::Estimator;
use crate::Profile;

/// A tick processor that keeps only the samples since they were last taken.
#[derive(Default)]
pub struct Windows(TickProcessor);

impl Windows {
    /// Takes what bears on the stacks of samples, and passes over the rest.
    pub fn process(&mut self, record: Record) {
        match record.event {
            Event::Thread(_)
            | Event::ThreadEnded
            | Event::CpuTime(_)
            | Event::Tick(_)
            | Event::Script(_)
            | Event::SourceMap(_)
            | Event::Function(_)
            | Event::CodeCreated(_)
            | Event::CodeMoved(_)
            | Event::CodeFreed(_)
            | Event::Library(_)
            | Event::NativeSymbol(_)
            // The callers that builtins hide are estimated from these.
            | Event::IcChanged(_) => self.0.process(record),
            _ => {}
        }
    }

    /// The samples since the last call.
    pub fn take(&mut self) -> Profile {
        let window = self.0.snapshot();
        let shared = &mut self.0.shared;
        shared.builder.forget_samples();
        shared.builder.profile.compilations = None;
        shared.estimator = Estimator::default();
        window
    }
}
