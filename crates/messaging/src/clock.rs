//! Time as a dependency, so that tests can set it.

use std::time::Duration;

use time::OffsetDateTime;

pub trait Clock: Send + Sync {
    /// The time in UTC, cut to microseconds as PostgreSQL stores it. It may go backwards.
    fn now(&self) -> OffsetDateTime;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> OffsetDateTime {
        OffsetDateTime::now_utc().truncate_to_microsecond()
    }
}

/// A clock that always shows this time.
impl Clock for OffsetDateTime {
    fn now(&self) -> OffsetDateTime {
        *self
    }
}

/// A period that ends after its length, or as soon as the clock is set back before its start.
#[derive(Clone, Copy, Debug)]
pub struct Timer {
    start: OffsetDateTime,
    length: Duration,
}

impl Timer {
    pub const EXPIRED: Self = Self { start: OffsetDateTime::UNIX_EPOCH, length: Duration::ZERO };

    pub fn new(start: OffsetDateTime, length: Duration) -> Self {
        Self { start, length }
    }

    pub fn has_expired(self, now: OffsetDateTime) -> bool {
        now < self.start || now - self.start >= self.length
    }
}
