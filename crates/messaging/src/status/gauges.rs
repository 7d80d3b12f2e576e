//! The status as gauges. A value that could not be measured is left out, so that it cannot pass for a
//! current one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use telemetry::Gauge;

use super::{ConsumerLag, LetterCount, Status, StatusReader};
use crate::clock::{Clock, SystemClock};
use crate::consuming::TopicConsumer;
use crate::worker::{Next, Worker};

const REFRESH_INTERVAL: Duration = Duration::from_secs(5);
/// A status that is older than this means that the refresher is stuck.
const MAX_AGE: time::Duration = time::Duration::seconds(30);

pub struct StatusGauges {
    reader: Arc<StatusReader>,
    latest: Mutex<Option<Status>>,
}

/// Keeps the gauges up to date. It runs in every instance, whatever its roles are.
pub struct GaugeRefresher(pub Arc<StatusGauges>);

#[async_trait]
impl Worker for GaugeRefresher {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        self.0.refresh().await;
        Ok(Next::After(REFRESH_INTERVAL))
    }
}

impl StatusGauges {
    pub fn new(reader: Arc<StatusReader>) -> Self {
        Self { reader, latest: Mutex::default() }
    }

    fn latest(&self) -> MutexGuard<'_, Option<Status>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn refresh(&self) {
        let status = self.reader.read().await;
        let mut latest = self.latest();
        let kafka_failed_before = latest.as_ref().is_some_and(|before| before.kafka_error.is_some());
        if let Some(error) = &status.kafka_error
            && !kafka_failed_before
        {
            tracing::warn!(error, "lag cannot be measured");
        }
        *latest = Some(status);
    }

    /// The values for one scrape. There are none until the first refresh.
    pub fn current(&self) -> Vec<Gauge> {
        let now = SystemClock.now();
        let Some(status) = self.latest().clone().filter(|status| now - status.at < MAX_AGE) else {
            return Vec::new();
        };
        let status = Status { at: now, ..status };
        let topics = status.topics.as_ref();
        let outbox = status.outbox.as_ref();
        let dependencies = [("postgres", &status.postgres_error), ("kafka", &status.kafka_error)];
        let mut gauges = vec![
            Gauge::labelled(
                "dependency_up",
                "Whether the service answered this instance",
                "dependency",
                dependencies.map(|(service, error)| (service, error.is_none().into())),
            )
            // The Prometheus Operator gives every series a label `service` of its own, and renames this one.
            .also_labelled("service"),
            self.per_consumer(
                &status,
                "consumer_lag_records",
                "Offsets that are not read yet, and queued work",
                |consumer| Some(lag_of(&status, consumer)?.lag),
            ),
            self.per_consumer(
                &status,
                "consumer_lag_seconds",
                "Age of the oldest event that is not applied yet, on Kafka or in the outbox",
                |consumer| Some(status.age(lag_of(&status, consumer)?.waiting_since).whole_seconds()),
            ),
            self.per_consumer(
                &status,
                "consumer_unread_seconds",
                "The same age, without the events in the outbox",
                |consumer| Some(status.age(lag_of(&status, consumer)?.unread_since).whole_seconds()),
            ),
            self.per_consumer(
                &status,
                "consumer_promised_lag_seconds",
                "The most lag that is allowed",
                |consumer| Some(consumer.freshness.whole_seconds()),
            ),
            self.per_consumer(
                &status,
                "dead_letters_open",
                "Dead letters that are neither retried nor discarded",
                |consumer| Some(LetterCount::total_of(consumer.name, status.dead_letters.as_ref()?)),
            ),
            Gauge::single("outbox_rows", "Rows in the outbox", outbox.map(|outbox| outbox.depth)),
            Gauge::single(
                "outbox_refused_rows",
                "Rows that Kafka refuses",
                outbox.map(|outbox| outbox.refused),
            ),
            Gauge::single(
                "outbox_lag_seconds",
                "Age of the oldest row in the outbox",
                outbox.map(|outbox| status.age(outbox.waiting_since).whole_seconds()),
            ),
            Gauge::single(
                "topics_missing",
                "Topics that do not exist, or that no ACL lets this instance see",
                topics.map(|topics| (topics.missing.len() + topics.forbidden.len()) as i64),
            ),
            Gauge::single(
                "partitions_without_leader",
                "Partitions that can be neither written nor read",
                topics.map(|topics| topics.without_leader.len() as i64),
            ),
        ];
        gauges.extend(status.findings.gauges);
        gauges
    }

    fn per_consumer(
        &self,
        status: &Status,
        name: &'static str,
        help: &'static str,
        value_of: impl Fn(&TopicConsumer) -> Option<i64>,
    ) -> Gauge {
        let consumers = self.reader.consumers().iter().filter(|consumer| status.is_enabled(consumer));
        let values = consumers.filter_map(|consumer| Some((consumer.name, value_of(consumer)?)));
        Gauge::labelled(name, help, "consumer", values)
    }
}

fn lag_of<'a>(status: &'a Status, consumer: &TopicConsumer) -> Option<&'a ConsumerLag> {
    status.consumers.as_ref()?.iter().find(|lag| lag.consumer == consumer.name)
}
