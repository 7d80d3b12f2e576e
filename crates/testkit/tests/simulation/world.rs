//! Runs one schedule.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Waker};

use contracts::selections::Updated;
use contracts::{Contract, ViewEnded};
use domain_views::Limits;
use messaging::clock::Clock;
use messaging::consuming::{Offsets, Partition};
use testkit::memory::{FaultInjector, MemoryBroker, MemoryDatabase, State};
use testkit::samples::START;
use time::{Duration, OffsetDateTime};

use crate::actors::{Actor, Role, selection};
use crate::checker::Checker;
use crate::model;

const STEPS_WITH_FAULTS: usize = 1000;
const MAX_STEPS_TO_CATCH_UP: usize = 20_000;

/// The first [`WORKERS`] actors run for ever. Each of the others does one thing, and is then started again.
const ROLES: [Role; 12] = {
    use Role::*;
    [
        Views(0),
        Views(1),
        Actions(0),
        Actions(1),
        Popularity(0),
        Popularity(1),
        Relay,
        Relay,
        Closer,
        Browser,
        Browser,
        Eraser,
    ]
};
const WORKERS: usize = 9;
/// The eraser is held back for this many steps, so that there is something to erase.
const STEPS_BEFORE_ERASURE: usize = 300;

#[derive(Default)]
pub(crate) struct SimulatedClock {
    seconds: AtomicI64,
}

impl SimulatedClock {
    fn advance(&self, seconds: i64) {
        self.seconds.fetch_add(seconds, Relaxed);
    }
}

impl Clock for SimulatedClock {
    fn now(&self) -> OffsetDateTime {
        START + Duration::seconds(self.seconds.load(Relaxed))
    }
}

pub(crate) struct World {
    pub(crate) faults: FaultInjector,
    pub(crate) clock: Arc<SimulatedClock>,
    pub(crate) database: MemoryDatabase,
    pub(crate) broker: MemoryBroker,
    /// Whether an erasure has succeeded since the last restore.
    pub(crate) is_erased: Cell<bool>,
    pub(crate) restores: Cell<u32>,
    checker: RefCell<Checker>,
    /// A follower waits for its upstream with a timer. That timer moves only when we advance it.
    timers: tokio::runtime::Runtime,
}

/// Evidence that the schedules reach the hard cases.
#[derive(Default)]
pub(crate) struct Coverage {
    pub(crate) resends: usize,
    pub(crate) refusals_with_followers: usize,
}

pub(crate) fn run(seed: u64) -> Coverage {
    let faults = FaultInjector::with_faults(seed);
    let world = World {
        clock: Arc::default(),
        database: MemoryDatabase::new(faults.clone()),
        broker: MemoryBroker::new(&[ViewEnded::TOPIC, Updated::TOPIC], faults.clone()),
        faults,
        is_erased: Cell::default(),
        restores: Cell::default(),
        checker: RefCell::default(),
        timers: tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()
            .unwrap(),
    };
    let _timers = world.timers.enter();
    let with_restores = seed.is_multiple_of(2);
    let mut actors = ROLES.map(|role| world.start(role));
    world.run_with_faults(&mut actors, with_restores);
    world.catch_up(&mut actors[..WORKERS]);
    let resends = model::check(&world.database.state(), &world.broker.cluster(), with_restores);
    let refusals_with_followers = world.broker.cluster().refusals_with_followers;
    Coverage { resends, refusals_with_followers }
}

fn consumers_of(partition: &Partition) -> &'static [&'static str] {
    if *partition.topic == *ViewEnded::TOPIC { &["views", "popularity"] } else { &["actions"] }
}

impl World {
    fn advance_timers(&self) {
        self.timers.block_on(tokio::time::advance(std::time::Duration::from_millis(500)));
    }

    /// Returns whether the actor has finished.
    fn step(&self, actor: &mut Actor<'_>) -> bool {
        let has_finished = actor.task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready();
        let checked =
            self.checker.borrow_mut().check_step(&mut self.database.state(), actor.request, self.clock.now());
        checked.unwrap_or_else(|violation| panic!("{violation}"));
        has_finished
    }

