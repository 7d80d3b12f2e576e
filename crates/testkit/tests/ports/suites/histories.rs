//! Generated histories of views, and what a store shows while it counts them.

use std::collections::BTreeMap;

use domain_views::{Counter, CounterReader, Limits, ObjectId, PageRequest, ReportedView, Totals, View};
use futures_util::future::{join, join_all};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use testkit::property;
use testkit::samples::{START, id};
use time::Duration;

use super::{Backend, CASES, Store, count};

/// A view as small numbers, so that a failing case is easy to read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    id: u128,
    object: u128,
    microseconds: i64,
    /// In seconds after [`START`].
    ended_at: i64,
}

/// Batches that are committed at the same time.
pub(super) type Round = Vec<Vec<Sample>>;
pub(super) type History = Vec<Round>;

/// What the store did in one round.
pub(super) struct Observed {
    /// The views of the round, with their repeats.
    pub(super) views: Vec<View>,
    /// How many of them the store reported as new.
    pub(super) new: usize,
    /// The counters as a reader saw them while the batches were being committed.
    pub(super) during: Vec<Counter>,
    pub(super) after: Vec<Counter>,
}

impl Sample {
    /// A view that the domain rejects never reaches the store.
    fn view(self) -> Option<View> {
        let report = ReportedView {
            id: id(self.id),
            object: id(self.object),
            duration: Duration::microseconds(self.microseconds),
            last_activity_at: START + Duration::seconds(self.ended_at),
        };
        View::admit(report, &Limits::default(), report.last_activity_at).ok()
    }
}

/// There are so few ids and objects that both repeat often.
fn batch() -> impl Strategy<Value = Vec<Sample>> {
    let ids = 1..60_u128;
    let objects = 1..5_u128;
    let sample = (ids, objects, 0..=86_400_000_000_i64, 0..1000_i64)
        .prop_map(|(id, object, microseconds, ended_at)| Sample { id, object, microseconds, ended_at });
    vec(sample, 1..8)
}

/// Batches overlap in time. A repeat equals its original, because either of them may commit first.
pub(super) fn concurrent() -> impl Strategy<Value = History> {
    vec(vec(batch(), 1..4), 1..5).prop_map(|mut history| {
        let mut originals = BTreeMap::new();
        for sample in history.iter_mut().flatten().flatten() {
            *sample = *originals.entry(sample.id).or_insert(*sample);
        }
        history
    })
}

/// Batches come one after another. A repeat may have another object, duration and time than its original.
pub(super) fn sequential() -> impl Strategy<Value = History> {
    vec(vec(batch(), 1), 1..6)
}

/// Counts each generated history in an empty store, and gives `test` what happened in each round.
#[track_caller]
pub(super) fn check(histories: impl Strategy<Value = History>, test: impl Fn(&[Observed]) -> TestCaseResult) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let backend = runtime.block_on(Backend::start());
    property::check(CASES, histories, |history| {
        runtime.block_on(backend.clear_counters());
        let rounds = history.iter().map(|round| runtime.block_on(observe(&backend.store, round)));
        test(&rounds.collect::<Vec<_>>())
    });
}

async fn observe(store: &Store, round: &Round) -> Observed {
    let batches: Vec<Vec<View>> =
        round.iter().map(|batch| batch.iter().copied().filter_map(Sample::view).collect()).collect();
    let commits = join_all(batches.iter().map(|batch| count(store, batch)));
    let (new, during) = join(commits, all_counters(store)).await;
    Observed { views: batches.concat(), new: new.iter().sum(), during, after: all_counters(store).await }
}

async fn all_counters(store: &Store) -> Vec<Counter> {
    let page = PageRequest { after: None, limit: 100, as_of: None };
    store.export(None, page).await.unwrap().page.items.iter().map(|exported| exported.counter).collect()
}

/// The totals of an object, which are zero if it has no counter.
pub(super) fn totals_of(counters: &[Counter], object: ObjectId) -> Totals {
    counters.iter().find(|counter| counter.object == object).map(|counter| counter.totals).unwrap_or_default()
}

/// The totals of each counter in one reading, with its totals in the next reading.
pub(super) fn changes(rounds: &[Observed]) -> Vec<(Totals, Totals)> {
    let readings: Vec<_> = rounds.iter().flat_map(|round| [&round.during, &round.after]).collect();
    let mut changes = Vec::new();
    for (earlier, later) in readings.iter().zip(&readings[1..]) {
        changes.extend(earlier.iter().map(|counter| (counter.totals, totals_of(later, counter.object))));
    }
    changes
}
