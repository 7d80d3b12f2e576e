//! The port through which counters are read.

use async_trait::async_trait;
use time::OffsetDateTime;

use crate::{Counter, Fault, ObjectId, Page, PageRequest};

/// An order in which to list the counters that have views. If two are equal, the lower id comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CounterOrder {
    /// Latest view first.
    Recent,
    /// Most views first.
    Views,
}

/// A counter, for a service that keeps a copy of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExportedCounter {
    /// Its values.
    pub counter: Counter,
    /// When it last changed, on the store's clock.
    pub updated_at: OffsetDateTime,
}

/// One page of a pass over the counters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterExport {
    /// It is ordered by object, and includes the counters that have fallen to zero.
    pub page: Page<ExportedCounter>,
    /// Every change that this pass may miss has an `updated_at` of this time or later. It is the same on each page.
    pub next_updated_since: OffsetDateTime,
}

/// Reads counters. The routes get no other access to them (INV-LVS-006).
#[async_trait]
pub trait CounterReader: Send + Sync {
    /// The counters that exist among `objects`, in any order, from one snapshot.
    async fn find(&self, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault>;

    /// Reads one page. A counter that changes its place between two calls may be skipped or seen twice.
    async fn rank(&self, order: CounterOrder, page: PageRequest) -> Result<Page<Counter>, Fault>;

    /// Reads one page of the counters that have changed since a time, or of all.
    async fn export(
        &self,
        updated_since: Option<OffsetDateTime>,
        page: PageRequest,
    ) -> Result<CounterExport, Fault>;
}
