//! `join`, `toString` and `toLocaleString`.

use tickscope_vm::{
    Args, HeapType, JsResult, JsString, Object, StringBuilder, Units, Value, Vm, name,
};

use super::{read, receiver};
use crate::object::object_to_string;
use crate::support::coerce_this;

/// The identities of the objects that are being joined. One that contains itself gives an empty
/// string there, as in every browser.
#[derive(Default)]
struct Joining(Vec<u32>);

pub(super) fn join(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let separator = match args.get(0).defined() {
        Some(separator) => separator.to_js_string(vm)?,
        None => name!(",").string(vm),
    };
    join_once(vm, object, length, separator, false)
}

pub(super) fn to_locale_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = receiver(vm, args)?;
    let separator = name!(",").string(vm);
    join_once(vm, object, length, separator, true)
}

pub(super) fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = coerce_this(vm, args.this)?;
    match object.get(vm, name!("join"))?.as_function() {
        Some(join) => join.call(vm, object.into(), &[]),
        None => object_to_string(vm, object.into()),
    }
}

fn join_once(
    vm: &mut Vm,
    object: Object,
    length: u64,
    separator: JsString,
    localize: bool,
) -> JsResult {
    let identity = object.ptr().compressed();
    let joining = &mut vm.extension::<Joining>().0;
    if length == 0 || joining.contains(&identity) {
        return Ok(vm.empty_string().into());
    }
    joining.push(identity);
    let result = join_elements(vm, object, length, separator, localize);
    vm.extension::<Joining>().0.pop();
    result
}

fn join_elements(
    vm: &mut Vm,
    object: Object,
    length: u64,
    separator: JsString,
    localize: bool,
) -> JsResult {
    vm.check_string_length((length as usize - 1).saturating_mul(separator.len()))?;
    let separator = separator.units(vm);
    // A guess at the size spares short results the cost of growing.
    let mut text = StringBuilder::with_capacity(length.min(1024) as usize * 12);
    for index in 0..length {
        if index > 0 && !separator.is_empty() {
            text.push_units(separator);
        }
        let mut value = read(vm, object, index)?;
        if value.is_nullish() {
            continue;
        }
        if localize {
            value = value.invoke(vm, name!("toLocaleString"), &[])?;
        }
        if let Some(integer) = value.as_smi() {
            text.push_units(Units::Latin1(
                itoa::Buffer::new().format(integer).as_bytes(),
            ));
            continue;
        }
        let piece = value.to_js_string(vm)?;
        if length == 1 {
            return Ok(piece.into());
        }
        text.push_string(vm, piece);
        text.check(vm)?;
        vm.poll()?;
    }
    text.finish(vm).map(Value::from)
}
