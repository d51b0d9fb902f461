//! Functions written in Rust.

use crate::heap::HeapType;
use crate::{
    Attributes, Function, FunctionInfo, IntoKey, Intrinsic, JsResult, Key, Object, Property, Realm,
    Value, Vm, WellKnown, name,
};

/// What a native function is called with.
pub struct Args<'a> {
    pub this: Value,
    pub values: &'a [Value],
    pub callee: Function,
    /// Set when it is called with `new`.
    pub new_target: Option<Function>,
}

impl Args<'_> {
    /// The argument, or undefined.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// The arguments from `index` on.
    #[inline]
    pub fn rest(&self, index: usize) -> &[Value] {
        self.values.get(index..).unwrap_or(&[])
    }

    /// `this` as a heap type, or else the TypeError for a wrong receiver.
    #[inline]
    pub fn this_as<T: HeapType>(&self, vm: &mut Vm) -> JsResult<T> {
        self.this.cast().ok_or_else(|| self.wrong_receiver(vm))
    }

    #[cold]
    pub fn wrong_receiver(&self, vm: &mut Vm) -> crate::Thrown {
        let name = self.callee.info().display_name();
        vm.type_error(format!(
            "Method {name} called on incompatible receiver {:?}",
            self.this
        ))
    }

    /// `new.target`, or else the TypeError for a call without `new`.
    #[inline]
    pub fn require_new(&self, vm: &mut Vm) -> JsResult<Function> {
        let name = self.callee.info().name();
        self.new_target
            .ok_or_else(|| vm.type_error(format!("Constructor {name} requires 'new'")))
    }

    /// GetPrototypeFromConstructor of `new.target`; without one, the default.
    #[inline]
    pub fn prototype_for(&self, vm: &mut Vm, default: Intrinsic) -> JsResult<Object> {
        match self.new_target.filter(|&target| target != self.callee) {
            Some(target) => target.prototype_for(vm, default),
            None => Ok(vm.intrinsic(default)),
        }
    }
}

pub type NativeFn = fn(&mut Vm, &Args<'_>) -> JsResult;

/// An iterator's `next` without the result object: given `this`, the value or `None` at the end.
pub type StepFn = fn(&mut Vm, Value) -> JsResult<Option<Value>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Method,
    Getter,
    Setter,
    Constructor,
}

/// The description of a native function. Each is a static that its [`Family`](crate::Family)
/// lists, so that a snapshot can refer to it by number.
pub struct Native {
    /// Its property's name, or `@@iterator` for a well-known symbol.
    pub name: &'static str,
    pub(super) length: u8,
    pub call: NativeFn,
    pub step: Option<StepFn>,
    role: Role,
    intrinsic: Option<Intrinsic>,
}

impl Native {
    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> Self {
        Self {
            name,
            length,
            call,
            step: None,
            role: Role::Method,
            intrinsic: None,
        }
    }

    pub const fn getter(name: &'static str, call: NativeFn) -> Self {
        Self {
            role: Role::Getter,
            ..Self::method(name, 0, call)
        }
    }

    pub const fn setter(name: &'static str, call: NativeFn) -> Self {
        Self {
            role: Role::Setter,
            ..Self::method(name, 1, call)
        }
    }

    pub const fn constructor(name: &'static str, length: u8, call: NativeFn) -> Self {
        Self {
            role: Role::Constructor,
            ..Self::method(name, length, call)
        }
    }

    /// The `next` method of an iterator. `for…of` and built-ins call `step` directly.
    pub const fn iterator_next(step: StepFn) -> Self {
        Self {
            step: Some(step),
            ..Self::method("next", 0, next_by_step)
        }
    }

    /// For a `next` method that takes an argument, and can also be stepped without one.
    pub const fn with_step(self, step: StepFn) -> Self {
        Self {
            step: Some(step),
            ..self
        }
    }

    /// The function is also stored in its realm.
    pub const fn kept_as(self, intrinsic: Intrinsic) -> Self {
        Self {
            intrinsic: Some(intrinsic),
            ..self
        }
    }

    pub(super) fn is_constructor(&self) -> bool {
        self.role == Role::Constructor
    }

    fn symbol(&self) -> Option<WellKnown> {
        let name = self.name.strip_prefix("@@")?;
        WellKnown::ALL
            .iter()
            .copied()
            .find(|symbol| symbol.name() == name)
    }

    fn key(&self, vm: &mut Vm) -> Key {
        match self.symbol() {
            Some(symbol) => symbol.into_key(vm),
            None => self.name.into_key(vm),
        }
    }

