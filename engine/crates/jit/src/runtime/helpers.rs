//! The VM's operations that graphs call.
//!
//! A helper that can throw gives a `JsResult`. One that gives an `Option` gives zero where the
//! code must take an exit, and has then changed nothing.

use std::cmp::Ordering;

use tickscope_bytecode::RuntimeFunction;
use tickscope_vm::ic::{Site, StoreMode};
use tickscope_vm::{
    AccessorPair, Array, CellKind, Coroutine, ForInState, Function, IntoKey, IteratorRecord,
    JsResult, JsString, Key, Object, Operator, Relation, Thrown, TypedArray, UnaryOperator, Value,
    Vm,
};

use crate::graph::{Class, Effects, Types};

#[derive(Clone, Copy)]
pub(crate) struct Helper {
    /// Of a function that takes the VM, and then a word for each input.
    pub(crate) address: *const (),
    pub(crate) effects: Effects,
    pub(crate) throws: bool,
    pub(crate) types: Types,
}

/// Arguments that the code has put in a row.
#[repr(C)]
struct Row(*const Value, usize);

impl Row {
    fn values(&self) -> &[Value] {
        // SAFETY: only compiled code makes a row, and it keeps the values until the call returns.
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

/// A small integer, as it is boxed.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Integer(u64);

impl Integer {
    fn clamped_to(self, limit: usize) -> usize {
        ((self.0 as i32).max(0) as usize).min(limit)
    }

    /// A negative one counts from the end.
    fn relative_to(self, length: usize) -> usize {
        match self.0 as i32 {
            back @ ..0 => length.saturating_add_signed(back as isize),
            _ => self.clamped_to(length),
        }
    }
}

trait Outcome {
    const THROWS: bool;
}

impl Outcome for JsResult {
    const THROWS: bool = true;
}

impl Outcome for Option<Value> {
    const THROWS: bool = false;
}

impl Outcome for Value {
    const THROWS: bool = false;
}

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident: $effects:expr, $types:expr, |$vm:ident $(, $parameter:ident: $type:ty)*| -> $outcome:ty $body:block)*) => {$(
        $(#[$doc])*
        pub(crate) const $name: Helper = {
            #[allow(non_snake_case)]
            extern "C-unwind" fn $name($vm: &mut Vm $(, $parameter: $type)*) -> $outcome $body
            Helper { address: $name as *const (), effects: $effects, throws: <$outcome as Outcome>::THROWS, types: $types }
        };
    )*};
}

const ANYTHING: Effects = Effects::ALL;
const NOTHING: Effects = Effects::NONE;

fn done(outcome: JsResult<()>) -> JsResult {
    outcome.map(|()| Value::UNDEFINED)
}

/// Leaves a second result in the scratch word. The uninitialised marker stands for the end.
fn with_second(vm: &mut Vm, first: Option<Value>, second: Value) -> JsResult {
    vm.scratch = second.bits();
    Ok(first.unwrap_or(Value::UNINITIALIZED))
}

/// `None` if a proxy has a say.
fn inherits_from(object: Object, prototype: Object) -> Option<Value> {
    let mut current = object;
    while let Some(next) = current.prototype() {
        if next == prototype {
            return Some(Value::TRUE);
        }
        current = next;
    }
    current.exotic().is_none().then_some(Value::FALSE)
}

