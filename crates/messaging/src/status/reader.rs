use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;
use kernel::{Fault, explain};
use time::{Duration, OffsetDateTime};

use super::report::{oldest_waiting, topic_problems};
use super::{
    Check, ConsumerLag, DatabaseState, Findings, LetterCount, OutboxStatus, PartitionLag, QueuedWork, Status,
};
use crate::clock::Clock;
use crate::consuming::{
    Checkpoints, Partition, PartitionRanges, RecordStream, TopicConsumer, TopicReader, TopicSurvey,
    find_changed_logs,
};

const CACHE_TIME: Duration = Duration::SECOND;
/// A lane shows every two seconds that it attends its partitions. After this long without that, it is neither
/// restarting nor in a rebalance.
const MAX_ABSENCE: std::time::Duration = std::time::Duration::from_secs(14);
/// A consumer or a relay that is just starting gets this long to take up new work.
const MAX_UNATTENDED_WAIT: Duration = Duration::seconds(10);
const KAFKA_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(3);

/// What the database knows about unfinished work.
#[async_trait]
pub trait BacklogStore: Send + Sync {
    async fn state(&self) -> Result<DatabaseState, Fault>;

    /// The roles that the installation does without.
    async fn disabled_roles(&self) -> Result<BTreeSet<String>, Fault>;

    /// The stored offsets, by the name of the consumer.
    async fn checkpoints(&self) -> Result<BTreeMap<String, Checkpoints>, Fault>;

    /// The partitions that a consumer has polled lately, each with the name of that consumer.
    async fn recently_polled(
        &self,
        within: std::time::Duration,
    ) -> Result<BTreeSet<(String, Partition)>, Fault>;

    /// The queues that are not empty, by the name of their consumer.
    async fn queues(&self) -> Result<BTreeMap<String, QueuedWork>, Fault>;

    async fn outbox(&self) -> Result<OutboxStatus, Fault>;

    async fn open_letters(&self) -> Result<Vec<LetterCount>, Fault>;
}

struct StoredProgress {
    disabled_roles: BTreeSet<String>,
    checkpoints: BTreeMap<String, Checkpoints>,
    recently_polled: BTreeSet<(String, Partition)>,
    queues: BTreeMap<String, QueuedWork>,
}

/// Reads the status from PostgreSQL and Kafka. It does not ask the roles themselves, so a role that is
/// stuck or not running shows as lag.
pub struct StatusReader {
    consumers: Vec<TopicConsumer>,
    checks: Vec<Box<dyn Check>>,
    backlog: Arc<dyn BacklogStore>,
    topic_reader: Arc<dyn TopicReader>,
    clock: Arc<dyn Clock>,
    cached: tokio::sync::Mutex<Option<Status>>,
}

impl StatusReader {
    pub fn new(
        consumers: Vec<TopicConsumer>,
        checks: Vec<Box<dyn Check>>,
        backlog: Arc<dyn BacklogStore>,
        topic_reader: Arc<dyn TopicReader>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        Self { consumers, checks, backlog, topic_reader, clock, cached: None.into() }
    }

    pub fn consumers(&self) -> &[TopicConsumer] {
        &self.consumers
    }

    /// A status that is less than a second old. Concurrent callers share one reading.
    pub async fn read(&self) -> Status {
        let mut cached = self.cached.lock().await;
        match &*cached {
            Some(status) if (self.clock.now() - status.at).abs() < CACHE_TIME => status.clone(),
            _ => cached.insert(self.measure().await).clone(),
        }
    }

    /// How many offsets one consumer has not read yet. It fails if any of its partitions cannot be seen.
    pub async fn lag_of(&self, name: &str) -> Result<i64, Fault> {
        Ok(self.unread_by(name).await?.values().map(|range| (range.end - range.start).max(0)).sum())
    }

    /// The records that a consumer with one topic has not read yet.
    pub async fn unread_records(&self, name: &str) -> Result<Box<dyn RecordStream>, Fault> {
        self.topic_reader.read(self.unread_by(name).await?)
    }

    async fn unread_by(&self, name: &str) -> Result<PartitionRanges, Fault> {
        let checkpoints = self.backlog.checkpoints().await?.remove(name).unwrap_or_default();
        let consumer = self.consumers.iter().find(|consumer| consumer.name == name);
        let consumer = consumer.expect("the reader knows every consumer");
        let survey = self.topic_reader.survey(&consumer.topics).await?;
        if let Some(problem) = topic_problems(&survey).pop() {
            return Err(Fault::unavailable("the topic", problem));
        }
        self.unread(consumer, checkpoints, &survey).await
    }

