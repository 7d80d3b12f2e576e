//! What every implementation of a port must do.
//!
//! The module that includes this one supplies the implementation: the type `Store`, a `Backend` that
//! holds one, and the number of `CASES` for each property.

mod counters;
#[path = "../../../../domain-views/tests/rules/histories.rs"]
pub(crate) mod histories;
pub(crate) mod invariants;

use domain_views::{CounterReader, Fault, Totals, View};
use messaging::consuming::{Batch, Committed, Inbox, OffsetRange};
use testkit::samples::object;

use super::{Backend, CASES, Store};

pub(crate) async fn new_store() -> Store {
    Backend::start().await.store
}

pub(crate) async fn commit(
    store: &Store,
    events: &[View],
    ranges: &[OffsetRange],
) -> Result<Committed, Fault> {
    Inbox::commit(store, Batch { consumer: "views", events, letters: &[], ranges, may_have_discarded: true })
        .await
}

/// Counts the views, and returns how many were new.
pub(crate) async fn count(store: &Store, views: &[View]) -> usize {
    match commit(store, views, &[]).await.unwrap() {
        Committed::Applied { new } => new,
        behind => panic!("{behind:?}"),
    }
}

/// The totals of the object with this number.
pub(crate) async fn stored(store: &Store, number: u128) -> Totals {
    let found = store.find(&[object(number)]).await.unwrap();
    assert!(found.len() <= 1, "{found:?}");
    found.first().map(|counter| counter.totals).unwrap_or_default()
}
