//! Who has made a view.

use std::collections::BTreeSet;

use domain_popularity::{DatedView, SessionUsers, SignIn, StatedId, Viewer};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::{NOW, in_ledger};

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_session_belongs_to_its_earliest_user_in_any_order(seconds in vec(0..1000_i64, 0..4)) {
        let session = Uuid::max();
        let sign_in = |&second: &i64| SignIn { viewed_at: NOW + Duration::seconds(second), user: Uuid::from_u128(second as u128), session };
        let view = DatedView { session: Some(session), ..in_ledger(0, Some(0), Viewer::Known(session)) };
        let after = SessionUsers::of(seconds.iter().map(sign_in)).apply(view);
        prop_assert_eq!(after.viewer, Viewer::Known(seconds.iter().min().map_or(session, |second| sign_in(second).user)));
        prop_assert_eq!(SessionUsers::default().apply(after), view);
        prop_assert_eq!(after.forgotten().session, None);
    }

    #[test]
    fn the_rivals_are_those_who_share_a_session_with_somebody(pairs in btree_set((0..3_u128, 10..14_u128), 0..6)) {
        let sign_in = |&(session, user): &_| SignIn { viewed_at: NOW, user: Uuid::from_u128(user), session: Uuid::from_u128(session) };
        let sign_ins = Vec::from_iter(pairs.iter().map(sign_in));
        let shares = |own: &&SignIn| sign_ins.iter().any(|other| other.session == own.session && other.user != own.user);
        let expected = BTreeSet::from_iter(sign_ins.iter().filter(shares).map(|sign_in| sign_in.user));
        prop_assert_eq!(BTreeSet::from_iter(SessionUsers::rivals(&sign_ins)), expected);
    }
}

#[test]
fn the_viewer_is_the_user_or_else_the_session() {
    let [user, session] = [1, 2].map(Uuid::from_u128);
    assert_eq!(Viewer::of(StatedId::Id(user), StatedId::Id(session)).id(), Some(user));
    assert_eq!(Viewer::of(StatedId::Missing, StatedId::Id(session)).id(), Some(session));
    assert_eq!(Viewer::of(StatedId::Unreadable, StatedId::Id(session)), Viewer::Anonymous);
    assert_eq!(Viewer::of(StatedId::Missing, StatedId::Missing), Viewer::Anonymous);
}
