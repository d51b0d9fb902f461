//! Where every importer puts what it reads.

use super::limits::MAX_WEIGHT;
use super::measure::{Measure, Measures};
use crate::frame_label::IDLE;
use crate::profile::*;

/// The profile being built, and what is known of the file being read.
#[derive(Default)]
pub(super) struct Target {
    pub(super) builder: ProfileBuilder,
    pub(super) measures: Measures,
    /// The function of [`IDLE`] frames, once one has been seen.
    pub(super) idle: Option<FunctionId>,
    file: String,
    is_cut_off: bool,
}

impl Target {
    pub(super) fn begin_file(&mut self, name: &str) {
        name.clone_into(&mut self.file);
        self.is_cut_off = false;
    }

    /// The name of the file being read.
    pub(super) fn file(&self) -> &str {
        &self.file
    }

    pub(super) fn note(&mut self, note: impl std::fmt::Display) {
        let note = format!("{}: {note}.", self.file);
        self.builder.profile.notes.push(note);
    }

    pub(super) fn note_cut_off(&mut self) {
        if !std::mem::replace(&mut self.is_cut_off, true) {
            self.note("the file is cut off, and was read as far as it goes");
        }
    }

    pub(super) fn thread(&mut self, thread: Thread, measure: Measure) -> ThreadId {
        let id = self.builder.profile.threads.push(thread);
        self.measures.set(id, measure);
        id
    }

    /// A thread of which at most a name is known. The file's name stands in for none.
    pub(super) fn named_thread(&mut self, name: Option<&str>, measure: Measure) -> ThreadId {
        let name = name.filter(|name| !name.is_empty()).unwrap_or(&self.file);
        let thread = Thread {
            name: name.to_owned(),
            ..Thread::default()
        };
        self.thread(thread, measure)
    }

    /// Adds a sample, to the waiting ones if it is idle. `time` counts from the thread's start.
    #[inline]
    pub(super) fn sample(&mut self, thread: ThreadId, stack: StackId, time: Nanos, weight: Weight) {
        let profile = &mut self.builder.profile;
        let is_idle = self
            .idle
            .is_some_and(|idle| profile.leaf(stack).function == idle);
        let samples = match is_idle {
            true => &mut profile.waiting,
            false => &mut profile.samples,
        };
        if weight > 0.0 {
            samples.push(Sample {
                time,
                weight: weight.min(MAX_WEIGHT),
                stack,
                thread,
            });
        }
    }

    /// The stack of one frame that has only a name, such as [`Function::UNRESOLVED`].
    pub(super) fn lone_stack(&mut self, name: &str) -> StackId {
        let frame = self.labelled_frame(name);
        self.builder.stack(None, frame)
    }

    pub(super) fn idle_stack(&mut self) -> StackId {
        self.lone_stack(IDLE)
    }

    pub(super) fn finish(mut self) -> Profile {
        self.measures.apply(&mut self.builder.profile);
        self.builder.finish()
    }
}

/// Says why a number cannot be a sample's weight.
#[inline]
pub(super) fn check_weight(weight: f64) -> Result<Weight, String> {
    if weight < 0.0 {
        Err(format!("the weight {weight} is negative"))
    } else if weight <= MAX_WEIGHT {
        Ok(weight)
    } else {
        Err(format!(
            "the weight {weight:e} is past the limit of {MAX_WEIGHT:e}"
        ))
    }
}
