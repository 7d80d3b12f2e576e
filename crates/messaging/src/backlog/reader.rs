use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::{Fault, RowStream};

use super::{ConsumerLag, LetterCount, OutboxStatus, PartitionLag, QueuedWork, has_waited};
use crate::clock::{Clock, SystemClock};
use crate::consuming::{
    Checkpoints, Partition, PartitionRanges, Record, TopicConsumer, TopicReader, TopicSurvey,
    find_changed_logs,
};

const KAFKA_TIMEOUT: Duration = Duration::from_secs(3);

/// What the database knows about unfinished work.
#[async_trait]
pub trait BacklogStore: Send + Sync {
    /// The roles that the installation does without.
    async fn disabled_roles(&self) -> Result<BTreeSet<String>, Fault>;

    async fn progress(&self) -> Result<StoredProgress, Fault>;

    async fn outbox(&self) -> Result<OutboxStatus, Fault>;

    async fn open_letters(&self) -> Result<Vec<LetterCount>, Fault>;
}

/// Each part goes by the name of the consumer.
#[derive(Default)]
pub struct StoredProgress {
    pub checkpoints: BTreeMap<String, Checkpoints>,
    /// The partitions that were polled within [`MAX_ABSENCE`](crate::lease::MAX_ABSENCE).
    pub recently_polled: BTreeSet<(String, Partition)>,
    /// The queues that are not empty.
    pub queues: BTreeMap<String, QueuedWork>,
}

/// Compares the stored offsets with Kafka. It does not ask the consumers themselves, so one that is stuck shows as lag.
pub struct LagReader {
    pub consumers: Vec<TopicConsumer>,
    pub topic_reader: Arc<dyn TopicReader>,
}

impl LagReader {
    pub fn enabled_consumers(&self, disabled_roles: &BTreeSet<String>) -> Vec<&TopicConsumer> {
        self.consumers.iter().filter(|consumer| !disabled_roles.contains(consumer.role)).collect()
    }

    /// How many offsets one consumer has not read yet. It fails if any of its partitions cannot be seen.
    pub async fn lag_of(&self, name: &str) -> Result<i64, Fault> {
        let unread = self.unread_by(name, true).await?;
        Ok(unread.values().map(|range| (range.end - range.start).max(0)).sum())
    }

