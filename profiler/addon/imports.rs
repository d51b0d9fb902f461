//! Loaded ELF objects, and the slots through which they call functions of other objects.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{ptr, slice};

const PT_LOAD: u32 = 1;
const PT_DYNAMIC: u32 = 2;
const PT_GNU_RELRO: u32 = 0x6474_e552;
const PF_X: u32 = 1;

const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_RELACOUNT: usize = 0x6fff_fff9;

/// The types `GLOB_DAT` and `JUMP_SLOT` of a relocation.
const CALL_SLOTS: [u32; 2] = if cfg!(target_arch = "x86_64") {
    [6, 7]
} else {
    [1025, 1026]
};

const PROT_READ: c_int = 1;
const PROT_WRITE: c_int = 2;
const RTLD_NEXT: isize = -1;

unsafe extern "C" {
    fn dl_iterate_phdr(
        visit: extern "C" fn(&Object, usize, &mut Object) -> c_int,
        data: &mut Object,
    ) -> c_int;
    fn dlsym(handle: isize, name: *const c_char) -> usize;
    fn mprotect(start: *mut c_void, size: usize, protection: c_int) -> c_int;
    safe fn getpagesize() -> c_int;
}

/// The start of `dl_phdr_info`. Only objects that are never unloaded are kept.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Object {
    base: usize,
    path: *const c_char,
    segments: *const Segment,
    segment_count: u16,
}

/// `Elf64_Phdr`
#[repr(C)]
struct Segment {
    kind: u32,
    flags: u32,
    offset: usize,
    address: usize,
    physical_address: usize,
    file_size: usize,
    size: usize,
    alignment: usize,
}

/// `Elf64_Rela`, on a little-endian machine.
#[repr(C)]
struct Relocation {
    address: usize,
    kind: u32,
    symbol: u32,
    addend: isize,
}

/// `Elf64_Sym`
#[repr(C)]
struct Symbol {
    name: u32,
    kind: [u8; 2],
    /// Zero if another object defines it.
    section: u16,
    rest: [u64; 2],
}

/// The address of a function of the C library. A plain reference to it could lead through one of
/// the executable's own slots.
pub(crate) fn definition(name: &CStr) -> Option<usize> {
    // SAFETY: the name is terminated.
    Some(unsafe { dlsym(RTLD_NEXT, name.as_ptr()) }).filter(|&address| address != 0)
}

impl Object {
    /// The object with code at `address`, which must be V8's or the add-on's.
    pub(crate) fn around(address: usize) -> Option<Self> {
        extern "C" fn visit(object: &Object, _: usize, wanted: &mut Object) -> c_int {
            let mut loaded = object.segments_of(PT_LOAD);
            let is_it = loaded.any(|segment| object.range(segment).contains(&wanted.base));
            if is_it {
                *wanted = *object;
            }
            is_it.into()
        }
        // Until the object is found, `base` is the address to look for.
        let mut wanted = Self {
            base: address,
            path: ptr::null(),
            segments: ptr::null(),
            segment_count: 0,
        };
        // SAFETY: the callback has the signature that the loader expects, and is given `wanted`.
        (unsafe { dl_iterate_phdr(visit, &mut wanted) } != 0).then_some(wanted)
    }

    pub(crate) fn path(&self) -> &CStr {
        // SAFETY: the loader keeps the terminated name for as long as the object.
        unsafe { CStr::from_ptr(self.path) }
    }

    /// From where the file would start if it were mapped as its code is, to the end of that code.
    pub(crate) fn code(&self) -> Option<Range<usize>> {
        let mut loaded = self.segments_of(PT_LOAD);
        let code = loaded.find(|segment| segment.flags & PF_X != 0)?;
        let range = self.range(code);
        Some(range.start - code.offset..range.end)
    }

