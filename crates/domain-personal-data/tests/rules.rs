//! The order of an erasure, what an export hides, and which events a tombstone covers.

use domain_personal_data::{
    DataCategory, ErasureStep, Origin, Tombstone, TopicEnds, Treatment, erasure_plan,
};
use proptest::prelude::*;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};

const ERASED_AT: OffsetDateTime = datetime!(2026-03-01 12:00 UTC);
const END: i64 = 100;

fn tombstone() -> Tombstone {
    Tombstone { erased_at: ERASED_AT, topic_ends: Some(TopicEnds::from([("views".into(), vec![0, END])])) }
}

fn origin(seconds_after_erasure: i64, offset: i64) -> Origin {
    let occurred_at = ERASED_AT + Duration::seconds(seconds_after_erasure);
    Origin { occurred_at, topic: "views".into(), partition: 1, offset }
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn an_event_that_was_on_the_topic_is_covered_whatever_its_time(seconds in -99_999..99_999_i64, offset in 0..END) {
        prop_assert!(tombstone().covers(&origin(seconds, offset)));
    }

    #[test]
    fn a_request_is_judged_like_an_event_that_was_sent_after_the_erasure(seconds in -9..9_i64) {
        let origin = origin(seconds, END);
        prop_assert_eq!(tombstone().covers_request(origin.occurred_at), tombstone().covers(&origin));
    }

    #[test]
    fn a_later_record_is_covered_only_if_its_event_is_old(seconds in -9..9_i64, offset in END..END + 3) {
        prop_assert_eq!(tombstone().covers(&origin(seconds, offset)), seconds <= 0);
    }
}

#[test]
fn an_offset_counts_only_in_its_own_partition_and_unknown_ends_cover_everything() {
    assert!(!tombstone().covers(&Origin { partition: 0, ..origin(1, 0) }));
    assert!(!tombstone().covers(&Origin { partition: 2, ..origin(1, 0) }));
    assert!(!tombstone().covers(&Origin { topic: "other".into(), ..origin(1, 0) }));
    assert!(Tombstone { topic_ends: None, ..tombstone() }.covers(&origin(1, END)));
}

#[test]
fn what_emits_events_is_erased_before_the_tombstone_and_everything_after_it() {
    let everything = ErasureStep::Erase(DataCategory::ALL.into());
    let [ErasureStep::Erase(first), ErasureStep::Mark, last] = &erasure_plan(false)[..] else {
        panic!("no tombstone")
    };
    assert_eq!(*last, everything);
    for category in DataCategory::ALL {
        if matches!(category.treatment(), Treatment::DeleteSelection | Treatment::EndView) {
            assert!(first.contains(category), "{category:?}");
        }
    }
    assert!(!first.contains(&DataCategory::DeadLetters), "letters are searched only once");
    assert_eq!(erasure_plan(true), [everything], "a repeat must not move the tombstone");
}

#[test]
fn somebody_elses_row_is_exported_without_what_only_its_owner_may_see() {
    let hidden = |is_own_row| {
        let fields = DataCategory::ALL.iter().flat_map(|category| {
            category.hidden_fields(is_own_row).iter().map(|field| format!("{}.{field}", category.name()))
        });
        Vec::from_iter(fields).join(" ")
    };
    assert_eq!(
        hidden(false),
        "shares.publicCode snapshots.selection linkUses.sessionId crmEntries.selectionName deadLetters.value"
    );
    assert_eq!(hidden(true), "");
}

#[test]
fn a_topic_that_was_created_again_does_not_hide_the_person_for_ever() {
    assert!(!tombstone().covers(&origin(Duration::days(8).whole_seconds(), 0)));
}
