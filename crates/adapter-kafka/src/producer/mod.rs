//! Sends records so that each call becomes exactly one Kafka record batch.
//!
//! librdkafka has no call for that. It cuts batches from a queue whenever it has time. So we pause the
//! partition while we fill its queue, and `config::ATOMIC_BATCHES` turns off whatever would split the queue.

mod delivery;
mod topics;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kernel::Fault;
use messaging::publishing::{OutgoingRecord, Publisher, SendError};
use rdkafka::error::KafkaError;
use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{BaseRecord, Producer, ThreadedProducer};
use rdkafka::{ClientConfig, TopicPartitionList};

use self::delivery::{Delivery, DeliveryReporter, classify};
use self::topics::Topics;
use crate::ffi::{self, Partitioner};
use crate::login::Login;
use crate::{Kafka, unavailable};

/// After this time a batch counts as failed. It stays in librdkafka's queue and may still arrive.
const SEND_TIMEOUT: Duration = Duration::from_secs(5);
const MIN_PRODUCER_LIFETIME: Duration = Duration::from_secs(20);

type Client = ThreadedProducer<DeliveryReporter>;

struct KafkaPublisher {
    config: ClientConfig,
    login: Login,
    partitioner: Partitioner,
    current: Mutex<Arc<BatchProducer>>,
}

struct BatchProducer {
    client: Client,
    topics: Topics,
    created_at: Instant,
}

impl Kafka {
    pub fn publisher(&self) -> Result<Arc<dyn Publisher>, Fault> {
        let config = self.producer_config();
        let partitioner = Partitioner::named(config.get("partitioner").or(config.get("topic.partitioner")));
        let current = Mutex::new(BatchProducer::new(&config, &self.login).map_err(unavailable)?);
        Ok(Arc::new(KafkaPublisher { config, login: self.login.clone(), partitioner, current }))
    }
}

#[async_trait]
impl Publisher for KafkaPublisher {
    async fn look_up(&self, topic: &Arc<str>) -> Result<(), SendError> {
        let producer = self.current().clone();
        producer.topics.look_up(&producer.client, topic).await
    }

    fn partition_of(&self, topic: &str, key: &[u8]) -> Option<i32> {
        Some(self.partitioner.partition(key, self.current().topics.partition_count(topic)?))
    }

    async fn send(&self, partition: i32, records: &[&OutgoingRecord]) -> Result<(), SendError> {
        let Some(first) = records.first() else { return Ok(()) };
        let producer = self.current().clone();
        producer.topics.look_up(&producer.client, &first.topic).await?;

        let sending =
            tokio::time::timeout(SEND_TIMEOUT, producer.send_batch(&first.topic, partition, records));
        let timed_out =
            || SendError::Unavailable("the partition has no leader, or it does not answer".into());
        let result = sending.await.unwrap_or_else(|_| Err(timed_out()));
        if matches!(result, Err(SendError::TopicRefused(_))) {
            producer.topics.forget(&first.topic);
        }
        if matches!(result, Err(SendError::TopicRefused(_) | SendError::Unavailable(_))) {
            self.replace_old_producer();
        }
        result
    }
}

impl KafkaPublisher {
    fn current(&self) -> MutexGuard<'_, Arc<BatchProducer>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A client never accepts a leader epoch below one that it has seen. So it cannot find the leaders of a
    /// topic that was created again, or of a cluster that was restored.
    fn replace_old_producer(&self) {
        let mut current = self.current();
        if current.created_at.elapsed() > MIN_PRODUCER_LIFETIME
            && let Ok(replacement) = BatchProducer::new(&self.config, &self.login)
        {
            let old = std::mem::replace(&mut *current, replacement);
            // The batches that are in flight may finish. Dropping the producer after them blocks.
            tokio::spawn(async move {
                tokio::time::sleep(SEND_TIMEOUT * 2).await;
                tokio::task::spawn_blocking(|| drop(old));
            });
        }
    }
}

impl BatchProducer {
    fn new(config: &ClientConfig, login: &Login) -> Result<Arc<Self>, KafkaError> {
        let client = config.create_with_context(DeliveryReporter)?;
        let producer = Self { client, topics: Topics::default(), created_at: Instant::now() };
        Ok(login.keep_signed_in(producer, |producer| producer.client.client()))
    }

    async fn send_batch(
        &self,
        topic: &Arc<str>,
        partition: i32,
        records: &[&OutgoingRecord],
    ) -> Result<(), SendError> {
        // A batch that has timed out may still be queued. Waiting for it limits the memory of an outage.
        let permit = self.topics.wait_for_previous_batch(topic, partition).await;
        let (delivery, result) = Delivery::new(permit);
        if let [record] = records {
            self.enqueue(partition, record, &delivery).map_err(classify)?;
        } else {
            self.enqueue_together(topic, partition, records, &delivery).map_err(classify)?;
        }
        drop(delivery);
        result.await.expect("a delivery sends its result when it is dropped")
    }

    /// If one record cannot be enqueued, those before it are still sent. That keeps the order too.
    fn enqueue_together(
        &self,
        topic: &str,
        partition: i32,
        records: &[&OutgoingRecord],
        delivery: &Arc<Delivery>,
    ) -> Result<(), KafkaError> {
        let mut partitions = TopicPartitionList::new();
        partitions.add_partition(topic, partition);
        ffi::pause(self.client.client(), &partitions)?;
        let result = records.iter().try_for_each(|record| self.enqueue(partition, record, delivery));
        ffi::resume(self.client.client(), &partitions)?;
        result
    }

    fn enqueue(
        &self,
        partition: i32,
        record: &OutgoingRecord,
        delivery: &Arc<Delivery>,
    ) -> Result<(), KafkaError> {
        let mut headers = OwnedHeaders::new_with_capacity(record.headers.len());
        for (key, value) in &record.headers {
            headers = headers.insert(Header { key, value: Some(value) });
        }
        let milliseconds = record.created_at.unix_timestamp_nanos() / 1_000_000;
        let record = BaseRecord {
            topic: &record.topic,
            partition: Some(partition),
            key: record.key.as_ref(),
            payload: record.value.as_ref(),
            timestamp: Some(milliseconds as i64),
            headers: Some(headers),
            delivery_opaque: delivery.clone(),
        };
        self.client.send(record).map_err(|(error, _record)| error)
    }
}
