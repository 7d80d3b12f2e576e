//! Tells the followers of the ledger which of its views have changed, other than through the consumer `views`.

use kernel::Fault;
use uuid::Uuid;

use crate::connection::Connection;

const VIEWS_PER_ROW: usize = 10_000;

/// A consumer that keeps its own figures in agreement with the adjusted ledger.
pub(crate) struct Follower {
    pub(crate) consumer: &'static str,
    /// A table with the columns `id`, `view_ids` and `queued_at`.
    pub(crate) queue: &'static str,
}

pub(crate) const POPULARITY: Follower = Follower { consumer: "popularity", queue: "popularity.queued_views" };
pub(crate) const FOLLOWERS: &[Follower] = &[POPULARITY];

/// Call it in the transaction that changes the views. `ids` is a query with the column `id`.
pub(crate) async fn queue_views(transaction: &Connection, ids: &str) -> Result<(), Fault> {
    for follower in FOLLOWERS {
        follower.queue(transaction, ids).await?;
    }
    Ok(())
}

impl Follower {
    pub(crate) async fn queue(&self, transaction: &Connection, ids: &str) -> Result<(), Fault> {
        let sql = format!(
            "INSERT INTO {} (view_ids)
             SELECT array_agg(id) FROM (SELECT id, row_number() OVER () / {VIEWS_PER_ROW} AS part FROM ({ids}) ids) numbered
             GROUP BY part",
            self.queue
        );
        transaction.script(&sql).await
    }

    pub(crate) async fn has_work(&self, transaction: &Connection) -> Result<bool, Fault> {
        Ok(!transaction.query(&format!("SELECT FROM {} LIMIT 1", self.queue), &[]).await?.is_empty())
    }

    /// Removes up to `limit` views from the queue. The caller must hold a lock that keeps other takers out.
    ///
    /// The newest go first, so that a void does not wait behind a large rebuild. The order does not change the result.
    pub(crate) async fn take(&self, transaction: &Connection, limit: usize) -> Result<Vec<Uuid>, Fault> {
        let Self { queue, .. } = self;
        let sql = format!(
            "WITH newest AS (
                 SELECT id, view_ids FROM {queue} ORDER BY id DESC LIMIT 1
             ), emptied AS (
                 DELETE FROM {queue} WHERE id = (SELECT id FROM newest WHERE cardinality(view_ids) <= $1)
             ), shortened AS (
                 UPDATE {queue} SET view_ids = view_ids[$1 + 1:]
                 WHERE id = (SELECT id FROM newest WHERE cardinality(view_ids) > $1)
             )
             SELECT view_ids[:$1] FROM newest"
        );
        let row = transaction.query(&sql, &[&(limit as i32)]).await?.pop();
        Ok(row.map(|row| row.get("view_ids")).unwrap_or_default())
    }
}
