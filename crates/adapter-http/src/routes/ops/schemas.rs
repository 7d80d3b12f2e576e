//! The OpenAPI schemas of the operations routes.
//!
//! They describe the JSON that the commands print with `--json`.

use poem_openapi::Object;
use time::OffsetDateTime;

/// The state of the service. A field is null if it comes from a system that did not respond.
#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct Status {
    at: OffsetDateTime,
    #[oai(nullable)]
    postgres_error: Option<String>,
    #[oai(nullable)]
    kafka_error: Option<String>,
    /// The roles in `PIN_DISABLED_ROLES`. Their consumers are left out of the other fields.
    disabled_roles: Vec<String>,
    /// What the self-audit has found. It is also null while the role `views` is disabled.
    #[oai(nullable)]
    counters: Option<CounterProof>,
    #[oai(nullable)]
    consumers: Option<Vec<ConsumerLag>>,
    #[oai(nullable)]
    outbox: Option<OutboxStatus>,
    /// The number of open dead letters for each consumer and code.
    #[oai(nullable)]
    dead_letters: Option<Vec<LetterCount>>,
    /// One sentence for each problem that needs an operator.
    problems: Vec<String>,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct CounterProof {
    /// When every counter was last found to equal its ledger.
    #[oai(nullable)]
    proved_at: Option<OffsetDateTime>,
    /// Whether a counter has been found to differ since then.
    drifted: bool,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct ConsumerLag {
    consumer: String,
    /// How many offsets the consumer still has to read, plus `queued`.
    lag: i64,
    /// How many items wait for it in the database, such as the views of a void.
    queued: i64,
    /// When the oldest unprocessed event was created. That event may be in Kafka or still in the outbox.
    #[oai(nullable)]
    waiting_since: Option<OffsetDateTime>,
    /// The same, without the events in the outbox.
    #[oai(nullable)]
    unread_since: Option<OffsetDateTime>,
    /// The longest time that a record should wait for this consumer.
    promised_seconds: i64,
    /// Whether records wait in a partition that no instance reads.
    unattended: bool,
    /// How many of its partitions have no leader. Their lag is unknown, and is in none of the other fields.
    partitions_without_leader: i64,
    partitions: Vec<PartitionLag>,
}

#[derive(Object)]
struct PartitionLag {
    topic: String,
    partition: i32,
    /// The next offset to read.
    offset: i64,
    lag: i64,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct OutboxStatus {
    depth: i64,
    #[oai(nullable)]
    waiting_since: Option<OffsetDateTime>,
    /// Whether rows have waited for some seconds, and no instance sends them.
    unattended: bool,
    /// How many rows Kafka refuses.
    refused: i64,
    /// Up to 20 of the refused rows.
    refused_rows: Vec<RefusedRow>,
}

#[derive(Object)]
struct RefusedRow {
    id: i64,
    topic: String,
    attempts: i32,
    reason: String,
}

#[derive(Object)]
struct LetterCount {
    consumer: String,
    code: String,
    count: i64,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct DeadLetter {
    pub(super) id: i64,
    consumer: String,
    topic: String,
    partition: i32,
    offset: i64,
    code: String,
    detail: String,
    /// `open`, `retried` or `discarded`.
    state: String,
    recorded_at: OffsetDateTime,
}

#[derive(Object)]
pub(super) struct DeadLetterWithRecord {
    #[oai(flatten)]
    letter: DeadLetter,
    #[oai(nullable)]
    key: Option<RecordBytes>,
    headers: Vec<RecordHeader>,
    #[oai(nullable)]
    value: Option<RecordBytes>,
}

#[derive(Object)]
struct RecordHeader {
    name: RecordBytes,
    #[oai(nullable)]
    value: Option<RecordBytes>,
}

#[derive(Object)]
struct RecordBytes {
    /// The bytes as text. Invisible characters and invalid UTF-8 are escaped.
    text: String,
    /// The exact bytes.
    base64: String,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
pub(super) struct CatalogueEntry {
    name: String,
    topic: String,
    /// Null for a rejected event.
    #[oai(nullable)]
    message_type: Option<String>,
    key: String,
    operations: Vec<String>,
    consumers: Vec<CatalogueConsumer>,
    published: bool,
    reasons: Vec<String>,
    #[oai(nullable)]
    revisit: Option<String>,
    notes: Vec<String>,
}

#[derive(Object)]
#[oai(rename_all = "camelCase")]
struct CatalogueConsumer {
    context: String,
    dedupe_keys: Vec<String>,
}
