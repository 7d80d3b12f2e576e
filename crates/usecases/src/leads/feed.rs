use domain_feeds::Attachment;
use kernel::{Fault, Page, PageRequest};
use uuid::Uuid;

use super::Leads;

pub struct FeedEntry {
    pub sending: Attachment,
    pub is_deleted: bool,
    pub is_withdrawn: bool,
}

impl Leads {
    /// The sendings of an agent to an investor, latest first.
    pub async fn feed(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: PageRequest,
    ) -> Result<Page<FeedEntry>, Fault> {
        let sendings = self.crm.attachments(agent, investor, page).await?;
        let sent_by_id = self.find_sent(agent, investor, &sendings.items).await?;
        Ok(sendings.map(|sending| {
            let sent = sent_by_id.get(&sending.selection);
            FeedEntry {
                is_deleted: sent.is_some_and(|sent| sent.selection.state().deleted),
                is_withdrawn: sent
                    .is_some_and(|sent| sent.is_sending_withdrawn(sending.position.occurred_at)),
                sending,
            }
        }))
    }
}
