//! Reading a topic from its start, outside any consumer group.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use kernel::Fault;

use super::{Consumer, Partition, Record};
use crate::dead_letters::SetAside;
use crate::progress::Progress;

/// The offsets that each partition holds.
pub type Extents = BTreeMap<Partition, Range<i64>>;

/// What Kafka holds. Nothing here moves a group's offsets.
#[async_trait]
pub trait Log: Send + Sync {
    /// Topics that do not exist are left out.
    async fn extents(&self, topics: &[Arc<str>]) -> Result<Extents, Fault>;

    /// Reads these stretches of one topic.
    fn read(&self, extents: Extents) -> Result<Box<dyn Scroll>, Fault>;

    /// The timestamp of the first record in each stretch that has one.
    async fn first_timestamps(&self, extents: &Extents) -> Result<BTreeMap<Partition, i64>, Fault>;
}

#[async_trait]
pub trait Scroll: Send {
    /// A bounded batch of committed records, in order within each partition. `None` at the end.
    async fn next(&mut self) -> Result<Option<Vec<Record>>, Fault>;
}

/// One topic as far as it goes now, without the records that a consumer has set aside.
pub struct History<'a> {
    log: &'a dyn Log,
    topic: Arc<str>,
    scroll: Box<dyn Scroll>,
    consumer: Consumer,
    letters: &'a dyn SetAside,
    progress: &'a dyn Progress,
    pub read: u64,
    /// Records whose dead letter is open or discarded.
    pub set_aside: u64,
    /// Offsets at the start of the topic that Kafka has deleted. It is known at the end.
    pub deleted: u64,
}

impl<'a> History<'a> {
    pub async fn open(
        log: &'a dyn Log,
        topic: Arc<str>,
        consumer: Consumer,
        letters: &'a dyn SetAside,
        progress: &'a dyn Progress,
    ) -> Result<Self, Fault> {
        let extents = log.extents(std::slice::from_ref(&topic)).await?;
        if extents.is_empty() {
            return Err(Fault::unavailable(
                "the topic",
                format!("{topic} does not exist, or we may not read it"),
            ));
        }
        let offsets = extents.values().map(|extent| extent.end.abs_diff(extent.start)).sum();
        progress.stage("Reading the topic", Some(offsets));
        Ok(Self {
            log,
            topic,
            scroll: log.read(extents)?,
            consumer,
            letters,
            progress,
            read: 0,
            set_aside: 0,
            deleted: 0,
        })
    }

    pub async fn next(&mut self) -> Result<Option<Vec<Record>>, Fault> {
        let Some(mut records) = self.scroll.next().await? else {
            // Asked only now, because retention may have overtaken the reader.
            let extents = self.log.extents(std::slice::from_ref(&self.topic)).await?;
            self.deleted = extents.values().map(|extent| extent.start.unsigned_abs()).sum();
            return Ok(None);
        };
        let read = records.len();
        let set_aside = self.letters.set_aside(self.consumer, &records).await?;
        if !set_aside.is_empty() {
            records.retain(|record| {
                !set_aside.contains(&(record.partition.index, record.offset, record.timestamp))
            });
        }
        self.read += read as u64;
        self.set_aside += (read - records.len()) as u64;
        self.progress.advance(read as u64);
        Ok(Some(records))
    }
}
