//! Reads the cluster's metadata and creates topics.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::consuming::{Partition, TopicSurvey};
use messaging::health::Probe;
use messaging::topic_admin::{Replication, TopicAdmin, TopicSettings, WantedTopic};
use rdkafka::admin::{
    AdminClient, AdminOptions, ConfigResource, NewTopic, OwnedResourceSpecifier, ResourceSpecifier,
    TopicReplication,
};
use rdkafka::client::{Client, ClientContext, DefaultClientContext};
use rdkafka::error::RDKafkaErrorCode;
use rdkafka::metadata::Metadata;
use tokio::task::block_in_place;

use crate::login::Login;
use crate::{Kafka, unavailable};

const PARTITIONS_PER_TOPIC: i32 = 6;
const BROKER_DEFAULT_REPLICAS: i32 = -1;
const MIN_IN_SYNC: &str = "min.insync.replicas";
const UNCLEAN_ELECTION: &str = "unclean.leader.election.enable";
const UNLIMITED: &str = "-1";
/// Kafka deletes only whole segments, and by default a segment takes records for a week.
const DAILY_SEGMENTS: (&str, &str) = ("segment.ms", "86400000");
const SETTING_REFUSED: [RDKafkaErrorCode; 3] = [
    RDKafkaErrorCode::InvalidReplicationFactor,
    RDKafkaErrorCode::InvalidConfig,
    RDKafkaErrorCode::PolicyViolation,
];
pub(crate) const REQUEST_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Cluster {
    admin: Arc<AdminClient<DefaultClientContext>>,
    login: Login,
}

impl Kafka {
    pub fn cluster(&self) -> Result<Cluster, Fault> {
        let admin = self.config(&[]).create().map_err(unavailable)?;
        Ok(Cluster { admin: self.login.keep_signed_in(admin, AdminClient::inner), login: self.login.clone() })
    }
}

/// Asks a broker about `topics`. The ranges in the result are still empty. This call blocks.
pub(crate) fn fetch_topics(
    client: &Client<impl ClientContext>,
    topics: &[Arc<str>],
) -> Result<TopicSurvey, Fault> {
    let mut survey = TopicSurvey::default();
    for topic in topics {
        let metadata = client.fetch_metadata(Some(topic), REQUEST_TIMEOUT).map_err(unavailable)?;
        let found = metadata.topics().first();
        let partitions = found.map_or(&[][..], |found| found.partitions());
        if found.and_then(|found| found.error()).map(Into::into)
            == Some(RDKafkaErrorCode::TopicAuthorizationFailed)
        {
            survey.forbidden.push(topic.clone());
        } else if partitions.is_empty() {
            survey.missing.push(topic.clone());
        }
        for described in partitions {
            let partition = Partition { topic: topic.clone(), index: described.id() };
            if described.leader() < 0 {
                survey.without_leader.push(partition);
            } else {
                survey.ranges.insert(partition, 0..0);
            }
        }
    }
    Ok(survey)
}

/// Checks that a broker answers a question about this topic.
pub struct BrokerProbe(pub Arc<Cluster>, pub Arc<str>);

#[async_trait]
impl Probe for BrokerProbe {
    async fn check(&self) -> Result<(), Fault> {
        let Self(cluster, topic) = self;
        cluster.login.check()?;
        block_in_place(|| fetch_topics(cluster.admin.inner(), std::slice::from_ref(topic))).map(drop)
    }
}

fn creation_failed(topic: &WantedTopic, code: RDKafkaErrorCode) -> Fault {
    unavailable(format!("could not create {}: {code}", topic.name))
}

fn admin_options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(REQUEST_TIMEOUT * 2)).operation_timeout(Some(REQUEST_TIMEOUT))
}

#[async_trait]
impl TopicAdmin for Cluster {
    async fn create_missing(&self, topics: &[WantedTopic]) -> Result<(), Fault> {
        self.login.check()?;
        // We check first, so that a Kafka user without the right to create topics gets no error if
        // they all exist.
        let names = Vec::from_iter(topics.iter().map(|topic| topic.name.clone()));
        let survey = block_in_place(|| fetch_topics(self.admin.inner(), &names))?;
        let is_missing = |name| survey.missing.contains(name) || survey.forbidden.contains(name);
        let mut missing = Vec::from_iter(topics.iter().filter(|topic| is_missing(&topic.name)));
        let Some(first) = missing.first() else { return Ok(()) };

        // A cluster may have fewer brokers than we ask for, and a managed one may forbid a setting. We then give up
        // the safeguards one by one, and at last leave the replication to the cluster.
        let replications = self.safe_replications(&first.name).await?;
        let mut error = RDKafkaErrorCode::NoError;
        for replication in replications.into_iter().map(Some).chain([None]) {
            let replicas = replication.map_or(BROKER_DEFAULT_REPLICAS, |replication| replication.replicas);
            let min_in_sync = replication.map(|replication| replication.min_in_sync.to_string());
            let mut safeguards = Vec::from_iter(min_in_sync.as_deref().map(|count| (MIN_IN_SYNC, count)));
            safeguards.push((UNCLEAN_ELECTION, "false"));
            for count in (0..=safeguards.len()).rev() {
                let Some(code) = self.create(&mut missing, replicas, &safeguards[..count]).await? else {
                    return Ok(());
                };
                error = code;
                if !SETTING_REFUSED.contains(&code) {
                    return Err(creation_failed(missing[0], code));
                }
            }
        }
        Err(creation_failed(missing[0], error))
    }

