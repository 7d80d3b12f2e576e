//! How long a view lasts. The page reports that, or else it is estimated from the gaps between heartbeats.

use time::{Duration, OffsetDateTime};

use crate::Limits;

/// The most time that a page may claim for before its opening, which it could not send while we were unreachable.
const MAX_TIME_BEFORE_OPENING: Duration = Duration::minutes(5);

/// How long the viewer has been active in one view so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engagement {
    /// When the view began.
    pub started_at: OffsetDateTime,
    /// The time of the latest heartbeat. Until the first one, it is the time of the opening.
    pub last_activity_at: OffsetDateTime,
    /// The engaged time so far. It never goes down while the view is open.
    pub duration: Duration,
}

impl Engagement {
    /// A view that has just been opened.
    pub fn begin(now: OffsetDateTime) -> Self {
        Self { started_at: now, last_activity_at: now, duration: Duration::ZERO }
    }

    /// A view that had been looked at for `engaged` when its opening arrived. It began that much earlier.
    pub fn begin_with(engaged: Duration, now: OffsetDateTime, limits: &Limits) -> Self {
        let claimed = engaged.clamp(Duration::ZERO, MAX_TIME_BEFORE_OPENING.min(limits.max_duration));
        // Times are stored in microseconds.
        let duration = Duration::microseconds(claimed.whole_microseconds() as i64);
        Self { started_at: now - duration, last_activity_at: now, duration }
    }

    /// The engagement with its duration rounded to the nearest second, as an event has it.
    #[must_use]
    pub fn rounded(self) -> Self {
        Self {
            duration: Duration::seconds((self.duration + Duration::milliseconds(500)).whole_seconds()),
            ..self
        }
    }

    /// The engagement after a heartbeat that reports no time. The gap since the last activity is added, up to
    /// [`Limits::max_gap`]. If `now` is before the last activity, because a clock is behind, nothing is added.
    #[must_use]
    pub fn beat(self, now: OffsetDateTime, limits: &Limits) -> Self {
        let remaining = limits.max_duration - self.duration;
        let gap = now - self.last_activity_at;
        let added = gap.min(limits.max_gap).min(remaining).max(Duration::ZERO);
        Self { last_activity_at: self.last_activity_at.max(now), duration: self.duration + added, ..self }
    }

    /// The engagement after a heartbeat that reports the view's whole engaged time so far.
    ///
    /// The larger of the stored and the reported time wins, so repeats and late reports are harmless. A page
    /// cannot claim more than has passed since the view began, or than [`Limits::max_duration`].
    #[must_use]
    pub fn report(self, engaged: Duration, now: OffsetDateTime, limits: &Limits) -> Self {
        let last_activity_at = self.last_activity_at.max(now);
        let possible = limits.max_duration.min(last_activity_at - self.started_at);
        Self { last_activity_at, duration: self.duration.max(engaged.min(possible)), ..self }
    }

    /// Whether the view has reached the longest duration that counts, and so must end.
    pub fn is_spent(&self, limits: &Limits) -> bool {
        self.duration >= limits.max_duration
    }
}
