use std::collections::{BTreeSet, HashMap};

use domain_feeds::{Lead, RecipientVisits, latest_sendings};
use domain_selections::{Selection, SentSelection};
use domain_views::{Counter, ObjectId};
use kernel::{Fault, Page, PageRequest};
use time::OffsetDateTime;
use uuid::Uuid;

use super::{CurrentLead, Leads};

pub struct LeadCard {
    pub lead: CurrentLead,
    /// The one that was sent last comes first.
    pub selections: Page<CardSelection>,
}

pub struct CardSelection {
    pub id: Uuid,
    pub name: String,
    pub sent_at: OffsetDateTime,
    pub visits: RecipientVisits,
    pub is_deleted: bool,
    pub is_withdrawn: bool,
    /// The investor's views of each object, in the selection's order.
    pub objects: Vec<Counter>,
}

impl Leads {
    /// It is `None` if the agent has sent the investor nothing.
    pub async fn card(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: PageRequest,
    ) -> Result<Option<LeadCard>, Fault> {
        let sendings = self.crm.all_attachments(agent, investor).await?;
        let Some(lead) = Lead::of_sendings(&sendings) else { return Ok(None) };
        let sendings = page.take_from(latest_sendings(sendings), |sending| sending.position.into());

        let sent_by_id = self.find_sent(agent, investor, &sendings.items).await?;
        let objects = BTreeSet::from_iter(sent_by_id.values().filter_map(existing).flat_map(objects_of));
        let activity = self.activity.details(agent, investor, &Vec::from_iter(objects)).await?;

        let totals: HashMap<_, _> = activity.views.iter().map(|views| (views.object, views.totals)).collect();
        let views_of = |object| Counter { object, totals: totals.get(&object).copied().unwrap_or_default() };
        let selections = sendings.map(|sending| {
            let sent = sent_by_id.get(&sending.selection);
            let selection = sent.and_then(existing);
            CardSelection {
                id: sending.selection,
                name: selection.map_or(sending.name, |selection| selection.state().details.name().into()),
                sent_at: sending.position.occurred_at,
                visits: activity.visits_by_selection.get(&sending.selection).copied().unwrap_or_default(),
                is_deleted: sent.is_some_and(|sent| sent.selection.state().deleted),
                is_withdrawn: sent.is_some_and(SentSelection::is_withdrawn),
                objects: selection.into_iter().flat_map(objects_of).map(views_of).collect(),
            }
        });
        let lead = self.current(lead.with_activity(activity.latest), self.clock.now());
        Ok(Some(LeadCard { lead, selections }))
    }
}

/// No route shows what a deleted selection held.
fn existing(sent: &SentSelection) -> Option<&Selection> {
    Some(&sent.selection).filter(|selection| !selection.state().deleted)
}

fn objects_of(selection: &Selection) -> impl Iterator<Item = ObjectId> {
    selection.state().items.iter().map(|item| item.object.uuid().into())
}
