use domain_views::{
    LedgerChanges, OpeningRejection, OpeningTotal, Totals, ViewAdjustment, ViewValues, Viewers,
    adjusted_view, opening_total,
};
use proptest::collection::vec;
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;

fn view() -> impl Strategy<Value = ViewValues> {
    (1..4_u128, 0..100_i64, 0..100_i64).prop_map(|(object, seconds, age)| ViewValues {
        id: Uuid::max().into(),
        object: Uuid::from_u128(object).into(),
        duration: Duration::seconds(seconds),
        last_activity_at: NOW - Duration::seconds(age),
    })
}

fn amendment() -> impl Strategy<Value = ViewAdjustment> {
    view().prop_map(ViewAdjustment::Amend)
}

fn void_or_amendment() -> impl Strategy<Value = ViewAdjustment> {
    prop_oneof![1 => Just(ViewAdjustment::Void), 4 => amendment()]
}

fn totals() -> impl Strategy<Value = Totals> {
    (1..100_u64, 0..100_i64).prop_map(|(views, seconds)| Totals::new(views, Duration::seconds(seconds), NOW))
}

/// Adjustments with the ids 1, 2, 3 and so on, in any order.
fn shuffled<T: Clone + std::fmt::Debug>(
    adjustment: impl Strategy<Value = T>,
) -> impl Strategy<Value = Vec<(time::OffsetDateTime, T)>> {
    let numbered = |adjustments: Vec<T>| Vec::from_iter((1..).map(made_at).zip(adjustments));
    vec(adjustment, 0..5).prop_map(numbered).prop_shuffle()
}

fn inserted<T>(mut live: Vec<T>, position: prop::sample::Index, adjustment: T) -> Vec<T> {
    live.insert(position.index(live.len() + 1), adjustment);
    live
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn without_live_adjustments_the_ledger_counts_as_it_is(counted in view()) {
        prop_assert_eq!(adjusted_view(counted, &[]), Some(counted));
        prop_assert_eq!(opening_total(&[]), Totals::default());
    }

    #[test]
    fn even_the_oldest_void_beats_every_amendment(counted in view(), live in shuffled(amendment()), position: prop::sample::Index) {
        let live = inserted(live, position, (made_at(0), ViewAdjustment::Void));
        prop_assert_eq!(adjusted_view(counted, &live), None);
    }

    #[test]
    fn the_latest_amendment_wins(counted in view(), latest in view(), live in shuffled(amendment()), position: prop::sample::Index) {
        let live = inserted(live, position, (made_at(9), ViewAdjustment::Amend(latest)));
        prop_assert_eq!(adjusted_view(counted, &live), Some(latest));
    }

    #[test]
    fn the_order_in_which_adjustments_are_read_does_not_matter(counted in view(), live in shuffled(void_or_amendment())) {
        let mut sorted = live.clone();
        sorted.sort_by_key(|(id, _)| *id);
        prop_assert_eq!(adjusted_view(counted, &live), adjusted_view(counted, &sorted));
    }

    #[test]
    fn the_latest_import_replaces_the_others(latest in totals(), live in shuffled(totals()), position: prop::sample::Index) {
        prop_assert_eq!(opening_total(&inserted(live, position, (made_at(9), latest))), latest);
    }
}

#[test]
fn an_opening_total_must_be_one_that_views_could_add_up_to() {
    let admit = |views, seconds, time| {
        let total = OpeningTotal::admit(Uuid::max().into(), views, Duration::seconds(seconds), time, NOW);
        total.map(|total| total.counter().totals)
    };
    let tomorrow = NOW + Duration::DAY;

    assert_eq!(admit(3, 0, Some(NOW)), Ok(Totals::new(3, Duration::ZERO, NOW)));
    let limit = 1_000_000_000_000;
    assert!(admit(limit, limit, Some(NOW)).is_ok());
    assert_eq!(admit(0, 0, None), Ok(Totals::default()));
    assert_eq!(admit(0, 0, Some(tomorrow)), Ok(Totals::default()));

    assert_eq!(admit(-1, 0, Some(NOW)), Err(OpeningRejection::Negative("viewsCount")));
    assert_eq!(admit(1, -1, Some(NOW)), Err(OpeningRejection::Negative("totalDurationSeconds")));
    assert_eq!(admit(i64::MAX, 1, Some(NOW)), Err(OpeningRejection::TooLarge("viewsCount")));
    assert_eq!(admit(1, i64::MAX, Some(NOW)), Err(OpeningRejection::TooLarge("totalDurationSeconds")));
    assert_eq!(admit(0, 5, Some(NOW)), Err(OpeningRejection::DurationWithoutViews));
    assert_eq!(admit(1, 5, None), Err(OpeningRejection::ViewsWithoutTime));
    assert_eq!(admit(1, 5, Some(tomorrow)), Err(OpeningRejection::TimeOutOfRange(tomorrow)));
}

fn made_at(hour: i64) -> time::OffsetDateTime {
    crate::NOW + time::Duration::hours(hour)
}

#[test]
fn a_copy_that_lacks_parts_waits_for_ten_minutes_of_silence_and_then_says_so() {
    let whole = domain_views::ArrivedCopy { items: 3, expected_items: 3, last_arrived_at: crate::NOW };
    let partial = domain_views::ArrivedCopy { items: 2, ..whole };
    let after = |minutes| Some(crate::NOW + time::Duration::minutes(minutes));
    assert!(whole.is_final(None));
    assert_eq!([None, after(10), after(11)].map(|time| partial.is_final(time)), [false, false, true]);
    assert_eq!(whole.reason("bot"), "bot");
    assert_eq!(partial.reason("bot"), "bot (incomplete: its copy lacks some of its 3 rows)");
}

#[test]
fn a_reason_names_a_viewer_in_any_spelling_of_the_id() {
    let [user, session, other] = [0xa1, 0xb2, 0xc3].map(Uuid::from_u128);
    let viewers = Viewers { users: vec![user.into()], sessions: vec![session.into()] };
    for spelling in [user.to_string(), session.simple().to_string(), user.braced().to_string().to_uppercase()]
    {
        assert!(viewers.are_named_in(&format!("the bot {spelling}.")), "{spelling}");
    }
    assert!(!viewers.are_named_in(&format!("ticket {other}")));
}

#[test]
fn a_rebuild_has_something_to_write_only_for_added_and_corrected_rows() {
    let reported = LedgerChanges {
        conflicts_with_topic: 8,
        only_in_ledger: 16,
        conflicts_with_file: 32,
        ..LedgerChanges::default()
    };
    assert_eq!(
        LedgerChanges { added_from_topic: 1, added_from_file: 2, corrected: 4, ..reported }.rows_to_write(),
        7
    );
}
