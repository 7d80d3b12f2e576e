//! Runs the scheduler against a model of the outbox and of Kafka.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;

use super::*;
use crate::publishing::{DeliveryMode, OutgoingRecord, RowState};

const KEYS: i64 = 6;
const PARTITIONS: i64 = 3;

fn queue(key: i64) -> Queue {
    Queue { id: key, topic: "topic".into(), key: key.to_be_bytes().into() }
}

fn partition(key: i64) -> i32 {
    (key % PARTITIONS) as i32
}

#[derive(Default)]
struct World {
    scheduler: Scheduler,
    /// The rows of each key.
    outbox: BTreeMap<i64, Vec<OutboxRow>>,
    appended: i64,
    too_large: BTreeSet<i64>,
    /// A batch for such a partition never gets an answer.
    silent_partitions: BTreeSet<i32>,
    in_flight: Vec<Batch>,
    /// The ids in each batch that Kafka has acknowledged.
    acknowledged: Vec<Vec<i64>>,
    elapsed: Duration,
}

impl World {
    fn append(&mut self, key: i64) -> i64 {
        self.appended += 1;
        let record = OutgoingRecord {
            topic: queue(key).topic,
            key: Some(key.to_be_bytes().into()),
            value: None,
            headers: Vec::new(),
            created_at: self.now(),
        };
        let state = RowState::NeverRefused;
        let row = OutboxRow { id: self.appended, record, mode: DeliveryMode::Ordered, state, attempts: 0 };
        self.outbox.entry(key).or_default().push(row);
        self.appended
    }

    fn now(&self) -> OffsetDateTime {
        OffsetDateTime::UNIX_EPOCH + self.elapsed
    }

    fn offer(&mut self, key: i64, age: Age) {
        self.scheduler.offer(queue(key), Some(partition(key)), age);
    }

    fn sweep(&mut self) {
        for key in Vec::from_iter(self.outbox.keys().copied()) {
            self.offer(key, Age::Backlog);
        }
    }

    /// Reads one page of at most `max_rows` rows. It returns false if no partition is ready.
    fn read(&mut self, max_rows: usize) -> bool {
        let Some(request) = self.scheduler.next_read(self.now()) else { return false };
        let mut room = request.limit.rows.min(max_rows);
        let mut page = OutboxPage::default();
        for queue in &request.queues {
            let rows: Vec<_> = self.outbox.get(&queue.id).into_iter().flatten().take(room).cloned().collect();
            room -= rows.len();
            page.rows_by_queue.push(rows);
            if room == 0 {
                page.is_full = true;
                break;
            }
        }
        if let Some(batch) = self.scheduler.page_read(request.destination, page) {
            self.assert_keeps_the_order(&batch);
            self.in_flight.push(batch);
        }
        true
    }

    fn assert_keeps_the_order(&self, batch: &Batch) {
        assert!(self.in_flight.iter().all(|other| other.destination != batch.destination));
        for (&key, rows) in &self.outbox {
            let is_of_key = |row: &&OutboxRow| row.record.key.as_deref() == Some(&*queue(key).key);
            let sent: Vec<_> = batch.rows.iter().filter(is_of_key).map(|row| row.id).collect();
            let first: Vec<_> = rows.iter().take(sent.len()).map(|row| row.id).collect();
            assert_eq!(sent, first, "the batch does not start with the first rows of key {key}");
            assert!(sent.is_empty() || batch.destination.partition == Some(partition(key)));
        }
        assert!(batch.rows.iter().all(|row| row.state != RowState::RetryLater));
    }

    /// Kafka answers one batch, with `failure` if that is given. It returns false if none can be answered.
    fn answer(&mut self, failure: Option<SendError>) -> bool {
        let can_answer =
            |batch: &Batch| !self.silent_partitions.contains(&batch.destination.partition.unwrap());
        let Some(index) = self.in_flight.iter().position(can_answer) else { return false };
        let batch = self.in_flight.remove(index);
        let destination = batch.destination.clone();
        let is_too_large = batch.rows.iter().any(|row| self.too_large.contains(&row.id));
        let error = failure.or(is_too_large.then(|| SendError::TooLarge(String::new())));
        if error.is_none() {
            self.acknowledged.push(batch.rows.iter().map(|row| row.id).collect());
        }
        if let Some(completion) = self.scheduler.answered(batch, error.map_or(Ok(()), Err), self.now()) {
            self.complete(&completion);
            self.scheduler.completed(&destination);
        }
        true
    }

