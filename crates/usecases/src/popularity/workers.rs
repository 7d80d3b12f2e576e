use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_popularity::PopularityStore;
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::Clock;
use messaging::consuming::CatchUp;

/// Applies adjustments and rebuilds to the figures. It runs in the role `popularity`.
pub struct QueueFollower {
    pub store: Arc<dyn PopularityStore>,
    pub clock: Arc<dyn Clock>,
}

#[async_trait]
impl BatchJob for QueueFollower {
    const MAX_BATCH: usize = 10_000;
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        self.store.follow_queue(self.clock.now(), limit).await
    }
}

/// Recomputes the ranking. It runs in the role `jobs`.
pub struct Ranker {
    pub store: Arc<dyn PopularityStore>,
    pub clock: Arc<dyn Clock>,
}

#[async_trait]
impl BatchJob for Ranker {
    const MAX_BATCH: usize = 2000;
    const INTERVAL: Duration = Duration::from_secs(1);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        self.store.rank(self.clock.now(), limit).await
    }
}

/// Forgets the viewers of old days. It runs in the role `jobs`.
pub struct ViewerCleaner {
    pub store: Arc<dyn PopularityStore>,
    pub clock: Arc<dyn Clock>,
    /// How far the consumer `popularity` has got.
    pub catch_up: CatchUp,
}

#[async_trait]
impl BatchJob for ViewerCleaner {
    const MAX_BATCH: usize = 5000;
    const INTERVAL: Duration = Duration::from_secs(5);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let Some(caught_up_at) = self.catch_up.check(self.clock.now()).await? else { return Ok(false) };
        self.store.forget_viewers(caught_up_at, limit).await
    }
}
