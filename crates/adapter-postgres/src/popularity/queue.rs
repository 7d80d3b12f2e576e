//! The views whose row in the adjusted ledger has changed.

use domain_popularity::{DatedView, ViewChange, Viewer};
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use super::views::{self, Views};
use super::{calendar, figures};
use crate::Database;
use crate::connection::{Session, USE_INDEXES, Workload};

const VIEWS_PER_ROW: usize = 10_000;
const HAS_ROWS: &str = "SELECT FROM popularity.queued_views LIMIT 1";
/// The newest row goes first, so that a void does not wait behind a large rebuild. The order does not change the result.
const TAKE_VIEWS: &str = "
    WITH newest AS (
        SELECT id, view_ids FROM popularity.queued_views ORDER BY id DESC LIMIT 1
    ), emptied AS (
        DELETE FROM popularity.queued_views WHERE id = (SELECT id FROM newest WHERE cardinality(view_ids) <= $1)
    ), shortened AS (
        UPDATE popularity.queued_views SET view_ids = view_ids[$1 + 1:]
        WHERE id = (SELECT id FROM newest WHERE cardinality(view_ids) > $1)
    )
    SELECT view_ids[:$1] FROM newest";

/// Call it in the transaction that changes the views. `ids` is a query with the column `id`.
pub(crate) async fn queue_views(transaction: &Session, ids: &str) -> Result<(), Fault> {
    let sql = format!(
        "INSERT INTO popularity.queued_views (view_ids)
         SELECT array_agg(id) FROM (SELECT id, row_number() OVER () / {VIEWS_PER_ROW} AS part FROM ({ids}) ids) numbered
         GROUP BY part"
    );
    transaction.script(&sql).await
}

pub(super) async fn follow(database: &Database, now: OffsetDateTime, limit: usize) -> Result<bool, Fault> {
    // The lock makes the consumer wait, so we take it only if there is work.
    let mut transaction = database.transaction_with(Workload::Step, USE_INDEXES).await?;
    if transaction.query(HAS_ROWS, &[]).await?.is_empty() {
        return Ok(false);
    }
    transaction.script(views::EXCLUSIVE_LOCK).await?;
    let Some(calendar) = calendar::stored(&transaction).await? else { return Ok(false) };
    let Some(row) = transaction.query(TAKE_VIEWS, &[&(limit as i32)]).await?.pop() else { return Ok(false) };
    let ids: Vec<Uuid> = row.get("view_ids");

    let stored = views::select(&transaction, "id = ANY($1) ORDER BY id FOR UPDATE", &[&ids]).await?;
    let ledger = views::from_ledger(&transaction, &ids).await?;
    let dated = |(&id, view)| (id, DatedView::new(views::ledger_view(view), Viewer::Awaited, &calendar));
    let mut from_ledger = Views::from_iter(ledger.iter().map(dated));
    let after_change = |id, view: DatedView| view.after_ledger_change(from_ledger.get(&id).copied());
    let mut changes = views::change(&transaction, &stored, after_change).await?;

    from_ledger.retain(|id, _| !stored.contains_key(id));
    views::write(&transaction, views::INSERT_NEW, &from_ledger).await?;
    changes.extend(from_ledger.into_values().map(|after| ViewChange { before: None, after }));
    figures::update(&transaction, &calendar, now, &changes).await?;
    transaction.commit().await?;
    Ok(true)
}
