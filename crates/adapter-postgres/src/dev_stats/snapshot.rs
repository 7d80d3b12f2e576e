//! The side of the database in an audit of ClickHouse.

use std::sync::Arc;

use domain_dev_stats::{LedgerSnapshot, Receipt};
use kernel::Fault;
use time::Duration;
use tokio::time::Instant;

use super::{placements, read_store_state};
use crate::Database;
use crate::changes::FILLS;
use crate::connection::{Parameters, Workload};
use crate::ledger::{read_adjusted_view, select_adjusted_views};
use crate::locks::Lock;
use crate::row_stream::stream_by_id;

const POLL_INTERVAL: std::time::Duration = std::time::Duration::from_millis(200);
/// The transaction is idle while ClickHouse sorts its rows.
const BEGIN: &str =
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL idle_in_transaction_session_timeout = '1h'";
/// How far the counter has got, and the latest change. A topic that is no longer read is left out.
const GOAL: &str = "
    SELECT (SELECT max(id) FROM engagement.changes) AS last_change,
        (SELECT json_agg(counter)::text FROM engagement.consumer_offsets counter
         WHERE consumer = 'views' AND attended_at > now() - interval '1 day') AS offsets";
const IS_BEHIND: &str = "
    SELECT FROM engagement.changes WHERE consumer = 'dev-stats' AND subject IN ('views', 'placements') AND id <= $1
    UNION ALL
    SELECT FROM json_populate_recordset(NULL::engagement.consumer_offsets, $2::text::json) goal
    LEFT JOIN engagement.consumer_offsets own ON (own.consumer, own.topic, own.partition) = ('dev-stats', goal.topic, goal.partition)
    WHERE goal.next_offset > coalesce(own.next_offset, 0)
    LIMIT 1";
const VIEWS: &str = select_adjusted_views!(
    "FROM user_activity.property_object_view_ledger ledger
     LEFT JOIN user_activity.live_adjusted_views adjusted ON view_id = ledger.id ORDER BY ledger.id"
);
const PLACEMENTS: &str = "SELECT * FROM dev_stats.placements ORDER BY property_object_id";

pub(super) async fn open(
    database: &Database,
    patience: Duration,
    only_if_due: bool,
) -> Result<Option<LedgerSnapshot>, Fault> {
    let transaction = database.with_own_pool().transaction_with(Workload::Maintenance, BEGIN).await?;
    let is_first = Lock::DevStatsAudit.try_take(&transaction).await?;
    let is_due = read_store_state(&transaction).await?.is_some_and(|store_state| store_state.is_audit_due);
    if only_if_due && !(is_first && is_due) {
        return Ok(None);
    }

    let goal = transaction.one(GOAL, &[]).await?;
    let goal: Parameters =
        &[&goal.get::<_, Option<i64>>("last_change"), &goal.get::<_, Option<&str>>("offsets")];
    let began = Instant::now();
    let is_behind = loop {
        let is_behind = !database.read(IS_BEHIND, goal).await?.is_empty();
        if !is_behind || began.elapsed() >= patience {
            break is_behind;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    };

    let fills =
        Receipt { changes: FILLS.peek(&transaction, i32::MAX as usize).await?.rows, ..Receipt::default() };
    let transaction = Arc::new(transaction);
    Ok(Some(LedgerSnapshot {
        views: stream_by_id(transaction.clone(), "audited_views", VIEWS.into(), read_adjusted_view),
        placements: stream_by_id(transaction, "audited_placements", PLACEMENTS.into(), |rows| {
            placements::read(&rows[0])
        }),
        is_behind,
        fills,
    }))
}
