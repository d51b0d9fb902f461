//! Small steps that several families share.

use tickscope_vm::{
    Descriptor, HeapType, IntoKey, Intrinsic, JsResult, Key, Native, Object, Thrown, Value, Vm,
};

/// The `Symbol.species` getter of a constructor.
pub(crate) const SPECIES: Native = Native::getter("@@species", |_, args| Ok(args.this));

/// As `Args::this_as`, for an iterator's step, which has no `Args`.
#[inline]
pub(crate) fn step_receiver<T: HeapType>(vm: &mut Vm, this: Value) -> JsResult<T> {
    this.cast().ok_or_else(|| wrong_step_receiver(vm, this))
}

#[cold]
fn wrong_step_receiver(vm: &mut Vm, this: Value) -> Thrown {
    vm.type_error(format!(
        "next method called on incompatible receiver {this:?}"
    ))
}

/// The value as an object, or else a TypeError that names the running built-in.
#[inline]
pub(crate) fn require_object(vm: &mut Vm, value: Value) -> JsResult<Object> {
    value.as_object().ok_or_else(|| called_on(vm, "non-object"))
}

/// ToObject of `this`, with a TypeError that names the running built-in.
#[inline]
pub(crate) fn coerce_this(vm: &mut Vm, this: Value) -> JsResult<Object> {
    match this.as_object() {
        Some(object) => Ok(object),
        None if this.is_nullish() => Err(called_on(vm, "null or undefined")),
        None => this.to_object(vm),
    }
}

#[cold]
fn called_on(vm: &mut Vm, what: &str) -> Thrown {
    let name = vm.frame().info.display_name();
    vm.type_error(format!("{name} called on {what}"))
}

/// A value that may be a prototype: an object or null.
pub(crate) fn require_prototype(vm: &mut Vm, value: Value) -> JsResult<Option<Object>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    Err(vm.type_error(format!(
        "Object prototype may only be an Object or null: {value:?}"
    )))
}

/// `[[GetOwnProperty]]` as scripts see it: a descriptor object, or undefined.
pub(crate) fn describe_own_property(vm: &mut Vm, object: Object, key: Key) -> JsResult {
    Ok(match object.get_own_property(vm, key)? {
        Some(property) => Descriptor::from(property).to_object(vm).into(),
        None => Value::UNDEFINED,
    })
}

/// SetterThatIgnoresPrototypeProperties.
pub(crate) fn set_ignoring_prototype(
    vm: &mut Vm,
    this: Value,
    home: Intrinsic,
    key: Key,
    value: Value,
) -> JsResult {
    let object = require_object(vm, this)?;
    if object == vm.intrinsic(home) {
        return Err(vm.type_error(format!(
            "Cannot assign to read only property '{key}' of object '{this:?}'"
        )));
    }
    if object.has_own_property(vm, key)? {
        object.set(vm, key, value)?;
    } else {
        object.create_data_property(vm, key, value)?;
    }
    Ok(Value::UNDEFINED)
}

/// Defines a second name for one of the object's own methods.
pub(crate) fn alias(vm: &mut Vm, object: Object, key: impl IntoKey, existing: impl IntoKey) {
    let (key, existing) = (key.into_key(vm), existing.into_key(vm));
    let property = object.ordinary_own_property(vm, existing);
    object.put_property(vm, key, property.expect("the method was just defined"));
}
