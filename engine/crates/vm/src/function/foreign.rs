//! Fields that point into the program's own code or data.
//!
//! A snapshot is made by one program and loaded by another, in which those addresses differ. Both
//! kinds of field therefore have a saved form that works unchanged, so that a start need not write
//! to every function's cell.

use super::native::native_entry;
use super::{Entry, Function, FunctionInfo, Native};
use crate::heap::{HeapType, Word};
use crate::interpreter::interpreter_entry;
use crate::{JsResult, Value, Vm};

/// It is stored as its distance from [`Self::origin`].
#[derive(Clone, Copy)]
pub struct EntryPoint(pub(super) Entry);

impl EntryPoint {
    /// The same word in every program.
    const SAVED: Self = Self(first_call);

    /// What to add to the word to get the address.
    #[inline(always)]
    pub fn origin() -> u64 {
        const FAR_ABOVE_THE_HEAP: u64 = 1 << 62;
        (Self::SAVED.0 as usize as u64).wrapping_sub(FAR_ABOVE_THE_HEAP)
    }
}

// SAFETY: addresses have far fewer than 62 bits, so the word lies above the heap.
unsafe impl Word for EntryPoint {
    #[inline(always)]
    fn to_word(self) -> u64 {
        (self.0 as usize as u64).wrapping_sub(Self::origin())
    }

    #[inline(always)]
    unsafe fn from_word(word: u64) -> Self {
        let address = word.wrapping_add(Self::origin()) as usize;
        // SAFETY: the word came from an `Entry`.
        Self(unsafe { std::mem::transmute::<usize, Entry>(address) })
    }
}

/// The entry of a function from a snapshot, until it is called. Inlining could give it a second
/// address.
#[inline(never)]
unsafe extern "C-unwind" fn first_call(
    vm: &mut Vm,
    callee: Function,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Option<Function>,
) -> JsResult {
    let info = callee.info();
    let entry: Entry = match info.native() {
        Some(_) => native_entry,
        None => interpreter_entry,
    };
    info.set_entry(entry);
    // SAFETY: it is the entry that the function had before it was saved.
    unsafe { entry(vm, callee, this, arguments, count, new_target) }
}

#[derive(Clone, Copy)]
pub(super) enum NativeLink {
    None,
    Linked(&'static Native),
    /// Its place among the heap's saved natives.
    Saved(u16),
}

// SAFETY: the program does not lie in the heap, and neither do small numbers.
unsafe impl Word for NativeLink {
    #[inline(always)]
    fn to_word(self) -> u64 {
        match self {
            Self::None => 0,
            Self::Linked(native) => std::ptr::from_ref(native) as u64,
            Self::Saved(number) => u64::from(number) << 1 | 1,
        }
    }

    #[inline(always)]
    unsafe fn from_word(word: u64) -> Self {
        if word & 1 == 1 {
            return Self::Saved((word >> 1) as u16);
        }
        // SAFETY: an even word is zero or came from a static reference.
        unsafe { (word as *const Native).as_ref() }.map_or(Self::None, Self::Linked)
    }
}

impl FunctionInfo {
    #[inline(always)]
    pub fn native(self) -> Option<&'static Native> {
        match self.native_link() {
            NativeLink::None => None,
            NativeLink::Linked(native) => Some(native),
            NativeLink::Saved(number) => Some(self.link_native(number)),
        }
    }

    #[cold]
    fn link_native(self, number: u16) -> &'static Native {
        // SAFETY: only a restored heap has such links; one that is being saved never reads them.
        let native = unsafe { self.ptr().saved_native(number) };
        self.set_native_link(NativeLink::Linked(native));
        native
    }

    /// Gives it the form in which it is saved. `number` is that of its native, if it has one.
    pub(crate) fn unlink(self, number: Option<u16>) {
        self.set_native_link(number.map_or(NativeLink::None, NativeLink::Saved));
        self.set_entry_point(EntryPoint::SAVED);
    }
}
