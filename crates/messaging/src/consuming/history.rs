//! Reading a topic from its start, outside any consumer group.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use kernel::{Fault, RowStream};
use telemetry::Progress;

use super::{Checkpoints, Partition, Record, TopicConsumer, find_changed_logs};

const LOG_CHECK_TIMEOUT: Duration = Duration::from_secs(10);

/// A range of offsets in each of some partitions.
pub type PartitionRanges = BTreeMap<Partition, Range<i64>>;

/// The state of some topics, as far as Kafka can tell it.
#[derive(Clone, Debug, Default)]
pub struct TopicSurvey {
    /// The offsets that each partition with a leader holds now.
    pub ranges: PartitionRanges,
    /// This includes a partition whose leader is named, but does not serve it yet.
    pub without_leader: Vec<Partition>,
    pub missing: Vec<Arc<str>>,
    /// The topics that no ACL allows us to see.
    pub forbidden: Vec<Arc<str>>,
}

impl TopicSurvey {
    /// A sentence for each reason why records cannot be read.
    pub fn problems(&self) -> Vec<String> {
        let partitions = Vec::from_iter(self.without_leader.iter().map(ToString::to_string));
        let kinds = [
            ("Missing topics", self.missing.join(", "), "Check PIN_TOPIC_PREFIX, or let serve create them"),
            ("Kafka refuses access to these topics", self.forbidden.join(", "), "Grant the ACLs"),
            ("Partitions without a leader", partitions.join(", "), "Their records wait for a broker"),
        ];
        let found = kinds.into_iter().filter(|(_, names, _)| !names.is_empty());
        found.map(|(kind, names, advice)| format!("{kind}: {names}. {advice}.")).collect()
    }
}

/// Reads topics by offset. It never moves the offsets of a group.
#[cfg_attr(test, mockall::automock)]
#[async_trait]
pub trait TopicReader: Send + Sync {
    async fn survey(&self, topics: &[Arc<str>]) -> Result<TopicSurvey, Fault>;

    /// Reads the records in `ranges`, which must all belong to one topic. They are committed, and in order within each
    /// partition.
    fn read(&self, ranges: PartitionRanges) -> Result<RowStream<'static, Record>, Fault>;

    /// The first record of each range that has one.
    async fn first_records(&self, ranges: &PartitionRanges, timeout: Duration) -> Result<Vec<Record>, Fault>;
}

/// Reads one of a consumer's topics from its start to its present end. It skips the records whose dead letter is open
/// or discarded.
pub struct TopicHistory<'a> {
    consumer: &'a TopicConsumer,
    reader: &'a dyn TopicReader,
    topic: Arc<str>,
    stream: RowStream<'static, Record>,
    progress: &'a dyn Progress,
    /// How many records were read, the skipped ones included.
    pub read: u64,
    pub skipped: u64,
    /// How many offsets Kafka has deleted from the start of the topic. It is set after the last batch.
    pub deleted: u64,
}

impl<'a> TopicHistory<'a> {
    pub async fn open(
        consumer: &'a TopicConsumer,
        reader: &'a dyn TopicReader,
        topic: Arc<str>,
        progress: &'a dyn Progress,
    ) -> Result<Self, Fault> {
        let watermarks = whole_topic(reader, &topic).await?;
        let total_offsets = watermarks.values().map(|range| range.end.abs_diff(range.start)).sum();
        progress.stage("Reading the topic", Some(total_offsets));
        let stream = reader.read(watermarks)?;
        Ok(Self { consumer, reader, topic, stream, progress, read: 0, skipped: 0, deleted: 0 })
    }

    /// Whether the topic still holds every record that the consumer has applied. Ask after the last batch.
    pub async fn is_whole(self, checkpoints: &Checkpoints) -> Result<bool, Fault> {
        if self.deleted > 0 || checkpoints.values().any(|checkpoint| checkpoint.log_has_changed) {
            return Ok(false);
        }
        let last_records = checkpoints
            .iter()
            .filter_map(|(partition, stored)| Some((partition.clone(), stored.last_record?)));
        Ok(find_changed_logs(self.reader, last_records.collect(), LOG_CHECK_TIMEOUT).await?.is_empty())
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Record>>, Fault> {
        let Some(mut records) = self.stream.try_next().await? else {
            // We ask at the end, because retention may have deleted records while we were reading.
            let watermarks = whole_topic(self.reader, &self.topic).await?;
            self.deleted = watermarks.values().map(|range| range.start.unsigned_abs()).sum();
            return Ok(None);
        };
        let read = records.len();
        self.consumer.remove_dead_letters(&mut records).await?;
        self.read += read as u64;
        self.skipped += (read - records.len()) as u64;
        self.progress.advance(read as u64);
        Ok(Some(records))
    }
}

/// The offsets of every partition of a topic. It fails if any of them cannot be read.
async fn whole_topic(reader: &dyn TopicReader, topic: &Arc<str>) -> Result<PartitionRanges, Fault> {
    let survey = reader.survey(std::slice::from_ref(topic)).await?;
    if let Some(partition) = survey.without_leader.first() {
        return Err(Fault::unavailable("the topic", format!("{partition} has no leader")));
    }
    if survey.ranges.is_empty() {
        let cause = format!("{topic} does not exist, or we are not allowed to read it");
        return Err(Fault::unavailable("the topic", cause));
    }
    Ok(survey.ranges)
}
