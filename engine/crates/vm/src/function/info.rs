//! What all closures of one function share.

use tickscope_bytecode::{ArgumentsMode, CaptureSource, FunctionHeader, FunctionId, FunctionKind};

use super::foreign::{EntryPoint, NativeLink};
use super::native::native_entry;
use crate::heap::{Bytes, ValueArray};
use crate::ic::InlineCaches;
use crate::interpreter::interpreter_entry;
use crate::{
    Function, Intrinsic, JsResult, JsString, Native, Realm, Script, Shape, Value, Vm, heap_struct,
    word_enum,
};

/// How every function is called: `(vm, callee, this, arguments, count, new_target)`. The callee
/// copies the arguments that it needs. For `new` on a JavaScript base constructor, the caller
/// allocates `this`, and uses it unless the result is an object.
pub type Entry = unsafe extern "C-unwind" fn(
    &mut Vm,
    Function,
    Value,
    *const Value,
    usize,
    Option<Function>,
) -> JsResult;

/// Whether the interpreter may push a frame itself, in place of calling the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CallMode {
    Direct,
    /// A class constructor.
    DirectForNew,
    ThroughEntry,
}

word_enum!(CallMode);
word_enum!(FunctionKind);
word_enum!(ArgumentsMode);

heap_struct! {
    pub struct FunctionInfo {
        pub call_mode: CallMode,
        /// The bytes of an interpreted frame.
        pub frame_size: u32,
        pub parameter_count: u32,
        /// What calls and loops may spend before the optimiser hears of the function.
        pub budget: i32,
        /// With hints filled in. Present once compiled, as are the caches and constants.
        pub bytecode: Option<Bytes>,
        pub caches: Option<InlineCaches>,
        /// A closure's constant is its `FunctionInfo`. Some are holes until they are first used.
        pub constants: Option<ValueArray>,
        pub realm: Realm,
        pub entry_point: EntryPoint,
        pub(super) native_link: NativeLink,
        pub kind: FunctionKind,
        pub is_constructor: bool,
        pub strict: bool,
        pub has_handlers: bool,
        pub arguments_mode: ArgumentsMode,
        /// For each table: its first value, its length, and its targets; after where each starts.
        pub(crate) jump_tables: Option<Bytes>,
        /// Where a closure takes each capture from: a register, or the complement of a capture.
        pub(crate) capture_sources: Option<Bytes>,
        pub name: JsString,
        /// For profiles and stack traces: `Array.prototype.push`, or an inferred name.
        pub display_name: JsString,
        pub length: u32,
        /// What its optimised code refers to.
        pub code_constants: Option<crate::List>,
        pub script: Option<Script>,
        id_in_script: u32,
        /// The bytes of its script that it spans.
        pub start: u32,
        pub end: u32,
        /// Never reused within a VM.
        pub serial: u32,
    }
}

impl FunctionInfo {
    fn blank(vm: &mut Vm, realm: Realm, name: JsString, entry: Entry) -> Self {
        let serial = vm.roots.function_count();
        vm.roots.set_function_count(serial.wrapping_add(1));
        let fields = FunctionInfoFields {
            call_mode: CallMode::ThroughEntry,
            frame_size: 0,
            parameter_count: 0,
            budget: 0,
            has_handlers: false,
            bytecode: None,
            caches: None,
            constants: None,
            realm,
            entry_point: EntryPoint(entry),
            native_link: NativeLink::None,
            kind: FunctionKind::Method,
            is_constructor: false,
            strict: true,
            arguments_mode: ArgumentsMode::Unused,
            jump_tables: None,
            capture_sources: None,
            name,
            display_name: name,
            length: 0,
            code_constants: None,
            script: None,
            id_in_script: 0,
            start: 0,
            end: 0,
            serial,
        };
        Self::create(&mut vm.heap, fields)
    }

    pub(super) fn for_native(
        vm: &mut Vm,
        realm: Realm,
        native: &'static Native,
        name: JsString,
        display_name: JsString,
    ) -> Self {
        let info = Self::blank(vm, realm, name, native_entry);
        info.set_native_link(NativeLink::Linked(native));
        info.set_display_name(display_name);
        info.set_length(native.length.into());
        info.set_is_constructor(native.is_constructor());
        vm.report_code(info);
        info
    }

    pub fn for_script(
        vm: &mut Vm,
        script: Script,
        header: &FunctionHeader,
        captures: &[CaptureSource],
    ) -> Self {
        let name = vm.intern_units((&header.name).into());
        let info = Self::blank(vm, script.realm(), name, interpreter_entry);
        if let Some(inferred) = &header.inferred_name {
            info.set_display_name(vm.intern_units(inferred.into()));
        }
        info.set_kind(header.kind);
        info.set_is_constructor(header.kind == FunctionKind::Normal || info.is_class_constructor());
        info.set_strict(header.strict);
        info.set_length(header.length);
        info.set_script(Some(script));
        info.set_id_in_script(header.id.0);
        info.set_start(header.start);
        info.set_end(header.end);
        if !captures.is_empty() {
            let encode = |source: &CaptureSource| match source {
                CaptureSource::Register(register) => register.0,
                CaptureSource::Capture(capture) => !capture.0,
            };
            let sources: Vec<u32> = captures.iter().map(encode).collect();
            info.set_capture_sources(Some(Bytes::from_u32s(&mut vm.heap, &sources)));
        }
        info
    }

    pub fn id(self) -> FunctionId {
        FunctionId(self.id_in_script())
    }

    #[inline(always)]
    pub fn entry(self) -> Entry {
        self.entry_point().0
    }

    pub fn set_entry(self, entry: Entry) {
        self.set_entry_point(EntryPoint(entry));
    }

    #[inline(always)]
    pub fn is_class_constructor(self) -> bool {
        matches!(
            self.kind(),
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor
        )
    }

    /// Whether whoever constructs it must allocate `this`.
    #[inline(always)]
    pub fn is_base_constructor(self) -> bool {
        matches!(
            self.kind(),
            FunctionKind::Normal | FunctionKind::BaseConstructor
        )
    }

    #[inline(always)]
    pub fn is_coroutine(self) -> bool {
        matches!(
            self.kind(),
            FunctionKind::Generator | FunctionKind::Async | FunctionKind::AsyncGenerator
        )
    }

    #[inline(always)]
    pub fn closure_shape(self) -> Shape {
        match self.kind() {
            FunctionKind::Generator => self.realm().shape(Intrinsic::GeneratorFunctionShape),
            FunctionKind::Async => self.realm().shape(Intrinsic::AsyncFunctionShape),
            FunctionKind::AsyncGenerator => {
                self.realm().shape(Intrinsic::AsyncGeneratorFunctionShape)
            }
            _ => self.realm().function_shape(),
        }
    }

    /// The offset of `pc`, if that lies in its bytecode.
    #[inline]
    pub fn offset_of(self, pc: *const u8) -> Option<u32> {
        let bytecode = self.bytecode()?;
        let offset = (pc as usize).wrapping_sub(bytecode.data() as usize);
        (offset < bytecode.len()).then_some(offset as u32)
    }
}
