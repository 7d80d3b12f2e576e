use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use time::serde::rfc3339;
use time::{Duration, OffsetDateTime};

use super::Findings;
use crate::consuming::{TopicConsumer, TopicSurvey};

/// An outbox row that is older than this is a problem. It is the shortest time that a consumer promises.
const OUTBOX_MAX_AGE: Duration = Duration::MINUTE;

/// A part is `None` if a service that it needs did not answer.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    #[serde(with = "rfc3339")]
    pub at: OffsetDateTime,
    pub postgres_error: Option<String>,
    pub kafka_error: Option<String>,
    /// Their consumers are left out of the other parts.
    pub disabled_roles: BTreeSet<String>,
    pub consumers: Option<Vec<ConsumerLag>>,
    pub outbox: Option<OutboxStatus>,
    pub dead_letters: Option<Vec<LetterCount>>,
    /// A sentence for each thing that an operator must look at.
    pub problems: Vec<String>,
    #[serde(skip)]
    pub database: Option<DatabaseState>,
    #[serde(skip)]
    pub topics: Option<TopicSurvey>,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Clone, Copy, Debug)]
pub struct DatabaseState {
    pub is_read_only: bool,
    /// How many commits have been waiting for a synchronous standby for some seconds.
    pub waiting_commits: i64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ConsumerLag {
    pub consumer: &'static str,
    /// The number of offsets that it has not read yet, plus `queued`.
    pub lag: i64,
    /// How many items wait for it in the database, such as the views of a void.
    pub queued: i64,
    /// Since when its oldest work has waited: on Kafka, in the outbox or in its queue.
    #[serde(with = "rfc3339::option")]
    pub waiting_since: Option<OffsetDateTime>,
    /// The same without the outbox, for which the consumer is not to blame.
    #[serde(with = "rfc3339::option")]
    pub unread_since: Option<OffsetDateTime>,
    /// How long an event is allowed to wait.
    pub promised_seconds: i64,
    /// Whether records wait in a partition that no instance reads.
    pub unattended: bool,
    /// How many of its partitions have no leader. Their lag is unknown, and is in none of the other fields.
    pub partitions_without_leader: usize,
    pub partitions: Vec<PartitionLag>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PartitionLag {
    pub topic: String,
    pub partition: i32,
    /// The next offset to read, according to the database.
    pub offset: i64,
    pub lag: i64,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OutboxStatus {
    /// The number of rows.
    pub depth: i64,
    #[serde(with = "rfc3339::option")]
    pub waiting_since: Option<OffsetDateTime>,
    /// Whether rows have waited for some seconds, and no instance sends them.
    pub unattended: bool,
    /// Whether a relay has looked at the outbox in the last few seconds.
    #[serde(skip)]
    pub has_relay: bool,
    /// The number of rows that Kafka refuses.
    pub refused: i64,
    /// Up to twenty of the refused rows.
    pub refused_rows: Vec<RefusedRow>,
    /// When the oldest row of each topic was created.
    #[serde(skip)]
    pub oldest_by_topic: BTreeMap<String, OffsetDateTime>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RefusedRow {
    pub id: i64,
    pub topic: String,
    pub attempts: i32,
    pub reason: String,
}

/// The work that waits for a consumer in the database.
#[derive(Clone, Copy, Debug)]
pub struct QueuedWork {
    pub count: i64,
    pub since: OffsetDateTime,
}

/// The number of open dead letters with one consumer and one code.
#[derive(Clone, Debug, Serialize)]
pub struct LetterCount {
    pub consumer: String,
    pub code: String,
    pub count: i64,
}

impl LetterCount {
    /// The number of one consumer's letters, whatever their code.
    pub fn total_of(consumer: &str, counts: &[Self]) -> i64 {
        counts.iter().filter(|letters| letters.consumer == consumer).map(|letters| letters.count).sum()
    }
}

/// When the oldest event for a consumer was created, whether it waits on Kafka or in the outbox.
pub(super) fn oldest_waiting(
    consumer: &TopicConsumer,
    on_kafka: Option<OffsetDateTime>,
    outbox: Option<&OutboxStatus>,
) -> Option<OffsetDateTime> {
    let in_outbox = consumer.topics.iter().filter_map(|topic| outbox?.oldest_by_topic.get(&**topic).copied());
    in_outbox.chain(on_kafka).min()
}

impl Status {
    /// The time from `since` to this status. It is zero if nothing waits.
    pub fn age(&self, since: Option<OffsetDateTime>) -> Duration {
        since.map_or(Duration::ZERO, |since| (self.at - since).max(Duration::ZERO))
    }

    pub(super) fn is_enabled(&self, consumer: &TopicConsumer) -> bool {
        !self.disabled_roles.contains(consumer.role)
    }

    /// The last sentence of a problem that is about work which this role has left undone.
    pub fn question_about(&self, role: &str) -> String {
        if self.disabled_roles.contains(role) {
            format!("That needs role {role}, which is in PIN_DISABLED_ROLES.")
        } else {
            format!("Is role {role} running?")
        }
    }

    pub(super) fn with_problems(self) -> Self {
        let mut problems = Vec::new();
        problems.extend(self.postgres_error.clone());
        problems.extend(self.kafka_error.clone());
        problems.extend(self.database.and_then(database_problem));
        problems.extend(self.topics.iter().flat_map(topic_problems));
        problems.extend(self.consumers.iter().flatten().filter_map(|lag| self.consumer_problem(lag)));
        problems.extend(self.outbox.as_ref().and_then(|outbox| self.outbox_problem(outbox)));
        problems.extend(self.findings.problems.iter().cloned());
        let open_letters: i64 = self.dead_letters.iter().flatten().map(|letters| letters.count).sum();
        if open_letters > 0 {
            problems.push(format!("Open dead letters: {open_letters}. `dlq list` shows them."));
        }
        Self { problems, ..self }
    }

    fn consumer_problem(&self, lag: &ConsumerLag) -> Option<String> {
        let consumer = lag.consumer;
        let age = self.age(lag.unread_since);
        let promise = Duration::seconds(lag.promised_seconds);
        let lateness = (age > promise).then(|| {
            format!(
                "{consumer} is {} behind, and promises {}.",
                format_duration(age),
                format_duration(promise)
            )
        });
        if lag.unattended {
            let neglect = format!(
                "Records wait for {consumer}, and nobody reads them. Either that role is not running, or an error or a lock blocks it."
            );
            return Some(Vec::from_iter(lateness.into_iter().chain([neglect])).join(" "));
        }
        lateness.map(|lateness| format!("{lateness} Check its log, and the load of the database."))
    }

    fn outbox_problem(&self, outbox: &OutboxStatus) -> Option<String> {
        let age = self.age(outbox.waiting_since);
        let waiting = format!("The outbox's oldest row has waited {}", format_duration(age));
        if outbox.unattended {
            return Some(format!("{waiting}, and nobody sends it. {}", self.question_about("relay")));
        }

        let refused = outbox.refused;
        if refused > 0 {
            return Some(format!(
                "Kafka refuses {refused} of the outbox's rows. They are retried until it accepts them."
            ));
        }
        (age > OUTBOX_MAX_AGE).then(|| format!("{waiting}. Check the log of role relay, and the brokers."))
    }
}

fn database_problem(DatabaseState { is_read_only, waiting_commits }: DatabaseState) -> Option<String> {
    if is_read_only {
        return Some("The database is read-only. Check that PIN_DATABASE_URL leads to the primary.".into());
    }
    (waiting_commits > 0).then(|| {
        format!(
            "Commits that wait for a synchronous standby: {waiting_commits}. No write ends until it is back."
        )
    })
}

pub(super) fn topic_problems(survey: &TopicSurvey) -> Vec<String> {
    let mut problems = Vec::new();
    if !survey.missing.is_empty() {
        let topics = survey.missing.join(", ");
        problems.push(format!("Missing topics: {topics}. Check PIN_TOPIC_PREFIX, or let serve create them."));
    }
    if !survey.forbidden.is_empty() {
        let topics = survey.forbidden.join(", ");
        problems.push(format!("Kafka refuses access to these topics: {topics}. Grant the ACLs."));
    }
    if !survey.without_leader.is_empty() {
        let partitions = Vec::from_iter(survey.without_leader.iter().map(ToString::to_string)).join(", ");
        problems.push(format!("Partitions without a leader: {partitions}. Their records wait for a broker."));
    }
    problems
}

/// A duration in one unit, rounded down: `45 s`, `12 min`, `3 h` or `2 days`.
pub fn format_duration(duration: Duration) -> String {
    if duration < Duration::minutes(2) {
        format!("{} s", duration.whole_seconds())
    } else if duration < Duration::hours(2) {
        format!("{} min", duration.whole_minutes())
    } else if duration < Duration::days(2) {
        format!("{} h", duration.whole_hours())
    } else {
        format!("{} days", duration.whole_days())
    }
}
