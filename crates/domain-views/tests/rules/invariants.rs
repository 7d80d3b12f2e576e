//! Every invariant holds for the pure code, and each of them can fail.

use std::collections::{BTreeMap, BTreeSet};

use domain_views::invariants::counters::{self, History};
use domain_views::invariants::tracking::{self, Call};
use domain_views::{Counter, Limits, Session, Totals, TrackedView, UserId, View, ViewValues, distinct, fold};
use kernel::Invariant;
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;
use crate::histories::{START, admitted, rounds, tracking_calls};

fn session_of(view: TrackedView) -> Option<Session> {
    Some(Session {
        id: view.user.and(view.session)?,
        started_at: view.engagement.started_at,
        last_activity_at: view.engagement.last_activity_at,
        views: 1,
        duration: view.engagement.duration,
        closed_at: None,
    })
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn the_counters_keep_every_invariant(rounds in rounds()) {
        let mut history = History::default();
        let mut ledger = BTreeSet::new();
        let mut totals = BTreeMap::<_, Totals>::new();
        for batch in rounds.concat() {
            let views = admitted(&batch);
            let mut new_views = distinct(&views);
            new_views.retain(|view| ledger.insert(view.id()));
            for delta in fold(new_views.clone()) {
                let stored = totals.entry(delta.object).or_default();
                *stored = stored.plus(delta.totals);
            }
            let counters = totals.iter().map(|(&object, &totals)| Counter { object, totals }).collect();
            prop_assert_eq!(history.check_step(&views, counters)?, new_views.len());
        }
    }

    #[test]
    fn the_tracked_views_keep_every_invariant((mut views, calls) in tracking_calls()) {
        let mut now = START;
        for call in calls {
            now += Duration::minutes(call.minutes);
            for view in &mut views {
                let before = *view;
                *view = call.apply(before, now).unwrap_or(before);
                tracking::check_step(before, call.call_for(before), call.caller(), now, *view, session_of(*view))?;
            }
        }
    }
}

/// Asserts that the step breaks the rule with this id.
#[track_caller]
fn assert_breaks<Step: std::fmt::Debug>(all: &[Invariant<Step>], id: &str, step: Step) {
    let violation = Invariant::check_all(all, "the subject", &step).expect_err(id);
    assert!(violation.broken.iter().any(|name| name.starts_with(id)), "{violation}");
}

fn view(seconds: i64) -> View {
    let id = Uuid::from_u128(1);
    let values = ViewValues {
        id: id.into(),
        object: id.into(),
        duration: Duration::seconds(seconds),
        last_activity_at: NOW,
    };
    View::admit(values, &Limits::default(), NOW).unwrap()
}

#[test]
fn each_rule_of_a_counter_notices_a_wrong_step() {
    use counters::{ALL, Step};
    let totals = |views, seconds| Totals::new(views, Duration::seconds(seconds), NOW);
    let idle = Step { before: totals(2, 10), after: totals(2, 10), average: 5.0, rows: 1, ..Step::default() };
    let counting = Step { new_views: vec![view(2)], after: totals(3, 12), average: 4.0, ..idle.clone() };
    for right in [Step::default(), idle.clone(), counting.clone()] {
        Invariant::check_all(ALL, "the subject", &right).unwrap();
    }

    assert_breaks(ALL, "INV-LVS-001", Step { rows: 2, ..counting.clone() });
    assert_breaks(ALL, "INV-LVS-001", Step { rows: 1, ..Step::default() });
    assert_breaks(ALL, "INV-LVS-002", Step { after: totals(1, 12), ..counting.clone() });
    assert_breaks(ALL, "INV-LVS-002", Step { after: totals(3, 9), ..counting.clone() });
    assert_breaks(ALL, "INV-LVS-003", Step { after: totals(4, 12), ..counting.clone() });
    assert_breaks(ALL, "INV-LVS-003", Step { after: totals(3, 14), ..counting.clone() });
    let earlier = Totals::new(3, Duration::seconds(12), NOW - Duration::SECOND);
    assert_breaks(ALL, "INV-LVS-004", Step { after: earlier, ..counting.clone() });
    assert_breaks(ALL, "INV-LVS-005", Step { average: 5.0, ..counting });
    assert_breaks(ALL, "INV-LVS-006", Step { after: totals(3, 12), ..idle });
}

#[test]
fn a_violation_names_its_rule_and_its_object() {
    let object = view(0).object();
    let counter = |views| vec![Counter { object, totals: Totals::new(views, Duration::ZERO, NOW) }];
    let mut history = History::default();
    assert_eq!(history.check_step(&[view(0), view(0)], counter(1)).unwrap(), 1);
    let violation = history.check_step(&[view(0)], counter(2)).unwrap_err().to_string();
    assert!(
        violation.starts_with(&format!("INV-LVS-003 IdempotentIncrement broke for {object}")),
        "{violation}"
    );
}

#[test]
fn each_rule_of_a_tracked_view_notices_a_wrong_step() {
    use tracking::{ALL, Step};
    let [owner, stranger] = [1, 2].map(|number| Some(UserId::from(Uuid::from_u128(number))));
    let session = Uuid::max().into();
    let own = TrackedView::open(Uuid::max().into(), Uuid::max().into(), owner, Some(session), NOW);
    let anonymous = TrackedView { user: None, ..own };
    let ended = TrackedView { closed_at: Some(NOW), ..own };
    let right = Step {
        before: own,
        call: Call::Page,
        caller: owner,
        now: NOW,
        after: own,
        is_session_open: true,
        session_active_at: NOW,
    };
    Invariant::check_all(ALL, "the subject", &right).unwrap();

    assert_breaks(ALL, "INV-SES-001", Step { caller: stranger, after: ended, ..right });
    assert_breaks(ALL, "INV-SES-001", Step { before: anonymous, after: anonymous, ..right });
    assert_breaks(ALL, "INV-SES-001", Step { after: anonymous, ..right });
    assert_breaks(ALL, "INV-SES-002", Step { call: Call::CloseSession(session), ..right });
    assert_breaks(
        ALL,
        "INV-SES-002",
        Step { call: Call::CloseSession(Uuid::nil().into()), after: ended, ..right },
    );
    assert_breaks(ALL, "INV-SES-003", Step { now: NOW + Duration::minutes(30), ..right });
    let tomorrow = NOW + Duration::DAY;
    assert_breaks(ALL, "INV-SES-003", Step { now: tomorrow, session_active_at: tomorrow, ..right });
    assert!(tracking::check_step(own, Call::Page, stranger, NOW, ended, None).is_err());
}
