//! What a page does: open, heartbeat, close.

use std::sync::Arc;

use domain_selections::Saved;
use domain_views::{Engagement, Limits, ObjectId, ViewId};
use kernel::Fault;
use time::Duration;
use uuid::Uuid;

use super::{RawView, RawViews};
use crate::clock::Clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no such view of yours")]
    NotFound,
    #[error("the view has ended; open a new one")]
    Closed,
    #[error("id: another view has it")]
    IdTaken,
}

#[derive(Debug, thiserror::Error)]
pub enum TrackingError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] Fault),
}

pub struct Opening {
    pub id: Option<ViewId>,
    pub object: ObjectId,
    pub user: Option<Uuid>,
    pub session: Option<Uuid>,
}

pub struct Tracker {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub limits: Limits,
    /// The silence after which the closer ends a view.
    pub idle: Duration,
}

impl Tracker {
    /// One lost heartbeat neither costs engaged time nor ends the view.
    pub fn heartbeat_interval(&self) -> Duration {
        (self.limits.max_gap / 2_u8).min(self.idle / 4_u8)
    }

    pub async fn open(&self, opening: Opening) -> Result<Saved<ViewId>, TrackingError> {
        let Opening { id, object, user, session } = opening;
        let (id, engagement) =
            (id.unwrap_or_else(|| Uuid::now_v7().into()), Engagement::begin(self.clock.now()));
        match self.store.insert(&RawView { id, object, user, session, engagement, closed_at: None }).await? {
            None => Ok(Saved::New(id)),
            Some(first) if (first.user, first.object) == (user, object) => Ok(Saved::Existing(id)),
            Some(_) => Err(Refusal::IdTaken.into()),
        }
    }

    pub async fn heartbeat(&self, id: ViewId, user: Option<Uuid>) -> Result<(), TrackingError> {
        let change = |found| match owned(found, user)? {
            RawView { closed_at: Some(_), .. } => Err(Refusal::Closed.into()),
            view => Ok(Some(self.beat(view, |engagement| engagement.is_spent(&self.limits)))),
        };
        self.store.change(id, &change).await
    }

    /// A last heartbeat that ends the view. A repeat changes nothing.
    pub async fn close(&self, id: ViewId, user: Option<Uuid>) -> Result<(), TrackingError> {
        let change = |found| {
            let view = owned(found, user)?;
            Ok(view.closed_at.is_none().then(|| self.beat(view, |_| true)))
        };
        self.store.change(id, &change).await
    }

    fn beat(&self, view: RawView, ends: impl Fn(&Engagement) -> bool) -> RawView {
        let now = self.clock.now();
        let engagement = view.engagement.beat(now, &self.limits);
        RawView { engagement, closed_at: ends(&engagement).then_some(now), ..view }
    }
}

fn owned(found: Option<RawView>, user: Option<Uuid>) -> Result<RawView, Refusal> {
    found.filter(|view| view.user == user).ok_or(Refusal::NotFound)
}
