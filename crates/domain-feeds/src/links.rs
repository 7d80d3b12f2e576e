//! What user-activity keeps about the public links of selections: who has visited through one, and who has copied one.

use std::collections::{HashMap, HashSet};

use time::OffsetDateTime;
use uuid::Uuid;

use crate::ActionKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SelectionLink {
    pub selection: Uuid,
    pub owner: Uuid,
    /// The investor for whom the link was made, or `None` for the selection's general link.
    pub recipient: Option<Uuid>,
}

/// A visit through a link, or a click that copies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkUse {
    pub id: Uuid,
    /// [`ActionKind::VisitLink`] or [`ActionKind::CopyLink`].
    pub kind: ActionKind,
    pub occurred_at: OffsetDateTime,
    pub link: SelectionLink,
    pub user: Option<Uuid>,
    pub session: Option<Uuid>,
}

impl LinkUse {
    /// An owner who checks their own link has not been visited by anyone.
    pub fn counts(&self) -> bool {
        self.kind != ActionKind::VisitLink || self.user != Some(self.link.owner)
    }

    /// Whether a second call with this id only repeats the first. It may have gained or lost its token meanwhile.
    pub fn is_repeated_by(&self, second: &Self) -> bool {
        let is_another_user = self.user.zip(second.user).is_some_and(|(first, second)| first != second);
        self.kind == second.kind && self.link == second.link && !is_another_user
    }

    /// Everybody whom its row names.
    pub fn people(&self) -> impl Iterator<Item = Uuid> {
        [Some(self.link.owner), self.link.recipient, self.user].into_iter().flatten()
    }
}

/// The uses of a selection's links that have the same kind, recipient, user and session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkUseGroup {
    pub kind: ActionKind,
    pub recipient: Option<Uuid>,
    pub user: Option<Uuid>,
    pub session: Option<Uuid>,
    pub count: u64,
    pub first_at: OffsetDateTime,
    pub last_at: OffsetDateTime,
}

/// The uses of all links of one selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkStats {
    pub visits: u64,
    pub visitors: u64,
    pub share_clicks: u64,
    pub first_visited_at: Option<OffsetDateTime>,
    pub last_visited_at: Option<OffsetDateTime>,
}

impl LinkStats {
    pub fn of(groups: &[LinkUseGroup]) -> Self {
        let of_kind = |kind| groups.iter().filter(move |group| group.kind == kind);
        let visits = Vec::from_iter(of_kind(ActionKind::VisitLink));
        Self {
            visits: visits.iter().map(|group| group.count).sum(),
            visitors: count_visitors(&visits),
            share_clicks: of_kind(ActionKind::CopyLink).map(|group| group.count).sum(),
            first_visited_at: visits.iter().map(|group| group.first_at).min(),
            last_visited_at: visits.iter().map(|group| group.last_at).max(),
        }
    }
}

/// A visitor is the first of these that is known: the user, the link's recipient, or the session. A user or recipient
/// is also known from another visit in the same session. A visit with none of them is a visitor of its own.
///
/// The recipient comes before the session, because a session ends after half an hour. A client who looks again the
/// next day would otherwise be a second visitor.
fn count_visitors(visits: &[&LinkUseGroup]) -> u64 {
    let recipient_by_session: HashMap<_, _> =
        visits.iter().filter_map(|group| group.session.zip(group.recipient)).collect();
    let user_by_session: HashMap<_, _> =
        visits.iter().filter_map(|group| group.session.zip(group.user)).collect();

    let mut known = HashSet::new();
    let mut unknown = 0;
    for group in visits {
        let in_session = |people: &HashMap<Uuid, Uuid>| people.get(&group.session?).copied();
        let user = group.user.or(in_session(&user_by_session));
        let recipient = group.recipient.or(in_session(&recipient_by_session));
        match user.or(recipient).or(group.session) {
            Some(visitor) => _ = known.insert(visitor),
            None => unknown += group.count,
        }
    }
    known.len() as u64 + unknown
}
