//! Reads topics by offset, without joining a consumer group.

mod stream;
mod watermarks;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use kernel::{Fault, RowStream};
use messaging::broker::Broker;
use messaging::consuming::{PartitionRanges, Record, TopicReader, TopicSurvey};
use messaging::topic_admin::TopicAdmin;
use rdkafka::ClientConfig;
use rdkafka::consumer::Consumer;
use tokio::task::block_in_place;

use self::stream::{UnreadRanges, read_ranges};
use crate::cluster::fetch_topics;
use crate::config::{BY_OFFSET, PEEKING};
use crate::connection_errors::{Client, ClientFactory};
use crate::fetch_size::FetchSize;
use crate::login::Login;
use crate::{Kafka, unavailable};

const RETRY_DELAY: Duration = Duration::from_millis(100);

struct Reader {
    /// Each stream of records gets a client of its own, with these settings.
    stream_config: ClientConfig,
    login: Login,
    /// The client that looks up watermarks and single records.
    lookup_client: Mutex<Arc<Client>>,
    lookup_clients: ClientFactory,
}

impl Broker for Kafka {
    fn reader(&self, group: &str) -> Result<Arc<dyn TopicReader>, Fault> {
        self.reader_with(group, "read_committed")
    }

    fn uncommitted_reader(&self, group: &str) -> Result<Arc<dyn TopicReader>, Fault> {
        self.reader_with(group, "read_uncommitted")
    }

    fn topic_admin(&self) -> Result<Arc<dyn TopicAdmin>, Fault> {
        Ok(Arc::new(self.cluster()?))
    }
}

impl Kafka {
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
            self.login.check()?;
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
        let mut was_refused = false;
        let survey = self.with_lookup_client(|client| {
            let result = watermarks::fetch_together(client, fetch_leaders(client, topics)?);
            was_refused = result.as_ref().is_err_and(watermarks::is_refusal_to_lead);
            result.map_err(unavailable)
        });
        if !was_refused {
            return survey;
        }
        // The failure has replaced the client, so an outdated leader epoch cannot be the cause this time.
        self.with_lookup_client(|client| {
            watermarks::fetch_one_by_one(client, fetch_leaders(client, topics)?).map_err(unavailable)
        })
    }

    fn read(&self, ranges: PartitionRanges) -> Result<RowStream<'static, Record>, Fault> {
        let topics = Vec::from_iter(ranges.keys().take(1).map(|partition| partition.topic.clone()));
        let config = FetchSize::sample(self, &topics).apply(&self.stream_config);
        let client = ClientFactory { config, login: self.login.clone() }.create()?;
        read_ranges(client, ranges)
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

/// The ranges in the result are still empty.
fn fetch_leaders(client: &Client, topics: &[Arc<str>]) -> Result<TopicSurvey, Fault> {
    let survey = fetch_topics(client.client(), topics)?;
    if survey.without_leader.is_empty() {
        return Ok(survey);
    }
    // The partitions of a new topic have no leader for a moment.
    std::thread::sleep(RETRY_DELAY);
    fetch_topics(client.client(), topics)
}
