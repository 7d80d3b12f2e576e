use domain_views::{Consent, Correction, Totals};
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;

fn totals() -> impl Strategy<Value = Totals> {
    let with_views = (1..4_u64, 0..3_i64, 0..3_i64).prop_map(|(views, micros, time)| {
        Totals::new(views, Duration::microseconds(micros), NOW + Duration::microseconds(time))
    });
    proptest::option::of(with_views).prop_map(Option::unwrap_or_default)
}

fn correction(stored: Totals, recounted: Totals) -> Correction {
    Correction { object: Uuid::max().into(), stored, recounted }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn finding_more_views_needs_no_consent(stored in totals(), found in totals()) {
        prop_assert!(correction(stored, stored.plus(found)).is_allowed(Consent::Increases));
    }

    #[test]
    fn losing_any_view_needs_consent(kept in totals(), lost in totals()) {
        let correction = correction(kept.plus(lost), kept);
        prop_assert_eq!(correction.is_allowed(Consent::Increases), lost.views == 0);
        prop_assert!(correction.is_allowed(Consent::AnyChange));
    }

    #[test]
    fn inv_lvs_002_and_004_hold_through_any_correction_without_consent(stored in totals(), recounted in totals()) {
        if correction(stored, recounted).is_allowed(Consent::Increases) {
            prop_assert!(recounted.views >= stored.views && recounted.duration >= stored.duration);
            prop_assert!(recounted.last_viewed_at >= stored.last_viewed_at);
        }
    }
}
