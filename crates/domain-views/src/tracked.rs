//! A view while its page is open: who may change it, and when it ends.

use time::{Duration, OffsetDateTime};

use crate::{Engagement, Limits, ObjectId, ViewId};

kernel::id! {
    /// A user who has signed in.
    UserId
}
kernel::id! {
    /// A browser session. The page chooses it.
    SessionId
}

/// Why a call about a tracked view changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TrackingRefusal {
    /// The view does not exist, or belongs to another viewer. The caller is not told which.
    #[error("there is no such view of yours")]
    NotFound,
    /// The view has already ended.
    #[error("the view has ended; open a new one")]
    Closed,
    /// A view of another viewer or of another object has this id.
    #[error("id: another view has it")]
    IdTaken,
}

/// A sign of life from a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heartbeat {
    /// The session that the page says it is in.
    pub session: Option<SessionId>,
    /// The user who has sent it, or `None` for an anonymous visitor.
    pub caller: Option<UserId>,
    /// The view's whole engaged time so far, if the page has measured it.
    pub engaged: Option<Duration>,
}

/// A view that a page has opened. It ends once, and never changes after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackedView {
    /// The id under which the view will be counted.
    pub id: ViewId,
    /// The property that is viewed.
    pub object: ObjectId,
    /// The viewer, or `None` for an anonymous visitor.
    pub user: Option<UserId>,
    /// The session in which it was opened.
    pub session: Option<SessionId>,
    /// The engaged time so far.
    pub engagement: Engagement,
    /// When the view ended, or `None` while it is open.
    pub closed_at: Option<OffsetDateTime>,
}

impl TrackedView {
    /// A new view.
    pub fn open(
        id: ViewId,
        object: ObjectId,
        user: Option<UserId>,
        session: Option<SessionId>,
        now: OffsetDateTime,
    ) -> Self {
        Self { id, object, user, session, engagement: Engagement::begin(now), closed_at: None }
    }

    /// Checks a second opening with this view's id. If it comes from the view's page and names the same object, the
    /// page has only repeated its call. That succeeds, even if the view has ended.
    pub fn check_repeat(&self, second: &Self) -> Result<(), TrackingRefusal> {
        let is_repeat = self.is_open_to(second.user, second.session) && second.object == self.object;
        if is_repeat { Ok(()) } else { Err(TrackingRefusal::IdTaken) }
    }

    /// The view after a repeated opening, which may show that it began earlier. The first may have been slow to arrive.
    #[must_use]
    pub fn begun_by(self, started_at: OffsetDateTime) -> Self {
        let engagement =
            Engagement { started_at: started_at.min(self.engagement.started_at), ..self.engagement };
        if self.closed_at.is_some() { self } else { Self { engagement, ..self } }
    }

    /// The view after a heartbeat. It ends if it has reached [`Limits::max_duration`].
    pub fn heartbeat(
        self,
        heartbeat: Heartbeat,
        now: OffsetDateTime,
        limits: &Limits,
    ) -> Result<Self, TrackingRefusal> {
        if !self.is_open_to(heartbeat.caller, heartbeat.session) {
            return Err(TrackingRefusal::NotFound);
        }
        if self.closed_at.is_some() {
            return Err(TrackingRefusal::Closed);
        }
        let engagement = match heartbeat.engaged {
            Some(engaged) => self.engagement.report(engaged, now, limits),
            None => self.engagement.beat(now, limits),
        };
        // INV-SES-001: a visitor who signs in keeps the view.
        let view = Self { engagement, user: self.user.or(heartbeat.caller), ..self };
        Ok(if engagement.is_spent(limits) { view.ended(now) } else { view })
    }

    /// The view after its page has closed it, which also counts as a last heartbeat. Closing it again
    /// succeeds and changes nothing.
    pub fn close(
        self,
        heartbeat: Heartbeat,
        now: OffsetDateTime,
        limits: &Limits,
    ) -> Result<Self, TrackingRefusal> {
        match self.heartbeat(heartbeat, now, limits) {
            Err(TrackingRefusal::Closed) => Ok(self),
            result => result.map(|view| view.ended(now)),
        }
    }

    /// Ends the view if it has had no activity for [`Limits::max_idle`]. The idle time is not counted.
    #[must_use]
    pub fn close_if_idle(self, now: OffsetDateTime, limits: &Limits) -> Self {
        let is_idle = now - self.engagement.last_activity_at >= limits.max_idle;
        if is_idle { self.ended(now) } else { self }
    }

    /// Ends the view of a person who is being erased. It still counts, and its event names nobody.
    #[must_use]
    pub fn end_anonymously(self, now: OffsetDateTime) -> Self {
        Self { user: None, session: None, ..self.ended(now) }
    }

    pub(crate) fn ended(self, now: OffsetDateTime) -> Self {
        match self.closed_at {
            Some(_) => self,
            None => Self { engagement: self.engagement.rounded(), closed_at: Some(now), ..self },
        }
    }

    /// An anonymous view is open to whoever knows its id. A user's view is open to that user, and to a page that
    /// knows its session too but has no token, because the user's token has expired.
    fn is_open_to(&self, caller: Option<UserId>, session: Option<SessionId>) -> bool {
        match (self.user, caller) {
            (None, _) => true,
            (Some(user), Some(caller)) => user == caller,
            (Some(_), None) => session.is_some() && session == self.session,
        }
    }
}
