//! Who has made a view.

use domain_popularity::{Calendar, DatedView, SessionUsers, SignIn, StatedId, Viewer};
use proptest::collection::vec;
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

}

#[test]
fn an_erasure_takes_a_persons_own_views_and_leaves_those_of_their_sessions() {
    let [person, other, session] = [1, 2, 3].map(Uuid::from_u128);
    let today = Calendar::default().day_of(NOW);
    let user_of = |session, user| SessionUsers::of([SignIn { viewed_at: NOW, user, session }]);
    for (viewer, session, users, expected) in [
        (person, None, SessionUsers::default(), Viewer::Erased),
        (other, None, SessionUsers::default(), Viewer::Known(other)),
        (person, Some(session), SessionUsers::default(), Viewer::Known(session)),
        (person, Some(session), user_of(session, other), Viewer::Known(other)),
        (person, Some(session), user_of(session, person), Viewer::Erased),
        (person, Some(person), user_of(person, other), Viewer::Erased),
    ] {
        let view = DatedView { session, ..in_ledger(0, Some(0), Viewer::Known(viewer)) };
        assert_eq!(view.without(person, &users, today).viewer, expected, "{view:?}, {users:?}");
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
