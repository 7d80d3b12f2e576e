//! The deliveries that a lane has decoded under a backlog, and has yet to commit.
//!
//! The larger a batch, the more of its events share one update. A decoded event is far smaller than its record, so
//! a lane drops the records of each delivery and keeps the events, until its batch is full or the backlog ends.

use std::any::Any;
use std::time::Duration;

use time::OffsetDateTime;

use super::{OffsetRange, Offsets, Partition};
use crate::clock::Timer;

/// No event waits longer than this for its batch to fill.
const MAX_GATHERING_TIME: Duration = Duration::from_secs(1);

/// Decoded events without their records. Only the handler that has decoded them knows their type.
#[derive(Default)]
pub struct Gathered {
    events: Option<Box<dyn Any + Send + Sync>>,
    record_count: usize,
}

impl Gathered {
    pub fn is_empty(&self) -> bool {
        self.record_count == 0
    }

    pub(super) fn record_count(&self) -> usize {
        self.record_count
    }

    pub(super) fn add<Event: Send + Sync + 'static>(&mut self, events: Vec<Event>, record_count: usize) {
        let mut all_events = self.take_events();
        all_events.extend(events);
        self.events = Some(Box::new(all_events));
        self.record_count += record_count;
    }

    pub(super) fn take_events<Event: 'static>(&mut self) -> Vec<Event> {
        let Some(events) = self.events.take() else { return Vec::new() };
        *events.downcast().expect("a lane has only one handler")
    }
}

#[derive(Default)]
pub(super) struct Gathering {
    pub(super) events: Gathered,
    /// The offsets that the events came from.
    ranges: Vec<OffsetRange>,
    deadline: Option<Timer>,
}

impl Gathering {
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
