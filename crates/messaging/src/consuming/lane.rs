//! The loop of a consumer. No other code moves offsets.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kernel::Fault;
use time::OffsetDateTime;

use super::assignment::Assignment;
use super::gathering::Gathering;
use super::lane_report::LaneReport;
use super::upstream::Upstream;
use super::{
    BatchOutcome, Delivery, OffsetRange, Offsets, PartitionRanges, Polled, Record, Subscription,
    TopicConsumer, TopicReader, find_changed_logs,
};
use crate::batch_size::BatchSize;
use crate::clock::{Clock, Timer};
use crate::worker::{Next, Worker};

/// The most records that a lane holds in memory.
const MAX_DELIVERY: usize = 2000;
/// How often the offsets of partitions without new records are compared with the database.
const OFFSET_CHECK_INTERVAL: Duration = Duration::from_secs(2);
const STALL_CHECK_INTERVAL: Duration = Duration::from_secs(8);
const LOG_CHECK_TIMEOUT: Duration = Duration::from_secs(10);
/// A partition without new records may have no leader. It must not hold up the others for long.
const IDLE_LOG_CHECK_TIMEOUT: Duration = Duration::from_millis(500);

/// One member of a consumer group. Several lanes run side by side, in one process or in many.
///
/// Two checks keep it from skipping a record:
///
/// - Each batch says at which offset it starts. If the offset in the database is lower, the batch is rolled
///   back and the lane seeks to the stored offset. That is how it catches up after a database was restored.
/// - After any interruption, it looks whether Kafka still has the last record that it applied. If not, it
///   reads the partition again from the start.
pub struct Lane {
    consumer: TopicConsumer,
    subscription: Box<dyn Subscription>,
    reader: Arc<dyn TopicReader>,
    clock: Arc<dyn Clock>,
    report: LaneReport,
    upstream: Option<Upstream>,
    assignment: Assignment,
    gathering: Gathering,
    /// This many of the next records are not gathered, because one of them was needed after it had been dropped.
    records_to_keep: usize,
    batch_size: BatchSize,
    offset_check: Timer,
    stall_check: Timer,
    /// After a failure, this is what the lane must achieve before it counts as working again.
    must_achieve: Achieved,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Achieved {
    Nothing,
    CheckedOffsets,
    MovedOffsets,
}

#[async_trait]
impl Worker for Lane {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        match self.subscription.poll(self.room_in_batch().min(MAX_DELIVERY)).await? {
            Polled::Assigned(offsets) => {
                self.assignment.assign(&offsets);
                self.seek(&offsets);
                self.recheck_upstream_offsets();
                self.offset_check = Timer::EXPIRED;
            }
            Polled::Revoked(partitions) => {
                self.assignment.revoke(&partitions);
                self.rewind(Offsets::new());
                self.must_achieve = Achieved::Nothing;
            }
            Polled::Delivered(delivery) => return self.handle(delivery).await,
        }
        Ok(Next::Undecided)
    }
}

impl Lane {
    pub fn new(
        consumer: TopicConsumer,
        subscription: Box<dyn Subscription>,
        reader: Arc<dyn TopicReader>,
        clock: Arc<dyn Clock>,
    ) -> Self {
        let upstream = consumer.follows.map(|name| Upstream {
            name,
            progress: consumer.progress.clone(),
            reader: reader.clone(),
            verified: BTreeSet::new(),
        });
        Self {
            report: LaneReport::new(consumer.name),
            batch_size: BatchSize::new(consumer.max_batch),
            upstream,
            consumer,
            subscription,
            reader,
            clock,
            assignment: Assignment::default(),
            gathering: Gathering::default(),
            records_to_keep: 0,
            offset_check: Timer::EXPIRED,
            stall_check: Timer::EXPIRED,
            must_achieve: Achieved::Nothing,
        }
    }

    fn room_in_batch(&self) -> usize {
        self.batch_size.limit() - self.gathering.events.record_count()
    }

