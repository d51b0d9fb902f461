//! Executable memory. A page is never writable and executable at once.
//!
//! Only the VM's thread writes code or runs it, so a page may be made writable while it holds code.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

pub(super) struct Arena {
    all: Range<usize>,
    /// The end of each free stretch, by its start.
    free: BTreeMap<usize, usize>,
}

impl Arena {
    const SIZE: usize = 512 << 20;
    const ALIGNMENT: usize = 64;

    pub(super) fn reserve() -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: an anonymous mapping at an address of the kernel's choice affects nothing else.
        let start = unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                Self::SIZE,
                libc::PROT_NONE,
                flags,
                -1,
                0,
            )
        };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let all = start as usize..start as usize + Self::SIZE;
        Ok(Self {
            free: BTreeMap::from([(all.start, all.end)]),
            all,
        })
    }

    pub(super) fn end(&self) -> usize {
        self.all.end
    }

    pub(super) fn install(&mut self, code: &[u8]) -> io::Result<Range<usize>> {
        let size = code.len().next_multiple_of(Self::ALIGNMENT);
        let (&start, &end) = self
            .free
            .iter()
            .find(|&(start, end)| end - start >= size)
            .ok_or(io::ErrorKind::OutOfMemory)?;
        let place = start..start + size;
        protect(&place, libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: the place is free, writable, and at least this long.
        unsafe { (start as *mut u8).copy_from_nonoverlapping(code.as_ptr(), code.len()) };
        protect(&place, libc::PROT_READ | libc::PROT_EXEC)?;
        flush_instruction_cache(&place);
        self.free.remove(&start);
        if place.end < end {
            self.free.insert(place.end, end);
        }
        Ok(place)
    }

    /// The code must not be running.
    pub(super) fn release(&mut self, place: Range<usize>) {
        let end = self.free.remove(&place.end).unwrap_or(place.end);
        let before = self
            .free
            .range(..place.start)
            .next_back()
            .filter(|&(_, &end)| end == place.start);
        self.free
            .insert(before.map_or(place.start, |(&start, _)| start), end);
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: this is the range that `reserve` mapped, and its VM runs nothing more.
        unsafe { libc::munmap(self.all.start as *mut _, self.all.len()) };
    }
}

fn protect(place: &Range<usize>, protection: libc::c_int) -> io::Result<()> {
    // SAFETY: the pages are the arena's, and no code in them runs until this thread returns to it.
    let status = unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let start = place.start / page * page;
        libc::mprotect(start as *mut _, place.end - start, protection)
    };
    if status == 0 {
        Ok(())
    } else {
        Err(io::Error::last_os_error())
    }
}

#[cfg(target_arch = "x86_64")]
fn flush_instruction_cache(_: &Range<usize>) {}

#[cfg(not(target_arch = "x86_64"))]
fn flush_instruction_cache(place: &Range<usize>) {
    unsafe extern "C" {
        fn __clear_cache(start: *mut u8, end: *mut u8);
    }
    // SAFETY: the range is mapped.
    unsafe { __clear_cache(place.start as *mut u8, place.end as *mut u8) };
}
