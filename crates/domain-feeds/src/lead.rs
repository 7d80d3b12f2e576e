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

    /// Adds the time of the investor's latest visit or view.
    #[must_use]
    pub fn with_activity(self, at: Option<OffsetDateTime>) -> Self {
        Self { last_activity_at: self.last_activity_at.max(at.unwrap_or(self.created_at)), ..self }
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
