//! The timing of the self-audit, its result, and lost views.

use domain_views::{AuditResult, GrossSize, LostViews, RecountGain, time_until_next_audit};
use time::Duration;

use crate::NOW;

#[test]
fn audits_take_a_small_share_of_the_time_and_are_neither_constant_nor_days_apart() {
    let pauses = [0, 3, 300, 3600].map(|seconds| time_until_next_audit(Duration::seconds(seconds)));
    assert_eq!(
        pauses,
        [Duration::seconds(20), Duration::seconds(597), Duration::hours(6), Duration::hours(49)]
    );
}

#[test]
fn the_later_finding_holds_and_a_result_is_overdue_after_two_days() {
    let earlier = NOW - Duration::HOUR;
    let never = AuditResult {
        expected_since: earlier,
        proved_at: None,
        drifted_at: None,
        next_audit_at: NOW,
        read_at: NOW,
    };
    let with = |proved_at, drifted_at| AuditResult { proved_at, drifted_at, ..never };
    assert!(!never.has_drift() && with(None, Some(NOW)).has_drift());
    assert!(with(Some(earlier), Some(NOW)).has_drift());
    assert!(!with(Some(NOW), Some(earlier)).has_drift() && !with(Some(NOW), Some(NOW)).has_drift());

    let proved = with(Some(NOW), None);
    assert_eq!([never.age(NOW), proved.age(earlier)], [Duration::HOUR, Duration::ZERO]);
    let two_days_later = NOW + Duration::days(2);
    assert!(never.is_overdue(two_days_later) && !proved.is_overdue(two_days_later));
}

#[test]
fn any_fall_of_the_sum_is_a_loss_and_a_smaller_ledger_only_calls_for_an_audit() {
    let earlier = GrossSize { views: 100, ledger_bytes: 1000 };
    let judge = |views, ledger_bytes| {
        let present = GrossSize { views, ledger_bytes };
        (present.views_lost_since(earlier), present.has_shrunk_since(earlier))
    };
    assert_eq!([judge(100, 900), judge(101, 1000)], [(0, false); 2]);
    assert_eq!([judge(99, 1000), judge(100, 899)], [(1, true), (0, true)]);
}

#[test]
fn a_recount_mends_only_what_it_has_brought_back() {
    let after = |raised: i64, from_file| {
        let left = LostViews { deleted: 200, expired: 50 }.after_recount(RecountGain {
            raised: raised + 7,
            unread: 7,
            from_file,
        });
        (left.deleted, left.expired)
    };
    assert_eq!([after(0, 0), after(-10, 10)], [(200, 50); 2]);
    assert_eq!(after(120, 120), (80, 50));
    assert_eq!(after(230, 0), (0, 50), "the topic cannot have an expired view");
    assert_eq!([after(230, 100), after(300, 30)], [(0, 20); 2]);
    assert_eq!(after(300, 300), (0, 0));
}
