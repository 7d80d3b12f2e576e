//! A lead is an agent and an investor to whom that agent has sent something. No lead is stored, and its status is
//! worked out when it is read.

use kernel::Cursor;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{Attachment, Visits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lead {
    pub investor: Uuid,
    /// When the agent sent the first selection.
    pub created_at: OffsetDateTime,
    pub last_sent_at: OffsetDateTime,
    /// The visits through the links that this agent has sent the investor.
    pub visits: Visits,
    /// The investor's latest view of any object, if it is not older than the lead. Like everywhere else, a view counts once
    /// it has ended.
    pub last_viewed_at: Option<OffsetDateTime>,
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
        lead.last_activity_at().saturating_add(self.0)
    }

    pub fn status(self, lead: &Lead, now: OffsetDateTime) -> LeadStatus {
        if now < self.expires_at(lead) { LeadStatus::Active } else { LeadStatus::Expired }
    }
}

impl Lead {
    /// A lead whose investor has done nothing yet.
    pub fn new(investor: Uuid, created_at: OffsetDateTime, last_sent_at: OffsetDateTime) -> Self {
        Self { investor, created_at, last_sent_at, visits: Visits::default(), last_viewed_at: None }
    }

    /// The lead that these sendings of one agent to one investor make. Without any, there is none.
    pub fn of_sendings(sendings: &[Attachment]) -> Option<Self> {
        let times = sendings.iter().map(|sending| sending.position.occurred_at);
        Some(Self::new(sendings.first()?.investor, times.clone().min()?, times.max()?))
    }

    /// Sending needs no consent, so the agent does not learn of a view from before the first one.
    #[must_use]
    pub fn with_activity(self, last_viewed_at: Option<OffsetDateTime>, visits: Visits) -> Self {
        let last_viewed_at = last_viewed_at.filter(|&viewed_at| viewed_at >= self.created_at);
        Self { visits, last_viewed_at, ..self }
    }

    /// The latest sending, visit or view.
    pub fn last_activity_at(&self) -> OffsetDateTime {
        self.visits.last_at.into_iter().chain(self.last_viewed_at).fold(self.last_sent_at, Ord::max)
    }

    /// Leads are listed by their latest activity.
    pub fn cursor(&self) -> Cursor {
        Cursor { at: self.last_activity_at(), number: 0, id: self.investor }
    }
}

/// A lead's card shows a selection once, with its latest sending.
pub fn latest_sendings(mut sendings: Vec<Attachment>) -> Vec<Attachment> {
    sendings.sort_by_key(|sending| (sending.selection, std::cmp::Reverse(sending.position)));
    sendings.dedup_by_key(|sending| sending.selection);
    sendings
}
