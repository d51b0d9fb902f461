//! Memory from the system.

use std::io;

const READ_WRITE: i32 = libc::PROT_READ | libc::PROT_WRITE;

/// Zeroed memory that the system commits only as it is touched.
pub(crate) struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    pub(crate) fn new(size: usize) -> io::Result<Self> {
        Self::near(0, size)
    }

    /// It lies at `wish` if that range is free.
    pub(super) fn near(wish: usize, size: usize) -> io::Result<Self> {
        // SAFETY: without `MAP_FIXED`, an anonymous mapping affects nothing else.
        let start = unsafe { map_zeroes(wish, size, 0) }?;
        Ok(Self { start, size })
    }

    pub(crate) fn start(&self) -> usize {
        self.start
    }
}

/// # Safety
/// With `MAP_FIXED` among the flags, the range must be the caller's to replace.
unsafe fn map_zeroes(start: usize, size: usize, flags: i32) -> io::Result<usize> {
    let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the caller's promise.
    match unsafe { libc::mmap(start as *mut _, size, READ_WRITE, flags, -1, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start as usize),
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the range that `new` mapped, and its owner is done with it.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// Shows `pages` at `start` too, where each is copied only when it is written to. Returns false,
/// and leaves zeroes there, if the system cannot, as before Linux 5.13.
///
/// # Safety
/// The pages must be constants of the executable, and the range from `start` the caller's to replace.
#[cfg(target_os = "linux")]
pub(super) unsafe fn map_constants(pages: &[u8], start: usize) -> io::Result<bool> {
    let size = pages.len();
    let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED | libc::MREMAP_DONTUNMAP;
    // SAFETY: the source stays mapped, and reads from its file again. Both are private.
    let is_mapped = unsafe {
        libc::mremap(pages.as_ptr() as *mut _, size, size, flags, start) as usize == start
            && libc::mprotect(start as *mut _, size, READ_WRITE) == 0
    };
    if !is_mapped {
        // SAFETY: the range is the caller's, and a failed call may have unmapped it.
        unsafe { map_zeroes(start, size, libc::MAP_FIXED) }?;
    }
    Ok(is_mapped)
}

/// # Safety
/// As on Linux.
#[cfg(not(target_os = "linux"))]
pub(super) unsafe fn map_constants(_: &[u8], _: usize) -> io::Result<bool> {
    Ok(false)
}
