//! The few words of a VM that other threads and signal handlers may touch.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, Ordering};

use tickscope_events::VmState;

#[derive(Default)]
#[repr(C)]
pub struct Shared {
    /// The address of the innermost [`Frame`](crate::Frame). A frame is complete before it is
    /// stored here, so a signal handler can walk the chain at any moment.
    pub top_frame: AtomicUsize,
    /// Optimised code stops on entry if the native stack is below this, so one comparison serves
    /// for the stack's limit and for polls.
    pub stack_guard: AtomicUsize,
    /// Where optimised code lies.
    code_range: [AtomicUsize; 2],
    /// The next poll has work to do.
    pub poll_requested: AtomicBool,
    /// The embedder wants the script to stop.
    pub interrupted: AtomicBool,
    /// A [`VmState`], for the sampler.
    pub state: AtomicU8,
}

impl Shared {
    pub fn request_poll(&self) {
        self.poll_requested.store(true, Ordering::SeqCst);
        self.stack_guard.store(usize::MAX, Ordering::SeqCst);
    }

    pub(crate) fn clear_poll(&self, stack_limit: usize) {
        self.stack_guard.store(stack_limit, Ordering::SeqCst);
        self.poll_requested.store(false, Ordering::SeqCst);
    }

    pub fn set_code_range(&self, range: std::ops::Range<usize>) {
        self.code_range[0].store(range.start, Ordering::SeqCst);
        self.code_range[1].store(range.end, Ordering::SeqCst);
    }

    pub(crate) fn is_code(&self, address: usize) -> bool {
        let [start, end] = self
            .code_range
            .each_ref()
            .map(|bound| bound.load(Ordering::Relaxed));
        (start..end).contains(&address)
    }

    /// Returns the state that it replaces.
    #[inline]
    pub fn enter_state(&self, state: VmState) -> VmState {
        let previous = self.state.load(Ordering::Relaxed);
        self.state.store(state as u8, Ordering::Relaxed);
        VmState::ALL[usize::from(previous)]
    }
}

/// Stops a running script from any thread.
#[derive(Clone)]
pub struct InterruptHandle(pub(crate) Arc<Shared>);

impl InterruptHandle {
    /// The script ends at its next poll, and cannot catch that.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Ordering::SeqCst);
        self.0.request_poll();
    }
}
