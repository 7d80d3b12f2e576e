//! The rules of dev-stats.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, HashSet};

use domain_dev_stats::{
    FactDifference, FactStatus, FunnelQuery, Grouping, ImportedPlacement, ItemFact, Placement, RETENTION,
    Shipment, StoredView, ViewFact, ViewStatus, compare_placements, compare_views, is_audit_overdue,
    lost_views, time_until_next_audit,
};
use kernel::{AdjustedView, ViewValues};
use property::check;
use proptest::prelude::*;
use time::macros::{date, datetime};
use time::{Date, Duration, OffsetDateTime};
use uuid::Uuid;

const NOW: OffsetDateTime = datetime!(2027-06-15 12:00 UTC);

fn view(id: u128, object: u128) -> ViewValues {
    let object = Uuid::from_u128(object).into();
    ViewValues { id: Uuid::from_u128(id).into(), object, last_activity_at: NOW, duration: Duration::SECOND }
}

fn unadjusted(counted: ViewValues) -> AdjustedView {
    AdjustedView { counted, adjusted: Some(counted) }
}

/// The values with which a fact counts.
fn counting(counted: ViewValues, status: ViewStatus) -> Option<ViewValues> {
    match status {
        ViewStatus::Counted => Some(counted),
        ViewStatus::Amended(values) => Some(values),
        ViewStatus::Void | ViewStatus::Replaced | ViewStatus::Lost => None,
    }
}

#[test]
fn shipping_the_differences_makes_any_store_count_what_the_ledger_counts() {
    let statuses = |id| {
        [
            ViewStatus::Counted,
            ViewStatus::Void,
            ViewStatus::Amended(view(id, 9)),
            ViewStatus::Replaced,
            ViewStatus::Lost,
        ]
    };
    let ledger = prop::collection::btree_map(0..6_u128, (0..2_u128, 0..3_usize), 0..6);
    let stored = prop::collection::btree_map((0..6_u128, 0..2_u128), (any::<bool>(), 0..5_usize), 0..12);
    check(500, (ledger, stored), |(ledger, stored)| {
        let ledger = Vec::from_iter(ledger.into_iter().map(|(id, (object, status))| AdjustedView {
            counted: view(id, object),
            adjusted: [Some(view(id, object)), None, Some(view(id, 9))][status],
        }));
        let key = |view: ViewValues| (view.id, view.object);
        let mut stored = BTreeMap::from_iter(stored.into_iter().map(|((id, object), (has_fact, status))| {
            (
                key(view(id, object)),
                StoredView { counted: view(id, object), has_fact, status: statuses(id)[status] },
            )
        }));

        let mut shipment = Shipment::new(NOW);
        let differences = compare_views(&ledger, &Vec::from_iter(stored.values().copied()), NOW);
        for difference in &differences {
            if let FactDifference::WrongStatus(view) = difference {
                shipment.views.push(ViewFact::from_ledger(view.counted));
            }
        }
        let mut changed = ledger.clone();
        changed.retain(|view| differences.iter().any(|difference| difference.id() == view.counted.id.uuid()));
        shipment.add_changed_views(&changed, HashSet::new());
        for fact in shipment.views {
            let new = StoredView { counted: fact.view, has_fact: true, status: ViewStatus::Counted };
            stored.entry(key(fact.view)).or_insert(new).has_fact = true;
        }
        for view in shipment.statuses {
            stored.get_mut(&key(view.counted)).unwrap().status = view.status;
        }
        let stored = Vec::from_iter(stored.into_values());
        let in_store =
            stored.iter().filter(|view| view.has_fact).filter_map(|view| counting(view.counted, view.status));
        let in_ledger = ledger.iter().filter_map(|view| view.adjusted);
        prop_assert_eq!(Vec::from_iter(in_store), Vec::from_iter(in_ledger));
        prop_assert_eq!(compare_views(&ledger, &stored, NOW), []);
        Ok(())
    });
}

#[test]
fn an_expired_view_makes_no_difference_unless_it_was_amended_into_the_three_years() {
    let counted = ViewValues { last_activity_at: NOW - RETENTION, ..view(1, 1) };
    assert_eq!(compare_views(&[AdjustedView { counted, adjusted: None }], &[], NOW), []);
    let amended = AdjustedView { counted, adjusted: Some(view(1, 1)) };
    assert_eq!(compare_views(&[amended], &[], NOW), [FactDifference::WrongStatus(amended.into())]);
}

#[test]
fn a_changed_view_gets_a_status_only_if_it_may_have_had_another() {
    let ledger = [1, 2, 3].map(|id| unadjusted(view(id, 1)));
    let mut shipment = Shipment::new(NOW);
    shipment.views = vec![ViewFact::from_ledger(view(3, 2)), ViewFact::from_ledger(view(4, 1))];
    shipment.add_changed_views(&ledger, HashSet::from([ledger[1].counted.id]));
    let replaced = FactStatus { counted: view(3, 2), status: ViewStatus::Replaced };
    let lost = FactStatus { counted: view(4, 1), status: ViewStatus::Lost };
    assert_eq!(shipment.statuses, [replaced, lost, ledger[1].into(), ledger[2].into()]);
    assert_eq!([replaced, lost].map(|view| FactDifference::WrongStatus(view).is_lost_view()), [false, true]);
}

#[test]
fn a_shipment_leaves_out_what_has_expired() {
    for (read_at, left) in [(NOW + RETENTION - Duration::SECOND, 1), (NOW + RETENTION, 0)] {
        let mut shipment = Shipment::new(read_at);
        shipment.views.push(ViewFact::from_ledger(view(1, 1)));
        shipment.items.push(ItemFact { item: Uuid::max(), object: Uuid::max(), added_at: NOW });
        shipment.remove_expired();
        assert_eq!([shipment.views.len(), shipment.items.len()], [left, left]);
    }
}

