//! The background workers of each role.

use std::sync::Arc;
use std::time::Duration;

use adapter_cli::Installation;
use adapter_cli::exit::usage_error;
use adapter_postgres::CorrectionWriter;
use anyhow::Result;
use futures_util::FutureExt;
use messaging::batch_size::BatchJob;
use messaging::clock::{SystemClock, Timer};
use messaging::consuming::{CatchUp, Lane, TopicConsumer};
use messaging::publishing::Relay;
use messaging::supervisor::Supervisor;
use tokio_util::sync::CancellationToken;
use usecases::consumers::{DECISIONS, DEV_STATS, POPULARITY, VIEWS};
use usecases::decisions::AdjustmentKeeper;
use usecases::dev_stats::{Auditor, ChangeFollower, ErasureFollower};
use usecases::links::LinkUseCleaner;
use usecases::personal_data::MarkerKeeper;
use usecases::popularity::{QueueFollower, Ranker, TimeZoneCheck, ViewerCleaner};
use usecases::recount::SelfAudit;
use usecases::tracking::{Closer, RawViewCleaner};

use super::{Role, Service, StartupLatches};

impl Service {
    pub(super) fn start_role(
        &self,
        role: Role,
        latches: &StartupLatches,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let enabled = self.latch_for_enabling(role, latches, supervisor);
        let with_topics = [&enabled, &latches.topics];
        match role {
            Role::Api => Ok(()),
            Role::Relay => self.start_relay(&with_topics, supervisor),
            Role::Jobs => self.start_jobs(&[&enabled], supervisor),
            Role::Consumer(POPULARITY) => self.start_popularity(&enabled, &latches.topics, supervisor),
            Role::Consumer(DEV_STATS) => self.start_dev_stats(&with_topics, &latches.settings, supervisor),
            Role::Consumer(VIEWS) => {
                supervisor.repeat_abortable("self-audit", &[&enabled], SelfAudit::new(self.store()));
                let corrections = CorrectionWriter(self.connections.store().clone());
                supervisor.repeat_abortable("corrections", &[&enabled], corrections);
                self.start_consumer(VIEWS, self.lanes, &with_topics, supervisor)
            }
            Role::Consumer(name) => self.start_consumer(name, self.lanes, &with_topics, supervisor),
        }
    }

    /// It is cancelled as soon as the stored settings are known, and do not disable the role.
    fn latch_for_enabling(
        &self,
        role: Role,
        latches: &StartupLatches,
        supervisor: &mut Supervisor,
    ) -> CancellationToken {
        let enabled = CancellationToken::new();
        let has_settings = latches.settings.clone();
        let disabled_roles = self.disabled_roles.clone();
        let latch = enabled.clone();
        let enabling = async move {
            has_settings.cancelled().await;
            disabled_roles.wait_until_enabled(role.name()).await;
            latch.cancel();
        };
        supervisor.spawn("start-up", |stop| stop.run_until_cancelled_owned(enabling).map(|_| Ok(())));
        enabled
    }

    fn start_relay(&self, latches: &[&CancellationToken], supervisor: &mut Supervisor) -> Result<()> {
        let markers =
            MarkerKeeper { markers: self.store(), personal_data: self.connections.personal_data()? };
        let adjustments = AdjustmentKeeper { store: self.store(), catch_up: self.catch_up(DECISIONS)? };
        supervisor.repeat_abortable("erasures", latches, markers.into_worker());
        supervisor.repeat_abortable("adjustments", latches, adjustments.into_worker());

        let store = self.store();
        let kafka = self.connections.kafka()?.clone();
        supervisor.repeat("relay", latches, move || {
            Ok(Relay::new(store, kafka.publisher()?, Arc::new(SystemClock)))
        });
        self.start_consumer(DECISIONS, 1, latches, supervisor)
    }

