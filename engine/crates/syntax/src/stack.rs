//! A native stack of a chosen size, for recursion whose depth follows the input.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{io, ptr};

/// At least a page on every supported machine.
const GUARD: usize = 64 << 10;

/// Runs `task` on a fresh stack of `size` bytes. Only the pages that it touches take memory.
pub fn with_stack<T>(size: usize, task: impl FnOnce() -> T) -> io::Result<T> {
    let size = size.next_multiple_of(GUARD) + GUARD;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping aliases nothing.
    let base = unsafe {
        libc::mmap(
            ptr::null_mut(),
            size,
            libc::PROT_READ | libc::PROT_WRITE,
            flags,
            -1,
            0,
        )
    };
    if base == libc::MAP_FAILED {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the mapping is ours, page-aligned and unused once `on_stack` returns, and no panic
    // unwinds through the switch of stacks.
    let result = unsafe {
        libc::mprotect(base, GUARD, libc::PROT_NONE);
        let result = psm::on_stack(base.cast(), size, || catch_unwind(AssertUnwindSafe(task)));
        libc::munmap(base, size);
        result
    };
    Ok(result.unwrap_or_else(|panic| resume_unwind(panic)))
}
