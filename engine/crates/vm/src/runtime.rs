//! The operations behind `CallRuntime`.

use tickscope_bytecode::{DefineKind, RuntimeFunction};

use crate::{
    Args, Array, Attributes, Capability, Descriptor, Function, Intrinsic, JsResult, Key, List,
    Native, Object, Promise, Property, Symbol, SymbolKind, Value, Vm, WellKnown, name,
};

impl Vm {
    /// `strict` is the strictness of the calling code.
    pub fn call_runtime(
        &mut self,
        function: RuntimeFunction,
        arguments: &[Value],
        strict: bool,
    ) -> JsResult {
        use RuntimeFunction as F;
        let vm = self;
        let argument = |index: usize| arguments.get(index).copied().unwrap_or(Value::UNDEFINED);
        let (first, second, third) = (argument(0), argument(1), argument(2));
        let done = |()| Value::UNDEFINED;
        match function {
            F::ThrowTypeError => Err(vm.type_error(first.describe())),
            F::ThrowReferenceError => Err(vm.reference_error(first.describe())),
            F::RequireObject => vm.require_iterator_result(first).map(Value::from),
            F::RequireCoercible if first.is_nullish() => Err(vm.type_error(format!(
                "Cannot destructure '{first:?}' as it is {first:?}."
            ))),
            F::RequireCoercible => Ok(first),
            F::ToObject => first.to_object(vm).map(Value::from),
            F::DeleteProperty => delete_property(vm, first, second, strict).map(Value::from),
            F::DeleteGlobal => {
                let key = first.to_key(vm)?;
                Ok((vm.global_lexical(key).is_none() && vm.global().delete(vm, key)?).into())
            }
            F::HasGlobal => {
                let key = first.to_key(vm)?;
                Ok((vm.global_lexical(key).is_some() || vm.global().has_property(vm, key)?).into())
            }
            F::InitializeGlobalLexical => {
                let key = first.to_key(vm)?;
                vm.initialize_global_lexical(key, second);
                Ok(second)
            }
            F::InitializeGlobalFunction => {
                let key = first.to_key(vm)?;
                vm.initialize_global_function(key, second, third.is_truthy())
                    .map(done)
            }
            F::AssignAnnexBGlobal => {
                let key = first.to_key(vm)?;
                if vm.global_lexical(key).is_none() {
                    vm.set_global(key, second, false)?;
                }
                Ok(second)
            }
            F::GlobalThis => Ok(vm.global().into()),
            F::HasWithBinding => has_with_binding(vm, first, second).map(Value::from),
            F::NewVariableObject => Ok(Object::with_prototype(vm, None).into()),
            F::IsEval => Ok((Some(first) == vm.realm().value(Intrinsic::Eval)).into()),
            F::MapArguments => {
                first.to_object(vm)?.alias_parameters(vm, &arguments[1..]);
                Ok(first)
            }
            F::RestFromArguments => {
                let all = first.to_object(vm)?.list_from_array_like(vm)?;
                let rest = all.as_slice().get(second.to_length(vm)? as usize..);
                Ok(Array::from_values(vm, rest.unwrap_or(&[])).into())
            }
            F::SetLiteralPrototype => {
                if second.is_object() || second.is_null() {
                    first
                        .to_object(vm)?
                        .ordinary_set_prototype_of(vm, second.as_object());
                }
                Ok(first)
            }
            F::CopyDataProperties => {
                copy_data_properties(vm, first, second, &arguments[2..]).map(done)
            }
            F::DefineMethod => {
                define_method(vm, [first, second, third, argument(3), argument(4)]).map(done)
            }
            F::SetFunctionName => set_function_name(vm, first, second).map(done),
            F::MakeClass => make_class(vm, first, arguments.get(1).copied()),
            F::NewPrivateName => Ok(Symbol::new(vm, first.as_string(), SymbolKind::Private).into()),
            F::SetSuper => {
                let (start, receiver) = (first.to_object(vm)?, argument(3));
                let key = second.to_key(vm)?;
                if !start.set_with_receiver(vm, key, third, receiver)? && strict {
                    return Err(vm.assignment_error(receiver, key));
                }
                Ok(third)
            }
            F::DerivedResult => derived_result(vm, first, second),
            F::GetSyncIterator => vm.sync_iterator_of(first).map(Value::from),
            F::GetAsyncIterator => vm.async_iterator_of(first).map(Value::from),
            F::GetDisposeMethod => vm.dispose_method(first, second.is_truthy()),
            F::SuppressError => Ok(vm.suppressed_error(first, second)),
            F::DynamicImport => vm.dynamic_import(first, second, third),
            F::ImportMeta => vm.import_meta(),
        }
    }

    /// The method that disposes of a resource; undefined for null and undefined.
    pub fn dispose_method(&mut self, resource: Value, is_async: bool) -> JsResult {
        if resource.is_nullish() {
            return Ok(Value::UNDEFINED);
        }
        if resource.is_object() {
            if is_async && let Some(method) = resource.get_method(self, WellKnown::AsyncDispose)? {
                return Ok(method.into());
            }
            match resource.get_method(self, WellKnown::Dispose)? {
                Some(method) if is_async => {
                    return Ok(ASYNC_DISPOSER[0].closure(self, &[method.into()]).into());
                }
                Some(method) => return Ok(method.into()),
                None => {}
            }
        }
        Err(self.type_error(format!("{resource:?} is not disposable")))
    }

