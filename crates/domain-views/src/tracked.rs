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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heartbeat {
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
    /// It is passed on in the event, and has no effect on the view.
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

    /// Checks a second opening with this view's id. If the viewer and the object are the same, the page
    /// has only repeated its call. That succeeds and changes nothing, even if the view has ended.
    pub fn check_repeat(&self, second: &Self) -> Result<(), TrackingRefusal> {
        let is_repeat = second.user == self.user && second.object == self.object;
        if is_repeat { Ok(()) } else { Err(TrackingRefusal::IdTaken) }
    }

    /// The view after a heartbeat. It ends if it has reached [`Limits::max_duration`].
    pub fn heartbeat(
        self,
        heartbeat: Heartbeat,
        now: OffsetDateTime,
        limits: &Limits,
    ) -> Result<Self, TrackingRefusal> {
        self.check_viewer(heartbeat.caller)?;
        if self.closed_at.is_some() {
            return Err(TrackingRefusal::Closed);
        }
        let engagement = self.engagement_after(heartbeat, now, limits);
        Ok(Self { engagement, closed_at: engagement.is_spent(limits).then_some(now), ..self })
    }

    /// The view after its page has closed it, which also counts as a last heartbeat. Closing it again
    /// succeeds and changes nothing.
    pub fn close(
        self,
        heartbeat: Heartbeat,
        now: OffsetDateTime,
        limits: &Limits,
    ) -> Result<Self, TrackingRefusal> {
        self.check_viewer(heartbeat.caller)?;
        if self.closed_at.is_some() {
            return Ok(self);
        }
        Ok(Self { engagement: self.engagement_after(heartbeat, now, limits), closed_at: Some(now), ..self })
    }

    /// Ends the view if it has had no activity for [`Limits::max_idle`]. The idle time is not counted.
    #[must_use]
    pub fn close_if_idle(self, now: OffsetDateTime, limits: &Limits) -> Self {
        let is_idle = now - self.engagement.last_activity_at >= limits.max_idle;
        Self { closed_at: self.closed_at.or(is_idle.then_some(now)), ..self }
    }

    /// Ends the view of a person who is being erased. It still counts, and its event names nobody.
    #[must_use]
    pub fn end_anonymously(self, now: OffsetDateTime) -> Self {
        Self { user: None, session: None, closed_at: Some(now), ..self }
    }

    fn engagement_after(&self, heartbeat: Heartbeat, now: OffsetDateTime, limits: &Limits) -> Engagement {
        match heartbeat.engaged {
            Some(engaged) => self.engagement.report(engaged, now, limits),
            None => self.engagement.beat(now, limits),
        }
    }

    /// Only the user who opened a view may change it. An anonymous view belongs to whoever knows its id
    /// and has no token.
    fn check_viewer(&self, caller: Option<UserId>) -> Result<(), TrackingRefusal> {
        if caller == self.user { Ok(()) } else { Err(TrackingRefusal::NotFound) }
    }
}
