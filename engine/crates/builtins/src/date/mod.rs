//! `Date`.

mod calendar;
mod format;
mod legacy;
mod parse;
mod zone;

use std::time::{SystemTime, UNIX_EPOCH};

use tickscope_vm::{
    Args, Attributes, Family, Intrinsic, JsResult, Native, Prefer, Units, Value, Vm, WellKnown,
    name, object_struct,
};

use calendar::{Civil, Field, Parts, make_time_value, time_clip};
use format::Style;
pub use format::iso_string;
use zone::Zone;

pub(crate) static FAMILY: Family = Family { natives, install };

fn natives() -> Vec<&'static [Native]> {
    vec![&CONSTRUCTOR, &STATICS, &METHODS, &TO_PRIMITIVE]
}

object_struct! {
    pub struct DateObject: Date {
        /// Whole milliseconds since 1970, or NaN.
        pub time: f64,
    }
}

impl DateObject {
    pub fn new(vm: &mut Vm, time: f64) -> Self {
        let prototype = vm.intrinsic(Intrinsic::DatePrototype);
        Self::create(
            vm,
            prototype,
            DateObjectFields {
                time: time_clip(time),
            },
        )
    }

    fn valid_time(self) -> Option<i64> {
        (!self.time().is_nan()).then(|| self.time() as i64)
    }
}

static CONSTRUCTOR: [Native; 1] = [Native::constructor("Date", 7, construct)];

static STATICS: [Native; 3] = [
    Native::method("now", 0, |_, _| Ok(now().into())),
    Native::method("parse", 1, |vm, args| {
        Ok(parse_value(vm, args.get(0))?.into())
    }),
    Native::method("UTC", 7, |vm, args| {
        Ok(time_from_arguments(vm, args, Zone::Utc)?.into())
    }),
];

macro_rules! getter {
    ($name:literal, $zone:ident, $read:expr) => {
        Native::method($name, 0, |vm, args| get(vm, args, Zone::$zone, $read))
    };
}

macro_rules! setter {
    ($name:literal, $zone:ident, $field:ident) => {
        Native::method($name, Field::$field.settable_together(), |vm, args| {
            set(vm, args, Zone::$zone, Field::$field)
        })
    };
}

macro_rules! formatter {
    ($name:literal, $style:ident) => {
        Native::method($name, 0, |vm, args| to_text(vm, args, Style::$style))
    };
}

static METHODS: [Native; 45] = [
    formatter!("toString", Full),
    formatter!("toDateString", Date),
    formatter!("toTimeString", Time),
    Native::method("toISOString", 0, to_iso_string),
    formatter!("toUTCString", Utc),
    getter!("getDate", Local, |time| Civil::at(time).day),
    setter!("setDate", Local, Day),
    getter!("getDay", Local, calendar::weekday),
    getter!("getFullYear", Local, |time| Civil::at(time).year),
    setter!("setFullYear", Local, Year),
    getter!("getHours", Local, calendar::hour),
    setter!("setHours", Local, Hour),
    getter!("getMilliseconds", Local, calendar::millisecond),
    setter!("setMilliseconds", Local, Millisecond),
    getter!("getMinutes", Local, calendar::minute),
    setter!("setMinutes", Local, Minute),
    getter!("getMonth", Local, |time| Civil::at(time).month),
    setter!("setMonth", Local, Month),
    getter!("getSeconds", Local, calendar::second),
    setter!("setSeconds", Local, Second),
    Native::method("getTime", 0, time_value),
    Native::method("setTime", 1, set_time),
    Native::method("getTimezoneOffset", 0, timezone_offset),
    getter!("getUTCDate", Utc, |time| Civil::at(time).day),
    setter!("setUTCDate", Utc, Day),
    getter!("getUTCDay", Utc, calendar::weekday),
    getter!("getUTCFullYear", Utc, |time| Civil::at(time).year),
    setter!("setUTCFullYear", Utc, Year),
    getter!("getUTCHours", Utc, calendar::hour),
    setter!("setUTCHours", Utc, Hour),
    getter!("getUTCMilliseconds", Utc, calendar::millisecond),
    setter!("setUTCMilliseconds", Utc, Millisecond),
    getter!("getUTCMinutes", Utc, calendar::minute),
    setter!("setUTCMinutes", Utc, Minute),
    getter!("getUTCMonth", Utc, |time| Civil::at(time).month),
    setter!("setUTCMonth", Utc, Month),
    getter!("getUTCSeconds", Utc, calendar::second),
    setter!("setUTCSeconds", Utc, Second),
    Native::method("valueOf", 0, time_value),
    getter!("getYear", Local, |time| Civil::at(time).year - 1900),
    Native::method("setYear", 1, set_year),
    Native::method("toJSON", 1, to_json),
    formatter!("toLocaleString", LocaleFull),
    formatter!("toLocaleDateString", LocaleDate),
    formatter!("toLocaleTimeString", LocaleTime),
];

static TO_PRIMITIVE: [Native; 1] = [Native::method("@@toPrimitive", 1, to_primitive)];

fn install(vm: &mut Vm) {
    let constructor = vm.define_class(
        &CONSTRUCTOR[0],
        Intrinsic::DatePrototype,
        &STATICS,
        &METHODS,
    );
    vm.define_global("Date", constructor);
    let prototype = vm.intrinsic(Intrinsic::DatePrototype);
    if let Ok(to_utc_string) = prototype.get(vm, "toUTCString") {
        prototype.put(vm, "toGMTString", to_utc_string, Attributes::HIDDEN);
    }
    let to_primitive = TO_PRIMITIVE[0].instantiate(vm, "Date.prototype");
    prototype.put(
        vm,
        WellKnown::ToPrimitive,
        to_primitive,
        Attributes::CONFIGURABLE,
    );
}

