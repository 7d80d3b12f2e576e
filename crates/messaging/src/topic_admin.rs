//! Creates missing topics, and checks the settings of the others.

use std::collections::BTreeSet;
use std::sync::Arc;

use async_trait::async_trait;
use kernel::Fault;
use time::Duration;

use crate::backlog::BacklogStore;
use crate::consuming::TopicConsumer;
use crate::latch::Latch;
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
    /// Whether its records are the only ones of their kind after a restore, so that it must never drop any.
    pub is_permanent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replication {
    pub replicas: i32,
    pub min_in_sync: i32,
}

impl Replication {
    pub const KAFKA_DEFAULT: Self = Self { replicas: 1, min_in_sync: 1 };

    /// Raises the defaults of a cluster as far as its brokers allow.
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

/// A setting of a topic that an operator should change.
#[derive(Clone, Debug)]
pub struct TopicFlaw {
    pub topic: String,
    pub remedy: String,
    /// Whether it can lose records that Kafka has acknowledged, and that we have no other copy of. Otherwise the topic
    /// only keeps them for another time than we would choose.
    pub is_unsafe: bool,
}

impl TopicSettings {
    fn flaws(&self, wanted: &WantedTopic) -> Vec<TopicFlaw> {
        let flaw = |remedy: &str, is_unsafe| TopicFlaw {
            topic: self.topic.clone(),
            remedy: remedy.into(),
            is_unsafe,
        };
        let mut flaws = Vec::new();
        if self.time_limit != wanted.retention || self.has_size_limit {
            let remedy = match wanted.retention.map(Duration::whole_milliseconds) {
                None => "Set retention.ms and retention.bytes to -1, so that no record expires".into(),
                Some(milliseconds) => format!(
                    "Its retention differs from PIN_TOPIC_RETENTION_DAYS. Set retention.ms to {milliseconds}, and \
                     retention.bytes to -1"
                ),
            };
            flaws.push(flaw(&remedy, wanted.is_permanent));
        }
        if self.compacts {
            flaws.push(flaw(
                "Set cleanup.policy to delete, so that no record is compacted",
                wanted.is_permanent,
            ));
        }
        flaws.extend(self.missing_safeguard().map(|remedy| flaw(remedy, wanted.is_replayed)));
        flaws
    }

    /// What must change so that the failure of a broker cannot lose an acknowledged record.
    fn missing_safeguard(&self) -> Option<&'static str> {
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

/// The flaws of those topics whose settings matter.
pub async fn find_flaws(admin: &dyn TopicAdmin, topics: &[WantedTopic]) -> Result<Vec<TopicFlaw>, Fault> {
    let relevant = topics.iter().filter(|topic| topic.is_replayed || topic.retention.is_some());
    let names = Vec::from_iter(relevant.map(|topic| topic.name.clone()));
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let flaws_of = |settings: TopicSettings| {
        topics.iter().find(|wanted| *wanted.name == settings.topic).map(|wanted| settings.flaws(wanted))
    };
    Ok(admin.settings(&names).await?.into_iter().filter_map(flaws_of).flatten().collect())
}

#[async_trait]
pub trait TopicAdmin: Send + Sync {
    /// Creates the topics that do not exist, and does not change the others.
    async fn create_missing(&self, topics: &[WantedTopic]) -> Result<(), Fault>;

    /// The settings of those topics that exist and that we are allowed to describe.
    async fn settings(&self, topics: &[Arc<str>]) -> Result<Vec<TopicSettings>, Fault>;
}

/// Creates missing topics. It also warns about the flaws of the others.
///
/// A topic that only disabled consumers read is left alone until the outbox has an event for it.
pub struct PrepareTopics {
    pub admin: Arc<dyn TopicAdmin>,
    pub backlog: Arc<dyn BacklogStore>,
    pub consumers: Vec<TopicConsumer>,
    /// Those that have not been prepared yet.
    pub topics: Vec<WantedTopic>,
    pub create: bool,
    /// It opens after the first attempt to create the topics. Consumers wait for that, because a
    /// client that starts earlier is slow to notice a new topic.
    pub attempted: Latch,
}

#[async_trait]
impl Worker for PrepareTopics {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let created = self.create_needed_topics().await;
        self.attempted.open();
        let needed = created?;

        for TopicFlaw { topic, remedy, .. } in find_flaws(&*self.admin, &needed).await? {
            tracing::warn!(topic, remedy, "a setting of the topic should change");
        }
        self.topics.retain(|topic| needed.iter().all(|done| done.name != topic.name));
        Ok(if self.topics.is_empty() { Next::Never } else { Next::After(RECHECK_INTERVAL) })
    }
}

impl PrepareTopics {
    /// Returns the topics that are needed now.
    async fn create_needed_topics(&self) -> Result<Vec<WantedTopic>, Fault> {
        let unneeded = self.unneeded_topics().await?;
        let mut needed = self.topics.clone();
        needed.retain(|topic| !unneeded.contains(&topic.name));
        if self.create {
            self.admin.create_missing(&needed).await?;
        }
        Ok(needed)
    }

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
