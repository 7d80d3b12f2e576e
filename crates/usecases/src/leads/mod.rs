//! What an agent sees of their leads. Each answer is put together from the ports of crm, selections and user-activity.

mod card;
mod feed;
mod list;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use domain_feeds::{Attachment, LatestActivity, Lead, LeadExpiry, LeadFeed, LeadStatus, RecipientVisits};
use domain_selections::{SelectionStore, SentSelection};
use domain_views::{Counter, ObjectId};
use kernel::Fault;
use messaging::clock::Clock;
use time::OffsetDateTime;
use uuid::Uuid;

pub use self::card::{CardSelection, LeadCard};
pub use self::feed::FeedEntry;

pub struct Leads {
    pub crm: Arc<dyn LeadFeed>,
    pub selections: Arc<dyn SelectionStore>,
    pub activity: Arc<dyn InvestorActivity>,
    pub clock: Arc<dyn Clock>,
    pub expiry: LeadExpiry,
}

/// What user-activity knows about investors. It spans views and links, so neither of those domains owns it.
#[async_trait]
pub trait InvestorActivity: Send + Sync {
    /// The answer has the order of `investors`.
    async fn latest(&self, agent: Uuid, investors: &[Uuid]) -> Result<Vec<LatestActivity>, Fault>;

    async fn details(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[ObjectId],
    ) -> Result<ActivityDetails, Fault>;
}

pub struct ActivityDetails {
    pub latest: LatestActivity,
    pub visits_by_selection: HashMap<Uuid, RecipientVisits>,
    /// The investor's closed views of those objects that they have viewed.
    pub views: Vec<Counter>,
}

/// A lead with its status at the time of reading.
pub struct CurrentLead {
    pub lead: Lead,
    pub status: LeadStatus,
    pub expires_at: OffsetDateTime,
}

impl Leads {
    fn current(&self, lead: Lead, now: OffsetDateTime) -> CurrentLead {
        CurrentLead {
            lead,
            status: self.expiry.status(&lead, now),
            expires_at: self.expiry.expires_at(&lead),
        }
    }

    /// The selections of these sendings, by id. One that another service has sent is not among them.
    async fn find_sent(
        &self,
        agent: Uuid,
        investor: Uuid,
        sendings: &[Attachment],
    ) -> Result<HashMap<Uuid, SentSelection>, Fault> {
        let ids = Vec::from_iter(sendings.iter().map(|sending| sending.selection.into()));
        let found = self.selections.find_sent(&ids, agent.into(), investor.into()).await?;
        Ok(found.into_iter().map(|sent| (sent.selection.state().id.uuid(), sent)).collect())
    }
}
