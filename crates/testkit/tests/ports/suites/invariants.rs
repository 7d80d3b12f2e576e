//! Every invariant of the counters and of the tracked views, as a property of a store.

use std::sync::mpsc;

use domain_views::invariants::counters::History;
use domain_views::invariants::tracking::{self, Call};
use domain_views::{CounterReader, PageRequest, RawViews, TrackedView, ViewId};
use futures_util::future::join_all;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;
use time::{Duration, OffsetDateTime};

use super::histories::{Request, Round, START, TrackingCall, admitted, rounds, tracking_calls};
use super::{Backend, CASES, Store, count};

/// Gives each generated history an empty store.
#[track_caller]
pub(crate) fn check<S: Strategy>(histories: S, test: impl AsyncFn(&Backend, S::Value) -> TestCaseResult) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let backend = runtime.block_on(Backend::start());
    property::check(CASES, histories, |history| {
        runtime.block_on(backend.clear());
        runtime.block_on(test(&backend, history))
    });
}

#[test]
fn the_counters_keep_every_invariant() {
    check(rounds(), async |backend, rounds| count_and_check(&backend.store, &rounds).await);
}

pub(crate) async fn count_and_check(store: &Store, rounds: &[Round]) -> TestCaseResult {
    let mut history = History::default();
    for round in rounds {
        let batches = Vec::from_iter(round.iter().map(|batch| admitted(batch)));
        let reported_as_new: usize =
            join_all(batches.iter().map(|batch| count(store, batch))).await.iter().sum();
        let export = store.export(None, PageRequest { after: None, limit: 100, as_of: None }).await?;
        let counters = export.page.map(|exported| exported.counter).items;
        prop_assert_eq!(history.check_step(&batches.concat(), counters)?, reported_as_new);
    }
    Ok(())
}

#[test]
fn the_tracked_views_keep_every_invariant() {
    check(tracking_calls(), async |backend, (mut views, calls)| {
        let store = &backend.store;
        for &view in &views {
            store.insert(view).await?;
        }
        let mut now = START;
        for call in calls {
            now += Duration::minutes(call.minutes);
            send(store, call, &views, now).await;
            for view in &mut views {
                let after = read(store, view.id).await;
                let session = backend.session_of(after).await;
                tracking::check_step(*view, call.call_for(*view), call.caller(), now, after, session)?;
                *view = after;
            }
        }
        Ok(())
    });
}

async fn send(store: &Store, call: TrackingCall, views: &[TrackedView], now: OffsetDateTime) {
    if let Request::EndIdleViews = call.request {
        let inactive = store.inactive(now).await.unwrap();
        store.end_all(&inactive, &|view| call.apply(view, now).unwrap()).await.unwrap();
    }
    for &view in views {
        match call.call_for(view) {
            // A refusal changes nothing.
            Call::Page => _ = store.update(view.id, Box::new(move |view| call.apply(view, now))).await,
            Call::CloseSession(session) => store.close_session(session, call.caller(), now).await.unwrap(),
            Call::Nothing => {}
        }
    }
}

async fn read(store: &Store, id: ViewId) -> TrackedView {
    let (sender, receiver) = mpsc::channel();
    let look = move |view| {
        sender.send(view).unwrap();
        Ok(view)
    };
    store.update(id, Box::new(look)).await.unwrap();
    receiver.recv().unwrap()
}