    async fn measure(&self) -> Status {
        let (state, progress, outbox, letters) = tokio::join!(
            self.backlog.state(),
            self.read_progress(),
            self.backlog.outbox(),
            self.backlog.open_letters()
        );
        let postgres_faults =
            [state.as_ref().err(), progress.as_ref().err(), outbox.as_ref().err(), letters.as_ref().err()];
        let postgres_error = postgres_faults.into_iter().flatten().next().map(|fault| explain(fault));
        let disabled_roles =
            progress.as_ref().map(|progress| progress.disabled_roles.clone()).unwrap_or_default();
        let mut status = Status {
            at: self.clock.now(),
            disabled_roles,
            postgres_error,
            kafka_error: None,
            consumers: None,
            outbox: outbox.ok(),
            dead_letters: letters.ok(),
            problems: Vec::new(),
            database: state.ok(),
            topics: None,
            findings: Findings::default(),
        };
        if let Some(outbox) = &mut status.outbox {
            outbox.unattended =
                !outbox.has_relay && outbox.waiting_since.is_some_and(|since| self.has_waited(since));
        }
        if let Some(counts) = &mut status.dead_letters {
            counts.retain(|letters| !status.disabled_roles.contains(&letters.consumer));
        }

        if let Err(fault) = self.measure_kafka(progress.ok(), &mut status).await {
            status.kafka_error = Some(explain(&fault));
        }
        status.at = self.clock.now();
        if status.postgres_error.is_none() {
            status.findings = self.run_checks(&status).await;
        }
        status.with_problems()
    }

    fn has_waited(&self, since: OffsetDateTime) -> bool {
        (self.clock.now() - since).abs() > MAX_UNATTENDED_WAIT
    }

    async fn run_checks(&self, status: &Status) -> Findings {
        let has_kafka = status.kafka_error.is_none();
        let mut all = Findings::default();
        for check in self.checks.iter().filter(|check| has_kafka || !check.needs_kafka()) {
            match check.run(status).await {
                Ok(findings) => all.add(findings),
                Err(fault) => all.problems.push(explain(&fault)),
            }
        }
        all
    }

    async fn read_progress(&self) -> Result<StoredProgress, Fault> {
        // All fail until the schema exists. With `try_join`, the first error would cost the others their connection.
        let (disabled_roles, checkpoints, recently_polled) = tokio::join!(
            self.backlog.disabled_roles(),
            self.backlog.checkpoints(),
            self.backlog.recently_polled(MAX_ABSENCE)
        );
        Ok(StoredProgress {
            disabled_roles: disabled_roles?,
            checkpoints: checkpoints?,
            recently_polled: recently_polled?,
            // A batch can move work from a topic to a queue. If we read the queues last, we see it in one of them.
            queues: self.backlog.queues().await?,
        })
    }

    /// Kafka is asked even when the offsets are unknown, so that the status says whether it answers.
    async fn measure_kafka(
        &self,
        progress: Option<StoredProgress>,
        status: &mut Status,
    ) -> Result<(), Fault> {
        let consumers = Vec::from_iter(self.consumers.iter().filter(|consumer| status.is_enabled(consumer)));
        let topics = BTreeSet::from_iter(consumers.iter().flat_map(|consumer| consumer.topics.clone()));
        let survey = self.topic_reader.survey(&Vec::from_iter(topics)).await?;
        // Without the database, we do not know which of the topics the installation needs.
        let Some(progress) = progress else { return Ok(()) };
        let survey = status.topics.insert(survey);

        let mut lags = Vec::new();
        for consumer in consumers {
            let checkpoints = progress.checkpoints.get(consumer.name).cloned().unwrap_or_default();
            let unread = self.unread(consumer, checkpoints, survey).await?;
            lags.push(self.lag(consumer, unread, survey, &progress, status.outbox.as_ref()).await?);
        }
        status.consumers = Some(lags);
        Ok(())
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
        unread: PartitionRanges,
        survey: &TopicSurvey,
        progress: &StoredProgress,
        outbox: Option<&OutboxStatus>,
    ) -> Result<ConsumerLag, Fault> {
        let first_records = self.topic_reader.first_records(&unread, KAFKA_TIMEOUT).await?;
        let queue = progress.queues.get(consumer.name);
        let queued_since = queue.map(|queue| queue.since);
        let oldest_on_kafka =
            first_records.iter().filter_map(|record| Some(record.sent_at()?.truncate_to_second()));
        let oldest = oldest_on_kafka.chain(queued_since).min();

        let has_waited = |since| self.has_waited(since);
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
            waiting_since: oldest_waiting(consumer, oldest, outbox),
            unread_since: oldest,
            promised_seconds: consumer.freshness.whole_seconds(),
            unattended: has_unread_partition || has_unread_queue,
            partitions_without_leader: survey
                .without_leader
                .iter()
                .filter(|partition| consumer.topics.contains(&partition.topic))
                .count(),
            partitions,
        })
    }
}
