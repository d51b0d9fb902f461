//! Type conversion (section 7.1 of the spec).

use num_traits::ToPrimitive;

use crate::{
    BigInt, Function, IntoKey, JsResult, JsString, Key, Object, Symbol, Units, Unpacked, Value, Vm,
    WellKnown, name,
};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// The type that ToPrimitive should prefer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefer {
    Default,
    Number,
    String,
}

/// ToInt32 of a number.
#[inline(always)]
pub fn wrap_to_int32(number: f64) -> i32 {
    if number.abs() < i64::MAX as f64 {
        // SAFETY: the number is finite and fits.
        return unsafe { number.to_int_unchecked::<i64>() } as i32;
    }
    wrap_huge(number)
}

#[cold]
fn wrap_huge(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

/// Number::toString in base 10.
pub fn number_to_string(number: f64) -> String {
    ryu_js::Buffer::new().format(number).to_owned()
}

/// The trimmed text, if it is ASCII as every numeric literal is.
fn numeric_text(units: Units<'_>) -> Option<String> {
    let trimmed = units.trim_start().trim_end();
    trimmed
        .iter()
        .map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii).map(char::from))
        .collect()
}

fn parse_digits(digits: &str, radix: u32) -> Option<num_bigint::BigInt> {
    let is_plain = digits.chars().all(|digit| digit.is_digit(radix));
    is_plain
        .then(|| crate::bigint::parse_magnitude(digits.as_bytes(), radix))?
        .map(Into::into)
}

/// The digits and the radix of a `0x`, `0o` or `0b` literal.
fn split_radix(text: &str) -> Option<(&str, u32)> {
    let radix = match text.get(..2)? {
        "0x" | "0X" => 16,
        "0o" | "0O" => 8,
        "0b" | "0B" => 2,
        _ => return None,
    };
    Some((&text[2..], radix))
}

/// StringToNumber.
pub fn string_to_number(units: Units<'_>) -> f64 {
    if let Some(index) = units.as_array_index() {
        return index.into();
    }
    let parse = |text: String| {
        if let Some((digits, radix)) = split_radix(&text) {
            let is_huge = digits.trim_start_matches('0').len() > f64::MAX_EXP as usize;
            if is_huge && digits.chars().all(|digit| digit.is_digit(radix)) {
                return Some(f64::INFINITY);
            }
            return parse_digits(digits, radix)?.to_f64();
        }
        // Rust's grammar is JavaScript's, but for its own spellings of infinity and NaN.
        match text.strip_prefix(['+', '-']).unwrap_or(&text) {
            _ if text.is_empty() => Some(0.0),
            word if word.starts_with(char::is_alphabetic) && word != "Infinity" => None,
            _ => text.parse().ok(),
        }
    };
    numeric_text(units).and_then(parse).unwrap_or(f64::NAN)
}

/// StringToBigInt.
pub fn string_to_bigint(units: Units<'_>) -> Option<num_bigint::BigInt> {
    let text = numeric_text(units)?;
    if text.is_empty() {
        return Some(num_bigint::BigInt::ZERO);
    }
    if let Some((digits, radix)) = split_radix(&text) {
        return parse_digits(digits, radix);
    }
    match text.strip_prefix('-') {
        Some(digits) => parse_digits(digits, 10).map(|magnitude| -magnitude),
        None => parse_digits(text.strip_prefix('+').unwrap_or(&text), 10),
    }
}

impl Vm {
    pub fn number_to_string(&mut self, number: f64) -> JsString {
        let Some(integer) = Value::number(number).as_smi() else {
            return self.string(ryu_js::Buffer::new().format(number));
        };
        // The same few integers are turned into strings over and over, as keys and in output.
        let cache = self.roots.integer_strings();
        if let Some(string) = cache.get(integer as usize).and_then(Value::as_string) {
            return string;
        }
        let string = JsString::new(
            self,
            Units::Latin1(itoa::Buffer::new().format(integer).as_bytes()),
        );
        if (integer as usize) < cache.len() {
            cache.set(integer as usize, Value::from(string));
        }
        string
    }
}

