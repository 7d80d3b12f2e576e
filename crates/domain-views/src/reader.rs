//! The port through which counters are read.

use async_trait::async_trait;
use time::OffsetDateTime;

use crate::{Counter, Fault, ObjectId, Page, PageRequest};

/// An order in which to list counters. Ties go to the lower id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranking {
    /// Latest view first.
    Recent,
    /// Most views first.
    Views,
    /// By id. No row moves in this order, so it is the one for a complete export.
    Id {
        /// Leaves out counters that have not changed since.
        updated_since: Option<OffsetDateTime>,
    },
}

/// Reads counters. It is all that the HTTP adapter is handed, so no route can change one (INV-LVS-006).
#[async_trait]
pub trait CounterReader: Send + Sync {
    /// The counters that exist among `objects`, in any order, from one snapshot.
    async fn find(&self, objects: &[ObjectId]) -> Result<Vec<Counter>, Fault>;

    /// One page. A counter that moves between two calls may be skipped or seen twice.
    async fn rank(&self, ranking: Ranking, page: PageRequest) -> Result<Page<Counter>, Fault>;
}
