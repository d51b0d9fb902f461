//! Numbers and users' text, as every view prints them.

use std::borrow::Cow;

use crate::profile::{Profile, Unit, Weight};

/// Text that is safe on one line of a terminal: control characters, and those that reorder text,
/// become escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut safe = String::new();
    for character in text.chars() {
        if is_unsafe(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe.into()
}

/// A weight in the profile's unit: `1204`, `38.2 ms` or `1.50 MB`.
pub fn weight(profile: &Profile, weight: Weight) -> String {
    match profile.meta.unit {
        Unit::Samples if weight.fract() == 0.0 => format!("{weight}"),
        Unit::Samples => format!("{weight:.2}"),
        Unit::Nanoseconds => duration(weight),
        Unit::Bytes => bytes(weight),
    }
}

pub fn duration(nanos: f64) -> String {
    scaled(nanos, &["ns", "µs", "ms", "s"])
}

pub fn bytes(bytes: f64) -> String {
    scaled(bytes, &["B", "kB", "MB", "GB", "TB"])
}

/// A number with its noun: `1 shape`, `6 shapes`.
pub fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Three significant digits, in the largest unit that keeps the number at 1 or more.
fn scaled(mut value: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value.abs() >= 999.5 && unit + 1 < units.len() {
        value /= 1000.0;
        unit += 1;
    }
    let decimals = match value.abs() {
        _ if unit == 0 => 0,
        ..9.995 => 2,
        9.995..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$} {}", units[unit])
}