    fn back_up(&self) -> (State, Checker) {
        (self.database.state().clone(), self.checker.borrow().clone())
    }

    fn restore(&self, (state, checker): (State, Checker)) {
        self.database.restore(state);
        self.checker.replace(checker);
        self.restores.update(|count| count + 1);
        self.is_erased.set(false);
    }

    fn run_with_faults<'a>(&'a self, actors: &mut [Actor<'a>], with_restores: bool) {
        let mut selections = [1, 2].map(selection);
        let mut backup = self.back_up();
        let mut highest_stored_offsets = Offsets::new();
        for number in 0..STEPS_WITH_FAULTS {
            let chosen = self.faults.pick(0..ROLES.len() - usize::from(number < STEPS_BEFORE_ERASURE));
            match self.faults.pick(0..200) {
                0..10 => self.produce_view(),
                10..16 | 52..58 => self.rename(&mut selections[chosen % 2]),
                16..22 => actors[chosen] = self.start(ROLES[chosen]),
                22..26 => self.rebalance(),
                26 => self.broker.cluster().committed.clear(),
                27..29 => backup = self.back_up(),
                29 if with_restores => self.restore(backup.clone()),
                30..36 => self.clock.advance(self.faults.pick(0..60) as i64),
                36..38 => self.broker.deliver_a_delayed_batch(),
                38..41 => self.database.state().make_retries_due(),
                41 => self.broker.cluster().too_large.clear(),
                42..52 => self.advance_timers(),
                _ if self.step(&mut actors[chosen]) => actors[chosen] = self.start(ROLES[chosen]),
                _ => {}
            }
            self.assert_offsets_follow_commits(&mut highest_stored_offsets);
        }
    }

    fn catch_up(&self, workers: &mut [Actor<'_>]) {
        self.faults.end_faults();
        self.broker.cluster().too_large.clear();
        self.clock.advance(Limits::default().max_idle.whole_seconds());
        let mut eraser = self.start(Role::Eraser);
        while !self.step(&mut eraser) {}
        for number in 0..MAX_STEPS_TO_CATCH_UP {
            self.step(&mut workers[number % WORKERS]);
            if number % (WORKERS * 4) == 0 {
                self.clock.advance(1);
                self.advance_timers();
                self.database.state().make_retries_due();
                if self.has_caught_up() {
                    return;
                }
            }
        }
        panic!("the workers did not catch up after the faults had ended");
    }

    fn rebalance(&self) {
        let mut cluster = self.broker.cluster();
        let index = self.faults.pick(0..cluster.records.len());
        let partition = cluster.records.keys().nth(index).unwrap().clone();
        let consumers = consumers_of(&partition);
        cluster
            .assignments
            .insert((consumers[self.faults.pick(0..consumers.len())], partition), self.faults.pick(0..2));
    }

    /// A group's offset on Kafka is never higher than one that the database has stored.
    fn assert_offsets_follow_commits(&self, highest_stored: &mut Offsets) {
        for ((_, partition), checkpoint) in &self.database.state().offsets {
            let highest = highest_stored.entry(partition.clone()).or_default();
            *highest = checkpoint.next_offset.max(*highest);
        }
        for (partition, offset) in self.broker.cluster().committed.values().flatten() {
            let was_stored = Some(offset) <= highest_stored.get(partition);
            assert!(was_stored, "{partition} moved to {offset} before its commit");
        }
    }

    fn has_caught_up(&self) -> bool {
        let state = self.database.state();
        let cluster = self.broker.cluster();
        let all_are_read = cluster.records.iter().all(|(partition, records)| {
            let stored = |&consumer| {
                state.offsets.get(&(consumer, partition.clone())).map_or(0, |stored| stored.next_offset)
            };
            consumers_of(partition).iter().all(|consumer| stored(consumer) == records.len() as i64)
        });
        let all_are_closed = state.raw_views.values().all(|view| view.closed_at.is_some());
        state.outbox.is_empty() && all_are_read && all_are_closed
    }
}
