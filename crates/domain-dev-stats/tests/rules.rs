//! The rules of dev-stats.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;

use domain_dev_stats::{
    CountedView, Difference, FunnelQuery, Grouping, LedgerView, RETENTION, StoredView, ViewFact, ViewStatus,
    ViewValues, compare,
};
use proptest::prelude::*;
use testkit::property::check;
use time::macros::{date, datetime};
use time::{Date, Duration, OffsetDateTime};
use uuid::Uuid;

const NOW: OffsetDateTime = datetime!(2027-06-15 12:00 UTC);

fn values(object: u128) -> ViewValues {
    ViewValues { object: Uuid::from_u128(object), last_activity_at: NOW, duration: Duration::SECOND }
}

fn view(id: u128, object: u128) -> CountedView {
    CountedView { id: Uuid::from_u128(id), values: values(object) }
}

/// The values with which a fact counts.
fn counting(counted: CountedView, status: ViewStatus) -> Option<(Uuid, ViewValues)> {
    match status {
        ViewStatus::Counted => Some((counted.id, counted.values)),
        ViewStatus::Amended(values) => Some((counted.id, values)),
        ViewStatus::Void | ViewStatus::Replaced | ViewStatus::Lost => None,
    }
}

#[test]
fn writing_the_differences_makes_any_store_count_what_the_ledger_counts() {
    let statuses = [
        ViewStatus::Counted,
        ViewStatus::Void,
        ViewStatus::Amended(values(9)),
        ViewStatus::Replaced,
        ViewStatus::Lost,
    ];
    let ledger = prop::collection::btree_map(0..6_u128, (0..2_u128, 0..3_usize), 0..6);
    let stored = prop::collection::btree_map((0..6_u128, 0..2_u128), (any::<bool>(), 0..5_usize), 0..12);
    check(500, (ledger, stored), |(ledger, stored)| {
        let ledger = Vec::from_iter(ledger.into_iter().map(|(id, (object, status))| LedgerView {
            counted: view(id, object),
            status: statuses[status],
        }));
        let key = |view: CountedView| (view.id, view.values.object);
        let mut stored = BTreeMap::from_iter(stored.into_iter().map(|((id, object), (has_fact, status))| {
            (
                key(view(id, object)),
                StoredView { counted: view(id, object), has_fact, status: statuses[status] },
            )
        }));

        for difference in compare(&ledger, &Vec::from_iter(stored.values().copied()), NOW) {
            let (Difference::MissingFact(counted) | Difference::WrongStanding(LedgerView { counted, .. })) =
                difference;
            let row = stored.entry(key(counted)).or_insert(StoredView {
                counted,
                has_fact: false,
                status: ViewStatus::Counted,
            });
            match difference {
                Difference::MissingFact(_) => row.has_fact = true,
                Difference::WrongStanding(view) => row.status = view.status,
            }
        }
        let stored = Vec::from_iter(stored.into_values());
        let in_store =
            stored.iter().filter(|view| view.has_fact).filter_map(|view| counting(view.counted, view.status));
        let in_ledger = ledger.iter().filter_map(|view| counting(view.counted, view.status));
        prop_assert_eq!(Vec::from_iter(in_store), Vec::from_iter(in_ledger));
        prop_assert_eq!(compare(&ledger, &stored, NOW), []);
        Ok(())
    });
}

#[test]
fn an_expired_view_makes_no_difference_unless_it_was_amended_into_the_three_years() {
    let counted =
        CountedView { values: ViewValues { last_activity_at: NOW - RETENTION, ..values(1) }, ..view(1, 1) };
    assert_eq!(compare(&[LedgerView { counted, status: ViewStatus::Void }], &[], NOW), []);
    let amended = LedgerView { counted, status: ViewStatus::Amended(values(1)) };
    assert_eq!(compare(&[amended], &[], NOW), [Difference::WrongStanding(amended)]);
}

#[test]
fn the_first_event_names_the_viewer_and_any_event_beats_the_ledger() {
    let from_event = |offset| ViewFact::from_event(view(1, 1), None, Some(Uuid::max()), offset);
    assert!(from_event(7).precedence > from_event(8).precedence);
    assert!(from_event(1 << 62).precedence > ViewFact::from_ledger(view(1, 1)).precedence);
    assert_eq!(from_event(7).session, None);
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
