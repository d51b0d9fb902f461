//! Proxies: their traps, and the invariants that the answers of traps must keep.

use rustc_hash::FxHashSet;

use crate::heap::{CellKind, List};
use crate::{
    Args, Array, Descriptor, ElementsKind, Exotic, Function, IntoKey, JsResult, Key, Name, Native,
    Object, Property, Symbol, Thrown, Value, Vm, name, object_struct,
};

object_struct! {
    /// Both fields are null once it is revoked. A callable proxy has them as its captures.
    struct PlainProxy: Proxy {
        target: Value,
        handler: Value,
    }
}

/// A proxy, callable or not.
#[derive(Clone, Copy)]
pub struct Proxy(Object);

pub(crate) static CALLABLE_PROXIES: [Native; 2] = [
    Native::method("", 0, call),
    Native::constructor("", 0, call),
];

impl Proxy {
    /// ProxyCreate.
    pub fn new(vm: &mut Vm, target: Object, handler: Object) -> Self {
        let parts @ [target, handler] = [Value::from(target), handler.into()];
        let object = match target.as_function() {
            Some(function) => {
                let info = CALLABLE_PROXIES[usize::from(function.is_constructor())].shared_info(vm);
                let shape = vm.root_shape(None, CellKind::CallableProxy, 0);
                *Function::allocate(vm, shape, info, parts.len(), |index| parts[index])
            }
            None => *PlainProxy::create(vm, None, PlainProxyFields { target, handler }),
        };
        object.set_elements_kind(ElementsKind::Dictionary);
        Self(object)
    }

    #[inline]
    pub fn of(object: Object) -> Option<Self> {
        matches!(object.kind(), CellKind::Proxy | CellKind::CallableProxy).then_some(Self(object))
    }

    pub fn object(self) -> Object {
        self.0
    }

    /// The target and the handler, unless it has been revoked.
    pub fn parts(self, vm: &Vm) -> Option<(Object, Object)> {
        let (target, handler) = match self.0.cast::<PlainProxy>() {
            Some(proxy) => (proxy.target(), proxy.handler()),
            None => {
                let function = self.0.cast::<Function>()?;
                (function.capture(vm, 0), function.capture(vm, 1))
            }
        };
        target.as_object().zip(handler.as_object())
    }

    pub fn revoke(self, vm: &Vm) {
        if let Some(proxy) = self.0.cast::<PlainProxy>() {
            proxy.set_target(Value::NULL);
            proxy.set_handler(Value::NULL);
        } else if let Some(function) = self.0.cast::<Function>() {
            function.set_capture(vm, 0, Value::NULL);
            function.set_capture(vm, 1, Value::NULL);
        }
    }
}

impl Value {
    /// IsArray.
    #[inline]
    pub fn is_array(self, vm: &mut Vm) -> JsResult<bool> {
        let Some(mut object) = self.as_object() else {
            return Ok(false);
        };
        while let Some(proxy) = Proxy::of(object) {
            (object, _) = proxy.parts(vm).ok_or_else(|| revoked(vm, "IsArray"))?;
        }
        Ok(object.kind() == CellKind::Array)
    }
}

#[cold]
fn revoked(vm: &mut Vm, operation: &str) -> Thrown {
    vm.type_error(format!(
        "Cannot perform '{operation}' on a proxy that has been revoked"
    ))
}

/// One of a handler's methods.
#[derive(Clone, Copy)]
struct Trap {
    name: &'static Name,
    handler: Object,
    function: Function,
}

impl Trap {
    /// The proxy's target, and its handler's method of this name.
    fn find(vm: &mut Vm, proxy: Object, name: &'static Name) -> JsResult<(Object, Option<Self>)> {
        // Proxies can be nested without limit, and can close a cycle of prototypes.
        vm.check_stack()?;
        vm.poll()?;
        let Some((target, handler)) = Proxy(proxy).parts(vm) else {
            let operation = name.string(vm).to_string();
            return Err(revoked(vm, &operation));
        };
        let function = Value::from(handler).get_method(vm, name)?;
        Ok((
            target,
            function.map(|function| Self {
                name,
                handler,
                function,
            }),
        ))
    }

