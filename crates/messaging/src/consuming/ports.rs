//! The ports of a consumer: records come from a [`Subscription`] and go to an [`Inbox`].

use std::collections::HashSet;
use std::ops::Range;

use async_trait::async_trait;
use kernel::Fault;

use super::RecordId;
use super::{Checkpoints, Fingerprint, Offsets, Partition, Poison, Record};

/// The Kafka side of one member of a consumer group.
#[cfg_attr(test, mockall::automock)]
#[async_trait]
pub trait Subscription: Send {
    /// Waits briefly for a record, and then takes those that have already arrived, up to `max_records`.
    /// Only committed records are delivered, in order within each partition.
    async fn poll(&mut self, max_records: usize) -> Result<Polled, Fault>;

    /// Fails while Kafka refuses the group or one of the topics. Polls just stay empty then.
    async fn check_access(&mut self) -> Result<(), Fault>;

    /// Leaves the group with all its partitions, and joins it again with a new client.
    fn rejoin(&mut self) -> Result<(), Fault>;

    /// Makes the partition's next delivery start at `offset`, or at the first record after it.
    fn seek(&mut self, partition: &Partition, offset: i64);

    /// Lets the group's offsets advance. If that fails, the records are only delivered again.
    fn acknowledge(&mut self, offsets: &Offsets);

    /// The oldest offset that the partition still has, as cached from the latest fetch.
    fn low_watermark(&self, partition: &Partition) -> i64;
}

#[derive(Clone, Debug)]
pub enum Polled {
    /// These partitions are now ours. Each comes with the group's offset, or with zero if it has none.
    Assigned(Offsets),
    Revoked(Vec<Partition>),
    Delivered(Delivery),
}

#[derive(Clone, Debug, Default)]
pub struct Delivery {
    pub records: Vec<Record>,
    /// How far each partition has been read. A transaction marker moves this without a record.
    pub reached: Offsets,
    /// Whether a connection was lost or a fetch has failed after these records.
    pub was_interrupted: bool,
    /// Whether so many more records are waiting that the next poll will not have to wait.
    pub has_backlog: bool,
}

/// The database side of a consumer.
#[async_trait]
pub trait Inbox<Event>: Send + Sync {
    /// In one transaction, it stores the dedupe keys of the events, applies the events whose key is new,
    /// stores the dead letters that are new, and moves the offsets.
    ///
    /// A repeated call changes nothing, so a call with an unknown outcome can be made again.
    async fn commit(&self, batch: Batch<'_, Event>) -> Result<Committed, Fault>;
}

/// What the database knows about the records that consumers have read.
#[cfg_attr(test, mockall::automock)]
#[async_trait]
pub trait ConsumerProgress: Send + Sync {
    async fn checkpoints(&self, consumer: &str) -> Result<Checkpoints, Fault>;

    /// Those of `records` that are open or discarded letters of `consumer`.
    async fn unapplied_among(&self, consumer: &str, records: &[Record]) -> Result<HashSet<RecordId>, Fault>;
}

pub struct Batch<'a, Event> {
    pub consumer: &'static str,
    pub events: &'a [Event],
    pub letters: &'a [(Record, Poison)],
    pub ranges: &'a [OffsetRange],
    /// It is false once the records of [`Committed::HasDiscarded`] have been taken out.
    pub may_have_discarded: bool,
}

/// The offsets of one partition that a batch covers. An empty range only checks the stored offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OffsetRange {
    pub partition: Partition,
    /// The database must already hold everything before this offset.
    pub from: i64,
    /// The first offset after the batch.
    pub next: i64,
    /// The last record before `next`, if it is known.
    pub last_record: Option<Fingerprint>,
    /// Whether the partition has lost records that were applied.
    pub log_has_changed: bool,
    /// The offsets among these that Kafka had deleted before they were read.
    pub expired: Option<Range<i64>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Committed {
    /// The batch is durable. `new` events were applied, and the others were repeats.
    Applied { new: usize },
    /// Nothing was written, because these stored offsets are lower than the start of the batch, or because a follower's
    /// batch ends after its upstream's offset.
    Behind(Offsets),
    /// Nothing was written, because the ranges hold these records, whose dead letters were discarded. Such a
    /// record may have become valid since, but it must not be applied.
    HasDiscarded(HashSet<RecordId>),
}
