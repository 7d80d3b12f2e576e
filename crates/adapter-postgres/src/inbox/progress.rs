//! How far each consumer has read, and which of those records it has not applied.

use std::collections::{BTreeMap, HashSet};

use async_trait::async_trait;
use kernel::Fault;
use messaging::consuming::RecordId;
use messaging::consuming::{
    Checkpoint, Checkpoints, ConsumerProgress, Fingerprint, Partition, PartitionRanges, Record,
};
use messaging::dead_letters::LetterState;
use tokio_postgres::Row;

use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Parameters, Workload};

const CHECKPOINTS: &str = "
    SELECT topic, partition, next_offset, last_record_offset, last_record_hash, log_has_changed
    FROM engagement.consumer_offsets WHERE consumer = $1";

const LETTERS_IN_RANGES: &str = "
    SELECT letter.*
    FROM unnest($2::text[], $3::int[], $4::bigint[], $5::bigint[]) AS batch (topic, partition, from_offset, next_offset),
    LATERAL (
        SELECT topic, partition, record_offset, record_timestamp FROM engagement.dead_letters
        WHERE (consumer, topic, partition) = ($1, batch.topic, batch.partition)
          AND record_offset >= from_offset AND record_offset < next_offset AND state = ANY($6)
        OFFSET 0
    ) letter";

#[async_trait]
impl ConsumerProgress for Database {
    async fn checkpoints(&self, consumer: &str) -> Result<Checkpoints, Fault> {
        let connection = self.reader(Workload::Step).await?;
        let rows = connection.query(CHECKPOINTS, &[&consumer]).await?;
        Ok(rows.iter().map(read_checkpoint).collect())
    }

    async fn unapplied_among(&self, consumer: &str, records: &[Record]) -> Result<HashSet<RecordId>, Fault> {
        let mut ranges = BTreeMap::new();
        for run in records.chunk_by(|left, right| left.partition == right.partition) {
            let range = ranges.entry(run[0].partition.clone()).or_insert(run[0].offset..0);
            range.end = run[run.len() - 1].offset + 1;
        }
        let connection = self.reader(Workload::Step).await?;
        letters_in(&connection, consumer, &ranges, &[LetterState::Open, LetterState::Discarded]).await
    }
}

/// The records in these ranges whose dead letters are in one of these states.
pub(super) async fn letters_in(
    connection: &Connection,
    consumer: &str,
    ranges: &PartitionRanges,
    states: &[LetterState],
) -> Result<HashSet<RecordId>, Fault> {
    if ranges.is_empty() {
        return Ok(HashSet::new());
    }
    let ranges = Vec::from_iter(ranges);
    let values: Parameters = &[
        &consumer,
        &column(&ranges, |(partition, _)| &*partition.topic),
        &column(&ranges, |(partition, _)| partition.index),
        &column(&ranges, |(_, range)| range.start),
        &column(&ranges, |(_, range)| range.end),
        &column(states, |state| state.name()),
    ];
    let read_record_id = |row: &Row| RecordId {
        partition: read_partition(row),
        offset: row.get("record_offset"),
        timestamp: row.get("record_timestamp"),
    };
    Ok(connection.query(LETTERS_IN_RANGES, values).await?.iter().map(read_record_id).collect())
}

pub(super) fn read_partition(row: &Row) -> Partition {
    Partition { topic: row.get::<_, &str>("topic").into(), index: row.get("partition") }
}

pub(crate) fn read_checkpoint(row: &Row) -> (Partition, Checkpoint) {
    let offset: Option<i64> = row.get("last_record_offset");
    let checkpoint = Checkpoint {
        next_offset: row.get("next_offset"),
        last_record: offset
            .zip(row.get("last_record_hash"))
            .map(|(offset, hash)| Fingerprint { offset, hash }),
        log_has_changed: row.get("log_has_changed"),
    };
    (read_partition(row), checkpoint)
}
