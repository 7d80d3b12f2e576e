use async_trait::async_trait;
use domain_feeds::{Attachment, Lead, LeadFeed};
use domain_personal_data::WithOrigin;
use itertools::izip;
use kernel::{Fault, Page, PageRequest};
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use super::{PageStart, read_position};
use crate::Database;
use crate::columns::{column, sorted};
use crate::connection::{Connection, Parameters};
use crate::inbox::Apply;
use crate::tombstones::Tombstones;

const INSERT: &str = "
    INSERT INTO crm.selection_attachments
        (source_message_id, occurred_at, version, agent_id, investor_id, selection_id, selection_name)
    SELECT unnest($1::uuid[]), unnest($2::timestamptz[]), unnest($3::bigint[]),
        unnest($4::uuid[]), unnest($5::uuid[]), unnest($6::uuid[]), unnest($7::text[])
    ON CONFLICT (source_message_id) DO NOTHING";
macro_rules! select_attachments {
    ($clauses:literal) => {
        concat!(
            "SELECT source_message_id, occurred_at, version, agent_id, investor_id, selection_id, selection_name
             FROM crm.selection_attachments WHERE agent_id = $1 AND investor_id = $2 ",
            $clauses
        )
    };
}
const ALL: &str = select_attachments!("AND stored_at < $3");
const PAGE: &str = select_attachments!(
    "AND (occurred_at, version, source_message_id) < ($3, $4, $5)
     ORDER BY occurred_at DESC, version DESC, source_message_id DESC LIMIT $6"
);
/// An agent may have thousands of leads, and three arrays are much faster to send than that many rows. In this order,
/// the look-ups of their views follow the index.
const LEADS: &str = "
    SELECT array_agg(investor_id) AS investors, array_agg(first_at) AS first_times, array_agg(last_at) AS last_times
    FROM (SELECT investor_id, min(occurred_at) AS first_at, max(occurred_at) AS last_at
          FROM crm.selection_attachments WHERE agent_id = $1 AND stored_at < $2
          GROUP BY investor_id ORDER BY investor_id) leads
    HAVING count(*) > 0";

#[async_trait]
impl Apply for WithOrigin<Attachment> {
    async fn apply(transaction: &Connection, attachments: &[Self]) -> Result<usize, Fault> {
        let people = |attachment: &Self| [attachment.event.agent, attachment.event.investor];
        let tombstones = Tombstones::of(transaction, attachments.iter().flat_map(people)).await?;
        let mut rows = sorted(attachments, |attachment| attachment.event.position.message_id);
        rows.retain(|row| !people(row).into_iter().any(|person| tombstones.cover(person, &row.origin)));
        let rows = column(&rows, |attachment| &attachment.event);
        let columns: Parameters = &[
            &column(&rows, |attachment| attachment.position.message_id),
            &column(&rows, |attachment| attachment.position.occurred_at),
            &column(&rows, |attachment| attachment.position.version),
            &column(&rows, |attachment| attachment.agent),
            &column(&rows, |attachment| attachment.investor),
            &column(&rows, |attachment| attachment.selection),
            &column(&rows, |attachment| &attachment.name),
        ];
        let inserted = transaction.execute(INSERT, columns).await?;
        Ok(inserted as usize)
    }
}

#[async_trait]
impl LeadFeed for Database {
    async fn attachments(
        &self,
        agent: Uuid,
        investor: Uuid,
        page: PageRequest,
    ) -> Result<Page<Attachment>, Fault> {
        let start = PageStart::of(page);
        let values: Parameters =
            &[&agent, &investor, &start.occurred_at, &start.version, &start.message_id, &page.rows()];
        let rows = self.read(PAGE, values).await?;
        Ok(page.cut(column(&rows, read_attachment), |attachment| attachment.position.into()))
    }

    async fn committed_until(&self) -> Result<OffsetDateTime, Fault> {
        self.list_time(&["crm.selection_attachments"]).await
    }

    async fn all_attachments(
        &self,
        agent: Uuid,
        investor: Uuid,
        as_of: OffsetDateTime,
    ) -> Result<Vec<Attachment>, Fault> {
        Ok(column(&self.read(ALL, &[&agent, &investor, &as_of]).await?, read_attachment))
    }

    async fn leads(&self, agent: Uuid, as_of: OffsetDateTime) -> Result<Vec<Lead>, Fault> {
        let Some(row) = self.read(LEADS, &[&agent, &as_of]).await?.pop() else { return Ok(Vec::new()) };
        let investors: Vec<Uuid> = row.get("investors");
        let first_times: Vec<OffsetDateTime> = row.get("first_times");
        let last_times: Vec<OffsetDateTime> = row.get("last_times");
        let leads = izip!(investors, first_times, last_times);
        Ok(leads.map(|(investor, first_at, last_at)| Lead::new(investor, first_at, last_at)).collect())
    }
}

fn read_attachment(row: &Row) -> Attachment {
    Attachment {
        position: read_position(row),
        agent: row.get("agent_id"),
        investor: row.get("investor_id"),
        selection: row.get("selection_id"),
        name: row.get("selection_name"),
    }
}
