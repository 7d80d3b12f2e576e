use std::collections::{BTreeMap, HashMap};

use async_stream::try_stream;
use futures_util::{TryStreamExt, stream};
use kernel::RowStream;

use super::{PartitionRanges, Poison, Record, RecordId, TopicReader};

/// Where a batch gets a record again, after the store has refused its event. A dead letter needs the record.
#[derive(Clone, Copy)]
pub enum RecordSource<'a> {
    InMemory(&'a [Record]),
    Kafka(&'a dyn TopicReader),
}

impl<'a> RecordSource<'a> {
    /// It gives other records too, and may lack some of the wanted ones.
    pub(super) fn read(self, wanted: &HashMap<RecordId, Poison>) -> RowStream<'a, Record> {
        let reader = match self {
            Self::InMemory(records) => return Box::pin(stream::iter([Ok(records.to_vec())])),
            Self::Kafka(reader) => reader,
        };
        let mut ranges_by_topic = BTreeMap::<_, PartitionRanges>::new();
        for RecordId { partition, offset, .. } in wanted.keys() {
            let ranges = ranges_by_topic.entry(partition.topic.clone()).or_default();
            let range = ranges.entry(partition.clone()).or_insert(*offset..*offset);
            *range = range.start.min(*offset)..range.end.max(offset + 1);
        }
        Box::pin(try_stream! {
            for ranges in ranges_by_topic.into_values() {
                let mut stream = reader.read(ranges)?;
                while let Some(records) = stream.try_next().await? {
                    yield records;
                }
            }
        })
    }
}
