use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use domain_views::{AuditStore, Limits, RawViews};
use itertools::Itertools;
use kernel::{Fault, explain};
use messaging::backlog::{BacklogStore, LagReader, StoredProgress, has_waited};
use messaging::clock::{Clock, SystemClock};
use messaging::topic_admin::{TopicAdmin, WantedTopic, find_flaws};
use time::Duration;

use super::report::CounterReport;
use super::{DatabaseState, Loss, Status};
use crate::consumers::RELAY;
use crate::consumers::{DEV_STATS, VIEWS};
use crate::decisions::DecisionStore;
use crate::dev_stats::DevStats;
use crate::roles::JOBS;
use crate::settings::SettingStore;

const CACHE_TIME: Duration = Duration::SECOND;
/// The closer looks every second. This leaves it time for a restart.
const CLOSER_GRACE: Duration = Duration::seconds(10);

#[async_trait]
pub trait StatusStore: AuditStore + BacklogStore + DecisionStore + RawViews + SettingStore {
    async fn state(&self) -> Result<DatabaseState, Fault>;

    /// Our tables that stay locked against writers, each with the process that holds the lock.
    async fn locked_tables(&self) -> Result<Vec<String>, Fault>;

    async fn losses(&self) -> Result<Vec<Loss>, Fault>;

    async fn accept_losses(&self, consumers: &[&str]) -> Result<(), Fault>;
}

/// Reads the status from PostgreSQL, Kafka and ClickHouse. It asks no instance.
pub struct StatusReader {
    pub store: Arc<dyn StatusStore>,
    /// It has the consumers that are expected to run, unless their role is disabled.
    pub lag: LagReader,
    pub topic_admin: Arc<dyn TopicAdmin>,
    pub topics: Vec<WantedTopic>,
    pub dev_stats: DevStats,
    pub cache: StatusCache,
}

#[derive(Default)]
pub struct StatusCache {
    /// Concurrent callers share one reading.
    reading: tokio::sync::Mutex<()>,
    latest: Mutex<Option<Status>>,
}

impl StatusReader {
    /// A status that is less than a second old.
    pub async fn read(&self) -> Status {
        let _reading = self.cache.reading.lock().await;
        if let Some(status) = self.latest(CACHE_TIME) {
            return status;
        }
        let status = self.measure().await;
        *self.cache.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(status.clone());
        status
    }

    pub(super) fn latest(&self, max_age: Duration) -> Option<Status> {
        let latest = self.cache.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.clone().filter(|status| (SystemClock.now() - status.at).abs() < max_age)
    }

    /// The three services are asked side by side, so that the status takes no longer if they all hang.
    async fn measure(&self) -> Status {
        let reader = self.lag.topic_reader.clone();
        let any_topic = self.lag.consumers[0].topics.clone();
        // The call blocks its task.
        let kafka_probe = tokio::spawn(async move { reader.survey(&any_topic).await });
        let mut status = Status::unknown(SystemClock.now());
        let progress = self.read_postgres(&mut status).await;
        status.postgres_error = progress.as_ref().err().map(|fault| explain(fault)).or(status.postgres_error);

        let kafka = match (kafka_probe.await.expect("a survey does not panic"), progress) {
            (Ok(_), Ok(progress)) => self.read_kafka(&progress, &mut status).await,
            (answer, _) => answer.map(drop),
        };
        status.kafka_error = kafka.err().map(|fault| explain(&fault));
        status.at = SystemClock.now();
        status.problems = status.find_problems();
        status
    }

    async fn read_postgres(&self, status: &mut Status) -> Result<StoredProgress, Fault> {
        let settings = self.store.settings().await?.values;
        status.disabled_roles = settings.disabled_roles();
        status.stored_settings = Some(settings.by_variable());

        let has_dev_stats = !status.disabled_roles.contains(DEV_STATS);
        let (findings, locked_tables, dev_stats) = tokio::join!(
            self.read_findings(settings.limits(), status),
            self.store.locked_tables(),
            self.dev_stats.health(has_dev_stats)
        );
        status.details.locked_tables = locked_tables?;
        // A table that only these two read may be locked. The lag can be measured all the same.
        status.postgres_error = findings.as_ref().and(dev_stats.as_ref()).err().map(|fault| explain(fault));
        status.details.dev_stats = dev_stats.ok();
        status.clickhouse_error = status.details.dev_stats.as_ref().and_then(|health| health.error.clone());

        let mut outbox = self.store.outbox().await?;
        let lacks_relay =
            status.details.database.as_ref().is_some_and(|state| state.absence_of(RELAY).is_some());
        outbox.unattended =
            lacks_relay && outbox.waiting_since.is_some_and(|since| has_waited(since, status.at));
        status.outbox = Some(outbox);

        let mut letters = self.store.open_letters().await?;
        letters.retain(|letters| !status.disabled_roles.contains(&letters.consumer));
        status.dead_letters = Some(letters);
        self.store.progress().await
    }

    async fn read_findings(&self, limits: Limits, status: &mut Status) -> Result<(), Fault> {
        let state = self.store.state().await?;
        let is_missing =
            |role: &&str| !status.disabled_roles.contains(*role) && state.absence_of(role).is_some();
        status.missing_roles = Some(self.roles().into_iter().filter(is_missing).collect());
        status.details.database = Some(state);

        let mut losses = self.store.losses().await?;
        let enabled = self.lag.enabled_consumers(&status.disabled_roles);
        losses.retain(|loss| enabled.iter().any(|consumer| consumer.name == loss.consumer));
        if !status.disabled_roles.contains(VIEWS) {
            let audit = self.store.audit_result().await?;
            let drifted = audit.has_drift() || losses.iter().any(|loss| loss.deleted > 0);
            status.counters = Some(CounterReport { proved_at: audit.proved_at, drifted });
            status.details.audit = Some(audit);
        }
        status.losses = Some(losses);
        status.details.lost_adjustments = Some(self.store.count_lost_adjustments(&[]).await?);

        let idle_time = status.age(self.store.longest_inactive_since().await?);
        status.details.closing_delay =
            Some(idle_time - limits.max_idle).filter(|&delay| delay > CLOSER_GRACE);
        Ok(())
    }

    async fn read_kafka(&self, progress: &StoredProgress, status: &mut Status) -> Result<(), Fault> {
        let outbox = status.outbox.clone().unwrap_or_default();
        let (lags, survey) = self.lag.measure(&status.disabled_roles, progress, &outbox).await?;
        status.consumers = Some(lags);
        status.details.topics = Some(survey);

        let mut flaws = find_flaws(&*self.topic_admin, &self.topics).await?;
        flaws.retain(|flaw| flaw.is_unsafe);
        status.details.unsafe_topics = Some(flaws);
        Ok(())
    }

    /// The background roles that are expected to run, unless they are disabled.
    pub(super) fn roles(&self) -> Vec<&'static str> {
        let of_consumers = self.lag.consumers.iter().map(|consumer| consumer.role);
        [RELAY, JOBS].into_iter().chain(of_consumers).unique().collect()
    }
}
