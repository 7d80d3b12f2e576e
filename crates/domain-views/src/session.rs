//! A session is one stay of a visitor on the site. The page chooses its id, and all that we know of it is its views.

use time::{Duration, OffsetDateTime};

use crate::{SessionId, TrackedView, UserId};

// INV-SES-003. `web/track-view.js` ends its sessions by the same two limits.
const MAX_PAUSE: Duration = Duration::minutes(30);
const MAX_LENGTH: Duration = Duration::DAY;

/// The sum of one user's views in one session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Session {
    /// The id that its views carry.
    pub id: SessionId,
    /// When its first view began.
    pub started_at: OffsetDateTime,
    /// The latest activity in any of its views.
    pub last_activity_at: OffsetDateTime,
    /// The number of its views, including the open ones.
    pub views: u64,
    /// The sum of their durations.
    pub duration: Duration,
    /// When the user last closed it, as by signing out.
    pub closed_at: Option<OffsetDateTime>,
}

impl Session {
    /// Whether more views may join it. A page that goes on using the id after a closing opens it again.
    pub fn is_open(&self, now: OffsetDateTime) -> bool {
        let is_closed = self.closed_at.is_some_and(|closed_at| closed_at >= self.last_activity_at);
        !is_closed && now - self.last_activity_at < MAX_PAUSE && now - self.started_at < MAX_LENGTH
    }
}

impl TrackedView {
    /// The view after `caller` has closed a session. That ends the caller's own views in it and the anonymous ones,
    /// and gives none of them a user (INV-SES-002).
    #[must_use]
    pub fn close_with_session(self, session: SessionId, caller: Option<UserId>, now: OffsetDateTime) -> Self {
        let is_callers = self.session == Some(session) && (self.user.is_none() || self.user == caller);
        if is_callers { self.ended(now) } else { self }
    }
}
