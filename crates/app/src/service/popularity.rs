//! Starts the role `popularity`, once its time zone agrees with the stored one.

use std::sync::Arc;

use adapter_postgres::Database;
use async_trait::async_trait;
use domain_popularity::{Calendar, PopularityStore};
use kernel::Fault;
use messaging::batch_size::BatchJob;
use messaging::clock::SystemClock;
use messaging::worker::{Next, Worker};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use usecases::popularity::QueueFollower;

use super::{Service, StartupLatches};
use crate::consumers::POPULARITY;
use crate::exit::usage_error;
use crate::supervisor::Supervisor;

/// It fails for as long as the zones differ.
struct TimeZoneCheck {
    database: Database,
    /// Without it, the stored zone is taken.
    wanted: Option<Calendar>,
    agreed: CancellationToken,
    refusals: mpsc::Sender<String>,
}

impl Service {
    pub(super) fn start_popularity(&self, latches: &StartupLatches, supervisor: &mut Supervisor) {
        let agreed = CancellationToken::new();
        let (refusals, mut refused) = mpsc::channel(1);
        let wanted = self.settings.popularity.calendar();
        let check =
            TimeZoneCheck { database: self.database.clone(), wanted, agreed: agreed.clone(), refusals };
        supervisor.repeat(POPULARITY, &[&latches.schema], || Ok(check));

        // Other roles go on without this one. But a process that has no other role has nothing left to do.
        if self.roles.len() == 1 {
            supervisor.spawn(POPULARITY, |_| async move {
                refused.recv().await.map_or(Ok(()), |refusal| Err(usage_error("the time zone", refusal)))
            });
        }

        let follower = QueueFollower { store: Arc::new(self.database.clone()), clock: Arc::new(SystemClock) };
        supervisor.repeat(POPULARITY, &[&agreed], || Ok(follower.into_worker()));
        self.start_consumer(POPULARITY, self.lanes, &[&agreed, &latches.topics], supervisor);
    }
}

#[async_trait]
impl Worker for TimeZoneCheck {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let stored = self.database.adopt_calendar(&self.wanted.clone().unwrap_or_default()).await?.zone;
        let Some(wanted) =
            self.wanted.as_ref().map(|wanted| &wanted.zone).filter(|&wanted| *wanted != stored)
        else {
            self.agreed.cancel();
            return Ok(Next::Never);
        };
        let refusal = format!(
            "PIN_POPULARITY_TIME_ZONE is {wanted}, but the stored days are those of {stored}. Set it to {stored}, \
             or change the stored zone with `pin-engagement popularity set-time-zone {wanted}`"
        );
        _ = self.refusals.try_send(refusal.clone());
        Err(Fault::unavailable("the role popularity", refusal))
    }
}
