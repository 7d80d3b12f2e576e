//! The librdkafka settings of each kind of client.

use std::sync::Arc;

use messaging::access_token::{AccessToken, TokenSource};
use rdkafka::ClientConfig;
use rdkafka::config::RDKafkaLogLevel;
use rdkafka::consumer::{BaseConsumer, Consumer};
use time::{Duration, OffsetDateTime};

use crate::connection_errors::ClientFactory;
use crate::login::Login;
use crate::properties::SASL_EXTENSIONS;
use crate::{BadProperties, Properties, ffi};

type Settings = &'static [(&'static str, &'static str)];

/// The defaults of every client. The operator's properties override any setting in this file, except those that
/// [`Properties`] refuses. The producer gets only those that [`Properties::for_producer`] knows to be harmless.
const DEFAULTS: Settings = &[
    ("client.id", "pin-engagement"),
    ("allow.auto.create.topics", "false"),
    ("reconnect.backoff.max.ms", "2000"),
    ("socket.keepalive.enable", "true"),
    // This is how often a client checks whether a missing topic has been created.
    ("topic.metadata.refresh.interval.ms", "5000"),
];

const READING: Settings = &[
    ("auto.offset.reset", "earliest"),
    ("isolation.level", "read_committed"),
    ("enable.auto.offset.store", "false"),
    // A seek has to wait for the current fetch, so we keep fetches short.
    ("fetch.wait.max.ms", "100"),
    // These four limit the memory, together with `FetchSize`.
    ("fetch.max.bytes", "1048576"),
    ("max.partition.fetch.bytes", "1048576"),
    ("queued.max.messages.kbytes", "1024"),
    ("queued.min.messages", "2000"),
    // The default would stop fetching for a whole second each time that the queue is full.
    ("fetch.queue.backoff.ms", "5"),
];

/// For a member of a consumer group.
const MEMBERSHIP: Settings = &[
    ("group.protocol", "classic"),
    // A rebalance stops only the partitions that move, and old and new instances must agree on one strategy. In
    // return, one lane of a consumer with several topics may get all of the topic that has a backlog.
    ("partition.assignment.strategy", "cooperative-sticky"),
    // librdkafka commits in the background, but only the offsets that a lane has acknowledged.
    ("enable.auto.commit", "true"),
    ("auto.commit.interval.ms", "1000"),
    // A killed member keeps its partitions this long. It must be well below one minute, which is the time
    // within which we promise to count a view.
    ("session.timeout.ms", "10000"),
    ("heartbeat.interval.ms", "500"),
    ("max.poll.interval.ms", "60000"),
];

/// For a reader that is given its offsets and joins no group.
pub(crate) const BY_OFFSET: Settings = &[("enable.auto.commit", "false"), ("enable.partition.eof", "true")];

/// For reading one record of each partition. Small limits are safe, because a broker always sends at
/// least one whole batch.
pub(crate) const PEEKING: Settings = &[
    ("max.partition.fetch.bytes", "16384"),
    ("queued.max.messages.kbytes", "16"),
    ("fetch.wait.max.ms", "10"),
];

const PRODUCING: Settings = &[
    ("acks", "all"),
    // The relay has already collected its batch.
    ("linger.ms", "0"),
    // A broker that does not answer is given up after the first time. The second one is how long a
    // broker waits for its replicas.
    ("socket.timeout.ms", "5000"),
    ("request.timeout.ms", "4000"),
    // A record for a topic that was deleted must fail soon.
    ("topic.metadata.propagation.max.ms", "500"),
];

/// With these, librdkafka sends a partition's queue as one batch, and reports one result for it. The order
/// of events rests on that.
const ATOMIC_BATCHES: Settings = &[
    // The relay retries a failed batch itself. An idempotent producer would stop sending to all partitions
    // whenever one of them refuses a batch.
    ("enable.idempotence", "false"),
    ("message.send.max.retries", "0"),
    // Records would time out one by one, and the rest of their batch could then be sent without them.
    ("message.timeout.ms", "0"),
    // The relay limits the size of a batch, and the broker checks it. So an operator only has to raise the
    // topic's limit.
    ("batch.num.messages", "1000000"),
    ("batch.size", "1000000000"),
    ("message.max.bytes", "1000000000"),
    ("queue.buffering.max.kbytes", "2147483647"),
    ("queue.buffering.max.messages", "2147483647"),
    // When its metadata expires, librdkafka holds a topic's records in a queue that cannot be paused.
    (METADATA_MAX_AGE, "2000000"),
];

