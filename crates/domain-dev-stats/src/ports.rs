use async_trait::async_trait;
use kernel::Fault;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{
    CountedView, Erasure, Funnel, FunnelQuery, ItemFact, LedgerView, Placement, StoredView, ViewFact,
};

/// Views as the adjusted ledger had them at one moment.
#[derive(Clone, Debug, Default)]
pub struct LedgerRead {
    pub views: Vec<LedgerView>,
    /// A later read has a higher one. Of two standings of a fact, the one with the higher version holds.
    pub version: i64,
}

/// Storing it again changes nothing, and neither does the order of two shipments.
#[derive(Debug, Default)]
pub struct Shipment {
    pub views: Vec<ViewFact>,
    pub standings: LedgerRead,
    pub items: Vec<ItemFact>,
    /// Each comes with the time of its import.
    pub placements: Vec<(Placement, OffsetDateTime)>,
}

/// Lets the source forget a shipment, once that is stored.
#[async_trait]
pub trait Receipt: Send {
    /// Whether a limit has cut the shipment short.
    fn is_full(&self) -> bool;

    async fn confirm(self: Box<Self>) -> Result<(), Fault>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyncPosition {
    pub requested_at: OffsetDateTime,
    /// The views up to this one have been compared.
    pub after: Option<Uuid>,
}

/// The database, in which facts wait for their shipment. No method waits for the [`FactStore`].
#[async_trait]
pub trait FactSource: Send + Sync {
    /// It is `true` before the first [`start_over`](Self::start_over), and after a request for another.
    async fn must_start_over(&self) -> Result<bool, Fault>;

    /// Nothing is kept for shipping until it is first called.
    async fn request_start_over(&self) -> Result<(), Fault>;

    /// Calls [`ship_again`](Self::ship_again), and makes the consumers read their topics again.
    async fn start_over(&self) -> Result<(), Fault>;

    /// Makes the hierarchy and the erasures wait for another shipment, and requests a sync.
    async fn ship_again(&self) -> Result<(), Fault>;

    /// Whether anything waits for a shipment, an erasure or a sync.
    async fn has_work(&self) -> Result<bool, Fault>;

    /// Whether the consumer has yet to read a view that has been counted.
    async fn has_unread_views(&self) -> Result<bool, Fault>;

    /// How many facts wait. A small batch counts as a hundred, because it costs about as much.
    async fn staged_count(&self) -> Result<usize, Fault>;

    /// Returns `false` if it is too early. Otherwise nobody gets a turn for `duration`.
    async fn take_turn(&self, duration: Duration) -> Result<bool, Fault>;

    async fn end_turn(&self, pause: Duration) -> Result<(), Fault>;

    /// The oldest things that wait, with about `limit` of each kind at most.
    async fn next_shipment(&self, limit: usize) -> Result<(Shipment, Box<dyn Receipt>), Fault>;

    /// Some of the erasures that are not confirmed, and those that were confirmed after `since`.
    async fn erasures(&self, since: Option<OffsetDateTime>) -> Result<Vec<Erasure>, Fault>;

    async fn confirm_erasures(&self, erasures: &[Erasure]) -> Result<(), Fault>;

    /// It is `None` unless a sync is requested.
    async fn sync_position(&self) -> Result<Option<SyncPosition>, Fault>;

    /// `until` is `None` at the end. It changes nothing if another sync has been requested since.
    async fn advance_sync(&self, from: SyncPosition, until: Option<Uuid>) -> Result<(), Fault>;

    /// In the order of their ids.
    async fn ledger_after(&self, after: Option<Uuid>, limit: usize) -> Result<LedgerRead, Fault>;

    /// Those of the views that the ledger holds.
    async fn ledger_views(&self, ids: &[Uuid]) -> Result<LedgerRead, Fault>;

    /// Stores all of them or none. Each object is among them once.
    async fn import_placements(&self, placements: &[Placement]) -> Result<(), Fault>;
}

#[derive(Debug, thiserror::Error)]
pub enum FunnelError {
    #[error("the query needs over {0} s; ask for fewer days, or raise PIN_DEV_STATS_QUERY_SECONDS")]
    TooSlow(u32),
    #[error("the query needs over {0} MB; ask for fewer days, or raise PIN_DEV_STATS_QUERY_MEGABYTES")]
    TooLarge(u32),
    #[error(transparent)]
    Store(#[from] Fault),
}

/// The analytics store. No error of its is a data error.
#[async_trait]
pub trait FactStore: Send + Sync {
    async fn has_tables(&self) -> Result<bool, Fault>;

    /// Creates those that are missing.
    async fn create_tables(&self) -> Result<(), Fault>;

    /// After an error, any part of it may be stored, now or later.
    async fn insert(&self, shipment: &Shipment) -> Result<(), Fault>;

    /// Begins to take these people out of their views. Returns those of whom no view was left to do.
    async fn erase(&self, erasures: &[Erasure]) -> Result<Vec<Erasure>, Fault>;

    async fn views_of(&self, person_hash: Uuid) -> Result<Vec<ViewFact>, Fault>;

    /// Of the facts whose id is after `after` and not after `until`, the id of the one at this position.
    async fn id_at(
        &self,
        after: Option<Uuid>,
        until: Option<Uuid>,
        position: usize,
    ) -> Result<Option<Uuid>, Fault>;

    /// All in such a range, in the order of their ids.
    async fn stored_views(&self, after: Option<Uuid>, until: Option<Uuid>) -> Result<Vec<StoredView>, Fault>;

    /// Every view as it was counted, whatever its standing is, unless it was replaced.
    fn counted_views(&self) -> Result<Box<dyn ViewStream>, Fault>;

    async fn funnel(&self, query: &FunnelQuery) -> Result<Funnel, FunnelError>;
}

#[async_trait]
pub trait ViewStream: Send {
    /// The next batch. It is empty at the end.
    async fn next(&mut self) -> Result<Vec<CountedView>, Fault>;
}
