//! Finds out whether Kafka refuses a member's group or one of its topics.
//!
//! librdkafka reports such an error once, does not say which topic it is about, and does not report when it
//! has ended.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kernel::Fault;
use messaging::consuming::Partition;
use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};
use rdkafka::{Offset, TopicPartitionList};

use crate::cluster::{REQUEST_TIMEOUT, fetch_topics};
use crate::connection_errors::{Client, ClientFactory};
use crate::unavailable;

pub(crate) fn forbidden_topic(topic: &str) -> Fault {
    let cause = format!("topic {topic}: {}", Code::TopicAuthorizationFailed);
    Fault::failed("Kafka", "no ACL allows reading a topic", cause)
}

pub(crate) struct Access {
    group: String,
    topics: Vec<Arc<str>>,
    /// For the client that tries the topics.
    probes: ClientFactory,
    group_error: Option<Code>,
    may_lack_a_topic: bool,
}

impl Access {
    pub(crate) fn new(group: &str, topics: &[Arc<str>], probes: ClientFactory) -> Self {
        Self {
            group: group.into(),
            topics: topics.into(),
            probes,
            group_error: None,
            may_lack_a_topic: false,
        }
    }

    /// librdkafka does not log the errors that a poll returns. It recovers from most of them by itself.
    pub(crate) fn note_error(&mut self, error: &KafkaError) {
        match error.rdkafka_error_code() {
            Some(Code::TopicAuthorizationFailed) => self.may_lack_a_topic = true,
            Some(
                code @ (Code::GroupAuthorizationFailed
                | Code::GroupMaxSizeReached
                | Code::InconsistentGroupProtocol
                | Code::InvalidGroupId
                | Code::InvalidSessionTimeout),
            ) => self.group_error = Some(code),
            Some(Code::AllBrokersDown | Code::BrokerTransportFailure) => {}
            _ => tracing::warn!(group = self.group, %error, "Kafka reported an error to a consumer"),
        }
    }

    pub(crate) fn note_joined(&mut self) {
        self.group_error = None;
    }

    /// This call blocks, but only after an error.
    pub(crate) fn check(&mut self) -> Result<(), Fault> {
        // Topics come first. Without any, a member does not try to join, so its group error may be outdated.
        if self.may_lack_a_topic {
            tokio::task::block_in_place(|| self.try_topics())?;
            self.may_lack_a_topic = false;
        }
        if let Some(code) = self.group_error {
            let cause = format!("group {}: {code}", self.group);
            return Err(Fault::failed("Kafka", "the consumer may not join its group", cause));
        }
        Ok(())
    }

    /// It needs a new client each time, because an old one would not report the same error again.
    fn try_topics(&self) -> Result<(), Fault> {
        let client = self.probes.create()?;
        let survey = fetch_topics(client.client(), &self.topics)?;
        if let Some(topic) = survey.forbidden.first() {
            return Err(forbidden_topic(topic));
        }
        // An ACL may allow us to see a topic but not to read it.
        for topic in &self.topics {
            if let Some(partition) = survey.ranges.keys().find(|partition| partition.topic == *topic) {
                try_fetch(&client, partition)?;
            }
        }
        Ok(())
    }
}

fn try_fetch(client: &Client, partition: &Partition) -> Result<(), Fault> {
    let mut assignment = TopicPartitionList::new();
    assignment.add_partition_offset(&partition.topic, partition.index, Offset::End).map_err(unavailable)?;
    client.assign(&assignment).map_err(unavailable)?;
    let deadline = Instant::now() + REQUEST_TIMEOUT;
    while Instant::now() < deadline {
        match client.poll(Duration::from_millis(100)) {
            Some(Ok(_) | Err(KafkaError::PartitionEOF(_))) => return Ok(()),
            Some(Err(KafkaError::MessageConsumption(Code::TopicAuthorizationFailed))) => {
                return Err(forbidden_topic(&partition.topic));
            }
            Some(Err(_)) | None => {}
        }
    }
    Err(unavailable(format!("{partition} does not answer")))
}