    pub fn suppressed_error(&mut self, error: Value, suppressed: Value) -> Value {
        let object = self.new_error(
            Intrinsic::SuppressedErrorPrototype,
            "An error was suppressed during disposal",
        );
        object.put(self, name!("error"), error, Attributes::HIDDEN);
        object.put(self, name!("suppressed"), suppressed, Attributes::HIDDEN);
        object.into()
    }
}

pub(crate) static ASYNC_DISPOSER: [Native; 1] = [Native::method("", 0, dispose_and_promise)];

/// Calls a sync dispose method, and gives a promise that ignores its result.
fn dispose_and_promise(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let promise = Promise::new(vm);
    let outcome = vm.attempt(|vm| vm.call(args.callee.capture(vm, 0), args.this, &[]))?;
    Capability::from(promise).settle(vm, outcome.map(|_| Value::UNDEFINED))?;
    Ok(promise.into())
}

fn delete_property(vm: &mut Vm, target: Value, key: Value, strict: bool) -> JsResult<bool> {
    let object = target.to_object(vm)?;
    let key = key.to_key(vm)?;
    if strict {
        return object.delete_or_throw(vm, key).map(|()| true);
    }
    object.delete(vm, key)
}

fn has_with_binding(vm: &mut Vm, object: Value, name: Value) -> JsResult<bool> {
    let (object, key) = (object.to_object(vm)?, name.to_key(vm)?);
    if !object.has_property(vm, key)? {
        return Ok(false);
    }
    match object.get(vm, WellKnown::Unscopables)?.as_object() {
        Some(unscopables) => Ok(!unscopables.get(vm, key)?.is_truthy()),
        None => Ok(true),
    }
}

fn copy_data_properties(
    vm: &mut Vm,
    target: Value,
    source: Value,
    excluded: &[Value],
) -> JsResult<()> {
    let target = target.to_object(vm)?;
    if excluded.is_empty() {
        return target.copy_data_properties(vm, source, &[]);
    }
    let keys = List::<Key>::new(&mut vm.heap);
    for key in excluded {
        let key = key.to_key(vm)?;
        keys.push(&mut vm.heap, key);
    }
    target.copy_data_properties(vm, source, keys.as_slice())
}

fn define_method(
    vm: &mut Vm,
    [object, key, function, kind, enumerable]: [Value; 5],
) -> JsResult<()> {
    let (object, key) = (object.to_object(vm)?, key.to_key(vm)?);
    let mut descriptor = Descriptor {
        enumerable: Some(enumerable.is_truthy()),
        configurable: Some(true),
        ..Descriptor::default()
    };
    let (prefix, field) = match DefineKind::from_byte(kind.to_int32(vm)? as u8) {
        Some(DefineKind::Getter) => ("get ", &mut descriptor.get),
        Some(DefineKind::Setter) => ("set ", &mut descriptor.set),
        _ => {
            descriptor.writable = Some(true);
            ("", &mut descriptor.value)
        }
    };
    *field = Some(function);
    function.to_function(vm)?.set_name(vm, prefix, key);
    object.define_or_throw(vm, key, descriptor)
}

fn set_function_name(vm: &mut Vm, function: Value, key: Value) -> JsResult<()> {
    let (function, key) = (function.to_function(vm)?, key.to_key(vm)?);
    // A class may have defined a `name` of its own.
    let current = function.get_own_property(vm, name!("name"))?;
    if current.is_some_and(|property: Property| property.attributes == Attributes::CONFIGURABLE) {
        function.set_name(vm, "", key);
    }
    Ok(())
}

fn make_class(vm: &mut Vm, constructor: Value, heritage: Option<Value>) -> JsResult {
    let constructor: Function = constructor.to_function(vm)?;
    let parent = match heritage {
        None => Some(vm.intrinsic(Intrinsic::ObjectPrototype)),
        Some(Value::NULL) => None,
        Some(heritage) => {
            let Some(base) = heritage.as_constructor() else {
                return Err(vm.type_error(format!(
                    "Class extends value {heritage:?} is not a constructor or null"
                )));
            };
            let parent = base.get(vm, name!("prototype"))?;
            if !parent.is_object() && !parent.is_null() {
                return Err(vm.type_error(format!(
                    "Class extends value does not have valid prototype property {parent:?}"
                )));
            }
            constructor.replace_prototype(vm, Some(*base));
            parent.as_object()
        }
    };
    let prototype = Object::with_prototype(vm, parent);
    prototype.become_watched(vm);
    prototype.put(vm, name!("constructor"), constructor, Attributes::HIDDEN);
    constructor.put(vm, name!("prototype"), prototype, Attributes::FROZEN);
    Ok(prototype.into())
}

fn derived_result(vm: &mut Vm, returned: Value, this: Value) -> JsResult {
    if returned.is_object() {
        return Ok(returned);
    }
    if returned.is_undefined() && this != Value::UNINITIALIZED {
        return Ok(this);
    }
    // The spec throws these once the constructor's realm has been left.
    let realm = vm
        .frames()
        .nth(1)
        .map_or(vm.realm(), |caller| caller.info.realm());
    Err(vm.enter_realm(realm, |vm| match returned.is_undefined() {
        true => vm.uninitialized_error("this"),
        false => vm.type_error("Derived constructors may only return object or undefined"),
    }))
}
