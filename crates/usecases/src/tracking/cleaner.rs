use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_views::RawViews;
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::Clock;

use crate::settings::CurrentLimits;

/// Deletes old raw views. The counters and the ledger do not depend on them.
pub struct RawViewCleaner {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub limits: CurrentLimits,
}

#[async_trait]
impl BatchJob for RawViewCleaner {
    const MAX_BATCH: usize = 1000;
    const INTERVAL: Duration = Duration::from_secs(60);
    /// Deleting is never urgent, so requests get the database between two batches.
    const BREAK: Duration = Duration::from_millis(50);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let months = self.limits.get().retention_months;
        Ok(self.store.delete_old(months, self.clock.now(), limit).await? == limit)
    }
}