    async fn settings(&self, topics: &[Arc<str>]) -> Result<Vec<TopicSettings>, Fault> {
        self.login.check()?;
        // The demo's broker has no settings, and would let the request time out.
        let cluster_id = block_in_place(|| self.admin.inner().fetch_cluster_id(REQUEST_TIMEOUT));
        if cluster_id.is_some_and(|id| id.starts_with("mockCluster")) {
            return Ok(Vec::new());
        }
        let resources: Vec<_> = topics.iter().map(|topic| ResourceSpecifier::Topic(topic)).collect();
        let results = self.admin.describe_configs(&resources, &admin_options()).await.map_err(unavailable)?;

        let mut settings = Vec::new();
        for config in results.into_iter().filter_map(Result::ok) {
            if let OwnedResourceSpecifier::Topic(topic) = &config.specifier {
                settings.extend(read_settings(topic, &config, &self.metadata(topic)?));
            }
        }
        Ok(settings)
    }
}

impl Cluster {
    fn metadata(&self, topic: &str) -> Result<Metadata, Fault> {
        block_in_place(|| self.admin.inner().fetch_metadata(Some(topic), REQUEST_TIMEOUT))
            .map_err(unavailable)
    }

    /// The best one comes first. There is none if the cluster has one broker, so that its defaults apply.
    async fn safe_replications(&self, any_topic: &str) -> Result<Vec<Replication>, Fault> {
        let brokers = Vec::from_iter(self.metadata(any_topic)?.brokers().iter().map(|broker| broker.id()));
        let [first, _, ..] = brokers[..] else { return Ok(Vec::new()) };
        let results =
            self.admin.describe_configs([&ResourceSpecifier::Broker(first)], &admin_options()).await;
        let read_defaults = |config: ConfigResource| {
            let replicas = number(&config, "default.replication.factor")?;
            Some(Replication { replicas, min_in_sync: number(&config, MIN_IN_SYNC)? })
        };
        let defaults = results.map_err(unavailable)?.into_iter().flatten().find_map(read_defaults);
        // Reading them needs the ACL DescribeConfigs on the whole cluster, which few users have.
        let defaults = defaults.unwrap_or(Replication::KAFKA_DEFAULT);
        // The metadata leaves out a broker that is down, but Kafka can place a replica on it.
        let mut replications = vec![defaults.made_safe(i32::MAX), defaults.made_safe(brokers.len() as i32)];
        replications.dedup();
        Ok(replications)
    }

    /// Removes the topics that exist afterwards from `topics`, and returns the error of the first other one.
    async fn create(
        &self,
        topics: &mut Vec<&WantedTopic>,
        replicas: i32,
        safeguards: &[(&str, &str)],
    ) -> Result<Option<RDKafkaErrorCode>, Fault> {
        let retention_ms =
            |topic: &&WantedTopic| topic.retention.map(|time| time.whole_milliseconds().to_string());
        let retentions = Vec::from_iter(topics.iter().map(retention_ms));
        let mut requests = Vec::new();
        for (topic, retention_ms) in topics.iter().zip(&retentions) {
            let mut config = vec![
                ("retention.ms", retention_ms.as_deref().unwrap_or(UNLIMITED)),
                ("retention.bytes", UNLIMITED),
                ("cleanup.policy", "delete"),
            ];
            config.extend(retention_ms.as_ref().map(|_| DAILY_SEGMENTS));
            config.extend(safeguards);
            let replication = TopicReplication::Fixed(replicas);
            requests.push(NewTopic {
                name: &topic.name,
                num_partitions: PARTITIONS_PER_TOPIC,
                replication,
                config,
            });
        }

        let mut first_error = None;
        for outcome in self.admin.create_topics(&requests, &admin_options()).await.map_err(unavailable)? {
            let existing = match outcome {
                Ok(topic) => {
                    tracing::info!(topic, "created the topic");
                    topic
                }
                Err((topic, RDKafkaErrorCode::TopicAlreadyExists)) => topic,
                Err((_, code)) => {
                    first_error.get_or_insert(code);
                    continue;
                }
            };
            topics.retain(|topic| *topic.name != existing);
        }
        Ok(first_error)
    }
}

fn text<'a>(config: &'a ConfigResource, name: &str) -> Option<&'a str> {
    config.get(name)?.value.as_deref()
}

fn number<T: FromStr>(config: &ConfigResource, name: &str) -> Option<T> {
    text(config, name)?.parse().ok()
}

/// Returns `None` if the broker has left out one of the settings.
fn read_settings(topic: &str, config: &ConfigResource, metadata: &Metadata) -> Option<TopicSettings> {
    let policy = text(config, "cleanup.policy")?;
    let deletes = policy.contains("delete");
    let milliseconds: i64 = number(config, "retention.ms")?;
    let partitions = metadata.topics().first()?.partitions();
    let replicas = partitions.iter().map(|partition| partition.replicas().len() as i32).min()?;
    let has_several_brokers = metadata.brokers().len() > 1 || replicas > 1;
    let replication = number(config, MIN_IN_SYNC).map(|min_in_sync| Replication { replicas, min_in_sync });
    Some(TopicSettings {
        topic: topic.into(),
        time_limit: (deletes && milliseconds >= 0).then(|| time::Duration::milliseconds(milliseconds)),
        has_size_limit: deletes && text(config, "retention.bytes")? != UNLIMITED,
        compacts: policy.contains("compact"),
        replication: replication.filter(|_| has_several_brokers),
        allows_unclean_election: text(config, UNCLEAN_ELECTION) == Some("true"),
    })
}
