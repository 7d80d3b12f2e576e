//! Chooses between large and small fetches.
//!
//! librdkafka limits a fetch by its compressed bytes, and inflates all of it at once. Only large records can
//! shrink hundreds of times, so we ask for little while the records are large. We do not always ask for little,
//! because that makes counting much slower.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kernel::Fault;
use messaging::consuming::{Record, TopicReader};
use rdkafka::ClientConfig;

use crate::cluster::REQUEST_TIMEOUT;

/// Our events have about 400 bytes.
const LARGE_RECORD_BYTES: usize = 2048;
const SMALL_FETCH_BYTES: u64 = 131_072;
/// Changing the size makes the group rebalance, so a few stray records must not cause it.
const MIN_LARGE_RECORDS: usize = 20;
/// Large records are forgotten when none has come for this long.
const MEMORY: Duration = Duration::from_secs(600);
/// The very last offsets of a partition may be transaction markers.
const SAMPLE_DEPTH: i64 = 10;

pub(crate) struct FetchSize {
    large_records: usize,
    last_large_at: Instant,
}

impl FetchSize {
    /// Looks at one of the newest records of each partition, so that even the first fetch has the right size.
    pub(crate) fn sample(reader: &dyn TopicReader, topics: &[Arc<str>]) -> Self {
        let read_sample = async {
            let mut ranges = reader.survey(topics).await?.ranges;
            ranges.values_mut().for_each(|range| range.start = range.start.max(range.end - SAMPLE_DEPTH));
            reader.first_records(&ranges, REQUEST_TIMEOUT).await
        };
        let sample: Result<_, Fault> =
            tokio::task::block_in_place(|| tokio::runtime::Handle::current().block_on(read_sample));
        let has_large_record = sample.unwrap_or_default().iter().any(is_large);
        Self {
            large_records: if has_large_record { MIN_LARGE_RECORDS } else { 0 },
            last_large_at: Instant::now(),
        }
    }

    pub(crate) fn note(&mut self, records: &[Record]) {
        let count = records.iter().filter(|record| is_large(record)).count();
        if count > 0 {
            self.large_records = self.large_records.saturating_add(count);
            self.last_large_at = Instant::now();
        } else if self.last_large_at.elapsed() > MEMORY {
            self.large_records = 0;
        }
    }

    pub(crate) fn is_small(&self) -> bool {
        self.large_records >= MIN_LARGE_RECORDS
    }

    pub(crate) fn apply(&self, config: &ClientConfig) -> ClientConfig {
        let mut config = config.clone();
        let configured = config.get("fetch.max.bytes").and_then(|bytes| bytes.parse().ok());
        if self.is_small() && configured > Some(SMALL_FETCH_BYTES) {
            config.set("fetch.max.bytes", SMALL_FETCH_BYTES.to_string());
        }
        config
    }
}

fn is_large(record: &Record) -> bool {
    record.size() > LARGE_RECORD_BYTES
}
