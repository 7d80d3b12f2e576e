//! What user-activity keeps about the public links of selections: who has visited through one, and who has copied one.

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

    /// A visit is the investor's if it came through their link, without a token or with their own. Another user who
    /// opens the link has got it second-hand.
    pub fn investor_visit(&self) -> Option<InvestorVisit> {
        let SelectionLink { selection, owner: agent, recipient } = self.link;
        let investor = recipient.filter(|&investor| self.user.is_none_or(|user| user == investor))?;
        let visit = InvestorVisit { id: self.id, agent, investor, selection, visited_at: self.occurred_at };
        (self.kind == ActionKind::VisitLink).then_some(visit)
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

/// A visit that [`LinkUse::investor_visit`] takes for the investor's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvestorVisit {
    pub id: Uuid,
    pub agent: Uuid,
    pub investor: Uuid,
    pub selection: Uuid,
    pub visited_at: OffsetDateTime,
}

/// The sum of some visits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Visits {
    pub count: u64,
    pub first_at: Option<OffsetDateTime>,
    pub last_at: Option<OffsetDateTime>,
}

impl Visits {
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            first_at: self.first_at.into_iter().chain(other.first_at).min(),
            last_at: self.last_at.max(other.last_at),
        }
    }
}

/// The uses of all links of one selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkStats {
    pub visits: Visits,
    pub visitors: u64,
    pub share_clicks: u64,
}
