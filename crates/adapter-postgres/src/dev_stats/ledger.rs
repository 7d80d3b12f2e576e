//! Reads the adjusted ledger in the terms of dev-stats.

use domain_dev_stats::LedgerRead;
use kernel::Fault;
use tokio_postgres::Row;
use usecases::dev_stats::ledger_view;
use uuid::Uuid;

use crate::Database;
use crate::columns::group_by_id;
use crate::connection::{USE_INDEXES, Workload};
use crate::recount::{ADJUSTED_VIEWS_BY_ID, read_adjusted_view, select_adjusted_views};

/// It limits the driver's rows in memory.
const VIEWS_PER_QUERY: usize = 20_000;

/// It is taken before the ledger is read. A change that the read misses is queued, and read again with a higher one.
const VERSION: &str = "SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint";
const PAGE: &str = select_adjusted_views!(
    "FROM (SELECT * FROM user_activity.property_object_view_ledger WHERE id > $1 ORDER BY id LIMIT $2) ledger
     LEFT JOIN user_activity.live_adjusted_views adjusted ON view_id = ledger.id AND view_id > $1 ORDER BY ledger.id"
);

pub(super) async fn after(
    database: &Database,
    after: Option<Uuid>,
    limit: usize,
) -> Result<LedgerRead, Fault> {
    let transaction = database.transaction_with(Workload::Step, USE_INDEXES).await?;
    let mut read = LedgerRead { views: Vec::new(), version: transaction.one(VERSION, &[]).await?.get(0) };
    loop {
        let last_id = read.views.last().map(|view| view.counted.id).or(after).unwrap_or_default();
        let wanted = VIEWS_PER_QUERY.min(limit - read.views.len()) as i64;
        let rows = transaction.query(PAGE, &[&last_id, &wanted]).await?;
        if rows.is_empty() {
            return Ok(read);
        }
        add_views(&mut read, &rows);
    }
}

pub(super) async fn with_ids(database: &Database, ids: &[Uuid]) -> Result<LedgerRead, Fault> {
    if ids.is_empty() {
        return Ok(LedgerRead::default());
    }
    let transaction = database.transaction_with(Workload::Step, USE_INDEXES).await?;
    let mut read = LedgerRead { views: Vec::new(), version: transaction.one(VERSION, &[]).await?.get(0) };
    for part in ids.chunks(VIEWS_PER_QUERY) {
        add_views(&mut read, &transaction.query(ADJUSTED_VIEWS_BY_ID, &[&part]).await?);
    }
    Ok(read)
}

fn add_views(read: &mut LedgerRead, rows: &[Row]) {
    read.views.extend(group_by_id(rows).map(read_adjusted_view).map(ledger_view));
}