    async fn handle(&mut self, mut delivery: Delivery) -> Result<Next, Fault> {
        self.assignment.note_delivery(&delivery);
        let delivered_until = delivery.reached.clone();
        let size = self.gathering.events.record_count() + delivery.records.len();
        let result = self.check_and_commit(&mut delivery).await;
        if result.is_err() {
            self.rewind(Offsets::new());
        }
        if delivery.was_interrupted {
            self.assignment.interrupt();
        }
        // What was not committed is dropped and fetched again. The next step polls as usual, so the member
        // stays in its group during a long outage, and no partition has to be paused.
        for (partition, &reached) in &delivered_until {
            if let Some(position) =
                self.assignment.position(partition).filter(|&position| position != reached)
            {
                self.subscription.seek(partition, position);
            }
        }

        let has_records = size > 0;
        if self.consumer.is_paced && matches!(result, Ok(Achieved::MovedOffsets)) {
            // Growing back step by step would take hundreds of small writes.
            self.batch_size = BatchSize::new(self.consumer.max_batch);
        } else if has_records {
            self.batch_size.adjust(size, &result);
        }
        let achieved = result.inspect_err(|_| {
            let attempted = if has_records { Achieved::MovedOffsets } else { Achieved::CheckedOffsets };
            self.must_achieve = self.must_achieve.max(attempted);
        })?;
        self.subscription.check_access().await?;
        self.rejoin_if_stalled().await?;
        if achieved < self.must_achieve {
            return Ok(Next::Undecided);
        }
        self.must_achieve = Achieved::Nothing;
        Ok(Next::Now)
    }

    async fn check_and_commit(&mut self, delivery: &mut Delivery) -> Result<Achieved, Fault> {
        let now = self.clock.now();
        let steps_back = self.assignment.steps_back(delivery);
        if !steps_back.is_empty() {
            self.rewind(steps_back);
            return Ok(Achieved::Nothing);
        }
        if !self.assignment.is_loaded() {
            self.assignment.load(&self.consumer.checkpoints().await?);
        }
        if self.start_over_in_changed_logs(delivery, now).await? {
            self.recheck_upstream_offsets();
            return Ok(Achieved::Nothing);
        }
        if let Some(upstream) = &mut self.upstream {
            upstream.hold_back(delivery, &self.assignment).await?;
            self.consumer.remove_dead_letters(&mut delivery.records).await?;
        }
        if self.gather(delivery, now) {
            return Ok(Achieved::Nothing);
        }
        self.commit(delivery, now).await
    }

    /// A log may have changed, and the upstream's offset may still belong to the old one.
    fn recheck_upstream_offsets(&mut self) {
        if let Some(upstream) = &mut self.upstream {
            upstream.verified.clear();
        }
    }

    /// Returns whether any log has changed.
    async fn start_over_in_changed_logs(
        &mut self,
        delivery: &Delivery,
        now: OffsetDateTime,
    ) -> Result<bool, Fault> {
        let required = self.assignment.required_checks(delivery, now);
        let mut changed = if required.is_empty() {
            let idle = BTreeMap::from_iter(self.assignment.take_idle_check(now));
            // If this fails, the log is still checked before its next record is applied.
            find_changed_logs(&*self.reader, idle, IDLE_LOG_CHECK_TIMEOUT).await.unwrap_or_default()
        } else {
            find_changed_logs(&*self.reader, required, LOG_CHECK_TIMEOUT).await?
        };
        if changed.is_empty() {
            return Ok(false);
        }
        // The record that is gone may be one that was only gathered. Then the next check looks for one that was applied.
        changed.retain(|partition, _| !self.gathering.covers(partition));
        self.rewind(Offsets::new());
        for (partition, range) in &changed {
            self.report.log_changed(partition);
            self.assignment.start_over(partition, range.start);
            self.subscription.seek(partition, 0);
        }
        Ok(true)
    }

    /// Keeps the delivery's events for a later commit, if more are waiting or expected, and nothing needs its records.
    fn gather(&mut self, delivery: &Delivery, now: OffsetDateTime) -> bool {
        let Delivery { records, has_backlog, .. } = delivery;
        let is_pacing = self.consumer.is_paced && !(records.is_empty() && self.gathering.events.is_empty());
        let wants_more = is_pacing || (*has_backlog && !records.is_empty());
        let has_room = records.len() < self.room_in_batch();
        if !wants_more || !has_room || self.records_to_keep > 0 || self.gathering.is_overdue(now) {
            return false;
        }
        let ranges = self.assignment.ranges(delivery, |_| None);
        let has_loss =
            |range: &OffsetRange| range.log_has_changed || self.lost_offsets(range, records).is_some();
        if ranges.iter().any(has_loss)
            || !self.consumer.handler.gather(self.consumer.name, &mut self.gathering.events, records)
        {
            return false;
        }
        self.gathering.extend(&ranges, now);
        ranges.iter().for_each(|range| self.assignment.advance(range, now));
        true
    }

