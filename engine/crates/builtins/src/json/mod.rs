//! `JSON`.

mod error;
mod objects;
mod parse;
mod quote;
mod revive;
mod scan;
mod stringify;

use tickscope_vm::{
    Args, Attributes, Family, Integrity, JsResult, JsString, Native, Object, Value, Vm, name,
    object_struct,
};

pub use parse::parse_json;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![FUNCTIONS]
}

static FUNCTIONS: &[Native] = &[
    Native::method("parse", 2, parse),
    Native::method("stringify", 3, stringify::stringify),
    Native::method("rawJSON", 1, raw_json),
    Native::method("isRawJSON", 1, |_, args| {
        Ok(args.get(0).cast::<RawJson>().is_some().into())
    }),
];

object_struct! {
    struct RawJson: RawJson {
        text: JsString,
    }
}

fn install(vm: &mut Vm) {
    let json = Object::new(vm);
    json.define_natives(vm, "JSON", FUNCTIONS);
    json.define_tag(vm, "JSON");
    vm.define_global("JSON", json);
    objects::install_cache(vm);
}

fn parse(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let text = args.get(0).to_js_string(vm)?;
    match args.get(1).as_function() {
        Some(reviver) => revive::parse_and_revive(vm, text, reviver),
        None => parse_json(vm, text),
    }
}

fn raw_json(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let text = args.get(0).to_js_string(vm)?;
    let units = text.units(vm);
    if parse_json(vm, text)?.is_object() || units.trim_start().trim_end().len() < units.len() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let raw = RawJson::create(vm, None, RawJsonFields { text });
    raw.put(vm, name!("rawJSON"), text, Attributes::DEFAULT);
    raw.set_integrity_level(vm, Integrity::Frozen)?;
    Ok(raw.into())
}

/// `{ "": value }`, the holder that a reviver or replacer first sees.
fn root_holder(vm: &mut Vm, value: Value) -> Object {
    let holder = Object::new(vm);
    holder.put(vm, name!(""), value, Attributes::DEFAULT);
    holder
}