fn now() -> i64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |elapsed| elapsed.as_millis() as i64)
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    if args.new_target.is_none() {
        let text = Style::Full.format(vm, now());
        return Ok(vm.string(&text).into());
    }
    let time = match *args.values {
        [] => now() as f64,
        [value] => match value.cast::<DateObject>() {
            Some(date) => date.time(),
            None => match value.to_primitive(vm, Prefer::Default)? {
                text if text.is_string() => parse_value(vm, text)?,
                other => time_clip(other.to_number(vm)?),
            },
        },
        _ => time_from_arguments(vm, args, Zone::Local)?,
    };
    let prototype = args.prototype_for(vm, Intrinsic::DatePrototype)?;
    Ok(DateObject::create(vm, prototype, DateObjectFields { time }).into())
}

fn parse_value(vm: &mut Vm, value: Value) -> JsResult<f64> {
    let text = value.to_js_string(vm)?.units(vm);
    Ok(parse::parse(text).map_or(f64::NAN, |(time, zone)| zone.time_value(vm, time)))
}

/// MakeFullYear.
fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&year.trunc()) {
        1900.0 + year.trunc()
    } else {
        year
    }
}

fn time_from_arguments(vm: &mut Vm, args: &Args<'_>, zone: Zone) -> JsResult<f64> {
    let mut parts: Parts = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (part, value) in parts.iter_mut().zip(args.values) {
        *part = value.to_number(vm)?;
    }
    parts[Field::Year as usize] = full_year(parts[Field::Year as usize]);
    Ok(zone.time_value(vm, make_time_value(parts)))
}

#[inline]
fn this_date(vm: &mut Vm, args: &Args<'_>) -> JsResult<DateObject> {
    args.this
        .cast()
        .ok_or_else(|| vm.type_error("this is not a Date object."))
}

fn time_value(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    Ok(this_date(vm, args)?.time().into())
}

fn get(vm: &mut Vm, args: &Args<'_>, zone: Zone, read: fn(i64) -> i64) -> JsResult {
    let time = this_date(vm, args)?.valid_time();
    Ok(time.map_or(Value::NAN, |time| read(zone.wall_clock(vm, time)).into()))
}

fn timezone_offset(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let time = this_date(vm, args)?.valid_time();
    Ok(time.map_or(Value::NAN, |time| {
        ((time - Zone::Local.wall_clock(vm, time)) / calendar::MINUTE).into()
    }))
}

fn set_time(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let date = this_date(vm, args)?;
    date.set_time(time_clip(args.get(0).to_number(vm)?));
    Ok(date.time().into())
}

fn set(vm: &mut Vm, args: &Args<'_>, zone: Zone, first: Field) -> JsResult {
    let date = this_date(vm, args)?;
    let time = date.valid_time();
    let mut numbers = [0.0; 4];
    let numbers = &mut numbers[..args.values.len().clamp(1, first.settable_together().into())];
    for (index, number) in numbers.iter_mut().enumerate() {
        *number = args.get(index).to_number(vm)?;
    }
    Ok(replace_fields(vm, date, time, zone, first, numbers))
}

fn set_year(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let date = this_date(vm, args)?;
    let time = date.valid_time();
    let year = full_year(args.get(0).to_number(vm)?);
    Ok(replace_fields(
        vm,
        date,
        time,
        Zone::Local,
        Field::Year,
        &[year],
    ))
}

/// `time` is what the date held before its new fields were converted.
fn replace_fields(
    vm: &mut Vm,
    date: DateObject,
    time: Option<i64>,
    zone: Zone,
    first: Field,
    numbers: &[f64],
) -> Value {
    let mut parts = match time {
        Some(time) => calendar::parts_of(zone.wall_clock(vm, time)),
        None if first == Field::Year => calendar::parts_of(0),
        None => return Value::NAN,
    };
    parts[first as usize..][..numbers.len()].copy_from_slice(numbers);
    date.set_time(zone.time_value(vm, make_time_value(parts)));
    date.time().into()
}

fn to_text(vm: &mut Vm, args: &Args<'_>, style: Style) -> JsResult {
    let Some(time) = this_date(vm, args)?.valid_time() else {
        return Ok(name!("Invalid Date").string(vm).into());
    };
    let text = style.format(vm, time);
    Ok(vm.string(&text).into())
}

fn to_iso_string(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let text = iso_string(this_date(vm, args)?.time())
        .ok_or_else(|| vm.range_error("Invalid time value"))?;
    Ok(vm.string(&text).into())
}

fn to_json(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = Value::from(args.this.to_object(vm)?);
    if object
        .to_primitive(vm, Prefer::Number)?
        .as_number()
        .is_some_and(|time| !time.is_finite())
    {
        return Ok(Value::NULL);
    }
    object.invoke(vm, name!("toISOString"), &[])
}

fn to_primitive(vm: &mut Vm, args: &Args<'_>) -> JsResult {
    let object = args
        .this
        .as_object()
        .ok_or_else(|| args.wrong_receiver(vm))?;
    let hint = args.get(0).as_string().map(|hint| hint.units(vm));
    let is = |text: &[u8]| hint == Some(Units::Latin1(text));
    let prefer = if is(b"number") {
        Prefer::Number
    } else if is(b"string") || is(b"default") {
        Prefer::String
    } else {
        return Err(vm.type_error(format!("Invalid hint: {:?}", args.get(0))));
    };
    object.ordinary_to_primitive(vm, prefer)
}
