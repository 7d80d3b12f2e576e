//! The deliveries that a lane has decoded under a backlog, and has yet to commit.
//!
//! The larger a batch, the more of its events share one update. A decoded event is far smaller than its record, so
//! a lane drops the records of each delivery and keeps the events, until its batch is full or the backlog ends.

use std::time::Duration;

use time::OffsetDateTime;

use crate::clock::Timer;
use crate::consuming::{OffsetRange, Offsets, OpenBatch, Partition, Record, TopicConsumer};

/// No event waits longer than this for its batch to fill.
const MAX_GATHERING_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Gathering {
    pub(super) batch: Option<Box<dyn OpenBatch>>,
    pub(super) record_count: usize,
    /// The offsets that the events came from.
    ranges: Vec<OffsetRange>,
    deadline: Option<Timer>,
}

impl Gathering {
    pub(super) fn add(&mut self, consumer: &TopicConsumer, records: &[Record]) {
        self.batch.get_or_insert_with(|| consumer.decode(&[])).add(records);
        self.record_count += records.len();
    }

    /// A dead letter has its whole record, so it is not kept for long.
    pub(super) fn has_letters(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.letter_count() > 0)
    }

    pub(super) fn covers(&self, partition: &Partition) -> bool {
        self.ranges.iter().any(|range| range.partition == *partition)
    }

    pub(super) fn is_overdue(&self, now: OffsetDateTime) -> bool {
        self.deadline.is_some_and(|deadline| deadline.has_expired(now))
    }

    /// Notes that the events now cover these ranges too.
    pub(super) fn extend(&mut self, ranges: &[OffsetRange], now: OffsetDateTime) {
        self.ranges = self.ranges_with(ranges);
        self.deadline.get_or_insert(Timer::new(now, MAX_GATHERING_TIME));
    }

    /// The gathered ranges, continued by `later`.
    pub(super) fn ranges_with(&self, later: &[OffsetRange]) -> Vec<OffsetRange> {
        let mut ranges = self.ranges.clone();
        for range in later {
            match ranges.iter_mut().find(|earlier| earlier.partition == range.partition) {
                Some(earlier) => *earlier = OffsetRange { from: earlier.from, ..range.clone() },
                None => ranges.push(range.clone()),
            }
        }
        // Two lanes that overlap in a rebalance must lock their offsets in the same order.
        ranges.sort_by(|left, right| left.partition.cmp(&right.partition));
        ranges
    }

    /// Gives up the events, and returns the offsets from which their records must be read again.
    pub(super) fn abandon(&mut self) -> Offsets {
        std::mem::take(self).ranges.into_iter().map(|range| (range.partition, range.from)).collect()
    }
}