impl Object {
    /// OrdinaryToPrimitive.
    pub fn ordinary_to_primitive(self, vm: &mut Vm, prefer: Prefer) -> JsResult<Value> {
        let mut methods = [name!("valueOf"), name!("toString")];
        if prefer == Prefer::String {
            methods.reverse();
        }
        for name in methods {
            if let Some(method) = self.get(vm, name)?.as_function() {
                let result = method.call(vm, self.into(), &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(vm.type_error("Cannot convert object to primitive value"))
    }

    fn to_primitive(self, vm: &mut Vm, prefer: Prefer) -> JsResult<Value> {
        let Some(method) = Value::from(self).get_method(vm, WellKnown::ToPrimitive)? else {
            return self.ordinary_to_primitive(vm, prefer);
        };
        let hint = match prefer {
            Prefer::Default => name!("default"),
            Prefer::Number => name!("number"),
            Prefer::String => name!("string"),
        };
        let hint = hint.string(vm);
        let result = method.call(vm, self.into(), &[hint.into()])?;
        if result.is_object() {
            return Err(vm.type_error("Cannot convert object to primitive value"));
        }
        Ok(result)
    }
}

impl Value {
    #[inline]
    pub fn to_primitive(self, vm: &mut Vm, prefer: Prefer) -> JsResult<Self> {
        match self.as_object() {
            Some(object) => object.to_primitive(vm, prefer),
            None => Ok(self),
        }
    }

    #[inline(always)]
    pub fn to_number(self, vm: &mut Vm) -> JsResult<f64> {
        match self.as_number() {
            Some(number) => Ok(number),
            None => self.convert_to_number(vm),
        }
    }

    fn convert_to_number(self, vm: &mut Vm) -> JsResult<f64> {
        match self.unpack() {
            Unpacked::Undefined => Ok(f64::NAN),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(boolean) => Ok(u8::from(boolean).into()),
            Unpacked::Number(number) => Ok(number),
            Unpacked::String(string) => Ok(string_to_number(string.units(vm))),
            Unpacked::Symbol(_) => Err(vm.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(vm.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Object(object) => object.to_primitive(vm, Prefer::Number)?.to_number(vm),
        }
    }

    /// A number or a BigInt.
    pub fn to_numeric(self, vm: &mut Vm) -> JsResult<Self> {
        let primitive = self.to_primitive(vm, Prefer::Number)?;
        if primitive.cast::<BigInt>().is_some() {
            return Ok(primitive);
        }
        primitive.to_number(vm).map(Self::number)
    }

    /// ToIntegerOrInfinity.
    #[inline]
    pub fn to_integer(self, vm: &mut Vm) -> JsResult<f64> {
        if let Some(integer) = self.as_smi() {
            return Ok(integer.into());
        }
        let number = self.to_number(vm)?;
        // Adding zero turns -0 into +0.
        Ok(if number.is_nan() {
            0.0
        } else {
            number.trunc() + 0.0
        })
    }

    #[inline]
    pub fn to_int32(self, vm: &mut Vm) -> JsResult<i32> {
        match self.as_smi() {
            Some(integer) => Ok(integer),
            None => self.to_number(vm).map(wrap_to_int32),
        }
    }

    #[inline]
    pub fn to_uint32(self, vm: &mut Vm) -> JsResult<u32> {
        Ok(self.to_int32(vm)? as u32)
    }

    #[inline]
    pub fn to_length(self, vm: &mut Vm) -> JsResult<u64> {
        Ok((self.to_integer(vm)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// ToIndex. `what` names the value in the RangeError.
    pub fn to_index(self, vm: &mut Vm, what: &str) -> JsResult<u64> {
        let integer = self.to_integer(vm)?;
        if !(0.0..=MAX_SAFE_INTEGER as f64).contains(&integer) {
            return Err(vm.range_error(format!("Invalid {what}")));
        }
        Ok(integer as u64)
    }

    /// An index as `slice` takes them: from the end if negative, and clamped to `0..=length`.
    #[inline]
    pub fn to_relative_index(self, vm: &mut Vm, length: u64, if_undefined: u64) -> JsResult<u64> {
        let relative = match self.as_smi() {
            Some(integer) => integer.into(),
            None if self.is_undefined() => return Ok(if_undefined),
            None => self.to_integer(vm)? as i64,
        };
        Ok(match u64::try_from(relative) {
            Ok(index) => index.min(length),
            Err(_) => length.saturating_sub(relative.unsigned_abs()),
        })
    }

    pub fn to_bigint(self, vm: &mut Vm) -> JsResult<BigInt> {
        let primitive = self.to_primitive(vm, Prefer::Number)?;
        let failure = || format!("Cannot convert {primitive:?} to a BigInt");
        match primitive.unpack() {
            Unpacked::BigInt(bigint) => Ok(bigint),
            Unpacked::Boolean(boolean) => Ok(BigInt::from_i128(vm, boolean.into())),
            Unpacked::String(string) => match string_to_bigint(string.units(vm)) {
                Some(value) => BigInt::new(vm, &value),
                None => Err(vm.syntax_error(failure())),
            },
            _ => Err(vm.type_error(failure())),
        }
    }

    /// ToString.
    #[inline(always)]
    pub fn to_js_string(self, vm: &mut Vm) -> JsResult<JsString> {
        match self.as_string() {
            Some(string) => Ok(string),
            None => self.convert_to_string(vm),
        }
    }

    fn convert_to_string(self, vm: &mut Vm) -> JsResult<JsString> {
        Ok(match self.unpack() {
            Unpacked::Undefined => name!("undefined").string(vm),
            Unpacked::Null => name!("null").string(vm),
            Unpacked::Boolean(true) => name!("true").string(vm),
            Unpacked::Boolean(false) => name!("false").string(vm),
            Unpacked::Number(number) => vm.number_to_string(number),
            Unpacked::String(string) => string,
            Unpacked::Symbol(_) => {
                return Err(vm.type_error("Cannot convert a Symbol value to a string"));
            }
            Unpacked::BigInt(bigint) => vm.string(&bigint.value().to_string()),
            Unpacked::Object(object) => {
                object.to_primitive(vm, Prefer::String)?.to_js_string(vm)?
            }
        })
    }

    #[inline]
    pub fn to_object(self, vm: &mut Vm) -> JsResult<Object> {
        if let Some(object) = self.as_object() {
            return Ok(object);
        }
        match self.primitive_prototype(vm) {
            Some(prototype) => Ok(self.wrap(vm, prototype)),
            None => Err(vm.type_error("Cannot convert undefined or null to object")),
        }
    }

    /// ToPropertyKey.
    #[inline]
    pub fn to_key(self, vm: &mut Vm) -> JsResult<Key> {
        match Key::known(self) {
            Some(key) => Ok(key),
            None => self.convert_to_key(vm),
        }
    }

    fn convert_to_key(self, vm: &mut Vm) -> JsResult<Key> {
        if let Some(number) = self
            .as_number()
            .filter(|&number| f64::from(number as u32) == number)
        {
            return Ok((number as u32).into_key(vm));
        }
        let primitive = self.to_primitive(vm, Prefer::String)?;
        match primitive.cast::<Symbol>() {
            Some(symbol) => Ok(symbol.into_key(vm)),
            None => Ok(primitive.to_js_string(vm)?.into_key(vm)),
        }
    }

    /// Throws a TypeError unless it is callable.
    #[inline]
    pub fn to_function(self, vm: &mut Vm) -> JsResult<Function> {
        self.as_function()
            .ok_or_else(|| vm.type_error(format!("{self:?} is not a function")))
    }

    #[inline]
    pub fn as_constructor(self) -> Option<Function> {
        self.as_function()
            .filter(|function| function.is_constructor())
    }

    /// Throws a TypeError unless it is a constructor.
    #[inline]
    pub fn to_constructor(self, vm: &mut Vm) -> JsResult<Function> {
        self.as_constructor()
            .ok_or_else(|| vm.type_error(format!("{self:?} is not a constructor")))
    }
}