    fn call(self, vm: &mut Vm, arguments: &[Value]) -> JsResult {
        self.function.call(vm, self.handler.into(), arguments)
    }

    /// Throws a TypeError that names the trap, unless the invariant holds.
    #[inline]
    fn require(self, vm: &mut Vm, holds: bool, fault: std::fmt::Arguments<'_>) -> JsResult<()> {
        if holds {
            Ok(())
        } else {
            Err(self.error(vm, fault))
        }
    }

    #[cold]
    fn error(self, vm: &mut Vm, fault: std::fmt::Arguments<'_>) -> Thrown {
        let name = self.name.string(vm);
        vm.type_error(format!("'{name}' on proxy: trap {fault}"))
    }

    /// Checks a claim that the target lacks the property.
    fn require_absent(self, vm: &mut Vm, target: Object, key: Key, answer: &str) -> JsResult<()> {
        let Some(property) = target.get_own_property(vm, key)? else {
            return Ok(());
        };
        let fault = if !property.is_configurable() {
            "which is non-configurable in the proxy target"
        } else if !target.is_extensible(vm)? {
            "but the proxy target is not extensible"
        } else {
            return Ok(());
        };
        Err(self.error(
            vm,
            format_args!("returned {answer} for property '{key}' {fault}"),
        ))
    }

    /// Checks a claim that the target has a property like `claim`.
    fn require_compatible(
        self,
        vm: &mut Vm,
        key: Key,
        claim: Descriptor,
        actual: Option<Property>,
        extensible: bool,
    ) -> JsResult<()> {
        let fault = if !claim.is_compatible(vm, actual, extensible) {
            "that is incompatible with the proxy target"
        } else if claim.configurable == Some(false) && actual.is_none_or(Property::is_configurable)
        {
            "which is either non-existent or configurable in the proxy target"
        } else if claim.writable == Some(false)
            && actual.is_some_and(|actual| !actual.is_configurable() && actual.is_writable())
        {
            "which is non-configurable and writable in the proxy target"
        } else {
            return Ok(());
        };
        Err(self.error(
            vm,
            format_args!("accepted a descriptor for property '{key}' {fault}"),
        ))
    }

    /// Checks a value that was read or written against the target's property, if that is fixed.
    fn require_value(self, vm: &mut Vm, key: Key, fixed: Property, value: Value) -> JsResult<()> {
        let agrees = fixed.is_writable() || value.same_value(vm, fixed.value);
        self.require(
            vm,
            agrees,
            format_args!("gave another value for property '{key}' which is a read-only and non-configurable data property on the proxy target"),
        )
    }

    /// The result of `ownKeys` as a list, and as a set of the keys' bits.
    fn distinct_keys(self, vm: &mut Vm, result: Value) -> JsResult<(List<Key>, FxHashSet<u64>)> {
        let Some(result) = result.as_object() else {
            return Err(vm.type_error("CreateListFromArrayLike called on non-object"));
        };
        let keys = List::new(&mut vm.heap);
        for index in 0..result.length_of_array_like(vm)? {
            vm.poll()?;
            let value = result.get(vm, index)?;
            let key = match (value.as_string(), value.cast::<Symbol>()) {
                (Some(string), _) => string.into_key(vm),
                (_, Some(symbol)) => symbol.into_key(vm),
                _ => return Err(vm.type_error(format!("{value:?} is not a valid property name"))),
            };
            keys.push(&mut vm.heap, key);
        }
        let mut set = FxHashSet::default();
        for key in keys.iter() {
            let is_new = set.insert(key.raw().bits());
            self.require(
                vm,
                is_new,
                format_args!("returned duplicate entries '{key}'"),
            )?;
        }
        Ok((keys, set))
    }
}

/// Prevents a tail call, which would make a lookup round a cycle of prototypes run for ever instead
/// of overflowing the stack.
#[inline(always)]
fn keep_frame<T>(result: T) -> T {
    std::hint::black_box(result)
}

fn fixed_property(vm: &mut Vm, target: Object, key: Key) -> JsResult<Option<Property>> {
    Ok(target
        .get_own_property(vm, key)?
        .filter(|property| !property.is_configurable()))
}