    fn complete(&mut self, completion: &Completion) {
        assert!(completion.delivered.iter().all(|id| self.acknowledged.concat().contains(id)));
        for rows in self.outbox.values_mut() {
            rows.retain(|row| !completion.delivered.contains(&row.id));
            for (position, row) in rows.iter_mut().enumerate() {
                if completion.refusals.iter().any(|refusal| refusal.id == row.id) {
                    assert_eq!(position, 0, "a refused row must be the first of its key");
                    row.state = RowState::RetryLater;
                }
            }
        }
    }

    fn let_delays_pass(&mut self) {
        self.elapsed += Duration::from_secs(15);
        for row in self.outbox.values_mut().flatten().filter(|row| row.state == RowState::RetryLater) {
            row.state = RowState::RetryNow;
        }
    }

    fn run_until_idle(&mut self, max_rows: usize) {
        for _ in 0..10_000 {
            if !self.read(max_rows) && !self.answer(None) {
                return;
            }
        }
        panic!("the scheduler never became idle");
    }

    fn waiting_ids(&self, key: i64) -> Vec<i64> {
        self.outbox.get(&key).into_iter().flatten().map(|row| row.id).collect()
    }
}

#[derive(Clone, Debug)]
enum Step {
    Append { key: i64 },
    Sweep,
    Read { max_rows: usize },
    Answer(Option<SendError>),
    LetDelaysPass,
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => (0..KEYS).prop_map(|key| Step::Append { key }),
        1 => Just(Step::Sweep),
        4 => (1..10_usize).prop_map(|max_rows| Step::Read { max_rows }),
        3 => Just(Step::Answer(None)),
        1 => Just(Step::Answer(Some(SendError::Unavailable(String::new())))),
        1 => Just(Step::Answer(Some(SendError::TopicRefused(String::new())))),
        1 => Just(Step::LetDelaysPass),
    ]
}

proptest! {
    #![proptest_config(property::seeded())]

    /// `World` checks the order of each batch on the way.
    #[test]
    fn only_the_rows_behind_a_refused_row_or_on_a_silent_partition_stay(
        steps in vec(step(), 0..120),
        too_large in btree_set(1..60_i64, 0..4),
        silent_partitions in btree_set(0..PARTITIONS as i32, 0..2),
    ) {
        let mut world = World { too_large, silent_partitions, ..World::default() };
        let mut appended = BTreeMap::<i64, Vec<i64>>::new();
        for step in steps {
            match step {
                Step::Append { key } => {
                    appended.entry(key).or_default().push(world.append(key));
                    world.offer(key, Age::New);
                }
                Step::Sweep => world.sweep(),
                Step::Read { max_rows } => _ = world.read(max_rows),
                Step::Answer(failure) => _ = world.answer(failure),
                Step::LetDelaysPass => world.let_delays_pass(),
            }
        }
        for _ in 0..2 {
            world.let_delays_pass();
            world.sweep();
            world.run_until_idle(5);
        }

        for (key, ids) in appended {
            let is_silent = world.silent_partitions.contains(&partition(key));
            let can_leave = |id: &i64| !is_silent && !world.too_large.contains(id);
            let expected: Vec<_> = ids.into_iter().skip_while(can_leave).collect();
            prop_assert_eq!(world.waiting_ids(key), expected);
        }
    }

    #[test]
    fn a_new_row_waits_for_at_most_one_batch_of_a_backlog_on_its_partition(
        backlog in vec(1..30_i64, 50..300),
        batches_before in 0..10,
    ) {
        let mut world = World::default();
        for number in backlog {
            world.append(number * PARTITIONS);
        }
        world.sweep();
        for _ in 0..batches_before {
            world.read(5);
            world.answer(None);
        }
        world.acknowledged.clear();
        world.read(5);

        let new_row = world.append(0);
        // A sweep may come first. That must not cost the row its place.
        world.sweep();
        world.offer(0, Age::New);
        world.run_until_idle(5);
        prop_assert!(world.acknowledged.iter().take(2).flatten().any(|&id| id == new_row));
    }
}

#[test]
fn one_key_travels_in_large_batches_and_a_refused_row_is_found_by_halving() {
    let mut world = World { too_large: [700].into(), ..World::default() };
    for _ in 0..1000 {
        world.append(0);
    }
    world.sweep();
    world.run_until_idle(usize::MAX);
    assert_eq!(world.waiting_ids(0), Vec::from_iter(700..=1000));
    assert_eq!(world.acknowledged[0], Vec::from_iter(1..=500));
    assert!(world.acknowledged.len() <= 10);
}
