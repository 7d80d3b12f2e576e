//! The port through which the relay reads the outbox.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;

use super::{DeliveryMode, OutgoingRecord};

/// The rows with one topic and key. They leave in the order of their ids.
///
/// When Kafka refuses a row that is not [ordered](DeliveryMode::Ordered), the row moves to a queue of its
/// own, so that it holds back no other row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Queue {
    /// A number that the outbox derives from the rows. It only tells the queues of one key apart, and
    /// gives a sweep its order.
    pub id: i64,
    pub topic: Arc<str>,
    /// A missing key is empty here, and the outbox may shorten a very long one.
    pub key: Arc<[u8]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutboxRow {
    pub id: i64,
    pub record: OutgoingRecord,
    pub mode: DeliveryMode,
    pub state: RowState,
    /// How many times Kafka has refused it.
    pub attempts: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowState {
    NeverRefused,
    RetryNow,
    RetryLater,
}

#[derive(Debug, Default)]
pub struct NewQueues {
    /// They are ordered by their oldest new row.
    pub queues: Vec<Queue>,
    /// The highest id among the new rows.
    pub newest_row: Option<i64>,
}

/// A page ends with the row that reaches one of these limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PageLimit {
    pub rows: usize,
    pub bytes: usize,
}

#[derive(Debug, Default)]
pub struct OutboxPage {
    /// The first rows of each queue that the page has reached, in the order of the request.
    pub rows_by_queue: Vec<Vec<OutboxRow>>,
    /// Whether the page ended at its limit. Its last queue may then have more rows.
    pub is_full: bool,
}

/// What Kafka has answered, in the form in which the outbox stores it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    pub delivered: Vec<i64>,
    pub refusals: Vec<RefusedRow>,
}

/// Kafka's refusal of one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RefusedRow {
    pub id: i64,
    pub reason: String,
    pub retry_in: Duration,
}

#[async_trait]
pub trait Outbox: Send + Sync {
    /// Takes the relay's lock, or returns `None` if another relay has it. Dropping the result releases it.
    ///
    /// The lock only avoids duplicates. The order of records does not depend on it.
    async fn try_lock(&self) -> Result<Option<Arc<dyn LockedOutbox>>, Fault>;

    /// Waits until this process has committed a row since the last call, and returns false if `timeout`
    /// passes first. The relay finds the rows of other instances by polling.
    async fn wait_for_append(&self, timeout: Duration) -> bool;
}

/// Its methods may be called concurrently. They see only committed rows.
#[async_trait]
pub trait LockedOutbox: Send + Sync {
    /// Keeps the lock for a few more seconds. A relay that is frozen or cut off loses it.
    async fn renew(&self) -> Result<(), Fault>;

    /// The queues of the newest rows whose id is above `after`.
    async fn new_queues(&self, after: i64) -> Result<NewQueues, Fault>;

    /// Up to `limit` queues whose id is above `after`, ordered by id, each with the state of its first row.
    async fn sweep(&self, after: Option<i64>, limit: usize) -> Result<Vec<(Queue, RowState)>, Fault>;

    /// Reads the queues one after another, each from its first row. They all have the same topic.
    async fn read(&self, queues: &[Queue], limit: PageLimit) -> Result<OutboxPage, Fault>;

    /// Deletes the delivered rows and marks the refused ones, in one transaction. A crash of the database
    /// may undo this, and then the rows are sent again.
    async fn complete(&self, completion: &Completion) -> Result<(), Fault>;
}