helpers! {
    BINARY: ANYTHING, Types::BY_CONTENTS, |vm, operator: Operator, left: Value, right: Value| -> JsResult {
        match left.as_string().zip(right.as_string()) {
            Some((left, right)) if operator == Operator::Add => left.concat(vm, right).map(Value::from),
            _ => operator.apply(vm, left, right),
        }
    }
    UNARY: ANYTHING, Types::NUMBER.union(Types::BIGINT), |vm, operator: UnaryOperator, value: Value| -> JsResult {
        operator.apply(vm, value)
    }
    /// For primitives other than symbols.
    CONCATENATE: NOTHING, Types::STRING, |vm, left: Value, right: Value| -> JsResult {
        let (left, right) = (left.to_js_string(vm)?, right.to_js_string(vm)?);
        left.concat(vm, right).map(Value::from)
    }
    RELATION: ANYTHING, Types::BOOLEAN, |vm, relation: Relation, left: Value, right: Value| -> JsResult {
        Ok(left.compare(vm, right)?.is_some_and(|ordering| relation.holds(ordering, Ordering::Equal)).into())
    }
    RELATE_STRINGS: NOTHING, Types::BOOLEAN, |vm, relation: Relation, left: JsString, right: JsString| -> Value {
        relation.holds(left.units(vm).cmp(&right.units(vm)), Ordering::Equal).into()
    }
    LOOSELY_EQUAL: ANYTHING, Types::BOOLEAN, |vm, left: Value, right: Value| -> JsResult {
        left.loosely_equals(vm, right).map(Value::from)
    }
    LOOSELY_EQUAL_QUIETLY: NOTHING, Types::BOOLEAN, |vm, left: Value, right: Value| -> Option<Value> {
        let converts = left.is_object() != right.is_object() && !left.is_nullish() && !right.is_nullish();
        (!converts).then(|| left.loosely_equals(vm, right).ok().map(Value::from))?
    }
    TO_STRING: ANYTHING, Types::STRING, |vm, value: Value| -> JsResult {
        value.to_js_string(vm).map(Value::from)
    }
    TO_KEY: ANYTHING, Types::VALUE, |vm, value: Value| -> JsResult {
        if value.is_object() { Ok(value.to_key(vm)?.to_value(vm)) } else { Ok(value) }
    }
    TYPE_OF: NOTHING, Types::STRING, |vm, value: Value| -> Value {
        value.type_of(vm).into()
    }
    COERCE_THIS: NOTHING, Types::OBJECTS, |vm, this: Value| -> JsResult {
        if this.is_nullish() { Ok(vm.global().into()) } else { this.to_object(vm).map(Value::from) }
    }
    /// The small integer that equals the value, or else `other`.
    SWITCH_VALUE: NOTHING, Types::SMI, |_vm, value: Value, other: Value| -> Value {
        value.as_number().map(|number| Value::number(number + 0.0)).filter(|whole| whole.is_smi()).unwrap_or(other)
    }
    STRING_FROM_CODE: NOTHING, Types::STRING, |vm, code: Value| -> Value {
        JsString::from_unit(vm, code.bits() as u16).into()
    }
    SLICE: NOTHING, Types::STRING, |vm, string: JsString, start: Integer, end: Integer| -> Value {
        let [start, end] = [start, end].map(|position| position.relative_to(string.len()));
        string.substring(vm, start..end.max(start)).into()
    }
    SUBSTRING: NOTHING, Types::STRING, |vm, string: JsString, start: Integer, end: Integer| -> Value {
        let [start, end] = [start, end].map(|position| position.clamped_to(string.len()));
        string.substring(vm, start.min(end)..start.max(end)).into()
    }

    LOAD: ANYTHING, Types::VALUE, |vm, site: Site, receiver: Value| -> JsResult {
        site.load(vm, receiver)
    }
    STORE: ANYTHING, Types::UNDEFINED, |vm, site: Site, target: Value, value: Value, mode: StoreMode| -> JsResult {
        done(site.store(vm, target, value, mode))
    }
    LOAD_KEYED: ANYTHING, Types::VALUE, |vm, site: Site, receiver: Value, key: Value| -> JsResult {
        site.load_element(receiver, key).map_or_else(|| site.load_keyed(vm, receiver, key), Ok)
    }
    STORE_KEYED: ANYTHING, Types::UNDEFINED, |vm, site: Site, target: Value, key: Value, value: Value, mode: StoreMode| -> JsResult {
        done(site.store_keyed(vm, target, key, value, mode))
    }
    LOAD_PRIVATE: NOTHING, Types::VALUE, |vm, site: Site, receiver: Value, name: Value| -> JsResult {
        site.load_private(vm, receiver, name)
    }
    LOAD_SUPER: ANYTHING, Types::VALUE, |vm, site: Site, start: Value, key: Value, receiver: Value| -> JsResult {
        site.load_super(vm, start, key, receiver)
    }
    LOAD_GLOBAL: ANYTHING, Types::VALUE, |vm, site: Site, may_be_missing: bool| -> JsResult {
        site.load_global_cached().map_or_else(|| site.require_global(vm, may_be_missing), Ok)
    }
    STORE_GLOBAL: ANYTHING, Types::UNDEFINED, |vm, site: Site, value: Value| -> JsResult {
        done(site.store_global(vm, value))
    }
    CALL_GETTER: ANYTHING, Types::VALUE, |vm, pair: AccessorPair, receiver: Value| -> JsResult {
        pair.getter().as_function().map_or(Ok(Value::UNDEFINED), |getter| getter.call(vm, receiver, &[]))
    }
    RESERVE_SLOT: Effects::of(&[Class::SLOTS]), Types::UNDEFINED, |vm, object: Object, index: usize| -> Value {
        object.reserve_slot(vm, index);
        Value::UNDEFINED
    }
    TYPED_ARRAY_LENGTH: NOTHING, Types::NUMBER, |_vm, view: TypedArray| -> Value {
        view.length().into()
    }
    ABSENT_ELEMENT: NOTHING, Types::UNDEFINED, |_vm, object: Object, index: Value| -> Option<Value> {
        (index.as_smi()? >= 0 && object.inherits_no_elements()).then_some(Value::UNDEFINED)
    }
    STORE_ELEMENT: Effects::ELEMENTS, Types::UNDEFINED, |vm, object: Object, index: Value, value: Value| -> Option<Value> {
        let index = usize::try_from(index.as_smi()?).ok()?;
        let is_plain = object.fast_element(index).is_some() || object.inherits_no_elements();
        (is_plain && object.try_store_fast(vm, index, value)).then_some(Value::UNDEFINED)
    }
    IS_IN: ANYTHING, Types::BOOLEAN, |vm, site: Site, key: Value, target: Value| -> JsResult {
        site.has(vm, key, target).map(Value::from)
    }
    /// Zero unless the object is plain, and the key a string, symbol or index.
    HAS_OWN: NOTHING, Types::BOOLEAN, |vm, object: Value, key: Value| -> Option<Value> {
        let object = object.as_object().filter(|object| object.kind() == CellKind::Object)?;
        let key = Key::known(key).or_else(|| Some(key.as_string()?.into_key(vm)))?;
        Some(object.ordinary_own_property(vm, key).is_some().into())
    }
    ABSENT_CHARACTER: NOTHING, Types::UNDEFINED, |vm, index: Value| -> Option<Value> {
        vm.strings_inherit_nothing_at(index.as_smi()?.try_into().ok()?).then_some(Value::UNDEFINED)
    }
    INSTANCE_OF: ANYTHING, Types::BOOLEAN, |vm, site: Site, value: Value, target: Value| -> JsResult {
        site.instance_of(vm, value, target).map(Value::from)
    }
    ORDINARY_INSTANCE_OF: NOTHING, Types::BOOLEAN, |vm, value: Value, target: Object| -> Option<Value> {
        let function = target.cast::<Function>().filter(|function| function.bound_target().is_none())?;
        let prototype = function.own_prototype().or_else(|| {
            let key = tickscope_vm::name!("prototype").into_key(vm);
            Some(target.ordinary_own_property(vm, key)?.value)
        });
        let prototype = prototype?.as_object()?;
        value.as_object().map_or(Some(Value::FALSE), |object| inherits_from(object, prototype))
    }
    INHERITS_FROM: NOTHING, Types::BOOLEAN, |_vm, object: Object, prototype: Object| -> Option<Value> {
        inherits_from(object, prototype)
    }

    CALL: ANYTHING, Types::VALUE, |vm, callee: Value, this: Value, arguments: Row| -> JsResult {
        callee.as_function().ok_or_else(|| vm.not_callable(callee))?.call(vm, this, arguments.values())
    }
    CONSTRUCT: ANYTHING, Types::OBJECTS, |vm, callee: Value, new_target: Value, arguments: Row| -> JsResult {
        vm.construct_value(callee, arguments.values(), new_target)
    }
    THIS_FOR_NEW: ANYTHING, Types::OBJECT, |vm, callee: Function, new_target: Function| -> JsResult {
        callee.this_for_new(vm, new_target)
    }
    CALL_WITH_ARRAY: ANYTHING, Types::VALUE, |vm, callee: Value, this: Value, array: Value| -> JsResult {
        vm.call_with_array(callee, this, array)
    }
    CONSTRUCT_WITH_ARRAY: ANYTHING, Types::OBJECTS, |vm, callee: Value, new_target: Value, array: Value| -> JsResult {
        vm.construct_with_array(callee, new_target, array)
    }
    CALL_RUNTIME: ANYTHING, Types::ANY, |vm, function: RuntimeFunction, strict: bool, arguments: Row| -> JsResult {
        vm.call_runtime(function, arguments.values(), strict)
    }
    CALLED_WITHOUT_NEW: NOTHING, Types::UNDEFINED, |vm, callee: Function| -> JsResult {
        Err(vm.called_without_new(callee))
    }
    CREATE_ARGUMENTS: NOTHING, Types::OBJECT, |vm, callee: Function, arguments: Row| -> Value {
        tickscope_vm::create_arguments(vm, callee, arguments.values())
    }
    THROW: NOTHING, Types::UNDEFINED, |vm, exception: Value| -> Value {
        let Thrown = vm.throw(exception);
        Value::UNDEFINED
    }
    /// Zero for a termination.
    CATCH: NOTHING, Types::VALUE, |vm| -> Option<Value> {
        vm.catch(Thrown).ok()
    }

    CREATE_ARRAY: NOTHING, Types::OBJECT, |vm, values: Row| -> Value {
        Array::from_values(vm, values.values()).into()
    }
    ARRAY_WITH_LENGTH: NOTHING, Types::OBJECT, |vm, length: Integer| -> JsResult {
        Array::with_length(vm, length.clamped_to(usize::MAX) as u64).map(Value::from)
    }
    ARRAY_WITH_CAPACITY: NOTHING, Types::OBJECT, |vm, capacity: Integer| -> Value {
        Array::with_capacity(vm, capacity.clamped_to(usize::MAX)).into()
    }
    COPY_ARRAY: NOTHING, Types::OBJECT, |vm, constant: Array| -> Value {
        constant.copy_of_constant(vm).into()
    }
    CREATE_REGEXP: NOTHING, Types::OBJECT, |vm, constant: Value| -> JsResult {
        vm.create_regexp_literal(constant)
    }
    APPEND_ELEMENT: ANYTHING, Types::UNDEFINED, |vm, array: Array, value: Value| -> Value {
        array.append_to_literal(vm, value);
        Value::UNDEFINED
    }
    APPEND_SPREAD: ANYTHING, Types::UNDEFINED, |vm, array: Array, iterable: Value| -> JsResult {
        done(array.append_spread(vm, iterable))
    }

    GET_ITERATOR: ANYTHING, Types::OBJECTS, |vm, iterable: Value| -> JsResult {
        let iterator = IteratorRecord::from_iterable(vm, iterable)?;
        with_second(vm, Some(iterator.object), iterator.next)
    }
    STEP_ITERATOR: ANYTHING, Types::VALUE.union(Types::UNINITIALIZED), |vm, object: Value, next: Value| -> JsResult {
        let mut iterator = IteratorRecord { object, next };
        let value = iterator.step(vm)?;
        with_second(vm, value, iterator.next)
    }
    CLOSE_ITERATOR: ANYTHING, Types::UNDEFINED, |vm, object: Value, next: Value| -> JsResult {
        done(IteratorRecord { object, next }.close(vm))
    }
    ABORT_ITERATOR: ANYTHING, Types::UNDEFINED, |vm, object: Value, next: Value| -> JsResult {
        done(vm.attempt(|vm| IteratorRecord { object, next }.close(vm)).map(drop))
    }
    PREPARE_FOR_IN: ANYTHING, Types::OBJECTS.union(Types::UNDEFINED), |vm, subject: Value| -> JsResult {
        let (object, state) = ForInState::prepare(vm, subject)?;
        with_second(vm, Some(object), state.keys)
    }
    NEXT_KEY: ANYTHING, Types::STRING.union(Types::UNINITIALIZED), |vm, object: Value, keys: Value, index: Value| -> JsResult {
        let mut state = ForInState { keys, index };
        let key = state.next_key(vm, object)?;
        with_second(vm, key, state.index)
    }

    NEW_COROUTINE: ANYTHING, Types::OBJECT, |vm, callee: Function| -> JsResult {
        Coroutine::new(vm, callee).map(Value::from)
    }
    BEGIN_AWAIT: ANYTHING, Types::UNDEFINED, |vm, coroutine: Coroutine, value: Value| -> JsResult {
        done(coroutine.begin_await(vm, value))
    }
    SETTLE: ANYTHING, Types::VALUE, |vm, coroutine: Coroutine, is_resolved: bool, value: Value| -> JsResult {
        coroutine.settle(vm, if is_resolved { Ok(value) } else { Err(value) })
    }
}
