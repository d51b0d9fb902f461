//! `BigInt`.

use num_traits::{FromPrimitive, One};
use tickscope_vm::{
    Args, BigInt, BigIntWrapper, Family, Intrinsic, JsResult, Native, Prefer, Value, Vm,
};

use crate::number::{is_integer, locale, to_radix};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&CONSTRUCTOR, &STATICS, &METHODS]
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("BigInt", 1, convert)];

static STATICS: [Native; 2] = [
    Native::method("asUintN", 2, |vm, args| truncate(vm, args, false)),
    Native::method("asIntN", 2, |vm, args| truncate(vm, args, true)),
];

static METHODS: [Native; 3] = [
    Native::method("toLocaleString", 0, to_locale_string),
    Native::method("toString", 0, to_string),
    Native::method("valueOf", 0, |vm, args| {
        this_bigint_value(vm, args).map(Value::from)
    }),
];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::BigIntPrototype,
        &STATICS,
        &METHODS,
    );
    vm.intrinsic(Intrinsic::BigIntPrototype)
        .define_tag(vm, "BigInt");
    vm.define_global("BigInt", constructor);
}

fn convert(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if args.new_target.is_some() {
        return Err(vm.type_error("BigInt is not a constructor"));
    }
    let primitive = args.get(0).to_primitive(vm, Prefer::Number)?;
    let Some(number) = primitive.as_number() else {
        return primitive.to_bigint(vm).map(Value::from);
    };
    if !is_integer(number) {
        return Err(vm.range_error(format!(
            "The number {primitive:?} cannot be converted to a BigInt because it is not an integer"
        )));
    }
    if number.abs() < i64::MAX as f64 {
        return Ok(BigInt::from_i128(vm, (number as i64).into()).into());
    }
    BigInt::new(
        vm,
        &num_bigint::BigInt::from_f64(number).unwrap_or_default(),
    )
    .map(Value::from)
}

/// `asIntN` and `asUintN`.
fn truncate(vm: &mut Vm, args: &Args<'_>, is_signed: bool) -> JsResult {
    let bits = args
        .get(0)
        .to_index(vm, "value: not (convertible to) a safe integer")?;
    let bigint = args.get(1).to_bigint(vm)?;
    if bits <= 64 {
        let unused = 64 - bits as u32;
        let top = bigint.to_wrapped_u64().unbounded_shl(unused);
        let extended = if is_signed {
            i128::from(top as i64)
        } else {
            i128::from(top)
        };
        return Ok(BigInt::from_i128(vm, extended >> unused).into());
    }
    if bigint.bits() < bits && (is_signed || !bigint.is_negative()) {
        return Ok(bigint.into());
    }
    BigInt::check_bits(vm, bits)?;
    let modulus = num_bigint::BigInt::one() << bits;
    let mut result = bigint.value() & (&modulus - 1u8);
    if is_signed && result.bit(bits - 1) {
        result -= modulus;
    }
    BigInt::new(vm, &result).map(Value::from)
}

fn this_bigint_value(vm: &mut Vm, args: &Args<'_>) -> JsResult<BigInt> {
    let unwrapped = || args.this.cast().map(BigIntWrapper::value);
    args.this.cast().or_else(unwrapped).ok_or_else(|| {
        let method = args.callee.info().display_name();
        vm.type_error(format!("{method} requires that 'this' be a BigInt"))
    })
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let bigint = this_bigint_value(vm, args)?;
    let radix = to_radix(vm, args.get(0))?;
    Ok(vm.string(&bigint.value().to_str_radix(radix)).into())
}

fn to_locale_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let bigint = this_bigint_value(vm, args)?;
    let style = locale::Style::from_options(vm, args.get(1))?;
    Ok(vm.string(&style.format_bigint(bigint)).into())
}
