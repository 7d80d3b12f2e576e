use async_trait::async_trait;
use domain_feeds::{LinkUse, LinkUseGroup, LinkUses, SelectionLink};
use kernel::{Fault, Saved};
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use super::actions::read_kind;
use crate::Database;
use crate::connection::{Parameters, Workload};
use crate::personal_data::Markers;

const INSERT: &str = "
    INSERT INTO user_activity.link_uses (id, type, occurred_at, selection_id, owner_id, recipient_id, user_id, session_id)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (id) DO NOTHING";
const FIND: &str = "
    SELECT id, type, occurred_at, selection_id, owner_id, recipient_id, user_id, session_id
    FROM user_activity.link_uses WHERE id = $1";
const OF_SELECTION: &str = "
    SELECT type, recipient_id, user_id, session_id, count(*), min(occurred_at) AS first_at, max(occurred_at) AS last_at
    FROM user_activity.link_uses WHERE selection_id = $1 GROUP BY type, recipient_id, user_id, session_id";
const DELETE_OLD: &str = "
    DELETE FROM user_activity.link_uses WHERE id = ANY (ARRAY (
        SELECT id FROM user_activity.link_uses WHERE occurred_at < $2::timestamptz - make_interval(months => $1)
        ORDER BY occurred_at LIMIT $3 FOR UPDATE SKIP LOCKED))";

#[async_trait]
impl LinkUses for Database {
    async fn insert(&self, link_use: LinkUse) -> Result<Option<Saved<LinkUse>>, Fault> {
        let LinkUse { id, kind, occurred_at, link, user, session } = link_use;
        let mut transaction = self.transaction(Workload::WriteRequest).await?;
        let Markers(markers) = Markers::of(&transaction, link_use.people()).await?;
        if markers.values().any(|marker| marker.covers_request(occurred_at)) {
            return Ok(None);
        }
        let values: Parameters = &[
            &id,
            &kind.name(),
            &occurred_at,
            &link.selection,
            &link.owner,
            &link.recipient,
            &user,
            &session,
        ];
        if transaction.execute(INSERT, values).await? == 0 {
            return Ok(read_use(&transaction.one(FIND, &[&id]).await?).map(Saved::Existing));
        }
        transaction.commit().await?;
        Ok(Some(Saved::New(link_use)))
    }

    async fn of_selection(&self, selection: Uuid) -> Result<Vec<LinkUseGroup>, Fault> {
        Ok(self.read(OF_SELECTION, &[&selection]).await?.iter().filter_map(read_group).collect())
    }

    async fn delete_old(&self, months: u16, now: OffsetDateTime, limit: usize) -> Result<usize, Fault> {
        let values: Parameters = &[&i32::from(months), &now, &(limit as i64)];
        Ok(self.write(Workload::Step, DELETE_OLD, values).await? as usize)
    }
}

fn read_use(row: &Row) -> Option<LinkUse> {
    Some(LinkUse {
        id: row.get("id"),
        kind: read_kind(row)?,
        occurred_at: row.get("occurred_at"),
        link: SelectionLink {
            selection: row.get("selection_id"),
            owner: row.get("owner_id"),
            recipient: row.get("recipient_id"),
        },
        user: row.get("user_id"),
        session: row.get("session_id"),
    })
}

fn read_group(row: &Row) -> Option<LinkUseGroup> {
    Some(LinkUseGroup {
        kind: read_kind(row)?,
        recipient: row.get("recipient_id"),
        user: row.get("user_id"),
        session: row.get("session_id"),
        count: row.get::<_, i64>("count").unsigned_abs(),
        first_at: row.get("first_at"),
        last_at: row.get("last_at"),
    })
}
