//! The arithmetic operators on values of any type.

use crate::convert::wrap_to_int32;
use crate::{BigInt, JsResult, Prefer, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Exp,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightLogical,
}

/// Number::exponentiate.
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || base.abs() == 1.0 && exponent.is_infinite() {
        return f64::NAN;
    }
    // V8 takes these two short cuts, which now and then change the last bit.
    if exponent == 2.0 {
        return base * base;
    }
    if exponent == 0.5 && base > 0.0 {
        return base.sqrt();
    }
    // Code that packs bits spells its constants so, as in `x / 2 ** 32`.
    if base == 2.0 && f64::from(exponent as u8) == exponent {
        return f64::from_bits((1023 + exponent as u64) << 52);
    }
    base.powf(exponent)
}

/// Number::remainder.
pub fn remainder(left: f64, right: f64) -> f64 {
    // Whole numbers past 32 bits are common in hashes, and `fmod` is slow for them.
    let (whole_left, whole_right) = (left as i64, right as i64);
    let is_whole = whole_left as f64 == left && whole_right as f64 == right;
    if is_whole && whole_left != i64::MAX && (1..i64::MAX).contains(&whole_right) {
        return ((whole_left % whole_right) as f64).copysign(left);
    }
    left % right
}

impl Operator {
    #[inline(always)]
    pub fn is_bitwise(self) -> bool {
        self as u8 >= Self::BitAnd as u8
    }

    /// The result for small integers, if it is one too.
    #[inline(always)]
    pub fn on_integers(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Sub => left.checked_sub(right),
            Self::Mul => left
                .checked_mul(right)
                .filter(|&product| product != 0 || (left | right) >= 0),
            Self::Div => {
                let quotient = f64::from(left) / f64::from(right);
                Value::number(quotient).as_smi()
            }
            Self::Mod if left >= 0 && right > 0 => Some((left as u32 % right as u32) as i32),
            Self::Mod | Self::Exp => None,
            Self::BitAnd => Some(left & right),
            Self::BitOr => Some(left | right),
            Self::BitXor => Some(left ^ right),
            Self::ShiftLeft => Some(left.wrapping_shl(right as u32)),
            Self::ShiftRight => Some(left.wrapping_shr(right as u32)),
            Self::ShiftRightLogical => (left as u32).wrapping_shr(right as u32).try_into().ok(),
        }
    }

    #[inline(always)]
    pub fn on_numbers(self, left: f64, right: f64) -> Value {
        match self {
            Self::Add => Value::arithmetic_result(left + right),
            Self::Sub => Value::arithmetic_result(left - right),
            Self::Mul => Value::arithmetic_result(left * right),
            Self::Div => Value::arithmetic_result(left / right),
            Self::Mod => Value::number(remainder(left, right)),
            Self::Exp => Value::number(exponentiate(left, right)),
            _ => {
                let (left, right) = (wrap_to_int32(left), wrap_to_int32(right));
                match self.on_integers(left, right) {
                    Some(result) => Value::smi(result),
                    None => (left as u32).into(),
                }
            }
        }
    }

    /// ApplyStringOrNumericBinaryOperator.
    pub fn apply(self, vm: &mut Vm, mut left: Value, mut right: Value) -> JsResult<Value> {
        if self == Self::Add {
            left = left.to_primitive(vm, Prefer::Default)?;
            right = right.to_primitive(vm, Prefer::Default)?;
            if left.is_string() || right.is_string() {
                let (left, right) = (left.to_js_string(vm)?, right.to_js_string(vm)?);
                return Ok(left.concat(vm, right)?.into());
            }
        }
        let (left, right) = (left.to_numeric(vm)?, right.to_numeric(vm)?);
        if let Some((left, right)) = left.as_number().zip(right.as_number()) {
            let result = self.on_numbers(left, right);
            return Ok(result.as_number().map_or(result, Value::number));
        }
        match left.cast().zip(right.cast()) {
            Some((left, right)) => self.on_bigints(vm, left, right).map(Value::from),
            None => {
                Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions"))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum UnaryOperator {
    Increment,
    Decrement,
    Negate,
    BitNot,
    ToNumber,
    ToNumeric,
}

impl UnaryOperator {
    /// The result for a small integer, if it is one too.
    #[inline(always)]
    pub fn on_integer(self, value: i32) -> Option<i32> {
        match self {
            Self::Increment => value.checked_add(1),
            Self::Decrement => value.checked_sub(1),
            Self::Negate => value.checked_neg().filter(|_| value != 0),
            Self::BitNot => Some(!value),
            Self::ToNumber | Self::ToNumeric => Some(value),
        }
    }

    #[inline(always)]
    pub fn on_number(self, value: f64) -> Value {
        match self {
            Self::Increment => Value::arithmetic_result(value + 1.0),
            Self::Decrement => Value::arithmetic_result(value - 1.0),
            Self::Negate => Value::arithmetic_result(-value),
            Self::BitNot => Value::smi(!wrap_to_int32(value)),
            Self::ToNumber | Self::ToNumeric => Value::arithmetic_result(value),
        }
    }

    pub fn apply(self, vm: &mut Vm, value: Value) -> JsResult<Value> {
        let numeric = value.to_numeric(vm)?;
        let Some(bigint) = numeric.cast::<BigInt>().filter(|_| self != Self::ToNumber) else {
            let result = self.on_number(numeric.to_number(vm)?);
            return Ok(result.as_number().map_or(result, Value::number));
        };
        let (operator, operand) = match self {
            Self::Increment => (Operator::Add, 1),
            Self::Decrement => (Operator::Sub, 1),
            Self::Negate => (Operator::Mul, -1),
            Self::BitNot => (Operator::BitXor, -1),
            Self::ToNumber | Self::ToNumeric => return Ok(numeric),
        };
        let operand = BigInt::from_i128(vm, operand);
        operator.on_bigints(vm, bigint, operand).map(Value::from)
    }
}
