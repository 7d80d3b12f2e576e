//! The question that a developer asks about a project, and its answer.

use std::ops::Range;

use kernel::TimeZone;
use time::{Date, Duration, OffsetDateTime};
use uuid::Uuid;

use crate::RETENTION;

const DEFAULT_RANGE: Duration = Duration::days(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Day,
    Month,
    Building,
    Layout,
    Object,
}

/// A day or a month, as far as it is within the range of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub first_day: Date,
    pub starts_at: OffsetDateTime,
}

/// The days are turned into times here, so that the store needs no time zone and cannot disagree about one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunnelQuery {
    pub project: Uuid,
    pub times: Range<OffsetDateTime>,
    pub grouping: Grouping,
    /// In order. There are none unless the grouping is by day or month.
    pub periods: Vec<Period>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("from: it is later than to, which is today by default")]
pub struct BackwardsRange;

impl FunnelQuery {
    /// Both days are included. By default the range ends today, and has 30 days.
    pub fn new(
        project: Uuid,
        from: Option<Date>,
        to: Option<Date>,
        grouping: Grouping,
        zone: &TimeZone,
        now: OffsetDateTime,
    ) -> Result<Self, BackwardsRange> {
        let today = zone.date_of(now);
        let last = to.unwrap_or(today);
        let first = from.unwrap_or(last.saturating_sub(DEFAULT_RANGE - Duration::DAY));
        if first > last {
            return Err(BackwardsRange);
        }

        // Earlier days have expired, and later ones have no facts yet.
        let first = first.max(zone.date_of(now - RETENTION));
        let last = last.min(today + Duration::DAY);
        let days = std::iter::successors(Some(first), |day| day.next_day()).take_while(|&day| day <= last);
        let begins_period = |day: &Date| match grouping {
            Grouping::Day => true,
            Grouping::Month => *day == first || day.day() == 1,
            Grouping::Building | Grouping::Layout | Grouping::Object => false,
        };
        let periods =
            days.filter(begins_period).map(|day| Period { first_day: day, starts_at: zone.start_of(day) });
        let times = zone.start_of(first)..zone.start_of(last + Duration::DAY);
        Ok(Self { project, times, grouping, periods: periods.collect() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// The first day of a [`Period`].
    Period(Date),
    /// It is `None` for the objects without a building or a layout.
    Id(Option<Uuid>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    pub views: u64,
    /// The anonymous views of a session belong to the first user who has a view in it, among those asked about.
    pub viewers: u64,
    pub duration: Duration,
    pub selections: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProjectFunnel {
    /// Those that have a view or a selection, in the order of their keys.
    pub items: Vec<(Key, Figures)>,
    /// A viewer of several items is one viewer here.
    pub total: Figures,
}
