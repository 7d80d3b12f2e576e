use async_trait::async_trait;
use domain_views::{
    Fault, RawViews, Session, SessionId, TrackedView, TrackingError, TrackingRefusal, Update, UserId, ViewId,
};
use kernel::Saved;
use messaging::topics::TopicPrefix;
use time::{Duration, OffsetDateTime};
use usecases::tracking::ended_message;

use super::{MemoryDatabase, State};

impl State {
    fn store(&mut self, view: TrackedView) {
        let changed = self.raw_views.insert(view.id, view) != Some(view);
        if changed && let Some(event) = ended_message(&TopicPrefix::default(), &view) {
            self.append(&event);
        }
    }

    /// The sum of the views that this one's user has in its session. This store does not note closings.
    pub fn session_of(&self, view: TrackedView) -> Option<Session> {
        let id = view.user.and(view.session)?;
        let own =
            self.views_where(usize::MAX, |other| other.user == view.user && other.session == view.session);
        Some(Session {
            id,
            started_at: own.iter().map(|view| view.engagement.started_at).min()?,
            last_activity_at: own.iter().map(|view| view.engagement.last_activity_at).max()?,
            views: own.len() as u64,
            duration: own.iter().map(|view| view.engagement.duration).sum(),
            closed_at: None,
        })
    }

    fn views_where(&self, limit: usize, wanted: impl Fn(&TrackedView) -> bool) -> Vec<TrackedView> {
        self.raw_views.values().copied().filter(wanted).take(limit).collect()
    }
}

#[async_trait]
impl RawViews for MemoryDatabase {
    async fn insert(&self, view: TrackedView) -> Result<Saved<TrackedView>, Fault> {
        self.transaction(|state| match state.raw_views.get(&view.id) {
            Some(first) => Saved::Existing(*first),
            None => {
                state.store(view);
                Saved::New(view)
            }
        })
        .await
    }

    async fn update(&self, id: ViewId, update: Update) -> Result<(), TrackingError> {
        self.transaction(|state| {
            let view = *state.raw_views.get(&id).ok_or(TrackingRefusal::NotFound)?;
            state.store(update(view)?);
            Ok(())
        })
        .await?
    }

    async fn inactive(&self, since: OffsetDateTime) -> Result<Vec<ViewId>, Fault> {
        let is_inactive =
            |view: &&TrackedView| view.closed_at.is_none() && view.engagement.last_activity_at <= since;
        self.transaction(|state| state.raw_views.values().filter(is_inactive).map(|view| view.id).collect())
            .await
    }

    async fn end_all(
        &self,
        ids: &[ViewId],
        end: &(dyn Fn(TrackedView) -> TrackedView + Sync),
    ) -> Result<(), Fault> {
        self.transaction(|state| {
            for view in state.views_where(usize::MAX, |view| ids.contains(&view.id)) {
                state.store(end(view));
            }
        })
        .await
    }

    async fn close_session(
        &self,
        session: SessionId,
        caller: Option<UserId>,
        now: OffsetDateTime,
    ) -> Result<(), Fault> {
        self.transaction(|state| {
            for view in state.views_where(usize::MAX, |_| true) {
                state.store(view.close_with_session(session, caller, now));
            }
        })
        .await
    }

    async fn longest_inactive_since(&self) -> Result<Option<OffsetDateTime>, Fault> {
        self.transaction(|state| {
            let open = state.views_where(usize::MAX, |view| view.closed_at.is_none());
            open.iter().map(|view| view.engagement.last_activity_at).min()
        })
        .await
    }

    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault> {
        let before = now - Duration::days(30) * months;
        self.transaction(|state| {
            let old = state.views_where(limit, |view| {
                view.closed_at.is_some() && view.engagement.last_activity_at < before
            });
            old.iter().filter_map(|view| state.raw_views.remove(&view.id)).count()
        })
        .await
    }
}
