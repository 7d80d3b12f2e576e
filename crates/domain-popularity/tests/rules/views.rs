//! What events, adjustments and erasures do to a stored view.

use domain_popularity::{DatedView, Viewer};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use uuid::Uuid;

use crate::{in_ledger, today};

const KNOWN: Viewer = Viewer::Known(Uuid::max());

/// Something that can happen to a stored view.
#[derive(Clone, Copy, Debug)]
enum Change {
    /// Its event is read again, and names this viewer.
    Repeat(u128),
    /// The ledger now has it so many days ago, or as void.
    Adjust(Option<i64>),
    Lose,
}

fn ledger_changes() -> impl Strategy<Value = Change> {
    prop_oneof![3 => option::of(0..60_i64).prop_map(Change::Adjust), 1 => Just(Change::Lose)]
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    vec(prop_oneof![(100..103_u128).prop_map(Change::Repeat), ledger_changes()], 0..8)
}

fn apply(view: DatedView, change: Change) -> DatedView {
    match change {
        Change::Repeat(viewer) => {
            view.after_event(in_ledger(0, Some(0), Viewer::Known(Uuid::from_u128(viewer))), false)
        }
        Change::Adjust(age) => view.after_ledger_change(Some(in_ledger(0, age, Viewer::Awaited))),
        Change::Lose => view.after_ledger_change(None),
    }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn no_repeat_or_adjustment_changes_the_viewer(changes in changes()) {
        prop_assert_eq!(changes.into_iter().fold(in_ledger(0, Some(0), KNOWN), apply).viewer, KNOWN);
    }

    #[test]
    fn an_erased_view_never_counts_again_whatever_came_before(before in changes(), after in changes()) {
        let view = before.into_iter().fold(in_ledger(0, Some(0), KNOWN), apply);
        let view = after.into_iter().fold(view.erased(today()), apply);
        prop_assert_eq!((view.is_counted, view.viewer), (false, Viewer::Erased));
    }

    #[test]
    fn a_view_counts_where_the_ledger_has_it_and_an_erasure_takes_it_if_it_was_ever_in_a_window(
        first_age in 25..40_i64,
        ages in vec(option::of(25..40_i64), 0..5),
    ) {
        let first = in_ledger(first_age, Some(first_age), KNOWN);
        let view = ages.iter().copied().map(Change::Adjust).fold(first, apply);
        let ages = [&[Some(first_age)], ages.as_slice()].concat();
        let age = i64::from(today() - view.counted_day.day);
        prop_assert_eq!(view.is_counted.then_some(age), *ages.last().unwrap());

        let was_in_a_window = ages.iter().flatten().any(|&age| age < 30);
        let erased = view.erased(today());
        prop_assert_eq!(erased.viewer.id(), None);
        prop_assert_eq!(erased.is_counted, view.is_counted && !was_in_a_window);
    }
}

#[test]
fn a_repeat_brings_back_a_lost_view_and_changes_nothing_else() {
    let view = in_ledger(0, Some(0), KNOWN);
    assert_eq!(apply(apply(view, Change::Lose), Change::Repeat(100)), view);

    let amended = in_ledger(0, Some(3), KNOWN);
    assert_eq!(apply(amended, Change::Repeat(100)), amended);
    let void = in_ledger(0, None, KNOWN);
    assert_eq!(void.after_event(void, false), void);
}

#[test]
fn the_first_event_names_the_viewer_and_the_session_of_a_view_that_came_from_the_ledger() {
    let from_event = DatedView { session: Some(Uuid::max()), ..in_ledger(0, Some(0), KNOWN) };
    assert_eq!(in_ledger(0, Some(0), Viewer::Awaited).after_event(from_event, false), from_event);
}

#[test]
fn a_view_that_was_made_after_its_erasure_comes_back() {
    let view = in_ledger(0, Some(0), KNOWN);
    assert_eq!(view.erased(today()).after_event(view, true), view);
    assert_eq!(view.after_event(in_ledger(0, Some(0), Viewer::Anonymous), true), view);
}

#[test]
fn a_view_with_a_forgotten_viewer_is_its_own_viewer_once_it_moves_to_another_day_or_object() {
    let forgotten = in_ledger(40, Some(40), KNOWN).forgotten();
    let mut on_another_object = forgotten;
    on_another_object.counted_day.object = Uuid::nil();
    let on_another_day = in_ledger(40, Some(41), KNOWN);
    let viewers = [forgotten, on_another_object, on_another_day]
        .map(|view| forgotten.after_ledger_change(Some(view)).viewer);
    assert_eq!(viewers, [Viewer::Forgotten, Viewer::Anonymous, Viewer::Anonymous]);
}
