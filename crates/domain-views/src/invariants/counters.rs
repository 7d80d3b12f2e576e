//! The rules of a counter. Only an operator's command (a repair, a rebuild or an adjustment) may make an exception.

use std::collections::BTreeSet;

use kernel::{Invariant, Violation};
use time::Duration;

use crate::{Counter, ObjectId, Totals, View, ViewId};

/// Every rule.
pub const ALL: &[Invariant<Step>] = &[
    Invariant::new("INV-LVS-001 SingleRowPerPropertyObject", single_row_per_property_object),
    Invariant::new("INV-LVS-002 MonotonicCounters", monotonic_counters),
    Invariant::new("INV-LVS-003 IdempotentIncrement", idempotent_increment),
    Invariant::new("INV-LVS-004 LastViewedAtMonotonic", last_viewed_at_monotonic),
    Invariant::new("INV-LVS-005 DerivedNotStored", derived_not_stored),
    Invariant::new("INV-LVS-006 SystemWriterOnly", system_writer_only),
];

/// What has happened to one object's counter.
#[derive(Clone, Debug, Default)]
pub struct Step {
    /// They are zero if it had no counter.
    pub before: Totals,
    /// Its views that arrived for the first time.
    pub new_views: Vec<View>,
    /// Its views whose id had arrived before.
    pub repeats: Vec<View>,
    /// They are zero if it has no counter.
    pub after: Totals,
    /// The average duration in seconds, as it is reported afterwards.
    pub average: f64,
    /// How many counters it has afterwards.
    pub rows: usize,
}

/// An object has one counter, which its first view creates.
fn single_row_per_property_object(step: &Step) -> bool {
    let was_viewed = step.before.views > 0 || !step.new_views.is_empty();
    step.rows == usize::from(was_viewed)
}

/// The count and the duration only grow.
fn monotonic_counters(step: &Step) -> bool {
    step.after.views >= step.before.views && step.after.duration >= step.before.duration
}

/// A view counts when its id first arrives, and never again.
fn idempotent_increment(step: &Step) -> bool {
    let duration: Duration = step.new_views.iter().map(View::duration).sum();
    step.after.views == step.before.views + step.new_views.len() as u64
        && step.after.duration == step.before.duration + duration
}

/// The time of the last view is the latest of all, in whatever order the views arrive.
fn last_viewed_at_monotonic(step: &Step) -> bool {
    let times = step.new_views.iter().map(View::last_activity_at);
    step.after.last_viewed_at == times.chain(step.before.last_viewed_at).max()
}

/// The average follows from the count and the duration, and is zero without views.
fn derived_not_stored(step: &Step) -> bool {
    step.average == step.after.duration.as_seconds_f64() / step.after.views.max(1) as f64
}

/// Nothing but a view changes a counter. A system test also shows that no route writes one.
fn system_writer_only(step: &Step) -> bool {
    let was_viewed = !step.new_views.is_empty() || !step.repeats.is_empty();
    was_viewed || step.after == step.before
}

/// Follows a store from its empty state, and checks each of its steps.
#[derive(Clone, Debug, Default)]
pub struct History {
    arrived: BTreeSet<ViewId>,
    counters: Vec<Counter>,
}

impl History {
    /// These views have arrived, in this order, and `counters` is all that the store has now. Returns how many were new.
    pub fn check_step(&mut self, views: &[View], counters: Vec<Counter>) -> Result<usize, Violation> {
        let (new_views, repeats): (Vec<View>, Vec<View>) =
            views.iter().partition(|view| self.arrived.insert(view.id()));
        let with_counter = self.counters.iter().chain(&counters).map(|counter| counter.object);
        for object in BTreeSet::from_iter(with_counter.chain(views.iter().map(View::object))) {
            let own = |views: &[View]| views.iter().copied().filter(|view| view.object() == object).collect();
            let rows = totals_of(&counters, object);
            let after = rows.first().copied().unwrap_or_default();
            let step = Step {
                before: totals_of(&self.counters, object).first().copied().unwrap_or_default(),
                new_views: own(&new_views),
                repeats: own(&repeats),
                after,
                average: after.average_seconds(),
                rows: rows.len(),
            };
            Invariant::check_all(ALL, object, &step)?;
        }
        self.counters = counters;
        Ok(new_views.len())
    }
}

fn totals_of(counters: &[Counter], object: ObjectId) -> Vec<Totals> {
    counters.iter().filter(|counter| counter.object == object).map(|counter| counter.totals).collect()
}
