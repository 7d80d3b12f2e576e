use async_trait::async_trait;
use kernel::Fault;
use time::{Duration, OffsetDateTime};

use crate::{AuditResult, GrossSize, LostViews};

/// What audits have found.
#[async_trait]
pub trait AuditStore: Send + Sync {
    async fn audit_result(&self) -> Result<AuditResult, Fault>;

    /// `at` is the time of which the finding is true, on the store's clock. The default is now.
    async fn record_finding(&self, has_drift: bool, at: Option<OffsetDateTime>) -> Result<(), Fault>;

    async fn schedule_audit(&self, pause: Duration) -> Result<(), Fault>;

    /// The size that was stored last, and the present one, from one snapshot.
    async fn gross_sizes(&self) -> Result<(GrossSize, GrossSize), Fault>;

    /// Stores the present size with what it shows: lost views, and an audit that is due. It does nothing if `earlier`
    /// is no longer the stored one.
    async fn record_gross_size(&self, earlier: GrossSize, present: GrossSize) -> Result<(), Fault>;

    async fn lost_views(&self) -> Result<LostViews, Fault>;
}
