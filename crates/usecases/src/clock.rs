//! Time as a dependency, so that tests can set it.

use time::OffsetDateTime;

pub trait Clock: Send + Sync {
    /// The time in UTC, in the whole microseconds that PostgreSQL keeps. It may step back.
    fn now(&self) -> OffsetDateTime;
}

pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> OffsetDateTime {
        OffsetDateTime::now_utc().truncate_to_microsecond()
    }
}

/// A clock that stands still.
impl Clock for OffsetDateTime {
    fn now(&self) -> OffsetDateTime {
        *self
    }
}
