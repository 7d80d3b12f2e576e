use async_trait::async_trait;
use kernel::{Fault, RowStream};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{DataCategory, Tombstone, TopicEnds};

kernel::id! {
    /// Stands for an erased person's id, which is kept nowhere.
    PersonHash
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErasedRows {
    pub category: DataCategory,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErasureTime {
    /// The time of the events that the erasure emits.
    pub at: OffsetDateTime,
    /// A repeat after a restore has the time of the first erasure. It leaves the tombstone where it is, and spares what
    /// the person has made through the API since.
    pub is_repeat: bool,
}

/// An erasure that is not finished.
#[derive(Clone, Debug)]
pub struct Erasure {
    pub hash: PersonHash,
    /// The id is stored until the erasure is finished. One that has returned from its copy has to search for it.
    pub person: Option<Uuid>,
    /// It tells this erasure from a later one of the same person. It is `None` if only the topic ends are missing.
    pub begun_at: Option<OffsetDateTime>,
    /// The tombstone, if it has returned from its copy on Kafka.
    pub restored: Option<Tombstone>,
}

#[async_trait]
pub trait PersonalDataStore: Send + Sync {
    /// Begins to read, in one snapshot. Only one caller reads at a time, and the others wait here.
    async fn read(&self, person: Uuid) -> Result<Box<dyn PersonalRows>, Fault>;

    /// Stores that the person must be erased, so that anybody can finish it. A repeat joins the unfinished erasure.
    async fn begin(&self, person: Uuid, now: OffsetDateTime) -> Result<Erasure, Fault>;

    /// Erases up to `limit` rows of the first of these categories that has any, in short transactions. It raises the person's
    /// tombstone to the time of every event of ours that names them and belongs to those rows.
    async fn erase_some(
        &self,
        person: Uuid,
        categories: &[DataCategory],
        time: ErasureTime,
        limit: u64,
    ) -> Result<Option<ErasedRows>, Fault>;

    /// Raises the person's tombstone to `now`, and makes its topic ends unknown. When it returns, every batch of a
    /// consumer has either committed or will see the tombstone.
    async fn mark(&self, person: Uuid, now: OffsetDateTime) -> Result<(), Fault>;

    /// In one transaction, it removes the id from the notes of adjustments, queues the erasure for ClickHouse, stores
    /// the topic ends, forgets the id, and records the decision. It leaves a later erasure of the person unfinished.
    async fn finish(&self, erasure: &Erasure, topic_ends: Option<&TopicEnds>) -> Result<(), Fault>;
}

pub struct ExportRow {
    /// Whether the row belongs to the person, and does not merely name them.
    pub is_own: bool,
    /// A JSON object.
    pub json: String,
}

pub trait PersonalRows: Send {
    /// Read one category to its end before you begin another.
    fn of(&mut self, category: DataCategory) -> RowStream<'_, ExportRow>;
}

/// What the background work on erasures needs.
#[async_trait]
pub trait TombstoneStore: Send + Sync {
    /// It leaves out those whose caller has had less than `patience` to finish them.
    async fn unfinished_erasures(&self, patience: Duration, limit: usize) -> Result<Vec<Erasure>, Fault>;

    /// Searches for the people with these hashes. It first waits for the consumers' open batches.
    async fn find_people(&self, hashes: &[PersonHash]) -> Result<Vec<(PersonHash, Uuid)>, Fault>;

    /// Makes the consumers that store personal data read again what follows these offsets. A partition that is not
    /// among them is read from its start.
    async fn rewind_consumers(&self, offsets: &TopicEnds) -> Result<(), Fault>;
}
