//! A Kafka client for tests. It shares no code with the adapter, so it cannot repeat the adapter's bugs.

mod admin;
mod groups;
mod reading;
mod sending;

use std::time::Duration;

use rdkafka::ClientConfig;
use rdkafka::admin::AdminClient;
use rdkafka::client::DefaultClientContext;

pub use self::groups::GroupLeader;
pub use self::reading::ReceivedRecord;
pub use self::sending::{Partitioning, Transaction, send_with};

const TIMEOUT: Duration = Duration::from_secs(60);
/// The number of partitions of every topic that a test creates.
pub(crate) const PARTITIONS: i32 = 6;

pub struct KafkaClient {
    config: ClientConfig,
    admin: AdminClient<DefaultClientContext>,
}

impl KafkaClient {
    pub fn new(brokers: &str) -> Self {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", brokers).set("reconnect.backoff.max.ms", "300");
        config.set("allow.auto.create.topics", "false");
        Self { admin: config.create().unwrap(), config }
    }
}
