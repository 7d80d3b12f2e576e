//! How each kind of client is set up.

use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::BaseConsumer;

use crate::{BadProperties, Properties};

type Settings = &'static [(&'static str, &'static str)];

/// Defaults of every client. The operator's properties override all that they may name.
const COMMON: Settings = &[
    ("client.id", "pin-engagement"),
    ("allow.auto.create.topics", "false"),
    ("reconnect.backoff.max.ms", "2000"),
    ("socket.keepalive.enable", "true"),
    // A topic that was missing is looked for again this often.
    ("topic.metadata.refresh.interval.ms", "5000"),
];

pub(crate) const READING: Settings = &[
    ("auto.offset.reset", "earliest"),
    ("isolation.level", "read_committed"),
    ("enable.auto.offset.store", "false"),
    // A seek waits for the fetch that is under way.
    ("fetch.wait.max.ms", "100"),
    // These bound the memory. Under a backlog a fetch is filled from one partition, and so from fewer
    // objects, which lets a batch fold into fewer counter updates.
    ("fetch.max.bytes", "4194304"),
    ("max.partition.fetch.bytes", "4194304"),
    ("queued.max.messages.kbytes", "4096"),
    ("queued.min.messages", "20000"),
    // The default would stop fetching for a whole second each time that the queue is full.
    ("fetch.queue.backoff.ms", "5"),
];

pub(crate) const MEMBERSHIP: Settings = &[
    ("group.protocol", "classic"),
    ("partition.assignment.strategy", "cooperative-sticky"),
    // Commits, in the background, only the offsets that a lane has acknowledged.
    ("enable.auto.commit", "true"),
    ("auto.commit.interval.ms", "1000"),
    // A killed member keeps its partitions this long, out of a freshness promise of one minute.
    ("session.timeout.ms", "10000"),
    ("heartbeat.interval.ms", "500"),
    ("max.poll.interval.ms", "60000"),
];

pub(crate) const BY_OFFSET: Settings = &[("enable.auto.commit", "false"), ("enable.partition.eof", "true")];

/// For one record of each partition. A broker sends a whole batch however little is asked for.
pub(crate) const PEEKING: Settings = &[
    ("max.partition.fetch.bytes", "16384"),
    ("queued.max.messages.kbytes", "16"),
    ("fetch.wait.max.ms", "10"),
];

pub(crate) const PRODUCING: Settings = &[
    ("enable.idempotence", "true"),
    ("acks", "all"),
    // Long enough to hand over a wave, which then travels as one batch for each partition.
    ("linger.ms", "0.5"),
    ("message.timeout.ms", "5000"),
    // Refuse a record for a missing topic soon: the records beside it are waiting.
    ("topic.metadata.propagation.max.ms", "500"),
    // Size is for the broker to judge, so that raising a topic's limit is enough.
    ("message.max.bytes", "100000000"),
];

/// Where the cluster is and how to talk to it. Making a client does not wait for a connection.
#[derive(Clone)]
pub struct Kafka {
    brokers: String,
    properties: Properties,
}

impl Kafka {
    /// Fails for properties that are wrong only in use, such as a certificate file that is not there.
    pub fn new(brokers: &str, properties: Properties) -> Result<Self, BadProperties> {
        let kafka = Self { brokers: brokers.into(), properties };
        let mut offline = kafka.config(&[]);
        offline.remove("bootstrap.servers").set_log_level(RDKafkaLogLevel::Emerg);
        offline.create::<BaseConsumer>().map_err(|error| BadProperties(error.to_string()))?;
        Ok(kafka)
    }

    pub(crate) fn config(&self, settings: &[Settings]) -> ClientConfig {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &self.brokers);
        for (name, value) in COMMON.iter().chain(settings.iter().copied().flatten()) {
            config.set(*name, *value);
        }
        for (name, value) in &self.properties.0 {
            config.set(name, value);
        }
        config
    }
}
