use std::collections::BTreeMap;

use contracts::DateTimeSchema;
use schemars::JsonSchema;
use serde::Serialize;
use time::serde::rfc3339;
use time::{Duration, OffsetDateTime};

/// A consumer or a relay that is just starting gets this long to take up new work.
const MAX_UNATTENDED_WAIT: Duration = Duration::seconds(10);

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConsumerLag {
    pub consumer: &'static str,
    /// The number of offsets that it has not read yet, plus `queued`.
    pub lag: i64,
    /// How many items wait for it in the database, such as the views of a void.
    pub queued: i64,
    /// Since when its oldest work has waited: on Kafka, in the outbox or in its queue.
    #[serde(with = "rfc3339::option")]
    #[schemars(with = "Option<DateTimeSchema>")]
    pub waiting_since: Option<OffsetDateTime>,
    /// The same without the waits for which it is not to blame: for the outbox, and for a late consumer that it follows.
    #[serde(with = "rfc3339::option")]
    #[schemars(with = "Option<DateTimeSchema>")]
    pub unread_since: Option<OffsetDateTime>,
    /// How long an event is allowed to wait.
    pub promised_seconds: i64,
    /// Whether records wait in a partition that no instance reads.
    pub unattended: bool,
    /// How many of its partitions have no leader. Their lag is unknown, and is in none of the other fields.
    pub partitions_without_leader: i64,
    pub partitions: Vec<PartitionLag>,
}

impl ConsumerLag {
    /// Whether it breaks its promise, and is to blame for that.
    pub fn is_late(&self, now: OffsetDateTime) -> bool {
        self.unread_since.is_some_and(|since| now - since > Duration::seconds(self.promised_seconds))
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PartitionLag {
    pub topic: String,
    pub partition: i32,
    /// The next offset to read, according to the database.
    pub offset: i64,
    pub lag: i64,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OutboxStatus {
    /// The number of rows.
    pub depth: i64,
    #[serde(with = "rfc3339::option")]
    #[schemars(with = "Option<DateTimeSchema>")]
    pub waiting_since: Option<OffsetDateTime>,
    /// Whether rows have waited for some seconds, and no instance sends them.
    pub unattended: bool,
    /// The number of rows that Kafka refuses.
    pub refused: i64,
    /// Up to twenty of the refused rows.
    pub refused_rows: Vec<RefusedRow>,
    /// When the oldest row of each topic was created.
    #[serde(skip)]
    pub oldest_by_topic: BTreeMap<String, OffsetDateTime>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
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
#[derive(Clone, Debug, Serialize, JsonSchema)]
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

/// Whether work from this time would have been taken up by now.
pub fn has_waited(since: OffsetDateTime, now: OffsetDateTime) -> bool {
    (now - since).abs() > MAX_UNATTENDED_WAIT
}
