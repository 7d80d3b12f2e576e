//! Creates, describes and changes topics.

use std::collections::BTreeSet;
use std::time::Duration;

use rdkafka::admin::{AdminOptions, AlterConfig, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::{Offset, TopicPartitionList};

use super::{KafkaClient, PARTITIONS, TIMEOUT};
use crate::wait_until;

impl KafkaClient {
    pub(crate) fn is_reachable(&self) -> bool {
        let metadata = self.admin.inner().fetch_metadata(None, Duration::from_secs(1));
        metadata.is_ok_and(|metadata| !metadata.brokers().is_empty())
    }

    pub fn topics(&self) -> BTreeSet<String> {
        let metadata = self.admin.inner().fetch_metadata(None, TIMEOUT).unwrap();
        metadata.topics().iter().map(|topic| topic.name().into()).collect()
    }

    /// It is zero if the topic does not exist.
    pub fn partition_count(&self, topic: &str) -> usize {
        let metadata = self.admin.inner().fetch_metadata(Some(topic), TIMEOUT).unwrap();
        metadata.topics()[0].partitions().len()
    }

    pub fn broker_count(&self) -> usize {
        self.admin.inner().fetch_metadata(None, TIMEOUT).map_or(0, |metadata| metadata.brokers().len())
    }

    pub fn replica_count(&self, topic: &str) -> usize {
        let metadata = self.admin.inner().fetch_metadata(Some(topic), TIMEOUT).unwrap();
        metadata.topics()[0].partitions().first().map_or(0, |partition| partition.replicas().len())
    }

    pub async fn create_topic(&self, name: &str, config: &[(&str, &str)]) {
        let broker_default = TopicReplication::Fixed(-1);
        self.create(name, broker_default, config).await;
    }

    /// Creates a topic whose partitions have one replica each, on the brokers with these node ids.
    pub async fn create_unreplicated_topic(&self, name: &str, brokers: [i32; PARTITIONS as usize]) {
        let replicas = brokers.each_ref().map(std::slice::from_ref);
        let config = [("min.insync.replicas", "1"), ("retention.ms", "-1")];
        self.create(name, TopicReplication::Variable(&replicas), &config).await;
    }

    /// Creates topics in one request. Each is given by its name and its number of partitions.
    pub(crate) async fn create_topics_together(&self, topics: &[(&str, i32)]) {
        let topics = topics
            .iter()
            .map(|&(name, partitions)| NewTopic::new(name, partitions, TopicReplication::Fixed(-1)));
        self.create_all(&Vec::from_iter(topics)).await;
    }

    async fn create(&self, name: &str, replication: TopicReplication<'_>, config: &[(&str, &str)]) {
        self.create_all(&[NewTopic { name, num_partitions: PARTITIONS, replication, config: config.into() }])
            .await;
        let is_served = |partition| self.admin.inner().fetch_watermarks(name, partition, TIMEOUT).is_ok();
        wait_until("the leaders serve the topic", async || (0..PARTITIONS).all(is_served)).await;
    }

    async fn create_all(&self, topics: &[NewTopic<'_>]) {
        for result in self.admin.create_topics(topics, &AdminOptions::new()).await.unwrap() {
            let name = result.unwrap();
            wait_until("the topic exists", async || self.partition_count(&name) > 0).await;
        }
    }

    pub async fn delete_topic(&self, name: &str) {
        self.admin.delete_topics(&[name], &AdminOptions::new()).await.unwrap().remove(0).unwrap();
        wait_until("the topic is gone", async || self.partition_count(name) == 0).await;
    }

    /// Removes a group with its offsets, as Kafka does when they expire. It waits until the group is empty.
    pub async fn delete_group(&self, name: &str) {
        wait_until("the group is deleted", async || {
            self.admin.delete_groups(&[name], &AdminOptions::new()).await.unwrap().remove(0).is_ok()
        })
        .await;
    }

    pub async fn topic_config(&self, topic: &str, name: &str) -> String {
        let resource = ResourceSpecifier::Topic(topic);
        let mut results = self.admin.describe_configs([&resource], &AdminOptions::new()).await.unwrap();
        let config = results.remove(0).unwrap();
        config.get(name).unwrap().value.clone().unwrap()
    }

    pub async fn set_topic_config(&self, topic: &str, name: &str, value: &str) {
        let change = AlterConfig::new(ResourceSpecifier::Topic(topic)).set(name, value);
        let mut results = self.admin.alter_configs([&change], &AdminOptions::new()).await.unwrap();
        results.remove(0).unwrap();
    }

    /// Removes the records of partition 0 before `offset`, as retention would.
    pub async fn delete_before(&self, topic: &str, offset: i64) {
        let mut offsets = TopicPartitionList::new();
        offsets.add_partition_offset(topic, 0, Offset::Offset(offset)).unwrap();
        let results = self.admin.delete_records(&offsets, &AdminOptions::new()).await.unwrap();
        results.elements()[0].error().unwrap();
    }
}
