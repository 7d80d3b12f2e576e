//! The background work of dev-stats. Any number of instances may do it.

use std::time::Duration;

use async_trait::async_trait;
use domain_dev_stats::time_until_next_audit;
use kernel::Fault;
use messaging::clock::Timer;
use messaging::consuming::CatchUp;
use messaging::periodic::periodic;
use messaging::worker::{Next, Worker};
use telemetry::NoProgress;
use time::OffsetDateTime;

use super::{AuditMode, AuditReport, DevStats};

pub(super) const MAX_CHANGES: usize = 25_000;
pub(super) const MAX_ERASURES: usize = 500;
/// Each insert makes a part, which ClickHouse must merge.
const INSERT_INTERVAL: Duration = Duration::from_secs(1);
const SCHEMA_CHECK_INTERVAL: Duration = Duration::from_secs(10);
const AUDIT_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// Creates the tables, and sends the changed views and placements.
pub fn change_follower(dev_stats: DevStats) -> impl Worker {
    periodic(INSERT_INTERVAL, MAX_CHANGES, Timer::EXPIRED, move |schema_check, limit| {
        let dev_stats = dev_stats.clone();
        Box::pin(async move {
            let now = dev_stats.clock.now();
            if schema_check.has_expired(now) {
                dev_stats.prepare().await?;
                *schema_check = Timer::new(now, SCHEMA_CHECK_INTERVAL);
            }
            dev_stats.send_changes(limit).await.inspect_err(|_| *schema_check = Timer::EXPIRED)
        })
    })
}

/// It also runs while the role is disabled.
pub fn erasure_follower(dev_stats: DevStats) -> impl Worker {
    periodic(INSERT_INTERVAL, MAX_ERASURES, dev_stats, |dev_stats, limit| {
        Box::pin(dev_stats.send_erasures(limit))
    })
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
            self.dev_stats.source.store_state().await?.is_some_and(|store_state| store_state.is_audit_due);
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
