//! The local time zone, which is read from the system when it is first needed.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use tickscope_vm::Vm;

use super::calendar::{DAY, DAYS_PER_ERA, LARGEST_TIME, time_clip};

#[derive(Clone, Copy)]
pub(super) enum Zone {
    Utc,
    Local,
}

/// It lives outside the heap, so a snapshot does not carry it to another machine.
struct LocalZone(TimeZone);

impl Default for LocalZone {
    fn default() -> Self {
        Self(TimeZone::try_system().unwrap_or(TimeZone::UTC))
    }
}

/// `jiff` ends at the year 9999. Further out, the rules repeat with the calendar.
fn equivalent_instant(time: i64) -> Timestamp {
    const ERA: i64 = DAYS_PER_ERA * DAY;
    let eras_too_far = (time.abs() / ERA - 10).max(0);
    Timestamp::from_second((time - time.signum() * eras_too_far * ERA).div_euclid(1000))
        .unwrap_or_default()
}

impl LocalZone {
    fn offset_at(&self, time: i64) -> i64 {
        1000 * i64::from(self.0.to_offset(equivalent_instant(time)).seconds())
    }
}

impl Zone {
    /// LocalTime.
    pub(super) fn wall_clock(self, vm: &mut Vm, time: i64) -> i64 {
        match self {
            Self::Utc => time,
            Self::Local => time + vm.extension::<LocalZone>().offset_at(time),
        }
    }

    /// The clipped time at which a clock in this zone shows `wall_clock`. A time that a transition
    /// skips or repeats is read with the offset before the transition.
    pub(super) fn time_value(self, vm: &mut Vm, wall_clock: f64) -> f64 {
        let is_in_range = wall_clock.abs() <= (LARGEST_TIME + DAY) as f64;
        if matches!(self, Self::Utc) || !is_in_range {
            return time_clip(wall_clock);
        }
        let (zone, wall_clock) = (vm.extension::<LocalZone>(), wall_clock as i64);
        let (before, after) = (
            zone.offset_at(wall_clock - DAY),
            zone.offset_at(wall_clock + DAY),
        );
        let fits = |offset: i64| zone.offset_at(wall_clock - offset) == offset;
        let offset = if before != after && !fits(before) && fits(after) {
            after
        } else {
            before
        };
        time_clip((wall_clock - offset) as f64)
    }
}

/// What Node calls the local zone at this time. The system knows only abbreviations, so a zone that
/// is not listed here goes by its offset, as it does in Node when it has no name.
pub(super) fn local_name(vm: &mut Vm, time: i64) -> String {
    let info = vm
        .extension::<LocalZone>()
        .0
        .to_offset_info(equivalent_instant(time));
    let minutes = info.offset().seconds() / 60;
    let name = match (info.abbreviation(), minutes / 60) {
        ("UTC", _) => "Coordinated Universal Time",
        ("GMT", _) => "Greenwich Mean Time",
        ("BST", 1) => "British Summer Time",
        ("IST", 1) => "Irish Standard Time",
        ("WET", _) => "Western European Standard Time",
        ("WEST", _) => "Western European Summer Time",
        ("CET", _) => "Central European Standard Time",
        ("CEST", _) => "Central European Summer Time",
        ("EET", _) => "Eastern European Standard Time",
        ("EEST", _) => "Eastern European Summer Time",
        ("MSK", _) => "Moscow Standard Time",
        ("WAT", _) => "West Africa Standard Time",
        ("EAT", _) => "East Africa Time",
        ("SAST", _) => "South Africa Standard Time",
        ("IST", 2) => "Israel Standard Time",
        ("IDT", _) => "Israel Daylight Time",
        ("PKT", _) => "Pakistan Standard Time",
        ("IST", 5) => "India Standard Time",
        ("WIB", _) => "Western Indonesia Time",
        ("CST", 8) => "China Standard Time",
        ("HKT", _) => "Hong Kong Standard Time",
        ("JST", _) => "Japan Standard Time",
        ("KST", _) => "Korean Standard Time",
        ("AWST", _) => "Australian Western Standard Time",
        ("ACST", _) => "Australian Central Standard Time",
        ("ACDT", _) => "Australian Central Daylight Time",
        ("AEST", _) => "Australian Eastern Standard Time",
        ("AEDT", _) => "Australian Eastern Daylight Time",
        ("NZST", _) => "New Zealand Standard Time",
        ("NZDT", _) => "New Zealand Daylight Time",
        ("HST", _) => "Hawaii-Aleutian Standard Time",
        ("AKST", _) => "Alaska Standard Time",
        ("AKDT", _) => "Alaska Daylight Time",
        ("PST", -8) => "Pacific Standard Time",
        ("PDT", -7) => "Pacific Daylight Time",
        ("MST", -7) => "Mountain Standard Time",
        ("MDT", -6) => "Mountain Daylight Time",
        ("CST", -6) => "Central Standard Time",
        ("CDT", -5) => "Central Daylight Time",
        ("EST", -5) => "Eastern Standard Time",
        ("EDT", -4) => "Eastern Daylight Time",
        ("AST", -4) => "Atlantic Standard Time",
        ("ADT", -3) => "Atlantic Daylight Time",
        _ => return format!("GMT{}", format_offset(minutes.into(), ":")),
    };
    name.to_owned()
}

pub(super) fn format_offset(minutes: i64, separator: &str) -> String {
    let sign = if minutes < 0 { '-' } else { '+' };
    format!(
        "{sign}{:02}{separator}{:02}",
        minutes.abs() / 60,
        minutes.abs() % 60
    )
}
