//! Where marking starts: the native stack, and handles that Rust code has registered.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::marker::Marker;
use super::{Heap, Word};

/// The bounds of the stack that a VM runs on, which grows down from `high`.
#[derive(Clone, Copy)]
pub(crate) struct NativeStack {
    pub(crate) low: usize,
    high: usize,
}

impl NativeStack {
    pub(crate) fn current() -> Self {
        tickscope_stack::bounds().map_or_else(Self::of_thread, |bounds| Self {
            low: bounds.start,
            high: bounds.end,
        })
    }

    #[cfg(target_os = "linux")]
    fn of_thread() -> Self {
        let mut low = std::ptr::null_mut();
        let mut size = 0;
        // SAFETY: the attributes are filled in before they are read, and destroyed once.
        unsafe {
            let mut attributes = std::mem::zeroed();
            let status = libc::pthread_getattr_np(libc::pthread_self(), &raw mut attributes);
            assert_eq!(status, 0, "the bounds of this thread's stack are unknown");
            libc::pthread_attr_getstack(&raw const attributes, &raw mut low, &raw mut size);
            libc::pthread_attr_destroy(&raw mut attributes);
        }
        Self {
            low: low as usize,
            high: low as usize + size,
        }
    }

    #[cfg(target_os = "macos")]
    fn of_thread() -> Self {
        // SAFETY: both only read the attributes of the calling thread.
        let (high, size) = unsafe {
            let thread = libc::pthread_self();
            (
                libc::pthread_get_stackaddr_np(thread) as usize,
                libc::pthread_get_stacksize_np(thread),
            )
        };
        Self {
            low: high - size,
            high,
        }
    }

    /// Calls `action` with a copy of every word that the callers may hold, registers included.
    #[inline(never)]
    pub(crate) fn with_words<T>(self, action: impl FnOnce(&[u64]) -> T) -> T {
        let mut words = callee_saved_registers().to_vec();
        assert!(
            (self.low..self.high).contains(&stack_pointer()),
            "a VM must stay on the stack that it was made on"
        );
        for address in (stack_pointer() & !7..self.high).step_by(8) {
            // SAFETY: the stack is mapped from here up. The read is volatile because the compiler
            // knows nothing of these words.
            words.push(unsafe { (address as *const u64).read_volatile() });
        }
        action(&words)
    }
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only copies a register.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
    }
    pointer
}

#[inline(always)]
fn callee_saved_registers() -> [u64; 12] {
    let mut registers = [0; 12];
    // SAFETY: it only stores registers within the array.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            "mov [rax + 16], r12",
            "mov [rax + 24], r13",
            "mov [rax + 32], r14",
            "mov [rax + 40], r15",
            in("rax") registers.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "stp x19, x20, [x0]",
            "stp x21, x22, [x0, 16]",
            "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]",
            "stp x27, x28, [x0, 64]",
            "str x29, [x0, 80]",
            in("x0") registers.as_mut_ptr(),
            options(nostack, preserves_flags),
        );
    }
    registers
}

#[derive(Default)]
struct Slots {
    words: Vec<u64>,
    free: Vec<usize>,
}

#[derive(Clone, Default)]
pub(super) struct RootSet(Rc<RefCell<Slots>>);

/// Keeps a cell alive from anywhere, until it is dropped. It must not outlive its VM's use, and
/// a snapshot does not keep it.
pub struct Root<T> {
    set: RootSet,
    index: usize,
    _type: PhantomData<T>,
}

impl<T: Word> Root<T> {
    pub fn get(&self) -> T {
        // SAFETY: `Heap::root` stored a `T` here.
        unsafe { T::from_word(self.set.0.borrow().words[self.index]) }
    }
}

impl<T> Drop for Root<T> {
    fn drop(&mut self) {
        let mut slots = self.set.0.borrow_mut();
        slots.words[self.index] = 0;
        slots.free.push(self.index);
    }
}

impl Heap {
    pub fn root<T: Word>(&self, value: T) -> Root<T> {
        let mut slots = self.roots.0.borrow_mut();
        let index = slots.free.pop().unwrap_or_else(|| {
            slots.words.push(0);
            slots.words.len() - 1
        });
        slots.words[index] = value.to_word();
        Root {
            set: self.roots.clone(),
            index,
            _type: PhantomData,
        }
    }

    pub(super) fn mark_roots(&self, ambiguous: &[&[u64]]) {
        Marker::with(self.base(), |marker| {
            for &word in &self.roots.0.borrow().words {
                marker.visit(word);
            }
            for &word in ambiguous.iter().copied().flatten() {
                // A loop over a cell's contents may keep only the address just past them.
                for address in [word, word.wrapping_sub(1)] {
                    if let Some(cell) = self.cell_containing(address as usize) {
                        marker.visit(cell.address() as u64);
                    }
                }
            }
        });
    }
}
