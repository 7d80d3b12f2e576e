//! A view that has ended, and the checks that it must pass to be counted.

use time::macros::datetime;
use time::{Duration, OffsetDateTime, UtcOffset};

use crate::{Limits, ObjectId, ViewId, ViewValues};

const EARLIEST_TIME: OffsetDateTime = datetime!(2000-01-01 0:00 UTC);
const MAX_CLOCK_SKEW: Duration = Duration::HOUR;

/// Why a view is not counted. An absurd value would stay in a counter until an operator removed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// The duration is below zero.
    #[error("DurationSeconds is {}, below zero", .0.as_seconds_f64())]
    NegativeDuration(Duration),
    /// The duration is over the limit. The fields are the duration and the limit.
    #[error("DurationSeconds is {}, over the limit of {}", .0.as_seconds_f64(), .1.whole_seconds())]
    DurationTooLong(Duration, Duration),
    /// The time is before 2000, or over an hour ahead of our clock.
    #[error("LastActivityAt is {0}, before 2000 or over an hour ahead of our clock")]
    TimeOutOfRange(OffsetDateTime),
}

impl Rejection {
    /// The dead letter's code.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NegativeDuration(_) => "VIEW_NEGATIVE_DURATION",
            Self::DurationTooLong(..) => "VIEW_DURATION_TOO_LONG",
            Self::TimeOutOfRange(_) => "VIEW_TIME_OUT_OF_RANGE",
        }
    }
}

/// Whether a view can have happened at this time.
pub(crate) fn is_plausible(time: OffsetDateTime, now: OffsetDateTime) -> bool {
    time >= EARLIEST_TIME && time - now <= MAX_CLOCK_SKEW
}

/// A view that may be counted. [`View::admit`] is the only way to get one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View(ViewValues);

impl View {
    /// Validates a report. It also truncates the duration and the time to microseconds, as the database
    /// does, so that a sum calculated here equals a sum calculated there.
    pub fn admit(report: ViewValues, limits: &Limits, now: OffsetDateTime) -> Result<Self, Rejection> {
        let ViewValues { duration, last_activity_at, .. } = report;
        if duration.is_negative() {
            return Err(Rejection::NegativeDuration(duration));
        }
        if duration > limits.max_duration {
            return Err(Rejection::DurationTooLong(duration, limits.max_duration));
        }
        if !is_plausible(last_activity_at, now) {
            return Err(Rejection::TimeOutOfRange(last_activity_at));
        }
        Ok(Self(ViewValues {
            duration: Duration::new(duration.whole_seconds(), duration.subsec_microseconds() * 1000),
            last_activity_at: last_activity_at.to_offset(UtcOffset::UTC).truncate_to_microsecond(),
            ..report
        }))
    }

    /// Whether this event can be the one that has counted. A repeat with other values says nothing about the view,
    /// not even who has made it.
    pub fn has_counted_as(self, row: ViewValues) -> bool {
        self.0 == row
    }

    /// The id by which a repeated view is recognised.
    pub fn id(&self) -> ViewId {
        self.0.id
    }

    /// The object that was viewed.
    pub fn object(&self) -> ObjectId {
        self.0.object
    }

    /// How long the view lasted. It is never negative.
    pub fn duration(&self) -> Duration {
        self.0.duration
    }

    /// When the viewer was last active, in UTC.
    pub fn last_activity_at(&self) -> OffsetDateTime {
        self.0.last_activity_at
    }
}

impl From<View> for ViewValues {
    fn from(View(report): View) -> Self {
        report
    }
}
