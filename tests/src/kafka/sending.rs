//! Sends records as other services would.

use rdkafka::message::{Header, OwnedHeaders};
use rdkafka::producer::{FutureProducer, FutureRecord, Producer};
use serde_json::Value;

use super::{KafkaClient, PARTITIONS, TIMEOUT};

#[derive(Clone, Copy)]
pub enum Partitioning {
    /// The records are spread over all partitions.
    RoundRobin,
    /// All records go to this partition, so they keep their order.
    Fixed(i32),
}

/// The values that one Kafka transaction sends, and how the transaction ends.
pub enum Transaction<'a> {
    Committed(&'a [Value]),
    Aborted(&'a [Value]),
}

impl KafkaClient {
    pub fn producer(&self, settings: &[(&str, &str)]) -> FutureProducer {
        let mut config = self.config.clone();
        config.set("enable.idempotence", "true").set("queue.buffering.max.messages", "0");
        for &(name, value) in settings {
            config.set(name, value);
        }
        config.create().unwrap()
    }

    /// Sends JSON values, spread over the partitions.
    pub async fn send(&self, topic: &str, values: &[Value]) {
        send_with(&self.producer(&[]), topic, values, Partitioning::RoundRobin).await;
    }

    /// Sends JSON values to partition 0, so that they keep their order.
    pub async fn send_in_order(&self, topic: &str, values: &[Value]) {
        send_with(&self.producer(&[]), topic, values, Partitioning::Fixed(0)).await;
    }

    /// Runs the transactions on partition 0. Each ends with a tombstone, which takes up one offset.
    pub async fn send_transactions(&self, topic: &str, transactions: &[Transaction<'_>]) {
        let producer = self.producer(&[("transactional.id", topic)]);
        producer.init_transactions(TIMEOUT).unwrap();
        for transaction in transactions {
            producer.begin_transaction().unwrap();
            match transaction {
                Transaction::Committed(values) => {
                    send_with(&producer, topic, values, Partitioning::Fixed(0)).await;
                    producer.commit_transaction(TIMEOUT).unwrap();
                }
                Transaction::Aborted(values) => {
                    send_with(&producer, topic, values, Partitioning::Fixed(0)).await;
                    producer.abort_transaction(TIMEOUT).unwrap();
                }
            }
        }
    }

    /// Sends one empty record for each key, to the partition that librdkafka's `partitioner` chooses.
    pub async fn send_keys(&self, topic: &str, partitioner: &str, keys: impl Iterator<Item = String>) {
        let producer = self.producer(&[("partitioner", partitioner), ("linger.ms", "0")]);
        for key in keys {
            producer.send(FutureRecord::<_, ()>::to(topic).key(&key), TIMEOUT).await.unwrap();
        }
    }

    /// Sends one record of any bytes to partition 0. `header` is the value of its only header.
    pub async fn send_bytes(&self, topic: &str, key: &[u8], header: &[u8], value: Option<&[u8]>) {
        let headers = OwnedHeaders::new().insert(Header { key: "note", value: Some(header) });
        let mut record = FutureRecord::to(topic).partition(0).key(key).headers(headers);
        record.payload = value;
        let producer = self.producer(&[("message.max.bytes", "2000000")]);
        producer.send(record, TIMEOUT).await.unwrap();
    }
}

/// Sends JSON values without a key, and waits until the broker has acknowledged all of them.
pub async fn send_with(
    producer: &FutureProducer,
    topic: &str,
    values: &[impl ToString],
    partitioning: Partitioning,
) {
    let mut deliveries = Vec::new();
    for (index, value) in values.iter().enumerate() {
        let partition = match partitioning {
            Partitioning::RoundRobin => index as i32 % PARTITIONS,
            Partitioning::Fixed(partition) => partition,
        };
        let payload = value.to_string();
        let record = FutureRecord::<(), _>::to(topic).partition(partition).payload(&payload);
        deliveries.push(producer.send_result(record).unwrap());
    }
    for delivery in deliveries {
        delivery.await.unwrap().unwrap();
    }
}
