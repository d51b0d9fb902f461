//! The interpreter's state, and how it gets from one instruction to the next.
//!
//! Each opcode is a function that takes the state in registers. In an optimised build it ends by
//! calling the next one, which the compiler turns into a jump; that is sure to work only in a
//! function that has nothing on the stack, so every slow path is a call of its own. In other
//! builds each function returns to the loop in `entry`.

use tickscope_bytecode::operand::{Operand, OperandKind};
use tickscope_bytecode::{ConstantIndex, Opcode, Register, SlotIndex};

use super::FrameRef;
use crate::ic::{Hint, InlineCaches, Site};
use crate::{JsResult, Value, Vm};

/// Runs the instruction at the address, and perhaps those after it.
pub(crate) type Step =
    unsafe extern "C-unwind" fn(&mut Vm, *const u8, FrameRef, Value, InlineCaches) -> JsResult;

/// A step's result when the innermost frame should go on from its `pc`, with the accumulator that
/// the stack has saved.
pub(super) const PAUSED: Value = Value::UNINITIALIZED;

/// Every method that takes it must be inlined, so that it stays in registers.
pub(super) struct Machine<'a> {
    pub(super) vm: &'a mut Vm,
    /// The opcode of the running instruction.
    pub(super) pc: *const u8,
    /// The instruction to run next.
    pub(super) next: *const u8,
    pub(super) frame: FrameRef,
    pub(super) acc: Value,
    pub(super) caches: InlineCaches,
}

/// # Safety
/// An operand of this kind and width must lie at `address`.
#[inline(always)]
pub(super) unsafe fn read_operand<T: Operand, const SIZE: usize, const SIGNED: bool>(
    address: *const u8,
) -> T {
    // SAFETY: the caller's promise.
    T::from_raw(unsafe {
        match (SIZE, SIGNED) {
            (1, false) => (*address).into(),
            (1, true) => (*address.cast::<i8>()).into(),
            (2, false) => u16::from_le(address.cast::<u16>().read_unaligned()).into(),
            (2, true) => i16::from_le(address.cast::<i16>().read_unaligned()).into(),
            _ => i32::from_le(address.cast::<i32>().read_unaligned()),
        }
    })
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn dispatch(self) -> JsResult {
        if !cfg!(tail_calls) {
            return self.pause();
        }
        self.frame.set_pc(self.next);
        let step = self.vm.steps[usize::from(self.peek(0))];
        // SAFETY: `next` is an instruction of the frame's function, and this is its step.
        unsafe { step(self.vm, self.next, self.frame, self.acc, self.caches) }
    }

    /// Goes on by way of the loop in `entry`.
    #[inline(always)]
    pub(super) fn pause(self) -> JsResult {
        self.frame.set_pc(self.next);
        self.vm.stack.accumulator = self.acc;
        Ok(PAUSED)
    }

    #[inline(always)]
    fn peek(&self, offset: usize) -> u8 {
        // SAFETY: control never runs off the end of the bytecode, and callers read an operand only
        // after seeing its opcode.
        unsafe { *self.next.add(offset) }
    }

    /// Sets the accumulator, and also runs a `Star` that follows.
    #[inline(always)]
    pub(super) fn produce(&mut self, value: Value) {
        self.acc = value;
        if self.peek(0) == Opcode::Star as u8 {
            self.set(Register(self.peek(1).into()), value);
            self.next = self.next.wrapping_add(2);
        }
    }

    /// Sets the accumulator, and also runs a `JumpIfTrue` or `JumpIfFalse` that follows.
    #[inline(always)]
    pub(super) fn decide(&mut self, result: bool) {
        const LENGTH: usize = Opcode::JumpIfTrue.length(false);
        const SIZE: usize = OperandKind::Jump.size(false);
        const _: () = assert!(Opcode::JumpIfFalse as u8 == Opcode::JumpIfTrue as u8 + 1);
        self.acc = result.into();
        let jumps_unless = self.peek(0).wrapping_sub(Opcode::JumpIfTrue as u8);
        if jumps_unless > 1 {
            std::hint::cold_path();
        } else if jumps_unless == u8::from(result) {
            self.next = self.next.wrapping_add(LENGTH);
        } else {
            // SAFETY: it is the operand of the jump that was just seen.
            let offset: i32 = unsafe { read_operand::<_, SIZE, true>(self.next.add(1)) };
            self.next = self.next.wrapping_offset(offset as isize);
        }
    }

    #[inline(always)]
    pub(super) fn jump(&mut self, offset: i32) {
        // A branch is predicted, where a conditional move would make the next instruction wait.
        // SAFETY: it does nothing.
        unsafe { std::arch::asm!("", options(nomem, nostack, preserves_flags)) };
        self.next = self.pc.wrapping_offset(offset as isize);
    }

    #[inline(always)]
    pub(super) fn get(&self, register: Register) -> Value {
        self.frame.get(register)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, register: Register, value: Value) {
        self.frame.set(register, value);
    }

    #[inline(always)]
    pub(super) fn site(&self, slot: SlotIndex) -> Site {
        // SAFETY: bytecode names only its own slots.
        unsafe { self.caches.site_unchecked(slot.index()) }
    }

    #[inline(always)]
    pub(super) fn constant(&self, index: ConstantIndex) -> Value {
        // SAFETY: bytecode names only its own constants, and loads none that is a hole.
        unsafe {
            self.frame
                .info()
                .constants()
                .unwrap_unchecked()
                .get_unchecked(index.index())
        }
    }

    /// The feedback byte of the running instruction. Use it before `next` changes.
    #[inline(always)]
    pub(super) fn hint(&self) -> &std::cell::Cell<u8> {
        // SAFETY: a hint is the last operand, in the function's own copy of the bytecode.
        unsafe { &*self.next.sub(1).cast() }
    }

    #[inline(always)]
    pub(super) fn note(&self, hint: Hint) {
        self.hint().set(self.hint().get() | hint.bits());
    }
}
