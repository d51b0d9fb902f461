//! Functions: closures, native functions and bound functions.

mod arguments;
mod call;
mod compile;
mod foreign;
mod info;
mod native;
mod regexp_frame;

pub use arguments::create_arguments;
pub(crate) use call::BOUND;
pub use foreign::EntryPoint;
pub use info::{CallMode, Entry, FunctionInfo};
pub use native::{Args, Native, NativeFn, StepFn};
pub(crate) use regexp_frame::REGEXP_FRAME;

use tickscope_bytecode::FunctionKind;

use crate::heap::{CellKind, HeapType, Reference};
use crate::{
    Attributes, IntoKey, Intrinsic, JsString, Key, Object, Shape, Value, Vm, handle_type,
    heap_struct, name,
};

heap_struct! {
    /// A variable that closures share.
    pub struct Cell {
        pub value: Value,
    }
}

impl Cell {
    /// Header flag: once it holds anything but undefined or the uninitialised marker, that stays.
    pub const CONSTANT: u8 = 1;
    pub const SIZE: usize = 8 * Self::WORDS;

    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value, constant: bool) -> Self {
        let cell = Self::create(&mut vm.heap, CellFields { value });
        cell.0.set_flags(constant.into());
        cell
    }

    pub fn is_constant(self) -> bool {
        self.0.flags() & Self::CONSTANT != 0
    }
}

handle_type! {
    /// Anything callable. After an object's words come its [`FunctionInfo`], the shape of the
    /// objects that it constructs, and its captures.
    pub struct Function(Object): CellKind::CallableProxy | CellKind::Function
}

impl std::ops::Deref for Function {
    type Target = Object;

    #[inline(always)]
    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Function {
    pub const INFO_WORD: usize = Object::BASE_WORDS;
    pub const INSTANCE_SHAPE_WORD: usize = Self::INFO_WORD + 1;
    pub const CAPTURES_WORD: usize = Self::INFO_WORD + 2;
    /// A JavaScript constructor's `prototype` is its third property, and can never be deleted.
    pub const PROTOTYPE_SLOT: usize = 2;

    /// A callable object of this shape. `capture` is asked for each of `count` captures.
    #[inline(always)]
    pub fn allocate(
        vm: &mut Vm,
        shape: Shape,
        info: FunctionInfo,
        count: usize,
        mut capture: impl FnMut(usize) -> Value,
    ) -> Self {
        assert!(Self::accepts(shape.kind()));
        let object = Object::allocate(vm, shape, Self::CAPTURES_WORD + count);
        object.set_flag(Object::LAZY_FUNCTION, shape.kind() == CellKind::Function);
        // SAFETY: the object is new, and has these words.
        unsafe {
            object.ptr().initialize(Self::INFO_WORD, info);
            for index in 0..count {
                object
                    .ptr()
                    .initialize(Self::CAPTURES_WORD + index, capture(index));
            }
        }
        Self(object)
    }

    /// A closure of a JavaScript function, which must expect exactly these captures.
    pub fn closure(vm: &mut Vm, info: FunctionInfo, captures: &[Value]) -> Self {
        Self::allocate(vm, info.closure_shape(), info, captures.len(), |index| {
            captures[index]
        })
    }

    #[inline(always)]
    pub fn info(self) -> FunctionInfo {
        // SAFETY: `allocate` set it.
        unsafe { self.ptr().read(Self::INFO_WORD) }
    }

    #[inline(always)]
    pub fn is_constructor(self) -> bool {
        self.info().is_constructor()
    }

    /// # Safety
    /// The function must have this many captures.
    #[inline(always)]
    pub(crate) unsafe fn capture_unchecked(self, index: usize) -> Value {
        // SAFETY: the caller's promise.
        unsafe { self.ptr().read(Self::CAPTURES_WORD + index) }
    }

    /// One of the values that it was made with.
    #[inline]
    pub fn capture(self, vm: &Vm, index: usize) -> Value {
        assert!(8 * (Self::CAPTURES_WORD + index) < vm.heap.size_of(self.ptr()));
        // SAFETY: the word is in the cell, and is a capture or zero.
        let word: Option<Value> = unsafe { self.ptr().read(Self::CAPTURES_WORD + index) };
        word.expect("the function has this capture")
    }

    /// For native closures; JavaScript functions rely on their captures never changing.
    pub fn set_capture(self, vm: &Vm, index: usize, value: Value) {
        assert!(self.info().native().is_some());
        self.capture(vm, index);
        // SAFETY: `capture` checked that the word exists.
        unsafe { self.ptr().write(Self::CAPTURES_WORD + index, value) }
    }

    /// The `prototype` of a JavaScript constructor that has been given its properties.
    #[inline(always)]
    pub fn own_prototype(self) -> Option<Value> {
        let is_ordinary = self.is_constructor() && self.info().native().is_none();
        self.slots()
            .filter(|_| is_ordinary)?
            .get(Self::PROTOTYPE_SLOT)
    }

    /// The shape that `new` last started an object with, if `prototype` is still the same.
    #[inline(always)]
    pub fn instance_shape(self) -> Option<Shape> {
        // SAFETY: every function has this word.
        let shape: Shape = unsafe { self.ptr().read::<Option<Shape>>(Self::INSTANCE_SHAPE_WORD) }?;
        let current = self.slots()?.get(Self::PROTOTYPE_SLOT)?;
        (current.to_nonzero() == shape.prototype()?.to_nonzero()).then_some(shape)
    }

    fn set_instance_shape(self, shape: Shape) {
        // SAFETY: every function has this word.
        unsafe { self.ptr().write(Self::INSTANCE_SHAPE_WORD, Some(shape)) }
    }

    /// SetFunctionName, with a prefix such as `get `.
    pub fn set_name(self, vm: &mut Vm, prefix: &str, key: Key) {
        let mut name = crate::StringBuilder::new();
        name.push_str(prefix);
        match key.as_symbol().map(crate::Symbol::description) {
            Some(None) => {}
            Some(Some(description)) if key.is_private() => name.push_string(vm, description),
            Some(Some(description)) => {
                name.push_str("[");
                name.push_string(vm, description);
                name.push_str("]");
            }
            None => match key.as_name() {
                Some(text) => name.push_string(vm, text),
                None => name.push_str(&key.to_string()),
            },
        }
        if name.units() != self.info().name().units(vm) {
            let name = JsString::new(vm, name.units());
            self.put(vm, name!("name"), name, Attributes::CONFIGURABLE);
        }
    }
}

impl Object {
    /// Whether it is a function whose `length` and `name` are still those of its info.
    #[inline]
    pub fn is_lazy_function(self) -> bool {
        self.has_flag(Self::LAZY_FUNCTION)
    }

