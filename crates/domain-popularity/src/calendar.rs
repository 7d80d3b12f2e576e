//! Calendar days in one time zone.

use std::ops::{Add, Sub};

use kernel::TimeZone;
use time::{Date, OffsetDateTime};

use crate::Window;

const DEFAULT_RANGE_DAYS: i32 = 30;
const MAX_RANGE_DAYS: i32 = 366;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Day {
    julian: i32,
}

impl Day {
    pub fn date(self) -> Date {
        Date::from_julian_day(self.julian).unwrap_or(Date::MIN)
    }

    /// If this is today, the viewers of the returned day and of all earlier ones are not needed any more.
    pub fn last_expired_day(self) -> Self {
        self + -Window::Last30Days.days()
    }
}

impl From<Date> for Day {
    fn from(date: Date) -> Self {
        Self { julian: date.to_julian_day() }
    }
}

impl Add<i32> for Day {
    type Output = Self;

    fn add(self, days: i32) -> Self {
        Self { julian: self.julian + days }
    }
}

impl Sub for Day {
    type Output = i32;

    fn sub(self, earlier: Self) -> i32 {
        self.julian - earlier.julian
    }
}

/// Says on which day a time falls.
#[derive(Clone, Debug, PartialEq)]
pub struct Calendar {
    pub zone: TimeZone,
}

impl Default for Calendar {
    fn default() -> Self {
        Self { zone: TimeZone::utc() }
    }
}

impl Calendar {
    pub fn day_of(&self, time: OffsetDateTime) -> Day {
        self.zone.date_of(time).into()
    }
}

/// The days of a chart. It includes both ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DayRange {
    pub first: Day,
    pub last: Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadRange {
    #[error("from: it is later than to, which is today by default")]
    Backwards,
    #[error("from and to: the range has {0} days, and the limit is {MAX_RANGE_DAYS}")]
    TooLong(i32),
}

impl DayRange {
    /// By default it ends today, and has 30 days.
    pub fn new(from: Option<Day>, to: Option<Day>, today: Day) -> Result<Self, BadRange> {
        let last = to.unwrap_or(today);
        let first = from.unwrap_or(last + (1 - DEFAULT_RANGE_DAYS));
        match last - first + 1 {
            ..=0 => Err(BadRange::Backwards),
            1..=MAX_RANGE_DAYS => Ok(Self { first, last }),
            days => Err(BadRange::TooLong(days)),
        }
    }

    pub fn days(self) -> impl Iterator<Item = Day> {
        (0..=self.last - self.first).map(move |offset| self.first + offset)
    }
}
