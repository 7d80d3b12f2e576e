//! Claims view ids in the ledger (INV-LVS-003).

use domain_views::{Fault, View};
use time::OffsetDateTime;
use tokio_postgres::types::ToSql;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

/// From this size on, a look-up and a plain insert take a third less time than `claim.sql`. For fewer views, their
/// extra round trips cost more than they save.
const LARGE_BATCH: usize = 500;
const FIND_CLAIMED: &str =
    "SELECT coalesce(array_agg(id), '{}') FROM user_activity.property_object_view_ledger WHERE id = ANY($1)";
const INSERT: &str = "
    INSERT INTO user_activity.property_object_view_ledger (id, property_object_id, duration_microseconds, last_activity_at)
    SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::bigint[]), unnest($4::timestamptz[])";

/// Inserts the views into the ledger, and returns those that were not there before. `views` are sorted by id.
pub(super) async fn claim(transaction: &Connection, mut views: Vec<View>) -> Result<Vec<View>, Fault> {
    if views.len() >= LARGE_BATCH {
        let claimed_before =
            read_ids(transaction, FIND_CLAIMED, &[&column(&views, |view| view.id().uuid())]).await?;
        views.retain(|view| claimed_before.binary_search(&view.id().uuid()).is_err());
        // `claim.sql` fails if the ledger has no primary key, as in the middle of a restore. A plain insert would not.
        claim_unless_present(transaction, &[]).await?;
        if transaction.insert_unless_duplicate(INSERT, &Columns::of(&views).parameters()).await? {
            return Ok(views);
        }
        // Another transaction has claimed one of the ids since the look-up.
    }
    let new_ids = claim_unless_present(transaction, &views).await?;
    views.retain(|view| new_ids.binary_search(&view.id().uuid()).is_ok());
    Ok(views)
}

async fn claim_unless_present(transaction: &Connection, views: &[View]) -> Result<Vec<Uuid>, Fault> {
    read_ids(transaction, include_str!("claim.sql"), &Columns::of(views).parameters()).await
}

/// Runs a query that returns one array of ids, and sorts them.
async fn read_ids(
    transaction: &Connection,
    sql: &str,
    parameters: Parameters<'_>,
) -> Result<Vec<Uuid>, Fault> {
    let mut ids: Vec<Uuid> = transaction.one(sql, parameters).await?.get(0);
    ids.sort_unstable();
    Ok(ids)
}

struct Columns {
    ids: Vec<Uuid>,
    objects: Vec<Uuid>,
    microseconds: Vec<i64>,
    times: Vec<OffsetDateTime>,
}

impl Columns {
    fn of(views: &[View]) -> Self {
        Self {
            ids: column(views, |view| view.id().uuid()),
            objects: column(views, |view| view.object().uuid()),
            microseconds: column(views, |view| view.duration().whole_microseconds() as i64),
            times: column(views, View::last_activity_at),
        }
    }

    fn parameters(&self) -> [&(dyn ToSql + Sync); 4] {
        [&self.ids, &self.objects, &self.microseconds, &self.times]
    }
}
