//! The calls of a page.

use std::sync::Arc;

use domain_views::{
    Engagement, Heartbeat, ObjectId, RawViews, SessionId, TrackedView, TrackingError, TrackingRefusal,
    UserId, ViewId,
};
use kernel::{Fault, Saved};
use messaging::clock::Clock;
use uuid::Uuid;

use crate::settings::CurrentLimits;

pub struct OpenView {
    /// A page that chooses the id can safely repeat the call.
    pub id: Option<ViewId>,
    pub object: ObjectId,
    /// Who opens it, and for how long they have looked already.
    pub heartbeat: Heartbeat,
    /// Whether the visitor has left already.
    pub is_closed: bool,
}

pub struct Tracker {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub limits: CurrentLimits,
}

impl Tracker {
    pub async fn open(
        &self,
        OpenView { id, object, heartbeat, is_closed }: OpenView,
    ) -> Result<Saved<ViewId>, TrackingError> {
        let id = id.unwrap_or_else(|| Uuid::now_v7().into());
        let now = self.clock.now();
        let engagement =
            Engagement::begin_with(heartbeat.engaged.unwrap_or_default(), now, &self.limits.get());
        let view = TrackedView {
            engagement,
            ..TrackedView::open(id, object, heartbeat.caller, heartbeat.session, now)
        };
        let (saved, has_news) = match self.store.insert(view).await? {
            Saved::New(_) => (Saved::New(id), false),
            Saved::Existing(first) => {
                first.check_repeat(&view)?;
                (Saved::Existing(id), heartbeat.engaged.is_some() || first.user != view.user)
            }
        };
        let heartbeat = Heartbeat { engaged: Some(heartbeat.engaged.unwrap_or_default()), ..heartbeat };
        if has_news || is_closed {
            let limits = self.limits.get();
            let report = if is_closed { TrackedView::close } else { TrackedView::heartbeat };
            let update = move |view: TrackedView| match report(
                view.begun_by(engagement.started_at),
                heartbeat,
                now,
                &limits,
            ) {
                Err(TrackingRefusal::Closed) => Ok(view),
                result => result,
            };
            self.store.update(id, Box::new(update)).await?;
        }
        Ok(saved)
    }

    pub async fn close_session(&self, session: SessionId, caller: Option<UserId>) -> Result<(), Fault> {
        self.store.close_session(session, caller, self.clock.now()).await
    }

    pub async fn heartbeat(&self, id: ViewId, heartbeat: Heartbeat) -> Result<(), TrackingError> {
        let clock = self.clock.clone();
        let limits = self.limits.get();
        self.store.update(id, Box::new(move |view| view.heartbeat(heartbeat, clock.now(), &limits))).await
    }

    pub async fn close(&self, id: ViewId, heartbeat: Heartbeat) -> Result<(), TrackingError> {
        let clock = self.clock.clone();
        let limits = self.limits.get();
        self.store.update(id, Box::new(move |view| view.close(heartbeat, clock.now(), &limits))).await
    }
}
