//! The background work of dev-stats. Any number of instances may do it.

use std::time::Duration;

use async_trait::async_trait;
use domain_dev_stats::time_until_next_audit;
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::Timer;
use messaging::consuming::CatchUp;
use messaging::worker::{Next, Worker};
use telemetry::NoProgress;
use time::OffsetDateTime;

use super::{AuditMode, AuditReport, DevStats};

const SCHEMA_CHECK_INTERVAL: Duration = Duration::from_secs(10);
const AUDIT_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Creates the tables, and sends the changed views and placements.
pub struct ChangeFollower {
    pub dev_stats: DevStats,
    pub schema_check: Timer,
}

#[async_trait]
impl BatchJob for ChangeFollower {
    const MAX_BATCH: usize = 25_000;
    /// Each insert makes a part, which ClickHouse must merge.
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let now = self.dev_stats.clock.now();
        if self.schema_check.has_expired(now) {
            self.dev_stats.prepare().await?;
            self.schema_check = Timer::new(now, SCHEMA_CHECK_INTERVAL);
        }
        self.dev_stats.send_changes(limit).await.inspect_err(|_| self.schema_check = Timer::EXPIRED)
    }
}

/// It also runs while the role is disabled.
pub struct ErasureFollower(pub DevStats);

#[async_trait]
impl BatchJob for ErasureFollower {
    const MAX_BATCH: usize = 500;
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let Self(dev_stats) = self;
        dev_stats.send_erasures(limit).await
    }
}

pub struct Auditor {
    pub dev_stats: DevStats,
    /// How far the consumer of views has got.
    pub catch_up: CatchUp,
    pub due_since: Option<OffsetDateTime>,
    /// An audit that gave no result is still due, and must not be repeated at once.
    pub pause: Duration,
}

#[async_trait]
impl Worker for Auditor {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        tokio::time::sleep(std::mem::take(&mut self.pause)).await;
        let now = self.dev_stats.clock.now();
        let is_due =
            self.dev_stats.source.attachment().await?.is_some_and(|attachment| attachment.is_audit_due);
        self.due_since = is_due.then(|| self.due_since.unwrap_or(now));
        // After a restore, the counter may be about to count what seems lost.
        if is_due && self.catch_up.check(now).await? >= self.due_since {
            let report = self.dev_stats.audit(AuditMode::Scheduled, &NoProgress).await;
            if !matches!(report, Ok(None | Some(AuditReport { is_behind: false, .. }))) {
                self.pause = time_until_next_audit(1, self.dev_stats.clock.now() - now).unsigned_abs();
            }
            report?;
        }
        Ok(Next::After(AUDIT_CHECK_INTERVAL))
    }
}
