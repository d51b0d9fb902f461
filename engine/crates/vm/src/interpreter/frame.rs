//! An interpreted frame: a header, then the registers.

use tickscope_bytecode::Register;

use crate::ic::InlineCaches;
use crate::{Frame, Function, FunctionInfo, Value, Vm};

#[repr(C)]
pub struct InterpretedFrame {
    pub frame: Frame,
    /// Where the interpreted caller goes on. Null if the caller is native code.
    pub return_pc: *const u8,
    pub new_target: Option<Function>,
    /// The object that is being constructed, or the coroutine. Garbage in other frames.
    pub subject: Value,
}

/// A frame that is on the VM stack. It must not be used once that has been popped.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct FrameRef(*mut InterpretedFrame);

macro_rules! frame_fields {
    ($($field:ident, $setter:ident: $type:ty = $($path:ident).+;)*) => {$(
        #[inline(always)]
        pub fn $field(self) -> $type {
            // SAFETY: the frame is on the stack, and `push` wrote its header.
            unsafe { (*self.0).$($path).+ }
        }

        #[inline(always)]
        pub(crate) fn $setter(self, value: $type) {
            // SAFETY: as for the getter.
            unsafe { (*self.0).$($path).+ = value }
        }
    )*};
}

impl FrameRef {
    frame_fields! {
        pc, set_pc: *const u8 = frame.pc;
        callee, set_callee: Function = frame.callee;
        info, set_info: FunctionInfo = frame.info;
        return_pc, set_return_pc: *const u8 = return_pc;
        new_target, set_new_target: Option<Function> = new_target;
        subject, set_subject: Value = subject;
    }

    /// The innermost frame, which must be an interpreted one.
    #[inline(always)]
    pub(super) fn top(vm: &Vm) -> Self {
        Self(vm.top_frame() as *mut InterpretedFrame)
    }

    /// Pushes a frame for a compiled function, at its first instruction. Fails if the stack is full.
    #[inline(always)]
    pub(crate) fn push(
        vm: &mut Vm,
        caller: *const Frame,
        callee: Function,
        this: Value,
        arguments: &[Value],
    ) -> Option<Self> {
        let (info, start) = (callee.info(), vm.stack.free);
        let end = start + info.frame_size() as usize;
        // Surplus arguments are written too, which spares a comparison for each.
        if end + 8 * arguments.len() > vm.stack.limit {
            return None;
        }
        let (parameters, pc) = (info.parameter_count() as usize, info.first_instruction());
        let frame = Self(start as *mut InterpretedFrame);
        // SAFETY: the stack has room, as checked. Volatile writes keep these short loops from
        // becoming calls or vector code.
        unsafe {
            (*frame.0).frame.caller = caller;
            frame.registers().write(this);
            for (index, &argument) in arguments.iter().enumerate() {
                frame.registers().add(1 + index).write_volatile(argument);
            }
            let mut index = arguments.len();
            while index < parameters {
                index += 1;
                frame
                    .registers()
                    .add(index)
                    .write_volatile(Value::UNDEFINED);
            }
        }
        frame.set_pc(pc);
        frame.set_callee(callee);
        frame.set_info(info);
        frame.set_new_target(None);
        vm.stack.free = end;
        vm.set_top_frame(frame.0.cast());
        Some(frame)
    }

    /// Pops the innermost frame. The result is its caller, if that is interpreted.
    #[inline(always)]
    pub(crate) fn pop(self, vm: &mut Vm) -> Self {
        // SAFETY: the frame is on the stack.
        let caller = unsafe { (*self.0).frame.caller };
        vm.stack.free = self.0 as usize;
        vm.set_top_frame(caller);
        Self(caller as *mut InterpretedFrame)
    }

    #[inline(always)]
    pub(super) fn as_frame(self) -> *const Frame {
        self.0.cast()
    }

    #[inline(always)]
    pub(super) fn caches(self) -> InlineCaches {
        // SAFETY: only compiled functions have interpreted frames.
        unsafe { self.info().caches().unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn registers(self) -> *mut Value {
        self.0.wrapping_add(1).cast()
    }

    #[inline(always)]
    pub(crate) fn get(self, register: Register) -> Value {
        // SAFETY: bytecode names only its own registers, and writes each before it reads it.
        unsafe { *self.registers().add(register.index()) }
    }

    #[inline(always)]
    pub(crate) fn set(self, register: Register, value: Value) {
        // SAFETY: bytecode names only its own registers.
        unsafe { *self.registers().add(register.index()) = value }
    }

    /// The registers must not be written while the slice is in use.
    #[inline(always)]
    pub(super) fn list<'a>(self, first: Register, count: u32) -> &'a [Value] {
        // SAFETY: as for `get`.
        unsafe { std::slice::from_raw_parts(self.registers().add(first.index()), count as usize) }
    }

    /// A coroutine's registers are copied to the heap, where garbage must not go.
    pub(super) fn clear_locals(self) {
        let info = self.info();
        for register in 1 + info.parameter_count()..info.register_count() as u32 {
            self.set(Register(register), Value::UNDEFINED);
        }
    }

    /// Every register. Those that are dead hold garbage.
    pub fn register_words<'a>(self) -> &'a [u64] {
        // SAFETY: the frame has this many.
        unsafe { std::slice::from_raw_parts(self.registers().cast(), self.info().register_count()) }
    }

    /// Hides the frame, and its handlers, while optimised code runs the rest of its function.
    pub fn hand_over(self) {
        self.set_pc(std::ptr::null());
    }

    /// What the function's caller gets when it returns `value`.
    #[inline(always)]
    pub(super) fn result(self, value: Value) -> Value {
        if self.new_target().is_some() && !value.is_object() {
            self.subject()
        } else {
            value
        }
    }
}
