//! Time zones as people write them. The time zone database is compiled in, so all instances agree.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use time::{Date, Duration, OffsetDateTime};

/// The offsets that are in use somewhere on Earth, in minutes.
const REAL_OFFSETS: RangeInclusive<i32> = -12 * 60..=14 * 60;
/// The database has these entries for a machine whose zone was never set.
const PLACEHOLDERS: [&str; 2] = ["Etc/Unknown", "Factory"];

/// A zone of the IANA database, or a fixed offset. Two zones are equal if their names are.
#[derive(Clone, Debug)]
pub struct TimeZone {
    name: String,
    rules: jiff::tz::TimeZone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "expected a time zone such as Europe/Moscow, or an offset from -12:00 to +14:00, such as +03:00 or UTC+3"
)]
pub struct UnknownTimeZone;

impl TimeZone {
    pub fn utc() -> Self {
        Self { name: "UTC".into(), rules: jiff::tz::TimeZone::UTC }
    }

    /// Reads a name that was stored. It may be a POSIX rule, which is not accepted from people.
    pub fn restore(name: &str) -> Result<Self, UnknownTimeZone> {
        let rules = DateTimeParser::new().parse_time_zone(name).map_err(|_| UnknownTimeZone)?;
        let name = match (rules.iana_name(), parse_offset(name)) {
            (Some(iana_name), _) => iana_name.into(),
            (None, Some(minutes)) => offset_name(minutes),
            (None, None) => name.into(),
        };
        Ok(Self { name, rules })
    }

    pub fn rules(&self) -> &jiff::tz::TimeZone {
        &self.rules
    }

    /// The day on which a time falls.
    pub fn date_of(&self, time: OffsetDateTime) -> Date {
        let timestamp = Timestamp::from_second(time.unix_timestamp()).unwrap_or(Timestamp::MAX);
        let local_seconds = timestamp.as_second() + i64::from(self.rules.to_offset(timestamp).seconds());
        OffsetDateTime::UNIX_EPOCH.date().saturating_add(Duration::days(local_seconds.div_euclid(86_400)))
    }

    /// The first moment of a day. Where clocks change at midnight, that may be one o'clock.
    pub fn start_of(&self, day: Date) -> OffsetDateTime {
        let midnight = jiff::civil::date(day.year() as i16, u8::from(day.month()) as i8, day.day() as i8);
        let start = self.rules.to_timestamp(midnight.into()).unwrap_or(Timestamp::MAX);
        OffsetDateTime::UNIX_EPOCH + Duration::seconds(start.as_second())
    }
}

/// `UTC+3` is three hours east, as people mean it. In a POSIX rule it would be three hours west, so we accept no
/// such rule.
impl FromStr for TimeZone {
    type Err = UnknownTimeZone;

    fn from_str(text: &str) -> Result<Self, UnknownTimeZone> {
        let text = text.trim();
        if let Ok(rules) = jiff::tz::TimeZone::get(text)
            && let Some(name) = rules.iana_name().filter(|name| !PLACEHOLDERS.contains(name))
        {
            return Self::restore(name);
        }
        let upper_case = text.to_uppercase().replace(' ', "");
        let offset =
            ["UTC", "GMT"].iter().find_map(|prefix| upper_case.strip_prefix(prefix)).unwrap_or(&upper_case);
        let minutes =
            parse_offset(offset).filter(|minutes| REAL_OFFSETS.contains(minutes)).ok_or(UnknownTimeZone)?;
        Self::restore(&offset_name(minutes))
    }
}

/// Reads `+3`, `-03`, `+5:30` or `+0530` as minutes.
fn parse_offset(text: &str) -> Option<i32> {
    let (sign, digits) = text.split_at_checked(1)?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() == 4 => digits.split_at_checked(2)?,
        None => (digits, "00"),
    };
    let is_well_formed = hours.len() <= 2 && minutes.len() == 2 && !digits.contains(['+', '-']);
    let hours: i32 = hours.parse().ok().filter(|_| is_well_formed)?;
    let minutes: i32 = minutes.parse().ok().filter(|&minutes| minutes < 60)?;
    match sign {
        "+" => Some(hours * 60 + minutes),
        "-" => Some(-(hours * 60 + minutes)),
        _ => None,
    }
}

fn offset_name(minutes: i32) -> String {
    let sign = if minutes < 0 { '-' } else { '+' };
    format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
}

impl PartialEq for TimeZone {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Display for TimeZone {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_is_read_as_people_mean_it() {
        for (text, minutes) in [
            ("UTC+3", 180),
            ("GMT+3", 180),
            ("UTC+03:00", 180),
            (" utc +0300 ", 180),
            ("+3", 180),
            ("europe/moscow", 180),
            ("GMT-5", -300),
            ("UTC+5:30", 330),
            ("UTC", 0),
        ] {
            let zone: TimeZone = text.parse().unwrap();
            assert_eq!(zone.rules().to_offset(jiff::Timestamp::MAX).seconds(), minutes * 60, "{text}");
            assert_eq!(TimeZone::restore(&zone.to_string()), Ok(zone));
        }
    }

    #[test]
    fn what_is_no_place_on_earth_is_refused() {
        for text in
            ["+25:59", "UTC+15", "-13:00", "+03:60", "Etc/Unknown", "Factory", "MSK+3", "UTC3", "++3", ""]
        {
            assert_eq!(text.parse::<TimeZone>(), Err(UnknownTimeZone), "{text}");
        }
    }
}
