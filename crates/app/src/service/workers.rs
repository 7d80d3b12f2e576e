//! The background workers of each role.

use std::sync::Arc;
use std::time::Duration;

use adapter_cli::exit::usage_error;
use adapter_postgres::CorrectionWriter;
use anyhow::Result;
use futures_util::FutureExt;
use messaging::broker::Broker;
use messaging::clock::SystemClock;
use messaging::consuming::{CatchUp, Lane, TopicConsumer};
use messaging::latch::Latch;
use messaging::publishing::Relay;
use messaging::supervisor::{Start, Supervisor};
use usecases::consumers::{DECISIONS, DEV_STATS, POPULARITY, VIEWS};
use usecases::decisions::decision_keeper;
use usecases::dev_stats::{Auditor, change_follower, erasure_follower};
use usecases::links::link_use_cleaner;
use usecases::popularity::{TimeZoneCheck, queue_follower, ranker, viewer_cleaner};
use usecases::recount::self_audit;
use usecases::tracking::{closer, raw_view_cleaner};

use super::{Role, Service, StartupLatches};

impl Service {
    pub(super) fn start_role(
        &self,
        role: Role,
        latches: &StartupLatches,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let enabled = Start::in_role(role.name()).after(&self.latch_for_enabling(role, latches, supervisor));
        let with_topics = enabled.after(&latches.topics);
        match role {
            Role::Api => Ok(()),
            Role::Relay => self.start_relay(&with_topics, supervisor),
            Role::Jobs => self.start_jobs(&enabled, supervisor),
            Role::Consumer(POPULARITY) => self.start_popularity(&enabled, &latches.topics, supervisor),
            // An outage of ClickHouse must not hold up a deployment.
            Role::Consumer(DEV_STATS) => {
                self.start_dev_stats(&with_topics.optional(), &latches.settings, supervisor)
            }
            Role::Consumer(VIEWS) => {
                let (sum_checker, auditor) = self_audit(self.store(), self.store());
                supervisor.repeat_abortable("self-audit", &enabled.optional(), sum_checker);
                supervisor.repeat_abortable("self-audit", &enabled.optional(), auditor);
                let corrections = CorrectionWriter(self.database.clone());
                supervisor.repeat_abortable("corrections", &enabled, corrections);
                self.start_consumer(VIEWS, self.lanes, &with_topics, supervisor)
            }
            Role::Consumer(name) => self.start_consumer(name, self.lanes, &with_topics, supervisor),
        }
    }

    /// It opens as soon as the stored settings are known, and do not disable the role.
    fn latch_for_enabling(&self, role: Role, latches: &StartupLatches, supervisor: &mut Supervisor) -> Latch {
        let enabled = Latch::default();
        let has_settings = latches.settings.clone();
        let disabled_roles = self.disabled_roles.clone();
        let latch = enabled.clone();
        let enabling = async move {
            has_settings.wait().await;
            disabled_roles.wait_until_enabled(role.name()).await;
            latch.open();
        };
        supervisor.spawn("start-up", |stop| stop.run_until_cancelled_owned(enabling).map(|_| Ok(())));
        enabled
    }

    fn start_relay(&self, start: &Start, supervisor: &mut Supervisor) -> Result<()> {
        // The name is a label of released metrics.
        supervisor.repeat_abortable(
            "adjustments",
            start,
            decision_keeper(self.store(), self.catch_up(DECISIONS)?),
        );

        let store = self.store();
        let kafka = self.kafka.clone();
        supervisor
            .repeat("relay", start, move || Ok(Relay::new(store, kafka.publisher()?, Arc::new(SystemClock))));
        self.start_consumer(DECISIONS, 1, start, supervisor)
    }

    fn start_jobs(&self, start: &Start, supervisor: &mut Supervisor) -> Result<()> {
        let clock = Arc::new(SystemClock);
        let closer = closer(self.store(), clock.clone(), self.limits.clone());
        let raw_view_cleaner = raw_view_cleaner(self.store(), clock.clone(), self.limits.clone());
        let link_use_cleaner = link_use_cleaner(self.store(), clock, self.limits.clone());
        let ranker = ranker(self.store());
        let viewer_cleaner =
            viewer_cleaner(self.store(), self.catch_up(POPULARITY)?, self.disabled_roles.clone());
        supervisor.repeat("closer", start, || Ok(closer));
        supervisor.repeat("retention", start, || Ok(raw_view_cleaner));
        supervisor.repeat("link-retention", start, || Ok(link_use_cleaner));
        supervisor.repeat("ranking", start, || Ok(ranker));
        supervisor.repeat("viewer-retention", start, || Ok(viewer_cleaner));
        Ok(())
    }

    fn start_popularity(
        &self,
        enabled: &Start,
        has_topics: &Latch,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let agreed = Latch::default();
        let (refusals, mut refused) = tokio::sync::mpsc::channel(1);
        let wanted = self.settings.popularity.calendar();
        let check = TimeZoneCheck { store: self.store(), wanted, agreed: agreed.clone(), refusals };
        supervisor.repeat(POPULARITY, enabled, || Ok(check));
        // Other roles go on without this one. But a process that has no other role has nothing left to do.
        if self.roles.len() == 1 {
            supervisor.spawn(POPULARITY, |_| async move {
                refused.recv().await.map_or(Ok(()), |refusal| Err(usage_error("the time zone", refusal)))
            });
        }

        let with_zone = enabled.after(&agreed);
        let follower = queue_follower(self.store());
        supervisor.repeat(POPULARITY, &with_zone, || Ok(follower));
        self.start_consumer(POPULARITY, self.lanes, &with_zone.after(has_topics), supervisor)
    }

    fn start_dev_stats(
        &self,
        start: &Start,
        has_settings: &Latch,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let Ok(dev_stats) = self.installation.dev_stats() else { return Ok(()) };
        let auditor = Auditor {
            dev_stats: dev_stats.clone(),
            catch_up: self.catch_up(DEV_STATS)?,
            due_since: None,
            pause: Duration::ZERO,
        };
        supervisor.repeat_abortable("clickhouse", start, change_follower(dev_stats.clone()));
        supervisor.repeat_abortable("clickhouse", start, auditor);
        let even_if_disabled = Start::default().after(has_settings).optional();
        supervisor.repeat_abortable("clickhouse", &even_if_disabled, erasure_follower(dev_stats));
        let [views, items] = self.installation.dev_stats_consumers()?;
        self.start_lanes(views, self.lanes, start, supervisor)?;
        self.start_lanes(items, 1, start, supervisor)
    }

    fn catch_up(&self, name: &str) -> Result<CatchUp> {
        Ok(CatchUp::new(self.installation.consumer(name, &self.limits), self.installation.reader(name)?))
    }

    fn start_consumer(
        &self,
        name: &'static str,
        lanes: u8,
        start: &Start,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        self.start_lanes(self.installation.consumer(name, &self.limits), lanes, start, supervisor)
    }

    fn start_lanes(
        &self,
        consumer: TopicConsumer,
        lanes: u8,
        start: &Start,
        supervisor: &mut Supervisor,
    ) -> Result<()> {
        let name = consumer.name;
        for consumer in vec![consumer; lanes.into()] {
            let kafka = self.kafka.clone();
            let group = self.installation.prefix.group(name);
            supervisor.repeat(name, start, move || {
                let subscription = kafka.subscribe(&group, &consumer.topics)?;
                Ok(Lane::new(consumer, subscription, kafka.reader(&group)?, Arc::new(SystemClock)))
            });
        }
        Ok(())
    }
}
