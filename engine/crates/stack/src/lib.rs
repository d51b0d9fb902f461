//! A native stack of a chosen size, for scripts and for other recursion that follows the input.

use std::cell::Cell;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{io, ptr};

/// At least a page on every supported machine.
const GUARD: usize = 64 << 10;
/// A stack of this size is kept for the next task, because mapping one costs more than a small
/// `eval` does.
const KEPT_SIZE: usize = 8 << 20;

thread_local! {
    static KEPT: Cell<Option<Stack>> = const { Cell::new(None) };
    static IN_USE: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

/// A mapping whose lowest pages fault.
struct Stack {
    base: *mut libc::c_void,
    size: usize,
}

impl Stack {
    fn new(size: usize) -> io::Result<Self> {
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
        // SAFETY: these pages are part of the mapping.
        unsafe { libc::mprotect(base, GUARD, libc::PROT_NONE) };
        Ok(Self { base, size })
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no task is running on it.
        unsafe { libc::munmap(self.base, self.size) };
    }
}

/// The addresses of the stack that the caller is on, unless that is the thread's own.
pub fn bounds() -> Option<Range<usize>> {
    IN_USE.get().map(|(low, high)| low..high)
}

/// Runs `task` on another stack of at least `size` bytes. Only the pages that it touches take memory.
pub fn with_stack<T>(size: usize, task: impl FnOnce() -> T) -> io::Result<T> {
    let size = (size.next_multiple_of(GUARD) + GUARD).max(KEPT_SIZE);
    let kept = if size == KEPT_SIZE { KEPT.take() } else { None };
    let stack = kept.map_or_else(|| Stack::new(size), Ok)?;
    let base = stack.base as usize;
    let outer = IN_USE.replace(Some((base + GUARD, base + size)));
    // SAFETY: the stack is page-aligned and ours alone, and no panic unwinds through the switch.
    let result = unsafe {
        psm::on_stack(stack.base.cast(), size, || {
            catch_unwind(AssertUnwindSafe(task))
        })
    };
    IN_USE.set(outer);
    if size == KEPT_SIZE {
        KEPT.set(Some(stack));
    }
    Ok(result.unwrap_or_else(|panic| resume_unwind(panic)))
}
