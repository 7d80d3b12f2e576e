//! The loop of a consumer. No other code moves offsets.

mod assignment;
mod gathering;
mod member;
mod report;
mod stall;
#[cfg(test)]
mod tests;
mod upstream;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use kernel::Fault;
use time::OffsetDateTime;

use self::assignment::Assignment;
use self::gathering::Gathering;
use self::member::Member;
use self::report::LaneReport;
use self::stall::StallWatch;
use self::upstream::Upstream;
use super::{
    BatchOutcome, Delivery, OffsetRange, Offsets, PartitionRanges, Polled, RecordSource, Subscription,
    TopicConsumer, TopicReader, find_changed_logs,
};
use crate::batch_size::BatchSize;
use crate::clock::{Clock, Timer};
use crate::worker::{Next, Worker};

/// The most records that a lane holds in memory.
const MAX_DELIVERY: usize = 2000;
/// How often the offsets of partitions without new records are compared with the database.
const OFFSET_CHECK_INTERVAL: Duration = Duration::from_secs(2);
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
    member: Member,
    reader: Arc<dyn TopicReader>,
    clock: Arc<dyn Clock>,
    report: LaneReport,
    upstream: Option<Upstream>,
    gathering: Gathering,
    batch_size: BatchSize,
    offset_check: Timer,
    stalls: StallWatch,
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
        match self.member.subscription.poll(self.room_in_batch().min(MAX_DELIVERY)).await? {
            Polled::Assigned(offsets) => {
                self.member.start_at(&offsets);
                offsets.keys().for_each(|partition| self.stalls.note_activity(partition));
                self.recheck_upstream_offsets();
                self.offset_check = Timer::EXPIRED;
            }
            Polled::Revoked(partitions) => {
                self.member.assignment.revoke(&partitions);
                self.abandon_batch();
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
            member: Member {
                subscription,
                assignment: Assignment::default(),
                may_join_late: consumer.may_join_late,
            },
            consumer,
            reader,
            clock,
            gathering: Gathering::default(),
            offset_check: Timer::EXPIRED,
            stalls: StallWatch::new(),
            must_achieve: Achieved::Nothing,
        }
    }

    fn room_in_batch(&self) -> usize {
        self.batch_size.limit() - self.gathering.record_count
    }

    async fn handle(&mut self, mut delivery: Delivery) -> Result<Next, Fault> {
        self.stalls.note_delivery(&delivery, &self.member.assignment);
        let delivered_until = delivery.reached.clone();
        let size = self.gathering.record_count + delivery.records.len();
        let result = self.check_and_commit(&mut delivery).await;
        if result.is_err() {
            self.abandon_batch();
        }
        if delivery.was_interrupted {
            self.member.assignment.interrupt();
        }
        self.member.fetch_the_rest_again(&delivered_until);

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
        self.member.subscription.check_access().await?;
        self.rejoin_if_stalled().await?;
        if achieved < self.must_achieve {
            return Ok(Next::Undecided);
        }
        self.must_achieve = Achieved::Nothing;
        Ok(Next::Now)
    }

    async fn check_and_commit(&mut self, delivery: &mut Delivery) -> Result<Achieved, Fault> {
        let now = self.clock.now();
        let steps_back = self.member.assignment.steps_back(delivery);
        if !steps_back.is_empty() {
            self.rewind(steps_back);
            return Ok(Achieved::Nothing);
        }
        if !self.member.assignment.is_loaded() {
            self.member.assignment.load(&self.consumer.checkpoints().await?);
        }
        if self.start_over_in_changed_logs(delivery, now).await? {
            self.recheck_upstream_offsets();
            return Ok(Achieved::Nothing);
        }
        if let Some(upstream) = &mut self.upstream {
            upstream.hold_back(delivery, &self.member.assignment).await?;
            self.consumer.remove_dead_letters(&mut delivery.records).await?;
        }
        self.gather_or_commit(delivery, now).await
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
        let required = self.member.assignment.required_checks(delivery, now);
        let mut changed = if required.is_empty() {
            let idle = BTreeMap::from_iter(self.member.assignment.take_idle_check(now));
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
        self.abandon_batch();
        for (partition, range) in &changed {
            self.report.log_changed(partition);
            self.member.start_over(partition, range.start);
        }
        Ok(true)
    }

    /// Keeps the delivery's events for a later commit if more are waiting or expected, and nothing must be stored at once.
    async fn gather_or_commit(
        &mut self,
        delivery: &Delivery,
        now: OffsetDateTime,
    ) -> Result<Achieved, Fault> {
        let Delivery { records, has_backlog, .. } = delivery;
        self.gathering.add(&self.consumer, records);
        let is_pacing = self.consumer.is_paced && self.gathering.record_count > 0;
        let wants_more = is_pacing || (*has_backlog && !records.is_empty());
        if wants_more
            && self.room_in_batch() > 0
            && !self.gathering.has_letters()
            && !self.gathering.is_overdue(now)
        {
            let ranges = self.member.ranges(delivery, false);
            if ranges.iter().all(|range| !range.log_has_changed && range.expired.is_none()) {
                self.gathering.extend(&ranges, now);
                ranges.iter().for_each(|range| self.member.assignment.advance(range, now));
                return Ok(Achieved::Nothing);
            }
        }
        self.commit(delivery, now).await
    }

    async fn commit(&mut self, delivery: &Delivery, now: OffsetDateTime) -> Result<Achieved, Fault> {
        let is_check_due = self.offset_check.has_expired(now);
        if is_check_due {
            self.offset_check = Timer::new(now, OFFSET_CHECK_INTERVAL);
        }
        let delivered = self.member.ranges(delivery, is_check_due);
        let ranges = self.gathering.ranges_with(&delivered);
        let Some(batch) = self.gathering.batch.take().filter(|_| !ranges.is_empty()) else {
            self.gathering = Gathering::default();
            return Ok(Achieved::Nothing);
        };

        let began = Instant::now();
        let handled = match batch.commit(&ranges, RecordSource::Kafka(&*self.reader)).await? {
            BatchOutcome::Handled(handled) => handled,
            BatchOutcome::Behind(stored) => {
                stored.iter().for_each(|(partition, &offset)| self.report.rewind(partition, offset));
                self.rewind(stored);
                return Ok(Achieved::CheckedOffsets);
            }
        };
        let size = std::mem::take(&mut self.gathering).record_count;
        self.member.assignment.note_commit(&ranges);
        let has_moved = |range: &&OffsetRange| range.from != range.next;
        let moved = Offsets::from_iter(
            ranges.iter().filter(has_moved).map(|range| (range.partition.clone(), range.next)),
        );
        self.member.subscription.acknowledge(&moved);
        for range in delivered.iter().filter(has_moved) {
            if let Some(lost) = &range.expired {
                self.report.lost(&range.partition, lost.start, lost.end - lost.start);
            }
            self.member.assignment.advance(range, now);
        }
        self.report.batch(size, &delivery.records, &handled, began);
        Ok(if moved.is_empty() { Achieved::CheckedOffsets } else { Achieved::MovedOffsets })
    }

    async fn rejoin_if_stalled(&mut self) -> Result<(), Fault> {
        if !self.stalls.is_due(self.clock.now()) {
            return Ok(());
        }
        let mut on_kafka = PartitionRanges::new();
        if self.stalls.has_quiet_partition() {
            on_kafka = self.reader.survey(&self.consumer.topics).await.unwrap_or_default().ranges;
        }
        if let Some(partition) = self.stalls.look(&self.member.assignment, &on_kafka, self.clock.now()) {
            self.report.stalled(&partition);
            self.member.subscription.rejoin()?;
            self.member.assignment = Assignment::default();
            self.gathering = Gathering::default();
        }
        Ok(())
    }

    /// Gives up what was gathered, so that its records are read again.
    fn abandon_batch(&mut self) {
        self.member.rewind(self.gathering.abandon());
    }

    /// Abandons the batch too. Each partition goes back to the lower of the two offsets.
    fn rewind(&mut self, mut offsets: Offsets) {
        for (partition, start) in self.gathering.abandon() {
            offsets.entry(partition).and_modify(|offset| *offset = start.min(*offset)).or_insert(start);
        }
        self.member.rewind(offsets);
    }
}
