//! What an agent sees of their leads. Each answer is put together from the ports of crm, selections and user-activity.

mod card;
mod feed;
mod list;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain_feeds::{Attachment, Lead, LeadExpiry, LeadFeed, LeadStatus, Visits};
use domain_selections::{Objects, SelectionStore, SentObject, SentSelection};
use domain_views::Totals;
use itertools::Itertools;
use kernel::{Fault, Page};
use time::OffsetDateTime;
use uuid::Uuid;

pub use self::card::{CardObject, CardSelection, LeadCard};
pub use self::feed::FeedEntry;

pub struct Leads {
    pub crm: Arc<dyn LeadFeed>,
    pub selections: Arc<dyn SelectionStore>,
    pub activity: Arc<dyn InvestorActivity>,
    pub expiry: LeadExpiry,
    /// Whether the views of visitors without a token are tracked.
    pub admits_anonymous: bool,
}

/// What user-activity knows about investors. It spans views and links, so neither of those domains owns it.
///
/// A visit here is an [`InvestorVisit`](domain_feeds::InvestorVisit) through a link of this agent. A view is a closed
/// one, and its time is that of its last activity.
#[async_trait]
pub trait InvestorActivity: Send + Sync {
    /// A recent time. Every visit and view that was stored before it has been committed.
    async fn committed_until(&self) -> Result<OffsetDateTime, Fault>;

    /// The latest view of each investor that was stored before `as_of`, in the order of `investors`.
    async fn last_views(
        &self,
        investors: &[Uuid],
        as_of: OffsetDateTime,
    ) -> Result<Vec<Option<OffsetDateTime>>, Fault>;

    /// The visits that were stored before `as_of`.
    async fn visits_by_investor(
        &self,
        agent: Uuid,
        as_of: OffsetDateTime,
    ) -> Result<HashMap<Uuid, Visits>, Fault>;

    async fn details(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[SentObject],
    ) -> Result<ActivityDetails, Fault>;

    /// Sums the anonymous views of each object since it was sent, in the order of `objects`. It takes those of the
    /// sessions that have made a visit, from their first one on.
    async fn views_through_links(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[SentObject],
    ) -> Result<Vec<Totals>, Fault>;
}

pub struct ActivityDetails {
    /// The investor's latest view of any object.
    pub last_viewed_at: Option<OffsetDateTime>,
    pub visits_by_selection: HashMap<Uuid, Visits>,
    /// The investor's own views of each object since it was sent, in the order of the objects.
    pub views: Vec<Totals>,
}

/// A lead with its status at the time of reading.
pub struct CurrentLead {
    pub lead: Lead,
    pub status: LeadStatus,
    pub expires_at: OffsetDateTime,
}

/// A sending, with its selection as it is now.
struct Sending {
    attachment: Attachment,
    /// It is `None` if the agent has no such selection. A restore may have lost it, or another service has sent it.
    sent: Option<Arc<SentSelection>>,
}

impl Sending {
    fn is_deleted(&self) -> bool {
        self.sent.as_ref().is_some_and(|sent| sent.selection.state().deleted)
    }
}

impl Leads {
    fn current(&self, lead: Lead, now: OffsetDateTime) -> CurrentLead {
        CurrentLead {
            lead,
            status: self.expiry.status(&lead, now),
            expires_at: self.expiry.expires_at(&lead),
        }
    }

    /// The page ends early if its selections are large.
    async fn with_selections(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: Page<Attachment>,
    ) -> Result<Page<Sending>, Fault> {
        let ids = Vec::from_iter(page.items.iter().map(|attachment| attachment.selection.into()).unique());
        let found = self.selections.find_sent(&ids, agent.into(), investor.into()).await?;
        let by_id: HashMap<_, _> =
            found.into_iter().map(|sent| (sent.selection.state().id.uuid(), Arc::new(sent))).collect();
        let item_count = |attachment: &Attachment| {
            by_id.get(&attachment.selection).map_or(0, |sent| sent.selection.state().items.len())
        };
        let page =
            page.cut_to_size(Objects::MOST_ON_A_PAGE, item_count, |attachment| attachment.position.into());
        Ok(page.map(|attachment| Sending { sent: by_id.get(&attachment.selection).cloned(), attachment }))
    }
}
