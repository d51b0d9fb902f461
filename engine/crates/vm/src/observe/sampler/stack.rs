//! Turns the chain of frames into the addresses of a tick.

use std::sync::atomic::Ordering;

use tickscope_events::Address;

use super::Helper;
use crate::{CodeSite, Frame, Shared};

/// The addresses of the running functions, as in a tick.
pub(crate) fn current_stack(shared: &Shared) -> Vec<Address> {
    const MOST_FRAMES: usize = 256;
    let mut addresses = [Address(0); MOST_FRAMES];
    let (count, _) = walk(shared, Interrupted { pc: 0 }, &mut addresses);
    addresses[..count].to_vec()
}

/// Where the signal found the thread.
#[derive(Clone, Copy)]
pub(super) struct Interrupted {
    pc: usize,
}

impl Interrupted {
    /// # Safety
    /// `context` must be what the kernel passed to a signal handler.
    pub(super) unsafe fn from_context(context: *mut libc::c_void) -> Self {
        // SAFETY: the caller's promise.
        let machine = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        let pc = machine.gregs[libc::REG_RIP as usize] as usize;
        #[cfg(all(target_os = "linux", target_arch = "aarch64"))]
        let pc = machine.pc as usize;
        // SAFETY: on macOS the context points at the registers.
        #[cfg(all(target_os = "macos", target_arch = "x86_64"))]
        let pc = unsafe { (**machine).__ss.__rip } as usize;
        // SAFETY: as above.
        #[cfg(all(target_os = "macos", target_arch = "aarch64"))]
        let pc = unsafe { (**machine).__ss.__pc } as usize;
        Self { pc }
    }
}

/// Fills `addresses`, innermost first. Returns how many there are, and whether some are missing.
pub(super) fn walk(
    shared: &Shared,
    interrupted: Interrupted,
    addresses: &mut [Address],
) -> (usize, bool) {
    let top = shared.top_frame.load(Ordering::Acquire) as *const Frame;
    // SAFETY: every frame on the chain is whole, and the thread that owns them is interrupted.
    let frames = std::iter::successors(unsafe { top.as_ref() }, |frame| unsafe {
        frame.caller.as_ref()
    });
    let mut frames = frames.filter(|frame| !frame.pc.is_null()).peekable();
    // Optimised code is found by its address. Its frame is on top, except as it starts and ends.
    let is_in_code = shared.is_code(interrupted.pc);
    let own = frames.next_if(|frame| {
        frame
            .site()
            .is_some_and(|site| site.is_in_code_at(interrupted.pc))
    });
    let innermost = match is_in_code {
        true => own
            .is_none_or(|frame| !frame.is_inside_host())
            .then_some(Address(interrupted.pc as u64)),
        false => frames
            .peek()
            .filter(|frame| !frame.is_inside_host())
            .and_then(|frame| Helper::running_in(frame))
            .map(Helper::address),
    };
    let address_of =
        |frame: &Frame| Address(frame.site().map_or(frame.pc as usize, CodeSite::address) as u64);
    let mut all = innermost.into_iter().chain(
        frames
            .filter(|frame| !frame.is_inside_host())
            .map(address_of),
    );
    let count = addresses
        .iter_mut()
        .zip(&mut all)
        .map(|(place, address)| *place = address)
        .count();
    (count, all.next().is_some())
}
