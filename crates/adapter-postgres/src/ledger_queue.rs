//! Queues of ids in the database. Most tell a follower of the ledger which views have changed, other than through the
//! consumer `views`.

use kernel::Fault;
use uuid::Uuid;

use crate::connection::Connection;

const IDS_PER_ROW: usize = 10_000;
/// One step takes ids from at most this many rows.
const ROWS_PER_STEP: usize = 200;

pub(crate) struct IdQueue {
    /// The ids that wait count as this consumer's lag.
    pub(crate) consumer: &'static str,
    /// It has the columns `id` and `queued_at`, and an array of ids.
    pub(crate) table: &'static str,
    pub(crate) array: &'static str,
}

pub(crate) const POPULARITY_VIEWS: IdQueue =
    IdQueue { consumer: "popularity", table: "popularity.queued_views", array: "view_ids" };
pub(crate) const POPULARITY_SESSIONS: IdQueue =
    IdQueue { consumer: "popularity", table: "popularity.queued_sessions", array: "session_ids" };
pub(crate) const QUEUES: &[IdQueue] = &[POPULARITY_VIEWS, POPULARITY_SESSIONS];
/// It is emptied only after ClickHouse has answered, so [`IdQueue::take`] does not serve it.
const DEV_STATS_VIEWS: IdQueue =
    IdQueue { consumer: "dev-stats", table: "dev_stats.queued_views", array: "view_ids" };

/// Call it in the transaction that adjusts the views. `ids` is a query with the column `id`.
pub(crate) async fn queue_adjusted_views(transaction: &Connection, ids: &str) -> Result<(), Fault> {
    POPULARITY_VIEWS.add(transaction, ids).await?;
    DEV_STATS_VIEWS
        .add(transaction, &format!("SELECT id FROM ({ids}) ids WHERE EXISTS (TABLE dev_stats.state)"))
        .await
}

impl IdQueue {
    pub(crate) async fn add(&self, transaction: &Connection, ids: &str) -> Result<(), Fault> {
        let Self { table, array, .. } = self;
        let sql = format!(
            "INSERT INTO {table} ({array})
             SELECT array_agg(id) FROM (SELECT id, row_number() OVER () / {IDS_PER_ROW} AS part FROM ({ids}) ids) numbered
             GROUP BY part"
        );
        transaction.script(&sql).await
    }

    pub(crate) async fn has_work(&self, transaction: &Connection) -> Result<bool, Fault> {
        Ok(!transaction.query(&format!("SELECT FROM {} LIMIT 1", self.table), &[]).await?.is_empty())
    }

    /// Removes up to `limit` ids from the queue. The caller must hold a lock that keeps other takers out.
    ///
    /// The newest go first, so that a void does not wait behind a large rebuild. The order does not change the result.
    pub(crate) async fn take(&self, transaction: &Connection, limit: usize) -> Result<Vec<Uuid>, Fault> {
        let Self { table, array, .. } = self;
        let sql = format!(
            "WITH newest AS (
                 SELECT id, {array} AS ids, cardinality({array}) AS size FROM {table} ORDER BY id DESC LIMIT {ROWS_PER_STEP}
             ), taken AS (
                 SELECT * FROM (SELECT *, ($1::int + size - sum(size) OVER (ORDER BY id DESC))::int AS room FROM newest) sized
                 WHERE room > 0
             ), emptied AS (
                 DELETE FROM {table} WHERE id = ANY (ARRAY (SELECT id FROM taken WHERE size <= room))
             ), shortened AS (
                 UPDATE {table} queued SET {array} = ids[room + 1:] FROM taken WHERE queued.id = taken.id AND size > room
             )
             SELECT ARRAY (SELECT unnest(ids[:room]) FROM taken) AS ids"
        );
        Ok(transaction.one(&sql, &[&(limit as i32)]).await?.get("ids"))
    }
}
