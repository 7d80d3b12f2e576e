//! How long a view lasts: the time for which the viewer kept showing signs of life.

use time::{Duration, OffsetDateTime};

use crate::Limits;

/// The engaged time of one view so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engagement {
    /// When the view was opened.
    pub started_at: OffsetDateTime,
    /// The latest sign of life.
    pub last_activity_at: OffsetDateTime,
    /// The gaps between the signs of life together, each cut to [`Limits::max_gap`].
    pub duration: Duration,
}

impl Engagement {
    /// A view that has just been opened.
    pub fn begin(now: OffsetDateTime) -> Self {
        Self { started_at: now, last_activity_at: now, duration: Duration::ZERO }
    }

    /// After a sign of life. One from a clock that is behind the last one adds nothing.
    #[must_use]
    pub fn beat(self, now: OffsetDateTime, limits: &Limits) -> Self {
        let room = limits.max_duration - self.duration;
        let gap = (now - self.last_activity_at).min(limits.max_gap).min(room).max(Duration::ZERO);
        Self { last_activity_at: self.last_activity_at.max(now), duration: self.duration + gap, ..self }
    }

    /// Whether the view has reached the longest duration that counts, and so must end.
    pub fn is_spent(&self, limits: &Limits) -> bool {
        self.duration >= limits.max_duration
    }
}
