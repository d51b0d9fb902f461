//! Going on in the interpreter with a call that optimised code has given up.

use tickscope_bytecode::{Register, decode};

use super::FrameRef;
use super::entry::run;
use crate::{Function, JsResult, Value, Vm};

pub struct RebuiltFrame {
    pub callee: Function,
    pub new_target: Option<Function>,
    pub subject: Value,
    /// Those that are live.
    pub registers: Vec<(Register, Value)>,
    /// The instruction to run; in a caller, the one that is calling.
    pub offset: u32,
}

/// Pushes the frames, outermost first, and runs until that one returns.
pub fn run_rebuilt(vm: &mut Vm, frames: &[RebuiltFrame], accumulator: Value) -> JsResult {
    let (top, free) = (vm.top_frame(), vm.stack.free);
    let mut return_pc = std::ptr::null();
    for rebuilt in frames {
        let Some(frame) = FrameRef::push(vm, vm.top_frame(), rebuilt.callee, Value::UNDEFINED, &[])
        else {
            vm.set_top_frame(top);
            vm.stack.free = free;
            return Err(vm.stack_overflow());
        };
        let info = frame.info();
        if info.is_coroutine() {
            frame.clear_locals();
        }
        rebuilt
            .registers
            .iter()
            .for_each(|&(register, value)| frame.set(register, value));
        frame.set_return_pc(return_pc);
        frame.set_new_target(rebuilt.new_target);
        frame.set_subject(rebuilt.subject);
        frame.set_pc(
            info.first_instruction()
                .wrapping_add(rebuilt.offset as usize),
        );
        let decoded = info
            .bytecode()
            .and_then(|bytecode| decode(bytecode.as_slice(), rebuilt.offset));
        return_pc = info
            .first_instruction()
            .wrapping_add(decoded.expect("an exit is at an instruction").end as usize);
    }
    run(vm, Ok(accumulator))
}
