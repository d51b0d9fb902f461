//! `Object`.

mod enumerate;
mod prototype;

use tickscope_vm::{
    Args, Descriptor, Family, Integrity, Intrinsic, JsResult, Key, List, Native, Object, Value, Vm,
};

use crate::support::{describe_own_property, require_object, require_prototype};
pub(crate) use enumerate::{entry_parts, keys_to_array};
pub(crate) use prototype::to_string as object_to_string;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&CONSTRUCTOR, &STATICS, &prototype::METHODS]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Object", 1, construct)];

static STATICS: [Native; 23] = [
    Native::method("assign", 2, enumerate::assign),
    Native::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    Native::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
    Native::method("getOwnPropertyNames", 1, |vm, args| {
        own_keys(vm, args, |key| key.as_symbol().is_none())
    }),
    Native::method("getOwnPropertySymbols", 1, |vm, args| {
        own_keys(vm, args, |key| key.as_symbol().is_some())
    }),
    Native::method("hasOwn", 2, has_own),
    Native::method("is", 2, |vm, args| {
        Ok(args.get(0).same_value(vm, args.get(1)).into())
    }),
    Native::method("preventExtensions", 1, prevent_extensions),
    Native::method("seal", 1, |vm, args| {
        set_integrity(vm, args.get(0), Integrity::Sealed)
    }),
    Native::method("create", 2, create),
    Native::method("defineProperties", 2, define_properties),
    Native::method("defineProperty", 3, define_property),
    Native::method("freeze", 1, |vm, args| {
        set_integrity(vm, args.get(0), Integrity::Frozen)
    }),
    Native::method("getPrototypeOf", 1, |vm, args| {
        prototype_of(vm, args.get(0))
    }),
    Native::method("setPrototypeOf", 2, set_prototype_of),
    Native::method("isExtensible", 1, is_extensible),
    Native::method("isFrozen", 1, |vm, args| {
        test_integrity(vm, args.get(0), Integrity::Frozen)
    }),
    Native::method("isSealed", 1, |vm, args| {
        test_integrity(vm, args.get(0), Integrity::Sealed)
    }),
    Native::method("keys", 1, enumerate::keys),
    Native::method("entries", 1, enumerate::entries),
    Native::method("fromEntries", 1, enumerate::from_entries),
    Native::method("values", 1, enumerate::values),
    Native::method("groupBy", 2, enumerate::group_by),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::ObjectPrototype,
        &STATICS,
        &prototype::METHODS,
    );
    vm.define_global("Object", constructor);
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if args.new_target.is_some_and(|target| target != args.callee) {
        let prototype = args.prototype_for(vm, Intrinsic::ObjectPrototype)?;
        return Ok(Object::with_prototype(vm, prototype).into());
    }
    match args.get(0) {
        value if value.is_nullish() => Ok(Object::new(vm).into()),
        value => value.to_object(vm).map(Value::from),
    }
}

fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let prototype = require_prototype(vm, args.get(0))?;
    let object = Object::with_prototype(vm, prototype);
    if let Some(properties) = args.get(1).defined() {
        define_all(vm, object, properties)?;
    }
    Ok(object.into())
}

fn define_property(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = require_object(vm, args.get(0))?;
    let key = args.get(1).to_key(vm)?;
    let descriptor = Descriptor::from_value(vm, args.get(2))?;
    object.define_or_throw(vm, key, descriptor)?;
    Ok(object.into())
}

fn define_properties(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = require_object(vm, args.get(0))?;
    define_all(vm, object, args.get(1))?;
    Ok(object.into())
}

/// ObjectDefineProperties.
fn define_all(vm: &mut Vm, object: Object, properties: Value) -> JsResult<()> {
    let properties = properties.to_object(vm)?;
    let keys = List::new(&mut vm.heap);
    // All are read before any is defined. They wait as objects, where the collector sees them.
    let descriptors = List::<Object>::new(&mut vm.heap);
    for key in properties.own_keys(vm)?.iter() {
        if enumerate::is_enumerable(vm, properties, key)? {
            let value = properties.get(vm, key)?;
            let copy = Descriptor::from_value(vm, value)?.to_object(vm);
            copy.ordinary_set_prototype_of(vm, None);
            keys.push(&mut vm.heap, key);
            descriptors.push(&mut vm.heap, copy);
        }
    }
    for (key, copy) in keys.iter().zip(descriptors.iter()) {
        let descriptor = Descriptor::from_value(vm, copy.into())?;
        object.define_or_throw(vm, key, descriptor)?;
    }
    Ok(())
}

fn get_own_property_descriptor(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let key = args.get(1).to_key(vm)?;
    describe_own_property(vm, object, key)
}

fn get_own_property_descriptors(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let descriptors = Object::new(vm);
    for key in object.own_keys(vm)?.iter() {
        vm.poll()?;
        if let Some(descriptor) = describe_own_property(vm, object, key)?.defined() {
            descriptors.create_data_property(vm, key, descriptor)?;
        }
    }
    Ok(descriptors.into())
}

fn own_keys(vm: &mut Vm, args: &Args<'_>, wanted: fn(Key) -> bool) -> JsResult {
    let keys = args.get(0).to_object(vm)?.own_keys(vm)?;
    keys_to_array(vm, keys, wanted)
}

fn has_own(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let key = args.get(1).to_key(vm)?;
    object.has_own_property(vm, key).map(Value::from)
}

fn prototype_of(vm: &mut Vm, value: Value) -> JsResult {
    let prototype = value.to_object(vm)?.get_prototype_of(vm)?;
    Ok(prototype.map_or(Value::NULL, Value::from))
}

fn set_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let target = args.get(0);
    if target.is_nullish() {
        return Err(vm.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    let prototype = require_prototype(vm, args.get(1))?;
    if let Some(object) = target.as_object() {
        set_prototype_or_throw(vm, object, prototype)?;
    }
    Ok(target)
}

fn set_prototype_or_throw(vm: &mut Vm, object: Object, prototype: Option<Object>) -> JsResult<()> {
    if object.set_prototype_of(vm, prototype)? {
        return Ok(());
    }
    let mut chain = std::iter::successors(prototype, |link| link.prototype());
    let value = Value::from(object);
    Err(vm.type_error(if !object.shape().is_extensible() {
        format!("{value:?} is not extensible")
    } else if chain.any(|link| link == object) {
        "Cyclic __proto__ value".to_owned()
    } else {
        format!("Cannot set the prototype of {value:?}")
    }))
}

fn is_extensible(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    match args.get(0).as_object() {
        Some(object) => object.is_extensible(vm).map(Value::from),
        None => Ok(Value::FALSE),
    }
}

fn prevent_extensions(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let Some(object) = args.get(0).as_object()
        && !object.prevent_extensions(vm)?
    {
        return Err(vm.type_error("Cannot prevent extensions"));
    }
    Ok(args.get(0))
}

fn set_integrity(vm: &mut Vm, value: Value, level: Integrity) -> JsResult {
    if let Some(object) = value.as_object()
        && !object.set_integrity_level(vm, level)?
    {
        return Err(vm.type_error(match level {
            Integrity::Sealed => "Cannot seal",
            Integrity::Frozen => "Cannot freeze",
        }));
    }
    Ok(value)
}

fn test_integrity(vm: &mut Vm, value: Value, level: Integrity) -> JsResult {
    match value.as_object() {
        Some(object) => object.test_integrity_level(vm, level).map(Value::from),
        None => Ok(Value::TRUE),
    }
}
