use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_popularity::{Calendar, PopularityStore};
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::Clock;
use messaging::consuming::CatchUp;
use messaging::worker::{Next, Worker};
use tokio_util::sync::CancellationToken;

use crate::consumers::POPULARITY;
use crate::roles::DisabledRoles;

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
    pub disabled_roles: DisabledRoles,
}

#[async_trait]
impl BatchJob for ViewerCleaner {
    const MAX_BATCH: usize = 5000;
    const INTERVAL: Duration = Duration::from_secs(5);

    async fn run_batch(&mut self, limit: usize) -> Result<bool, Fault> {
        let now = self.clock.now();
        // A consumer that is disabled never catches up, and its viewers must still be forgotten.
        let caught_up_at = if self.disabled_roles.contains(POPULARITY) {
            Some(now)
        } else {
            self.catch_up.check(now).await?
        };
        let Some(caught_up_at) = caught_up_at else { return Ok(false) };
        self.store.forget_viewers(caught_up_at, limit).await
    }
}

/// Holds back the role `popularity` for as long as its time zone differs from the stored one.
pub struct TimeZoneCheck {
    pub store: Arc<dyn PopularityStore>,
    /// Without it, the stored zone is taken.
    pub wanted: Option<Calendar>,
    pub agreed: CancellationToken,
    pub refusals: tokio::sync::mpsc::Sender<String>,
}

#[async_trait]
impl Worker for TimeZoneCheck {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let stored = self.store.adopt_calendar(&self.wanted.clone().unwrap_or_default()).await?.zone;
        let wanted = self.wanted.as_ref().map_or(&stored, |wanted| &wanted.zone);
        if *wanted == stored {
            self.agreed.cancel();
            return Ok(Next::Never);
        }
        let refusal = format!(
            "PIN_POPULARITY_TIME_ZONE is {wanted}, but the stored days are those of {stored}. Set it to {stored}, \
             or change the stored zone with `pin-engagement popularity set-time-zone {wanted}`"
        );
        _ = self.refusals.try_send(refusal.clone());
        Err(Fault::unavailable("the role popularity", refusal))
    }
}
