use domain_feeds::{ActionKind, InvestorVisit, Lead, LeadExpiry, LeadStatus, LinkUse, SelectionLink, Visits};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

fn day(number: i64) -> OffsetDateTime {
    OffsetDateTime::UNIX_EPOCH + Duration::days(number)
}

fn visit_on(number: i64) -> Visits {
    Visits { count: 1, first_at: Some(day(number)), last_at: Some(day(number)) }
}

/// It was sent something on the days 10 and 20.
fn lead(viewed_on: Option<i64>, visits: Visits) -> Lead {
    Lead::new(Uuid::max(), day(10), day(20)).with_activity(viewed_on.map(day), visits)
}

#[test]
fn the_last_activity_is_the_latest_sending_visit_or_view() {
    assert_eq!(lead(None, Visits::default()).last_activity_at(), day(20));
    assert_eq!(lead(Some(15), visit_on(16)).last_activity_at(), day(20));
    assert_eq!(lead(Some(22), visit_on(21)).last_activity_at(), day(22));
    assert_eq!(lead(Some(22), visit_on(21).plus(visit_on(23))).cursor().at, day(23));
}

#[test]
fn an_agent_does_not_learn_of_a_view_from_before_the_first_sending() {
    assert_eq!(lead(Some(9), Visits::default()).last_viewed_at, None);
    assert_eq!(lead(Some(10), Visits::default()).last_viewed_at, Some(day(10)));
}

#[test]
fn visits_add_up_in_any_order() {
    let sum = Visits { count: 3, first_at: Some(day(1)), last_at: Some(day(3)) };
    for days in [[1, 2, 3], [3, 1, 2], [2, 3, 1]] {
        assert_eq!(days.map(visit_on).into_iter().fold(Visits::default(), Visits::plus), sum);
    }
    assert_eq!(sum.plus(Visits::default()), sum);
}

#[test]
fn a_lead_expires_without_activity_and_new_activity_revives_it() {
    let expiry = LeadExpiry(Duration::days(30));
    let idle = lead(None, Visits::default());
    assert_eq!(expiry.expires_at(&idle), day(50));
    assert_eq!(expiry.status(&idle, day(50) - Duration::MICROSECOND), LeadStatus::Active);
    assert_eq!(expiry.status(&idle, day(50)), LeadStatus::Expired);
    assert_eq!(expiry.status(&lead(None, visit_on(50)), day(50)), LeadStatus::Active);
}

#[test]
fn a_visit_is_the_investors_only_through_their_link_and_not_with_another_users_token() {
    let [id, selection, agent, investor, stranger] = [1, 2, 3, 4, 5].map(Uuid::from_u128);
    let investor_visit = |kind, recipient, user| {
        let link = SelectionLink { selection, owner: agent, recipient };
        LinkUse { id, kind, occurred_at: day(1), link, user, session: None }.investor_visit()
    };
    let visit = Some(InvestorVisit { id, agent, investor, selection, visited_at: day(1) });
    assert_eq!(investor_visit(ActionKind::VisitLink, Some(investor), None), visit);
    assert_eq!(investor_visit(ActionKind::VisitLink, Some(investor), Some(investor)), visit);
    assert_eq!(investor_visit(ActionKind::VisitLink, Some(investor), Some(stranger)), None);
    assert_eq!(investor_visit(ActionKind::VisitLink, None, Some(investor)), None);
    assert_eq!(investor_visit(ActionKind::CopyLink, Some(investor), Some(investor)), None);
}