    /// The records that a consumer with one topic has not read yet. A topic that does not exist has none.
    pub async fn unread_records(&self, name: &str) -> Result<RowStream<'static, Record>, Fault> {
        self.topic_reader.read(self.unread_by(name, false).await?)
    }

    async fn unread_by(&self, name: &str, must_exist: bool) -> Result<PartitionRanges, Fault> {
        let consumer = self.consumers.iter().find(|consumer| consumer.name == name);
        let consumer = consumer.expect("the reader knows every consumer");
        let checkpoints = consumer.checkpoints().await?;
        let mut survey = self.topic_reader.survey(&consumer.topics).await?;
        survey.missing.retain(|_| must_exist);
        if let Some(problem) = survey.problems().pop() {
            return Err(Fault::unavailable("the topic", problem));
        }
        self.unread(consumer, checkpoints, &survey).await
    }

    /// The lag of the consumers whose role is not disabled, and the state of their topics.
    pub async fn measure(
        &self,
        disabled_roles: &BTreeSet<String>,
        progress: &StoredProgress,
        outbox: &OutboxStatus,
    ) -> Result<(Vec<ConsumerLag>, TopicSurvey), Fault> {
        let consumers = self.enabled_consumers(disabled_roles);
        let topics = BTreeSet::from_iter(consumers.iter().flat_map(|consumer| consumer.topics.clone()));
        let survey = self.topic_reader.survey(&Vec::from_iter(topics)).await?;
        let mut lags = Vec::<ConsumerLag>::new();
        for consumer in consumers {
            let upstream = lags.iter().find(|lag| Some(lag.consumer) == consumer.follows);
            let is_held_up = upstream.is_some_and(|upstream| upstream.is_late(SystemClock.now()));
            lags.push(self.lag(consumer, is_held_up, &survey, progress, outbox).await?);
        }
        Ok((lags, survey))
    }

    /// If a log has changed, the stored offset belongs to its old records, and all the new ones are unread.
    async fn unread(
        &self,
        consumer: &TopicConsumer,
        mut checkpoints: Checkpoints,
        survey: &TopicSurvey,
    ) -> Result<PartitionRanges, Fault> {
        let mut unread = survey.ranges.clone();
        unread.retain(|partition, _| consumer.topics.contains(&partition.topic));
        checkpoints.retain(|partition, checkpoint| {
            unread.get(partition).is_some_and(|range| checkpoint.next_offset <= range.end)
        });

        let mut fingerprints = BTreeMap::new();
        for (partition, checkpoint) in &checkpoints {
            let still_on_kafka =
                checkpoint.last_record.filter(|record| unread[partition].contains(&record.offset));
            fingerprints.extend(still_on_kafka.map(|record| (partition.clone(), record)));
        }
        let changed = find_changed_logs(&*self.topic_reader, fingerprints, KAFKA_TIMEOUT).await?;

        for (partition, range) in unread.iter_mut().filter(|(partition, _)| !changed.contains_key(partition))
        {
            let next_offset = checkpoints.get(partition).map_or(0, |checkpoint| checkpoint.next_offset);
            range.start = range.start.max(next_offset);
        }
        Ok(unread)
    }

    async fn lag(
        &self,
        consumer: &TopicConsumer,
        is_held_up: bool,
        survey: &TopicSurvey,
        progress: &StoredProgress,
        outbox: &OutboxStatus,
    ) -> Result<ConsumerLag, Fault> {
        let checkpoints = progress.checkpoints.get(consumer.name).cloned().unwrap_or_default();
        let unread = self.unread(consumer, checkpoints, survey).await?;
        let first_records = self.topic_reader.first_records(&unread, KAFKA_TIMEOUT).await?;
        let queue = progress.queues.get(consumer.name);
        let queued_since = queue.map(|queue| queue.since);
        let oldest_on_kafka =
            first_records.iter().filter_map(|record| Some(record.sent_at()?.truncate_to_second()));
        let oldest = oldest_on_kafka.chain(queued_since).min();
        let in_outbox =
            consumer.topics.iter().filter_map(|topic| outbox.oldest_by_topic.get(&**topic).copied());

        let has_waited = |since| has_waited(since, SystemClock.now());
        let is_polled = |partition: &Partition| {
            progress.recently_polled.contains(&(consumer.name.into(), partition.clone()))
        };
        let has_unread_partition = first_records
            .iter()
            .any(|record| record.sent_at().is_none_or(has_waited) && !is_polled(&record.partition));
        let has_unread_queue = queued_since.is_some_and(has_waited) && !unread.keys().any(is_polled);
        let queued = queue.map_or(0, |queue| queue.count);
        let partitions: Vec<_> = unread
            .into_iter()
            .map(|(partition, range)| PartitionLag {
                topic: partition.topic.to_string(),
                partition: partition.index,
                offset: range.start,
                lag: (range.end - range.start).max(0),
            })
            .collect();
        Ok(ConsumerLag {
            consumer: consumer.name,
            lag: queued + partitions.iter().map(|partition| partition.lag).sum::<i64>(),
            queued,
            waiting_since: in_outbox.chain(oldest).min(),
            unread_since: if is_held_up { queued_since } else { oldest },
            promised_seconds: consumer.freshness.whole_seconds(),
            unattended: has_unread_partition || has_unread_queue,
            partitions_without_leader: survey
                .without_leader
                .iter()
                .filter(|partition| consumer.topics.contains(&partition.topic))
                .count() as i64,
            partitions,
        })
    }
}
