use domain_feeds::{Lead, LeadStatus};
use kernel::{Fault, Page, PageRequest};
use uuid::Uuid;

use super::{CurrentLead, Leads};

impl Leads {
    /// An agent's leads, the one with the latest activity first.
    pub async fn list(
        &self,
        agent: Uuid,
        status: Option<LeadStatus>,
        page: PageRequest,
    ) -> Result<Page<CurrentLead>, Fault> {
        let leads = self.crm.leads(agent).await?;
        let investors = Vec::from_iter(leads.iter().map(|lead| lead.investor));
        let latest_activity = self.activity.latest(agent, &investors).await?;

        let now = self.clock.now();
        let leads =
            leads.into_iter().zip(latest_activity).map(|(lead, activity)| lead.with_activity(activity));
        let wanted = leads.filter(|lead| status.is_none_or(|status| self.expiry.status(lead, now) == status));
        Ok(page.take_from(wanted.collect(), Lead::bookmark).map(|lead| self.current(lead, now)))
    }
}
