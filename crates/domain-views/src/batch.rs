//! A batch on its way to the counters: [`distinct`], then the store claims the ids, then [`fold`]
//! over the views whose claim was new.
//!
//! Both results are sorted. Writers that take their locks in one order cannot deadlock.

use crate::{Counter, Totals, View};

/// The first view of each id, sorted by id (INV-LVS-003, within one batch).
pub fn distinct(views: &[View]) -> Vec<View> {
    let mut views = views.to_vec();
    // The sort is stable, so the earliest of equal ids stays in front.
    views.sort_by_key(View::id);
    views.dedup_by_key(|view| view.id());
    views
}

/// What the views add, as one delta per object (INV-LVS-001), sorted by object.
pub fn fold(mut views: Vec<View>) -> Vec<Counter> {
    views.sort_unstable_by_key(View::object);
    views
        .chunk_by(|left, right| left.object() == right.object())
        .map(|views| Counter {
            object: views[0].object(),
            totals: views.iter().map(Totals::of).fold(Totals::default(), Totals::plus),
        })
        .collect()
}
