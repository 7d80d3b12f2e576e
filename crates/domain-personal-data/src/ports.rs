use async_trait::async_trait;
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{DataCategory, Marker, TopicEnds};

kernel::id! {
    /// Stands for an erased person's id, which is kept nowhere.
    PersonHash
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErasedRows {
    pub count: u64,
    pub has_more: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ErasureTime {
    /// The time of the events that the erasure emits.
    pub at: OffsetDateTime,
    /// A repeat after a restore has the time of the first erasure. It leaves the marker where it is, and spares what
    /// the person has made through the API since.
    pub is_repeat: bool,
}

#[async_trait]
pub trait PersonalDataStore: Send + Sync {
    /// Begins to read, in one snapshot. Only one caller reads at a time, and the others wait here.
    async fn read(&self, person: Uuid) -> Result<Box<dyn PersonalRows>, Fault>;

    /// Erases some rows of a category, in one transaction. It raises the person's marker to the time of every event
    /// of ours that names them and belongs to those rows.
    async fn erase_some(
        &self,
        person: Uuid,
        category: DataCategory,
        time: ErasureTime,
    ) -> Result<ErasedRows, Fault>;

    /// Raises the person's marker to `now`, and makes its topic ends unknown. When it returns, every batch of a
    /// consumer has either committed or will see the marker.
    async fn mark(&self, person: Uuid, now: OffsetDateTime) -> Result<(), Fault>;

    /// Stores the marker's topic ends, and appends its copy to the outbox, in one transaction.
    async fn finish(&self, person: Uuid, topic_ends: Option<&TopicEnds>) -> Result<(), Fault>;
}

pub struct ExportRow {
    /// Whether the row belongs to the person, and does not merely name them.
    pub is_own: bool,
    /// A JSON object.
    pub json: String,
}

#[async_trait]
pub trait PersonalRows: Send {
    /// The next rows of a category, or `None` after the last. A page may be empty. Read one category to its end
    /// before you begin another.
    async fn next(&mut self, category: DataCategory) -> Result<Option<Vec<ExportRow>>, Fault>;
}

/// A marker that lacks its topic ends, or that was restored.
#[derive(Clone, Debug)]
pub struct UnfinishedMarker {
    pub person: PersonHash,
    pub marker: Marker,
    /// It has returned from its copy on Kafka, so the database may hold the person again.
    pub is_restored: bool,
}

/// The background work on markers. Any number of instances may do it.
#[async_trait]
pub trait MarkerStore: Send + Sync {
    async fn unfinished_markers(&self, limit: usize) -> Result<Vec<UnfinishedMarker>, Fault>;

    /// Searches all categories for the people with these hashes. It first waits for the consumers' open batches.
    async fn find_people(&self, hashes: &[PersonHash]) -> Result<Vec<(PersonHash, Uuid)>, Fault>;

    /// Makes the consumers that store personal data read again what follows these offsets. A partition that is not
    /// among them is read from its start.
    async fn rewind_consumers(&self, offsets: &TopicEnds) -> Result<(), Fault>;

    /// Notes that these markers need no more work, unless they have changed since they were read. Those that lack
    /// their topic ends get `topic_ends`.
    async fn settle(&self, markers: &[UnfinishedMarker], topic_ends: Option<&TopicEnds>)
    -> Result<(), Fault>;

    /// Appends up to `limit` markers that have no current copy to the outbox, and returns their number.
    async fn copy_markers(&self, limit: usize) -> Result<usize, Fault>;
}
