//! A developer's funnel, on ClickHouse.
//!
//! Two consumers insert the facts of their topics. Whatever changes in another way is queued in the database, and the
//! [`change_follower`] sends it. An audit compares the whole ledger with ClickHouse.

mod audit;
mod decode;
mod fill;
mod health;
mod merge;
mod personal_data;
mod workers;

use std::sync::Arc;

use domain_dev_stats::{FactSource, FactStore};
use kernel::Fault;
use messaging::clock::Clock;

pub use self::audit::{AuditMode, AuditReport};
pub use self::decode::{ItemDecoder, ViewEvent, ViewEventDecoder};
pub use self::fill::ImportError;
pub use self::health::DevStatsHealth;
pub use self::workers::{Auditor, change_follower, erasure_follower};

pub const NOT_CONFIGURED: &str = "dev-stats needs ClickHouse, and PIN_CLICKHOUSE_URL is not set";

#[derive(Clone)]
pub struct DevStats {
    pub source: Arc<dyn FactSource>,
    /// It is `None` in a process that was not told where ClickHouse is.
    pub store: Option<Arc<dyn FactStore>>,
    pub clock: Arc<dyn Clock>,
}

impl DevStats {
    pub fn store(&self) -> Result<&Arc<dyn FactStore>, Fault> {
        let advice = "set it, or run `dev-stats detach` if that data is gone";
        let reason = "this installation has a ClickHouse, and PIN_CLICKHOUSE_URL is not set";
        self.store.as_ref().ok_or_else(|| Fault::failed("dev-stats", reason, advice))
    }
}
