//! Switches the signal of V8's sampler off and on.

use std::cell::Cell;
use std::ffi::c_int;
use std::ptr;

const SIGPROF: c_int = 27;
const SIG_IGN: usize = 1;

/// Room for any system's `struct sigaction`, which is only ever handed back.
type Action = [u64; 32];

unsafe extern "C" {
    fn signal(number: c_int, handler: usize) -> usize;
    fn sigaction(number: c_int, new: *const Action, old: *mut Action) -> c_int;
}

thread_local! {
    static SAVED: Cell<Option<Action>> = const { Cell::new(None) };
}

pub(crate) fn ignore_ticks(ignore: bool) {
    if ignore {
        let mut action = [0; 32];
        // SAFETY: the buffer is large enough, and an ignored signal runs no code.
        unsafe {
            sigaction(SIGPROF, ptr::null(), &mut action);
            signal(SIGPROF, SIG_IGN);
        }
        SAVED.set(Some(action));
    } else if let Some(action) = SAVED.take() {
        // SAFETY: the system filled this action in.
        unsafe { sigaction(SIGPROF, &action, ptr::null_mut()) };
    }
}
