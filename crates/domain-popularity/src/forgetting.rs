//! When the viewers of old days are forgotten.
//!
//! A day's viewers are needed for as long as more of its views may be read. So every time here is measured by how far
//! the consumer has got, and not by the clock. A consumer that is stopped or behind loses no viewer.

use time::{Duration, OffsetDateTime};

use crate::{Calendar, Day, ViewChange};

/// A producer that sends old days takes its time. It is finished once it has sent none for this long.
const QUIET_TIME: Duration = Duration::seconds(30);
/// A steady trickle of old views must not keep everyone's viewers.
const LONGEST_DELAY: Duration = Duration::DAY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Forgetting {
    /// When a known viewer was last stored for a day that is older than every window.
    pub old_viewer_added_at: Option<OffsetDateTime>,
    /// When all viewers that were due had last been forgotten.
    pub finished_at: OffsetDateTime,
}

impl Forgetting {
    /// Whether these changes set [`old_viewer_added_at`](Self::old_viewer_added_at).
    pub fn adds_old_viewer(changes: &[ViewChange], today: Day) -> bool {
        changes.iter().map(|change| change.after).any(|view| {
            view.is_counted && view.viewer.id().is_some() && view.counted_day.day <= today.last_expired_day()
        })
    }

    /// The viewers of this day and of all earlier ones may be forgotten. The consumer must have read every record
    /// that was on Kafka at `caught_up_at`.
    pub fn last_day(&self, caught_up_at: OffsetDateTime, calendar: &Calendar) -> Option<Day> {
        let has_read_old_days =
            self.old_viewer_added_at.is_none_or(|added_at| caught_up_at - added_at > QUIET_TIME);
        let is_overdue = caught_up_at - self.finished_at > LONGEST_DELAY;
        (has_read_old_days || is_overdue).then(|| calendar.day_of(caught_up_at).last_expired_day())
    }
}