pub(super) struct ProxyMethods;

impl Exotic for ProxyMethods {
    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> JsResult<Option<Object>> {
        let (target, trap) = Trap::find(vm, proxy, name!("getPrototypeOf"))?;
        let Some(trap) = trap else {
            return target.get_prototype_of(vm);
        };
        let result = trap.call(vm, &[target.into()])?;
        let prototype = result.as_object();
        trap.require(
            vm,
            prototype.is_some() || result.is_null(),
            format_args!("returned neither object nor null"),
        )?;
        let agrees = target.is_extensible(vm)? || target.get_prototype_of(vm)? == prototype;
        trap.require(
            vm,
            agrees,
            format_args!("did not return the prototype of the non-extensible proxy target"),
        )?;
        Ok(prototype)
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        proxy: Object,
        prototype: Option<Object>,
    ) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("setPrototypeOf"))?;
        let Some(trap) = trap else {
            return target.set_prototype_of(vm, prototype);
        };
        if !trap
            .call(
                vm,
                &[target.into(), prototype.map_or(Value::NULL, Value::from)],
            )?
            .is_truthy()
        {
            return Ok(false);
        }
        let agrees = target.is_extensible(vm)? || target.get_prototype_of(vm)? == prototype;
        trap.require(
            vm,
            agrees,
            format_args!(
                "returned truish for setting a new prototype on the non-extensible proxy target"
            ),
        )?;
        Ok(true)
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("isExtensible"))?;
        let Some(trap) = trap else {
            return target.is_extensible(vm);
        };
        let result = trap.call(vm, &[target.into()])?.is_truthy();
        let actual = target.is_extensible(vm)?;
        trap.require(
            vm,
            result == actual,
            format_args!(
                "result does not reflect extensibility of proxy target (which is '{actual}')"
            ),
        )?;
        Ok(result)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("preventExtensions"))?;
        let Some(trap) = trap else {
            return target.prevent_extensions(vm);
        };
        let result = trap.call(vm, &[target.into()])?.is_truthy();
        let agrees = !result || !target.is_extensible(vm)?;
        trap.require(
            vm,
            agrees,
            format_args!("returned truish but the proxy target is extensible"),
        )?;
        Ok(result)
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<Option<Property>> {
        let (target, trap) = Trap::find(vm, proxy, name!("getOwnPropertyDescriptor"))?;
        let Some(trap) = trap else {
            return target.get_own_property(vm, key);
        };
        let name = key.to_value(vm);
        let result = trap.call(vm, &[target.into(), name])?;
        if result.is_undefined() {
            return trap
                .require_absent(vm, target, key, "undefined")
                .map(|()| None);
        }
        trap.require(
            vm,
            result.is_object(),
            format_args!("returned neither object nor undefined for property '{key}'"),
        )?;
        let actual = target.get_own_property(vm, key)?;
        let extensible = target.is_extensible(vm)?;
        let property = Descriptor::from_value(vm, result)?.apply_to(vm, None);
        trap.require_compatible(vm, key, property.into(), actual, extensible)?;
        Ok(Some(property))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        proxy: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("defineProperty"))?;
        let Some(trap) = trap else {
            return target.define_own_property(vm, key, descriptor);
        };
        let arguments = [
            target.into(),
            key.to_value(vm),
            descriptor.to_object(vm).into(),
        ];
        if !trap.call(vm, &arguments)?.is_truthy() {
            return Ok(false);
        }
        let actual = target.get_own_property(vm, key)?;
        let extensible = target.is_extensible(vm)?;
        trap.require_compatible(vm, key, descriptor, actual, extensible)?;
        Ok(true)
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("has"))?;
        let Some(trap) = trap else {
            return keep_frame(target.has_property(vm, key));
        };
        let name = key.to_value(vm);
        let result = trap.call(vm, &[target.into(), name])?.is_truthy();
        if !result {
            trap.require_absent(vm, target, key, "falsish")?;
        }
        Ok(result)
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: Key, receiver: Value) -> JsResult<Value> {
        let (target, trap) = Trap::find(vm, proxy, name!("get"))?;
        let Some(trap) = trap else {
            return keep_frame(target.get_with_receiver(vm, key, receiver));
        };
        let name = key.to_value(vm);
        let value = trap.call(vm, &[target.into(), name, receiver])?;
        if let Some(fixed) = fixed_property(vm, target, key)? {
            match fixed.accessors() {
                None => trap.require_value(vm, key, fixed, value)?,
                Some(pair) => trap.require(
                    vm,
                    value.is_undefined() || !pair.getter().is_undefined(),
                    format_args!("gave a value for property '{key}' which is a non-configurable accessor without a getter on the proxy target"),
                )?,
            }
        }
        Ok(value)
    }

    fn set(
        &self,
        vm: &mut Vm,
        proxy: Object,
        key: Key,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("set"))?;
        let Some(trap) = trap else {
            return keep_frame(target.set_with_receiver(vm, key, value, receiver));
        };
        let name = key.to_value(vm);
        if !trap
            .call(vm, &[target.into(), name, value, receiver])?
            .is_truthy()
        {
            return Ok(false);
        }
        if let Some(fixed) = fixed_property(vm, target, key)? {
            match fixed.accessors() {
                None => trap.require_value(vm, key, fixed, value)?,
                Some(pair) => trap.require(
                    vm,
                    !pair.setter().is_undefined(),
                    format_args!("returned truish for property '{key}' which is a non-configurable accessor without a setter on the proxy target"),
                )?,
            }
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, name!("deleteProperty"))?;
        let Some(trap) = trap else {
            return target.delete(vm, key);
        };
        let name = key.to_value(vm);
        let result = trap.call(vm, &[target.into(), name])?.is_truthy();
        if result {
            trap.require_absent(vm, target, key, "truish")?;
        }
        Ok(result)
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> JsResult<List<Key>> {
        let (target, trap) = Trap::find(vm, proxy, name!("ownKeys"))?;
        let Some(trap) = trap else {
            return target.own_keys(vm);
        };
        let result = trap.call(vm, &[target.into()])?;
        let (keys, mut unmatched) = trap.distinct_keys(vm, result)?;
        let extensible = target.is_extensible(vm)?;
        let mut missing = None;
        for key in target.own_keys(vm)?.iter() {
            let is_required = fixed_property(vm, target, key)?.is_some() || !extensible;
            if !unmatched.remove(&key.raw().bits()) && is_required {
                missing.get_or_insert(key);
            }
        }
        if let Some(key) = missing {
            return Err(trap.error(vm, format_args!("result did not include '{key}'")));
        }
        trap.require(
            vm,
            extensible || unmatched.is_empty(),
            format_args!("returned extra keys but proxy target is non-extensible"),
        )?;
        Ok(keys)
    }
}