#[test]
fn the_copies_of_a_fact_are_one_fact_with_its_latest_status() {
    let fact = StoredView { counted: view(1, 1), has_fact: true, status: ViewStatus::Counted };
    let void = StoredView { has_fact: false, status: ViewStatus::Void, ..fact };
    let ledger = [AdjustedView { counted: view(1, 1), adjusted: None }];
    assert_eq!(compare_views(&ledger, &[fact, fact, void], NOW), []);

    let replaced = StoredView { status: ViewStatus::Replaced, ..void };
    assert_eq!(compare_views(&[], &[fact, replaced], NOW), []);
}

#[test]
fn a_view_is_remembered_as_lost_while_it_is_hidden_as_that_and_could_still_return() {
    let stored = |id, status| StoredView { counted: view(id, 1), has_fact: false, status };
    let stored = [stored(1, ViewStatus::Lost), stored(2, ViewStatus::Lost), stored(3, ViewStatus::Counted)];
    let ledger = [unadjusted(view(2, 2))];
    let lost = FactStatus { counted: view(1, 1), status: ViewStatus::Lost };
    assert_eq!(lost_views(&ledger, &stored, NOW), [FactDifference::WrongStatus(lost)]);
    assert_eq!(lost_views(&ledger, &stored, NOW + RETENTION), []);
}

#[test]
fn of_two_placements_that_differ_the_later_one_holds() {
    let placed = |object, project, day| {
        let project = Uuid::from_u128(project);
        let placement =
            Placement { object: Uuid::from_u128(object), project, building: project, layout: project };
        ImportedPlacement { placement, imported_at: NOW + Duration::days(day) }
    };
    let imported = [placed(1, 1, 0), placed(2, 1, 1), placed(3, 1, 0), placed(4, 1, 0), placed(5, 1, 0)];
    let stored = [placed(1, 1, 1), placed(2, 2, 0), placed(3, 2, 1), placed(4, 2, 0), placed(6, 2, 0)];
    let later = [imported[1], stored[2], imported[3], imported[4], stored[4]];
    assert_eq!(compare_placements(&imported, &stored), later.map(FactDifference::WrongPlacement));
}

#[test]
fn audits_are_daily_and_come_sooner_while_there_is_a_difference() {
    assert_eq!(time_until_next_audit(0, Duration::SECOND), Duration::DAY);
    let pauses =
        [Duration::ZERO, Duration::MINUTE, Duration::HOUR].map(|time| time_until_next_audit(1, time));
    assert_eq!(pauses, [Duration::seconds(20), Duration::minutes(50), Duration::DAY]);
    assert_eq!([24, 25].map(|hours| is_audit_overdue(NOW, NOW + Duration::hours(hours))), [false, true]);
}

#[test]
fn the_first_event_names_the_viewer_and_any_event_beats_the_ledger() {
    let from_event = |offset| ViewFact::from_event(view(1, 1), None, Some(Uuid::max()), offset);
    // Kafka's offsets are far below the range of the type, and any two of them must differ.
    assert!(from_event(1 << 62).precedence > from_event((1 << 62) + 1).precedence);
    assert!(from_event(0).precedence > from_event(1).precedence);
    assert!(from_event(1 << 62).precedence > ViewFact::from_ledger(view(1, 1)).precedence);
    assert_eq!(from_event(7).session, None);
}

#[test]
fn an_erasure_takes_the_viewer_out_of_the_facts_that_it_covers_and_is_noted_in_the_others() {
    let [user, session] = [1, 2].map(|id| Some(Uuid::from_u128(id)));
    let fact = ViewFact::from_event(view(1, 1), user, session, 7);
    let person = |fact: ViewFact| (fact.viewer, fact.session, fact.known_erasure);
    assert_eq!(person(fact.after_erasure(NOW, true)), (None, None, None));
    assert_eq!(person(fact.after_erasure(NOW, false)), (user, session, Some(NOW)));
}

#[test]
fn a_view_that_no_adjustment_changes_is_plainly_counted() {
    assert_eq!(FactStatus::from(unadjusted(view(1, 1))).status, ViewStatus::Counted);
}

fn query(from: Date, to: Date, grouping: Grouping, zone: &str) -> FunnelQuery {
    FunnelQuery::new(Uuid::max(), Some(from), Some(to), grouping, &zone.parse().unwrap(), NOW).unwrap()
}

#[test]
fn a_range_includes_both_of_its_days_even_where_midnight_is_skipped() {
    let havana = query(date!(2026 - 03 - 07), date!(2026 - 03 - 08), Grouping::Day, "America/Havana");
    assert_eq!(havana.times, datetime!(2026-03-07 0:00 -5)..datetime!(2026-03-09 0:00 -4));
    assert_eq!(havana.periods[1].starts_at, datetime!(2026-03-08 1:00 -4));

    let months = query(date!(2026 - 01 - 31), date!(2026 - 03 - 01), Grouping::Month, "Europe/Moscow");
    let first_days = Vec::from_iter(months.periods.iter().map(|period| period.first_day));
    assert_eq!(first_days, [date!(2026 - 01 - 31), date!(2026 - 02 - 01), date!(2026 - 03 - 01)]);
    assert_eq!(query(Date::MIN, Date::MAX, Grouping::Day, "UTC").periods.len(), 1098);
}
