//! The queue of changed ids. It tells the followers of the ledger what they cannot learn from a topic.
//!
//! A follower peeks at some ids, brings itself up to date with what the database holds for them by then, and removes
//! them. So neither their order nor a repeat changes the result.

use kernel::Fault;
use usecases::consumers::{DEV_STATS, POPULARITY};
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

const IDS_PER_ROW: usize = 250;
const MAX_ROWS: usize = 1000;
/// The newest go first, so that a void does not wait behind a large rebuild.
const PEEK: &str = "
    SELECT id, ids FROM (
        SELECT id, ids, sum(size) OVER (ORDER BY id DESC) - size AS ids_before FROM engagement.changes
        WHERE consumer = $1 AND subject = $2 AND queued_at <= clock_timestamp() ORDER BY id DESC LIMIT $4
    ) newest WHERE ids_before < $3";
const REMOVE: &str = "DELETE FROM engagement.changes WHERE id = ANY($1)";

/// The ids that are due count as the lag of its consumer.
pub(crate) struct ChangeQueue {
    consumer: &'static str,
    subject: &'static str,
}

pub(crate) const POPULARITY_VIEWS: ChangeQueue = ChangeQueue { consumer: POPULARITY, subject: "views" };
pub(crate) const POPULARITY_SESSIONS: ChangeQueue = ChangeQueue { consumer: POPULARITY, subject: "sessions" };
/// It also has the ids of all the queued facts.
pub(crate) const DEV_STATS_VIEWS: ChangeQueue = ChangeQueue { consumer: DEV_STATS, subject: "views" };
pub(crate) const PLACEMENTS: ChangeQueue = ChangeQueue { consumer: DEV_STATS, subject: "placements" };
/// These two have the hashes of erased people.
pub(crate) const ERASURES: ChangeQueue = ChangeQueue { consumer: DEV_STATS, subject: "erasures" };
pub(crate) const SECOND_LOOKS: ChangeQueue = ChangeQueue { consumer: DEV_STATS, subject: "second-looks" };
/// A row here has no ids, and stands for the whole ledger.
pub(crate) const FILLS: ChangeQueue = ChangeQueue { consumer: DEV_STATS, subject: "fills" };

pub(crate) struct Changes {
    pub(crate) rows: Vec<i64>,
    /// Sorted, and without repeats.
    pub(crate) ids: Vec<Uuid>,
    /// Whether a limit was reached.
    pub(crate) is_full: bool,
}

/// Call it in the transaction that changes the views.
pub(crate) async fn queue_views(transaction: &Connection, query: &str) -> Result<(), Fault> {
    POPULARITY_VIEWS.add(transaction, query).await?;
    DEV_STATS_VIEWS.add(transaction, query).await
}

pub(crate) async fn remove(transaction: &Connection, rows: &[i64]) -> Result<(), Fault> {
    transaction.execute(REMOVE, &[&rows]).await.map(drop)
}

impl ChangeQueue {
    /// The statement that queues the only column of a query. Nothing is kept for a ClickHouse that nobody has.
    pub(crate) fn insert(&self, query: &str) -> String {
        let Self { consumer, subject } = self;
        let is_wanted = if *consumer == DEV_STATS { "EXISTS (TABLE dev_stats.state)" } else { "true" };
        format!(
            "INSERT INTO engagement.changes (consumer, subject, ids)
             SELECT '{consumer}', '{subject}', array_agg(id)
             FROM (SELECT id, (row_number() OVER () - 1) / {IDS_PER_ROW} AS part FROM ({query}) changed (id)) numbered
             WHERE {is_wanted} GROUP BY part"
        )
    }

    pub(crate) async fn add(&self, transaction: &Connection, query: &str) -> Result<(), Fault> {
        transaction.script(&self.insert(query)).await
    }

    pub(crate) async fn add_ids(&self, transaction: &Connection, ids: &[Uuid]) -> Result<(), Fault> {
        if ids.is_empty() {
            return Ok(());
        }
        transaction.execute(&self.insert("SELECT unnest($1::uuid[])"), &[&ids]).await.map(drop)
    }

    /// Removes up to `limit` ids, for a follower that does its work in the same transaction.
    pub(crate) async fn take(&self, transaction: &Connection, limit: usize) -> Result<Vec<Uuid>, Fault> {
        let Changes { rows, mut ids, .. } = self.peek(transaction, limit).await?;
        remove(transaction, &rows).await?;
        self.add_ids(transaction, &ids.split_off(limit.min(ids.len()))).await?;
        Ok(ids)
    }

    /// It reads whole rows, so the last one may go past the limit.
    pub(crate) async fn peek(&self, connection: &Connection, limit: usize) -> Result<Changes, Fault> {
        let values: Parameters = &[&self.consumer, &self.subject, &(limit as i64), &(MAX_ROWS as i64)];
        let rows = connection.query(PEEK, values).await?;
        let mut ids = Vec::from_iter(rows.iter().flat_map(|row| row.get::<_, Vec<Uuid>>("ids")));
        let is_full = ids.len() >= limit || rows.len() == MAX_ROWS;
        ids.sort_unstable();
        ids.dedup();
        Ok(Changes { rows: column(&rows, |row| row.get("id")), ids, is_full })
    }
}