    /// Makes the object call these functions in place of those that it imports by their names.
    /// Returns whether that was done for each.
    ///
    /// # Safety
    ///
    /// Each function must have the signature of its name, and do that name's job.
    pub(crate) unsafe fn redirect(&self, functions: &[(&CStr, usize)]) -> bool {
        let mut missing: Vec<_> = functions.iter().map(|&(name, _)| name).collect();
        for (name, slot) in self.imports().into_iter().flatten() {
            if let Some(&(_, function)) = functions.iter().find(|(wanted, _)| *wanted == name) {
                if !self.fill(slot, function) {
                    return false;
                }
                missing.retain(|&other| other != name);
            }
        }
        missing.is_empty()
    }

    /// Each imported name, with the address of a slot that holds its function.
    fn imports(&self) -> Option<impl Iterator<Item = (&CStr, usize)>> {
        let dynamic = self.range(self.segments_of(PT_DYNAMIC).next()?);
        // SAFETY: the segment is a loaded table of tags and values.
        let entries: &[[usize; 2]] = unsafe { table(dynamic.start, dynamic.len()) };
        let value = |tag| Some(entries.iter().find(|entry| entry[0] == tag)?[1]);
        // The GNU loader has added the base to these, unless the segment is read-only.
        let address = |tag| value(tag).filter(|&address| address >= self.base);
        let relocations = |start, size| match (address(start), value(size)) {
            // SAFETY: the two tags describe a loaded table of relocations.
            (Some(start), Some(size)) => unsafe { table::<Relocation>(start, size) },
            _ => &[],
        };
        // A large library begins with very many relocations that name nothing.
        let named = relocations(DT_RELA, DT_RELASZ).get(value(DT_RELACOUNT).unwrap_or(0)..)?;
        let (symbols, names) = (address(DT_SYMTAB)?, address(DT_STRTAB)?);
        let all = named.iter().chain(relocations(DT_JMPREL, DT_PLTRELSZ));
        let calls = all.filter(|relocation| CALL_SLOTS.contains(&relocation.kind));
        Some(calls.filter_map(move |relocation| {
            // SAFETY: a relocation indexes the symbols.
            let symbol = unsafe { &*(symbols as *const Symbol).add(relocation.symbol as usize) };
            (symbol.section == 0).then(|| {
                // SAFETY: a symbol indexes the names, which are terminated.
                let name = unsafe { CStr::from_ptr((names + symbol.name as usize) as _) };
                (name, self.base + relocation.address)
            })
        }))
    }

    fn fill(&self, slot: usize, function: usize) -> bool {
        let page_size = getpagesize() as usize;
        let page_of = |address| address / page_size * page_size;
        // The loader protects only the segment's whole pages.
        let is_protected = self.segments_of(PT_GNU_RELRO).any(|segment| {
            let range = self.range(segment);
            (page_of(range.start)..page_of(range.end)).contains(&slot)
        });
        let protect = |protection| {
            // SAFETY: the page stays readable, and holds no code.
            !is_protected || unsafe { mprotect(page_of(slot) as _, page_size, protection) } == 0
        };
        if !protect(PROT_READ | PROT_WRITE) {
            return false;
        }
        // SAFETY: the slot is an aligned, writable word, which other threads only read.
        unsafe { AtomicUsize::from_ptr(slot as _) }.store(function, Ordering::SeqCst);
        protect(PROT_READ)
    }

    fn segments_of(&self, kind: u32) -> impl Iterator<Item = &Segment> {
        // SAFETY: the loader keeps the program headers for as long as the object.
        let segments = unsafe { slice::from_raw_parts(self.segments, self.segment_count.into()) };
        segments.iter().filter(move |segment| segment.kind == kind)
    }

    fn range(&self, segment: &Segment) -> Range<usize> {
        let start = self.base + segment.address;
        start..start + segment.size
    }
}

/// # Safety
///
/// The bytes must hold values of `T`, and stay as they are.
unsafe fn table<T>(start: usize, bytes: usize) -> &'static [T] {
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(start as *const T, bytes / size_of::<T>()) }
}
