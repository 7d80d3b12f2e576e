use async_trait::async_trait;
use domain_views::{Counter, Engagement, ObjectId, ViewId};
use kernel::{Fault, Page, PageRequest};
use time::OffsetDateTime;
use uuid::Uuid;

use super::TrackingError;

/// A view as it is tracked, with its viewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RawView {
    pub id: ViewId,
    pub object: ObjectId,
    /// `None` for an anonymous visitor.
    pub user: Option<Uuid>,
    pub session: Option<Uuid>,
    pub engagement: Engagement,
    pub closed_at: Option<OffsetDateTime>,
}

/// Decides what becomes of a view, or of its absence. `Ok(None)` leaves it as it is.
pub type Change<'a> = &'a (dyn Fn(Option<RawView>) -> Result<Option<RawView>, TrackingError> + Sync);

/// A method that closes a view appends its event to the outbox, in the same transaction.
#[async_trait]
pub trait RawViews: Send + Sync {
    /// Stores a new view, or returns the one that has its id.
    async fn insert(&self, view: &RawView) -> Result<Option<RawView>, Fault>;

    /// Locks a view, and stores what `change` makes of it.
    async fn change(&self, id: ViewId, change: Change<'_>) -> Result<(), TrackingError>;

    /// Closes up to `limit` views with no sign of life after `since`, and says how many. It passes
    /// over those that somebody has locked.
    async fn close_silent(
        &self,
        since: OffsetDateTime,
        now: OffsetDateTime,
        limit: u32,
    ) -> Result<u32, Fault>;

    /// Deletes up to `limit` closed views from over `months` before `now`, and says how many.
    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: u32) -> Result<u32, Fault>;
}

/// One user's closed views, summed by object.
#[async_trait]
pub trait UserViews: Send + Sync {
    /// The sums that exist among `objects`, in any order.
    async fn of_objects(&self, user: Uuid, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault>;

    /// The object that was viewed last comes first.
    async fn latest(&self, user: Uuid, page: PageRequest) -> Result<Page<Counter>, Fault>;
}
