//! The proleptic Gregorian calendar, on milliseconds since 1970. It reaches 275,000 years each way,
//! which is further than calendar crates go.

const SECOND: i64 = 1000;
pub(super) const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;
pub(super) const LARGEST_TIME: i64 = 100_000_000 * DAY;

/// The calendar, weekdays included, repeats after 400 years, or this many days.
pub(super) const DAYS_PER_ERA: i64 = 146_097;
/// From 1 March of the year 0. Years that start in March have their leap day last.
const DAYS_BEFORE_1970: i64 = 719_468;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

/// A number for each [`Field`].
pub(super) type Parts = [f64; 7];

impl Field {
    /// Its setter also takes the smaller fields of the date, or of the time.
    pub(super) const fn settable_together(self) -> u8 {
        match self {
            Self::Year | Self::Month | Self::Day => Self::Hour as u8 - self as u8,
            _ => Self::Millisecond as u8 + 1 - self as u8,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Civil {
    pub(super) year: i64,
    /// From zero.
    pub(super) month: i64,
    /// From one.
    pub(super) day: i64,
}

/// From March on, the lengths of the months repeat every five: 153 days.
fn days_before_month(months_since_march: i64) -> i64 {
    (153 * months_since_march + 2) / 5
}

fn days_before_year(year: i64) -> i64 {
    365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400)
}

impl Civil {
    pub(super) fn at(time: i64) -> Self {
        let days = time.div_euclid(DAY) + DAYS_BEFORE_1970;
        // The estimate is never too late, and at most one year early.
        let estimate = (400 * days).div_euclid(DAYS_PER_ERA);
        let year = estimate + i64::from(days_before_year(estimate + 1) <= days);
        let day_of_year = days - days_before_year(year);
        let months_since_march = (5 * day_of_year + 2) / 153;
        Self {
            year: year + (months_since_march + 2) / 12,
            month: (months_since_march + 2) % 12,
            day: day_of_year - days_before_month(months_since_march) + 1,
        }
    }
}

/// From Sunday.
pub(super) fn weekday(time: i64) -> i64 {
    (time.div_euclid(DAY) + 4).rem_euclid(7)
}

pub(super) fn hour(time: i64) -> i64 {
    time.rem_euclid(DAY) / HOUR
}

pub(super) fn minute(time: i64) -> i64 {
    time.rem_euclid(HOUR) / MINUTE
}

pub(super) fn second(time: i64) -> i64 {
    time.rem_euclid(MINUTE) / SECOND
}

pub(super) fn millisecond(time: i64) -> i64 {
    time.rem_euclid(SECOND)
}

pub(super) fn parts_of(time: i64) -> Parts {
    let Civil { year, month, day } = Civil::at(time);
    [
        year,
        month,
        day,
        hour(time),
        minute(time),
        second(time),
        millisecond(time),
    ]
    .map(|part| part as f64)
}

/// MakeDate of MakeDay and MakeTime, with the spec's order of roundings. It may not be finite.
pub(super) fn make_time_value(parts: Parts) -> f64 {
    /// Past this, the count of days is no longer exact.
    const MOST_MONTHS: f64 = 1e14;
    let [year, month, day, hour, minute, second, millisecond] = parts.map(f64::trunc);
    let months = 12.0 * year + month;
    if months.is_nan() || months.abs() > MOST_MONTHS {
        return f64::NAN;
    }
    let since_march = months as i64 - 2;
    let first_of_month = days_before_year(since_march.div_euclid(12))
        + days_before_month(since_march.rem_euclid(12));
    let days = (first_of_month - DAYS_BEFORE_1970) as f64 + day - 1.0;
    let time = hour * HOUR as f64 + minute * MINUTE as f64 + second * SECOND as f64 + millisecond;
    days * DAY as f64 + time
}

/// TimeClip.
pub(super) fn time_clip(time: f64) -> f64 {
    if time.abs() <= LARGEST_TIME as f64 {
        time as i64 as f64
    } else {
        f64::NAN
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_of_an_era_each_side_of_year_zero_comes_back() {
        for days in -DAYS_BEFORE_1970 - DAYS_PER_ERA..-DAYS_BEFORE_1970 + DAYS_PER_ERA {
            let Civil { month, day, .. } = Civil::at(days * DAY);
            assert!(
                (0..12).contains(&month) && (1..=31).contains(&day),
                "day {days}"
            );
            assert_eq!(make_time_value(parts_of(days * DAY)), (days * DAY) as f64);
        }
    }
}
