use domain_views::{Engagement, Limits};
use proptest::collection::vec;
use proptest::prelude::*;
use time::Duration;

use crate::NOW;

/// The view before and after each heartbeat. Before each one, the clock moves by a step in milliseconds.
fn heartbeats(steps: Vec<i64>, limits: Limits) -> Vec<(Engagement, Engagement)> {
    let mut now = NOW;
    let mut before = Engagement::begin(NOW);
    let mut changes = Vec::new();
    for step in steps {
        now += Duration::milliseconds(step);
        let after = before.beat(now, &limits);
        changes.push((before, after));
        before = after;
    }
    changes
}

/// Short gaps, long gaps, and a clock that jumps back.
fn steps() -> impl Strategy<Value = Vec<i64>> {
    vec(prop_oneof![0..31_000_i64, 0..600_000_i64, -60_000..0_i64], 1..40)
}

fn five_minute_limit() -> Limits {
    Limits { max_duration: Duration::minutes(5), ..Limits::default() }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn the_duration_never_falls(steps in steps()) {
        for (before, after) in heartbeats(steps, five_minute_limit()) {
            prop_assert!(after.duration >= before.duration);
            prop_assert!(after.last_activity_at >= before.last_activity_at);
        }
    }

    #[test]
    fn the_duration_exceeds_neither_the_time_since_opening_nor_the_limit(steps in steps()) {
        for (_, view) in heartbeats(steps, five_minute_limit()) {
            prop_assert!(view.duration <= view.last_activity_at - NOW);
            prop_assert!(view.duration <= Duration::minutes(5));
        }
    }

    #[test]
    fn no_mix_of_reports_and_plain_heartbeats_lowers_the_duration_or_claims_more_than_is_possible(
        steps in steps(), reports in vec(proptest::option::of(prop_oneof![0..400_000_i64, Just(i64::MAX)]), 40),
    ) {
        let limits = five_minute_limit();
        let mut now = NOW;
        let mut view = Engagement::begin(NOW);
        for (step, report) in steps.into_iter().zip(reports) {
            now += Duration::milliseconds(step);
            let before = view;
            view = match report {
                Some(engaged) => view.report(Duration::milliseconds(engaged), now, &limits),
                None => view.beat(now, &limits),
            };
            prop_assert!(view.duration >= before.duration);
            prop_assert!(view.duration <= limits.max_duration.min(view.last_activity_at - NOW));
        }
    }

    #[test]
    fn true_reports_give_the_largest_of_them_in_any_order_and_with_repeats(reports in vec(0..300_i64, 1..20)) {
        let now = NOW + Duration::minutes(5);
        let mut view = Engagement::begin(NOW);
        for &engaged in reports.iter().chain(&reports) {
            view = view.report(Duration::seconds(engaged), now, &five_minute_limit());
        }
        prop_assert_eq!(Some(view.duration.whole_seconds()), reports.into_iter().max());
    }

    #[test]
    fn an_opening_that_claims_time_is_a_view_that_began_that_much_earlier(seconds in 0..600_i64) {
        let limits = Limits::default();
        let engaged = Duration::seconds(seconds);
        let opened_in_time = Engagement::begin(NOW - engaged.min(Duration::minutes(5)));
        prop_assert_eq!(Engagement::begin_with(engaged, NOW, &limits), opened_in_time.report(engaged, NOW, &limits));
    }

    #[test]
    fn a_gap_adds_at_most_max_gap(steps in steps()) {
        for (before, after) in heartbeats(steps, Limits::default()) {
            prop_assert!(after.duration - before.duration <= Duration::seconds(30));
        }
    }
}

#[test]
fn each_gap_adds_its_length_up_to_max_gap_until_the_view_reaches_max_duration() {
    let limits = Limits { max_duration: Duration::MINUTE, ..Limits::default() };
    let seen: Vec<_> = heartbeats(vec![15_000, 100_000, -5_000, 6_500, 20_000], limits)
        .into_iter()
        .map(|(_, view)| (view.duration.as_seconds_f64(), view.is_spent(&limits)))
        .collect();
    assert_eq!(seen, [(15.0, false), (45.0, false), (45.0, false), (46.5, false), (60.0, true)]);
}
