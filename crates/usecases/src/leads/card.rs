use domain_feeds::{Lead, Visits, latest_sendings};
use domain_selections::{SentObject, SentSelection};
use domain_views::{Counter, Totals};
use itertools::izip;
use kernel::{Fault, Page, PageRequest};
use time::OffsetDateTime;
use uuid::Uuid;

use super::{ActivityDetails, CurrentLead, Leads, Sending};

pub struct LeadCard {
    pub lead: CurrentLead,
    /// The one that was sent last comes first.
    pub selections: Page<CardSelection>,
}

pub struct CardSelection {
    pub id: Uuid,
    pub name: String,
    pub sent_at: OffsetDateTime,
    pub visits: Visits,
    pub is_deleted: bool,
    pub has_working_link: bool,
    /// The objects that were sent, in the selection's order.
    pub objects: Vec<CardObject>,
}

pub struct CardObject {
    /// The views with the investor's token.
    pub own: Counter,
    /// The anonymous views after a visit. It is `None` where those are not tracked.
    pub through_link: Option<Totals>,
}

impl Leads {
    /// It is `None` if the agent has sent the investor nothing.
    pub async fn card(
        &self,
        agent: Uuid,
        investor: Uuid,
        mut page: PageRequest,
    ) -> Result<Option<LeadCard>, Fault> {
        let as_of = page.fix_time(self.crm.committed_until()).await?;
        let attachments = self.crm.all_attachments(agent, investor, as_of).await?;
        let Some(lead) = Lead::of_sendings(&attachments) else { return Ok(None) };
        let attachments = page.take_from(latest_sendings(attachments), |sending| sending.position.into());
        let sendings = self.with_selections(agent, investor, attachments).await?.map(|sending| {
            let objects = sending.sent.as_deref().map(SentSelection::sent_objects).unwrap_or_default();
            (sending, objects)
        });

        let all_objects = Vec::from_iter(sendings.items.iter().flat_map(|(_, objects)| objects).copied());
        let (details, through_links) = tokio::try_join!(
            self.activity.details(agent, investor, &all_objects),
            self.views_through_links(agent, investor, &all_objects),
        )?;
        let ActivityDetails { last_viewed_at, visits_by_selection, views } = details;
        let visits = visits_by_selection.values().copied().fold(Visits::default(), Visits::plus);

        let mut card_objects =
            izip!(&all_objects, views, through_links).map(|(sent, totals, through_link)| CardObject {
                own: Counter { object: sent.object.uuid().into(), totals },
                through_link,
            });
        let selections = sendings.map(|(sending, objects)| {
            let visits = visits_by_selection.get(&sending.attachment.selection).copied().unwrap_or_default();
            card_selection(sending, visits, card_objects.by_ref().take(objects.len()).collect())
        });
        let lead = self.current(lead.with_activity(last_viewed_at, visits), as_of);
        Ok(Some(LeadCard { lead, selections }))
    }

    async fn views_through_links(
        &self,
        agent: Uuid,
        investor: Uuid,
        objects: &[SentObject],
    ) -> Result<Vec<Option<Totals>>, Fault> {
        if !self.admits_anonymous {
            return Ok(vec![None; objects.len()]);
        }
        let views = self.activity.views_through_links(agent, investor, objects).await?;
        Ok(views.into_iter().map(Some).collect())
    }
}

fn card_selection(sending: Sending, visits: Visits, objects: Vec<CardObject>) -> CardSelection {
    let is_deleted = sending.is_deleted();
    let Sending { attachment, sent } = sending;
    let existing = sent.as_ref().filter(|_| !is_deleted);
    CardSelection {
        id: attachment.selection,
        name: existing.map_or(attachment.name, |sent| sent.selection.state().details.name().into()),
        sent_at: attachment.position.occurred_at,
        visits,
        is_deleted,
        has_working_link: sent.is_some_and(|sent| sent.has_working_link()),
        objects,
    }
}
