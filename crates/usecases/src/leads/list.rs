use domain_feeds::{Lead, LeadStatus};
use kernel::{Fault, Page, PageRequest};
use time::OffsetDateTime;
use uuid::Uuid;

use super::{CurrentLead, Leads};

impl Leads {
    /// An agent's leads, the one with the latest activity first. Every page shows them as they were at the first one.
    pub async fn list(
        &self,
        agent: Uuid,
        status: Option<LeadStatus>,
        mut page: PageRequest,
    ) -> Result<Page<CurrentLead>, Fault> {
        let as_of = page.fix_time(self.committed_until()).await?;
        let (leads, visits_by_investor) = tokio::try_join!(
            self.leads_with_last_views(agent, as_of),
            self.activity.visits_by_investor(agent, as_of)
        )?;

        let leads = leads.map(|(lead, last_viewed_at)| {
            let visits = visits_by_investor.get(&lead.investor).copied().unwrap_or_default();
            lead.with_activity(last_viewed_at, visits)
        });
        let wanted =
            leads.filter(|lead| status.is_none_or(|status| self.expiry.status(lead, as_of) == status));
        Ok(page.take_from(wanted.collect(), Lead::cursor).map(|lead| self.current(lead, as_of)))
    }

    async fn leads_with_last_views(
        &self,
        agent: Uuid,
        as_of: OffsetDateTime,
    ) -> Result<impl Iterator<Item = (Lead, Option<OffsetDateTime>)> + use<>, Fault> {
        let leads = self.crm.leads(agent, as_of).await?;
        let investors = Vec::from_iter(leads.iter().map(|lead| lead.investor));
        let last_views = self.activity.last_views(&investors, as_of).await?;
        Ok(leads.into_iter().zip(last_views))
    }

    async fn committed_until(&self) -> Result<OffsetDateTime, Fault> {
        let (sendings, activity) =
            tokio::try_join!(self.crm.committed_until(), self.activity.committed_until())?;
        Ok(sendings.min(activity))
    }
}
