//! The status as gauges. A value that could not be measured is left out, so that it cannot pass for a
//! current one.

use std::sync::Arc;

use itertools::Itertools;
use messaging::backlog::{ConsumerLag, LetterCount};
use messaging::clock::{Clock, SystemClock};
use messaging::consuming::TopicConsumer;
use messaging::periodic::every;
use messaging::worker::Worker;
use telemetry::Gauge;
use time::Duration;

use super::{Status, StatusReader};
use crate::consumers::RELAY;
use crate::roles::JOBS;

const REFRESH_INTERVAL: std::time::Duration = std::time::Duration::from_secs(5);
/// A status that is older than this means that nobody refreshes it.
const MAX_AGE: Duration = Duration::seconds(30);

impl StatusReader {
    /// Keeps the gauges up to date. It runs in every instance, whatever its roles are.
    pub fn watcher(self: Arc<Self>) -> impl Worker {
        every(REFRESH_INTERVAL, self, |reader| {
            Box::pin(async {
                if let Some(error) = reader.read().await.kafka_error {
                    tracing::warn!(error, "lag cannot be measured");
                }
                Ok(())
            })
        })
    }

    /// The values for one scrape, from the latest status that anybody has read.
    pub fn gauges(&self) -> Vec<Gauge> {
        let Some(mut status) = self.latest(MAX_AGE) else { return Vec::new() };
        status.at = SystemClock.now();
        let dependencies = [("postgres", &status.postgres_error), ("kafka", &status.kafka_error)];
        let delays =
            self.roles().into_iter().filter_map(|role| Some((role, overdue_seconds(&status, role)?)));
        let mut gauges = vec![
            Gauge::labelled(
                "dependency_up",
                "Whether the service answered this instance",
                "dependency",
                dependencies.map(|(service, error)| (service, error.is_none().into())),
            )
            // The Prometheus Operator gives every series a label `service` of its own, and renames this one.
            .also_labelled("service"),
            Gauge::labelled("work_overdue_seconds", "For how long a role has been missing", "role", delays),
        ];
        gauges.extend(self.consumer_gauges(&status));
        gauges.extend(single_values(&status).map(|(name, help, value)| Gauge::single(name, help, value)));
        gauges
    }

    fn consumer_gauges(&self, status: &Status) -> [Gauge; 6] {
        let enabled = self.lag.enabled_consumers(&status.disabled_roles);
        let gauge = |name, help, value_of: &dyn Fn(&TopicConsumer) -> Option<i64>| {
            let values = enabled.iter().filter_map(|consumer| Some((consumer.name, value_of(consumer)?)));
            Gauge::labelled(name, help, "consumer", values)
        };
        let lag_of = |consumer: &TopicConsumer| -> Option<&ConsumerLag> {
            status.consumers.as_ref()?.iter().find(|lag| lag.consumer == consumer.name)
        };
        [
            gauge("consumer_lag_records", "Offsets that are not read yet, and queued work", &|consumer| {
                Some(lag_of(consumer)?.lag)
            }),
            gauge("consumer_lag_seconds", "Age of the oldest event that is not applied yet", &|consumer| {
                Some(status.age(lag_of(consumer)?.waiting_since).whole_seconds())
            }),
            gauge(
                "consumer_unread_seconds",
                "The same, without waits for the outbox or for views",
                &|consumer| Some(status.age(lag_of(consumer)?.unread_since).whole_seconds()),
            ),
            gauge("consumer_promised_lag_seconds", "The most lag that is allowed", &|consumer| {
                Some(consumer.freshness.whole_seconds())
            }),
            gauge("dead_letters_open", "Dead letters that are neither retried nor discarded", &|consumer| {
                Some(LetterCount::total_of(consumer.name, status.dead_letters.as_ref()?))
            }),
            gauge(
                "records_expired",
                "Records that Kafka deleted unread, until that is mended or accepted",
                &|consumer| {
                    let own = status.losses.as_ref()?.iter().find(|loss| loss.consumer == consumer.name);
                    Some(own.map_or(0, |loss| loss.expired))
                },
            ),
        ]
    }
}

/// A disabled role is overdue only while work waits for it.
fn overdue_seconds(status: &Status, role: &str) -> Option<i64> {
    let absence = status.details.database.as_ref()?.absence_of(role);
    let waiting_work = match role {
        JOBS => status.details.closing_delay,
        RELAY => status
            .outbox
            .as_ref()
            .filter(|outbox| outbox.unattended)
            .map(|outbox| status.age(outbox.waiting_since)),
        _ => None,
    };
    let delay = absence.filter(|_| !status.disabled_roles.contains(role)).max(waiting_work);
    Some(delay.unwrap_or_default().as_seconds_f64().ceil() as i64)
}

/// The name, the help and the value of each gauge that has no label.
fn single_values(status: &Status) -> [(&'static str, &'static str, Option<i64>); 11] {
    let details = &status.details;
    let outbox = status.outbox.as_ref();
    let topics = details.topics.as_ref();
    let outbox_age = outbox.map(|outbox| status.age(outbox.waiting_since).whole_seconds());
    let missing = topics.map(|topics| (topics.missing.len() + topics.forbidden.len()) as i64);
    let without_leader = topics.map(|topics| topics.without_leader.len() as i64);
    let flawed =
        details.unsafe_topics.as_ref().map(|flaws| flaws.iter().unique_by(|flaw| &flaw.topic).count() as i64);
    let drifted = status.counters.map(|counters| counters.drifted.into());
    let audit_age = details.audit.map(|audit| audit.age(status.at).whole_seconds());
    let stalled = details.database.as_ref().map(|database| database.stalled_erasures);
    let dev_stats = details.dev_stats.as_ref().map(|health| health.problems.len() as i64);
    [
        ("outbox_rows", "Rows in the outbox", outbox.map(|outbox| outbox.depth)),
        ("outbox_refused_rows", "Rows that Kafka refuses", outbox.map(|outbox| outbox.refused)),
        ("outbox_lag_seconds", "Age of the oldest row in the outbox", outbox_age),
        ("topics_missing", "Topics that do not exist, or that no ACL lets this instance see", missing),
        ("partitions_without_leader", "Partitions that can be neither written nor read", without_leader),
        ("topics_unsafe", "Topics that can lose acknowledged records", flawed),
        ("counters_drifted", "Whether counters are wrong or lost", drifted),
        ("counters_proof_age_seconds", "Time since every counter was last proved right", audit_age),
        ("adjustments_lost", "Adjustments that the counters do not show", details.lost_adjustments),
        ("erasures_stalled", "Erasures that have begun, and should have finished", stalled),
        ("dev_stats_problems", "Problems that `status` finds with ClickHouse", dev_stats),
    ]
}