    /// Gives a function its properties if `key` could be one of them.
    pub(crate) fn materialize_function_for(self, vm: &mut Vm, key: Key) {
        if key.is(vm, name!("prototype"))
            || key.is(vm, name!("length"))
            || key.is(vm, name!("name"))
        {
            self.materialize_function(vm);
        }
    }

    /// Most closures are only ever called, so they get their properties on demand.
    #[inline]
    pub(crate) fn materialize_function(self, vm: &mut Vm) {
        if let Some(function) = self
            .cast::<Function>()
            .filter(|_| self.has_flag(Self::LAZY_FUNCTION))
        {
            function.materialize(vm);
        }
    }
}

impl Function {
    /// Gives a function that has no properties yet its first two.
    pub fn give_length_and_name(self, vm: &mut Vm, length: Value, name: JsString) {
        assert!(self.is_lazy_function());
        self.set_flag(Object::LAZY_FUNCTION, false);
        let keys = [name!("length").into_key(vm), name!("name").into_key(vm)];
        let shape = keys.into_iter().fold(self.shape(), |shape, key| {
            shape.with_property(vm, key, Attributes::CONFIGURABLE)
        });
        self.gain_properties(vm, shape, &[length, name.into()]);
    }

    fn materialize(self, vm: &mut Vm) {
        let info = self.info();
        self.give_length_and_name(vm, info.length().into(), info.name());
        let parent = match info.kind() {
            FunctionKind::Normal => Intrinsic::ObjectPrototype,
            FunctionKind::Generator => Intrinsic::GeneratorPrototype,
            FunctionKind::AsyncGenerator => Intrinsic::AsyncGeneratorPrototype,
            _ => return,
        };
        let prototype = Object::with_prototype(vm, info.realm().object(parent));
        if info.kind() == FunctionKind::Normal {
            prototype.put(vm, name!("constructor"), self, Attributes::HIDDEN);
        }
        self.put(vm, name!("prototype"), prototype, Attributes::WRITABLE);
    }
}
