//! A recount, with live views that arrive at the worst moments.

use adapter_postgres::Database;
use domain_views::{
    Correction, LedgerChanges, RecountError, RecountKind, RecountRun, RecountStore, StagedView, Totals, View,
    ViewSource,
};
use futures_util::TryStreamExt;
use testkit::samples::{object, totals, view};

use crate::postgres_ports::suites::{count, new_store, stored};

/// A rebuild that has taken its snapshot.
pub(super) async fn begin_rebuild(
    store: &Database,
    topic: &[View],
    file: &[View],
) -> (Box<dyn RecountRun>, LedgerChanges, Vec<Correction>) {
    let mut rebuild = store.begin_recount(RecountKind::Rebuild).await.unwrap();
    for (source, views) in [(ViewSource::File, file), (ViewSource::Topic, topic)] {
        let staged = views.iter().map(|&view| StagedView { view, source, sent_order: 0, is_unread: false });
        rebuild.stage(&Vec::from_iter(staged)).await.unwrap();
    }
    let (comparison, corrections) = rebuild.compare(true).await.unwrap();
    let corrections = corrections.try_concat().await.unwrap();
    (rebuild, comparison.ledger, corrections)
}

pub(super) async fn commit_and_audit(store: &Database, rebuild: Box<dyn RecountRun>) {
    rebuild.write().await.unwrap().commit().await.unwrap();
    let mut audit = store.begin_recount(RecountKind::Audit).await.unwrap();
    let (_, corrections) = audit.compare(false).await.unwrap();
    assert_eq!(corrections.try_concat().await.unwrap(), []);
}

#[tokio::test]
async fn the_topic_wins_over_the_ledger_and_the_file_only_adds() {
    let store = &new_store().await;
    let only_in_the_ledger = view(1, 1, 1, 0);
    let wrong_in_the_ledger = view(2, 2, 500, 0);
    let second_of_two_events = view(3, 1, 4, 0);
    count(store, &[only_in_the_ledger, wrong_in_the_ledger, second_of_two_events, view(4, 1, 8, 0)]).await;
    let topic =
        [view(2, 1, 2, 0), view(3, 1, 500, 0), second_of_two_events, view(5, 1, 16, 0), view(5, 1, 500, 0)];
    let file = [view(4, 1, 8, 3600), view(5, 1, 500, 0), view(6, 1, 32, 7), view(6, 1, 32, 7)];

    let (rebuild, ledger_changes, corrections) = begin_rebuild(store, &topic, &file).await;
    let expected = LedgerChanges {
        added_from_topic: 1,
        added_from_file: 1,
        corrected: 1,
        conflicts_with_topic: 0,
        only_in_ledger: 1,
        conflicts_with_file: 2,
    };
    assert_eq!(ledger_changes, expected);
    let emptied = Correction { object: object(2), stored: totals(1, 500, 0), recounted: Totals::default() };
    assert_eq!(corrections[1..], [emptied]);
    commit_and_audit(store, rebuild).await;
    assert_eq!(stored(store, 1).await, totals(6, 63, 7));
    assert_eq!(stored(store, 2).await, Totals::default());
}

#[tokio::test]
async fn a_row_stays_if_the_topic_lacks_another_view_of_its_object() {
    let store = &new_store().await;
    count(store, &[view(1, 1, 10, 0), view(2, 1, 1, 0)]).await;
    let (rebuild, ledger_changes, _) = begin_rebuild(store, &[view(1, 1, 5000, 0)], &[]).await;
    assert_eq!(
        ledger_changes,
        LedgerChanges { conflicts_with_topic: 1, only_in_ledger: 1, ..Default::default() }
    );
    commit_and_audit(store, rebuild).await;
    assert_eq!(stored(store, 1).await, totals(2, 11, 0));
}

#[tokio::test]
async fn a_row_that_is_written_while_the_topic_is_read_is_neither_reported_nor_replaced() {
    let store = &new_store().await;
    let mut rebuild = store.begin_recount(RecountKind::Rebuild).await.unwrap();
    rebuild
        .stage(&[StagedView {
            view: view(1, 1, 5000, 0),
            source: ViewSource::Topic,
            sent_order: 0,
            is_unread: false,
        }])
        .await
        .unwrap();
    count(store, &[view(1, 1, 10, 0), view(2, 2, 1, 0)]).await;
    let (comparison, _) = rebuild.compare(true).await.unwrap();
    assert_eq!(comparison.ledger, LedgerChanges::default());
}

#[tokio::test]
async fn views_that_arrive_after_the_snapshot_are_neither_lost_nor_doubled() {
    let store = &new_store().await;
    let topic = [view(1, 1, 1, 10), view(2, 1, 2, 20)];
    let file = [view(3, 2, 4, 9000), view(4, 3, 1, 0)];
    let (rebuild, ..) = begin_rebuild(store, &topic, &file).await;
    count(store, &[topic[1], view(3, 2, 5, 30), view(4, 2, 1, 0), view(5, 1, 8, 5)]).await;
    commit_and_audit(store, rebuild).await;
    assert_eq!(stored(store, 1).await, totals(3, 11, 20));
    assert_eq!(stored(store, 2).await, totals(2, 6, 30));
}

#[tokio::test]
async fn lowering_the_time_of_the_last_view_keeps_a_view_that_arrived_after_the_snapshot() {
    let store = &new_store().await;
    count(store, &[view(1, 1, 1, 9000)]).await;
    let (rebuild, ..) = begin_rebuild(store, &[view(1, 1, 1, 10)], &[]).await;
    count(store, &[view(2, 1, 2, 50)]).await;
    commit_and_audit(store, rebuild).await;
    assert_eq!(stored(store, 1).await, totals(2, 3, 50));
}

#[tokio::test]
async fn a_recount_that_is_dropped_changes_nothing_and_frees_the_lock() {
    let store = &new_store().await;
    let (first, ..) = begin_rebuild(store, &[view(1, 1, 1, 0)], &[]).await;
    assert!(matches!(store.begin_recount(RecountKind::Repair).await, Err(RecountError::Busy)));
    drop(first.write().await.unwrap());
    assert_eq!(count(store, &[view(1, 1, 2, 0)]).await, 1);
    assert_eq!(stored(store, 1).await, totals(1, 2, 0));
    assert!(store.begin_recount(RecountKind::Repair).await.is_ok());
}