    async fn commit(&mut self, delivery: &Delivery, now: OffsetDateTime) -> Result<Achieved, Fault> {
        let is_check_due = self.offset_check.has_expired(now);
        if is_check_due {
            self.offset_check = Timer::new(now, OFFSET_CHECK_INTERVAL);
        }
        // If retention has emptied a partition, no record will arrive to move us on.
        let idle_end = |partition: &_| is_check_due.then(|| self.subscription.low_watermark(partition));
        let mut delivered = self.assignment.ranges(delivery, idle_end);
        for range in &mut delivered {
            range.expired = self.lost_offsets(range, &delivery.records);
        }
        let mut ranges = self.gathering.ranges_with(&delivered);
        if ranges.is_empty() {
            return Ok(Achieved::Nothing);
        }

        let began = Instant::now();
        let gathered = std::mem::take(&mut self.gathering.events);
        let size = gathered.record_count() + delivery.records.len();
        let outcome =
            self.consumer.handler.handle(self.consumer.name, gathered, &delivery.records, &ranges).await?;
        let handled = match outcome {
            BatchOutcome::Handled(handled) => handled,
            BatchOutcome::Behind(stored) => {
                stored.iter().for_each(|(partition, &offset)| self.report.rewind(partition, offset));
                self.rewind(stored);
                return Ok(Achieved::CheckedOffsets);
            }
            BatchOutcome::NeedsRecords => {
                self.records_to_keep = size;
                self.rewind(Offsets::new());
                return Ok(Achieved::Nothing);
            }
        };
        self.records_to_keep = self.records_to_keep.saturating_sub(size);
        self.gathering = Gathering::default();
        self.assignment.note_commit(&ranges);
        ranges.retain(|range| range.from != range.next);
        self.subscription
            .acknowledge(&ranges.iter().map(|range| (range.partition.clone(), range.next)).collect());
        for range in delivered.iter().filter(|range| range.from != range.next) {
            if let Some(lost) = &range.expired {
                self.report.lost(&range.partition, lost.start, lost.end - lost.start);
            }
            self.assignment.advance(range, now);
        }
        self.report.batch(size, &delivery.records, &handled, began);
        Ok(if ranges.is_empty() { Achieved::CheckedOffsets } else { Achieved::MovedOffsets })
    }

    /// A Kafka client can stop fetching without any error. It never accepts a leader epoch below one that it
    /// has seen, and a topic that was created again has such epochs. So has a broker that was restored.
    async fn rejoin_if_stalled(&mut self) -> Result<(), Fault> {
        if !self.stall_check.has_expired(self.clock.now()) {
            return Ok(());
        }
        let mut on_kafka = PartitionRanges::new();
        if self.assignment.has_quiet_partition() {
            on_kafka = self.reader.survey(&self.consumer.topics).await.unwrap_or_default().ranges;
        }
        self.stall_check = Timer::new(self.clock.now(), STALL_CHECK_INTERVAL);
        if let Some(partition) = self.assignment.find_stalled(&on_kafka) {
            self.report.stalled(&partition);
            self.subscription.rejoin()?;
            self.assignment = Assignment::default();
            self.gathering = Gathering::default();
        }
        Ok(())
    }

    /// Goes back to these offsets, and to the start of all that was gathered.
    fn rewind(&mut self, mut offsets: Offsets) {
        for (partition, start) in self.gathering.abandon() {
            offsets.entry(partition).and_modify(|offset| *offset = start.min(*offset)).or_insert(start);
        }
        offsets.retain(|partition, _| self.assignment.position(partition).is_some());
        offsets.iter().for_each(|(partition, &offset)| self.assignment.rewind(partition, offset));
        self.seek(&offsets);
    }

    fn seek(&mut self, offsets: &Offsets) {
        offsets.iter().for_each(|(partition, &offset)| self.subscription.seek(partition, offset));
    }

