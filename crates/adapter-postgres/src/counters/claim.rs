//! Claims view ids in the ledger (INV-LVS-003).

use std::pin::pin;

use domain_views::{Fault, View};
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::Type;
use uuid::Uuid;

use super::MAX_STATEMENT_SIZE;
use crate::columns::column;
use crate::connection::{Connection, Parameters};

/// From this size on, a look-up and a `COPY` take less time and memory than `claim.sql`. For fewer views, their
/// extra round trips cost more than they save.
const LARGE_BATCH: usize = 500;
const FIND_CLAIMED: &str =
    "SELECT coalesce(array_agg(id), '{}') FROM user_activity.property_object_view_ledger WHERE id = ANY($1)";
const COPY: &str = "
    COPY user_activity.property_object_view_ledger (id, property_object_id, duration_microseconds, last_activity_at)
    FROM STDIN (FORMAT binary)";

/// Inserts the views into the ledger, and returns those that were not there before. `views` are sorted by id.
pub(super) async fn claim(transaction: &Connection, mut views: Vec<View>) -> Result<Vec<View>, Fault> {
    if views.len() >= LARGE_BATCH && transaction.can_copy() {
        let claimed_before = find_claimed(transaction, &views).await?;
        views.retain(|view| claimed_before.binary_search(&view.id().uuid()).is_err());
        // `claim.sql` fails if the ledger has no primary key, as in the middle of a restore. `COPY` would not.
        claim_unless_present(transaction, &[]).await?;
        if transaction.insert_unless_duplicate(transaction.run(copy(transaction, &views))).await? {
            return Ok(views);
        }
        // Another transaction has claimed one of the ids since the look-up.
    }
    let mut new_ids = Vec::new();
    for chunk in views.chunks(MAX_STATEMENT_SIZE) {
        new_ids.extend(claim_unless_present(transaction, chunk).await?);
    }
    views.retain(|view| new_ids.binary_search(&view.id().uuid()).is_ok());
    Ok(views)
}

async fn find_claimed(transaction: &Connection, views: &[View]) -> Result<Vec<Uuid>, Fault> {
    let mut claimed = Vec::new();
    for chunk in views.chunks(MAX_STATEMENT_SIZE) {
        let ids = column(chunk, |view| view.id().uuid());
        claimed.extend(read_ids(transaction, FIND_CLAIMED, &[&ids]).await?);
    }
    Ok(claimed)
}

async fn copy(transaction: &Connection, views: &[View]) -> Result<u64, tokio_postgres::Error> {
    let sink = transaction.client().copy_in(COPY).await?;
    let mut writer =
        pin!(BinaryCopyInWriter::new(sink, &[Type::UUID, Type::UUID, Type::INT8, Type::TIMESTAMPTZ]));
    for view in views {
        let microseconds = view.duration().whole_microseconds() as i64;
        let row: Parameters =
            &[&view.id().uuid(), &view.object().uuid(), &microseconds, &view.last_activity_at()];
        writer.as_mut().write(row).await?;
    }
    writer.finish().await
}

async fn claim_unless_present(transaction: &Connection, views: &[View]) -> Result<Vec<Uuid>, Fault> {
    let columns: Parameters = &[
        &column(views, |view| view.id().uuid()),
        &column(views, |view| view.object().uuid()),
        &column(views, |view| view.duration().whole_microseconds() as i64),
        &column(views, View::last_activity_at),
    ];
    read_ids(transaction, include_str!("claim.sql"), columns).await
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
