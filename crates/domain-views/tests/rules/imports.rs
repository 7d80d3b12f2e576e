//! Totals of an older system that include views which the ledger has too.

use domain_views::{Counter, Overlap, Totals};
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;

fn overlap(imported: (u64, i64), in_ledger: (u64, i64)) -> Overlap {
    let totals = |(views, seconds)| Totals::new(views, Duration::seconds(seconds), NOW);
    Overlap {
        imported: Counter { object: Uuid::max().into(), totals: totals(imported) },
        in_ledger: totals(in_ledger),
    }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn the_remainder_and_the_ledger_add_up_to_the_imported_views(
        imported in (1..20_u64, 0..99_i64),
        in_ledger in (1..20_u64, 0..99_i64),
    ) {
        let overlap = overlap(imported, in_ledger);
        let views = overlap.remainder().map(|remainder| remainder.totals.plus(overlap.in_ledger).views);
        prop_assert_eq!(views, (imported.0 >= in_ledger.0).then_some(imported.0));
        prop_assert!(overlap.remainder().is_none_or(|remainder| !remainder.totals.duration.is_negative()));
    }
}

#[test]
fn a_time_without_a_fraction_includes_its_whole_second() {
    let until = |time| Overlap::included_until(&Totals::new(1, Duration::ZERO, time)).unwrap() - NOW;
    assert_eq!(until(NOW), Duration::microseconds(999_999));
    assert_eq!(until(NOW + Duration::MILLISECOND), Duration::MILLISECOND);
}
