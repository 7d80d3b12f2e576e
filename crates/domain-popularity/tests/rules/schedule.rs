//! When viewers are forgotten, and when the ranking is computed.

use domain_popularity::{Calendar, Day, Forgetting, RankingRun, ViewChange, Viewer};
use proptest::prelude::*;
use time::Duration;
use time::macros::date;
use uuid::Uuid;

use crate::{NOW, in_ledger, today};

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn viewers_are_forgotten_only_for_days_that_no_window_had_when_the_consumer_caught_up(
        added_ago in proptest::option::of(-100..100_i64),
        finished_hours_ago in 0..48_i64,
    ) {
        let forgetting = Forgetting {
            old_viewer_added_at: added_ago.map(|seconds| NOW - Duration::seconds(seconds)),
            finished_at: NOW - Duration::hours(finished_hours_ago),
        };
        let may_forget = added_ago.is_none_or(|seconds| seconds > 30) || finished_hours_ago > 24;
        let last_day = forgetting.last_day(NOW, &Calendar::default()).map(Day::date);
        prop_assert_eq!(last_day, may_forget.then_some(date!(2026 - 01 - 30)));
    }

    #[test]
    fn a_ranking_is_later_than_the_last_one_and_whole_on_a_new_day(seconds in prop_oneof![-16..=16_i64, -99_999..99_999_i64]) {
        let calendar = Calendar::default();
        let first = RankingRun::due(None, NOW, calendar.day_of(NOW)).unwrap();
        let now = NOW + Duration::seconds(seconds);
        prop_assert_eq!(RankingRun::due(Some(first), now, calendar.day_of(now)), Some(first));

        let next = RankingRun::due(Some(RankingRun { is_published: true, ..first }), now, calendar.day_of(now));
        prop_assert_eq!(next.is_some(), seconds.abs() >= 15);
        prop_assert!(next.is_none_or(|run| run.computed_at > NOW && run.ranks_all_objects == (now.date() != NOW.date())));
    }
}

#[test]
fn only_a_counted_view_of_a_known_viewer_outside_every_window_delays_the_forgetting() {
    let delays = |age, viewer| {
        let change = ViewChange { before: None, after: in_ledger(30, age, viewer) };
        Forgetting::adds_old_viewer(&[change], today())
    };
    let known = Viewer::Known(Uuid::max());
    assert!(delays(Some(30), known));
    assert!(!delays(Some(29), known));
    assert!(!delays(None, known));
    assert!(!delays(Some(30), Viewer::Anonymous));
}
