//! Totals of an older system that include views which the ledger has too.

use domain_views::{Counter, Overlap, OverlapCheck, OverlapChoice, RecountError, Totals};
use proptest::collection::vec;
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;

fn sum(seconds: &[i64]) -> Totals {
    let one = |&seconds: &i64| Totals::new(1, Duration::seconds(seconds), NOW);
    seconds.iter().map(one).fold(Totals::default(), Totals::plus)
}

fn overlap(object: u128, imported: &[i64], in_ledger: &[i64]) -> Overlap {
    Overlap {
        imported: Counter { object: Uuid::from_u128(object).into(), totals: sum(imported) },
        in_ledger: sum(in_ledger),
    }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_total_keeps_the_views_that_only_the_older_system_has_seen(only_old in vec(0..99_i64, 0..4), both in vec(0..99_i64, 1..4)) {
        let mut check = OverlapCheck::new(Some(OverlapChoice::Included)).unwrap();
        let remainder = check.resolve(&overlap(1, &[&only_old[..], &both].concat(), &both));
        prop_assert_eq!(remainder.map(|counter| counter.totals), Some(sum(&only_old)));
        prop_assert!(check.finish().is_ok());
    }

    #[test]
    fn a_refusal_counts_every_object_and_names_the_first_five(objects in 1..9_u128, are_included: bool) {
        let mut check = OverlapCheck::new(are_included.then_some(OverlapChoice::Included)).unwrap();
        let imported: &[i64] = if are_included { &[1] } else { &[1, 1, 1] };
        for object in 1..=objects {
            prop_assert_eq!(check.resolve(&overlap(object, imported, &[1, 1])), None);
        }
        let error = check.finish().unwrap_err();
        prop_assert_eq!(matches!(error, RecountError::TotalTooSmall(_)), are_included);
        let message = error.to_string();
        prop_assert!(message.starts_with(&format!("{objects} of the ")), "{}", message);
        for object in 1..=objects {
            prop_assert_eq!(message.contains(&Uuid::from_u128(object).to_string()), object <= 5);
        }
    }
}

#[test]
fn separate_views_need_no_check_and_shorter_ones_leave_no_negative_duration() {
    assert!(OverlapCheck::new(Some(OverlapChoice::Separate)).is_none());
    assert_eq!(overlap(1, &[1, 1], &[50]).remainder().unwrap().totals, sum(&[0]));
}

#[test]
fn a_time_without_a_fraction_includes_its_whole_second() {
    let until = |time| Overlap::included_until(&Totals::new(1, Duration::ZERO, time)).unwrap() - NOW;
    assert_eq!(until(NOW), Duration::microseconds(999_999));
    assert_eq!(until(NOW + Duration::MILLISECOND), Duration::MILLISECOND);
}