    /// Kafka transactions leave gaps between offsets too, so only a gap below the partition's first
    /// offset means that records were lost.
    fn lost_offsets(
        &self,
        OffsetRange { partition, from, next, .. }: &OffsetRange,
        records: &[Record],
    ) -> Option<Range<i64>> {
        let first_record = records.iter().find(|record| record.partition == *partition);
        let resumed_at = first_record.map_or(*next, |record| record.offset);
        let first_unseen = self.assignment.seen_until(partition).max(*from);
        let has_joined_late = self.consumer.may_join_late && first_unseen == 0;
        if resumed_at <= first_unseen || has_joined_late {
            return None;
        }
        Some(first_unseen..resumed_at.min(self.subscription.low_watermark(partition)))
            .filter(|lost| !lost.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use mockall::Sequence;
    use mockall::predicate::eq;

    use super::*;
    use crate::consuming::handler::MockBatchHandler;
    use crate::consuming::history::MockTopicReader;
    use crate::consuming::ports::{MockConsumerProgress, MockSubscription};
    use crate::consuming::{Handled, Partition};

    fn partition() -> Partition {
        Partition { topic: "views".into(), index: 0 }
    }

    fn at(offset: i64) -> Offsets {
        Offsets::from([(partition(), offset)])
    }

    /// Mocks for a lane that is assigned offset 10, reads one record, and gets `outcome` for it.
    fn mocks(
        order: &mut Sequence,
        outcome: Result<BatchOutcome, Fault>,
    ) -> (MockSubscription, MockBatchHandler) {
        let record = Record {
            partition: partition(),
            offset: 10,
            timestamp: 0,
            key: None,
            value: None,
            headers: vec![],
        };
        let delivery = Delivery { records: vec![record], reached: at(11), ..Delivery::default() };
        let mut subscription = MockSubscription::new();
        subscription.expect_low_watermark().return_const(0);
        subscription.expect_check_access().returning(|| Ok(()));
        subscription.expect_poll().once().in_sequence(order).return_once(|_| Ok(Polled::Assigned(at(10))));
        subscription.expect_seek().with(eq(partition()), eq(10)).once().in_sequence(order).return_const(());
        subscription.expect_poll().once().in_sequence(order).return_once(|_| Ok(Polled::Delivered(delivery)));
        let mut handler = MockBatchHandler::new();
        handler
            .expect_handle()
            .withf(|_, _, _, ranges| matches!(ranges, [OffsetRange { from: 10, next: 11, .. }]))
            .once()
            .in_sequence(order)
            .return_once(|_, _, _, _| outcome);
        (subscription, handler)
    }

    async fn run(subscription: MockSubscription, handler: MockBatchHandler) -> Result<Next, Fault> {
        let mut progress = MockConsumerProgress::new();
        progress.expect_checkpoints().returning(|_| Ok(BTreeMap::new()));
        let consumer = TopicConsumer {
            progress: Arc::new(progress),
            name: "views",
            role: "views",
            topics: vec![],
            freshness: time::Duration::MINUTE,
            follows: None,
            may_join_late: false,
            max_batch: 100,
            is_paced: false,
            handler: Arc::new(handler),
        };
        let reader = Arc::new(MockTopicReader::new());
        let mut lane =
            Lane::new(consumer, Box::new(subscription), reader, Arc::new(OffsetDateTime::UNIX_EPOCH));
        lane.run_once().await?;
        lane.run_once().await
    }

    #[tokio::test]
    async fn offsets_move_after_the_commit() {
        let order = &mut Sequence::new();
        let (mut subscription, handler) = mocks(order, Ok(BatchOutcome::Handled(Handled::default())));
        subscription.expect_acknowledge().with(eq(at(11))).once().in_sequence(order).return_const(());
        assert!(run(subscription, handler).await.is_ok());
    }

    #[tokio::test]
    async fn a_failed_write_moves_no_offset_and_is_read_again() {
        let order = &mut Sequence::new();
        let (mut subscription, handler) = mocks(order, Err(Fault::unavailable("PostgreSQL", "gone")));
        subscription.expect_acknowledge().never();
        subscription.expect_seek().with(eq(partition()), eq(10)).once().in_sequence(order).return_const(());
        assert!(run(subscription, handler).await.is_err());
    }

    #[tokio::test]
    async fn a_database_that_is_behind_sends_the_lane_back_to_its_offset() {
        let order = &mut Sequence::new();
        let (mut subscription, handler) = mocks(order, Ok(BatchOutcome::Behind(at(4))));
        subscription.expect_acknowledge().never();
        subscription.expect_seek().with(eq(partition()), eq(4)).times(1..).return_const(());
        assert!(run(subscription, handler).await.is_ok());
    }
}
