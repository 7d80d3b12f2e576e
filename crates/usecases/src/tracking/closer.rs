use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_views::{RawViews, TrackedView};
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::Clock;

use crate::settings::CurrentLimits;

/// Ends the views whose page has stopped sending heartbeats.
pub struct Closer {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub limits: CurrentLimits,
}

#[async_trait]
impl BatchJob for Closer {
    const MAX_BATCH: usize = 1000;
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let now = self.clock.now();
        let limits = self.limits.get();
        let close = |view: TrackedView| view.close_if_idle(now, &limits);
        Ok(self.store.update_inactive(now - limits.max_idle, limit, &close).await? == limit)
    }
}
