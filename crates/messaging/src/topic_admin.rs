//! Creates missing topics, and checks the settings of the others.

use std::sync::Arc;

use async_trait::async_trait;
use kernel::Fault;
use time::Duration;
use tokio_util::sync::CancellationToken;

use crate::worker::{Next, Worker};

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
pub struct PrepareTopics {
    pub admin: Arc<dyn TopicAdmin>,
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
        if self.create {
            self.admin.create_missing(&self.topics).await?;
        }
        drop(cancel_on_drop);

        let checked =
            Vec::from_iter(self.topics.iter().filter(|topic| topic.is_replayed || topic.retention.is_some()));
        let names = Vec::from_iter(checked.iter().map(|topic| topic.name.clone()));
        for settings in self.admin.settings(&names).await? {
            let wanted = checked.iter().find(|wanted| *wanted.name == settings.topic);
            warn_about(&settings, wanted.and_then(|wanted| wanted.retention));
        }
        Ok(Next::Never)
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
