//! Notices a Kafka client that has stopped fetching without any error.
//!
//! A client never accepts a leader epoch below one that it has seen. A topic that was created again has such epochs, and
//! so has a broker that was restored.

use std::collections::BTreeMap;
use std::time::Duration;

use time::OffsetDateTime;

use super::assignment::Assignment;
use crate::clock::Timer;
use crate::consuming::{Delivery, Partition, PartitionRanges};

const LOOK_INTERVAL: Duration = Duration::from_secs(8);

pub(super) struct StallWatch {
    next_look: Timer,
    /// The partitions that have delivered nothing since the last look, and whether records were waiting at that look.
    quiet: BTreeMap<Partition, bool>,
}

impl StallWatch {
    pub(super) fn new() -> Self {
        Self { next_look: Timer::EXPIRED, quiet: BTreeMap::new() }
    }

    /// The partition has been assigned, or has delivered something.
    pub(super) fn note_activity(&mut self, partition: &Partition) {
        self.quiet.remove(partition);
    }

    pub(super) fn note_delivery(&mut self, delivery: &Delivery, assignment: &Assignment) {
        for (partition, &next) in &delivery.reached {
            if assignment.position(partition) != Some(next) {
                self.note_activity(partition);
            }
        }
    }

    pub(super) fn is_due(&self, now: OffsetDateTime) -> bool {
        self.next_look.has_expired(now)
    }

    pub(super) fn has_quiet_partition(&self) -> bool {
        !self.quiet.is_empty()
    }

    /// Returns a partition that had unread records at this look and at the previous one, and has delivered nothing in
    /// between. `on_kafka` has the offsets that each partition holds now.
    pub(super) fn look(
        &mut self,
        assignment: &Assignment,
        on_kafka: &PartitionRanges,
        now: OffsetDateTime,
    ) -> Option<Partition> {
        self.next_look = Timer::new(now, LOOK_INTERVAL);
        let before = std::mem::take(&mut self.quiet);
        let mut stalled = None;
        for (partition, position) in assignment.positions() {
            let has_unread =
                on_kafka.get(partition).is_some_and(|range| !range.is_empty() && range.end != position);
            if has_unread && before.get(partition) == Some(&true) {
                stalled = Some(partition.clone());
            }
            self.quiet.insert(partition.clone(), has_unread);
        }
        stalled
    }
}
