//! The rules of a tracked view and its session.

use kernel::{Invariant, Violation};
use time::{Duration, OffsetDateTime};

use crate::{Session, SessionId, TrackedView, UserId};

/// Every rule.
pub const ALL: &[Invariant<Step>] = &[
    Invariant::new("INV-SES-001 OneUserPerView", one_user_per_view),
    Invariant::new("INV-SES-002 ClosingEndsOwnViews", closing_ends_own_views),
    Invariant::new("INV-SES-003 SessionsExpire", sessions_expire),
];

/// What has reached a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// A heartbeat, a closing or a repeated opening.
    Page,
    /// The closing of a session, which may not be the view's own.
    CloseSession(SessionId),
    /// Only time has passed.
    Nothing,
}

/// What has happened to one view.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The view as it was.
    pub before: TrackedView,
    /// What has arrived.
    pub call: Call,
    /// Who has sent that, or `None` for an anonymous visitor.
    pub caller: Option<UserId>,
    /// The time of the step.
    pub now: OffsetDateTime,
    /// The view as it is now.
    pub after: TrackedView,
    /// Whether its session is reported as open to its user.
    pub is_session_open: bool,
    /// The latest activity of that user in that session.
    pub session_active_at: OffsetDateTime,
}

/// The first user who calls about an open view gets it, and no other user can change it.
fn one_user_per_view(&Step { before, call, caller, after, .. }: &Step) -> bool {
    match before.user {
        Some(user) if caller.is_some_and(|caller| caller != user) && call != Call::Nothing => after == before,
        None if call == Call::Page && before.closed_at.is_none() => after.user == caller,
        user => after.user == user,
    }
}

/// Closing a session ends the caller's and the anonymous views in it, and a repeat changes nothing.
fn closing_ends_own_views(&Step { before, call, caller, after, .. }: &Step) -> bool {
    let Call::CloseSession(session) = call else { return true };
    let is_callers = before.session == Some(session) && [None, caller].contains(&before.user);
    if is_callers && before.closed_at.is_none() { after.closed_at.is_some() } else { after == before }
}

/// A session ends after 30 minutes without activity, and after 24 hours.
fn sessions_expire(step: &Step) -> bool {
    let has_expired = step.now - step.session_active_at >= Duration::minutes(30)
        || step.now - step.after.engagement.started_at >= Duration::DAY;
    !(has_expired && step.is_session_open)
}

/// Checks one step of a view. `session` is the sum of its user's views in its session afterwards, if it has both.
pub fn check_step(
    before: TrackedView,
    call: Call,
    caller: Option<UserId>,
    now: OffsetDateTime,
    after: TrackedView,
    session: Option<Session>,
) -> Result<(), Violation> {
    let is_session_open = session.is_some_and(|session| session.is_open(now));
    let session_active_at = session.map_or(now, |session| session.last_activity_at);
    Invariant::check_all(
        ALL,
        before.id,
        &Step { before, call, caller, now, after, is_session_open, session_active_at },
    )
}