    fn start_jobs(&self, latches: &[&CancellationToken], supervisor: &mut Supervisor) -> Result<()> {
        let clock = Arc::new(SystemClock);
        let catch_up = self.catch_up(POPULARITY)?;
        let closer = Closer { store: self.store(), clock: clock.clone(), limits: self.limits.clone() };
        let ranker = Ranker { store: self.store(), clock: clock.clone() };
        let viewer_cleaner = ViewerCleaner {
            store: self.store(),
            clock: clock.clone(),
            catch_up,
            disabled_roles: self.disabled_roles.clone(),
        };
        let link_use_cleaner =
            LinkUseCleaner { store: self.store(), clock: clock.clone(), limits: self.limits.clone() };
        let raw_view_cleaner = RawViewCleaner { store: self.store(), clock, limits: self.limits.clone() };
        supervisor.repeat("closer", latches, || Ok(closer.into_worker()));
        supervisor.repeat("retention", latches, || Ok(raw_view_cleaner.into_worker()));
        supervisor.repeat("link-retention", latches, || Ok(link_use_cleaner.into_worker()));
        supervisor.repeat("ranking", latches, || Ok(ranker.into_worker()));
        supervisor.repeat("viewer-retention", latches, || Ok(viewer_cleaner.into_worker()));
        Ok(())
    }

    fn start_popularity(
        &self,
        enabled: &CancellationToken,
        has_topics: &CancellationToken,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let agreed = CancellationToken::new();
        let (refusals, mut refused) = tokio::sync::mpsc::channel(1);
        let wanted = self.settings.popularity.calendar();
        let check = TimeZoneCheck { store: self.store(), wanted, agreed: agreed.clone(), refusals };
        supervisor.repeat(POPULARITY, &[enabled], || Ok(check));
        // Other roles go on without this one. But a process that has no other role has nothing left to do.
        if self.roles.len() == 1 {
            supervisor.spawn(POPULARITY, |_| async move {
                refused.recv().await.map_or(Ok(()), |refusal| Err(usage_error("the time zone", refusal)))
            });
        }

        let follower = QueueFollower { store: self.store(), clock: Arc::new(SystemClock) };
        supervisor.repeat(POPULARITY, &[&agreed], || Ok(follower.into_worker()));
        self.start_consumer(POPULARITY, self.lanes, &[&agreed, has_topics], supervisor)
    }

    fn start_dev_stats(
        &self,
        latches: &[&CancellationToken],
        has_settings: &CancellationToken,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let Ok(dev_stats) = self.connections.dev_stats() else { return Ok(()) };
        let follower = ChangeFollower { dev_stats: dev_stats.clone(), schema_check: Timer::EXPIRED };
        let auditor = Auditor {
            dev_stats: dev_stats.clone(),
            catch_up: self.catch_up(DEV_STATS)?,
            due_since: None,
            pause: Duration::ZERO,
        };
        supervisor.repeat_abortable("clickhouse", latches, follower.into_worker());
        supervisor.repeat_abortable("clickhouse", latches, auditor);
        supervisor.repeat_abortable("clickhouse", &[has_settings], ErasureFollower(dev_stats).into_worker());
        let [views, items] = self.connections.dev_stats_consumers()?;
        self.start_lanes(views, self.lanes, latches, supervisor)?;
        self.start_lanes(items, 1, latches, supervisor)
    }

    fn catch_up(&self, name: &str) -> Result<CatchUp> {
        Ok(CatchUp::new(self.connections.consumer(name, &self.limits), self.connections.reader(name)?))
    }

    fn start_consumer(
        &self,
        name: &'static str,
        lanes: u8,
        latches: &[&CancellationToken],
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        self.start_lanes(self.connections.consumer(name, &self.limits), lanes, latches, supervisor)
    }

    fn start_lanes(
        &self,
        consumer: TopicConsumer,
        lanes: u8,
        latches: &[&CancellationToken],
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let name = consumer.name;
        for consumer in vec![consumer; lanes.into()] {
            let kafka = self.connections.kafka()?.clone();
            let group = self.store().prefix().group(name);
            supervisor.repeat(name, latches, move || {
                let subscription = kafka.subscribe(&group, &consumer.topics)?;
                Ok(Lane::new(consumer, subscription, kafka.reader(&group)?, Arc::new(SystemClock)))
            });
        }
        Ok(())
    }
}
