//! Reads given ranges of offsets to their ends.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_stream::try_stream;
use kernel::{Fault, RowStream};
use messaging::consuming::{Offsets, Partition, PartitionRanges, Record};
use rdkafka::consumer::Consumer;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use tokio::task::block_in_place;

use crate::access::forbidden_topic;
use crate::batch::poll_batch;
use crate::connection_errors::Client;
use crate::offsets::to_list;
use crate::unavailable;

const MAX_BATCH_RECORDS: usize = 20_000;
const POLL_WAIT: Duration = Duration::from_millis(100);
/// A stream fails if it gets no record for this long.
const IDLE_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) fn read_ranges(
    client: Arc<Client>,
    ranges: PartitionRanges,
) -> Result<RowStream<'static, Record>, Fault> {
    let mut unread = UnreadRanges::assign(&client, ranges)?;
    Ok(Box::pin(try_stream! {
        while let Some(records) = block_in_place(|| unread.next(&client, IDLE_TIMEOUT))? {
            yield records;
        }
    }))
}

/// The ranges that have not been read to their end yet. They must all belong to one topic, because
/// rdkafka reports the end of a partition with its index only.
pub(super) struct UnreadRanges {
    ranges: PartitionRanges,
}

impl UnreadRanges {
    /// Makes `client` start to fetch each range that is not empty.
    pub(super) fn assign(client: &Client, mut ranges: PartitionRanges) -> Result<Self, Fault> {
        ranges.retain(|_, range| !range.is_empty());
        let starts = ranges.iter().map(|(partition, range)| (partition.clone(), range.start)).collect();
        client.incremental_assign(&to_list(&starts)).map_err(unavailable)?;
        Ok(Self { ranges })
    }

    /// The next batch of records, or `None` when every range has been read.
    pub(super) fn next(&mut self, client: &Client, timeout: Duration) -> Result<Option<Vec<Record>>, Fault> {
        let deadline = Instant::now() + timeout;
        let mut last_error = "timed out while waiting for records".to_owned();
        while !self.ranges.is_empty() {
            let (mut records, error) = poll_batch(client, POLL_WAIT, MAX_BATCH_RECORDS);
            let mut ended_indexes = Vec::new();
            records.retain(|Record { partition, offset, .. }| {
                let Some(range) = self.ranges.get(partition) else { return false };
                let has_reached_end = offset + 1 >= range.end;
                if has_reached_end && !ended_indexes.contains(&partition.index) {
                    ended_indexes.push(partition.index);
                }
                range.contains(offset)
            });
            match error {
                // The last offsets may be transaction markers or aborted records, which never arrive.
                Some(KafkaError::PartitionEOF(index)) => ended_indexes.push(index),
                Some(KafkaError::MessageConsumption(RDKafkaErrorCode::TopicAuthorizationFailed)) => {
                    let fault = self.ranges.keys().next().map(|partition| forbidden_topic(&partition.topic));
                    self.stop_reading(client, |_| true);
                    return fault.map_or(Ok(None), Err);
                }
                Some(error) => last_error = error.to_string(),
                None => {}
            }
            self.stop_reading(client, |partition| ended_indexes.contains(&partition.index));
            if !records.is_empty() {
                return Ok(Some(records));
            }
            if Instant::now() > deadline {
                self.stop_reading(client, |_| true);
                return Err(unavailable(last_error));
            }
        }
        Ok(None)
    }

    /// Forgets the ranges of the partitions that are done, and makes `client` stop fetching them.
    pub(super) fn stop_reading(&mut self, client: &Client, is_done: impl Fn(&Partition) -> bool) {
        let removed = self.ranges.extract_if(.., |partition, _| is_done(partition));
        // Unassigning ignores the offsets.
        let partitions: Offsets = removed.map(|(partition, _)| (partition, 0)).collect();
        if !partitions.is_empty() {
            // This fails only for a partition that is not assigned.
            _ = client.incremental_unassign(&to_list(&partitions));
        }
    }
}