    pub(crate) fn new_info(&'static self, vm: &mut Vm, realm: Realm, owner: &str) -> FunctionInfo {
        let prefix = match self.role {
            Role::Getter => "get ",
            Role::Setter => "set ",
            Role::Method | Role::Constructor => "",
        };
        let (dot, name) = match self.symbol() {
            Some(symbol) => ("", format!("[Symbol.{}]", symbol.name())),
            None => (
                if owner.is_empty() || self.name.is_empty() {
                    ""
                } else {
                    "."
                },
                self.name.to_owned(),
            ),
        };
        let display_name = vm.string(&format!("{prefix}{owner}{dot}{name}"));
        let name = vm.intern_str(&format!("{prefix}{name}"));
        FunctionInfo::for_native(vm, realm, self, name, display_name)
    }

    /// A new function object. `owner` starts its name in profiles: `Array.prototype`, or empty.
    pub fn instantiate(&'static self, vm: &mut Vm, owner: &str) -> Function {
        let realm = vm.realm();
        let info = self.new_info(vm, realm, owner);
        let function = Function::closure(vm, info, &[]);
        if let Some(intrinsic) = self.intrinsic {
            realm.set(intrinsic, function);
        }
        function
    }

    /// The info that this realm's closures of it share.
    pub fn shared_info(&'static self, vm: &mut Vm) -> FunctionInfo {
        let realm = vm.realm();
        let mut known = realm.closure_infos().iter();
        known
            .find(|info| {
                info.native()
                    .is_some_and(|native| std::ptr::eq(native, self))
            })
            .unwrap_or_else(|| {
                let info = self.new_info(vm, realm, "");
                realm.closure_infos().push(&mut vm.heap, info);
                info
            })
    }

    /// A closure that reads its captures with `args.callee.capture(vm, index)`.
    pub fn closure(&'static self, vm: &mut Vm, captures: &[Value]) -> Function {
        let info = self.shared_info(vm);
        Function::closure(vm, info, captures)
    }
}

fn next_by_step(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let step = args.callee.info().native().and_then(|native| native.step);
    let value = step.expect("`iterator_next` sets both")(vm, args.this)?;
    Ok(Object::iterator_result(vm, value.unwrap_or(Value::UNDEFINED), value.is_none()).into())
}

pub(super) unsafe extern "C-unwind" fn native_entry(
    vm: &mut Vm,
    callee: Function,
    this: Value,
    arguments: *const Value,
    count: usize,
    new_target: Option<Function>,
) -> JsResult {
    vm.check_stack()?;
    let info = callee.info();
    // SAFETY: only native functions have this entry, and callers pass `count` values.
    let (native, values) = unsafe {
        (
            info.native().unwrap_unchecked(),
            std::slice::from_raw_parts(arguments, count),
        )
    };
    let args = Args {
        this,
        values,
        callee,
        new_target,
    };
    vm.with_frame(callee, info.ptr().address() as *const u8, |vm| {
        (native.call)(vm, &args)
    })
}

impl Object {
    /// Defines methods and accessors. `owner` is as for [`Native::instantiate`].
    pub fn define_natives(self, vm: &mut Vm, owner: &str, natives: &'static [Native]) {
        // Such objects are few and long-lived, so transitions would be wasted on them.
        self.become_watched(vm);
        for native in natives {
            let function = Value::from(native.instantiate(vm, owner));
            let key = native.key(vm);
            let pair = self
                .ordinary_own_property(vm, key)
                .and_then(Property::accessors);
            let (getter, setter) = pair.map_or((Value::UNDEFINED, Value::UNDEFINED), |pair| {
                (pair.getter(), pair.setter())
            });
            let property = match native.role {
                Role::Getter => Property::accessor(vm, function, setter, Attributes::CONFIGURABLE),
                Role::Setter => Property::accessor(vm, getter, function, Attributes::CONFIGURABLE),
                Role::Method | Role::Constructor => Property::data(function, Attributes::HIDDEN),
            };
            self.put_property(vm, key, property);
        }
    }

    /// Defines `Symbol.toStringTag`.
    pub fn define_tag(self, vm: &mut Vm, tag: &str) {
        let tag = vm.intern_str(tag);
        self.put(vm, WellKnown::ToStringTag, tag, Attributes::CONFIGURABLE);
    }
}

impl Vm {
    /// Makes a constructor, links it with its prototype and defines their methods. The caller
    /// makes it a global, if it is one, with [`Vm::define_global`].
    pub fn define_class(
        &mut self,
        constructor: &'static Native,
        prototype: Intrinsic,
        statics: &'static [Native],
        methods: &'static [Native],
    ) -> Function {
        let function = constructor.instantiate(self, "");
        let prototype = self.intrinsic(prototype);
        function.put(self, name!("prototype"), prototype, Attributes::FROZEN);
        function.define_natives(self, constructor.name, statics);
        prototype.put(self, name!("constructor"), function, Attributes::HIDDEN);
        prototype.define_natives(self, &format!("{}.prototype", constructor.name), methods);
        function
    }

    pub fn define_global(&mut self, name: &str, value: impl Into<Value>) {
        self.global().put(self, name, value, Attributes::HIDDEN);
    }
}
