use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain_popularity::{Calendar, PopularityStore};
use kernel::Fault;
use messaging::clock::{Clock, SystemClock};
use messaging::consuming::CatchUp;
use messaging::latch::Latch;
use messaging::periodic::periodic;
use messaging::worker::{Next, Worker};

use crate::consumers::POPULARITY;
use crate::roles::DisabledRoles;

/// Applies adjustments and rebuilds to the figures. It runs in the role `popularity`.
pub fn queue_follower(store: Arc<dyn PopularityStore>) -> impl Worker {
    periodic(Duration::from_secs(1), 10_000, store, |store, limit| {
        store.follow_queue(SystemClock.now(), limit)
    })
}

/// Recomputes the ranking. It runs in the role `jobs`.
pub fn ranker(store: Arc<dyn PopularityStore>) -> impl Worker {
    periodic(Duration::from_secs(1), 2000, store, |store, limit| store.rank(SystemClock.now(), limit))
}

/// Forgets the viewers of old days, as far as the consumer `popularity` has got. It runs in the role `jobs`.
pub fn viewer_cleaner(
    store: Arc<dyn PopularityStore>,
    catch_up: CatchUp,
    disabled: DisabledRoles,
) -> impl Worker {
    periodic(Duration::from_secs(5), 5000, catch_up, move |catch_up, limit| {
        let store = store.clone();
        let is_disabled = disabled.contains(POPULARITY);
        Box::pin(async move {
            let now = SystemClock.now();
            // A consumer that is disabled never catches up, and its viewers must still be forgotten.
            let caught_up_at = if is_disabled { Some(now) } else { catch_up.check(now).await? };
            let Some(caught_up_at) = caught_up_at else { return Ok(false) };
            store.forget_viewers(caught_up_at, limit).await
        })
    })
}

/// Holds back the role `popularity` for as long as its time zone differs from the stored one.
pub struct TimeZoneCheck {
    pub store: Arc<dyn PopularityStore>,
    /// Without it, the stored zone is taken.
    pub wanted: Option<Calendar>,
    pub agreed: Latch,
    pub refusals: tokio::sync::mpsc::Sender<String>,
}

#[async_trait]
impl Worker for TimeZoneCheck {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let stored = self.store.adopt_calendar(&self.wanted.clone().unwrap_or_default()).await?.zone;
        let wanted = self.wanted.as_ref().map_or(&stored, |wanted| &wanted.zone);
        if *wanted == stored {
            self.agreed.open();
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
