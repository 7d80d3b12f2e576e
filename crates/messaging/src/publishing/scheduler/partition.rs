//! What the scheduler knows about one partition.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use indexmap::IndexSet;
use time::OffsetDateTime;

use super::{Age, Batch, Destination};
use crate::clock::Timer;
use crate::publishing::{Completion, OutboxPage, OutboxRow, Queue, RefusedRow, RowState, SendError};

const MAX_BATCH_ROWS: usize = 1500;
const MAX_BATCH_QUEUES: usize = 500;
/// The limit for each [`Age`].
const MAX_WAITING_QUEUES: usize = 2000;

/// How long a row waits after Kafka has refused it.
const RETRY_DELAY: Backoff = Backoff { min: Duration::from_millis(250), max: Duration::from_secs(15) };
/// How long a partition waits after a failure that no record has caused.
const PROBE_DELAY: Backoff = Backoff { min: Duration::from_millis(50), max: Duration::from_secs(1) };

pub(super) struct PartitionState {
    new_queues: IndexSet<Queue>,
    backlog_queues: IndexSet<Queue>,
    /// Which of the two lists is being served, or is next.
    turn: Age,
    is_in_cycle: bool,
    /// It halves when Kafka refuses a batch, until the record that causes this is alone.
    max_rows: usize,
    /// The number of batches in a row that have failed through no fault of their records.
    failures: u32,
    pause: Timer,
}

impl PartitionState {
    pub(super) fn new() -> Self {
        Self {
            new_queues: IndexSet::new(),
            backlog_queues: IndexSet::new(),
            turn: Age::New,
            is_in_cycle: false,
            max_rows: MAX_BATCH_ROWS,
            failures: 0,
            pause: Timer::EXPIRED,
        }
    }

    pub(super) fn offer(&mut self, queue: Queue, age: Age) -> bool {
        let waiting = self.waiting(age);
        waiting.len() < MAX_WAITING_QUEUES && waiting.insert(queue)
    }

    pub(super) fn has_work(&self) -> bool {
        self.is_in_cycle || !self.new_queues.is_empty() || !self.backlog_queues.is_empty()
    }

    pub(super) fn is_ready(&self, now: OffsetDateTime) -> bool {
        !self.is_in_cycle && self.has_work() && self.pause.has_expired(now)
    }

    pub(super) fn max_rows(&self) -> usize {
        self.max_rows
    }

    /// Returns the queues to read.
    pub(super) fn start_cycle(&mut self) -> Vec<Queue> {
        self.is_in_cycle = true;
        if self.waiting(self.turn).is_empty() {
            self.pass_turn();
        }
        self.waiting(self.turn).iter().take(MAX_BATCH_QUEUES).cloned().collect()
    }

    /// Makes a batch from the start of the page, and takes the queues that it has used off their list.
    pub(super) fn make_batch(&mut self, destination: Destination, page: OutboxPage) -> Option<Batch> {
        let mut batch = Batch {
            destination,
            rows: Vec::new(),
            is_probe: self.failures > 0,
            queues: Vec::new(),
            unfinished_queues: Vec::new(),
        };
        let queues_in_page = page.rows_by_queue.len();
        let waiting = self.waiting(self.turn);
        let mut used = 0;
        for (queue, rows) in waiting.iter().zip(page.rows_by_queue) {
            let sendable = count_sendable(&rows);
            // A retry is likely to be refused again, so it does not travel with other rows.
            if sendable > 0 && batch.rows.first().is_some_and(|first| first.state != rows[0].state) {
                break;
            }
            used += 1;
            if sendable > 0 {
                batch.queues.push(queue.clone());
                if sendable < rows.len() || (page.is_full && used == queues_in_page) {
                    batch.unfinished_queues.push(queue.clone());
                }
                batch.rows.extend(rows.into_iter().take(sendable));
            }
        }
        waiting.drain(..used);

        if batch.rows.is_empty() {
            self.end_cycle();
            return None;
        }
        Some(batch)
    }

