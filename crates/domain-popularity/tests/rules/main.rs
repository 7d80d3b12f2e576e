//! The rules of this crate, as properties and examples.
#![allow(clippy::unwrap_used)]

mod calendar;
mod figures;
mod schedule;
mod viewers;
mod views;

use domain_popularity::{Calendar, DatedView, Day, Viewer};
use kernel::{AdjustedView, ViewValues};
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

const NOW: OffsetDateTime = datetime!(2026-03-01 12:00 UTC);

fn today() -> Day {
    NOW.date().into()
}

/// A view that was counted `counted_age` days ago, and that the ledger now has `age` days ago, unless it is void.
fn in_ledger(counted_age: i64, age: Option<i64>, viewer: Viewer) -> DatedView {
    let days_ago = |age| ViewValues {
        id: Uuid::max().into(),
        object: Uuid::max().into(),
        duration: Duration::SECOND,
        last_activity_at: NOW - Duration::days(age),
    };
    let view = AdjustedView { counted: days_ago(counted_age), adjusted: age.map(days_ago) };
    DatedView::new(view, viewer, &Calendar::default())
}
