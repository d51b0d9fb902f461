//! `Math`.

mod fdlibm;
pub mod kernels;
mod sum;

use std::f64::consts;

use tickscope_vm::{
    Args, Attributes, ElementType, Family, JsResult, Native, Object, Value, Vm, exponentiate,
};

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&FUNCTIONS]
}

macro_rules! unary {
    ($name:literal, $kernel:expr) => {
        Native::method($name, 1, |vm, args| {
            Ok(Value::number($kernel(args.get(0).to_number(vm)?)))
        })
    };
}

/// For a function that leaves integers as they are.
macro_rules! rounding {
    ($name:literal, $kernel:expr) => {
        Native::method($name, 1, |vm, args| match args.get(0) {
            integer if integer.is_smi() => Ok(integer),
            other => Ok(Value::number($kernel(other.to_number(vm)?))),
        })
    };
}

static FUNCTIONS: [Native; 37] = [
    unary!("abs", f64::abs),
    unary!("acos", libm::acos),
    unary!("acosh", kernels::acosh),
    unary!("asin", libm::asin),
    unary!("asinh", kernels::asinh),
    unary!("atan", libm::atan),
    unary!("atanh", kernels::atanh),
    Native::method("atan2", 2, |vm, args| binary(vm, args, kernels::atan2)),
    rounding!("ceil", kernels::ceil),
    unary!("cbrt", kernels::cbrt),
    unary!("expm1", libm::expm1),
    Native::method("clz32", 1, |vm, args| {
        Ok(args.get(0).to_uint32(vm)?.leading_zeros().into())
    }),
    unary!("cos", kernels::cos),
    unary!("cosh", kernels::cosh),
    unary!("exp", kernels::exp),
    rounding!("floor", kernels::floor),
    unary!("fround", |number: f64| f64::from(number as f32)),
    Native::method("hypot", 2, hypot),
    Native::method("imul", 2, imul),
    unary!("log", kernels::log),
    unary!("log1p", kernels::log1p),
    unary!("log2", libm::log2),
    unary!("log10", kernels::log10),
    Native::method("max", 2, max),
    Native::method("min", 2, min),
    Native::method("pow", 2, |vm, args| binary(vm, args, exponentiate)),
    // The generator belongs to the thread, so a snapshot cannot replay its numbers.
    Native::method("random", 0, |_, _| Ok(Value::double(fastrand::f64()))),
    rounding!("round", kernels::round),
    unary!("sign", kernels::sign),
    unary!("sin", kernels::sin),
    unary!("sinh", kernels::sinh),
    unary!("sqrt", f64::sqrt),
    unary!("tan", libm::tan),
    unary!("tanh", kernels::tanh),
    rounding!("trunc", f64::trunc),
    Native::method("f16round", 1, f16round),
    Native::method("sumPrecise", 1, sum::sum_precise),
];

fn install(vm: &mut Vm) {
    let math = Object::new(vm);
    math.define_natives(vm, "Math", &FUNCTIONS);
    for (name, value) in [
        ("E", consts::E),
        ("LN10", consts::LN_10),
        ("LN2", consts::LN_2),
        ("LOG10E", consts::LOG10_E),
        ("LOG2E", consts::LOG2_E),
        ("PI", consts::PI),
        ("SQRT1_2", consts::FRAC_1_SQRT_2),
        ("SQRT2", consts::SQRT_2),
    ] {
        math.put(vm, name, value, Attributes::FROZEN);
    }
    math.define_tag(vm, "Math");
    vm.define_global("Math", math);
}

#[inline(always)]
fn binary(vm: &mut Vm, args: &Args<'_>, kernel: fn(f64, f64) -> f64) -> JsResult {
    let (left, right) = (args.get(0).to_number(vm)?, args.get(1).to_number(vm)?);
    Ok(kernel(left, right).into())
}

fn imul(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let (left, right) = (args.get(0).to_int32(vm)?, args.get(1).to_int32(vm)?);
    Ok(Value::smi(left.wrapping_mul(right)))
}

fn f16round(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let bits = ElementType::Float16.encode(vm, args.get(0))?;
    Ok(ElementType::Float16.decode(vm, bits))
}

fn max(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    extreme(vm, args, f64::NEG_INFINITY, i32::max, kernels::max)
}

fn min(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    extreme(vm, args, f64::INFINITY, i32::min, kernels::min)
}

#[inline(always)]
fn extreme(
    vm: &mut Vm,
    args: &Args<'_>,
    start: f64,
    on_integers: fn(i32, i32) -> i32,
    on_numbers: fn(f64, f64) -> f64,
) -> JsResult {
    if let [left, right] = args.values
        && let (Some(left), Some(right)) = (left.as_smi(), right.as_smi())
    {
        return Ok(Value::smi(on_integers(left, right)));
    }
    let mut result = start;
    for value in args.values {
        result = on_numbers(result, value.to_number(vm)?);
    }
    Ok(result.into())
}

fn hypot(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let mut few = [0.0; 4];
    let mut many = Vec::new();
    let sides = few.get_mut(..args.values.len()).unwrap_or_else(|| {
        many.resize(args.values.len(), 0.0);
        &mut many
    });
    for (side, value) in sides.iter_mut().zip(args.values) {
        *side = value.to_number(vm)?.abs();
    }
    Ok(kernels::hypot(sides).into())
}
