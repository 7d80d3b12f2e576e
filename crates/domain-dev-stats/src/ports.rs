use async_trait::async_trait;
use kernel::{AdjustedView, Fault, RowStream, ViewValues};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{
    ErasedViewer, FactDifference, FunnelQuery, ImportedPlacement, Placement, ProjectFunnel, Shipment,
    StoredView, ViewFact,
};

/// What the database knows about its [`FactStore`].
#[derive(Clone, Copy, Debug)]
pub struct StoreState {
    pub is_replicated: bool,
    /// The next audit must add what the store lacks.
    pub must_fill: bool,
    /// The next audit's time has come, or the store must be filled, or the database may have been restored.
    pub is_audit_due: bool,
    pub next_audit_at: OffsetDateTime,
    /// How many the latest audit has found, and not mended.
    pub differences: i64,
    pub waiting_erasures: i64,
}

/// Names what was read from the queue, so that it can be removed once it is stored.
#[derive(Debug, Default)]
pub struct Receipt {
    pub changes: Vec<i64>,
    pub facts: Vec<i64>,
    /// Whether a limit has cut the read short.
    pub is_full: bool,
}

/// The ledger and the hierarchy at one moment, in the order of their ids.
pub struct LedgerSnapshot {
    pub views: RowStream<'static, AdjustedView>,
    pub placements: RowStream<'static, ImportedPlacement>,
    /// Whether some of it has yet to be sent to the store.
    pub is_behind: bool,
    /// The requests to fill the store.
    pub fills: Receipt,
}

/// The database, with its queue of changes. No method waits for the [`FactStore`].
#[async_trait]
pub trait FactSource: Send + Sync {
    /// It is `None` until [`attach`](Self::attach) is called. Nothing is queued until then.
    async fn store_state(&self) -> Result<Option<StoreState>, Fault>;

    /// Makes the consumers read their topics again, queues the hierarchy and the erasures, and requests a fill.
    async fn attach(&self, is_replicated: bool) -> Result<(), Fault>;

    /// Forgets the store, and all that waits for it.
    async fn detach(&self) -> Result<(), Fault>;

    /// About `limit` changed views and placements at most, as they are now.
    async fn next_shipment(&self, limit: usize) -> Result<(Shipment, Receipt), Fault>;

    async fn confirm(&self, receipt: &Receipt) -> Result<(), Fault>;

    /// Each gets one more look.
    async fn queue_all_erasures(&self) -> Result<(), Fault>;

    async fn next_erasures(&self, limit: usize) -> Result<(Vec<ErasedViewer>, Receipt), Fault>;

    /// Those with an `unfinished` hash stay in the queue. The others come back for a while, because an
    /// insert that was under way may still bring the person back.
    async fn confirm_erasures(&self, receipt: &Receipt, unfinished: &[Uuid]) -> Result<(), Fault>;

    async fn is_erasure_waiting(&self, person_hash: Uuid) -> Result<bool, Fault>;

    /// It waits up to `patience` until all of the snapshot has been sent. With `only_if_due`, it is `None` unless an audit
    /// is due, and no other is running.
    async fn snapshot(&self, patience: Duration, only_if_due: bool) -> Result<Option<LedgerSnapshot>, Fault>;

    /// Those of the views that the ledger holds now, in the order of their ids.
    async fn ledger_views(&self, ids: &[Uuid]) -> Result<Vec<AdjustedView>, Fault>;

    async fn placements(&self, objects: &[Uuid]) -> Result<Vec<ImportedPlacement>, Fault>;

    /// Queues what makes the differences go away.
    async fn mend(&self, differences: &[FactDifference]) -> Result<(), Fault>;

    async fn record_audit(&self, differences: usize, time_until_next: Duration) -> Result<(), Fault>;

    /// Stores and queues all of them or none. Each object is among them once.
    async fn import_placements(&self, placements: &[Placement]) -> Result<(), Fault>;
}

#[derive(Debug, thiserror::Error)]
pub enum FunnelError {
    #[error("the query needs over {0} s; ask for fewer days, or raise PIN_DEV_STATS_QUERY_SECONDS")]
    TooSlow(u64),
    #[error("the query needs over {0} MB; ask for fewer days, or raise PIN_DEV_STATS_QUERY_MEGABYTES")]
    TooLarge(u64),
    /// The store works, and has refused or misread the query.
    #[error(transparent)]
    Query(Fault),
    #[error(transparent)]
    Store(#[from] Fault),
}

/// What the host that has answered has of our tables and views.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    pub has_tables: bool,
    pub has_views: bool,
    pub is_replicated: bool,
}

/// The analytics store. No error of its is a data error.
#[async_trait]
pub trait FactStore: Send + Sync {
    async fn schema(&self) -> Result<Schema, Fault>;

    /// Creates what is missing, without replicas.
    async fn create_schema(&self) -> Result<(), Fault>;

    /// After an error, any part of it may be stored, now or later.
    async fn insert(&self, shipment: Shipment) -> Result<(), Fault>;

    /// Begins to take these people out of their views. Returns the hashes of those who are still in one.
    async fn erase(&self, erasures: &[ErasedViewer]) -> Result<Vec<Uuid>, Fault>;

    async fn views_of(&self, person_hash: Uuid) -> Result<Vec<ViewFact>, Fault>;

    /// In the order of their ids. A fact may come several times in a row, and the last has its latest status.
    async fn stored_views(&self) -> Result<RowStream<'static, StoredView>, Fault>;

    /// In the order of their objects.
    async fn placements(&self) -> Result<RowStream<'static, ImportedPlacement>, Fault>;

    /// Every view as it was counted, whatever its status is, unless it was replaced.
    async fn counted_views(&self) -> Result<RowStream<'static, ViewValues>, Fault>;

    async fn funnel(&self, query: &FunnelQuery) -> Result<ProjectFunnel, FunnelError>;
}
