//! Leads, visits through links, and what the feeds keep.
#![allow(clippy::unwrap_used)]

use domain_feeds::{
    ActionKind, Attachment, EventPosition, InvestorVisit, Lead, LeadExpiry, LeadStatus, LinkUse,
    SelectionLink, Visits, latest_sendings,
};
use kernel::Cursor;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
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

const OWNER: Uuid = Uuid::from_u128(1);

fn sending(selection: u128, day_number: i64) -> Attachment {
    Attachment {
        position: EventPosition {
            occurred_at: day(day_number),
            version: day_number,
            message_id: Uuid::from_u128(selection),
        },
        agent: OWNER,
        investor: Uuid::max(),
        selection: Uuid::from_u128(selection),
        name: format!("As on day {day_number}"),
    }
}

/// One sending a day from day 0 on, in the order of sending and in some order of arrival.
fn sendings() -> impl Strategy<Value = (Vec<Attachment>, Vec<Attachment>)> {
    vec(1..4_u128, 0..8).prop_flat_map(|selections| {
        let sent = Vec::from_iter((0..).zip(selections).map(|(day, selection)| sending(selection, day)));
        (Just(sent.clone()), Just(sent).prop_shuffle())
    })
}

fn link_use() -> impl Strategy<Value = LinkUse> {
    let person = || option::of((1..4_u128).prop_map(Uuid::from_u128));
    (any::<bool>(), person(), person()).prop_map(|(is_visit, recipient, user)| LinkUse {
        id: Uuid::max(),
        kind: if is_visit { ActionKind::VisitLink } else { ActionKind::CopyLink },
        occurred_at: day(1),
        link: SelectionLink { selection: Uuid::max(), owner: OWNER, recipient },
        user,
        session: None,
    })
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn visits_add_up_in_any_order(days in vec(0..99_i64, 0..6)) {
        let sum = days.iter().copied().map(visit_on).fold(Visits::default(), Visits::plus);
        let mut days = Vec::from_iter(days.into_iter().map(day));
        days.sort();
        prop_assert_eq!(sum, Visits { count: days.len() as u64, first_at: days.first().copied(), last_at: days.last().copied() });
    }

    #[test]
    fn a_lead_and_its_card_do_not_depend_on_the_order_of_arrival((sent, arrived) in sendings()) {
        let last_day = day(sent.len() as i64 - 1);
        prop_assert_eq!(Lead::of_sendings(&arrived), sent.first().map(|_| Lead::new(Uuid::max(), day(0), last_day)));

        // The oracle is an agent who replaces a selection on the card each time that they send it.
        let mut card = Vec::<Attachment>::new();
        for sending in sent {
            card.retain(|shown| shown.selection != sending.selection);
            card.push(sending);
        }
        let mut latest = latest_sendings(arrived);
        latest.sort_by_key(|sending| Cursor::from(sending.position));
        prop_assert_eq!(latest, card);
    }

    #[test]
    fn only_an_owners_visit_to_their_own_link_does_not_count(link_use in link_use()) {
        let is_own_visit = matches!(link_use, LinkUse { kind: ActionKind::VisitLink, user: Some(OWNER), .. });
        prop_assert_eq!(link_use.counts(), !is_own_visit);
    }

    #[test]
    fn a_repeat_may_gain_or_lose_its_token_and_change_nothing_else(first in link_use(), other in link_use()) {
        let without_token = LinkUse { user: None, ..first };
        prop_assert!(first.is_repeated_by(&first) && first.is_repeated_by(&without_token) && without_token.is_repeated_by(&first));
        for second in [LinkUse { kind: other.kind, ..first }, LinkUse { link: other.link, ..first }] {
            prop_assert_eq!(first.is_repeated_by(&second), second == first);
        }
        let by_another_user = LinkUse { user: Some(Uuid::max()), ..first };
        prop_assert_eq!(first.is_repeated_by(&by_another_user), first.user.is_none());
    }

    /// An erasure must find every id of a person that the row holds.
    #[test]
    fn a_use_names_everybody_whose_id_it_holds(link_use in link_use(), person in (1..4_u128).prop_map(Uuid::from_u128)) {
        prop_assert_eq!(link_use.people().any(|named| named == person), format!("{link_use:?}").contains(&person.to_string()));
    }
}

#[test]
fn the_crm_takes_only_a_sending_and_quotes_little_of_another_action() {
    assert_eq!(sending(1, 1).admit("sENT"), Ok(sending(1, 1)));
    let error = sending(1, 1).admit(&"x".repeat(99)).unwrap_err().to_string();
    assert!(error.starts_with(&format!("Action is \"{}\",", "x".repeat(64))), "{error}");
}

/// These names are stored.
#[test]
fn an_action_is_read_back_from_its_name_and_says_whether_it_names_the_selection() {
    for (name, has_name) in [
        ("CreateSelection", true),
        ("UpdateSelection", true),
        ("ShareSelection", true),
        ("AddToSelection", false),
        ("DeleteSelection", false),
        ("VisitSelectionLink", false),
        ("CopySelectionLink", false),
    ] {
        let kind: ActionKind = name.parse().unwrap();
        assert_eq!((kind.name(), kind.has_name()), (name, has_name));
    }
}
