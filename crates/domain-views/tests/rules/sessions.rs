//! A session's limits, and the time that a view has at its beginning and its end.

use domain_views::{Engagement, Heartbeat, Limits, Session, SessionId, TrackedView, UserId};
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;

fn session_id() -> impl Strategy<Value = SessionId> {
    (1..3_u128).prop_map(|number| Uuid::from_u128(number).into())
}

fn open(user: Option<UserId>, session: Option<SessionId>) -> TrackedView {
    TrackedView::open(Uuid::max().into(), Uuid::max().into(), user, session, NOW)
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_session_is_open_until_a_pause_a_day_or_its_closing(
        pause in 28..33_i64, age in 1438..1443_i64, closed_ago in proptest::option::of(28..33_i64),
    ) {
        let ago = |minutes| NOW - Duration::minutes(minutes);
        let session = Session {
            id: Uuid::max().into(),
            started_at: ago(age),
            last_activity_at: ago(pause),
            views: 1,
            duration: Duration::ZERO,
            closed_at: closed_ago.map(ago),
        };
        prop_assert_eq!(session.is_open(NOW), pause < 30 && age < 1440 && closed_ago.is_none_or(|closed| closed > pause));
    }

    #[test]
    fn without_a_token_only_the_views_own_session_reaches_a_users_view(
        own in proptest::option::of(session_id()), stated in proptest::option::of(session_id()),
    ) {
        let heartbeat = Heartbeat { session: stated, ..Heartbeat::default() };
        let result = open(Some(Uuid::max().into()), own).heartbeat(heartbeat, NOW, &Limits::default());
        prop_assert_eq!(result.is_ok(), own.is_some() && own == stated);
    }

    #[test]
    fn the_view_of_an_erased_person_ends_and_names_nobody(session in session_id(), has_ended: bool) {
        let closed_at = has_ended.then_some(NOW - Duration::HOUR);
        let view = TrackedView { closed_at, ..open(Some(Uuid::max().into()), Some(session)) };
        prop_assert_eq!(view.end_anonymously(NOW), TrackedView { closed_at: closed_at.or(Some(NOW)), ..open(None, None) });
    }

    #[test]
    fn an_open_view_began_with_the_earliest_of_its_openings(seconds in proptest::collection::vec(-9..9_i64, 1..4), has_ended: bool) {
        let first = TrackedView { closed_at: has_ended.then_some(NOW), ..open(None, None) };
        let view = seconds.iter().fold(first, |view, &seconds| view.begun_by(NOW + Duration::seconds(seconds)));
        let earliest = if has_ended { 0 } else { seconds.into_iter().fold(0, i64::min) };
        prop_assert_eq!(view.engagement.started_at, NOW + Duration::seconds(earliest));
    }

    #[test]
    fn an_opening_claims_at_most_five_minutes_and_an_ended_view_has_the_nearest_second(milliseconds in 0..400_000_i64) {
        let engagement = Engagement::begin_with(Duration::milliseconds(milliseconds), NOW, &Limits::default());
        let claimed = Duration::milliseconds(milliseconds.min(300_000));
        prop_assert_eq!(engagement.report(Duration::DAY, NOW, &Limits::default()).duration, claimed);
        let ended = TrackedView { engagement, ..open(None, None) }.end_anonymously(NOW);
        prop_assert_eq!(ended.engagement.duration.as_seconds_f64(), claimed.as_seconds_f64().round());
    }
}
