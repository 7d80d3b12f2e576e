//! Generated sequences of calls on a tracked view, from its viewer and from other users.

use domain_views::{Heartbeat, Limits, TrackedView, TrackingRefusal, UserId};
use proptest::collection::vec;
use proptest::prelude::*;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::NOW;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Call {
    Heartbeat(Option<UserId>),
    Close(Option<UserId>),
    CloseIfIdle,
}

struct Step {
    call: Call,
    now: OffsetDateTime,
    before: TrackedView,
    result: Result<TrackedView, TrackingRefusal>,
}

fn limits() -> Limits {
    Limits { max_duration: Duration::MINUTE, ..Limits::default() }
}

fn from(caller: Option<UserId>) -> Heartbeat {
    Heartbeat { caller, ..Heartbeat::default() }
}

fn open(object: u128, user: Option<UserId>) -> TrackedView {
    TrackedView::open(Uuid::max().into(), Uuid::from_u128(object).into(), user, None, NOW)
}

/// An anonymous visitor or one of two users.
fn viewer() -> impl Strategy<Value = Option<UserId>> {
    proptest::option::of((1..3_u128).prop_map(|number| Uuid::from_u128(number).into()))
}

/// Calls, each with the seconds by which the clock moves before it.
fn calls() -> impl Strategy<Value = Vec<(Call, i64)>> {
    let call = prop_oneof![
        6 => viewer().prop_map(Call::Heartbeat),
        1 => viewer().prop_map(Call::Close),
        2 => Just(Call::CloseIfIdle),
    ];
    vec((call, prop_oneof![-5..40_i64, 119..122_i64]), 1..20)
}

fn run(user: Option<UserId>, calls: Vec<(Call, i64)>) -> Vec<Step> {
    let mut view = open(1, user);
    let mut now = NOW;
    let mut steps = Vec::new();
    for (call, seconds) in calls {
        now += Duration::seconds(seconds);
        let result = match call {
            Call::Heartbeat(caller) => view.heartbeat(from(caller), now, &limits()),
            Call::Close(caller) => view.close(from(caller), now, &limits()),
            Call::CloseIfIdle => Ok(view.close_if_idle(now, &limits())),
        };
        steps.push(Step { call, now, before: view, result });
        view = result.unwrap_or(view);
    }
    steps
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn inv_ses_001_the_first_user_gets_the_view_and_nobody_else_sees_it(user in viewer(), calls in calls()) {
        for step in run(user, calls) {
            if let Call::Heartbeat(caller) | Call::Close(caller) = step.call {
                let owner = step.before.user;
                prop_assert_eq!(step.result == Err(TrackingRefusal::NotFound), owner.is_some() && caller != owner);
                let expected = if owner.is_none() && step.before.closed_at.is_none() { caller } else { owner };
                prop_assert_eq!(step.result.unwrap_or(step.before).user, expected);
            }
        }
    }

    #[test]
    fn an_ended_view_never_changes_and_only_a_heartbeat_is_refused(user in viewer(), calls in calls()) {
        for step in run(user, calls).into_iter().filter(|step| step.before.closed_at.is_some()) {
            if step.call == Call::Heartbeat(step.before.user) {
                prop_assert_eq!(step.result, Err(TrackingRefusal::Closed));
            } else if step.call == Call::Close(step.before.user) || step.call == Call::CloseIfIdle {
                prop_assert_eq!(step.result, Ok(step.before));
            }
        }
    }

    #[test]
    fn a_view_ends_when_it_is_closed_is_idle_or_reaches_the_limit(user in viewer(), calls in calls()) {
        for step in run(user, calls).into_iter().filter(|step| step.before.closed_at.is_none()) {
            let Ok(after) = step.result else { continue };
            let must_end = match step.call {
                Call::Close(_) => true,
                Call::Heartbeat(_) => after.engagement.duration == Duration::MINUTE,
                Call::CloseIfIdle => step.now - step.before.engagement.last_activity_at >= Duration::minutes(2),
            };
            prop_assert_eq!(after.closed_at, must_end.then_some(step.now));
        }
    }

    #[test]
    fn a_call_of_the_page_adds_engaged_time_and_idleness_adds_none(user in viewer(), calls in calls()) {
        for step in run(user, calls).into_iter().filter(|step| step.before.closed_at.is_none()) {
            let Ok(after) = step.result else { continue };
            let expected = match step.call {
                Call::Heartbeat(_) | Call::Close(_) => step.before.engagement.beat(step.now, &limits()),
                Call::CloseIfIdle => step.before.engagement,
            };
            prop_assert_eq!(after.engagement, expected);
        }
    }

    #[test]
    fn a_reported_time_replaces_the_gap_and_can_end_the_view(passed in 0..100_i64, engaged in 0..100_i64) {
        let heartbeat = Heartbeat { engaged: Some(Duration::seconds(engaged)), ..Heartbeat::default() };
        let now = NOW + Duration::seconds(passed);
        let expected = Duration::seconds(engaged.min(passed).min(60));
        let beaten = open(1, None).heartbeat(heartbeat, now, &limits()).unwrap();
        prop_assert_eq!(beaten.engagement.duration, expected);
        prop_assert_eq!(beaten.closed_at.is_some(), expected == Duration::MINUTE);
        prop_assert_eq!(open(1, None).close(heartbeat, now, &limits()).unwrap().engagement.duration, expected);
    }

    #[test]
    fn a_second_opening_is_a_repeat_only_for_the_same_viewer_and_object(
        user in viewer(), calls in calls(), second_user in viewer(), second_object in 1..3_u128,
    ) {
        let mut second = open(second_object, second_user);
        second.session = Some(Uuid::max().into());
        for step in run(user, calls) {
            let is_repeat = step.before.user.is_none_or(|user| Some(user) == second_user) && second_object == 1;
            prop_assert_eq!(step.before.check_repeat(&second).err(), (!is_repeat).then_some(TrackingRefusal::IdTaken));
        }
    }

    #[test]
    fn one_lost_heartbeat_loses_no_time_and_ends_nothing(max_gap in 1..600_i64, max_idle in 1..600_i64) {
        let limits = Limits { max_gap: Duration::seconds(max_gap), max_idle: Duration::seconds(max_idle), ..Limits::default() };
        let gap = limits.heartbeat_interval() * 2_u8;
        let view = open(1, None).close_if_idle(NOW + gap, &limits).heartbeat(from(None), NOW + gap, &limits);
        prop_assert_eq!(view.map(|view| view.engagement.duration), Ok(gap));
        prop_assert_eq!(limits.presence_time(), gap);
    }
}

#[test]
fn by_default_a_page_sends_a_heartbeat_every_15_seconds() {
    assert_eq!(Limits::default().heartbeat_interval(), Duration::seconds(15));
}
