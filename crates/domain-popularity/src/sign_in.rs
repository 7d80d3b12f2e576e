//! A session's anonymous views and its user are one viewer.

use std::collections::{BTreeMap, HashMap};

use time::OffsetDateTime;
use uuid::Uuid;

use crate::{DatedView, Viewer};

/// A user has made a view in a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SignIn {
    pub viewed_at: OffsetDateTime,
    pub user: Uuid,
    pub session: Uuid,
}

/// The user of each session that has one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SessionUsers(HashMap<Uuid, SignIn>);

impl SessionUsers {
    /// If several users share a session's id, it belongs to the one with the earliest view. So the order in which
    /// the events arrive does not matter.
    pub fn of(sign_ins: impl IntoIterator<Item = SignIn>) -> Self {
        let mut earliest = HashMap::<_, SignIn>::new();
        for sign_in in sign_ins {
            earliest
                .entry(sign_in.session)
                .and_modify(|known| *known = sign_in.min(*known))
                .or_insert(sign_in);
        }
        Self(earliest)
    }

    /// The users of the sessions that have several. Only with one of them can a session's view be with the wrong user.
    pub fn rivals(sign_ins: &[SignIn]) -> Vec<Uuid> {
        let mut users_by_session = BTreeMap::<_, Vec<_>>::new();
        for sign_in in sign_ins {
            users_by_session.entry(sign_in.session).or_default().push(sign_in.user);
        }
        users_by_session.into_values().filter(|users| users.len() > 1).flatten().collect()
    }

    /// An anonymous view counts for the user of its session, or else for the session.
    pub fn apply(&self, view: DatedView) -> DatedView {
        let Some(session) = view.session else { return view };
        let viewer = self.0.get(&session).map_or(session, |sign_in| sign_in.user);
        DatedView { viewer: Viewer::Known(viewer), ..view }
    }
}
