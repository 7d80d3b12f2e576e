//! What a rebuild takes for a view. The oracle knows which event has really counted, and what each source has lost.

use domain_views::{LedgerVersion, RebuildChoice, ViewValues, ViewVersions};
use proptest::collection::vec;
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::NOW;

fn values(object: u128, milliseconds: i64, age_milliseconds: i64) -> ViewValues {
    ViewValues {
        id: Uuid::max().into(),
        object: Uuid::from_u128(object).into(),
        duration: Duration::milliseconds(milliseconds),
        last_activity_at: NOW - Duration::milliseconds(age_milliseconds),
    }
}

/// The events of one view, in the order in which they were sent. Any two differ clearly.
fn events() -> impl Strategy<Value = Vec<ViewValues>> {
    let all = vec![values(1, 5000, 0), values(2, 5000, 0), values(1, 7000, 0), values(1, 3000, 0)];
    (Just(all).prop_shuffle(), 1..4_usize).prop_map(|(all, count)| all[..count].to_vec())
}

fn wrong_file_rows() -> impl Strategy<Value = Vec<ViewValues>> {
    vec(Just(values(9, 0, 0)), 0..2)
}

fn settled(values: ViewValues) -> Option<LedgerVersion> {
    Some(LedgerVersion { values, is_recent: false, has_gap: false })
}

/// What has become of the event that has counted.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Read,
    DeletedByKafka,
    /// Its object's views came from a file.
    NeverOnTopic,
    SentAfterTheRead,
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_right_row_is_never_replaced_whatever_the_topic_lacks(
        mut events in events(), counted: prop::sample::Index, file_rows in wrong_file_rows(),
        fate in prop::sample::select(&[Fate::Read, Fate::DeletedByKafka, Fate::NeverOnTopic, Fate::SentAfterTheRead][..]),
    ) {
        let values = *counted.get(&events);
        events.retain(|&event| fate == Fate::Read || event != values);
        let ledger = Some(LedgerVersion { values, has_gap: fate == Fate::NeverOnTopic, is_recent: fate == Fate::SentAfterTheRead });
        let is_doubtful = matches!(fate, Fate::DeletedByKafka | Fate::NeverOnTopic) && !events.is_empty();
        let choice = ViewVersions { ledger, events, file_rows }.choose(fate != Fate::DeletedByKafka);
        prop_assert_eq!(choice, if is_doubtful { RebuildChoice::KeepInDoubt } else { RebuildChoice::Keep });
    }

    #[test]
    fn a_whole_topic_gives_its_first_event_to_a_lost_or_damaged_row(events in events(), is_damaged: bool, file_rows in wrong_file_rows()) {
        let ledger = settled(values(8, 0, 0)).filter(|_| is_damaged);
        prop_assert_eq!(ViewVersions { ledger, events: events.clone(), file_rows }.choose(true), RebuildChoice::TakeEvent(events[0]));
    }

    #[test]
    fn an_export_brings_back_the_view_that_had_counted_unless_the_topic_has_it_more_exactly(
        sent in events(), deleted in 0..4_usize, dropped_milliseconds in 0..1000_i64,
    ) {
        let exported = ViewValues { duration: sent[0].duration - Duration::milliseconds(dropped_milliseconds), ..sent[0] };
        let events = sent.iter().copied().skip(deleted).collect();
        let expected = if deleted == 0 { RebuildChoice::TakeEvent(sent[0]) } else { RebuildChoice::TakeFileRow(exported) };
        let versions = ViewVersions { ledger: None, events, file_rows: vec![exported, values(9, 0, 0)] };
        prop_assert_eq!(versions.choose(false), expected);
    }
}

#[test]
fn a_row_of_the_file_is_a_conflict_from_a_second_of_difference() {
    let kept = values(1, 5000, 5000);
    let conflicts = |row| {
        let versions = ViewVersions { ledger: settled(kept), events: Vec::new(), file_rows: vec![row, row] };
        versions.count_file_conflicts(RebuildChoice::Keep)
    };
    assert_eq!([values(1, 4001, 5999), values(1, 5999, 4001)].map(conflicts), [0, 0]);
    assert_eq!(
        [values(2, 5000, 5000), values(1, 6000, 5000), values(1, 5000, 6000), values(1, 5000, 4000)]
            .map(conflicts),
        [2; 4]
    );

    let replaced =
        ViewVersions { ledger: settled(values(2, 0, 0)), events: vec![kept], file_rows: vec![kept] };
    assert_eq!(replaced.count_file_conflicts(RebuildChoice::TakeEvent(kept)), 0);
}
