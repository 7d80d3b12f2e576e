//! A lead is an agent and an investor to whom that agent has sent something. No lead is stored, and its status is
//! worked out when it is read.

use kernel::Bookmark;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::Attachment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lead {
    pub investor: Uuid,
    /// When the agent sent the first selection.
    pub created_at: OffsetDateTime,
    /// The latest sending, visit through the link of one, or view by the investor.
    pub last_activity_at: OffsetDateTime,
}

/// What an investor has done most recently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LatestActivity {
    /// A view of any object. Like everywhere else, a view counts once it has ended.
    pub view_at: Option<OffsetDateTime>,
    /// A visit through a link that this lead's agent has sent them.
    pub visit_at: Option<OffsetDateTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeadStatus {
    Active,
    Expired,
}

/// How long a lead stays active without any activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeadExpiry(pub Duration);

impl LeadExpiry {
    pub fn expires_at(self, lead: &Lead) -> OffsetDateTime {
        lead.last_activity_at.saturating_add(self.0)
    }

    pub fn status(self, lead: &Lead, now: OffsetDateTime) -> LeadStatus {
        if now < self.expires_at(lead) { LeadStatus::Active } else { LeadStatus::Expired }
    }
}

impl Lead {
    /// The lead that these sendings of one agent to one investor make. Without any, there is none.
    pub fn of_sendings(sendings: &[Attachment]) -> Option<Self> {
        let times = sendings.iter().map(|sending| sending.position.occurred_at);
        Some(Self {
            investor: sendings.first()?.investor,
            created_at: times.clone().min()?,
            last_activity_at: times.max()?,
        })
    }

    #[must_use]
    pub fn with_activity(self, LatestActivity { view_at, visit_at }: LatestActivity) -> Self {
        let last_activity_at = view_at.into_iter().chain(visit_at).fold(self.last_activity_at, Ord::max);
        Self { last_activity_at, ..self }
    }

    /// Leads are listed by their latest activity.
    pub fn bookmark(&self) -> Bookmark {
        Bookmark { at: self.last_activity_at, number: 0, id: self.investor }
    }
}

/// A lead's card shows a selection once, with its latest sending.
pub fn latest_sendings(mut sendings: Vec<Attachment>) -> Vec<Attachment> {
    sendings.sort_by_key(|sending| (sending.selection, std::cmp::Reverse(sending.position)));
    sendings.dedup_by_key(|sending| sending.selection);
    sendings
}

/// The visits through the links of one selection that one investor has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RecipientVisits {
    pub count: u64,
    pub first_at: Option<OffsetDateTime>,
}