    pub(super) fn answered(
        &mut self,
        batch: Batch,
        answer: Result<(), SendError>,
        now: OffsetDateTime,
    ) -> Option<Completion> {
        match answer {
            Ok(()) if batch.destination.partition.is_none() => {
                // The topic is known now, so its queues will be offered again with their partitions.
                *self = Self::new();
                None
            }
            Ok(()) => {
                let delivered = batch.rows.iter().map(|row| row.id).collect();
                self.max_rows = MAX_BATCH_ROWS.min(self.max_rows * 2);
                self.go_on(batch);
                Some(Completion { delivered, refusals: Vec::new() })
            }
            Err(SendError::TooLarge(reason) | SendError::InvalidRecord(reason)) if batch.rows.len() == 1 => {
                let completion = refuse(&batch.rows[0], reason);
                self.go_on(batch);
                Some(completion)
            }
            Err(SendError::TooLarge(_) | SendError::InvalidRecord(_)) => {
                self.max_rows = batch.rows.len() / 2;
                self.put_back(batch);
                // The turn does not pass, so that the halving goes on with the same rows.
                self.is_in_cycle = false;
                None
            }
            Err(SendError::TopicRefused(reason)) => {
                let completion = refuse(&batch.rows[0], reason);
                self.back_off(now);
                self.put_back(batch);
                Some(completion)
            }
            Err(SendError::Unavailable(_)) => {
                self.back_off(now);
                self.put_back(batch);
                self.end_cycle();
                None
            }
        }
    }

    pub(super) fn end_cycle(&mut self) {
        self.is_in_cycle = false;
        self.pass_turn();
    }

    /// The partition has answered. A queue that has more rows goes behind all the others.
    fn go_on(&mut self, batch: Batch) {
        self.failures = 0;
        self.backlog_queues.extend(batch.unfinished_queues);
    }

    fn put_back(&mut self, batch: Batch) {
        let waiting = self.waiting(self.turn);
        *waiting = batch.queues.into_iter().chain(waiting.drain(..)).collect();
    }

    /// Until the partition answers again, it gets one row at a time.
    fn back_off(&mut self, now: OffsetDateTime) {
        self.pause = Timer::new(now, PROBE_DELAY.after(self.failures));
        self.failures = self.failures.saturating_add(1);
        self.max_rows = 1;
    }

    fn pass_turn(&mut self) {
        self.turn = if self.turn == Age::New { Age::Backlog } else { Age::New };
    }

    fn waiting(&mut self, age: Age) -> &mut IndexSet<Queue> {
        match age {
            Age::New => &mut self.new_queues,
            Age::Backlog => &mut self.backlog_queues,
        }
    }
}

/// How many of the first rows of a queue may be sent now.
fn count_sendable(rows: &[OutboxRow]) -> usize {
    match rows.first().map(|row| row.state) {
        None | Some(RowState::RetryLater) => 0,
        Some(RowState::RetryNow) => 1,
        Some(RowState::NeverRefused) => {
            rows.iter().take_while(|row| row.state == RowState::NeverRefused).count()
        }
    }
}

fn refuse(row: &OutboxRow, reason: String) -> Completion {
    let refusal = RefusedRow { id: row.id, reason, retry_in: RETRY_DELAY.after(row.attempts) };
    Completion { delivered: Vec::new(), refusals: vec![refusal] }
}

struct Backoff {
    min: Duration,
    max: Duration,
}

impl Backoff {
    fn after(&self, earlier_failures: u32) -> Duration {
        let builder = ExponentialBuilder::new().with_min_delay(self.min).with_max_delay(self.max);
        builder.with_max_times(8).build().nth(earlier_failures as usize).unwrap_or(self.max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_retry_delay_doubles_up_to_its_limit() {
        let delays = [0, 1, 5, 6, u32::MAX].map(|attempts| RETRY_DELAY.after(attempts).as_millis());
        assert_eq!(delays, [250, 500, 8000, 15_000, 15_000]);
    }
}
