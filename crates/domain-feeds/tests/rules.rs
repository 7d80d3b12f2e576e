use domain_feeds::{ActionKind, LatestActivity, Lead, LeadExpiry, LeadStatus, LinkStats, LinkUseGroup};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

const START: OffsetDateTime = OffsetDateTime::UNIX_EPOCH;

/// Each group has two visits, and gives its user, recipient and session. Zero stands for none.
fn visitors(groups: &[[u128; 3]]) -> u64 {
    let id = |number| (number != 0).then(|| Uuid::from_u128(number));
    let groups = groups.iter().map(|&[user, recipient, session]| LinkUseGroup {
        kind: ActionKind::VisitLink,
        user: id(user),
        recipient: id(recipient),
        session: id(session),
        count: 2,
        first_at: START,
        last_at: START,
    });
    LinkStats::of(&Vec::from_iter(groups)).visitors
}

#[test]
fn a_visitor_is_the_user_or_else_the_recipient_or_else_the_session() {
    assert_eq!(visitors(&[[0, 0, 0]]), 2, "nothing ties these visits together");
    assert_eq!(visitors(&[[0, 0, 7], [0, 0, 8]]), 2);
    assert_eq!(visitors(&[[0, 0, 7], [1, 0, 7], [1, 0, 8]]), 1, "the visitor has signed in");
    assert_eq!(visitors(&[[1, 0, 7], [2, 0, 7], [0, 0, 7]]), 2, "two users share a computer");
    assert_eq!(visitors(&[[0, 1, 7], [0, 1, 8], [0, 1, 0], [1, 1, 9]]), 1, "the client comes back");
    assert_eq!(visitors(&[[0, 1, 7], [0, 0, 7]]), 1, "the client also has the general link");
    assert_eq!(visitors(&[[0, 1, 7], [2, 1, 8]]), 2, "the client has passed the link on to a user");
}

#[test]
fn a_lead_expires_without_activity_and_new_activity_revives_it() {
    let expiry = LeadExpiry(Duration::days(30));
    let lead = Lead { investor: Uuid::max(), created_at: START, last_activity_at: START + Duration::DAY };
    let end = START + Duration::days(31);
    assert_eq!(expiry.expires_at(&lead), end);
    assert_eq!(expiry.status(&lead, end - Duration::MICROSECOND), LeadStatus::Active);
    assert_eq!(expiry.status(&lead, end), LeadStatus::Expired);

    assert_eq!(lead.with_activity(LatestActivity { view_at: Some(START), visit_at: None }), lead);
    let revived = lead.with_activity(LatestActivity { view_at: Some(START), visit_at: Some(end) });
    assert_eq!(expiry.status(&revived, end), LeadStatus::Active);
}
