//! The three calls of a page: open, heartbeat and close.

use std::sync::Arc;

use domain_views::{Heartbeat, ObjectId, RawViews, SessionId, TrackedView, TrackingError, UserId, ViewId};
use kernel::Saved;
use messaging::clock::Clock;
use uuid::Uuid;

use crate::settings::CurrentLimits;

pub struct OpenView {
    /// A page that chooses the id can safely repeat the call.
    pub id: Option<ViewId>,
    pub object: ObjectId,
    pub user: Option<UserId>,
    pub session: Option<SessionId>,
}

pub struct Tracker {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub limits: CurrentLimits,
}

impl Tracker {
    pub async fn open(
        &self,
        OpenView { id, object, user, session }: OpenView,
    ) -> Result<Saved<ViewId>, TrackingError> {
        let id = id.unwrap_or_else(|| Uuid::now_v7().into());
        let view = TrackedView::open(id, object, user, session, self.clock.now());
        match self.store.insert(view).await? {
            Saved::New(_) => Ok(Saved::New(id)),
            Saved::Existing(first) => {
                first.check_repeat(&view)?;
                Ok(Saved::Existing(id))
            }
        }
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
