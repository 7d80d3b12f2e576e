//! What a lane knows about its partitions. This is pure code: it makes no call and reads no clock.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use time::OffsetDateTime;

use crate::clock::Timer;
use crate::consuming::{Checkpoints, Delivery, Fingerprint, OffsetRange, Offsets, Partition, Record};

/// Records that follow the previous ones within this time, with no error in between, come from the same
/// log. After a failed fetch, a subscription pauses the partition for longer than this.
const UNINTERRUPTED_TIME: Duration = Duration::from_secs(1);
/// How often the log of a partition without new records is checked.
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Assignment {
    partitions: BTreeMap<Partition, PartitionState>,
}

struct PartitionState {
    /// The next offset to handle.
    position: i64,
    /// Whether the next two fields have been read from the database.
    is_loaded: bool,
    last_record: Option<Fingerprint>,
    /// Whether the database has yet to learn that the log has changed.
    log_has_changed: bool,
    /// The database has seen the records before this offset, so they are not lost if Kafka deletes them.
    seen_until: i64,
    /// While it runs, new records need no check of the log.
    uninterrupted: Timer,
    idle_check: Timer,
}

impl Assignment {
    pub(super) fn assign(&mut self, offsets: &Offsets) {
        for (partition, &position) in offsets {
            let state = PartitionState {
                position,
                is_loaded: false,
                last_record: None,
                log_has_changed: false,
                seen_until: 0,
                uninterrupted: Timer::EXPIRED,
                idle_check: Timer::EXPIRED,
            };
            self.partitions.insert(partition.clone(), state);
        }
    }

    pub(super) fn revoke(&mut self, revoked: &[Partition]) {
        self.partitions.retain(|partition, _| !revoked.contains(partition));
    }

    pub(super) fn position(&self, partition: &Partition) -> Option<i64> {
        self.partitions.get(partition).map(|state| state.position)
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = (&Partition, i64)> {
        self.partitions.iter().map(|(partition, state)| (partition, state.position))
    }

    /// The offsets between those that the database has seen and the range's first record, if there are any.
    pub(super) fn skipped(&self, range: &OffsetRange, records: &[Record]) -> Option<Range<i64>> {
        let first_record = records.iter().find(|record| record.partition == range.partition);
        let resumed_at = first_record.map_or(range.next, |record| record.offset);
        let first_unseen = self.partitions.get(&range.partition)?.seen_until.max(range.from);
        (first_unseen < resumed_at).then_some(first_unseen..resumed_at)
    }

    pub(super) fn is_loaded(&self) -> bool {
        self.partitions.values().all(|state| state.is_loaded)
    }

    pub(super) fn load(&mut self, checkpoints: &Checkpoints) {
        for (partition, state) in self.partitions.iter_mut().filter(|(_, state)| !state.is_loaded) {
            let checkpoint = checkpoints.get(partition).copied().unwrap_or_default();
            state.last_record = checkpoint.last_record;
            // An offset that was set back keeps its last record.
            let after_last_record = checkpoint.last_record.map_or(0, |record| record.offset + 1);
            state.seen_until = checkpoint.next_offset.max(after_last_record);
            state.is_loaded = true;
        }
    }

    /// Makes every partition have its log checked.
    pub(super) fn interrupt(&mut self) {
        for state in self.partitions.values_mut() {
            state.uninterrupted = Timer::EXPIRED;
            state.idle_check = Timer::EXPIRED;
        }
    }

    /// Forgets all that was known about the partition's old log. The new one begins at `first_offset`.
    pub(super) fn start_over(&mut self, partition: &Partition, first_offset: i64) {
        if let Some(state) = self.partitions.get_mut(partition) {
            state.position = 0;
            state.last_record = None;
            state.log_has_changed = true;
            state.seen_until = first_offset;
        }
    }

    /// The offsets at which the delivery has stepped back by itself, as the Kafka client does when a log
    /// has become shorter. None is above the partition's position.
    pub(super) fn steps_back(&self, delivery: &Delivery) -> Offsets {
        let mut steps_back = Offsets::new();
        let mut next_offsets = BTreeMap::new();
        for run in delivery.records.chunk_by(|a, b| a.partition == b.partition && a.offset < b.offset) {
            let partition = &run[0].partition;
            let Some(position) = self.position(partition) else { continue };
            let expected = next_offsets.insert(partition, run[run.len() - 1].offset + 1).unwrap_or(position);
            if run[0].offset < expected {
                steps_back.entry(partition.clone()).or_insert(run[0].offset.min(position));
            }
        }
        steps_back
    }

    /// The fingerprints that must be found on Kafka before the delivery may be applied.
    pub(super) fn required_checks(
        &self,
        delivery: &Delivery,
        now: OffsetDateTime,
    ) -> BTreeMap<Partition, Fingerprint> {
        let mut checks = BTreeMap::new();
        for (partition, state) in &self.partitions {
            let has_moved = delivery.reached.get(partition).is_some_and(|&next| next != state.position);
            if has_moved && state.uninterrupted.has_expired(now) {
                checks.extend(state.last_record.map(|fingerprint| (partition.clone(), fingerprint)));
            }
        }
        checks
    }

    /// A new log may have exactly as many records as the old one, and then nothing arrives from it.
    pub(super) fn take_idle_check(&mut self, now: OffsetDateTime) -> Option<(Partition, Fingerprint)> {
        let is_due =
            |state: &PartitionState| state.last_record.is_some() && state.idle_check.has_expired(now);
        let (partition, state) = self.partitions.iter_mut().find(|(_, state)| is_due(state))?;
        state.idle_check = Timer::new(now, IDLE_CHECK_INTERVAL);
        Some((partition.clone(), state.last_record?))
    }

    /// A range for each partition that has moved. `idle_end` may give the others one too.
    pub(super) fn ranges(
        &self,
        delivery: &Delivery,
        idle_end: impl Fn(&Partition) -> Option<i64>,
    ) -> Vec<OffsetRange> {
        let mut ranges = Vec::new();
        for (partition, state) in &self.partitions {
            let from = state.position;
            let moved_to = delivery.reached.get(partition).copied().filter(|&next| next != from);
            let Some(next) = moved_to.or_else(|| Some(from.max(idle_end(partition)?))) else { continue };
            let last_delivered = delivery.records.iter().rfind(|record| record.partition == *partition);
            let last_record = last_delivered.map(Fingerprint::of).or(state.last_record);
            ranges.push(OffsetRange {
                partition: partition.clone(),
                from,
                next,
                last_record,
                log_has_changed: state.log_has_changed,
                expired: None,
            });
        }
        ranges
    }

    pub(super) fn note_commit(&mut self, ranges: &[OffsetRange]) {
        for range in ranges {
            self.partitions.entry(range.partition.clone()).and_modify(|state| state.log_has_changed = false);
        }
    }

    /// `polled_at` is when the range's records were delivered.
    pub(super) fn advance(&mut self, range: &OffsetRange, polled_at: OffsetDateTime) {
        let Some(state) = self.partitions.get_mut(&range.partition) else { return };
        state.position = range.next;
        state.last_record = range.last_record;
        state.uninterrupted = Timer::new(polled_at, UNINTERRUPTED_TIME);
        state.idle_check = Timer::new(polled_at, IDLE_CHECK_INTERVAL);
    }
}
