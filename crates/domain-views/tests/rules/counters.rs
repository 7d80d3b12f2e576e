//! The two pure steps of counting a batch sort their results, so that writers cannot deadlock.

use domain_views::{View, distinct, fold};
use proptest::prelude::*;

use crate::histories::{admitted, batch};

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_batch_is_sorted_by_id_and_its_deltas_by_object(batch in batch()) {
        let views = distinct(&admitted(&batch));
        prop_assert!(views.iter().map(View::id).is_sorted_by(|left, right| left < right));
        prop_assert!(fold(views).is_sorted_by(|left, right| left.object < right.object));
    }
}
