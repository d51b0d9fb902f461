//! Entering the interpreter from native code, and unwinding to a handler.

use tickscope_bytecode::Register;

use super::FrameRef;
use super::machine::PAUSED;
use crate::{
    CallMode, Coroutine, CoroutineState, Function, JsResult, Resumption, Thrown, Value, Vm,
    create_arguments,
};

/// The [`Entry`](crate::Entry) of a function that has no optimised code.
///
/// # Safety
/// `callee` must be a JavaScript function, and `arguments` must point at `count` values.
pub unsafe extern "C-unwind" fn interpreter_entry(
    vm: &mut Vm,
    callee: Function,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Option<Function>,
) -> JsResult {
    // SAFETY: the caller's promise.
    let arguments = unsafe { std::slice::from_raw_parts(arguments, count) };
    let info = callee.info();
    vm.check_stack()?;
    info.ensure_compiled(vm)?;
    if info.spend_on_call().is_none() && vm.function_is_hot(callee) {
        return callee.enter(vm, this, arguments, new_target);
    }
    let is_plain = info.call_mode() == CallMode::Direct;
    if !is_plain && info.is_class_constructor() && new_target.is_none() {
        return Err(vm.called_without_new(callee));
    }
    let parameters = &arguments[..count.min(info.parameter_count() as usize)];
    let frame = push_entry_frame(vm, callee, this, parameters)?;
    frame.set_new_target(new_target);
    frame.set_subject(this);
    let mut accumulator = Value::UNDEFINED;
    if !is_plain {
        accumulator = create_arguments(vm, callee, arguments);
        if info.is_coroutine() {
            frame.clear_locals();
        }
    }
    let start = vm.poll().map(|()| accumulator);
    run(vm, start)
}

impl Vm {
    #[cold]
    pub fn called_without_new(&mut self, class: Function) -> Thrown {
        let info = class.info();
        self.enter_realm(info.realm(), |vm| {
            vm.type_error(format!(
                "Class constructor {} cannot be invoked without 'new'",
                info.name()
            ))
        })
    }
}

#[inline(always)]
fn push_entry_frame(
    vm: &mut Vm,
    callee: Function,
    this: Value,
    arguments: &[Value],
) -> JsResult<FrameRef> {
    let frame = FrameRef::push(vm, vm.top_frame(), callee, this, arguments)
        .ok_or_else(|| vm.stack_overflow())?;
    frame.set_return_pc(std::ptr::null());
    Ok(frame)
}

/// Goes on with a suspended coroutine.
pub(crate) fn resume(vm: &mut Vm, coroutine: Coroutine, how: Resumption, value: Value) -> JsResult {
    let state = coroutine.state();
    coroutine.set_state(CoroutineState::Running);
    vm.check_stack()?;
    let (callee, saved) = (coroutine.function(), coroutine.registers());
    if how == Resumption::Next
        && state != CoroutineState::Delegating
        && let Some(outcome) = vm.resume_optimized(coroutine, value)
    {
        return outcome;
    }
    let frame = push_entry_frame(vm, callee, Value::UNDEFINED, &[])?;
    frame.set_subject(coroutine.into());
    for (index, value) in (0..).zip(saved.as_slice()) {
        frame.set(Register(index), value.unwrap_or(Value::UNDEFINED));
    }
    let mut offset = coroutine.resume_offset();
    let mut start = Ok(value);
    match how {
        _ if state == CoroutineState::Delegating => {
            frame.set(Register(coroutine.resume_operand()), Value::smi(how as i32))
        }
        Resumption::Next => {}
        Resumption::Return => offset = coroutine.resume_operand(),
        Resumption::Throw => {
            // The last byte of the instruction that suspended it.
            offset -= 1;
            start = Err(vm.throw(value));
        }
    }
    frame.set_pc(frame.pc().wrapping_add(offset as usize));
    run(vm, start)
}

/// Runs from the innermost frame's `pc`, with this accumulator or exception, until the innermost
/// frame that native code pushed is popped.
#[inline(always)]
pub(super) fn run(vm: &mut Vm, mut start: JsResult) -> JsResult {
    loop {
        let accumulator = match start {
            Ok(value) => value,
            Err(thrown) => unwind(vm, thrown)?,
        };
        let frame = FrameRef::top(vm);
        // SAFETY: the frame is at an instruction, and this is its step.
        let outcome = unsafe {
            vm.steps[usize::from(*frame.pc())](vm, frame.pc(), frame, accumulator, frame.caches())
        };
        start = match outcome {
            Ok(PAUSED) => Ok(vm.stack.accumulator),
            Ok(result) => {
                FrameRef::top(vm).pop(vm);
                return Ok(result);
            }
            Err(thrown) => Err(thrown),
        };
    }
}

/// Pops frames until one has a handler, moves that frame to it, and gives the exception.
#[cold]
#[inline(never)]
fn unwind(vm: &mut Vm, thrown: Thrown) -> JsResult {
    loop {
        let frame = FrameRef::top(vm);
        let info = frame.info();
        if info.has_handlers()
            && vm.termination.is_none()
            && let Some(offset) = info.offset_of(frame.pc())
            && let Some(handler) = info.template(vm).handler_at(offset)
        {
            frame.set_pc(
                info.first_instruction()
                    .wrapping_add(handler.target as usize),
            );
            return vm.catch(thrown);
        }
        let is_entry = frame.return_pc().is_null();
        frame.pop(vm);
        if is_entry {
            return Err(thrown);
        }
    }
}
