//! Who has made a view.

use uuid::Uuid;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewer {
    /// A user or a session.
    Known(Uuid),
    /// The view is its own viewer.
    Anonymous,
    /// It is anonymous until the event that has counted has been read.
    Awaited,
    /// The viewer was counted and then forgotten, because the day is older than every window. We cannot tell
    /// any more whether the viewer has other views on that day.
    Forgotten,
    /// The person was erased, so the view does not count.
    Erased,
}

/// What an event says about its user, or about its session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatedId {
    Missing,
    Unreadable,
    Id(Uuid),
}

impl From<Option<Uuid>> for StatedId {
    fn from(id: Option<Uuid>) -> Self {
        id.map_or(Self::Missing, Self::Id)
    }
}

impl Viewer {
    /// The user, or else the session. If the user's id cannot be read, an erasure could not find the view. So it is
    /// not tied to its session either.
    pub fn of(user: StatedId, session: StatedId) -> Self {
        match (user, session) {
            (StatedId::Id(id), _) | (StatedId::Missing, StatedId::Id(id)) => Self::Known(id),
            _ => Self::Anonymous,
        }
    }

    pub(crate) fn is_the_view_itself(self) -> bool {
        matches!(self, Self::Anonymous | Self::Awaited)
    }

    pub fn id(self) -> Option<Uuid> {
        if let Self::Known(id) = self { Some(id) } else { None }
    }
}
