//! `Object.prototype`.

use tickscope_vm::{
    AccessorPair, Args, CellKind, Descriptor, JsResult, Native, StringBuilder, Value, Vm,
    WellKnown, name,
};

use super::enumerate::is_enumerable;
use crate::support::coerce_this;

pub(super) static METHODS: [Native; 12] = [
    Native::method("__defineGetter__", 2, |vm, args| {
        define_accessor(vm, args, true)
    }),
    Native::method("__defineSetter__", 2, |vm, args| {
        define_accessor(vm, args, false)
    }),
    Native::method("hasOwnProperty", 1, has_own_property),
    Native::method("__lookupGetter__", 1, |vm, args| {
        look_up_accessor(vm, args, AccessorPair::getter)
    }),
    Native::method("__lookupSetter__", 1, |vm, args| {
        look_up_accessor(vm, args, AccessorPair::setter)
    }),
    Native::method("isPrototypeOf", 1, is_prototype_of),
    Native::method("propertyIsEnumerable", 1, property_is_enumerable),
    Native::method("toString", 0, |vm, args| to_string(vm, args.this)),
    Native::method("valueOf", 0, |vm, args| {
        args.this.to_object(vm).map(Value::from)
    }),
    Native::getter("__proto__", |vm, args| super::prototype_of(vm, args.this)),
    Native::setter("__proto__", set_proto),
    Native::method("toLocaleString", 0, |vm, args| {
        args.this.invoke(vm, name!("toString"), &[])
    }),
];

fn has_own_property(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let key = args.get(0).to_key(vm)?;
    args.this
        .to_object(vm)?
        .has_own_property(vm, key)
        .map(Value::from)
}

fn is_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let Some(object) = args.get(0).as_object() else {
        return Ok(Value::FALSE);
    };
    let prototype = args.this.to_object(vm)?;
    object.inherits_from(vm, prototype).map(Value::from)
}

fn property_is_enumerable(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let key = args.get(0).to_key(vm)?;
    let object = args.this.to_object(vm)?;
    is_enumerable(vm, object, key).map(Value::from)
}

pub(crate) fn to_string(vm: &mut Vm, this: Value) -> JsResult {
    if this.is_nullish() {
        let text = if this.is_null() {
            name!("[object Null]")
        } else {
            name!("[object Undefined]")
        };
        return Ok(text.string(vm).into());
    }
    let object = this.to_object(vm)?;
    let builtin = match object.kind() {
        CellKind::Array => name!("[object Array]"),
        CellKind::Proxy if this.is_array(vm)? => name!("[object Array]"),
        CellKind::Arguments => name!("[object Arguments]"),
        CellKind::Function => name!("[object Function]"),
        // IsArray comes first for the sake of a revoked proxy, which throws.
        CellKind::CallableProxy if !this.is_array(vm)? => name!("[object Function]"),
        CellKind::Error => name!("[object Error]"),
        CellKind::BooleanWrapper => name!("[object Boolean]"),
        CellKind::NumberWrapper => name!("[object Number]"),
        CellKind::StringWrapper => name!("[object String]"),
        CellKind::Date => name!("[object Date]"),
        CellKind::RegExp => name!("[object RegExp]"),
        _ => name!("[object Object]"),
    };
    let Some(tag) = object.get(vm, WellKnown::ToStringTag)?.as_string() else {
        return Ok(builtin.string(vm).into());
    };
    let mut text = StringBuilder::new();
    text.push_str("[object ");
    text.push_string(vm, tag);
    text.push_str("]");
    text.finish(vm).map(Value::from)
}

fn set_proto(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let prototype = args.get(0);
    let object = coerce_this(vm, args.this)?;
    if args.this.is_object() && (prototype.is_object() || prototype.is_null()) {
        super::set_prototype_or_throw(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

fn define_accessor(vm: &mut Vm, args: &Args<'_>, is_getter: bool) -> JsResult {
    let object = args.this.to_object(vm)?;
    let function = Value::from(args.get(1).to_function(vm)?);
    let key = args.get(0).to_key(vm)?;
    let descriptor = Descriptor {
        get: is_getter.then_some(function),
        set: (!is_getter).then_some(function),
        enumerable: Some(true),
        configurable: Some(true),
        ..Descriptor::default()
    };
    object.define_or_throw(vm, key, descriptor)?;
    Ok(Value::UNDEFINED)
}

fn look_up_accessor(vm: &mut Vm, args: &Args<'_>, half: fn(AccessorPair) -> Value) -> JsResult {
    let mut current = Some(args.this.to_object(vm)?);
    let key = args.get(0).to_key(vm)?;
    while let Some(object) = current {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(property.accessors().map_or(Value::UNDEFINED, half));
        }
        current = object.get_prototype_of(vm)?;
    }
    Ok(Value::UNDEFINED)
}
