//! What lowered code calls on its own account. Each takes two words, which it may ignore.

use tickscope_vm::heap::Word;
use tickscope_vm::{Value, Vm};

/// # Safety
/// Its words must be what its comment says.
pub(crate) type Routine = unsafe extern "C-unwind" fn(&mut Vm, u64, u64) -> u64;

/// # Safety
/// The word must be a value.
unsafe fn value(word: u64) -> Value {
    // SAFETY: the caller's promise.
    unsafe { Value::from_word(word) }
}

/// Called through the stub that preserves every register.
pub(crate) mod rare {
    use tickscope_vm::convert::wrap_to_int32;
    use tickscope_vm::{CellKind, Vm};

    use super::value;

    /// Gives zero if the function must not go on.
    pub(crate) extern "C-unwind" fn check_entry(vm: &mut Vm, _: u64, _: u64) -> u64 {
        vm.check_stack()
            .and_then(|()| vm.serve_poll())
            .is_ok()
            .into()
    }

    /// As `check_entry`.
    pub(crate) extern "C-unwind" fn poll(vm: &mut Vm, _: u64, _: u64) -> u64 {
        vm.poll().is_ok().into()
    }

    /// Takes a size. The code writes the header.
    pub(crate) extern "C-unwind" fn allocate(vm: &mut Vm, size: u64, _: u64) -> u64 {
        vm.heap.allocate(CellKind::Bytes, size as usize).address() as u64
    }

    /// Takes a cell, and the word that was stored in it.
    pub(crate) unsafe extern "C-unwind" fn write_barrier(
        _: &mut Vm,
        owner: u64,
        stored: u64,
    ) -> u64 {
        // SAFETY: a cell's address is a value.
        unsafe { value(owner) }
            .as_cell()
            .inspect(|owner| owner.write_barrier(stored));
        0
    }

    /// Takes a string.
    pub(crate) unsafe extern "C-unwind" fn flatten(vm: &mut Vm, string: u64, _: u64) -> u64 {
        // SAFETY: a string is a value.
        unsafe { value(string) }
            .as_string()
            .map_or(0, |string| string.units(vm).len() as u64)
    }

    /// Takes the bits of a float.
    pub(crate) extern "C-unwind" fn wrap_huge(_: &mut Vm, bits: u64, _: u64) -> u64 {
        wrap_to_int32(f64::from_bits(bits)) as u64
    }
}

/// Called as any function is.
pub(crate) mod leaves {
    use tickscope_vm::Vm;

    use super::value;

    /// Takes two values.
    pub(crate) unsafe extern "C-unwind" fn strictly_equal(
        vm: &mut Vm,
        left: u64,
        right: u64,
    ) -> u64 {
        // SAFETY: they are values.
        unsafe { value(left).strictly_equals(vm, value(right)) }.into()
    }

    /// Takes and gives the bits of floats.
    pub(crate) extern "C-unwind" fn remainder(_: &mut Vm, left: u64, right: u64) -> u64 {
        tickscope_vm::remainder(f64::from_bits(left), f64::from_bits(right)).to_bits()
    }

    /// As `remainder`.
    pub(crate) extern "C-unwind" fn power(_: &mut Vm, base: u64, exponent: u64) -> u64 {
        tickscope_vm::exponentiate(f64::from_bits(base), f64::from_bits(exponent)).to_bits()
    }
}
