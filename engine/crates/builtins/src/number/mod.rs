//! `Number`, and the global functions that parse and classify numbers.

mod format;
pub(crate) mod locale;
mod parse;

use tickscope_vm::{
    Args, Attributes, BigInt, Family, Intrinsic, JsResult, MAX_SAFE_INTEGER, Native, NumberWrapper,
    Value, Vm,
};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&CONSTRUCTOR, &STATICS, &METHODS, &PARSERS, &GLOBALS]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Number", 1, construct)];

static STATICS: [Native; 4] = [
    Native::method("isFinite", 1, |_, args| {
        is_number_that(args, f64::is_finite)
    }),
    Native::method("isInteger", 1, |_, args| is_number_that(args, is_integer)),
    Native::method("isNaN", 1, |_, args| is_number_that(args, f64::is_nan)),
    Native::method("isSafeInteger", 1, |_, args| {
        is_number_that(args, is_safe_integer)
    }),
];

static METHODS: [Native; 6] = [
    Native::method("toExponential", 1, to_exponential),
    Native::method("toFixed", 1, to_fixed),
    Native::method("toPrecision", 1, to_precision),
    Native::method("toString", 1, to_string),
    Native::method("valueOf", 0, |vm, args| {
        this_number_value(vm, args).map(Value::number)
    }),
    Native::method("toLocaleString", 0, to_locale_string),
];

/// Each is both a global and a property of `Number`.
static PARSERS: [Native; 2] = [
    Native::method("parseFloat", 1, parse::parse_float),
    Native::method("parseInt", 2, parse::parse_int),
];

static GLOBALS: [Native; 2] = [
    Native::method("isFinite", 1, |vm, args| {
        Ok(args.get(0).to_number(vm)?.is_finite().into())
    }),
    Native::method("isNaN", 1, |vm, args| {
        Ok(args.get(0).to_number(vm)?.is_nan().into())
    }),
];

fn install(vm: &mut Vm) {
    let number = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::NumberPrototype,
        &STATICS,
        &METHODS,
    );
    vm.define_global("Number", number);
    for native in &PARSERS {
        let function = native.instantiate(vm, "");
        number.put(vm, native.name, function, Attributes::HIDDEN);
        vm.define_global(native.name, function);
    }
    vm.global().define_natives(vm, "", &GLOBALS);
    for (name, value) in [
        ("MAX_VALUE", f64::MAX),
        ("MIN_VALUE", 0f64.next_up()),
        ("NaN", f64::NAN),
        ("NEGATIVE_INFINITY", f64::NEG_INFINITY),
        ("POSITIVE_INFINITY", f64::INFINITY),
        ("MAX_SAFE_INTEGER", MAX_SAFE_INTEGER as f64),
        ("MIN_SAFE_INTEGER", -(MAX_SAFE_INTEGER as f64)),
        ("EPSILON", f64::EPSILON),
    ] {
        number.put(vm, name, value, Attributes::FROZEN);
    }
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let numeric = match args.values.first() {
        Some(value) => value.to_numeric(vm)?,
        None => Value::smi(0),
    };
    let number = numeric
        .cast::<BigInt>()
        .map_or(numeric, |bigint| bigint.to_f64().into());
    if args.new_target.is_none() {
        return Ok(number);
    }
    let prototype = args.prototype_for(vm, Intrinsic::NumberPrototype)?;
    Ok(number.wrap(vm, prototype).into())
}

#[inline(always)]
fn is_number_that(args: &Args<'_>, test: fn(f64) -> bool) -> JsResult {
    Ok(args.get(0).as_number().is_some_and(test).into())
}

pub(crate) fn is_integer(number: f64) -> bool {
    // Every double past the range of `i64` is whole.
    number as i64 as f64 == number || number.is_finite() && number.abs() > i64::MAX as f64
}

fn is_safe_integer(number: f64) -> bool {
    is_integer(number) && number.abs() <= MAX_SAFE_INTEGER as f64
}

fn this_number_value(vm: &mut Vm, args: &Args<'_>) -> JsResult<f64> {
    let unwrapped = || args.this.cast().map(NumberWrapper::value);
    args.this.as_number().or_else(unwrapped).ok_or_else(|| {
        let method = args.callee.info().display_name();
        vm.type_error(format!("{method} requires that 'this' be a Number"))
    })
}

/// The most digits that the formatting methods give.
const MOST_DIGITS: f64 = 100.0;

fn check_digits(vm: &mut Vm, digits: f64, least: u8, what: &str) -> JsResult<u8> {
    if !(f64::from(least)..=MOST_DIGITS).contains(&digits) {
        return Err(vm.range_error(format!(
            "{what} argument must be between {least} and {MOST_DIGITS}"
        )));
    }
    Ok(digits as u8)
}

fn to_exponential(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let number = this_number_value(vm, args)?;
    let digits = args.get(0).to_integer(vm)?;
    if !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let digits = check_digits(vm, digits, 0, "toExponential()")?;
    let text = format::exponential(number, args.get(0).defined().map(|_| digits));
    Ok(vm.string(&text).into())
}

fn to_fixed(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let number = this_number_value(vm, args)?;
    let digits = args.get(0).to_integer(vm)?;
    let digits = check_digits(vm, digits, 0, "toFixed() digits")?;
    if !number.is_finite() || number.abs() >= 1e21 {
        return Ok(vm.number_to_string(number).into());
    }
    Ok(vm.string(&format::fixed(number, digits)).into())
}

fn to_precision(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let number = this_number_value(vm, args)?;
    let digits = args.get(0).to_integer(vm)?;
    if args.get(0).is_undefined() || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    let digits = check_digits(vm, digits, 1, "toPrecision()")?;
    Ok(vm.string(&format::with_precision(number, digits)).into())
}

/// The argument of a `toString` method.
pub(crate) fn to_radix(vm: &mut Vm, value: Value) -> JsResult<u32> {
    if value.is_undefined() {
        return Ok(10);
    }
    let radix = value.to_integer(vm)?;
    if !(2.0..=36.0).contains(&radix) {
        return Err(vm.range_error("toString() radix must be between 2 and 36"));
    }
    Ok(radix as u32)
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let number = this_number_value(vm, args)?;
    let radix = to_radix(vm, args.get(0))?;
    if radix == 10 || !number.is_finite() {
        return Ok(vm.number_to_string(number).into());
    }
    Ok(vm.string(&format::in_radix(number, radix)).into())
}

fn to_locale_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let number = this_number_value(vm, args)?;
    let style = locale::Style::from_options(vm, args.get(1))?;
    Ok(vm.string(&style.format_number(number)).into())
}
