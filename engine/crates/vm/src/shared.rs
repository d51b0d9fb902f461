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
