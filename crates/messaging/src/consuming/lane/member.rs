//! A lane's place in its partitions. The Kafka client and the [`Assignment`] must agree about it.

use std::ops::Range;

use super::assignment::Assignment;
use crate::consuming::{Delivery, OffsetRange, Offsets, Partition, Subscription};

pub(super) struct Member {
    pub(super) subscription: Box<dyn Subscription>,
    pub(super) assignment: Assignment,
    /// See [`TopicConsumer::may_join_late`](crate::consuming::TopicConsumer::may_join_late).
    pub(super) may_join_late: bool,
}

impl Member {
    /// Reads these partitions from these offsets, and their checkpoints from the database.
    pub(super) fn start_at(&mut self, offsets: &Offsets) {
        self.assignment.assign(offsets);
        offsets.iter().for_each(|(partition, &offset)| self.subscription.seek(partition, offset));
    }

    /// Like [`start_at`](Self::start_at), for those of the partitions that are still ours.
    pub(super) fn rewind(&mut self, mut offsets: Offsets) {
        offsets.retain(|partition, _| self.assignment.position(partition).is_some());
        self.start_at(&offsets);
    }

    /// Reads a log that has changed from its start, which is `first_offset`.
    pub(super) fn start_over(&mut self, partition: &Partition, first_offset: i64) {
        self.assignment.start_over(partition, first_offset);
        self.subscription.seek(partition, 0);
    }

    /// What was delivered but not taken is fetched again. The next step polls as usual, so the member stays in its group
    /// during a long outage, and no partition has to be paused.
    pub(super) fn fetch_the_rest_again(&mut self, delivered_until: &Offsets) {
        for (partition, position) in self.assignment.positions() {
            if delivered_until.get(partition).is_some_and(|&reached| reached != position) {
                self.subscription.seek(partition, position);
            }
        }
    }

    /// A range for each partition that has moved. With `includes_idle`, the others get one too.
    pub(super) fn ranges(&self, delivery: &Delivery, includes_idle: bool) -> Vec<OffsetRange> {
        // If retention has emptied a partition, no record will arrive to move us on.
        let idle_end = |partition: &_| includes_idle.then(|| self.subscription.low_watermark(partition));
        let mut ranges = self.assignment.ranges(delivery, idle_end);
        for range in &mut ranges {
            range.expired = self.expired_offsets(range, delivery);
        }
        ranges
    }

    /// Kafka transactions leave gaps between offsets too, so only a gap below the partition's first offset means that
    /// records were lost.
    fn expired_offsets(&self, range: &OffsetRange, delivery: &Delivery) -> Option<Range<i64>> {
        let skipped = self.assignment.skipped(range, &delivery.records)?;
        let has_joined_late = self.may_join_late && skipped.start == 0;
        let lost = skipped.start..skipped.end.min(self.subscription.low_watermark(&range.partition));
        (!has_joined_late && !lost.is_empty()).then_some(lost)
    }
}
