//! Dates as text.

use tickscope_vm::Vm;

use super::calendar::{Civil, MINUTE, hour, millisecond, minute, second, weekday};
use super::zone::{Zone, format_offset, local_name};

pub(super) const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

/// There is no `Intl`, so the locale styles are always those of en-US without options.
#[derive(Clone, Copy)]
pub(super) enum Style {
    Full,
    Date,
    Time,
    Utc,
    LocaleFull,
    LocaleDate,
    LocaleTime,
}

impl Style {
    pub(super) fn format(self, vm: &mut Vm, time: i64) -> String {
        let zone = if matches!(self, Self::Utc) {
            Zone::Utc
        } else {
            Zone::Local
        };
        let shown = zone.wall_clock(vm, time);
        let Civil { year, month, day } = Civil::at(shown);
        let (month_name, weekday) = (MONTHS[month as usize], WEEKDAYS[weekday(shown) as usize]);
        let (hour, minute, second) = (hour(shown), minute(shown), second(shown));
        let width = if year < 0 { 5 } else { 4 };
        match self {
            Self::Full => format!(
                "{} {}",
                Self::Date.format(vm, time),
                Self::Time.format(vm, time)
            ),
            Self::Date => format!("{weekday} {month_name} {day:02} {year:0width$}"),
            Self::Time => {
                let offset = format_offset((shown - time) / MINUTE, "");
                format!(
                    "{hour:02}:{minute:02}:{second:02} GMT{offset} ({})",
                    local_name(vm, time)
                )
            }
            Self::Utc => format!(
                "{weekday}, {day:02} {month_name} {year:0width$} {hour:02}:{minute:02}:{second:02} GMT"
            ),
            Self::LocaleFull => format!(
                "{}, {}",
                Self::LocaleDate.format(vm, time),
                Self::LocaleTime.format(vm, time)
            ),
            Self::LocaleDate => format!(
                "{}/{day}/{}",
                month + 1,
                if year > 0 { year } else { 1 - year }
            ),
            Self::LocaleTime => {
                let half = if hour < 12 { "AM" } else { "PM" };
                format!("{}:{minute:02}:{second:02} {half}", (hour + 11) % 12 + 1)
            }
        }
    }
}

/// What `toISOString` gives for a time value; `None` for NaN.
pub fn iso_string(time: f64) -> Option<String> {
    let time = (!time.is_nan()).then_some(time as i64)?;
    let Civil { year, month, day } = Civil::at(time);
    let mut text = String::with_capacity(27);
    let is_expanded = !(0..=9999).contains(&year);
    if is_expanded {
        text.push(if year < 0 { '-' } else { '+' });
    }
    for (number, width, suffix) in [
        (year.abs(), if is_expanded { 6 } else { 4 }, '-'),
        (month + 1, 2, '-'),
        (day, 2, 'T'),
        (hour(time), 2, ':'),
        (minute(time), 2, ':'),
        (second(time), 2, '.'),
        (millisecond(time), 3, 'Z'),
    ] {
        let digits = [100_000, 10_000, 1000, 100, 10, 1]
            .map(|place| char::from(b'0' + (number as u32 / place % 10) as u8));
        text.extend(&digits[digits.len() - width..]);
        text.push(suffix);
    }
    Some(text)
}
