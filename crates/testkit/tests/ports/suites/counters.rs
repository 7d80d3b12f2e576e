//! Examples for the store of the counters: heavy contention, offsets and paging.

use domain_views::{CounterOrder, CounterReader, PageRequest, Totals};
use futures_util::future::join_all;
use messaging::consuming::{Committed, OffsetRange, Offsets};
use testkit::samples::{object, partition, totals, view};

use super::{commit, count, new_store, stored};

#[tokio::test]
async fn inv_lvs_001_concurrent_first_views_make_one_counter() {
    let store = &new_store().await;
    let count_two = async |number| count(store, &[view(number, 1, 10, 0), view(number + 8, 1, 10, 0)]).await;
    join_all((1..=8).map(count_two)).await;
    assert_eq!(stored(store, 1).await, totals(16, 160, 0));
}

/// Every second batch is in reverse order, which deadlocks a store that does not sort.
#[tokio::test]
async fn inv_lvs_002_concurrent_batches_lose_no_increment() {
    let store = &new_store().await;
    let write = async |writer: u128| {
        let shared_views = (1..=300).map(|number| view(number, number, 1, 0));
        let own_views = (1..=300).map(|number| view(writer * 1000 + number, number, 86_400, 0));
        let mut views: Vec<_> = shared_views.chain(own_views).collect();
        if writer.is_multiple_of(2) {
            views.reverse();
        }
        count(store, &views).await
    };
    assert_eq!(join_all((1..=6).map(write)).await.iter().sum::<usize>(), 7 * 300);
    for number in [1, 150, 300] {
        assert_eq!(stored(store, number).await, totals(7, 6 * 86_400 + 1, 0));
    }
}

#[tokio::test]
async fn a_batch_that_needs_several_statements_counts_each_new_view_once() {
    let store = &new_store().await;
    let views: Vec<_> = (1..=45_000).map(|number| view(number, number, 10, 0)).collect();
    let counted_before: Vec<_> = views.iter().step_by(1000).cloned().collect();
    assert_eq!(count(store, &counted_before).await, 45);

    assert_eq!(count(store, &views).await, 45_000 - 45);
    for number in [1, 2, 20_000, 20_001, 20_002, 40_001, 45_000] {
        assert_eq!(stored(store, number).await, totals(1, 10, 0), "object {number}");
    }
}

#[tokio::test]
async fn a_batch_is_rolled_back_if_a_stored_offset_is_lower_than_its_start() {
    let store = &new_store().await;
    let range = |index, from, next| OffsetRange {
        partition: partition(index),
        from,
        next,
        last_record: None,
        log_has_changed: false,
        expired: None,
    };
    assert_eq!(commit(store, &[], &[range(0, 0, 10)]).await.unwrap(), Committed::Applied { new: 0 });

    let gap = commit(store, &[view(1, 1, 1, 0)], &[range(0, 10, 20), range(1, 5, 6)]).await.unwrap();
    assert_eq!(gap, Committed::Behind(Offsets::from([(partition(1), 0)])));
    let check = commit(store, &[], &[range(0, 20, 20)]).await.unwrap();
    assert_eq!(check, Committed::Behind(Offsets::from([(partition(0), 10)])));
    assert_eq!(stored(store, 1).await, Totals::default());

    let overlap = commit(store, &[view(1, 1, 1, 0)], &[range(0, 7, 20)]).await.unwrap();
    assert_eq!(overlap, Committed::Applied { new: 1 });
}

#[tokio::test]
async fn pages_cover_each_ranking_once_with_ties_by_id() {
    let store = &new_store().await;
    let objects_and_times = [(1, 5), (2, 9), (2, 1), (3, 9), (4, 5), (4, 5), (5, 9), (5, 0), (5, 0)];
    for (number, (object, ended_at)) in (1..).zip(objects_and_times) {
        count(store, &[view(number, object, 1, ended_at)]).await;
    }
    for (ranking, order) in [(CounterOrder::Recent, [2, 3, 5, 1, 4]), (CounterOrder::Views, [5, 2, 4, 1, 3])]
    {
        for limit in [1, 2, 5] {
            let mut seen = Vec::new();
            let mut next_request = Some(PageRequest { after: None, limit, as_of: None });
            while let Some(request) = next_request {
                let page = store.rank(ranking, request).await.unwrap();
                assert!(!page.items.is_empty());
                seen.extend(page.items.iter().map(|counter| counter.object));
                next_request =
                    page.next.map(|after| PageRequest { after: Some(after), limit, as_of: page.as_of });
            }
            assert_eq!(seen, order.map(object), "{ranking:?} in pages of {limit}");
        }
    }
}
