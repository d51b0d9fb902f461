//! The chain of frames that every running function is on, and the stack that interpreted frames
//! live in.

use std::sync::atomic::Ordering;

use crate::heap::{Mapping, ValueArray};
use crate::{Function, FunctionInfo, IntoKey, Intrinsic, Realm, Script, Value, Vm, name};

/// What every tier pushes. Native and optimised functions keep it on the native stack.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    /// Null in the outermost frame.
    pub caller: *const Frame,
    /// The running instruction; for a native function, its `info`; for optimised code, a
    /// [`CodeSite`](crate::CodeSite). Null in a frame that only
    /// selects a realm.
    pub pc: *const u8,
    pub callee: Function,
    pub info: FunctionInfo,
}

impl Frame {
    /// Whether it is a detail of some function of the host that the program called. Stack traces
    /// and samples leave it out, so that they show such a call as one frame, like a built-in.
    pub fn is_inside_host(&self) -> bool {
        /// More natives in a row than the host ever has between two of its own frames.
        const REACH: usize = 4;
        // SAFETY: each frame's caller outlives it.
        let outwards = std::iter::successors(Some(self), |frame| unsafe { frame.caller.as_ref() });
        let mut callers = outwards
            .skip(1)
            .take(REACH)
            .filter_map(|frame| frame.info.script());
        self.info.script().is_none_or(Script::is_host)
            && callers.next().is_some_and(Script::is_host)
    }
}

/// Interpreted frames, one after another.
#[repr(C)]
pub(crate) struct VmStack {
    /// Where the next frame goes.
    pub(crate) free: usize,
    pub(crate) limit: usize,
    /// Of the innermost frame, while the interpreter is between steps.
    pub(crate) accumulator: Value,
    mapping: Mapping,
}

impl VmStack {
    const SIZE: usize = 4 << 20;

    pub(crate) fn new() -> std::io::Result<Self> {
        let mapping = Mapping::new(Self::SIZE)?;
        Ok(Self {
            free: mapping.start(),
            limit: mapping.start() + Self::SIZE,
            accumulator: Value::UNDEFINED,
            mapping,
        })
    }

    /// Everything in the frames, including registers that hold garbage.
    pub(crate) fn words(&self) -> &[u64] {
        let start = self.mapping.start();
        // SAFETY: the range is part of the mapping, and nothing runs while the borrow lasts.
        unsafe { std::slice::from_raw_parts(start as *const u64, (self.free - start) / 8) }
    }
}

/// A function that is, or was, running.
#[derive(Clone, Copy)]
pub struct StackFrame {
    pub info: FunctionInfo,
    /// Within the instruction that it is at. Zero for a native function.
    pub offset: u32,
}

impl StackFrame {
    /// The byte of its script that it is at.
    pub fn source_position(self, vm: &mut Vm) -> Option<u32> {
        let template = self.info.script()?.data(vm).template(self.info.id()).ok()?;
        Some(
            template
                .source_position(self.offset)
                .unwrap_or(self.info.start()),
        )
    }

    /// The frames that [`Vm::capture_stack`] saved.
    pub fn captured(frames: ValueArray) -> impl Iterator<Item = Self> {
        (0..).map_while(move |index| {
            Some(Self {
                info: frames.get(2 * index)?.cast()?,
                offset: frames.get(2 * index + 1)?.as_smi()? as u32,
            })
        })
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn top_frame(&self) -> *const Frame {
        self.shared.top_frame.load(Ordering::Relaxed) as *const Frame
    }

    #[inline(always)]
    pub(crate) fn set_top_frame(&mut self, frame: *const Frame) {
        self.shared
            .top_frame
            .store(frame as usize, Ordering::Release);
    }

    /// The innermost frame.
    #[inline(always)]
    pub fn frame(&self) -> Frame {
        // SAFETY: there is always a base frame, and a frame is unlinked before it goes away.
        unsafe { *self.top_frame() }
    }

    /// The realm of the running function.
    #[inline(always)]
    pub fn realm(&self) -> Realm {
        self.only_realm.unwrap_or_else(|| self.frame().info.realm())
    }

    /// Runs `action` with a frame for `callee` on the chain.
    #[inline(always)]
    pub(crate) fn with_frame<T>(
        &mut self,
        callee: Function,
        pc: *const u8,
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let caller = self.top_frame();
        let frame = Frame {
            caller,
            pc,
            callee,
            info: callee.info(),
        };
        self.set_top_frame(&raw const frame);
        let result = action(self);
        self.set_top_frame(caller);
        // The sampler must not find the frame's memory reused before it is unlinked.
        std::sync::atomic::compiler_fence(Ordering::SeqCst);
        result
    }

    pub fn enter_realm<T>(&mut self, realm: Realm, action: impl FnOnce(&mut Self) -> T) -> T {
        self.with_frame(
            realm.function(Intrinsic::FunctionPrototype),
            std::ptr::null(),
            action,
        )
    }

    /// Puts the frame that selects the main realm at the bottom of the stack.
    pub(crate) fn push_base_frame(&mut self, realm: Realm) {
        let callee = realm.function(Intrinsic::FunctionPrototype);
        let frame = self.stack.free as *mut Frame;
        self.stack.free += size_of::<Frame>();
        let contents = Frame {
            caller: std::ptr::null(),
            pc: std::ptr::null(),
            callee,
            info: callee.info(),
        };
        // SAFETY: the stack is empty, so this is within it.
        unsafe { frame.write(contents) };
        self.set_top_frame(frame);
        self.only_realm = (!self.roots.has_other_realms()).then_some(realm);
    }

    /// The physical frames, innermost first. They must not be kept while the caller returns.
    pub(crate) fn frames(&self) -> impl Iterator<Item = Frame> + use<> {
        // SAFETY: each frame's caller outlives it.
        std::iter::successors(Some(self.frame()), |frame| unsafe {
            frame.caller.as_ref().copied()
        })
        .filter(|frame| !frame.pc.is_null())
    }

    /// The running functions, innermost first.
    pub fn stack_frames(&self) -> impl Iterator<Item = StackFrame> + use<> {
        self.frames().flat_map(|frame| frame.functions())
    }

    /// Saves as many frames as `Error.stackTraceLimit` says, for [`StackFrame::captured`].
    pub fn capture_stack(&mut self, skip_through: Option<Function>) -> ValueArray {
        let key = name!("stackTraceLimit").into_key(self);
        let constructor = self
            .realm()
            .value(Intrinsic::Error)
            .and_then(Value::as_object);
        let property = constructor.and_then(|error| error.ordinary_own_property(self, key));
        let limit = property
            .and_then(|property| property.value.as_number())
            .unwrap_or(0.0);
        let mut functions = self.frames().flat_map(|frame| {
            let is_shown = !frame.is_inside_host();
            frame.functions().map(move |function| (function, is_shown))
        });
        if let Some(last_skipped) = skip_through {
            functions.find(|(function, _)| function.info == last_skipped.info());
        }
        let values: Vec<Value> = functions
            .filter(|&(_, is_shown)| is_shown)
            .take(limit as usize)
            .flat_map(|(function, _)| [function.info.into(), function.offset.into()])
            .collect();
        ValueArray::from_values(&mut self.heap, &values)
    }
}
