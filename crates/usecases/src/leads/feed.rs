use domain_feeds::Attachment;
use kernel::{Fault, Page, PageRequest};
use uuid::Uuid;

use super::Leads;

pub struct FeedEntry {
    pub sending: Attachment,
    pub is_deleted: bool,
    pub has_working_link: bool,
}

impl Leads {
    /// The sendings of an agent to an investor, latest first.
    pub async fn feed(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: PageRequest,
    ) -> Result<Page<FeedEntry>, Fault> {
        let attachments = self.crm.attachments(agent, investor, page).await?;
        Ok(self.with_selections(agent, investor, attachments).await?.map(|sending| {
            let sent_at = sending.attachment.position.occurred_at;
            FeedEntry {
                is_deleted: sending.is_deleted(),
                has_working_link: sending.sent.is_some_and(|sent| sent.has_working_link_sent_at(sent_at)),
                sending: sending.attachment,
            }
        }))
    }
}
