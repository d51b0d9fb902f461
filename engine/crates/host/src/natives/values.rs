//! What `inspect` and its kin must know of a value, and JavaScript cannot find out.

use tickscope_builtins::{IterationKind, remaining_entries};
use tickscope_bytecode::FunctionKind;
use tickscope_vm::{
    Args, Array, ArrayBuffer, CellKind, JsResult, Name, Native, Object, Promise, PromiseState,
    Proxy, Value, Vm, name,
};
use unicode_width::UnicodeWidthChar;

use super::{Arguments, ToValue};

pub(super) static NATIVES: &[Native] = &[
    Native::method("kindOf", 1, |vm, args| {
        Ok(args
            .get(0)
            .as_object()
            .map_or(name!("primitive"), kind_name)
            .string(vm)
            .into())
    }),
    Native::method("functionKind", 1, function_kind),
    Native::method("namedKeys", 1, named_keys),
    Native::method("proxyParts", 1, |vm, args| {
        let Some(proxy) = args.get(0).as_object().and_then(Proxy::of) else {
            return Ok(Value::UNDEFINED);
        };
        let parts = proxy
            .parts(vm)
            .map_or([Value::NULL; 2], |(target, handler)| {
                [target.into(), handler.into()]
            });
        Ok(Array::from_values(vm, &parts).into())
    }),
    Native::method("promiseState", 1, |vm, args| {
        let Some(promise) = args.get(0).cast::<Promise>() else {
            return Ok(Value::UNDEFINED);
        };
        let state = match promise.state() {
            PromiseState::Pending => name!("pending"),
            PromiseState::Fulfilled => name!("fulfilled"),
            PromiseState::Rejected => name!("rejected"),
        };
        let pair = [state.string(vm).into(), promise.result()];
        Ok(Array::from_values(vm, &pair).into())
    }),
    Native::method("iteratorPreview", 1, |vm, args| {
        let iterator = args.get(0).to_object(vm)?;
        Ok(
            remaining_entries(vm, iterator).map_or(Value::UNDEFINED, |(items, kind)| {
                Array::from_values(
                    vm,
                    &[items.into(), matches!(kind, IterationKind::Entries).into()],
                )
                .into()
            }),
        )
    }),
    Native::method("displayWidth", 1, |vm, args| {
        args.text(vm, 0)?
            .chars()
            .filter_map(UnicodeWidthChar::width)
            .sum::<usize>()
            .to_value(vm)
    }),
    Native::method("callerLine", 0, |vm, _| caller_line(vm).to_value(vm)),
];

fn kind_name(object: Object) -> &'static Name {
    match object.kind() {
        CellKind::Object => name!("Object"),
        CellKind::Array => name!("Array"),
        CellKind::Arguments => name!("Arguments"),
        CellKind::Error => name!("Error"),
        CellKind::BooleanWrapper => name!("Boolean"),
        CellKind::NumberWrapper => name!("Number"),
        CellKind::StringWrapper => name!("String"),
        CellKind::SymbolWrapper => name!("Symbol"),
        CellKind::BigIntWrapper => name!("BigInt"),
        CellKind::Date => name!("Date"),
        CellKind::RegExp => name!("RegExp"),
        CellKind::Map => name!("Map"),
        CellKind::Set => name!("Set"),
        CellKind::MapIterator => name!("MapIterator"),
        CellKind::SetIterator => name!("SetIterator"),
        CellKind::WeakMap => name!("WeakMap"),
        CellKind::WeakSet => name!("WeakSet"),
        CellKind::WeakRef => name!("WeakRef"),
        CellKind::ArrayBuffer if object.cast().is_some_and(ArrayBuffer::is_shared) => {
            name!("SharedArrayBuffer")
        }
        CellKind::ArrayBuffer => name!("ArrayBuffer"),
        CellKind::DataView => name!("DataView"),
        CellKind::TypedArray => name!("TypedArray"),
        CellKind::Promise => name!("Promise"),
        CellKind::Coroutine => name!("Generator"),
        CellKind::ModuleNamespace => name!("Module"),
        CellKind::Proxy | CellKind::CallableProxy => name!("Proxy"),
        CellKind::Function => name!("Function"),
        _ => name!("other"),
    }
}

fn function_kind(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let kind = match args.get(0).to_function(vm)?.info().kind() {
        FunctionKind::Normal | FunctionKind::Method => name!("Function"),
        FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => name!("class"),
        FunctionKind::Generator => name!("GeneratorFunction"),
        FunctionKind::Async => name!("AsyncFunction"),
        FunctionKind::AsyncGenerator => name!("AsyncGeneratorFunction"),
    };
    Ok(kind.string(vm).into())
}

/// An array's own keys without its indices, of which it may have millions.
fn named_keys(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let keys = Array::new(vm);
    if object.kind() == CellKind::Array {
        let length = name!("length").string(vm);
        keys.push(vm, length);
    }
    for wants_symbols in [false, true] {
        for (key, _) in object.shape().properties() {
            if key.as_index().is_none()
                && !key.is_private()
                && key.as_symbol().is_some() == wants_symbols
            {
                let key = key.to_value(vm);
                keys.push(vm, key);
            }
        }
    }
    Ok(keys.into())
}

/// The line at which the program called into the host, split at the call.
fn caller_line(vm: &mut Vm) -> Option<(String, String)> {
    let frame = vm
        .stack_frames()
        .find(|frame| frame.info.script().is_some_and(|script| !script.is_host()))?;
    let position = frame.source_position(vm)? as usize;
    let script = frame.info.script()?.data(vm);
    let (before, after) = script.source.text.split_at_checked(position)?;
    Some((
        before.rsplit('\n').next()?.to_owned(),
        after.lines().next()?.to_owned(),
    ))
}
