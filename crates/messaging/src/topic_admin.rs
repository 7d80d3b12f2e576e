//! Creates missing topics, and checks the settings of the others.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use kernel::Fault;
use time::Duration;
use tokio_util::sync::CancellationToken;

use crate::consuming::TopicConsumer;
use crate::status::BacklogStore;
use crate::topics::dead_letter_topic;
use crate::worker::{Next, Worker};

/// How often we look whether a topic that nobody needed is needed now.
const RECHECK_INTERVAL: std::time::Duration = std::time::Duration::from_secs(2);

/// With this many replicas, and one fewer in sync, a broker can fail and neither lose a record nor stop the writers.
const SAFE_REPLICAS: i32 = 3;
const SAFE_IN_SYNC_REPLICAS: i32 = 2;

/// A topic that the service needs.
#[derive(Clone, Debug)]
pub struct WantedTopic {
    /// It includes the prefix.
    pub name: Arc<str>,
    /// `None` means for ever.
    pub retention: Option<Duration>,
    /// Whether anything depends on its old records. Nothing is replayed from a dead-letter topic.
    pub is_replayed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replication {
    pub replicas: i32,
    pub min_in_sync: i32,
}

impl Replication {
    /// Raises the defaults of a cluster as far as its brokers allow. Kafka's own defaults keep a single copy.
    #[must_use]
    pub fn made_safe(self, brokers: i32) -> Self {
        let replicas = self.replicas.max(SAFE_REPLICAS.min(brokers));
        Self { replicas, min_in_sync: self.min_in_sync.max(SAFE_IN_SYNC_REPLICAS.min(replicas)) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicSettings {
    pub topic: String,
    /// After this time it deletes a record.
    pub time_limit: Option<Duration>,
    pub has_size_limit: bool,
    pub compacts: bool,
    /// It is `None` if the cluster has a single broker.
    pub replication: Option<Replication>,
    pub allows_unclean_election: bool,
}

impl TopicSettings {
    /// What must change so that the failure of a broker cannot lose an acknowledged record.
    pub fn missing_safeguard(&self) -> Option<&'static str> {
        let replication = self.replication?;
        if replication.replicas < SAFE_IN_SYNC_REPLICAS {
            Some("Give them three replicas")
        } else if replication.min_in_sync < SAFE_IN_SYNC_REPLICAS {
            Some("Set min.insync.replicas=2")
        } else {
            self.allows_unclean_election.then_some("Set unclean.leader.election.enable=false")
        }
    }
}

#[async_trait]
pub trait TopicAdmin: Send + Sync {
    /// Creates the topics that do not exist, and does not change the others.
    async fn create_missing(&self, topics: &[WantedTopic]) -> Result<(), Fault>;

    /// The settings of those topics that exist and that we are allowed to describe.
    async fn settings(&self, topics: &[Arc<str>]) -> Result<Vec<TopicSettings>, Fault>;
}

/// Creates missing topics. It also warns about a topic that keeps its records for another time than it should.
///
/// A topic that only disabled consumers read is left alone until the outbox has an event for it.
pub struct PrepareTopics {
    pub admin: Arc<dyn TopicAdmin>,
    pub backlog: Arc<dyn BacklogStore>,
    pub consumers: Vec<TopicConsumer>,
    /// Those that have not been prepared yet.
    pub topics: Vec<WantedTopic>,
    pub create: bool,
    /// Cancelled after the first attempt to create the topics. Consumers wait for that, because a
    /// client that starts earlier is slow to notice a new topic.
    pub attempted: CancellationToken,
}

#[async_trait]
impl Worker for PrepareTopics {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let cancel_on_drop = self.attempted.clone().drop_guard();
        let unneeded = self.unneeded_topics().await?;
        let (later, needed): (Vec<_>, Vec<_>) =
            self.topics.iter().cloned().partition(|topic| unneeded.contains(&topic.name));
        if self.create {
            self.admin.create_missing(&needed).await?;
        }
        drop(cancel_on_drop);

        self.check_settings(needed).await?;
        self.topics = later;
        Ok(if self.topics.is_empty() { Next::Never } else { Next::After(RECHECK_INTERVAL) })
    }
}

impl PrepareTopics {
    async fn unneeded_topics(&self) -> Result<BTreeSet<Arc<str>>, Fault> {
        let disabled_roles = self.backlog.disabled_roles().await?;
        if disabled_roles.is_empty() {
            return Ok(BTreeSet::new());
        }

        let topics_of = |is_disabled: bool| {
            let consumers = self
                .consumers
                .iter()
                .filter(|consumer| disabled_roles.contains(consumer.role) == is_disabled);
            let topics = consumers.flat_map(|consumer| &consumer.topics);
            BTreeSet::from_iter(topics.flat_map(|topic| [topic.clone(), dead_letter_topic(topic)]))
        };
        let mut unneeded = &topics_of(true) - &topics_of(false);
        let in_outbox = self.backlog.outbox().await?.oldest_by_topic;
        unneeded.retain(|topic| !in_outbox.contains_key(&**topic));
        Ok(unneeded)
    }

    async fn check_settings(&self, mut topics: Vec<WantedTopic>) -> Result<(), Fault> {
        topics.retain(|topic| topic.is_replayed || topic.retention.is_some());
        if topics.is_empty() {
            return Ok(());
        }

        let names = Vec::from_iter(topics.iter().map(|topic| topic.name.clone()));
        for settings in self.admin.settings(&names).await? {
            let wanted = topics.iter().find(|wanted| *wanted.name == settings.topic);
            warn_about(&settings, wanted.and_then(|wanted| wanted.retention));
        }
        Ok(())
    }
}

fn warn_about(settings: &TopicSettings, wanted_retention: Option<Duration>) {
    let topic = &settings.topic;
    if settings.time_limit != wanted_retention || settings.has_size_limit {
        match wanted_retention {
            None => {
                tracing::warn!(topic, "the topic expires records: set retention.ms and retention.bytes to -1")
            }
            Some(wanted) => tracing::warn!(
                topic,
                "the topic's retention differs from PIN_TOPIC_RETENTION_DAYS: set retention.ms to {} and \
                 retention.bytes to -1",
                wanted.whole_milliseconds()
            ),
        }
    }
    if settings.compacts {
        tracing::warn!(topic, "the topic compacts records: set cleanup.policy to delete");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replication_is_raised_as_far_as_the_brokers_allow_and_never_lowered() {
        let made_safe = |replicas, min_in_sync, brokers| {
            let safe = Replication { replicas, min_in_sync }.made_safe(brokers);
            (safe.replicas, safe.min_in_sync)
        };
        assert_eq!([1, 2, 3, 9].map(|brokers| made_safe(1, 1, brokers)), [(1, 1), (2, 2), (3, 2), (3, 2)]);
        assert_eq!(made_safe(5, 3, 9), (5, 3));
    }
}
