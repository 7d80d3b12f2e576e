//! Reads topics by offset, without joining a consumer group.

mod stream;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use backon::{BlockingRetryable, ConstantBuilder};
use kernel::Fault;
use messaging::consuming::{
    Offsets, Partition, PartitionRanges, Record, RecordStream, TopicReader, TopicSurvey,
};
use rdkafka::consumer::Consumer;
use rdkafka::error::KafkaResult;
use rdkafka::{ClientConfig, Offset};
use tokio::task::block_in_place;

use self::stream::{RangeStream, UnreadRanges};
use crate::cluster::{REQUEST_TIMEOUT, fetch_topics};
use crate::config::{BY_OFFSET, PEEKING};
use crate::connection_errors::{Client, ClientFactory};
use crate::fetch_size::FetchSize;
use crate::login::Login;
use crate::offsets::{from_list, to_list};
use crate::{Kafka, unavailable};

const RETRY_DELAY: Duration = Duration::from_millis(100);

struct Reader {
    /// Each stream of records gets a client of its own, with these settings.
    stream_config: ClientConfig,
    login: Login,
    /// The client that looks up watermarks and single records.
    lookup_client: Mutex<Client>,
    lookup_clients: ClientFactory,
}

impl Kafka {
    /// A reader for replays and lanes. For this reader, a partition ends at its first open transaction.
    pub fn reader(&self, group: &str) -> Result<Arc<dyn TopicReader>, Fault> {
        self.reader_with(group, "read_committed")
    }

    /// A reader for measuring lag. It also sees the records after an open transaction, because those are
    /// waiting to be consumed too.
    pub fn uncommitted_reader(&self, group: &str) -> Result<Arc<dyn TopicReader>, Fault> {
        self.reader_with(group, "read_uncommitted")
    }

    fn reader_with(&self, group: &str, isolation: &str) -> Result<Arc<dyn TopicReader>, Fault> {
        let mut stream_config = self.consumer_config(group, &[BY_OFFSET]);
        let mut lookup_config = self.consumer_config(group, &[BY_OFFSET, PEEKING]);
        // A look-up of an offset that does not exist must end at once, and not read the whole partition.
        lookup_config.set("auto.offset.reset", "latest");
        for config in [&mut stream_config, &mut lookup_config] {
            config.set("isolation.level", isolation);
        }
        let lookup_clients = self.clients(lookup_config);
        let lookup_client = Mutex::new(lookup_clients.create()?);
        Ok(Arc::new(Reader { stream_config, login: self.login.clone(), lookup_client, lookup_clients }))
    }
}

impl Reader {
    fn with_lookup_client<T>(&self, call: impl FnOnce(&Client) -> Result<T, Fault>) -> Result<T, Fault> {
        block_in_place(|| {
            let mut client = self.lookup_client.lock().unwrap_or_else(PoisonError::into_inner);
            self.login.renew(client.client())?;
            let result = call(&client);
            // Polling empties the client's queue, which passes its log messages to `ConnectionErrors`.
            while client.poll(Duration::from_millis(1)).is_some() {}
            let result = client.context().explain(result);
            // A client never accepts a leader epoch below one that it has seen. A topic that was created
            // again has such epochs, and so has a broker that was restored.
            if result.is_err() {
                *client = self.lookup_clients.create()?;
            }
            result
        })
    }
}

#[async_trait]
impl TopicReader for Reader {
    async fn survey(&self, topics: &[Arc<str>]) -> Result<TopicSurvey, Fault> {
        self.with_lookup_client(|client| {
            let mut survey = fetch_topics(client.client(), topics)?;
            // The partitions of a new topic have no leader for a moment.
            if !survey.without_leader.is_empty() {
                std::thread::sleep(RETRY_DELAY);
                survey = fetch_topics(client.client(), topics)?;
            }
            let partitions: Vec<_> = survey.ranges.keys().cloned().collect();
            if !partitions.is_empty() {
                let starts = fetch_watermarks(client, &partitions, Offset::Beginning)?;
                let ends = fetch_watermarks(client, &partitions, Offset::End)?;
                for ((partition, start), end) in starts.into_iter().zip(ends.into_values()) {
                    survey.ranges.insert(partition, start..end);
                }
            }
            Ok(survey)
        })
    }

    fn read(&self, ranges: PartitionRanges) -> Result<Box<dyn RecordStream>, Fault> {
        let topics = Vec::from_iter(ranges.keys().take(1).map(|partition| partition.topic.clone()));
        let config = FetchSize::sample(self, &topics).apply(&self.stream_config);
        let client = ClientFactory { config, login: self.login.clone() }.create()?;
        Ok(Box::new(RangeStream::new(client, ranges)?))
    }

    async fn first_records(&self, ranges: &PartitionRanges, timeout: Duration) -> Result<Vec<Record>, Fault> {
        self.with_lookup_client(|client| {
            let mut first_records = BTreeMap::new();
            for topic_ranges in split_by_topic(ranges) {
                let mut unread = UnreadRanges::assign(client, topic_ranges)?;
                while let Some(records) = unread.next(client, timeout)? {
                    for record in records {
                        unread.stop_reading(client, |candidate| *candidate == record.partition);
                        first_records.entry(record.partition.clone()).or_insert(record);
                    }
                }
            }
            Ok(first_records.into_values().collect())
        })
    }
}

fn split_by_topic(ranges: &PartitionRanges) -> Vec<PartitionRanges> {
    let mut by_topic = BTreeMap::<&str, PartitionRanges>::new();
    for (partition, range) in ranges {
        let topic_ranges = by_topic.entry(&partition.topic).or_default();
        topic_ranges.insert(partition.clone(), range.clone());
    }
    by_topic.into_values().collect()
}

/// Asks the brokers where each partition starts or ends. `watermark` is `Offset::Beginning` or `Offset::End`.
fn fetch_watermarks(client: &Client, partitions: &[Partition], watermark: Offset) -> Result<Offsets, Fault> {
    let placeholders: Offsets = partitions.iter().map(|partition| (partition.clone(), 0)).collect();
    let mut request = to_list(&placeholders);
    request.set_all_offsets(watermark).map_err(unavailable)?;
    let deadline = Instant::now() + REQUEST_TIMEOUT;
    let fetch = || -> KafkaResult<Offsets> {
        let response = client.offsets_for_times(request.clone(), REQUEST_TIMEOUT)?;
        for partition in response.elements() {
            partition.error()?;
        }
        Ok(from_list(&response))
    };
    // We retry, because a partition has no leader for a moment after it is created or moved.
    let backoff = ConstantBuilder::new().with_delay(RETRY_DELAY).without_max_times();
    let retrying = fetch.retry(backoff).sleep(std::thread::sleep).when(|_| Instant::now() < deadline);
    retrying.call().map_err(unavailable)
}