const METADATA_MAX_AGE: &str = "metadata.max.age.ms";
/// librdkafka converts that age to microseconds in 32 bits, so a higher one overflows.
const LONGEST_METADATA_AGE: u32 = i32::MAX as u32 / 1000;

/// Where the cluster is and how to talk to it. Creating a client does not wait for a connection.
#[derive(Clone)]
pub struct Kafka {
    brokers: String,
    properties: Properties,
    pub(crate) login: Login,
}

impl Kafka {
    /// Creates one client without brokers to test the properties. Some mistakes show only then, such as a
    /// certificate file that does not exist.
    pub fn new(
        brokers: &str,
        mut properties: Properties,
        tokens: Option<Arc<dyn TokenSource>>,
    ) -> Result<Self, BadProperties> {
        let extensions = properties.take_sasl_extensions()?;
        let login = match tokens {
            _ if !properties.uses_oauth() => Login::default(),
            Some(tokens) => Login::with(tokens, extensions.clone()),
            None => return Err(BadProperties("the mechanism OAUTHBEARER needs PIN_OAUTH_TOKEN_URL".into())),
        };
        properties.default_to_system_certificates();
        let kafka = Self { brokers: brokers.into(), properties, login };
        let mut offline = kafka.config(&[]);
        offline.set("message.max.bytes", "1000");
        offline.remove("bootstrap.servers").set_log_level(RDKafkaLogLevel::Emerg);
        let client: BaseConsumer = offline.create().map_err(|error| BadProperties(error.to_string()))?;
        if !extensions.is_empty() {
            let token =
                AccessToken { secret: "any".into(), expires_at: OffsetDateTime::now_utc() + Duration::HOUR };
            ffi::set_oauth_token(client.client(), &token, &extensions)
                .map_err(|error| BadProperties(format!("{SASL_EXTENSIONS}: {error}")))?;
        }
        Ok(kafka)
    }

    pub(crate) fn clients(&self, config: ClientConfig) -> ClientFactory {
        ClientFactory { config, login: self.login.clone() }
    }

    /// librdkafka requires the name of a group, even for a consumer that never joins it.
    pub(crate) fn consumer_config(&self, group: &str, settings: &[Settings]) -> ClientConfig {
        let mut config = self.config(&[&[READING], settings].concat());
        // This only limits what a producer sends, but librdkafka refuses a fetch size below it.
        config.set("group.id", group).set("message.max.bytes", "1000");
        config
    }

    pub(crate) fn member_config(&self, group: &str) -> ClientConfig {
        let mut config = self.consumer_config(group, &[MEMBERSHIP]);
        // librdkafka hides some failed fetches, such as the one of a topic that was just deleted. This pause
        // after each of them is long enough for the lane to notice, and to check the log.
        config.set("fetch.error.backoff.ms", "1500");
        config
    }

    pub(crate) fn producer_config(&self) -> ClientConfig {
        self.config_with(&[PRODUCING, ATOMIC_BATCHES], &self.properties.for_producer())
    }

    pub(crate) fn config(&self, settings: &[Settings]) -> ClientConfig {
        self.config_with(settings, &self.properties)
    }

    fn config_with(&self, settings: &[Settings], properties: &Properties) -> ClientConfig {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &self.brokers);
        for (name, value) in DEFAULTS.iter().chain(settings.iter().copied().flatten()) {
            config.set(*name, *value);
        }
        for (name, value) in &properties.0 {
            config.set(name, value);
        }

        // Unless it is set, the age is three refresh intervals.
        let number = |name| config.get(name).and_then(|value| value.parse::<u32>().ok());
        let age = number(METADATA_MAX_AGE)
            .or(number("topic.metadata.refresh.interval.ms").map(|interval| interval * 3));
        if age > Some(LONGEST_METADATA_AGE) {
            config.set(METADATA_MAX_AGE, LONGEST_METADATA_AGE.to_string());
        }
        config
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_client_gets_a_metadata_age_that_overflows() {
        for text in ["", "metadata.max.age.ms=86400000", "topic.metadata.refresh.interval.ms=3600000"] {
            let kafka = Kafka::new("localhost:9092", text.parse().unwrap(), None).unwrap();
            for config in [kafka.producer_config(), kafka.member_config("group")] {
                let age = config.get(METADATA_MAX_AGE).map(|age| age.parse::<i32>().unwrap());
                assert!(
                    age.map_or(text.is_empty(), |age| age.checked_mul(1000).is_some()),
                    "{text}: {age:?}"
                );
            }
        }
    }
}
