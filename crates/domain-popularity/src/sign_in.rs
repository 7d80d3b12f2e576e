//! A session's anonymous views and its user are one viewer.

use std::collections::HashMap;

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

    /// An anonymous view counts for the user of its session, or else for the session.
    pub fn viewer_of(&self, session: Uuid) -> Uuid {
        self.0.get(&session).map_or(session, |sign_in| sign_in.user)
    }

    pub fn apply(&self, view: DatedView) -> DatedView {
        let Some(session) = view.session else { return view };
        DatedView { viewer: Viewer::Known(self.viewer_of(session)), ..view }
    }
}
