//! `String`, its prototype and its iterator.

mod case;
mod collate;
mod compose;
mod extract;
mod find;
mod html;
mod iterator;
mod matching;
mod search;
mod unicode;

use tickscope_vm::{
    Args, Family, Intrinsic, JsResult, JsString, Native, StringBuilder, StringWrapper, Symbol,
    Thrown, Value, Vm, name,
};

use crate::support::alias;

pub(crate) use search::find;
pub(crate) use unicode::{code_point_at, code_points, is_surrogate};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![
        &CONSTRUCTOR,
        STATICS,
        METHODS,
        html::METHODS,
        iterator::METHODS,
    ]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("String", 1, construct)];

static STATICS: &[Native] = &[
    Native::method("fromCharCode", 1, from_char_code),
    Native::method("fromCodePoint", 1, from_code_point),
    Native::method("raw", 1, raw),
];

static METHODS: &[Native] = &[
    Native::method("at", 1, extract::at),
    Native::method("charAt", 1, extract::char_at),
    Native::method("charCodeAt", 1, extract::char_code_at),
    Native::method("codePointAt", 1, extract::code_point_at),
    Native::method("concat", 1, compose::concat),
    Native::method("endsWith", 1, find::ends_with),
    Native::method("includes", 1, find::includes),
    Native::method("indexOf", 1, find::index_of),
    Native::method("isWellFormed", 0, unicode::is_well_formed),
    Native::method("lastIndexOf", 1, find::last_index_of),
    Native::method("localeCompare", 1, collate::locale_compare),
    Native::method("match", 1, matching::match_),
    Native::method("matchAll", 1, matching::match_all),
    Native::method("normalize", 0, unicode::normalize),
    Native::method("padEnd", 1, compose::pad_end),
    Native::method("padStart", 1, compose::pad_start),
    Native::method("repeat", 1, compose::repeat),
    Native::method("replace", 2, matching::replace),
    Native::method("replaceAll", 2, matching::replace_all),
    Native::method("search", 1, matching::search),
    Native::method("slice", 2, extract::slice),
    Native::method("split", 2, matching::split),
    Native::method("startsWith", 1, find::starts_with),
    Native::method("substr", 2, extract::substr),
    Native::method("substring", 2, extract::substring),
    Native::method("toLocaleLowerCase", 0, case::to_lower_case),
    Native::method("toLocaleUpperCase", 0, case::to_upper_case),
    Native::method("toLowerCase", 0, case::to_lower_case),
    Native::method("toString", 0, value_of),
    Native::method("toUpperCase", 0, case::to_upper_case),
    Native::method("toWellFormed", 0, unicode::to_well_formed),
    Native::method("trim", 0, extract::trim),
    Native::method("trimEnd", 0, extract::trim_end),
    Native::method("trimStart", 0, extract::trim_start),
    Native::method("valueOf", 0, value_of),
    Native::method("@@iterator", 0, iterator::create),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::StringPrototype,
        STATICS,
        METHODS,
    );
    vm.define_global("String", constructor);
    let prototype = vm.intrinsic(Intrinsic::StringPrototype);
    prototype.define_natives(vm, "String.prototype", html::METHODS);
    alias(vm, prototype, "trimLeft", "trimStart");
    alias(vm, prototype, "trimRight", "trimEnd");
    let iterator_prototype = vm.intrinsic(Intrinsic::StringIteratorPrototype);
    iterator_prototype.define_natives(vm, "StringIterator", iterator::METHODS);
    iterator_prototype.define_tag(vm, "String Iterator");
}

/// RequireObjectCoercible of `this`.
#[inline(always)]
fn require_this(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    #[cold]
    fn refuse(vm: &mut Vm, args: &Args<'_>) -> Thrown {
        let name = args.callee.info().display_name();
        vm.type_error(format!("{name} called on null or undefined"))
    }
    if args.this.is_nullish() {
        return Err(refuse(vm, args));
    }
    Ok(args.this)
}

/// How most methods start: `this`, converted to a string.
#[inline(always)]
fn this_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<JsString> {
    match args.this.as_string() {
        Some(string) => Ok(string),
        None => require_this(vm, args)?.to_js_string(vm),
    }
}

/// ToIntegerOrInfinity, saturating.
#[inline(always)]
fn to_position(vm: &mut Vm, value: Value) -> JsResult<i64> {
    match value.as_smi() {
        Some(integer) => Ok(integer.into()),
        None => Ok(value.to_integer(vm)? as i64),
    }
}

/// A position within `0..=length`.
#[inline(always)]
fn to_clamped_position(
    vm: &mut Vm,
    value: Value,
    length: usize,
    if_undefined: usize,
) -> JsResult<usize> {
    if value.is_undefined() {
        return Ok(if_undefined);
    }
    Ok((to_position(vm, value)?.max(0) as usize).min(length))
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let string = match args.values.first() {
        None => vm.empty_string(),
        Some(value) => match value.cast::<Symbol>().filter(|_| args.new_target.is_none()) {
            Some(symbol) => {
                let description = symbol.description().unwrap_or(vm.empty_string());
                let close = vm.string(")");
                vm.string("Symbol(")
                    .concat(vm, description)?
                    .concat(vm, close)?
            }
            None => value.to_js_string(vm)?,
        },
    };
    if args.new_target.is_none() {
        return Ok(string.into());
    }
    let prototype = args.prototype_for(vm, Intrinsic::StringPrototype)?;
    Ok(Value::from(string).wrap(vm, prototype).into())
}

fn value_of(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let wrapped = || args.this.cast().map(StringWrapper::value);
    args.this
        .as_string()
        .or_else(wrapped)
        .map(Value::from)
        .ok_or_else(|| {
            let name = args.callee.info().display_name();
            vm.type_error(format!("{name} requires that 'this' be a String"))
        })
}

fn from_char_code(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let [code] = args.values {
        let unit = code.to_uint32(vm)? as u16;
        return Ok(JsString::from_unit(vm, unit).into());
    }
    let mut result = StringBuilder::with_capacity(args.values.len());
    for code in args.values {
        result.push_unit(code.to_uint32(vm)? as u16);
    }
    result.finish(vm).map(Value::from)
}

fn from_code_point(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if let [code] = args.values
        && let Some(Ok(unit)) = code.as_smi().map(u16::try_from)
    {
        return Ok(JsString::from_unit(vm, unit).into());
    }
    let mut result = StringBuilder::with_capacity(args.values.len());
    for value in args.values {
        let number = value.to_number(vm)?;
        let code_point = number as u32;
        if f64::from(code_point) != number || code_point > u32::from(char::MAX) {
            return Err(vm.range_error(format!("Invalid code point {value:?}")));
        }
        result.push_code_point(code_point);
    }
    result.finish(vm).map(Value::from)
}

fn raw(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let literals = args
        .get(0)
        .to_object(vm)?
        .get(vm, name!("raw"))?
        .to_object(vm)?;
    let count = literals.length_of_array_like(vm)?;
    let mut result = StringBuilder::new();
    for index in 0..count {
        let literal = literals.get(vm, index)?.to_js_string(vm)?;
        result.push_string(vm, literal);
        if let Some(value) = args
            .rest(1)
            .get(index as usize)
            .filter(|_| index + 1 < count)
        {
            let substitution = value.to_js_string(vm)?;
            result.push_string(vm, substitution);
        }
        result.check(vm)?;
        vm.poll()?;
    }
    result.finish(vm).map(Value::from)
}
