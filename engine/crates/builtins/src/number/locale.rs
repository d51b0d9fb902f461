//! `toLocaleString` for numbers and BigInts. There is no `Intl`, so the locale is always en-US, and
//! only the options for fraction digits, grouping and percentages apply.

use tickscope_vm::{BigInt, JsResult, Name, Units, Value, Vm, name};

use super::format::Decimal;

pub(crate) struct Style {
    least_fraction_digits: i32,
    most_fraction_digits: i32,
    groups: bool,
    is_percent: bool,
}

impl Style {
    pub(crate) fn from_options(vm: &mut Vm, options: Value) -> JsResult<Self> {
        let option = |vm: &mut Vm, name: &'static Name| match options.defined() {
            Some(options) => options.get(vm, name).map(Value::defined),
            None => Ok(None),
        };
        let count = |vm: &mut Vm, name: &'static Name| {
            let Some(value) = option(vm, name)? else {
                return Ok(None);
            };
            let count = value.to_number(vm)?;
            if !(0.0..=super::MOST_DIGITS).contains(&count) {
                let name = name.string(vm);
                return Err(vm.range_error(format!("{name} value is out of range.")));
            }
            Ok(Some(count as i32))
        };
        let style = option(vm, name!("style"))?.and_then(Value::as_string);
        let is_percent = style.is_some_and(|style| style.units(vm) == Units::Latin1(b"percent"));
        let least = count(vm, name!("minimumFractionDigits"))?.unwrap_or(0);
        let usual = if is_percent { 0 } else { 3 };
        let most = count(vm, name!("maximumFractionDigits"))?.unwrap_or(least.max(usual));
        if most < least {
            return Err(vm.range_error("maximumFractionDigits value is out of range."));
        }
        Ok(Self {
            least_fraction_digits: least,
            most_fraction_digits: most,
            groups: option(vm, name!("useGrouping"))?.is_none_or(Value::is_truthy),
            is_percent,
        })
    }

    pub(super) fn format_number(&self, number: f64) -> String {
        if number.is_nan() {
            return self.decorate(false, "NaN");
        }
        if number.is_infinite() {
            return self.decorate(number < 0.0, "∞");
        }
        self.decorate(
            number.is_sign_negative(),
            &self.digits(Decimal::shortest(number)),
        )
    }

    pub(crate) fn format_bigint(&self, bigint: BigInt) -> String {
        let decimal = Decimal::from_integer(bigint.value().magnitude().to_string());
        self.decorate(bigint.is_negative(), &self.digits(decimal))
    }

    fn decorate(&self, is_negative: bool, magnitude: &str) -> String {
        let sign = if is_negative { "-" } else { "" };
        let unit = if self.is_percent { "%" } else { "" };
        format!("{sign}{magnitude}{unit}")
    }

    fn digits(&self, mut decimal: Decimal) -> String {
        decimal.scale(if self.is_percent { 2 } else { 0 });
        let mut lowest = -self.most_fraction_digits;
        decimal.round_at(lowest);
        while lowest < -self.least_fraction_digits && decimal.digit(lowest) == '0' {
            lowest += 1;
        }
        let mut text = String::new();
        for place in (lowest..=decimal.exponent().max(0)).rev() {
            text.push(decimal.digit(place));
            if place == 0 && lowest < 0 {
                text.push('.');
            } else if self.groups && place > 0 && place % 3 == 0 {
                text.push(',');
            }
        }
        text
    }
}
