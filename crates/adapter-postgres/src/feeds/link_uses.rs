use async_trait::async_trait;
use domain_feeds::{InvestorVisit, LinkStats, LinkUse, LinkUses, SelectionLink, Visits};
use kernel::{Cursor, Fault, Page, PageRequest, Saved};
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use super::actions::read_kind;
use crate::Database;
use crate::connection::{Parameters, Workload};
use crate::tombstones::Tombstones;

pub(crate) const LINK_USES: &str = "user_activity.link_uses";

/// Finds the rows that [`LinkUse::investor_visit`] accepts. One link may have any number of visits, so the database
/// must count them.
macro_rules! is_investor_visit {
    () => {
        "type = 'VisitSelectionLink' AND recipient_id IS NOT NULL AND (user_id IS NULL OR user_id = recipient_id)"
    };
}
pub(crate) use is_investor_visit;

const INSERT: &str = "
    INSERT INTO user_activity.link_uses (id, type, occurred_at, selection_id, owner_id, recipient_id, user_id, session_id)
    VALUES ($1, $2, clock_timestamp(), $3, $4, $5, $6, $7) ON CONFLICT (id) DO NOTHING";
macro_rules! select_uses {
    ($($clauses:tt)*) => {
        concat!(
            "SELECT id, type, occurred_at, selection_id, owner_id, recipient_id, user_id, session_id
             FROM user_activity.link_uses ",
            $($clauses)*
        )
    };
}
const FIND: &str = select_uses!("WHERE id = $1");
const INVESTOR_VISITS: &str = select_uses!(
    "WHERE occurred_at >= coalesce($1::timestamptz, '-infinity') AND ($2::uuid IS NULL OR (occurred_at, id) > ($1, $2)) AND ",
    is_investor_visit!(),
    " ORDER BY occurred_at, id LIMIT $3"
);
const DELETE_OLD: &str = "
    DELETE FROM user_activity.link_uses WHERE id = ANY (ARRAY (
        SELECT id FROM user_activity.link_uses WHERE occurred_at < $2::timestamptz - make_interval(months => $1)
        ORDER BY occurred_at LIMIT $3 FOR UPDATE SKIP LOCKED))";

#[async_trait]
impl LinkUses for Database {
    async fn insert(&self, link_use: LinkUse) -> Result<Option<Saved<LinkUse>>, Fault> {
        let LinkUse { id, kind, occurred_at, link, user, session } = link_use;
        let mut transaction = self.transaction(Workload::WriteRequest).await?;
        let Tombstones(tombstones) = Tombstones::of(&transaction, link_use.people()).await?;
        if tombstones.values().any(|tombstone| tombstone.covers_request(occurred_at)) {
            return Ok(None);
        }
        let values: Parameters =
            &[&id, &kind.name(), &link.selection, &link.owner, &link.recipient, &user, &session];
        if transaction.execute(INSERT, values).await? == 0 {
            return Ok(read_use(&transaction.one(FIND, &[&id]).await?).map(Saved::Existing));
        }
        transaction.commit().await?;
        Ok(Some(Saved::New(link_use)))
    }

    async fn stats(&self, selection: Uuid) -> Result<LinkStats, Fault> {
        let row = &self.read(include_str!("link_stats.sql"), &[&selection]).await?[0];
        Ok(LinkStats {
            visits: read_visits(row),
            visitors: row.get::<_, i64>("visitors").unsigned_abs(),
            share_clicks: row.get::<_, i64>("share_clicks").unsigned_abs(),
        })
    }

    async fn investor_visits(
        &self,
        since: Option<OffsetDateTime>,
        mut page: PageRequest,
    ) -> Result<Page<InvestorVisit>, Fault> {
        page.fix_time(self.next_since(LINK_USES, since)).await?;
        let start_time = page.after.map(|cursor| cursor.at).or(since);
        let after_id = page.after.map(|cursor| cursor.id);
        let rows = self.read(INVESTOR_VISITS, &[&start_time, &after_id, &page.rows()]).await?;
        let visits = rows.iter().filter_map(|row| read_use(row)?.investor_visit()).collect();
        Ok(page.cut(visits, |visit: &InvestorVisit| Cursor { at: visit.visited_at, number: 0, id: visit.id }))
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

pub(crate) fn read_visits(row: &Row) -> Visits {
    Visits {
        count: row.get::<_, i64>("visits").unsigned_abs(),
        first_at: row.get("first_at"),
        last_at: row.get("last_at"),
    }
}