fn call(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    // A proxy has no realm of its own, so what it makes and throws belongs to its caller's.
    let realm = vm
        .frames()
        .nth(1)
        .map_or(vm.realm(), |frame| frame.info.realm());
    vm.enter_realm(realm, |vm| match args.new_target {
        None => apply(vm, args),
        Some(new_target) => construct(vm, args, new_target),
    })
}

fn apply(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (target, trap) = Trap::find(vm, *args.callee, name!("apply"))?;
    let Some(trap) = trap else {
        return vm.call(target, args.this, args.values);
    };
    let arguments = Array::from_values(vm, args.values);
    trap.call(vm, &[target.into(), args.this, arguments.into()])
}

fn construct(vm: &mut Vm, args: &Args<'_>, new_target: Function) -> JsResult {
    let (target, trap) = Trap::find(vm, *args.callee, name!("construct"))?;
    let Some(trap) = trap else {
        let target = Value::from(target).to_constructor(vm)?;
        return target
            .construct_as(vm, args.values, new_target)
            .map(Value::from);
    };
    let arguments = Array::from_values(vm, args.values);
    let result = trap.call(vm, &[target.into(), arguments.into(), new_target.into()])?;
    if !result.is_object() {
        return Err(vm.type_error("proxy [[Construct]] must return an object"));
    }
    Ok(result)
}
