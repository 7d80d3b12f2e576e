//! The self-audit's comparison.

use domain_views::{Counter, PartAudit, PartResult, Summand, Totals};
use kernel::Uuid;
use proptest::collection::vec;
use proptest::prelude::*;
use time::{Duration, OffsetDateTime};

use crate::seeded;

fn summand((object, seconds, is_doubtful): (u128, i64, bool)) -> Summand {
    let duration = Duration::seconds(seconds);
    let totals = Totals::new(1, duration, OffsetDateTime::UNIX_EPOCH + duration);
    Summand { counter: Counter { object: Uuid::from_u128(object).into(), totals }, is_doubtful }
}

fn audit(counted: &[Summand], found: &[Summand]) -> PartAudit {
    let mut sums = std::collections::BTreeMap::<_, Totals>::new();
    for Summand { counter, .. } in counted {
        let sum = sums.entry(counter.object).or_default();
        *sum = sum.plus(counter.totals);
    }
    let mut audit =
        PartAudit::new(sums.into_iter().rev().map(|(object, totals)| Counter { object, totals }).collect());
    found.iter().for_each(|&summand| audit.add(summand));
    audit
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn counters_are_right_exactly_if_they_hold_every_view_once(
        views in vec((0..4_u128, 0..9_i64, Just(false)).prop_map(summand), 1..20),
    ) {
        prop_assert_eq!(audit(&views, &views).result(), PartResult::Right);
        prop_assert_eq!(audit(&views, &views[1..]).result(), PartResult::Wrong);
        prop_assert!(!audit(&views, &views[1..]).has_found_loss());
        prop_assert!(audit(&views[1..], &views).has_found_loss());
    }

    #[test]
    fn a_doubtful_view_that_a_counter_lacks_is_neither_wrong_nor_right(
        views in vec(((0..4_u128, 0..9_i64, any::<bool>()).prop_map(summand), any::<bool>()), 0..20),
    ) {
        let counted = views.iter().filter(|(view, was_counted)| !view.is_doubtful || *was_counted);
        let counted = Vec::from_iter(counted.map(|(view, _)| *view));
        let found = Vec::from_iter(views.iter().map(|(view, _)| *view));
        let result = audit(&counted, &found).result();
        prop_assert_ne!(&result, &PartResult::Wrong);
        prop_assert_eq!(result == PartResult::Right, counted.len() == found.len());
    }
}

#[test]
fn only_the_same_shortfall_twice_is_drift() {
    let lacking = |seconds| audit(&[], &[summand((1, seconds, true))]).result();
    assert!(lacking(5).confirms(&lacking(5)));
    assert!(!lacking(5).confirms(&lacking(6)));
    assert!(!PartResult::Wrong.confirms(&PartResult::Right));
    assert!(PartResult::Wrong.confirms(&PartResult::Wrong));
}
