use async_trait::async_trait;
use kernel::{Fault, Page, PageRequest, Saved, Uuid};
use time::OffsetDateTime;

use crate::{Counter, ObjectId, Session, SessionId, TrackedView, TrackingRefusal, UserId, ViewId};

#[derive(Debug, thiserror::Error)]
pub enum TrackingError {
    #[error(transparent)]
    Refused(#[from] TrackingRefusal),
    #[error(transparent)]
    Store(#[from] Fault),
}

/// Decides what a view becomes. The store calls it while it holds the lock on that view.
pub type Update = Box<dyn Fn(TrackedView) -> Result<TrackedView, TrackingRefusal> + Send + Sync>;

/// The stored views of pages, which the manual calls raw views.
///
/// When an update closes a view, the store appends its event to the outbox in the same transaction.
/// It may commit concurrent calls together, but a view that is locked must not hold up any other.
#[async_trait]
pub trait RawViews: Send + Sync {
    /// Stores a new view, unless another view has its id.
    async fn insert(&self, view: TrackedView) -> Result<Saved<TrackedView>, Fault>;

    /// Locks a view and stores the result of `update`, if that differs. An unknown id is
    /// [`TrackingRefusal::NotFound`].
    async fn update(&self, id: ViewId, update: Update) -> Result<(), TrackingError>;

    /// The open views that have had no activity after `since`.
    async fn inactive(&self, since: OffsetDateTime) -> Result<Vec<ViewId>, Fault>;

    /// Stores those of the open views that `end` ends. It skips views that another transaction has locked.
    async fn end_all(
        &self,
        ids: &[ViewId],
        end: &(dyn Fn(TrackedView) -> TrackedView + Sync),
    ) -> Result<(), Fault>;

    /// The earliest time at which a view that is still open had its last activity.
    async fn longest_inactive_since(&self) -> Result<Option<OffsetDateTime>, Fault>;

    /// Applies [`TrackedView::close_with_session`] to the open views of a session, and notes that `caller` has
    /// closed it.
    async fn close_session(
        &self,
        session: SessionId,
        caller: Option<UserId>,
        now: OffsetDateTime,
    ) -> Result<(), Fault>;

    /// Deletes up to `limit` closed views that are older than `months`, and returns their number.
    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault>;
}

/// The views of one user: the closed ones summed for each object, or all of them summed for each session.
#[async_trait]
pub trait UserViews: Send + Sync {
    /// The sums of those `objects` that the user has viewed, in any order.
    async fn of_objects(&self, user: Uuid, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault>;

    /// One page of sums. The object that was viewed last comes first. Every page shows the sums as they were at
    /// the first one.
    async fn latest(&self, user: Uuid, page: PageRequest) -> Result<Page<Counter>, Fault>;

    /// One page of the user's sessions. The one that began last comes first.
    async fn sessions(&self, user: Uuid, page: PageRequest) -> Result<Page<Session>, Fault>;
}
